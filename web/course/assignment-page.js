// An assignment: its terms, one's own hand-in, and for a teacher the grades.
import { action } from '../actions.js';
import { Alarm } from '../alarm.js';
import { api } from '../api.js';
import { card, element, field, form, link, note, options } from '../dom.js';
import { dateText } from '../parts/words.js';
import { poll, redraw } from '../polling.js';
import { requireAccount } from '../session.js';
import { assignmentEditor } from './assignment-forms.js';
import { gradebook } from './gradebook.js';
import { uploader } from './uploader.js';
import { courseLinks, deadlineText, gradeText, termsOf, testTable, trialOf, versionLink } from './wording.js';

/** @param {AssignmentView} assignment */
function ownGrade({ id, own, matches_each: matches }) {
  const status = element('p', { class: 'status' }, gradeText(own?.latest, matches));
  if (!own?.latest) return [status];
  const { submission, handed_in: time } = own.latest;
  return [
    status,
    note(versionLink(submission), ` was handed in on ${dateText(time)}. Its trial: `, trialOf(submission)),
    own.on_time ? note('The last that was on time is ', versionLink(own.on_time.submission), `: ${gradeText(own.on_time, matches)}.`) : '',
    element('p', {}, link(`/assignments/${id}/${own.account.id}`, 'Its matches and their replays')),
  ];
}

/**
 * @param {string} name the assignment's id
 * @returns {Promise<Node[]>}
 */
export async function page(name) {
  const account = await requireAccount();
  const path = `assignments/${encodeURIComponent(name)}`;
  /** @returns {Promise<[AssignmentView, SubmissionPage]>} */
  const fetchAll = () => Promise.all([api(path), api(`accounts/${account.id}/submissions`)]);
  const first = await fetchAll();
  const [assignment] = first;
  const deadline = element('p', { class: 'status' });
  const tests = element('div');
  const grade = element('div', { class: 'own-grade' });
  const versions = element('select');
  const alarm = new Alarm();
  const handIn = action(alarm.watch(() => api(`${path}/hand-in`, { submission: Number(versions.value) }).then(refresh)));
  const earlier = form('row', handIn, field('Or an earlier upload', versions), element('button', {}, 'Hand it in'));
  const ways = element('div');

  /** @param {typeof first} now */
  function show([view, { submissions }]) {
    deadline.textContent = deadlineText(view);
    redraw(tests, [view.tests, view.own], () => [testTable(view.tests, view.own?.latest ?? null)]);
    redraw(grade, view.own, () => ownGrade(view));
    const others = submissions.filter(({ id }) => id !== view.own?.latest?.submission.id);
    redraw(versions, others.map(({ id }) => id), () => options(others.map(({ id, number }) => [String(id), `v${number}`])));
    earlier.hidden = others.length === 0;
    ways.hidden = view.overdue && !view.accepts_late;
  }

  async function refresh() {
    show(await fetchAll());
  }

  show(first);
  const [upload, grades] = await Promise.all([uploader(() => assignment, refresh), account.teacher ? gradebook(assignment) : '']);
  ways.append(upload, earlier, alarm.element);
  const rule = note('The grade is the share of the tests that are passed. A win is a point, and a draw half. The last hand-in counts.');
  return [
    element('h1', {}, assignment.name),
    courseLinks(account),
    poll(refresh),
    element('div', { class: 'stack' }, grades,
      element('div', { class: 'split wide' },
        card('', deadline, tests, rule, ...termsOf(assignment.terms)),
        card(account.teacher ? 'Try it yourself' : 'Your hand-in', grade, ways)),
      account.teacher ? card('', element('details', {}, element('summary', {}, 'Change or delete'), assignmentEditor(assignment))) : ''),
  ];
}
