// Writing a game in the editor.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { App, ROOT, SHARED, drawn, frameOf, inferred, playOnBoard, press, says, screenshot, sheet } from './harness.js';

const app = await App.start();
after(() => app.stop());

test('faults show while typing, and those of play lead to their position', async (t) => {
  const page = await app.open(t, 'editor');
  await says(page, 'No faults found by reading');
  const text = await sheet(page).inputValue();
  await sheet(page).fill(text.replace('~touches', '~tuoches'));
  await says(page, 'did you mean `touches/3`?');
  assert.ok(await page.locator('.lines .warning .variable').count() > 0);
  await screenshot(page, 'editor-fault');
  await sheet(page).fill(text.replace('terminal :- ~legal(_)', 'terminal :- ~cell(_,_,blank)'));
  await press(page, 'Check');
  await says(page, 'the game can get stuck');
  await press(page, 'Show it on the board');
  await says(page, /Step \d+: the game is over/);
  await page.reload();
  await says(page, 'these are your last changes');
  assert.match(await sheet(page).inputValue(), /~cell\(_,_,blank\)/);
});

test('the live board answers queries, and says why a move is legal or not', async (t) => {
  const page = await app.open(t, 'editor');
  for (const [step, name] of ['1,1', '4,4'].entries()) {
    await drawn(page, step);
    await playOnBoard(page, `claim(${name})`);
  }
  await drawn(page, 2);
  await page.getByLabel('Query').fill('touches(X,Y,red)');
  await press(page, 'Query');
  await says(page, /touches\(1,2,red\)\s+touches\(2,1,red\)/);
  await page.getByLabel('A move to explain').fill('claim(1,2)');
  await press(page, 'Why?');
  await says(page, '~touches(1,2,red) does not hold');
  await says(page, 'cell(1,1,red) holds');
  await screenshot(page, 'editor');
  await page.getByLabel('A move to explain').fill('claim(2,2)');
  await press(page, 'Why?');
  await says(page, 'legal(claim(2,2)) holds');
});

test("the guide's game is written, checked, playtested, saved twice, downloaded and played", async (t) => {
  const guide = readFileSync(join(ROOT, 'docs/writing-games.md'), 'utf8');
  const blocks = (language) => [...guide.matchAll(new RegExp(`\`\`\`${language}\n([^]*?)\`\`\``, 'g'))].map((found) => found[1]).join('\n');
  const page = await app.open(t, 'editor', { allowed: /409/ });
  await page.getByLabel('Name').fill('tictactoe');
  await press(page, 'Save');
  await page.waitForTimeout(800);
  await says(page, 'is a shipped game');
  await page.getByLabel('Name').fill('domineering');
  await sheet(page).fill(blocks('prolog'));
  await press(page, 'Check');
  await says(page, /No faults found in/);
  await press(page, 'Save');
  await says(page, 'Saved as version 1');
  await page.getByRole('tab', { name: 'Stylesheet' }).click();
  await sheet(page, 'Stylesheet').fill(blocks('js'));
  await frameOf(page).locator('td').first().waitFor();
  await press(page, 'Save');
  await says(page, 'Saved as version 2');
  await press(page, 'Playtest');
  await says(page, 'Download the report');
  await screenshot(page, 'editor-playtest');
  const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Download')]);
  assert.match(readFileSync(await download.path(), 'latin1'), /^PK[^]*domineering\/rules.hrf[^]*domineering\/style.js/);
  await page.getByRole('link', { name: 'Play it' }).click();
  await press(page, 'Play');
  await page.waitForURL(/matches/);
  await frameOf(page).locator('td').first().click();
  await drawn(page, 2);

  await page.goto(`${app.url}editor/domineering`);
  await page.getByLabel('Saved versions').selectOption({ index: 2 });
  await inferred(page, 0);
});

test('a random match shows a stylesheet that fails only at the end, and a missing image is named', async (t) => {
  const page = await app.open(t, 'editor');
  await page.getByRole('tab', { name: 'Stylesheet' }).click();
  await sheet(page, 'Stylesheet').fill(`function renderstate(state) {
    if (findterminalp(state, library)) throw new Error('at the end');
    return Object.assign(new Image(), { src: '../library/mine/lost.png' }) }`);
  await says(page, 'there is no image `mine/lost.png`');
  await drawn(page, 0);
  await press(page, 'Random match');
  await says(page, /The stylesheet failed.*at the end/);
});

for (const name of ['skirmish', 'leafymcfairface']) {
  test(`the saved page of ${name} opens and draws`, { skip: !existsSync(SHARED) && 'needs ../shared' }, async (t) => {
    const page = await app.open(t, 'editor');
    await page.locator('input[type=file][multiple]').setInputFiles(join(SHARED, `seeds/${name}.page.txt`));
    await says(page, 'had lost its line breaks');
    await frameOf(page).locator('td').nth(63).waitFor();
    await screenshot(page, `imported-${name}`);
  });
}
