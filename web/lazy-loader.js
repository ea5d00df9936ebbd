// Loads what elements need as they come into view, a few at a time, so that a long page keeps within the server's limits.
import { NoAnswer, reconnection } from './connection.js';

const AT_ONCE = 3;
/** A load keeps its place for this long at least, which makes 30 a second. The server allows 50 requests. */
const LEAST_MS = 100;
const BUSY_STATUSES = [429, 503];
const BUSY_PAUSE_MS = 1500;

/** @param {number} milliseconds */
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export class LazyLoader {
  /** @type {Map<Element, () => Promise<unknown>>} */
  #loads = new Map();
  /** @type {Set<Element>} Those in view, or nearly, that have yet to be loaded. */
  #due = new Set();
  #running = 0;
  #observer = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting && this.#loads.has(target)) this.#due.add(target);
      else this.#due.delete(target);
    }
    this.#startMore();
  }, { rootMargin: '300px' });

  /**
   * If the server is busy or away, the load is tried again. After any other failure the element stays as it is.
   * @param {Element} target
   * @param {() => Promise<unknown>} load
   */
  add(target, load) {
    this.#loads.set(target, load);
    this.#observer.observe(target);
  }

  #startMore() {
    for (const target of this.#due) {
      if (this.#running === AT_ONCE) return;
      this.#run(target);
    }
  }

  /** @param {Element} target */
  async #run(target) {
    const load = /** @type {() => Promise<unknown>} */ (this.#loads.get(target));
    this.#due.delete(target);
    this.#loads.delete(target);
    this.#observer.unobserve(target);
    this.#running++;
    try {
      await Promise.all([load(), pause(LEAST_MS)]);
    } catch (error) {
      const isBusy = BUSY_STATUSES.includes(/** @type {{status: number}} */ (error).status);
      await (error instanceof NoAnswer ? reconnection() : pause(isBusy ? BUSY_PAUSE_MS : LEAST_MS));
      if (isBusy || error instanceof NoAnswer) this.add(target, load);
    }
    this.#running--;
    this.#startMore();
  }
}
