// The renderer: what it draws, and how moves are made on it.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import {
  App, IS_FIREFOX, LAPTOP, PHONE, ROOT, SHARED, buttonOf, cell, drag, drawn, frameOf, hold, inferred, isInView, piecesAt, playOnBoard, press, says, screenshot, space, stopsSaying,
} from './harness.js';

/** Any of these moves may be made three times over. */
const rulesWith = (moves) => `role(solo) init(control(solo)) init(count(0)) terminal :- count(3) goal(solo,100)
  ${moves.map((move) => `legal(${move})  ${move} :: count(N) & plus(N,1,M) ==> ~count(N) & count(M)`).join('\n')}`;
const ROUTES = `grid(squares,span(a,d),[1]) piece(at(a,1),disc,red)
  click(short,[at(a,1),at(b,1)]) click(long,[at(a,1),at(b,1),at(c,1),at(d,1)]) click(either,[at(c,1)]) click(either,[at(d,1)])`;
const LOOKS = `disc disc(12) crown stone peg seed king queen rook bishop knight pawn tiger goat flame star dot cross ring block text(7) die(5) die
  card(10,clubs) card("Q") back unknown image("skirmish/White_King.svg")`.split(/\s+/);
const COLOURS = 'white black grey red orange yellow green teal blue purple pink brown wood'.split(' ');
const SHAPES = 'square light dark hexagon hole point slot pit spike hand'.split(' ');
const GALLERY = `grid(squares,span(1,14),span(1,4)) blocks(7,2) edge(top,red) link(s(point,0),s(point,1)) sign("A sign",11.5,8)
  ${LOOKS.map((look, at) => `piece(at(${at % 14 + 1},${at < 14 ? 1 : 3}),${look},white) piece(at(${at % 14 + 1},${at < 14 ? 2 : 4}),${look},${COLOURS[at % 12 + 1]})`).join('\n')}
  ${SHAPES.flatMap((shape, at) => [1, 3, 20].map((count, row) =>
    `space(s(${shape},${row}),${shape},${shape === 'hand' ? 11.5 : at * 1.1},${5 + row * 1.2},${shape === 'hand' ? 4 : 1},1) pieces(s(${shape},${row}),disc,blue,${count})`)).join('\n')}`;
const guide = readFileSync(join(ROOT, 'docs/writing-games.md'), 'utf8');
const twinBoards = join(SHARED, 'games/kif/connectFourSimultaneous.kif');

const app = await App.start({
  'games/routes/rules.hrf': rulesWith(['short', 'long', 'either', 'rest']),
  'games/routes/board.hrf': ROUTES,
  'games/gallery/rules.hrf': rulesWith(Array.from({ length: 45 }, (_, number) => `say(${number})`)),
  'games/gallery/board.hrf': GALLERY,
  'games/faulty/rules.hrf': rulesWith(['go', 'rest']),
  'games/faulty/board.hrf': 'grid(squares,[a],[1])\npiece(nowhere,disc,red) :- count(1)',
  'games/domineering/rules.hrf': [...guide.matchAll(/```prolog\n([^]*?)```/g)].slice(0, 3).map(([, text]) => text).join('\n'),
  ...(existsSync(twinBoards) && { 'games/twins/rules.kif': readFileSync(twinBoards) }),
});
after(() => app.stop());

const REFUSED = { allowed: /status of (4|5)\d\d|ERR_FAILED/ };
const PROMOTION = ['a2,a4', 'b7,b5', 'a4,b5', 'a7,a6', 'b5,a6', 'c8,b7', 'a6,b7', 'h7,h6'].map((squares) => `move(${squares})`);
const idsOf = (page, selector) => page.locator(selector).evaluateAll((nodes) => nodes.map(({ dataset }) => dataset.space).sort());
const focused = (page) => page.evaluate(() => document.activeElement.dataset.space ?? document.activeElement.dataset.move);
const movesOf = async (page) => (await app.view(page)).history.flatMap(Object.values);

async function centreOf(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
}

/** Waits until a piece, known by its own space, is drawn in this one. */
const restsOn = (page, home, id) => page.waitForFunction(([piece, target]) => {
  const [a, b] = [`.piece[data-at="${piece}"]`, `.space[data-space="${target}"]`].map((selector) => document.querySelector(selector).getBoundingClientRect());
  return a.left >= b.left && a.right <= b.right && a.top >= b.top && a.bottom <= b.bottom;
}, [home, id]);

/** Opens a match between people after `moves`, with the keys of `roles`, or of all. `play` makes a move behind the page's back. */
async function begin(t, game, { moves = [], roles, ...options } = {}) {
  const details = await app.api(`games/${game}`);
  const seats = Object.fromEntries(details.roles.filter((role) => role !== details.chance).map((role) => [role, { kind: 'person' }]));
  const { match, keys } = await app.api('matches', { game, seats });
  let view = match;
  const play = async (move) => {
    view = await app.api(`matches/${view.id}`);
    view = await app.api(`matches/${view.id}/moves`, { key: keys[view.waiting[0]], step: view.step, move });
  };
  for (const move of moves) await play(move);
  const page = await app.open(t, 'leaderboard', options);
  const own = (roles ?? Object.keys(keys)).map((role) => keys[role]);
  await page.evaluate(([item, value]) => localStorage.setItem(item, value), [`series:${view.series}`, JSON.stringify({ own, invitations: [] })]);
  await page.goto(`${app.url}matches/${view.id}`);
  await drawn(page, view.step);
  return { page, play };
}

test('every look and shape is drawn and put into words, and there is a limit to buttons', async (t) => {
  const { page } = await begin(t, 'gallery');
  const sizes = await page.locator('.piece').evaluateAll((pieces) => pieces.map((piece) => [piece.dataset.look, piece.getBoundingClientRect().width]));
  assert.deepEqual(new Set(sizes.filter(([, width]) => width > 4).map(([look]) => look)), new Set(LOOKS.map((look) => look.split('(')[0])));
  assert.equal(await piecesAt(page, 'at(8,3)').locator('.pip').count(), 5);
  assert.equal(await piecesAt(page, 's(pit,2)').count(), 20);
  assert.equal(await piecesAt(page, 's(square,2)').count(), 1);
  assert.deepEqual(await page.locator('.tally').allTextContents().then((counts) => counts.filter((count) => count === '20').length), SHAPES.length);
  const hexagon = await space(page, 's(hexagon,0)').boundingBox();
  assert.ok(Math.abs(hexagon.width - (await cell(page, '1,1').boundingBox()).width) < 1 && hexagon.height > 1.1 * hexagon.width);
  assert.equal(await cell(page, '10,3').getAttribute('aria-label'), '10,3, card 10 of clubs');
  assert.match(await space(page, 's(pit,2)').getAttribute('aria-label'), /, 20 blue discs$/);
  assert.equal(await page.locator('.choices button').count(), 40);
  await says(page, 'and 5 more in the list of moves');
  await screenshot(page, 'gallery');
});

test('a piece shows its targets, is let go by Escape or a second click, and moves by clicks or by a drag', async (t) => {
  const { page } = await begin(t, 'chess', { viewport: LAPTOP });
  assert.ok(await isInView(page.locator('.stage')));
  assert.equal(await cell(page, 'e,2').getAttribute('aria-label'), 'e2, white pawn, playable');
  for (const cancel of [() => page.keyboard.press('Escape'), () => cell(page, 'e,2').click(), () => cell(page, 'h,5').click()]) {
    await cell(page, 'e,2').click();
    assert.deepEqual(await idsOf(page, '.space.target'), ['at(e,3)', 'at(e,4)']);
    assert.equal(await page.locator('.cue').count(), 2);
    await cancel();
    assert.deepEqual(await idsOf(page, '.space.chosen'), []);
  }
  for (const name of ['g,1', 'e,2', 'e,4']) await cell(page, name).click();
  await inferred(page, 1);
  assert.deepEqual(await idsOf(page, '.space.last'), ['at(e,2)', 'at(e,4)']);
  await drag(page, cell(page, 'g,8'), cell(page, 'g,5'));
  await restsOn(page, 'at(g,8)', 'at(g,8)');
  await drag(page, cell(page, 'g,8'), cell(page, 'f,6'));
  await inferred(page, 2);
  assert.deepEqual(await movesOf(page), ['move(e2,e4)', 'move(g8,f6)']);
});

test('a dropped piece waits at its target, and goes back if the move is refused', async (t) => {
  const { page } = await begin(t, 'chess', REFUSED);
  await page.route('**/moves', (route) => route.fulfill({ status: 409, json: { error: 'Not now.' } }));
  const release = await hold(page, '**/moves');
  await drag(page, cell(page, 'e,2'), cell(page, 'e,4'));
  await restsOn(page, 'at(e,2)', 'at(e,4)');
  assert.equal(await page.locator('.space.target').count(), 0);
  release();
  await says(page, 'Not now.');
  await restsOn(page, 'at(e,2)', 'at(e,2)');
  assert.equal(await page.locator('.space.target').count(), 10);
});

test('moves that share a route are chosen by their icons', async (t) => {
  const { page } = await begin(t, 'chess', { moves: PROMOTION, viewport: PHONE });
  await drag(page, cell(page, 'b,7'), cell(page, 'a,8'));
  assert.equal(await page.locator('.chooser button .icon').count(), 4);
  assert.ok(await isInView(page.locator('.chooser')));
  await screenshot(page, 'promotion');
  await page.keyboard.press('Escape');
  await restsOn(page, 'at(b,7)', 'at(b,7)');
  assert.equal(await page.locator('.chooser button').count(), 0);
  await playOnBoard(page, 'promote(b7,a8,knight)');
  await inferred(page, 9);
  assert.equal(await piecesAt(page, 'at(a,8)').getAttribute('data-look'), 'knight');
});

test('a route may be long, be the start of another, or be one of several', async (t) => {
  const { page } = await begin(t, 'routes');
  const offered = () => page.locator('.choices button').allTextContents();
  assert.deepEqual(await offered(), ['rest']);
  for (const name of ['a,1', 'b,1']) await cell(page, name).click();
  assert.deepEqual([await offered(), await idsOf(page, '.space.target')], [['short'], ['at(c,1)']]);
  for (const name of ['c,1', 'd,1']) await cell(page, name).click();
  await inferred(page, 1);
  await playOnBoard(page, 'short');
  await inferred(page, 2);
  await cell(page, 'd,1').click();
  await inferred(page, 3);
  assert.deepEqual(await movesOf(page), ['long', 'short', 'either']);
});

test('the keyboard plays, with one tab stop, and keeps its place from move to move', async (t) => {
  const { page, play } = await begin(t, 'chess', { roles: ['white'] });
  const type = async (keys) => { for (const key of keys.split(' ')) await page.keyboard.press(key); };
  await page.locator('.lead a').last().focus();
  await type('Tab');
  assert.equal(await focused(page), 'at(a,2)');
  await type('ArrowRight Enter ArrowUp ArrowUp Space');
  await inferred(page, 1);
  await play('move(e7,e5)');
  await inferred(page, 2);
  assert.equal(await focused(page), 'at(b,4)');
  assert.deepEqual(await idsOf(page, '.space[tabindex="0"]'), ['at(b,4)']);
  await type('PageDown Enter PageUp Enter');
  await inferred(page, 3);
  assert.deepEqual(await movesOf(page), ['move(b2,b4)', 'move(e7,e5)', 'move(a2,a3)']);
});

test('a button gets the focus back when the turn comes round', async (t) => {
  const { page, play } = await begin(t, 'go', { roles: ['black'] });
  await buttonOf(page, 'pass').focus();
  await page.keyboard.press('Enter');
  await inferred(page, 1);
  await play('play(p(3,3))');
  await inferred(page, 2);
  assert.equal(await focused(page), 'pass');
});

test('a finger drags a piece that can move, and anywhere else scrolls', { skip: IS_FIREFOX && 'its driver has no touch moves' }, async (t) => {
  const { page } = await begin(t, 'chess', { viewport: { width: 390, height: 600 }, hasTouch: true, isMobile: true });
  const session = await page.context().newCDPSession(page);
  async function swipe(from, to) {
    const [a, b] = [await centreOf(cell(page, from)), await centreOf(cell(page, to))];
    await session.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: [a] });
    for (const share of [0.25, 0.5, 0.75, 1]) await session.send('Input.dispatchTouchEvent', { type: 'touchMove', touchPoints: [{ x: a.x, y: a.y + (b.y - a.y) * share }] });
    await session.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
  }
  await swipe('e,2', 'e,4');
  await inferred(page, 1);
  assert.equal(await page.evaluate(() => scrollY), 0);
  for (const name of ['d,7', 'd,5']) await cell(page, name).tap();
  await inferred(page, 2);
  await swipe('a,1', 'a,5');
  await page.waitForFunction(() => scrollY > 0);
});

test('the board is turned for the second player, and by its button', async (t) => {
  const { page } = await begin(t, 'chess', { roles: ['black'] });
  const whiteIsBelow = async () => (await centreOf(cell(page, 'a,1'))).y > (await centreOf(cell(page, 'a,8'))).y;
  assert.equal(await whiteIsBelow(), false);
  const [sign, corner] = [await centreOf(page.locator('.sign.column', { hasText: 'a' })), await centreOf(cell(page, 'a,8'))];
  assert.ok(Math.abs(sign.x - corner.x) < 2 && sign.y > corner.y);
  await press(page, 'Turn the board');
  assert.equal(await whiteIsBelow(), true);
});

test('a piece slides and its victim fades, unless motion is to be reduced', async (t) => {
  for (const reducedMotion of ['no-preference', 'reduce']) {
    const { page, play } = await begin(t, 'chess', { moves: ['move(e2,e4)', 'move(d7,d5)'], reducedMotion });
    // Firefox's driver may not pass the preference on.
    const isReduced = await page.evaluate(() => {
      const { animate } = Element.prototype;
      window.animated = [];
      Element.prototype.animate = function (frames, timing) {
        window.animated.push(`${this.dataset.colour} ${Object.keys(frames)}`);
        return animate.call(this, frames, timing);
      };
      return matchMedia('(prefers-reduced-motion)').matches;
    });
    await play('move(e4,d5)');
    await inferred(page, 3);
    assert.deepEqual(await page.evaluate(() => window.animated), isReduced ? [] : ['white transform', 'black opacity']);
    await page.locator('.leaving').waitFor({ state: 'detached' });
  }
});

test('a hint and an analysis are drawn on the board', async (t) => {
  const { page } = await begin(t, 'chess', { moves: ['move(e2,e4)'] });
  await press(page, 'Hint');
  const hinted = await page.locator('.pointer.hinted').getAttribute('data-advised');
  assert.equal(await page.locator('.space.hint').count(), 2);
  await screenshot(page, 'hint');
  await playOnBoard(page, hinted);
  await inferred(page, 2);
  assert.equal(await page.locator('.pointer').count(), 0);
  await page.goto(`${page.url()}/replay#1`);
  await page.locator('.pointer.best').waitFor();
  await screenshot(page, 'advice');
});

for (const [game, marked] of [['skirmish', 2], ['wuzifei', 2], ['leafymcfairface', 1]]) {
  test(`the stylesheet of ${game} shows the hint`, async (t) => {
    const { page } = await begin(t, game);
    await press(page, 'Hint');
    await frameOf(page).locator('.hint').first().waitFor();
    assert.equal(await frameOf(page).locator('.hint').count(), marked);
  });
}

test('a message does not move the board, and counters follow the position', async (t) => {
  const { page, play } = await begin(t, 'draughts', { viewport: PHONE });
  const before = await page.locator('.stage').boundingBox();
  for (const move of ['move(11,15)', 'move(22,18)']) await play(move);
  await says(page, 'A capture is compulsory');
  assert.deepEqual(await page.locator('.stage').boundingBox(), before);
  await playOnBoard(page, 'jump(15,22)');
  await page.locator('.counters li', { hasText: 'white pieces 11' }).waitFor();
});

test('a picture that comes late is not drawn, and no move is taken from a position that has passed', async (t) => {
  const { page, play } = await begin(t, 'tictactoe');
  await page.evaluate(() => {
    const plain = window.fetch.bind(window);
    window.fetch = async (url, options) => {
      if (!url.endsWith('/picture')) return plain(url, options);
      window.fetch = plain;
      const drawing = await (await plain(url, options)).json();
      await new Promise((resolve) => { window.release = resolve; });
      return { ok: true, json: async () => drawing };
    };
  });
  await play('mark(1,1)');
  await page.waitForFunction(() => window.release);
  assert.equal(await page.locator('.space.target, .picture[data-step]').count(), 0);
  await play('mark(2,2)');
  await inferred(page, 2);
  // All that follows from the reply is done before the next task.
  await page.evaluate(() => new Promise((resolve) => { window.release(); setTimeout(resolve); }));
  assert.deepEqual([await page.locator('.piece').count(), await page.locator('.space.target').count()], [2, 7]);
});

test('a picture that does not come is asked for again, or else a button is offered', async (t) => {
  const { page, play } = await begin(t, 'tictactoe', REFUSED);
  let status = 503;
  await page.route('**/picture', (route) => (status ? route.fulfill({ status, json: { error: 'No luck.' } }) : route.fallback()));
  await play('mark(1,1)');
  await says(page, 'could not be drawn');
  status = null;
  await inferred(page, 1);
  await stopsSaying(page, 'could not be drawn');
  status = 500;
  await play('mark(2,2)');
  await says(page, 'The position could not be drawn. No luck.');
  status = null;
  await press(page, 'Try again');
  await inferred(page, 2);
});

test('a board that fails gives way to the automatic one, and says why', async (t) => {
  const { page } = await begin(t, 'faulty');
  await press(page, 'go');
  await says(page, /so this is the automatic board.*there is no space `nowhere`/);
  assert.match(await page.locator('.facts').innerText(), /count\s+1/);
  await press(page, 'go');
  await stopsSaying(page, 'nowhere');
});

test('the automatic board takes the two cells of a domino in either order', async (t) => {
  const { page } = await begin(t, 'domineering');
  for (const [step, names] of [['1,1', '1,2'], ['4,3', '3,3'], ['5,5', '5,4']].entries()) {
    for (const name of names) await cell(page, name).click();
    await inferred(page, step + 1);
  }
  assert.deepEqual(await movesOf(page), ['lay(1,1,2,1)', 'lay(3,3,3,4)', 'lay(4,5,5,5)']);
});

test('the automatic board keeps two boards apart', { skip: !existsSync(twinBoards) && 'needs ../shared' }, async (t) => {
  const { page } = await begin(t, 'twins');
  for (const step of [0, 1]) {
    const { waiting, legal } = await app.view(page);
    for (const role of waiting) await playOnBoard(page, legal[role][step]);
    await inferred(page, step + 1);
  }
  const boxes = await page.locator('.space').evaluateAll((nodes) => nodes.map((node) => ({ grid: node.dataset.space.split(',')[0], ...node.getBoundingClientRect().toJSON() })));
  const [left, right, ...others] = [...new Set(boxes.map(({ grid }) => grid))].map((name) => boxes.filter(({ grid }) => grid === name));
  assert.deepEqual([left.length, others], [right.length, []]);
  assert.ok(Math.max(...left.map((box) => box.right)) < Math.min(...right.map((box) => box.left)));
  await screenshot(page, 'twins');
});
