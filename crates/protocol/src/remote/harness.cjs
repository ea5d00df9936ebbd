// Gives a Gamemaster player as much of a browser as it needs, and carries its messages.
// Each line of input is JSON: first the scripts, then one message a line. Each message gets a line of output.
// What the player prints goes to standard error, with a mark after each message's part.
(() => {
  const { readSync, writeSync } = require('node:fs');
  const { builtinModules } = require('node:module');
  const { format } = require('node:util');
  const { runInThisContext } = require('node:vm');
  const END_OF_MESSAGE = '\x1e';
  const LIBRARIES = ['epilog.js', 'localstorage.js', 'general.js', 'onload'];
  const MAX_FRAMES = 20;
  const [{ exit }, { parse, stringify }, { concat, alloc, from: encode }] = [process, JSON, Buffer];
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

  /**
   * @param {number} descriptor
   * @param {string} text
   */
  function write(descriptor, text) {
    for (let rest = encode(text); rest.length > 0;) {
      try {
        rest = rest.subarray(writeSync(descriptor, rest));
      } catch (error) {
        // Once a player has used `process.stdout`, a full pipe no longer waits.
        if (/** @type {{code?: string}} */ (error).code !== 'EAGAIN') exit(1);
      }
    }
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

  /** @type {{sources: [string, string][], linesBefore: number[], speed: number, maxReply: number}} */
  const { sources, linesBefore, speed, maxReply } = receive();
  const files = sources.map(([name]) => name);
  const print = (/** @type {unknown[]} */ ...values) => write(2, `${format(...values)}\n`);
  const printers = ['log', 'info', 'warn', 'error', 'debug', 'dir', 'table', 'trace'];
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
    alert: print,
    console: new Proxy({}, { get: (_, name) => (printers.includes(String(name)) ? print : ignore) }),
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
  Error.stackTraceLimit = MAX_FRAMES;

  /**
   * @param {unknown} error
   * @returns {{summary: string, trace: string}} a line with its place in the player's own code, and its stack
   */
  function describe(error) {
    const text = error instanceof Error ? String(error) : format('%s was thrown', error);
    const lines = error instanceof Error ? String(error.stack).split('\n') : [];
    // A syntax error has its place in a line before the message.
    const places = lines.flatMap((line) => {
      const [, path, number] = /^\s+at (?:.*? \()?(.+):(\d+):\d+\)?$/.exec(line) ?? /^(.+):(\d+)$/.exec(line) ?? [];
      return files.includes(path) ? [{ line, path, number }] : [];
    });
    const place = places.find(({ path }) => !LIBRARIES.includes(path)) ?? places[0];
    const frames = places.filter(({ line }) => /^\s+at /.test(line)).map(({ line }) => line);
    const summary = `${text.slice(0, 200)}${place ? ` (${place.path}, line ${place.number})` : ''}`;
    return { summary, trace: [summary, ...frames].join('\n') };
  }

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
    const traces = [];
    const loading = id === 1 ? [...sources, ['load', 'anygameDispatch({ type: "load" }); window.onload?.()']] : [];
    for (const [place, [filename, code]] of loading.entries()) {
      try {
        runInThisContext(code, { filename, lineOffset: linesBefore[place] ?? 0, timeout });
      } catch (error) {
        // As in a browser, the later scripts still run.
        const { summary, trace } = describe(error);
        loadError ||= `${filename}: ${summary}`;
        traces.push(trace);
      }
    }
    let answer;
    try {
      if (!listeners.some(({ type }) => type === 'storage')) throw new Error('the page does not listen for storage events');
      answer = { reply: deliver(id, message, timeout) };
    } catch (error) {
      if (/** @type {{code?: string}} */ (error)?.code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') exit(1);
      const { summary, trace } = describe(error);
      answer = { error: `${loadError && `${loadError}; then `}${summary}` };
      traces.push(trace);
    }
    write(2, END_OF_MESSAGE);
    // It starts on a line of its own, whatever the player has written there.
    write(1, `\n${stringify({ id, ...answer, trace: traces.join('\n') || undefined })}\n`);
  }
})();
