// A tray with the latest moves of chance, which tumble in as they are made.
import { getSample } from '../api.js';
import { PIPS } from '../board/looks.js';
import { element } from '../dom.js';
import { Rolls, drawsDice } from './rolls.js';

/** @typedef {import('./rolls.js').Roll} Roll */

const ROLLS_SHOWN = 6;
/** Rolls that come together take turns this far apart, and the tray falls no more than a few behind the board. */
const PACE_MS = 700;
const MAX_QUEUED = 3;

/** @param {Roll} roll */
const wordsOf = ({ text, isLost }) => (isLost ? `${text}, no move` : text);
/** @param {Roll} roll */
const labelOf = (roll) => (roll.faces.length > 0 ? `Rolled ${roll.faces.join(' and ')}` : `Chance played ${wordsOf(roll)}`);

/**
 * @param {number} face
 * @param {string} className
 */
function drawFace(face, className) {
  return element('span', { class: `face ${className}` }, ...Array.from({ length: 9 }, (_, place) => element('span', { class: PIPS[face].includes(place) ? 'pip' : '' })));
}

/**
 * Two other faces flash past while it tumbles.
 * @param {number} face
 */
function drawDie(face) {
  return element('span', { class: 'die', 'data-face': String(face) }, drawFace(face, 'up'), drawFace((face + 1) % 6 + 1, 'passing later'), drawFace((face + 3) % 6 + 1, 'passing'));
}

/**
 * @param {Roll} roll
 * @param {boolean} isNew
 */
function drawRoll(roll, isNew) {
  const things = roll.faces.length > 0 ? roll.faces.map(drawDie) : [element('span', { class: 'token' }, wordsOf(roll))];
  const made = element('span', { class: isNew ? 'roll rolling' : 'roll', role: 'img', 'aria-label': labelOf(roll), title: `Step ${roll.step}: ${roll.text}` }, ...things);
  made.addEventListener('animationend', ({ target }) => target === things[0] && made.classList.remove('rolling'));
  return made;
}

export class Dice {
  #tray = element('div', { class: 'tray' });
  #announcement = element('p', { class: 'spoken', 'aria-live': 'polite' });
  /** @type {Map<string, HTMLElement>} What lies in the tray, by its roll. */
  #drawn = new Map();
  /** @type {number | null} The step on show. Rolls from before the page came, or was uncovered, lie still. */
  #step = null;
  /** Counts the calls, so that one that has been overtaken is known. */
  #serial = 0;
  /** When the tray is free for the next roll, by `performance.now`. */
  #freeAt = 0;
  #rolls;
  /** Beside a board's own dice it is only a record, which must not lag behind them. */
  #isRecord;
  element = element('section', { class: 'card dice', 'aria-label': 'Chance', hidden: '' }, this.#tray, this.#announcement);

  /**
   * @param {GameDetails} game
   * @param {string} reference what the API knows it by
   */
  constructor(game, reference) {
    this.#isRecord = drawsDice(game);
    const sampled = async () => new Rolls(game, this.#isRecord ? null : await getSample(`games/${encodeURIComponent(reference)}`));
    this.#rolls = game.chance ? sampled() : null;
    this.element.classList.toggle('slim', Boolean(game.texts.board));
    this.element.classList.toggle('below', Boolean(game.texts.board) && game.hidden);
    this.#tray.dataset.title = this.#isRecord ? 'Rolls' : 'Chance';
  }

  /** Has the rolls that were made before the page came tumble too. */
  rewind() {
    this.#step = 0;
  }

  /**
   * @param {MatchView} view
   * @param {number} [replayed] the step of a replay, which is shown without delay
   */
  async show(view, replayed) {
    const step = replayed ?? view.step;
    if (!this.#rolls || !view.chance) return;
    const serial = ++this.#serial;
    const since = this.#step ??= step;
    // The tray keeps its room from the start, so that the board does not jump. A view may never see a roll.
    if (!view.hidden) this.element.hidden = false;
    const rolls = await this.#rolls;
    if (serial !== this.#serial) return;
    /** @type {Roll[]} The newest first. */
    const latest = [];
    for (let at = step; at > 0 && latest.length < ROLLS_SHOWN; at--) latest.push(...rolls.at(view, at, step));
    this.element.hidden = view.hidden && latest.length === 0;
    const queued = replayed === undefined && !this.#isRecord ? [...new Set(latest.map((roll) => roll.step).filter((at) => at > since))].slice(0, MAX_QUEUED) : [];
    for (const at of queued.toReversed()) {
      await new Promise((resolve) => setTimeout(resolve, this.#freeAt - performance.now()));
      if (serial !== this.#serial) return;
      this.#freeAt = performance.now() + PACE_MS;
      this.#draw(latest.filter((roll) => roll.step <= at), at);
    }
    this.#draw(latest, step);
  }

  clear() {
    this.#serial++;
    this.#draw([], 0);
    this.#step = null;
    this.element.hidden = true;
  }

  /**
   * @param {Roll[]} rolls the newest first
   * @param {number} step the one that they lead up to
   */
  #draw(rolls, step) {
    const since = this.#step ?? step;
    this.#step = step;
    const before = this.#drawn;
    this.#drawn = new Map(rolls.map((roll) => {
      const key = `${roll.step} ${wordsOf(roll)}`;
      const made = before.get(key) ?? drawRoll(roll, roll.step > since);
      made.classList.toggle('earlier', roll.step < rolls[0].step);
      return [key, made];
    }));
    for (const [key, made] of before) if (!this.#drawn.has(key)) made.remove();
    // A die that is moved would start to tumble again.
    [...this.#drawn.values()].forEach((made, place) => made.parentNode || this.#tray.insertBefore(made, this.#tray.children[place] ?? null));
    const news = rolls.filter((roll) => roll.step > since).toReversed();
    // A new node is read out even if it says the same as the last.
    if (news.length > 0 || rolls.length === 0) this.#announcement.replaceChildren(...news.map((roll) => element('span', {}, `${labelOf(roll)}. `)));
  }
}
