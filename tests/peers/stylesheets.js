// Has each stylesheet in a copy of Gamemaster draw a whole random match.
// Usage: node tests/peers/stylesheets.js COPY
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { App, BINARY, drawn, picker, screenshot } from '../browser/harness.js';

/** Two of the games can go on for ever. */
const MAX_STEPS = 200;
const roster = join(process.argv[2], 'games/roster');
const app = await App.start();
const pages = readdirSync(roster).filter((file) => file.endsWith('.html'));
const [page, pick] = [await app.browser.newPage(), picker(1)];
let [errors, passed] = [[], 0];
page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
page.on('pageerror', (error) => errors.push(error.message));

for (const name of pages.map((file) => file.slice(0, -5))) {
  errors = [];
  try {
    execFileSync(BINARY, ['import', join(roster, `${name}.html`), join(app.data, 'games', `gm-${name}`)]);
    const { roles } = await app.api(`games/gm-${name}`);
    const created = await app.api('matches', { game: `gm-${name}`, seats: Object.fromEntries(roles.map((role) => [role, { kind: 'person' }])) });
    let view = created.match;
    await page.goto(`${app.url}matches/${view.id}`);
    await drawn(page, view.step);
    while (!view.over && view.step < MAX_STEPS) {
      const [role] = view.waiting;
      view = await app.api(`matches/${view.id}/moves`, { key: created.keys[role], step: view.step, move: pick(view.legal[role]) });
      await drawn(page, view.step);
    }
    await page.waitForFunction(() => document.querySelector('iframe').clientHeight > 40);
    await screenshot(page, `gm-${name}`);
  } catch (error) {
    errors.push(await page.locator('.board .alarm').textContent(), error.message);
  }
  if (errors.length === 0) passed++;
  else console.log(`${name}: ${errors.join('; ')}`);
}
console.log(`${passed} of ${pages.length} stylesheets drew a match without an error`);
await app.stop();
process.exitCode = passed === pages.length ? 0 : 1;
