// What a role has perceived, step by step.
import { element } from '../dom.js';

/**
 * A percept in KIF is an event, and so is always news. One in Epilog holds in a position, and is news when it comes or goes.
 * @param {MatchView} view
 * @param {number} step 0 is the opening
 * @param {GameDetails} game
 * @returns {{gained: string[], lost: string[]}}
 */
export function newsAt({ perceived }, step, { dialect }) {
  const now = new Set(perceived[step]);
  const before = new Set(dialect === 'kif' ? [] : perceived[step - 1]);
  return { gained: [...now].filter((percept) => !before.has(percept)), lost: [...before].filter((percept) => !now.has(percept)) };
}

/** @param {string[]} percepts */
export function perceptChips(percepts) {
  return percepts.length > 0 ? percepts.map((percept) => element('code', {}, percept)) : [' nothing.'];
}

export class PerceptLog {
  #heading;
  #log = element('div', { class: 'percept-log', role: 'log', 'aria-label': 'Percepts', tabindex: '0' });
  /** @type {string | null} */
  #role = null;
  /** The first step that the log has yet to cover. */
  #next = 0;
  #game;
  element;

  /** @param {GameDetails} game */
  constructor(game) {
    this.#game = game;
    // A board file shows the same in a way that is easier to read.
    const isFolded = game.texts.board !== null;
    this.#heading = element(isFolded ? 'summary' : 'h2');
    this.element = element(isFolded ? 'details' : 'section', { class: 'card', hidden: '' }, this.#heading, this.#log);
    this.element.addEventListener('toggle', () => { this.#log.scrollTop = this.#log.scrollHeight; });
  }

  /**
   * Adds only what is new, so that a screen reader reads only that.
   * @param {MatchView} view
   * @param {number} [step] the last to show
   */
  show(view, step = view.step) {
    const role = view.viewpoint?.role ?? null;
    if (role !== this.#role || step + 1 < this.#next) this.clear();
    if (role === null) return;
    this.#role = role;
    this.element.hidden = false;
    this.#heading.textContent = `What ${role} perceived`;
    if (this.#next > step) return;
    while (this.#next <= step) this.#add(view, this.#next++);
    // The log cannot scroll until it is in the page.
    requestAnimationFrame(() => { this.#log.scrollTop = this.#log.scrollHeight; });
  }

  clear() {
    this.#role = null;
    this.#next = 0;
    this.element.hidden = true;
    this.#heading.replaceChildren();
    this.#log.replaceChildren();
  }

  /**
   * @param {MatchView} view
   * @param {number} step
   */
  #add(view, step) {
    const { gained, lost } = newsAt(view, step, this.#game);
    if (gained.length + lost.length === 0) return;
    this.#log.append(element('p', { class: 'percepts' }, element('span', { class: 'when' }, step === 0 ? 'Start' : `Step ${step}`),
      ...(gained.length > 0 ? perceptChips(gained) : []),
      ...(lost.length > 0 ? ['no longer', ...perceptChips(lost).map((chip) => element('del', {}, chip))] : [])));
  }
}
