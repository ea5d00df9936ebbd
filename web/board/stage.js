// The drawing of a board, in layers, and the piece that is being carried across it.
import { element } from '../dom.js';
import { drawGround } from './ground.js';
import { isWritten } from './looks.js';
import { drawAdvice, drawCues, drawLastRing, drawWash } from './marks.js';
import { animate, slide } from './motion.js';
import { drawPieces, transformOf } from './pieces.js';
import { CELL, planOf, viewBoxOf } from './plan.js';
import { Spaces } from './spaces.js';
import { svg } from './svg.js';

/** @typedef {import('./pieces.js').Placed} Placed */

export class Stage {
  spaces = new Spaces();
  #ground = svg('g');
  #under = svg('g', { 'aria-hidden': 'true' });
  #pieces = svg('g');
  #over = svg('g', { 'aria-hidden': 'true' });
  canvas = /** @type {SVGSVGElement} */ (svg('svg', { role: 'group', 'aria-label': 'The board' }, this.#ground, this.#under, this.spaces.element, this.#pieces, this.#over));
  element = element('div', { class: 'stage', hidden: '' }, this.canvas);
  /** @type {{picture: Picture, plan: import('./plan.js').Plan, placed: Placed[], isTurned: boolean} | null} */
  #drawn = null;
  /** @type {{placed: Placed, home: {x: number, y: number, size: number}, before: Node | null} | null} */
  #carried = null;

  /**
   * @param {Picture} picture
   * @param {boolean} isTurned
   */
  draw(picture, isTurned) {
    const before = this.#drawn;
    if (before?.picture === picture && before.isTurned === isTurned) return;
    const plan = planOf(picture, isTurned);
    const { layer, placed } = drawPieces(plan);
    this.#drawn = { picture, plan, placed, isTurned };
    this.#carried = null;
    this.element.hidden = picture.spaces.length === 0 && picture.signs.length === 0;
    this.element.style.setProperty('--columns', String(plan.table.width / CELL));
    this.element.style.setProperty('--rows', String(plan.table.height / CELL));
    this.canvas.setAttribute('viewBox', viewBoxOf(plan.table));
    this.#ground.replaceChildren(drawGround(plan));
    this.#pieces.replaceChildren(layer);
    this.spaces.lay(plan);
    if (before?.isTurned === isTurned) animate(before.placed, placed, layer);
  }

  /**
   * @param {Scene} scene
   * @param {import('./clicks.js').Clicks} clicks those that may be made now
   * @param {number[]} chosen
   */
  mark(scene, clicks, chosen) {
    if (!this.#drawn) return;
    const { picture: { moves, last }, plan } = this.#drawn;
    const spacesAt = (/** @type {number[]} */ places) => [...new Set(places)].map((place) => plan.spaces[place]);
    this.#under.replaceChildren(...spacesAt(last).map((space) => drawWash(space, plan, 'last')), ...spacesAt(chosen).map((space) => drawWash(space, plan, 'chosen')));
    this.#over.replaceChildren(...spacesAt(last).flatMap(drawLastRing), ...drawCues(plan, clicks), ...drawAdvice(plan, moves, scene));
    const hinted = moves.find(({ move }) => move === scene.hint)?.routes.flat() ?? [];
    this.spaces.mark({ targets: clicks.targets(), starts: clicks.starts(), chosen, last, hinted });
  }

  /**
   * Where a space is, in shares of the drawing's width and height.
   * @param {number} place
   */
  locate(place) {
    if (!this.#drawn) return { across: 0, top: 0, bottom: 0 };
    const { table, spaces: { [place]: { x, y, height } } } = this.#drawn.plan;
    const down = (/** @type {number} */ level) => (level - table.y) / table.height + 0.5;
    return { across: (x - table.x) / table.width + 0.5, top: down(y - height / 2), bottom: down(y + height / 2) };
  }

  /**
   * The piece that would be picked up there.
   * @param {number} place
   */
  pieceAt(place) {
    return this.#drawn?.placed.findLast(({ space, piece }) => space === this.#drawn?.plan.spaces[place] && !isWritten(piece));
  }

  /** @param {number} place */
  lift(place) {
    this.putBack();
    const placed = this.pieceAt(place);
    if (!placed) return;
    this.#carried = { placed, home: { x: placed.x, y: placed.y, size: placed.size }, before: placed.node.nextSibling };
    for (const animation of placed.node.getAnimations()) animation.finish();
    placed.node.parentNode?.append(placed.node);
  }

  /** @param {PointerEvent} event */
  carryTo({ clientX, clientY }) {
    this.#move(new DOMPoint(clientX, clientY).matrixTransform(this.canvas.getScreenCTM()?.inverse()));
  }

  /**
   * Leaves the carried piece there until the next picture, or until it is put back.
   * @param {number} place
   */
  setDown(place) {
    const space = this.#drawn?.plan.spaces[place];
    // In a space with room for many, it is not yet known where it will lie.
    if (space && space.width === space.height) this.#move(space);
  }

  putBack() {
    if (!this.#carried) return;
    const { placed, home, before } = this.#carried;
    const from = { ...placed };
    this.#move(home);
    placed.node.parentNode?.insertBefore(placed.node, before?.parentNode ? before : null);
    slide(placed.node, from, home);
    this.#carried = null;
  }

  /** @param {{x: number, y: number}} point */
  #move({ x, y }) {
    const placed = this.#carried?.placed;
    placed?.node.setAttribute('transform', transformOf(Object.assign(placed, { x, y })));
  }
}
