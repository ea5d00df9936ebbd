// The legal moves as a list that can be searched.
import { element, form } from '../dom.js';

/** Fewer need no search. */
const SEARCH_FROM = 8;

export class MoveMenu {
  #search = element('input', { type: 'search', placeholder: 'Search the moves', 'aria-label': 'Search the moves' });
  #list = element('select', { 'aria-label': 'Legal moves' });
  /** @type {string[]} */
  #moves = [];
  element;

  /** @param {(move: string) => void} onMove */
  constructor(onMove) {
    this.element = form('move-menu', () => this.#list.value && onMove(this.#list.value), this.#search, this.#list, element('button', {}, 'Move'));
    this.#search.addEventListener('input', () => this.#filter());
  }

  /** @param {string[]} moves */
  show(moves) {
    if (moves.join() !== this.#moves.join()) {
      this.#moves = moves;
      this.select(moves[0]);
    }
    this.element.hidden = moves.length === 0;
    this.#search.hidden = moves.length < SEARCH_FROM;
  }

  /** @param {string} move */
  select(move) {
    this.#search.value = '';
    this.#filter();
    this.#list.value = move;
  }

  #filter() {
    const words = this.#search.value.toLowerCase().split(/\s+/);
    const found = this.#moves.filter((move) => words.every((word) => move.toLowerCase().includes(word)));
    this.#list.replaceChildren(...found.map((move) => element('option', { value: move }, move)));
  }
}
