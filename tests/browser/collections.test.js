// Importing a whole folder of games in the editor.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { App, PHONE, hold, says, screenshot } from './harness.js';
import { openTapped } from './traffic.js';

const app = await App.start();
after(() => app.stop());
const epilog = (role) => `role(${role}) init(control(${role})) legal(go) go :: done terminal :- done goal(${role},100)`;
const kif = (role) => `(role ${role}) (init start) (legal ${role} go) (<= (next done) (does ${role} go)) (<= terminal (true done)) (goal ${role} 100)`;

/** Chooses a tree of files, by their paths. Firefox's driver cannot choose a real folder. */
function chooseTree(page, tree) {
  return page.locator('input[name=collection]').evaluate((input, files) => {
    const value = Object.entries(files).map(([path, text]) => Object.defineProperty(new File([text], path.split('/').at(-1)), 'webkitRelativePath', { value: path }));
    Object.defineProperty(input, 'files', { value, configurable: true });
    input.dispatchEvent(new Event('change'));
    delete input.files;
  }, tree);
}

/** Games as ggp.org has them, each with a newer version of its rules. */
const repository = (root, count) => Object.fromEntries(Array.from({ length: count }, (_, place) => Object.entries({
  METADATA: JSON.stringify({ gameName: `Game ${place}`, rulesheet: 'game.kif', stylesheet: 'game.xsl', user_interface: 'game.js' }),
  'game.kif': kif('old'),
  'game.xsl': '<xsl/>',
  'game.js': 'var ui;',
  'v1/game.kif': kif('new'),
}).map(([file, text]) => [`${root}/games/${root}${place}/${file}`, text])).flat());

test('a collection goes in parts of whole games, with only what can be used, and gets a report', async (t) => {
  const { page, traffic } = await openTapped(app, t, { viewport: PHONE });
  await page.goto(`${app.url}editor`);
  const release = await hold(page, '**/api/collections');
  await chooseTree(page, {
    ...repository('box', 25),
    'box/mine/chess/rules.hrf': epilog('p'),
    'box/mine/chess/board.hrf': 'space(here,square,0,0)',
    'box/mine/chess/style.js': 'function renderstate() { return "" }',
    'box/lone/<i>torn.hrf': 'role(',
    'box/library/dots/dot.svg': '<svg xmlns="http://www.w3.org/2000/svg"/>',
    'box/.git/secret.hrf': epilog('p'),
    'box/photo.png': 'png',
    'box/tool.jar': 'jar',
  });
  await says(page, 'Importing part 1 of 3');
  release();
  await says(page, 'Imported 26 games, 1 with a stylesheet, and 1 image.');
  const report = await page.locator('.collection').innerText();
  assert.match(report, /box\/mine\/chess\/rules.hrf is chess-2, because `chess` is taken/);
  assert.match(report, /25 skipped, because it is XSLT/);
  assert.match(report, /1 skipped, because its rules have a fault at .*\s+box\/lone\/<i>torn.hrf/);
  assert.equal(await page.locator('html').evaluate((node) => node.scrollWidth - node.clientWidth), 0);
  await screenshot(page, 'collection-phone');

  const files = traffic.filter(({ url, sent }) => sent && url.endsWith('/collections')).flatMap(({ sent }) => JSON.parse(sent).files);
  assert.deepEqual(files.filter(({ path, content }) => /secret|photo|jar/.test(path) || (/game\.(xsl|js)/.test(path) && content)), []);
  for (let place = 0; place < 25; place++) assert.match(readFileSync(join(app.data, `games/box${place}/rules.kif`), 'utf8'), /role new/);
  assert.match((await app.api('games/chess-2')).texts.board, /here/);
  await page.getByRole('link', { name: 'chess-2' }).last().click();
  await says(page, 'New match');
});

test('an import that stops says how far it came, and goes on when the folder is chosen again', async (t) => {
  const page = await app.open(t, 'editor', { allowed: /503/ });
  let requests = 0;
  await page.route('**/api/collections', (route) => (++requests === 2 ? route.fulfill({ status: 503, json: { error: 'the server is busy' } }) : route.continue()));
  await chooseTree(page, repository('crate', 20));
  await says(page, 'The import stopped: the server is busy.');
  await says(page, 'Imported 12 games');
  await chooseTree(page, repository('crate', 20));
  await says(page, 'Imported 8 games');
  await says(page, '12 skipped, because it is there already');
  assert.equal(await page.locator('.collection .alarm').textContent(), '');
});

test('a folder without games is said to have none', async (t) => {
  const page = await app.open(t, 'editor');
  await chooseTree(page, { 'holiday/beach.jpg': 'jpeg', 'holiday/notes.txt': 'Sun.' });
  await says(page, 'There is no rulesheet, game folder or Gamemaster page in holiday.');
});
