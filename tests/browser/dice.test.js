// Chance, and the dice that show it.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { App, PERSON, PHONE, inferred, multiClick, playOnBoard, press, says, screenshot, testGame } from './harness.js';

/** Each throw has two dice. `more` is added to the rules. */
const throws = (functor, more = '') => `(role thrower) (role random) (init (step 0)) (succ 0 1) (succ 1 2) (succ 2 3) (succ 3 4)
  (face 1) (face 2) (face 3) (face 4) (face 5) (face 6) (legal thrower shake) (legal thrower blow)
  (<= (legal random (${functor} ?a ?b)) (face ?a) (face ?b))
  (<= (next (step ?n)) (true (step ?m)) (succ ?m ?n)) (<= terminal (true (step 4))) (goal thrower 100) ${more}`;
/** Each roll is followed by a forced pass. */
const STUCK = `role(solo) role(random) init(control(solo)) init(phase(ready)) terminal :- phase(over) goal(solo,100)
  legal(shake) :- phase(ready)  legal(stop) :- phase(ready)  legal(roll(N)) :- phase(rolling) & member(N,[1,2,3,4,5,6])  legal(pass) :- phase(stuck)
  shake :: ~phase(ready) & phase(rolling) & ~control(solo) & control(random)  stop :: ~phase(ready) & phase(over)
  roll(N) :: ~phase(rolling) & phase(stuck) & ~control(random) & control(solo)  pass :: ~phase(stuck) & phase(ready)`;
const app = await App.start({
  ...testGame('pig.hrf'),
  ...testGame('wager.kif'),
  'games/stuck/rules.hrf': STUCK,
  'games/stuck/board.hrf': 'space(cup,hand,0,0) piece(cup,die,white) click(shake,[cup]) notation(roll(N),["a ",N])',
  'games/pair/rules.kif': throws('outcome'),
  'games/cup/rules.kif': throws('outcome', '(<= (sees thrower (my_die ?a)) (does random (outcome ?a ?b)))'),
  'games/doors/rules.kif': throws('hide').replace('(face 4) (face 5) (face 6)', ''),
});
after(() => app.stop());
const labelsOf = (page) => page.locator('.roll').evaluateAll((rolls) => rolls.map((roll) => roll.getAttribute('aria-label')));

/** From now on, and after a reload, `window.animations` has the name of each that starts. */
async function noteAnimations(page) {
  await page.addInitScript(() => {
    window.animations = [];
    window.addEventListener('animationstart', ({ animationName }) => window.animations.push(animationName));
  });
  await page.reload();
}

async function tumbles(page) {
  await page.waitForTimeout(200);
  return page.evaluate(() => window.animations.filter((name) => name === 'tumble').length);
}

test('a die tumbles, shows its pips, is read out, and lies still after a reload', async (t) => {
  const page = await app.open(t, 'games/pig');
  await noteAnimations(page);
  await page.locator('.setup select').nth(1).selectOption({ label: PERSON });
  await press(page, 'Play');
  await page.waitForURL(/matches/);
  /** A turn's first roll is forced, so one click may bring several. Gives the faces, the newest first. */
  async function settled() {
    const { history, step } = await app.view(page);
    const faces = history.flatMap(({ random }) => random?.match(/\d/) ?? []).toReversed();
    await inferred(page, step);
    await page.locator(`.roll[title^="Step ${step}:"]:not(.rolling)`).waitFor();
    assert.deepEqual(await labelsOf(page), faces.slice(0, 6).map((face) => `Rolled ${face}`));
    return faces;
  }
  const opening = await settled();
  assert.equal(await tumbles(page), Math.min(6, opening.length));
  assert.deepEqual(await page.locator('.seats .role').allTextContents(), ['first', 'second']);
  await Promise.all([page.waitForResponse('**/moves'), multiClick(page.locator('.choices').getByRole('button', { name: 'roll' }))]);
  const faces = await settled();
  assert.ok(await tumbles(page) > Math.min(6, opening.length));
  assert.equal(await page.locator('.die').first().locator('.up .pip').count(), Number(faces[0]));
  assert.equal(await page.locator('.dice [aria-live]').textContent(), `Rolled ${faces[0]}. `);
  await screenshot(page, 'pig');

  await page.reload();
  await settled();
  assert.equal(await page.locator('.dice [aria-live]').textContent(), '');
  await Promise.all([page.waitForResponse('**/take-back'), press(page, 'Take back')]);
  assert.deepEqual(await settled(), opening);
  assert.equal(await tumbles(page), 0);
});

test('with reduced motion the dice only appear, and a replay rolls them again step by step', async (t) => {
  const page = await app.startMatch(t, 'pair', [PERSON], { reducedMotion: 'reduce', viewport: PHONE, colorScheme: 'dark' });
  await noteAnimations(page);
  for (const step of [1, 2, 3, 4]) {
    await press(page, 'shake');
    await inferred(page, step);
  }
  await page.locator('.die').nth(7).waitFor();
  // Firefox's driver may not pass the preference on.
  if (await page.evaluate(() => matchMedia('(prefers-reduced-motion)').matches)) assert.equal(await tumbles(page), 0);
  assert.match((await labelsOf(page))[0], /^Rolled \d and \d$/);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  await screenshot(page, 'pair-phone');

  const replay = await app.open(t, `${page.url()}/replay#1`);
  await noteAnimations(replay);
  await replay.locator('.die').first().waitFor();
  await press(replay, 'Next step');
  await replay.locator('.die').nth(3).waitFor();
  assert.equal(await tumbles(replay), 2);
  assert.deepEqual(await labelsOf(replay), (await labelsOf(page)).slice(2));
});

test('a coin and a choice of three doors are tokens, a no-op is nothing, and chance has no seat or score', async (t) => {
  const page = await app.open(t, 'games/wager');
  await says(page, 'The referee plays chance');
  assert.deepEqual(await page.locator('.setup .field span').allTextContents(), ['gambler', 'Clock']);
  await press(page, 'Play');
  await press(page, 'bet');
  await page.locator('.token').waitFor();
  assert.match((await labelsOf(page)).join(), /^Chance played toss\((heads|tails)\)$/);
  assert.equal(await page.locator('.seats li').count(), 1);
  await page.locator('.rolling').waitFor({ state: 'detached' });
  await screenshot(page, 'wager');
  await page.goto(`${app.url}matches?game=wager`);
  await says(page, /^(a score of \d+|solved)$/);

  const doors = await app.startMatch(t, 'doors', [PERSON]);
  await press(doors, 'shake');
  assert.match(await doors.locator('.token').innerText(), /^hide\(\d,\d\)$/);
});

test('a die that is only perceived rolls for its owner, and for no spectator', async (t) => {
  const page = await app.startMatch(t, 'cup', [PERSON]);
  const watcher = await app.open(t, page.url());
  await press(page, 'shake');
  const face = await page.locator('.die').getAttribute('data-face');
  assert.match(await page.getByRole('log').innerText(), new RegExp(`my_die\\(${face}\\)`));
  await inferred(watcher, 1);
  assert.equal(await watcher.locator('.roll').count(), 0);
});

test('beside a board with dice of its own, the tray only names the rolls, and keeps one that allowed no move', async (t) => {
  const page = await app.startMatch(t, 'stuck', [PERSON]);
  await playOnBoard(page, 'shake');
  await inferred(page, 3);
  await page.locator('.token').waitFor();
  const face = (await app.view(page)).history[1].random.match(/\d/)[0];
  assert.deepEqual(await labelsOf(page), [`Chance played a ${face}, no move`]);
  assert.equal(await page.locator('.tray .die').count(), 0);
  assert.equal(await page.locator('.piece[data-look=die]').count(), 1);
});

test('a playtest says how much is luck', async (t) => {
  const page = await app.open(t, 'editor/pig');
  await inferred(page, 0);
  await press(page, 'Playtest');
  await says(page, /Luck decides about \d+% of random play/);
  await screenshot(page, 'luck');
});
