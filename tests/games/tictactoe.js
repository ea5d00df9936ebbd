// Tic-tac-toe: click an empty cell.
/* exported renderstate, rendersituation, renderactions */

const STYLE = `
  .grid { display: grid; grid-template: repeat(3, 120px) / repeat(3, 120px); gap: 4px; margin: 12px; background: #39414a; }
  .grid button { padding: 14px; border: 0; background: #fff; }
  .grid button:enabled { cursor: pointer; }
  .grid button:enabled:hover { background: #eef5f2; }
  .grid svg { fill: none; stroke-width: 11; stroke-linecap: round; }`;

/** @type {Record<string, string>} */
const MARKS = { x: '<path d="M18 18l64 64M82 18L18 82" stroke="#c8452f"/>', o: '<circle cx="50" cy="50" r="35" stroke="#23649e"/>' };

/**
 * @param {Term[]} state
 * @param {any[]} moves those that the person may make
 * @returns {HTMLElement}
 */
function drawBoard(state, moves) {
  const grid = document.createElement('div');
  grid.className = 'grid';
  grid.innerHTML = `<style>${STYLE}</style>`;
  for (const row of '123') {
    for (const column of '123') {
      const mark = compfindx('Mark', seq('cell', row, column, 'Mark'), state, library);
      const move = moves.find(([, r, c]) => r === row && c === column);
      const cell = grid.appendChild(document.createElement('button'));
      cell.id = `cell-${row}-${column}`;
      cell.ariaLabel = `row ${row}, column ${column}: ${mark in MARKS ? mark : 'empty'}`;
      cell.innerHTML = `<svg viewBox="0 0 100 100">${MARKS[mark] ?? ''}</svg>`;
      cell.disabled = !move;
      cell.onclick = () => perform(move);
    }
  }
  return grid;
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
