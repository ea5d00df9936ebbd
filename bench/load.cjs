// Measures the server under load, and how tournaments and lists scale. docs/web.md and docs/tournaments.md have the figures.
// Usage: node --experimental-websocket bench/load.cjs ANYGAME [server] [scale] [nats]
const { execFileSync, spawn } = require('node:child_process');
const { once } = require('node:events');
const { mkdtempSync, readFileSync, rmSync, writeFileSync } = require('node:fs');
const { Agent, request } = require('node:http');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { createInterface } = require('node:readline');
const { setTimeout: sleep } = require('node:timers/promises');

const [MATCHES, SPECTATORS, MOVES, MEAN_PAUSE_MS] = [200, 1000, 30, 1000];
const NATS_PORT = '14222';
const [binary, ...sections] = process.argv.slice(2);
const scratch = mkdtempSync(join(tmpdir(), 'anygame-'));
const agent = new Agent({ keepAlive: true });

/** @type {(values: number[], share: number) => number} */
const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))];

/** @param {string} data */
async function serve(data) {
  const child = spawn(binary, ['serve', '--port', '0', '--json', '--data', join(scratch, data)], { stdio: ['ignore', 'pipe', 'inherit'] });
  const { url } = JSON.parse((await once(createInterface(child.stdout), 'line'))[0]);
  /** @type {(path: string, body?: object) => Promise<[any, number]>} the answer, and the milliseconds that it took */
  const api = (path, body) => new Promise((resolve, reject) => {
    const began = performance.now();
    request(`${url}api/${path}`, { agent, method: body ? 'POST' : 'GET' }, (response) => {
      let text = '';
      response.on('data', (chunk) => { text += chunk; });
      response.on('end', () => (response.statusCode === 200 ? resolve([JSON.parse(text), performance.now() - began]) : reject(new Error(text))));
    }).on('error', reject).end(JSON.stringify(body));
  });
  return { child, url, api };
}

async function server() {
  const { child, url, api } = await serve('load');
  const start = async () => (await api('matches', { game: 'skirmish', seats: { white: { kind: 'person' }, black: { kind: 'friend' } } }))[0];
  /** @type {(created: any, pause: () => number) => Promise<number[]>} */
  const play = async ({ match, keys }, pause) => {
    const times = [];
    for (let view = match, time; view.step < MOVES; times.push(time)) {
      await sleep(pause());
      const [role] = view.waiting;
      [view, time] = await api(`matches/${view.id}/moves`, { key: keys[role], step: view.step, move: view.legal[role][view.step % view.legal[role].length] });
    }
    return times;
  };
  const idle = [];
  for (let round = 0; round < 5; round++) idle.push(...await play(await start(), () => 50));
  const matches = [];
  while (matches.length < MATCHES) matches.push(await start());
  /** @type {{socket: WebSocket, updates: number}[]} */
  const feeds = [];
  while (feeds.length < SPECTATORS) {
    const feed = { socket: new WebSocket(`${url.replace('http', 'ws')}api/matches/${matches[feeds.length % MATCHES].match.id}/live`), updates: -1 };
    feed.socket.addEventListener('message', () => feed.updates++);
    await once(feed.socket, 'message');
    feeds.push(feed);
  }
  const busy = (await Promise.all(matches.map((match) => play(match, () => 2 * MEAN_PAUSE_MS * Math.random())))).flat();
  await sleep(1000);
  const lost = feeds.reduce((sum, { updates }) => sum + MOVES - updates, 0);
  const [usual, slow] = [quantile(idle, 0.5), quantile(busy, 0.99)];
  console.log(`a move takes ${usual.toFixed(2)} ms when idle; under load ${quantile(busy, 0.5).toFixed(2)} ms, and ${slow.toFixed(2)} ms `
    + `at the 99th percentile (${(slow / usual).toFixed(1)} times); ${lost} of ${SPECTATORS * MOVES} updates were lost`);
  feeds.forEach(({ socket }) => socket.close());
  child.kill();
}

/**
 * Plays random tic-tac-toe, and gives the seconds, the processor's seconds and the peak memory in MB.
 * @param {number} matches
 * @param {string} data
 * @param {string[]} more
 */
function tournament(matches, data, ...more) {
  const [file, usage] = [join(scratch, 'quick.toml'), join(scratch, 'usage')];
  writeFileSync(file, `name = "quick"\ngames = ["tictactoe"]\nplayers = ["random", { name = "other", player = "random" }]\nrounds = ${matches / 2}\n`);
  execFileSync('/usr/bin/time', ['-o', usage, '-f', '%e %U %S %M', binary, 'tournament', file, '--data', join(scratch, data), ...more], { stdio: 'ignore' });
  const [seconds, user, system, kilobytes] = readFileSync(usage, 'utf8').split(' ').map(Number);
  return [seconds, user + system, kilobytes / 1024];
}

async function scale() {
  const [small, large] = [10_000, 100_000].map((matches) => tournament(matches, String(matches)));
  console.log(`10,000 matches take ${small[0]} s and ${small[2].toFixed(0)} MB; 100,000 take ${(large[0] / small[0]).toFixed(1)} times as long `
    + `and ${(large[2] / small[2]).toFixed(2)} times the memory`);
  tournament(100, '100');
  const servers = [await serve('100'), await serve('100000')];
  for (const path of ['matches', 'matches?game=tictactoe', 'matches?open=true', 'matches?tournament=1', 'games', 'tournaments', 'leaderboard']) {
    /** @type {number[][]} */
    const times = [[], []];
    for (let round = 0; round < 200; round++) times[round % 2].push((await servers[round % 2].api(path))[1]);
    console.log(`${path}: ${(quantile(times[1], 0.5) / quantile(times[0], 0.5)).toFixed(2)} times as long with 100,000 matches as with 100; first ${times[1][0].toFixed(0)} ms`);
  }
  servers.forEach(({ child }) => child.kill());
}

async function nats() {
  const [url, matches] = [`nats://127.0.0.1:${NATS_PORT}`, 20_000];
  const broker = spawn('nats-server', ['-js', '-a', '127.0.0.1', '-p', NATS_PORT, '-sd', join(scratch, 'nats')], { stdio: 'ignore' });
  await sleep(1000);
  const worker = spawn(binary, ['worker', '--nats', url, '--cores', '32'], { stdio: 'ignore' });
  const [seconds, coordinator] = tournament(matches, 'cluster', '--nats', url);
  const used = (/** @type {number | undefined} */ pid) => readFileSync(`/proc/${pid}/stat`, 'utf8').split(' ').slice(13, 15).reduce((sum, ticks) => sum + Number(ticks) / 100, 0);
  const each = [coordinator, used(broker.pid), used(worker.pid)].map((total) => (1000 * total / matches).toFixed(2));
  console.log(`${(matches / seconds).toFixed(0)} matches a second; ms of processor a match: coordinator ${each[0]}, nats-server ${each[1]}, worker ${each[2]}`);
  await Promise.all([worker, broker].map((child) => child.kill() && once(child, 'exit')));
}

(async () => {
  for (const section of [server, scale, nats].filter(({ name }) => sections.length === 0 || sections.includes(name))) await section();
  rmSync(scratch, { recursive: true });
  process.exit();
})();
