// The editor: a game's three texts, checked as they are typed, beside a live board.
import { action } from '../actions.js';
import { Alarm } from '../alarm.js';
import { api, getGame } from '../api.js';
import { button, card, element, field, link } from '../dom.js';
import { CodeEditor } from '../parts/code.js';
import { downloadLink, fileButton, readText } from '../parts/files.js';
import { Tabs } from '../parts/tabs.js';
import { dateText } from '../parts/words.js';
import { Workbench } from '../parts/workbench.js';

const TYPING_PAUSE_MS = 400;

/**
 * @param {string | undefined} name
 * @returns {Promise<Draft>}
 */
async function original(name) {
  if (!name) return api('template');
  const game = await getGame(name);
  return { name: game.shipped ? `my-${game.name}` : game.name, texts: game.texts };
}

/** @param {CheckReport} checked */
function extentOf({ diagnostics, explored }) {
  const found = diagnostics.length === 0 ? 'No faults found' : `${diagnostics.length} found`;
  if (!explored) return `${found} by reading. Check plays the game too.`;
  return `${found} in ${explored.complete ? `all ${explored.positions} positions, which proves it` : `a sample of ${explored.positions} positions`}.`;
}

/**
 * @param {string | undefined} opened the game to start from
 * @returns {Promise<Node[]>}
 */
export async function page(opened) {
  // Unsaved work outlives the tab.
  const backup = () => `draft:${location.pathname}`;
  let timer = 0;
  /** @type {Promise<GameDetails> | null} */
  let loaded = null;
  let nextLoad = 0;
  const [alarm, whileTyping] = [new Alarm(), new Alarm()];
  const name = element('input', { maxlength: '64', autocapitalize: 'off', spellcheck: 'false' });
  const editors = {
    rulesheet: new CodeEditor('Rulesheet', 'rules', '', onInput),
    description: new CodeEditor('Description', 'markdown', 'The rules in words, as Markdown', onInput),
    stylesheet: new CodeEditor('Stylesheet', 'script', 'Optional: function renderstate(state) { … }', onInput),
  };
  const tabs = new Tabs([['Rulesheet', editors.rulesheet.element], ['Description', editors.description.element], ['Stylesheet', editors.stylesheet.element]]);
  const [state, extent] = [element('span', { class: 'faint saved', 'aria-live': 'polite' }), element('p', { class: 'faint extent' })];
  const [notes, report, versions] = [element('ul', { class: 'notes' }), element('div'), element('select', { 'aria-label': 'Saved versions', hidden: '' })];
  const bench = new Workbench(ask, (line) => goTo('rulesheet', line, 1));

  /** @returns {Draft} */
  function draft() {
    return { name: name.value, texts: { rulesheet: editors.rulesheet.text, description: editors.description.text, stylesheet: editors.stylesheet.text } };
  }

  /**
   * @param {Draft} given
   * @param {string} remark
   */
  function fill(given, remark) {
    name.value = given.name;
    [editors.rulesheet.text, editors.description.text, editors.stylesheet.text] = [given.texts.rulesheet, given.texts.description, given.texts.stylesheet ?? ''];
    state.textContent = remark;
    return load();
  }

  function onInput() {
    state.textContent = 'Not saved.';
    alarm.clear();
    loaded = null;
    clearTimeout(timer);
    timer = setTimeout(whileTyping.watch(() => loaded ?? load(), { retries: true }), TYPING_PAUSE_MS);
    try {
      localStorage.setItem(backup(), JSON.stringify(draft()));
    } catch {
      state.textContent = 'Not saved, and too large to be kept in this browser.';
    }
  }

  /** Sends the texts to the server, and shows what it makes of them. */
  function load() {
    const serial = ++nextLoad;
    loaded = api('drafts', draft()).then((/** @type {LoadedDraft} */ { game, checked }) => {
      if (serial !== nextLoad) return game;
      whileTyping.clear();
      showNotes(checked);
      showVersions(game);
      if (game.opening) bench.load(game);
      return game;
    }, (error) => {
      loaded = null;
      throw error;
    });
    return loaded;
  }

  /**
   * The server may have dropped the draft since.
   * @param {string} path
   * @param {object} body
   */
  async function ask(path, body) {
    const put = async () => api(`games/${(await (loaded ?? load())).id}/${path}`, body);
    return put().catch((error) => (error.status === 404 ? load().then(put) : Promise.reject(error)));
  }

  /** @type {(file: DiagnosticNote['file'], line: number, column: number) => void} */
  function goTo(file, line, column) {
    tabs.open(file === 'rulesheet' ? 0 : 2);
    editors[file].goTo(line, column);
  }

  /** @param {CheckReport} checked */
  function showNotes(checked) {
    extent.textContent = extentOf(checked);
    notes.replaceChildren(...checked.diagnostics.map(({ severity, code, file, line, column, message, help, moves, basis }) => element('li', { class: severity },
      button(`${file === 'stylesheet' ? 'Stylesheet, line' : 'Line'} ${line}`, () => goTo(file, line, column), { class: 'plain' }),
      ` ${severity}: ${message} `, element('span', { class: 'faint' }, `[${code}${basis === 'sampled' ? ', only sampled' : ''}]`),
      element('div', { class: 'faint' }, help ?? '', ' ', moves ? button('Show it on the board', alarm.watch(() => bench.showLine(moves)), { class: 'plain' }) : ''))));
    for (const file of /** @type {const} */ (['rulesheet', 'stylesheet'])) editors[file].mark(checked.diagnostics.filter((note) => note.file === file));
  }

  /** @param {GameDetails} game */
  function showVersions(game) {
    versions.hidden = game.versions.length === 0;
    versions.replaceChildren(element('option', { value: '' }, 'Saved versions'),
      ...game.versions.map(({ id, number, created }) => element('option', { value: `@${id}` }, `Version ${number}, ${dateText(created)}`)));
  }

  const mayDropChanges = () => !localStorage.getItem(backup()) || confirm('Drop the changes that are not saved?');

  /** @type {(work: () => Promise<unknown>) => Promise<unknown> | false} */
  const replacing = (work) => mayDropChanges() && work().then(() => localStorage.removeItem(backup()));

  async function save() {
    const [sent, address] = [draft(), encodeURIComponent(name.value.trim())];
    if (!address) throw new Error('Give the game a name.');
    /** @type {GameDetails} */
    const game = await api(`games/${address}`, sent.texts, 'PUT');
    if (JSON.stringify(sent) === JSON.stringify(draft())) localStorage.removeItem(backup());
    history.replaceState(null, '', `/editor/${address}`);
    showVersions(game);
    /** @type {Draft} */
    const { texts: starter } = await api('template');
    const isStale = sent.texts.description === starter.description && sent.texts.rulesheet !== starter.rulesheet;
    state.replaceChildren(`Saved as version ${game.versions[0].number}. `, isStale ? 'Its description is still the starting game’s. ' : '', link(`/games/${address}`, 'Play it'));
  }

  /** @type {(label: string, work: () => Promise<unknown>) => HTMLElement} */
  function slowButton(label, work) {
    const made = button(label, alarm.watch(() => {
      [made.disabled, made.textContent] = [true, `${label}…`];
      return work().finally(() => { [made.disabled, made.textContent] = [false, label]; });
    }));
    return made;
  }

  async function playtest() {
    /** @type {PlaytestReport} */
    const { summary, report: html } = await ask('playtest', {});
    report.replaceChildren(card('Playtest', element('pre', {}, summary), element('p', {}, downloadLink('Download the report with charts', `${name.value}-playtest.html`, html))));
  }

  /** @param {File} file */
  async function open(file) {
    /** @type {ImportedDraft} */
    const { draft: imported, warning } = await api('import', { name: file.name.split('.')[0], text: await readText(file) });
    await fill(imported, '');
    onInput();
    if (warning) state.textContent = `Not saved. Note that ${warning}.`;
  }

  name.addEventListener('input', onInput);
  versions.addEventListener('change', alarm.watch(() => {
    const [chosen, label] = [versions.value, versions.selectedOptions[0].text];
    return chosen && replacing(async () => fill(await original(chosen), `${label}. Save makes it the latest.`));
  }));
  const kept = localStorage.getItem(backup());
  alarm.watch(fill)(kept ? JSON.parse(kept) : await original(opened), kept ? 'Not saved: these are your last changes.' : '');
  return [
    element('h1', {}, 'Editor'),
    element('div', { class: 'row toolbar' }, field('Name', name),
      button('Save', action(alarm.watch(save), () => JSON.stringify(draft())), { class: 'primary' }),
      slowButton('Check', async () => showNotes(await ask('check', {}))), slowButton('Playtest', playtest),
      fileButton('Open a file…', action(alarm.watch((/** @type {File} */ file) => mayDropChanges() && open(file)), (file) => file.name)),
      button('Download', action(alarm.watch(async () => element('a', { href: `/api/games/${(await load()).id}/folder.zip`, download: '' }).click()))),
      button('Start again', action(alarm.watch(() => replacing(async () => fill(await original(location.pathname.split('/').map(decodeURIComponent)[2]), ''))))),
      versions, state),
    alarm.element,
    whileTyping.element,
    element('div', { class: 'split wide' }, element('div', { class: 'stack' }, tabs.element, card('Faults', extent, notes), report), bench.element),
  ];
}
