// The secrets that let this browser move, by match.
import { api } from './api.js';

/**
 * `own` are of the seats played here, and `invitations` of those kept for friends.
 * @typedef {{own: string[], invitations: string[]}} Keys
 */

/**
 * @param {number} id
 * @returns {Keys}
 */
export function storedKeys(id) {
  return JSON.parse(localStorage.getItem(`match:${id}`) ?? '{"own":[],"invitations":[]}');
}

/**
 * @param {number} id
 * @param {Keys} keys
 */
export function storeKeys(id, keys) {
  localStorage.setItem(`match:${id}`, JSON.stringify(keys));
}

/**
 * The key of each role that is played here, and of each that is kept for a friend. A friend's link
 * has its key after `#`, which no browser sends. A rematch keeps the keys of the match before.
 * @param {number} id
 * @returns {Promise<[Map<string, string>, Map<string, string>]>}
 */
export async function seatsOf(id) {
  const offered = new URLSearchParams(location.hash.slice(1)).get('key');
  const { own, invitations } = storedKeys(id);
  const keys = [...own, ...invitations, ...(offered ? [offered] : [])];
  const seats = Object.entries(/** @type {ByRole<string>} */ (keys.length > 0 ? await api(`matches/${id}/seats`, { keys }) : {}));
  // Whoever opens their own invitation plays that seat in this tab alone.
  const isGuest = offered !== null && invitations.includes(offered);
  if (offered && !isGuest) {
    storeKeys(id, { own: [...new Set([...own, offered])], invitations });
    history.replaceState(null, '', location.pathname);
  }
  const isOwn = (/** @type {string} */ key) => (isGuest ? key === offered : !invitations.includes(key));
  return [new Map(seats.filter(([, key]) => isOwn(key))), new Map(seats.filter(([, key]) => !isGuest && !isOwn(key)))];
}

/**
 * Starts a match, keeps its keys in this browser, and goes to its page.
 * @param {{game: string, seats: ByRole<Occupant>, clock?: Clock, from?: {match: number, step: number}}} request
 */
export async function startMatch(request) {
  /** @type {{match: MatchView, keys: ByRole<string>}} */
  const { match, keys } = await api('matches', request);
  const ofKind = (/** @type {string} */ kind) => Object.keys(keys).filter((role) => match.seats[role].kind === kind).map((role) => keys[role]);
  storeKeys(match.id, { own: ofKind('person'), invitations: ofKind('friend') });
  location.assign(`/matches/${match.id}`);
}
