// The server's API.
import { NoAnswer, RECONNECT_MS } from './connection.js';
import { button, element, form } from './dom.js';

/** What a proxy answers for a server that is down. */
const GATEWAY_STATUSES = [502, 503, 504];

/**
 * @param {boolean} wasWrong whether the last one was
 * @returns {Promise<string>} the operator's token, or nothing if the person gives none
 */
function askForToken(wasWrong) {
  const input = element('input', { type: 'password', autocomplete: 'off' });
  /** @type {HTMLDialogElement} */
  const dialog = element('dialog', { class: 'card' }, form('stack', () => dialog.close(input.value),
    element('label', { class: 'stack' }, 'This needs the operator’s token, which the server printed when it started.', input),
    wasWrong ? element('p', { class: 'alarm', role: 'alert' }, 'That token was wrong.') : '',
    element('button', { class: 'primary' }, 'Use this token'),
    button('Cancel', () => dialog.close())));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener('close', () => {
    dialog.remove();
    // A header can carry no other characters.
    const token = dialog.returnValue.replace(/[^!-~]/g, '');
    resolve(dialog.returnValue && !token ? askForToken(true) : token);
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
    throw new NoAnswer();
  });
  const answer = await response.json().catch(() => {
    if (response.ok || GATEWAY_STATUSES.includes(response.status)) throw new NoAnswer();
    return { error: response.statusText };
  });
  if (response.status === 401) {
    // Another request has been given a token since this one was sent.
    const latest = sessionStorage.getItem('token');
    if (latest && latest !== token) return api(path, body, method);
    const given = await (tokenQuestion ??= askForToken(Boolean(token)));
    tokenQuestion = null;
    sessionStorage.setItem('token', given);
    if (given) return api(path, body, method);
  }
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}

/**
 * @param {string} game a name, `@ID` or a draft's id
 * @returns {Promise<GameDetails>}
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
