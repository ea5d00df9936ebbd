// A stylesheet in its frame. It is a stranger's code, so its messages are only ever requests.
import { api } from '../api.js';
import { element } from '../dom.js';

/** A browser stops laying out a frame that has no height. */
const [MIN_HEIGHT, MAX_HEIGHT] = [20, 4000];
const PING_MS = 1000;
/** A frame that leaves this many pings unanswered has hung. One that is still loading gets longer. */
const PATIENCE = { running: 5, loading: 30 };
/** For one position. */
const MAX_QUERIES = 200;
const MAX_MESSAGE = 300;

export class Sandbox {
  element = element('iframe', { src: '/frame/board', sandbox: 'allow-scripts', title: 'The board' });
  #isReady = false;
  #unanswered = 0;
  #queries = 0;
  /** Counts the scenes, so that a late message about an earlier one is known. */
  #serial = 0;
  /** @type {Scene | null} */
  #scene = null;
  #onDrawn = () => {};
  #listening = new AbortController();
  #timer;
  #path;

  /**
   * @param {GameDetails} game
   * @param {string} path the game's in the API
   * @param {(move: string) => void} onMove
   * @param {(failure: StylesheetFailure) => void} onFailure
   */
  constructor(game, path, onMove, onFailure) {
    this.#path = path;
    window.addEventListener('message', ({ source, data }) => {
      if (source !== this.element.contentWindow) return;
      this.#unanswered = 0;
      if (data?.type === 'ready' && !this.#isReady) {
        this.#isReady = true;
        this.#send({ type: 'load', stylesheet: game.texts.stylesheet, dialect: game.dialect, relations: game.relations });
        this.#draw();
      } else if (data?.type === 'height') {
        this.element.style.height = `${Math.max(MIN_HEIGHT, Math.min(Number(data.height), MAX_HEIGHT))}px`;
      } else if (data?.type === 'move' && this.#scene?.interactive) {
        onMove(String(data.move));
      } else if (data?.type === 'error') {
        // The frame adds a line, at which a missing bracket is found.
        const line = Math.min(Number(data.line), game.texts.stylesheet?.trimEnd().split('\n').length ?? 0);
        onFailure({ message: String(data.message).slice(0, MAX_MESSAGE), line: line >= 1 ? Math.floor(line) : undefined });
      } else if (data?.type === 'drawn' && data.serial === this.#serial) {
        this.#onDrawn();
      } else if (data?.type === 'ask' && data.serial === this.#serial && Array.isArray(data.queries)) {
        this.#answer(data.queries.map(String));
      }
    }, { signal: this.#listening.signal });
    this.#timer = setInterval(() => {
      if (!this.element.isConnected || document.hidden) return;
      if (++this.#unanswered > PATIENCE[this.#isReady ? 'running' : 'loading']) onFailure({ message: 'It stopped answering.' });
      else this.#send({ type: 'ping' });
    }, PING_MS);
  }

  /**
   * @param {Scene} scene
   * @returns {Promise<void>}
   */
  show(scene) {
    this.#onDrawn();
    [this.#scene, this.#serial, this.#queries] = [scene, this.#serial + 1, 0];
    this.#draw();
    return new Promise((resolve) => { this.#onDrawn = resolve; });
  }

  dispose() {
    clearInterval(this.#timer);
    this.#listening.abort();
    this.element.remove();
    this.#onDrawn();
  }

  #draw() {
    if (this.#isReady && this.#scene) this.#send({ type: 'draw', scene: this.#scene, serial: this.#serial });
  }

  /**
   * Has the server work out relations that the rules define. A query that fails is answered with null.
   * @param {string[]} queries
   */
  async #answer(queries) {
    const [serial, state] = [this.#serial, this.#scene?.state];
    const answers = [];
    for (const query of queries) {
      const isAllowed = serial === this.#serial && ++this.#queries <= MAX_QUERIES;
      answers.push([query, isAllowed ? await api(`${this.#path}/query`, { query, state }).then((found) => found.answers, () => null) : null]);
    }
    this.#send({ type: 'answers', answers, serial });
  }

  /** @param {object} message */
  #send(message) {
    // A frame without an origin cannot be named more narrowly.
    this.element.contentWindow?.postMessage(message, '*');
  }
}
