// The server's API.
import { NoAnswer } from './connection.js';
import { button, element, form } from './dom.js';
import { HAS_ACCOUNTS, askToSignIn } from './sign-in.js';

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
  if (response.status === 401 && HAS_ACCOUNTS) {
    if (await signIn()) return api(path, body, method);
  } else if (response.status === 401) {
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

/** @returns {Promise<boolean>} whether the person did */
export function signIn() {
  return askToSignIn((credentials) => api('session', credentials));
}

/**
 * @param {string} game a name, `@ID` or a draft's id
 * @returns {Promise<GameDetails>}
 */
export function getGame(game) {
  return api(`games/${encodeURIComponent(game)}`);
}

/** @type {Promise<GameSummary[]> | null} */
let gameList = null;

/** The games as they were when this page first asked. */
export function getGames() {
  return gameList ??= api('games').then((/** @type {GameList} */ { games }) => games, (error) => {
    gameList = null;
    throw error;
  });
}

/** @type {{path: string, sample: Promise<Sample | null>} | null} */
let lastSample = null;

/**
 * Some random play. The board and the dice both learn from it, and a board is made afresh after each cover.
 * @param {string} path the game's in the API
 * @returns {Promise<Sample | null>} null if there is none to be had now
 */
export function getSample(path) {
  if (lastSample?.path !== path) {
    const sample = api(`${path}/sample`).catch(() => {
      lastSample = null;
      return null;
    });
    lastSample = { path, sample };
  }
  return lastSample.sample;
}
