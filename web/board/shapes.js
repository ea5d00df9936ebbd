// Terms taken apart into a shape and its leaves: `at(cell(a,1),king)` is `at(cell(_,_),_)` with a, 1 and king.

/** @typedef {{shape: string, name: string, leaves: string[]}} Parts */

/** Such as `e4`, which is two coordinates. */
const SQUARE = /^([a-z])(\d\d?)$/;

/**
 * @param {string} text
 * @returns {Parts}
 */
function takeApart(text) {
  /** @type {string[]} */
  const leaves = [];
  /** @type {(term: Term) => string} */
  const shapeOf = (term) => {
    if (Array.isArray(term)) return `${term[0]}(${term.slice(1).map(shapeOf)})`;
    leaves.push(term);
    return '_';
  };
  let term = anygameTerms.parse(text);
  // Rulesheets without variables spell their arguments into names: `cell_1_2_x`.
  if (!Array.isArray(term)) term = /^[a-z]+([_-][a-z\d]+)*[_-]\d/.test(term) ? term.split(/[_-]/) : [term];
  return { shape: shapeOf(term), name: term[0], leaves };
}

/**
 * @template Item
 * @param {Item[]} items
 * @returns {Item[]}
 */
export const distinct = (items) => [...new Set(items)];

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => string} keyOf
 * @returns {Map<string, Item[]>}
 */
export function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/**
 * A function that takes terms apart, and splits the leaves that are squares in all of these examples.
 * @param {string[]} examples
 * @returns {(text: string) => Parts}
 */
export function reader(examples) {
  const squares = new Set();
  for (const [shape, group] of groupBy(examples.map(takeApart), (parts) => parts.shape)) {
    group[0].leaves.forEach((_, place) => {
      const values = distinct(group.map((parts) => parts.leaves[place]));
      if (values.every((value) => SQUARE.test(value)) && distinct(values.map((value) => value[0])).length > 2) squares.add(`${shape}${place}`);
    });
  }
  /** @type {Map<string, Parts>} */
  const known = new Map();
  return (text) => {
    let parts = known.get(text);
    if (!parts) {
      const { shape, name, leaves } = takeApart(text);
      parts = { shape, name, leaves: leaves.flatMap((leaf, place) => (squares.has(`${shape}${place}`) ? [leaf[0], leaf.slice(1)] : [leaf])) };
      known.set(text, parts);
    }
    return parts;
  };
}

/**
 * The values in order, with any gaps filled, if they look like coordinates: 1 2 3, a b c, or r1 r2 r3.
 * @param {string[]} values
 * @returns {string[] | null}
 */
export function asAxis(values) {
  const prefix = /^\D*/.exec(values[0])?.[0] ?? '';
  const isLetters = values.every((value) => /^[a-z]$/.test(value));
  if (!isLetters && !values.every((value) => value.startsWith(prefix) && /^(0|-?[1-9]\d?)$/.test(value.slice(prefix.length)))) return null;
  const numbers = values.map((value) => (isLetters ? value.charCodeAt(0) : Number(value.slice(prefix.length))));
  const [low, count] = [Math.min(...numbers), Math.max(...numbers) - Math.min(...numbers) + 1];
  if (count > 30 || values.length < (isLetters ? 0.75 : 0.5) * count) return null;
  return Array.from({ length: count }, (_, step) => (isLetters ? String.fromCharCode(low + step) : `${prefix}${low + step}`));
}
