// Tells the second click of a double click from a click of its own, so that one gesture does one thing.
// Both the page and a stylesheet's frame load it. A key that is held down repeats in the same sense.

/* exported anygameClicks */
const anygameClicks = (() => {
  let isRepeat = false;
  let isKeyHeld = false;
  // A double click may have begun on the page before this one.
  let hasMoved = true;

  /** @type {AddEventListenerOptions} These hear of an event before any handler that would act on it. */
  const first = { capture: true, passive: true };
  // A pointer event has no count of clicks, and a drag by touch has no other events.
  window.addEventListener('pointerdown', () => { isRepeat = false; }, first);
  for (const type of /** @type {const} */ (['mousedown', 'mouseup', 'click'])) {
    window.addEventListener(type, ({ detail }) => {
      // A click with a count of 0 comes from a key or a screen reader.
      isRepeat = detail > 1 || (detail === 0 && isKeyHeld);
      if (type === 'mousedown' && !isRepeat) hasMoved = false;
    }, first);
  }
  window.addEventListener('keydown', ({ repeat }) => {
    isRepeat = isKeyHeld = repeat;
    hasMoved &&= repeat;
  }, first);
  window.addEventListener('keyup', () => { isRepeat = isKeyHeld = false; }, first);

  return {
    isRepeat: () => isRepeat,
    /** On a board a repeat may make the first move: a touch screen counts quick taps on a piece and its target as a double tap. */
    mayMove: () => !(isRepeat && hasMoved),
    noteMove() {
      hasMoved = true;
    },
  };
})();
