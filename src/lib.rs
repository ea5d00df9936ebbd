//! Loads a game from its rules, in Epilog or KIF, and plays, solves and checks it.
//!
//! ```
//! use anygame::{Game, Match, Rules};
//!
//! // Take one or two of four stones; whoever takes the last wins.
//! let rules = Rules::parse(
//!     "role(ann) role(bob) other(ann,bob) other(bob,ann)
//!      init(stones(4)) init(control(ann))
//!      legal(take(N)) :- member(N,[1,2]) & stones(S) & leq(N,S)
//!      take(N) :: stones(S) & minus(S,N,T) ==> ~stones(S) & stones(T)
//!      take(N) :: control(R) & other(R,Q) ==> ~control(R) & control(Q)
//!      terminal :- stones(0)
//!      goal(R,100) :- terminal & other(R,Q) & control(Q)",
//! )?;
//! let game = Game::new(&rules)?;
//! let mut machine = game.machine();
//! let mut record = Match::new(&game)?;
//! while !record.is_over() {
//!     let mut moves = Vec::new();
//!     for role in game.roles() {
//!         moves.extend(machine.legal_moves(record.state(), role)?.pop());
//!     }
//!     assert_eq!(machine.move_text(moves[0]), "take(2)");
//!     record.play(&moves)?;
//! }
//! assert_eq!(record.goals(), [0.0, 100.0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Load a game | [`Rules`] and [`Game`] |
//! | Ask about a position, read a move, save a state or run playouts | [`Machine`] |
//! | Referee a match, and see its players' errors | [`Match`] and [`PlayerFault`] |
//! | Play | [`BuiltInPlayer`], or your own [`Player`] |
//! | Play with dice or hidden cards | [`Machine::odds`], [`Observation`] and [`Player::plays_hidden`] |
//! | Prove a position's value | [`solve`] |
//! | Find the faults in a rulesheet | [`check`] |
//!
//! A [`State`] or a [`Move`] belongs to the [`Game`] that made it, and to that game's clones. Another
//! game refuses it with an error, or panics where its docs say so.
//!
//! The default feature, `cli`, builds the `anygame` command. With `default-features = false` the
//! library is the same, and needs no web server, SQLite or NATS. The `anygame-*` crates behind it
//! are no interface.

#![warn(missing_docs)]

mod check;
mod diagnostic;
mod game;
mod handles;
mod machine;
mod observation;
mod player;
mod referee;
mod rules;
mod saved_state;
mod solve;

pub use check::{CheckReport, Finding, check};
pub use diagnostic::{Diagnostic, Severity};
pub use game::Game;
pub use handles::{Move, Role, State};
pub use machine::{Machine, Playouts};
pub use observation::Observation;
pub use player::{BuiltInPlayer, Player, PlayerError, UnknownPlayer};
pub use referee::{FaultKind, Match, MatchError, PlayerFault};
pub use rules::Rules;
pub use solve::{Solution, solve};
