// A message goes when it stops being true.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { App, FRIEND, OFFLINE, PERSON, ROOT, cell, clickAt, drawn, frameOf, playOnBoard, press, says, stopsSaying } from './harness.js';
import { mark } from './moves.js';

const app = await App.start({
  'games/eager/rules.hrf': readFileSync(join(ROOT, 'games/tictactoe/rules.hrf')),
  // Like Gamemaster's own stylesheets, it offers moves whoever's turn it is.
  'games/eager/style.js': `function renderstate(state) {
    return Object.assign(document.createElement('button'), { textContent: 'go', onclick: () => perform(findlegals(state, library)[0]) }) }`,
});
after(() => app.stop());
const NO_ANSWER = 'The server does not answer.';
const alarmsOf = (page) => page.locator('.alarm:visible').allInnerTexts();

test('“It is not your turn” goes when the position changes', async (t) => {
  const host = await app.startMatch(t, 'eager', [FRIEND, PERSON]);
  const friend = await app.open(t, await host.locator('.invitations input').inputValue());
  await press(frameOf(host), 'go');
  await says(host, 'It is not your turn.');
  await clickAt(friend, 0, 'button');
  await drawn(host, 1);
  assert.deepEqual(await alarmsOf(host), []);
});

test('the editor’s answers about a position go with it', async (t) => {
  const page = await app.open(t, 'editor');
  await drawn(page, 0);
  await page.getByLabel('A move to explain').fill('claim(1,1)');
  await press(page, 'Why?');
  await says(page, 'legal(claim(1,1)) holds');
  await playOnBoard(page, 'claim(1,1)');
  await drawn(page, 1);
  assert.equal(await page.locator('.answer').innerText(), '');
});

test('every page stops saying that the server does not answer once it does, and catches up', async (t) => {
  const match = await app.startMatch(t, 'tictactoe', [PERSON, PERSON], OFFLINE);
  await mark(match, 0, '1-1');
  const [game, replay, list, editor, tournaments] = await Promise.all(
    ['games/tictactoe', `${match.url()}/replay`, 'matches', 'editor', 'tournaments'].map((path) => app.open(t, path, OFFLINE)));
  await Promise.all([drawn(game, 0), says(replay, 'Analysed for'), says(list, 'tictactoe #'), drawn(editor, 0), says(tournaments, 'No tournaments')]);

  await app.kill();
  await cell(match, '2,2').click();
  await press(game, 'Play');
  await press(replay, 'First step');
  await list.getByRole('combobox', { name: 'Game' }).selectOption('wuzifei');
  await editor.getByRole('textbox', { name: 'Rulesheet' }).fill('role(');
  await tournaments.getByText('Registered players').click();
  const pages = [match, game, replay, list, editor, tournaments];
  for (const page of pages) await says(page, NO_ANSWER);

  await app.restart();
  for (const page of pages) await stopsSaying(page, NO_ANSWER);
  await stopsSaying(match, 'connection to the server is lost');
  await Promise.all([says(replay, 'Step 0 of 1'), says(list, 'No matches yet'), says(editor, 'Line 1')]);
  assert.equal((await app.view(match)).step, 1, 'a move is not sent again unasked');
  for (const page of pages) assert.deepEqual(await alarmsOf(page), []);
});

test('a page that could not be shown appears when the server answers', async (t) => {
  const page = await app.open(t, 'editor', OFFLINE);
  await page.route('**/api/games', (route) => route.abort(), { times: 1 });
  await page.goto(app.url);
  await says(page, NO_ANSWER);
  await says(page, 'Choose a game');
});
