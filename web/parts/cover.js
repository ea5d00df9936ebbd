// Keeps apart the views of people who play a hidden game at one screen.
import { action } from '../actions.js';
import { Alarm } from '../alarm.js';
import { api } from '../api.js';
import { button, element, note } from '../dom.js';
import { newsAt } from './percepts.js';

/** How long someone may look at what their move has shown them. */
const LINGER_MS = 3000;

export class Cover {
  /** Whether it stands in place of the board. */
  isDown = false;
  #heading = element('h2', { tabindex: '-1', 'aria-live': 'polite' });
  #buttons = element('div', { class: 'row' });
  #outOfTurn = element('div', { class: 'row' });
  #alarm = new Alarm();
  #remark = element('span', { 'aria-live': 'polite' });
  /** @type {Map<string, string>} */
  #keys = new Map();
  /** @type {{role: string, step: number} | null} The turn of whoever is looking, until it has been played. */
  #turn = null;
  #timer = 0;
  /** What the buttons were drawn for. */
  #offered = '';
  /** Counts the questions of who is due, so that a late answer is known. */
  #serial = 0;
  #live;
  #game;
  element = element('section', { class: 'card cover', hidden: '' },
    this.#heading, note('Everyone else, look away.'), this.#buttons, this.#outOfTurn, this.#alarm.element);
  /** It stands above a view that is on show. */
  bar = element('div', { class: 'card cover-bar', hidden: '', tabindex: '-1' }, this.#remark, button('Cover the screen', () => this.#lower()));

  /**
   * @param {import('../live-view.js').LiveView} live
   * @param {GameDetails} game
   */
  constructor(live, game) {
    this.#live = live;
    this.#game = game;
    // The Back button may bring the page back just as it was left.
    window.addEventListener('pagehide', () => this.bar.hidden || this.#lower());
  }

  /**
   * Catches up with the live view.
   * @param {Map<string, string>} keys those of the seats played here, by role
   */
  follow(keys) {
    const { viewpoint } = this.#live.view;
    const isShared = keys.size > 1 && Boolean(viewpoint);
    const looker = isShared ? viewpoint?.role ?? null : null;
    const wasDown = this.isDown;
    this.#keys = keys;
    this.isDown = isShared && looker === null;
    this.element.hidden = !this.isDown;
    this.bar.hidden = looker === null;
    if (looker !== null) this.#watchTurn(looker);
    else this.#forgetTurn();
    if (this.isDown && !wasDown) this.#offer(null);
    if (this.isDown) this.#askWhoIsDue();
    // The focus was on something that is gone. It does not go to a button, which a second Enter would press.
    if (this.isDown !== wasDown) (this.isDown ? this.#heading : this.bar).focus({ preventScroll: !this.isDown });
  }

  /**
   * Covers the screen once a turn has been played, unless the same role is to move again.
   * @param {string} role
   */
  #watchTurn(role) {
    const { view } = this.#live;
    if (view.waiting.includes(role)) {
      this.#forgetTurn();
      this.#turn = { role, step: view.step };
    } else if (this.#turn?.role === role && !this.#timer) {
      const { step } = this.#turn;
      const hasNews = view.perceived.some((_, place) => place > step && newsAt(view, place, this.#game).gained.length > 0);
      const hasRolled = view.history.slice(step).some((moves) => view.chance !== null && view.chance in moves);
      this.#timer = setTimeout(() => this.#lower(), hasNews || hasRolled ? LINGER_MS : 0);
    }
    this.#remark.textContent = this.#timer ? 'The screen will be covered in a moment.' : `Only ${role} should be looking.`;
  }

  #forgetTurn() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#turn = null;
    this.#remark.textContent = '';
  }

  #lower() {
    this.#live.lookAs(null);
  }

  #lift = action(this.#alarm.watch((/** @type {string} */ role) => this.#live.lookAs({ role, key: this.#keys.get(role) ?? '' }).catch((error) => {
    // Or else the view would come when the server is back, whoever is there by then.
    this.#lower();
    throw error;
  })));

  /** A spectator's view may not say, and a seat's must not be fetched before its person asks. */
  #askWhoIsDue = this.#alarm.watch(async () => {
    const serial = ++this.#serial;
    /** @type {{roles: string[]}} */
    const { roles } = await api(`matches/${this.#live.view.id}/due`, { keys: [...this.#keys.values()] });
    if (serial === this.#serial) this.#offer(roles);
  }, { retries: true });

  /** @param {string[] | null} due null until it is known */
  #offer(due) {
    const roles = [...this.#keys.keys()];
    const offered = JSON.stringify([due, roles]);
    // Drawing them again would take a button from under a click.
    if (offered === this.#offered) return;
    this.#offered = offered;
    const isDue = (/** @type {string} */ role) => due?.includes(role);
    this.#heading.textContent = due === null ? 'Pass the screen on' : due.length > 0 ? `Pass the screen to ${due.join(' or ')}` : 'Waiting for the others…';
    this.#buttons.replaceChildren(...roles.filter(isDue).map((role) => button(`I am ${role}: show my view`, () => this.#lift(role), { class: 'primary' })));
    this.#outOfTurn.replaceChildren(...roles.filter((role) => due && !isDue(role)).map((role) => button(`Look as ${role}`, () => this.#lift(role), { class: 'plain' })));
  }
}
