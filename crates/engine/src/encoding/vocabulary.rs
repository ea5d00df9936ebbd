//! The facts, moves and percepts that get numbers: all that the grounder found possible, or without a circuit those
//! that the rules declare and that some seeded random matches show.

use std::time::{Duration, Instant};

use anygame_rules::{Diagnostic, Span, Term};
use rand_core::SeedableRng;
use rustc_hash::FxHashSet;

use crate::circuit::Circuit;
use crate::game::Game;
use crate::ground::natural_order;
use crate::interpreter::Probe;
use crate::machine::{MAX_STEPS, Machine};
use crate::question::Question;
use crate::random::Random;
use crate::terms::{TermId, Terms};

// Limits on work rather than time, so that every machine finds the same.
const MAX_MATCHES: usize = 200;
const MAX_WORK: u64 = 20_000_000;
const MAX_SAMPLED_STEPS: usize = 2 * MAX_STEPS;
/// Of each kind. Past this, the first in their order are kept.
const MAX_TERMS: usize = 100_000;
/// The interpreter's own limit on work ends an endless declaration long before.
const PATIENCE: Duration = Duration::from_secs(3600);

pub struct Vocabulary {
    pub facts: Vec<TermId>,
    pub player_moves: Vec<TermId>,
    /// Those that no player has.
    pub chance_moves: Vec<TermId>,
    pub percepts: Vec<TermId>,
    pub is_complete: bool,
    /// A view in which all of them are readable.
    pub terms: Terms,
}

#[derive(Default)]
struct Found {
    facts: FxHashSet<TermId>,
    player_moves: FxHashSet<TermId>,
    chance_moves: FxHashSet<TermId>,
    percepts: FxHashSet<TermId>,
}

/// The question that gives percepts. In Epilog the other only says who hears a move.
fn percept_question(game: &Game) -> Question {
    if game.definition.is_epilog() { Question::Shown } else { Question::Told }
}

impl Vocabulary {
    pub fn of(game: &Game) -> Self {
        let circuit = game.circuit.as_deref();
        let question = percept_question(game);
        let lacks_percepts =
            game.definition.answers(question) && circuit.is_none_or(|circuit| !circuit.can_answer(question));
        let mut machine = game.machine();
        let mut found = Found::default();
        if circuit.is_none() || lacks_percepts {
            // A fault of the rules is reported when play meets it; here it only ends the sampling.
            let _ = found.sample(&mut machine);
        }
        match circuit {
            Some(circuit) => found.take_from(circuit, game),
            None => found.take_declared(&mut machine),
        }
        found.chance_moves.retain(|action| !found.player_moves.contains(action));
        let terms = machine.all_terms();
        let sorted = |set: FxHashSet<TermId>| {
            let mut list = Vec::from_iter(set);
            list.sort_by(|&a, &b| natural_order(a, b, &terms));
            list.truncate(if circuit.is_some() { usize::MAX } else { MAX_TERMS });
            list
        };
        Self {
            facts: circuit.map_or_else(|| sorted(found.facts), |circuit| circuit.facts.clone()),
            player_moves: sorted(found.player_moves),
            chance_moves: sorted(found.chance_moves),
            percepts: sorted(found.percepts),
            is_complete: !lacks_percepts
                && circuit.is_some_and(|circuit| circuit.within_bounds == circuit.facts.len()),
            terms,
        }
    }
}

impl Found {
    fn take_from(&mut self, circuit: &Circuit, game: &Game) {
        self.chance_moves.extend(&circuit.chance_moves);
        let only_of_chance: FxHashSet<_> = circuit.chance_moves.iter().collect();
        let moves = circuit.phases.iter().flat_map(|phase| &phase.seats).flat_map(|seat| &seat.moves);
        self.player_moves.extend(moves.filter(|action| !only_of_chance.contains(action)));
        self.percepts.extend(circuit.answers[percept_question(game) as usize].iter().map(|&(_, id)| id));
    }

    fn take_declared(&mut self, machine: &mut Machine) {
        let game = machine.game().clone();
        let variable = |name: &str| Term::variable(name, Span::default());
        let is_epilog = game.definition.is_epilog();
        let question = |name: &str, args: Vec<Term>| {
            let goal = Term::compound(name, args, Span::default());
            (goal.clone(), vec![goal])
        };
        let of_moves = match is_epilog {
            true => question("action", vec![variable("X")]),
            false => question("input", vec![variable("R"), variable("X")]),
        };
        let mut answers = |question| {
            let probe = Probe::new(&game, &[question], Instant::now() + PATIENCE);
            let answers = probe.and_then(|mut probe| probe.answers(0)).unwrap_or_default();
            let last = |answer: Term| Some((machine.move_with(answer.args.last()?)?.0, answer));
            answers.into_iter().filter_map(last).collect::<Vec<_>>()
        };
        self.facts.extend(answers(question("base", vec![variable("X")])).into_iter().map(|(fact, _)| fact));
        for (action, answer) in answers(of_moves) {
            let is_of_chance = match is_epilog {
                true => self.chance_moves.contains(&action),
                false => answer.args[0].name == crate::CHANCE,
            };
            if is_of_chance { &mut self.chance_moves } else { &mut self.player_moves }.insert(action);
        }
    }

    fn sample(&mut self, machine: &mut Machine) -> Result<(), Diagnostic> {
        let game = machine.game().clone();
        let mut random = Random::seed_from_u64(0);
        let mut steps = 0;
        for number in 0..MAX_MATCHES {
            if game.random_call().is_some() {
                machine.set_salt(2 * number as u64 + 1);
            }
            let mut state = machine.initial_state();
            for _ in 0..MAX_STEPS {
                self.facts.extend(machine.fact_ids(&state));
                let turn = machine.turn(&state)?;
                for (role, moves) in turn.seats() {
                    let known =
                        if game.is_chance(role) { &mut self.chance_moves } else { &mut self.player_moves };
                    known.extend(moves.iter().map(|action| action.0));
                }
                let moves = machine.random_joint(&state, &turn, &mut random)?;
                if game.definition.is_epilog() || turn.ending.is_none() {
                    machine.ask_all(percept_question(&game), &[(&state, &moves)], |_, _, percept, _| {
                        self.percepts.insert(percept);
                    })?;
                }
                steps += 1;
                if steps > MAX_SAMPLED_STEPS || machine.work() > MAX_WORK {
                    return Ok(());
                } else if turn.ending.is_some() {
                    break;
                }
                state = machine.advance(&state, &moves)?;
            }
        }
        Ok(())
    }
}
