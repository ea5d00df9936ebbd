// Buttons for moves: those that have no route, and those between which the clicks do not decide.
import { button, element } from '../dom.js';
import { drawIcon } from './looks.js';

const MAX_BUTTONS = 40;
/** A pawn is nearly always promoted to a queen, so she comes first. */
const BY_WORTH = ['pawn', 'knight', 'bishop', 'rook', 'queen', 'king'];
const { compare } = new Intl.Collator('en', { numeric: true });

/** @type {(a: DrawnMove, b: DrawnMove) => number} */
const inOrder = (a, b) => BY_WORTH.indexOf(b.icon?.look ?? '') - BY_WORTH.indexOf(a.icon?.look ?? '') || compare(a.name, b.name);

export class Choices {
  element;
  /** What the buttons were drawn for. Drawing them again would take one from under a click. */
  #offered = '[]';
  #onChoose;

  /**
   * @param {string} className
   * @param {string} label
   * @param {(move: string) => void} onChoose
   */
  constructor(className, label, onChoose) {
    this.element = element('div', { class: `choices ${className}`, role: 'group', 'aria-label': label });
    this.#onChoose = onChoose;
  }

  /**
   * @param {DrawnMove[]} moves
   * @param {{hint?: string, isBusy: boolean}} state
   */
  show(moves, { hint, isBusy }) {
    const shown = moves.toSorted(inOrder).filter(({ move }, place) => place < MAX_BUTTONS || move === hint);
    const offered = JSON.stringify(shown.map(({ move, name, icon }) => [move, name, icon, moves.length]));
    if (offered !== this.#offered) {
      this.#offered = offered;
      const more = moves.length > shown.length ? [element('span', { class: 'faint' }, `and ${moves.length - shown.length} more in the list of moves`)] : [];
      this.element.replaceChildren(...shown.map((move) => this.#drawButton(move)), ...more);
    }
    for (const each of this.#buttons()) {
      each.classList.toggle('hint', each.dataset.move === hint);
      // A button that is truly disabled would lose the focus.
      each.setAttribute('aria-disabled', String(isBusy));
    }
  }

  /** @param {string} [move] by default the hint, or else the first */
  buttonFor(move) {
    const buttons = this.#buttons();
    return move === undefined ? buttons.find((each) => each.classList.contains('hint')) ?? buttons.at(0) : buttons.find(({ dataset }) => dataset.move === move);
  }

  #buttons() {
    return [...this.element.querySelectorAll('button')];
  }

  /** @param {DrawnMove} move */
  #drawButton({ move, name, icon }) {
    const made = button(name, () => this.#onChoose(move), { 'data-move': move });
    if (icon) made.prepend(drawIcon(icon));
    return made;
  }
}
