// A game's page: its board, the form that starts a match, and its four texts.
import { getGame, startMatch } from './api.js';
import { Board } from './board.js';
import { element, reasonOf } from './dom.js';

/** @type {[string, import('./api.js').Seat][]} */
const SEATS = [
  ['A person here', { kind: 'person' }],
  ['Computer, 0.1 s a move', { kind: 'computer', seconds: 0.1 }],
  ['Computer, 1 s a move', { kind: 'computer', seconds: 1 }],
  ['Computer, 5 s a move', { kind: 'computer', seconds: 5 }],
];
const USUAL_OPPONENT = 2;

/**
 * @param {string} game
 * @param {string[]} roles
 * @returns {HTMLElement}
 */
function setup(game, roles) {
  const menus = roles.map((_, place) => {
    const menu = element('select', {}, ...SEATS.map(([label]) => element('option', {}, label)));
    menu.selectedIndex = place === 0 ? 0 : USUAL_OPPONENT;
    return menu;
  });
  const problem = element('p', { class: 'alarm', role: 'alert' });
  const form = element('form', { class: 'card setup' },
    element('h2', {}, 'New match'),
    ...roles.map((role, place) => element('label', {}, element('span', { class: 'role' }, role), menus[place])),
    element('button', { class: 'primary' }, 'Play'),
    problem);
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    const seats = Object.fromEntries(roles.map((role, place) => [role, SEATS[menus[place].selectedIndex][1]]));
    startMatch(game, seats).catch((error) => problem.replaceChildren(reasonOf(error)));
  });
  return form;
}

/**
 * @param {[string, HTMLElement][]} sections
 * @returns {HTMLElement}
 */
function tabs(sections) {
  const panel = element('div', { role: 'tabpanel', tabindex: '0' });
  const buttons = sections.map(([label]) => element('button', { role: 'tab' }, label));
  /** @param {number} chosen */
  const open = (chosen) => {
    buttons.forEach((button, place) => button.setAttribute('aria-selected', String(place === chosen)));
    panel.setAttribute('aria-label', sections[chosen][0]);
    panel.replaceChildren(sections[chosen][1]);
  };
  buttons.forEach((button, place) => button.addEventListener('click', () => open(place)));
  open(0);
  return element('section', { class: 'card' }, element('div', { role: 'tablist' }, ...buttons), panel);
}

/**
 * @param {string} name
 * @returns {Promise<Node[]>}
 */
export async function gamePage(name) {
  const game = await getGame(name);
  document.title = `${game.title} · anygame`;
  let play = /** @type {HTMLElement} */ (element('p', { class: 'card alarm', role: 'alert' }, `This game cannot be played: ${game.fault}`));
  if (game.opening) {
    const board = new Board(game);
    board.show({ ...game.opening, step: 0, over: false, mover: null, last: [], interactive: false });
    play = element('div', { class: 'split' }, board.element, setup(name, game.opening.roles));
  }
  const description = element('div', { class: 'prose' });
  // The server made this from Markdown, and escaped any markup of the author's.
  description.innerHTML = game.description_html || 'This game has no description.';
  const ownership = element('dl', {},
    element('dt', {}, 'Author'), element('dd', {}, game.author ?? 'Not stated'),
    element('dt', {}, 'Licence'), element('dd', {}, game.licence ?? 'Not stated'));
  return [
    element('h1', {}, game.title),
    element('p', { class: 'lead' }, game.summary),
    play,
    tabs([
      ['Description', description],
      ['Rulesheet', element('pre', {}, game.rulesheet)],
      ['Stylesheet', element('pre', {}, game.stylesheet ?? 'This game has no stylesheet.')],
      ['Ownership', ownership],
    ]),
  ];
}
