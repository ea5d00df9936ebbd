// Draws the page that the address names.
import { Alarm } from './alarm.js';
import { element, link } from './dom.js';

/** @returns {Promise<Node[]>} */
async function page() {
  const [, section, name, part] = location.pathname.split('/').map(decodeURIComponent);
  document.querySelector(`nav a[href="/${section === 'games' ? '' : CSS.escape(section)}"]`)?.setAttribute('aria-current', 'page');
  if (section === 'games') return (await import('./pages/game.js')).page(name);
  if (section === 'matches' && part) return (await import('./pages/replay.js')).page(name);
  if (section === 'matches' && name) return (await import('./pages/match.js')).page(name);
  if (section === 'matches') return (await import('./pages/matches.js')).page();
  if (section === 'editor') return (await import('./pages/editor.js')).page(name);
  if (section === 'tournaments' && name) return (await import('./pages/tournament.js')).page(name);
  if (section === 'tournaments') return (await import('./pages/tournaments.js')).page();
  if (section === 'leaderboard') return (await import('./pages/leaderboard.js')).page();
  return (await import('./pages/games.js')).page();
}

/** @param {unknown} error */
function failure(error) {
  const alarm = new Alarm();
  alarm.say(error, () => location.reload());
  return [element('h1', {}, 'This page cannot be shown'), alarm.element, link('/', 'Back to the games')];
}

const content = await page().catch(failure);
document.querySelector('main')?.replaceChildren(...content);
document.title = `${document.querySelector('h1')?.textContent} · anygame`;
