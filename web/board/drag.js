// Tells a drag from a click, with a mouse, a pen or a finger.

/** How far the pointer must go, in pixels, for a press to be a drag. */
const DRAG_DISTANCE = 6;

/**
 * @typedef {object} Draggable
 * @property {(press: PointerEvent) => boolean} mayBegin
 * @property {(press: PointerEvent) => void} begin
 * @property {(event: PointerEvent) => void} move
 * @property {(event: PointerEvent | null) => void} end null if it was broken off
 * @property {(event: MouseEvent) => void} click
 */

export class Drag {
  /** @type {PointerEvent | null} */
  #press = null;
  #isUnderWay = false;
  /** The release of a drag makes a click too. */
  #hasDragged = false;
  #handlers;

  /**
   * @param {SVGElement} surface
   * @param {Draggable} handlers
   */
  constructor(surface, handlers) {
    this.#handlers = handlers;
    surface.addEventListener('pointerdown', (event) => {
      this.cancel();
      this.#hasDragged = false;
      this.#press = event.isPrimary && event.button === 0 && handlers.mayBegin(event) ? event : null;
    });
    surface.addEventListener('pointermove', (event) => {
      const press = this.#press;
      if (event.pointerId !== press?.pointerId) return;
      // The button may have been let go outside the board.
      if (event.buttons === 0) return this.cancel();
      if (!this.#isUnderWay) {
        if (Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) < DRAG_DISTANCE) return;
        this.#isUnderWay = this.#hasDragged = true;
        surface.setPointerCapture(event.pointerId);
        handlers.begin(press);
      }
      handlers.move(event);
    });
    surface.addEventListener('pointerup', (event) => this.#finish(event));
    surface.addEventListener('pointercancel', () => this.cancel());
    // Not every browser heeds `touch-action` inside an SVG. Any other touch scrolls the page.
    surface.addEventListener('touchmove', (event) => this.#press && event.cancelable && event.preventDefault(), { passive: false });
    surface.addEventListener('click', (event) => {
      if (!this.#hasDragged || event.detail === 0) handlers.click(event);
    });
  }

  cancel() {
    this.#finish(null);
  }

  /** Forgets a drag without a word to the handlers, for when what was dragged is gone. */
  forget() {
    [this.#press, this.#isUnderWay] = [null, false];
  }

  /** @param {PointerEvent | null} event */
  #finish(event) {
    const wasUnderWay = this.#isUnderWay;
    this.forget();
    if (wasUnderWay) this.#handlers.end(event);
  }
}
