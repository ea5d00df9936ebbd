// The forms in which a teacher sets an assignment, and changes it.
import { action, leaveFor } from '../actions.js';
import { Alarm } from '../alarm.js';
import { api } from '../api.js';
import { button, element, field, form, note, numberInput, table } from '../dom.js';
import { TermsForm } from './terms-form.js';
import { testTitle } from './wording.js';

/**
 * As a field for a date and time holds it, in this browser's time zone.
 * @param {number} time
 */
const localText = (time) => new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 16);

/** @param {Pick<AssignmentView, 'name' | 'deadline' | 'accepts_late'>} known */
function basics(known) {
  const name = element('input', { required: '', maxlength: '100', value: known.name });
  const deadline = element('input', { type: 'datetime-local', value: known.deadline === null ? '' : localText(known.deadline) });
  const late = Object.assign(element('input', { type: 'checkbox' }), { checked: known.accepts_late });
  // The field drops the seconds, which saving something else must not do.
  const time = () => (deadline.value === deadline.defaultValue ? known.deadline : deadline.value ? new Date(deadline.value).getTime() : null);
  return {
    elements: [field('Name', name), field('Deadline', deadline), element('label', {}, late, ' Take late work, and mark it as late')],
    value: () => ({ name: name.value, deadline: time(), accepts_late: late.checked }),
  };
}

/** @param {GameSummary[]} games */
export function newAssignment(games) {
  const own = basics({ name: '', deadline: null, accepts_late: true });
  const terms = new TermsForm(games, 'assignment');
  const alarm = new Alarm();
  const send = action(alarm.watch(async () => {
    /** @type {AssignmentView} */
    const { id } = await api('assignments', { ...own.value(), terms: terms.value });
    leaveFor(`/assignments/${id}`);
  }));
  return form('stack', send, ...own.elements, ...terms.elements, element('button', { class: 'primary' }, 'Set the assignment'), alarm.element);
}

/** @param {AssignmentView} assignment */
export function assignmentEditor(assignment) {
  const path = `assignments/${assignment.id}`;
  const own = basics(assignment);
  const thresholds = assignment.tests.map((test) => numberInput(test.threshold, { max: '100', 'aria-label': `Threshold of ${testTitle(test)}` }));
  const alarm = new Alarm();
  const save = action(alarm.watch(async () => {
    await api(path, { ...own.value(), thresholds: thresholds.map((input) => input.valueAsNumber) }, 'PUT');
    leaveFor(`/${path}`);
  }));
  const remove = action(alarm.watch(async () => {
    if (!confirm(`Delete ${assignment.name} with all its grades and matches? This cannot be undone.`)) return;
    await api(path, undefined, 'DELETE');
    leaveFor('/course');
  }));
  return form('stack narrow', save, ...own.elements,
    element('div', { class: 'game-terms' }, table(['Test', 'Threshold, %'], assignment.tests.map((test, place) => [testTitle(test), thresholds[place]]))),
    note('The games, clocks and opponents are fixed, so that everybody is graded alike.'),
    element('div', { class: 'row' }, element('button', { class: 'primary' }, 'Save'), button('Delete the assignment', remove)), alarm.element);
}
