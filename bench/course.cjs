// Measures how long each page of a course takes to load with 300 students, beside 30. docs/teaching.md has the figures.
// Usage: node bench/course.cjs ANYGAME. It needs bubblewrap, python3, and Chromium on the PATH or in CHROMIUM.
const { execFileSync, spawn } = require('node:child_process');
const { once } = require('node:events');
const { cpSync, mkdtempSync, rmSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { createInterface } = require('node:readline');
const { setTimeout: sleep } = require('node:timers/promises');
const { chromium } = require('playwright-core');

const CLASS_SIZES = [30, 300];
const LOADS = 5;
const PASSWORD = 'correct horse';
const TERMS = { games: ['tictactoe'], start_clock: 30, play_clock: 30 };
/** It marks the first free cell. */
const PLAYER = `<script>var manager = 'manager', player = 'p', taken = [];
addEventListener('storage', function (event) {
  var [, id, verb, last] = /^message\\((\\d+),\\w+,\\w+,(\\w+)\\((mark\\(.,.\\))?/.exec(event.newValue);
  taken.push(last);
  console.log('thinking about', last);
  var free = [1, 2, 3].flatMap((row) => [1, 2, 3].map((column) => 'mark(' + row + ',' + column + ')')).find((move) => !taken.includes(move));
  localStorage[manager] = 'message(' + id + ',p,manager,' + (verb === 'start' ? 'ready' : free) + ')';
})</script>`;
const binary = process.argv[2];
const scratch = mkdtempSync(join(tmpdir(), 'anygame-'));

/** @param {string} data */
async function serve(data) {
  const child = spawn(binary, ['serve', '--accounts', '--port', '0', '--json', '--data', data], { stdio: ['ignore', 'pipe', 'ignore'] });
  const { url } = JSON.parse((await once(createInterface(child.stdout), 'line'))[0]);
  return { url, stop: () => child.kill() && once(child, 'exit') };
}

/**
 * Signs in a browser profile of its own.
 * @param {import('playwright-core').Browser} browser
 * @param {string} url
 * @param {string} route `join` or `session`
 * @param {object} proof
 */
async function signIn(browser, url, route, proof) {
  const context = await browser.newContext({ baseURL: url });
  /** @type {(path: string, data?: object) => Promise<any>} */
  const api = async (path, data) => (await context.request.fetch(`api/${path}`, { method: data ? 'POST' : 'GET', data, failOnStatusCode: true })).json();
  await api(route, { ...proof, password: PASSWORD });
  return { context, api };
}

/** @param {number[]} values */
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** @param {() => Promise<unknown>} holds */
async function until(holds) {
  while (!await holds()) await sleep(200);
}

/**
 * One student really plays three assignments of 100 matches, and on the ladder.
 * @param {import('playwright-core').Browser} browser
 */
async function smallestCourse(browser) {
  const data = join(scratch, 'one');
  const { url, stop } = await serve(data);
  /** @type {(...args: string[]) => ReturnType<typeof signIn>} */
  const invite = (...args) => signIn(browser, url, 'join', { key: JSON.parse(String(execFileSync(binary, ['invite', ...args, '--data', data, '--json']))).link.split('#')[1] });
  const teacher = await invite('teacher', '--teacher');
  const student = await invite('student');
  await student.api('matches', { game: 'tictactoe', seats: { x: { kind: 'computer', level: 'easy' }, o: { kind: 'computer', level: 'easy' } } });
  for (const name of ['First', 'Second', 'Third']) {
    const { id } = await teacher.api('assignments', { name, terms: { ...TERMS, opponents: ['random', 'beginner'], rounds: 25 } });
    await student.api('submissions', { files: [{ path: 'player.html', content: btoa(PLAYER) }], assignment: id });
    await until(async () => (await teacher.api(`assignments/${id}/grades`)).waiting === 0);
  }
  await teacher.api('ladder', { terms: { ...TERMS, opponents: ['random'] }, matches_each: 20 });
  await until(async () => (await teacher.api('ladder')).ladder.settled);
  await stop();
  return data;
}

/**
 * @param {import('playwright-core').Browser} browser
 * @param {string} smallest
 * @param {number} size
 */
async function grownCourse(browser, smallest, size) {
  const data = join(scratch, String(size));
  cpSync(smallest, data, { recursive: true });
  const matches = Number(execFileSync('python3', [join(__dirname, 'course_store.py'), join(data, 'anygame.sqlite'), String(size)]));
  const { url, stop } = await serve(data);
  const teacher = await signIn(browser, url, 'session', { login: 'teacher' });
  const student = await signIn(browser, url, 'session', { login: 'student' });
  await until(async () => (await teacher.api('ladder')).ladder.settled);
  await teacher.api('knockouts', { name: 'Last day', terms: TERMS });
  await until(async () => (await teacher.api('tournaments/1')).conclusion);
  const replay = (await student.api('assignments/1/grades/2')).latest.matches[0].match;
  console.log(`${size} students and ${matches} matches, and then a knockout of them all`);
  return { stop, replay, people: { teacher, student } };
}

/**
 * The milliseconds from the start of the navigation until the page has been drawn with its data, and those that its
 * requests to the API take when they are sent one after another.
 * @param {import('playwright-core').BrowserContext} context
 * @param {string} path
 */
async function load(context, path) {
  const page = await context.newPage();
  await page.addInitScript(`window.drawn = new Promise((resolve) => new MutationObserver(() => document.querySelector('main h1')
    && requestAnimationFrame(() => setTimeout(() => resolve(performance.now())))).observe(document, { childList: true, subtree: true }))`);
  /** @type {Set<string>} */
  const requests = new Set();
  page.on('request', (request) => request.method() === 'GET' && /\/api\/(?!.*(preview|analysis))/.test(request.url()) && requests.add(request.url()));
  await page.goto(path);
  const time = Number(await page.evaluate('window.drawn'));
  if (await page.locator('h1').innerText() === 'This page cannot be shown') throw new Error(`${path} did not load`);
  await page.close();
  const cookie = (await context.cookies()).map(({ name, value }) => `${name}=${value}`).join('; ');
  const passes = [];
  for (let count = 0; count < LOADS; count++) {
    const began = performance.now();
    for (const url of requests) await (await fetch(url, { headers: { cookie } })).arrayBuffer();
    passes.push(performance.now() - began);
  }
  return { page: time, api: median(passes) };
}

async function main() {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? String(execFileSync('which', ['chromium'])).trim() });
  const smallest = await smallestCourse(browser);
  const courses = [];
  for (const size of CLASS_SIZES) courses.push(await grownCourse(browser, smallest, size));
  const pages = /** @type {const} */ ([
    ['teacher', ['class', 'class/2', 'course', 'assignments/1', 'ladder', 'tournaments']],
    ['student', ['', 'course', 'assignments/1', 'assignments/1/2', 'submissions/1', 'account', 'ladder', 'games/tictactoe', 'editor', 'matches', 'leaderboard', 'tournaments/1', `matches/${courses[0].replay}/replay`]],
  ]);
  for (const [who, paths] of pages) {
    for (const path of paths) {
      /** @type {{page: number, api: number}[][]} */
      const times = courses.map(() => []);
      for (let count = 0; count < LOADS; count++) {
        for (const [place, { people }] of courses.entries()) times[place].push(await load(people[who].context, path));
      }
      /** @param {'page' | 'api'} kind */
      const figures = (kind) => {
        const [small, large] = times.map((own) => median(own.map((time) => time[kind])));
        return `${kind} ${small.toFixed(1)} ms and ${large.toFixed(1)} ms, a ratio of ${(large / small).toFixed(2)}`;
      };
      console.log(`${who} /${path}: ${figures('page')}; ${figures('api')}`);
    }
  }
  await browser.close();
  for (const { stop } of courses) await stop();
  rmSync(scratch, { recursive: true });
}

main();
