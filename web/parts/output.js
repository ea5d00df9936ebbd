// What one's players printed in a match, step by step.
import { api } from '../api.js';
import { button, card, element } from '../dom.js';
import { redraw } from '../polling.js';

export class OutputLog {
  #log = element('div', { class: 'output', tabindex: '0' });
  /** @type {{position: number, section: HTMLElement}[]} */
  #sections = [];
  #match;
  #go;
  element = Object.assign(card('Output', this.#log), { hidden: true });

  /**
   * @param {MatchSummary} match
   * @param {(position: number) => unknown} [go] shows the position after so many steps
   */
  constructor(match, go) {
    this.#match = match;
    this.#go = go;
  }

  async load() {
    const { id, seats } = this.#match;
    if (!Object.values(seats).some(({ kind }) => kind === 'recorded' || kind === 'program')) return;
    /** @type {MatchOutput} */
    const { output } = await api(`matches/${id}/output`);
    this.element.hidden = output.length === 0;
    redraw(this.#log, output, () => {
      this.#sections = output.map((note) => this.#sectionOf(note));
      return this.#sections.map(({ section }) => section);
    });
  }

  /**
   * Marks what was printed in the step that led to a position, and scrolls to that or to the last before it.
   * @param {number} position
   */
  setCurrent(position) {
    for (const each of this.#sections) each.section.ariaCurrent = each.position === position ? 'step' : null;
    const nearest = this.#sections.find((each) => each.position === position) ?? this.#sections.filter((each) => each.position < position).at(-1);
    this.#log.scrollTop = nearest?.section.offsetTop ?? 0;
  }

  /** @param {OutputNote} note */
  #sectionOf({ step, role, text }) {
    const position = step === null ? 0 : step + 1;
    const label = `${step === null ? 'Start' : `Step ${position}`}, ${role}`;
    const heading = this.#go ? button(label, () => this.#go?.(position), { class: 'plain' }) : element('span', { class: 'faint' }, label);
    return { position, section: element('section', {}, heading, element('pre', {}, text)) };
  }
}
