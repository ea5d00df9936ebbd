// One student's grade in an assignment, with every match behind it.
import { api } from '../api.js';
import { card, element, link, note, table } from '../dom.js';
import { dateText } from '../parts/words.js';
import { poll, redraw } from '../polling.js';
import { requireAccount } from '../session.js';
import { gradeText, testTable, versionLink } from './wording.js';

/**
 * @param {string} heading
 * @param {AssignmentView} assignment
 * @param {GradedVersion} version
 */
function versionCard(heading, { tests, matches_each: count }, version) {
  const rows = version.matches.map(({ match, game, opponent, round, role, points, goal, errors }) =>
    [link(`/matches/${match}/replay`, `${game} #${match}`), opponent ?? '', String(round), role, String(points ?? 'failed'), String(goal ?? ''), String(errors)]);
  return card(`${heading}: ${gradeText(version, count)}`, note(versionLink(version.submission), ` was handed in on ${dateText(version.handed_in)}.`),
    testTable(tests, version), rows.length > 0 ? table(['Match', 'Opponent', 'Round', 'Role', 'Points', 'Goal', 'Errors'], rows) : '');
}

/**
 * @param {string} id the assignment's
 * @param {string} student an account's id
 * @returns {Promise<Node[]>}
 */
export async function page(id, student) {
  await requireAccount();
  const path = `assignments/${encodeURIComponent(id)}`;
  /** @returns {Promise<[AssignmentView, GradeRow]>} */
  const fetchAll = () => Promise.all([api(path), api(`${path}/grades/${encodeURIComponent(student)}`)]);
  const holder = element('div', { class: 'stack' });
  /** @param {[AssignmentView, GradeRow]} now */
  const show = ([assignment, { latest, on_time: onTime }]) => redraw(holder, [assignment.tests, latest, onTime], () => [
    latest ? versionCard('The last hand-in', assignment, latest) : note('Nothing has been handed in.'),
    onTime ? versionCard('The last that was on time', assignment, onTime) : '',
  ]);
  const first = await fetchAll();
  const [{ name }, { account }] = first;
  show(first);
  return [
    element('h1', {}, `${account.name} in ${name}`),
    element('p', { class: 'lead row' }, link(`/${path}`, 'The assignment'), link(`/class/${account.id}`, 'All versions')),
    poll(() => fetchAll().then(show), 3000),
    holder,
  ];
}
