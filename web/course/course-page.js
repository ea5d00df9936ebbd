// The assignments, one's own player, and practice.
import { api, getGames } from '../api.js';
import { card, element, field, link, note, options, table } from '../dom.js';
import { MatchList } from '../parts/match-list.js';
import { poll, redraw } from '../polling.js';
import { requireAccount } from '../session.js';
import { newAssignment } from './assignment-forms.js';
import { Practice } from './practice.js';
import { uploader } from './uploader.js';
import { courseLinks, deadlineText, gradeText, versionTable } from './wording.js';

const VERSIONS_SHOWN = 5;

/**
 * @param {AssignmentView[]} assignments
 * @param {Account} account
 */
function assignmentTable(assignments, { teacher }) {
  if (assignments.length === 0) return note('No assignments yet.');
  return table(['Assignment', 'Deadline', ...(teacher ? [] : ['Your grade'])], assignments.map((each) =>
    [link(`/assignments/${each.id}`, each.name), deadlineText(each), ...(teacher ? [] : [gradeText(each.own?.latest, each.matches_each)])]));
}

/**
 * A student's choice starts at the only assignment that is open, if there is just one.
 * @param {AssignmentView[]} assignments
 * @param {Account} account
 */
function targetMenu(assignments, { teacher }) {
  const offered = assignments.filter((each) => !each.overdue || each.accepts_late);
  const open = offered.filter((each) => !each.overdue);
  const menu = element('select', {}, ...options([['', 'No assignment']]), ...options(offered.map(({ id, name, overdue }) => [String(id), overdue ? `${name} (late)` : name])));
  if (!teacher && open.length === 1) menu.value = String(open[0].id);
  return menu;
}

/** @returns {Promise<Node[]>} */
export async function page() {
  const account = await requireAccount();
  /** @returns {Promise<[AssignmentList, SubmissionPage, PracticeStatus]>} */
  const fetchAll = () => Promise.all([api('assignments'), api(`accounts/${account.id}/submissions`), api('practice')]);
  const [games, first] = await Promise.all([getGames(), fetchAll()]);
  const [{ assignments: known }] = first;
  const assignmentHolder = element('div');
  const versionHolder = element('div');
  const matches = new MatchList();
  const practice = new Practice(games, known, refresh);
  const target = targetMenu(known, account);
  let listed = '';

  /** @param {typeof first} now */
  async function show([{ assignments }, { submissions, total }, status]) {
    redraw(assignmentHolder, assignments, () => [assignmentTable(assignments, account)]);
    redraw(versionHolder, submissions, () =>
      [versionTable(submissions.slice(0, VERSIONS_SHOWN)), total > VERSIONS_SHOWN ? link(`/class/${account.id}`, `All ${total} versions`) : '']);
    practice.show(submissions, status);
    const played = JSON.stringify([assignments, submissions, status.seconds_left]);
    if (listed !== played) await matches.load({ mine: 'true' });
    listed = played;
  }

  async function refresh() {
    await show(await fetchAll());
  }

  const [upload] = await Promise.all([uploader(() => known.find(({ id }) => String(id) === target.value), refresh), show(first)]);
  const setter = account.teacher ? element('details', {}, element('summary', {}, 'New assignment'), element('div', { class: 'narrow' }, newAssignment(games))) : '';
  return [
    element('h1', {}, 'Course'),
    courseLinks(account),
    poll(refresh),
    element('div', { class: 'split wide' },
      element('div', { class: 'stack' },
        card('Assignments', assignmentHolder, setter),
        card('Your player', element('div', { class: 'spaced' }, field('Hand in for', target)), upload, versionHolder)),
      card('Practice', practice.element)),
    card('Your matches', matches.element),
  ];
}
