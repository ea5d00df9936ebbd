// The editor's live board, with its query box and its reasons for moves.
import { action } from '../actions.js';
import { Alarm } from '../alarm.js';
import { api } from '../api.js';
import { Board } from '../board/board.js';
import { button, card, element, form } from '../dom.js';
import { MoveMenu } from './move-menu.js';

const MAX_RANDOM_STEPS = 300;

export class Workbench {
  /** @type {GameDetails | null} */
  #game = null;
  /** @type {Board | null} */
  #board = null;
  /** @type {Position | null} */
  #position = null;
  /** @type {string[]} The steps so far, as `show --moves` reads them. */
  #line = [];
  /** @type {Map<string, string>} The moves chosen so far for this step, by role. */
  #chosen = new Map();
  #alarm = new Alarm();
  #questionAlarm = new Alarm();
  #play = action(this.#alarm.watch((/** @type {string} */ move) => this.#choose(move)), () => this.#position);
  #menu = new MoveMenu(this.#play);
  #status = element('p', { class: 'faint', role: 'status' });
  #holder = element('div');
  #answer = element('div', { class: 'answer', 'aria-live': 'polite' });
  #ask;
  #goTo;
  element;

  /**
   * @param {(path: string, body: object) => Promise<any>} ask puts a question to the draft
   * @param {(line: number) => void} goTo
   */
  constructor(ask, goTo) {
    this.#ask = ask;
    this.#goTo = goTo;
    const alarm = this.#alarm;
    /** @type {(label: string, example: string, verb: string, answer: (text: string) => Promise<Node>) => HTMLElement} */
    const question = (label, example, verb, answer) => {
      const input = element('input', { 'aria-label': label, placeholder: example, required: '', autocapitalize: 'off', spellcheck: 'false' });
      return form('question', action(this.#questionAlarm.watch(async () => {
        this.#answer.replaceChildren();
        this.#answer.append(await answer(input.value));
      }), () => input.value), input, element('button', {}, verb));
    };
    this.element = element('div', { class: 'stack' }, this.#holder,
      card('', this.#status, this.#menu.element, element('div', { class: 'row' },
        button('Undo', action(alarm.watch(() => this.showLine(this.#line.slice(0, -1))), () => this.#position)),
        button('Restart', alarm.watch(() => this.showLine([]))),
        button('Random match', action(alarm.watch(() => this.#playAtRandom())))), alarm.element),
      card('Ask about this position',
        question('Query', 'A condition, such as legal(M)', 'Query', (query) => this.#query(query)),
        question('A move to explain', 'A move, legal or not', 'Why?', (move) => this.#why(move)),
        this.#questionAlarm.element, this.#answer));
  }

  /**
   * Keeps the position if the new rules still lead there.
   * @param {GameDetails} game
   */
  async load(game) {
    if (game.id === this.#game?.id) return;
    this.#game = game;
    this.#board?.dispose();
    this.#board = new Board(game, game.id, this.#play);
    this.#holder.replaceChildren(this.#board.element);
    await this.showLine(this.#line).catch(this.#alarm.watch(() => this.showLine([])));
  }

  /** @param {string[]} line */
  async showLine(line) {
    // If this fails, the step's moves are chosen afresh.
    this.#position = await this.#ask('position', { moves: line }).finally(() => this.#chosen.clear());
    this.#line = line;
    // What was said of the position before is not true of this one.
    this.#alarm.clear();
    this.#questionAlarm.clear();
    this.#answer.replaceChildren();
    await this.#draw();
  }

  /** The next role that has a choice to make, or else the first that acts. */
  #mover() {
    const legal = Object.entries(this.#position?.legal ?? {}).filter(([role]) => !this.#chosen.has(role));
    return (legal.find(([, moves]) => moves.length > 1) ?? (this.#chosen.size === 0 ? legal[0] : null))?.[0] ?? null;
  }

  #draw() {
    if (!this.#position) return undefined;
    const [{ step, over, goals, legal }, mover] = [this.#position, this.#mover()];
    const scores = Object.entries(goals ?? {}).map(([role, goal]) => `${role} ${goal}`).join(', ');
    this.#status.textContent = `Step ${step}: ${over ? 'the game is over' : `${mover} to move`}. ${scores && `Goals: ${scores}.`}`;
    this.#menu.show(legal[mover ?? ''] ?? []);
    return this.#board?.show({ ...this.#position, mover, last: this.#line.slice(-1), interactive: true });
  }

  /** @param {string} move */
  async #choose(move) {
    const [mover, legal] = [this.#mover(), Object.entries(this.#position?.legal ?? {})];
    if (mover === null || !this.#position?.legal[mover].includes(move)) throw new Error(`${move} is not legal here.`);
    this.#chosen.set(mover, move);
    if (this.#mover() !== null) return this.#draw();
    const moves = legal.map(([role, forced]) => this.#chosen.get(role) ?? forced[0]);
    return this.showLine([...this.#line, moves.length > 1 ? `[${moves}]` : moves[0]]);
  }

  /** Draws each position of a match, as spectators would see it, so that a stylesheet's faults show. */
  async #playAtRandom() {
    const game = this.#game;
    await this.showLine([]);
    for (let mover = this.#mover(); mover !== null && this.#line.length < MAX_RANDOM_STEPS && game === this.#game; mover = this.#mover()) {
      const moves = this.#position?.legal[mover] ?? [];
      await this.#choose(moves[Math.floor(Math.random() * moves.length)]);
      if (this.#position) await this.#board?.show({ ...this.#position, mover: null, last: [], interactive: false });
    }
    await this.#draw();
  }

  /** @param {string} query */
  async #query(query) {
    /** @type {Answers} */
    const { answers } = await api(`games/${this.#game?.id}/query`, { query, state: this.#position?.state ?? [] });
    const name = /^\(?\s*([a-z]\w*)/.exec(query.trim())?.[1];
    const isUnknown = name && !this.#game?.texts.rulesheet.toLowerCase().includes(name.toLowerCase());
    return element('pre', {}, answers.join('\n') || `No answers.${isUnknown ? ` The rules never mention ${name}.` : ''}`);
  }

  /** @param {string} move */
  async #why(move) {
    /** @type {(reason: Reason) => HTMLElement} */
    const tree = ({ text, holds, line, because }) => element('li', { class: holds ? 'holds' : 'fails' },
      line ? button(text, () => this.#goTo(line), { class: 'plain' }) : text, element('ul', {}, ...because.map(tree)));
    return element('ul', { class: 'reasons' }, tree(await this.#ask('why', { moves: this.#line, move, role: this.#mover() })));
  }
}
