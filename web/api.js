// The server's API, and the keys that let this browser move.

/**
 * @typedef {{name: string, title: string, summary: string}} GameSummary
 * @typedef {{state: string[], goals: Record<string, number> | null, legal: Record<string, string[]> | null}} Position
 * @typedef {GameSummary & {
 *   description_html: string, rulesheet: string, stylesheet: string | null,
 *   author: string | null, licence: string | null, fault?: string,
 *   opening?: Position & {dialect: 'epilog' | 'kif', roles: string[]},
 * }} Game
 * @typedef {{kind: 'person' | 'computer' | 'chance', seconds?: number}} Seat
 * @typedef {Position & {
 *   id: string, game: string, seats: Record<string, Seat>, step: number, over: boolean,
 *   waiting: string[], history: Record<string, string>[], fault: string | null,
 * }} MatchView
 */

const RECONNECT_MS = 1000;

/**
 * @param {string} path
 * @param {object} [body] makes it a POST
 * @returns {Promise<any>}
 */
async function request(path, body) {
  const options = body && { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(body) };
  const response = await fetch(`/api/${path}`, options).catch(() => {
    throw new Error('The server does not answer.');
  });
  const answer = await response.json().catch(() => ({ error: response.statusText }));
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

/** @returns {Promise<GameSummary[]>} */
export async function listGames() {
  return (await request('games')).games;
}

/**
 * @param {string} name
 * @returns {Promise<Game>}
 */
export function getGame(name) {
  return request(`games/${encodeURIComponent(name)}`);
}

/**
 * @param {string} id
 * @returns {Promise<MatchView>}
 */
export function getMatch(id) {
  return request(`matches/${encodeURIComponent(id)}`);
}

/**
 * Starts a match, keeps its keys in this browser, and goes to its page.
 * @param {string} game
 * @param {Record<string, Seat>} seats
 * @returns {Promise<void>}
 */
export async function startMatch(game, seats) {
  const { match, keys } = await request('matches', { game, seats });
  localStorage.setItem(`keys:${match.id}`, JSON.stringify(keys));
  location.assign(`/matches/${match.id}`);
}

/**
 * @param {string} id
 * @returns {Map<string, string>} the key of each role that this browser plays
 */
export function keysOf(id) {
  return new Map(Object.entries(JSON.parse(localStorage.getItem(`keys:${id}`) ?? '{}')));
}

/**
 * @param {MatchView} view
 * @param {string} key
 * @param {string} move
 * @returns {Promise<MatchView>}
 */
export function sendMove(view, key, move) {
  return request(`matches/${view.id}/moves`, { key, step: view.step, move });
}

/**
 * Reports each change to a match, and reconnects for as long as it takes.
 * @param {string} id
 * @param {(view: MatchView) => void} onView
 * @param {() => void} onLost
 */
export function followMatch(id, onView, onLost) {
  const socket = new WebSocket(`${location.origin.replace(/^http/, 'ws')}/api/matches/${id}/live`);
  socket.addEventListener('message', (event) => onView(JSON.parse(event.data)));
  socket.addEventListener('close', () => {
    onLost();
    setTimeout(() => followMatch(id, onView, onLost), RECONNECT_MS);
  });
}
