// A match step by step, with the computer's analysis of it.
import { parameter, setParameters } from '../address.js';
import { Alarm } from '../alarm.js';
import { api, getGame } from '../api.js';
import { Board } from '../board/board.js';
import { button, card, element, link, rapidButton, table } from '../dom.js';
import { keysOf } from '../keys.js';
import { Analysis } from '../parts/analysis.js';
import { Chart } from '../parts/chart.js';
import { Dice } from '../parts/dice.js';
import { PerceptLog } from '../parts/percepts.js';
import { Recording } from '../parts/recording.js';
import { Seats } from '../parts/seats.js';
import { setup } from '../parts/setup.js';
import { ViewPicker } from '../parts/view-picker.js';
import { endText, playersOf, remarkOf, stepText } from '../parts/words.js';

/** A move is marked if it gave away this much, and is among the worst few. */
const [LEAST_LOSS, MOST_MISTAKES] = [3, 3];
const MOVES_SHOWN = 5;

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
    return isChoice ? [{ step, role, better: options[0].move, loss: (options[0].value ?? 0) - played }] : [];
  }));
  return losses.filter(({ loss }) => loss >= LEAST_LOSS).sort((a, b) => b.loss - a.loss).slice(0, MOST_MISTAKES);
}

/** @param {AnalysisReport} analysis */
function adviceOf({ moves, line }) {
  const choices = moves.filter(({ role }) => moves.filter((other) => other.role === role).length > 1);
  const shown = choices.filter((option) => choices.filter(({ role }) => role === option.role).indexOf(option) < MOVES_SHOWN);
  return [
    shown.length > 0 ? table(['Move', 'Expects'], shown.map(({ role, move, value, proved }) =>
      [element('code', {}, shown.every((other) => other.role === role) ? move : `${role}: ${move}`), `${value?.toFixed(1) ?? '?'}${proved ? ', proved' : ''}`])) : '',
    line.length > 0 ? element('p', { class: 'faint' }, 'Expected line: ', element('code', {}, line.slice(0, 8).join(' '))) : '',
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
  const game = await getGame(reference);
  /** Whether there are secrets that the match has yet to give up. */
  const isSecret = match.hidden && !match.over;
  const alarm = new Alarm();
  const picker = new ViewPicker(alarm.watch(changeView, { retries: true }));
  picker.offer(match.hidden && match.over ? playersOf(match) : [], parameter('role'));
  let recording = await (isSecret ? Recording.ofOwnSeat(match, (await keysOf(match)).own) : Recording.ofRole(match, picker.role));
  let { view } = recording;
  const last = view.history.length;
  let analysis = new Analysis(view, () => current, showAnalysis);
  let current = -1;
  let marksShown = '[]';
  /** Until the person steps through the moves, or scrolls them, their list turns to the worst. */
  let isSteered = false;

  const go = alarm.watch((/** @type {number} */ step) => {
    isSteered = true;
    return showStep(step);
  }, { retries: true });
  const [board, seats, chart] = [new Board(game, reference), new Seats(), new Chart(playersOf(match), last, go)];
  const dice = new Dice(game, reference);
  const percepts = new PerceptLog(game);
  const slider = element('input', { type: 'range', min: '0', max: String(last), 'aria-label': 'Step' });
  const status = element('p', { class: 'status', role: 'status' });
  const [advice, playOn] = [element('div'), element('div')];
  const playOnBox = element('details', {}, element('summary', {}, 'Play on from here'), playOn);
  const moves = view.history.map((step, place) => ({ button: button(stepText(step), () => go(place + 1), { class: 'plain' }), mark: element('span', { class: 'bad' }) }));
  const list = element('ol', { class: 'history' }, ...moves.map((move) => element('li', {}, move.button, move.mark)));
  const marked = element('ul', { class: 'marked' });
  const markedCard = Object.assign(card('Marked moves', marked), { hidden: true });

  /** @param {number} step the one that a move leads to */
  function scrollTo(step) {
    list.scrollTop = (moves[step - 1]?.button.offsetTop ?? 0) - list.clientHeight / 2;
  }

  /** @param {ReturnType<typeof worstMoves>} mistakes */
  function showMarks(mistakes) {
    // Drawing them again would take a button from under a click.
    if (JSON.stringify(mistakes) === marksShown) return;
    marksShown = JSON.stringify(mistakes);
    moves.forEach(({ mark }) => mark.replaceChildren());
    marked.replaceChildren(...mistakes.map(({ step, role, loss, better }) => {
      const remark = ` loses ${loss.toFixed(0)}; better was ${better}`;
      moves[step].mark.append(` ??${remark}`);
      return element('li', {}, button(`${step + 1}. ${view.history[step][role]}`, () => go(step + 1), { class: 'plain' }), remark);
    }));
    markedCard.hidden = mistakes.length === 0;
    if (!isSteered && mistakes.length > 0) scrollTo(mistakes[0].step + 1);
  }

  function showAnalysis() {
    const mistakes = worstMoves(view, analysis.reports);
    const report = analysis.reports[current];
    chart.show(analysis.reports.map((each) => each?.goals), mistakes, current);
    showMarks(mistakes);
    advice.replaceChildren(...(report ? adviceOf(report) : []));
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
    status.textContent = step === last && view.over ? endText(view) : `Step ${step} of ${last}`;
    const movers = Object.keys(position.legal).filter((role) => position.legal[role].length > 1 && role !== game.chance);
    seats.show({ ...view, running: [] }, step === last ? view : position, movers);
    moves.forEach((move, place) => { move.button.ariaCurrent = place + 1 === step ? 'step' : null; });
    scrollTo(step);
    playOnBox.hidden = position.over || isSecret;
    playOn.replaceChildren(setup(reference, game.roles, movers[0] ?? game.roles[0], { match: id, step }));
    board.show({ ...position, mover: null, last: Object.values(view.history[step - 1] ?? {}), interactive: false });
    dice.show(view, step);
    percepts.show(view, step);
    showAnalysis();
  }

  async function changeView() {
    const { role } = picker;
    const wanted = await Recording.ofRole(match, role);
    if (role !== picker.role) return;
    recording = wanted;
    ({ view } = recording);
    setParameters({ role: role ?? '' });
    moves.forEach((move, place) => { move.button.textContent = stepText(view.history[place]); });
    dice.clear();
    analysis.stop();
    const { element: progress } = analysis;
    analysis = new Analysis(view, () => current, showAnalysis);
    progress.replaceWith(analysis.element);
    analysis.run();
    await showStep(current);
  }

  for (const type of ['wheel', 'pointerdown']) list.addEventListener(type, () => { isSteered = true; }, { passive: true });
  slider.addEventListener('input', () => go(Number(slider.value)));
  document.addEventListener('keydown', (event) => {
    const wanted = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: last }[event.key];
    if (wanted === undefined || event.altKey || event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement) return;
    event.preventDefault();
    go(wanted);
  });
  await showStep(/^#\d+$/.test(location.hash) ? Number(location.hash.slice(1)) : last);
  // The list cannot scroll until it is in the page.
  requestAnimationFrame(() => marksShown === '[]' && scrollTo(current));
  if (isSecret) analysis.element.textContent = 'The analysis, the trace and the other views come when the match is over.';
  else analysis.run();

  /** @type {(symbol: string, label: string, step: () => number) => HTMLElement} */
  const stepper = (symbol, label, step) => rapidButton(symbol, () => go(step()), { 'aria-label': label, title: label });
  return [
    element('h1', {}, `${game.title} #${id}`),
    element('p', { class: 'lead row' }, link(`/matches/${id}`, 'The match'), isSecret ? '' : link(`/api/matches/${id}/trace`, 'Export the trace'),
      view.tournament ? link(`/tournaments/${view.tournament}`, 'Its tournament') : ''),
    element('div', { class: 'split' },
      element('div', { class: 'stack' }, match.hidden && match.over ? card('', picker.element) : '', dice.element, board.element,
        card('', element('div', { class: 'stepper' },
          stepper('«', 'First step', () => 0), stepper('‹', 'Previous step', () => current - 1), slider,
          stepper('›', 'Next step', () => current + 1), stepper('»', 'Last step', () => last)), isSecret ? '' : chart.element, analysis.element)),
      element('div', { class: 'stack' },
        card('', status, seats.element, element('p', { class: 'faint remark' }, remarkOf(view) ?? ''), alarm.element, advice, playOnBox),
        markedCard, percepts.element, card('Moves', list))),
    element('div', {}, errorsOf(match.over ? match : view)),
  ];
}
