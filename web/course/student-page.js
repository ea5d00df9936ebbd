// All versions of one person's player.
import { Alarm } from '../alarm.js';
import { api } from '../api.js';
import { card, element, note } from '../dom.js';
import { requireAccount } from '../session.js';
import { Pager } from './pager.js';
import { courseLinks, versionTable } from './wording.js';

/**
 * @param {string} id an account's
 * @returns {Promise<Node[]>}
 */
export async function page(id) {
  const viewer = await requireAccount();
  const holder = element('div');
  const alarm = new Alarm();
  const pager = new Pager(alarm.watch(refresh), { searches: false });

  async function refresh() {
    /** @type {SubmissionPage} */
    const { account, submissions } = await pager.fetch((query) => api(`accounts/${encodeURIComponent(id)}/submissions?${query}`));
    holder.replaceChildren(versionTable(submissions));
    return account;
  }

  const { name } = await refresh();
  return [
    element('h1', {}, `The player of ${name}`),
    courseLinks(viewer),
    card('', note('The last to be uploaded comes first. It is the one that plays on the ladder.'), alarm.element, holder, pager.element),
  ];
}
