// Grades each player in a copy of Gamemaster as a student, wholly from the browser, and kills the server midway.
// Then it recounts the grades from the matches, and has one student hand in again.
// Usage: node tests/peers/grading.js COPY
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join as joinPath } from 'node:path';
import { after, test } from 'node:test';
import { choose, download, fillTerms, importClass, join, teacherLink, unfold } from '../browser/course.js';
import { App, BINARY, fillNumber, press, says, screenshot } from '../browser/harness.js';

/** Gamemaster's own, under other names than the shipped games'. */
const GAMES = ['tictactoe', 'connectfour', 'knightthroughsmall'].map((name) => `their-${name}`);
const ANY_ERROR = { allowed: /./ };
const roster = joinPath(process.argv[2], 'players/roster');
const logins = readdirSync(roster).filter((file) => file.endsWith('.html')).map((file) => file.slice(0, -'.html'.length));

const app = await App.start({}, ['--accounts', '--cores', '2', '--js-library', joinPath(process.argv[2], 'vendor')]);
after(() => app.stop());
for (const game of GAMES) execFileSync(BINARY, ['import', joinPath(process.argv[2], `games/roster/${game.replace('their-', '')}.html`), joinPath(app.data, 'games', game)]);

test('the roster is graded', async (t) => {
  const teacher = await join(app, t, teacherLink(app), ANY_ERROR);
  const links = await importClass(app, teacher, ['login', ...logins].join('\r\n'));
  const students = {};
  for (const login of logins) {
    students[login] = await join(app, t, links[login], ANY_ERROR);
    await students[login].goto('about:blank');
  }
  await teacher.goto(`${app.url}course`);
  const form = await unfold(teacher, 'New assignment');
  await form.getByLabel('Name').fill('Three games');
  await fillTerms(form, GAMES.map((game) => [game, 1.5, 0.5]));
  await form.getByLabel('Opponents').fill('random');
  await fillNumber(form.getByLabel('Rounds'), '1');
  await fillNumber(form.getByLabel('Script speed'), '10');
  await press(form, 'Set the assignment');
  await teacher.waitForURL(/assignments/);

  async function handIn(login, player) {
    await students[login].goto(teacher.url());
    await choose(students[login], joinPath(roster, `${player}.html`));
    await says(students[login], 'and is handed in for Three games');
    await students[login].goto('about:blank');
  }
  const graded = async () => {
    await teacher.reload();
    await teacher.getByText(`${logins.length} students handed in. No match is waiting.`).waitFor({ timeout: 3_600_000 });
    return Promise.all([download(teacher, 'Export the grades'), download(teacher, 'Export the matches')]);
  };

  for (const login of logins) await handIn(login, login);
  while ((await download(teacher, 'Export the matches')).length < 2 * logins.length) await teacher.waitForTimeout(2000);
  const beforeKill = await download(teacher, 'Export the matches');
  await app.kill();
  await app.restart();
  const [grades, matches] = await graded();
  await screenshot(teacher, 'roster');
  assert.equal(matches.length, 2 * GAMES.length * logins.length);
  assert.ok(beforeKill.length < matches.length);
  assert.deepEqual(matches.filter(({ replay }) => beforeKill.some((row) => row.replay === replay)), beforeKill);

  const errors = {};
  for (const row of grades) {
    const points = Object.fromEntries(GAMES.map((game) => [game, 0]));
    for (const { replay } of matches.filter(({ login }) => login === row.login)) {
      const match = await teacher.evaluate(async (url) => (await fetch(url)).json(), replay.replace(/matches\/(\d+).*/, 'api/matches/$1'));
      const [own, other] = Object.keys(match.seats).sort((role) => (match.seats[role].name === `${row.login} v1` ? -1 : 1));
      points[match.game] += (Math.sign(match.verdict.goals[own] - match.verdict.goals[other]) + 1) / 2;
      for (const { kind } of match.errors.filter(({ step }) => step !== null)) (errors[kind] ??= new Set()).add(row.login);
    }
    assert.deepEqual(GAMES.map((game) => Number(row[`${game} against random`])), GAMES.map((game) => 50 * points[game]));
    assert.equal(Number(row.grade), Math.round(1000 * GAMES.filter((game) => points[game] >= 1).length / GAMES.length) / 10);
  }

  await handIn('legal', 'mcs');
  const [later, laterMatches] = await graded();
  assert.deepEqual(later.filter((row, place) => JSON.stringify(row) !== JSON.stringify(grades[place])).map(({ login }) => login), ['legal']);
  assert.equal(laterMatches.filter(({ replay }) => !matches.some((row) => row.replay === replay)).length, 2 * GAMES.length);
  console.log(`${grades.length} students and ${matches.length} matches, ${beforeKill.length} of them before the kill; ${grades.filter((row) => row.errors === '0').length} made no error`);
  for (const [kind, names] of Object.entries(errors)) console.log(`${kind}: ${[...names].join(' ')}`);
});
