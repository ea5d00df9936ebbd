// Finds the moves that a person means by what they have typed.

/** @typedef {{term: string, name: string}} NamedMove */

/**
 * As a keyboard has them, and without the signs for check and the like.
 * @param {string} text
 */
const withPlainSigns = (text) => text.trim().replace(/[–—−→]/g, '-').replace(/×/g, 'x').replace(/(?<=.)[+#!?]+$/, '');
/** @param {string} text */
const withoutGaps = (text) => withPlainSigns(text).replace(/[\s-]/g, '');
/** @param {string} text */
const folded = (text) => withoutGaps(text).toLowerCase();
/**
 * A term's arguments alone, so that `e2-e4` finds `move(e,2,e,4)` whatever its name.
 * @param {string} term
 */
const argumentsOf = (term) => term.replace(/\w+\(|[(),]/g, '').toLowerCase();

/** @type {((move: NamedMove, typed: string) => boolean)[]} Each is more lenient than the one before. */
const READINGS = [
  ({ name, term }, typed) => name === typed.trim() || term === typed.replace(/\s/g, ''),
  ({ name }, typed) => withPlainSigns(name) === withPlainSigns(typed),
  ({ name }, typed) => withoutGaps(name) === withoutGaps(typed),
  ({ name, term }, typed) => folded(name) === folded(typed) || folded(term) === folded(typed),
  ({ term }, typed) => argumentsOf(term) === folded(typed).replaceAll(',', ''),
];

/**
 * @param {NamedMove[]} moves
 * @param {string} typed
 * @returns {NamedMove[]} those that it spells out in full
 */
export function movesCalled(moves, typed) {
  if (!typed.trim()) return [];
  return READINGS.map((fits) => moves.filter((move) => fits(move, typed))).find((found) => found.length > 0) ?? [];
}

/**
 * @param {NamedMove[]} moves
 * @param {string} typed
 * @returns {NamedMove[]} those that it spells out, and then those that have all its words in them
 */
export function searchMoves(moves, typed) {
  const called = movesCalled(moves, typed);
  const words = withPlainSigns(typed).toLowerCase().split(/\s+/);
  const hasWords = (/** @type {NamedMove} */ { name, term }) => words.every((word) => `${withPlainSigns(name)} ${term}`.toLowerCase().includes(word));
  return [...called, ...moves.filter((move) => !called.includes(move) && hasWords(move))];
}
