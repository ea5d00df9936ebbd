// Starts practice matches, and shows those that wait.
import { action } from '../actions.js';
import { Alarm } from '../alarm.js';
import { api, getGame } from '../api.js';
import { button, element, field, form, note, numberInput, options, table } from '../dom.js';
import { startMatch } from '../keys.js';
import { redraw } from '../polling.js';
import { gameMenu } from './terms-form.js';

const AT_THE_BOARD = 'person';
const BUILT_IN = ['random', 'beginner', 'easy', 'medium', 'hard', 'full'];

/**
 * Keeps what is chosen, if that is still offered.
 * @param {HTMLSelectElement} menu
 * @param {[string, string][]} choices
 */
function offer(menu, choices) {
  const { value } = menu;
  if (redraw(menu, choices, () => options(choices)) && choices.some(([each]) => each === value)) menu.value = value;
}

export class Practice {
  #version = element('select');
  #role = element('select');
  #opponent = element('select');
  #startClock = numberInput(3, { min: '0.001' });
  #playClock = numberInput(1, { min: '0.001' });
  #speed = numberInput(10, { min: '1' });
  #clocks = element('div', { class: 'stack' }, field('Start clock, s', this.#startClock), field('Play clock, s', this.#playClock), field('Script speed', this.#speed));
  #alarm = new Alarm();
  #waiting = element('div');
  #quota = note();
  #hint = note('Upload a player first.');
  #game;
  #form;
  #onChange;
  element;

  /**
   * @param {GameSummary[]} games
   * @param {AssignmentView[]} assignments a game of theirs is offered with their clocks
   * @param {() => unknown} onChange
   */
  constructor(games, assignments, onChange) {
    this.#onChange = onChange;
    this.#game = gameMenu(games);
    const first = assignments[0]?.terms.games[0].name;
    if ([...this.#game.options].some(({ value }) => value === first)) this.#game.value = first;
    const follow = this.#alarm.watch(() => this.#followGame(assignments), { retries: true });
    this.#game.addEventListener('change', () => follow());
    this.#opponent.addEventListener('change', () => { this.#clocks.hidden = this.#opponent.value === AT_THE_BOARD; });
    this.#form = form('stack', action(this.#alarm.watch(() => this.#start())), field('Version', this.#version), field('Game', this.#game),
      field('Its role', this.#role), field('Opponent', this.#opponent), this.#clocks, element('button', { class: 'primary' }, 'Start a practice match'));
    this.element = element('div', {}, this.#hint, this.#form, this.#alarm.element, this.#waiting, this.#quota);
    follow();
  }

  /**
   * @param {Submission[]} versions the present one first
   * @param {PracticeStatus} status
   */
  show(versions, { waiting, seconds_left: left, quota_seconds: quota, held_up: isHeldUp }) {
    this.#form.hidden = versions.length === 0;
    this.#hint.hidden = versions.length > 0;
    // A new upload is what one wants to try.
    redraw(this.#version, versions.map(({ id }) => id), () => options(versions.map(({ id, number }) => [String(id), `v${number}`])));
    offer(this.#opponent, [
      ...BUILT_IN.map((name) => /** @type {[string, string]} */ ([name, name === 'random' ? 'Random moves' : `Computer: ${name}`])),
      [AT_THE_BOARD, 'Me, at the board'],
      ...versions.map(({ id, number }) => /** @type {[string, string]} */ ([`submission:${id}`, `My v${number}`])),
    ]);
    const cancel = action(this.#alarm.watch(async (/** @type {number} */ id) => {
      await api(`practice/${id}`, undefined, 'DELETE');
      await this.#onChange();
    }));
    redraw(this.#waiting, waiting, () => [waiting.length === 0 ? '' : table(['Match', 'State', ''], waiting.map(({ id, game, opponent, playing }) =>
      [`${game} against ${opponent}`, playing ? 'Playing' : 'Waiting', button('Cancel', () => cancel(id), { class: 'plain' })]))]);
    const holdup = isHeldUp && waiting.length > 0 ? ' The server has other work to finish first.' : '';
    this.#quota.textContent = `You have ${(left / 60).toFixed(1)} of the ${quota / 60} minutes that anyone may practise in 24 hours.${holdup}`;
  }

  /** @param {AssignmentView[]} assignments */
  async #followGame(assignments) {
    const name = this.#game.value;
    const terms = assignments.map((each) => each.terms).find(({ games }) => games.some((game) => game.name === name));
    const clocks = terms?.games.find((game) => game.name === name);
    if (terms && clocks) {
      this.#startClock.value = String(clocks.start_clock);
      this.#playClock.value = String(clocks.play_clock);
      this.#speed.value = String(terms.script_speed ?? 1);
    }
    this.#role.replaceChildren();
    const { roles } = await getGame(name);
    if (name === this.#game.value) this.#role.replaceChildren(...options(roles.map((role) => [role, role])));
  }

  async #start() {
    const submission = Number(this.#version.value);
    const game = this.#game.value;
    if (this.#opponent.value === AT_THE_BOARD) {
      const { roles } = await getGame(game);
      /** @type {(role: string) => Occupant} */
      const occupant = (role) => (role === (this.#role.value || roles[0]) ? { kind: 'program', submission, seconds: null } : { kind: 'person' });
      return startMatch({ game, seats: Object.fromEntries(roles.map((role) => [role, occupant(role)])) });
    }
    await api('practice', {
      submission, game, role: this.#role.value || null, opponent: this.#opponent.value,
      start_clock: this.#startClock.valueAsNumber, play_clock: this.#playClock.valueAsNumber, script_speed: this.#speed.valueAsNumber,
    });
    await this.#onChange();
  }
}
