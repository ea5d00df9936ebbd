// Moves by their names: typed, listed, and analysed.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { App, PERSON, drawn, hold, press, says, screenshot } from './harness.js';
import { matchAfter } from './moves.js';

/** A turn is a throw of chance's and two steps. */
const RELAY = `role(ann) role(bob) role(random) other(ann,bob) other(bob,ann) init(control(random)) init(turn(ann)) init(count(0))
  legal(fall(1)) :- control(random)
  legal(first(N)) :- ~control(random) & ~halfway & member(N,[1,2])
  legal(second(N)) :- halfway & member(N,[1,2])
  fall(N) :: turn(R) ==> ~control(random) & control(R)
  first(N) :: halfway
  second(N) :: turn(R) & other(R,O) & count(C) & evaluate(plus(C,1),D) ==> ~halfway & ~control(R) & control(random) & ~turn(R) & turn(O) & ~count(C) & count(D)
  terminal :- count(4) goal(ann,50) goal(bob,50)`;
const app = await App.start({ 'games/relay/rules.hrf': RELAY });
after(() => app.stop());
const searchOf = (page) => page.getByLabel('Search the moves');
const roundsOf = (page) => page.locator('.round:not(.heading)').evaluateAll((rounds) =>
  rounds.map((round) => [...round.querySelectorAll('.turn')].map((turn) => `${turn.ariaLabel}: ${[...turn.children].map((step) => step.textContent).join(', ')}`)));

async function type(page, text) {
  await searchOf(page).fill(text);
  await page.keyboard.press('Enter');
}

test('a move is typed by its name, its squares or its term, and listed by its name', async (t) => {
  const page = await app.startMatch(t, 'chess', [PERSON, PERSON]);
  await drawn(page, 0);
  assert.ok((await page.getByLabel('Legal moves').locator('option').allTextContents()).includes('Nf3'));
  await type(page, 'Ke2');
  await says(page, 'Ke2 is not legal here');
  await type(page, 'N');
  await says(page, '4 moves fit');
  for (const [step, text] of ['e2-e4', 'f6', 'nc3', 'move(g7, g5)', 'Qh5#'].entries()) {
    await type(page, text);
    await drawn(page, step + 1);
  }
  await says(page, 'Game over: white wins');
  const rounds = [['white: e4', 'black: f6'], ['white: Nc3', 'black: g5'], ['white: Qh5#']];
  assert.deepEqual(await roundsOf(page), rounds);
  await press(page, 'Take back');
  await drawn(page, 4);
  assert.deepEqual(await roundsOf(page), rounds.slice(0, 2));
});

test('a name that is typed before the names have come is played when they do, and the focus stays for the next', async (t) => {
  const match = await matchAfter(app, 'chess');
  const page = await app.open(t, 'leaderboard');
  const release = await hold(page, '**/picture');
  await page.goto(`${app.url}matches/${match.id}#key=${match.keys.white}`);
  await type(page, 'Nf3');
  release();
  await says(page, 'black to move');
  match.view = await app.view(page);
  await match.play('move(d7,d5)');
  await drawn(page, 2);
  await page.keyboard.type('d4\n');
  await drawn(page, 3);
  assert.deepEqual(await roundsOf(page), [['white: Nf3', 'black: d5'], ['white: d4']]);
});

test('the board is turned for the second player, in the match and in its replay', async (t) => {
  const match = await matchAfter(app, 'chess');
  for (const [role, isTurned] of [['white', false], ['black', true]]) {
    const page = await app.open(t, `matches/${match.id}#key=${match.keys[role]}`);
    await page.route('**/analysis?*', () => {});
    for (const path of ['', '/replay']) {
      if (path) await page.goto(`${app.url}matches/${match.id}${path}`);
      await drawn(page, 0);
      const [first, last] = await Promise.all(['first', 'last'].map((end) => page.locator('.space')[end]().boundingBox()));
      assert.equal(first.y > last.y, isTurned, `${role}${path}`);
    }
  }
});

test('the steps of a turn stand together, with the throw that opens it', async (t) => {
  const match = await matchAfter(app, 'relay', ['first(1)', 'second(2)', 'first(2)', 'second(1)']);
  const page = await app.open(t, `matches/${match.id}`);
  await says(page, 'ann to move');
  assert.deepEqual(await roundsOf(page), [['ann: fall 1, first 1, second 2', 'bob: fall 1, first 2, second 1'], ['ann: fall 1']]);
  assert.equal(await page.locator('.history .chance').count(), 3);
});

test('a roll that a player asked for stays in that player’s turn', async (t) => {
  let match;
  // A lucky run of rolls wins outright, and ends the match with a forced hold.
  do {
    match = await matchAfter(app, 'pig');
    while (!match.view.over && !match.view.history.some((moves) => 'blue' in moves)) await match.play('roll');
  } while (match.view.over);
  const page = await app.open(t, `matches/${match.id}`);
  await page.locator('.history li').nth(match.view.step - 1).waitFor();
  assert.equal(await page.locator('.turn > .chance:first-child').count(), 0);
  assert.equal(await page.locator('.turn > :last-child:not(.chance)').count(), 0);
});

test('a replay’s analysis has names, and is drawn on the board', async (t) => {
  const match = await matchAfter(app, 'tictactoe', ['mark(1,1)', 'mark(2,1)', 'mark(1,2)', 'mark(2,2)', 'mark(1,3)']);
  const page = await app.open(t, 'leaderboard');
  const release = await hold(page, '**/analysis?*');
  await page.goto(`${app.url}matches/${match.id}/replay#4`);
  await drawn(page, 4);
  assert.equal(await page.locator('.picture [data-advised]').count(), 0);
  release();
  await says(page, 'Expected line: c1');
  assert.deepEqual(await page.locator('tbody tr').first().locator('td').allInnerTexts(), ['c1', '100.0, proved']);
  await page.locator('.picture [data-advised]').first().waitFor({ state: 'attached' });
  await screenshot(page, 'replay-advice');
  assert.doesNotMatch(await page.locator('main').innerText(), /mark\(/);
});

test('the editor shows a move’s name with its term, and explains a move by its name', async (t) => {
  const page = await app.open(t, 'editor/tictactoe');
  await drawn(page, 0);
  assert.equal(await page.getByLabel('Legal moves').locator('option').first().textContent(), 'a1 · mark(1,1)');
  await type(page, 'b2');
  await drawn(page, 1);
  await page.getByLabel('A move to explain').fill('c1');
  await press(page, 'Why?');
  await says(page, 'legal(mark(1,3)) holds');
});

test('with a board file the raw percepts are folded away, and the cover keeps no names', async (t) => {
  const page = await app.startMatch(t, 'phantomtictactoe', [PERSON, PERSON]);
  await page.getByRole('button', { name: /show my view/ }).click();
  await drawn(page, 0);
  assert.ok(await page.getByRole('log').isHidden());
  await page.getByText(/^What \w+ perceived/).click();
  await page.getByRole('log').waitFor();
  await type(page, 'b2');
  await page.getByRole('button', { name: /show my view/ }).waitFor();
  assert.doesNotMatch(await page.locator('main').textContent(), /b2/);
  assert.equal(await searchOf(page).inputValue(), '');
});
