// The editor's live board, with its query box and its reasons for moves.
import { action } from '../actions.js';
import { Alarm } from '../alarm.js';
import { Board } from '../board/board.js';
import { button, card, element, form, note } from '../dom.js';
import { MoveMenu } from './move-menu.js';
import { perceptChips } from './percepts.js';
import { ViewPicker } from './view-picker.js';

const MAX_RANDOM_STEPS = 300;

/**
 * @typedef {object} Editor
 * @property {(path: string, body: object) => Promise<any>} ask puts a question to the draft
 * @property {() => Promise<GameDetails>} current has the draft loaded, if it has changed
 * @property {(line: number) => void} goTo
 */

export class Workbench {
  /** @type {GameDetails | null} */
  #game = null;
  /** @type {Board | null} */
  #board = null;
  /** @type {Position | null} */
  #position = null;
  /** @type {Position | null} The same, as the role that is picked has it. */
  #view = null;
  /** @type {string[]} The steps so far, as `show --moves` reads them. */
  #line = [];
  /** @type {Map<string, string>} The moves chosen so far for this step, by role. */
  #chosen = new Map();
  /** @type {Map<string, string[]>} The moves in each step that several roles have made here, by its text. */
  #jointSteps = new Map();
  /** The game's rulesheet as it was typed, and whether the editor's differs by now. */
  #rules = { text: '', isOutdated: false };
  /** Counts the positions asked for, so that a late answer about an earlier one is known. */
  #serial = 0;
  #isBoardStale = false;
  /** @type {Promise<unknown>} */
  #arrival = Promise.resolve();
  /** @type {Promise<void> | undefined} */
  #drawing;
  #alarm = new Alarm();
  #questionAlarm = new Alarm();
  #play = action(this.#alarm.watch((/** @type {string} */ move) => this.#choose(move)), () => this.#position);
  #menu = new MoveMenu(this.#play, { showsTerms: true });
  #status = element('p', { class: 'faint', role: 'status' });
  #holder = element('div');
  #picker = new ViewPicker(this.#alarm.watch(() => this.#changeView()));
  #percepts = element('p', { class: 'percepts' });
  #views = card('', this.#picker.element, this.#percepts);
  #answer = element('div', { class: 'answer', 'aria-live': 'polite' });
  #controls;
  #editor;
  element;

  /** @param {Editor} editor */
  constructor(editor) {
    this.#editor = editor;
    this.#views.hidden = true;
    const alarm = this.#alarm;
    /** @type {(label: string, example: string, verb: string, answer: (text: string) => Promise<Node>) => HTMLElement} */
    const question = (label, example, verb, answer) => {
      const input = element('input', { 'aria-label': label, placeholder: example, required: '', autocapitalize: 'off', spellcheck: 'false' });
      return form('question', action(this.#questionAlarm.watch(async () => {
        this.#answer.replaceChildren();
        await this.#answerWith(() => answer(input.value));
      }), () => input.value), input, element('button', {}, verb));
    };
    this.#controls = card('', this.#status, this.#menu.element, element('div', { class: 'row' },
      button('Undo', action(alarm.watch(() => this.showLine(this.#line.slice(0, -1))), () => this.#position)),
      button('Restart', alarm.watch(() => this.showLine([]))),
      button('Random match', action(alarm.watch(() => this.#playAtRandom())))), alarm.element);
    this.element = element('div', { class: 'stack' }, this.#views, this.#holder, this.#controls,
      card('Ask about this position',
        question('Query', 'Such as legal(M)', 'Query', (query) => this.#query(query)),
        question('A move to explain', 'Any term, or a legal move’s name', 'Why?', (move) => this.#why(move)),
        this.#questionAlarm.element, this.#answer));
  }

  /** @param {string} rulesheet the one in the editor now */
  follow(rulesheet) {
    this.#rules.isOutdated = rulesheet !== this.#rules.text;
    this.#views.inert = this.#holder.inert = this.#controls.inert = this.#rules.isOutdated;
    if (this.#rules.isOutdated) this.#forgetAnswers();
  }

  /**
   * Keeps the position if the new rules still lead there.
   * @param {GameDetails} game
   * @param {string} rulesheet as it was typed
   * @param {(failure: StylesheetFailure) => void} onFailure
   */
  load(game, rulesheet, onFailure) {
    const before = this.#game;
    [this.#game, this.#rules.text] = [game, rulesheet];
    this.follow(rulesheet);
    this.#views.hidden = !game.hidden || !game.opening;
    // The choice outlasts rules that are broken for a moment.
    if (game.opening) this.#picker.offer(game.hidden ? game.roles : []);
    if (game.texts.rulesheet !== before?.texts.rulesheet) {
      this.#position = null;
      this.#serial++;
    }
    if (game.id !== before?.id || this.#isBoardStale) {
      this.#isBoardStale = false;
      this.#board?.dispose();
      this.#board = game.opening && new Board(game, game.id, this.#play, onFailure);
      if (this.#board) this.#board.onNames = (names) => this.#menu.name(names);
      this.#holder.replaceChildren(this.#board?.element ?? card('', note(`There is no board until the rules are mended: ${game.fault}`)));
      this.#controls.hidden = !game.opening;
      this.#draw();
    }
    if (!game.opening || this.#position) return;
    this.#arrival = this.#reach(this.#line).catch(this.#alarm.watch(() => this.#reach([]), { retries: true }));
  }

  /** Has the next load draw the board afresh, as new images need. */
  forgetBoard() {
    this.#isBoardStale = true;
  }

  /** @param {string[]} line */
  async showLine(line) {
    await this.#reach(line);
    await this.#drawing;
  }

  /**
   * Does not wait for the drawing, which is up to the stylesheet.
   * @param {string[]} line
   */
  async #reach(line) {
    const serial = ++this.#serial;
    // If this fails, the step's moves are chosen afresh.
    const [position, view] = await Promise.all([this.#editor.ask('position', { moves: line }), this.#viewAfter(line)]).catch((error) => {
      if (serial === this.#serial) throw error;
      return [];
    }).finally(() => this.#chosen.clear());
    if (serial !== this.#serial) return;
    [this.#position, this.#line] = [position, line];
    this.#view = view;
    this.#alarm.clear();
    this.#forgetAnswers();
    this.#drawing = this.#draw();
  }

  /**
   * @param {string[]} line
   * @returns {Promise<Position | null>} null for the truth
   */
  async #viewAfter(line) {
    const { role } = this.#picker;
    const view = role === null ? null : await this.#editor.ask('position', { moves: line, role });
    return role === this.#picker.role ? view : this.#viewAfter(line);
  }

  /** Keeps the moves that have been chosen for this step. */
  async #changeView() {
    const line = this.#line;
    const view = await this.#viewAfter(line);
    if (line !== this.#line) return;
    this.#view = view;
    await this.#draw();
  }

  /** What was said of one position, or under other rules, is not true of the next. */
  #forgetAnswers() {
    this.#questionAlarm.clear();
    this.#answer.replaceChildren();
  }

  /** @param {() => Promise<Node>} answer is asked once the board has caught up with the text */
  async #answerWith(answer) {
    const { fault } = await this.#editor.current();
    if (fault) throw new Error(`The rules must be mended first: ${fault}`);
    await this.#arrival;
    const position = this.#position;
    if (!position) throw new Error('There is no position to ask about.');
    const node = await answer();
    if (position !== this.#position || this.#rules.isOutdated) return;
    this.#answer.replaceChildren(node);
    this.#answer.scrollIntoView({ block: 'nearest' });
  }

  /** The next role that has a choice to make, or else the first that acts. */
  #mover() {
    const legal = Object.entries(this.#position?.legal ?? {}).filter(([role]) => !this.#chosen.has(role));
    return (legal.find(([, moves]) => moves.length > 1) ?? (this.#chosen.size === 0 ? legal[0] : null))?.[0] ?? null;
  }

  #draw() {
    if (!this.#position) return undefined;
    const [{ step, over, goals, legal }, mover] = [this.#position, this.#mover()];
    const scores = Object.entries(goals ?? {}).filter(([role]) => role !== this.#game?.chance).map(([role, goal]) => `${role} ${goal}`).join(', ');
    this.#status.textContent = `Step ${step}: ${over ? 'the game is over' : `${mover} to move`}. ${scores && `Goals: ${scores}.`}`;
    this.#menu.show(legal[mover ?? ''] ?? []);
    const viewpoint = this.#view?.viewpoint;
    this.#percepts.replaceChildren(...(viewpoint ? [`${viewpoint.role} perceives`, ...perceptChips(viewpoint.percepts)] : []));
    const last = this.#line.slice(-1).flatMap((text) => this.#jointSteps.get(text) ?? (text.startsWith('[') ? [] : text));
    if (!this.#view) return this.#board?.show({ ...this.#position, mover, last, interactive: true });
    // The others' moves are made from the menu, and the last may be one that this role was not told.
    return this.#board?.show({ ...this.#view, mover: mover !== null && mover in this.#view.legal ? mover : null, side: viewpoint?.role, last: [], interactive: true });
  }

  /** @param {string} move */
  async #choose(move) {
    const [mover, legal] = [this.#mover(), Object.entries(this.#position?.legal ?? {})];
    if (mover === null || !this.#position?.legal[mover].includes(move)) throw new Error(`${move} is not legal here.`);
    this.#chosen.set(mover, move);
    if (this.#mover() !== null) return this.#draw();
    const moves = legal.map(([role, forced]) => this.#chosen.get(role) ?? forced[0]);
    if (moves.length > 1) this.#jointSteps.set(`[${moves}]`, moves);
    return this.showLine([...this.#line, moves.length > 1 ? `[${moves}]` : moves[0]]);
  }

  /** Draws each position of a match, as spectators would see it, so that a stylesheet's faults show. */
  async #playAtRandom() {
    const rules = this.#game?.texts.rulesheet;
    await this.showLine([]);
    for (let mover = this.#mover(); mover !== null && this.#line.length < MAX_RANDOM_STEPS && rules === this.#game?.texts.rulesheet; mover = this.#mover()) {
      const moves = this.#position?.legal[mover] ?? [];
      await this.#choose(moves[Math.floor(Math.random() * moves.length)]);
      if (this.#position) await this.#board?.show({ ...(this.#view ?? this.#position), mover: null, last: [], interactive: false });
    }
    await this.#draw();
  }

  /** @param {string} query */
  async #query(query) {
    /** @type {Answers} */
    const { answers } = await this.#editor.ask('query', { query, state: this.#position?.state ?? [] });
    const name = /^\(?\s*([a-z]\w*)/.exec(query.trim())?.[1];
    const isUnknown = name && !this.#game?.texts.rulesheet.toLowerCase().includes(name.toLowerCase());
    return element('pre', {}, answers.join('\n') || `No answers.${isUnknown ? ` The rules never mention ${name}.` : ''}`);
  }

  /** @param {string} typed a term, or the name of a legal move */
  async #why(typed) {
    const move = this.#menu.termOf(typed) ?? typed;
    /** @type {(reason: Reason) => HTMLElement} */
    const tree = ({ text, holds, line, because }) => element('li', { class: holds ? 'holds' : 'fails' },
      line ? button(text, () => this.#editor.goTo(line), { class: 'plain' }) : text, element('ul', {}, ...because.map(tree)));
    return element('ul', { class: 'reasons' }, tree(await this.#editor.ask('why', { moves: this.#line, move, role: this.#mover() })));
  }
}
