// Starts a server and a browser for a file of tests.
// BROWSER is `chromium` (the default) or `firefox`, and CHROMIUM or FIREFOX its executable if that is not on the PATH.
// ANYGAME names the binary, and SCREENSHOTS a folder to keep pictures in.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, delimiter, dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { chromium, firefox } from 'playwright-core';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const SHARED = join(ROOT, '../shared');
export const BINARY = process.env.ANYGAME ?? join(ROOT, 'target/debug/anygame');
export const PERSON = 'A person here';
export const FRIEND = 'A friend, by link';
export const DESKTOP = { width: 1200, height: 900 };
export const LAPTOP = { width: 1280, height: 800 };
export const PHONE = { width: 390, height: 800 };
/** What either browser logs while the server is down. */
export const OFFLINE = { allowed: /WebSocket|ERR_CONNECTION|ERR_EMPTY|ERR_FAILED|connection to .*ws:/ };

// Desktops set BROWSER too, to a program of any name.
export const IS_FIREFOX = /firefox/.test(process.env.BROWSER);

const WHOLE_CHROMIUM = ['chromium', 'chromium-browser', 'google-chrome'];
/** The headless shell makes no window for each test, and so does half the work. It has no back-forward cache. */
const ANY_CHROMIUM = ['chromium-headless-shell', ...WHOLE_CHROMIUM];

function findBrowser(variable, names) {
  const paths = names.flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)));
  return process.env[variable] ?? paths.find(existsSync) ?? assert.fail(`none of ${names.join(', ')} is on the PATH; set ${variable}`);
}

/** The profile is thrown away, so waiting for the disk is wasted. */
const NO_DISK = { 'toolkit.storage.synchronous': 0, 'browser.cache.disk.enable': false, 'places.history.enabled': false };

/** Each browser divides pages among processes as it does for its users, which decides what a hang freezes. */
export function launch({ cachesPages = false } = {}) {
  const options = cachesPages ? { ignoreDefaultArgs: ['--disable-back-forward-cache'] } : {};
  // This channel drives a stock Firefox over WebDriver BiDi. Playwright 1.66 sends a command that ESR 153 lacks.
  return IS_FIREFOX
    ? firefox.launch({ channel: 'moz-firefox', executablePath: findBrowser('FIREFOX', ['firefox-esr', 'firefox']), firefoxUserPrefs: NO_DISK, ...options })
    : chromium.launch({ executablePath: findBrowser('CHROMIUM', cachesPages ? WHOLE_CHROMIUM : ANY_CHROMIUM), args: ['--site-per-process'], ...options });
}

/** Runs before a page's own scripts, and hides from them the extra click of `secondClick`. */
function ignoreCorner() {
  for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click']) {
    window.addEventListener(type, (event) => {
      if (event.target !== document.elementFromPoint(0, 0) || event.clientX !== 0 || event.clientY !== 0) return;
      event.stopImmediatePropagation();
      if (type === 'mousedown') event.preventDefault();
    }, true);
  }
}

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
    if (IS_FIREFOX) await context.addInitScript(ignoreCorner);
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

/** Waits for the new match's page, since the old one may show the same step. */
export async function rematch(page) {
  const before = page.url();
  await press(page, 'Rematch');
  await page.waitForURL((url) => url.href !== before);
}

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

/** Gives the first body with `text` in it that the page sends on `act`. Playwright cannot read a request's body in Firefox. */
export async function bodySent(page, text, act) {
  await page.evaluate(() => {
    window.plainFetch ??= window.fetch.bind(window);
    window.fetch = (url, options) => {
      console.debug(String(options?.body));
      return window.plainFetch(url, options);
    };
  });
  const [message] = await Promise.all([page.waitForEvent('console', (each) => each.type() === 'debug' && each.text().includes(text)), act()]);
  return message.text();
}

/** Firefox does not tell the driver of every step back, so this does not wait for it. */
export const goBack = (page) => page.evaluate(() => { setTimeout(() => history.back()); });

/** Chooses a folder of files for an input. Firefox's driver cannot, so there it gets the files with their paths. */
export async function chooseFolder(input, folder) {
  if (!IS_FIREFOX) return input.setInputFiles(folder);
  const files = readdirSync(folder).map((name) => ({ name, path: `${basename(folder)}/${name}`, bytes: [...readFileSync(join(folder, name))] }));
  await input.evaluate((node, chosen) => {
    const value = chosen.map(({ name, path, bytes }) => Object.defineProperty(new File([Uint8Array.from(bytes)], name), 'webkitRelativePath', { value: path }));
    Object.defineProperty(node, 'files', { value, configurable: true });
    node.dispatchEvent(new Event('change'));
    delete node.files;
  }, files);
}

/** In Firefox, `fill` adds to what a field for a number holds. */
export async function fillNumber(input, text) {
  await input.clear();
  await input.fill(text);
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

/** Waits until the renderer, and not a stylesheet, has drawn a step. */
export const inferred = (page, step) => page.locator(`.picture[data-step="${step}"]`).waitFor();
/** A space of the renderer's, by its term. */
export const space = (page, id) => page.locator(`.space[data-space=${JSON.stringify(id)}]`);
/** A space of a lone grid, by its column and row, such as `e,4`. */
export const cell = (page, name) => space(page, `at(${name})`);
/** The pieces that the renderer has drawn in a space. */
export const piecesAt = (page, id) => page.locator(`.piece[data-at=${JSON.stringify(id)}]`);

/** Runs in the page. Gives the selector of what to click next for a move, or `done` once clicks have been made and none is pending. */
function nextClick([move, hasBegun]) {
  const picture = document.querySelector('.picture[data-step][aria-busy=false]');
  if (hasBegun && !picture?.querySelector('.space.chosen')) return 'done';
  const button = `.choices button[data-move="${CSS.escape(move)}"]`;
  if (picture?.querySelector(button)) return button;
  const target = [...picture?.querySelectorAll('.space.target') ?? []].find(({ dataset }) => JSON.parse(dataset.moves).includes(move));
  return target && `.space[data-space="${CSS.escape(target.dataset.space)}"]`;
}

/** Makes a move by clicking on the renderer's board, as soon as that offers it. It does not wait for the answer. */
export async function playOnBoard(page, move, click = (selector) => page.locator(selector).click()) {
  for (let hasBegun = false; ; hasBegun = true) {
    const selector = await page.evaluate(nextClick, [move, hasBegun]) ?? await (await page.waitForFunction(nextClick, [move, hasBegun])).jsonValue();
    if (selector === 'done') return;
    await click(selector);
    if (selector.startsWith('.choices')) return;
  }
}

/** The files of one of the games beside the tests, for `App.start`. */
export const testGame = (file) => ({ [`games/${file.split('.')[0]}/rules.${file.split('.')[1]}`]: readFileSync(join(ROOT, 'tests/games', file)) });

/** Waits until the board has drawn a step, with a stylesheet or without. */
export async function drawn(page, step) {
  await page.locator('.board iframe, .picture').first().waitFor();
  if (await page.locator('.picture').count() > 0) await inferred(page, step);
  else await frameOf(page).locator(`#stage[data-step="${step}"]`).waitFor();
}

/** Clicks an element of a stylesheet's at a step, and waits for the next. */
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

const [DOWN, UP] = ['pointerDown', 'pointerUp'].map((type) => ({ type, button: 0 }));
const pause = (duration) => ({ type: 'pause', duration });

/**
 * BiDi takes no count of clicks, and Firefox counts only those of one command, while Playwright sends a command
 * for each. So this goes past its API. `mice` has the actions of each mouse, and Playwright's is `pw_mouse`.
 */
function performInFirefox(page, mice) {
  const session = page._connection.toImpl(page).delegate._session;
  const actions = Object.entries(mice).map(([id, own]) => ({ type: 'pointer', id, actions: own }));
  return session.send('input.performActions', { context: session.sessionId, actions });
}

/** A double or triple click. Use it in place of `dblclick`, which in Firefox makes two single clicks. */
export async function multiClick(target, clickCount = 2, delay = 0) {
  if (!IS_FIREFOX) return target.click({ clickCount, delay });
  await target.click({ trial: true });
  await target.hover();
  await performInFirefox(target.page(), { pw_mouse: Array(clickCount).fill([DOWN, pause(delay), UP, pause(delay)]).flat() });
}

/** Clicks where the mouse is, as the second click of a double click. */
export async function secondClick(page) {
  // Another mouse makes the first, in the corner where it starts.
  if (IS_FIREFOX) return performInFirefox(page, { corner: [DOWN, UP], pw_mouse: [pause(0), pause(0), DOWN, UP] });
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
}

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
