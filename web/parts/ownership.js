// Whose a game is, with its saved versions, its matches and the registered players.
import { Alarm } from '../alarm.js';
import { api } from '../api.js';
import { element, link, note, table } from '../dom.js';
import { currentAccount } from '../session.js';
import { HAS_ACCOUNTS } from '../sign-in.js';
import { dateText } from './words.js';

/** @type {(term: string, ...definition: (Node | string)[]) => HTMLElement[]} */
const entry = (term, ...definition) => [element('dt', {}, term), element('dd', {}, ...definition)];

/** @type {(term: string, headings: string[], rows: (Node | string)[][]) => HTMLElement[]} */
const listed = (term, headings, rows) => (rows.length > 0 ? entry(term, table(headings, rows)) : []);

/** @param {GameDetails} game */
async function owners({ name, shipped }) {
  if (!await currentAccount()) return entry('Owner', note('Sign in to see who owns this game and its matches.'));
  /** @type {Ownership} */
  const { owner, versions, matches, players } = await api(`games/${encodeURIComponent(name)}/ownership`);
  return [
    ...entry('Owner', owner ?? (shipped ? 'It comes with anygame' : 'The operator')),
    ...listed('Its latest versions', ['Version', 'Saved by', 'When'], versions.map((each) => [String(each.number), each.owner ?? 'The operator', dateText(each.created)])),
    ...listed('Its latest public matches', ['Match', 'Owner', 'When'], matches.map((each) => [link(`/matches/${each.number}`, `#${each.number}`), each.owner ?? 'Nobody', dateText(each.created)])),
    ...listed('The players registered for tournaments', ['Player', 'Owner'], players.map((each) => [each.name, each.owner ?? 'The operator'])),
  ];
}

/** @param {GameDetails} game */
export function ownership(game) {
  const list = element('dl', {}, ...entry('Author', game.author ?? 'Not stated'), ...entry('Licence', game.licence ?? 'Not stated'));
  const alarm = new Alarm();
  if (HAS_ACCOUNTS) alarm.watch(async () => list.append(...await owners(game)), { retries: true })();
  return element('div', {}, list, alarm.element);
}
