// Imports a whole folder of games, and reports what became of them.
import { action } from '../actions.js';
import { api } from '../api.js';
import { button, element, link, reasonOf } from '../dom.js';
import { gameAddress } from '../game-names.js';
import { partsOf } from './collection-parts.js';
import { fileButton, readBase64 } from './files.js';
import { counted } from './words.js';

/** A list that is no longer starts open. */
const SHORT_LIST = 8;

/**
 * @param {string} summary
 * @param {(Node | string)[][]} items
 */
function foldedList(summary, items) {
  if (items.length === 0) return '';
  const list = element('ul', {}, ...items.map((item) => element('li', {}, ...item)));
  return element('details', items.length <= SHORT_LIST ? { open: '' } : {}, element('summary', {}, summary), list);
}

/** @param {ImportReport} report */
function detailsOf({ games, skipped }) {
  const renamed = games.filter((game) => game.renamed);
  const reasons = [...new Set(skipped.map(({ reason }) => reason))];
  return [
    foldedList(`${games.length} imported`, games.map(({ name, path }) => [link(gameAddress(name), name), ' from ', element('code', {}, path)])),
    foldedList(`${renamed.length} renamed`, renamed.map(({ name, path, renamed: reason }) => [element('code', {}, path), ' is ', link(gameAddress(name), name), `, because ${reason}`])),
    ...reasons.map((reason) => {
      const paths = skipped.filter((each) => each.reason === reason).map(({ path }) => [element('code', {}, path)]);
      return foldedList(`${paths.length} skipped, because ${reason}`, paths);
    }),
  ];
}

/** @param {ImportReport} report */
function summaryOf({ games, images }) {
  const styled = games.filter((game) => game.has_stylesheet).length;
  return `Imported ${counted(games.length, 'game')}${styled > 0 ? `, ${styled} with a stylesheet,` : ''} and ${counted(images, 'image')}.`;
}

export class CollectionImport {
  #heading = element('h2');
  #status = element('p', { 'aria-live': 'polite' });
  #progress = element('progress', { 'aria-label': 'Parts imported' });
  #failure = element('p', { class: 'alarm', role: 'alert' });
  #details = element('div');
  #actions = element('div', { class: 'row' }, link('/', 'See the games'), button('Close', () => { this.element.hidden = true; }));
  element = element('section', { class: 'card collection', hidden: '' }, this.#heading, this.#status, this.#progress, this.#failure, this.#details, this.#actions);
  button = fileButton('Import a collection…', action((/** @type {File[]} */ ...files) => this.#import(files)), { webkitdirectory: '', name: 'collection' });

  /** @param {File[]} files */
  async #import(files) {
    const [folder] = files[0].webkitRelativePath.split('/');
    const { parts, skipped } = partsOf(files);
    /** @type {ImportReport} */
    const report = { games: [], images: 0, skipped };
    this.#heading.textContent = `Import of ${folder}`;
    this.#failure.replaceChildren();
    this.#details.replaceChildren();
    [this.element.hidden, this.#progress.hidden, this.#actions.hidden] = [false, false, true];
    this.#progress.max = parts.length || 1;
    try {
      for (const [place, part] of parts.entries()) {
        this.#status.textContent = `Importing part ${place + 1} of ${parts.length}: ${counted(report.games.length, 'game')} so far.`;
        this.#progress.value = place;
        const encoded = await Promise.all(part.map(async ({ path, file }) => ({ path, content: file ? await readBase64(file) : '' })));
        /** @type {ImportReport} */
        const more = await api('collections', { files: encoded });
        report.games.push(...more.games);
        report.skipped.push(...more.skipped);
        report.images += more.images;
      }
    } catch (error) {
      this.#failure.textContent = `The import stopped: ${reasonOf(error).replace(/\.$/, '')}. Choose the folder again to go on; no game is imported twice.`;
    }
    const isEmpty = report.games.length + report.skipped.length + report.images === 0 && !this.#failure.textContent;
    this.#status.textContent = isEmpty ? `There is no rulesheet, game folder or Gamemaster page in ${folder}.` : summaryOf(report);
    this.#details.replaceChildren(...detailsOf(report));
    [this.#progress.hidden, this.#actions.hidden] = [true, false];
  }
}
