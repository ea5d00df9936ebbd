// How a course's things are put into words.
import { element, link, note, table } from '../dom.js';
import { gameAddress } from '../game-names.js';
import { counted, dateText } from '../parts/words.js';

/** @param {Account} account the one that is signed in */
export function courseLinks({ teacher }) {
  return element('p', { class: 'lead row' }, link('/course', 'Assignments and players'), link('/ladder', 'Ladder'), teacher ? link('/class', 'Class') : '');
}

/** @param {number | null} value */
export const percent = (value) => (value === null ? '–' : `${value}%`);

/** @param {TestSummary} test */
export const testTitle = ({ game, opponent }) => (opponent === null ? game : `${game} against ${opponent}`);

/** @param {AssignmentView} assignment */
export function deadlineText({ deadline, overdue, accepts_late: acceptsLate }) {
  if (deadline === null) return 'No deadline';
  return overdue ? `Was due ${dateText(deadline)}; ${acceptsLate ? 'takes late work' : 'closed'}` : `Due ${dateText(deadline)}`;
}

/**
 * @param {GradedVersion | null | undefined} version
 * @param {number} matches those of the assignment
 */
export function gradeText(version, matches) {
  if (!version) return 'Nothing handed in';
  return `${version.grade === null ? `${version.played} of ${matches} played` : percent(version.grade)}${version.late ? ', late' : ''}`;
}

/** @param {TestResult} result */
export function scoreCell({ score, passed }) {
  const [kind, mark] = passed === null ? ['faint', '…'] : passed ? ['good', '✓'] : ['bad', '✗'];
  return element('span', { class: kind }, score === null ? '–' : `${score}\u00a0${mark}`);
}

/**
 * @param {TestSummary[]} tests
 * @param {GradedVersion | null} version
 */
export function testTable(tests, version) {
  return table(['Test', 'Matches', 'Threshold', ...(version ? ['Points, %'] : [])], tests.map((test, place) =>
    [testTitle(test), String(test.matches), percent(test.threshold), ...(version ? [scoreCell(version.tests[place])] : [])]));
}

/** @param {TermsSummary} terms */
export function termsOf({ games, penalty, openings, script_speed: speed }) {
  const rules = [
    penalty === 'forfeit' ? 'An error in a move loses the match.' : 'A random move takes the place of an error.',
    openings > 0 ? `Each match begins with ${counted(openings, 'random step')}.` : '',
    speed && speed !== 1 ? `A script’s clock runs ${speed} times as fast, and it is told of clocks that much longer.` : '',
  ];
  return [
    table(['Game', 'Start clock', 'Play clock'], games.map((game) => [link(gameAddress(game.name), game.name), `${game.start_clock} s`, `${game.play_clock} s`])),
    note(rules.filter(Boolean).join(' ')),
  ];
}

/** @param {Submission} version */
export function trialOf({ trial }) {
  if (!trial) return element('span', { class: 'faint' }, 'Being tried…');
  const verdict = element('span', { class: trial.error ? 'bad' : 'good' }, trial.error ?? 'No errors');
  return trial.match === null ? verdict : link(`/matches/${trial.match}/replay`, verdict);
}

/** @param {Submission} version */
export const versionLink = ({ id, number }) => link(`/submissions/${id}`, `v${number}`);

/** @param {Submission[]} versions */
export function versionTable(versions) {
  if (versions.length === 0) return note('Nothing has been uploaded yet.');
  const rows = versions.map((each) => [versionLink(each), each.main_file, dateText(each.created), trialOf(each)]);
  return element('div', { class: 'people versions' }, table(['Version', 'File', 'Uploaded', 'Trial'], rows));
}
