// The positions of a match as one viewer had them, fetched as they are wanted.
import { api } from '../api.js';

export class Recording {
  view;
  /** @type {Map<number, Position>} */
  #positions = new Map();
  #fetch;

  /**
   * @param {MatchView} view
   * @param {(path: string) => Promise<Position>} fetch gets the position at a path of the API, for this viewer
   */
  constructor(view, fetch) {
    this.view = view;
    this.#fetch = fetch;
  }

  /**
   * @param {MatchView} match as anyone gets it
   * @param {string | null} role only once the match is over; null for what anyone gets
   */
  static async ofRole(match, role) {
    if (role === null) return new Recording(match, (path) => api(path));
    const query = new URLSearchParams({ role });
    return new Recording(await api(`matches/${match.id}?${query}`), (path) => api(`${path}?${query}`));
  }

  /**
   * Several people at one screen get a spectator's view, since a replay has no cover.
   * @param {MatchView} match a hidden one that is under way
   * @param {Map<string, string>} keys those of the seats played here, by role
   */
  static async ofOwnSeat(match, keys) {
    if (keys.size !== 1) return Recording.ofRole(match, null);
    const [key] = keys.values();
    return new Recording(await api(`matches/${match.id}/view`, { key }), (path) => api(path, { key }));
  }

  /** @param {number} step */
  async positionAt(step) {
    const position = this.#positions.get(step) ?? await this.#fetch(`matches/${this.view.id}/steps/${step}`);
    this.#positions.set(step, position);
    return position;
  }
}
