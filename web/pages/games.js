// The front page: the matches to carry on with, and every game.
import { getGames } from '../api.js';
import { button, element, link } from '../dom.js';
import { LazyLoader } from '../lazy-loader.js';
import { gameCard } from '../parts/game-card.js';
import { GameFilters } from '../parts/game-filters.js';
import { Unfinished } from '../parts/unfinished.js';
import { counted } from '../parts/words.js';

/** @type {[heading: string, className: string, holds: (game: GameSummary) => boolean][]} */
const SHELVES = [
  ['The founding games', 'founding', ({ founding }) => founding !== null],
  ['Classics, cards and puzzles', 'shipped', ({ founding, shipped }) => shipped && founding === null],
  ['Your games', 'own', ({ founding, shipped }) => !shipped && founding === null],
];

const TITLES = new Intl.Collator(undefined, { numeric: true });
/** @type {(a: GameSummary, b: GameSummary) => number} */
const inShelfOrder = (a, b) => (a.founding ?? 0) - (b.founding ?? 0) || TITLES.compare(a.title.replace(/^The /, ''), b.title.replace(/^The /, ''));

/** @returns {Promise<Node[]>} */
export async function page() {
  const games = await getGames();
  const loader = new LazyLoader();
  const unfinished = new Unfinished(games, loader);
  await unfinished.load();
  const shelves = SHELVES.map(([heading, className, holds]) => {
    const cards = games.filter(holds).sort(inShelfOrder).map((game) => ({ game, card: gameCard(game, loader) }));
    const list = element('ul', { class: `games ${className}` }, ...cards.map(({ card }) => card));
    return { cards, section: element('section', { class: 'shelf' }, element('h2', {}, heading), list) };
  });
  const filters = new GameFilters(filter);
  const count = element('span', { role: 'status' });
  const showAll = button('Show all', () => filters.clear(), { class: 'plain' });

  function filter() {
    for (const { cards, section } of shelves) {
      for (const { game, card } of cards) card.hidden = !filters.admits(game);
      section.hidden = cards.every(({ card }) => card.hidden);
    }
    const fitting = shelves.flatMap(({ cards }) => cards).filter(({ card }) => !card.hidden).length;
    count.textContent = !filters.isActive ? '' : fitting === 0 ? 'No game fits. ' : `${fitting} of ${counted(games.length, 'game')}. `;
    showAll.hidden = !filters.isActive;
  }

  filter();
  // The Back button may bring the page back just as it was left, and another tab may start a match.
  window.addEventListener('pageshow', ({ persisted }) => persisted && unfinished.load());
  window.addEventListener('storage', ({ key }) => key?.startsWith('series:') && unfinished.load());
  return [
    unfinished.element,
    element('h1', {}, 'Choose a game'),
    element('p', { class: 'lead' }, 'Press Play to take on the computer, or open a game to learn it and invite a friend.'),
    filters.element,
    element('div', { class: 'faint fitting' }, count, showAll),
    ...shelves.map(({ section }) => section),
    element('p', { class: 'card own-game' }, link('/editor', 'Add a game of your own'), ': write its rules, open a rulesheet, or import a whole collection.'),
  ];
}
