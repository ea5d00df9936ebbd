//! Value iteration, for games in which chance can send play round in a circle.
//!
//! It runs twice: once counting endless play as the first player's worst ending, and once as its best. The true value
//! lies between the two, so where they meet it does not depend on what endless play is worth.

use std::time::Instant;

use anygame_engine::{Game, for_each_component};

use super::{ROOT, Retrograde};
use crate::solve::decision::{Decision, Value};
use crate::solve::unsolved::Unsolved;

/// As shares of the range of the goals: the change at which sweeps stop, and the gap that counts as none.
const SETTLED: f64 = 1e-13;
const AGREED: f64 = 1e-8;

impl Retrograde {
    /// Solves the positions that working back from the endings has left open.
    pub(super) fn iterate_values(&mut self, game: &Game, deadline: Instant) -> Result<(), Unsolved> {
        let players: Vec<_> = game.player_roles().iter().map(|role| role.index()).collect();
        let endings: Vec<_> = (0..self.positions.len())
            .filter(|&id| self.positions[id].links.is_empty())
            .filter_map(|id| self.value(id))
            .collect();
        let sum = |value: &Value| players.iter().map(|&role| value.goals[role]).sum::<f64>();
        let first = players.first().copied().unwrap_or(0);
        let by_goal = |a: &&&Value, b: &&&Value| a.goals[first].total_cmp(&b.goals[first]);
        let extremes = endings.iter().min_by(by_goal).zip(endings.iter().max_by(by_goal));
        let is_opposed =
            players.len() == 2 && endings.iter().all(|ending| (sum(ending) - sum(endings[0])).abs() < 1e-9);
        let (&worst, &best) =
            extremes.filter(|_| players.len() < 2 || is_opposed).ok_or(Unsolved::Repeats)?;
        let (worst, best) = (worst.clone(), best.clone());
        let range = (best.goals[first] - worst.goals[first]).max(1.0);

        let is_open = |id: &usize| self.value(*id).is_none();
        let mut components = Vec::new();
        for_each_component(
            self.positions.len(),
            [ROOT],
            |id| self.children(id).filter(is_open),
            |members| {
                components.push(members.to_vec());
            },
        );
        let sweep = Sweep { game, components: &components, role: first, settled: SETTLED * range, deadline };
        // A lone player gains nothing by playing for ever, so the lower value is the one that it can reach.
        let upper = if is_opposed { Some(self.iterate_from(&best, &sweep)?) } else { None };
        let lower = self.iterate_from(&worst, &sweep)?;
        if upper.is_some_and(|upper| upper - lower > AGREED * range) {
            Err(Unsolved::Repeats)
        } else {
            Ok(())
        }
    }

    /// Gauss-Seidel sweeps, a component at a time. Gives the role's goal at the root.
    fn iterate_from(&mut self, start: &Value, sweep: &Sweep<'_>) -> Result<f64, Unsolved> {
        let goal = |this: &Self, id: usize| this.value(id).map_or(0.0, |value| value.goals[sweep.role]);
        for members in sweep.components {
            for &id in members {
                self.positions[id].decision = Some(Decision { value: start.clone(), joint: 0 });
            }
            let mut change = f64::INFINITY;
            while change > sweep.settled {
                if Instant::now() > sweep.deadline {
                    return Err(Unsolved::OutOfTime);
                }
                change = 0.0;
                for &id in members {
                    let before = goal(self, id);
                    self.positions[id].decision = Some(self.decide(sweep.game, id)?);
                    change = change.max((goal(self, id) - before).abs());
                }
            }
        }
        Ok(goal(self, ROOT))
    }
}

struct Sweep<'a> {
    game: &'a Game,
    /// The open positions, each component after those that it leads to.
    components: &'a [Vec<usize>],
    /// The role whose goal is watched.
    role: usize,
    settled: f64,
    deadline: Instant,
}
