// Whole games go into and out of the editor, and saved ones are renamed and deleted.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { App, answerDialogs, chooseFolder, frameOf, openTab, press, says, sheet } from './harness.js';

const RULES = 'role(p) init(control(p)) legal(go) go :: done terminal :- done goal(p,100)';
const STYLE = `function renderstate() { return Object.assign(document.createElement('img'), { src: '../library/dots/big/dot.svg' }) }`;
const picture = (width) => `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="9"/>`;

const app = await App.start({
  'games/dots/rules.hrf': RULES,
  'games/dots/style.js': STYLE,
  'games/dots/description.md': 'Dots.',
  'games/dots/big/dot.svg': picture(33),
});
after(() => app.stop());
const download = async (game) => Buffer.from(await (await fetch(`${app.url}api/games/${game}/folder.zip`)).arrayBuffer());
const zip = await download('dots');
rmSync(join(app.data, 'games/dots'), { recursive: true });

const open = (page, name, buffer) => page.locator('input[multiple]').setInputFiles({ name, mimeType: 'application/octet-stream', buffer: Buffer.from(buffer) });
const kept = (path) => readFileSync(join(app.data, 'library', path), 'utf8');

async function textsOf(page) {
  const texts = [await page.getByLabel('Name').inputValue()];
  for (const name of ['Rulesheet', 'Description', 'Stylesheet']) texts.push((await (await openTab(page, name)).inputValue()).trim());
  return texts;
}

test('a downloaded game opens with its texts and its images', async (t) => {
  const page = await app.open(t, 'editor');
  await open(page, 'dots (1).zip', zip);
  await says(page, 'The image is at ../library/dots/big/dot.svg');
  assert.deepEqual(await textsOf(page), ['dots', RULES, 'Dots.', STYLE]);
  assert.equal(await frameOf(page).locator('img').evaluate((image) => image.decode().then(() => image.naturalWidth)), 33);

  await app.api('games/copy', { rulesheet: RULES, stylesheet: STYLE }, 'PUT');
  const { files } = await app.api('unzip', { path: 'copy.zip', content: (await download('copy')).toString('base64') });
  assert.deepEqual(files.map(({ path }) => path), ['copy/rules.hrf', 'copy/description.md', 'copy/style.js', 'copy/library/dots/big/dot.svg']);
});

test('a folder opens, also deflated, and an image is replaced only after asking', async (t) => {
  const folder = join(app.data, 'spots');
  mkdirSync(folder);
  const files = { 'rules.hrf': RULES, 'spot.svg': picture(1), 'notes.pdf': '%PDF-', '._rules.hrf': '\0' };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const page = await app.open(t, 'editor', { allowed: /409/ });
  await chooseFolder(page.locator('input[name=folder]'), folder);
  await says(page, '../library/spots/spot.svg');
  assert.deepEqual(await textsOf(page), ['spots', RULES, '', '']);

  writeFileSync(join(folder, 'spot.svg'), picture(2));
  execFileSync('python3', ['-m', 'zipfile', '-c', 'spots.zip', 'spots'], { cwd: app.data });
  const questions = answerDialogs(page, false);
  await open(page, 'spots.zip', readFileSync(join(app.data, 'spots.zip')));
  await says(page, 'The images were left out');
  assert.deepEqual([questions.length, kept('spots/spot.svg')], [1, picture(1)]);
  answerDialogs(page, true);
  await open(page, 'spot.svg', picture(3));
  await says(page, 'The image is at');
  assert.equal(kept('spots/spot.svg'), picture(3));
});

test('an image stays within the library', async () => {
  for (const path of ['../out.svg', 'a/../../out.svg', 'a/page.html', 'lone.svg']) {
    await assert.rejects(app.api('images', { images: [{ path, content: '' }] }), /is not FOLDER\/FILE/);
  }
});

test('a saved game is renamed with its versions, and deleted without its matches', async (t) => {
  for (const [name, rulesheet] of [['old', 'role(p)'], ['old', RULES], ['other', RULES]]) await app.api(`games/${name}`, { rulesheet }, 'PUT');
  const { match } = await app.api('matches', { game: 'old', seats: { p: { kind: 'person' } } });
  const page = await app.open(t, 'editor/old', { allowed: /409/ });
  await sheet(page).fill(`${RULES} % more`);
  for (const [name, remark] of [['other', 'already a game called `other`'], ['new', 'Renamed to new']]) {
    page.removeAllListeners('dialog');
    page.once('dialog', (dialog) => dialog.accept(name));
    await press(page, 'Rename…');
    await says(page, remark);
  }
  await assert.rejects(app.api('games/old'), /no game called/);
  assert.equal((await app.api('games/new')).versions.length, 2);
  await page.reload();
  assert.deepEqual([page.url(), await sheet(page).inputValue()], [`${app.url}editor/new`, `${RULES} % more`]);

  answerDialogs(page, true);
  await press(page, 'Delete');
  await says(page, 'new is deleted');
  assert.ok((await app.api('games')).games.every(({ name }) => name !== 'new'));
  await app.kill();
  await app.restart();
  assert.deepEqual((await app.api(`matches/${match.id}`)).history, [{ p: 'go' }]);
});
