// A match's moves as a score sheet: a row for each round, and a column for each player.
import { element } from '../dom.js';
import { isChanceStep, roundsOf, stepText } from './turns.js';
import { playersOf } from './words.js';

/** With more players, each turn has a line to itself. */
const MAX_COLUMNS = 3;

export class MoveList {
  element = element('div', { class: 'history' });
  /** @type {{item: HTMLElement, control: HTMLElement, round: number}[]} By step. */
  #entries = [];
  #controlFor;

  /** @param {(text: string, step: number) => HTMLElement} controlFor makes the link or button that leads to the position at `step` */
  constructor(controlFor) {
    this.#controlFor = controlFor;
  }

  /** @param {MatchView} view */
  show(view) {
    const players = playersOf(view);
    const columns = players.length > 1 && players.length <= MAX_COLUMNS ? players : [];
    this.#entries = [];
    const rounds = roundsOf(view).map((turns, place) => element('div', { class: 'round' }, element('span', { class: 'number' }, String(place + 1)),
      ...turns.map(({ role, steps }) => {
        const turn = element('ol', { class: 'turn' }, ...steps.map((step) => this.#item(view, step, place + 1)));
        if (role === null) return turn;
        turn.ariaLabel = role;
        if (columns.length > 0) turn.style.gridColumn = String(columns.indexOf(role) + 2);
        else if (players.length > 1) turn.dataset.role = role;
        return turn;
      })));
    const heading = element('div', { class: 'round heading', 'aria-hidden': 'true' }, element('span'), ...columns.map((role) => element('span', {}, role)));
    this.element.style.setProperty('--columns', String(columns.length || 1));
    this.element.replaceChildren(...(columns.length > 0 && rounds.length > 0 ? [heading] : []), ...rounds);
  }

  clear() {
    this.#entries = [];
    this.element.replaceChildren();
  }

  /**
   * The number that stands before a step's move.
   * @param {number} step from 0
   */
  roundOf(step) {
    return this.#entries[step].round;
  }

  /** @param {number} position the step that the current move leads to */
  setCurrent(position) {
    this.#entries.forEach(({ control }, step) => { control.ariaCurrent = step + 1 === position ? 'step' : null; });
  }

  /** @param {number} position the step that a move leads to */
  scrollTo(position) {
    this.element.scrollTop = (this.#entries[position - 1]?.item.offsetTop ?? 0) - this.element.clientHeight / 2;
  }

  /** @param {{step: number, remark: string}[]} mistakes */
  mark(mistakes) {
    this.element.querySelectorAll('.bad').forEach((mark) => mark.remove());
    for (const { step, remark } of mistakes) this.#entries[step].item.append(element('abbr', { class: 'bad', title: remark }, '??'));
  }

  /**
   * @param {MatchView} view
   * @param {number} step
   * @param {number} round
   */
  #item(view, step, round) {
    const control = this.#controlFor(stepText(view, step), step + 1);
    const isUnseen = Object.keys(view.history[step]).length === 0;
    const item = element('li', { class: isUnseen ? 'unseen' : isChanceStep(view, step) ? 'chance' : '' }, control);
    this.#entries[step] = { item, control, round };
    return item;
  }
}
