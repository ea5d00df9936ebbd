// The class's ratings, and for a teacher the forms that start a ladder and a knockout.
import { action, leaveFor } from '../actions.js';
import { Alarm } from '../alarm.js';
import { api, getGames } from '../api.js';
import { button, card, element, field, form, link, note, numberInput, table } from '../dom.js';
import { MatchList } from '../parts/match-list.js';
import { poll, redraw } from '../polling.js';
import { requireAccount } from '../session.js';
import { Pager } from './pager.js';
import { TermsForm } from './terms-form.js';
import { courseLinks, termsOf } from './wording.js';

/**
 * @param {LadderPage} page
 * @param {Account} viewer
 */
function ratingTable({ rows, own }, viewer) {
  const shown = own && !rows.some(({ rank }) => rank === own.rank) ? [...rows, own].sort((a, b) => a.rank - b.rank) : rows;
  /** @param {LadderRow} row */
  const cells = ({ rank, name, account, submission, standing }) => {
    const label = element('span', { class: account === viewer.id ? 'own-rung' : account === null ? 'faint' : '' }, name);
    const player = submission !== null && (viewer.teacher || account === viewer.id) ? link(`/submissions/${submission}`, label) : label;
    if (!standing) return ['', player, 'Not rated yet', '0', '', '', ''];
    const { rating, margin, substituted_matches: substituted, matches, wins, draws, losses } = standing;
    return [String(rank), player, `${rating.toFixed(0)} ± ${margin.toFixed(0)}${substituted > 0 ? ' *' : ''}`, ...[matches, wins, draws, losses].map(String)];
  };
  if (shown.length === 0) return [note('Nobody is listed.')];
  return [
    table(['#', 'Player', 'Rating, 95%', 'Matches', 'Wins', 'Draws', 'Losses'], shown.map(cells)),
    shown.some(({ standing }) => standing?.substituted_matches) ? note('* Random moves were played in place of its errors, and its rating rests on them.') : '',
  ];
}

/** @param {LadderSummary | null} ladder */
function statusOf(ladder) {
  if (!ladder) return 'No teacher has started a ladder yet.';
  const state = ladder.paused ? 'Paused' : ladder.settled ? 'Up to date' : 'Playing when the server is idle';
  return `${state}: ${ladder.matches} matches count, and each player gets ${ladder.matches_each}.`;
}

/**
 * @param {GameSummary[]} games
 * @param {() => boolean} hasLadder
 */
function ladderForm(games, hasLadder) {
  const terms = new TermsForm(games, 'ladder');
  const matches = numberInput(40, { min: '2', step: '1' });
  const alarm = new Alarm();
  const start = action(alarm.watch(async () => {
    if (hasLadder() && !confirm('Replace the ladder, and rate everybody afresh?')) return;
    await api('ladder', { terms: terms.value, matches_each: matches.valueAsNumber });
    leaveFor('/ladder');
  }));
  return form('stack', start, ...terms.elements, field('Matches each', matches), element('button', { class: 'primary' }, 'Start the ladder'), alarm.element);
}

/** @param {GameSummary[]} games */
function knockoutForm(games) {
  const name = element('input', { required: '', maxlength: '100' });
  const entrants = element('input', { type: 'number', min: '2', placeholder: 'All' });
  const terms = new TermsForm(games, 'knockout');
  const alarm = new Alarm();
  const start = action(alarm.watch(async () => {
    /** @type {TournamentDetails} */
    const { id } = await api('knockouts', { name: name.value, terms: terms.value, entrants: entrants.value ? entrants.valueAsNumber : null });
    leaveFor(`/tournaments/${id}`);
  }));
  return form('stack', start, note('Each student’s present player enters, seeded by the ladder.'), field('Name', name), field('Entrants', entrants),
    ...terms.elements, element('button', { class: 'primary' }, 'Start the knockout'), alarm.element);
}

/** @type {(summary: string, content: Node) => HTMLElement} */
const folded = (summary, content) => card('', element('details', {}, element('summary', {}, summary), content));

/** @returns {Promise<Node[]>} */
export async function page() {
  const viewer = await requireAccount();
  const status = element('p', { class: 'status', role: 'status' });
  const ratings = element('div', { class: 'ratings' });
  const terms = element('div');
  const matches = new MatchList();
  const alarm = new Alarm();
  const pager = new Pager(alarm.watch(refresh));
  /** @type {LadderSummary | null} */
  let ladder = null;
  const pause = button('', action(alarm.watch(() => api('ladder', { matches_each: ladder?.matches_each, paused: !ladder?.paused }, 'PUT').then(refresh))));

  async function refresh() {
    /** @type {LadderPage} */
    const now = await pager.fetch((query) => api(`ladder?${query}`));
    ({ ladder } = now);
    pause.hidden = !viewer.teacher || !ladder;
    pause.textContent = ladder?.paused ? 'Resume' : 'Pause';
    pager.element.hidden = !ladder;
    redraw(ratings, [now.rows, now.own, !ladder], () => (ladder ? ratingTable(now, viewer) : []));
    redraw(terms, ladder?.terms ?? null, () => (ladder ? termsOf(ladder.terms) : []));
    if (redraw(status, statusOf(ladder), () => [statusOf(ladder)])) await matches.load({ ladder: 'true' });
  }

  const [games] = await Promise.all([getGames(), refresh()]);
  const forms = viewer.teacher ? [folded('New ladder', ladderForm(games, () => ladder !== null)), folded('New knockout', knockoutForm(games))] : [];
  return [
    element('h1', {}, 'Ladder'),
    courseLinks(viewer),
    poll(refresh, 2000),
    element('div', { class: 'split wide' },
      card('', status, alarm.element, pager.element, ratings),
      element('div', { class: 'stack' },
        card('', note('Each student’s last upload plays here. Everybody in the class can watch its matches, but not its source or its output.'), terms, pause), ...forms)),
    card('Latest matches', matches.element),
  ];
}
