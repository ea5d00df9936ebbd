// Skirmish: drag a piece to its square, or click the piece and then the square.
/* exported renderstate, rendersituation, renderactions */

const STYLE = `
  .scores { display: flex; justify-content: space-between; margin: 4px 8px; font: 600 17px system-ui, sans-serif; color: #21262b; }
  .scores .step { font-weight: 400; color: #5f6870; }
  .squares { display: grid; grid-template: repeat(8, 60px) / repeat(8, 60px); margin: 6px; border: 3px solid #4d5a45; border-radius: 4px; user-select: none; }
  .squares button { position: relative; padding: 2px; border: 0; background-color: #efe9d3; }
  .squares .dark { background-color: #86a06f; }
  .squares .movable { cursor: grab; touch-action: none; }
  .squares .last { box-shadow: inset 0 0 0 40px #f2c23d77; }
  .squares .hint { box-shadow: inset 0 0 0 4px #1560d4, inset 0 0 0 40px #1560d433; }
  .squares .picked { box-shadow: inset 0 0 0 40px #1f6f5c77; }
  .squares .target { cursor: pointer; background-image: radial-gradient(circle, #14493caa 18%, transparent 21%); }
  .squares .target:has(img) { background-image: radial-gradient(circle, transparent 62%, #14493caa 65%); }
  .squares img { display: block; width: 56px; height: 56px; pointer-events: none; }
  .squares [data-label]::after { content: attr(data-label); position: absolute; left: 2px; bottom: 0; font: 10px system-ui, sans-serif; color: #21262b; }
  .squares .dragged { position: relative; z-index: 1; }`;

/** How far the pointer must go, in pixels, for a press to be a drag and not a click. */
const DRAG_DISTANCE = 5;

/** @param {string} word */
function capitalised(word) {
  return word[0].toUpperCase() + word.slice(1);
}

/**
 * @param {Term[]} state
 * @returns {HTMLElement}
 */
function drawScores(state) {
  /** @param {string} name */
  const valueOf = (name) => compfindx('N', seq(name, 'N'), state, library);
  const scores = Object.assign(document.createElement('div'), { className: 'scores' });
  const step = findterminalp(state, library) ? 'Game over' : `Move ${valueOf('step')}`;
  for (const [className, textContent] of [['white', `White ${valueOf('white')}`], ['step', step], ['black', `Black ${valueOf('black')}`]]) {
    scores.append(Object.assign(document.createElement('span'), { className, textContent }));
  }
  return scores;
}

/**
 * Lets the piece on a square follow the pointer, and reports where it is let go.
 * @param {HTMLElement} square
 * @param {PointerEvent} press
 * @param {() => void} onLift
 * @param {(target: Element | null) => void} onDrop
 */
function drag(square, press, onLift, onDrop) {
  const image = /** @type {HTMLElement} */ (square.firstElementChild);
  const zoom = square.getBoundingClientRect().width / square.offsetWidth;
  square.setPointerCapture(press.pointerId);
  square.onpointermove = ({ clientX, clientY }) => {
    const [right, down] = [clientX - press.clientX, clientY - press.clientY];
    if (!image.className && Math.hypot(right, down) < DRAG_DISTANCE) return;
    if (!image.className) onLift();
    image.className = 'dragged';
    image.style.translate = `${right / zoom}px ${down / zoom}px`;
  };
  square.onpointerup = square.onpointercancel = ({ type, clientX, clientY }) => {
    square.onpointermove = square.onpointerup = square.onpointercancel = null;
    if (image.className && type === 'pointerup') onDrop(document.elementFromPoint(clientX, clientY));
    image.className = image.style.translate = '';
  };
}

/**
 * @param {any[]} moves
 * @param {Map<HTMLElement, string>} pieces the piece on each square, as text
 */
function offerMoves(moves, pieces) {
  /** @type {HTMLElement | null} */
  let picked = null;
  /** @param {HTMLElement | null} from */
  const movesFrom = (from) => moves.filter(([, piece]) => from && grind(piece) === pieces.get(from));
  /** @param {Element | null} square */
  const moveTo = (square) => movesFrom(picked).find(([, , [, file, rank]]) => file + rank === square?.id);
  /** @param {HTMLElement | null} square */
  const pick = (square) => {
    picked = square;
    for (const other of pieces.keys()) {
      other.classList.toggle('picked', other === picked);
      other.classList.toggle('target', Boolean(moveTo(other)));
    }
  };
  /** @param {Element | null} square */
  const drop = (square) => {
    if (moveTo(square)) perform(moveTo(square));
  };
  for (const square of pieces.keys()) {
    const isMovable = movesFrom(square).length > 0;
    square.classList.toggle('movable', isMovable);
    square.onclick = () => {
      drop(square);
      pick(isMovable && square !== picked ? square : null);
    };
    if (isMovable) square.onpointerdown = (press) => drag(square, press, () => pick(square), drop);
  }
}

/**
 * @param {Term[]} state
 * @param {any[]} moves those that the person may make
 * @returns {HTMLElement}
 */
function drawBoard(state, moves) {
  const last = typeof anygame === 'undefined' ? undefined : anygame.last[0]?.[2];
  const hint = typeof anygame === 'undefined' ? null : anygame.hint;
  const hinted = hint ? [hint[1], hint[2]].map(grind) : [];
  const board = document.createElement('div');
  board.innerHTML = `<style>${STYLE}</style>`;
  const squares = Object.assign(document.createElement('div'), { className: 'squares' });
  /** @type {Map<HTMLElement, string>} */
  const pieces = new Map();
  [...'87654321'].forEach((rank, row) => [...'abcdefgh'].forEach((file, column) => {
    const cell = seq('cell', file, rank);
    const piece = compfindx('Piece', seq('location', cell, 'Piece'), state, library);
    const square = squares.appendChild(document.createElement('button'));
    square.id = file + rank;
    square.ariaLabel = piece ? `${square.id}: ${piece[1]} ${piece[2]}` : square.id;
    square.classList.toggle('dark', (row + column) % 2 === 1);
    square.classList.toggle('last', Boolean(last) && grind(last) === grind(cell));
    if (hinted.includes(grind(cell)) || (piece && hinted.includes(grind(piece)))) {
      square.classList.add('hint');
      square.ariaLabel += ', suggested';
    }
    if (file === 'a' || rank === '1') square.dataset.label = (rank === '1' ? file : '') + (file === 'a' ? rank : '');
    if (piece) {
      const src = `../library/skirmish/${capitalised(piece[1])}_${capitalised(piece[2])}.svg`;
      square.append(Object.assign(document.createElement('img'), { src, alt: '' }));
    }
    pieces.set(square, piece ? grind(piece) : '');
  }));
  offerMoves(moves, pieces);
  board.append(drawScores(state), squares);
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
