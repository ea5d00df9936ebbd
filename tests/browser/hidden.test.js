// Each person, and each spectator, gets only their own view.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { App, FRIEND, OFFLINE, PERSON, PHONE, buttonOf, cell, drawn, frameOf, inferred, multiClick, press, rematch, says, screenshot } from './harness.js';
import { HIDDEN_GAMES, cardOf, create } from './secrets.js';
import { openTapped } from './traffic.js';

const app = await App.start(HIDDEN_GAMES);
after(() => app.stop());
const logOf = (page) => page.getByRole('log').innerText();
const historyOf = (page) => page.locator('.history li').allInnerTexts();
const choose = (page, move) => page.locator('.choices').getByRole('button', { name: move }).click();

test('two friends play Kuhn poker while a third watches, and none of them receives another’s card', async (t) => {
  const [first, second, watcher] = [await openTapped(app, t, OFFLINE), await openTapped(app, t, { ...OFFLINE, viewport: PHONE }), await openTapped(app, t, OFFLINE)];
  const pages = [first.page, second.page, watcher.page];
  const [{ opening, texts }, sample] = [await app.api('games/kuhn'), await app.api('games/kuhn/sample')];
  await first.page.goto(`${app.url}games/kuhn`);
  await first.page.locator('.setup select').nth(1).selectOption({ label: FRIEND });
  assert.deepEqual(await first.page.locator('.setup .field span').allTextContents(), ['first', 'second', 'Clock']);
  await press(first.page, 'Play');
  const invitation = await first.page.locator('.invitations input').inputValue();
  await second.page.goto(invitation);
  await watcher.page.goto(first.page.url());
  for (const page of pages) await inferred(page, 1);
  await says(watcher.page, 'A spectator’s view');
  await says(second.page, 'This is what second knows');
  assert.equal(await first.page.getByRole('button', { name: /Hint|Take back|Cover/ }).count(), 0);

  await multiClick(first.page.locator('.choices').getByRole('button', { name: 'pass' }));
  await inferred(second.page, 2);
  await second.page.reload();
  await inferred(second.page, 2);
  await app.kill();
  for (const page of pages) await says(page, 'connection to the server is lost');
  await app.restart();
  await choose(second.page, 'bet');
  for (const page of pages) await inferred(page, 3);
  assert.deepEqual(await historyOf(first.page), ['unseen', 'pass', 'bet']);
  for (const [place, page] of pages.entries()) await screenshot(page, `kuhn-${place}`);
  const logs = [await logOf(first.page), await logOf(second.page)];
  const secrets = [cardOf('second'), cardOf('first'), cardOf('first', 'second')];
  for (const [place, page] of pages.entries()) {
    assert.doesNotMatch(await page.content(), secrets[place]);
    await page.getByRole('link', { name: 'Replay', exact: true }).click();
    await inferred(page, 3);
    await press(page, 'Previous step');
    await inferred(page, 2);
    assert.doesNotMatch(await page.content(), secrets[place]);
    await page.getByRole('link', { name: 'The match' }).click();
    await says(page, 'first to move');
  }

  await choose(first.page, 'bet');
  for (const page of pages) await says(page, 'Game over');
  const { history } = await app.view(watcher.page);
  const cards = history[0].random.match(/\d/g);
  assert.match(logs[0], new RegExp(`holds\\(first,${cards[0]}\\)`));
  assert.match(logs[1], new RegExp(`holds\\(second,${cards[1]}\\)`));
  for (const page of pages) assert.deepEqual(await historyOf(page), [`deal ${cards}`, 'pass', 'bet', 'bet']);
  await screenshot(first.page, 'kuhn-over');

  for (const [place, { traffic }] of [first, second, watcher].entries()) {
    const received = traffic.filter((entry) => entry.received && entry.url.includes('/api/'));
    const early = received.slice(0, received.findIndex((entry) => JSON.parse(entry.received).over));
    assert.ok(early.filter(({ url }) => url.endsWith('/live')).length >= 3);
    for (const { url, received: text } of early) {
      // The sample, the opening and the rules name cards, but just as they did before the deal.
      if (url.endsWith('/sample')) assert.deepEqual(JSON.parse(text).facts, sample.facts);
      else if (url.endsWith('/games/kuhn/picture')) assert.deepEqual(JSON.parse(text).picture.facts, opening.state);
      else assert.doesNotMatch(text.replace(JSON.stringify(opening), '').replace(JSON.stringify(texts), ''), secrets[place], url);
      assert.doesNotMatch(text, /"seed":\d/, url);
    }
    // The same search does find a person's own card.
    assert.equal(early.some(({ url, received: text }) => url.endsWith('/live') && secrets[2].test(text)), place < 2);
  }
  const friendsKey = new URL(invitation).hash.slice('#key='.length);
  assert.deepEqual(first.traffic.filter(({ url, sent }) => sent?.includes(friendsKey) && !url.endsWith('/seats')), []);
});

test('against the computer, a stylesheet draws one’s own view, with hints, in two tabs, and in a rematch', async (t) => {
  const page = await app.startMatch(t, 'cards', [PERSON, 'Computer: easy']);
  const secondTab = await page.context().newPage();
  await secondTab.goto(page.url());
  await drawn(secondTab, 1);
  await page.bringToFront();
  await drawn(page, 1);
  assert.equal(await frameOf(page).locator('#viewer').innerText(), 'first');
  assert.match(await frameOf(page).locator('#cards').innerText(), /^holds\(first,\d\)$/);
  assert.deepEqual(await page.locator('.seats .role').allTextContents(), ['first', 'second']);
  await press(page, 'Hint');
  await says(page, /^Try (pass|bet)/);
  await frameOf(page).locator('#bet').click();
  await drawn(page, 3);
  assert.equal(await frameOf(page).locator('#viewer').innerText(), 'everybody');
  assert.equal(await buttonOf(page, 'Take back').count(), 0);
  await says(secondTab, 'Game over');
  await rematch(page);
  await says(page, 'second to move');
  await drawn(page, 2);
  assert.match(await frameOf(page).locator('#cards').innerText(), /^holds\(second,\d\)$/);
});

test('in KIF the automatic board has the facts that are certain, and marks the other cells as unknown', async (t) => {
  const hider = await app.startMatch(t, 'buried', [PERSON, FRIEND]);
  const seeker = await app.open(t, await hider.locator('.invitations input').inputValue());
  const watcher = await app.open(t, hider.url());
  await says(seeker, 'Waiting for the others');
  await says(watcher, 'The match is under way');
  await cell(hider, '2,3').click();
  await inferred(seeker, 1);
  assert.equal(await seeker.locator('.piece[data-look=unknown]').count(), 9);
  await cell(seeker, '1,1').click();
  for (const page of [hider, seeker, watcher]) await inferred(page, 2);
  assert.match(await cell(seeker, '1,1').getAttribute('aria-label'), /empty/);
  assert.match(await cell(seeker, '2,3').getAttribute('aria-label'), /unknown/);
  assert.match(await cell(hider, '2,3').getAttribute('aria-label'), /coin/);
  assert.match(await logOf(seeker), /^Step 2\s+miss\(1,1\)$/);
  assert.doesNotMatch(await hider.content(), /dig[( ]\d/);
  assert.doesNotMatch(await watcher.content(), /(dig|bury)[( ]\d/);
  await screenshot(seeker, 'buried');
  await screenshot(watcher, 'buried-watcher');
  await cell(seeker, '2,3').click();
  await says(watcher, 'Game over: seeker wins');
  assert.match(await cell(watcher, '2,3').getAttribute('aria-label'), /coin/);
});

test('in Epilog the automatic board draws percepts on the grid of the facts', async (t) => {
  const page = await app.startMatch(t, 'fog', [PERSON, 'Computer: beginner']);
  await cell(page, '1,2').click();
  await inferred(page, 2);
  assert.equal(await page.locator('.piece').count(), 1);
  assert.match(await cell(page, '1,2').getAttribute('aria-label'), /red/);
  assert.deepEqual(await historyOf(page), ['lay 2,1', 'unseen']);
});

test('facts that were estimated come with a note, and the warnings of a new match are shown as text', async (t) => {
  const page = await app.open(t, 'games/buried');
  // The page is given what only a far larger game would bring about.
  await page.addInitScript(() => {
    const { parse } = JSON;
    const { json } = Response.prototype;
    const doctored = (answer) => {
      if (answer?.viewpoint) answer.viewpoint.exact = false;
      if (answer?.creator_key) answer.warnings = ['<b>mind</b> the gap'];
      return answer;
    };
    JSON.parse = (text) => doctored(parse(text));
    Response.prototype.json = function () { return json.call(this).then(doctored); };
  });
  await page.reload();
  await press(page, 'Play');
  await says(page, 'estimated from a sample');
  assert.deepEqual(await page.locator('.warnings li').allTextContents(), ['<b>mind</b> the gap']);
  await screenshot(page, 'estimated');
});

test('until the end, a replay has no analysis, trace, other view or new start', async (t) => {
  const { id, keys } = await create(app, 'kuhn', ['first', 'second']);
  const page = await app.open(t, `matches/${id}#key=${keys.first}`);
  await inferred(page, 1);
  await page.goto(`${app.url}matches/${id}/replay?role=second`);
  await says(page, 'come when the match is over');
  await says(page, 'This is what first knows');
  assert.equal(await page.getByText(/Export the trace|Play on from here|The truth/).filter({ visible: true }).count(), 0);
  await screenshot(page, 'replay-under-way');
});

test('a finished match is replayed from the truth and from each role’s view', async (t) => {
  const { id, keys } = await create(app, 'kuhn', ['first', 'second']);
  for (const [place, move] of ['pass', 'bet', 'pass'].entries()) {
    await app.api(`matches/${id}/moves`, { key: place === 1 ? keys.second : keys.first, step: place + 1, move });
  }
  const page = await app.open(t, `matches/${id}/replay#2`);
  const facts = () => page.locator('.facts').innerText();
  await says(page, 'Analysed for');
  assert.match(await facts(), /first, \d\s+second, \d/);
  assert.deepEqual(await page.locator('.key').allTextContents(), ['first', 'second']);
  await screenshot(page, 'replay-truth');
  await press(page, 'first');
  await multiClick(buttonOf(page, 'second'));
  await says(page, 'from what second knew');
  for (const isReloaded of [false, true]) {
    if (isReloaded) await page.reload();
    await says(page, 'This is what second knows');
    await inferred(page, 2);
    assert.doesNotMatch(await page.content(), cardOf('first'));
    assert.match(await logOf(page), /holds\(second,\d\)/);
  }
  await says(page, 'Analysed for');
  await screenshot(page, 'replay-role');
  await page.keyboard.press('Home');
  await inferred(page, 0);
  assert.equal(await logOf(page), '');
  await page.keyboard.press('ArrowRight');
  await press(page, 'The truth');
  await page.locator('.facts', { hasText: /first, \d/ }).waitFor();
  assert.equal(new URL(page.url()).search, '');
  await page.getByText('Play on from here').click();
  await press(page, 'Play');
  await says(page, 'first to move');
  await says(page, 'This is what first knows');
});

test('the editor shows each role’s view, and keeps it while the rules change', async (t) => {
  const page = await app.open(t, 'editor/kuhn');
  const facts = page.locator('.facts');
  await press(page, 'deal 1,3');
  await inferred(page, 1);
  await press(page, 'second');
  await says(page, 'This is what second knows');
  assert.match(await facts.innerText(), /holds\s+second, 3$/);
  assert.match(await page.locator('.percepts').innerText(), /second perceives\s+holds\(second,3\)/);
  await screenshot(page, 'editor-view');
  await press(page, 'Move');
  await inferred(page, 2);
  const rules = page.getByRole('textbox', { name: 'Rulesheet' });
  await rules.fill(`${await rules.inputValue()}sees(second,peek(C)) :- holds(first,C)\n`);
  await page.locator('.percepts', { hasText: 'peek(1)' }).waitFor();
  await press(page, 'Random match');
  await says(page, /the game is over. Goals: first \d+, second \d+\.$/);
  await press(page, 'The truth');
  await facts.filter({ hasText: 'bets' }).waitFor();
  await rules.fill((await rules.inputValue()).replace('information(hidden)', ''));
  await buttonOf(page, 'The truth').waitFor({ state: 'hidden' });
});

test('a tournament with a hidden game withholds its seed until it ends', async (t) => {
  const start = (name, rounds) => app.api('tournaments', { name, games: ['kuhn'], players: ['random', { name: 'other', player: 'random' }], rounds });
  const long = await start('Long', 100_000);
  const page = await app.open(t, `tournaments/${long.id}`);
  await says(page, 'the seed is withheld');
  await press(page, 'Pause');
  await says(page, 'Paused');
  const short = await start('Short', 2);
  await page.goto(`${app.url}tournaments/${short.id}`);
  await says(page, /; seed \d+$/);
  await says(page, /^(first|second) .*wins/);
});
