// Who is signed in, and the part of the header that says so.
import { action, leaveFor } from './actions.js';
import { api, signIn } from './api.js';
import { button, element, link, reasonOf } from './dom.js';
import { HAS_ACCOUNTS } from './sign-in.js';

/** Other tabs hear of a change to it. */
const SIGNED_OUT = 'signed-out-at';

/** @type {Promise<Account | null> | null} */
let known = null;
window.addEventListener('signed-in', () => { known = null; });

/** @returns {Promise<Account | null>} */
export async function currentAccount() {
  if (!HAS_ACCOUNTS) return null;
  return known ??= api('session').then((/** @type {SessionView} */ { account }) => account, (error) => {
    known = null;
    throw error;
  });
}

/** Asks a visitor to sign in. */
export async function requireAccount() {
  if (!HAS_ACCOUNTS) throw new Error('This server has no accounts. Its operator can start it with --accounts.');
  const account = await currentAccount() ?? (await signIn() ? await currentAccount() : null);
  if (!account) throw new Error('You must be signed in for this.');
  return account;
}

async function signOut() {
  try {
    await api('session', undefined, 'DELETE');
  } catch (error) {
    return alert(`You are still signed in. ${reasonOf(error)}`);
  }
  localStorage.setItem(SIGNED_OUT, String(Date.now()));
  leaveFor('/');
}

async function signInAndGoOn() {
  if (!await signIn()) return;
  if (location.pathname === '/') leaveFor('/course');
  else location.reload();
}

/** Adds the course and the account to the header. */
export function showAccount() {
  const bar = element('div', { class: 'row account' });
  const draw = async () => {
    const account = await currentAccount().catch(() => null);
    bar.replaceChildren(...(account ? [link('/account', account.name), button('Sign out', action(signOut))] : [button('Sign in', action(signInAndGoOn))]));
  };
  document.querySelector('nav')?.prepend(link('/course', 'Course'));
  document.querySelector('header')?.append(bar);
  window.addEventListener('signed-in', draw);
  // Neither another tab nor the Back button may go on showing what was theirs.
  const before = localStorage.getItem(SIGNED_OUT);
  for (const type of ['storage', 'pageshow']) window.addEventListener(type, () => localStorage.getItem(SIGNED_OUT) === before || location.reload());
  draw();
}
