// Works out which cells to click for each move, and which way up the grid should be.
import { arrange, cellOf } from './layout.js';
import { distinct, groupBy } from './shapes.js';

/** @typedef {import('./layout.js').Layout} Layout */
/** @typedef {import('./shapes.js').Parts} Parts */
/**
 * Where a shape of move has its cells: the leaves of each, or else the leaves that give some coordinates of one.
 * @typedef {{cells: number[][], partial: Map<number, number>}} Grammar
 */

/**
 * For moves such as `drop(3)`: by axis, the leaf that nearly always gives that coordinate of a changed cell.
 * @param {Layout} layout
 * @param {Sample} sample
 * @param {Parts} example
 */
function partialCoordinates({ read, layers, axes }, sample, example) {
  const cases = sample.changes.flatMap(({ moves, added }) => {
    const cells = added.map(read).flatMap((parts) => (layers.has(parts.shape) ? [cellOf(parts, layers.get(parts.shape)?.places ?? []).split(',')] : []));
    return moves.map(read).filter((move) => move.shape === example.shape && cells.length > 0 && cells.length <= moves.length).map((move) => ({ move, cells }));
  });
  const partial = new Map();
  example.leaves.forEach((_, leaf) => {
    const fits = (/** @type {number} */ axis) => cases.filter(({ move, cells }) => cells.some((cell) => cell[axis] === move.leaves[leaf])).length > 0.85 * cases.length;
    const axis = axes.findIndex((__, place) => !partial.has(place) && fits(place));
    if (axis >= 0) partial.set(axis, leaf);
  });
  return partial;
}

/**
 * @param {Layout} layout
 * @param {Sample} sample
 * @returns {Map<string, Grammar>} by the shape of a move
 */
export function findGrammars(layout, sample) {
  const grammars = new Map();
  for (const [shape, moves] of groupBy(sample.moves.map(layout.read), (parts) => parts.shape)) {
    const isOn = (/** @type {string[]} */ axis, /** @type {number} */ leaf) => moves.filter((move) => axis.includes(move.leaves[leaf])).length >= 0.8 * moves.length;
    /** @type {number[][]} */
    const cells = [];
    for (let leaf = 0; leaf < moves[0].leaves.length; leaf++) {
      // A later cell may leave out the panel, which is then that of the first.
      const shared = cells[0]?.slice(0, -2) ?? [];
      const tries = [layout.axes.map((_, axis) => leaf + axis), ...(shared.length > 0 ? [[...shared, leaf, leaf + 1]] : [])];
      const places = tries.find((each) => each.every((place, axis) => isOn(layout.axes[axis], place)));
      if (places) {
        cells.push(places);
        leaf = Math.max(...places);
      }
    }
    grammars.set(shape, { cells, partial: cells.length > 0 ? new Map() : partialCoordinates(layout, sample, moves[0]) });
  }
  return grammars;
}

/**
 * A move's clicks in order. Each is a cell, in which `*` stands for any coordinate.
 * @param {Layout} layout
 * @param {Map<string, Grammar>} grammars
 * @param {ReturnType<typeof arrange>['pieces']} pieces
 * @param {string} move
 * @returns {string[]}
 */
export function pathOf(layout, grammars, pieces, move) {
  const parts = layout.read(move);
  const { cells, partial } = grammars.get(parts.shape) ?? { cells: [], partial: new Map() };
  if (partial.size > 0) return [layout.axes.map((_, axis) => parts.leaves[partial.get(axis) ?? -1] ?? '*').join()];
  const path = cells.map((places) => cellOf(parts, places));
  if (!path.every((cell) => cell.split(',').every((value, axis) => layout.axes[axis].includes(value)))) return [];
  // A move may name its piece in place of the cell that it leaves.
  const named = parts.leaves.filter((_, leaf) => !cells.flat().includes(leaf)).join();
  const homes = path.length === 1 && /[a-z]{2}/.test(named) ? [...pieces].filter(([, here]) => here.some(({ content }) => content.join() === named)) : [];
  return homes.length === 1 && parts.leaves.length > layout.axes.length + 1 ? [homes[0][0], ...path] : distinct(path);
}

/**
 * Which of a panel's two axes runs up and down, and whether it counts from the bottom.
 * @param {Layout} layout
 * @param {Map<string, Grammar>} grammars
 * @param {Sample} sample
 * @returns {{vertical: number, rises: boolean}}
 */
export function findOrientation(layout, grammars, sample) {
  const [first, second] = [layout.axes.length - 2, layout.axes.length - 1];
  /** @type {(cells: string[], axis: number) => number} from 0 to 1 */
  const height = (cells, axis) => cells.reduce((sum, cell) => sum + layout.axes[axis].indexOf(cell.split(',')[axis]), 0) / cells.length / (layout.axes[axis].length - 1);
  const opening = arrange(layout, sample.initial).pieces;

  // Pieces that are dropped into a column come to rest at the bottom.
  const column = [...grammars.values()].find(({ partial }) => partial.has(first) !== partial.has(second));
  if (column) {
    const vertical = column.partial.has(first) ? second : first;
    const early = layout.states.filter((_, place) => sample.changes[place].step === 0).flatMap((state) => [...arrange(layout, state).pieces.keys()]);
    return { vertical, rises: height(early, vertical) < 0.5 };
  }
  // The first to move sits at the bottom, if its pieces start on one side.
  const firstMoves = sample.changes.filter(({ step }) => step === 0).flatMap(({ moves }) => moves);
  const starts = firstMoves.map((move) => pathOf(layout, grammars, opening, move)).filter((path) => path.length > 1).map((path) => path[0]);
  const owners = distinct(starts.flatMap((cell) => opening.get(cell)?.map(({ content }) => content[0]) ?? []));
  const army = [...opening].filter(([, here]) => here.some(({ content }) => owners.includes(content[0]))).map(([cell]) => cell);
  const side = [second, first].find((axis) => Math.abs(height(army, axis) - 0.5) > 0.2);
  if (side !== undefined) return { vertical: side, rises: height(army, side) < 0.5 };
  const hasFiles = /^[a-z]$/.test(layout.axes[first][0]) && !/^[a-z]$/.test(layout.axes[second][0]);
  return hasFiles ? { vertical: second, rises: true } : { vertical: first, rises: false };
}
