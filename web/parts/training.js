// A game's model, the form that trains it, and the curve of its strength.
import { Alarm } from '../alarm.js';
import { api } from '../api.js';
import { button, element, field, form, menu, note } from '../dom.js';
import { shape } from './chart.js';

/** @type {[string, number][]} */
const DURATIONS = [['1 minute', 60], ['5 minutes', 300], ['20 minutes', 1200], ['1 hour', 3600]];
const [WIDTH, HEIGHT, LEFT, MARGIN] = [720, 190, 48, 22];
const POLL_MS = 1000;

/** @param {number} seconds */
function duration(seconds) {
  return seconds < 100 ? `${Math.round(seconds)} s` : `${Math.round(seconds / 60)} min`;
}

/** @param {TrainingTest} test */
function resultOf({ seconds, share, margin, matches, kept }) {
  const result = matches > 0 ? `took ${Math.round(100 * share)}% ± ${Math.round(100 * margin)} of ${matches} matches from the last one kept` : 'had no time for a match';
  return `After ${duration(seconds)} the network ${result}, and was ${kept ? 'kept' : 'not kept'}.`;
}

/** @param {TrainingTest[]} tests */
function curve(tests) {
  const ratings = tests.map(({ rating }) => rating / 100);
  const [low, high] = [100 * Math.floor(Math.min(0, ...ratings)), 100 * Math.ceil(Math.max(1, ...ratings))];
  const end = Math.max(1, ...tests.map(({ seconds }) => seconds));
  const x = (/** @type {number} */ seconds) => LEFT + (seconds / end) * (WIDTH - LEFT - MARGIN);
  const y = (/** @type {number} */ rating) => HEIGHT - MARGIN - ((rating - low) / (high - low)) * (HEIGHT - 2 * MARGIN);
  const kept = [{ seconds: 0, rating: 0 }, ...tests.filter((test) => test.kept)];
  const svg = shape('svg', { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, class: 'chart curve', role: 'img', 'aria-label': 'The rating, by the time trained' });
  svg.append(
    ...[low, (low + high) / 2, high].flatMap((rating) => [
      shape('line', { class: 'rule', x1: x(0), x2: x(end), y1: y(rating), y2: y(rating) }),
      shape('text', { x: LEFT - 5, y: y(rating) + 4, 'text-anchor': 'end' }, String(rating)),
    ]),
    shape('text', { x: x(end), y: HEIGHT - 4, 'text-anchor': 'end' }, duration(end)),
    shape('polyline', { class: 'line-green', points: kept.map(({ seconds, rating }) => `${x(seconds)},${y(rating)}`).join(' ') }),
    ...tests.map((test) => {
      const dot = shape('circle', { class: test.kept ? 'kept' : 'mistake', r: 4, cx: x(test.seconds), cy: y(test.rating) });
      dot.append(shape('title', {}, resultOf(test)));
      return dot;
    }));
  return [svg, note(resultOf(tests[tests.length - 1]),
    ' The rating adds up such gains, in Elo points above the untrained network. It runs high, since only winners count.')];
}

/** @param {TrainingView} view */
function statusOf({ model, seconds_left: left }) {
  if (left !== null) return `Training, with ${duration(left)} left. It goes on if you leave this page.`;
  if (!model) return 'The computer has no model of this game. It can learn one by playing itself.';
  return `At its full level the computer plays by ${model.method}, with ${model.shipped ? 'the shipped' : 'your'} model ${model.name}.`;
}

/**
 * @param {string} name the game's
 * @param {boolean} isHidden whether it hides information
 * @returns {HTMLElement}
 */
export function training(name, isHidden) {
  if (isHidden) return element('p', {}, 'A game with hidden information cannot be trained, because a model judges whole states.');
  const path = `games/${encodeURIComponent(name)}/training`;
  const [status, chart, alarm] = [element('p'), element('div'), new Alarm()];
  const failure = element('p', { class: 'alarm', role: 'alert' });
  const durations = menu(DURATIONS.map(([label]) => label));
  const fresh = element('input', { type: 'checkbox' });
  let [timer, asked] = [0, 0];

  /** Only the answer to the latest request is shown. */
  const ask = async (/** @type {object | undefined} */ body = undefined, /** @type {string | undefined} */ method = undefined) => {
    const number = ++asked;
    clearTimeout(timer);
    /** @type {TrainingView} */
    const view = await api(path, body, method);
    if (number !== asked) return;
    const isRunning = view.seconds_left !== null;
    status.textContent = statusOf(view);
    failure.textContent = view.failure ?? '';
    chart.replaceChildren(...(view.checkpoints.length > 0 ? curve(view.checkpoints) : []));
    const hadFocus = (isRunning ? start : stop).contains(document.activeElement);
    [start.hidden, stop.hidden] = [isRunning, !isRunning];
    if (hadFocus) (isRunning ? stop : durations).focus();
    if (isRunning) timer = window.setTimeout(refresh, POLL_MS);
  };
  const refresh = alarm.watch(() => ask(), { retries: true });
  const start = form('row', alarm.watch(() => ask({ seconds: DURATIONS[durations.selectedIndex][1], fresh: fresh.checked })),
    field('For', durations), element('label', {}, fresh, ' From nothing'), element('button', { class: 'primary' }, 'Train'));
  const stop = button('Stop and keep', alarm.watch(() => ask(undefined, 'DELETE')), { hidden: '' });
  const panel = element('div', { class: 'stack training' }, status, chart, failure, alarm.element, start, element('div', {}, stop));
  // Most visitors never open this tab, and another tab may have begun or ended a run since it was last shown.
  new IntersectionObserver((entries) => entries.some(({ isIntersecting }) => isIntersecting) && refresh()).observe(panel);
  return panel;
}
