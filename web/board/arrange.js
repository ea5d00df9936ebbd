// Finds where the pieces of a space lie in it: side by side, in a heap, in a stack or in a row.
import { aspectOf, fillsSpace } from './looks.js';
import { headingOf } from './plan.js';

/** @typedef {{piece: Piece, x: number, y: number, size: number}} Spot `size` is its height. */
/** @typedef {{count: number, x: number, y: number, size: number}} Tally A number, where pieces are hard to count. */
/** @typedef {{spots: Spot[], tallies: Tally[]}} Arrangement */

/** No more than this are drawn, and a tally tells the rest. */
const MOST = { abreast: 4, heap: 48, stack: 15, row: 26 };
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
/** How much of a space's width a piece may take. */
const ROOM = /** @type {Partial<Record<Shape, number>>} */ ({ hexagon: 0.84 });

/** @param {Piece[]} pieces */
const totalOf = (pieces) => pieces.reduce((sum, { count }) => sum + count, 0);

/**
 * One entry for each that is drawn. Every kind keeps at least one.
 * @param {Piece[]} pieces
 * @param {number} most
 */
function singly(pieces, most) {
  const share = Math.min(1, most / totalOf(pieces));
  return pieces.flatMap((piece) => Array.from({ length: Math.max(1, Math.round(piece.count * share)) }, () => piece));
}

/** @type {(space: Space, pieces: Piece[]) => Arrangement} */
function abreast({ shape, x, y, width, height }, pieces) {
  const arePiled = totalOf(pieces) > MOST.abreast;
  const shown = arePiled ? pieces : singly(pieces, MOST.abreast);
  const aspect = Math.max(...shown.map(aspectOf));
  const sizeWith = (/** @type {number} */ columns) => (ROOM[shape] ?? 1) * Math.min(width / columns / aspect, height / Math.ceil(shown.length / columns));
  const columns = shown.map((_, place) => place + 1).reduce((best, other) => (sizeWith(other) >= sizeWith(best) ? other : best));
  const [size, rows] = [sizeWith(columns), Math.ceil(shown.length / columns)];
  const spots = shown.map((piece, place) => ({
    piece, size, x: x + (place % columns - (columns - 1) / 2) * size * aspect, y: y + (Math.floor(place / columns) - (rows - 1) / 2) * size,
  }));
  const piles = arePiled ? spots.filter(({ piece }) => piece.count > 1) : [];
  return { spots, tallies: piles.map((spot) => ({ count: spot.piece.count, x: spot.x + size * 0.27, y: spot.y + size * 0.29, size: size * 0.4 })) };
}

/** @type {(space: Space, pieces: Piece[]) => Arrangement} A spiral, in which one more piece hardly moves the others. */
function heap({ x, y, width, height }, pieces) {
  const [least, count] = [Math.min(width, height), totalOf(pieces)];
  const areSeeds = pieces.every(({ look }) => look === 'seed');
  if (count === 1 && !areSeeds) return { spots: [{ piece: pieces[0], x, y, size: least * 0.72 }], tallies: [] };
  const shown = singly(pieces, MOST.heap);
  const size = areSeeds ? Math.min(46, least * 0.46) : least * 0.36;
  const girth = size * (areSeeds ? 0.6 : 0.84);
  const pitch = (/** @type {number} */ length) => Math.min(girth * 0.62 * Math.sqrt(length / least), (length * 0.42 - girth / 2) / Math.sqrt(shown.length));
  const spots = shown.map((piece, place) => {
    const [reach, angle] = [count === 1 ? 0 : Math.sqrt(place + 0.5), place * GOLDEN_ANGLE];
    return { piece, size, x: x + pitch(width) * reach * Math.cos(angle), y: y - least * 0.04 + pitch(height) * reach * Math.sin(angle) };
  });
  const tallySize = Math.min(34, least * 0.32);
  return { spots, tallies: [{ count, x, y: y + height / 2 - tallySize * 0.55, size: tallySize }] };
}

/** @type {(space: Space, pieces: Piece[], plan: import('./plan.js').Plan) => Arrangement} */
function stack(space, pieces, plan) {
  const [across, down] = headingOf(space, plan);
  const [girth, length] = [Math.min(space.width, space.height), Math.max(space.width, space.height)];
  const shown = singly(pieces, MOST.stack);
  const step = Math.min(girth * 0.94, (length - girth) / Math.max(1, shown.length - 1));
  const spots = shown.map((piece, place) => {
    const along = (girth - length) / 2 + place * step;
    return { piece, size: girth * 1.12, x: space.x + across * along, y: space.y + down * along };
  });
  const [count, { x, y }] = [totalOf(pieces), spots[spots.length - 1]];
  return { spots, tallies: count > 1 && step < girth * 0.9 ? [{ count, x, y, size: girth * 0.55 }] : [] };
}

/** @type {(space: Space, pieces: Piece[]) => Arrangement} Pieces overlap when they are many, but faces that must be read shrink. */
function row({ x, y, width, height }, pieces) {
  const areAlike = pieces.length === 1;
  const shown = singly(pieces, Math.max(MOST.row, pieces.length));
  const [isLevel, aspect] = [width >= height, Math.max(...shown.map(aspectOf))];
  const [length, breadth, along] = isLevel ? [width * 0.96, height, aspect] : [height * 0.96, width / aspect, 1];
  const mayOverlap = !shown.some(({ look }) => look === 'die' || look === 'text');
  const size = Math.min(breadth * 0.92, length / along / (mayOverlap ? 1 : shown.length));
  const step = Math.min(size * along, (length - size * along) / Math.max(1, shown.length - 1));
  const spots = shown.map((piece, place) => {
    const offset = (place - (shown.length - 1) / 2) * step;
    return { piece, size, x: isLevel ? x + offset : x, y: isLevel ? y : y + offset };
  });
  const [count, top] = [totalOf(pieces), spots[spots.length - 1]];
  const isCrowded = count > shown.length || (areAlike && count > 1 && step < size * along * 0.6);
  return { spots, tallies: isCrowded ? [{ count, x: top.x, y: top.y, size: Math.min(50, size * 0.5) }] : [] };
}

/** @type {Partial<Record<Shape, typeof stack>>} */
const ARRANGERS = { pit: heap, spike: stack, hand: row };

/**
 * @param {Space} space
 * @param {import('./plan.js').Plan} plan
 * @returns {Arrangement} from the bottom up
 */
export function arrange(space, plan) {
  const loose = space.pieces.filter((piece) => !fillsSpace(piece));
  const { spots, tallies } = loose.length > 0 ? (ARRANGERS[space.shape] ?? abreast)(space, loose, plan) : { spots: [], tallies: [] };
  return { spots: [...space.pieces.filter(fillsSpace).map((piece) => ({ piece, x: space.x, y: space.y, size: 100 })), ...spots], tallies };
}
