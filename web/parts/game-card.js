// A game on the front page: its picture, what kind of game it is, and a button that starts a match.
import { action } from '../actions.js';
import { Alarm } from '../alarm.js';
import { api, getGame } from '../api.js';
import { thumbnail } from '../board/thumbnail.js';
import { button, element, link } from '../dom.js';
import { gameAddress } from '../game-names.js';
import { startMatch } from '../keys.js';
import { usualSeats } from './setup.js';
import { traits } from './traits.js';

/** One action for all the cards, so that two quick clicks do not start two matches. */
const play = action(async (/** @type {string} */ name, /** @type {HTMLElement} */ control, /** @type {Alarm} */ alarm) => {
  control.ariaBusy = 'true';
  await alarm.watch(async () => {
    const { roles, fault } = await getGame(name);
    if (fault) throw new Error(`This game cannot be played: ${fault}`);
    await startMatch({ game: name, seats: usualSeats(roles) });
  })();
  control.ariaBusy = null;
});

/**
 * What stands in for a game's picture until it comes, or if the game is broken.
 * @param {string} title
 */
export const initialOf = (title) => element('span', { class: 'initial' }, [...title][0] ?? '');

/**
 * @param {GameSummary} game
 * @param {import('../lazy-loader.js').LazyLoader} loader
 */
export function gameCard(game, loader) {
  const { name, title, summary, players } = game;
  const alarm = new Alarm();
  // The title has the same link, for keyboards and screen readers.
  const frame = element('a', { class: 'preview', href: gameAddress(name), tabindex: '-1', 'aria-hidden': 'true' }, initialOf(title));
  /** @type {HTMLElement} */
  const start = button('Play', () => play(name, start, alarm), { class: 'primary', 'aria-label': `Play ${title}`, title: players === 1 ? 'Play alone' : 'Play against the computer' });
  const made = element('li', { class: 'card game', 'data-game': name }, frame,
    element('div', { class: 'about' },
      element('h3', {}, link(gameAddress(name), title)),
      // Imported games often have no summary, and may share a title.
      element('p', { class: 'summary' }, summary || (name === title ? '' : name)),
      alarm.element,
      element('div', { class: 'foot' }, traits(game), start)));
  loader.add(made, async () => frame.replaceChildren(thumbnail((await api(`games/${encodeURIComponent(name)}/preview`)).picture)));
  return made;
}
