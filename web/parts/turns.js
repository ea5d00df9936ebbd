// Sorts a match's steps into turns and rounds. A turn may have several steps, with moves of chance among them.
import { marksTime, playersOf } from './words.js';

/** @typedef {{role: string | null, steps: number[]}} Turn `role` is null if the steps are of several players, or of none. */

/** Chance's move answers such a move. After any other, it opens the next turn, as the roll does in backgammon. */
const CALLS_ON_CHANCE = /^(roll|throw|toss|flip|spin|draw)/;

/**
 * The roles whose moves are worth reading: all but those that only mark time, unless there are no others.
 * @param {ByRole<string>} moves
 */
function actorsIn(moves) {
  const real = Object.keys(moves).filter((role) => !marksTime(moves[role]));
  return real.length > 0 ? real : Object.keys(moves).slice(0, 1);
}

/**
 * A step as people write it. A view may know none of its moves.
 * @param {MatchView} view
 * @param {number} step from 0
 */
export function stepText({ history, notation }, step) {
  return actorsIn(history[step]).map((role) => notation[step]?.[role] ?? history[step][role]).join(' · ') || 'unseen';
}

/**
 * @param {MatchView} view
 * @param {number} step
 */
export function isChanceStep({ history, chance }, step) {
  const actors = actorsIn(history[step]);
  return actors.length === 1 && actors[0] === chance;
}

/**
 * @param {MatchView} view
 * @returns {(string | null)[]} whose turn each step belongs to
 */
function ownersOf(view) {
  const { history, chance, viewpoint, waiting } = view;
  const others = playersOf(view).filter((role) => role !== viewpoint?.role);
  const unseenMover = chance === null && others.length === 1 ? others[0] : null;
  const only = (/** @type {string[]} */ roles) => (roles.length === 1 ? roles[0] : null);
  const owners = history.map((moves) => (Object.keys(moves).length === 0 ? unseenMover : only(actorsIn(moves).filter((role) => role !== chance))));
  let next = only(waiting.filter((role) => role !== chance));
  for (let step = history.length - 1; step >= 0; step--) {
    if (isChanceStep(view, step)) {
      const before = owners[step - 1];
      const isAnswer = before && (next === null || CALLS_ON_CHANCE.test(history[step - 1][before] ?? ''));
      owners[step] = isAnswer ? before : next;
    }
    next = owners[step];
  }
  return owners;
}

/**
 * In a round each player has one turn at most, in the order of the roles. A turn that is no one player's has a round to itself.
 * @param {MatchView} view
 * @returns {Turn[][]}
 */
export function roundsOf(view) {
  const players = playersOf(view);
  /** @type {Turn[][]} */
  const rounds = [];
  ownersOf(view).forEach((role, step) => {
    const last = rounds.at(-1)?.at(-1);
    // Or else a puzzle would be one long turn.
    const goesOn = players.length > 1 || (step > 0 && isChanceStep(view, step) && CALLS_ON_CHANCE.test(view.history[step - 1][players[0]] ?? ''));
    if (last && role !== null && last.role === role && goesOn) last.steps.push(step);
    else if (last?.role && role !== null && players.indexOf(role) > players.indexOf(last.role)) rounds.at(-1)?.push({ role, steps: [step] });
    else rounds.push([{ role, steps: [step] }]);
  });
  return rounds;
}
