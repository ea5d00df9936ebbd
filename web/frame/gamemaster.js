// The functions that Gamemaster gives a stylesheet. Queries are answered from the facts passed in
// and from what the server worked out: `legal`, `goal` and `terminal`.

/* exported anygameDerived */
/** @type {Term[]} The derived facts of the position being drawn. */
const anygameDerived = [];

(() => {
  const { parse, print, match, fill } = anygameTerms;
  // Stands for the rules, which never reach the frame. Passing anything else means "facts only".
  const library = ['ruleset'];

  /**
   * @param {Term} query
   * @param {Term[]} known
   * @param {Bindings} bindings
   * @returns {Bindings[]}
   */
  function solve(query, known, bindings) {
    const [functor, ...parts] = Array.isArray(query) ? query : [];
    if (functor === 'and') return parts.reduce((/** @type {Bindings[]} */ found, part) => found.flatMap((each) => solve(part, known, each)), [bindings]);
    if (functor === 'or') return parts.flatMap((part) => solve(part, known, bindings));
    if (functor === 'not') return solve(parts[0], known, bindings).length > 0 ? [] : [bindings];
    return known.filter((fact) => functor === undefined || fact[0] === functor).flatMap((fact) => {
      const extended = new Map(bindings);
      return match(query, fact, extended) ? [extended] : [];
    });
  }

  /**
   * @param {Term} template
   * @param {Term} query
   * @param {Term[]} facts
   * @param {unknown} rules
   * @returns {Term[]} the distinct answers, in the order found
   */
  function compfinds(template, query, facts, rules) {
    const known = rules === library ? [...facts, ...anygameDerived] : facts;
    const answers = solve(query, known, new Map()).map((bindings) => fill(template, bindings));
    return [...new Map(answers.map((answer) => [print(answer), answer])).values()];
  }

  /** @type {(template: Term, query: Term, facts: Term[], rules: unknown) => Term | false} */
  const compfindx = (template, query, facts, rules) => compfinds(template, query, facts, rules)[0] ?? false;
  /** @type {(query: Term, facts: Term[], rules: unknown) => boolean} */
  const compfindp = (query, facts, rules) => compfindx('true', query, facts, rules) !== false;

  Object.assign(window, {
    library,
    state: [],
    compfinds,
    compfindx,
    compfindp,
    read: parse,
    grind: print,
    stringize: String,
    /** @type {(...parts: Term[]) => Term[]} */
    seq: (...parts) => parts,
    /** @type {(facts: Term[]) => string} */
    grindem: (facts) => facts.map((fact) => `${print(fact)}\n`).join(''),
    /** @type {(facts: Term[], rules: unknown) => Term | false} */
    findcontrol: (facts, rules) => compfindx('R', ['control', 'R'], facts, rules),
    /** @type {(facts: Term[], rules: unknown) => boolean} */
    findterminalp: (facts, rules) => compfindp('terminal', facts, rules),
    /** @type {(move: Term, facts: Term[], rules: unknown) => boolean} */
    findlegalp: (move, facts, rules) => compfindp(['legal', move], facts, rules),
    /** @type {(facts: Term[], rules: unknown) => Term[]} */
    findlegals: (facts, rules) => compfinds('M', ['legal', 'M'], facts, rules),
    /** @type {(role: Term, facts: Term[], rules: unknown) => Term} */
    findreward: (role, facts, rules) => compfindx('N', ['goal', role, 'N'], facts, rules) || '0',
    /** @type {(move: Term) => void} The server checks the move, and the page then draws again. */
    perform: (move) => {
      if (move !== 'error') parent.postMessage({ type: 'move', move: print(move) }, '*');
    },
  });
})();
