// Draws what lies on a cell, going by its words.
import { element } from '../dom.js';

/** @type {Record<string, string>} */
const COLOURS = {
  white: '#fafafa', black: '#26292c', red: '#d2402f', blue: '#2c6fc4', green: '#36913f', yellow: '#f0c419', orange: '#e8862a',
  purple: '#8150b5', cyan: '#22b3c4', magenta: '#c43fa8', teal: '#168a85', pink: '#ee8fb2', brown: '#8a5a34', grey: '#8b9196', gray: '#8b9196',
};
const LIGHT = ['white', 'yellow', 'pink'];
const SPARE = ['red', 'blue', 'green', 'orange', 'purple', 'teal'];
/** @type {Record<string, string>} */
const CHESSMEN = { k: 'King', q: 'Queen', r: 'Rook', b: 'Bishop', n: 'Knight', p: 'Pawn' };

/**
 * @param {{name: string, content: string[]}} piece
 * @param {string[]} roles
 * @param {string[]} kinds every label that the game has, so that each keeps its colour
 * @returns {HTMLElement}
 */
export function drawPiece({ name, content }, roles, kinds) {
  const words = content.length > 0 ? content : [name];
  const text = words.join(' ');
  const short = kinds.some((kind) => /^w[kqrbnp]$/.test(kind)) ? /^([wb])([kqrbnp])$/.exec(text) : null;
  const role = roles.findIndex((each) => words.includes(each) || each === `${text}player` || (text.length === 1 && each[0] === text && !/\d/.test(text)));
  const named = Object.keys(COLOURS).find((colour) => `${text} ${roles[role] ?? ''} ${name}`.split(/[^a-z]/).some((word) => word.startsWith(colour)));
  const colour = short ? { w: 'white', b: 'black' }[short[1]] : named ?? SPARE[role % SPARE.length];
  const isChess = short && kinds.some((kind) => /^w[qrbn]$/.test(kind));
  const chessman = isChess ? CHESSMEN[short[2]] : Object.values(CHESSMEN).find((kind) => `${text} ${name}`.includes(kind.toLowerCase()));
  if (chessman && (!colour || colour === 'white' || colour === 'black')) {
    return element('img', { src: `/library/skirmish/${colour === 'black' ? 'Black' : 'White'}_${chessman}.svg`, alt: '', draggable: 'false' });
  }
  if (text === 'x' || text === 'o') return element('span', { class: `glyph ${text}` }, text === 'x' ? '✕' : '◯');
  if (!colour && /^-?\d+$/.test(text)) return element('span', { class: 'glyph' }, text);

  const rest = short ? short[2].replace('p', '') : words.filter((word) => word !== roles[role] && !(role >= 0 && words.length === 1)).join(' ').replace(colour ?? '', '');
  const shade = colour ?? SPARE[(roles.length + Math.max(0, kinds.indexOf(text))) % SPARE.length];
  const label = rest.replace(/piece|player|^[ _]+/g, '').trim().slice(0, 4);
  const disc = element('span', { class: `disc letters-${label.length}` }, label);
  Object.assign(disc.style, { background: COLOURS[shade], color: LIGHT.includes(shade) ? '#111' : '#fff' });
  return disc;
}
