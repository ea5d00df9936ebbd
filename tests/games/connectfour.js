// Connect Four: click a column.
/* exported renderstate, rendersituation, renderactions */

const STYLE = `
  .rack { display: flex; margin: 8px; padding: 8px; border-radius: 16px; background: #2457a8; }
  .rack button { padding: 0; border: 0; border-radius: 30px; background: none; }
  .rack button:enabled { cursor: pointer; }
  .rack button:enabled:hover { background: #4a7ccb; }
  .rack span { display: block; width: 54px; height: 54px; margin: 6px; border-radius: 50%; background: #fff; box-shadow: inset 0 2px 4px #0005; }
  .rack .red { background: radial-gradient(circle, #e0483a 52%, #b92c20 56%); }
  .rack .yellow { background: #f6c93c; }
  .rack .last { outline: 3px solid #fff; outline-offset: -2px; }`;

/**
 * @param {Term[]} state
 * @param {any[]} moves those that the person may make
 * @returns {HTMLElement}
 */
function drawBoard(state, moves) {
  const lastColumn = typeof anygame === 'undefined' ? '' : anygame.last[0]?.[1];
  const rack = document.createElement('div');
  rack.className = 'rack';
  rack.innerHTML = `<style>${STYLE}</style>`;
  for (const column of '1234567') {
    const discs = [...'654321'].map((row) => compfindx('Role', seq('cell', column, row, 'Role'), state, library) || '');
    const move = moves.find(([, other]) => other === column);
    const slot = rack.appendChild(document.createElement('button'));
    slot.id = `column-${column}`;
    slot.ariaLabel = `column ${column}, from the top: ${discs.filter(Boolean).join(', ') || 'empty'}`;
    slot.append(...discs.map((className) => Object.assign(document.createElement('span'), { className })));
    if (column === lastColumn) slot.querySelector('.red, .yellow')?.classList.add('last');
    slot.disabled = !move;
    slot.onclick = () => perform(move);
  }
  return rack;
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
