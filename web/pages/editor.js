// The editor: a game's four texts, checked as they are typed, beside a live board.
import { action } from '../actions.js';
import { Alarm } from '../alarm.js';
import { api, getGame } from '../api.js';
import { button, card, element, field, link } from '../dom.js';
import { splitVariant } from '../game-names.js';
import { Backup, contentOf } from '../parts/backup.js';
import { CodeEditor } from '../parts/code.js';
import { CollectionImport } from '../parts/collection.js';
import { Faults } from '../parts/faults.js';
import { downloadLink, fileButton } from '../parts/files.js';
import { keepImages, readGameFiles } from '../parts/game-files.js';
import { Tabs } from '../parts/tabs.js';
import { dateText } from '../parts/words.js';
import { Workbench } from '../parts/workbench.js';

const TYPING_PAUSE_MS = 400;
/** In the order of their tabs. */
const KINDS = /** @type {const} */ (['rulesheet', 'board', 'description', 'stylesheet']);

/** The game that the address names, if any. */
const openedName = () => location.pathname.split('/').map(decodeURIComponent)[2];

/**
 * @param {string | undefined} name
 * @returns {Promise<Draft>}
 */
async function original(name) {
  if (!name) return api('template');
  const game = await getGame(name);
  // A match's version may be of a variant, and a colon cannot be saved.
  return { name: `${game.shipped ? 'my-' : ''}${game.name.replace(':', '-')}`, texts: game.texts };
}

/** @param {Playtest} playtest */
function luckOf({ luck }) {
  if (!luck) return '';
  return element('label', { class: 'luck' }, `Luck decides about ${Math.round(100 * luck.share)}% of random play.`, element('meter', { value: String(luck.share) }));
}

/** @param {string} name */
async function maySaveAs(name) {
  if (name === openedName()) return true;
  /** @type {GameList} */
  const { games } = await api('games');
  // The server refuses a shipped game's name.
  return !games.some((game) => game.name === name && !game.shipped) || confirm(`There is already a game called ${name}. Replace it with this one?`);
}

/**
 * @param {string | undefined} named the game to start from
 * @returns {Promise<Node[]>}
 */
export async function page(named) {
  // A variant is a line of its game's description.
  const opened = named && splitVariant(named)[0];
  if (opened && opened !== named) history.replaceState(null, '', `/editor/${encodeURIComponent(opened)}`);
  const backup = new Backup();
  let timer = 0;
  /** @type {Promise<GameDetails> | null} */
  let loaded = null;
  let nextLoad = 0;
  /** The rulesheet that the playtest on show is of. */
  let playtested = '';
  const [alarm, whileTyping] = [new Alarm(), new Alarm()];
  const name = element('input', { maxlength: '64', autocapitalize: 'off', spellcheck: 'false' });
  const editors = {
    rulesheet: new CodeEditor('Rulesheet', 'rules', '', onInput),
    board: new CodeEditor('Board', 'board', 'Optional: how the game is drawn, played and written', onInput),
    description: new CodeEditor('Description', 'markdown', 'The rules in words, as Markdown', onInput),
    stylesheet: new CodeEditor('Stylesheet', 'script', 'Optional: function renderstate(state) { … }', onInput),
  };
  const boardTab = element('div', { class: 'board-tab' }, editors.board.element,
    element('div', { class: 'row' }, slowButton('Fill in the automatic guess', guessBoard), element('span', { class: 'faint' }, 'An empty board file means the automatic board.')));
  const collection = new CollectionImport();
  const tabs = new Tabs([['Rulesheet', editors.rulesheet.element], ['Board', boardTab], ['Description', editors.description.element], ['Stylesheet', editors.stylesheet.element]]);
  const [state, report] = [element('span', { class: 'faint saved', 'aria-live': 'polite' }), element('div', { class: 'playtest' })];
  const [versions, unsaved] = ['Saved versions', 'Unsaved work of other tabs'].map((label) => element('select', { 'aria-label': label, hidden: '' }));
  const forSaved = [button('Rename…', action(alarm.watch(rename)), { hidden: '' }), button('Delete', action(alarm.watch(remove)), { hidden: '' })];
  const bench = new Workbench({ ask, current, goTo: (line) => goTo({ file: 'rulesheet', line, column: 1 }) });
  const faults = new Faults({ goTo, mark, showLine: alarm.watch((moves) => bench.showLine(moves)) });

  /** @returns {Draft} */
  function draft() {
    const { rulesheet, board, description, stylesheet } = editors;
    return { name: name.value, texts: { rulesheet: rulesheet.text, board: board.text, description: description.text, stylesheet: stylesheet.text } };
  }

  /**
   * @param {Draft} given
   * @param {string} remark
   */
  function fill(given, remark) {
    name.value = given.name;
    for (const kind of KINDS) editors[kind].text = given.texts[kind] ?? '';
    state.textContent = remark;
    showUnsaved();
    outdate();
    return load();
  }

  /** Takes back whatever was said of texts that have changed. */
  function outdate() {
    const { texts } = draft();
    loaded = null;
    nextLoad++;
    faults.follow(texts);
    bench.follow(texts.rulesheet);
    report.hidden = texts.rulesheet !== playtested;
  }

  function onInput() {
    state.textContent = backup.keep(draft()) ? 'Not saved.' : 'Not saved, and too large to be kept in this browser.';
    alarm.clear();
    outdate();
    clearTimeout(timer);
    timer = setTimeout(whileTyping.watch(current, { retries: true }), TYPING_PAUSE_MS);
  }

  /**
   * Sends the texts to the server, and shows what it makes of them.
   * @returns {Promise<GameDetails>}
   */
  function load() {
    const [serial, sent] = [++nextLoad, draft()];
    loaded = api('drafts', sent).then((/** @type {LoadedDraft} */ { game, checked }) => {
      if (serial !== nextLoad) return game;
      whileTyping.clear();
      faults.show(sent.texts, checked);
      showVersions(game);
      bench.load(game, sent.texts.rulesheet, (failure) => faults.showFailure(sent.texts, failure));
      return game;
    }, (error) => {
      if (serial === nextLoad) loaded = null;
      throw error;
    });
    return loaded;
  }

  function current() {
    return loaded ?? load();
  }

  /**
   * The server may have dropped the draft since.
   * @param {string} path
   * @param {object} [body]
   */
  async function ask(path, body) {
    const put = async () => api(`games/${(await current()).id}/${path}`, body);
    return put().catch((error) => (error.status === 404 ? load().then(put) : Promise.reject(error)));
  }

  /** @param {Pick<DiagnosticNote, 'file' | 'line' | 'column'>} place */
  function goTo({ file, line, column }) {
    tabs.open(KINDS.indexOf(file));
    editors[file].goTo(Math.max(1, line), column);
  }

  /** @param {Pick<DiagnosticNote, 'file' | 'line' | 'severity'>[]} notes */
  function mark(notes) {
    for (const kind of KINDS) editors[kind].mark(notes.filter(({ file }) => file === kind));
  }

  function showUnsaved() {
    const copies = backup.others();
    unsaved.hidden = copies.length === 0;
    unsaved.replaceChildren(element('option', { value: '' }, 'Unsaved work of other tabs'), ...copies.map((copy) => {
      const { name: called, time } = contentOf(copy);
      return element('option', { value: copy.item }, time ? `${called}, ${dateText(time)}` : called);
    }));
  }

  /** @param {GameDetails} game */
  function showVersions(game) {
    versions.hidden = game.versions.length === 0;
    // The name may have been changed, to save a copy.
    if (game.name === openedName() || !openedName()) forSaved.forEach((control) => { control.hidden = !openedName() || versions.hidden; });
    versions.replaceChildren(element('option', { value: '' }, 'Saved versions'),
      ...game.versions.map(({ id, number, created }) => element('option', { value: `@${id}` }, `Version ${number}, ${dateText(created)}`)));
  }

  /**
   * @param {string | undefined} game
   * @param {string} remark
   */
  async function revert(game, remark) {
    if (backup.hasWork && !confirm('Drop the changes that are not saved?')) return;
    const given = await original(game);
    backup.forget();
    await fill(given, remark);
  }

  async function save() {
    const [sent, address] = [draft(), encodeURIComponent(name.value.trim())];
    if (!address) throw new Error('Give the game a name.');
    if (!await maySaveAs(sent.name.trim())) return;
    /** @type {GameDetails} */
    const game = await api(`games/${address}`, sent.texts, 'PUT');
    moveTo(`/editor/${address}`, JSON.stringify(sent) !== JSON.stringify(draft()));
    showVersions(game);
    /** @type {Draft} */
    const { texts: starter } = await api('template');
    const isStale = sent.texts.description === starter.description && sent.texts.rulesheet !== starter.rulesheet;
    state.replaceChildren(`Saved as version ${game.versions[0].number}. `, isStale ? 'Its description is still the starting game’s. ' : '',
      backup.hasWork ? 'Your later changes are not saved. ' : '', link(`/games/${address}`, 'Play it'));
  }

  /** @type {(label: string, work: () => Promise<unknown>) => HTMLElement} */
  function slowButton(label, work) {
    const made = button(label, alarm.watch(() => {
      [made.disabled, made.textContent] = [true, `${label}…`];
      return work().finally(() => { [made.disabled, made.textContent] = [false, label]; });
    }));
    return made;
  }

  async function check() {
    const { texts } = draft();
    if (!faults.show(texts, await ask('check', {}))) throw new Error('The text changed during the check. Press Check again.');
    faults.element.scrollIntoView({ block: 'nearest' });
  }

  async function guessBoard() {
    /** @type {GuessedBoard} */
    const { text } = await ask('automatic-board');
    const before = editors.board.text;
    if (before === text || (before.trim() && !confirm('Replace the board file with the automatic guess?'))) return;
    editors.board.text = text;
    onInput();
  }

  async function playtest() {
    const rulesheet = editors.rulesheet.text;
    /** @type {PlaytestReport} */
    const { results, summary, report: html } = await ask('playtest', {});
    if (rulesheet !== editors.rulesheet.text) throw new Error('The rules changed during the playtest. Press Playtest again.');
    [playtested, report.hidden] = [rulesheet, false];
    report.replaceChildren(card('Playtest', luckOf(results), element('pre', {}, summary),
      element('p', {}, downloadLink('Download the report with charts', `${name.value}-playtest.html`, html))));
    report.scrollIntoView({ block: 'nearest' });
  }

  /** @param {File[]} files */
  async function open(...files) {
    const { name: ownName, texts, warning, images } = await readGameFiles(files);
    const before = draft();
    const replaced = KINDS.filter((kind) => kind in texts && before.texts[kind] && before.texts[kind] !== texts[kind]);
    if (backup.hasWork && replaced.length > 0 && !confirm(`There are changes that are not saved. Replace the ${replaced.join(' and the ')}?`)) return;
    const after = { name: ownName ?? before.name, texts: { ...before.texts, ...texts } };
    const aboutImages = images.length > 0 ? await keepImages(images, after) : '';
    if (images.length > 0) bench.forgetBoard();
    if (Object.keys(texts).length === 0) {
      state.textContent = `${backup.hasWork ? 'Not saved. ' : ''}${aboutImages}`;
      await load();
      return;
    }
    name.value = after.name;
    for (const kind of KINDS) editors[kind].text = texts[kind] ?? editors[kind].text;
    tabs.open(KINDS.findIndex((kind) => kind in texts));
    onInput();
    state.append(warning ? ` Note that ${warning}.` : '', ` ${aboutImages}`.trimEnd());
  }

  /**
   * Unsaved work moves with the page.
   * @param {string} address
   * @param {boolean} hasWork
   */
  function moveTo(address, hasWork) {
    backup.forget();
    history.replaceState(null, '', address);
    if (hasWork) backup.keep(draft());
    else backup.forget();
    showUnsaved();
  }

  async function rename() {
    const old = openedName();
    const wanted = prompt(`Rename ${old}, with all its saved versions, to:`, name.value)?.trim();
    if (!wanted || wanted === old) return;
    await api(`games/${encodeURIComponent(old)}/rename`, { name: wanted });
    name.value = wanted;
    moveTo(`/editor/${encodeURIComponent(wanted)}`, backup.hasWork);
    state.textContent = `Renamed to ${wanted}.${backup.hasWork ? ' Your changes are not saved.' : ''}`;
    await load();
  }

  async function remove() {
    const old = openedName();
    if (!confirm(`Delete ${old} and all its saved versions? Its matches stay.`)) return;
    await api(`games/${encodeURIComponent(old)}`, undefined, 'DELETE');
    moveTo('/editor', true);
    state.textContent = `${old} is deleted. Its texts stay here as unsaved work.`;
    await load();
  }

  const openFiles = action(alarm.watch(open), (...files) => files.map((file) => file.name).join('/'));
  name.addEventListener('input', onInput);
  versions.addEventListener('change', alarm.watch(() => versions.value && revert(versions.value, `${versions.selectedOptions[0].text}. Save makes it the latest.`)));
  unsaved.addEventListener('change', alarm.watch(() => {
    const copy = backup.others().find(({ item }) => item === unsaved.value);
    return copy ? fill(backup.adopt(copy), 'Not saved: these changes are from another tab.') : showUnsaved();
  }));
  const kept = backup.restore();
  whileTyping.watch(fill)(kept ?? await original(opened), kept ? 'Not saved: these are your last changes.' : '');
  return [
    element('div', { class: 'row toolbar' }, element('h1', {}, 'Editor'), field('Name', name),
      button('Save', action(alarm.watch(save), () => JSON.stringify(draft())), { class: 'primary' }),
      slowButton('Check', check), slowButton('Playtest', playtest),
      fileButton('Open files…', openFiles, { multiple: '' }), fileButton('Open a folder…', openFiles, { webkitdirectory: '', name: 'folder' }),
      collection.button,
      button('Download', action(alarm.watch(async () => element('a', { href: `/api/games/${(await load()).id}/folder.zip`, download: '' }).click()))),
      button('Start again', action(alarm.watch(() => revert(openedName(), '')))),
      ...forSaved, versions, unsaved, state),
    alarm.element,
    whileTyping.element,
    collection.element,
    element('div', { class: 'split editor' }, element('div', { class: 'stack' }, tabs.element, faults.element, report), bench.element),
  ];
}
