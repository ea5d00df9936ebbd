// Clocks, taking back, aborting, and how a result is put.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { App, FRIEND, PERSON, PHONE, answerDialogs, buttonOf, clickAt, drawn, frameOf, press, rematch, says, screenshot } from './harness.js';
import { mark } from './moves.js';

const podium = `role(ann) role(bob) role(cy) init(control(ann)) legal(tie) legal(pass) tie :: done pass :: done terminal :- done
  goal(ann,70) goal(bob,70) goal(cy,10)`;
const app = await App.start({ 'games/podium/rules.hrf': podium, 'games/podium/description.md': '---\nresult: duel\n---\n' }, ['--token', 'sesame']);
after(() => app.stop());
const historyOf = async (page) => (await app.view(page)).history.flatMap(Object.values);

test('a clock counts down second by second, and shows 0:00 only when it has run out', async (t) => {
  const page = await app.open(t, 'leaderboard');
  const { match, keys } = await app.api('matches', { game: 'connectfour', seats: { red: { kind: 'person' }, yellow: { kind: 'person' } }, clock: { seconds: 10 } });
  for (const [step, role] of ['red', 'yellow'].entries()) await app.api(`matches/${match.id}/moves`, { key: keys[role], step, move: match.legal.red[0] });
  await page.goto(`${app.url}matches/${match.id}#key=${keys.red}`);
  await says(page, 'red to move');
  const shown = await page.evaluate(async () => {
    const texts = new Set();
    while (!texts.has('0:00')) {
      texts.add(document.querySelector('.seats .time').textContent);
      await new Promise(requestAnimationFrame);
    }
    return [...texts];
  });
  assert.deepEqual(shown.slice(-3), ['0:02', '0:01', '0:00']);
  assert.equal((await app.view(page)).verdict?.ending, 'timeout');
  await says(page, 'red ran out of time');
  assert.equal(await buttonOf(page, 'Take back').count(), 0);
  for (const path of ['', '/replay']) {
    await page.goto(`${app.url}matches/${match.id}${path}`);
    assert.equal(await page.locator('.seats .time').first().innerText(), '0:00');
  }
});

test('at one screen, Take back removes the last move, whoever made it', async (t) => {
  const page = await app.startMatch(t, 'leafymcfairface', [PERSON, PERSON]);
  const cells = ['2-1', '10-9', '2-2', '10-8', '2-3', '10-7', '1-3', '10-6'];
  for (const [step, name] of cells.entries()) await clickAt(page, step, `#cell-${name}`);
  await clickAt(page, 8, '#cell-1-4');
  await press(page, 'Take back');
  await drawn(page, 8);
  await press(page, 'Take back');
  await drawn(page, 7);
  assert.deepEqual(await historyOf(page), cells.slice(0, 7).map((name) => `move(${name.replace('-', ',')})`));
});

test('in a corridor, Take back removes the last move made by hand and the computer’s reply', async (t) => {
  const person = { kind: 'person' };
  const { match, keys } = await app.api('matches', { game: 'leafymcfairface', seats: { red: person, blue: person } });
  const opening = ['2,1', '9,10', '3,1', '8,10', '3,2', '8,9', '3,3', '8,8', '2,3', '8,7', '2,2', '8,6'];
  for (const [step, name] of opening.entries()) await app.api(`matches/${match.id}/moves`, { key: step % 2 ? keys.blue : keys.red, step, move: `move(${name})` });
  const next = await app.api('matches', { game: 'leafymcfairface', seats: { red: person, blue: { kind: 'computer', level: 'beginner' } }, from: { match: match.id, step: 12 } });
  const page = await app.open(t, `matches/${next.match.id}#key=${next.keys.red}`);
  for (const [step, name] of [[12, '1-2'], [14, '1-3']]) {
    await drawn(page, step);
    assert.equal((await app.view(page)).legal.red.length, 1);
    await frameOf(page).locator(`#cell-${name}`).click();
  }
  await drawn(page, 16);
  await press(page, 'Take back');
  await drawn(page, 14);
  assert.equal((await historyOf(page))[12], 'move(1,2)');
});

test('a resignation cannot be taken back', async (t) => {
  const page = await app.startMatch(t, 'tictactoe', [PERSON, PERSON]);
  const first = page.url();
  await mark(page, 0, '1-1');
  await press(page, 'Resign');
  await rematch(page);
  await page.goto(first);
  await says(page, 'Game over: x wins');
  assert.deepEqual(await page.locator('.card .row button:visible').allInnerTexts(), ['Go to the rematch']);
});

test('an ending by the rules is taken back only after a question', async (t) => {
  const page = await app.startMatch(t, 'tictactoe', [PERSON, PERSON]);
  for (const [step, name] of ['1-1', '2-1', '1-2', '2-2', '1-3'].entries()) await mark(page, step, name);
  const refused = answerDialogs(page, false);
  await press(page, 'Take back');
  assert.equal(refused.length, 1);
  assert.equal((await app.view(page)).over, true);
  const accepted = answerDialogs(page, true);
  await press(page, 'Take back');
  await drawn(page, 4);
  await press(page, 'Take back');
  await drawn(page, 3);
  assert.equal(accepted.length, 1);
});

test('the creator aborts a match between computers, and it reads as aborted everywhere', async (t) => {
  const page = await app.startMatch(t, 'skirmish', ['Computer: full, 10 s', 'Computer: full, 10 s']);
  answerDialogs(page, false);
  await press(page, 'Abort');
  assert.equal((await app.view(page)).over, false);
  answerDialogs(page, true);
  await press(page, 'Abort');
  await says(page, 'Match aborted');
  const { id, verdict } = await app.view(page);
  assert.equal(verdict.ending, 'abort');
  assert.equal(await page.getByRole('button', { name: /Abort/ }).count(), 0);
  await page.goto(`${app.url}matches`);
  assert.equal(await page.getByRole('row', { name: `skirmish #${id} ` }).getByRole('cell').nth(2).innerText(), 'aborted');
  await page.getByRole('link', { name: `skirmish #${id}` }).click();
  await says(page, 'Match aborted');
});

test('anyone else aborts with the operator’s token', async (t) => {
  const host = await app.startMatch(t, 'connectfour', [PERSON, FRIEND]);
  const watcher = await app.open(t, host.url(), { allowed: /401/, viewport: PHONE });
  await drawn(watcher, 0);
  await screenshot(watcher, 'watcher-phone');
  await press(watcher, 'Abort as the operator');
  await watcher.getByRole('dialog').locator('input').fill('sesame');
  await press(watcher, 'Cancel');
  await says(watcher, 'this needs the operator');
  assert.equal((await app.view(host)).over, false);
  await press(watcher, 'Abort as the operator');
  await watcher.getByRole('dialog').locator('input').fill('sesame');
  await press(watcher, 'Use this token');
  await says(host, 'Match aborted');
});

test('two who share the best goal of three draw, as the server has it', async (t) => {
  const page = await app.startMatch(t, 'podium', [PERSON, PERSON, PERSON]);
  await press(page, 'tie');
  await says(page, 'Game over');
  assert.equal(await page.getByRole('status').innerText(), 'Game over: a draw between ann and bob');
});
