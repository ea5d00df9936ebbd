// Works out a game's grid from the facts of some random play.
import { asAxis, distinct, groupBy, reader } from './shapes.js';

/** @typedef {import('./shapes.js').Parts} Parts */
/**
 * Facts of one shape that lie on the grid. `places` are the leaves that hold the coordinates.
 * @typedef {{places: number[], axes: string[][], cells: Set<string>, facts: Parts[]}} Layer
 */
/**
 * A cell is its coordinates, joined by commas. The last two lie within a panel, and any others pick the panel.
 * @typedef {{
 *   read: (text: string) => Parts, axes: string[][], layers: Map<string, Layer>, cells: Set<string> | null,
 *   blanks: Set<string>, states: string[][],
 * }} Layout
 */

const MAX_CELLS = 1000;
const BLANKS = ['b', 'blank', 'blk', 'empty', 'none', 'open', 'free', 'nothing', 'unknown', 'nil', 'e'];

/** @type {(parts: Parts, places: number[]) => string} */
export const cellOf = (parts, places) => places.map((place) => parts.leaves[place]).join();

/** @type {(parts: Parts, places: number[]) => string[]} */
export const contentOf = (parts, places) => parts.leaves.filter((_, place) => !places.includes(place));

/**
 * @param {Sample} sample
 * @returns {string[][]} the state after each of its changes
 */
function statesOf({ initial, changes }) {
  let state = initial;
  return changes.map(({ step, added, removed }) => {
    const gone = new Set(removed);
    state = [...(step === 0 ? initial : state).filter((fact) => !gone.has(fact)), ...added];
    return state;
  });
}

/**
 * Whether every change to facts of this shape only steps the last leaf up by one.
 * @param {string} shape
 * @param {Sample} sample
 * @param {Layout['read']} read
 */
function isCounter(shape, sample, read) {
  const ofShape = (/** @type {string[]} */ facts) => facts.map(read).filter((parts) => parts.shape === shape).map((parts) => parts.leaves);
  const changes = sample.changes.map(({ added, removed }) => [ofShape(added), ofShape(removed).map(String)]).filter(([added]) => added.length > 0);
  return changes.length > 0 && changes.every(([added, removed]) =>
    added.every((leaves) => /** @type {string[]} */ (removed).includes([...leaves.slice(0, -1), Number(leaves.at(-1)) - 1].join())));
}

/**
 * The coordinates are the fewest leaves in a row that look like axes and that no two facts of a state share.
 * @param {Parts[]} facts all of one shape
 * @param {Parts[][]} states those of them in each state
 * @returns {Layer | null}
 */
function layerOf(facts, states) {
  const domains = facts[0].leaves.map((_, place) => distinct(facts.map((parts) => parts.leaves[place])));
  const axes = domains.map(asAxis);
  const first = axes.findIndex((axis, place) => axis && axes[place + 1]);
  // Two letters name things, as in `on(a,b)`, and a longer row of numbers is a list.
  const isLetters = (/** @type {number} */ place) => domains[place].every((value) => /^[a-z]$/.test(value));
  if (first < 0 || (isLetters(first) && isLetters(first + 1)) || axes.filter(Boolean).length > 5) return null;
  const runs = [2, 3, 4].map((length) => Array.from({ length }, (_, step) => first + step)).filter((places) => places.every((place) => axes[place]));
  // A word before the coordinates may name one of several boards.
  const labelled = first > 0 && domains[first - 1].length <= 9 && domains.length > first + 2 ? [[first - 1, first, first + 1]] : [];
  const layer = (/** @type {number[]} */ places) => ({
    places, facts, axes: places.map((place) => axes[place] ?? domains[place]), cells: new Set(facts.map((parts) => cellOf(parts, places))),
  });
  const isKey = (/** @type {Layer} */ { places }) => states.every((state) => distinct(state.map((parts) => cellOf(parts, places))).length === state.length);
  const isFull = (/** @type {Layer} */ { places, axes: used, cells }) => places.length === 2 || cells.size > 0.4 * used.reduce((size, axis) => size * axis.length, 1);
  return [...runs, ...labelled].map(layer).find((each) => isKey(each) && isFull(each)) ?? layer(runs[0]);
}

/**
 * @param {Sample} sample
 * @param {string[]} percepts those that a view may have in place of facts
 * @returns {Layout | null}
 */
export function findLayout(sample, percepts) {
  const seen = distinct([...sample.facts, ...percepts]);
  const read = reader([...seen, ...sample.moves]);
  const states = statesOf(sample);
  const byShape = (/** @type {string[]} */ facts) => groupBy(facts.map(read), (parts) => parts.shape);
  const some = [sample.initial, ...states.filter((_, place) => place % 5 === 4)].map(byShape);
  /** @type {[string, Layer][]} */
  const candidates = [];
  for (const [shape, facts] of byShape(seen)) {
    const layer = isCounter(shape, sample, read) ? null : layerOf(facts, some.map((state) => state.get(shape) ?? []));
    if (layer) candidates.push([shape, layer]);
  }
  // Percepts lie on the grid of the facts, and make one only if those have none.
  const factShapes = byShape(sample.facts);
  const rank = (/** @type {string} */ shape) => Number(factShapes.has(shape));
  candidates.sort(([first, a], [second, b]) => rank(second) - rank(first) || b.cells.size - a.cells.size);
  const main = candidates.find(([, layer]) => layer.cells.size >= 4 && layer.axes.slice(-2).every((axis) => axis.length > 1))?.[1];
  if (!main) return null;

  const isAlong = (/** @type {string[]} */ axis, /** @type {number} */ place) => axis.filter((value) => main.axes[place].includes(value)).length >= 0.6 * axis.length;
  const layers = new Map(candidates.filter(([, layer]) => layer.axes.length === main.axes.length && layer.axes.every(isAlong)));
  const axes = main.axes.map((axis, place) => asAxis(distinct([...layers.values()].flatMap((layer) => layer.axes[place]))) ?? axis);
  if (axes.reduce((size, axis) => size * axis.length, 1) > MAX_CELLS) return null;

  // Where each cell always has a fact, a cell without one is no part of the board.
  const isCovered = some.every((state) => (state.get(main.facts[0].shape)?.length ?? 0) >= 0.9 * main.cells.size);
  const contents = distinct(main.facts.flatMap((parts) => contentOf(parts, main.places)));
  const blank = BLANKS.slice(1).find((word) => contents.includes(word) && word.length > 1);
  const isLetterBlank = (/** @type {string} */ word) => isCovered && !blank && !sample.roles.includes(word) && !contents.includes('c');
  const blanks = new Set(BLANKS.filter((word) => word.length > 1 || isLetterBlank(word)));
  const cells = isCovered ? new Set([...layers.values()].flatMap((layer) => [...layer.cells])) : null;
  return { read, axes, layers, cells, blanks, states };
}

/**
 * What lies on each cell in a state, the cells that it says anything of, and the facts that are off the grid.
 * @param {Layout} layout
 * @param {string[]} state
 * @returns {{pieces: Map<string, {name: string, content: string[]}[]>, stated: Set<string>, others: string[]}}
 */
export function arrange({ read, layers, blanks, axes }, state) {
  const [pieces, others] = [new Map(), /** @type {string[]} */ ([])];
  const stated = new Set();
  for (const fact of state) {
    const parts = read(fact);
    const layer = layers.get(parts.shape);
    if (!layer || !layer.places.every((place, at) => axes[at].includes(parts.leaves[place]))) {
      others.push(fact);
      continue;
    }
    const [cell, content] = [cellOf(parts, layer.places), contentOf(parts, layer.places)];
    stated.add(cell);
    if (blanks.has(content[0] ?? parts.name) || (content.length > 1 && blanks.has(content.at(-1) ?? ''))) continue;
    pieces.set(cell, [...(pieces.get(cell) ?? []), { name: parts.name, content }]);
  }
  return { pieces, stated, others };
}
