// Wuzifei: click a stone and then its target. Of several captures, click the one to take.
/* exported renderstate, rendersituation, renderactions */

const STYLE = `
  .wood { position: relative; width: 460px; height: 460px; margin: 6px; border-radius: 12px; background: #e4bd7c; }
  .wood > svg { position: absolute; stroke: #5b3e1b; stroke-width: 2; fill: none; }
  .point { position: absolute; width: 62px; height: 62px; margin: -31px; padding: 0; border: 0; border-radius: 50%; background: none;
    color: #c62f1d; font: 700 24px system-ui, sans-serif; }
  .point:enabled { cursor: pointer; }
  .white { background: radial-gradient(circle at 35% 30%, #fff, #d5d1c6); box-shadow: 0 2px 4px #0007; }
  .black { background: radial-gradient(circle at 35% 30%, #5d626b, #111316); box-shadow: 0 2px 4px #0007; color: #ffb4a8; }
  .last { outline: 3px solid #a8771c; }
  .picked { outline: 5px solid #1f6f5c; }
  .victim { outline: 5px solid #c62f1d; }
  .hint { box-shadow: 0 0 0 5px #e4bd7c, 0 0 0 10px #1560d4; }
  .target { background: radial-gradient(circle, #1f6f5c 22%, transparent 26%); }
  .caption { width: 460px; min-height: 40px; margin: 4px 6px; text-align: center; font: 16px/40px system-ui, sans-serif; color: #444; }
  .caption button { margin-left: 8px; padding: 5px 10px; border: 2px solid #c62f1d; border-radius: 8px; background: #fff; font: 600 15px system-ui, sans-serif; cursor: pointer; }`;

const LINES = `<svg viewBox="0 0 460 460"><path d="M50 50H410V410H50zM140 50V410M230 50V410M320 50V410M50 140H410M50 230H410M50 320H410
  M50 50L410 410M410 50L50 410M230 50L410 230L230 410L50 230z"/></svg>`;

/**
 * Marks the stones that each capture would take, and offers the captures below the board too.
 * @param {any[]} captures
 * @param {Map<string, HTMLButtonElement>} points
 * @param {HTMLElement} caption
 */
function offerCaptures(captures, points, caption) {
  caption.textContent = 'Choose a capture:';
  captures.forEach((capture, place) => {
    const letter = String.fromCharCode(65 + place);
    const choice = caption.appendChild(document.createElement('button'));
    choice.textContent = `${letter}: ${capture[0]}`;
    choice.onclick = () => perform(capture);
    for (let at = 1; at < capture.length; at += 2) {
      const victim = points.get(`${capture[at]}-${capture[at + 1]}`);
      if (!victim) continue;
      victim.classList.add('victim');
      Object.assign(victim, { textContent: letter, disabled: false, onclick: choice.onclick });
    }
  });
}

/**
 * @param {any[]} moves
 * @param {Map<string, HTMLButtonElement>} points
 * @param {string | null} picked the stone that was clicked first
 */
function offerSlides(moves, points, picked) {
  for (const [name, point] of points) {
    const slide = moves.find(([, u, v, x, y]) => `${u}-${v}` === picked && `${x}-${y}` === name);
    point.classList.toggle('picked', name === picked);
    point.classList.toggle('target', Boolean(slide));
    point.disabled = !slide && !moves.some(([, u, v]) => `${u}-${v}` === name);
    point.onclick = () => (slide ? perform(slide) : offerSlides(moves, points, name === picked ? null : name));
  }
}

/**
 * @param {Term[]} state
 * @param {any[]} moves those that the person may make
 * @returns {HTMLElement}
 */
function drawBoard(state, moves) {
  const board = document.createElement('div');
  board.innerHTML = `<style>${STYLE}</style>`;
  const wood = board.appendChild(Object.assign(document.createElement('div'), { className: 'wood', innerHTML: LINES }));
  /** @type {Map<string, HTMLButtonElement>} */
  const points = new Map();
  for (const y of '54321') {
    for (const x of '12345') {
      const role = compfindx('Role', seq('stone', x, y, 'Role'), state, library) || 'empty';
      const point = wood.appendChild(document.createElement('button'));
      Object.assign(point, { id: `point-${x}-${y}`, className: `point ${role}`, ariaLabel: `${x}, ${y}: ${role}`, disabled: true });
      Object.assign(point.style, { left: `${90 * Number(x) - 40}px`, top: `${500 - 90 * Number(y)}px` });
      points.set(`${x}-${y}`, point);
    }
  }
  const last = typeof anygame === 'undefined' ? undefined : anygame.last[0];
  if (last) points.get(`${last.at(-2)}-${last.at(-1)}`)?.classList.add('last');
  const hint = (typeof anygame === 'undefined' ? null : anygame.hint) ?? [];
  for (let at = 1; at < hint.length; at += 2) {
    const point = points.get(`${hint[at]}-${hint[at + 1]}`);
    point?.classList.add('hint');
    if (point) point.ariaLabel += ', suggested';
  }

  const caption = board.appendChild(Object.assign(document.createElement('div'), { className: 'caption' }));
  const turn = Number(compfindx('N', seq('step', 'N'), state, library));
  caption.textContent = findterminalp(state, library) ? 'Game over' : `Turn ${turn} of 200`;
  if (moves.length > 0 && moves[0][0] !== 'move') offerCaptures(moves, points, caption);
  else offerSlides(moves, points, null);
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
