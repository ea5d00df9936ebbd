// As much as a game says of its players, length and luck.
import { element } from '../dom.js';
import { counted } from './words.js';

const LUCK = { none: '', dice: 'dice', hidden: 'secrets' };

/** @param {GameSummary} game */
export function traits({ players, minutes, luck }) {
  const stated = [players && counted(players, 'player'), minutes && `${minutes} min`, luck && LUCK[luck]];
  return element('span', { class: 'traits' }, ...stated.flatMap((trait) => (trait ? element('span', {}, trait) : [])));
}
