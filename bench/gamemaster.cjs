// Prints the random playouts a second of Stanford's interpreter on one rulesheet.
//   node bench/gamemaster.cjs LIBRARY_FOLDER RULESHEET SECONDS
// The folder holds Gamemaster's epilog.js and general.js, which are not part of anygame.
const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const { runInThisContext } = require('node:vm');

const [folder, rulesheet, seconds] = process.argv.slice(2);
for (const file of ['epilog.js', 'general.js']) {
  runInThisContext(readFileSync(join(folder, file), 'utf8'));
}
const stanford = /** @type {Record<string, Function>} */ (/** @type {unknown} */ (globalThis));
const rules = stanford.definemorerules([], stanford.readdata(readFileSync(rulesheet, 'utf8')));
const [roles, start] = [stanford.findroles(rules), stanford.findinits(rules)];

/**
 * @param {number} duration in seconds
 * @returns {number} playouts a second
 */
function measure(duration) {
  const began = performance.now();
  let playouts = 0;
  do {
    let state = start;
    while (!stanford.findterminalp(state, rules)) {
      const moves = stanford.findlegals(state, rules);
      state = stanford.simulate(moves[Math.floor(Math.random() * moves.length)], state, rules);
    }
    for (const role of roles) stanford.findreward(role, state, rules);
    playouts += 1;
  } while (performance.now() - began < 1000 * duration);
  return (1000 * playouts) / (performance.now() - began);
}

measure(Number(seconds) / 2); // Warms the compiler up.
console.log(measure(Number(seconds)));
