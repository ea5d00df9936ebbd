// The list of tournaments, the form that starts one, and the registered players.
import { action, leaveFor } from '../actions.js';
import { Alarm } from '../alarm.js';
import { api } from '../api.js';
import { button, card, element, field, form, link, menu, note, table } from '../dom.js';
import { withVariant } from '../game-names.js';
import { dateText } from '../parts/words.js';

const BUILT_IN_PLAYERS = ['best', 'mcts', 'alphabeta', 'uct', 'random'];

/**
 * A box for the game, and one for each of its variants.
 * @param {GameSummary} game
 */
function gameBoxes({ name, title, variants }) {
  const variantBox = (/** @type {string} */ variant) =>
    element('label', { class: 'faint' }, element('input', { type: 'checkbox', value: withVariant(name, variant), 'aria-label': `${title} (${variant})` }), variant);
  return element('div', { class: 'game-boxes' }, element('label', {}, element('input', { type: 'checkbox', value: name }), title), ...variants.map(variantBox));
}

/** @param {GameSummary[]} games */
function starter(games) {
  const name = element('input', { required: '', maxlength: '100' });
  const boxes = element('fieldset', {}, element('legend', {}, 'Games'), ...games.map(gameBoxes));
  const players = element('textarea', { rows: '4', required: '', spellcheck: 'false', autocapitalize: 'off' }, 'best\nuct\nrandom');
  const format = menu(['round-robin', 'swiss', 'knockout']);
  /** @type {(value: string, step: string) => HTMLInputElement} */
  const number = (value, step) => element('input', { type: 'number', value, min: step === 'any' ? '0.001' : step, step, required: '' });
  const [rounds, startClock, playClock, alarm] = [number('2', '1'), number('10', 'any'), number('0.1', 'any'), new Alarm()];
  const openings = element('input', { type: 'number', value: '0', min: '0', required: '' });
  const start = action(alarm.watch(async () => {
    /** @type {TournamentDetails} */
    const { id } = await api('tournaments', {
      name: name.value,
      games: [...boxes.querySelectorAll('input')].filter((box) => box.checked).map((box) => box.value),
      players: players.value.split('\n').map((line) => line.trim()).filter(Boolean),
      format: format.value,
      rounds: rounds.valueAsNumber,
      openings: openings.valueAsNumber,
      start_clock: startClock.valueAsNumber,
      play_clock: playClock.valueAsNumber,
    });
    leaveFor(`/tournaments/${id}`);
  }));
  return form('stack', start, field('Name', name),
    boxes,
    field('Players', players),
    note('One on each line: a registered name, an address, or a built-in player such as best:level=easy or uct:playouts=500.'),
    field('Format', format), field('Rounds', rounds), field('Random opening steps', openings),
    field('Start clock, s', startClock), field('Play clock, s', playClock),
    element('button', { class: 'primary' }, 'Start'), alarm.element);
}

/**
 * Asks if the name would no longer mean what it does now.
 * @param {string} name
 * @param {string} player
 */
async function mayRegister(name, player) {
  /** @type {Players} */
  const { players } = await api('players');
  if (Object.hasOwn(players, name)) return players[name] === player || confirm(`${name} is already registered, as ${players[name]}. Replace it?`);
  return !BUILT_IN_PLAYERS.includes(name.split(':')[0]) || confirm(`${name} is a built-in player. Replace it in tournaments started here?`);
}

/** Closed at first, since even the list may need the operator's token. */
function registry() {
  const [list, alarm] = [element('div'), new Alarm()];
  const [name, player] = [element('input', { required: '' }), element('input', { required: '', placeholder: 'http://HOST:9147' })];
  const send = action(alarm.watch(async (/** @type {string} */ path, /** @type {string} */ method, /** @type {object | undefined} */ body) => {
    /** @type {Players} */
    const { players } = await api(path, body, method);
    const rows = Object.entries(players).map(([known, spec]) =>
      [known, spec, button('Remove', () => send(`players/${encodeURIComponent(known)}`, 'DELETE', undefined), { class: 'plain' })]);
    list.replaceChildren(rows.length > 0 ? table(['Name', 'Player', ''], rows) : '');
  }), (...request) => JSON.stringify(request));
  const register = action(alarm.watch(async () => {
    const [known, spec] = [name.value.trim(), player.value.trim()];
    if (await mayRegister(known, spec)) await send(`players/${encodeURIComponent(known)}`, 'PUT', { player: spec });
  }), () => JSON.stringify([name.value, player.value]));
  const box = element('details', {}, element('summary', {}, 'Registered players'), list,
    form('stack', register, field('Player’s name', name), field('Address', player), element('button', {}, 'Register')), alarm.element);
  box.addEventListener('toggle', () => box.open && send('players', 'GET', undefined));
  return box;
}

/** @returns {Promise<Node[]>} */
export async function page() {
  /** @type {[TournamentList, GameList]} */
  const [{ tournaments }, { games }] = await Promise.all([api('tournaments'), api('games')]);
  const rows = tournaments.map(({ id, name, created, conclusion }) => [link(`/tournaments/${id}`, name), conclusion ?? 'Not finished.', dateText(created)]);
  return [
    element('h1', {}, 'Tournaments'),
    element('p', { class: 'lead' }, 'Those run from the command line with the same data folder are here too.'),
    element('div', { class: 'split wide' },
      element('div', { class: 'stack' },
        card('', rows.length > 0 ? table(['Tournament', 'State', 'Started'], rows) : note('No tournaments yet.')),
        card('', registry())),
      card('New tournament', starter(games))),
  ];
}
