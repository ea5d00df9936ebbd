// The editor's Board tab.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, test } from 'node:test';
import { App, answerDialogs, drawn, openTab, press, says, screenshot, sheet } from './harness.js';

const BOARD = `grid(squares,lettered(span(1,4)),span(1,4))
click(claim(X,Y),[at(X,Y)])
notation(claim(X,Y),["take ",at(X,Y)])
`;
const app = await App.start();
after(() => app.stop());
const open = (page, files) => page.locator('input[multiple]').setInputFiles(
  Object.entries(files).map(([name, content]) => ({ name, mimeType: 'application/octet-stream', buffer: Buffer.from(content) })));
const offers = (page, text) => page.locator('.move-menu option', { hasText: text }).waitFor({ state: 'attached' });

test('the guess fills the tab, and replaces a board file only after asking', async (t) => {
  const page = await app.open(t, 'editor');
  const board = await openTab(page, 'Board');
  await board.fill('');
  const questions = answerDialogs(page, false);
  await press(page, 'Fill in the automatic guess');
  await page.locator('.board-tab .keyword', { hasText: 'grid' }).waitFor();
  await says(page, 'No faults found by reading');
  await drawn(page, 0);
  await screenshot(page, 'editor-board');
  assert.deepEqual(questions, []);
  await board.fill(BOARD);
  await Promise.all([page.waitForEvent('dialog'), press(page, 'Fill in the automatic guess')]);
  assert.equal(await board.inputValue(), BOARD);
});

test('a board file is drawn, kept through a reload, saved, downloaded and opened again', async (t) => {
  const page = await app.open(t, 'editor');
  await (await openTab(page, 'Board')).fill(BOARD);
  await offers(page, 'take a1 · claim(1,1)');
  await page.reload();
  assert.equal(await (await openTab(page, 'Board')).inputValue(), BOARD);
  await press(page, 'Save');
  await says(page, 'Saved as version 1');
  assert.equal((await app.api('games/mygame')).texts.board.trim(), BOARD.trim());
  const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Download')]);

  const other = await app.open(t, 'editor');
  await open(other, { 'mygame.zip': readFileSync(await download.path()) });
  await offers(other, 'take a1');
  for (const [name, word] of [['board.hrf', 'grab'], ['mygame.board.hrf', 'seize']]) {
    await open(other, { [name]: BOARD.replace('take', word) });
    await offers(other, `${word} a1`);
  }
  assert.ok(await sheet(other, 'Board').isVisible());
});

test('faults of the board file and of a variant lead to their lines', async (t) => {
  const page = await app.open(t, 'editor');
  const goesTo = async (place, tab, line) => {
    await openTab(page, 'Rulesheet');
    await press(page, place);
    const caretLine = await sheet(page, tab).evaluate((area) => document.activeElement === area && area.value.slice(0, area.selectionStart).split('\n').length);
    assert.equal(caretLine, line);
    assert.equal(await page.locator('.lines .error:visible').count(), 1);
  };
  await (await openTab(page, 'Board')).fill(`${BOARD}piece(at(1,1),unicorn,red)\n`);
  await goesTo('Board, line 4', 'Board', 4);
  await sheet(page, 'Board').fill(BOARD);
  await says(page, 'No faults found');
  await (await openTab(page, 'Description')).fill('---\ntitle: Mine\nvariant big: size(((\n---\n');
  await goesTo('Description, line 3', 'Description', 3);
});
