//! What a PLAY or STOP message says after the match's id, in each protocol.

use anygame_engine::{Game, Machine, Move, Observation, Role};
use anygame_rules::{Dialect, parse_term, prefix};

use crate::remote::channel::Gdl2;

/// A game that hides nothing gains this rule when it goes to a player that speaks only GDL-II.
pub const SHOW_ALL_MOVES: &str = "(<= (sees ?role (did ?mover ?move)) (role ?role) (does ?mover ?move))";

/// A term of a trace, in KIF.
pub fn to_kif(text: &str) -> String {
    parse_term(text, Dialect::Kif).map_or_else(|_| text.to_owned(), |term| prefix(&term))
}

pub struct News {
    role: Role,
    /// `None` in Epilog, and for classic GDL.
    gdl2: Option<Gdl2>,
    /// The steps that have been played.
    step: usize,
    has_perceived: bool,
    pub args: Vec<String>,
}

impl News {
    /// Those of the first message. `wanted` is the form that the player's address names.
    pub fn new(game: &Game, role: Role, wanted: Option<Gdl2>) -> Self {
        let is_kif = game.rules().dialect() == Dialect::Kif;
        let gdl2 = wanted.or(game.is_hidden().then_some(Gdl2::Later)).filter(|_| is_kif);
        let args: &[&str] = match gdl2 {
            Some(Gdl2::Later) => &["0", "NIL", "NIL"],
            _ if is_kif => &["NIL"],
            _ => &["nil"],
        };
        Self {
            role,
            gdl2,
            step: 0,
            has_perceived: false,
            args: args.iter().map(|&arg| arg.to_owned()).collect(),
        }
    }

    pub fn is_gdl2(&self) -> bool {
        self.gdl2.is_some()
    }

    pub fn observe(&mut self, machine: &mut Machine, moves: &[(Role, Move)]) {
        self.step += 1;
        let game = machine.game().clone();
        let texts = moves.iter().map(|&(role, action)| (role, machine.move_text(action)));
        if game.rules().dialect() != Dialect::Kif {
            self.args = texts.map(|(_, text)| text).collect();
            return;
        }
        let texts: Vec<_> = texts.map(|(role, text)| (role, to_kif(&text))).collect();
        let did = |(role, text): &(Role, String)| format!("(did {} {text})", to_kif(&game.role_name(*role)));
        match self.gdl2 {
            Some(form) => self.tell_gdl2(form, &texts[self.role.index()].1, texts.iter().map(did)),
            None => self.args = vec![list(texts.into_iter().map(|(_, text)| text))],
        }
    }

    pub fn perceive(&mut self, machine: &mut Machine, observation: &Observation) {
        self.step += usize::from(std::mem::replace(&mut self.has_perceived, true));
        let action = observation.action.map(|action| machine.move_text(action));
        let percepts: Vec<_> =
            observation.percepts.iter().map(|&percept| machine.percept_text(percept)).collect();
        match (self.gdl2, action) {
            (Some(form), Some(action)) => {
                self.tell_gdl2(form, &to_kif(&action), percepts.iter().map(|text| to_kif(text)))
            }
            (Some(_), None) => {}
            (None, action) => {
                let legal: Vec<_> =
                    observation.legal.iter().flatten().map(|&action| machine.move_text(action)).collect();
                let mover = observation.mover.map(|role| machine.game().role_name(role));
                let [action, mover] = [action, mover].map(|text| text.unwrap_or("nil".to_owned()));
                let [percepts, legal] = [percepts, legal].map(|texts| format!("[{}]", texts.join(",")));
                self.args = vec![self.step.to_string(), action, percepts, mover, legal];
            }
        }
    }

    fn tell_gdl2(&mut self, form: Gdl2, own_move: &str, percepts: impl Iterator<Item = String>) {
        self.args = match form {
            Gdl2::Later => vec![self.step.to_string(), own_move.to_owned(), list(percepts)],
            Gdl2::Of2011 => vec![list(percepts)],
        };
    }
}

fn list(texts: impl Iterator<Item = String>) -> String {
    format!("({})", texts.collect::<Vec<_>>().join(" "))
}
