// All stored matches, and the import of traces.
import { action, leaveFor } from '../actions.js';
import { parameter, setParameters } from '../address.js';
import { Alarm } from '../alarm.js';
import { api, getGames } from '../api.js';
import { card, element, field } from '../dom.js';
import { withVariant } from '../game-names.js';
import { fileButton, readText } from '../parts/files.js';
import { MatchList } from '../parts/match-list.js';

/** A search by name may read many matches. */
const TYPING_PAUSE_MS = 250;

/**
 * A menu whose first choice is to leave the filter out.
 * @param {string} name the filter's parameter
 * @param {string[][]} choices values with their labels
 */
function filterMenu(name, choices) {
  const wanted = parameter(name);
  const all = choices.some(([value]) => value === wanted) ? choices : [...choices, [wanted, wanted]];
  const control = element('select', {}, ...all.map(([value, label]) => element('option', { value }, label)));
  control.value = wanted;
  return control;
}

/** @param {string} name the filter's parameter */
function nameFilter(name) {
  return element('input', { type: 'search', value: parameter(name), placeholder: 'Anyone', spellcheck: 'false', autocapitalize: 'off' });
}

/** @returns {Promise<Node[]>} */
export async function page() {
  /** @type {[GameSummary[], TournamentList]} */
  const [games, { tournaments }] = await Promise.all([getGames(), api('tournaments')]);
  const names = games.flatMap(({ name, variants }) => ['', ...variants].map((variant) => withVariant(name, variant)));
  const controls = {
    open: filterMenu('open', [['', 'All matches'], ['true', 'Under way']]),
    game: filterMenu('game', [['', 'All games'], ...names.map((name) => [name, name])]),
    tournament: filterMenu('tournament', [['', 'Any or none'], ...tournaments.map(({ id, name }) => [String(id), name])]),
    player: nameFilter('player'),
    opponent: nameFilter('opponent'),
    result: filterMenu('result', [['', 'Any result'], ['win', 'Win'], ['draw', 'Draw'], ['loss', 'Loss']]),
  };
  const { game } = controls;
  const list = new MatchList();
  const alarm = new Alarm();
  const load = alarm.watch(() => {
    controls.opponent.disabled = !controls.player.value.trim();
    const values = Object.entries(controls).map(([name, control]) => [name, control.disabled ? '' : control.value.trim()]);
    setParameters(Object.fromEntries(values));
    return list.load(Object.fromEntries(values.filter(([, value]) => value)));
  }, { retries: true });
  let timer = 0;
  for (const control of Object.values(controls)) {
    control.addEventListener('input', () => {
      clearTimeout(timer);
      if (control instanceof HTMLInputElement) timer = setTimeout(load, TYPING_PAUSE_MS);
      else load();
    });
  }
  const importer = fileButton('Import a trace…', action(alarm.watch(async (/** @type {File} */ file) => {
    if (game.selectedIndex === 0) throw new Error('Choose the trace’s game first.');
    /** @type {StoredMatches} */
    const { ids } = await api('traces', { game: game.value, trace: await readText(file) });
    if (ids.length === 1) leaveFor(`/matches/${ids[0]}/replay`);
    else await load();
  }), (file) => file.name));
  await load();
  return [
    element('h1', {}, 'Matches'),
    element('p', { class: 'lead' }, 'Watch one that is under way, or replay one with the computer’s analysis.'),
    card('', element('div', { class: 'row' }, field('Game', game), field('Show', controls.open), importer),
      element('div', { class: 'row' }, field('Tournament', controls.tournament), field('Player', controls.player),
        field('Opponent', controls.opponent), field('Result', controls.result)),
      alarm.element, list.element),
  ];
}
