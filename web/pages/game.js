// A game's page: its board, the form that starts a match, and its texts.
import { parameter } from '../address.js';
import { Alarm } from '../alarm.js';
import { getGame } from '../api.js';
import { Board } from '../board/board.js';
import { card, element, field, link, note } from '../dom.js';
import { gameAddress, splitVariant, withVariant } from '../game-names.js';
import { listing } from '../parts/code.js';
import { ownership } from '../parts/ownership.js';
import { setup } from '../parts/setup.js';
import { Tabs } from '../parts/tabs.js';
import { training } from '../parts/training.js';
import { traits } from '../parts/traits.js';

/** @param {GameDetails} game */
function remarksOn({ chance, hidden }) {
  const remarks = [chance ? 'The referee plays chance.' : '', hidden ? 'Each role sees only its own view. People at one screen get a cover between their turns.' : ''];
  return note(remarks.join(' ').trim());
}

/** @param {GameDetails} game */
function textsOf(game) {
  const { name, hidden, description_html: html, texts } = game;
  const description = element('div', { class: 'prose' });
  // The server made this from Markdown, and escaped any markup of the author's.
  description.innerHTML = html || 'This game has no description.';
  return new Tabs([
    ['Description', description],
    ['Rulesheet', listing(texts.rulesheet, 'rules')],
    ['Board', texts.board ? listing(texts.board, 'board') : element('p', {}, 'This game has no board file. The editor offers the automatic board as one to start from.')],
    ['Stylesheet', texts.stylesheet ? listing(texts.stylesheet, 'script') : element('p', {}, 'This game has no stylesheet.')],
    ['Train', training(name, hidden)],
    ['Ownership', ownership(game)],
  ]).element;
}

/**
 * The board and the form, which follow the variant that is chosen.
 * @param {GameDetails} game one that can be played
 * @param {string} name
 * @param {string} wanted the variant that the address names
 * @param {(...others: Node[]) => Node} linksWith
 */
async function newMatch(game, name, wanted, linksWith) {
  const variants = element('select', {}, element('option', { value: '' }, 'Standard'), ...game.variants.map((each) => element('option', { value: each }, each)));
  variants.selectedIndex = game.variants.indexOf(wanted.toLowerCase()) + 1;
  const chosen = () => withVariant(name, variants.value);
  const [boardHolder, formHolder, alarm, matches] = [element('div'), element('div'), new Alarm(), link('', 'Matches')];
  /** @type {Board | null} */
  let board = null;
  let rolesShown = '';

  const follow = alarm.watch(async () => {
    const reference = chosen();
    history.replaceState(null, '', gameAddress(reference));
    matches.href = `/matches?game=${encodeURIComponent(withVariant(game.name, variants.value))}`;
    const varied = variants.value ? await getGame(reference) : game;
    if (reference !== chosen()) return;
    if (!varied.opening) throw new Error(`This variant cannot be played: ${varied.fault}`);
    board?.dispose();
    board = new Board(varied, reference);
    board.show({ ...varied.opening, mover: null, last: [], interactive: false });
    boardHolder.replaceChildren(board.element);
    // The seats that have been chosen stay, unless the variant has other roles.
    if (rolesShown !== varied.roles.join()) formHolder.replaceChildren(setup(chosen, varied.roles, varied.roles[0]));
    rolesShown = varied.roles.join();
  }, { retries: true });

  variants.addEventListener('change', () => follow());
  await follow();
  if (wanted && !variants.value) alarm.say(`There is no variant called ${wanted}, so this is the standard game.`);
  const picker = game.variants.length > 0 ? element('div', { class: 'variants' }, field('Variant', variants)) : '';
  return element('div', { class: 'split' }, boardHolder, card('New match', picker, alarm.element, formHolder, remarksOn(game), linksWith(matches)));
}

/**
 * @param {string} address the game's name, perhaps with a variant
 * @returns {Promise<Node[]>}
 */
export async function page(address) {
  const [name, variant] = splitVariant(address);
  const [game, quoted] = [await getGame(name), encodeURIComponent(name)];
  const linksWith = (/** @type {Node[]} */ ...others) => element('p', { class: 'row' }, ...others,
    link(`/editor/${quoted}`, game.shipped ? 'Edit a copy' : 'Edit'),
    link(`/api/games/${quoted}/folder.zip`, 'Download'));
  const play = game.opening
    ? await newMatch(game, name, variant || parameter('variant'), linksWith)
    : card('', element('p', { class: 'alarm', role: 'alert' }, `This game cannot be played: ${game.fault}`), linksWith(link(`/matches?game=${encodeURIComponent(game.name)}`, 'Matches')));
  return [element('h1', {}, game.title), element('p', { class: 'lead' }, game.summary, ' ', traits(game)), play, textsOf(game)];
}
