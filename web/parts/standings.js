// Ratings, the cross table and errors.
import { parameter, setParameters } from '../address.js';
import { card, element, field, link, menu, note, table } from '../dom.js';

const ALL = 'All games';
/** A larger cross table could not be read, and would be slow to draw. */
const MOST_CROSSED = 64;

/** @param {Standing} player */
function errorsOf(player) {
  /** @type {(counts: Record<string, number | undefined>, when: string) => string[]} */
  const listed = (counts, when) => Object.entries(counts).map(([kind, count]) => `${count} ${kind}${when}`);
  return [...listed(player.errors, ''), ...listed(player.start_errors, ' at the start')].join(', ');
}

/**
 * What a reader must know before trusting the ratings.
 * @param {Standing[]} players
 * @param {Standings} results
 */
function caveats(players, { matches, independent_matches: independent }) {
  const notes = players.filter((player) => player.substituted_matches > 0).map((player) =>
    `* Random moves were played for ${player.name} in ${player.substituted_matches} of its ${player.matches} matches, and its rating rests on them.`);
  if (independent < matches) notes.push(`Only ${independent} of the ${matches} matches were distinct or had dice of their own, and mere repeats are no evidence.`);
  return notes.map((text) => note(text));
}

/**
 * @param {Standing[]} players
 * @param {Record<string, string> | null} filter which matches the table counts, if they can be listed
 */
function crossTable(players, filter) {
  if (players.length > MOST_CROSSED) return note(`With more than ${MOST_CROSSED} players, only a tournament’s export has this table.`);
  /** @type {(player: Standing, rival: Standing) => HTMLElement | string} */
  const cell = (player, rival) => {
    if (!Object.hasOwn(player.against, rival.name)) return '·';
    const share = player.against[rival.name];
    const figure = element('span', { class: share > 55 ? 'good' : share < 45 ? 'bad' : '', title: `against ${rival.name}` }, share.toFixed(0));
    return filter ? link(`/matches?${new URLSearchParams({ ...filter, player: player.name, opponent: rival.name })}`, figure) : figure;
  };
  return table(['#', 'Player', ...players.map((_, place) => String(place + 1))],
    players.map((player, place) => [String(place + 1), player.name, ...players.map((rival) => cell(player, rival))]));
}

export class StandingsView {
  #game = menu([ALL, parameter('game')].filter(Boolean));
  #ratings = element('div', { class: 'ratings' });
  #cross = element('div', { class: 'cross' });
  /** @type {Standings | null} */
  #results = null;
  #tournament;
  element = element('div', { class: 'stack' },
    card('Standings', field('Game', this.#game), this.#ratings),
    card('Percentage of the points taken from each rival', this.#cross));

  /** @param {string} [tournament] its id, if the results are those of one tournament */
  constructor(tournament) {
    this.#tournament = tournament;
    this.#game.value = parameter('game') || ALL;
    this.#game.addEventListener('change', () => {
      setParameters({ game: this.#game.selectedIndex > 0 ? this.#game.value : '' });
      this.#draw();
    });
  }

  /** @param {Standings} results */
  show(results) {
    if (JSON.stringify(results.standings) === JSON.stringify(this.#results?.standings) && results.matches === this.#results?.matches) return;
    this.#results = results;
    const known = [...this.#game.options].map((option) => option.value);
    this.#game.append(...Object.keys(results.by_game).filter((game) => !known.includes(game)).map((game) => element('option', { value: game }, game)));
    this.#draw();
  }

  #draw() {
    const byGame = new Map(Object.entries(this.#results?.by_game ?? {}));
    const players = (this.#game.selectedIndex === 0 ? this.#results?.standings : byGame.get(this.#game.value)) ?? [];
    this.#ratings.replaceChildren(table(['#', 'Player', 'Rating, 95%', 'Matches', 'Wins', 'Draws', 'Losses', 'Mean goal', 'Errors'],
      players.map((player, place) => [
        String(place + 1), player.name, `${player.rating.toFixed(0)} ± ${player.margin.toFixed(0)}${player.substituted_matches > 0 ? ' *' : ''}`,
        ...[player.matches, player.wins, player.draws, player.losses].map(String), player.mean_goal.toFixed(1), errorsOf(player),
      ])), ...(this.#results ? caveats(players, this.#results) : []));
    const filter = this.#tournament ? { tournament: this.#tournament, ...(this.#game.selectedIndex > 0 && { game: this.#game.value }) } : null;
    this.#cross.replaceChildren(crossTable(players, filter));
  }
}
