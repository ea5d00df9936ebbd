// The app behind a real nginx with TLS, which by default puts its own Host header in place of the browser's.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { App, ROOT, drawn, frameOf, press, says } from './harness.js';

// Browsers take every name under localhost for this machine.
const NAME = 'games.localhost';
const STYLED_GAME = {
  'games/styled/rules.hrf': readFileSync(join(ROOT, 'games/tictactoe/rules.hrf')),
  'games/styled/style.js': readFileSync(join(ROOT, 'tests/games/tictactoe.js')),
};

// A test's own hooks stop at the first that fails, and a server left running would keep the suite from ending.
const running = [];
after(() => Promise.all(running.map(({ app, nginx }) => {
  nginx.kill();
  return app.stop();
})));

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

async function awaitListener(port) {
  for (let attempt = 0; attempt < 600; attempt++) {
    const socket = connect(port, '127.0.0.1');
    const isUp = await once(socket, 'connect').then(() => true, () => false);
    socket.destroy();
    if (isUp) return;
    await sleep(100);
  }
  assert.fail('nginx did not start');
}

/** Gives the page of tic-tac-toe with a stylesheet, through the proxy. */
async function throughProxy(t, options, allowed) {
  const app = await App.start(STYLED_GAME, options);
  const port = await freePort();
  const file = (name) => join(app.data, name);
  execFileSync('openssl', ['req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-subj', `/CN=${NAME}`,
    '-out', file('certificate.pem'), '-keyout', file('key.pem')], { stdio: 'ignore' });
  const folders = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path ${file(kind)};`);
  writeFileSync(file('nginx.conf'), `daemon off; master_process off; pid ${file('nginx.pid')}; events {}
    http { access_log off; ${folders.join(' ')}
      server {
        listen 127.0.0.1:${port} ssl; ssl_certificate ${file('certificate.pem')}; ssl_certificate_key ${file('key.pem')};
        location / {
          proxy_pass ${app.url}; proxy_http_version 1.1;
          proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection $http_connection;
        }
      }
    }`);
  const nginx = spawn('nginx', ['-e', 'stderr', '-c', file('nginx.conf')], { stdio: 'inherit', env: { PATH: `${process.env.PATH}:/usr/sbin` } });
  running.push({ app, nginx });
  await awaitListener(port);
  return app.open(t, `https://${NAME}:${port}/games/styled`, { ignoreHTTPSErrors: true, allowed });
}

test('with --allow-host, the board, moves and the live feed all work', async (t) => {
  const page = await throughProxy(t, ['--allow-host', NAME]);
  await press(page, 'Play');
  await page.waitForURL(/matches/);
  await drawn(page, 0);
  await frameOf(page).locator('#cell-2-2').click();
  // The computer's reply comes over the WebSocket.
  await drawn(page, 2);
});

test('without it, the refusal says what to do', async (t) => {
  const page = await throughProxy(t, [], /403|Content Security Policy|frame-src/);
  await press(page, 'Play');
  await says(page, 'give their name with --allow-host');
});
