// The links that seat friends.
import { card, element, field } from '../dom.js';

export class Invitations {
  #links = element('div', { class: 'stack invitations' });
  element;

  /** @param {boolean} isHidden whether the game has hidden information */
  constructor(isHidden) {
    const isLocal = ['localhost', '127.0.0.1', '[::1]'].includes(location.hostname);
    const warning = isHidden ? ', and sees its secrets, so send it on without opening it' : '';
    const note = `Whoever has a link plays that seat${warning}. ${isLocal ? 'This address works only on this machine; serve with --host to reach others.' : ''}`;
    this.element = card('Invite a friend', this.#links, element('p', { class: 'faint' }, note));
  }

  /**
   * @param {number} id the match's
   * @param {Map<string, string>} keys by role
   */
  show(id, keys) {
    this.element.hidden = keys.size === 0;
    this.#links.replaceChildren(...[...keys].map(([role, key]) => {
      const input = element('input', { readonly: '', value: `${location.origin}/matches/${id}#key=${key}` });
      input.addEventListener('focus', () => input.select());
      return field(role, input);
    }));
  }
}
