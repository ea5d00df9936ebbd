// One version of a player: its trial, its source and its matches.
import { api } from '../api.js';
import { card, element, link, note } from '../dom.js';
import { listing } from '../parts/code.js';
import { MatchList } from '../parts/match-list.js';
import { Tabs } from '../parts/tabs.js';
import { dateText } from '../parts/words.js';
import { poll, redraw } from '../polling.js';
import { requireAccount } from '../session.js';
import { trialOf } from './wording.js';

/** @param {string} name a file's */
const languageOf = (name) => (/\.py$/i.test(name) ? 'python' : /\.(js|html?)$/i.test(name) ? 'script' : 'text');

/** @param {SubmissionDetails} version */
function sources({ files, main_file: main }) {
  const ordered = [...files].sort((a, b) => Number(b.name === main) - Number(a.name === main));
  return new Tabs(ordered.map(({ name, text, bytes }) =>
    [name, text === null ? note(`This file of ${bytes} bytes is not shown. The download has it.`) : listing(text.replace(/\r\n?/g, '\n'), languageOf(name))])).element;
}

/**
 * @param {string} id
 * @returns {Promise<Node[]>}
 */
export async function page(id) {
  const viewer = await requireAccount();
  const path = `submissions/${encodeURIComponent(id)}`;
  /** @type {SubmissionDetails} */
  let version = await api(path);
  const trial = element('p');
  const matches = new MatchList();
  const show = () => redraw(trial, version.trial, () => ['Its trial: ', trialOf(version)]) && matches.load({ submission: String(version.id) });
  await show();
  return [
    element('h1', {}, `${version.author} v${version.number}`),
    element('p', { class: 'lead row' }, link('/course', 'The course'), link(`/class/${version.account}`, 'All versions'), link(`/api/${path}/files.zip`, 'Download')),
    poll(async () => {
      if (!version.trial) version = await api(path);
      await show();
    }),
    element('div', { class: 'stack' },
      card('', trial, note(`It was first uploaded on ${dateText(version.created)}. Its hash is ${version.hash}.`),
        viewer.teacher ? note('To make it an opponent in an assignment, give it as ', element('code', {}, `submission:${version.id}`), '.') : ''),
      sources(version),
      card('Its matches', matches.element)),
  ];
}
