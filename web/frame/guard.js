// Stops a stylesheet that runs on and on. Firefox runs a sandboxed frame on its page's thread, whatever
// headers it is served with, so there the page cannot notice a hang: the stylesheet has to watch the clock itself.

/* exported anygameGuard */
const anygameGuard = (() => {
  /** For one task. The page may be frozen for this long. */
  const LIMIT_MS = 2000;
  /** Reading the clock costs more than most turns of a loop. */
  const TICKS_PER_READING = 16;
  const TICK = 'anygameGuard.tick()';

  const SPACE = /(?:\s|\/\/.*|\/\*[^]*?\*\/|<!--.*)*/y;
  const TOKEN = /[\p{ID_Continue}$#]+|"(?:\\\r\n|\\[^]|[^"\\])*"|'(?:\\\r\n|\\[^]|[^'\\])*'|=>|\+\+|--|\.\.\.|[^]/uy;
  const REGEX = /\/(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\[\n])+\/\w*/y;
  /** From a backtick or the end of a substitution, to the next of either. */
  const TEMPLATE = /[`}](?:\\[^]|[^`\\])*?(?:`|\$\{)/y;
  const BEFORE_OPERAND = /^(?:await|case|delete|do|else|in|instanceof|new|of|return|throw|typeof|void|yield|=>|\.\.\.|[-+*/%&|^~!<>=?:;,([{}])$|\$\{$/;
  const BEFORE_HEAD = /^(?:if|for|while|with|switch|catch)$/;

  /**
   * Puts a tick into each loop and function. It adds no line, and only ever inserts at the start of
   * a condition or a body, so it needs the tokens but no parser.
   * @param {string} source
   */
  function addTicks(source) {
    /** @type {string[]} For each open bracket, the token before a `(`, or else the bracket itself. */
    const open = [];
    let [guarded, at, previous, closed] = ['', 0, '', ''];
    let isAfterExtends = false;
    /** @param {RegExp} pattern */
    const peek = (pattern) => Object.assign(pattern, { lastIndex: at }).exec(source)?.[0] ?? '';
    /** @param {string} text */
    const copy = (text) => {
      guarded += text;
      at += text.length;
    };

    for (copy(peek(SPACE)); at < source.length;) {
      const isAfterHead = previous === ')' && BEFORE_HEAD.test(closed);
      const isTemplate = source[at] === '`' || (source[at] === '}' && open.at(-1) === '${');
      const mayBeRegex = !previous || isAfterHead || BEFORE_OPERAND.test(previous);
      const token = (isTemplate && peek(TEMPLATE)) || (mayBeRegex && peek(REGEX)) || peek(TOKEN);
      copy(token);
      copy(peek(SPACE));

      if (/^[)}]/.test(token)) closed = open.pop() ?? '';
      if (token === '(') open.push(previous);
      else if (token === '{') open.push(token);
      else if (isTemplate && token.endsWith('${')) open.push('${');

      const startsFunction = token === '{' && (previous === '=>' || (previous === ')' && !isAfterHead && !isAfterExtends));
      isAfterExtends = token === 'extends' || (isAfterExtends && token !== '{');
      if (token === '(' && previous === 'while') guarded += `${TICK}, `;
      else if (token === ')' && closed === 'for') guarded += `if (${TICK}); else `;
      else if (token === '=>' && source[at] !== '{') guarded += `${TICK} ? 0 : `;
      // A 'use strict' has to stay first.
      else if (startsFunction && !/["']/.test(source[at])) guarded += `${TICK}; `;

      // A property's name is no keyword, and `for await` is a `for`.
      if (previous === '.' && /^\w/.test(token)) previous = 'name';
      else if (previous !== 'for' || token !== 'await') previous = token;
    }
    return guarded;
  }

  let ticks = 0;
  let spent = 0;
  /** @type {number | null} Null between tasks. */
  let lastReading = null;
  /** @type {Error | null} */
  let failure = null;
  // A message arrives once the task is over, and unlike a timer, is not held back in a hidden tab.
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => { lastReading = null; };

  const guard = {
    /** @type {(error: Error) => void} Is told directly, since the stylesheet may catch what is thrown. */
    onStop() {},

    /**
     * Gives the source with ticks, or unchanged if that does not compile, so that a syntax error is the author's own.
     * @param {string} source
     */
    apply(source) {
      try {
        const guarded = addTicks(source);
        new Function(guarded);
        return guarded;
      } catch {
        return source;
      }
    },

    /** Once the time is up it always throws, which ends the loops around a `catch` too. */
    tick() {
      if (failure) throw failure;
      if (lastReading === null) {
        [lastReading, spent] = [performance.now(), 0];
        port2.postMessage(null);
      }
      if (++ticks % TICKS_PER_READING !== 0) return;
      const now = performance.now();
      // One long gap may be a breakpoint, a dialog or a sleeping laptop.
      spent += Math.min(now - lastReading, LIMIT_MS / 2);
      lastReading = now;
      if (spent <= LIMIT_MS) return;
      failure = new Error(`It was still running after ${LIMIT_MS / 1000} s.`);
      guard.onStop(failure);
      throw failure;
    },
  };
  return guard;
})();
