// How games and matches are put into words.

/** @param {Occupant} seat */
export function nameOf(seat) {
  if (seat.kind === 'recorded') return seat.name;
  return seat.kind === 'computer' && seat.level ? `computer, ${seat.level}` : seat.kind;
}

/**
 * The roles that somebody plays, which leaves out chance.
 * @param {MatchSummary} match
 */
export function playersOf({ seats }) {
  return Object.keys(seats).filter((role) => seats[role].kind !== 'chance');
}

/** @param {string} move */
export const marksTime = (move) => move.startsWith('noop');

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;

/**
 * As much as a game says of its players, luck and length.
 * @param {GameSummary} game
 */
export function traitsOf({ players, luck, minutes }) {
  const traits = [players && counted(players, 'player'), minutes && `${minutes} min`, luck && { none: '', dice: 'dice', hidden: 'secrets' }[luck]];
  return traits.filter(Boolean).map((trait) => String(trait).replace(' ', '\u00a0')).join(' · ');
}

/** @param {number} seconds */
export function clockText(seconds) {
  const whole = Math.floor(Math.max(0, seconds));
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, '0')}`;
}

/** @param {number} milliseconds since 1970 */
export function dateText(milliseconds) {
  return new Date(milliseconds).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
}
