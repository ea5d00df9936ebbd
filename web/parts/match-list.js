// Stored matches, a page at a time.
import { action } from '../actions.js';
import { Alarm } from '../alarm.js';
import { api } from '../api.js';
import { button, element, link, table } from '../dom.js';
import { dateText, nameOf, resultOf } from './words.js';

/** @param {MatchSummary} match */
function row(match) {
  const players = Object.values(match.seats).filter((seat) => seat.kind !== 'chance').map(nameOf);
  const goals = Object.values(match.verdict?.goals ?? {});
  return [
    link(`/matches/${match.id}${match.verdict ? '/replay' : ''}`, `${match.game} #${match.id}`),
    players.join(' – '),
    resultOf(match) + (goals.length > 1 ? `, ${goals.join('–')}` : ''),
    dateText(match.created),
  ];
}

export class MatchList {
  element = element('div');
  /** @type {MatchSummary[]} */
  #matches = [];
  #alarm = new Alarm();
  /** Whether older pages are showing, which a refresh would take away. */
  isPaged = false;

  /**
   * @param {Record<string, string>} filter
   * @param {number} [before]
   */
  async load(filter, before) {
    /** @type {MatchPage} */
    const { matches, next } = await api(`matches?${new URLSearchParams({ ...filter, ...(before && { before: String(before) }) })}`);
    this.#alarm.clear();
    this.isPaged = before !== undefined;
    this.#matches = [...(this.isPaged ? this.#matches : []), ...matches];
    this.element.replaceChildren(
      this.#matches.length > 0 ? table(['Match', 'Players', 'Result', 'Started'], this.#matches.map(row)) : element('p', { class: 'faint' }, 'No matches yet.'),
      next ? button('Older matches', action(this.#alarm.watch(() => this.load(filter, next)))) : '',
      this.#alarm.element);
  }
}
