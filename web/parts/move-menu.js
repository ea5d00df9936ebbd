// The legal moves by name, as a list that can be searched. Typing a move and Enter plays it.
import { element, form } from '../dom.js';
import { movesCalled, searchMoves } from './move-search.js';

/** Fewer need no search. */
const SEARCH_FROM = 8;

export class MoveMenu {
  #search = element('input', {
    type: 'search', placeholder: 'Type a move, or search', 'aria-label': 'Search the moves', autocapitalize: 'off', autocomplete: 'off', spellcheck: 'false', hidden: '',
  });
  #list = element('select', { 'aria-label': 'Legal moves' });
  #remark = element('p', { class: 'faint', 'aria-live': 'polite' });
  /** @type {string[]} */
  #terms = [];
  /** @type {Map<string, string> | null} By term. They come from the board, a moment after the moves. */
  #names = null;
  /** Whether Enter was pressed on a text that only the names can explain. */
  #awaitsNames = false;
  /** Someone who types their moves gets the focus back at their next turn. */
  #wasTyping = false;
  #onMove;
  #showsTerms;
  element;

  /**
   * @param {(move: string) => void} onMove
   * @param {{showsTerms?: boolean}} [options] an author needs each move's term beside its name
   */
  constructor(onMove, { showsTerms = false } = {}) {
    this.#onMove = onMove;
    this.#showsTerms = showsTerms;
    const submit = () => (document.activeElement === this.#search ? this.#playTyped() : this.#list.value && onMove(this.#list.value));
    this.element = form('move-menu', submit, this.#search, this.#list, element('button', {}, 'Move'), this.#remark);
    this.#search.addEventListener('input', () => {
      this.#awaitsNames = false;
      this.#filter();
    });
  }

  /** @param {string[]} terms */
  show(terms) {
    const wasHidden = this.element.hidden;
    if (!wasHidden) this.#wasTyping = document.activeElement === this.#search;
    if (terms.join() !== this.#terms.join()) {
      this.#terms = terms;
      this.#names = null;
      this.select(terms[0]);
    }
    this.element.hidden = terms.length === 0;
    // Once it is there it stays, for a king in check has few moves.
    this.#search.hidden &&= terms.length < SEARCH_FROM;
    if (wasHidden && this.#wasTyping && document.activeElement === document.body) this.#search.focus({ preventScroll: true });
  }

  /** @param {Map<string, string>} names by term */
  name(names) {
    if (this.#terms.length === 0) return;
    const isSame = this.#names !== null && this.#moves().every(({ term, name }) => name === (names.get(term) ?? term));
    // Drawing the list again would close it under the pointer.
    if (isSame) return;
    const chosen = this.#list.value;
    this.#names = names;
    this.#filter();
    if (!this.#search.value) this.#list.value = chosen;
    if (this.#awaitsNames) this.#playTyped();
  }

  /** @param {string} term */
  select(term) {
    this.#search.value = '';
    this.#awaitsNames = false;
    this.#filter();
    this.#list.value = term;
  }

  /**
   * @param {string} typed
   * @returns {string | null} the term of the one move that it spells out
   */
  termOf(typed) {
    const called = movesCalled(this.#moves(), typed);
    return called.length === 1 ? called[0].term : null;
  }

  #moves() {
    return this.#terms.map((term) => ({ term, name: this.#names?.get(term) ?? term }));
  }

  #playTyped() {
    const typed = this.#search.value.trim();
    this.#awaitsNames = this.#names === null && !this.#terms.includes(typed);
    if (!typed || this.#awaitsNames) return;
    const count = this.#list.length;
    const term = this.termOf(typed) ?? (count === 1 ? this.#list.value : null);
    if (term === null) {
      this.#remark.textContent = count === 0 ? `${typed} is not legal here.` : `${count} moves fit. Type more, or choose one from the list.`;
      return;
    }
    // The next position may have the same moves, and would keep the text.
    this.select(term);
    this.#onMove(term);
  }

  #filter() {
    this.#remark.textContent = '';
    this.#list.classList.toggle('unnamed', this.#names === null);
    this.#list.replaceChildren(...searchMoves(this.#moves(), this.#search.value).map(({ term, name }) =>
      element('option', { value: term }, this.#showsTerms && name !== term ? `${name} · ${term}` : name)));
  }
}
