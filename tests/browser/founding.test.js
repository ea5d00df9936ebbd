// The founding games, played by hand through their stylesheets.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { App, PHONE, SHARED, cell, drag, drawn, frameOf, picker, playOut, screenshot, words } from './harness.js';

const PEOPLE = ['A person here', 'A person here'];
const published = { skip: !existsSync(SHARED) && 'needs ../shared' };
const seed = (file) => readFileSync(join(SHARED, 'seeds', file));
const app = await App.start(published.skip ? {} : Object.fromEntries(['skirmish', 'leafymcfairface'].flatMap((name) => [
  [`games/published-${name}/rules.hrf`, seed(`${name}.hrf`)],
  [`games/published-${name}/style.js`, seed(`${name}.js`)],
])));
after(() => app.stop());

/** The squares that a Skirmish move leaves and reaches, as `['e', '2']`. */
function squaresOf(move, view) {
  const [piece, ...target] = move.match(/^\w+\((.*),cell\((\w),(\w)\)\)$/).slice(1);
  return [words(view.state.find((fact) => fact.startsWith('location') && fact.endsWith(`,${piece})`))).slice(2, 4), target];
}

test('Skirmish is played by drags and by pairs of clicks, and shows both scores', async (t) => {
  const page = await app.startMatch(t, 'skirmish', PEOPLE);
  const end = await playOut(app, page, picker(1), async (move, view) => {
    const [from, to] = squaresOf(move, view).map((square) => frameOf(page).locator(`#${square.join('')}`));
    if (view.step % 3 > 0) return drag(page, from, to);
    await from.click();
    if (view.step === 12) await screenshot(page, 'skirmish');
    await to.click();
  });
  assert.equal(end.step, 34);
  assert.match(await frameOf(page).locator('.scores').innerText(), new RegExp(`White ${end.goals.white}[^]*Black ${end.goals.black}`));
});

test('Wuzifei is played by clicks, and asks which capture to take', async (t) => {
  const page = await app.startMatch(t, 'wuzifei', PEOPLE);
  const pick = picker(2);
  let choices = 0;
  await playOut(app, page, pick, async (move, view) => {
    const [kind, ...at] = words(move);
    const point = (place) => frameOf(page).locator(`#point-${at[place]}-${at[place + 1]}`);
    if (kind === 'move') {
      await point(0).click();
      return point(2).click();
    }
    const options = view.legal[view.waiting[0]];
    assert.equal(await frameOf(page).locator('.caption button').count(), options.length);
    if (choices++ === 0) await screenshot(page, 'wuzifei');
    await frameOf(page).locator('.caption button').nth(options.indexOf(move)).click();
  });
  assert.ok(choices > 0, 'no choice of capture came up');
});

test('Leafy McFairface is played by clicking leaves, on a phone', async (t) => {
  const page = await app.startMatch(t, 'leafymcfairface', PEOPLE, { viewport: PHONE });
  await playOut(app, page, picker(3), (move) => frameOf(page).locator(`#cell-${words(move).slice(1).join('-')}`).click());
  await screenshot(page, 'leafy-phone');
});

test('Connect Four is played by clicking anywhere in a column', async (t) => {
  const page = await app.startMatch(t, 'connectfour', PEOPLE);
  await playOut(app, page, picker(4), (move, { step }) => cell(page, `${words(move)[1]},${step % 6 + 1}`).click());
  await screenshot(page, 'connectfour');
});

test('the computer answers a move', async (t) => {
  const page = await app.startMatch(t, 'tictactoe', []);
  await drawn(page, 0);
  await cell(page, '1,1').click();
  await drawn(page, 2);
  assert.deepEqual((await app.view(page)).waiting, ['x']);
});

test("a game's page has its four texts", async (t) => {
  const page = await app.open(t);
  await page.getByRole('link', { name: /^Wuzifei/ }).waitFor();
  await screenshot(page, 'games');
  await page.getByRole('link', { name: /^Wuzifei/ }).click();
  for (const [name, text] of [['Rulesheet', 'role(white)'], ['Stylesheet', 'renderstate'], ['Ownership', 'MIT'], ['Description', 'stone']]) {
    await page.getByRole('tab', { name }).click();
    assert.ok((await page.getByRole('tabpanel').innerText()).includes(text), name);
  }
  await screenshot(page, 'game');
});

for (const name of ['skirmish', 'leafymcfairface']) {
  test(`the published stylesheet of ${name} draws a whole match`, published, async (t) => {
    const page = await app.startMatch(t, `published-${name}`, PEOPLE);
    await playOut(app, page, picker(5), async (move, view) => {
      if (view.step === 8) await screenshot(page, `published-${name}`);
      await page.getByLabel('Legal moves').selectOption(move);
      await page.getByRole('button', { name: 'Move', exact: true }).click();
    });
    assert.ok(await frameOf(page).locator('td').count() >= 64);
  });
}
