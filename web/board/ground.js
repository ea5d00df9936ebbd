// Draws what lies under the pieces: the table, the spaces, the lines and the signs.
import { COLOURS, SQUARES, mix } from './palette.js';
import { HEXAGON_HEIGHT, headingOf } from './plan.js';
import { lettering, paint, rectangle, svg } from './svg.js';

/** @typedef {import('./plan.js').Plan} Plan */

const SPIKES = ['#9a4531', '#f4e5c2'];
const TINT_OPACITY = 0.42;

/**
 * The shape of a space, which tints and marks share.
 * @param {Space} space
 * @param {Plan} plan
 * @param {Record<string, string | number>} attributes
 */
export function outline(space, plan, attributes) {
  const { shape, x, y, width, height } = space;
  const least = Math.min(width, height);
  /** @param {number[][]} corners in half widths and half heights */
  const polygon = (corners) => svg('polygon', { points: corners.map(([across, down]) => `${x + across * width / 2},${y + down * height / 2}`).join(' '), ...attributes });
  /** @type {(gap: number, rx: number) => SVGElement} */
  const rounded = (gap, rx) => rectangle({ x, y, width: width - gap, height: height - gap }, { rx, ...attributes });
  switch (shape) {
    case 'hexagon':
      return polygon([[0, -1], [1, -0.5], [1, 0.5], [0, 1], [-1, 0.5], [-1, -0.5]].map(([across, down]) => [across, down * HEXAGON_HEIGHT]));
    case 'spike': {
      const [across, down] = headingOf(space, plan);
      return polygon([[-across + 0.96 * down, -down + 0.96 * across], [-across - 0.96 * down, -down - 0.96 * across], [across, down]]);
    }
    case 'hole': return rounded(least * 0.16, least * 0.42);
    case 'pit': return rounded(least * 0.08, least * 0.46);
    case 'point': return rounded(0, least / 2);
    case 'hand': return rounded(least * 0.04, Math.min(14, least / 4));
    case 'slot': return rounded(0, Math.min(8, least / 4));
    default: return rounded(0, 0);
  }
}

/**
 * @param {Space} space
 * @param {number} place among the spaces
 * @param {Plan} plan
 * @returns {SVGElement[]}
 */
function drawSpace(space, place, plan) {
  const { cell, hollow, line, table, isDark } = plan.surface;
  const least = Math.min(space.width, space.height);
  const shaped = (/** @type {Record<string, string | number>} */ attributes) => outline(space, plan, attributes);
  switch (space.shape) {
    case 'square': case 'hexagon':
      return [shaped({ fill: cell, stroke: mix(line, cell, 0.3), 'stroke-width': Math.min(2, least / 20) })];
    case 'light': case 'dark':
      return [shaped({ fill: SQUARES[space.shape], stroke: SQUARES.dark, 'stroke-width': 1.2 })];
    // On a dark table a hole goes right through, so that black pieces show in it.
    case 'hole': return [shaped({ fill: isDark ? mix(table, '#ffffff', 0.86) : hollow }), shaped({ fill: paint('hollow') })];
    case 'pit': return [shaped({ fill: hollow }), shaped({ fill: paint('hollow') })];
    case 'hand': return [shaped({ fill: mix(table, hollow, 0.6) })];
    case 'spike': return [shaped({ fill: SPIKES[place % 2] })];
    case 'point': return [svg('circle', { cx: space.x, cy: space.y, r: least * (plan.spaces.length > 40 ? 0.04 : 0.08), fill: line })];
    default: return [];
  }
}

/**
 * @param {Plan} plan
 * @param {LineKind} kind
 * @param {number} width
 * @param {string} usual the colour of a line that has none
 */
function drawLines({ lines }, kind, width, usual) {
  return [...Map.groupBy(lines.filter((line) => line.kind === kind), ({ colour }) => colour)].map(([colour, alike]) => svg('path', {
    class: kind, d: alike.map(({ from, to }) => `M${from}L${to}`).join(''), stroke: colour ? COLOURS[colour] : usual, 'stroke-width': width, 'stroke-linecap': 'round',
  }));
}

/** @param {Plan} plan */
export function drawGround(plan) {
  const { table, surface, spaces, signs } = plan;
  const rx = Math.max(table.width, table.height) * 0.014;
  const tint = (/** @type {Space} */ space) => (space.tint ? [outline(space, plan, { class: 'tint', fill: COLOURS[space.tint], opacity: TINT_OPACITY })] : []);
  // What is written on a space must suit the space, and not the table.
  const inkAt = (/** @type {Sign} */ { x, y }) =>
    (spaces.some((space) => space.shape in SQUARES && Math.abs(space.x - x) < space.width / 2 && Math.abs(space.y - y) < space.height / 2) ? '#553c18' : surface.ink);
  return svg('g', { class: 'ground', 'aria-hidden': 'true' },
    rectangle(table, { rx, fill: surface.table }), rectangle(table, { rx, fill: paint('sheen'), opacity: 0.5 }),
    ...drawLines(plan, 'edge', plan.edgeWidth, surface.line), ...drawLines(plan, 'link', 3, surface.line),
    ...spaces.flatMap((space, place) => [...drawSpace(space, place, plan), ...tint(space)]),
    ...drawLines(plan, 'block', 6, mix(surface.line, '#000000', 0.5)),
    ...signs.map((sign) => lettering(sign.text, sign.size, { class: `sign ${sign.kind}`, x: sign.x, y: sign.y, fill: inkAt(sign), 'font-weight': 600 })),
    rectangle(table, { rx, class: 'dusk' }));
}
