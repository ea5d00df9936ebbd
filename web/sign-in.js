// The dialog in which a person signs in, over whatever they were doing.
import { action } from './actions.js';
import { Alarm } from './alarm.js';
import { button, element, field, form, note } from './dom.js';

export const HAS_ACCOUNTS = 'accounts' in document.body.dataset;

/** @type {Promise<boolean> | null} */
let question = null;

/**
 * However many requests ask at once, there is one dialog. The window gets the event `signed-in`.
 * @param {(credentials: {login: string, password: string}) => Promise<unknown>} send
 * @returns {Promise<boolean>} whether they did
 */
export function askToSignIn(send) {
  if (question) return question;
  const login = element('input', { required: '', autocomplete: 'username', autocapitalize: 'off', spellcheck: 'false' });
  const password = element('input', { required: '', type: 'password', autocomplete: 'current-password' });
  const alarm = new Alarm();
  const submit = action(alarm.watch(async () => {
    await send({ login: login.value, password: password.value });
    window.dispatchEvent(new Event('signed-in'));
    dialog.close('signed-in');
  }));
  /** @type {HTMLDialogElement} */
  const dialog = element('dialog', { class: 'card' }, form('stack', submit, element('h2', {}, 'Sign in'), field('Login', login), field('Password', password),
    alarm.element, element('button', { class: 'primary' }, 'Sign in'), button('Cancel', () => dialog.close()),
    note('If you have no password, or have forgotten it, ask a teacher for a link.')));
  document.body.append(dialog);
  dialog.showModal();
  question = new Promise((resolve) => dialog.addEventListener('close', () => {
    dialog.remove();
    question = null;
    resolve(dialog.returnValue === 'signed-in');
  }));
  return question;
}
