// Terms as stylesheets have them: a symbol or variable is a string, and a compound is an array with
// the functor first. A stylesheet shares this global scope, so our own names stay hidden or start with `anygame`.

/** @typedef {string | any[]} Term */
/** @typedef {Map<string, Term>} Bindings */

/* exported anygameTerms */
const anygameTerms = (() => {
  const TOKEN = /"[^"]*"|[(),![\]]|[^\s(),![\]"]+/g;
  const KIF_TOKEN = /[(),]|[^\s(),]+/g;
  const settings = { hasLists: true };

  /**
   * @param {string} text
   * @returns {Term} `'error'` if it is no term
   */
  function parse(text) {
    const tokens = (String(text).match(settings.hasLists ? TOKEN : KIF_TOKEN) ?? []).reverse();
    /** @param {string} mark */
    const eat = (mark) => tokens.at(-1) === mark && tokens.pop();

    /**
     * @param {string} close
     * @returns {Term[]}
     */
    function until(close) {
      const terms = [];
      while (!eat(close)) {
        if (terms.length > 0 && !eat(',')) throw new SyntaxError(text);
        terms.push(term());
      }
      return terms;
    }

    /** @returns {Term} */
    function primary() {
      if (settings.hasLists && eat('[')) return until(']').reduceRight((tail, head) => ['cons', head, tail], 'nil');
      if (eat('(')) return until(')')[0];
      const name = tokens.pop();
      if (name === undefined || /^[),]$/.test(name)) throw new SyntaxError(text);
      return eat('(') ? [name, ...until(')')] : name;
    }

    /** @returns {Term} */
    function term() {
      const head = primary();
      return settings.hasLists && eat('!') ? ['cons', head, term()] : head;
    }

    try {
      return term();
    } catch {
      return 'error';
    }
  }

  /**
   * @param {Term} term
   * @returns {string}
   */
  function print(term) {
    const elements = [];
    let rest = term;
    while (settings.hasLists && Array.isArray(rest) && rest[0] === 'cons' && rest.length === 3) {
      elements.push(print(rest[1]));
      rest = rest[2];
    }
    if (settings.hasLists && rest === 'nil') return `[${elements.join(',')}]`;
    const last = Array.isArray(rest) ? `${rest[0]}(${rest.slice(1).map(print).join(',')})` : String(rest);
    return [...elements, last].join('!');
  }

  /**
   * Extends `bindings` so that the pattern equals a ground term, if it can.
   * @param {Term} pattern
   * @param {Term} term
   * @param {Bindings} bindings
   * @returns {boolean}
   */
  function match(pattern, term, bindings) {
    if (Array.isArray(pattern)) {
      return Array.isArray(term) && term.length === pattern.length && pattern.every((part, place) => match(part, term[place], bindings));
    }
    if (typeof pattern !== 'string' || !/^[A-Z_]/.test(pattern)) return pattern === term;
    const bound = bindings.get(pattern);
    if (bound === undefined && pattern !== '_') bindings.set(pattern, term);
    return bound === undefined || print(bound) === print(term);
  }

  /**
   * @param {Term} template
   * @param {Bindings} bindings
   * @returns {Term}
   */
  function fill(template, bindings) {
    return Array.isArray(template) ? template.map((part) => fill(part, bindings)) : bindings.get(template) ?? template;
  }

  return { settings, parse, print, match, fill };
})();
