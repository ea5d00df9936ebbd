// A match as it is played or watched.
import { action, leaveFor } from '../actions.js';
import { Alarm } from '../alarm.js';
import { api, followMatch, getGame } from '../api.js';
import { Board } from '../board/board.js';
import { button, card, element, link } from '../dom.js';
import { followKeys, keysOf } from '../keys.js';
import { Invitations } from '../parts/invitations.js';
import { MoveMenu } from '../parts/move-menu.js';
import { Seats } from '../parts/seats.js';
import { endText, remarkOf, stepText } from '../parts/words.js';

/**
 * @param {MatchView} view
 * @param {string | null} mover
 */
function statusOf(view, mover) {
  if (view.over) return endText(view);
  const role = mover ?? view.waiting[0];
  return view.seats[role].kind === 'computer' ? `${role} is thinking…` : `${role} to move`;
}

/**
 * @param {string} name the match's id
 * @returns {Promise<Node[]>}
 */
export async function page(name) {
  /** @type {MatchView} */
  let view = await api(`matches/${encodeURIComponent(name)}`);
  let receivedAt = performance.now();
  const { id, version } = view;
  const [game, firstKeys] = await Promise.all([getGame(`@${version}`), keysOf(view)]);
  let keys = firstKeys;
  const people = Object.values(view.seats).filter(({ kind }) => kind === 'person' || kind === 'friend');
  const allowsHelp = people.length === 1 || people.every(({ kind }) => kind === 'person');
  const isSeated = () => keys.own.size > 0;
  const mover = () => view.waiting.find((role) => keys.own.has(role)) ?? null;
  /** Of the roles played here that may take a move back, the one that moved last. */
  const takerBack = () => Object.keys(view.take_back).filter((role) => keys.own.has(role)).sort((a, b) => view.take_back[b] - view.take_back[a]).at(0);

  const positionAlarm = new Alarm();
  const matchAlarm = new Alarm();
  const connectionAlarm = new Alarm();

  /**
   * The feed may bring the next position before the answer does, and an action there is a new one.
   * @template {unknown[]} Args
   * @param {(...args: Args) => unknown} work
   */
  const onPosition = (work) => action(positionAlarm.watch(work), () => view.revision);
  const play = onPosition((/** @type {string} */ move) => {
    if (mover() === null) throw new Error(view.over ? 'The match is over.' : isSeated() ? 'It is not your turn.' : 'You are watching this match.');
    return send('moves', mover(), { step: view.step, move });
  });

  const board = new Board(game, `@${version}`, play);
  const seats = new Seats();
  const menu = new MoveMenu(play);
  const invitations = new Invitations();
  const status = element('p', { class: 'status', role: 'status' });
  const remark = element('p', { class: 'faint remark' });
  const moves = element('ol', { class: 'history' });
  const hint = button('Hint', onPosition(showHint));
  const takeBack = button('Take back', onPosition(() =>
    (!view.over || confirm('The match is over. Take back the last move, and the result with it?')) && send('take-back', takerBack())));
  const resign = button('Resign', onPosition(() => confirm('Resign this match?') && send('resign', mover())));
  const rematch = button('', action(matchAlarm.watch(goToRematch)), { class: 'primary' });
  const abort = button('', action(matchAlarm.watch(abortMatch)));

  /**
   * @param {string} path below the match's
   * @param {string | null} [role] by default any that is played here
   * @param {object} [more]
   */
  async function send(path, role, more) {
    const { revision } = view;
    try {
      accept(await api(`matches/${id}/${path}`, { key: keys.own.get(role ?? '') ?? [...keys.own.values()][0], ...more }));
    } catch (error) {
      // A complaint about a position that has passed is no longer true.
      if (revision === view.revision) throw error;
    }
  }

  /** @param {string} [hinted] */
  function drawBoard(hinted) {
    const { step, state, over, goals, legal } = view;
    board.show({ step, state, over, goals, legal, mover: mover(), last: Object.values(view.history.at(-1) ?? {}), hint: hinted, interactive: isSeated() });
  }

  function drawSeats() {
    seats.show(view, view, view.waiting, [...keys.own.keys()], receivedAt);
  }

  function drawRemark() {
    remark.textContent = remarkOf(view) ?? view.engine_note ?? (isSeated() || view.over ? '' : 'You are watching.');
  }

  function drawButtons() {
    const getsHelp = isSeated() && allowsHelp;
    hint.hidden = !getsHelp || view.over;
    hint.disabled = mover() === null;
    takeBack.disabled = takerBack() === undefined;
    takeBack.hidden = !getsHelp || (view.over && takeBack.disabled);
    resign.hidden = !isSeated() || view.over;
    rematch.hidden = !view.over || (!isSeated() && view.rematch === null);
    rematch.textContent = view.rematch === null ? 'Rematch' : 'Go to the rematch';
    abort.hidden = view.over;
    abort.textContent = keys.creator ? 'Abort' : 'Abort as the operator';
    abort.className = keys.creator ? '' : 'plain discreet';
  }

  function draw() {
    const role = mover();
    positionAlarm.clear();
    status.textContent = statusOf(view, role);
    menu.show(role === null ? [] : view.legal[role]);
    moves.replaceChildren(...view.history.map((step, place) => element('li', {}, link(`/matches/${id}/replay#${place + 1}`, stepText(step)))));
    moves.scrollTop = moves.scrollHeight;
    drawSeats();
    drawRemark();
    drawButtons();
    drawBoard();
  }

  function drawKeys() {
    matchAlarm.say(keys.isInvitationWrong ? 'This link’s key is not that of a seat in this match.' : '');
    invitations.show(id, keys.invitations);
    draw();
  }

  /**
   * The answer to a request and the live feed race, so an older view does not count. One of the same
   * revision still has fresher clocks.
   * @param {MatchView} latest
   */
  function accept(latest) {
    const before = view;
    if (latest.revision < before.revision) return;
    view = { ...latest, history: [...before.history.slice(0, latest.history_start), ...latest.history] };
    receivedAt = performance.now();
    if (view.over !== before.over) matchAlarm.clear();
    if (view.revision > before.revision) draw();
    else drawSeats();
  }

  async function showHint() {
    const role = mover();
    const { revision, step } = view;
    remark.textContent = 'Thinking…';
    /** @type {AnalysisReport} */
    const { moves: options } = await api(`matches/${id}/steps/${step}/analysis?seconds=0.7`).finally(drawRemark);
    const best = options.find((option) => option.role === role);
    if (!best || revision !== view.revision) return;
    remark.textContent = `Try ${best.move}: it ${best.proved ? 'is sure of' : 'expects'} ${Math.round(best.value ?? 0)} points.`;
    menu.select(best.move);
    drawBoard(best.move);
  }

  async function goToRematch() {
    if (view.rematch === null) await send('rematch');
    if (view.rematch !== null) leaveFor(`/matches/${view.rematch}${location.hash}`);
  }

  async function abortMatch() {
    if (confirm('Abort this match? It will have no result.')) accept(await api(`matches/${id}/abort`, { creator_key: keys.creator }));
  }

  followMatch(id, (latest) => {
    connectionAlarm.clear();
    accept(latest);
  }, () => connectionAlarm.say('The connection to the server is lost. Trying again…'));
  followKeys(view, matchAlarm.watch(async () => {
    keys = await keysOf(view);
    drawKeys();
  }, { retries: true }));
  drawKeys();
  return [
    element('h1', {}, game.title),
    element('p', { class: 'lead row' }, link(`/games/${encodeURIComponent(game.name)}`, 'Rules and new match'), link(`/matches/${id}/replay`, 'Replay and analysis')),
    element('div', { class: 'split' }, board.element, element('div', { class: 'stack' },
      card('', status, seats.element, remark, connectionAlarm.element, matchAlarm.element, positionAlarm.element, menu.element,
        element('div', { class: 'row actions' }, rematch, hint, takeBack, resign, abort)),
      invitations.element,
      card('Moves', moves))),
  ];
}
