// The class, as a teacher manages it.
import { action } from '../actions.js';
import { Alarm } from '../alarm.js';
import { api } from '../api.js';
import { button, card, element, field, form, link, note, table } from '../dom.js';
import { downloadLink, fileButton, readBase64 } from '../parts/files.js';
import { counted, dateText } from '../parts/words.js';
import { requireAccount } from '../session.js';
import { Pager } from './pager.js';
import { courseLinks } from './wording.js';

const MAX_LIST_MEGABYTES = 2;

/** @param {Invitations} made */
function linksOf({ invitations, csv }) {
  if (invitations.length === 0) return [];
  /** @param {Invitation} invitation */
  const row = ({ account, link: address }) => {
    const box = element('input', { readonly: '', value: address, 'aria-label': `Link for ${account.login}` });
    box.addEventListener('focus', () => box.select());
    return [account.login, box];
  };
  return [
    note(`Send each person their own link. It works once, until ${dateText(invitations[0].expires)}, and is not shown again.`),
    downloadLink('Download the links for a mail merge', 'links.csv', csv),
    table(['Login', 'Link'], invitations.map(row)),
  ];
}

/** @param {Account} account */
function stateOf({ active, joined, teacher }) {
  return `${teacher ? 'Teacher' : 'Student'}${!active ? ', deactivated' : joined ? '' : ', not joined'}`;
}

/** @returns {Promise<Node[]>} */
export async function page() {
  const viewer = await requireAccount();
  const people = element('div', { class: 'people' });
  const news = element('section', { class: 'card links', role: 'status', hidden: '' });
  const alarm = new Alarm();
  const pager = new Pager(alarm.watch(refresh));
  /** @type {(work: () => Promise<unknown>) => Promise<void>} */
  const act = action(alarm.watch((work) => work().then(refresh)));

  /**
   * @param {string} text
   * @param {Invitations} made
   * @param {Node[]} [more]
   */
  function announce(text, made, more = []) {
    news.replaceChildren(element('h2', {}, text), ...more, ...linksOf(made));
    news.hidden = false;
    news.scrollIntoView({ block: 'nearest' });
  }

  /** @param {Account} account */
  function actionsOn({ id, name, teacher, active, joined }) {
    const path = `accounts/${id}`;
    /** @type {(label: string, work: () => Promise<unknown>) => HTMLElement} */
    const offer = (label, work) => button(label, () => act(work), { class: 'plain' });
    const newLink = offer(joined ? 'Reset link' : 'New link', async () => announce(`A link for ${name}`, await api(`${path}/link`, {})));
    const rename = offer('Rename', async () => api(path, { name: prompt('The name that others see', name) ?? name }, 'PUT'));
    const rank = offer(teacher ? 'Make student' : 'Make teacher', async () =>
      (teacher || confirm(`Make ${name} a teacher, who sees every source and grade?`)) && api(path, { teacher: !teacher }, 'PUT'));
    const remove = joined
      ? offer('Deactivate', async () => confirm(`Sign ${name} out, and leave them out of the grades and the ladder? Their work is kept.`) && api(path, { active: false }, 'PUT'))
      : offer('Delete', () => api(path, undefined, 'DELETE'));
    if (!active) return offer('Activate', () => api(path, { active: true }, 'PUT'));
    return element('div', { class: 'row' }, rename, ...(id === viewer.id ? [] : [newLink, rank, remove]));
  }

  async function refresh() {
    /** @type {AccountPage} */
    const { accounts } = await pager.fetch((query) => api(`accounts?${query}`));
    const rows = accounts.map((each) => [link(`/class/${each.id}`, each.name), each.login, stateOf(each), actionsOn(each)]);
    people.replaceChildren(rows.length > 0 ? table(['Name', 'Login', 'Is', ''], rows) : note('Nobody fits.'));
  }

  /** @param {File} file */
  async function importList(file) {
    if (file.size > MAX_LIST_MEGABYTES << 20) throw new Error(`${file.name} is larger than ${MAX_LIST_MEGABYTES} MB, so it is no class list.`);
    /** @type {ImportedClass} */
    const made = await api('class-list', { path: file.name, content: await readBase64(file) });
    const skipped = made.skipped.map(({ line, reason }) => note(`Line ${line} was skipped: ${reason}.`));
    announce(`${counted(made.invitations.length, 'student')} added${made.known > 0 ? `, and ${made.known} already here` : ''}`, made, skipped);
  }

  const login = element('input', { required: '', autocapitalize: 'off', spellcheck: 'false' });
  const name = element('input');
  const teacher = element('input', { type: 'checkbox' });
  /** @type {HTMLFormElement} */
  const adder = form('stack', () => act(async () => {
    announce(`${login.value} is added`, await api('accounts', { login: login.value, name: name.value, teacher: teacher.checked }));
    adder.reset();
  }), field('Login', login), field('Name', name), element('label', {}, teacher, ' A teacher'), element('button', {}, 'Add'));
  const inviteRest = button('Links for all who have not joined', () => act(async () => {
    /** @type {Invitations} */
    const made = await api('invitations', {});
    announce(`${counted(made.invitations.length, 'student')} yet to join`, made);
  }), { class: 'plain' });
  await refresh();
  return [
    element('h1', {}, 'Class'),
    courseLinks(viewer),
    alarm.element,
    element('div', { class: 'split' },
      element('div', { class: 'stack' }, news, card('', pager.element, people)),
      element('div', { class: 'stack' },
        card('The class list', fileButton('Import a CSV file…', (file) => act(() => importList(file))),
          note('It needs a column of logins or email addresses, and may have names. Those who are here already stay as they are.'), inviteRest),
        card('One person', adder))),
  ];
}
