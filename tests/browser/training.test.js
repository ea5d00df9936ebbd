// Training a game from its page.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { App, PHONE, buttonOf, multiClick, press, says, screenshot } from './harness.js';

const app = await App.start();
after(() => app.stop());

async function trainTab(t, game, options) {
  const page = await app.open(t, `games/${game}`, options);
  await page.getByRole('tab', { name: 'Train' }).click();
  return page;
}

test('a double click starts one run, whose curve grows in a second tab too, and stopping keeps the model', async (t) => {
  const page = await trainTab(t, 'tictactoe');
  await says(page, 'The computer has no model of this game');
  await multiClick(buttonOf(page, 'Train'));
  await says(page, /^Training, with/);
  await page.locator('.curve circle').first().waitFor();

  const other = await trainTab(t, 'pig', { allowed: /409/ });
  await press(other, 'Train');
  await says(other, 'tictactoe is being trained; stop that first');

  const phone = await trainTab(t, 'tictactoe', { viewport: PHONE, colorScheme: 'dark' });
  await phone.locator('.curve circle').first().waitFor();
  assert.ok(await phone.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  await press(phone, 'Stop and keep');
  await says(page, /with your model [0-9a-f]{16}\.$/);
  assert.ok(await buttonOf(page, 'Stop and keep').isHidden());
  await screenshot(page, 'training');
});

test('a shipped model shows how it was trained, and a hidden game says why it has none', async (t) => {
  const page = await trainTab(t, 'connectfour');
  await says(page, 'with the shipped model');
  assert.ok(await page.locator('.curve circle').count() > 3);
  await screenshot(page, 'training-shipped');
  await says(await trainTab(t, 'kuhn'), 'A game with hidden information cannot be trained');
});
