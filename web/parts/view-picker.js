// A choice between the truth and each role's view.
import { element, rapidButton } from '../dom.js';

export class ViewPicker {
  /** @type {string | null} null for the truth. */
  role = null;
  /** @type {Map<string | null, HTMLElement>} */
  #buttons = new Map();
  #onPick;
  element = element('div', { class: 'row views', role: 'group', 'aria-label': 'Whose view' });

  /** @param {() => unknown} onPick */
  constructor(onPick) {
    this.#onPick = onPick;
  }

  /**
   * @param {string[]} roles
   * @param {string | null} [wanted] unless it is one of them, the truth is picked
   */
  offer(roles, wanted = this.role) {
    this.#buttons = new Map([null, ...roles].map((role) => [role, rapidButton(role ?? 'The truth', () => {
      this.#mark(role);
      this.#onPick();
    })]));
    this.element.replaceChildren(element('span', { class: 'faint' }, 'View'), ...this.#buttons.values());
    this.#mark(this.#buttons.has(wanted) ? wanted : null);
  }

  /** @param {string | null} picked */
  #mark(picked) {
    this.role = picked;
    for (const [role, made] of this.#buttons) made.setAttribute('aria-pressed', String(role === picked));
  }
}
