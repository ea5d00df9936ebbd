// Goes through a long list a page at a time. The address keeps the page and the search.
import { parameter, setParameters } from '../address.js';
import { element, rapidButton } from '../dom.js';

const PAGE = 25;
const TYPING_PAUSE_MS = 200;

export class Pager {
  #offset = Math.max(0, Math.floor(Number(parameter('offset'))) || 0);
  #search = element('input', { type: 'search', value: parameter('search'), placeholder: 'Search', 'aria-label': 'Search' });
  #range = element('span', { class: 'faint' });
  #previous = rapidButton('Previous', () => this.#turnTo(this.#offset - PAGE));
  #next = rapidButton('Next', () => this.#turnTo(this.#offset + PAGE));
  #onChange;
  element = element('div', { class: 'row pager' }, this.#search, this.#range, this.#previous, this.#next);

  /**
   * @param {() => unknown} onChange
   * @param {{searches?: boolean}} [options]
   */
  constructor(onChange, { searches = true } = {}) {
    this.#onChange = onChange;
    this.#search.hidden = !searches;
    let timer = 0;
    this.#search.addEventListener('input', () => {
      clearTimeout(timer);
      timer = setTimeout(() => this.#turnTo(0), TYPING_PAUSE_MS);
    });
  }

  /**
   * @template {{total: number}} Answer
   * @param {(query: string) => Promise<Answer>} get
   * @returns {Promise<Answer>} for the page that is wanted when it arrives
   */
  async fetch(get) {
    const query = this.#query();
    const answer = await get(query);
    const { total } = answer;
    if (this.#offset >= Math.max(total, 1)) this.#offset = 0;
    if (query !== this.#query()) return this.fetch(get);
    this.#range.textContent = total > PAGE ? `${this.#offset + 1}–${Math.min(total, this.#offset + PAGE)} of ${total}` : '';
    this.#previous.hidden = this.#next.hidden = total <= PAGE;
    this.#previous.disabled = this.#offset === 0;
    this.#next.disabled = this.#offset + PAGE >= total;
    return answer;
  }

  #query() {
    return String(new URLSearchParams({ offset: String(this.#offset), search: this.#search.value.trim() }));
  }

  /** @param {number} offset */
  #turnTo(offset) {
    this.#offset = Math.max(0, offset);
    setParameters({ offset: this.#offset > 0 ? String(this.#offset) : '', search: this.#search.value.trim() });
    this.#onChange();
  }
}
