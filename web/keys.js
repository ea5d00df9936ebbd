// The secrets that let this browser move and abort. A match and its rematches, a series, share them.
import { leaveFor } from './actions.js';
import { api } from './api.js';
import { keepWarnings } from './parts/warnings.js';

/**
 * `own` are of the seats played here, and `invitations` of those kept for friends.
 * @typedef {{own: string[], invitations: string[], creator?: string}} StoredKeys
 */

/**
 * The same, with each seat's key under its role in one match.
 * @typedef {{own: Map<string, string>, invitations: Map<string, string>, creator?: string}} MatchKeys
 */

/**
 * @param {string} item
 * @returns {StoredKeys}
 */
function read(item) {
  return JSON.parse(localStorage.getItem(item) ?? '{"own":[],"invitations":[]}');
}

/**
 * @param {number} series
 * @param {StoredKeys} keys
 */
function store(series, keys) {
  localStorage.setItem(`series:${series}`, JSON.stringify(keys));
}

/**
 * The first release kept keys under each match that was visited, and any from the series' first on may belong to it.
 * @param {number} series
 */
function legacyKeys(series) {
  return Object.keys(localStorage).filter((item) => Number(/^match:(\d+)$/.exec(item)?.[1]) >= series).map(read);
}

/** @returns {number[]} the series in which this browser has a seat, and the matches that the first release kept one for */
export function seriesPlayedHere() {
  return Object.keys(localStorage).filter((item) => /^(series|match):\d+$/.test(item) && read(item).own.length > 0).map((item) => Number(item.split(':')[1]));
}

/**
 * Takes up the invitation in the address, if there is one. Its key comes after `#`, which no browser sends.
 * @param {MatchSummary} match
 * @returns {Promise<MatchKeys & {isInvitationWrong: boolean}>}
 */
export async function keysOf({ id, series }) {
  const { hash } = location;
  const offered = new URLSearchParams(hash.slice(1)).get('key');
  const stored = read(`series:${series}`);
  const known = [stored, ...legacyKeys(series)];
  const invitations = known.flatMap((each) => each.invitations);
  const keys = [...new Set([...known.flatMap((each) => each.own), ...invitations, ...(offered ? [offered] : [])])];
  /** @type {[string, string][]} */
  const seats = Object.entries(keys.length > 0 ? await api(`matches/${id}/seats`, { keys }) : {});
  const invitation = seats.find(([, key]) => key === offered)?.[1];
  // Whoever opens their own invitation plays that seat in this tab alone.
  const isGuest = invitation !== undefined && invitations.includes(invitation);
  if (invitation && !isGuest) {
    store(series, { ...stored, own: [...new Set([...stored.own, invitation])] });
    if (location.hash === hash) history.replaceState(null, '', location.pathname);
  }
  const isOwn = (/** @type {string} */ key) => (isGuest ? key === invitation : !invitations.includes(key));
  return {
    own: new Map(seats.filter(([, key]) => isOwn(key))),
    invitations: new Map(seats.filter(([, key]) => !isGuest && !isOwn(key))),
    creator: stored.creator,
    isInvitationWrong: offered !== null && !invitation,
  };
}

/**
 * The role whose side of the board is at the bottom. It does not turn for people who share a screen and a view.
 * @param {MatchView} view
 * @param {MatchKeys} keys
 */
export function sideOf({ viewpoint }, { own }) {
  return viewpoint?.role ?? (own.size === 1 ? [...own.keys()][0] : null);
}

/**
 * An invitation that is opened in this tab changes only the hash, and one opened in another only the storage.
 * @param {MatchSummary} match
 * @param {() => unknown} onChange
 */
export function followKeys({ series }, onChange) {
  window.addEventListener('hashchange', () => onChange());
  window.addEventListener('storage', ({ key }) => key === `series:${series}` && onChange());
}

/**
 * Starts a match, keeps its keys in this browser, and goes to its page.
 * @param {{game: string, seats: ByRole<Occupant>, clock?: Clock, from?: {match: number, step: number}}} request
 */
export async function startMatch(request) {
  /** @type {CreatedMatch} */
  const { match, keys, creator_key: creator, warnings } = await api('matches', request);
  const ofKind = (/** @type {string} */ kind) => Object.keys(keys).filter((role) => match.seats[role].kind === kind).map((role) => keys[role]);
  store(match.series, { own: ofKind('person'), invitations: ofKind('friend'), creator });
  keepWarnings(match.id, warnings);
  leaveFor(`/matches/${match.id}`);
}
