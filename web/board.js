// A game's board: its stylesheet in a sandboxed frame or, failing that, a list of the facts.
import { element } from './dom.js';

/**
 * What the frame is told to draw.
 * @typedef {import('./api.js').Position & {
 *   step: number, over: boolean, mover: string | null, last: string[], interactive: boolean,
 * }} Scene
 * `mover` is the role that the person at the screen may move now, and `last` the last step's moves.
 */

const MAX_HEIGHT = 4000;

export class Board {
  #notice = element('p', { class: 'alarm', role: 'alert' });
  #facts = element('ul', { class: 'facts', 'aria-label': 'The facts of the position' });
  /** @type {HTMLIFrameElement | null} */
  #frame = null;
  #isReady = false;
  /** @type {Scene | null} */
  #scene = null;
  element = element('section', { class: 'card board' }, this.#notice, this.#facts);

  /**
   * @param {import('./api.js').Game} game
   * @param {(move: string) => void} [onMove]
   */
  constructor(game, onMove) {
    if (game.stylesheet === null) return;
    const source = `/frame/${encodeURIComponent(game.name)}`;
    this.#frame = element('iframe', { src: source, sandbox: 'allow-scripts', title: `The board of ${game.title}` });
    this.element.append(this.#frame);
    this.#facts.hidden = true;
    // The frame runs a stranger's code, so its messages are only ever requests.
    window.addEventListener('message', ({ source: sender, data }) => {
      if (!this.#frame || sender !== this.#frame.contentWindow) return;
      if (data?.type === 'ready') {
        this.#isReady = true;
        this.#send({ type: 'load', stylesheet: game.stylesheet, dialect: game.opening?.dialect });
        if (this.#scene) this.show(this.#scene);
      } else if (data?.type === 'height') {
        this.#frame.style.height = `${Math.min(Number(data.height), MAX_HEIGHT)}px`;
      } else if (data?.type === 'move') {
        onMove?.(String(data.move));
      } else if (data?.type === 'error') {
        this.#giveUp(String(data.message));
      }
    });
  }

  /** @param {Scene} scene */
  show(scene) {
    this.#scene = scene;
    if (!this.#frame) this.#facts.replaceChildren(...scene.state.toSorted().map((fact) => element('li', {}, fact)));
    else if (this.#isReady) this.#send({ type: 'draw', scene });
  }

  /** @param {object} message */
  #send(message) {
    // A frame without an origin cannot be named more narrowly.
    this.#frame?.contentWindow?.postMessage(message, '*');
  }

  /** @param {string} reason */
  #giveUp(reason) {
    this.#frame?.remove();
    this.#frame = null;
    this.#facts.hidden = false;
    this.#notice.textContent = `The stylesheet failed, so here are the facts instead. ${reason.slice(0, 300)}`;
    if (this.#scene) this.show(this.#scene);
  }
}
