//! Completion for tabling: decides when a recursive call's table is complete. Both reasoners use it.
//!
//! Calls that reach each other form a group, a strongly connected component found as in Tarjan's
//! algorithm. As in linear tabling, the group's first call, its leader, is evaluated again and again
//! until no table in it gains an answer.

use anygame_rules::{Diagnostic, Span};

use crate::plan::Procedure;
use crate::program::Program;

/// How many calls may wait for each other. A count to 10,000 by recursion fits.
pub const MAX_CALL_DEPTH: usize = 50_000;
/// The most symbols in one term.
pub const MAX_TERM_SIZE: u32 = 20_000;

const NO_CYCLE: usize = usize::MAX;

#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub enum Status {
    /// Must be evaluated. Any answers that it has are right, but there may be more.
    #[default]
    Stale,
    /// At this place among the open calls: use the answers so far.
    Open(u32),
    Complete,
}

/// A procedure's number and the number of its inputs in that procedure's table.
pub type Call = (usize, usize);

/// One evaluation of a call.
pub struct Pass {
    pub place: usize,
    outer_low: usize,
    growth: u64,
}

pub enum PassOutcome {
    /// An older call leads the group; this one stays open.
    Waiting,
    Repeat,
    Complete,
}

#[derive(Clone)]
pub struct OpenCalls {
    calls: Vec<Call>,
    /// The oldest open call whose answers the current pass has read.
    low: usize,
    growth: u64,
}

impl Default for OpenCalls {
    fn default() -> Self {
        Self { calls: Vec::new(), low: NO_CYCLE, growth: 0 }
    }
}

impl OpenCalls {
    pub fn len(&self) -> usize {
        self.calls.len()
    }

    #[inline]
    pub fn begin(&mut self, call: Call) -> Pass {
        self.calls.push(call);
        Pass {
            place: self.calls.len() - 1,
            outer_low: std::mem::replace(&mut self.low, NO_CYCLE),
            growth: self.growth,
        }
    }

    /// Notes that the current pass used the unfinished answers of the call at `place`.
    pub fn read(&mut self, place: u32) {
        self.low = self.low.min(place as usize);
    }

    /// Whether the current pass has used any unfinished answers.
    pub fn is_in_cycle(&self) -> bool {
        self.low != NO_CYCLE
    }

    /// Ends a pass and gives the calls that it closes their new status. `is_certain` says that the
    /// call can have no further answer, whatever the rest of its group finds.
    #[inline]
    pub fn end(
        &mut self,
        pass: &Pass,
        grew: bool,
        is_certain: bool,
        mut set: impl FnMut(Call, Status),
    ) -> PassOutcome {
        self.growth += u64::from(grew);
        let low = std::mem::replace(&mut self.low, pass.outer_low);
        if low < pass.place && !is_certain {
            self.low = self.low.min(low);
            return PassOutcome::Waiting;
        }
        if let (NO_CYCLE, true) = (low, self.calls.len() == pass.place + 1) {
            self.calls.pop().into_iter().for_each(|call| set(call, Status::Complete));
            return PassOutcome::Complete;
        }
        let is_settled = low == NO_CYCLE || (self.growth == pass.growth && low >= pass.place);
        let leader = self.calls[pass.place];
        for call in self.calls.drain(pass.place..) {
            set(call, if is_settled { Status::Complete } else { Status::Stale });
        }
        if is_settled || is_certain {
            set(leader, Status::Complete);
            return PassOutcome::Complete;
        }
        PassOutcome::Repeat
    }
}

/// What the rules can do wrong while they run.
#[derive(Clone, Copy, Debug)]
pub enum Trouble {
    Unbound,
    NegativeCycle,
    TooDeep,
    TermTooLarge,
    TooMuchWork,
    Interrupted,
}

impl Trouble {
    pub fn diagnose(self, program: &Program, procedure: &Procedure, span: Span) -> Diagnostic {
        let name = &program.predicates[procedure.predicate.0].name;
        let name = if name.contains(' ') { name.clone() } else { format!("`{name}`") };
        let endless = "look for recursion or counting that has no end";
        let (code, message, help) = match self {
            Self::Unbound => {
                ("unbound-variable", "leaves a variable without a value".to_owned(), "bind it in a condition")
            }
            Self::NegativeCycle => (
                "negative-cycle",
                "depends on its own negation or count, so it has no clear meaning".to_owned(),
                "break the cycle with a separate relation",
            ),
            Self::TooDeep => ("limit", format!("calls rules more than {MAX_CALL_DEPTH} deep"), endless),
            Self::TermTooLarge => {
                ("limit", format!("builds a term of more than {MAX_TERM_SIZE} symbols"), endless)
            }
            Self::TooMuchWork => {
                ("limit", "needs more work or memory than one question may take".to_owned(), endless)
            }
            Self::Interrupted => {
                ("interrupted", "was still running when time ran out".to_owned(), "allow more time")
            }
        };
        program.rules.error(code, span, format!("{name} {message}")).with_help(help)
    }
}
