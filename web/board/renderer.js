// Shows the pictures of any game, and turns what a person does on them into moves.
import { button, element } from '../dom.js';
import { Choices } from './choices.js';
import { Clicks } from './clicks.js';
import { Drag } from './drag.js';
import { Stage } from './stage.js';
import { drawCounters, drawFacts } from './tables.js';

/** More moves than this would hide too much of the board, and are offered below it. */
const MAX_IN_CHOOSER = 6;
const NO_CLICKS = new Clicks([]);

export class Renderer {
  #stage = new Stage();
  #message = element('div', { class: 'message', 'aria-live': 'polite' });
  #counters = element('ul', { class: 'counters' });
  #buttons = new Choices('below', 'Moves', (move) => this.#play(move));
  #chooser = new Choices('chooser', 'Choose a move', (move) => this.#play(move));
  #facts = element('dl', { class: 'facts', 'aria-label': 'The facts of the position' });
  #nothing = element('p', { class: 'faint unknown', hidden: '' }, 'Nothing about this position is known for certain.');
  element = element('div', { class: 'picture', tabindex: '-1' }, this.#message, this.#stage.element, this.#counters, this.#buttons.element, this.#facts, this.#nothing);
  /** For its owner to place. */
  turnButton = button('Turn the board', () => this.#turn(), { class: 'plain', hidden: '' });
  /** @type {{scene: Scene, picture: Picture} | null} */
  #shown = null;
  #clicks = NO_CLICKS;
  #isTurnedByHand = false;
  /** Whether a later scene is waiting for its picture. */
  #isBehind = false;
  /** Whether a move has been sent, and neither refused nor followed by another position. */
  #isSent = false;
  /** @type {string | undefined} The move whose button had the focus when it went away. */
  #focusedMove;
  /** The place under the pointer. */
  #hovered = -1;
  #drag;
  #onMove;

  /**
   * @param {(move: string) => unknown} onMove may give a promise, by the end of which any new scene has been announced
   * @param {boolean} hasMessages whether to keep room for them from the start
   */
  constructor(onMove, hasMessages) {
    const { canvas, spaces } = this.#stage;
    this.#onMove = onMove;
    this.#message.hidden = !hasMessages;
    this.#stage.element.append(this.#chooser.element);
    const placeUnder = (/** @type {PointerEvent} */ { clientX, clientY }) => spaces.placeOf(document.elementFromPoint(clientX, clientY));
    this.#drag = new Drag(canvas, {
      mayBegin: ({ target, pointerType }) => this.#mayDrag(spaces.placeOf(target), pointerType),
      begin: ({ target }) => this.#pickUp(spaces.placeOf(target)),
      move: (event) => {
        this.#stage.carryTo(event);
        spaces.light([placeUnder(event)]);
      },
      end: (event) => this.#drop(event ? placeUnder(event) : -1),
      click: ({ target }) => this.#click(spaces.placeOf(target)),
    });
    canvas.addEventListener('pointerover', ({ target }) => this.#hover(spaces.placeOf(target)));
    canvas.addEventListener('pointerleave', () => this.#hover(-1));
    // A click on a board that is only watched leaves the arrow keys to the page.
    canvas.addEventListener('mousedown', (event) => this.#shown?.scene.interactive || event.preventDefault());
    this.element.addEventListener('keydown', (event) => this.#press(event));
  }

  /** Takes no moves until the next `show`, since what is on show has passed. */
  fallBehind() {
    this.#isBehind = true;
    this.#drag.cancel();
    delete this.element.dataset.step;
    this.#mark();
  }

  /**
   * @param {Scene} scene
   * @param {Picture} picture the same object for as long as the position is the same
   * @param {boolean} isLatest
   */
  show(scene, picture, isLatest) {
    const before = this.#shown;
    this.#shown = { scene, picture };
    this.#isBehind = !isLatest;
    if (picture !== before?.picture || scene.mover !== before.scene.mover || scene.step !== before.scene.step) {
      const drawn = new Map(picture.moves.map((move) => [move.move, move]));
      this.#clicks = new Clicks((scene.mover === null ? [] : scene.legal[scene.mover] ?? []).flatMap((move) => drawn.get(move) ?? []));
      this.#isSent = false;
      this.#drag.forget();
      if (picture === before?.picture) this.#stage.putBack();
    }
    if (picture !== before?.picture) this.#list(picture);
    this.#nothing.hidden = !scene.viewpoint || picture.spaces.length + picture.facts.length + picture.counters.length > 0;
    this.#draw();
    if (isLatest) this.element.dataset.step = String(scene.step);
  }

  get #isBusy() {
    return this.#isBehind || this.#isSent;
  }

  /** @param {Picture} picture */
  #list({ messages, counters, facts, flipped_for: flippedFor }) {
    const message = messages.join(' · ');
    if (message !== this.#message.textContent) this.#message.replaceChildren(element('span', {}, message));
    this.#message.hidden &&= messages.length === 0;
    this.#counters.replaceChildren(...drawCounters(counters));
    this.#facts.replaceChildren(...drawFacts(facts));
    this.turnButton.hidden = flippedFor.length === 0;
  }

  #draw() {
    if (!this.#shown) return;
    const { scene: { side }, picture } = this.#shown;
    const isTurned = picture.flipped_for.some((role) => role === side) !== this.#isTurnedByHand;
    this.#stage.draw(picture, isTurned);
    this.element.classList.toggle('turned', isTurned);
    this.#mark();
  }

  #turn() {
    this.#isTurnedByHand = !this.#isTurnedByHand;
    this.#draw();
  }

  #mark() {
    if (!this.#shown) return;
    const { scene } = this.#shown;
    this.element.setAttribute('aria-busy', String(this.#isBusy));
    this.#stage.mark(this.#isBusy ? { ...scene, hint: undefined, advice: [] } : scene, this.#isBusy ? NO_CLICKS : this.#clicks, this.#clicks.made);
    this.#hover(this.#hovered);
    this.#keepingFocus(() => this.#offer(scene));
  }

  /**
   * The chooser floats beside the last click, unless it might cover a space that can come next.
   * @param {Scene} scene
   */
  #offer({ hint }) {
    const [clicks, state] = [this.#clicks, { hint, isBusy: this.#isBusy }];
    const last = clicks.made.at(-1);
    const rivals = last === undefined || this.#isBusy ? [] : clicks.complete();
    const floats = rivals.length <= MAX_IN_CHOOSER && clicks.targets().size === 0;
    this.#chooser.show(floats ? rivals : [], state);
    this.#buttons.show(floats || rivals.length === 0 ? clicks.complete([]) : rivals, state);
    if (last === undefined) return;
    const { across, top, bottom } = this.#stage.locate(last);
    const isAbove = top + bottom > 1;
    Object.assign(this.#chooser.element.style, { left: `${100 * across}%`, top: `${100 * (isAbove ? top : bottom)}%`, translate: `${-100 * across}% ${isAbove ? -100 : 0}%` });
  }

  /**
   * When a button with the focus goes away, the board holds the focus until that button is back.
   * @param {() => void} change
   */
  #keepingFocus(change) {
    const focused = document.activeElement;
    const wasOnButton = focused instanceof HTMLElement && this.element.contains(focused) && focused.dataset.move !== undefined;
    const wasInChooser = this.#chooser.element.contains(focused);
    if (wasOnButton) this.#focusedMove = focused.dataset.move;
    change();
    if (!(wasOnButton && !focused.isConnected) && focused !== this.element) return;
    if (wasInChooser && this.#stage.spaces.focus()) return;
    ((this.#focusedMove && this.#buttons.buttonFor(this.#focusedMove)) || this.element).focus({ preventScroll: true });
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const place = this.#stage.spaces.placeOf(event.target);
    if (event.key === 'Escape' && this.#clicks.made.length > 0 && !this.#isBusy) {
      this.#drag.forget();
      this.#cancel();
    } else if ((event.key === 'Enter' || event.key === ' ') && place >= 0) {
      event.preventDefault();
      this.#click(place);
    }
  }

  /**
   * Lights all the spaces that make the same move as this one, such as a column.
   * @param {number} place
   */
  #hover(place) {
    this.#hovered = place;
    const move = this.#isBusy || this.#clicks.made.length > 0 ? null : this.#clicks.decided([place]);
    this.#stage.spaces.light(move?.routes.filter((route) => route.length === 1).flat() ?? []);
  }

  /** @param {number} place -1 for the table */
  #click(place) {
    const clicks = this.#clicks;
    // The second half of a double click does not undo the first.
    const isEcho = anygameClicks.isRepeat() && place === clicks.made.at(-1);
    if (this.#isBusy || isEcho || !anygameClicks.mayMove()) return;
    if (!clicks.targets().has(place)) this.#stage.putBack();
    clicks.add(place);
    this.#proceed();
  }

  /**
   * A finger drags only a piece, and anywhere else scrolls the page.
   * @param {number} place
   * @param {string} pointerType
   */
  #mayDrag(place, pointerType) {
    const isNextClick = this.#clicks.made.length > 0 && this.#clicks.targets().has(place);
    return !this.#isBusy && !isNextClick && this.#clicks.starts().has(place) && (pointerType !== 'touch' || Boolean(this.#stage.pieceAt(place)));
  }

  /** @param {number} place */
  #pickUp(place) {
    this.#clicks.made = [place];
    this.#stage.lift(place);
    this.#mark();
  }

  /** @param {number} place */
  #drop(place) {
    const clicks = this.#clicks;
    if (!this.#isBusy && clicks.targets().has(place)) {
      this.#stage.setDown(place);
      clicks.add(place);
      this.#proceed();
    } else if (place === clicks.made[0]) {
      // It was a click with a shaky hand.
      this.#stage.putBack();
    } else {
      this.#cancel();
    }
  }

  #proceed() {
    const decided = this.#clicks.decided();
    if (decided) {
      this.#play(decided.move);
    } else {
      this.#mark();
      this.#chooser.buttonFor()?.focus({ preventScroll: true });
    }
  }

  #cancel() {
    this.#clicks.made = [];
    this.#stage.putBack();
    this.#mark();
  }

  /** @param {string} move */
  async #play(move) {
    if (this.#isBusy) return;
    const clicks = this.#clicks;
    anygameClicks.noteMove();
    this.#isSent = true;
    this.#mark();
    try {
      await this.#onMove(move);
    } finally {
      if (clicks === this.#clicks) {
        this.#isSent = false;
        // With no other position on its way, the move was refused.
        if (!this.#isBehind) this.#cancel();
      }
    }
  }
}
