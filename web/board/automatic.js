// The board of a game without a stylesheet: a grid that can be clicked, if one fits, and a table of the other facts.
import { getSample } from '../api.js';
import { button, element, rapidButton } from '../dom.js';
import { arrange, contentOf, findLayout } from './layout.js';
import { findGrammars, findOrientation, pathOf } from './paths.js';
import { drawPiece } from './pieces.js';
import { distinct, groupBy } from './shapes.js';

const MAX_BUTTONS = 30;
const ARROWS = /** @type {Record<string, number[]>} */ ({ ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] });

/** @typedef {{move: string, path: string[]}} Route */

/** @type {(pattern: string, cell: string) => boolean} */
const covers = (pattern, cell) => pattern === cell || (pattern.includes('*') && pattern.split(',').every((value, axis) => value === '*' || value === cell.split(',')[axis]));

/** @param {string[]} facts */
function factTable(facts) {
  const groups = groupBy(facts.toSorted((a, b) => a.localeCompare(b, 'en', { numeric: true })), (fact) => fact.split('(')[0]);
  return element('dl', { class: 'facts', 'aria-label': 'The facts of the position' }, ...[...groups].map(([name, group]) => element('div', {},
    element('dt', {}, name),
    element('dd', {}, ...group.map((fact) => element('span', {}, fact.slice(name.length + 1, -1).replaceAll(',', ', ') || '✓'))))));
}

/**
 * @param {Sample} sample
 * @param {GameDetails} game
 */
function study(sample, { dialect }) {
  // A view in KIF is made of facts.
  const layout = findLayout(sample, dialect === 'kif' ? [] : sample.percepts);
  if (!layout) return null;
  const grammars = findGrammars(layout, sample);
  const kinds = distinct([...layout.layers.values()].flatMap(({ facts, places }) => facts.map((parts) => contentOf(parts, places).join(' ') || parts.name)));
  return { layout, grammars, kinds, roles: sample.roles, ...findOrientation(layout, grammars, sample) };
}

export class AutomaticBoard {
  element = element('div', { class: 'automatic' });
  /** @type {Scene | null} */
  #scene = null;
  /** @type {ReturnType<typeof study>} */
  #grid = null;
  /** @type {string[]} The cells clicked so far for this move. */
  #clicks = [];
  #ready;
  #onMove;

  /**
   * @param {GameDetails} game
   * @param {string} path the game's in the API
   * @param {(move: string) => void} onMove
   */
  constructor(game, path, onMove) {
    this.#onMove = onMove;
    // Without a sample, the facts can still be listed.
    this.#ready = getSample(path).then((sample) => { this.#grid = sample && study(sample, game); });
    this.element.addEventListener('keydown', (event) => this.#steer(event));
  }

  /** @param {Scene} scene */
  async show(scene) {
    if (scene.step !== this.#scene?.step || scene.mover !== this.#scene.mover) this.#clicks = [];
    this.#scene = scene;
    await this.#ready;
    this.#draw();
  }

  #draw() {
    if (!this.#scene) return;
    const { state, legal, mover, step, viewpoint } = this.#scene;
    const { pieces, stated, others } = this.#grid ? arrange(this.#grid.layout, state) : { pieces: new Map(), stated: new Set(), others: state };
    const routes = this.#routes(mover === null ? [] : legal[mover], pieces);
    const open = routes.filter(({ path }) => this.#clicks.every((cell, place) => covers(path[place] ?? '', cell)));
    const complete = open.filter(({ path }) => path.length === this.#clicks.length);
    const focused = this.element.contains(document.activeElement) ? document.activeElement?.getAttribute('data-cell') : null;
    this.element.replaceChildren(
      this.#panels(pieces, stated, routes, open),
      element('div', { class: 'choices' }, ...(complete.length <= MAX_BUTTONS ? complete : []).map(({ move }) => button(move, () => this.#play(move)))),
      viewpoint && !this.#grid && others.length === 0 ? element('p', { class: 'faint unknown' }, 'Nothing about this position is known for certain.') : factTable(others));
    this.element.dataset.step = String(step);
    const stop = this.#cells().find((cell) => cell.dataset.cell === focused) ?? this.element.querySelector('.target') ?? this.#cells()[0];
    if (stop instanceof HTMLElement) stop.tabIndex = 0;
    if (focused && stop instanceof HTMLElement) stop.focus({ preventScroll: true });
  }

  /**
   * A path's middle is left out where its ends tell the move, as with a jump.
   * @param {string[]} moves
   * @param {ReturnType<typeof arrange>['pieces']} pieces
   * @returns {Route[]}
   */
  #routes(moves, pieces) {
    const grid = this.#grid;
    const routes = moves.map((move) => ({ move, path: grid ? pathOf(grid.layout, grid.grammars, pieces, move) : [] }));
    const ends = (/** @type {Route} */ { path }) => `${path[0]} ${path.at(-1)}`;
    const alike = groupBy(routes, ends);
    return routes.map((route) => (route.path.length > 2 && alike.get(ends(route))?.length === 1 ? { ...route, path: ends(route).split(' ') } : route));
  }

  /**
   * @param {ReturnType<typeof arrange>['pieces']} pieces
   * @param {Set<string>} stated the cells that the state says anything of
   * @param {Route[]} routes
   * @param {Route[]} open those that the clicks so far allow
   */
  #panels(pieces, stated, routes, open) {
    if (!this.#grid || !this.#scene) return '';
    const { layout: { axes, cells }, vertical, rises, roles, kinds } = this.#grid;
    const horizontal = 2 * axes.length - 3 - vertical;
    const rows = rises ? axes[vertical].toReversed() : axes[vertical];
    const marked = (/** @type {string[]} */ moves) => distinct(this.#routes(moves, pieces).flatMap(({ path }) => path));
    const [last, hint] = [marked(this.#scene.last), marked(this.#scene.hint ? [this.#scene.hint] : [])];
    const targets = distinct(open.map(({ path }) => path[this.#clicks.length] ?? ''));
    // Where each cell truly has a fact, a view without one does not know what is there.
    const hasGaps = Boolean(cells && this.#scene.viewpoint);

    /** @type {(cell: string, isDark: boolean) => HTMLElement} */
    const drawCell = (cell, isDark) => {
      if (cells && !cells.has(cell) && !targets.includes(cell)) return element('span');
      const here = pieces.get(cell) ?? [];
      const has = (/** @type {string[]} */ patterns) => patterns.some((pattern) => covers(pattern, cell));
      const marks = { cell: true, dark: isDark, unknown: hasGaps && !stated.has(cell), target: has(targets), chosen: this.#clicks.includes(cell), last: has(last), hint: has(hint) };
      const label = `${cell}: ${here.map(({ name, content }) => content.join(' ') || name).join(', ') || (marks.unknown ? 'unknown' : 'empty')}${marks.target ? ', playable' : ''}`;
      const made = rapidButton('', () => this.#click(cell, routes), {
        class: Object.entries(marks).flatMap(([name, holds]) => (holds ? name : [])).join(' '), 'data-cell': cell, 'aria-label': label, title: label, tabindex: '-1',
      });
      made.append(...here.slice(0, 4).map((piece) => drawPiece(piece, roles, kinds)));
      return made;
    };
    const names = axes.slice(0, -2).reduce((/** @type {string[][]} */ all, axis) => all.flatMap((name) => axis.map((value) => [...name, value])), [[]]);
    const hasLabels = names.length === 1;
    const label = (/** @type {string} */ text) => (hasLabels ? [element('span', { class: 'label' }, text)] : []);
    const panels = names.map((name) => element('div', { class: 'panel' },
      ...(axes.length === 3 ? [element('span', { class: 'label title' }, name[0])] : []),
      ...rows.flatMap((row, y) => [...label(row), ...axes[horizontal].map((column, x) =>
        drawCell([...name, ...(vertical < horizontal ? [row, column] : [column, row])].join(), (x + y) % 2 === 1))]),
      ...['', ...axes[horizontal]].flatMap(label)));
    const across = axes.length === 4 ? axes[1].length : Math.min(names.length, Math.ceil(Math.sqrt(names.length + 2)) - (names.length === 4 ? 1 : 0));
    const made = element('div', { class: `panels ${hasLabels ? 'labelled' : ''}` }, ...panels);
    made.style.setProperty('--across', String(across));
    made.style.setProperty('--columns', String(axes[horizontal].length));
    made.style.setProperty('--rows', String(rows.length * Math.ceil(names.length / across)));
    return made;
  }

  /**
   * @param {string} cell
   * @param {Route[]} routes
   */
  #click(cell, routes) {
    if (!anygameClicks.mayMove()) return;
    const along = (/** @type {string[]} */ clicks) => routes.filter(({ path }) => clicks.every((each, place) => covers(path[place] ?? '', each)));
    const afresh = this.#clicks.includes(cell) ? [] : [[cell]];
    this.#clicks = [[...this.#clicks, cell], ...afresh].find((clicks) => along(clicks).length > 0) ?? [];
    const open = along(this.#clicks);
    if (this.#clicks.length > 0 && open.length === 1 && open[0].path.length === this.#clicks.length) this.#play(open[0].move);
    else this.#draw();
  }

  /** @param {string} move */
  #play(move) {
    anygameClicks.noteMove();
    this.#clicks = [];
    this.#draw();
    this.#onMove(move);
  }

  #cells() {
    return [.../** @type {NodeListOf<HTMLElement>} */ (this.element.querySelectorAll('.cell'))];
  }

  /**
   * The arrow keys go to the nearest cell in their direction.
   * @param {KeyboardEvent} event
   */
  #steer(event) {
    const [arrow, from] = [ARROWS[event.key], this.#cells().find((cell) => cell === event.target)];
    if (!arrow || !from) return;
    event.preventDefault();
    event.stopPropagation();
    const origin = from.getBoundingClientRect();
    const costs = this.#cells().map((cell) => {
      const { x, y } = cell.getBoundingClientRect();
      const ahead = (x - origin.x) * arrow[0] + (y - origin.y) * arrow[1];
      return { cell, cost: ahead > 1 ? ahead + 3 * Math.abs((x - origin.x) * arrow[1] + (y - origin.y) * arrow[0]) : Infinity };
    });
    const { cell, cost } = costs.reduce((best, other) => (other.cost < best.cost ? other : best));
    if (cost === Infinity) return;
    [from.tabIndex, cell.tabIndex] = [-1, 0];
    cell.focus();
  }
}
