// Draws a piece, 100 high and with its centre at the origin.
import { CROWN, SUITS, drawFigure } from './figures.js';
import { COLOURS, INK, PAPER, coatOf, mix } from './palette.js';
import { lettering, paint, rectangle, svg } from './svg.js';

/** @typedef {import('./palette.js').Coat} Coat */

const CARD = { x: 0, y: 0, width: 68, height: 96 };
/** For each face of a die, the places of its pips in a square of nine. */
export const PIPS = [[], [4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];
const SHADOW = { fill: '#000', opacity: 0.28 };

/**
 * Its width over its height.
 * @param {Piece} piece
 */
export const aspectOf = ({ look }) => (look === 'card' || look === 'back' ? 0.72 : 1);

/**
 * Whether it takes the shape of its space.
 * @param {Piece} piece
 */
export const fillsSpace = ({ look }) => look === 'block' || look === 'unknown';

/**
 * Whether it is written on the board rather than put there, so that it neither slides nor can be picked up.
 * @param {Piece} piece
 */
export const isWritten = (piece) => fillsSpace(piece) || ['text', 'dot', 'cross', 'ring', 'flame'].includes(piece.look);

/** @type {(words: string, size: number, width: number, attributes: Record<string, string | number>) => SVGElement} Shrinks to fit the width. */
const inscription = (words, size, width, attributes) =>
  lettering(words, Math.min(size, width / (0.62 * Math.max(1, [...words].length))), { 'font-weight': 700, ...attributes });

/** @type {(radius: number, coat: Coat) => SVGElement[]} */
const ball = (radius, { fill, rim }) => [
  svg('circle', { r: radius, cx: 1.5, cy: 3, ...SHADOW }),
  svg('circle', { r: radius, fill, stroke: rim, 'stroke-width': 1.2 }),
  svg('circle', { r: radius, fill: paint('gloss') }),
];

/** @type {(coat: Coat, face: SVGElement) => SVGElement[]} */
const disc = ({ fill, rim }, face) => [
  svg('circle', { r: 41.5, cy: 3.5, ...SHADOW }),
  svg('circle', { r: 41, fill, stroke: rim, 'stroke-width': 2 }),
  svg('circle', { r: 40, fill: paint('sheen') }),
  face,
];

/** @type {(d: string, coat: Coat) => SVGElement[]} A pale mark gets an outline, since most boards are pale too. */
const stroke = (d, { fill, rim, ink }) => [...(ink === INK ? [[rim, 14]] : []), [fill, 11]]
  .map(([colour, width]) => svg('path', { d, fill: 'none', stroke: colour, 'stroke-width': width, 'stroke-linecap': 'round' }));

/** @type {(box: typeof CARD, rx: number, fill: string, rim: string) => SVGElement[]} */
const tile = (box, rx, fill, rim) => [rectangle({ ...box, x: 1, y: 2.5 }, { rx, ...SHADOW }), rectangle(box, { rx, fill, stroke: rim, 'stroke-width': 1.2 })];

/** @type {(piece: Piece, coat: Coat) => SVGElement[]} */
function die({ text }, { fill, rim, ink }) {
  const body = { x: 0, y: 0, width: 78, height: 78 };
  const pip = (/** @type {number} */ place) => svg('circle', { cx: (place % 3 - 1) * 20, cy: (Math.floor(place / 3) - 1) * 20, r: 7.5, fill: ink, class: 'pip' });
  const face = text === null ? [inscription('?', 48, 60, { fill: ink, opacity: 0.6 })] : PIPS[Number(text)].map(pip);
  return [...tile(body, 15, fill, rim), rectangle(body, { rx: 15, fill: paint('sheen') }), ...face];
}

/** @type {(piece: Piece, coat: Coat) => SVGElement[]} The rank is at the top left, which shows when cards overlap. */
function card({ text, suit }, coat) {
  const blank = tile(CARD, 7, PAPER, '#77736a');
  if (!suit) return [...blank, inscription(text ?? '', 50, 56, { fill: coat.ink === INK ? coat.rim : coat.fill })];
  const fill = suit === 'hearts' || suit === 'diamonds' ? '#c62a22' : INK;
  return [
    ...blank,
    inscription(text ?? '', 38, 50, { x: -25, y: -26, 'text-anchor': 'start', fill }),
    svg('path', { d: SUITS[suit], fill, transform: 'translate(-14 -1) scale(.42)' }),
  ];
}

/** @type {Partial<Record<Look, (piece: Piece, coat: Coat) => SVGElement[]>>} The others are figures. */
const LOOKS = {
  disc: ({ text }, coat) => disc(coat, text === null
    ? svg('circle', { r: 28, fill: 'none', stroke: mix(coat.fill, coat.ink, 0.22), 'stroke-width': 2.5 })
    : inscription(text, 44, 68, { fill: coat.ink })),
  crown: (_, coat) => disc(coat, svg('path', {
    d: CROWN, transform: 'translate(-50 -50)', fill: COLOURS.yellow, stroke: '#5c4406', 'stroke-width': 2.5, 'stroke-linejoin': 'round',
  })),
  stone: (_, coat) => ball(46, coat),
  peg: (_, coat) => ball(35, coat),
  seed: (_, coat) => [svg('g', { transform: 'rotate(-25) scale(1 .8)' }, ...ball(30, coat))],
  dot: (_, { fill, rim }) => [svg('circle', { r: 15, fill, stroke: rim, 'stroke-width': 1.5 })],
  cross: (_, coat) => stroke('M-24-24l48 48m0-48l-48 48', coat),
  ring: (_, coat) => stroke('M-27 0a27 27 0 1 0 54 0a27 27 0 1 0-54 0z', coat),
  text: ({ text }, { fill, rim, ink }) =>
    [inscription(text ?? '', 62, 88, { fill, 'font-weight': 600, ...(ink === INK && { stroke: rim, 'stroke-width': 4, 'paint-order': 'stroke' }) })],
  die,
  card,
  back({ colour }, coat) {
    const fill = colour === 'white' ? COLOURS.grey : coat.fill;
    const panel = { ...CARD, width: 57, height: 85 };
    return [...tile(CARD, 7, PAPER, '#77736a'), rectangle(panel, { rx: 4, fill }), rectangle(panel, { rx: 4, fill: paint('lattice') })];
  },
  image: ({ text }) => [svg('image', { href: `/library/${(text ?? '').split('/', 2).map(encodeURIComponent).join('/')}`, x: -46, y: -46, width: 92, height: 92 })],
  // These two come here only for a button, which has no space to fill.
  block: (_, { fill, rim }) => tile({ x: 0, y: 0, width: 80, height: 80 }, 8, fill, rim),
  unknown: () => [rectangle({ x: 0, y: 0, width: 90, height: 90 }, { fill: paint('hatching') })],
};

/**
 * @param {Piece} piece
 * @returns {SVGElement[]}
 */
export function drawLook(piece) {
  const coat = coatOf(piece.colour);
  return LOOKS[piece.look]?.(piece, coat) ?? [drawFigure(piece.look, coat)];
}

/**
 * A piece on its own, as on a button.
 * @param {Piece} piece
 */
export function drawIcon(piece) {
  return svg('svg', { class: 'icon', viewBox: '-50 -50 100 100', 'aria-hidden': 'true' }, ...drawLook(piece));
}
