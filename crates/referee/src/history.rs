//! What a match's log adds up to: its states, its steps, and the moves of the step under way.

use anygame_engine::{
    Ending as PositionEnding, Game, JointMove, MAX_STEPS, Machine, Move, Observation, Passage, Role, State,
    Turn,
};
use anygame_rules::{Diagnostic, Dialect};
use parking_lot::Mutex;

use crate::log::{End, Ending, FaultRecord, GameFault, MoveRecord};

/// With its goals, even before the end.
pub fn scored_turn(machine: &mut Machine, state: &State) -> Result<Turn, Diagnostic> {
    let mut turn = Turn::default();
    machine.inspect_all(&[state], std::slice::from_mut(&mut turn), true)?;
    Ok(turn)
}

/// By role, unless the game hides nothing. Chance's is empty.
fn observe(machine: &mut Machine, passage: Passage<'_>) -> Result<Option<Vec<Observation>>, Diagnostic> {
    let (roles, chance, is_hidden) =
        (machine.game().roles(), machine.game().chance(), machine.game().is_hidden());
    let of_role = |role| {
        if Some(role) == chance {
            Ok(Observation::default())
        } else {
            machine.observation(passage, Some(role))
        }
    };
    is_hidden.then(|| roles.map(of_role).collect()).transpose()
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
    /// With hidden information: for each state, by role, what that learnt on getting there.
    observations: Vec<Vec<Observation>>,
    /// The same for spectators, as far as one has asked.
    public_observations: Mutex<Vec<Observation>>,
    pub faults: Vec<FaultRecord>,
    pub end: Option<End>,
}

impl History {
    pub fn new(game: &Game) -> Result<Self, Diagnostic> {
        let mut machine = game.machine();
        let state = machine.initial_state();
        let turn = scored_turn(&mut machine, &state)?;
        Ok(Self {
            game: game.clone(),
            observations: observe(&mut machine, Passage { before: None, state: &state, turn: &turn })?
                .into_iter()
                .collect(),
            public_observations: Mutex::default(),
            turn,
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
        let step = self.states.len() - 1;
        let next = machine.advance_match(step, &self.states[step], &moves)?;
        machine.inspect_all(&[&next], std::slice::from_mut(&mut self.next_turn), wants_goals)?;
        let before = Some((&self.states[step], self.turn.seat(0).0, &moves[..]));
        self.observations.extend(observe(machine, Passage { before, state: &next, turn: &self.next_turn })?);
        std::mem::swap(&mut self.turn, &mut self.next_turn);
        self.states.push(next);
        self.played = self.moves.len();
        Ok(())
    }

    /// By role, if the game hides information and has got that far.
    pub fn observations_at(&self, step: usize) -> Option<&[Observation]> {
        self.observations.get(step).map(Vec::as_slice)
    }

    /// Those of a role, or of a spectator.
    pub fn observations_from(&self, role: Option<Role>, first: usize) -> Vec<Observation> {
        if let Some(role) = role {
            return self.observations.iter().skip(first).map(|all| all[role.index()].clone()).collect();
        }
        let mut public = self.public_observations.lock();
        for step in public.len()..self.observations.len() {
            // The roles' own questions, which include these, have been answered, so no fault is lost here.
            public.push(self.public_observation(step).unwrap_or_default());
        }
        public.iter().skip(first).cloned().collect()
    }

    fn public_observation(&self, step: usize) -> Result<Observation, Diagnostic> {
        let mut machine = self.machine.lock();
        let played = self.played();
        let records = &played[played.partition_point(|each| each.step + 1 < step)
            ..played.partition_point(|each| each.step < step)];
        let moves: Vec<Move> = records.iter().map(|record| record.action).collect();
        let before = records.first().map(|first| (&self.states[step - 1], first.role, &moves[..]));
        let turn = machine.turn(&self.states[step])?;
        machine.observation(Passage { before, state: &self.states[step], turn: &turn }, None)
    }

    /// Goes back to the start of `step`. `turn` is that of its state.
    pub fn rewind(&mut self, step: usize, turn: Turn) {
        self.states.truncate(step + 1);
        self.observations.truncate(step + 1);
        self.public_observations.get_mut().truncate(step + 1);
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
        let marks_time = || {
            let text = self.machine.lock().move_text(*action);
            !text.contains('(') || text.starts_with("noop")
        };
        match (self.game.is_hidden(), self.game.rules().dialect()) {
            (false, _) => self.turn.choosers().next().is_some() || marks_time(),
            // Whether another role has a choice may be a secret,
            (true, Dialect::Kif) => marks_time(),
            // and all would see that the role in control was not asked.
            (true, _) => false,
        }
    }
}
