// A knockout's bracket, and the boards of its latest matches.
import { api, getGame } from '../api.js';
import { Board } from '../board/board.js';
import { card, element, link } from '../dom.js';
import { redraw } from '../polling.js';

/** By the number of ties. */
const STAGE_NAMES = new Map([[1, 'Final'], [2, 'Semi-finals'], [4, 'Quarter-finals']]);

/** @param {Tie} tie */
function tieOf({ players, matches }) {
  const isBye = players.length === 1;
  const rows = players.map(({ name, seed, points, won }) => element('div', { class: won && !isBye ? 'won' : '' },
    element('span', { class: 'faint' }, String(seed)), element('span', { class: 'name', title: name }, name), isBye ? '' : `${points}${won ? ' ✓' : ''}`));
  const replays = matches.map((id, place) => link(`/matches/${id}/replay`, matches.length > 2 ? String(place + 1) : `Match ${place + 1}`));
  const remark = players.length === 2 ? '' : element('div', { class: 'faint' }, isBye ? 'A bye' : 'To be decided');
  return element('li', { class: 'tie' }, ...rows, remark, element('div', { class: 'replays' }, ...replays));
}

/** @param {Tie[]} ties */
function stageOf(ties) {
  return element('section', { class: 'knockout-stage' }, element('h3', {}, STAGE_NAMES.get(ties.length) ?? `Round of ${2 * ties.length}`), element('ol', {}, ...ties.map(tieOf)));
}

export class BracketView {
  #stages = element('div', { class: 'bracket', tabindex: '0' });
  #boardHolder = element('div', { class: 'live-boards' });
  /** @type {{slot: number, board: Board, caption: HTMLElement, element: HTMLElement}[]} */
  #boards = [];
  #path;
  element = element('div', { class: 'stack' }, this.#boardHolder, card('Bracket', this.#stages));

  /** @param {number} id the tournament's */
  constructor(id) {
    this.#path = `tournaments/${id}/bracket`;
  }

  async refresh() {
    /** @type {Bracket} */
    const { stages, boards } = await api(this.#path);
    this.#stages.style.setProperty('--ties', String(stages[0]?.length ?? 0));
    redraw(this.#stages, stages, () => stages.map(stageOf));
    for (const [place, live] of boards.entries()) await this.#showBoard(place, live);
  }

  /**
   * @param {number} place
   * @param {LiveBoard} live
   */
  async #showBoard(place, { slot, version, players, position, last }) {
    if (this.#boards[place]?.slot !== slot) {
      const board = new Board(await getGame(`@${version}`), `@${version}`);
      const caption = element('p');
      const made = element('div', {}, caption, board.element);
      const old = this.#boards[place];
      old?.board.dispose();
      if (old) old.element.replaceWith(made);
      else this.#boardHolder.append(made);
      this.#boards[place] = { slot, board, caption, element: made };
    }
    const { board, caption } = this.#boards[place];
    const sides = Object.entries(players).map(([role, name]) => `${name} (${role}${position.over && position.goals ? `, ${position.goals[role]}` : ''})`);
    const state = element('strong', { class: position.over ? 'faint' : 'good' }, position.over ? 'Over: ' : 'Live: ');
    if (redraw(caption, [position.step, position.over], () => [state, sides.join(' against ')])) board.show({ ...position, mover: null, last, interactive: false });
  }
}
