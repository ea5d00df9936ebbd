// The script of the page that `anygame player --page` writes. It passes the messages that Gamemaster's
// manager leaves in localStorage to a running player, and leaves the replies there.
const status = /** @type {HTMLElement} */ (document.querySelector('[role=status]'));
/** @param {string} name */
const setting = (name) => String(new FormData(document.forms[0]).get(name)).trim();
const matchId = `relay${Math.floor(Math.random() * 1e15)}`;
let queue = Promise.resolve();

/**
 * @param {string} verb
 * @param {string} args
 * @returns {Promise<string | undefined>} the answer, if the player has one
 */
async function ask(verb, args) {
  const response = await fetch(setting('address'), { method: 'POST', body: `${verb}(${matchId}${args && `,${args}`})` });
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  return /^reply\([^,]*,(.*)\)$/s.exec(text)?.[1];
}

window.addEventListener('storage', ({ key, newValue }) => {
  const parts = /^message\(([^,]*),([^,]*),[^,]*,(\w+)(?:\((.*)\))?\)$/s.exec(newValue ?? '');
  if (key !== setting('player') || !parts) return;
  const [, id, manager, verb, args = ''] = parts;
  // One at a time, so that the player hears the moves in order.
  queue = queue.then(async () => {
    if (verb === 'start') await ask('abort', '');
    const answer = await ask(verb, args);
    if (answer) localStorage.setItem(manager, `message(${id},${key},${manager},${answer})`);
    status.textContent = `${verb}: ${answer ?? 'heard'}`;
  }).catch((error) => {
    status.textContent = `The player at ${setting('address')} failed: ${error.message}`;
  });
});
export {};
