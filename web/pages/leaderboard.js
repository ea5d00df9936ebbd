// Ratings over every tournament.
import { api } from '../api.js';
import { element, link } from '../dom.js';
import { StandingsView } from '../parts/standings.js';

/** @returns {Promise<Node[]>} */
export async function page() {
  /** @type {Standings} */
  const results = await api('leaderboard');
  const standings = new StandingsView();
  standings.show(results);
  return [
    element('h1', {}, 'Leaderboard'),
    element('p', { class: 'lead' }, `One fit over all ${results.matches} matches of all public tournaments. Different players of the same name are rated apart.`),
    results.matches > 0 ? standings.element : link('/tournaments', 'Start a tournament'),
  ];
}
