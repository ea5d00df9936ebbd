// Seats, clocks, help and watching.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { App, FRIEND, OFFLINE, PERSON, PHONE, cell, drawn, inferred, playOnBoard, press, rematch, says, screenshot, testGame } from './harness.js';
import { mark } from './moves.js';

const app = await App.start({ ...testGame('pawns.kif'), ...testGame('roshambo.kif'), ...testGame('wager.kif'), ...testGame('trio.hrf') });
after(() => app.stop());

test('against the computer there are hints, take-back, resigning and a rematch', async (t) => {
  const page = await app.startMatch(t, 'tictactoe', [PERSON, 'Computer: hard']);
  await drawn(page, 0);
  await playOnBoard(page, 'mark(2,2)');
  await drawn(page, 2);
  await press(page, 'Hint');
  await says(page, /^Try [a-c][1-3]: /);
  await screenshot(page, 'match');
  await press(page, 'Take back');
  await drawn(page, 0);
  assert.deepEqual((await app.view(page)).history, []);
  await press(page, 'Resign');
  await says(page, 'Game over: o wins');
  await rematch(page);
  await inferred(page, 1);
  assert.equal((await app.view(page)).seats.o.kind, 'person');
  await says(page, 'o to move');
});

test('a friend plays by link, a spectator follows, and all catch up after the server is killed', async (t) => {
  const host = await app.startMatch(t, 'tictactoe', [PERSON, FRIEND], OFFLINE);
  const friend = await app.open(t, await host.locator('.invitations input').inputValue(), { ...OFFLINE, viewport: PHONE });
  const spectator = await app.open(t, host.url(), OFFLINE);
  await mark(host, 0, '1-1');
  await mark(friend, 1, '2-1');
  await drawn(spectator, 2);
  assert.equal(await friend.getByRole('button', { name: /Hint|Take back/ }).count(), 0);
  assert.equal(await spectator.getByRole('button', { name: /Resign|Move/ }).count(), 0);
  assert.ok(!friend.url().includes('key'));
  await screenshot(host, 'invite');

  await app.kill();
  await says(spectator, 'connection to the server is lost');
  await app.restart();
  await mark(host, 2, '1-2');
  await mark(friend, 3, '2-2');
  await mark(host, 4, '1-3');
  await says(spectator, 'Game over: x wins');
  assert.equal(await spectator.locator('.history li').count(), 5);

  await rematch(host);
  await press(friend, 'Go to the rematch');
  await friend.waitForURL(host.url());
  await mark(friend, 0, '3-3');
});

test('a KIF game is played by clicking the automatic board, and its no-ops play themselves', async (t) => {
  const page = await app.startMatch(t, 'pawns', [PERSON, PERSON], { colorScheme: 'dark' });
  await drawn(page, 0);
  assert.equal(await page.locator('.space.target').count(), 3);
  await cell(page, 'b,1').click();
  await cell(page, 'b,2').and(page.locator('.target')).waitFor();
  await cell(page, 'b,2').click();
  await drawn(page, 1);
  await screenshot(page, 'automatic-dark');

  await playOnBoard(page, 'push(a,3,b,2)');
  await drawn(page, 2);
  assert.deepEqual((await app.view(page)).history, [{ white: 'push(b,1,b,2)', black: 'noop' }, { white: 'noop', black: 'push(a,3,b,2)' }]);
  assert.deepEqual(await page.locator('.history li').allInnerTexts(), ['push b1–b2', 'push a3–b2']);
});

test('a game without a grid gets its facts and its moves', async (t) => {
  const page = await app.startMatch(t, 'trio', [PERSON, PERSON, PERSON], { viewport: PHONE });
  await press(page, 'take 2');
  await drawn(page, 1);
  assert.match(await page.locator('.facts').innerText(), /control\s+bob\s+stones\s+5/);
  await screenshot(page, 'facts-phone');
});

test('the list of moves can be searched', async (t) => {
  const page = await app.startMatch(t, 'skirmish', [PERSON, PERSON]);
  await page.getByLabel('Search the moves').fill('knight (h');
  await page.keyboard.press('Enter');
  await drawn(page, 1);
  assert.equal((await app.view(page)).history[0].white, 'move(piece(white,knight,2),cell(h,3))');
});

test('simultaneous moves stay hidden until all are in', async (t) => {
  const left = await app.startMatch(t, 'roshambo', [PERSON, FRIEND]);
  const right = await app.open(t, await left.locator('.invitations input').inputValue());
  await press(left, 'rock');
  await says(left, 'right to move');
  const { legal, ...rest } = await app.view(left);
  assert.deepEqual(legal.left, ['paper', 'rock', 'scissors']);
  assert.ok(!JSON.stringify(rest).includes('rock'));
  assert.ok(!(await (await fetch(`${app.url}api/matches/${rest.id}/trace`)).text()).includes('"move"'));
  await press(right, 'paper');
  await says(left, 'Game over: right wins');
});

test('the referee plays chance', async (t) => {
  const page = await app.startMatch(t, 'wager', [PERSON]);
  await press(page, 'bet');
  await says(page, /Game over: (a score of 0|solved)/);
  assert.match((await app.view(page)).history[1].random, /^toss/);
});

test('a person whose clock runs out loses', async (t) => {
  const { match, keys } = await app.api('matches', { game: 'tictactoe', seats: { x: { kind: 'person' }, o: { kind: 'person' } }, clock: { seconds: 1 } });
  const page = await app.open(t, `matches/${match.id}#key=${keys.x}`);
  await mark(page, 0, '1-1');
  await app.api(`matches/${match.id}/moves`, { key: keys.o, step: 1, move: 'mark(2,2)' });
  await says(page, 'x ran out of time');
  assert.deepEqual((await app.view(page)).goals, { x: 0, o: 100 });
});

test('a match is replayed, analysed, played on, exported and imported', async (t) => {
  const { match, keys } = await app.api('matches', { game: 'tictactoe', seats: { x: { kind: 'person' }, o: { kind: 'person' } } });
  for (const [step, move] of ['mark(1,1)', 'mark(2,1)', 'mark(1,2)', 'mark(2,2)', 'mark(1,3)'].entries()) {
    await app.api(`matches/${match.id}/moves`, { key: keys['xo'[step % 2]], step, move });
  }
  const page = await app.open(t, `matches/${match.id}/replay`);
  await says(page, 'Analysed for');
  assert.equal(await page.locator('.marked').innerText(), '1. a2 by o loses 50; better was b2');
  assert.deepEqual(await page.locator('.history li').allTextContents(), ['a1', 'a2??', 'b1', 'b2', 'c1']);
  assert.equal(await page.locator('.chart .mistake').count(), 1);
  await press(page, 'First step');
  await drawn(page, 0);
  await page.keyboard.press('ArrowRight');
  await drawn(page, 1);
  await screenshot(page, 'replay');

  const [download] = await Promise.all([page.waitForEvent('download'), page.getByRole('link', { name: 'Export the trace' }).click()]);
  await page.getByText('Play on from here').click();
  await press(page, 'Play');
  await says(page, 'o to move');
  assert.deepEqual((await app.view(page)).history, [{ x: 'mark(1,1)' }]);

  await page.goto(`${app.url}matches?game=tictactoe`);
  await says(page, `tictactoe #${match.id}`);
  await screenshot(page, 'matches');
  await page.locator('input[type=file]').setInputFiles(await download.path());
  await says(page, 'Game over: x wins');
  await says(page, 'from a trace');
});
