// All stored matches, and the import of traces.
import { action, leaveFor } from '../actions.js';
import { parameter, setParameters } from '../address.js';
import { Alarm } from '../alarm.js';
import { api } from '../api.js';
import { card, element, field, menu } from '../dom.js';
import { fileButton, readText } from '../parts/files.js';
import { MatchList } from '../parts/match-list.js';

/** @returns {Promise<Node[]>} */
export async function page() {
  const wanted = parameter('game');
  /** @type {GameList} */
  const { games } = await api('games');
  const names = games.map(({ name }) => name);
  const game = menu(['All games', ...new Set([...names, ...(wanted ? [wanted] : [])])]);
  const which = menu(['All matches', 'Under way']);
  const list = new MatchList();
  const alarm = new Alarm();
  if (wanted) game.value = wanted;
  if (parameter('open') === 'true') which.selectedIndex = 1;
  const load = alarm.watch(() => {
    const filter = { ...(game.selectedIndex > 0 && { game: game.value }), ...(which.selectedIndex > 0 && { open: 'true' }) };
    setParameters({ game: '', open: '', ...filter });
    return list.load(filter);
  }, { retries: true });
  [game, which].forEach((control) => control.addEventListener('change', load));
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
    card('', element('div', { class: 'row' }, field('Game', game), field('Show', which), importer), alarm.element, list.element),
  ];
}
