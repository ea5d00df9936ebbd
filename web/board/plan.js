// Where everything in a picture goes, once it is turned the viewer's way and measured in the drawing's units.
import { surfaceOf } from './palette.js';

/** A cell's width. Browsers set text badly at sizes below 1. */
export const CELL = 100;
/** A hexagon's height from point to point, over its width. */
export const HEXAGON_HEIGHT = 2 / Math.sqrt(3);
/** The server puts a grid's coordinates this far outside it. */
const SIGN_GAP = 35;

/** @typedef {{x: number, y: number, width: number, height: number}} Box By its centre. */

/**
 * @typedef {object} Plan
 * @property {Space[]} spaces
 * @property {Line[]} lines
 * @property {(Sign & {size: number})[]} signs
 * @property {number} edgeWidth
 * @property {Box} table
 * @property {import('./palette.js').Surface} surface
 */

/**
 * @param {Box[]} boxes
 * @param {number} [margin]
 * @returns {Box}
 */
function around(boxes, margin = 0) {
  if (boxes.length === 0) return { x: 0, y: 0, width: CELL, height: CELL };
  const [left, right] = [Math.min(...boxes.map(({ x, width }) => x - width / 2)), Math.max(...boxes.map(({ x, width }) => x + width / 2))];
  const [top, bottom] = [Math.min(...boxes.map(({ y, height }) => y - height / 2)), Math.max(...boxes.map(({ y, height }) => y + height / 2))];
  return { x: (left + right) / 2, y: (top + bottom) / 2, width: right - left + 2 * margin, height: bottom - top + 2 * margin };
}

/**
 * A grid with coordinates along its edges turns about its own middle, so that they stay beside it.
 * @param {Picture} picture
 */
function pivotOf({ spaces, signs }) {
  const middle = (/** @type {SignKind} */ kind) => {
    const own = signs.filter((sign) => sign.kind === kind).map((sign) => ({ ...sign, width: 0, height: 0 }));
    return around(own.length > 0 ? own : spaces);
  };
  return { x: middle('column').x, y: middle('row').y };
}

/**
 * @param {Picture} picture
 * @param {boolean} isTurned
 * @returns {Plan}
 */
export function planOf(picture, isTurned) {
  const pivot = pivotOf(picture);
  /** @type {(x: number, y: number) => [number, number]} */
  const place = (x, y) => (isTurned ? [(2 * pivot.x - x) * CELL, (2 * pivot.y - y) * CELL] : [x * CELL, y * CELL]);
  const spaces = picture.spaces.map((space) => {
    const [x, y] = place(space.x, space.y);
    return { ...space, x, y, width: space.width * CELL, height: space.height * CELL };
  });
  const lines = picture.lines.map((line) => ({ ...line, from: place(line.from[0], line.from[1]), to: place(line.to[0], line.to[1]) }));
  const outlines = spaces.map((space) => (space.shape === 'hexagon' ? { ...space, height: space.height * HEXAGON_HEIGHT } : space));

  // All boards come out about as large, so the more cells, the larger the writing must be.
  const { width, height } = around(outlines);
  const extent = Math.max(width, height);
  const small = Math.min(48, Math.max(14, extent * 0.028));
  const inset = Math.max(0, SIGN_GAP - small * 0.85);
  const signs = picture.signs.map((sign) => {
    const [x, y] = place(sign.x, sign.y);
    const size = sign.kind === 'text' ? Math.min(50, Math.max(24, small * 1.2)) : small;
    return { ...sign, size, x: sign.kind === 'row' ? sign.x * CELL + inset : x, y: sign.kind === 'column' ? sign.y * CELL - inset : y };
  });

  // Between hexagons, an edge has to fill the notches.
  const edgeWidth = spaces.some(({ shape }) => shape === 'hexagon') ? 44 : 16;
  const ends = lines.flatMap(({ from, to }) => [from, to]).map(([x, y]) => ({ x, y, width: edgeWidth, height: edgeWidth }));
  const writing = signs.map(({ x, y, size, text }) => ({ x, y, width: 0.62 * size * text.length, height: size }));
  // Coordinates on two sides would push the grid off centre.
  const rim = signs.some(({ kind }) => kind === 'column') ? [around(outlines, small * 0.5)] : [];
  const table = around([...outlines, ...ends, ...writing, ...rim], Math.max(8, extent * 0.016));
  return { spaces, lines, signs, edgeWidth, table, surface: surfaceOf(picture) };
}

/** @param {Box} box */
export const viewBoxOf = ({ x, y, width, height }) => `${x - width / 2} ${y - height / 2} ${width} ${height}`;

/**
 * The way from a spike's base to its tip, which is towards the middle of the board.
 * @param {Space} spike
 * @param {Plan} plan
 */
export function headingOf({ x, y, width, height }, { table }) {
  return height >= width ? [0, y <= table.y ? 1 : -1] : [x <= table.x ? 1 : -1, 0];
}
