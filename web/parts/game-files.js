// Sorts the files that a person opens into a game's texts.
import { api } from '../api.js';
import { readText } from './files.js';

/** @typedef {{name?: string, texts: Partial<Record<keyof Texts, string>>, warning?: string | null}} Opened */

/**
 * Editors and browsers may add `.txt` to a name.
 * @param {File} file
 * @returns {Promise<Opened>}
 */
async function readOne(file) {
  const text = await readText(file);
  if (/\.js(\.txt)?$/i.test(file.name)) return { texts: { stylesheet: text } };
  if (/\.(md|markdown)(\.txt)?$/i.test(file.name)) return { texts: { description: text } };
  /** @type {ImportedDraft} */
  const { draft: { name, texts }, warning } = await api('import', { name: file.name.split('.')[0], text });
  // Only a saved page has a description, and it is a whole game.
  if (texts.description) return { name, texts: { ...texts, stylesheet: texts.stylesheet ?? '' }, warning };
  return { name: /^(rules)?$/i.test(name) ? undefined : name, texts: { rulesheet: texts.rulesheet } };
}

/**
 * @param {File[]} files
 * @returns {Promise<Opened>} just the texts that they hold
 */
export async function readGameFiles(files) {
  const all = await Promise.all(files.map(readOne));
  for (const kind of /** @type {const} */ (['rulesheet', 'stylesheet', 'description'])) {
    const names = files.filter((_, place) => all[place].texts[kind]).map(({ name }) => name);
    if (names.length > 1) throw new Error(`${names.join(' and ')} would each be the ${kind}. Open only one of them.`);
  }
  const rules = all.find(({ texts }) => 'rulesheet' in texts);
  return { ...rules, texts: Object.assign({}, rules?.texts, ...all.filter((each) => each !== rules).map(({ texts }) => texts)) };
}
