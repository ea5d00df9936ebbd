// Games with hidden information, and what their tests share.
import { testGame } from './harness.js';

/** It keeps all that it has been shown, as a careless stylesheet might. */
const CARDS = `var shown = [];
function renderstate(state) {
  var table = document.createElement('div');
  var viewer = anygame.viewpoint ? anygame.viewpoint.role || 'nobody' : 'everybody';
  shown.push(grindem(state));
  table.innerHTML = '<p id="viewer">' + viewer + '</p><p id="cards">' + compfinds(read('holds(R,C)'), read('holds(R,C)'), state, library).map(grind).join(' ') + '</p>'
    + '<p id="shown">' + shown.join('') + '</p><button id="pass" onclick="perform(\\'pass\\')">pass</button><button id="bet" onclick="perform(\\'bet\\')">bet</button>';
  return table;
}`;

/** The hider buries a coin, and the seeker has two digs, of which the hider is not told. */
const BURIED = `(role hider) (role seeker) (index 1) (index 2) (index 3) (succ 0 1) (succ 1 2) (succ 2 3)
(<= (init (cell ?x ?y blank)) (index ?x) (index ?y)) (init (step 0))
(<= (legal hider (bury ?x ?y)) (true (step 0)) (index ?x) (index ?y))
(<= (legal hider noop) (not (true (step 0))))
(<= (legal seeker noop) (true (step 0)))
(<= (legal seeker (dig ?x ?y)) (not (true (step 0))) (index ?x) (index ?y))
(<= (buries ?x ?y) (does hider (bury ?x ?y)))
(<= (next (cell ?x ?y coin)) (buries ?x ?y))
(<= (next (cell ?x ?y ?c)) (true (cell ?x ?y ?c)) (not (buries ?x ?y)))
(<= (next (step ?n)) (true (step ?m)) (succ ?m ?n))
(<= (next found) (does seeker (dig ?x ?y)) (true (cell ?x ?y coin)))
(<= (sees seeker (miss ?x ?y)) (does seeker (dig ?x ?y)) (true (cell ?x ?y blank)))
(<= terminal (true found)) (<= terminal (true (step 3)))
(<= (goal seeker 100) (true found)) (<= (goal seeker 0) (not (true found)))
(<= (goal hider 0) (true found)) (<= (goal hider 100) (not (true found)))`;

/** Each lays two stones unseen, and perceives them under another name than the facts have. */
const FOG = `role(red) role(blue) other(red,blue) other(blue,red) index(1) index(2) index(3) information(hidden)
init(control(red)) init(count(0))
legal(lay(X,Y)) :- index(X) & index(Y) & control(R) & ~stone(X,Y,R)
lay(X,Y) :: control(R) & other(R,O) & count(N) & plus(N,1,M) ==> stone(X,Y,R) & ~control(R) & control(O) & ~count(N) & count(M)
sees(R,mine(X,Y,R)) :- stone(X,Y,R)
terminal :- count(4)
clash :- stone(X,Y,red) & stone(X,Y,blue)
goal(blue,100) :- clash  goal(blue,0) :- ~clash  goal(red,0) :- clash  goal(red,100) :- ~clash`;

export const HIDDEN_GAMES = {
  ...testGame('kuhn.hrf'),
  'games/cards/rules.hrf': Object.values(testGame('kuhn.hrf'))[0],
  'games/cards/style.js': CARDS,
  'games/buried/rules.kif': BURIED,
  'games/fog/rules.hrf': FOG,
};

/** Matches a text that gives away the card of one of these roles in Kuhn poker. */
export const cardOf = (...roles) => new RegExp(`deal[( ]\\d|(${roles.join('|')}), ?\\d`);

/** Starts a match in which each role is a person, and gives its id and keys. */
export async function create(app, game, roles) {
  const { match, keys } = await app.api('matches', { game, seats: Object.fromEntries(roles.map((role) => [role, { kind: 'person' }])) });
  return { id: match.id, keys };
}
