// Draws the pieces of a board in their places.
import { arrange } from './arrange.js';
import { outline } from './ground.js';
import { drawLook, fillsSpace } from './looks.js';
import { INK, PAPER, coatOf } from './palette.js';
import { lettering, paint, rectangle, svg } from './svg.js';

/** @typedef {import('./plan.js').Plan} Plan */
/** @typedef {import('./arrange.js').Spot & {space: Space, node: SVGElement}} Placed */

/**
 * It is valid both as SVG's attribute and as CSS.
 * @param {{x: number, y: number, size: number}} spot
 */
export const transformOf = ({ x, y, size }) => `matrix(${size / 100},0,0,${size / 100},${x},${y})`;

/** @type {(piece: Piece, space: Space, plan: Plan) => SVGElement} */
function drawFilling({ look, colour }, space, plan) {
  const { fill, rim } = coatOf(colour);
  const style = { fill, stroke: rim, 'stroke-width': 1.2 };
  return outline(space, plan, { transform: `translate(${-space.x} ${-space.y})`, ...(look === 'block' ? style : { fill: paint('hatching') }) });
}

/** @param {import('./arrange.js').Tally} tally */
function drawTally({ count, x, y, size }) {
  const width = size * Math.max(1, 0.3 + 0.45 * String(count).length);
  return svg('g', { class: 'tally' },
    rectangle({ x, y, width, height: size }, { rx: size / 2, fill: PAPER, stroke: '#0006', 'stroke-width': size / 30 }),
    lettering(String(count), size * 0.7, { x, y, fill: INK, 'font-weight': 700 }));
}

/**
 * @param {Plan} plan
 * @returns {{layer: SVGElement, placed: Placed[]}}
 */
export function drawPieces(plan) {
  const layer = svg('g', { class: 'pieces', 'aria-hidden': 'true' });
  const placed = plan.spaces.flatMap((space) => {
    const { spots, tallies } = arrange(space, plan);
    const here = spots.map((spot) => {
      const { piece } = spot;
      const art = fillsSpace(piece) ? [drawFilling(piece, space, plan)] : drawLook(piece);
      const node = svg('g', { class: 'piece', 'data-look': piece.look, 'data-colour': piece.colour, 'data-at': space.id, transform: transformOf(spot) }, ...art);
      return { ...spot, space, node };
    });
    layer.append(...here.map(({ node }) => node), ...tallies.map(drawTally));
    return here;
  });
  return { layer, placed };
}
