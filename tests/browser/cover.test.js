// People who play a hidden game at one screen.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import {
  App, OFFLINE, PERSON, PHONE, buttonOf, cell, drawn, frameOf, goBack, hold, inferred, press, says, screenshot, secondClick, testGame,
} from './harness.js';
import { HIDDEN_GAMES, cardOf } from './secrets.js';
import { openTapped } from './traffic.js';

const roshambo = `${Object.values(testGame('roshambo.kif'))[0]} (information hidden)`;
const app = await App.start({ ...HIDDEN_GAMES, 'games/roshambo/rules.kif': roshambo });
after(() => app.stop());
const uncover = (page, role) => press(page, `I am ${role}: show my view`);

async function isCoveredFor(page, roles) {
  await page.getByRole('heading', { name: `Pass the screen to ${roles}`, exact: true }).waitFor();
  assert.equal(await page.locator('iframe, .picture, .history li, .percepts, .roll, .move-menu option').count(), 0);
  assert.doesNotMatch(await page.content(), cardOf('first', 'second'));
}

test('a cover comes between turns, and no view is fetched, drawn or kept behind it', async (t) => {
  const { page, traffic } = await openTapped(app, t);
  await page.goto(`${app.url}games/cards`);
  await page.locator('.setup select').nth(1).selectOption({ label: PERSON });
  await press(page, 'Play');
  await isCoveredFor(page, 'first');
  assert.deepEqual(traffic.filter(({ url, received }) => url.includes('/matches') && cardOf('first', 'second').test(received)), []);
  await screenshot(page, 'cover');
  await uncover(page, 'first');
  await drawn(page, 1);
  await screenshot(page, 'uncovered');
  await frameOf(page).locator('#pass').click();
  await isCoveredFor(page, 'second');
  await uncover(page, 'second');
  await drawn(page, 2);
  assert.match(await frameOf(page).locator('#shown').innerText(), cardOf('second'));
  assert.doesNotMatch(await frameOf(page).locator('#shown').innerText(), cardOf('first'));
  assert.doesNotMatch(await page.content(), cardOf('first'));

  await page.reload();
  await isCoveredFor(page, 'second');
  await press(page, 'Look as first');
  await drawn(page, 2);
  await frameOf(page).locator('#bet').click();
  await says(page, 'It is not your turn');
  await press(page, 'Cover the screen');
  await isCoveredFor(page, 'second');
  await uncover(page, 'second');
  await drawn(page, 2);
  await page.getByRole('link', { name: 'Replay', exact: true }).click();
  await says(page, 'A spectator’s view');
  await goBack(page);
  await isCoveredFor(page, 'second');
  await uncover(page, 'second');
  await drawn(page, 2);
  await frameOf(page).locator('#pass').click();
  await says(page, 'Game over');
  await drawn(page, 3);
  assert.match(await frameOf(page).locator('#cards').innerText(), /first.*second/);
  assert.equal(await page.locator('.cover:visible, .cover-bar:visible').count(), 0);
});

test('neither a double click nor a second Enter lifts the cover', async (t) => {
  const page = await app.startMatch(t, 'kuhn', [PERSON, PERSON], { viewport: PHONE, colorScheme: 'dark' });
  await uncover(page, 'first');
  await buttonOf(page, 'pass').focus();
  await page.keyboard.press('Enter');
  await isCoveredFor(page, 'second');
  await page.keyboard.press('Enter');
  await buttonOf(page, 'I am second: show my view').hover();
  await secondClick(page);
  await page.waitForTimeout(300);
  await isCoveredFor(page, 'second');
  await screenshot(page, 'cover-phone');
  await uncover(page, 'second');
  await inferred(page, 2);
  await screenshot(page, 'uncovered-phone');
  await press(page, 'Resign');
  await says(page, 'Game over: first wins');
});

test('an answer that comes after the cover is not shown, and a second tab stays covered', async (t) => {
  const page = await app.startMatch(t, 'kuhn', [PERSON, PERSON]);
  const secondTab = await page.context().newPage();
  await secondTab.goto(page.url());
  await isCoveredFor(secondTab, 'first');
  await page.bringToFront();
  await uncover(page, 'first');
  const releases = [await hold(page, '**/analysis'), await hold(page, '**/moves')];
  await press(page, 'Hint');
  await press(page, 'bet');
  await press(page, 'Cover the screen');
  const answers = ['**/analysis', '**/moves'].map((pattern) => page.waitForResponse(pattern));
  for (const [place, release] of releases.entries()) {
    release();
    await answers[place];
  }
  await isCoveredFor(page, 'second');
  assert.doesNotMatch(await page.locator('main').innerText(), /Try|Thinking/);
  await isCoveredFor(secondTab, 'second');
});

test('a view that could not be fetched does not appear when the server is back', async (t) => {
  const page = await app.startMatch(t, 'kuhn', [PERSON, PERSON], OFFLINE);
  await isCoveredFor(page, 'first');
  await app.kill();
  await uncover(page, 'first');
  await says(page, 'The server does not answer');
  await app.restart();
  await page.getByText('connection to the server is lost').waitFor({ state: 'hidden' });
  await page.waitForTimeout(300);
  await isCoveredFor(page, 'first');
  await uncover(page, 'first');
  await inferred(page, 1);
});

test('what a move has shown stays for a moment', async (t) => {
  const page = await app.startMatch(t, 'fog', [PERSON, PERSON]);
  await uncover(page, 'red');
  await cell(page, '1,2').click();
  await says(page, 'will be covered in a moment');
  await page.locator('.piece').waitFor();
  await isCoveredFor(page, 'blue');
  await uncover(page, 'blue');
  await inferred(page, 1);
  assert.equal(await page.locator('.piece').count(), 0);
});

test('in KIF the cover knows who is due, and stays up for a role that moves again', async (t) => {
  const page = await app.startMatch(t, 'buried', [PERSON, PERSON]);
  await uncover(page, 'hider');
  await cell(page, '2,3').click();
  await isCoveredFor(page, 'seeker');
  await uncover(page, 'seeker');
  await cell(page, '1,1').click();
  await inferred(page, 2);
  await says(page, 'Only seeker should be looking');
  await cell(page, '1,2').click();
  await says(page, 'Game over: hider wins');
});

test('roles that move at once take the screen in either order', async (t) => {
  const page = await app.startMatch(t, 'roshambo', [PERSON, PERSON]);
  await isCoveredFor(page, 'left or right');
  await uncover(page, 'right');
  await press(page, 'paper');
  await isCoveredFor(page, 'left');
  await uncover(page, 'left');
  await press(page, 'rock');
  await says(page, 'Game over: right wins');
});
