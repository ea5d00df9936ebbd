// A line that says what went wrong in the work that it watches.
import { NoAnswer, reconnection } from './connection.js';
import { element, reasonOf } from './dom.js';

export class Alarm {
  element = element('p', { class: 'alarm', role: 'alert' });
  /** @type {unknown} */
  #error = '';

  /**
   * That the server does not answer is said only until it does.
   * @param {unknown} error
   * @param {() => unknown} [onReconnection] unless something else has been said by then
   */
  say(error, onReconnection) {
    this.#error = error;
    this.element.textContent = reasonOf(error);
    if (!(error instanceof NoAnswer)) return;
    reconnection().then(() => {
      if (this.#error !== error) return;
      this.clear();
      onReconnection?.();
    });
  }

  clear() {
    this.say('');
  }

  /**
   * @template {unknown[]} Args
   * @param {(...args: Args) => unknown} work
   * @param {{retries?: boolean}} [options] work that only reads may be done again when the server is back
   * @returns {(...args: Args) => Promise<void>}
   */
  watch(work, { retries = false } = {}) {
    /** @param {Args} args */
    const watched = async (...args) => {
      this.clear();
      try {
        await work(...args);
      } catch (error) {
        this.say(error, () => retries && watched(...args));
      }
    };
    return watched;
  }
}
