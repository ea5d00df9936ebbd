// The fields for the terms of an assignment, a ladder or a knockout.
import { button, element, field, note, numberInput, options, table } from '../dom.js';
import { withVariant } from '../game-names.js';

/** @param {GameSummary[]} games */
export function gameMenu(games) {
  /** @type {(game: GameSummary) => [string, string][]} */
  const withVariants = ({ name, title, variants }) => ['', ...variants].map((variant) => [withVariant(name, variant), variant ? `${title} (${variant})` : title]);
  const menu = element('select', { 'aria-label': 'Game' }, ...options(games.flatMap(withVariants)));
  menu.value = 'tictactoe';
  return menu;
}

/**
 * Each line is a player, perhaps after a name and ` = `.
 * @param {string} text
 */
function opponentsIn(text) {
  return text.split('\n').map((line) => line.trim()).filter(Boolean).map((line) => {
    const [, name, player] = /^(.+?)\s+=\s*(.+)$/.exec(line) ?? [];
    return name ? { name, player } : line;
  });
}

export class TermsForm {
  /** @type {{game: HTMLSelectElement, start: HTMLInputElement, play: HTMLInputElement}[]} */
  #rows = [];
  #table = element('div', { class: 'game-terms' });
  #opponents = element('textarea', { rows: '3', spellcheck: 'false', autocapitalize: 'off' });
  #rounds = numberInput(1, { min: '1', step: '1' });
  #threshold = numberInput(50, { max: '100' });
  #openings = numberInput(0, { step: '1' });
  #speed = numberInput(10, { min: '1' });
  #penalty = element('select', {}, ...options([['random', 'A random move'], ['forfeit', 'The match']]));
  #games;
  #kind;
  /** @type {(Node | string)[]} */
  elements;

  /**
   * @param {GameSummary[]} games
   * @param {'assignment' | 'ladder' | 'knockout'} kind
   */
  constructor(games, kind) {
    this.#games = games;
    this.#kind = kind;
    this.#opponents.value = kind === 'knockout' ? '' : 'random\neasy';
    this.#rounds.value = kind === 'assignment' ? '5' : '1';
    // Otherwise a player that only crashes would pass against random half the time.
    if (kind === 'assignment') this.#penalty.value = 'forfeit';
    this.#addRow();
    const opponents = [
      field(kind === 'ladder' ? 'Anchors' : 'Opponents', this.#opponents),
      note('One on each line: random, a level from beginner to hard, a player such as uct:playouts=500, or an upload as in Baseline = submission:3.'),
    ];
    this.elements = [
      this.#table, button('Add a game', () => this.#addRow(), { class: 'plain' }),
      ...(kind === 'knockout' ? [] : opponents),
      ...(kind === 'ladder' ? [] : [field('Rounds', this.#rounds), note('In a round, each game is played once from each seat against each opponent.')]),
      kind === 'assignment' ? field('Threshold, %', this.#threshold) : '',
      field('Random first steps', this.#openings), field('An error costs', this.#penalty), field('Script speed', this.#speed),
      note('A Gamemaster script’s clock runs this many times as fast. Most keep a second or two in reserve, and would miss a short clock without that.'),
    ];
  }

  get value() {
    return {
      games: this.#rows.map(({ game, start, play }) => ({ game: game.value, start_clock: start.valueAsNumber, play_clock: play.valueAsNumber })),
      opponents: opponentsIn(this.#opponents.value),
      rounds: this.#rounds.valueAsNumber,
      threshold: this.#kind === 'assignment' ? this.#threshold.valueAsNumber : null,
      openings: this.#openings.valueAsNumber,
      penalty: this.#penalty.value,
      script_speed: this.#speed.valueAsNumber,
    };
  }

  #addRow() {
    const last = this.#rows.at(-1);
    this.#rows.push({
      game: gameMenu(this.#games),
      start: numberInput(last?.start.valueAsNumber || 3, { min: '0.001', 'aria-label': 'Start clock' }),
      play: numberInput(last?.play.valueAsNumber || 1, { min: '0.001', 'aria-label': 'Play clock' }),
    });
    this.#draw();
  }

  #draw() {
    const remove = (/** @type {number} */ place) => {
      this.#rows.splice(place, 1);
      this.#draw();
    };
    this.#table.replaceChildren(table(['Game', 'Start, s', 'Play, s', ''], this.#rows.map(({ game, start, play }, place) =>
      [game, start, play, this.#rows.length > 1 ? button('✕', () => remove(place), { class: 'plain', 'aria-label': 'Remove this game' }) : ''])));
  }
}
