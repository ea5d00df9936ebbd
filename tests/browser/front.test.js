// The front page, and a game's page with its variants.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { App, FRIEND, PERSON, PHONE, buttonOf, drawn, hold, isInView, multiClick, openTab, press, rematch, says, screenshot, stopsSaying } from './harness.js';
import { mark } from './moves.js';

const RULES = 'role(p) init(control(p)) legal(go) legal(stay) go :: done stay :: done terminal :- done goal(p,100)';
const MANY = 120;
const app = await App.start({
  ...Object.fromEntries(Array.from({ length: MANY }, (_, place) => [`games/own${place}/rules.hrf`, RULES])),
  'games/a-broken/rules.hrf': 'role(',
  'games/a-broken/description.md': '---\ntitle: <b>Broken</b>\n---\n',
});
after(() => app.stop());
const { games } = await app.api('games');
const cardOf = (page, name) => page.locator(`.game[data-game="${name}"]`);
const namesShown = (page) => page.locator('.game:visible').evaluateAll((cards) => cards.map((card) => card.dataset.game));
const choose = (page, name, label) => page.getByRole('combobox', { name }).selectOption({ label });
const pictureOf = (card) => card.locator('.preview > :not(.initial)');
const addressOf = (page) => page.evaluate(() => location.pathname + location.search);
const NO_PICTURE = { allowed: /422/ };

/** Has each game's picture be that of tic-tac-toe, which spares the server. `answer` may hold one up, or give a refusal. */
async function withStockPictures(page, answer = () => {}) {
  const json = await app.api('games/tictactoe/preview');
  await page.route('**/preview', async (route) => route.fulfill(await answer(/games\/(.*)\/preview/.exec(route.request().url())[1]) ?? { json }));
  await page.goto(app.url);
}

test('the founding games come first, then the other shipped ones, then one’s own, with pictures', async (t) => {
  const page = await app.open(t);
  for (const name of ['skirmish', 'leafymcfairface', 'wuzifei']) await pictureOf(cardOf(page, name)).waitFor();
  const names = await namesShown(page);
  const shipped = games.filter((game) => game.shipped).map((game) => game.name);
  assert.deepEqual(names.slice(0, 3), ['skirmish', 'leafymcfairface', 'wuzifei']);
  assert.deepEqual(names.slice(0, shipped.length).sort(), shipped.sort());
  assert.deepEqual(names.slice(shipped.length, shipped.length + 4), ['a-broken', 'own0', 'own1', 'own2']);
  await cardOf(page, 'wuzifei').getByRole('link', { name: 'Wuzifei' }).click();
  await says(page, 'New match');
});

test('pictures are fetched only near the window, three at a time, and again after a refusal', async (t) => {
  const page = await app.open(t, 'leaderboard', { allowed: /429/ });
  const [asked, waiting] = [[], []];
  let isHeld = true;
  await withStockPictures(page, async (name) => {
    asked.push(name);
    if (isHeld) await new Promise((resolve) => waiting.push(resolve));
    return name === `own${MANY - 1}` && asked.indexOf(name) === asked.length - 1 ? { status: 429, json: { error: 'too many requests' } } : undefined;
  });
  while (asked.length < 3) await page.evaluate(() => new Promise(requestAnimationFrame));
  await cardOf(page, `own${MANY - 1}`).scrollIntoViewIfNeeded();
  assert.ok(await isInView(cardOf(page, `own${MANY - 1}`).locator('h3')));
  assert.equal(asked.length, 3);
  isHeld = false;
  waiting.forEach((release) => release());
  await pictureOf(cardOf(page, `own${MANY - 1}`)).waitFor();
  assert.equal(asked.filter((name) => name === `own${MANY - 1}`).length, 2);
  assert.ok(!asked.includes('own50') && asked.length < 35, `${asked}`);
});

test('search and filters narrow the games, and are kept in the address', async (t) => {
  const page = await app.open(t, 'leaderboard');
  await withStockPictures(page);
  await choose(page, 'Players', 'Two players');
  await choose(page, 'Luck', 'Dice');
  await choose(page, 'Length', 'Up to 5 min');
  assert.equal(await addressOf(page), '/?players=2&luck=dice&length=short');
  await page.reload();
  await says(page, `1 of ${games.length} games`);
  assert.deepEqual(await namesShown(page), ['pig']);
  await page.getByRole('searchbox').fill('four connect');
  await says(page, 'No game fits');
  await press(page, 'Show all');
  assert.deepEqual([await addressOf(page), (await namesShown(page)).length], ['/', games.length]);
  await page.goto(`${app.url}?search=FOUR+connect&luck=nonsense`);
  await says(page, 'Choose a game');
  assert.deepEqual(await namesShown(page), ['connectfour']);
});

test('Play starts one match, against the computer or alone, and says why it cannot', async (t) => {
  const page = await app.open(t, '?search=tic-tac-toe');
  await multiClick(buttonOf(page, 'Play Tic-tac-toe'));
  await page.waitForURL(/matches/);
  const { seats } = await app.view(page);
  assert.deepEqual([seats.x.kind, seats.o.kind], ['person', 'computer']);
  assert.equal((await app.api('matches?game=tictactoe')).matches.length, 1);
  await page.goto(`${app.url}?players=1`);
  await cardOf(page, 'pegsolitaire').getByRole('button').click();
  await page.waitForURL(/matches/);
  assert.deepEqual(Object.values((await app.view(page)).seats), [{ kind: 'person' }]);

  const other = await app.open(t, '?search=broken', NO_PICTURE);
  await press(other, 'Play <b>Broken</b>');
  await says(other, 'This game cannot be played');
});

test('this browser’s unfinished matches are offered, and nobody else’s', async (t) => {
  const host = await app.startMatch(t, 'tictactoe', [PERSON, FRIEND]);
  const friend = await app.open(t, await host.locator('.invitations input').inputValue());
  const address = host.url();
  await mark(host, 0, '2-2');
  await drawn(friend, 1);
  for (const [page, turn] of [[host, 'Waiting for o'], [friend, 'Your move']]) {
    await page.goto(`${app.url}?search=wuzifei`);
    await pictureOf(page.locator('.unfinished')).waitFor();
    assert.deepEqual(await page.locator('.unfinished .about > *').allInnerTexts(), ['Tic-tac-toe', 'With a friend', turn]);
  }
  await screenshot(friend, 'front-unfinished');

  // As if the data folder had been replaced, and another match had this number now.
  const stranger = await app.open(t, 'leaderboard');
  await stranger.evaluate((id) => localStorage.setItem(`series:${id}`, '{"own":["stale"],"invitations":[]}'), address.split('/').at(-1));
  await stranger.goto(`${app.url}?search=wuzifei`);
  await says(stranger, 'Choose a game');
  await stopsSaying(stranger, 'Carry on playing');

  await friend.locator('.unfinished a').click();
  await press(friend, 'Resign');
  await says(friend, 'Game over');
  await host.reload();
  await says(host, 'Choose a game');
  assert.equal(await host.locator('.unfinished li').count(), 0);
  await rematch(friend);
  await host.reload();
  assert.equal(await host.locator('.unfinished a').evaluate((node) => node.href), friend.url());
});

test('a variant is chosen on the game’s page, and its name works everywhere after that', async (t) => {
  const page = await app.open(t, 'games/go');
  const hasPoints = (count) => page.waitForFunction((wanted) => document.querySelectorAll('.space[data-space^="at("]').length === wanted, count);
  await hasPoints(81);
  await page.locator('.setup select').nth(1).selectOption({ label: PERSON });
  await choose(page, 'Variant', '7x7');
  await hasPoints(49);
  assert.equal(await page.locator('.setup select').nth(1).inputValue(), PERSON);
  assert.equal(await addressOf(page), '/games/go?variant=7x7');
  await page.getByRole('tab', { name: 'Board' }).click();
  assert.match(await page.locator('.code:visible').innerText(), /grid\(/);
  await page.reload();
  await hasPoints(49);
  await page.locator('.setup select').nth(1).selectOption({ label: PERSON });
  await press(page, 'Play');
  await page.waitForURL(/matches/);
  await says(page, 'Go (7x7)');
  await press(page, 'Resign');
  await rematch(page);
  await hasPoints(49);
  await page.getByRole('link', { name: /^Replay/ }).click();
  await page.getByText('Play on from here').click();
  await press(page, 'Play');
  await page.waitForURL(/matches\/\d+$/);
  assert.equal((await app.view(page)).game, 'go:7x7');
  await page.getByRole('link', { name: 'Rules and new match' }).click();
  await hasPoints(49);
  await page.locator('main').getByRole('link', { name: 'Matches' }).click();
  await says(page, 'go:7x7 #');
  assert.equal(await page.getByRole('link', { name: /^go:7x7 #/ }).count(), 3);
  await page.goto(`${app.url}editor/go:7x7`);
  assert.equal(await page.getByLabel('Name').inputValue(), 'my-go');
  assert.match(await (await openTab(page, 'Description')).inputValue(), /variant 7x7/);
});

test('Play takes the variant that is chosen, though its board has yet to come, and a wrong one is named', async (t) => {
  const page = await app.open(t, 'games/hex:huge');
  await says(page, 'There is no variant called huge');
  await page.locator('.setup select').nth(1).selectOption({ label: PERSON });
  await hold(page, '**/api/games/hex%3A5x5');
  await choose(page, 'Variant', '5x5');
  await press(page, 'Play');
  await page.waitForURL(/matches/);
  assert.equal((await app.view(page)).game, 'hex:5x5');
});

test('a tournament may have a variant', async (t) => {
  const page = await app.open(t, 'tournaments');
  await page.getByRole('textbox', { name: 'Name', exact: true }).fill('Small');
  await page.getByLabel('Hex (5x5)').check();
  await page.getByRole('textbox', { name: 'Players' }).fill('random\nuct:playouts=2');
  await press(page, 'Start');
  await says(page, /hex:5x5 #\d+/);
});

test('on a phone the invitation is on the first screen, until the friend has moved', async (t) => {
  const host = await app.startMatch(t, 'tictactoe', [FRIEND, PERSON], { viewport: PHONE });
  const [invitation, board] = [host.locator('.invitations input'), host.locator('.board')];
  const isAboveBoard = async () => (await invitation.boundingBox()).y < (await board.boundingBox()).y;
  await drawn(host, 0);
  assert.ok(await isInView(invitation) && await isAboveBoard());
  await screenshot(host, 'invite-phone');
  await mark(await app.open(t, await invitation.inputValue()), 0, '1-1');
  await drawn(host, 1);
  assert.ok(!await isAboveBoard());
});
