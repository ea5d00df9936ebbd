// One's password, and the token for the command line.
import { action } from '../actions.js';
import { Alarm } from '../alarm.js';
import { api } from '../api.js';
import { button, card, element, field, form, note } from '../dom.js';
import { requireAccount } from '../session.js';
import { newPassword } from './password.js';

function passwordForm() {
  const old = element('input', { type: 'password', required: '', autocomplete: 'current-password' });
  const password = newPassword();
  const alarm = new Alarm();
  const status = element('p', { class: 'good', role: 'status' });
  const change = action(alarm.watch(async () => {
    status.textContent = '';
    await api('account/password', { old: old.value, new: password.value() }, 'PUT');
    made.reset();
    status.textContent = 'The password is changed. You are signed out everywhere else, and your token no longer works.';
  }));
  /** @type {HTMLFormElement} */
  const made = form('stack', change, field('Old password', old), ...password.elements, element('button', {}, 'Change the password'), status, alarm.element);
  return made;
}

function tokenMaker() {
  const command = element('div');
  const alarm = new Alarm();
  const make = action(alarm.watch(async () => {
    /** @type {CommandToken} */
    const { token } = await api('account/token', {});
    command.replaceChildren(note('It is not shown again, and lasts 180 days. Keep it out of your repository.'),
      element('pre', { class: 'command' }, `export ANYGAME_URL=${location.origin}\nexport ANYGAME_TOKEN=${token}\nanygame submit player.html`));
  }));
  return [note('With a token, you can hand players in from the command line. A new one takes the place of the old.'), button('Make a token', make), alarm.element, command];
}

/** @returns {Promise<Node[]>} */
export async function page() {
  const { name, login, teacher } = await requireAccount();
  return [
    element('h1', {}, name),
    element('p', { class: 'lead' }, `You are a ${teacher ? 'teacher' : 'student'} here, and your login is ${login}.`),
    element('div', { class: 'split wide' }, card('The command line', ...tokenMaker()), card('Password', passwordForm())),
  ];
}
