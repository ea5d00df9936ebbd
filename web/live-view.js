// A match as one viewer has it, kept up to date by the live feed and by the answers to requests.
import { api } from './api.js';
import { RECONNECT_MS } from './connection.js';

/** @typedef {{role: string, key: string}} Seat */
/**
 * @typedef {object} Listener
 * @property {() => void} onChange
 * @property {() => void} onClocks the view is the same, but for fresher times
 * @property {(isUp: boolean) => void} onConnection
 */

/** @param {MatchView} view */
const contentOf = (view) => JSON.stringify({ ...view, revision: 0, times: {} });

export class LiveView {
  view;
  /** When the view's times were true, by `performance.now`. */
  receivedAt = performance.now();
  /** Counts the changes of the view. A hidden match's revision cannot, since it would tell of changes that are secret. */
  changes = 0;
  /** @type {Seat | null} null for a spectator. */
  #seat = null;
  /** The latest that a spectator has seen, which takes the place of a seat's view at once. */
  #public;
  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {Listener | null} */
  #listener = null;

  /** @param {MatchView} view a spectator's */
  constructor(view) {
    this.view = view;
    this.#public = { view, receivedAt: this.receivedAt };
  }

  /**
   * Reports each change, and reconnects for as long as it takes. Each connection starts with the whole match.
   * @param {Listener} listener
   */
  follow(listener) {
    const socket = new WebSocket(`${location.origin.replace(/^http/, 'ws')}/api/matches/${this.view.id}/live`);
    this.#listener = listener;
    this.#socket = socket;
    socket.addEventListener('open', () => this.#seat && this.#nameViewer());
    socket.addEventListener('message', (event) => {
      listener.onConnection(true);
      this.accept(JSON.parse(event.data));
    });
    socket.addEventListener('close', () => {
      listener.onConnection(false);
      setTimeout(() => this.follow(listener), RECONNECT_MS);
    });
  }

  /**
   * Drops the last seat's view before it asks for the next. It does nothing where everybody sees the truth.
   * @param {Seat | null} seat
   */
  async lookAs(seat) {
    if (!this.view.viewpoint || seat?.key === this.#seat?.key) return;
    this.#seat = seat;
    this.#nameViewer();
    if (this.view.viewpoint.role !== null) this.#take(this.#public.view, this.#public.receivedAt, true);
    if (seat) this.accept(await api(`matches/${this.view.id}/view`, { key: seat.key }));
  }

  /**
   * Answers and the feed race, so an older view does not count, and nor does one for an earlier viewer.
   * @param {MatchView} latest
   */
  accept(latest) {
    const before = this.view;
    const now = performance.now();
    if (latest.viewpoint?.role === null) this.#public = { view: latest, receivedAt: now };
    if (latest.viewpoint && (!before.viewpoint || latest.viewpoint.role !== (this.#seat?.role ?? null))) return;
    if (latest.viewpoint?.role === before.viewpoint?.role && latest.revision < before.revision) return;
    const whole = (/** @type {'history' | 'notation'} */ steps) => [...before[steps].slice(0, latest.history_start), ...latest[steps]];
    const view = { ...latest, history_start: 0, history: whole('history'), notation: whole('notation') };
    this.#take(view, now, view.hidden ? contentOf(view) !== contentOf(before) : view.revision > before.revision);
  }

  /**
   * @param {MatchView} view
   * @param {number} receivedAt
   * @param {boolean} isChange
   */
  #take(view, receivedAt, isChange) {
    this.view = view;
    this.receivedAt = receivedAt;
    if (isChange) {
      this.changes++;
      this.#listener?.onChange();
    } else {
      this.#listener?.onClocks();
    }
  }

  #nameViewer() {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify({ key: this.#seat?.key ?? null }));
  }
}
