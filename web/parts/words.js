// How matches are put into words.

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

/** @param {MatchSummary} match */
export function resultOf({ verdict, outcomes }) {
  if (!verdict) return 'under way';
  if (verdict.ending === 'abort') return 'aborted';
  const roles = Object.keys(outcomes);
  if (roles.length === 0) return 'no result';
  if (roles.length === 1) return `a score of ${verdict.goals[roles[0]]}`;
  const winner = roles.find((role) => outcomes[role] === 'win');
  if (winner) return `${winner} wins`;
  const drawing = roles.filter((role) => outcomes[role] === 'draw');
  return drawing.length === roles.length ? 'a draw' : `a draw between ${drawing.join(' and ')}`;
}

/** @param {MatchSummary} match one that is over */
export function endText(match) {
  return match.verdict?.ending === 'abort' ? 'Match aborted' : `Game over: ${resultOf(match)}`;
}

/**
 * What there is to add to `endText`.
 * @param {MatchSummary} match
 */
export function remarkOf({ verdict }) {
  return verdict?.ending === 'abort' ? 'It has no result.' : verdict?.reason;
}

/**
 * A step's moves, less those that only mark time. A view may know none of them.
 * @param {ByRole<string>} step
 */
export function stepText(step) {
  const real = Object.values(step).filter((move) => !marksTime(move));
  return (real.length > 0 ? real : Object.values(step).slice(0, 1)).join(' · ') || 'unseen';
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
