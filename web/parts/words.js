// How matches are put into words.

/** @param {Occupant} seat */
export function nameOf(seat) {
  if (seat.kind === 'recorded') return seat.name;
  if (seat.kind === 'program') return 'uploaded player';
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

/** @param {number} seconds */
export function clockText(seconds) {
  const whole = Math.floor(Math.max(0, seconds));
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, '0')}`;
}

/** @param {number} milliseconds since 1970 */
export function dateText(milliseconds) {
  return new Date(milliseconds).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
}
