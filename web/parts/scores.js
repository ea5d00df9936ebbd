// Decides which goals are worth showing. Most games give each role 50 until the end, which tells nobody anything.
import { finalScoreOf, pointsText } from './results.js';

export class Scores {
  #game;
  #kind;
  #item;

  /**
   * @param {GameDetails} game
   * @param {import('./results.js').ResultKind} kind
   * @param {number} id the match's
   */
  constructor(game, kind, id) {
    this.#game = game;
    this.#kind = kind;
    // A score may come back to the opening's, and should still be there after a reload.
    this.#item = `running-score:${id}`;
  }

  /**
   * @param {MatchView} view
   * @param {Position} position the view's own, or an earlier one
   * @returns {(role: string) => string}
   */
  at(view, { step, over, goals }) {
    if (view.over && step === view.step) return (role) => finalScoreOf(view, this.#kind, role);
    if (!goals || over || this.#kind === 'duel') return () => '';
    const { roles, opening } = this.#game;
    if (roles.some((role) => goals[role] !== opening?.goals?.[role])) sessionStorage.setItem(this.#item, 'true');
    return (role) => (sessionStorage.getItem(this.#item) && role in goals ? pointsText(goals[role]) : '');
  }
}
