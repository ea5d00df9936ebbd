// A tournament, followed as it runs.
import { action, leaveFor } from '../actions.js';
import { Alarm } from '../alarm.js';
import { api } from '../api.js';
import { button, card, element, link } from '../dom.js';
import { BracketView } from '../parts/bracket.js';
import { MatchList } from '../parts/match-list.js';
import { StandingsView } from '../parts/standings.js';
import { clockText } from '../parts/words.js';
import { poll } from '../polling.js';

const REFRESH_MS = 1000;
const BOARD_REFRESH_MS = 400;

/**
 * @param {string} name the tournament's id
 * @returns {Promise<Node[]>}
 */
export async function page(name) {
  const path = `tournaments/${encodeURIComponent(name)}`;
  /** @type {TournamentDetails} */
  const first = await api(path);
  const began = performance.now();
  const standings = new StandingsView(String(first.id));
  const matches = new MatchList();
  const alarm = new Alarm();
  const failure = new Alarm();
  const connection = new Alarm();
  const [status, bar] = [element('p', { class: 'status', role: 'status' }), element('progress', { 'aria-label': 'Matches played' })];
  const lead = element('p', { class: 'lead' });
  const warnings = element('ul', { class: 'faint' });
  const [pause, resume, retry] = [['Pause', 'pause'], ['Resume', 'resume'], ['Play the failed matches again', 'retry']].map(([label, verb]) =>
    button(label, action(alarm.watch(async () => show(await api(`${path}/${verb}`, {}))))));
  const remove = button('Delete', action(alarm.watch(async () => {
    if (!confirm(`Delete ${first.name} and all its matches? This cannot be undone.`)) return;
    await api(path, undefined, 'DELETE');
    isSettled = true;
    leaveFor('/tournaments');
  })));
  let listed = '';
  let isSettled = false;
  let isRunning = first.running;

  /** @param {TournamentDetails} now */
  async function show(now) {
    const rate = (now.matches - first.matches) / (performance.now() - began);
    const left = rate > 0 ? `, about ${clockText((now.scheduled - now.matches) / rate / 1000)} left` : '';
    const count = `${now.matches} of ${now.scheduled} matches${now.failed > 0 ? ` (${now.failed} failed)` : ''}`;
    const isOver = now.conclusion !== null;
    const seed = now.seed === null ? 'the seed is withheld until it ends, since a game has hidden information' : `seed ${now.seed}`;
    const terms = `${now.format}, ${now.rounds} round(s) of ${now.games.join(', ')}, at ${[...new Set(now.play_clocks)].join(' or ')} s a move; ${seed}`;
    // Writing it again would drop a selection of the seed.
    if (lead.textContent !== terms) lead.textContent = terms;
    status.textContent = isOver ? `${now.conclusion} ${count}.` : `${now.running ? 'Running' : 'Paused'}: ${count}${now.running ? left : ''}.`;
    [bar.max, bar.value, bar.hidden] = [now.scheduled, now.matches, isOver];
    [pause.hidden, resume.hidden, remove.hidden] = [isOver || !now.running, isOver || now.running, now.running];
    retry.hidden = now.running || now.failed === 0;
    warnings.replaceChildren(...now.warnings.map((warning) => element('li', {}, warning)));
    warnings.hidden = now.warnings.length === 0;
    if (now.running !== isRunning) alarm.clear();
    isRunning = now.running;
    failure.say(now.failure ?? '');
    standings.show(now);
    // A retry changes the matches, but not their number.
    const played = `${now.matches} ${now.failed} ${isOver}`;
    if (listed !== played) await matches.load({ tournament: String(now.id) });
    // Only now, so that a list that failed to load is tried again.
    [listed, isSettled] = [played, isOver && !now.running];
  }

  async function refresh() {
    // The message stays between tries, so that it does not blink.
    if (!document.hidden && !isSettled) await api(path).then(show).then(() => connection.clear(), (error) => connection.say(error));
    setTimeout(refresh, REFRESH_MS);
  }

  const bracket = first.format === 'knockout' ? new BracketView(first.id) : null;
  let bracketShown = '';

  async function refreshBracket() {
    const wanted = listed;
    if (isRunning || bracketShown !== wanted) await bracket?.refresh();
    bracketShown = wanted;
  }

  await show(first);
  await refreshBracket();
  setTimeout(refresh, REFRESH_MS);
  return [
    element('h1', {}, first.name),
    lead,
    element('div', { class: 'stack' },
      card('', status, bar, connection.element, failure.element, alarm.element, warnings, element('div', { class: 'row' }, pause, resume, retry, remove,
        link(`/api/${path}/standings.csv`, 'Export as CSV'), element('a', { href: `/api/${path}`, download: `tournament-${first.id}.json` }, 'Export as JSON'))),
      ...(bracket ? [bracket.element, poll(refreshBracket, BOARD_REFRESH_MS)] : []),
      standings.element,
      card('Matches', matches.element)),
  ];
}
