//! A match with hidden information as a page shows it to one viewer. All of it is made from that viewer's observations.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use anygame_engine::{Game, Machine, Observation, Role};
use anygame_players::{Belief, Limits};
use anygame_rules::Dialect;

use crate::by_role::{ByRole, by_role};
use crate::position::{Position, Viewpoint};
use crate::view::View;

/// For working out which facts are certain. Past this it goes by a smaller sample.
const PATIENCE: Duration = Duration::from_secs(2);

/// What a role can deduce of the state.
#[derive(Clone)]
struct Certainty {
    facts: Vec<String>,
    is_exact: bool,
}

/// Keeps what the roles of one match have deduced, so that each step is worked out once.
#[derive(Default)]
pub struct Deductions {
    /// Each with the number of observations that it has had.
    beliefs: HashMap<Role, (Belief, usize)>,
    /// By role and step.
    known: HashMap<(Role, usize), Certainty>,
}

impl Deductions {
    /// The position after `step` steps, which have been played, as the viewer knew it then.
    pub fn position(&mut self, view: View<'_>, step: usize) -> Position {
        let game = view.game();
        let mut observations = view.observations_from(0);
        observations.truncate(step + 1);
        let last = observations.last().cloned().unwrap_or_default();
        let Certainty { facts, is_exact } = match view.role() {
            _ if game.rules().dialect() == Dialect::Epilog => {
                Certainty { facts: perceived_state(view, &last), is_exact: true }
            }
            Some(role) => self.certainty(game, role, &observations),
            None if step == 0 => Certainty { facts: game.machine().initial_facts(), is_exact: true },
            None => Certainty { facts: game.rigid_facts(), is_exact: true },
        };
        let legal = last.legal.filter(|moves| !moves.is_empty());
        let legal = legal.map(|moves| moves.into_iter().map(|action| view.move_text(action)).collect());
        Position {
            step,
            state: facts,
            over: last.is_over,
            goals: None,
            legal: by_role(game, view.role().zip(legal)),
            viewpoint: Some(Viewpoint {
                role: view.role().map(|role| game.role_name(role)),
                percepts: view.percept_texts(&last.percepts),
                exact: is_exact,
            }),
        }
    }

    /// The facts that hold in every state that fits the observations.
    fn certainty(&mut self, game: &Game, role: Role, observations: &[Observation]) -> Certainty {
        if let Some(known) = self.known.get(&(role, observations.len())) {
            return known.clone();
        }
        let reusable = self.beliefs.remove(&role).filter(|&(_, count)| count <= observations.len());
        let (mut belief, count) = reusable.unwrap_or_else(|| (Belief::new(game, role, 0), 0));
        observations[count..].iter().for_each(|observation| belief.perceive(observation));
        let now = Instant::now();
        // A fault in a world that is only imagined must not keep a person from the real one.
        if belief.catch_up(Limits::until(now + PATIENCE, None), now + 2 * PATIENCE).is_err() {
            let certainty = Certainty { facts: game.rigid_facts(), is_exact: false };
            self.known.insert((role, observations.len()), certainty.clone());
            return certainty;
        }
        let mut machine = game.machine();
        let common = belief.states().map(|state| machine.facts(state)).reduce(|mut common, facts| {
            common.retain(|fact| facts.binary_search(fact).is_ok());
            common
        });
        let certainty = Certainty { facts: common.unwrap_or_default(), is_exact: belief.is_exact() };
        self.beliefs.insert(role, (belief, observations.len()));
        self.known.insert((role, observations.len()), certainty.clone());
        certainty
    }
}

/// An observation as facts: its percepts, and in Epilog who has control.
pub fn perceived_state(view: View<'_>, observation: &Observation) -> Vec<String> {
    observation_facts(&mut view.history.machine.lock(), observation)
}

/// The same for a player, which has no view.
pub fn observation_facts(machine: &mut Machine, observation: &Observation) -> Vec<String> {
    let mut facts: Vec<_> =
        observation.percepts.iter().map(|&percept| machine.percept_text(percept)).collect();
    let control = observation.mover.map(|role| format!("control({})", machine.game().role_name(role)));
    facts.extend(control.filter(|fact| !facts.contains(fact)));
    facts
}

/// For each step, the moves that the viewer knows of.
pub fn known_moves(view: View<'_>) -> Vec<ByRole<String>> {
    let step = |pair: &[Observation]| {
        let known = pair[0].mover.or(view.role()).zip(pair[1].action);
        by_role(view.game(), known.map(|(role, action)| (role, view.move_text(action))))
    };
    view.observations_from(0).windows(2).map(step).collect()
}

/// The viewer's percepts at the opening and after each step.
pub fn perceived(view: View<'_>) -> Vec<Vec<String>> {
    view.observations_from(0).iter().map(|observation| view.percept_texts(&observation.percepts)).collect()
}
