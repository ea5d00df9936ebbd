// A game's board: its stylesheet if it has one that works, and else the pictures that the server draws.
import { button, element, reasonOf } from '../dom.js';
import { Pictures } from './pictures.js';
import { Renderer } from './renderer.js';
import { Sandbox } from './sandbox.js';

/** @param {Viewpoint} viewpoint */
function captionOf({ role, exact }) {
  const whose = role === null ? 'A spectator’s view. What is hidden stays hidden until the match is over.' : `This is what ${role} knows.`;
  return exact ? whose : `${whose} It is estimated from a sample of the possible positions, so some of it may be less certain than it looks.`;
}

/**
 * Leaves an alert alone if it says this already, or it would be read out again.
 * @param {HTMLElement} line
 * @param {string} text
 */
function say(line, text) {
  if (line.textContent !== text) line.textContent = text;
}

export class Board {
  /** @type {((names: Map<string, string>) => void) | null} Told after each scene what its legal moves are called, by term. */
  onNames = null;
  #caption = element('p', { class: 'faint viewpoint' });
  #stylesheetNotice = element('p', { class: 'alarm', role: 'alert' });
  #pictureNotice = element('p', { class: 'alarm', role: 'alert' });
  #retry = button('Try again', () => this.#scene && this.show(this.#scene), { hidden: '' });
  #holder = element('div');
  #switch = button('', () => this.#use(this.#drawer instanceof Renderer), { class: 'plain switch' });
  #tools = element('div', { class: 'tools' }, this.#switch);
  /** @type {Sandbox | Renderer | null} */
  #drawer = null;
  /** @type {Scene | null} */
  #scene = null;
  #wantsStylesheet = false;
  #game;
  #path;
  #pictures;
  #onMove;
  #onFailure;
  element = element('section', { class: 'card board' }, this.#caption, this.#stylesheetNotice, this.#pictureNotice, this.#retry, this.#holder, this.#tools);

  /**
   * @param {GameDetails} game
   * @param {string} reference what the API knows it by
   * @param {(move: string) => unknown} [onMove] if it gives a promise, and shows no other position by its end, the move was refused
   * @param {(failure: StylesheetFailure) => void} [onFailure]
   */
  constructor(game, reference, onMove = () => {}, onFailure = () => {}) {
    this.#game = game;
    this.#path = `games/${encodeURIComponent(reference)}`;
    this.#onMove = onMove;
    this.#onFailure = onFailure;
    this.#pictures = new Pictures(this.#path, {
      onWait: () => this.#drawer instanceof Renderer && this.#drawer.fallBehind(),
      onDrawing: (scene, drawing, isLatest) => this.#receive(scene, drawing, isLatest),
      onFailure: (error, willRetry) => this.#drawer instanceof Renderer
        && this.#notify(`The position could not be drawn. ${reasonOf(error)}${willRetry ? ' Trying again…' : ''}`, { isStale: true, offersRetry: !willRetry }),
    });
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
    if (!(this.#drawer instanceof Sandbox)) return this.#pictures.show(scene);
    // A stylesheet needs no picture, but the names come with one.
    if (this.onNames) this.#pictures.show(scene);
    return this.#drawer.show(scene);
  }

  /** Leaves nothing of what was shown. A stylesheet may have kept some, so the next scene gets a new frame. */
  clear() {
    this.dispose();
    this.#drawer = null;
    this.#scene = null;
    this.#notify('');
    for (const part of [this.#caption, this.#stylesheetNotice, this.#holder]) part.replaceChildren();
  }

  dispose() {
    this.#pictures.forget();
    if (this.#drawer instanceof Sandbox) this.#drawer.dispose();
    else this.#drawer?.turnButton.remove();
  }

  /**
   * @param {Scene} scene
   * @param {Drawing} drawing
   * @param {boolean} isLatest
   */
  #receive(scene, { picture, fault }, isLatest) {
    if (this.#drawer instanceof Renderer) {
      this.#notify(fault ? `The game’s board failed, so this is the automatic board. ${fault}` : '');
      this.#drawer.show(scene, picture, isLatest);
    }
    if (isLatest) this.onNames?.(new Map(picture.moves.map(({ move, name }) => [move, name])));
  }

  /** @param {string} notice */
  #notify(notice, { isStale = false, offersRetry = false } = {}) {
    say(this.#pictureNotice, notice);
    this.#holder.classList.toggle('stale', isStale);
    this.#retry.hidden = !offersRetry;
  }

  /**
   * @param {boolean} wantsStylesheet
   * @param {string} [notice]
   */
  #use(wantsStylesheet, notice = '') {
    const { board } = this.#game.texts;
    const [other, own] = board ? ['the standard board', 'the game’s stylesheet'] : ['the automatic board', 'the game’s own board'];
    const giveUp = (/** @type {StylesheetFailure} */ failure) => {
      this.#use(false, `The stylesheet failed${failure.line ? ` at line ${failure.line}` : ''}, so this is ${other}. ${failure.message}`);
      this.#onFailure(failure);
    };
    this.dispose();
    this.#wantsStylesheet = wantsStylesheet;
    this.#drawer = wantsStylesheet ? new Sandbox(this.#game, this.#path, this.#onMove, giveUp) : new Renderer(this.#onMove, /^[^%\n]*\bmessage\(/m.test(board ?? ''));
    this.#holder.replaceChildren(this.#drawer.element);
    if (this.#drawer instanceof Renderer) this.#tools.prepend(this.#drawer.turnButton);
    this.#notify('');
    say(this.#stylesheetNotice, notice);
    this.#switch.textContent = `Use ${wantsStylesheet ? other : own}`;
    if (this.#scene) this.show(this.#scene);
  }
}
