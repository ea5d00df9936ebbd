// A game's board: its stylesheet if it has one that works, and else the automatic board.
import { button, element } from '../dom.js';
import { AutomaticBoard } from './automatic.js';
import { Sandbox } from './sandbox.js';

export class Board {
  #notice = element('p', { class: 'alarm', role: 'alert' });
  #holder = element('div');
  #switch = button('', () => this.#use(this.#drawer instanceof AutomaticBoard), { class: 'plain switch' });
  /** @type {Sandbox | AutomaticBoard | null} */
  #drawer = null;
  /** @type {Scene | null} */
  #scene = null;
  #game;
  #path;
  #onMove;
  #onFailure;
  element = element('section', { class: 'card board' }, this.#notice, this.#holder, this.#switch);

  /**
   * @param {GameDetails} game
   * @param {string} reference what the API knows it by
   * @param {(move: string) => void} [onMove]
   * @param {(failure: StylesheetFailure) => void} [onFailure]
   */
  constructor(game, reference, onMove = () => {}, onFailure = () => {}) {
    this.#game = game;
    this.#path = `games/${encodeURIComponent(reference)}`;
    this.#onMove = onMove;
    this.#onFailure = onFailure;
    anygameTerms.settings.hasLists = game.dialect !== 'kif';
    this.#switch.hidden = game.texts.stylesheet === null;
    this.#use(game.texts.stylesheet !== null);
  }

  /**
   * @param {Scene} scene
   * @returns {Promise<void>} when it is drawn, or another is
   */
  async show(scene) {
    this.#scene = scene;
    await this.#drawer?.show(scene);
  }

  dispose() {
    if (this.#drawer instanceof Sandbox) this.#drawer.dispose();
  }

  /**
   * @param {boolean} wantsStylesheet
   * @param {string} [notice]
   */
  #use(wantsStylesheet, notice = '') {
    this.dispose();
    const giveUp = (/** @type {StylesheetFailure} */ failure) => {
      this.#use(false, `The stylesheet failed${failure.line ? ` at line ${failure.line}` : ''}, so this is the automatic board. ${failure.message}`);
      this.#onFailure(failure);
    };
    this.#drawer = wantsStylesheet ? new Sandbox(this.#game, this.#path, this.#onMove, giveUp) : new AutomaticBoard(this.#path, this.#onMove);
    this.#holder.replaceChildren(this.#drawer.element);
    this.#notice.textContent = notice;
    this.#switch.textContent = wantsStylesheet ? 'Use the automatic board' : 'Use the game’s own board';
    if (this.#scene) this.show(this.#scene);
  }
}
