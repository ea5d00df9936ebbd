// The outlines of chessmen, animals and emblems, each in a square from 0 to 100.
import { COLOURS, INK, PAPER } from './palette.js';
import { svg } from './svg.js';

/** @typedef {import('./palette.js').Coat} Coat */

/** @type {(x: number, y: number, radius: number) => string} */
const circle = (x, y, radius) => `M${x - radius} ${y}a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0z`;
/** @type {(d: string, attributes?: Record<string, string | number>) => SVGElement} */
const path = (d, attributes = {}) => svg('path', { d, ...attributes });
/** @type {(d: string, attributes?: Record<string, string | number>) => SVGElement[]} Gives the left half's mirror image too. */
const pair = (d, attributes = {}) => [path(d, attributes), path(d, { ...attributes, transform: 'matrix(-1 0 0 1 100 0)' })];
/** @param {string} fill */
const patch = (fill) => ({ fill, stroke: 'none' });

/** @type {(parts: string[], engraving?: string) => (coat: Coat) => SVGElement[]} */
const chessman = (parts, engraving = '') => ({ ink }) =>
  [...parts.map((part) => path(part)), path('M23 88v-5q0-6 7-7h40q7 1 7 7v5z'), path(engraving, { fill: 'none', stroke: ink })];

export const CROWN = 'M29 65l-5-27 15 12 11-19 11 19 15-12-5 27z';

/** @type {Record<Suit, string>} */
export const SUITS = {
  spades: 'M50 4C38 24 10 40 10 60c0 20 26 24 36 8-1 12-4 20-12 27h32c-8-7-11-15-12-27 10 16 36 12 36-8C90 40 62 24 50 4z',
  hearts: 'M50 94C38 72 7 54 7 31 7 6 42 1 50 27 58 1 93 6 93 31c0 23-31 41-43 63z',
  diamonds: 'M50 2Q66 29 87 50 66 71 50 98 34 71 13 50 34 29 50 2z',
  clubs: `${circle(50, 27, 21)}${circle(26, 59, 21)}${circle(74, 59, 21)}M45 40q3 42-11 55h32q-14-13-11-55z`,
};

/** @type {Record<string, (coat: Coat) => SVGElement[]>} */
const FIGURES = {
  king: chessman(['M46 7h8v7h7v8h-7v14h-8V22h-7v-8h7z', 'M31 76l1-11Q17 54 20 43q4-12 18-9 8 2 12 8 4-6 12-8 14-3 18 9 3 11-12 22l1 11z'], 'M37 65h26M50 45v14'),
  queen: chessman(['M31 76l2-11-14-34 16 17 0-25 10 23 5-28 5 28 10-23 0 25 16-17-14 34 2 11z',
    [[18, 28], [34, 20], [50, 14], [66, 20], [82, 28]].map(([x, y]) => circle(x, y, 4.5)).join('')], 'M37 65h26'),
  rook: chessman(['M32 76l4-35h28l4 35z', 'M28 16h10v8h7v-8h10v8h7v-8h10v17l-8 8H36l-8-8z'], 'M36 33h28'),
  bishop: chessman(['M35 76q7-7 7-16h16q0 9 7 16z', 'M50 19q17 13 17 26 0 8-7 12H40q-7-4-7-12 0-13 17-26z', circle(50, 15, 5), 'M38 56h24a3 3 0 0 1 0 6H38a3 3 0 0 1 0-6z'], 'M56 32l-7 12'),
  knight: chessman(['M31 76q1-12 11-20 6-5 6-11-6 5-13 6l-6 6q-8 0-10-9l16-22 5-4-1-10 10 8q27 6 25 56z'], 'M39 33h.1M56 29q11 11 11 36'),
  pawn: chessman(['M36 76q8-12 8-26h12q0 14 8 26z', 'M39.5 44h21a3.5 3.5 0 0 1 0 7h-21a3.5 3.5 0 0 1 0-7z', circle(50, 32, 12)]),
  tiger: ({ fill }) => {
    const stripe = patch(fill === COLOURS.black ? PAPER : INK);
    return [
      ...pair(circle(25, 24, 12)), ...pair(circle(25, 24, 6), patch('#fbe9d0')),
      path('M50 16c22 0 35 13 36 31l6 11-7 3 3 9-9 2c-7 12-17 17-29 17s-22-5-29-17l-9-2 3-9-7-3 6-11c1-18 14-31 36-31z'),
      path('M50 54c10 0 19 8 18 19-2 10-10 14-18 14s-16-4-18-14c-1-11 8-19 18-19z', patch('#fff6e6')),
      path('M47 17h6l-3 24zM35 22l15 2 15-2-15 7zM39 31l11 1 11-1-11 6z', stripe), ...pair('M14 45l15 7-16 1zM15 61l14-2-11 9z', stripe),
      ...pair('M28 41q11-3 15 8-13 3-15-8z', { fill: '#fff6c9', 'stroke-width': 2 }), ...pair(circle(36, 45, 3), patch(INK)),
      path('M43 60h14l-7 8z', { fill: '#b5493f', 'stroke-width': 2 }), ...pair('M50 68v4q-4 7-11 2', { fill: 'none', 'stroke-width': 2.5 }),
    ];
  },
  goat: ({ ink }) => [
    ...pair('M44 28C42 12 32 4 19 9c9 3 13 12 13 24z', { fill: '#b99a6b' }), ...pair('M32 35C21 32 10 39 7 50c12 3 22-1 27-6z'), path('M41 78q2 12 9 18 7-6 9-18z'),
    path('M50 23c14 0 22 8 21 21-1 12-7 19-8 29-1 8-7 11-13 11s-12-3-13-11c-1-10-7-17-8-29-1-13 7-21 21-21z'),
    ...pair(circle(40, 47, 3.5), patch(ink)), path('M44 67h12l-6 6z', patch('#d3868a')), ...pair('M50 73v3q-3 3-6 1', { fill: 'none', stroke: ink, 'stroke-width': 2 }),
  ],
  flame: ({ rim }) => [
    path('M52 10c3 18 25 28 25 52 0 16-12 26-27 26S23 78 23 62c0-10 5-17 11-24 1 7 3 10 7 12-1-16 2-29 11-40z', { stroke: rim }),
    path('M51 52c3 9 13 13 13 22 0 7-6 11-14 11s-13-4-13-11c0-9 10-12 14-22z', patch('#ffd45c')),
  ],
  star: ({ rim }) => [path('M50 12l11 26 28 2-21 19 6 27-24-14-24 14 6-27-21-19 28-2z', { stroke: rim })],
};

/**
 * With its centre at the origin.
 * @param {Look} look
 * @param {Coat} coat
 */
export function drawFigure(look, coat) {
  const style = { fill: coat.fill, stroke: '#16181b', 'stroke-width': 3, 'stroke-linejoin': 'round', 'stroke-linecap': 'round' };
  return svg('g', { transform: 'translate(-50 -50)', ...style }, ...FIGURES[look](coat));
}
