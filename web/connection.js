// Knows when a server that did not answer is back.

export const RECONNECT_MS = 1000;

export class NoAnswer extends Error {
  constructor() {
    super('The server does not answer.');
  }
}

/** @type {Promise<void> | null} */
let probing = null;

async function probe() {
  do {
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
  } while (!await fetch('/static/logo.svg', { cache: 'no-store' }).then(({ ok }) => ok, () => false));
  probing = null;
}

/** @returns {Promise<void>} when the server next answers */
export function reconnection() {
  return probing ??= probe();
}
