// Panels of which one shows at a time.
import { button, element } from '../dom.js';

export class Tabs {
  #panel = element('div', { role: 'tabpanel' });
  #sections;
  #buttons;
  element;

  /** @param {[string, HTMLElement][]} sections */
  constructor(sections) {
    this.#sections = sections;
    this.#buttons = sections.map(([label], place) => button(label, () => this.open(place), { role: 'tab' }));
    const list = element('div', { role: 'tablist' }, ...this.#buttons);
    list.addEventListener('keydown', ({ key, target }) => {
      const shift = { ArrowLeft: sections.length - 1, ArrowRight: 1 }[key];
      if (shift === undefined) return;
      const place = (this.#buttons.findIndex((each) => each === target) + shift) % sections.length;
      this.open(place);
      this.#buttons[place].focus();
    });
    this.element = element('section', { class: 'card' }, list, this.#panel);
    this.open(0);
  }

  /** @param {number} chosen */
  open(chosen) {
    this.#buttons.forEach((each, place) => Object.assign(each, { ariaSelected: String(place === chosen), tabIndex: place === chosen ? 0 : -1 }));
    this.#panel.ariaLabel = this.#sections[chosen][0];
    // A section that has been shown stays in the page, and so keeps its scroll position.
    this.#sections.forEach(([, section], place) => { section.hidden = place !== chosen; });
    if (!this.#sections[chosen][1].parentNode) this.#panel.append(this.#sections[chosen][1]);
  }
}
