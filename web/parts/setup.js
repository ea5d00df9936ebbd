// The form that starts a match.
import { action } from '../actions.js';
import { Alarm } from '../alarm.js';
import { element, field, form, menu } from '../dom.js';
import { startMatch } from '../keys.js';

/** @type {Record<string, Occupant>} */
const OCCUPANTS = {
  'A person here': { kind: 'person' },
  'A friend, by link': { kind: 'friend' },
  'Computer: beginner': { kind: 'computer', level: 'beginner', seconds: null },
  'Computer: easy': { kind: 'computer', level: 'easy', seconds: null },
  'Computer: medium': { kind: 'computer', level: 'medium', seconds: null },
  'Computer: hard': { kind: 'computer', level: 'hard', seconds: null },
  'Computer: full, 1 s': { kind: 'computer', level: 'full', seconds: 1 },
  'Computer: full, 10 s': { kind: 'computer', level: 'full', seconds: 10 },
};
/** @type {Record<string, Clock | undefined>} */
const CLOCKS = {
  None: undefined,
  '1 minute': { seconds: 60, increment: 0 },
  '3 minutes + 2 s a move': { seconds: 180, increment: 2 },
  '10 minutes + 5 s a move': { seconds: 600, increment: 5 },
  '30 minutes': { seconds: 1800, increment: 0 },
};

/** @type {(role: string, ownRole: string | undefined) => string} */
const usualOccupant = (role, ownRole) => (role === ownRole ? 'A person here' : 'Computer: medium');

/**
 * The person here has the first role, and the computer any others.
 * @param {string[]} roles
 */
export function usualSeats(roles) {
  return Object.fromEntries(roles.map((role) => [role, OCCUPANTS[usualOccupant(role, roles[0])]]));
}

/**
 * @param {() => string} game is asked when the match starts, since a variant may have been chosen by then
 * @param {string[]} roles
 * @param {string | undefined} ownRole the one offered to the person here
 * @param {{match: number, step: number}} [from]
 */
export function setup(game, roles, ownRole, from) {
  const menus = roles.map((role) => Object.assign(menu(Object.keys(OCCUPANTS)), { value: usualOccupant(role, ownRole) }));
  const clock = menu(Object.keys(CLOCKS));
  const alarm = new Alarm();
  const start = action(alarm.watch(() => {
    const seats = Object.fromEntries(roles.map((role, place) => [role, OCCUPANTS[menus[place].value]]));
    return startMatch({ game: game(), seats, clock: CLOCKS[clock.value], from });
  }));
  return form('stack setup', start, ...roles.map((role, place) => field(role, menus[place])), field('Clock', clock),
    element('button', { class: 'primary' }, 'Play'), alarm.element);
}
