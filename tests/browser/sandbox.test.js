// Stylesheets that fail or pry, and markup in users' texts.
import assert from 'node:assert/strict';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { App, IS_FIREFOX, ROOT, cell, drawn, frameOf, inferred, press, says } from './harness.js';

const PEOPLE = ['A person here', 'A person here'];
const rulesheet = readFileSync(join(ROOT, 'games/tictactoe/rules.hrf'), 'utf8');
const app = await App.start({ 'library/set/real.svg': '<svg xmlns="http://www.w3.org/2000/svg" width="77" height="77"/>' });
after(() => app.stop());
const upload = (name, stylesheet) => app.api(`games/${name}`, { rulesheet, stylesheet }, 'PUT');

async function move(page, text) {
  await page.getByLabel('Legal moves').selectOption(text);
  await press(page, 'Move');
}

const STOPPED = /at line 1.*still running after 2 s/;
const NO_PROCESS = IS_FIREFOX && 'Firefox runs the frame on the page’s thread, and no script can interrupt a regular expression';
for (const [name, fault, notice, skip] of [
  ['throws', 'null.x', 'TypeError'],
  ['hangs', 'for (;;);', STOPPED],
  ['persists', 'while (true) try { do ; while (true) } catch (error) {}', STOPPED],
  ['recurses', '(function fork(n) { return n && fork(n - 1) + fork(n - 1) })(99)', STOPPED],
  ['awaits', '(async () => { for (;;) await 0 })()', STOPPED],
  ['backtracks', `/^(a*)*\\1b/.test('a'.repeat(99))`, 'It stopped answering', NO_PROCESS],
]) {
  test(`the match goes on when a stylesheet ${name}`, { skip }, async (t) => {
    await upload(name, `function renderstate(state) { if (findcontrol(state, library) == 'o') { ${fault} } return document.createElement('hr') }`);
    // An async function that is stopped leaves a rejected promise.
    const page = await app.startMatch(t, name, PEOPLE, { allowed: /still running/ });
    await drawn(page, 0);
    await move(page, 'mark(1,1)');
    await says(page, notice);
    await cell(page, '2,2').click();
    await inferred(page, 2);
  });
}

test('the guard against hangs changes neither a stylesheet’s texts nor its meaning, and times each task apart', async (t) => {
  await upload('tricky', String.raw`
    class Base { static of() { return Base } }
    class Derived extends Base.of() { get twice() { return (n) => (m) => n * m } }
    function isStrict() { 'use strict'; return this === undefined }
    function renderstate() {
      var seen = ['for (;;)', /while (["'/])/.source, ${'`for (${[1].map((n) => { return `while (${n})` })})`'}, 8 / 2 / 2]; // it's for (
      if (seen) /'/.test(''); /* while (" */
      rows: for (var i = 0; i < 2; i++) for (var j of [0, 1]) if (j) continue rows; else seen.push(i);
      if (!seen) for (var k in seen) seen.pop(); else seen.push('else');
      do i--
      while (i)
      seen.push(Symbol.for('key').description, new Derived().twice(2)(3), isStrict());
      var node = Object.assign(document.createElement('p'), { textContent: seen.join(' '), onclick() { for (;;); } });
      (function work(left) {
        for (var end = Date.now() + 250; Date.now() < end;);
        if (left) setTimeout(work, 50, left - 1); else node.id = 'done';
      })(10);
      return node }`);
  const page = await app.startMatch(t, 'tricky', PEOPLE);
  const done = frameOf(page).locator('#done');
  assert.equal(await done.innerText(), `for (;;) while (["'/]) for (while (1)) 2 0 1 else key 6 true`);
  await done.evaluate((node) => { setTimeout(() => node.click(), 100); });
  await says(page, /at line 13.*still running/);
});

test('a stylesheet gets derived relations, images and stand-ins, and may use inline handlers', async (t) => {
  await upload('asks', `function renderstate(state) {
    var node = document.createElement('div');
    node.innerHTML = '<p>' + compfindx('R', seq('opponent', findcontrol(state, library), 'R'), state, library) + ' waits</p>'
      + '<img src="../library/set/real.png"><img src="../library/set/Red_Queen.png"><b onclick="perform(read(\\'mark(3,3)\\'))">go</b>';
    return node }`);
  const page = await app.startMatch(t, 'asks', PEOPLE);
  await says(frameOf(page), 'o waits');
  await frameOf(page).getByText('go').click();
  await says(frameOf(page), 'x waits');
  const widths = await frameOf(page).locator('img').evaluateAll((images) => Promise.all(images.map((image) => image.decode().then(() => image.naturalWidth))));
  assert.deepEqual(widths, [77, 40]);
  assert.match(await (await fetch(`${app.url}library/set/Red_Queen.png`)).text(), />queen</);
});

test('a stylesheet reaches neither the API, nor the page, nor the network', async (t) => {
  const heard = [];
  const web = createServer((request, response) => response.end(String(heard.push(request.url)))).listen(0, '127.0.0.1');
  const stun = createSocket('udp4').on('message', () => heard.push('WebRTC'));
  stun.bind(0, '127.0.0.1');
  await Promise.all([once(web, 'listening'), once(stun, 'listening')]);
  t.after(() => [web, stun].forEach((each) => each.close()));
  const away = `http://127.0.0.1:${web.address().port}`;
  const call = `var c = new RTCPeerConnection({iceServers: [{urls: "stun:127.0.0.1:${stun.address().port}"}]}); c.createDataChannel("a"); c.setLocalDescription()`;
  const tries = [
    'parent.document.title', 'localStorage.length', 'document.cookie', 'fetch("/api/games")', `fetch("${away}/fetch", {mode: "no-cors"})`,
    `top.location = "${away}/top"`, `open("${away}/open").name`, `import("${away}/import.js")`, call,
    `new Promise((yes, no) => Object.assign(new Image(), {onload: yes, onerror: no, src: "${away}/image"}))`,
    `new Promise((yes, no) => Object.assign(new WebSocket("ws://${new URL(app.url).host}/api/matches/1/live"), {onopen: yes, onerror: no}))`,
    `document.body.appendChild(document.createElement("iframe")).srcdoc = '<script>${call}</' + 'script>'`,
  ];
  await upload('pries', `function renderstate() {
    var node = document.createElement('p');
    navigator.sendBeacon('${away}/beacon');
    Promise.allSettled(${JSON.stringify(tries)}.map(async (code) => eval(code))).then((all) => {
      node.textContent = 'got through: [' + all.flatMap((each, place) => each.status == 'fulfilled' ? place : []) + ']';
      setTimeout(() => { location = '${away}/self' }, 1500);
      setTimeout(() => { node.append(' still here') }, 3000);
    });
    return node }`);
  const page = await app.startMatch(t, 'pries', PEOPLE, { allowed: /./ });
  assert.match(await frameOf(page).getByText('got through').innerText(), /^got through: \[\]/);
  // When a frame is refused a new address, Chromium puts an error page in it, and Firefox leaves it be.
  await (IS_FIREFOX ? says(frameOf(page), 'still here') : says(page, 'It stopped answering'));
  assert.deepEqual(heard, []);
});

test('markup in a name, a term or a description stays text', async (t) => {
  const markup = '<img src=x onerror=alert(1)>';
  const rules = `role("${markup}") init(control("${markup}")) init(note("${markup}")) legal(say("${markup}")) legal(say(hi))
    say(X) :: done terminal :- done goal("${markup}",100)`;
  await app.api('games/marked', { rulesheet: rules, description: `---\ntitle: ${markup}\nsummary: ${markup}\nauthor: ${markup}\n---\n${markup} [a](javascript:alert(1)) ![b](x)` }, 'PUT');
  const { id } = await app.api('tournaments', { name: markup, games: ['marked'], players: [{ name: markup, player: 'random' }] });
  const page = await app.startMatch(t, 'marked', ['A person here']);
  await page.locator('.choices button', { hasText: markup }).click();
  await says(page, 'Game over');
  for (const path of [page.url(), `${page.url()}/replay`, '/', '/games/marked', '/editor/marked', '/tournaments', `/tournaments/${id}`, '/matches', '/leaderboard']) {
    await page.goto(new URL(path, app.url).href);
    await page.locator('main', { hasText: markup }).waitFor();
    assert.equal(await page.locator('main img, main a[href^=javascript]').count(), 0, path);
  }
});
