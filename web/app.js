// Draws the page that the address names.
import { Alarm } from './alarm.js';
import { element, link } from './dom.js';
import { HAS_ACCOUNTS } from './sign-in.js';

const COURSE_SECTIONS = ['class', 'assignments', 'submissions', 'ladder'];

/** @returns {Promise<Node[]>} */
async function page() {
  const [, section, name, part] = location.pathname.split('/').map(decodeURIComponent);
  const tab = section === 'games' ? '' : COURSE_SECTIONS.includes(section) ? 'course' : section;
  document.querySelector(`nav a[href="/${CSS.escape(tab)}"]`)?.setAttribute('aria-current', 'page');
  if (section === 'games') return (await import('./pages/game.js')).page(name);
  if (section === 'matches' && part) return (await import('./pages/replay.js')).page(name);
  if (section === 'matches' && name) return (await import('./pages/match.js')).page(name);
  if (section === 'matches') return (await import('./pages/matches.js')).page();
  if (section === 'editor') return (await import('./pages/editor.js')).page(name);
  if (section === 'tournaments' && name) return (await import('./pages/tournament.js')).page(name);
  if (section === 'tournaments') return (await import('./pages/tournaments.js')).page();
  if (section === 'leaderboard') return (await import('./pages/leaderboard.js')).page();
  if (section === 'join') return (await import('./course/join-page.js')).page();
  if (section === 'account') return (await import('./course/account-page.js')).page();
  if (section === 'course') return (await import('./course/course-page.js')).page();
  if (section === 'class' && name) return (await import('./course/student-page.js')).page(name);
  if (section === 'class') return (await import('./course/class-page.js')).page();
  if (section === 'assignments' && part) return (await import('./course/grade-page.js')).page(name, part);
  if (section === 'assignments') return (await import('./course/assignment-page.js')).page(name);
  if (section === 'submissions') return (await import('./course/version-page.js')).page(name);
  if (section === 'ladder') return (await import('./course/ladder-page.js')).page();
  return (await import('./pages/games.js')).page();
}

/** @param {unknown} error */
function failure(error) {
  const alarm = new Alarm();
  alarm.say(error, () => location.reload());
  return [element('h1', {}, 'This page cannot be shown'), alarm.element, link('/', 'Back to the games')];
}

if (HAS_ACCOUNTS) (await import('./session.js')).showAccount();
const content = await page().catch(failure);
document.querySelector('main')?.replaceChildren(...content);
document.title = `${document.querySelector('h1')?.textContent} · anygame`;
