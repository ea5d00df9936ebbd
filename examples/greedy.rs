//! A player that takes the move with the best goal one step ahead, and a match between two of them.

use std::time::{Duration, Instant};

use anygame::{Game, Machine, Match, Move, Player, PlayerError, Role, Rules, State};

#[derive(Default)]
struct Greedy(Option<(Machine, Role)>);

impl Player for Greedy {
    fn start(&mut self, game: &Game, role: Role, _seed: u64, _deadline: Instant) -> Result<(), PlayerError> {
        self.0 = Some((game.machine(), role));
        Ok(())
    }

    fn choose(&mut self, state: &State, legal: &[Move], _deadline: Instant) -> Result<Move, PlayerError> {
        let (machine, role) = self.0.as_mut().ok_or("the match has not started")?;
        let mut best = (f64::NEG_INFINITY, legal[0]);
        for &action in legal {
            // In KIF a step needs every role's move, so there this gives `None`.
            let Some(next) = machine.play(state, &[action])? else { continue };
            let goal = machine.goals(&next)?[role.index()];
            if goal > best.0 {
                best = (goal, action);
            }
        }
        Ok(best.1)
    }
}

fn play() -> Result<Vec<f64>, PlayerError> {
    let game = Game::new(&Rules::parse(include_str!("../games/tictactoe/rules.hrf"))?)?;
    let (mut record, clock) = (Match::new(&game)?, Duration::from_secs(10));
    record.run(&mut [&mut Greedy::default(), &mut Greedy::default()], clock, clock, 1)?;
    Ok(record.goals().to_vec())
}

fn main() -> Result<(), PlayerError> {
    println!("the goals are {:?}", play()?);
    Ok(())
}

#[test]
fn the_first_player_completes_a_line() {
    assert_eq!(play().unwrap(), [100.0, 0.0]);
}
