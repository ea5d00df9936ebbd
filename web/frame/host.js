// Runs a stylesheet, and draws what the page sends.
(() => {
  const { parse, settings } = anygameTerms;
  const globals = /** @type {Record<string, any>} */ (window);
  const stage = /** @type {HTMLElement} */ (document.getElementById('stage'));
  /** @param {object} message */
  const tell = (message) => parent.postMessage(message, '*');

  /** Shrinks a board that is wider than the frame, and has the page fit the frame's height to it. */
  function fit() {
    const scale = Math.min(1, document.body.clientWidth / stage.scrollWidth);
    stage.style.transform = scale < 1 ? `scale(${scale})` : '';
    tell({ type: 'height', height: Math.ceil(stage.offsetHeight * scale) });
  }

  /** @param {import('../board.js').Scene} scene */
  function draw(scene) {
    const legal = Object.entries(scene.legal ?? {});
    const [role, moves] = legal.find(([name]) => name === scene.mover) ?? legal[0] ?? ['', []];
    anygameDerived.splice(0, Infinity,
      ...(scene.over ? ['terminal'] : []),
      ...(legal.length === 1 ? [['control', parse(role)]] : []),
      ...moves.map((move) => ['legal', parse(move)]),
      ...Object.entries(scene.goals ?? {}).map(([name, goal]) => ['goal', parse(name), String(goal)]));
    globals.state = scene.state.map(parse);
    globals.anygame = { mayMove: scene.mover !== null, last: scene.last.map(parse) };

    const situation = (scene.interactive && globals.rendersituation) || globals.renderstate;
    if (typeof situation !== 'function') throw new Error('It defines no function renderstate.');
    const actions = scene.interactive && globals.renderactions;
    const focused = document.activeElement?.id;
    stage.replaceChildren(situation(globals.state), actions ? actions(globals.state) : '');
    if (focused) document.getElementById(focused)?.focus();
    stage.dataset.step = String(scene.step);
    fit();
  }

  window.addEventListener('message', ({ source, data }) => {
    if (source !== parent) return;
    if (data.type === 'load') {
      settings.hasLists = data.dialect !== 'kif';
      // As a plain script, its functions become globals, which its inline handlers need.
      document.head.append(Object.assign(document.createElement('script'), { text: data.stylesheet }));
    } else if (data.type === 'draw') {
      draw(data.scene);
    }
  });
  window.addEventListener('error', (event) => {
    event.preventDefault();
    tell({ type: 'error', message: event.message });
  });
  new ResizeObserver(fit).observe(stage);
  tell({ type: 'ready' });
})();
