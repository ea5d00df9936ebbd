//! Value iteration, for games in which chance can send play round in a circle.
//!
//! It runs twice: once counting endless play as bad for the first player, and once as good. The true value lies
//! between the two, so where they meet it does not depend on what endless play is worth.

use anygame_engine::{Game, for_each_component};

use super::{ROOT, Retrograde};
use crate::limits::Limits;
use crate::solve::decision::{Decision, Value};
use crate::solve::unsolved::Unsolved;

/// As shares of the range of the goals: the change at which sweeps stop, and the gap that counts as none.
const SETTLED: f64 = 1e-13;
const AGREED: f64 = 1e-8;

impl Retrograde {
    /// Solves the positions that working back from the endings has left open.
    pub(super) fn iterate_values(&mut self, game: &Game, limits: Limits<'_>) -> Result<(), Unsolved> {
        let players: Vec<_> = game.player_roles().iter().map(|role| role.index()).collect();
        let endings: Vec<_> = (0..self.positions.len())
            .filter(|&id| self.positions[id].links.is_empty())
            .filter_map(|id| self.value(id))
            .collect();
        let sum = |value: &Value| players.iter().map(|&role| value.goals[role]).sum::<f64>();
        let first = players.first().copied().unwrap_or(0);
        let is_opposed =
            players.len() == 2 && endings.iter().all(|ending| (sum(ending) - sum(endings[0])).abs() < 1e-9);
        let &ending = endings.first().filter(|_| players.len() < 2 || is_opposed).ok_or(Unsolved::Repeats)?;
        let goals = || endings.iter().map(|ending| ending.goals[first]);
        let (worst, best) =
            (goals().fold(f64::INFINITY, f64::min), goals().fold(f64::NEG_INFINITY, f64::max));
        let range = (best - worst).max(1.0);

        // Endless play may be better or worse than every ending, as far as the rules allow such a goal.
        let ceiling =
            |role: usize| game.roles().nth(role).map_or(f64::INFINITY, |role| game.goal_ceiling(role));
        let (low, high) = match players[..] {
            [_, second] => {
                let low = (worst - range).max(sum(ending) - ceiling(second));
                (low, (best + range).min(ceiling(first)).max(low + 1.0))
            }
            // A lone player who plays for ever keeps no more than it has.
            _ => (worst - range, worst.max(self.highest_open_goal(game, first, limits)?)),
        };
        let [low, high] = [low, high].map(|goal| {
            let mut value = ending.clone();
            players
                .iter()
                .for_each(|&role| value.goals[role] = if role == first { goal } else { sum(ending) - goal });
            value
        });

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
        let sweep = Sweep { game, components: &components, role: first, settled: SETTLED * range, limits };
        let upper = self.iterate_from(&high, &sweep)?;
        let lower = self.iterate_from(&low, &sweep)?;
        if upper - lower > AGREED * range { Err(Unsolved::Repeats) } else { Ok(()) }
    }

    /// The most that a role's goal stands at in a position without a value.
    fn highest_open_goal(&self, game: &Game, role: usize, limits: Limits<'_>) -> Result<f64, Unsolved> {
        let mut machine = game.machine();
        machine.set_deadline(Some(limits.stop_at));
        let mut open = (0..self.positions.len()).filter(|&id| self.value(id).is_none());
        open.try_fold(f64::NEG_INFINITY, |highest, id| Ok(highest.max(machine.goals(&self.state(id))?[role])))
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
                if sweep.limits.is_out_of_time() {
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
    limits: Limits<'a>,
}
