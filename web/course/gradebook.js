// The class's grades in one assignment, as a teacher follows them.
import { action } from '../actions.js';
import { Alarm } from '../alarm.js';
import { api } from '../api.js';
import { button, card, element, link, note, table } from '../dom.js';
import { counted } from '../parts/words.js';
import { poll, redraw } from '../polling.js';
import { Pager } from './pager.js';
import { gradeText, percent, scoreCell, testTitle, versionLink } from './wording.js';

/**
 * @param {AssignmentView} assignment
 * @param {GradeRow[]} rows
 */
function gradeTable({ id, tests, matches_each: matches }, rows) {
  /** @param {GradeRow} row */
  const cells = ({ account, latest, on_time: onTime }) => [
    link(`/assignments/${id}/${account.id}`, account.name),
    account.login,
    latest ? versionLink(latest.submission) : '',
    `${gradeText(latest, matches)}${onTime ? ` (on time: ${gradeText(onTime, matches)})` : ''}`,
    latest ? percent(latest.score) : '',
    ...tests.map((_, place) => (latest ? scoreCell(latest.tests[place]) : '')),
    latest ? element('span', { class: latest.errors > 0 ? 'bad' : '' }, String(latest.errors)) : '',
  ];
  return rows.length > 0 ? table(['Student', 'Login', 'Version', 'Grade', 'Score', ...tests.map(testTitle), 'Errors'], rows.map(cells)) : note('No student is listed.');
}

/** @param {AssignmentView} assignment */
export async function gradebook(assignment) {
  const path = `assignments/${assignment.id}`;
  const status = element('p', { class: 'status', role: 'status' });
  const trouble = element('p', { class: 'alarm' });
  const holder = element('div', { class: 'grades' });
  const alarm = new Alarm();
  const pager = new Pager(alarm.watch(refresh));
  const retry = button('Play the failed matches again', action(alarm.watch(() => api(`${path}/retry`, {}).then(refresh))));

  async function refresh() {
    /** @type {GradePage} */
    const { rows, handed_in: handedIn, waiting, failed, holdup } = await pager.fetch((query) => api(`${path}/grades?${query}`));
    const progress = waiting > 0 ? `${waiting} more ${waiting === 1 ? 'match is' : 'matches are'} to be played.` : 'No match is waiting.';
    const text = `${counted(handedIn, 'student')} handed in. ${progress}`;
    redraw(status, text, () => [text]);
    const failure = failed > 0 ? `${failed} of the matches failed, and a grade is missing until they have a result.` : '';
    trouble.textContent = `${(waiting > 0 && holdup) || ''} ${failure}`.trim();
    retry.hidden = failed === 0;
    redraw(holder, rows, () => [gradeTable(assignment, rows)]);
  }

  await refresh();
  const exports = element('div', { class: 'row' }, link(`/api/${path}/grades.csv`, 'Export the grades'), link(`/api/${path}/matches.csv`, 'Export the matches'), retry);
  return card('Grades', status, trouble, poll(refresh), alarm.element, exports, pager.element, holder);
}
