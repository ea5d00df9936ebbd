//! Our side of one match that someone else referees.

use std::collections::HashMap;
use std::time::{Duration, Instant, SystemTime};

use anygame_engine::{Game, GameCache, Move, Role, with_hidden_information};
use anygame_players::Player;
use anygame_referee::{Match, MatchError};
use anygame_rules::{Dialect, Term, infix, parse_term, prefix};

use crate::host::percepts::Perceiver;
use crate::host::request::{Form, Refusal, Start};
use crate::wire;

/// What we know of the match.
enum Knowledge {
    /// Our own copy of it.
    Whole(Box<Match>),
    Percepts(Box<Perceiver>),
}

pub struct Seat {
    player: Box<dyn Player>,
    knowledge: Knowledge,
    role: Role,
    form: Form,
    pub play_clock: Duration,
    /// KIF's symbols as the referee spelt them, by their lower case.
    spellings: HashMap<String, String>,
    /// As it was sent. `None` before the first.
    last_reply: Option<String>,
}

fn begin(player: &mut dyn Player, game: &Game, role: Role, deadline: Instant) -> Result<Knowledge, Refusal> {
    let seed = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64;
    player.start(game, role, seed, deadline).map_err(Refusal::Player)?;
    Ok(match game.is_hidden() {
        true => Knowledge::Percepts(Box::new(Perceiver::new(&game.fastest_by(Instant::now()), role, seed))),
        false => Knowledge::Whole(Box::new(Match::new(game)?)),
    })
}

impl Seat {
    pub fn new(
        mut player: Box<dyn Player>,
        games: &GameCache,
        form: Form,
        start: &Start<'_>,
        deadline: Instant,
    ) -> Result<Self, Refusal> {
        let dialect = if form == Form::Classic { Dialect::Kif } else { Dialect::Epilog };
        let game = games.get_as(&start.rules, dialect).grounding()?.salted(start.salt);
        let name = parse_term(start.role, dialect).map(|term| infix(&term, dialect)).unwrap_or_default();
        let role =
            game.role_named(&name).or(game.role_named(&name.to_lowercase())).ok_or(Refusal::NoSuchRole)?;
        let game = game.with_chance_seated().filter(|_| game.is_chance(role)).unwrap_or(game);
        let words = start.rules.split(|c: char| c.is_whitespace() || c == '(' || c == ')').rev();
        Ok(Self {
            knowledge: begin(&mut *player, &game, role, deadline)?,
            player,
            role,
            form,
            play_clock: start.play_clock,
            spellings: words.map(|word| (word.to_lowercase(), word.to_owned())).collect(),
            last_reply: None,
        })
    }

    /// Takes in what the referee says of the last step, and gives our move: nothing out of turn.
    pub fn play(&mut self, games: &GameCache, news: &[&str], deadline: Instant) -> Result<String, Refusal> {
        self.notice_gdl2(games, news, deadline)?;
        let (player, role) = (&mut *self.player, self.role);
        // Any legal move is better than none.
        let settle = |chosen: Option<Move>, legal: &[Move]| {
            chosen.filter(|action| legal.contains(action)).unwrap_or(legal[0])
        };
        let text = match &mut self.knowledge {
            Knowledge::Whole(game_match) => {
                let texts = if self.form == Form::Classic {
                    wire::list(news[0]).unwrap_or_default()
                } else {
                    vec![news[0]]
                };
                let is_opening = self.last_reply.is_none() && matches!(texts[..], ["nil" | "[]"]);
                self.last_reply.get_or_insert_default();
                if !is_opening && !texts.is_empty() {
                    follow(game_match, player, &texts)?;
                }
                let view = game_match.referee_view();
                let legal = Some(view.legal_moves(role)).filter(|legal| !legal.is_empty());
                legal.map(|legal| {
                    view.move_text(settle(player.choose(view.state(), &legal, deadline).ok(), &legal))
                })
            }
            Knowledge::Percepts(perceiver) => {
                perceiver.follow(player, news)?;
                let legal = Some(perceiver.legal(deadline)?).filter(|legal| !legal.is_empty());
                perceiver.last_reply =
                    legal.map(|legal| settle(player.choose_unseen(&legal, deadline).ok(), &legal));
                perceiver.last_reply.map(|action| perceiver.move_text(action))
            }
        };
        let reply = match text.as_ref().map(|text| parse_term(text, Dialect::Kif)) {
            Some(Ok(mut term)) if self.form == Form::Classic => {
                self.respell(&mut term);
                prefix(&term)
            }
            _ => text.unwrap_or(if self.form == Form::Classic { "nil" } else { "" }.to_owned()),
        };
        Ok(self.last_reply.insert(reply).clone())
    }

    /// No message announces GDL-II, and a game may hide all without a rule for `sees`. Then the first PLAY has the
    /// later form, or the second has no moves.
    fn notice_gdl2(&mut self, games: &GameCache, news: &[&str], deadline: Instant) -> Result<(), Refusal> {
        let Knowledge::Whole(game_match) = &self.knowledge else { return Ok(()) };
        let view = game_match.referee_view();
        let is_gdl2 = match news {
            [step, _, _] => step.parse::<usize>().is_ok(),
            [moves] => self.last_reply.is_some() && wire::list(moves).is_some_and(|moves| moves.is_empty()),
            _ => false,
        };
        if self.form != Form::Classic || view.step() > 0 || !is_gdl2 {
            return Ok(());
        }
        let cached = games.get_as(&with_hidden_information(&view.game().rules().to_string()), Dialect::Kif);
        let ready_by = Instant::now() + deadline.saturating_duration_since(Instant::now()) / 2;
        self.knowledge = begin(&mut *self.player, cached.grounding()?, self.role, ready_by)?;
        if let (Knowledge::Percepts(perceiver), Some(reply)) = (&mut self.knowledge, &self.last_reply) {
            perceiver.follow(&mut *self.player, &["nil"])?;
            perceiver.last_reply = perceiver.read_move(reply).ok();
        }
        Ok(())
    }

    fn respell(&self, term: &mut Term) {
        let (word, brackets) = term.name.split_at(term.name.find('(').unwrap_or(term.name.len()));
        term.name = format!("{}{brackets}", self.spellings.get(word).map_or(word, String::as_str));
        term.args.iter_mut().for_each(|arg| self.respell(arg));
    }
}

/// Makes the last step's moves, as the referee has them.
fn follow(game_match: &mut Match, player: &mut dyn Player, texts: &[&str]) -> Result<(), MatchError> {
    let view = game_match.referee_view();
    let step = view.step();
    let moves = view.waiting().into_iter().zip(texts).map(|(role, text)| view.read_move(role, text));
    game_match.play_step(&moves.collect::<Result<Vec<_>, _>>()?)?;
    for records in game_match.referee_view().steps_from(step) {
        player.observe(&records.iter().map(|record| (record.role, record.action)).collect::<Vec<_>>());
    }
    Ok(())
}
