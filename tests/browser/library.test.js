// Every shipped game, played to its end through its board.
//
// Random matches run to hundreds of moves, so the long middle of a game with nothing hidden goes through the API, with
// the page closed. Real clicks make the opening, the first move of each kind, and the last move.
// A hidden game is played against the computer, all by clicks. In Firefox, each game gets only a few moves.
// GAMES may be a pattern for the names of those to play.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { App, DESKTOP, IS_FIREFOX, PHONE, inferred, picker, playOnBoard, screenshot, words } from './harness.js';

const OPENING_MOVES = 6;
const MOVES_IN_FIREFOX = 3;

const app = await App.start();
after(() => app.stop());

/** Starts a match, and gives the browser the keys of its people. */
async function begin(page, game) {
  const { roles, chance, hidden, texts } = await app.api(`games/${game}`);
  const seatAt = (place) => (hidden && place > 0 ? { kind: 'computer', level: 'beginner' } : { kind: 'person' });
  const seats = Object.fromEntries(roles.filter((role) => role !== chance).map((role, place) => [role, seatAt(place)]));
  const { match, keys } = await app.api('matches', { game, seats });
  if (!page.url().startsWith(app.url)) await page.goto(`${app.url}leaderboard`);
  await page.evaluate(([series, own]) => localStorage.setItem(`series:${series}`, JSON.stringify({ own, invitations: [] })), [match.series, Object.values(keys)]);
  return { id: match.id, keys, hidden, hasStylesheet: texts.stylesheet !== null };
}

/** Opens the match unless it is open, and waits for a step. */
async function look(page, { id, hasStylesheet }, step) {
  if (page.url() !== `${app.url}matches/${id}`) {
    await page.goto(`${app.url}matches/${id}`);
    // A click could miss, since the switch moves when the stylesheet's frame gets its height.
    if (hasStylesheet) await page.locator('.board .switch').press('Enter');
  }
  await inferred(page, step);
}

/** Playwright's own click first waits for several frames, which adds up. */
async function clickOn(page, selector) {
  const point = await page.evaluate((wanted) => {
    const node = document.querySelector(wanted);
    node.scrollIntoView({ block: 'nearest' });
    const { x, y, width, height } = node.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
  }, selector);
  await page.mouse.click(...point);
}

/** The view once a person is to move after this step, or the match is over. */
async function turnAfter({ id, keys }, step) {
  for (const deadline = Date.now() + 40_000; Date.now() < deadline; await new Promise((resolve) => setTimeout(resolve, 20))) {
    const view = await app.api(`matches/${id}/view`, { key: Object.values(keys)[0] });
    if (view.step > step && (view.over || view.waiting.some((role) => role in keys))) return view;
  }
  return assert.fail(`nothing came after step ${step}`);
}

async function photograph(page, match, game, step) {
  if (!process.env.SCREENSHOTS) return;
  await look(page, match, step);
  await page.mouse.move(5, 5);
  for (const [name, viewport, colorScheme] of [['phone', PHONE, 'dark'], ['desktop', DESKTOP, 'light']]) {
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme });
    await screenshot(page, `${game}-${name}`);
  }
}

/** Checks that the server took just that move. */
async function byClicks(page, match, view, role, move) {
  await look(page, match, view.step);
  await playOnBoard(page, move, (selector) => clickOn(page, selector));
  const next = await turnAfter(match, view.step);
  assert.equal(next.history[view.step][role], move);
  return next;
}

async function playThrough(page, { name, minutes }) {
  const [match, pick, kinds] = [await begin(page, name), picker(20_260_101), new Set()];
  const send = (path, role, more) => app.api(`matches/${match.id}/${path}`, { key: match.keys[role], ...more });
  const midGame = Math.min(17, 2 * (minutes ?? 5) + (match.hidden ? -2 : 2));
  let view = await turnAfter(match, -1);
  let count = 0;
  for (; !view.over; count++) {
    if (count === midGame) await photograph(page, match, name, view.step);
    if (IS_FIREFOX && count === MOVES_IN_FIREFOX) return;
    const role = view.waiting.find((each) => each in match.keys);
    const unseen = view.legal[role].filter((move) => !kinds.has(words(move)[0]));
    const move = pick(unseen.length > 0 && count > midGame ? unseen : view.legal[role]);
    if (match.hidden || count < OPENING_MOVES || unseen.includes(move)) {
      kinds.add(words(move)[0]);
      view = await byClicks(page, match, view, role, move);
      continue;
    }
    if (page.url() !== 'about:blank') await page.goto('about:blank');
    view = await send('moves', role, { step: view.step, move });
    // Only now is it known to have been the last.
    if (view.over) view = await byClicks(page, match, await send('take-back', role), role, move);
  }
  if (count <= midGame) await photograph(page, match, name, view.step);
  await inferred(page, view.step);
  await page.getByRole('status').filter({ hasText: 'Game over' }).waitFor();
  assert.equal(view.verdict.ending, 'rules');
  assert.deepEqual(await page.locator('.board .alarm:visible').allTextContents(), []);
  assert.equal(await page.locator('.space.target, .choices button').count(), 0);
}

test('every shipped game is played to its end through its board', async (t) => {
  const games = (await app.api('games')).games.filter(({ shipped }) => shipped);
  assert.ok(games.length >= 30);
  const page = await app.open(t, 'leaderboard', { reducedMotion: 'reduce' });
  for (const game of games.filter(({ name }) => new RegExp(process.env.GAMES ?? '').test(name))) await t.test(game.name, () => playThrough(page, game));
});
