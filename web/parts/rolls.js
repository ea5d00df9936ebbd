// Finds what chance did in a match, and which of it were dice. The rules do not say, so this goes by names and numbers.
import { distinct, groupBy } from '../board/shapes.js';
import { newsAt } from './percepts.js';
import { marksTime } from './words.js';

/**
 * `step` is the one that it led to, and `faces` is empty unless it was a throw of dice.
 * @typedef {{step: number, text: string, faces: number[]}} Roll
 */

const DICE_WORD = /(^|[^a-z])(die|dice|d6|roll(s|ed)?|rolldi(e|ce)|di(e|ce)roll|throws?|pips)([^a-z]|$)/i;
const MAX_DICE = 6;

/** @param {string} text a term */
const numbersOf = (text) => text.split(/[(),![\]]/).filter((symbol) => /^-?\d+$/.test(symbol)).map(Number);
/** @param {string} text a term */
const functorOf = (text) => /^[^(\d]*/.exec(text)?.[0] ?? '';
/** @param {number} number */
const isFace = (number) => number >= 1 && number <= 6;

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
    this.#ranges = new Map([...groupBy(sample?.moves ?? [], functorOf)].map(([functor, moves]) => [functor, distinct(moves.flatMap(numbersOf))]));
  }

  /**
   * A view that is not told the move of chance may still perceive the dice.
   * @param {MatchView} view
   * @param {number} step
   * @returns {Roll[]} those that led to the step
   */
  at(view, step) {
    const move = view.history[step - 1][view.chance ?? ''];
    if (move !== undefined) return marksTime(move) ? [] : [{ step, text: move, faces: this.#facesOf(move) }];
    const seen = newsAt(view, step, this.#game).gained.filter((percept) => DICE_WORD.test(percept));
    return seen.map((text) => ({ step, text, faces: this.#facesOf(text) })).filter(({ faces }) => faces.length > 0);
  }

  /**
   * Three cards or doors are no die, and nor is a small throw of a die with twenty sides.
   * @param {string} text
   */
  #facesOf(text) {
    const numbers = numbersOf(text);
    const range = this.#ranges.get(functorOf(text)) ?? [];
    const isDice = [...numbers, ...range].every(isFace) && (range.length === 6 || DICE_WORD.test(text));
    return isDice && numbers.length <= MAX_DICE ? numbers : [];
  }
}
