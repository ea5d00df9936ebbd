// Finds what chance did in a match, and which of it were dice. The rules do not say, so this goes by names and numbers.
import { newsAt } from './percepts.js';
import { marksTime } from './words.js';

/**
 * `step` is the one that it led to, and `faces` is empty unless it is to be drawn as dice. `isLost` if a pass followed it.
 * @typedef {{step: number, text: string, faces: number[], isLost: boolean}} Roll
 */

const DICE_WORD = /(^|[^a-z])(die|dice|d6|roll(s|ed)?|rolldi(e|ce)|di(e|ce)roll|throws?|pips)([^a-z]|$)/i;
const MAX_DICE = 6;

/** @param {string} text a term */
const numbersOf = (text) => text.split(/[(),![\]]/).filter((symbol) => /^-?\d+$/.test(symbol)).map(Number);
/** @param {string} text a term */
const functorOf = (text) => /^[^(\d]*/.exec(text)?.[0] ?? '';
/** @param {number} number */
const isFace = (number) => number >= 1 && number <= 6;

/**
 * Whether the game's board has dice of its own, beside which a second set would only confuse.
 * @param {GameDetails} game
 */
export const drawsDice = ({ texts }) => texts.stylesheet === null && /^[^%\n]*\bpieces?\(.*,\s*die\s*[(,]/m.test(texts.board ?? '');

export class Rolls {
  /** @type {Map<string, number[]>} The numbers that moves have had in random play, by functor. */
  #ranges;
  #game;

  /**
   * @param {GameDetails} game
   * @param {Sample | null} sample
   */
  constructor(game, sample) {
    this.#game = game;
    this.#ranges = new Map([...Map.groupBy(sample?.moves ?? [], functorOf)].map(([functor, moves]) => [functor, [...new Set(moves.flatMap(numbersOf))]]));
  }

  /**
   * A view that is not told the move of chance may still perceive the dice.
   * @param {MatchView} view
   * @param {number} step
   * @param {number} shown the step on show
   * @returns {Roll[]} those that led to the step
   */
  at(view, step, shown) {
    const [chance, game] = [view.chance ?? '', this.#game];
    const move = view.history[step - 1][chance];
    if (move !== undefined) {
      const text = game.texts.board ? view.notation[step - 1][chance] : move;
      const isLost = drawsDice(game) && step < shown && Object.values(view.history[step]).includes('pass');
      return marksTime(move) ? [] : [{ step, text, faces: this.#facesOf(move), isLost }];
    }
    const seen = newsAt(view, step, game).gained.filter((percept) => DICE_WORD.test(percept));
    return seen.map((text) => ({ step, text, faces: this.#facesOf(text), isLost: false })).filter(({ faces }) => faces.length > 0);
  }

  /**
   * Three cards or doors are no die, and nor is a small throw of a die with twenty sides.
   * @param {string} text
   */
  #facesOf(text) {
    const numbers = numbersOf(text);
    const range = this.#ranges.get(functorOf(text)) ?? [];
    const isDice = [...numbers, ...range].every(isFace) && (range.length === 6 || DICE_WORD.test(text));
    return isDice && numbers.length <= MAX_DICE && !drawsDice(this.#game) ? numbers : [];
  }
}
