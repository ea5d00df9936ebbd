// Has each stylesheet in a copy of Gamemaster draw a whole random match.
// Usage: node tests/peers/stylesheets.js COPY
import { execFileSync } from 'node:child_process';
import { App, BINARY, frameOf, picker, screenshot } from '../browser/harness.js';

/** Two of the games can go on for ever. */
const MAX_STEPS = 200;
const app = await App.start();
const { games } = JSON.parse(execFileSync(BINARY, ['import', process.argv[2], '--data', app.data, '--json']));
const [page, pick] = [await app.browser.newPage(), picker(1)];
let [errors, passed] = [[], 0];
page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
page.on('pageerror', (error) => errors.push(error.message));
/** Not by the board that takes over from a stylesheet that has failed. */
const drawn = (step) => frameOf(page).locator(`#stage[data-step="${step}"]`).waitFor();

for (const { name } of games) {
  errors = [];
  try {
    const { roles } = await app.api(`games/${name}`);
    const created = await app.api('matches', { game: name, seats: Object.fromEntries(roles.map((role) => [role, { kind: 'person' }])) });
    let view = created.match;
    await page.goto(`${app.url}matches/${view.id}`);
    await drawn(view.step);
    while (!view.over && view.step < MAX_STEPS) {
      const [role] = view.waiting;
      view = await app.api(`matches/${view.id}/moves`, { key: created.keys[role], step: view.step, move: pick(view.legal[role]) });
      await drawn(view.step);
    }
    await page.waitForFunction(() => document.querySelector('iframe').clientHeight > 40);
    await screenshot(page, `gm-${name}`);
  } catch (error) {
    errors.push(...await page.locator('.board .alarm:visible').allTextContents(), error.message);
  }
  if (errors.length === 0) passed++;
  else console.log(`${name}: ${errors.join('; ')}`);
}
console.log(`${passed} of ${games.length} stylesheets drew a match without an error`);
await app.stop();
process.exitCode = passed === games.length ? 0 : 1;
