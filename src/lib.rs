//! Loads a game from its rules, in Epilog or KIF, and plays it.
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
//! let (mut machine, mut record) = (game.machine(), Match::new(&game)?);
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
//! What this page documents is the whole interface. The `anygame-*` crates behind it are not one,
//! and nor is anything hidden from these docs.

pub use anygame_arena::{Match, MatchError};
pub use anygame_engine::{Game, Machine, Move, Role, State};
pub use anygame_players::{Player, PlayerError};
pub use anygame_rules::{Diagnostic, Rules, Severity};
