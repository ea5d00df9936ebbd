// Leafy McFairface: click a leaf beside your caterpillar.
/* exported renderstate, rendersituation, renderactions */

const STYLE = `
  .scores { display: flex; justify-content: space-between; margin: 4px 10px; font: 600 17px system-ui, sans-serif; }
  .bed { display: grid; grid-template: repeat(10, 46px) / repeat(10, 46px); margin: 6px; padding: 6px; border-radius: 12px; background: #efe3c8; }
  .bed button { padding: 2px; border: 0; border-radius: 50%; background: none; }
  .bed button:enabled { cursor: pointer; background: #fff; box-shadow: inset 0 0 0 3px var(--mover); }
  .bed button.hint { background: #cfe2ff; box-shadow: 0 0 0 4px #1560d4; }`;

/** @type {Record<string, string>} */
const COLOURS = { red: '#c93a2b', blue: '#2461b5' };
const LEAF = `<path d="M18 82Q8 22 84 16Q90 88 18 82z" fill="#5aa544" stroke="#37752a" stroke-width="3"/>
  <path d="M12 88L68 32M36 64V44M50 50h18" fill="none" stroke="#37752a" stroke-width="3" stroke-linecap="round"/>`;
const EATEN = '<circle cx="50" cy="50" r="5" fill="#cdbb94"/>';

/**
 * @param {string} colour
 * @returns {string}
 */
function caterpillar(colour) {
  return `<path d="M38 28L28 8M62 28L72 8" stroke="#222" stroke-width="5" stroke-linecap="round"/>
    <circle cx="50" cy="58" r="38" fill="${colour}"/>
    <g fill="#fff"><circle cx="36" cy="52" r="10"/><circle cx="64" cy="52" r="10"/></g>
    <g fill="#222"><circle cx="37" cy="54" r="5"/><circle cx="63" cy="54" r="5"/></g>
    <path d="M38 73q12 10 24 0" fill="none" stroke="#fff" stroke-width="4" stroke-linecap="round"/>`;
}

/**
 * @param {Term[]} state
 * @param {any[]} moves those that the person may make
 * @returns {HTMLElement}
 */
function drawBoard(state, moves) {
  const board = document.createElement('div');
  board.innerHTML = `<style>${STYLE}</style>`;
  const scores = board.appendChild(Object.assign(document.createElement('div'), { className: 'scores' }));
  for (const [role, colour] of Object.entries(COLOURS)) {
    const score = scores.appendChild(document.createElement('span'));
    score.textContent = `${role}: ${compfindx('N', seq('score', role, 'N'), state, library)}`;
    score.style.color = colour;
  }
  const bed = board.appendChild(Object.assign(document.createElement('div'), { className: 'bed' }));
  bed.style.setProperty('--mover', COLOURS[findcontrol(state, library) || 'red']);
  const hint = typeof anygame === 'undefined' ? null : anygame.hint;
  const indexes = Array.from({ length: 10 }, (_, index) => String(index + 1));
  for (const row of indexes) {
    for (const column of indexes) {
      const role = compfindx('Role', seq('isplayer', row, column, 'Role'), state, library);
      const hasLeaf = compfindp(seq('leaf', row, column), state, library);
      const move = moves.find(([, r, c]) => r === row && c === column);
      const [name, picture] = role ? [role, caterpillar(COLOURS[role])] : hasLeaf ? ['leaf', LEAF] : ['eaten', EATEN];
      const cell = bed.appendChild(document.createElement('button'));
      cell.id = `cell-${row}-${column}`;
      const isHinted = hint?.[1] === row && hint[2] === column;
      cell.classList.toggle('hint', isHinted);
      cell.ariaLabel = `row ${row}, column ${column}: ${name}${isHinted ? ', suggested' : ''}`;
      cell.innerHTML = `<svg viewBox="0 0 100 100">${picture}</svg>`;
      cell.disabled = !move;
      cell.onclick = () => perform(move);
    }
  }
  return board;
}

/** @param {Term[]} state */
function renderstate(state) {
  return drawBoard(state, []);
}

/** @param {Term[]} state */
function rendersituation(state) {
  const mayMove = (typeof anygame === 'undefined' || anygame.mayMove) && !findterminalp(state, library);
  return drawBoard(state, mayMove ? findlegals(state, library) : []);
}

function renderactions() {
  return document.createTextNode('');
}
