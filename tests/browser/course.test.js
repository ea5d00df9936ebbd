// A term in the browser, from the class list to the knockout. It needs bubblewrap.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join as joinPath } from 'node:path';
import { after, test } from 'node:test';
import { PASSWORD, choose, download, file, fillTerms, importClass, join, teacherLink, unfold } from './course.js';
import { App, OFFLINE, PHONE, buttonOf, drawn, fillNumber, multiClick, press, says, screenshot } from './harness.js';

/** A page that needs none of Gamemaster's libraries, and marks the first free cell of tic-tac-toe. */
const player = (play = '') => `<script>
var manager = 'manager', player = 'p', taken = [];
addEventListener('storage', function (event) {
  var [, id, verb, last] = /^message\\((\\d+),\\w+,\\w+,(\\w+)\\((mark\\(.,.\\))?/.exec(event.newValue);
  taken.push(last);
  var free = [1, 2, 3].flatMap((row) => [1, 2, 3].map((column) => 'mark(' + row + ',' + column + ')')).filter((move) => !taken.includes(move));
  if (verb === 'play') { console.log('<b>' + free.length + ' free</b>'); ${play} }
  localStorage[manager] = 'message(' + id + ',p,manager,' + (verb === 'start' ? 'ready' : free[0]) + ')';
});
</script>`;
const REFUSALS = { allowed: new RegExp(`40[0-9]|422|${OFFLINE.allowed.source}`) };

const library = mkdtempSync(joinPath(tmpdir(), 'anygame-'));
writeFileSync(joinPath(library, 'epilog.js'), '');
const app = await App.start({}, ['--accounts', '--js-library', library]);
after(() => app.stop().then(() => rmSync(library, { recursive: true })));

async function signIn(page, login, password) {
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('Login').fill(login);
  await dialog.getByLabel('Password').fill(password);
  await press(dialog, 'Sign in');
}

test('a term', async (t) => {
  const teacher = await join(app, t, teacherLink(app), REFUSALS);
  let links, ann, bob;

  await t.test('a wrong file makes no class, and the right one gives links that work once', async () => {
    await teacher.getByRole('link', { name: 'Class' }).click();
    await teacher.getByRole('heading', { name: 'The class list' }).waitFor();
    await choose(teacher, file('class.xlsx', 'PK\x03\x04'));
    await says(teacher, 'class.xlsx: this is a workbook');
    links = await importClass(app, teacher, 'Username;Name\r\nann;=<i>Ann</i>\r\nbob;Bob\r\ncy;Cy\r\n');
    await screenshot(teacher, 'course-class');
    ann = await join(app, t, links.ann, REFUSALS);
    bob = await join(app, t, links.bob, REFUSALS);
    assert.equal(await ann.locator('.account a').innerText(), '=<i>Ann</i>');
    const late = await app.open(t, links.ann, REFUSALS);
    await says(late, 'This link does not work');
  });

  await t.test('a double click sets one assignment', async () => {
    await teacher.goto(`${app.url}course`);
    const form = await unfold(teacher, 'New assignment');
    await form.getByLabel('Name').fill('Week 1');
    await form.getByLabel('Deadline').fill('2099-01-02T03:04');
    await fillTerms(form, [['tictactoe', 30, 30]]);
    await form.getByLabel('Opponents').fill('random\nKeen = nobody');
    await press(form, 'Set the assignment');
    await says(teacher, 'nobody');
    await form.getByLabel('Opponents').fill('random\nKeen = uct:playouts=200');
    await fillNumber(form.getByLabel('Rounds'), '2');
    await screenshot(teacher, 'course-new-assignment');
    await multiClick(buttonOf(form, 'Set the assignment'));
    await says(teacher, '0 students handed in');
    await says(teacher, /Due Jan 2, 2099, 3:04/);
  });

  await t.test('an upload is tried, and its replay has its output and the line of its exception', async () => {
    await ann.reload();
    await choose(ann, file('essay.pdf', '%PDF'));
    await says(ann, 'a player is a Gamemaster page');
    await choose(ann, file('mine.html', player('if (free.length < 8) null.think();')));
    await says(ann, 'mine.html is your version 1, and is handed in for Week 1.');
    await ann.getByRole('link', { name: /crashed at step 3: TypeError.*mine.html, line 7/ }).click();
    await ann.locator('.output').getByRole('button', { name: 'Step 3, x' }).click();
    await drawn(ann, 3);
    assert.match(await ann.locator('.output [aria-current] pre').innerText(), /^<b>7 free<\/b>\nTypeError.*\n\s+at .*mine.html:7:/);
    await screenshot(ann, 'course-replay');
    await bob.goto(ann.url());
    await says(bob, 'only for its owner and the teachers');
  });

  await t.test('grades come in while the server is killed, and are exported', async () => {
    for (const page of [ann, bob]) {
      await page.goto(`${app.url}assignments/1`);
      await choose(page, file('mine.html', player()));
      await says(page, 'and is handed in for Week 1');
    }
    await app.kill();
    await app.restart();
    await says(teacher, '2 students handed in. No match is waiting.');
    await bob.locator('.own-grade .status').getByText(/%$/).waitFor();
    await screenshot(teacher, 'course-grades');
    await screenshot(bob, 'course-assignment');
    const [first, second, third] = await download(teacher, 'Export the grades');
    assert.deepEqual([first.name, first.version, first.matches, first.errors, third.grade], ["'=<i>Ann</i>", '2', '8', '0', '']);
    assert.equal(await bob.locator('.own-grade .status').innerText(), `${second.grade}%`);
    await bob.goto(second.details);
    await screenshot(bob, 'course-grade');
    await bob.goto((await download(teacher, 'Export the matches')).at(-1).replay);
    await says(bob, 'Game over');
  });

  await t.test('a student practises against an earlier version, and at the board', async () => {
    await ann.goto(`${app.url}course`);
    await ann.getByLabel('Opponent').selectOption({ label: 'My v1' });
    await multiClick(buttonOf(ann, 'Start a practice match'));
    const played = ann.locator('.matches tbody tr').filter({ hasText: 'v1' }).filter({ hasText: 'v2' });
    await played.waitFor();
    await screenshot(ann, 'course-student');
    assert.equal(await played.count() + await buttonOf(ann, 'Cancel').count(), 1);
    await ann.getByLabel('Opponent').selectOption({ label: 'Me, at the board' });
    await press(ann, 'Start a practice match');
    await says(ann, '9 free');
    await drawn(ann, 1);
    await ann.reload();
    await ann.getByPlaceholder(/move/i).fill('mark(3,3)');
    await ann.keyboard.press('Enter');
    await says(ann, '7 free');
    await screenshot(ann, 'course-board');
  });

  await t.test('the ladder settles, and a knockout has a live board and a bracket', async () => {
    await choose(await join(app, t, links.cy), file('slow.html', player('for (var end = Date.now() + 3000; Date.now() < end;);')));
    await teacher.goto(`${app.url}ladder`);
    let form = await unfold(teacher, 'New ladder');
    await fillTerms(form, [['tictactoe', 30, 30]]);
    await fillNumber(form.getByLabel('Matches each'), '2');
    await press(form, 'Start the ladder');
    await says(teacher, 'Up to date');
    await bob.goto(`${app.url}ladder`);
    await says(bob, 'Up to date');
    assert.deepEqual(await bob.locator('.ratings a').allInnerTexts(), ['Bob v1']);
    form = await unfold(teacher, 'New knockout');
    await form.getByLabel('Name').fill('Last day');
    await fillTerms(form, [['tictactoe', 30, 30]]);
    await screenshot(teacher, 'course-ladder');
    await press(form, 'Start the knockout');
    await says(teacher, 'Live:');
    await says(teacher, 'at 30 s a move');
    await says(teacher, 'won the knockout');
    await teacher.locator('.knockout-stage').last().locator('.won').waitFor();
    await screenshot(teacher, 'course-knockout');
  });

  await t.test('signing out clears a second tab, and signing in leads back to the page', async () => {
    const tab = await bob.context().newPage();
    await tab.goto(`${app.url}submissions/3`);
    await says(tab, 'addEventListener');
    await screenshot(tab, 'course-version');
    await press(bob, 'Sign out');
    await signIn(tab, 'bob', 'a wrong guess');
    await says(tab, 'the login or the password is wrong');
    assert.equal(await tab.getByText('addEventListener').count(), 0);
    await screenshot(tab, 'course-sign-in');
    await signIn(tab, 'Bob ', PASSWORD);
    await says(tab, 'addEventListener');
    await tab.locator('.account').getByText('Bob').waitFor();
  });

  await t.test('a student saves a game, whose Ownership tab names them', async () => {
    await ann.goto(`${app.url}editor`);
    await press(ann, 'Save');
    await ann.waitForURL(/editor\/mygame/);
    await teacher.goto(`${app.url}games/mygame`);
    await teacher.getByRole('tab', { name: 'Ownership' }).click();
    await teacher.getByRole('tabpanel').getByText('=<i>Ann</i>').first().waitFor();
  });

  await t.test('no page is wider than a phone', async () => {
    await teacher.setViewportSize(PHONE);
    for (const path of ['course', 'class', 'class/2', 'assignments/1', 'assignments/1/2', 'submissions/1', 'ladder', 'tournaments/1', 'account']) {
      await teacher.goto(app.url + path);
      await teacher.locator('h1').waitFor();
      await teacher.locator('details').evaluateAll((all) => all.forEach((each) => { each.open = true; }));
      await screenshot(teacher, `phone-course-${path.replaceAll('/', '-')}`);
      assert.equal(await teacher.locator('html').evaluate((node) => node.scrollWidth - node.clientWidth), 0, path);
    }
  });
});
