// How a match's result and scores are put into words, which depends on the kind of game.
import { getGames } from '../api.js';
import { splitVariant } from '../game-names.js';
import { counted } from './words.js';

/** @typedef {GameSummary['result']} ResultKind null if the game does not say. */

const [LOST, DRAWN, WON] = [0, 50, 100];
/** @type {Partial<Record<Ending, string>>} After these, the goals are the referee's and not the game's. */
const CONCESSIONS = { resignation: 'resigned', timeout: 'ran out of time', forfeit: 'forfeited' };

/** @returns {Promise<(name: string) => ResultKind>} what the present game of a name says */
export async function presentKinds() {
  const kinds = new Map((await getGames()).map(({ name, result }) => [name, result]));
  return (name) => kinds.get(splitVariant(name)[0]) ?? null;
}

/**
 * A match keeps its game's texts, and those of an older release have no `result`.
 * @param {GameDetails} game
 * @returns {Promise<ResultKind>}
 */
export async function kindOf({ name, result }) {
  return result ?? (await presentKinds())(name);
}

/** @param {number[]} goals */
const areOutcomes = (goals) => goals.every((goal) => [LOST, DRAWN, WON].includes(goal));

/**
 * @param {MatchSummary} match one with a result
 * @param {ResultKind} stated
 */
function settledKind({ verdict, outcomes }, stated) {
  const goals = Object.keys(outcomes).map((role) => verdict?.goals[role] ?? 0);
  if (goals.length === 1) return stated === 'scores' ? stated : 'puzzle';
  if (stated) return stated === 'puzzle' ? 'scores' : stated;
  return areOutcomes(goals) || goals.reduce((sum, goal) => sum + goal) === WON ? 'duel' : 'scores';
}

/** @param {ByRole<Outcome>} outcomes */
function duelText(outcomes) {
  const roles = Object.keys(outcomes);
  const winner = roles.find((role) => outcomes[role] === 'win');
  if (winner) return `${winner} wins`;
  const drawing = roles.filter((role) => outcomes[role] === 'draw');
  return drawing.length === roles.length ? 'a draw' : `a draw between ${drawing.join(' and ')}`;
}

/**
 * @param {MatchSummary} match
 * @param {ResultKind} stated
 */
export function resultOf(match, stated) {
  const { verdict, outcomes } = match;
  if (!verdict) return 'under way';
  if (verdict.ending === 'abort') return 'aborted';
  const roles = Object.keys(outcomes);
  if (roles.length === 0) return 'no result';
  const kind = settledKind(match, stated);
  const concession = CONCESSIONS[verdict.ending];
  if (kind === 'duel' || (kind === 'points' && concession)) return duelText(outcomes);
  if (concession) return `${verdict.conceded_by} ${concession}`;
  if (kind === 'scores') return roles.map((role) => `${role} ${verdict.goals[role]}`).join(', ');
  const goals = roles.map((role) => verdict.goals[role]).sort((a, b) => b - a);
  if (kind === 'puzzle') return goals[0] >= WON ? 'solved' : `a score of ${goals[0]}`;
  return `${duelText(outcomes)}${goals[0] > goals[1] ? '' : ','} ${goals.join('–')}`;
}

/**
 * @param {MatchSummary} match one that is over
 * @param {ResultKind} kind
 */
export function endText(match, kind) {
  return match.verdict?.ending === 'abort' ? 'Match aborted' : `Game over: ${resultOf(match, kind)}`;
}

/**
 * What there is to add to `endText`.
 * @param {MatchSummary} match
 * @param {ResultKind} kind
 */
export function remarkOf(match, kind) {
  const { verdict } = match;
  if (verdict?.ending === 'abort') return 'It has no result.';
  return verdict?.reason === resultOf(match, kind) ? null : verdict?.reason;
}

/** @param {number} goal */
export const pointsText = (goal) => counted(goal, 'point');

/**
 * What a role has come away with, to stand beside its name.
 * @param {MatchSummary} match one that is over
 * @param {ResultKind} stated
 * @param {string} role
 */
export function finalScoreOf(match, stated, role) {
  const { verdict, outcomes } = match;
  if (!verdict || !outcomes[role]) return '';
  const kind = settledKind(match, stated);
  const outcome = { win: 'won', draw: 'drew', loss: 'lost' }[outcomes[role]];
  if (verdict.ending in CONCESSIONS) return kind === 'duel' || kind === 'points' ? outcome : '';
  return kind === 'duel' && areOutcomes(Object.keys(outcomes).map((each) => verdict.goals[each])) ? outcome : pointsText(verdict.goals[role]);
}

/**
 * @param {MoveReport} move
 * @param {ResultKind} kind
 */
export function hintText({ name, value, proved }, kind) {
  const goal = Math.round(value ?? 0);
  if (kind !== 'duel') return `Try ${name}: it ${proved ? 'is sure of' : 'expects'} ${pointsText(goal)}.`;
  const certainty = proved && { [WON]: 'it is sure to win', [DRAWN]: 'it is sure of a draw', [LOST]: 'every move loses against the best play' }[goal];
  return `Try ${name}: ${certainty || `it expects ${goal} out of ${WON}`}.`;
}
