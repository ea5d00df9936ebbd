// A match's page: the board, whose turn it is, a menu of moves and the moves so far.
import { followMatch, getGame, getMatch, keysOf, sendMove, startMatch } from './api.js';
import { Board } from './board.js';
import { element, reasonOf } from './dom.js';

/** @typedef {import('./api.js').MatchView} MatchView */

const LOST = 'The connection to the server is lost. Trying again…';

/**
 * @param {MatchView} view
 * @returns {string}
 */
function resultOf(view) {
  const scores = Object.entries(view.goals ?? {}).filter(([role]) => view.seats[role].kind !== 'chance');
  if (scores.length === 0) return 'The match has stopped';
  if (scores.length === 1) return `Game over, with a score of ${scores[0][1]}`;
  const best = Math.max(...scores.map(([, goal]) => goal));
  const winners = scores.filter(([, goal]) => goal === best).map(([role]) => role);
  if (winners.length === scores.length) return 'Game over: a draw';
  return `Game over: ${winners.join(' and ')} ${winners.length > 1 ? 'win' : 'wins'}`;
}

/**
 * @param {MatchView} view
 * @param {string | null} mover
 * @returns {string}
 */
function statusOf(view, mover) {
  if (view.over) return resultOf(view);
  const role = mover ?? view.waiting[0];
  return view.seats[role].kind === 'computer' ? `${role} is thinking…` : `${role} to move`;
}

/**
 * @param {MatchView} view
 * @returns {HTMLElement[]}
 */
function seatRows(view) {
  return Object.entries(view.seats).map(([role, seat]) =>
    element('li', { class: view.waiting.includes(role) ? 'acting' : '' },
      element('span', { class: 'role' }, role),
      element('span', { class: 'who' }, seat.kind),
      element('span', { class: 'goal' }, String(view.goals?.[role] ?? ''))));
}

/**
 * @param {string} id
 * @returns {Promise<Node[]>}
 */
export async function matchPage(id) {
  let view = await getMatch(id);
  const game = await getGame(view.game);
  document.title = `${game.title} match · anygame`;
  const keys = keysOf(id);
  const mover = () => view.waiting.find((role) => keys.has(role)) ?? null;

  const status = element('p', { class: 'status', role: 'status' });
  const problem = element('p', { class: 'alarm', role: 'alert' });
  const seats = element('ul', { class: 'seats' });
  const moves = element('select', { 'aria-label': 'Legal moves' });
  const menu = element('form', { class: 'menu' }, moves, element('button', {}, 'Move'));
  const again = element('button', { class: 'primary again' }, 'Play again');
  const history = element('ol', { class: 'history' });
  const board = new Board(game, play);

  function draw() {
    const role = mover();
    status.textContent = statusOf(view, role);
    problem.textContent = view.fault ?? '';
    seats.replaceChildren(...seatRows(view));
    moves.replaceChildren(...(role === null ? [] : view.legal?.[role] ?? []).map((move) => element('option', { value: move }, move)));
    menu.hidden = role === null;
    again.hidden = !view.over;
    history.append(...view.history.slice(history.childElementCount).map((step) => element('li', {}, Object.values(step).join(' · '))));
    history.scrollTop = history.scrollHeight;
    const { state, goals, legal, over, step } = view;
    board.show({ state, goals, legal, over, step, mover: role, last: Object.values(view.history.at(-1) ?? {}), interactive: true });
  }

  /**
   * The answer to a move and the live feed race, so a view counts only if it is further on.
   * @param {MatchView} latest
   */
  function accept(latest) {
    if (problem.textContent === LOST) problem.textContent = view.fault ?? '';
    if (latest.step > view.step || (latest.step === view.step && latest.waiting.length < view.waiting.length)) {
      view = latest;
      draw();
    }
  }

  /** @param {unknown} error */
  function complain(error) {
    problem.textContent = reasonOf(error);
  }

  /** @param {string} move */
  function play(move) {
    const key = keys.get(mover() ?? '');
    if (key) sendMove(view, key, move).then(accept, complain);
    else complain(view.over ? 'The match is over.' : 'It is not your turn.');
  }

  menu.addEventListener('submit', (event) => {
    event.preventDefault();
    play(moves.value);
  });
  again.addEventListener('click', () => {
    const players = Object.entries(view.seats).filter(([, seat]) => seat.kind !== 'chance');
    startMatch(view.game, Object.fromEntries(players)).catch(complain);
  });
  followMatch(id, accept, () => complain(LOST));
  draw();
  return [
    element('h1', {}, game.title),
    element('p', { class: 'lead' }, element('a', { href: `/games/${encodeURIComponent(game.name)}` }, 'Rules and new match')),
    element('div', { class: 'split' }, board.element, element('div', { class: 'side' },
      element('section', { class: 'card' }, status, seats, problem, menu, again),
      element('section', { class: 'card' }, element('h2', {}, 'Moves'), history))),
  ];
}
