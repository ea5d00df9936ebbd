// The links that seat friends.
import { button, card, element, field, note } from '../dom.js';
import { marksTime } from './words.js';

/**
 * Only a page at a secure address has the clipboard.
 * @param {HTMLInputElement} input
 */
function copyButton(input) {
  const made = button('Copy', async () => {
    input.select();
    await navigator.clipboard?.writeText(input.value).then(() => { made.textContent = 'Copied'; }, () => {});
  });
  made.hidden = !navigator.clipboard;
  return made;
}

export class Invitations {
  #links = element('div', { class: 'stack invitations' });
  /** @type {string[]} */
  #roles = [];
  element;

  /** @param {boolean} isHidden whether the game has hidden information */
  constructor(isHidden) {
    const isLocal = ['localhost', '127.0.0.1', '[::1]'].includes(location.hostname);
    const warning = isHidden ? ', and sees its secrets, so send it on without opening it' : '';
    const remark = `Whoever has a link plays that seat${warning}. ${isLocal ? 'This address works only on this machine; serve with --host to reach others.' : ''}`;
    this.element = card('Invite a friend', this.#links, note(remark));
  }

  /**
   * @param {number} id the match's
   * @param {Map<string, string>} keys by role
   */
  show(id, keys) {
    this.#roles = [...keys.keys()];
    this.element.hidden = keys.size === 0;
    this.#links.replaceChildren(...[...keys].map(([role, key]) => {
      const input = element('input', { readonly: '', value: `${location.origin}/matches/${id}#key=${key}` });
      input.addEventListener('focus', () => input.select());
      return element('div', { class: 'invitation' }, field(role, input), copyButton(input));
    }));
  }

  /**
   * On a phone the links stand above the board, until every friend has moved.
   * @param {MatchView} view
   */
  follow({ history, over, chance }) {
    // Without chance, a step that is not seen is another player's.
    const hasMoved = (/** @type {string} */ role) => history.some((moves) => (role in moves ? !marksTime(moves[role]) : !chance && Object.keys(moves).length === 0));
    this.element.classList.toggle('awaited', !over && !this.#roles.every(hasMoved));
  }
}
