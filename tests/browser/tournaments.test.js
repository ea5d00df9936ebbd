// Tournaments in the browser, on a server that asks for its token, and every page on a phone.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, test } from 'node:test';
import { App, PHONE, answerDialogs, drawn, fillNumber, press, says, screenshot } from './harness.js';

const app = await App.start({}, ['--token', 'sesame']);
after(() => app.stop());

async function start(page, name, players, rounds) {
  await page.getByLabel('Name', { exact: true }).fill(name);
  await page.getByLabel('Tic-tac-toe', { exact: true }).check();
  await page.getByLabel('Connect Four').check();
  await page.getByRole('textbox', { name: 'Players' }).fill(players);
  await fillNumber(page.getByLabel('Rounds'), rounds);
  await fillNumber(page.getByLabel('Play clock'), '60');
  await press(page, 'Start');
}

async function giveToken(page) {
  await page.getByRole('dialog').locator('input').fill('sesame');
  await press(page, 'Use this token');
}

test('a tournament is started, followed, exported, and leads to replays and the leaderboard', async (t) => {
  const page = await app.open(t, 'tournaments', { allowed: /401/ });
  await page.getByText('Registered players').click();
  await giveToken(page);
  await page.getByLabel('Player’s name').fill('=keen');
  await page.getByLabel('Address').fill('mcts:playouts=3000');
  await press(page, 'Register');
  await says(page, 'mcts:playouts=3000');
  await screenshot(page, 'tournaments');
  await start(page, 'Spring', '=keen\nuct:playouts=20\nrandom', '3');
  await says(page, 'All matches are played. 36 of 36');
  assert.match(await page.locator('.ratings tbody tr').first().innerText(), /=keen\s+\d+ ± \d+\s+24/);
  await screenshot(page, 'tournament');
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByRole('link', { name: 'Export as CSV' }).click()]);
  assert.match(readFileSync(await download.path(), 'utf8'), /"",1,"'=keen",/);
  await page.getByRole('link', { name: /^connectfour #/ }).first().click();
  await says(page, 'Game over');
  await page.getByRole('link', { name: 'Leaderboard' }).click();
  await page.getByRole('combobox', { name: 'Game' }).selectOption('tictactoe');
  assert.match(await page.locator('.ratings tbody tr').last().innerText(), /random\s+\d+ ± \d+\s+12/);
});

test('a tournament is paused and resumed', async (t) => {
  const page = await app.open(t, 'tournaments', { allowed: /401/ });
  await start(page, 'Long', 'uct:playouts=300\nrandom', '100000');
  await giveToken(page);
  await says(page, /Running: [1-9]/);
  for (const [action, state] of [['Pause', /Paused: [1-9]/], ['Resume', /Running/], ['Pause', /Paused/]]) {
    await press(page, action);
    await says(page, state);
  }
});

test('a wrong token is said to be wrong', async (t) => {
  const page = await app.open(t, 'tournaments', { allowed: /401/ });
  await page.getByText('Registered players').click();
  await says(page, 'This needs the operator’s token');
  assert.equal(await page.getByRole('dialog').getByRole('alert').count(), 0);
  for (const wrong of ['barley', 'ячмень']) {
    const input = await page.getByRole('dialog').locator('input').elementHandle();
    await input.fill(wrong);
    await press(page, 'Use this token');
    await page.waitForFunction((old) => !old.isConnected, input);
    assert.equal(await page.getByRole('dialog').getByRole('alert').innerText(), 'That token was wrong.');
  }
  await Promise.all([page.waitForResponse((response) => response.url().endsWith('/players') && response.ok()), giveToken(page)]);
});

test('registering asks before it replaces a name in use, or a built-in player', async (t) => {
  const page = await app.open(t, 'tournaments', { allowed: /401/ });
  await page.getByText('Registered players').click();
  await giveToken(page);
  const register = async (name, player) => {
    await page.getByLabel('Player’s name').fill(name);
    await page.getByLabel('Address').fill(player);
    await press(page, 'Register');
  };
  const refused = answerDialogs(page, false);
  await register('ann', 'uct:playouts=1');
  await says(page, 'uct:playouts=1');
  for (const name of ['ann', 'random']) await Promise.all([page.waitForEvent('dialog'), register(name, 'uct:playouts=2')]);
  assert.deepEqual(refused, ['ann is already registered, as uct:playouts=1. Replace it?', 'random is a built-in player. Replace it in tournaments started here?']);
  await register('bob', 'uct:playouts=3');
  await says(page, 'uct:playouts=3');
  assert.equal(await page.getByText('uct:playouts=2').count(), 0);
  answerDialogs(page, true);
  await register('ann', 'uct:playouts=4');
  await says(page, 'uct:playouts=4');
});

test('no page is wider than a phone', async (t) => {
  const { match, keys } = await app.api('matches', { game: 'skirmish', seats: { white: { kind: 'person' }, black: { kind: 'friend' } } });
  const page = await app.open(t, `matches/${match.id}#key=${keys.white}`, { viewport: PHONE, colorScheme: 'dark', allowed: /401/ });
  await drawn(page, 0);
  for (const path of [`matches/${match.id}`, '', 'games/wuzifei', 'games/go', 'matches', 'matches/1/replay', 'editor', 'tournaments', 'tournaments/1', 'leaderboard']) {
    await page.goto(app.url + path);
    await page.locator('h1').waitFor();
    await page.waitForTimeout(500);
    // Firefox's scroll bar takes some of the window's width.
    assert.equal(await page.locator('html').evaluate((node) => node.scrollWidth - node.clientWidth), 0, path);
    await screenshot(page, `phone-${path.replaceAll('/', '-')}`);
  }
});
