// Draws what is pointed out on a board: the last move, the clicks so far, where one may click, and advice.
import { arrange } from './arrange.js';
import { outline } from './ground.js';
import { fillsSpace } from './looks.js';
import { SQUARES, coatOf } from './palette.js';
import { lettering, rectangle, svg } from './svg.js';

/** @typedef {import('./plan.js').Plan} Plan */

/** Where more than this share of the empty spaces may be clicked, as in Go, dots would only be clutter. */
const MOSTLY = 0.7;
/** Pieces that can move are pointed out only when they are this few, as when a capture is forced. */
const FEW_STARTS = 4;
const MAX_ADVICE = 4;
/** Of the search, below which a move is no serious rival of the best. */
const MIN_SHARE = 0.05;

/** @param {Space} space */
const leastOf = ({ width, height }) => Math.min(width, height, 100);
/** @param {Space} space */
const isEmpty = ({ pieces }) => pieces.every(({ look }) => look === 'unknown');
/** @param {Space} space */
const isHolder = ({ shape }) => shape === 'pit' || shape === 'hand' || shape === 'spike';
/** @type {(space: Space, plan: Plan) => string} */
export const shadeOf = ({ shape }, { surface }) => (surface.isDark && !(shape in SQUARES) && shape !== 'hole' ? 'on-dark' : 'on-light');

/**
 * Colours a space under its pieces. A rim shows where they would cover all of it.
 * @param {Space} space
 * @param {Plan} plan
 * @param {'last' | 'chosen'} kind
 */
export function drawWash(space, plan, kind) {
  const isRimmed = ['slot', 'hole', 'pit', 'hand'].includes(space.shape);
  // A spike in another colour would look like one of the other kind.
  return outline(space.shape === 'spike' ? { ...space, shape: 'hand' } : space, plan, { class: `wash ${kind}-wash ${space.shape}`, 'stroke-width': isRimmed ? 9 : 0 });
}

/**
 * A stone hides the wash on its point, so the last one played bears a ring.
 * @param {Space} space
 */
export function drawLastRing({ shape, x, y, pieces, ...size }) {
  const [piece] = pieces;
  if (shape !== 'point' || pieces.length !== 1 || piece.look !== 'stone') return [];
  return [svg('circle', { cx: x, cy: y, r: Math.min(size.width, size.height) * 0.2, fill: 'none', stroke: coatOf(piece.colour).ink, 'stroke-width': 6 })];
}

/** @type {(space: Space, plan: Plan, isFirst: boolean) => SVGElement} */
function drawCue(space, plan, isFirst) {
  const { shape, x, y, width, height } = space;
  const [least, classes] = [leastOf(space), `cue ${shadeOf(space, plan)}`];
  if (shape === 'slot' && isEmpty(space)) {
    const girth = least * (width === height ? 0.34 : 0.2);
    const [across, down] = [width, height].map((length) => length - Math.min(width, height) + girth);
    return rectangle({ x, y, width: across, height: down }, { class: `${classes} slight`, rx: girth / 2 });
  }
  if (isEmpty(space) && !isHolder(space)) return svg('circle', { class: classes, cx: x, cy: y, r: least * 0.15 });
  const stroke = { class: `${classes} hollow`, 'stroke-width': least * (isFirst ? 0.05 : 0.08) };
  if (shape === 'spike') {
    const top = isFirst && arrange(space, plan).spots.at(-1);
    return top ? svg('circle', { cx: top.x, cy: top.y, r: least * 0.5, ...stroke, 'stroke-width': least * 0.12 }) : outline(space, plan, { class: classes });
  }
  const isRound = !isHolder(space) && shape !== 'slot' && !space.pieces.some((piece) => fillsSpace(piece) || piece.look === 'die' || piece.look === 'card');
  if (isRound) return svg('circle', { cx: x, cy: y, r: least * 0.46, ...stroke });
  return outline(shape === 'square' ? { ...space, shape: 'hand', width: width * 0.94, height: height * 0.94 } : space, plan, stroke);
}

/**
 * @param {Plan} plan
 * @param {import('./clicks.js').Clicks} clicks
 */
export function drawCues(plan, clicks) {
  const [leads, starts, isFirst] = [clicks.targets(), clicks.starts(), clicks.made.length === 0];
  const targets = [...leads.keys()];
  const vacant = (/** @type {Space[]} */ spaces) => Map.groupBy(spaces.filter(isEmpty), ({ shape, grid }) => `${shape} ${grid}`);
  const [all, open] = [vacant(plan.spaces), vacant(targets.map((place) => plan.spaces[place]))];
  const obvious = new Set([...open].flatMap(([kind, spaces]) => (spaces.length > MOSTLY * (all.get(kind)?.length ?? 0) ? spaces : [])));
  // A full cell of a column that is open says nothing new.
  const isMadeElsewhere = (/** @type {DrawnMove} */ { routes }) => routes.some(([first]) => isEmpty(plan.spaces[first]));
  const needsCue = (/** @type {number} */ place) => {
    const space = plan.spaces[place];
    if (!isFirst || isHolder(space) || space.shape === 'slot') return true;
    if (isEmpty(space)) return !obvious.has(space);
    return starts.has(place) ? starts.size <= FEW_STARTS : ![...leads.get(place) ?? []].every(isMadeElsewhere);
  };
  return targets.filter(needsCue).map((place) => drawCue(plan.spaces[place], plan, isFirst));
}

/** @type {(spaces: Space[], width: number) => SVGElement[]} */
function drawArrow(spaces, width) {
  const [from, tip] = spaces.slice(-2);
  const angle = Math.atan2(tip.y - from.y, tip.x - from.x);
  const head = Math.min(width * 2.4, Math.hypot(tip.x - from.x, tip.y - from.y));
  const neck = { x: tip.x - Math.cos(angle) * head, y: tip.y - Math.sin(angle) * head };
  return [
    svg('polyline', { class: 'shaft', points: [...spaces.slice(0, -1), neck].map(({ x, y }) => `${x},${y}`).join(' '), 'stroke-width': width }),
    svg('path', { class: 'head', d: `M0 0L${-head} ${-width * 1.6}v${width * 3.2}z`, transform: `translate(${tip.x} ${tip.y}) rotate(${angle * 180 / Math.PI})` }),
  ];
}

/**
 * An arrow along its route, or a rim round each space that makes it with one click.
 * @param {DrawnMove} move
 * @param {Plan} plan
 * @param {number} weight from 0 to 1
 * @param {string} className
 */
function drawPointer({ move, routes }, plan, weight, className) {
  const along = routes[0].map((place) => plan.spaces[place]);
  const rim = (/** @type {Space} */ space) => outline(space, plan, { class: 'rim', 'stroke-width': 4 + 5 * weight });
  const parts = new Set(along).size > 1 ? drawArrow(along, 8 + 9 * weight) : routes.map(([place]) => rim(plan.spaces[place]));
  return svg('g', { class: className, 'data-advised': move }, ...parts);
}

/** @type {(space: Space, value: number) => SVGElement} */
function drawValue(space, value) {
  const [x, y] = [space.x + leastOf(space) * 0.24, space.y - leastOf(space) * 0.32];
  return svg('g', { class: 'value' }, rectangle({ x, y, width: 48, height: 30 }, { rx: 15 }), lettering(String(Math.round(value)), 22, { x, y }));
}

/**
 * @param {Plan} plan
 * @param {DrawnMove[]} moves
 * @param {Scene} scene
 */
export function drawAdvice(plan, moves, { hint, advice = [] }) {
  const routed = (/** @type {string | undefined} */ term) => moves.filter(({ move, routes }) => move === term && routes.length > 0);
  const serious = advice.filter(({ share }, rank) => rank === 0 || share >= MIN_SHARE).slice(0, MAX_ADVICE);
  // The best is drawn last, on top.
  const shown = serious.flatMap((item, rank) => routed(item.move).map((move) => ({ ...item, drawn: move, isBest: rank === 0 }))).toReversed();
  const values = new Map(shown.flatMap(({ drawn: { routes: [route] }, value }) => (value === null ? [] : [[route[route.length - 1], value]])));
  return [
    ...shown.map(({ drawn, share, isBest }) => drawPointer(drawn, plan, isBest ? 1 : share, isBest ? 'pointer best' : 'pointer')),
    ...routed(hint).map((move) => drawPointer(move, plan, 1, 'pointer hinted')),
    ...[...values].map(([place, value]) => drawValue(plan.spaces[place], value)),
  ];
}
