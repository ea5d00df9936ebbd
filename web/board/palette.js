// What a board file's colours look like, on a piece and on the table.

/** @type {Record<Colour, string>} */
export const COLOURS = {
  white: '#fbf9f3', black: '#2e3238', grey: '#8d949b', red: '#d23f31', orange: '#ee8f2b', yellow: '#f4c92f', green: '#3f9b4a',
  teal: '#1a9b98', blue: '#2d6fcb', purple: '#8552bd', pink: '#ee8fb4', brown: '#80502c', wood: '#dfb877',
};
const PALE = ['white', 'yellow', 'pink', 'wood', 'orange'];
export const [INK, PAPER] = ['#1d2024', '#fffdf7'];
export const SQUARES = { light: '#f0dcb8', dark: '#b78a62' };

/**
 * @param {string} from such as `#aabbcc`
 * @param {string} to
 * @param {number} share of `to`
 */
export function mix(from, to, share) {
  /** @type {(colour: string, at: number) => number} */
  const channel = (colour, at) => parseInt(colour.slice(at, at + 2), 16);
  return `#${[1, 3, 5].map((at) => Math.round(channel(from, at) * (1 - share) + channel(to, at) * share).toString(16).padStart(2, '0')).join('')}`;
}

/** @typedef {{fill: string, rim: string, ink: string}} Coat `ink` can be read on `fill`. */

/**
 * @param {Colour} colour
 * @returns {Coat}
 */
export function coatOf(colour) {
  return { fill: COLOURS[colour], rim: mix(COLOURS[colour], '#000000', colour === 'white' ? 0.62 : 0.5), ink: PALE.includes(colour) ? INK : PAPER };
}

/** @typedef {{table: string, cell: string, hollow: string, line: string, ink: string, isDark: boolean}} Surface */

/** @type {Surface} */
const WOOD = { table: COLOURS.wood, cell: '#f2dfb6', hollow: '#c0975a', line: '#6f5128', ink: '#553c18', isDark: false };
/** @type {Surface} Pale wood would run into the light squares. */
const WALNUT = { table: '#5f432e', cell: '#8a6748', hollow: '#46301f', line: '#d9c29c', ink: '#ecdab9', isDark: true };
/** @type {Surface} */
const WHITE = { table: '#f3f0e8', cell: '#fffefb', hollow: '#dcd8cc', line: '#8f8c83', ink: '#55595e', isDark: false };

/**
 * @param {Picture} picture
 * @returns {Surface}
 */
export function surfaceOf({ surface, spaces }) {
  if (surface === 'white') return WHITE;
  if (!surface || surface === 'wood') return spaces.some(({ shape }) => shape === 'dark') ? WALNUT : WOOD;
  const isDark = !PALE.includes(surface);
  // A table is duller than a piece of its colour, which must stand out on it.
  const table = isDark ? mix(COLOURS[surface], '#1c2a30', 0.36) : mix(COLOURS[surface], '#f3f0e8', 0.5);
  const line = surface === 'black' ? COLOURS.grey : mix(table, '#000000', 0.5);
  return { table, cell: mix(table, '#ffffff', isDark ? 0.12 : 0.5), hollow: mix(table, '#000000', 0.24), line, ink: isDark ? '#f2f4ee' : INK, isDark };
}
