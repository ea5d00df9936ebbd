// Gives a Gamemaster player as much of a browser as it needs, and carries its messages.
// Each line of input is JSON: first the scripts, then one message a line. Each message gets a line of output.
(() => {
  const { readSync, writeSync } = require('node:fs');
  const { builtinModules } = require('node:module');
  const { runInThisContext } = require('node:vm');
  const [{ exit }, { parse, stringify }, { concat, alloc }] = [process, JSON, Buffer];
  const page = /** @type {Record<string, any>} */ (globalThis);
  let unread = alloc(0);

  /** @returns {any} */
  function receive() {
    while (!unread.includes(10)) {
      const chunk = alloc(1 << 16);
      const length = readSync(0, chunk);
      if (length === 0) exit(0);
      unread = concat([unread, chunk.subarray(0, length)]);
    }
    const line = unread.subarray(0, unread.indexOf(10));
    unread = unread.subarray(line.length + 1);
    return parse(line.toString());
  }

  /** @param {number} speed */
  function speedUpClocks(speed) {
    const [RealDate, elapsed] = [Date, performance.now.bind(performance)];
    const origin = RealDate.now() - elapsed();
    const now = () => Math.floor(origin + elapsed() * speed);
    page.performance = { now: () => elapsed() * speed };
    page.Date = class extends RealDate {
      /** @param {[any] | []} args */
      constructor(...args) {
        super(...(args.length > 0 ? /** @type {[any]} */ (args) : /** @type {[any]} */ ([now()])));
      }

      static now = now;
    };
  }

  const { sources, speed, maxReply } = receive();
  /** @type {{type: string, listener: Function}[]} */
  const listeners = [];
  /** @type {Record<string, any>} */
  const storage = {};
  const ignore = () => {};
  // Nothing reads the page, and a transcript that grew would slow the player down.
  const element = () => ({ style: {}, value: '', innerHTML: '', appendChild: ignore, setAttribute: ignore, addEventListener: ignore });
  for (const name of [...builtinModules, 'require', 'module', 'exports', 'fetch', 'WebSocket']) delete page[name];
  Object.assign(page, {
    window: page,
    self: page,
    alert: ignore,
    console: new Proxy({}, { get: () => ignore }),
    document: { getElementById: element, createElement: element, addEventListener: ignore, body: element() },
    /** @type {(type: string, listener: Function) => void} */
    addEventListener: (type, listener) => void listeners.push({ type, listener }),
    /** @type {(event: {type: string}) => void} */
    anygameDispatch: (event) => listeners.forEach(({ type, listener }) => type === event.type && listener(event)),
  });
  Object.defineProperty(page, 'localStorage', { value: storage, configurable: true });
  storage.setItem = (/** @type {string} */ key, /** @type {string} */ value) => { storage[key] = value; };
  storage.getItem = (/** @type {string} */ key) => storage[key] ?? null;
  if (speed !== 1) speedUpClocks(speed);

  /**
   * @param {number} id
   * @param {string} message
   * @param {number} timeout
   * @returns {string} what the player wrote back, without its envelope
   */
  function deliver(id, message, timeout) {
    const [player, manager] = runInThisContext('[player, manager]');
    delete storage[manager];
    page.anygameEvent = { type: 'storage', key: player, newValue: `message(${id},${manager},${player},${message})` };
    runInThisContext('anygameDispatch(anygameEvent)', { timeout });
    return /^message\([^,]*,[^,]*,[^,]*,(.*)\)$/s.exec(storage[manager] ?? '')?.[1].slice(0, maxReply) ?? '';
  }

  let loadError = '';
  for (;;) {
    const { id, message, limit } = receive();
    const timeout = Math.min(limit, 2 ** 31 - 1);
    for (const [filename, code] of [...sources.splice(0), ...(id === 1 ? [['load', 'anygameDispatch({ type: "load" }); window.onload?.()']] : [])]) {
      try {
        runInThisContext(code, { filename, timeout });
      } catch (error) {
        // As in a browser, the later scripts still run.
        loadError ||= `${filename}: ${error}`;
      }
    }
    let answer;
    try {
      if (!listeners.some(({ type }) => type === 'storage')) throw new Error('the page does not listen for storage events');
      answer = { id, reply: deliver(id, message, timeout) };
    } catch (error) {
      if (/** @type {{code?: string}} */ (error)?.code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') exit(1);
      answer = { id, error: `${loadError && `${loadError}; then `}${error}`.slice(0, 1000) };
    }
    writeSync(1, `${stringify(answer)}\n`);
  }
})();
