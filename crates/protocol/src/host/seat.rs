//! Our side of one match that someone else referees.

use std::collections::HashMap;
use std::time::{Duration, Instant, SystemTime};

use anygame_engine::{GameCache, Role};
use anygame_players::Player;
use anygame_referee::{Match, MatchError, Viewer};
use anygame_rules::{Dialect, Term, infix, parse_term, prefix};

use crate::host::request::{Form, Refusal, Start};

pub struct Seat {
    player: Box<dyn Player>,
    game_match: Match,
    role: Role,
    form: Form,
    pub play_clock: Duration,
    /// KIF's symbols as the referee spelt them, by their lower case.
    spellings: HashMap<String, String>,
    has_begun: bool,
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
        let cached = games.get_as(&start.rules, dialect);
        let game = cached.grounding()?;
        let name = parse_term(start.role, dialect).map(|term| infix(&term, dialect)).unwrap_or_default();
        let role =
            game.role_named(&name).or(game.role_named(&name.to_lowercase())).ok_or(Refusal::NoSuchRole)?;
        let seed = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64;
        player.start(game, role, seed, deadline).map_err(Refusal::Player)?;
        let words = start.rules.split(|c: char| c.is_whitespace() || c == '(' || c == ')').rev();
        Ok(Self {
            player,
            game_match: Match::new(game)?,
            role,
            form,
            play_clock: start.play_clock,
            spellings: words.map(|word| (word.to_lowercase(), word.to_owned())).collect(),
            has_begun: false,
        })
    }

    /// Makes the last step's moves, as the referee has them, and gives ours: nothing out of turn.
    pub fn play(&mut self, texts: &[&str], deadline: Instant) -> Result<String, Refusal> {
        let is_opening = !std::mem::replace(&mut self.has_begun, true) && matches!(texts, ["nil" | "[]"]);
        if !is_opening && !texts.is_empty() {
            self.follow(texts)?;
        }
        let view = self.game_match.view(Viewer::Seat(self.role));
        let legal = view.legal_moves(self.role);
        if legal.is_empty() {
            return Ok(if self.form == Form::Classic { "nil" } else { "" }.to_owned());
        }
        // Any legal move is better than none.
        let chosen = self.player.choose(view.state(), &legal, deadline).ok();
        let text = view.move_text(chosen.filter(|action| legal.contains(action)).unwrap_or(legal[0]));
        Ok(match parse_term(&text, Dialect::Kif) {
            Ok(mut term) if self.form == Form::Classic => {
                self.respell(&mut term);
                prefix(&term)
            }
            _ => text,
        })
    }

    fn follow(&mut self, texts: &[&str]) -> Result<(), MatchError> {
        let view = self.game_match.view(Viewer::Seat(self.role));
        let step = view.step();
        let moves = view.waiting().iter().zip(texts).map(|(&role, text)| view.read_move(role, text));
        let moves = moves.collect::<Result<Vec<_>, _>>()?;
        self.game_match.play_step(&moves)?;
        for records in self.game_match.view(Viewer::Seat(self.role)).steps_from(step) {
            self.player
                .observe(&records.iter().map(|record| (record.role, record.action)).collect::<Vec<_>>());
        }
        Ok(())
    }

    fn respell(&self, term: &mut Term) {
        let (word, brackets) = term.name.split_at(term.name.find('(').unwrap_or(term.name.len()));
        term.name = format!("{}{brackets}", self.spellings.get(word).map_or(word, String::as_str));
        term.args.iter_mut().for_each(|arg| self.respell(arg));
    }
}
