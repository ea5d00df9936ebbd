// The list of games.
import { parameter, setParameters } from '../address.js';
import { api } from '../api.js';
import { element } from '../dom.js';

/** @type {(href: string, title: string, summary: string) => HTMLElement} */
const tile = (href, title, summary) => element('li', {}, element('a', { class: 'card', href }, element('h2', {}, title), element('p', {}, summary)));

/** @returns {Promise<Node[]>} */
export async function page() {
  /** @type {GameList} */
  const { games } = await api('games');
  const tiles = games.map(({ name, title, summary }) => tile(`/games/${encodeURIComponent(name)}`, title, summary));
  const search = element('input', { type: 'search', placeholder: 'Search the games', 'aria-label': 'Search the games' });
  search.value = parameter('search');
  search.hidden = games.length < 12 && !search.value;
  const filter = () => tiles.forEach((each) => { each.hidden = !each.textContent?.toLowerCase().includes(search.value.toLowerCase()); });
  search.addEventListener('input', () => {
    filter();
    setParameters({ search: search.value });
  });
  filter();
  return [
    element('h1', {}, 'Choose a game'),
    element('p', { class: 'lead' }, 'Play the computer or a friend. All that the computer knows of a game is its rules.'),
    search,
    element('ul', { class: 'games' }, ...tiles, tile('/editor', '+ Your own game', 'Write its rules, or open a rulesheet or a saved Gamemaster page.')),
  ];
}
