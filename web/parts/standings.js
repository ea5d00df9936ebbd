// Ratings, the cross table and errors.
import { card, element, field, menu, table } from '../dom.js';

const ALL = 'All games';

/** @param {Standing} player */
const errorsOf = (player) => Object.entries(player.errors).map(([kind, count]) => `${count} ${kind}`).join(', ');

/** @param {Standing[]} players */
function crossTable(players) {
  /** @type {(player: Standing, rival: Standing) => HTMLElement | string} */
  const cell = (player, rival) => {
    if (!Object.hasOwn(player.against, rival.name)) return '·';
    const share = player.against[rival.name];
    return element('span', { class: share > 55 ? 'good' : share < 45 ? 'bad' : '', title: `against ${rival.name}` }, share.toFixed(0));
  };
  return table(['#', 'Player', ...players.map((_, place) => String(place + 1))],
    players.map((player, place) => [String(place + 1), player.name, ...players.map((rival) => cell(player, rival))]));
}

export class StandingsView {
  #game = menu([ALL]);
  #ratings = element('div', { class: 'ratings' });
  #cross = element('div', { class: 'cross' });
  /** @type {Standings | null} */
  #results = null;
  element = element('div', { class: 'stack' },
    card('Standings', field('Game', this.#game), this.#ratings),
    card('Percentage of the points taken from each rival', this.#cross));

  constructor() {
    this.#game.addEventListener('change', () => this.#draw());
  }

  /** @param {Standings} results */
  show(results) {
    if (results.matches === this.#results?.matches) return;
    this.#results = results;
    const known = [...this.#game.options].map((option) => option.value);
    this.#game.append(...Object.keys(results.by_game).filter((game) => !known.includes(game)).map((game) => element('option', { value: game }, game)));
    this.#draw();
  }

  #draw() {
    const players = (this.#game.selectedIndex === 0 ? this.#results?.standings : this.#results?.by_game[this.#game.value]) ?? [];
    this.#ratings.replaceChildren(table(['#', 'Player', 'Rating, 95%', 'Matches', 'Wins', 'Draws', 'Losses', 'Mean goal', 'Errors'],
      players.map((player, place) => [
        String(place + 1), player.name, `${player.rating.toFixed(0)} ± ${player.margin.toFixed(0)}`,
        ...[player.matches, player.wins, player.draws, player.losses].map(String), player.mean_goal.toFixed(1), errorsOf(player),
      ])));
    this.#cross.replaceChildren(crossTable(players));
  }
}
