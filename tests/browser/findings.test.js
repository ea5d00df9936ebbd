// What the editor says is true of the texts in it now, and can be seen.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { App, LAPTOP, drawn, hold, isInView, openTab, playOnBoard, press, says, screenshot, sheet, stopsSaying } from './harness.js';

const app = await App.start();
after(() => app.stop());
const { texts: { rulesheet } } = await app.api('template');
const PLAYTEST = { json: { results: { luck: null }, summary: 'All is well.\n'.repeat(15), report: '' } };

async function query(page, text) {
  await page.getByLabel('Query').fill(text);
  await press(page, 'Query');
}

test('a check or a playtest of a text that has changed since is not shown', async (t) => {
  const page = await app.open(t, 'editor');
  await page.route('**/playtest', (route) => route.fulfill(PLAYTEST));
  for (const [label, path] of [['Check', '**/check'], ['Playtest', '**/playtest']]) {
    await sheet(page).fill(rulesheet);
    await says(page, 'No faults found by reading');
    const release = await hold(page, path);
    await Promise.all([page.waitForRequest(path), press(page, label)]);
    await sheet(page).fill(`${rulesheet}(`);
    await says(page, '1 found by reading');
    release();
    await says(page, `Press ${label} again`);
    assert.match(await page.locator('.extent').innerText(), /^1 found by reading/);
    assert.equal(await page.getByText('All is well').count(), 0);
  }
});

test('what Check found stays through Download and a new name', async (t) => {
  const page = await app.open(t, 'editor');
  await sheet(page).fill(rulesheet.replace('terminal :- ~legal(_)', 'terminal :- ~cell(_,_,blank)'));
  await press(page, 'Check');
  await says(page, 'the game can get stuck');
  const found = await page.locator('.extent').innerText();
  await page.getByLabel('Name').fill('other');
  await Promise.all([page.waitForEvent('download'), press(page, 'Download')]);
  assert.equal(await page.locator('.extent').innerText(), found);
});

test('rules that do not parse have no board, answers or playtest, and the position comes back with them', async (t) => {
  const page = await app.open(t, 'editor');
  await page.route('**/playtest', (route) => route.fulfill(PLAYTEST));
  await playOnBoard(page, 'claim(1,1)');
  await drawn(page, 1);
  await press(page, 'Playtest');
  await says(page, 'All is well');
  await sheet(page).fill(`${rulesheet}(`);
  await query(page, 'legal(M)');
  await says(page, 'The rules must be mended first');
  await stopsSaying(page, 'All is well');
  assert.equal(await page.locator('.board').count(), 0);
  assert.equal(await page.locator('.answer').innerText(), '');
  await sheet(page).fill(`${rulesheet}\ntaken(X,Y) :- cell(X,Y,red)`);
  await query(page, 'taken(X,Y)');
  assert.equal(await page.locator('.answer pre').innerText(), 'taken(1,1)');
  await drawn(page, 1);
});

test('Query and the board work after the server restarts', async (t) => {
  const page = await app.open(t, 'editor', { allowed: /404|ERR_/ });
  await drawn(page, 0);
  await app.kill();
  await app.restart();
  await query(page, 'control(R)');
  assert.equal(await page.locator('.answer pre').innerText(), 'control(red)');
  await drawn(page, 0);
  await app.kill();
  await app.restart();
  await playOnBoard(page, 'claim(1,1)');
  await drawn(page, 1);
});

test('results are in view on a laptop', async (t) => {
  const page = await app.open(t, 'editor', { viewport: LAPTOP });
  await page.route('**/playtest', (route) => route.fulfill(PLAYTEST));
  await sheet(page).fill(rulesheet.replace('~touches', '~tuoches'));
  await says(page, 'did you mean');
  await drawn(page, 0);
  await screenshot(page, 'editor-laptop');
  assert.ok(await isInView(page.locator('.notes li').first()));
  await query(page, 'legal(M)');
  assert.ok(await isInView(page.locator('.answer:has(pre)')));
  await press(page, 'Playtest');
  assert.ok(await isInView(page.getByText('All is well')));
});

test('a stylesheet that returns no element, or fails, is a fault with its line', async (t) => {
  const page = await app.open(t, 'editor');
  const stylesheet = await openTab(page, 'Stylesheet');
  for (const [body, note] of [
    ['document.createElement("hr");', /^Stylesheet error: renderstate returned nothing/],
    ['return null;', /^Stylesheet error: renderstate returned null, which is not an element/],
    ['var a;\nvar = 1;', /^Stylesheet, line 3 error: .*SyntaxError/],
    ['\n\nreturn state.no.such;', /^Stylesheet, line 4 error: TypeError/],
    ['if (state) {', /^Stylesheet, line 3 error: .*SyntaxError/],
  ]) {
    await stylesheet.fill(`function renderstate(state) {\n${body}\n}\n`);
    await says(page, '1 found by reading');
    assert.match(await page.locator('.notes li').innerText(), note);
  }
  await says(page, 'The stylesheet failed at line 3');
});
