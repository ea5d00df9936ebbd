// The layer of a board that takes the pointer and the focus. Its elements outlive a position, so the focus stays put.
import { outline } from './ground.js';
import { shadeOf } from './marks.js';
import { spaceInWords } from './speech.js';
import { rectangle, svg } from './svg.js';

/** @typedef {import('./plan.js').Plan} Plan */

const ARROWS = /** @type {Record<string, number[]>} */ ({ ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] });
const LEAPS = /** @type {Record<string, number>} */ ({ PageDown: 1, PageUp: -1 });

export class Spaces {
  element = svg('g', { class: 'spaces' });
  /** @type {Space[]} */
  #spaces = [];
  /** @type {SVGElement[]} By place. */
  #nodes = [];
  /** @type {SVGElement | undefined} The one that Tab reaches. */
  #stop;

  constructor() {
    this.element.addEventListener('keydown', (event) => this.#steer(event));
    // Chromium lets Tab stop at any SVG element that listens for the focus, unless it is told not to.
    this.element.setAttribute('tabindex', '-1');
    this.element.addEventListener('focusin', ({ target }) => this.#moveStop(this.#nodes[this.placeOf(target)]));
  }

  /** @param {Plan} plan */
  lay(plan) {
    const old = new Map(this.#spaces.map(({ id }, place) => [id, this.#nodes[place]]));
    const focused = this.#spaces[this.placeOf(document.activeElement)];
    this.#spaces = plan.spaces;
    this.#nodes = plan.spaces.map((space) => {
      const node = old.get(space.id) ?? svg('g', { class: 'space', 'data-space': space.id, role: 'button', tabindex: -1 });
      old.delete(space.id);
      const area = space.shape === 'hexagon' ? outline(space, plan, { class: 'area' }) : rectangle(space, { class: 'area' });
      const glow = outline(space, plan, { class: `glow ${shadeOf(space, plan)}` });
      // A press that began on a part would be lost with it.
      if (!area.isEqualNode(node.firstChild) || !glow.isEqualNode(node.lastChild)) node.replaceChildren(area, glow);
      return node;
    });
    for (const node of old.values()) node.remove();
    let next = this.element.firstChild;
    for (const node of this.#nodes) {
      if (node === next) next = node.nextSibling;
      else this.element.insertBefore(node, next);
    }
    if (!focused) return;
    const distance = (/** @type {Space} */ { id, x, y }) => (id === focused.id ? -1 : Math.hypot(x - focused.x, y - focused.y));
    this.#cheapest(distance, this.#nodes)?.focus({ preventScroll: true });
  }

  /**
   * @param {object} marks each has places
   * @param {Map<number, Set<DrawnMove>>} marks.targets
   * @param {Set<number>} marks.starts
   * @param {number[]} marks.chosen
   * @param {number[]} marks.last
   * @param {number[]} marks.hinted
   */
  mark({ targets, starts, chosen, last, hinted }) {
    this.#nodes.forEach((node, place) => {
      const space = this.#spaces[place];
      const is = { target: targets.has(place), chosen: chosen.includes(place), last: last.includes(place), hint: hinted.includes(place) };
      // A slot that is not in play must not take clicks from what lies under it.
      const isInert = space.shape === 'slot' && !is.target && !is.chosen && !starts.has(place);
      const classes = { space: true, ...is, movable: starts.has(place) && space.pieces.length > 0, inert: isInert };
      node.setAttribute('class', Object.entries(classes).flatMap(([name, holds]) => (holds ? name : [])).join(' '));
      node.setAttribute('aria-label', spaceInWords(space, { selected: is.chosen, 'last move': is.last, suggested: is.hint, playable: is.target }));
      node.setAttribute('aria-hidden', String(isInert && space.pieces.length === 0 && node !== document.activeElement));
      if (is.target) node.dataset.moves = JSON.stringify([...targets.get(place) ?? []].map(({ move }) => move));
      else delete node.dataset.moves;
    });
    const reachable = this.#reachable();
    if (!this.#stop || !reachable.includes(this.#stop)) this.#moveStop(this.#targets()[0] ?? reachable[0]);
  }

  /**
   * Lights these spaces as if the pointer were over them, and no others.
   * @param {number[]} places
   */
  light(places) {
    for (const node of this.element.querySelectorAll('.lit')) node.classList.remove('lit');
    for (const place of places) this.#nodes[place]?.classList.add('lit');
  }

  /**
   * @param {EventTarget | null} target
   * @returns {number} -1 if it is in no space
   */
  placeOf(target) {
    return target instanceof Element ? this.#nodes.indexOf(/** @type {SVGElement} */ (target.closest('.space'))) : -1;
  }

  /** @returns {boolean} whether there is a space to take it */
  focus() {
    this.#stop?.focus({ preventScroll: true });
    return Boolean(this.#stop);
  }

  #reachable() {
    return this.#nodes.filter((node) => node.getAttribute('aria-hidden') !== 'true');
  }

  #targets() {
    return this.#nodes.filter((node) => node.classList.contains('target'));
  }

  /** @param {SVGElement | undefined} node */
  #moveStop(node) {
    this.#stop?.setAttribute('tabindex', '-1');
    this.#stop = node;
    node?.setAttribute('tabindex', '0');
  }

  /**
   * @param {(space: Space) => number} costOf infinite for one that will not do
   * @param {SVGElement[]} among
   */
  #cheapest(costOf, among) {
    const allowed = new Set(among);
    const costs = this.#spaces.map((space, place) => (allowed.has(this.#nodes[place]) ? costOf(space) : Infinity));
    const least = Math.min(...costs);
    return least === Infinity ? undefined : this.#nodes[costs.indexOf(least)];
  }

  /**
   * An arrow goes to the nearest space in its direction. Page Down and Page Up go round those that are playable.
   * @param {KeyboardEvent} event
   */
  #steer(event) {
    const [arrow, leap, place] = [ARROWS[event.key], LEAPS[event.key], this.placeOf(event.target)];
    if (!(arrow || leap) || place < 0 || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    const [from, count] = [this.#spaces[place], this.#spaces.length];
    const inTurn = (/** @type {Space} */ space) => (leap * (this.#spaces.indexOf(space) - place) + count - 1) % count;
    const onward = (/** @type {Space} */ { x, y }) => {
      const ahead = (x - from.x) * arrow[0] + (y - from.y) * arrow[1];
      return ahead > 1 ? ahead + 3 * Math.abs((x - from.x) * arrow[1] + (y - from.y) * arrow[0]) : Infinity;
    };
    (leap ? this.#cheapest(inTurn, this.#targets()) : this.#cheapest(onward, this.#reachable()))?.focus();
  }
}
