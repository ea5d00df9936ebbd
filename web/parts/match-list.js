// Stored matches, a page at a time.
import { action } from '../actions.js';
import { Alarm } from '../alarm.js';
import { api } from '../api.js';
import { button, element, link, note, table } from '../dom.js';
import { presentKinds, resultOf } from './results.js';
import { dateText, nameOf, playersOf } from './words.js';

/**
 * @param {MatchSummary} match
 * @param {import('./results.js').ResultKind} kind
 */
function row(match, kind) {
  const players = playersOf(match).map((role) => element('li', {}, element('span', { class: 'faint' }, `${role}: `), nameOf(match.seats[role])));
  return [
    link(`/matches/${match.id}${match.verdict ? '/replay' : ''}`, `${match.game} #${match.id}`),
    element('ul', { class: 'players' }, ...players),
    resultOf(match, kind),
    dateText(match.created),
  ];
}

export class MatchList {
  #rows = element('div', { class: 'matches' });
  #alarm = new Alarm();
  #older = button('Older matches', action(this.#alarm.watch(() => this.#show(this.#pages.shown + 1))), { hidden: '' });
  /** @type {Record<string, string>} */
  #filter = {};
  #pages = { shown: 1, wanted: 1 };
  /** Counts the loads, so that one that has been overtaken is known. */
  #serial = 0;
  element = element('div', {}, this.#rows, this.#older, this.#alarm.element);

  /**
   * With the same filter as before, as many pages stay on show.
   * @param {Record<string, string>} filter
   */
  load(filter) {
    if (JSON.stringify(filter) !== JSON.stringify(this.#filter)) this.#pages = { shown: 0, wanted: 1 };
    this.#filter = filter;
    return this.#show(this.#pages.wanted);
  }

  /**
   * Reads from the newest on, so that no match is missed or shown twice however many are new.
   * @param {number} pages
   */
  async #show(pages) {
    const serial = ++this.#serial;
    this.#pages.wanted = pages;
    const kindOf = await presentKinds();
    /** @type {MatchSummary[]} */
    const matches = [];
    let before = null;
    for (let count = 0; count < pages && (count === 0 || before); count++) {
      /** @type {MatchPage} */
      const page = await api(`matches?${new URLSearchParams({ ...this.#filter, ...(before && { before: String(before) }) })}`);
      if (serial !== this.#serial) return;
      matches.push(...page.matches);
      before = page.next;
    }
    this.#pages.shown = pages;
    this.#alarm.clear();
    this.#older.hidden = !before;
    const isSearch = ['player', 'result', 'open'].some((name) => name in this.#filter);
    const none = before ? 'None of the newer matches fits.' : isSearch ? 'No match fits.' : 'No matches yet.';
    const rows = matches.map((match) => row(match, kindOf(match.game)));
    this.#rows.replaceChildren(rows.length > 0 ? table(['Match', 'Players', 'Result', 'Started'], rows) : note(none));
  }
}
