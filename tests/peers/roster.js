// Has each player in a copy of Gamemaster play a match, and the relay page play one in Gamemaster's own manager.
// Usage: node tests/peers/roster.js COPY
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { BINARY, launch } from '../browser/harness.js';

const copy = process.argv[2];
const players = readdirSync(join(copy, 'players/roster')).filter((file) => file.endsWith('.html'));
let clean = 0;
for (const file of players) {
  const firstError = (speed, clock) => {
    const seats = [`js:${join(copy, 'players/roster', file)},speed=${speed}`, 'random'];
    const options = ['--js-library', join(copy, 'vendor'), '--start-clock', '1', '--play-clock', clock, '--penalty', 'forfeit', '--seed', '1', '--json'];
    const { errors } = JSON.parse(execFileSync(BINARY, ['match', join(copy, 'games/roster/tictactoe.html'), ...seats, ...options], { stdio: 'pipe' }));
    return errors.find(({ step }) => step !== null);
  };
  // Some search the whole game, whatever the clock says.
  const error = firstError(10, '1') && firstError(1, '15');
  if (error) console.log(`${file}: ${error.kind}: ${error.detail}`);
  else clean++;
}
console.log(`${clean} of ${players.length} players finished a match without an error in a move`);

const player = spawn(BINARY, ['player', '--port', '0', '--json', 'best:time=0.2'], { stdio: ['ignore', 'pipe', 'inherit'] });
const { port } = new URL(JSON.parse(await once(createInterface(player.stdout), 'line')).url);
const relay = join(mkdtempSync(join(tmpdir(), 'anygame-')), 'relay.html');
execFileSync(BINARY, ['player', '--port', port, '--page', relay]);
const site = createServer((request, response) => {
  const path = request.url === '/relay.html' ? relay : join(copy, new URL(request.url, 'http://localhost').pathname);
  response.end(existsSync(path) ? readFileSync(path) : '');
}).listen(0, '127.0.0.1');
await once(site, 'listening');
const browser = await launch();
const context = await browser.newContext({ baseURL: `http://127.0.0.1:${site.address().port}` });
const pages = [];
for (const path of ['/relay.html', '/players/roster/legal.html', '/games/roster/tictactoe.html']) {
  pages.push(await context.newPage());
  await pages.at(-1).goto(path);
}
const [, opponent, manager] = pages;
await manager.evaluate(`players = ['anygame', ${JSON.stringify(await opponent.evaluate('player'))}]; dorunner()`);
await manager.waitForFunction('findterminalp(state, library)', null, { timeout: 90_000, polling: 500 });
const [score, errors] = await manager.evaluate('[findreward("x", state, library), errors.x]');
console.log(`the relay page scored ${score} in Gamemaster's manager, with ${errors} errors`);
await browser.close();
site.close();
player.kill();
process.exitCode = clean >= 30 && errors === 0 ? 0 : 1;
