// Results and scores are worded by the kind of game.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { App, PERSON, press, says, stopsSaying } from './harness.js';
import { matchAfter } from './moves.js';

/** Red sets both goals as often as it likes, and then stops. */
const DUO = `role(red) role(blue) init(control(red)) init(score(50,50)) legal(stop) stop :: done terminal :- done
  pair(10,9) pair(50,50) pair(47,53) pair(100,0) legal(set(R,B)) :- pair(R,B)
  set(R,B) :: score(X,Y) ==> ~score(X,Y) & score(R,B)
  goal(red,R) :- score(R,_) goal(blue,B) :- score(_,B)`;
const SOLO = 'role(p) init(control(p)) legal(end(40)) legal(end(100)) end(N) :: got(N) terminal :- got(_) goal(p,N) :- got(N) goal(p,0) :- ~terminal';
const app = await App.start();
after(() => app.stop());
const save = (name, rulesheet, result) => app.api(`games/${name}`, { rulesheet, description: result ? `---\nresult: ${result}\n---\n` : '' }, 'PUT');
for (const kind of ['duel', 'points', 'scores']) await save(kind, DUO, kind);
await save('unstated', DUO);
await save('puzzle', SOLO, 'puzzle');

const scoresOf = (page) => page.locator('.seats .goal').allTextContents();
const cellsOf = (page, game, id) => page.getByRole('row', { name: `${game} #${id} ` }).getByRole('cell');

test('each kind of game has its own words, in the match, its replay and the list', async (t) => {
  const page = await app.open(t, 'leaderboard');
  await page.route('**/analysis?*', () => {});
  const ended = [];
  for (const [game, moves, result, scores] of [
    ['duel', ['set(100,0)', 'stop'], 'red wins', ['won', 'lost']],
    ['duel', ['stop'], 'a draw', ['drew', 'drew']],
    ['points', ['set(47,53)', 'stop'], 'blue wins 53–47', ['47 points', '53 points']],
    ['points', ['stop'], 'a draw, 50–50', ['50 points', '50 points']],
    ['scores', ['set(10,9)', 'stop'], 'red 10, blue 9', ['10 points', '9 points']],
    ['scores', ['stop'], 'red 50, blue 50', ['50 points', '50 points']],
    ['puzzle', ['end(100)'], 'solved', ['100 points']],
    ['puzzle', ['end(40)'], 'a score of 40', ['40 points']],
    ['unstated', ['set(47,53)', 'stop'], 'blue wins', ['47 points', '53 points']],
    ['unstated', ['set(10,9)', 'stop'], 'red 10, blue 9', ['10 points', '9 points']],
  ]) {
    const { id } = await matchAfter(app, game, moves);
    for (const path of ['', '/replay']) {
      await page.goto(`${app.url}matches/${id}${path}`);
      assert.deepEqual([await page.locator('.status').textContent(), await scoresOf(page)], [`Game over: ${result}`, scores]);
    }
    ended.push({ game, id, result });
  }
  await page.goto(`${app.url}matches`);
  for (const { game, id, result } of ended) assert.equal(await cellsOf(page, game, id).nth(2).innerText(), result);
});

test('a match that was stored without the field goes by the present game', async (t) => {
  await save('older', DUO);
  const { id } = await matchAfter(app, 'older', ['stop']);
  await save('older', DUO, 'scores');
  const page = await app.open(t, `matches/${id}`);
  await says(page, 'Game over: red 50, blue 50');
});

test('a resignation gives no scores, Leafy has no winner, and the list says who was red', async (t) => {
  const page = await app.startMatch(t, 'leafymcfairface', [PERSON, 'Computer: easy']);
  await press(page, 'Resign');
  await says(page, 'Game over: red resigned');
  assert.deepEqual(await scoresOf(page), ['', '']);
  const { id } = await app.view(page);
  const other = await matchAfter(app, 'points');
  await app.api(`matches/${other.id}/resign`, { key: other.keys.red });
  await page.goto(`${app.url}matches`);
  assert.equal(await cellsOf(page, 'leafymcfairface', id).nth(2).innerText(), 'red resigned');
  assert.deepEqual(await cellsOf(page, 'leafymcfairface', id).locator('li').allInnerTexts(), ['red: person', 'blue: computer, easy']);
  assert.equal(await cellsOf(page, 'points', other.id).nth(2).innerText(), 'blue wins');
});

test('goals show during play only once they have moved, and then stay', async (t) => {
  const match = await matchAfter(app, 'points');
  const page = await app.open(t, `matches/${match.id}`);
  await says(page, 'red to move');
  assert.deepEqual(await scoresOf(page), ['', '']);
  await match.play('set(47,53)');
  await says(page, '53 points');
  await match.play('set(50,50)');
  await stopsSaying(page, '53 points');
  await page.reload();
  await says(page, 'red to move');
  assert.deepEqual(await scoresOf(page), ['50 points', '50 points']);

  await page.goto(`${app.url}matches/${(await matchAfter(app, 'duel', ['set(100,0)'])).id}`);
  await says(page, 'red to move');
  assert.deepEqual(await scoresOf(page), ['', '']);
});
