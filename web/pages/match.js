// A match as it is played or watched.
import { action, leaveFor } from '../actions.js';
import { Alarm } from '../alarm.js';
import { api, getGame } from '../api.js';
import { Board } from '../board/board.js';
import { button, card, element, link } from '../dom.js';
import { gameAddress } from '../game-names.js';
import { followKeys, keysOf, sideOf } from '../keys.js';
import { LiveView } from '../live-view.js';
import { Cover } from '../parts/cover.js';
import { Dice } from '../parts/dice.js';
import { Invitations } from '../parts/invitations.js';
import { MoveList } from '../parts/move-list.js';
import { MoveMenu } from '../parts/move-menu.js';
import { OutputLog } from '../parts/output.js';
import { PerceptLog } from '../parts/percepts.js';
import { endText, hintText, kindOf, remarkOf } from '../parts/results.js';
import { Scores } from '../parts/scores.js';
import { Seats } from '../parts/seats.js';
import { warningsOf } from '../parts/warnings.js';

const HINT_SECONDS = 0.7;
const NEW_MATCH_MS = 10_000;

/**
 * Whether this is the first sight of a match that has only just begun.
 * @param {MatchView} view
 */
function isOpening({ created }) {
  const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType('navigation'));
  return arrival?.type === 'navigate' && Date.now() - created < NEW_MATCH_MS;
}

/**
 * @param {MatchView} view one that is not over
 * @param {string | null} mover
 */
function statusOf(view, mover) {
  const role = mover ?? view.waiting[0];
  // A view in KIF does not tell who else has a choice.
  if (role === undefined) return view.viewpoint?.role ? 'Waiting for the others…' : 'The match is under way';
  return ['computer', 'program'].includes(view.seats[role].kind) ? `${role} is thinking…` : `${role} to move`;
}

/**
 * @param {string} name the match's id
 * @returns {Promise<Node[]>}
 */
export async function page(name) {
  const live = new LiveView(await api(`matches/${encodeURIComponent(name)}`));
  let { view } = live;
  const { id, version } = view;
  const [game, firstKeys] = await Promise.all([getGame(`@${version}`), keysOf(view)]);
  const kind = await kindOf(game);
  let keys = firstKeys;
  const people = Object.values(view.seats).filter((seat) => seat.kind === 'person' || seat.kind === 'friend');
  const allowsHelp = people.length === 1 || people.every((seat) => seat.kind === 'person');
  const hasProgram = Object.values(view.seats).some((seat) => seat.kind === 'program');
  const isSeated = () => keys.own.size > 0;
  /** With hidden information, only the role whose view is on show acts. */
  const actsHere = (/** @type {string} */ role) => keys.own.has(role) && (!view.viewpoint || view.viewpoint.role === role);
  const mover = () => view.waiting.find(actsHere) ?? null;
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
  const onPosition = (work) => action(positionAlarm.watch(work), () => live.changes);
  const play = onPosition((/** @type {string} */ move) => {
    if (mover() === null) throw new Error(view.over ? 'The match is over.' : isSeated() ? 'It is not your turn.' : 'You are watching this match.');
    return send('moves', mover(), { step: view.step, move });
  });

  const board = new Board(game, `@${version}`, play);
  const seats = new Seats();
  const scores = new Scores(game, kind, id);
  const menu = new MoveMenu(play);
  board.onNames = (names) => menu.name(names);
  const invitations = new Invitations(view.hidden);
  const dice = new Dice(game, `@${version}`);
  const percepts = new PerceptLog(game);
  const output = new OutputLog(view);
  const cover = new Cover(live, game);
  const status = element('p', { class: 'status', role: 'status' });
  const remark = element('p', { class: 'faint remark' });
  const moves = new MoveList((text, step) => link(`/matches/${id}/replay#${step}`, text));
  const replay = link(`/matches/${id}/replay`);
  const movesCard = card('Moves', moves.element);
  const hint = button('Hint', onPosition(showHint));
  const takeBack = button('Take back', onPosition(() =>
    (!view.over || confirm('The match is over. Take back the last move, and the result with it?')) && send('take-back', takerBack())));
  const resign = button('Resign', onPosition(() => confirm('Resign this match?') && send('resign', view.viewpoint?.role ?? mover())));
  const rematch = button('', action(matchAlarm.watch(goToRematch)), { class: 'primary' });
  const abort = button('', action(matchAlarm.watch(abortMatch)));

  /**
   * @param {string} path below the match's
   * @param {string | null} [role] by default any that is played here
   * @param {object} [more]
   */
  async function send(path, role, more) {
    const { changes } = live;
    try {
      live.accept(await api(`matches/${id}/${path}`, { key: keys.own.get(role ?? '') ?? [...keys.own.values()][0], ...more }));
    } catch (error) {
      // A complaint about a position that has passed is no longer true.
      if (changes === live.changes) throw error;
    }
  }

  /** @param {string} [hinted] */
  function drawBoard(hinted) {
    const { step, state, over, goals, legal, viewpoint } = view;
    const last = Object.values(view.history.at(-1) ?? {});
    board.show({ step, state, over, goals, legal, viewpoint, mover: mover(), side: sideOf(view, keys), last, hint: hinted, interactive: isSeated() });
  }

  function drawSeats() {
    seats.show(view, scores.at(view, view), view.waiting, [...keys.own.keys()], live.receivedAt);
  }

  function drawRemark() {
    const ending = view.hidden ? 'Nothing is hidden any more. The replay has each role’s view.' : '';
    const error = view.errors.filter(({ step }) => hasProgram && step !== null && step + 2 >= view.step).at(-1);
    const slip = error && `A random move was played for ${error.role}. Its error was ${error.kind}: ${error.detail}`;
    remark.textContent = remarkOf(view, kind) ?? slip ?? view.engine_note ?? (view.over ? ending : isSeated() ? '' : 'You are watching.');
  }

  function drawButtons() {
    const getsHelp = isSeated() && allowsHelp;
    hint.hidden = !getsHelp || view.over || cover.isDown;
    hint.disabled = mover() === null;
    takeBack.disabled = takerBack() === undefined;
    takeBack.hidden = !getsHelp || view.hidden || hasProgram || (view.over && takeBack.disabled);
    resign.hidden = !isSeated() || view.over || cover.isDown;
    rematch.hidden = !view.over || (!isSeated() && view.rematch === null);
    rematch.textContent = view.rematch === null ? 'Rematch' : 'Go to the rematch';
    abort.hidden = view.over;
    abort.textContent = keys.creator ? 'Abort' : 'Abort as the operator';
    abort.className = keys.creator ? '' : 'plain discreet';
  }

  /** All that depends on whose view it is. */
  function drawView() {
    moves.show(view);
    moves.scrollTo(view.step);
    dice.show(view);
    percepts.show(view);
    // If this fails, the next change brings it.
    output.load().then(() => output.setCurrent(view.step), () => {});
    drawBoard();
  }

  function clearView() {
    moves.clear();
    dice.clear();
    percepts.clear();
    board.clear();
  }

  function draw() {
    const role = mover();
    positionAlarm.clear();
    cover.follow(keys.own);
    status.textContent = cover.isDown ? 'The screen is covered' : view.over ? endText(view, kind) : statusOf(view, role);
    menu.show(role === null ? [] : view.legal[role]);
    board.element.hidden = movesCard.hidden = cover.isDown;
    replay.textContent = view.viewpoint ? 'Replay' : 'Replay and analysis';
    invitations.follow(view);
    drawSeats();
    drawRemark();
    drawButtons();
    if (cover.isDown) clearView();
    else drawView();
  }

  /** A seat that has the screen to itself needs no cover. The keys that are kept for friends never look. */
  async function takeSeats() {
    const [role, key] = keys.own.size === 1 ? [...keys.own][0] : [];
    matchAlarm.say(keys.isInvitationWrong ? 'This link’s key is not that of a seat in this match.' : '');
    invitations.show(id, keys.invitations);
    // If this fails, the feed brings the view.
    await live.lookAs(role && key ? { role, key } : null).catch(() => {});
    ({ view } = live);
    draw();
  }

  function onChange() {
    const before = view;
    ({ view } = live);
    if (view.over !== before.over) matchAlarm.clear();
    if (view.viewpoint && view.viewpoint.role !== before.viewpoint?.role) clearView();
    draw();
  }

  async function showHint() {
    const role = mover();
    const { changes } = live;
    remark.textContent = 'Thinking…';
    const report = api(`matches/${id}/steps/${view.step}/analysis`, { key: keys.own.get(role ?? ''), seconds: HINT_SECONDS });
    /** @type {AnalysisReport} */
    const { moves: options } = await report.catch((error) => (changes === live.changes ? Promise.reject(error) : { moves: [] })).finally(drawRemark);
    const best = options.find((option) => option.role === role);
    if (!best || changes !== live.changes) return;
    remark.textContent = hintText(best, kind);
    menu.select(best.move);
    drawBoard(best.move);
  }

  async function goToRematch() {
    if (view.rematch === null) await send('rematch');
    if (view.rematch !== null) leaveFor(`/matches/${view.rematch}${location.hash}`);
  }

  async function abortMatch() {
    if (confirm('Abort this match? It will have no result.')) live.accept(await api(`matches/${id}/abort`, { creator_key: keys.creator }));
  }

  if (isOpening(view)) dice.rewind();
  await takeSeats();
  // The list cannot scroll until it is in the page.
  requestAnimationFrame(() => moves.scrollTo(view.step));
  live.follow({
    onChange,
    onClocks() {
      ({ view } = live);
      drawSeats();
    },
    onConnection: (isUp) => connectionAlarm.say(isUp ? '' : 'The connection to the server is lost. Trying again…'),
  });
  followKeys(view, matchAlarm.watch(async () => {
    keys = await keysOf(view);
    await takeSeats();
  }, { retries: true }));
  return [
    element('h1', {}, game.title),
    element('p', { class: 'lead row' }, link(gameAddress(game.name), 'Rules and new match'), replay),
    warningsOf(id),
    element('div', { class: 'split match' }, element('div', { class: 'stack' }, cover.element, cover.bar, dice.element, board.element), element('div', { class: 'stack' },
      card('', status, seats.element, remark, connectionAlarm.element, matchAlarm.element, positionAlarm.element, menu.element,
        element('div', { class: 'row actions' }, rematch, hint, takeBack, resign, abort)),
      invitations.element,
      output.element,
      percepts.element,
      movesCard)),
  ];
}
