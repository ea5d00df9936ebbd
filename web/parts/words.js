// How matches are put into words.

/** @param {Occupant} seat */
export function nameOf(seat) {
  return seat.name ?? (seat.level ? `computer, ${seat.level}` : seat.kind);
}

/** @param {Heading} match */
export function resultOf({ verdict, seats }) {
  if (!verdict) return 'under way';
  const scores = Object.entries(verdict.goals).filter(([role]) => seats[role]?.kind !== 'chance' && role in seats);
  if (scores.length === 0) return 'no result';
  if (scores.length === 1) return `a score of ${scores[0][1]}`;
  const best = Math.max(...scores.map(([, goal]) => goal));
  const winners = scores.filter(([, goal]) => goal === best).map(([role]) => role);
  return winners.length === scores.length ? 'a draw' : `${winners.join(' and ')} ${winners.length > 1 ? 'win' : 'wins'}`;
}

/**
 * A step's moves, less those that only mark time.
 * @param {ByRole<string>} step
 */
export function stepText(step) {
  const real = Object.values(step).filter((move) => !move.startsWith('noop'));
  return (real.length > 0 ? real : Object.values(step).slice(0, 1)).join(' · ');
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
