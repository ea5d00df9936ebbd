// A game's page: its board, the form that starts a match, and its texts.
import { getGame } from '../api.js';
import { Board } from '../board/board.js';
import { card, element, link } from '../dom.js';
import { listing } from '../parts/code.js';
import { setup } from '../parts/setup.js';
import { Tabs } from '../parts/tabs.js';

/** @param {GameDetails} game */
function traitsOf({ chance, hidden }) {
  const traits = [chance ? 'The referee plays chance.' : '', hidden ? 'Each role sees only its own view. People at one screen get a cover between their turns.' : ''];
  return element('p', { class: 'faint' }, traits.join(' ').trim());
}

/**
 * @param {string} name
 * @returns {Promise<Node[]>}
 */
export async function page(name) {
  const [game, quoted] = [await getGame(name), encodeURIComponent(name)];
  const links = element('p', { class: 'row' },
    link(`/matches?game=${encodeURIComponent(game.name)}`, 'Matches'),
    link(`/editor/${quoted}`, game.shipped ? 'Edit a copy' : 'Edit'),
    link(`/api/games/${quoted}/folder.zip`, 'Download'));
  let play = /** @type {HTMLElement} */ (card('', element('p', { class: 'alarm', role: 'alert' }, `This game cannot be played: ${game.fault}`), links));
  if (game.opening) {
    const board = new Board(game, name);
    board.show({ ...game.opening, mover: null, last: [], interactive: false });
    play = element('div', { class: 'split' }, board.element, card('New match', setup(name, game.roles, game.roles[0]), traitsOf(game), links.cloneNode(true)));
  }
  const description = element('div', { class: 'prose' });
  // The server made this from Markdown, and escaped any markup of the author's.
  description.innerHTML = game.description_html || 'This game has no description.';
  const tabs = new Tabs([
    ['Description', description],
    ['Rulesheet', listing(game.texts.rulesheet, 'rules')],
    ['Stylesheet', game.texts.stylesheet ? listing(game.texts.stylesheet, 'script') : element('p', {}, 'This game has no stylesheet.')],
    ['Ownership', element('dl', {},
      element('dt', {}, 'Author'), element('dd', {}, game.author ?? 'Not stated'),
      element('dt', {}, 'Licence'), element('dd', {}, game.licence ?? 'Not stated'))],
  ]);
  return [element('h1', {}, game.title), element('p', { class: 'lead' }, game.summary), play, tabs.element];
}
