// Makes moves for the tests of the pages, on the board or through the API.
import { inferred, playOnBoard } from './harness.js';

/** Marks a cell of tic-tac-toe, given as `ROW-COLUMN`, at a step, and waits for the next. */
export async function mark(page, step, cell) {
  await inferred(page, step);
  await playOnBoard(page, `mark(${cell.replace('-', ',')})`);
  await inferred(page, step + 1);
}

/** A match between people, in which `moves` have been made. `play` makes one more, and `view` is the latest. */
export async function matchAfter(app, game, moves = []) {
  const { roles } = await app.api(`games/${game}`);
  const { match: view, keys } = await app.api('matches', { game, seats: Object.fromEntries(roles.map((role) => [role, { kind: 'person' }])) });
  const match = {
    id: view.id,
    keys,
    view,
    async play(move) {
      match.view = await app.api(`matches/${view.id}/moves`, { key: keys[match.view.waiting[0]], step: match.view.step, move });
    },
  };
  for (const move of moves) await match.play(move);
  return match;
}
