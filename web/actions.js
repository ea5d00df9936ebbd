// Keeps an action from being sent twice: while its request is in flight, and while the page is leaving.

/** Not every browser tells a page that the person has stopped its navigation. */
const LEAVING_MS = 10_000;

let leavingUntil = 0;
// The Back button may bring the page back just as it was left.
window.addEventListener('pageshow', ({ persisted }) => {
  if (persisted) leavingUntil = 0;
});

/**
 * Goes to another page. This one stays on show until that arrives, but takes no more actions.
 * @param {string} address
 */
export function leaveFor(address) {
  leavingUntil = performance.now() + LEAVING_MS;
  location.assign(address);
}

/**
 * Ignores a call while the same action is under way.
 * @template {unknown[]} Args
 * @param {(...args: Args) => unknown} work
 * @param {(...args: NoInfer<Args>) => unknown} [keyOf] calls with different keys are different actions
 * @returns {(...args: Args) => Promise<void>}
 */
export function action(work, keyOf = () => null) {
  const underWay = new Set();
  return async (...args) => {
    const key = keyOf(...args);
    if (underWay.has(key) || performance.now() < leavingUntil) return;
    underWay.add(key);
    try {
      await work(...args);
    } finally {
      underWay.delete(key);
    }
  };
}
