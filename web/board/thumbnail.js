// A still picture of a board, which scales to its box.
import { drawGround } from './ground.js';
import { drawPieces } from './pieces.js';
import { planOf, viewBoxOf } from './plan.js';
import { svg } from './svg.js';

/** @type {Space} What stands for a game whose board has no spaces. */
const EMBLEM = {
  id: '', label: '', grid: null, shape: 'slot', x: 0, y: 0, width: 2.4, height: 1.6, tint: null,
  pieces: [{ look: 'pawn', colour: 'white', text: null, suit: null, count: 1 }, { look: 'disc', colour: 'red', text: '?', suit: null, count: 1 }],
};

/**
 * @param {Picture} picture
 * @returns {Element}
 */
export function thumbnail(picture) {
  // Coordinates would be too small to read.
  const signs = picture.signs.filter(({ kind }) => kind === 'text');
  const plan = planOf({ ...picture, signs, spaces: picture.spaces.length > 0 ? picture.spaces : [EMBLEM] }, false);
  return svg('svg', { class: 'thumbnail', viewBox: viewBoxOf(plan.table), 'aria-hidden': 'true' }, drawGround(plan), drawPieces(plan).layer);
}
