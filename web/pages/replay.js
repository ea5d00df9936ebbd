// A match step by step, with the computer's analysis of it.
import { parameter, setParameters } from '../address.js';
import { Alarm } from '../alarm.js';
import { api, getGame } from '../api.js';
import { Board } from '../board/board.js';
import { button, card, element, link, note, rapidButton, table } from '../dom.js';
import { gameAddress } from '../game-names.js';
import { keysOf, sideOf } from '../keys.js';
import { Analysis } from '../parts/analysis.js';
import { Chart } from '../parts/chart.js';
import { Dice } from '../parts/dice.js';
import { MoveList } from '../parts/move-list.js';
import { OutputLog } from '../parts/output.js';
import { PerceptLog } from '../parts/percepts.js';
import { Recording } from '../parts/recording.js';
import { endText, kindOf, remarkOf } from '../parts/results.js';
import { Scores } from '../parts/scores.js';
import { Seats } from '../parts/seats.js';
import { setup } from '../parts/setup.js';
import { ViewPicker } from '../parts/view-picker.js';
import { playersOf } from '../parts/words.js';

/** A move is marked if it gave away this much, and is among the worst few. */
const [LEAST_LOSS, MOST_MISTAKES] = [3, 3];
const [MOVES_SHOWN, LINE_SHOWN] = [5, 8];

/**
 * @param {MatchView} view
 * @param {(AnalysisReport | undefined)[]} analyses
 */
function worstMoves(view, analyses) {
  const losses = view.history.flatMap((moves, step) => Object.entries(moves).flatMap(([role, move]) => {
    const options = analyses[step]?.moves.filter((option) => option.role === role) ?? [];
    const after = analyses[step + 1]?.goals[role];
    const isChoice = options.length > 1 && options[0].move !== move && view.seats[role]?.kind !== 'chance';
    // Unless the next position is proved, both searches must think the move poor.
    const estimate = analyses[step + 1]?.proved ? null : options.find((option) => option.move === move)?.value;
    const played = Math.max(after ?? Infinity, estimate ?? -Infinity);
    return isChoice ? [{ step, role, better: options[0].name, loss: (options[0].value ?? 0) - played }] : [];
  }));
  return losses.filter(({ loss }) => loss >= LEAST_LOSS).sort((a, b) => b.loss - a.loss).slice(0, MOST_MISTAKES);
}

/**
 * The moves of the players that have a choice.
 * @param {AnalysisReport} analysis
 * @param {string | null} chance
 */
function choicesIn({ moves }, chance) {
  return moves.filter(({ role }) => role !== chance && moves.filter((other) => other.role === role).length > 1);
}

/**
 * @param {AnalysisReport} analysis
 * @param {string | null} chance
 */
function adviceOf(analysis, chance) {
  const choices = choicesIn(analysis, chance);
  const shown = choices.filter((option) => choices.filter(({ role }) => role === option.role).indexOf(option) < MOVES_SHOWN);
  const line = analysis.notation.slice(0, LINE_SHOWN);
  return [
    shown.length > 0 ? table(['Move', 'Expects'], shown.map(({ role, name, value, proved }) =>
      [shown.every((other) => other.role === role) ? name : `${role}: ${name}`, `${value?.toFixed(1) ?? '?'}${proved ? ', proved' : ''}`])) : '',
    line.length > 0 ? note(`Expected line: ${line.join(', ')}`) : '',
  ];
}

/** @param {MatchView} view */
function errorsOf({ errors }) {
  const rows = errors.map(({ step, role, kind, detail, reply, seconds }) => [step === null ? 'start' : String(step + 1), role, kind, detail, reply ?? '', `${seconds.toFixed(2)} s`]);
  return rows.length > 0 ? card('Players’ errors', table(['Step', 'Role', 'Kind', 'Cause', 'Reply', 'Time'], rows)) : '';
}

/**
 * @param {string} name the match's id
 * @returns {Promise<Node[]>}
 */
export async function page(name) {
  /** @type {MatchView} */
  const match = await api(`matches/${encodeURIComponent(name)}`);
  const { id } = match;
  const reference = `@${match.version}`;
  const [game, keys] = await Promise.all([getGame(reference), keysOf(match)]);
  const kind = await kindOf(game);
  /** Whether there are secrets that the match has yet to give up. */
  const isSecret = match.hidden && !match.over;
  const alarm = new Alarm();
  const picker = new ViewPicker(alarm.watch(changeView, { retries: true }));
  picker.offer(match.hidden && match.over ? playersOf(match) : [], parameter('role'));
  let recording = await (isSecret ? Recording.ofOwnSeat(match, keys.own) : Recording.ofRole(match, picker.role));
  let { view } = recording;
  const last = view.history.length;
  let analysis = new Analysis(view, () => current, showAnalysis);
  let current = -1;
  /** @type {Position | null} The one on the board, which is the last that has arrived. */
  let shown = null;
  /** @type {AnalysisReport | undefined} */
  let reportOnBoard;
  let marksShown = '[]';
  /** Until the person steps through the moves, or scrolls them, their list turns to the worst. */
  let isSteered = false;

  const go = alarm.watch((/** @type {number} */ step) => {
    isSteered = true;
    return showStep(step);
  }, { retries: true });
  const [board, seats, chart] = [new Board(game, reference), new Seats(), new Chart(playersOf(match), last, go)];
  const scores = new Scores(game, kind, id);
  const dice = new Dice(game, reference);
  const percepts = new PerceptLog(game);
  const output = new OutputLog(match, go);
  const slider = element('input', { type: 'range', min: '0', max: String(last), 'aria-label': 'Step' });
  const status = element('p', { class: 'status', role: 'status' });
  const [advice, playOn] = [element('div'), element('div')];
  const playOnBox = element('details', {}, element('summary', {}, 'Play on from here'), playOn);
  const moves = new MoveList((text, step) => button(text, () => go(step), { class: 'plain' }));
  const marked = element('ul', { class: 'marked' });
  const markedCard = Object.assign(card('Marked moves', marked), { hidden: true });

  /** @param {ReturnType<typeof worstMoves>} mistakes */
  function showMarks(mistakes) {
    // Drawing them again would take a button from under a click.
    if (JSON.stringify(mistakes) === marksShown) return;
    marksShown = JSON.stringify(mistakes);
    const remarks = mistakes.map(({ step, role, loss, better }) => ({ step, role, remark: `loses ${loss.toFixed(0)}; better was ${better}` }));
    moves.mark(remarks);
    marked.replaceChildren(...remarks.map(({ step, role, remark }) => element('li', {},
      button(`${moves.roundOf(step)}. ${view.notation[step][role]}`, () => go(step + 1), { class: 'plain' }), game.roles.length > 1 ? ` by ${role} ` : ' ', remark)));
    markedCard.hidden = mistakes.length === 0;
    if (!isSteered && mistakes.length > 0) moves.scrollTo(mistakes[0].step + 1);
  }

  /** @param {Position} position */
  function drawBoard(position) {
    const side = sideOf(view, keys);
    shown = position;
    reportOnBoard = analysis.reports[position.step];
    const choices = reportOnBoard ? choicesIn(reportOnBoard, game.chance) : [];
    // Where several move at once, the board has room for the advice to one.
    const advised = (choices.find(({ role }) => role === side) ?? choices[0])?.role;
    const played = Object.values(view.history[position.step - 1] ?? {});
    board.show({ ...position, mover: null, side, last: played, advice: choices.filter(({ role }) => role === advised), interactive: false });
  }

  function showAnalysis() {
    const mistakes = worstMoves(view, analysis.reports);
    const report = analysis.reports[current];
    chart.show(analysis.reports.map((each) => each?.goals), mistakes, current);
    showMarks(mistakes);
    advice.replaceChildren(...(report ? adviceOf(report, game.chance) : []));
    if (shown?.step === current && report !== reportOnBoard) drawBoard(shown);
  }

  /** @param {number} wanted */
  async function showStep(wanted) {
    const step = Math.max(0, Math.min(last, wanted));
    const source = recording;
    current = step;
    slider.value = String(step);
    const position = await source.positionAt(step);
    if (step !== current || source !== recording) return;
    history.replaceState(null, '', `#${step}`);
    status.textContent = step === last && view.over ? endText(view, kind) : `Step ${step} of ${last}`;
    const movers = Object.keys(position.legal).filter((role) => position.legal[role].length > 1 && role !== game.chance);
    seats.show({ ...view, running: [] }, scores.at(view, position), movers);
    moves.setCurrent(step);
    moves.scrollTo(step);
    playOnBox.hidden = position.over || isSecret;
    playOn.replaceChildren(setup(() => reference, game.roles, movers[0] ?? game.roles[0], { match: id, step }));
    drawBoard(position);
    dice.show(view, step);
    percepts.show(view, step);
    output.setCurrent(step);
    showAnalysis();
  }

  async function changeView() {
    const { role } = picker;
    const wanted = await Recording.ofRole(match, role);
    if (role !== picker.role) return;
    recording = wanted;
    ({ view } = recording);
    setParameters({ role: role ?? '' });
    shown = null;
    showMarks([]);
    moves.show(view);
    dice.clear();
    analysis.stop();
    const { element: progress } = analysis;
    analysis = new Analysis(view, () => current, showAnalysis);
    progress.replaceWith(analysis.element);
    analysis.run();
    await showStep(current);
  }

  moves.show(view);
  for (const type of ['wheel', 'pointerdown']) moves.element.addEventListener(type, () => { isSteered = true; }, { passive: true });
  slider.addEventListener('input', () => go(Number(slider.value)));
  document.addEventListener('keydown', (event) => {
    const wanted = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: last }[event.key];
    if (wanted === undefined || event.defaultPrevented || event.altKey || event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement) return;
    event.preventDefault();
    go(wanted);
  });
  await output.load();
  await showStep(/^#\d+$/.test(location.hash) ? Number(location.hash.slice(1)) : last);
  // The lists cannot scroll until they are in the page.
  requestAnimationFrame(() => output.setCurrent(current));
  requestAnimationFrame(() => marksShown === '[]' && moves.scrollTo(current));
  if (isSecret) analysis.element.textContent = 'The analysis, the trace and the other views come when the match is over.';
  else analysis.run();

  /** @type {(symbol: string, label: string, step: () => number) => HTMLElement} */
  const stepper = (symbol, label, step) => rapidButton(symbol, () => go(step()), { 'aria-label': label, title: label });
  return [
    element('h1', {}, `${game.title} #${id}`),
    element('p', { class: 'lead row' }, link(`/matches/${id}`, 'The match'), link(gameAddress(game.name), 'Rules and new match'),
      isSecret ? '' : link(`/api/matches/${id}/trace`, 'Export the trace'),
      view.tournament ? link(`/tournaments/${view.tournament}`, 'Its tournament') : ''),
    element('div', { class: 'split' },
      element('div', { class: 'stack' }, match.hidden && match.over ? card('', picker.element) : '', dice.element, board.element,
        card('', element('div', { class: 'stepper' },
          stepper('«', 'First step', () => 0), stepper('‹', 'Previous step', () => current - 1), slider,
          stepper('›', 'Next step', () => current + 1), stepper('»', 'Last step', () => last)), isSecret ? '' : chart.element, analysis.element),
        output.element),
      element('div', { class: 'stack' },
        card('', status, seats.element, element('p', { class: 'faint remark' }, remarkOf(view, kind) ?? ''), alarm.element, advice, playOnBox),
        markedCard, percepts.element, card('Moves', moves.element))),
    element('div', {}, errorsOf(match.over ? match : view)),
  ];
}
