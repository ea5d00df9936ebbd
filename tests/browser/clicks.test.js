// One gesture does one thing, and no action is sent twice.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { App, PERSON, ROOT, buttonOf, cell, clickAt, drawn, fillNumber, frameOf, goBack, hold, inferred, launch, multiClick, press, says, secondClick } from './harness.js';

const EVENTS = ['pointerdown', 'mousedown', 'mouseup', 'click', 'dblclick'];
const STYLED = {
  'games/styledfour/rules.hrf': readFileSync(join(ROOT, 'games/connectfour/rules.hrf')),
  'games/styledfour/style.js': readFileSync(join(ROOT, 'tests/games/connectfour.js')),
};
const app = await App.start({ ...STYLED, ...Object.fromEntries(EVENTS.flatMap((type) => [
  [`games/on-${type}/rules.hrf`, readFileSync(join(ROOT, 'games/tictactoe/rules.hrf'))],
  [`games/on-${type}/style.js`, `function renderstate() {
    return Object.assign(document.createElement('div'), { innerHTML: '<b on${type}="perform(findlegals(state, library)[0])">go</b>' }) }`],
])) });
after(() => app.stop());

/** Long enough for the server's answer to be drawn between two clicks, and for a stray request to arrive. */
const PAUSE_MS = 300;

/** With a pause, the second click lands on whatever is under the pointer by then. */
async function doubleClick(page, target, pause = PAUSE_MS) {
  if (pause === 0) {
    await multiClick(target);
  } else {
    await target.click();
    await page.waitForTimeout(pause);
    await secondClick(page);
  }
  await page.waitForTimeout(PAUSE_MS);
}

/** Gives a list that fills with the page's requests to change something. */
function changesOf(page) {
  const sent = [];
  page.on('request', (request) => {
    const name = request.url().split('/').at(-1);
    if (request.method() !== 'GET' && !['seats', 'drafts', 'query', 'picture'].includes(name)) sent.push(name);
  });
  return sent;
}

for (const [game, columnOf] of [['styledfour', (page) => frameOf(page).locator('#column-4')], ['connectfour', (page) => cell(page, '4,6')]]) {
  test(`in ${game}, a double click on a column drops one disc, and two separate clicks drop two`, async (t) => {
    const page = await app.startMatch(t, game, [PERSON, PERSON]);
    const column = columnOf(page);
    const sent = changesOf(page);
    await doubleClick(page, column, 0);
    await drawn(page, 1);
    await doubleClick(page, column);
    await drawn(page, 2);
    await multiClick(column, 2, 100);
    await page.waitForTimeout(PAUSE_MS);
    assert.equal((await app.view(page)).step, 3);
    for (const step of [3, 4]) {
      await drawn(page, step);
      await column.click();
    }
    await drawn(page, 5);
    assert.equal(sent.length, 5);
  });

  test(`in ${game}, a double click makes one move against a fast computer`, async (t) => {
    const page = await app.startMatch(t, game, [PERSON, 'Computer: beginner']);
    await columnOf(page).click();
    await drawn(page, 2);
    await secondClick(page);
    await page.waitForTimeout(PAUSE_MS);
    assert.equal((await app.view(page)).step, 2);
  });
}

for (const type of EVENTS) {
  test(`a stylesheet that moves on ${type} makes one move for each double click`, async (t) => {
    const page = await app.startMatch(t, `on-${type}`, [PERSON, PERSON]);
    for (const step of [1, 2]) {
      await doubleClick(page, frameOf(page).getByText('go'));
      assert.equal((await app.view(page)).step, step);
    }
  });
}

test('a piece and its target make a move even if they count as a double tap', async (t) => {
  const page = await app.startMatch(t, 'skirmish', [PERSON, PERSON]);
  const tapBoth = async (piece, target) => {
    await piece.click();
    await target.hover();
    await secondClick(page);
  };
  await tapBoth(frameOf(page).locator('#e2'), frameOf(page).locator('#e3'));
  await drawn(page, 1);
  await press(page, 'Use the standard board');
  await tapBoth(cell(page, 'e,7'), cell(page, 'e,6'));
  await inferred(page, 2);
});

test('the board, the move menu, Take back and Rematch act once', async (t) => {
  const page = await app.startMatch(t, 'connectfour', [PERSON, PERSON]);
  const sent = changesOf(page);
  for (const pause of [0, PAUSE_MS]) {
    await doubleClick(page, page.locator('.space.target').first(), pause);
    await doubleClick(page, buttonOf(page, 'Move'), pause);
    await doubleClick(page, buttonOf(page, 'Take back'), pause);
  }
  assert.equal((await app.view(page)).step, 2);
  await buttonOf(page, 'Move').focus();
  for (let count = 0; count < 3; count++) {
    await page.keyboard.down('Enter');
    await page.waitForTimeout(PAUSE_MS / 2);
  }
  await page.keyboard.up('Enter');
  await doubleClick(page, buttonOf(page, 'Resign'));
  await doubleClick(page, buttonOf(page, 'Rematch'), 0);
  assert.deepEqual(sent, ['moves', 'moves', 'take-back', 'moves', 'moves', 'take-back', 'moves', 'resign', 'rematch']);
});

test('a move is not sent again while it is in flight', async (t) => {
  const page = await app.startMatch(t, 'styledfour', [PERSON, PERSON]);
  const sent = changesOf(page);
  const release = await hold(page, '**/moves');
  await frameOf(page).locator('#column-1').click();
  await frameOf(page).locator('#column-2').click();
  await press(page, 'Move');
  release();
  await drawn(page, 1);
  assert.deepEqual(sent, ['moves']);
});

test('Play makes one match, however slow the answer and the next page, and works again after Back', async (t) => {
  const browser = await launch({ cachesPages: true });
  const page = await app.open(t, 'games/tictactoe', { browser });
  t.after(() => browser.close());
  const newest = async () => (await app.api('matches')).matches[0]?.id ?? 0;
  const before = await newest();
  const releaseAnswer = await hold(page, '**/api/matches');
  const releasePage = await hold(page, `${app.url}matches/*`);
  await drawn(page, 0);
  await page.evaluate(() => window.addEventListener('pageshow', ({ persisted }) => persisted && fetch('/api/games?restored')));
  await multiClick(buttonOf(page, 'Play'));
  await page.mouse.down();
  await page.mouse.up();
  const navigation = page.waitForRequest(`${app.url}matches/*`);
  releaseAnswer();
  await navigation;
  await page.mouse.down();
  await page.mouse.up();
  await page.waitForTimeout(PAUSE_MS);
  releasePage();
  await says(page, 'x to move');
  assert.equal(await newest(), before + 1);

  // The driver loses track of a page that Firefox restores from its cache, so the page reports that itself.
  await Promise.all([page.waitForRequest('**/games?restored'), goBack(page)]);
  await page.mouse.down();
  await page.mouse.up();
  await page.waitForURL(`${app.url}matches/${before + 2}`);
});

test('a tournament is started and paused once', async (t) => {
  const page = await app.open(t, 'tournaments');
  const sent = changesOf(page);
  await page.getByLabel('Name', { exact: true }).fill('Once');
  await page.getByLabel('Tic-tac-toe', { exact: true }).check();
  await fillNumber(page.getByLabel('Rounds'), '1000');
  await doubleClick(page, buttonOf(page, 'Start'), 0);
  await doubleClick(page, buttonOf(page, 'Pause'));
  await says(page, 'Paused');
  assert.deepEqual(sent, ['tournaments', 'pause']);
});

test('the editor saves and undoes once', async (t) => {
  const page = await app.open(t, 'editor');
  for (const [step, name] of ['1,1', '4,4'].entries()) {
    await inferred(page, step);
    await cell(page, name).click();
  }
  await inferred(page, 2);
  await Promise.all([page.waitForResponse('**/picture'), page.getByLabel('Name').fill('once')]);
  const sent = changesOf(page);
  await doubleClick(page, buttonOf(page, 'Save'));
  await doubleClick(page, buttonOf(page, 'Undo'));
  await inferred(page, 1);
  assert.deepEqual(sent, ['once', 'position']);
});

test('every click on the replay’s stepper counts, and a trace is imported once', async (t) => {
  const page = await app.startMatch(t, 'styledfour', [PERSON, PERSON]);
  for (const step of [0, 1, 2, 3]) await clickAt(page, step, '#column-1');
  await press(page, 'Resign');
  await says(page, 'Game over');
  const trace = await (await fetch(`${app.url}api${new URL(page.url()).pathname}/trace`)).text();
  await page.goto(`${page.url()}/replay`);
  await multiClick(buttonOf(page, 'Previous step'), 3);
  await says(page, 'Step 1 of 4');

  await page.goto(`${app.url}matches?game=styledfour`);
  const sent = changesOf(page);
  const release = await hold(page, '**/traces');
  const file = { name: 'trace.json', mimeType: 'application/json', buffer: Buffer.from(trace) };
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), multiClick(buttonOf(page, 'Import a trace…'))]);
  await chooser.setFiles(file);
  await page.locator('input[type=file]').setInputFiles(file);
  release();
  await page.waitForURL(/replay/);
  assert.deepEqual(sent, ['traces']);
});
