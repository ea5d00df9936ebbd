// A game's board: its stylesheet if it has one that works, and else the automatic board.
import { button, element } from '../dom.js';
import { AutomaticBoard } from './automatic.js';
import { Sandbox } from './sandbox.js';

/** @param {Viewpoint} viewpoint */
function captionOf({ role, exact }) {
  const whose = role === null ? 'A spectator’s view. What is hidden stays hidden until the match is over.' : `This is what ${role} knows.`;
  return exact ? whose : `${whose} It is estimated from a sample of the possible positions, so some of it may be less certain than it looks.`;
}

export class Board {
  #caption = element('p', { class: 'faint viewpoint' });
  #notice = element('p', { class: 'alarm', role: 'alert' });
  #holder = element('div');
  #switch = button('', () => this.#use(this.#drawer instanceof AutomaticBoard), { class: 'plain switch' });
  /** @type {Sandbox | AutomaticBoard | null} */
  #drawer = null;
  /** @type {Scene | null} */
  #scene = null;
  #wantsStylesheet = false;
  #game;
  #path;
  #onMove;
  #onFailure;
  element = element('section', { class: 'card board' }, this.#caption, this.#notice, this.#holder, this.#switch);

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
    if (!this.#drawer) this.#use(this.#wantsStylesheet);
    this.#scene = scene;
    this.#caption.textContent = scene.viewpoint && captionOf(scene.viewpoint);
    await this.#drawer?.show(scene);
  }

  /** Leaves nothing of what was shown. A stylesheet may have kept some, so the next scene gets a new frame. */
  clear() {
    this.dispose();
    this.#drawer = null;
    this.#scene = null;
    for (const part of [this.#caption, this.#notice, this.#holder]) part.replaceChildren();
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
    this.#wantsStylesheet = wantsStylesheet;
    const giveUp = (/** @type {StylesheetFailure} */ failure) => {
      this.#use(false, `The stylesheet failed${failure.line ? ` at line ${failure.line}` : ''}, so this is the automatic board. ${failure.message}`);
      this.#onFailure(failure);
    };
    this.#drawer = wantsStylesheet ? new Sandbox(this.#game, this.#path, this.#onMove, giveUp) : new AutomaticBoard(this.#game, this.#path, this.#onMove);
    this.#holder.replaceChildren(this.#drawer.element);
    this.#notice.textContent = notice;
    this.#switch.textContent = wantsStylesheet ? 'Use the automatic board' : 'Use the game’s own board';
    if (this.#scene) this.show(this.#scene);
  }
}
