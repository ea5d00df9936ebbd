// Lists of matches, their filters, and a replay's analysis.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { App, LAPTOP, answerDialogs, bodySent, buttonOf, fillNumber, hold, isInView, multiClick, press, says, screenshot } from './harness.js';

const app = await App.start();
after(() => app.stop());
const { id } = await app.api('tournaments', { name: 'Many', games: ['tictactoe'], players: ['random', 'uct:playouts=2'], rounds: 60, play_clock: 60 });
while (!(await app.api(`tournaments/${id}`)).conclusion) await new Promise((resolve) => setTimeout(resolve, 100));
const links = (page) => page.getByRole('link', { name: /^tictactoe #/ });

test('“Older matches” adds one page however often it is pressed, and a live list stays live', async (t) => {
  const page = await app.open(t, 'leaderboard');
  // The tournament seems to be running, with its newest match yet to come.
  const [details, { matches: [newest] }] = [await app.api(`tournaments/${id}`), await app.api(`matches?tournament=${id}`)];
  const earlier = await app.api(`matches?tournament=${id}&before=${newest.id}`);
  let isLastPlayed = false;
  await page.route(`**/api/tournaments/${id}`, (route) => route.fulfill({ json: isLastPlayed ? details : { ...details, matches: 119, running: true, conclusion: null } }));
  await page.route(`**/api/matches?tournament=${id}`, (route) => (isLastPlayed ? route.continue() : route.fulfill({ json: earlier })));
  await page.goto(`${app.url}tournaments/${id}`);
  const release = await hold(page, /before=/);
  await multiClick(buttonOf(page, 'Older matches'));
  await press(page, 'Older matches');
  release();
  await links(page).nth(99).waitFor();
  const from = (first) => Array.from({ length: 100 }, (_, place) => `tictactoe #${first - place}`);
  assert.deepEqual(await links(page).allInnerTexts(), from(newest.id - 1));
  isLastPlayed = true;
  await says(page, `tictactoe #${newest.id}`);
  assert.deepEqual(await links(page).allInnerTexts(), from(newest.id));
});

test('filters are kept in the address', async (t) => {
  const page = await app.open(t, 'matches');
  const menu = (name) => page.getByRole('combobox', { name });
  await menu('Show').selectOption('Under way');
  for (const [path, search] of [[null, '?open=true&game=tictactoe'], ['leaderboard', '?game=tictactoe'], [`tournaments/${id}`, '?game=tictactoe']]) {
    if (path) await page.goto(app.url + path);
    await menu('Game').selectOption('tictactoe');
    assert.equal(await page.evaluate(() => location.search), search);
    await page.reload();
    assert.equal(await menu('Game').inputValue(), 'tictactoe');
    if (!path) assert.equal(await menu('Show').inputValue(), 'true');
  }
});

test('a cell of the cross table leads to its matches, which can be narrowed by result', async (t) => {
  const page = await app.open(t, `tournaments/${id}`);
  await page.locator('.cross tr', { hasText: 'random' }).getByRole('link').click();
  await page.waitForURL(/\/matches\?/);
  await page.getByRole('combobox', { name: 'Result' }).selectOption('Draw');
  await page.waitForURL(/result=draw/);
  await page.reload();
  assert.equal(await page.getByRole('searchbox', { name: 'Player' }).inputValue(), 'random');
  assert.equal(await page.getByRole('searchbox', { name: 'Opponent' }).inputValue(), 'uct:playouts=2');
  await screenshot(page, 'matches-filtered');
  const { matches } = await app.api(`matches?tournament=${id}&player=random&result=draw`);
  assert.deepEqual(await links(page).allInnerTexts(), matches.map((match) => `tictactoe #${match.id}`));
  await page.getByRole('searchbox', { name: 'Player' }).fill('nobody');
  await says(page, 'No match fits.');
});

test('a tournament with openings is started from the form, and deleted only after a yes', async (t) => {
  const page = await app.open(t, 'tournaments');
  await page.getByRole('textbox', { name: 'Name', exact: true }).fill('Brief');
  await page.locator('input[value=tictactoe]').check();
  await page.getByRole('textbox', { name: 'Players' }).fill('random\nuct:playouts=2');
  await fillNumber(page.getByRole('spinbutton', { name: 'Random opening steps' }), '2');
  assert.equal(JSON.parse(await bodySent(page, 'Brief', () => press(page, 'Start'))).openings, 2);
  const names = async () => (await app.api('tournaments')).tournaments.map(({ name }) => name).sort();
  answerDialogs(page, false);
  await press(page, 'Delete');
  assert.deepEqual(await names(), ['Brief', 'Many']);
  answerDialogs(page, true);
  await press(page, 'Delete');
  await page.waitForURL(/tournaments$/);
  assert.deepEqual(await names(), ['Many']);
});

/** The replay of a match of 30 steps, in which only the 16th move is poor. */
async function openReplay(t, fails) {
  const rulesheet = `role(r) init(control(r)) init(at(0)) legal(good) legal(poor) goal(r,100) terminal :- at(30)
    ${['good', 'poor'].map((move) => `${move} :: at(N) & evaluate(plus(N,1),M) ==> ~at(N) & at(M)`).join('\n')}`;
  await app.api('games/walk', { rulesheet }, 'PUT');
  const { match, keys } = await app.api('matches', { game: 'walk', seats: { r: { kind: 'person' } } });
  for (let step = 0; step < 30; step++) await app.api(`matches/${match.id}/moves`, { key: keys.r, step, move: step === 15 ? 'poor' : 'good' });
  const page = await app.open(t, 'leaderboard', { viewport: LAPTOP, allowed: /500/ });
  await page.route('**/analysis?*', (route) => {
    const step = Number(/steps\/(\d+)/.exec(route.request().url())[1]);
    const value = step > 15 ? 40 : 100;
    const moves = ['good', 'poor'].map((move) => ({ role: 'r', move, name: move, value, share: 0.5, proved: true }));
    return route.fulfill(fails(step) ? { status: 500, json: { error: 'it broke' } } : { json: { goals: { r: value }, proved: true, moves: step < 30 ? moves : [], line: [], notation: [] } });
  });
  await page.goto(`${app.url}matches/${match.id}/replay`);
  return page;
}

test('a replay opens with its marked moves in view', async (t) => {
  const page = await openReplay(t, () => false);
  await says(page, 'Analysed for');
  await screenshot(page, 'replay-marked');
  assert.equal(await page.locator('.marked').innerText(), '16. poor loses 60; better was good');
  assert.ok(await isInView(page.locator('.marked')));
  assert.ok(await isInView(page.locator('.history li').nth(15)));
  await press(page, '16. poor');
  await says(page, 'Step 16 of 30');
});

test('a replay’s analysis goes on past requests that fail', async (t) => {
  const once = new Set([2, 30]);
  let isBroken = true;
  const page = await openReplay(t, (step) => once.delete(step) || (isBroken && step === 5));
  await says(page, '1 of 31 positions could not be analysed: it broke');
  isBroken = false;
  await press(page, 'Try again');
  await says(page, 'Analysed for');
});
