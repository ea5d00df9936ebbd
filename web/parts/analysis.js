// Has the server analyse each position of a match, and goes on past those that fail.
import { api } from '../api.js';
import { NoAnswer, reconnection } from '../connection.js';
import { button, note, reasonOf } from '../dom.js';

/** The whole match is analysed in about this time, within limits for each position. */
const [TOTAL_SECONDS, LEAST_SECONDS, MOST_SECONDS] = [15, 0.05, 0.4];
const MAX_TRIES = 3;
const PAUSE_MS = 1000;
const BUSY_STATUSES = [429, 503];

export class Analysis {
  element = note();
  /** @type {(AnalysisReport | undefined)[]} By step. */
  reports;
  #id;
  #role;
  /** Whose knowledge it goes by, in words. */
  #basis;
  #isStopped = false;
  #seconds;
  #shownStep;
  #onReport;

  /**
   * @param {MatchView} view a role's view is analysed from what that role knew
   * @param {() => number} shownStep
   * @param {() => void} onReport
   */
  constructor({ id, history, hidden, viewpoint }, shownStep, onReport) {
    this.reports = Array.from({ length: history.length + 1 });
    this.#id = id;
    this.#role = viewpoint?.role;
    this.#basis = hidden ? `, from what ${this.#role ?? 'the role to move'} knew` : '';
    this.#seconds = Math.max(LEAST_SECONDS, Math.min(MOST_SECONDS, TOTAL_SECONDS / history.length));
    this.#shownStep = shownStep;
    this.#onReport = onReport;
  }

  stop() {
    this.#isStopped = true;
  }

  async run() {
    const query = new URLSearchParams({ seconds: String(this.#seconds), ...(this.#role && { role: this.#role }) });
    const tries = this.reports.map(() => 0);
    let reason = '';
    for (let step = this.#next(tries); step !== undefined && !this.#isStopped; step = this.#next(tries)) {
      this.element.textContent = `Analysing: ${this.reports.filter(Boolean).length} of ${tries.length} positions`;
      try {
        this.reports[step] = await api(`matches/${this.#id}/steps/${step}/analysis?${query}`);
        this.#onReport();
      } catch (error) {
        const { status } = /** @type {{status: number}} */ (error);
        reason = reasonOf(error);
        tries[step]++;
        // The whole match is refused, as one between friends is until it ends.
        if (status === 403) break;
        if (BUSY_STATUSES.includes(status)) await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
        if (!(error instanceof NoAnswer)) continue;
        this.element.textContent = reason;
        await reconnection();
      }
    }
    const missing = this.reports.filter((report) => !report).length;
    if (missing === 0) this.element.textContent = `Analysed for ${this.#seconds.toFixed(2)} s a position${this.#basis}.`;
    else this.element.replaceChildren(`${missing} of ${tries.length} positions could not be analysed: ${reason} `, button('Try again', () => this.run(), { class: 'plain' }));
  }

  /**
   * Of the steps that have failed least, the one on show comes first, and then the rest from the start.
   * @param {number[]} tries by step
   * @returns {number | undefined}
   */
  #next(tries) {
    return [this.#shownStep(), ...tries.keys()].filter((step) => !this.reports[step] && tries[step] < MAX_TRIES).sort((a, b) => tries[a] - tries[b])[0];
  }
}
