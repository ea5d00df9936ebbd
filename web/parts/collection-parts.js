// Picks from a folder the files that an import can use, and sorts them into parts that keep each game's files together.

/** @typedef {{path: string, file: File | null}} Entry `file` is null where the path alone is enough. */

/** Small enough for a proxy's usual limit, and for progress to show. */
const [PART_BYTES, PART_FILES] = [2 << 20, 60];
/** The server takes no more of one file, and twice this in one request. */
const MAX_FILE_BYTES = 16 << 20;

const METADATA = 'METADATA';
const PASSED_OVER = /\/([.@~]|(node_modules|__MACOSX)\/)/;
const IMAGE = /\.(png|jpe?g|gif|webp|svg)$/i;
const IN_LIBRARY = /(^|\/)library\/.+\//;
const TEXT = /\.(hrf|kif|gdl|html?|js|md|txt)$|\/rules$|\.page\.[^./]+$/i;
/** In ggp.org's repository these are only reported as skipped. */
const RUNS_ON_GGP_ORG = /\.(xsl|js)$/i;
/** A folder with one of these is one game. */
const OWN_RULESHEET = /\/(rules|rulesheet)\.(hrf|kif|gdl)$/;

/** @param {string} path */
const folderOf = (path) => path.slice(0, Math.max(0, path.lastIndexOf('/')));
/** @param {Entry[]} entries */
const sizeOf = (entries) => entries.reduce((sum, { file }) => sum + (file?.size ?? 0), 0);

/**
 * @param {File[]} files
 * @returns {Map<string, Entry[]>} those that belong together, by the path that they share
 */
function groupsOf(files) {
  const paths = files.map((file) => file.webkitRelativePath);
  const foldersWith = (/** @type {(path: string) => boolean} */ fits) => new Set(paths.filter(fits).map(folderOf));
  const ofRepository = foldersWith((path) => path.endsWith(`/${METADATA}`));
  const withEpilog = foldersWith((path) => path.endsWith('.hrf'));
  const keptWhole = foldersWith((path) => OWN_RULESHEET.test(path) || (IMAGE.test(path) && withEpilog.has(folderOf(path))));
  /** @type {Map<string, Entry[]>} */
  const groups = new Map();
  /** @type {(group: string, entry: Entry) => unknown} */
  const add = (group, entry) => groups.get(group)?.push(entry) ?? groups.set(group, [entry]);
  for (const file of files) {
    const path = file.webkitRelativePath;
    const folder = folderOf(path);
    const repositoryGame = [folder.replace(/\/v\d+$/, ''), folder].find((each) => ofRepository.has(each));
    if (IMAGE.test(path)) {
      if (IN_LIBRARY.test(path)) add(path, { path, file });
      else if (withEpilog.has(folder)) add(folder, { path, file });
    } else if (repositoryGame !== undefined) {
      add(repositoryGame, { path, file: RUNS_ON_GGP_ORG.test(path) ? null : file });
    } else if (TEXT.test(path)) {
      // A rulesheet that is named after its folder may have a `stylesheet.js` and a `description.txt`.
      const stem = file.name.split('.')[0].replace(/^(stylesheet|description)$/, () => folder.slice(folder.lastIndexOf('/') + 1));
      add(keptWhole.has(folder) ? folder : `${folder}/${stem}.`, { path, file });
    }
  }
  return groups;
}

/**
 * @param {File[]} files all that a folder holds
 * @returns {{parts: Entry[][], skipped: Skipped[]}}
 */
export function partsOf(files) {
  const groups = groupsOf(files.filter((file) => !PASSED_OVER.test(file.webkitRelativePath)));
  /** @type {Entry[][]} */
  const parts = [];
  /** @type {Skipped[]} */
  const skipped = [];
  // Of two games with one name, the first by its path keeps it, as with `anygame import`.
  for (const [, group] of [...groups].sort(([a], [b]) => (`${a}/` < `${b}/` ? -1 : 1))) {
    const part = parts.at(-1);
    if (sizeOf(group) > MAX_FILE_BYTES) skipped.push(...group.map(({ path }) => ({ path, reason: `its game’s files have more than ${MAX_FILE_BYTES >> 20} MB` })));
    else if (part && part.length + group.length <= PART_FILES && sizeOf(part) + sizeOf(group) <= PART_BYTES) part.push(...group);
    else parts.push(group);
  }
  return { parts, skipped };
}
