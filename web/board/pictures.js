// Has the server draw scenes, and passes the drawings on in the order of the scenes, however the replies come.
import { api } from '../api.js';
import { NoAnswer } from '../connection.js';

/** Computers may move faster than pictures come, and then scenes are skipped. */
const MAX_IN_FLIGHT = 3;
/** The pauses before each new try. The last is kept to. */
const RETRY_MS = [250, 1000, 2000];

/** @param {any} error */
const mayPass = (error) => error instanceof NoAnswer || error.status === 429 || error.status === 503;

/**
 * @typedef {object} Listener
 * @property {() => void} onWait what was drawn last is out of date
 * @property {(scene: Scene, drawing: Drawing, isLatest: boolean) => void} onDrawing
 * @property {(error: unknown, willRetry: boolean) => void} onFailure
 */

export class Pictures {
  /** @type {{scene: Scene, key: string, drawing: Drawing | null, done: Promise<void>} | null} */
  #latest = null;
  /** These count the positions that have been asked for, and up to which one they have been drawn or given up. */
  #asked = 0;
  #passed = 0;
  /** @type {Set<Promise<unknown>>} */
  #inFlight = new Set();
  #path;
  #listener;

  /**
   * @param {string} path the game's in the API
   * @param {Listener} listener
   */
  constructor(path, listener) {
    this.#path = `${path}/picture`;
    this.#listener = listener;
  }

  /**
   * @param {Scene} scene
   * @returns {Promise<void>} when it is drawn, overtaken, or has failed for good
   */
  async show(scene) {
    const request = { state: scene.state, legal: [...new Set(Object.values(scene.legal).flat())], last: scene.last };
    const key = JSON.stringify(request);
    if (this.#latest?.key === key) {
      this.#latest.scene = scene;
      if (this.#latest.drawing) this.#listener.onDrawing(scene, this.#latest.drawing, true);
      return this.#latest.done;
    }
    const serial = ++this.#asked;
    const done = this.#fetch(request, serial).then((drawing) => {
      if (!drawing || serial <= this.#passed) return;
      this.#passed = serial;
      wanted.drawing = drawing;
      this.#listener.onDrawing(wanted.scene, drawing, serial === this.#asked);
    });
    const wanted = { scene, key, drawing: /** @type {Drawing | null} */ (null), done };
    this.#latest = wanted;
    this.#listener.onWait();
    return done;
  }

  /** Nothing that was asked for so far is kept or passed on. */
  forget() {
    this.#latest = null;
    this.#passed = ++this.#asked;
  }

  /**
   * @param {object} request
   * @param {number} serial
   * @returns {Promise<Drawing | null>}
   */
  async #fetch(request, serial) {
    while (this.#inFlight.size >= MAX_IN_FLIGHT && serial === this.#asked) await Promise.race(this.#inFlight);
    for (let tries = 0; serial === this.#asked; tries++) {
      const reply = api(this.#path, request);
      const settled = reply.catch(() => {}).then(() => { this.#inFlight.delete(settled); });
      this.#inFlight.add(settled);
      try {
        return await reply;
      } catch (error) {
        if (serial !== this.#asked) break;
        // One lost request is not worth a notice.
        if (tries > 0 || !mayPass(error)) this.#listener.onFailure(error, mayPass(error));
        if (!mayPass(error)) {
          this.#latest = null;
          break;
        }
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS[Math.min(tries, RETRY_MS.length - 1)]));
      }
    }
    return null;
  }
}
