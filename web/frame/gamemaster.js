// The functions that Gamemaster gives a stylesheet. Queries are answered from the facts passed in
// and from what the server has worked out.

/* exported anygameDerived */
/** What is known of the position being drawn, beyond its facts. */
const anygameDerived = {
  /** @type {Term[]} Those of `legal`, `goal`, `control` and `terminal`, which come with it. */
  facts: [],
  /** @type {Set<string>} The names that the rules define. */
  relations: new Set(),
  /** @type {Map<string, Term[] | null>} By query; null if the server could not answer it. */
  answers: new Map(),
  /** @type {Set<string>} The queries that the server has yet to be asked. */
  wanted: new Set(),
};

(() => {
  const { parse, print, match, fill } = anygameTerms;
  // Stands for the rules, which never reach the frame. Passing anything else means "facts only".
  const library = ['ruleset'];

  /**
   * The instances of a relation that the rules define. It is asked for whole, and only if that fails, case by case.
   * @param {Term} query
   * @returns {Term[]}
   */
  function derived(query) {
    const [name, ...args] = Array.isArray(query) ? query : [query];
    if (!anygameDerived.relations.has(name) || ['legal', 'goal', 'control', 'terminal'].includes(name)) return anygameDerived.facts;
    const whole = args.length > 0 ? print([name, ...args.map((_, place) => `V${place}`)]) : name;
    const text = anygameDerived.answers.get(whole) === null ? print(query) : whole;
    if (!anygameDerived.answers.has(text)) anygameDerived.wanted.add(text);
    return anygameDerived.answers.get(text) ?? [];
  }

  /**
   * @param {Term} query
   * @param {(query: Term) => Term[]} known
   * @param {Bindings} bindings
   * @returns {Bindings[]}
   */
  function solve(query, known, bindings) {
    const [functor, ...parts] = Array.isArray(query) ? query : [];
    if (functor === 'and') return parts.reduce((/** @type {Bindings[]} */ found, part) => found.flatMap((each) => solve(part, known, each)), [bindings]);
    if (functor === 'or') return parts.flatMap((part) => solve(part, known, bindings));
    if (functor === 'not') return solve(parts[0], known, bindings).length > 0 ? [] : [bindings];
    return known(fill(query, bindings)).filter((fact) => functor === undefined || fact[0] === functor).flatMap((fact) => {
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
    const known = (/** @type {Term} */ atom) => (rules === library ? [...facts, ...derived(atom)] : facts);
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
  });
})();
