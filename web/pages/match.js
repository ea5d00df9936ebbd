// A match as it is played or watched.
import { api, followMatch, getGame } from '../api.js';
import { Board } from '../board/board.js';
import { Alarm, button, card, element, field, link } from '../dom.js';
import { seatsOf, storeKeys, storedKeys } from '../keys.js';
import { MoveMenu } from '../parts/move-menu.js';
import { Seats } from '../parts/seats.js';
import { resultOf, stepText } from '../parts/words.js';

/**
 * @param {MatchView} view
 * @param {string | null} mover
 */
function statusOf(view, mover) {
  if (view.over) return `Game over: ${resultOf(view)}`;
  const role = mover ?? view.waiting[0];
  return view.seats[role].kind === 'computer' ? `${role} is thinking…` : `${role} to move`;
}

/**
 * @param {number} id
 * @param {Map<string, string>} keys by role
 */
function invitations(id, keys) {
  const rows = [...keys].map(([role, key]) => {
    const input = element('input', { readonly: '', value: `${location.origin}/matches/${id}#key=${key}` });
    input.addEventListener('focus', () => input.select());
    return field(role, input);
  });
  const isLocal = ['localhost', '127.0.0.1', '[::1]'].includes(location.hostname);
  const note = `Whoever has a link plays that seat. ${isLocal ? 'This address works only on this machine; serve with --host to reach others.' : ''}`;
  return rows.length > 0 ? card('Invite a friend', element('div', { class: 'stack invitations' }, ...rows), element('p', { class: 'faint' }, note)) : '';
}

/**
 * @param {string} name the match's id
 * @returns {Promise<Node[]>}
 */
export async function page(name) {
  /** @type {MatchView} */
  let view = await api(`matches/${encodeURIComponent(name)}`);
  const { id, version } = view;
  const [game, [keys, friendsKeys]] = await Promise.all([getGame(`@${version}`), seatsOf(id)]);
  const people = Object.values(view.seats).filter(({ kind }) => kind === 'person' || kind === 'friend');
  const getsHelp = keys.size > 0 && (people.length === 1 || people.every(({ kind }) => kind === 'person'));
  const mover = () => view.waiting.find((role) => keys.has(role)) ?? null;
  const alarm = new Alarm();

  /** @type {(action: string, role: string | null | undefined, more?: object) => Promise<void>} */
  const act = async (action, role, more) => accept(await api(`matches/${id}/${action}`, { key: keys.get(role ?? '') ?? [...keys.values()][0], ...more }));
  const play = alarm.watch((/** @type {string} */ move) => {
    if (mover() === null) throw new Error(view.over ? 'The match is over.' : keys.size > 0 ? 'It is not your turn.' : 'You are watching this match.');
    return act('moves', mover(), { step: view.step, move });
  });
  const lastToMove = () => view.history.flatMap((step) => Object.keys(step).filter((role) => keys.has(role) && !step[role].startsWith('noop'))).at(-1);

  const [board, seats, menu] = [new Board(game, `@${version}`, play), new Seats(), new MoveMenu(play)];
  const [status, remark, connection] = [element('p', { class: 'status', role: 'status' }), element('p', { class: 'faint remark' }), new Alarm()];
  const moves = element('ol', { class: 'history' });
  const hint = button('Hint', alarm.watch(showHint));
  const takeBack = button('Take back', alarm.watch(() => act('take-back', lastToMove())));
  const resign = button('Resign', alarm.watch(() => confirm('Resign this match?') && act('resign', mover())));
  const rematch = button('', alarm.watch(goToRematch), { class: 'primary' });

  /** @param {string} [hinted] */
  function drawBoard(hinted) {
    const { step, state, over, goals, legal } = view;
    board.show({ step, state, over, goals, legal, mover: mover(), last: Object.values(view.history.at(-1) ?? {}), hint: hinted, interactive: keys.size > 0 });
  }

  function draw() {
    const role = mover();
    status.textContent = statusOf(view, role);
    remark.textContent = view.verdict?.reason ?? view.engine_note ?? (keys.size === 0 && !view.over ? 'You are watching.' : '');
    seats.show(view, view, view.waiting, [...keys.keys()]);
    menu.show(role === null ? [] : view.legal[role]);
    [hint.hidden, hint.disabled] = [!getsHelp || view.over, role === null];
    [takeBack.hidden, takeBack.disabled] = [!getsHelp, lastToMove() === undefined];
    resign.hidden = keys.size === 0 || view.over;
    rematch.hidden = !view.over || (keys.size === 0 && view.rematch === null);
    rematch.textContent = view.rematch === null ? 'Rematch' : 'Go to the rematch';
    moves.replaceChildren(...view.history.map((step, place) => element('li', {}, link(`/matches/${id}/replay#${place + 1}`, stepText(step)))));
    moves.scrollTop = moves.scrollHeight;
    drawBoard();
  }

  /**
   * The answer to a request and the live feed race, so a view counts only if it is newer.
   * @param {MatchView} latest
   */
  function accept(latest) {
    if (latest.revision <= view.revision) return;
    view = { ...latest, history: [...view.history.slice(0, latest.history_start), ...latest.history] };
    draw();
  }

  async function showHint() {
    const [role, { revision, step }] = [mover(), view];
    remark.textContent = 'Thinking…';
    /** @type {Appraisal} */
    const { moves: options } = await api(`matches/${id}/steps/${step}/analysis?seconds=0.7`).finally(() => { remark.textContent = ''; });
    const best = options.find((option) => option.role === role);
    if (!best || revision !== view.revision) return;
    remark.textContent = `Try ${best.move}: it ${best.proved ? 'is sure of' : 'expects'} ${Math.round(best.value ?? 0)} points.`;
    menu.select(best.move);
    drawBoard(best.move);
  }

  async function goToRematch() {
    if (view.rematch === null) await act('rematch', null);
    storeKeys(view.rematch ?? id, storedKeys(id));
    location.assign(`/matches/${view.rematch}${location.hash}`);
  }

  followMatch(id, (latest) => {
    connection.say('');
    accept(latest);
  }, () => connection.say('The connection to the server is lost. Trying again…'));
  draw();
  return [
    element('h1', {}, game.title),
    element('p', { class: 'lead row' }, link(`/games/${encodeURIComponent(game.name)}`, 'Rules and new match'), link(`/matches/${id}/replay`, 'Replay and analysis')),
    element('div', { class: 'split' }, board.element, element('div', { class: 'stack' },
      card('', status, seats.element, remark, connection.element, alarm.element, menu.element, element('div', { class: 'row' }, rematch, hint, takeBack, resign)),
      invitations(id, friendsKeys),
      card('Moves', moves))),
  ];
}
