//! What a match's log adds up to: its states, its steps, and the moves of the step under way.

use anygame_engine::{Ending as PositionEnding, Game, JointMove, MAX_STEPS, Machine, Role, State, Turn};
use anygame_rules::Diagnostic;
use parking_lot::Mutex;

use crate::log::{End, Ending, FaultRecord, GameFault, MoveRecord};

/// With its goals, even before the end.
pub fn scored_turn(machine: &mut Machine, state: &State) -> Result<Turn, Diagnostic> {
    let mut turn = Turn::default();
    machine.inspect_all(&[state], std::slice::from_mut(&mut turn), true)?;
    Ok(turn)
}

pub struct History {
    pub game: Game,
    /// Scratch space, which even looking at a match needs.
    pub machine: Mutex<Machine>,
    /// One more than there are steps.
    pub states: Vec<State>,
    /// Step by step, each in the order of the roles. Those of the step under way come last.
    pub moves: Vec<MoveRecord>,
    /// Where the moves of the step under way begin.
    played: usize,
    /// That of the last state.
    pub turn: Turn,
    /// Scratch space, so that a step which fails leaves `turn` as it was.
    next_turn: Turn,
    /// Whether goals are worked out before the end, so that no position is reached which cannot be shown.
    pub has_running_goals: bool,
    pub faults: Vec<FaultRecord>,
    pub end: Option<End>,
}

impl History {
    pub fn new(game: &Game) -> Result<Self, Diagnostic> {
        let mut machine = game.machine();
        let state = game.initial_state();
        Ok(Self {
            game: game.clone(),
            turn: scored_turn(&mut machine, &state)?,
            next_turn: Turn::default(),
            has_running_goals: true,
            machine: Mutex::new(machine),
            states: vec![state],
            moves: Vec::new(),
            played: 0,
            faults: Vec::new(),
            end: None,
        })
    }

    pub fn step(&self) -> usize {
        self.states.len() - 1
    }

    pub fn state(&self) -> &State {
        &self.states[self.step()]
    }

    /// The moves of the steps that are complete.
    pub fn played(&self) -> &[MoveRecord] {
        &self.moves[..self.played]
    }

    pub fn pending(&self) -> &[MoveRecord] {
        &self.moves[self.played..]
    }

    pub fn has_moved(&self, role: Role) -> bool {
        self.pending().iter().any(|record| record.role == role)
    }

    /// The error of this role's in the step under way, if it has made one.
    pub fn pending_fault(&self, role: Role) -> Option<&FaultRecord> {
        let present = self.faults.iter().rev().take_while(|record| record.step == Some(self.step()));
        present.into_iter().find(|record| record.role == role)
    }

    /// Plays the pending moves, which are one for each role that acts.
    pub fn advance(&mut self) -> Result<(), Diagnostic> {
        self.moves[self.played..].sort_by_key(|record| record.role);
        let moves: JointMove = self.pending().iter().map(|record| record.action).collect();
        let wants_goals = self.has_running_goals || self.step() + 1 >= MAX_STEPS;
        let machine = self.machine.get_mut();
        let next = machine.advance(&self.states[self.states.len() - 1], &moves)?;
        machine.inspect_all(&[&next], std::slice::from_mut(&mut self.next_turn), wants_goals)?;
        std::mem::swap(&mut self.turn, &mut self.next_turn);
        self.states.push(next);
        self.played = self.moves.len();
        Ok(())
    }

    /// Goes back to the start of `step`. `turn` is that of its state.
    pub fn rewind(&mut self, step: usize, turn: Turn) {
        self.states.truncate(step + 1);
        self.played = self.moves.partition_point(|record| record.step < step);
        self.moves.truncate(self.played);
        self.faults.retain(|record| record.step.is_none_or(|own| own < step));
        self.turn = turn;
        self.end = None;
    }

    pub fn game_fault(&self) -> Option<GameFault> {
        match self.turn.ending {
            Some(PositionEnding::Stuck) => Some(GameFault::Stuck),
            Some(PositionEnding::Terminal) => None,
            None => (self.step() >= MAX_STEPS).then_some(GameFault::TooLong),
        }
    }

    /// The end that the position itself makes, with the goals as they stand, if it makes one.
    pub fn natural_end(&self) -> Option<End> {
        let end = match self.game_fault() {
            Some(fault) => End::new(Ending::Fault, Some(fault.to_string())),
            None => self.turn.ending.map(|_| {
                let repeats = self.game.final_repeats(self.state());
                End::new(
                    Ending::Rules,
                    repeats.map(|count| format!("the same position came up {count} times")),
                )
            })?,
        };
        Some(End { goals: self.turn.goals.to_vec(), ..end })
    }

    /// Whether the role's move is too plain to ask a person for: it is the only one, and it only
    /// marks time, or another role has a choice.
    pub fn is_forced(&self, role: Role) -> bool {
        let [action] = self.turn.moves_of(role) else { return false };
        self.turn.choosers().next().is_some() || {
            let text = self.machine.lock().move_text(*action);
            !text.contains('(') || text.starts_with("noop")
        }
    }
}
