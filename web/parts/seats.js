// Who plays each role, with its time and score.
import { element } from '../dom.js';
import { clockText, nameOf, playersOf } from './words.js';

const TICK_MS = 100;
/** The server rounds times to tenths of a second, so this much may be left of a time of 0. */
const ROUNDING = 0.05;

/**
 * Time left is rounded up, so that 0:00 means that it has run out.
 * @param {MatchView} view
 * @param {string} role
 * @param {number} age the view's, in seconds
 */
function secondsShown({ clock, times, running, verdict }, role, age) {
  const passed = running.includes(role) ? age : 0;
  if (!clock) return times[role] + passed;
  const left = times[role] - passed;
  const hasRunOut = verdict?.ending === 'timeout' ? left <= 0 : left < -ROUNDING;
  return hasRunOut ? 0 : Math.max(1, Math.ceil(left));
}

export class Seats {
  element = element('ul', { class: 'seats' });
  #tick = () => {};

  constructor() {
    setInterval(() => this.#tick(), TICK_MS);
  }

  /**
   * @param {MatchView} view
   * @param {(role: string) => string} scoreOf
   * @param {string[]} acting
   * @param {string[]} [ownRoles]
   * @param {number} [receivedAt] when the view's times were true, by `performance.now`
   */
  show(view, scoreOf, acting, ownRoles = [], receivedAt = performance.now()) {
    const times = playersOf(view).map((role) => ({ role, text: element('span', { class: 'time' }) }));
    this.element.replaceChildren(...times.map(({ role, text }) => element('li', { class: acting.includes(role) ? 'acting' : '' },
      element('span', { class: 'role' }, role),
      element('span', { class: 'who' }, ownRoles.length === 1 && ownRoles[0] === role ? 'you' : nameOf(view.seats[role])),
      // A view may lack the others' times, which would tell who had a choice.
      role in view.times ? text : '',
      element('span', { class: 'goal' }, scoreOf(role)))));
    this.#tick = () => times.forEach(({ role, text }) => {
      text.textContent = clockText(secondsShown(view, role, (performance.now() - receivedAt) / 1000));
    });
    this.#tick();
  }
}
