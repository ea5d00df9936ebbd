// Keeps a part of a page up to date.
import { Alarm } from './alarm.js';

/** Asking again would not help, or would bring back a dialog that was just closed. */
const FINAL_STATUSES = [401, 403, 404];

/**
 * Does `work` again and again while the page is on show.
 * @param {() => unknown} work
 * @param {number} [pause] in milliseconds
 * @returns {HTMLElement} a line that says what went wrong
 */
export function poll(work, pause = 1500) {
  const alarm = new Alarm();
  async function again() {
    try {
      if (!document.hidden) await work();
      alarm.clear();
    } catch (error) {
      alarm.say(error);
      if (FINAL_STATUSES.includes(Object(error).status)) return;
    }
    setTimeout(again, pause);
  }
  setTimeout(again, pause);
  return alarm.element;
}

/** @type {WeakMap<Element, string>} */
const drawn = new WeakMap();

/**
 * Leaves the holder alone unless the data has changed, since drawing would take a link from under a click.
 * @param {Element} holder
 * @param {unknown} data all that `draw` depends on
 * @param {() => (Node | string)[]} draw
 * @returns {boolean} whether it had changed
 */
export function redraw(holder, data, draw) {
  const text = JSON.stringify(data);
  if (drawn.get(holder) === text) return false;
  drawn.set(holder, text);
  holder.replaceChildren(...draw());
  return true;
}
