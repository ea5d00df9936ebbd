// The front page's search and filters, which are kept in its address.
import { parameter, setParameters } from '../address.js';
import { element } from '../dom.js';

/** @typedef {[value: string, label: string, admits: (game: GameSummary) => boolean]} Choice */

/** @type {Record<string, {label: string, choices: Choice[]}>} By parameter. A game that does not say fits only the first choice. */
const FILTERS = {
  players: {
    label: 'Players',
    choices: [
      ['', 'Any players', () => true],
      ['1', 'One player', ({ players }) => players === 1],
      ['2', 'Two players', ({ players }) => players === 2],
      ['3', 'Three or more', ({ players }) => players !== null && players >= 3],
    ],
  },
  luck: {
    label: 'Luck',
    choices: [
      ['', 'Any luck', () => true],
      ['none', 'No luck', ({ luck }) => luck === 'none'],
      ['dice', 'Dice', ({ luck }) => luck === 'dice'],
      ['hidden', 'Secrets', ({ luck }) => luck === 'hidden'],
    ],
  },
  length: {
    label: 'Length',
    choices: [
      ['', 'Any length', () => true],
      ['short', 'Up to 5 min', ({ minutes }) => minutes !== null && minutes <= 5],
      ['medium', '6 to 15 min', ({ minutes }) => minutes !== null && minutes > 5 && minutes <= 15],
      ['long', 'Over 15 min', ({ minutes }) => minutes !== null && minutes > 15],
    ],
  },
};

/**
 * Case, accents and punctuation do not matter, so `tictac` finds Tic-tac-toe.
 * @param {string} text
 */
const folded = (text) => text.normalize('NFD').toLowerCase().replace(/[^\p{L}\p{N}\s]/gu, '');

export class GameFilters {
  #search = element('input', { type: 'search', placeholder: 'Search the games', 'aria-label': 'Search the games', value: parameter('search') });
  #menus = Object.entries(FILTERS).map(([name, { label, choices }]) => {
    const control = element('select', { 'aria-label': label }, ...choices.map(([value, text]) => element('option', { value }, text)));
    control.selectedIndex = Math.max(0, choices.findIndex(([value]) => value === parameter(name)));
    return { name, choices, control };
  });
  #onChange;
  element = element('div', { class: 'filters', role: 'search' }, this.#search, ...this.#menus.map(({ control }) => control));

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
    this.element.addEventListener('input', () => this.#publish());
  }

  get isActive() {
    return this.#search.value.trim() !== '' || this.#menus.some(({ control }) => control.value);
  }

  /** @param {GameSummary} game */
  admits(game) {
    const text = folded(`${game.name} ${game.title} ${game.summary}`);
    return folded(this.#search.value).split(/\s+/).every((word) => text.includes(word))
      && this.#menus.every(({ choices, control }) => choices[control.selectedIndex][2](game));
  }

  clear() {
    this.#search.value = '';
    for (const { control } of this.#menus) control.value = '';
    this.#publish();
  }

  #publish() {
    this.#onChange();
    setParameters({ search: this.#search.value, ...Object.fromEntries(this.#menus.map(({ name, control }) => [name, control.value])) });
  }
}
