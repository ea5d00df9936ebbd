// The server's API.
import { element } from './dom.js';

const RECONNECT_MS = 1000;

/** @returns {Promise<string>} the operator's token, or nothing if the person gives none */
function askForToken() {
  const input = element('input', { type: 'password', autocomplete: 'off' });
  const dialog = element('dialog', { class: 'card' }, element('form', { method: 'dialog', class: 'stack' },
    element('label', { class: 'stack' }, 'This needs the operator’s token, which the server printed when it started.', input),
    element('button', { class: 'primary' }, 'Use this token')));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener('close', () => {
    dialog.remove();
    resolve(input.value.trim().replace(/[^!-~]/g, ''));
  }));
}

/** @type {Promise<string> | null} */
let tokenQuestion = null;

/**
 * @param {string} path below /api/
 * @param {object} [body]
 * @param {string} [method] by default POST if there is a body
 * @returns {Promise<any>}
 */
export async function api(path, body, method = body ? 'POST' : 'GET') {
  const token = sessionStorage.getItem('token');
  const headers = { 'Content-Type': 'application/json', ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(`/api/${path}`, { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error('The server does not answer.');
  });
  const answer = await response.json().catch(() => ({ error: response.statusText }));
  if (response.status === 401) {
    const given = await (tokenQuestion ??= askForToken());
    tokenQuestion = null;
    sessionStorage.setItem('token', given);
    if (given) return api(path, body, method);
  }
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}

/**
 * @param {string} game a name, `@ID` or a draft's id
 * @returns {Promise<Game>}
 */
export function getGame(game) {
  return api(`games/${encodeURIComponent(game)}`);
}

/**
 * Reports each change to a match, and reconnects for as long as it takes. Each connection starts with the whole match.
 * @param {number} id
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
