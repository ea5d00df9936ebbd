// Runs a stylesheet, and draws what the page sends.
(() => {
  const { parse, print, settings } = anygameTerms;
  const globals = /** @type {Record<string, any>} */ (window);
  const stage = /** @type {HTMLElement} */ (document.getElementById('stage'));
  /** @param {object} message */
  const tell = (message) => parent.postMessage(message, '*');
  /** @type {{scene: Scene, serial: number} | null} */
  let current = null;
  let isLoading = false;

  // No content policy covers WebRTC, so it is removed, and so is the way to a new frame that has it.
  globals.trustedTypes?.createPolicy('default', {
    /** @type {(html: string, type: string, sink: string) => string | null} */
    createHTML: (html, _, sink) => (/srcdoc|<!entity|xsl\/transform/i.test(sink + html) ? null : html),
    createScript: String,
  });
  for (const name of Object.getOwnPropertyNames(window).filter((each) => /^(webkit)?RTC/.test(each))) delete globals[name];

  /** @param {Term} move The server checks it, and the page then draws again. */
  globals.perform = (move) => {
    if (move === 'error') return;
    const message = { type: 'move', move: print(move) };
    const send = () => {
      if (!anygameClicks.mayMove()) return;
      anygameClicks.noteMove();
      tell(message);
    };
    // Only the mouse event that follows a pointer's press tells whether it is a second click.
    if (globals.event?.type === 'pointerdown') setTimeout(send);
    else send();
  };

  /** Shrinks a board that is wider than the frame, and has the page fit the frame's height to it. */
  function fit() {
    // A frame in a process of its own may draw before it has been given a size.
    if (!stage.firstChild || document.body.clientWidth === 0) return;
    const scale = Math.min(1, document.body.clientWidth / stage.scrollWidth);
    stage.style.transform = scale < 1 ? `scale(${scale})` : '';
    tell({ type: 'height', height: Math.ceil(stage.offsetHeight * scale) });
  }

  /** @param {Scene} scene */
  function enter(scene) {
    const { viewpoint } = scene;
    const legal = Object.entries(scene.legal);
    const [role, moves] = legal.find(([name]) => name === scene.mover) ?? legal[0] ?? ['', []];
    anygameDerived.facts = [
      ...(scene.over ? ['terminal'] : []),
      // A view has only its own role's moves, whoever else has some.
      ...(legal.length === 1 && !viewpoint ? [['control', parse(role)]] : []),
      ...moves.map((move) => ['legal', parse(move)]),
      ...legal.flatMap(([name, own]) => (settings.hasLists ? [] : own.map((move) => ['legal', parse(name), parse(move)]))),
      ...Object.entries(scene.goals ?? {}).map(([name, goal]) => ['goal', parse(name), String(goal)]),
    ];
    anygameDerived.answers.clear();
    globals.state = scene.state.map(parse);
    globals.anygame = {
      mayMove: scene.mover !== null,
      last: scene.last.map(parse),
      hint: scene.hint ? parse(scene.hint) : null,
      viewpoint: viewpoint && { role: viewpoint.role && parse(viewpoint.role), percepts: viewpoint.percepts.map(parse) },
    };
  }

  /**
   * @param {string} name one of the stylesheet's functions
   * @returns {Node | string}
   */
  function render(name) {
    const made = globals[name](globals.state);
    if (made instanceof Node || typeof made === 'string') return made;
    throw new Error(made === undefined ? `${name} returned nothing. Does it lack a return?` : `${name} returned ${String(made)}, which is not an element.`);
  }

  /** @param {unknown} error */
  const lineOf = (error) => Number(/\bstylesheet\.js:(\d+)/.exec(error instanceof Error ? error.stack ?? '' : '')?.[1]);

  /** A drawing that asked what only the server knows is thrown away, and made again with the answers. */
  function draw() {
    if (!current) return;
    const { scene, serial } = current;
    const situation = [...(scene.interactive ? ['rendersituation'] : []), 'renderstate', 'rendersituation'].find((name) => typeof globals[name] === 'function');
    if (!situation) throw new Error('It defines no function renderstate.');
    const actions = scene.interactive && globals.renderactions;
    /** @type {(Node | string)[]} */
    let nodes = [];
    anygameDerived.wanted.clear();
    try {
      nodes = [render(situation), actions ? render('renderactions') : ''];
    } catch (error) {
      if (anygameDerived.wanted.size === 0) throw error;
    }
    if (anygameDerived.wanted.size > 0) {
      tell({ type: 'ask', queries: [...anygameDerived.wanted], serial });
      return;
    }
    const focused = document.activeElement?.id;
    stage.replaceChildren(...nodes);
    if (focused) document.getElementById(focused)?.focus();
    stage.dataset.step = String(scene.step);
    fit();
    tell({ type: 'drawn', serial });
  }

  /** @param {any} data */
  function receive(data) {
    if (data.type === 'load') {
      settings.hasLists = data.dialect !== 'kif';
      anygameDerived.relations = new Set(data.relations);
      // As a plain script, its functions become globals, which its inline handlers need.
      isLoading = true;
      document.head.append(Object.assign(document.createElement('script'), { text: `${anygameGuard.apply(data.stylesheet)}\n//# sourceURL=stylesheet.js` }));
      isLoading = false;
    } else if (data.type === 'draw') {
      current = data;
      enter(data.scene);
      draw();
    } else if (data.type === 'answers' && data.serial === current?.serial) {
      for (const [query, found] of data.answers) anygameDerived.answers.set(query, found?.map(parse) ?? null);
      draw();
    } else if (data.type === 'ping') {
      tell({ type: 'pong' });
    }
  }

  window.addEventListener('message', ({ source, data }) => {
    try {
      if (source === parent) receive(data);
    } catch (error) {
      // The error event would hide its text, since to this frame our script is another site's.
      tell({ type: 'error', message: String(error).replace(/^Error: /, ''), line: lineOf(error) });
    }
  });
  window.addEventListener('error', (event) => {
    event.preventDefault();
    // A syntax error has no stack. Later on, the event's line may be that of an inline handler.
    tell({ type: 'error', message: event.message, line: lineOf(event.error) || (isLoading ? event.lineno : 0) });
  });
  anygameGuard.onStop = (error) => tell({ type: 'error', message: error.message, line: lineOf(error) });
  window.addEventListener('resize', fit);
  new ResizeObserver(fit).observe(stage);
  tell({ type: 'ready' });
})();
