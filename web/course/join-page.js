// Where an invitation or a reset link leads.
import { action, leaveFor } from '../actions.js';
import { Alarm } from '../alarm.js';
import { api } from '../api.js';
import { card, element, field, form, link } from '../dom.js';
import { newPassword } from './password.js';

/** @returns {Promise<Node[]>} */
export async function page() {
  const key = location.hash.slice(1).trim();
  // Opening another link in this tab changes only the hash.
  window.addEventListener('hashchange', () => location.reload());
  const alarm = new Alarm();
  /** @type {Account | void} */
  const account = await api('invitation', { key }).catch((error) => (error.status === 403 ? alarm.say(error) : Promise.reject(error)));
  if (!account) return [element('h1', {}, 'This link does not work'), alarm.element, link('/course', 'Go to the course')];
  const password = newPassword();
  const join = action(alarm.watch(async () => {
    await api('join', { key, password: password.value() });
    leaveFor('/course');
  }));
  const login = element('input', { value: account.login, readonly: '', autocomplete: 'username' });
  return [
    element('h1', {}, account.joined ? 'Choose a new password' : `Welcome, ${account.name}`),
    element('p', { class: 'lead' }, 'From now on you sign in with this login and password.'),
    element('div', { class: 'narrow' }, card('', form('stack', join, field('Login', login), ...password.elements,
      element('button', { class: 'primary' }, 'Set the password'), alarm.element))),
  ];
}
