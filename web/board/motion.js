// Works out from two pictures what has moved, come and gone, and shows it happening.
import { fillsSpace, isWritten } from './looks.js';
import { transformOf } from './pieces.js';

/** @typedef {import('./pieces.js').Placed} Placed */
/** @typedef {{x: number, y: number, size: number}} Stance */

const TIMING = { duration: 220, easing: 'cubic-bezier(.25, .6, .3, 1)' };
const TUMBLE_MS = 420;
/** More changes than this are another position altogether, and not a move. */
const MAX_CHANGES = 120;

const isWelcome = () => !matchMedia('(prefers-reduced-motion: reduce)').matches;
/** @param {Placed} placed */
const kindOf = ({ piece: { look, colour, text, suit } }) => JSON.stringify([look, colour, text, suit]);
/** @type {(a: Stance, b: Stance) => number} */
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/**
 * @param {Placed[]} before
 * @param {Placed[]} after
 * @returns {{stayed: Placed[][], moved: Placed[][], come: Placed[], gone: Placed[]}} pairs have the earlier first
 */
function compare(before, after) {
  const keyOf = (/** @type {Placed} */ placed) => kindOf(placed) + placed.space.id;
  const unclaimed = Map.groupBy(before, keyOf);
  const pairs = after.map((now) => ({ now, was: unclaimed.get(keyOf(now))?.shift() }));
  const stayed = pairs.flatMap(({ was, now }) => (was ? [[was, now]] : []));
  const [come, gone] = [new Set(pairs.flatMap(({ was, now }) => (was ? [] : [now]))), new Set([...unclaimed.values()].flat())];
  if (come.size + gone.size > MAX_CHANGES) return { stayed: [], moved: [], come: [], gone: [] };

  // One whose place another colour has taken was captured or turned over, and can only have gone to a hand.
  const isReplaced = (/** @type {Placed} */ was) => [...come].some((now) => now.space.id === was.space.id && now.piece.look === was.piece.look);
  const journeys = [...gone].filter(({ piece }) => !isWritten(piece)).flatMap((was) => {
    const [kind, isTaken] = [kindOf(was), isReplaced(was)];
    return [...come].filter((now) => kindOf(now) === kind && (!isTaken || now.space.shape === 'hand')).map((now) => [was, now]);
  });
  const moved = [];
  for (const [was, now] of journeys.sort((a, b) => distance(a[0], a[1]) - distance(b[0], b[1]))) {
    if (!gone.has(was) || !come.has(now)) continue;
    gone.delete(was);
    come.delete(now);
    moved.push([was, now]);
  }
  return { stayed, moved, come: [...come], gone: [...gone] };
}

/**
 * @param {SVGElement} node already at its goal
 * @param {Stance} from
 * @param {Stance} to
 */
export function slide(node, from, to) {
  if (isWelcome() && (distance(from, to) > 1 || from.size !== to.size)) node.animate({ transform: [transformOf(from), transformOf(to)] }, TIMING);
}

/** @param {Placed} placed */
function appear(placed) {
  const [{ node, piece }, stance] = [placed, transformOf(placed)];
  const isThrown = piece.look === 'die' && placed.space.shape === 'hand';
  const transform = [`${stance} rotate(${isThrown ? -270 : 0}deg) scale(${fillsSpace(piece) ? 1 : 0.7})`, `${stance} rotate(0deg) scale(1)`];
  node.animate({ opacity: [0, 1], transform }, isThrown ? { ...TIMING, duration: TUMBLE_MS } : TIMING);
}

/**
 * @param {Placed[]} before where they were last seen, which for a dragged piece is where it was dropped
 * @param {Placed[]} after
 * @param {SVGElement} layer which holds those of `after`
 */
export function animate(before, after, layer) {
  if (!isWelcome()) return;
  const { stayed, moved, come, gone } = compare(before, after);
  // A piece passes over the others, but under the tallies.
  for (const [, { node, space }] of moved) if (space.pieces.length === 1 && space.pieces[0].count === 1) layer.append(node);
  for (const [was, now] of [...stayed, ...moved]) slide(now.node, was, now);
  come.forEach(appear);
  for (const { node } of gone) {
    node.setAttribute('class', 'leaving');
    layer.prepend(node);
    const fading = node.animate({ opacity: [1, 0] }, { ...TIMING, fill: 'forwards' });
    fading.onfinish = fading.oncancel = () => node.remove();
  }
}
