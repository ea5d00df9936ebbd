// Sorts the files, folders and zip archives that a person opens into a game's texts and images.
import { api } from '../api.js';
import { readBase64, readText } from './files.js';

/** @typedef {{path: string, file: File}} Entry */
/** @typedef {{name?: string, texts: Partial<Record<keyof Texts, string>>, warning?: string | null}} OpenedTexts */
/** @typedef {OpenedTexts & {images: Entry[]}} Opened */

const IMAGE = /\.(png|jpe?g|gif|webp|svg)$/i;
/** What systems and tools leave in a folder. */
const HIDDEN = /(^|\/)(\.|__MACOSX\/)/;
/** Editors and browsers may add `.txt` to a name. In a folder, the first pattern that fits a file decides. */
const RULESHEET = [/^rules(\.(hrf|kif|gdl))?(\.txt)?$/i, /\.(hrf|kif|gdl)(\.txt)?$/i, /\.html?$/i];
const STYLESHEET = [/^style\.js(\.txt)?$/i, /\.js(\.txt)?$/i];
const BOARD = [/^board\.hrf(\.txt)?$/i, /(^|\.)board\.hrf(\.txt)?$/i];
const DESCRIPTION = [/^description\.md(\.txt)?$/i, /\.(md|markdown)(\.txt)?$/i];

/** @param {Entry} entry */
const folderOf = ({ path }) => path.slice(0, path.lastIndexOf('/') + 1);

/** @type {(entries: Entry[], patterns: RegExp[]) => Entry[]} */
const bestFits = (entries, patterns) => patterns.map((pattern) => entries.filter(({ file }) => pattern.test(file.name))).find((fits) => fits.length > 0) ?? [];

/**
 * @param {File} file
 * @returns {Promise<OpenedTexts>}
 */
async function readOne(file) {
  const text = await readText(file);
  if (STYLESHEET[1].test(file.name)) return { texts: { stylesheet: text } };
  if (BOARD[1].test(file.name)) return { texts: { board: text } };
  if (DESCRIPTION[1].test(file.name)) return { texts: { description: text } };
  /** @type {ImportedDraft} */
  const { draft: { name, texts }, warning } = await api('import', { name: file.name.split('.')[0], text });
  // Only a saved page has a description, and it is a whole game.
  if (texts.description) return { name, texts: { ...texts, stylesheet: texts.stylesheet ?? '', board: '' }, warning };
  return { name: /^(rules)?$/i.test(name) ? undefined : name, texts: { rulesheet: texts.rulesheet } };
}

/**
 * @param {Entry[]} entries
 * @returns {Promise<OpenedTexts>} just the texts that they hold
 */
async function readTexts(entries) {
  const all = await Promise.all(entries.map(({ file }) => readOne(file)));
  for (const kind of /** @type {const} */ (['rulesheet', 'board', 'stylesheet', 'description'])) {
    const names = entries.filter((_, place) => all[place].texts[kind]).map(({ path }) => path);
    if (names.length > 1) throw new Error(`${names.join(' and ')} would each be the ${kind}. Open only one of them.`);
  }
  const rules = all.find(({ texts }) => 'rulesheet' in texts);
  return { ...rules, texts: Object.assign({}, rules?.texts, ...all.filter((each) => each !== rules).map(({ texts }) => texts)) };
}

/**
 * A folder with a rulesheet is a whole game, so a text that it lacks is empty. Files of other kinds are passed over.
 * @param {Entry[]} all
 * @param {string} title that of the folder or archive
 * @returns {Promise<Opened>}
 */
async function readFolder(all, title) {
  const entries = all.filter(({ path }) => !HIDDEN.test(path));
  const rules = bestFits(entries.filter(({ file }) => !BOARD[1].test(file.name)), RULESHEET);
  if (rules.length > 1) throw new Error(`${title} has ${rules.length} rulesheets, such as ${rules[0].path} and ${rules[1].path}. Open one game at a time.`);
  if (rules.length === 0) throw new Error(`${title} has no rulesheet, such as rules.hrf or rules.kif.`);
  const root = folderOf(rules[0]);
  const beside = entries.filter((entry) => folderOf(entry) === root);
  const { name, texts, warning } = await readTexts([...rules, ...[BOARD, STYLESHEET, DESCRIPTION].flatMap((patterns) => bestFits(beside, patterns))]);
  return {
    name: name ?? root.split('/').at(-2) ?? title.replace(/\.zip$/i, ''),
    texts: { board: '', stylesheet: '', description: '', ...texts },
    warning,
    images: entries.filter(({ path }) => path.startsWith(root) && IMAGE.test(path)).map(({ path, file }) => ({ path: path.slice(root.length), file })),
  };
}

/**
 * @param {File} archive
 * @returns {Promise<Entry[]>}
 */
async function unzip(archive) {
  /** @type {UnpackedFiles} */
  const { files } = await api('unzip', { path: archive.name, content: await readBase64(archive) });
  return files.map(({ path, content }) => ({ path, file: new File([Uint8Array.from(atob(content), (byte) => byte.charCodeAt(0))], path.split('/').at(-1) ?? '') }));
}

/** @param {File} file */
const isZip = async (file) => /\.zip$/i.test(file.name) || await file.slice(0, 4).text() === 'PK\x03\x04';

/**
 * @param {File[]} files
 * @returns {Promise<Opened>}
 */
export async function readGameFiles(files) {
  const entries = files.map((file) => ({ path: file.webkitRelativePath || file.name, file }));
  if (files[0].webkitRelativePath) return readFolder(entries, entries[0].path.split('/')[0]);
  const archive = files[(await Promise.all(files.map(isZip))).indexOf(true)];
  if (archive && files.length > 1) throw new Error(`${archive.name} is a zip archive. Open it on its own.`);
  if (archive) return readFolder(await unzip(archive), archive.name);
  return { ...await readTexts(entries.filter(({ path }) => !IMAGE.test(path))), images: entries.filter(({ path }) => IMAGE.test(path)) };
}

/**
 * The `FOLDER/FILE` by which the stylesheet will ask for an image.
 * @param {string} path within the game's folder
 * @param {Draft} draft
 */
function addressOf(path, { name, texts }) {
  if (/^library\/.+\//.test(path)) return path.slice('library/'.length);
  const stylesheet = texts.stylesheet ?? '';
  const folders = [...stylesheet.matchAll(/\.\.\/library\/([^/'"`]+)/g)].map(([, folder]) => folder);
  const folder = folders.find((each) => stylesheet.includes(`../library/${each}/${path}`)) ?? (folders.includes(name) ? name : folders[0] ?? name);
  return `${folder}/${path}`;
}

/**
 * Sends images to the server. It asks before it replaces any.
 * @param {Entry[]} entries
 * @param {Draft} draft the game that they are for
 * @returns {Promise<string>} what became of them
 */
export async function keepImages(entries, draft) {
  const images = await Promise.all(entries.map(async ({ path, file }) => ({ path: addressOf(path, draft), content: await readBase64(file) })));
  try {
    await api('images', { images });
  } catch (error) {
    const { status, message } = /** @type {Error & {status?: number}} */ (error);
    if (status !== 409) throw error;
    if (!confirm(`On this server, ${message}. Replace it, for every game that uses it?`)) return 'The images were left out.';
    await api('images', { images, replace: true });
  }
  return images.length === 1 ? `The image is at ../library/${images[0].path}.` : `${images.length} images are kept, such as ../library/${images[0].path}.`;
}
