// Keys follow a series of rematches, and invitations work wherever they are opened.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { App, FRIEND, PERSON, drawn, goBack, press, rematch, says, stopsSaying } from './harness.js';
import { mark } from './moves.js';

const app = await App.start({}, ['--token', 'sesame']);
after(() => app.stop());
const invitationOf = (page) => page.locator('.invitations input').inputValue();
const ownRoles = (page) => page.locator('.seats li', { hasText: 'you' }).locator('.role').allTextContents();

test('the host finds the rematch that the friend started in the list, with seat, invitation and Abort', async (t) => {
  const host = await app.startMatch(t, 'tictactoe', [PERSON, FRIEND]);
  const invitation = await invitationOf(host);
  const friend = await app.open(t, invitation);
  await host.goto(app.url);
  await press(friend, 'Resign');
  await rematch(friend);
  await mark(friend, 0, '2-2');
  const { id } = await app.view(friend);
  await host.goto(`${app.url}matches`);
  await host.getByRole('link', { name: `tictactoe #${id}` }).click();
  await mark(host, 1, '1-1');
  assert.deepEqual(await ownRoles(host), ['o']);
  assert.equal(await invitationOf(host), friend.url() + new URL(invitation).hash);
  await press(host, 'Abort');
  await says(friend, 'Match aborted');
});

test('the first release’s keys hold for the whole series, under whichever of its matches they were kept', async (t) => {
  const { match, keys } = await app.api('matches', { game: 'tictactoe', seats: { x: { kind: 'person' }, o: { kind: 'friend' } } });
  const ids = [match.id];
  while (ids.length < 3) {
    await app.api(`matches/${ids.at(-1)}/resign`, { key: keys.x });
    ids.push((await app.api(`matches/${ids.at(-1)}/rematch`, { key: keys.x })).rematch);
  }
  for (const id of ids) {
    const page = await app.open(t, 'leaderboard');
    await page.evaluate(([item, text]) => localStorage.setItem(item, text), [`match:${id}`, JSON.stringify({ own: [keys.x], invitations: [keys.o] })]);
    await page.goto(`${app.url}matches/${ids[2]}`);
    assert.equal(await invitationOf(page), `${page.url()}#key=${keys.o}`);
    assert.deepEqual(await ownRoles(page), ['x']);
  }
});

test('an invitation takes the seat in a tab that shows the match, and in the browser’s other tabs', async (t) => {
  const host = await app.startMatch(t, 'tictactoe', [FRIEND, PERSON]);
  const friend = await app.open(t, host.url());
  const secondTab = await friend.context().newPage();
  await secondTab.goto(host.url());
  await says(secondTab, 'You are watching');
  await says(friend, 'You are watching');
  await friend.goto(`${host.url()}#key=mistyped`);
  await says(friend, 'not that of a seat');
  await friend.goto(await invitationOf(host));
  await stopsSaying(friend, 'You are watching');
  await mark(friend, 0, '1-1');
  assert.equal(friend.url(), host.url());
  assert.deepEqual(await friend.locator('.alarm:visible').allInnerTexts(), []);
  await stopsSaying(secondTab, 'You are watching');
  assert.deepEqual(await ownRoles(secondTab), ['x']);
});

test('the host who opens the invitation plays that seat until going back', async (t) => {
  const page = await app.startMatch(t, 'tictactoe', [FRIEND, PERSON]);
  await drawn(page, 0);
  await page.goto(await invitationOf(page));
  await stopsSaying(page, 'Invite a friend');
  await mark(page, 0, '1-1');
  await goBack(page);
  await says(page, 'Invite a friend');
  await mark(page, 1, '2-2');
  assert.deepEqual((await app.view(page)).history, [{ x: 'mark(1,1)' }, { o: 'mark(2,2)' }]);
});
