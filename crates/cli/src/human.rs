//! A person at the terminal. Prompts go to standard error, so that `--json` stays clean.

use std::io::BufRead;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anygame_board::{Board, MoveNames};
use anygame_engine::{Game, Machine, Move, Observation, Role, State};
use anygame_players::{Analyst, Limits, Model, Player, PlayerError};
use anygame_referee::analysis::{analyse, analyse_unseen};
use anygame_referee::driver::{PlayerLeft, TakeBackWanted};
use anygame_referee::notation::read_move_among;
use anygame_referee::viewpoint::observation_facts;

use super::board::{drawn, listed};
use super::output::{labelled, say};

const HINT_TIME: Duration = Duration::from_secs(1);
const HINT_MEMORY: usize = 256 << 20;
const HELP: &str = "Type a move by its name, as it is listed, or by its term. Or type:
  hint   to hear what the computer would play
  undo   to take back your last move, and all after it
  board  to see the position and the moves again
  facts  to see the position and the moves as the rules have them
  quit   to leave the match unfinished
";

struct Seat {
    machine: Machine,
    role: Role,
    /// All that it has learnt, if the game hides information.
    observations: Vec<Observation>,
    /// What it has heard since it was last asked, as text.
    news: String,
    /// The state in which it last asked to take a move back.
    undone_from: Option<State>,
}

pub struct Human {
    board: Arc<Board>,
    /// For hints.
    model: Option<Arc<Model>>,
    /// A player elsewhere cannot be told of a take-back.
    has_remote_rival: bool,
    seat: Option<Seat>,
}

/// What a person is asked.
struct Question<'a> {
    /// `None` if the game hides it.
    state: Option<&'a State>,
    /// Those that the role knows.
    facts: Vec<String>,
    legal: &'a [Move],
    terms: Vec<String>,
    names: MoveNames,
}

impl Question<'_> {
    /// Numbers would be taken for names that are numbers.
    fn is_numbered(&self) -> bool {
        self.names.all().iter().all(|name| name.parse::<usize>().is_err())
    }

    fn situation(&self, board: &Board) -> String {
        let picture = Some(drawn(board, &self.facts)).filter(|text| !text.is_empty());
        let names = listed(self.names.all());
        let numbered = (1..).zip(&names).map(|(number, name)| format!("{number}:{name}"));
        let moves = if self.is_numbered() { labelled("moves", numbered) } else { labelled("moves", &names) };
        let label = if self.state.is_some() { "state" } else { "sees" };
        picture.unwrap_or_else(|| labelled(label, &self.facts)) + &moves
    }
}

impl Seat {
    fn facts_in(&mut self, observation: usize) -> Vec<String> {
        self.observations
            .get(observation)
            .map(|seen| observation_facts(&mut self.machine, seen))
            .unwrap_or_default()
    }

    fn hint(&self, question: &Question<'_>, model: Option<&Model>) -> Result<String, PlayerError> {
        let game = &self.machine.game().fastest_by(Instant::now() + HINT_TIME);
        let stop_at = Instant::now() + HINT_TIME;
        let report = match question.state {
            Some(state) => analyse(
                &mut Analyst::new(game, HINT_MEMORY).guided_by(model),
                self.machine.game(),
                state,
                stop_at,
            )?,
            None => analyse_unseen(
                game,
                self.role,
                &self.observations,
                Limits::until(stop_at, None),
                HINT_MEMORY,
            )?,
        };
        let best = report
            .into_iter()
            .flat_map(|report| report.moves)
            .find(|each| each.role == game.role_name(self.role));
        let advice = best.and_then(|best| {
            let name = &question.names.all()[question.terms.iter().position(|term| *term == best.action)?];
            Some(format!(
                "Try {name}: it {} {:.0} points.",
                if best.proved { "is sure of" } else { "expects" },
                best.value?
            ))
        });
        Ok(advice.unwrap_or_else(|| "The computer has no advice here.".to_owned()))
    }

    /// An error is the reason to give the person.
    fn read(&mut self, question: &Question<'_>, typed: &str) -> Result<Move, String> {
        let number = typed.parse::<usize>().ok().filter(|_| question.is_numbered());
        let numbered = number.and_then(|number| question.legal.get(number.wrapping_sub(1)));
        match (
            read_move_among(&mut self.machine, question.legal, self.role, typed),
            question.names.find(typed),
            numbered,
        ) {
            (Ok(action), ..) | (_, _, Some(&action)) => Ok(action),
            (_, Ok(place), _) => Ok(question.legal[place]),
            (Err(error), ..) if typed.contains('(') => Err(error.to_string()),
            (_, Err(reason), _) => Err(question.names.refusal(typed, &reason)),
        }
    }
}

impl Human {
    pub fn new(board: Arc<Board>, model: Option<Arc<Model>>, has_remote_rival: bool) -> Self {
        Self { board, model, has_remote_rival, seat: None }
    }

    fn ask(&mut self, state: Option<&State>, legal: &[Move]) -> Result<Move, PlayerError> {
        let seat = self.seat.as_mut().ok_or("the match has not started")?;
        // In KIF a role without a choice only marks time.
        if legal.len() == 1 && seat.machine.game().seat_count() > 1 {
            return Ok(legal[0]);
        }
        let facts = match state {
            Some(state) => seat.machine.facts(state),
            None => seat.facts_in(seat.observations.len().saturating_sub(1)),
        };
        let terms: Vec<_> = legal.iter().map(|&action| seat.machine.move_text(action)).collect();
        let question = Question { state, names: self.board.names(&facts, &terms), facts, legal, terms };
        match seat.undone_from.take() {
            Some(same) if Some(&same) == state => say("You have no move to take back.\n"),
            _ => say(&format!("\n{}{}", std::mem::take(&mut seat.news), question.situation(&self.board))),
        }
        loop {
            say(&format!("{}'s move, or help: ", seat.machine.game().role_name(seat.role)));
            let mut line = Vec::new();
            if std::io::stdin().lock().read_until(b'\n', &mut line).unwrap_or(0) == 0 {
                return Err(PlayerLeft.into());
            }
            let line = String::from_utf8_lossy(&line);
            let refusal = match seat.read(&question, line.trim()) {
                Ok(action) => return Ok(action),
                Err(refusal) => refusal,
            };
            let answer = match &*line.trim().to_lowercase() {
                "" => continue,
                "quit" => return Err(PlayerLeft.into()),
                "help" | "?" => HELP.to_owned(),
                "hint" => seat.hint(&question, self.model.as_deref())?,
                "board" => question.situation(&self.board),
                "facts" => labelled("state", &question.facts) + &labelled("legal", &question.terms),
                "undo" if state.is_none() => {
                    "Moves cannot be taken back in a game with hidden information.".to_owned()
                }
                "undo" if self.has_remote_rival => {
                    "Moves cannot be taken back against an outside player.".to_owned()
                }
                "undo" => {
                    seat.undone_from = state.cloned();
                    return Err(TakeBackWanted.into());
                }
                _ => refusal,
            };
            say(&format!("{}\n", answer.trim_end()));
        }
    }
}

impl Player for Human {
    fn start(&mut self, game: &Game, role: Role, _: u64, _: Instant) -> Result<(), PlayerError> {
        let machine = game.machine();
        self.seat =
            Some(Seat { machine, role, observations: Vec::new(), news: String::new(), undone_from: None });
        Ok(())
    }

    fn choose(&mut self, state: &State, legal: &[Move], _: Instant) -> Result<Move, PlayerError> {
        self.ask(Some(state), legal)
    }

    fn plays_hidden(&self) -> bool {
        true
    }

    fn perceive(&mut self, observation: &Observation) {
        let Some(seat) = &mut self.seat else { return };
        let last_mover =
            seat.observations.last().and_then(|before| before.mover).filter(|&other| other != seat.role);
        seat.observations.push(observation.clone());
        let now = seat.observations.len() - 1;
        if let Some(mover) = last_mover {
            let (before, after) = (seat.facts_in(now - 1), seat.facts_in(now));
            // The person was not asked in that position, and the next no longer shows these.
            let passing: Vec<_> =
                before.iter().filter(|fact| !after.contains(fact) && !fact.starts_with("control(")).collect();
            seat.news.extend((!passing.is_empty()).then(|| labelled("saw", passing)));
            let action = observation.action.map(|action| seat.machine.move_text(action));
            let name = action.map_or("a hidden move".to_owned(), |action| {
                self.board.name(&action, || before, Vec::new, || after)
            });
            seat.news +=
                &labelled("hears", [format!("{} plays {name}", seat.machine.game().role_name(mover))]);
        } else if observation.mover.is_none() && !observation.percepts.is_empty() {
            // In KIF percepts are events, which the next step does not repeat.
            let percepts = seat.facts_in(now);
            seat.news += &labelled("learns", percepts);
        }
    }

    fn choose_unseen(&mut self, legal: &[Move], _: Instant) -> Result<Move, PlayerError> {
        self.ask(None, legal)
    }

    fn is_timed(&self) -> bool {
        false
    }
}
