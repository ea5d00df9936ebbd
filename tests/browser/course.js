// What the tests of a course do again and again.
import { execFileSync } from 'node:child_process';
import { BINARY, fillNumber, press, says } from './harness.js';

export const PASSWORD = 'correct horse';

export function teacherLink(app) {
  return JSON.parse(execFileSync(BINARY, ['invite', 'teacher', '--teacher', '--url', app.url, '--data', app.data, '--json'])).link;
}

/** Follows an invitation in a browser profile of its own, and gives the course's page. */
export async function join(app, test, link, options) {
  const page = await app.open(test, link, options);
  await page.getByLabel('New password').fill(PASSWORD);
  await page.getByLabel('Once more').fill(PASSWORD);
  await press(page, 'Set the password');
  await page.getByRole('heading', { name: 'Your player' }).waitFor();
  return page;
}

export const file = (name, text) => ({ name, mimeType: 'application/octet-stream', buffer: Buffer.from(text) });
export const choose = (page, files) => page.locator('input[type=file]').setInputFiles(files);

/** Gives each student's link, by login. */
export async function importClass(app, teacher, csv) {
  await teacher.goto(`${app.url}class`);
  await choose(teacher, file('class.csv', csv));
  await says(teacher, /students? added/);
  const boxes = teacher.locator('.links input');
  return Object.fromEntries(await boxes.evaluateAll((all) => all.map((box) => [box.ariaLabel.replace('Link for ', ''), box.value])));
}

/** `games` are lists of a name, a start clock and a play clock. */
export async function fillTerms(form, games) {
  for (const [place, [game, start, play]] of games.entries()) {
    if (place > 0) await press(form, 'Add a game');
    await form.getByLabel('Game', { exact: true }).nth(place).selectOption(game);
    await fillNumber(form.getByLabel('Start clock').nth(place), String(start));
    await fillNumber(form.getByLabel('Play clock').nth(place), String(play));
  }
}

/** Opens a folded form, and gives it. */
export async function unfold(page, summary) {
  await page.getByText(summary, { exact: true }).click();
  return page.locator('details[open] form').last();
}

/** The rows of the file behind a link, each by its headings. No cell may have a comma. */
export async function download(page, name) {
  const text = await page.getByRole('link', { name }).evaluate(async ({ href }) => (await fetch(href)).text());
  const [headings, ...rows] = text.trim().split('\r\n').map((line) => line.split(',').map((cell) => cell.replace(/^"|"$/g, '')));
  return rows.map((cells) => Object.fromEntries(headings.map((heading, place) => [heading, cells[place]])));
}
