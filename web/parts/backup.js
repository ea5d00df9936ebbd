// Keeps the editor's unsaved work: in the tab, for a reload, and in an item of its own in the browser, to outlive the tab.

/** @typedef {{item: string, json: string}} Copy */

const newId = () => crypto.getRandomValues(new Uint32Array(2)).join('-');
const place = () => `draft:${location.pathname}`;

/**
 * @param {Copy} copy
 * @returns {Draft & {time?: number}} the first release kept no time
 */
export const contentOf = ({ json }) => JSON.parse(json);

export class Backup {
  /** New at each visit, since a duplicated tab inherits all that this one stores. */
  #id = newId();
  /** @type {Copy | null} */
  #copy = null;

  constructor() {
    // Another tab takes over a copy as if its tab were closed. This one is not.
    window.addEventListener('storage', ({ key, newValue }) => {
      if (key === this.#item() && key === this.#copy?.item && newValue === null) localStorage.setItem(key, this.#copy.json);
    });
  }

  get hasWork() {
    return this.#copy !== null;
  }

  /** @returns {Copy[]} what other tabs, open or closed, have left unsaved at this address, the newest first */
  others() {
    return Object.entries(localStorage).map(([item, json]) => ({ item, json }))
      .filter(({ item, json }) => item.split(' ')[0] === place() && json !== this.#copy?.json)
      .sort((a, b) => (contentOf(b).time ?? 0) - (contentOf(a).time ?? 0));
  }

  /** @returns {Draft | null} this tab's work or, in a new tab, the latest of any */
  restore() {
    const own = sessionStorage.getItem(place());
    const copy = own === null ? this.others()[0] : JSON.parse(own);
    return copy ? this.adopt(copy) : null;
  }

  /**
   * The work so far becomes one of the others.
   * @param {Copy} copy
   * @returns {Draft}
   */
  adopt(copy) {
    [this.#id, this.#copy] = [newId(), copy];
    sessionStorage.setItem(place(), JSON.stringify(copy));
    return contentOf(copy);
  }

  /**
   * @param {Draft} draft
   * @returns {boolean} whether there was room
   */
  keep(draft) {
    const copy = { item: this.#item(), json: JSON.stringify({ ...draft, time: Date.now() }) };
    try {
      localStorage.setItem(copy.item, copy.json);
      this.#release();
      this.#copy = copy;
      sessionStorage.setItem(place(), JSON.stringify(copy));
      return true;
    } catch {
      this.#copy ??= copy;
      return false;
    }
  }

  forget() {
    this.#release();
    this.#copy = null;
    sessionStorage.setItem(place(), 'null');
  }

  #item() {
    return `${place()} ${this.#id}`;
  }

  /** Removes the last copy, unless its item has been written since. */
  #release() {
    if (this.#copy && localStorage.getItem(this.#copy.item) === this.#copy.json) localStorage.removeItem(this.#copy.item);
  }
}
