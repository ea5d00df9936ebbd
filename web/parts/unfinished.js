// The matches in which this browser has a seat, and that are not over.
import { api } from '../api.js';
import { thumbnail } from '../board/thumbnail.js';
import { button, element } from '../dom.js';
import { splitVariant } from '../game-names.js';
import { keysOf, seriesPlayedHere } from '../keys.js';
import { initialOf } from './game-card.js';
import { nameOf, playersOf } from './words.js';

const SHOWN_AT_FIRST = 3;
/** Of the server's unfinished matches, 50 to a page. */
const MAX_PAGES = 20;

/**
 * @param {MatchView} view
 * @param {string[]} ownRoles
 */
function companyOf(view, ownRoles) {
  const others = playersOf(view).filter((role) => !ownRoles.includes(role)).map((role) => view.seats[role]);
  if (others.length === 0) return ownRoles.length > 1 ? 'At this screen' : 'On your own';
  const names = others.map((seat) => (seat.kind === 'computer' ? `the ${nameOf(seat)}` : 'a friend'));
  return `With ${[...new Set(names)].join(' and ')}`;
}

export class Unfinished {
  #list = element('ul', { class: 'unfinished' });
  #more = button('', () => {
    this.#limit = Infinity;
    this.#draw();
  }, { class: 'plain' });
  #limit = SHOWN_AT_FIRST;
  /** Counts the loads, so that one that has been overtaken is known. */
  #serial = 0;
  #titles;
  #loader;
  element = element('section', { class: 'shelf', hidden: '' }, element('h2', {}, 'Carry on playing'), this.#list, this.#more);

  /**
   * @param {GameSummary[]} games
   * @param {import('../lazy-loader.js').LazyLoader} loader
   */
  constructor(games, loader) {
    this.#titles = new Map(games.map(({ name, title }) => [name, title]));
    this.#loader = loader;
  }

  /** Resolves once the newest are there, so that the page can appear with them. The games matter more, so it never fails. */
  load() {
    return this.#loadPage(++this.#serial, 1, null).catch(() => {});
  }

  /**
   * @param {number} serial
   * @param {number} number from 1
   * @param {number | null} before
   */
  async #loadPage(serial, number, before) {
    const series = seriesPlayedHere();
    /** @type {MatchPage} */
    const { matches, next } = series.length > 0 ? await api(`matches?open=true${before ? `&before=${before}` : ''}`) : { matches: [], next: null };
    if (serial !== this.#serial) return;
    if (number === 1) this.#list.replaceChildren();
    this.#list.append(...matches.filter((match) => series.includes(match.series) || series.includes(match.id)).map((match) => this.#tile(match)));
    this.#draw();
    if (next && number < MAX_PAGES && series.some((first) => first < next)) this.#loadPage(serial, number + 1, next).catch(() => {});
  }

  #draw() {
    const tiles = /** @type {HTMLElement[]} */ ([...this.#list.children]);
    tiles.forEach((tile, place) => { tile.hidden = place >= this.#limit; });
    this.element.hidden = tiles.length === 0;
    this.#more.hidden = tiles.length <= this.#limit;
    this.#more.textContent = `Show ${tiles.length - SHOWN_AT_FIRST} more`;
  }

  /** @param {MatchSummary} match */
  #tile(match) {
    const [game, variant] = splitVariant(match.game);
    const title = `${this.#titles.get(game) ?? game}${variant && ` (${variant})`}`;
    const frame = element('span', { class: 'preview', 'aria-hidden': 'true' }, initialOf(title));
    const [company, turn] = [element('span', { class: 'faint' }), element('span', { class: 'faint' })];
    const tile = element('li', {}, element('a', { class: 'card', href: `/matches/${match.id}` }, frame,
      element('span', { class: 'about' }, element('strong', {}, title), company, turn)));
    this.#loader.add(tile, async () => {
      // A spectator's view, since anyone may be looking at this page.
      const [view, { own }] = await Promise.all([/** @type {Promise<MatchView>} */ (api(`matches/${match.id}`)), keysOf(match)]);
      // Its clock has run out meanwhile, or the keys are of another data folder's match with this number.
      if (view.over || own.size === 0) {
        tile.remove();
        this.#draw();
        return;
      }
      const isOwnTurn = view.waiting.some((role) => own.has(role));
      company.textContent = companyOf(view, [...own.keys()]);
      turn.textContent = isOwnTurn ? 'Your move' : view.waiting.length > 0 ? `Waiting for ${view.waiting.join(' and ')}` : 'Under way';
      turn.className = isOwnTurn ? 'good' : 'faint';
      frame.replaceChildren(thumbnail((await api(`games/@${match.version}/picture`, { state: view.state })).picture));
    });
    return tile;
  }
}
