// Starts a server and a browser for a file of tests.
// ANYGAME names the binary, CHROMIUM the browser, and SCREENSHOTS a folder to keep pictures in.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const SHARED = join(ROOT, '../shared');
export const BINARY = process.env.ANYGAME ?? join(ROOT, 'target/debug/anygame');
export const PERSON = 'A person here';
export const FRIEND = 'A friend, by link';
export const DESKTOP = { width: 1200, height: 900 };
export const LAPTOP = { width: 1280, height: 800 };
export const PHONE = { width: 390, height: 800 };

function findChromium() {
  const paths = process.env.PATH.split(delimiter).flatMap((folder) =>
    ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)));
  return process.env.CHROMIUM ?? paths.find(existsSync) ?? assert.fail('no Chromium is on the PATH; set CHROMIUM');
}

export const launch = (options) => chromium.launch({ executablePath: findChromium(), args: ['--site-per-process'], ...options });

export class App {
  /** `files` maps paths within the data folder to their texts. */
  static async start(files = {}, options = []) {
    const app = Object.assign(new App(), { options });
    app.data = mkdtempSync(join(tmpdir(), 'anygame-'));
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(app.data, path)), { recursive: true });
      writeFileSync(join(app.data, path), text);
    }
    await app.serve(0);
    app.browser = await launch();
    return app;
  }

  async serve(port) {
    this.server = spawn(BINARY, ['serve', '--json', '--port', port, '--data', this.data, ...this.options], { stdio: ['ignore', 'pipe', 'inherit'] });
    const [line] = await once(createInterface(this.server.stdout), 'line');
    this.url = JSON.parse(line).url;
  }

  async kill() {
    this.server.kill('SIGKILL');
    await once(this.server, 'exit');
  }

  /** After `kill`, at the same address. */
  restart() {
    return this.serve(new URL(this.url).port);
  }

  async stop() {
    await this.browser.close();
    await this.kill();
    rmSync(this.data, { recursive: true });
  }

  /** A page in a browser profile of its own. The test fails if it logs an error that `allowed` does not match. */
  async open(test, path = '', { allowed = /^$/, browser = this.browser, ...options } = {}) {
    const context = await browser.newContext({ viewport: DESKTOP, ...options });
    context.setDefaultTimeout(40_000);
    const page = await context.newPage();
    page.on('dialog', (dialog) => dialog.accept());
    const errors = [];
    page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
    page.on('pageerror', (error) => errors.push(error.message));
    test.after(async () => {
      await context.close();
      assert.deepEqual(errors.filter((error) => !allowed.test(error)), []);
    });
    await page.goto(new URL(path, this.url).href);
    return page;
  }

  async api(path, body, method = body ? 'POST' : 'GET') {
    const response = await fetch(`${this.url}api/${path}`, { method, headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(body) });
    const answer = await response.json();
    assert.ok(response.ok, answer.error);
    return answer;
  }

  /** Starts a match through the game's page. `seats` has the label to choose for each role. */
  async startMatch(test, game, seats, options) {
    const page = await this.open(test, `games/${game}`, options);
    for (const [place, label] of seats.entries()) await page.locator('.setup select').nth(place).selectOption({ label });
    await page.getByRole('button', { name: 'Play', exact: true }).click();
    await page.waitForURL(/matches/);
    return page;
  }

  view(page) {
    return this.api(new URL(page.url()).pathname.slice(1));
  }
}

export const frameOf = (page) => page.frameLocator('iframe');
export const buttonOf = (page, name) => page.getByRole('button', { name, exact: true });
export const press = (page, name) => buttonOf(page, name).click();
export const says = (page, text) => page.getByText(text).first().waitFor();
export const stopsSaying = (page, text) => page.getByText(text).first().waitFor({ state: 'hidden' });

/** Gives a list that fills with the questions of `confirm`, which from now on all get this answer. */
export function answerDialogs(page, isAccepted) {
  const questions = [];
  page.removeAllListeners('dialog');
  page.on('dialog', (dialog) => {
    questions.push(dialog.message());
    return isAccepted ? dialog.accept() : dialog.dismiss();
  });
  return questions;
}

/** Holds up the matching requests until the function that it gives is called. */
export async function hold(page, pattern) {
  let release;
  const released = new Promise((resolve) => { release = resolve; });
  await page.route(pattern, (route) => released.then(() => route.fallback()));
  return release;
}

export const sheet = (page, name = 'Rulesheet') => page.getByRole('textbox', { name });

/** Opens one of the editor's tabs, and gives its text area. */
export async function openTab(page, name) {
  await page.getByRole('tab', { name }).click();
  return sheet(page, name);
}

/** Whether all of an element shows, in the window and in whatever scrolls around it. */
export const isInView = (locator) => locator.evaluate((node) => new Promise((resolve) => {
  new IntersectionObserver(([entry]) => resolve(entry.intersectionRatio > 0.98)).observe(node);
}));

/** Waits until the automatic board has drawn a step. */
export const inferred = (page, step) => page.locator(`.automatic[data-step="${step}"]`).waitFor();
export const cell = (page, name) => page.locator(`.cell[data-cell="${name}"]`);

/** The files of one of the games beside the tests, for `App.start`. */
export const testGame = (file) => ({ [`games/${file.split('.')[0]}/rules.${file.split('.')[1]}`]: readFileSync(join(ROOT, 'tests/games', file)) });

/** Waits until the stylesheet has drawn a step. */
export function drawn(page, step) {
  return frameOf(page).locator(`#stage[data-step="${step}"]`).waitFor();
}

/** Clicks an element of the stylesheet's at a step, and waits for the next. */
export async function clickAt(page, step, selector) {
  await drawn(page, step);
  await frameOf(page).locator(selector).click();
  await drawn(page, step + 1);
}

export async function screenshot(page, name) {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`), fullPage: true });
}

/** A seeded function that picks from a list. */
export function picker(seed) {
  return (list) => {
    seed = (seed * 48271) % 2147483647;
    return list[seed % list.length];
  };
}

/** The symbols of a term's text, from left to right. */
export const words = (term) => term.split(/[(),]+/).filter(Boolean);

export async function drag(page, from, to) {
  const [a, b] = [await from.boundingBox(), await to.boundingBox()];
  await page.mouse.move(a.x + a.width / 2, a.y + a.height / 2);
  await page.mouse.down();
  await page.mouse.move(b.x + b.width / 2, b.y + b.height / 2, { steps: 3 });
  await page.mouse.up();
}

/** Plays a match between people to its end: `act` makes a move by hand, and the server must record just that one. */
export async function playOut(app, page, choose, act) {
  let view = await app.view(page);
  while (!view.over) {
    await drawn(page, view.step);
    const [role] = view.waiting;
    const move = choose(view.legal[role], view);
    await act(move, view);
    await drawn(page, view.step + 1);
    view = await app.view(page);
    assert.equal(view.history.at(-1)[role], move);
  }
  await page.getByRole('status').filter({ hasText: 'Game over' }).waitFor();
  return view;
}
