// Takes a picture of the automatic board for each rulesheet, some way into a random match.
// Usage: node tests/peers/boards.js PICTURES RULESHEET…
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { App, inferred, picker } from '../browser/harness.js';

const STEPS = 7;
const [pictures, ...rulesheets] = process.argv.slice(2);
const app = await App.start();
const [page, pick] = [await app.browser.newPage({ viewport: { width: 420, height: 900 } }), picker(1)];
page.on('pageerror', (error) => console.log(error.stack));

for (const path of rulesheets) {
  const game = basename(path).replace(/\W/g, '-');
  const { roles } = await app.api(`games/${game}`, { rulesheet: readFileSync(path, 'utf8') }, 'PUT');
  const created = await app.api('matches', { game, seats: Object.fromEntries(roles.map((role) => [role, { kind: 'person' }])) });
  let view = created.match;
  while (!view.over && view.step < STEPS) {
    const [role] = view.waiting;
    view = await app.api(`matches/${view.id}/moves`, { key: created.keys[role], step: view.step, move: pick(view.legal[role]) });
  }
  await page.goto(`${app.url}matches/${view.id}${Object.values(created.keys).length > 0 ? `#key=${created.keys[view.waiting[0] ?? roles[0]]}` : ''}`);
  await inferred(page, view.step);
  await page.locator('.board').screenshot({ path: join(pictures, `${game}.png`) });
  console.log(`${game}: ${await page.locator('.space').count()} spaces, ${await page.locator('.space.target').count()} to click`);
}
await app.stop();
