// Who plays each role, with its time and score.
import { element } from '../dom.js';
import { clockText, nameOf } from './words.js';

export class Seats {
  element = element('ul', { class: 'seats' });
  #tick = () => {};

  constructor() {
    setInterval(() => this.#tick(), 250);
  }

  /**
   * @param {MatchView} view
   * @param {Position} position whose goals are shown
   * @param {string[]} acting
   * @param {string[]} [ownRoles]
   */
  show(view, position, acting, ownRoles = []) {
    const shownAt = performance.now();
    const times = Object.keys(view.seats).map((role) => ({ role, text: element('span', { class: 'time' }) }));
    this.element.replaceChildren(...times.map(({ role, text }) => element('li', { class: acting.includes(role) ? 'acting' : '' },
      element('span', { class: 'role' }, role),
      element('span', { class: 'who' }, ownRoles.length === 1 && ownRoles[0] === role ? 'you' : nameOf(view.seats[role])),
      view.seats[role].kind === 'chance' ? '' : text,
      element('span', { class: 'goal' }, String(position.goals?.[role] ?? '')))));
    this.#tick = () => times.forEach(({ role, text }) => {
      const passed = view.running.includes(role) ? (performance.now() - shownAt) / 1000 : 0;
      text.textContent = clockText(view.times[role] + (view.clock ? -passed : passed));
    });
    this.#tick();
  }
}
