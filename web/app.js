// Draws the page that the address names.
import { listGames } from './api.js';
import { element, reasonOf } from './dom.js';
import { gamePage } from './game-page.js';
import { matchPage } from './match-page.js';

/** @returns {Promise<Node[]>} */
async function gamesPage() {
  const cards = (await listGames()).map(({ name, title, summary }) =>
    element('li', {}, element('a', { class: 'card', href: `/games/${encodeURIComponent(name)}` },
      element('h2', {}, title), element('p', {}, summary))));
  return [
    element('h1', {}, 'Choose a game'),
    element('p', { class: 'lead' }, 'Play the computer, or a friend at this screen. All that the computer knows of a game is its rules.'),
    element('ul', { class: 'games' }, ...cards),
  ];
}

/** @returns {Promise<Node[]>} */
async function page() {
  const [, section, name] = location.pathname.split('/').map(decodeURIComponent);
  if (section === 'games') return gamePage(name);
  return section === 'matches' ? matchPage(name) : gamesPage();
}

const content = await page().catch((error) => [
  element('h1', {}, 'This page cannot be shown'),
  element('p', { class: 'alarm', role: 'alert' }, reasonOf(error)),
  element('a', { href: '/' }, 'Back to the games'),
]);
document.querySelector('main')?.replaceChildren(...content);
