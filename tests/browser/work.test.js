// The editor loses nobody's work.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { App, answerDialogs, bodySent, openTab, press, says, sheet } from './harness.js';

const app = await App.start();
after(() => app.stop());
const { texts: starter } = await app.api('template');

async function anotherTab(context) {
  const page = await context.newPage();
  await page.goto(`${app.url}editor`);
  return page;
}

async function textsOf(page) {
  const texts = [];
  for (const name of ['Rulesheet', 'Description', 'Stylesheet']) texts.push(await (await openTab(page, name)).inputValue());
  return texts;
}

const open = (page, files) => page.locator('input[type=file][multiple]').setInputFiles(
  Object.entries(files).map(([name, content]) => ({ name, mimeType: 'application/octet-stream', buffer: Buffer.from(content) })));

test('each browser tab keeps its own text through a reload, and both outlive their tabs', async (t) => {
  const first = await app.open(t, 'editor');
  const context = first.context();
  await sheet(first).fill('role(first)');
  const second = await anotherTab(context);
  await sheet(second).fill('role(second)');
  await first.waitForFunction(() => ['first', 'second'].every((word) => Object.values(localStorage).join().includes(word)));
  for (const [page, text] of [[first, 'role(first)'], [second, 'role(second)']]) {
    await page.reload();
    assert.equal(await sheet(page).inputValue(), text);
    await page.close();
  }
  const third = await anotherTab(context);
  assert.equal(await sheet(third).inputValue(), 'role(second)');
  for (const text of ['role(first)', 'role(second)']) {
    await third.getByLabel('Unsaved work of other tabs').selectOption({ index: 1 });
    assert.equal(await sheet(third).inputValue(), text);
  }
});

test('unsaved work that the first release kept is restored, until it is dropped', async (t) => {
  const page = await app.open(t, 'leaderboard');
  await page.evaluate((texts) => localStorage.setItem('draft:/editor', JSON.stringify({ name: 'old', texts })), { ...starter, rulesheet: 'role(old)' });
  await page.goto(`${app.url}editor`);
  assert.equal(await sheet(page).inputValue(), 'role(old)');
  await press(page, 'Start again');
  await says(page, 'No faults found');
  assert.equal(await page.evaluate(() => localStorage.length), 0);
});

test('Save asks before it replaces another game, but not its own', async (t) => {
  await app.api('games/taken', { rulesheet: 'role(owner)' }, 'PUT');
  const page = await app.open(t, 'editor');
  await page.getByLabel('Name').fill('taken');
  const refused = answerDialogs(page, false);
  await Promise.all([page.waitForEvent('dialog'), press(page, 'Save')]);
  assert.deepEqual(refused, ['There is already a game called taken. Replace it with this one?']);
  assert.equal((await app.api('games/taken')).texts.rulesheet, 'role(owner)');
  const accepted = answerDialogs(page, true);
  for (const version of [2, 3]) {
    await sheet(page).fill(`role(v${version})`);
    await press(page, 'Save');
    await says(page, `Saved as version ${version}`);
  }
  assert.equal(accepted.length, 1);
});

test('each of the editor’s tabs keeps its own undo and scroll position', async (t) => {
  const page = await app.open(t, 'editor');
  const long = `${starter.rulesheet}% more\n`;
  await sheet(page).fill(long);
  await page.keyboard.type('abc');
  const frame = page.locator('.code:visible');
  await frame.evaluate((node) => { node.scrollTop = 100; });
  await (await openTab(page, 'Stylesheet')).pressSequentially('//x');
  await openTab(page, 'Rulesheet');
  assert.equal(await frame.evaluate((node) => node.scrollTop), 100);
  await sheet(page).press('Control+z');
  assert.deepEqual(await textsOf(page), [long, starter.description, '//x']);
  await (await openTab(page, 'Rulesheet')).press('Control+Shift+z');
  assert.equal(await sheet(page).inputValue(), `${long}abc`);
});

test('each opened file lands in its own tab, and leaves the others alone', async (t) => {
  const page = await app.open(t, 'editor');
  const opens = (files) => bodySent(page, Object.values(files)[0], () => open(page, files));
  const style = 'function renderstate() { return String(1) }';
  await opens({ 'style.js': style });
  await opens({ 'rules.hrf': 'role(one)' });
  assert.deepEqual(await textsOf(page), ['role(one)', starter.description, style]);
  assert.equal(await page.getByLabel('Name').inputValue(), 'mygame');
  await opens({ 'rules.hrf': 'role(two)', 'description.md': Buffer.from('\ufeffCafé', 'utf16le'), 'style.js': `${style};` });
  assert.deepEqual(await textsOf(page), ['role(two)', 'Café', `${style};`]);
});

test('binary files, and two for one tab, are refused and change nothing', async (t) => {
  const page = await app.open(t, 'editor', { allowed: /422/ });
  const zip = await (await fetch(`${app.url}api/games/tictactoe/folder.zip`)).arrayBuffer();
  for (const [files, reason] of [
    [{ 'game.zip': zip.slice(0, 200) }, 'cannot unpack game.zip'],
    [{ 'style.js': '// fine', 'photo.hrf': [0xff, 0xd8, 0xff, 0xe0, 0, 0x10, 0x4a, 0x46] }, 'photo.hrf is not a text file'],
    [{ 'a.hrf': 'role(a)', 'b.kif': '(role b)' }, 'a.hrf and b.kif would each be the rulesheet'],
  ]) {
    await open(page, files);
    await says(page, reason);
  }
  assert.deepEqual(await textsOf(page), [starter.rulesheet, starter.description, '']);
});
