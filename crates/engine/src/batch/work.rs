//! What a group does for each of a batch's calls, with its own rows of the caller's arrays.

use super::group::Group;
use super::program::Program;
use super::{BatchError, Flag, MayGoOn};
use crate::kernel::{Task, Vector};

type Outcome = Result<(), BatchError>;

/// Each kind is compiled apart for each kernel, as a [`Task`] is.
pub trait Work: Send {
    fn run<V: Vector>(self, program: &Program, group: &mut Group) -> Outcome;
}

pub struct Job<'a, W> {
    pub program: &'a Program,
    pub group: &'a mut Group,
    pub work: W,
}

impl<W: Work> Job<'_, W> {
    pub fn run(self) -> Outcome {
        let mut outcome = Ok(());
        self.program.kernel.run((self, &mut outcome));
        outcome
    }
}

impl<W: Work> Task for (Job<'_, W>, &mut Outcome) {
    #[inline(always)]
    fn run<V: Vector>(self) {
        let (Job { program, group, work }, outcome) = self;
        *outcome = work.run::<V>(program, group);
    }
}

/// Reads the actions for the next step, which changes nothing yet.
pub struct Read<'a> {
    pub actions: &'a [i64],
    pub first_lane: usize,
}

impl Work for Read<'_> {
    #[inline(always)]
    fn run<V: Vector>(self, _: &Program, group: &mut Group) -> Outcome {
        let illegal = group.live & !group.actions.read::<V>(self.actions);
        if !illegal.any() {
            return Ok(());
        }
        let lane = illegal.to_vec().into_iter().min().unwrap_or(0);
        Err(BatchError::Illegal { lane: self.first_lane + lane, action: self.actions[lane] })
    }
}

/// See [`Group::step`].
pub struct Step<'a> {
    pub rewards: Option<&'a mut [f32]>,
    pub may_go_on: MayGoOn<'a>,
}

impl Work for Step<'_> {
    #[inline(always)]
    fn run<V: Vector>(self, program: &Program, group: &mut Group) -> Outcome {
        group.step::<V>(program, self.rewards, self.may_go_on)
    }
}

pub struct Sample<'a>(pub &'a mut [i64]);

impl Work for Sample<'_> {
    #[inline(always)]
    fn run<V: Vector>(self, _: &Program, group: &mut Group) -> Outcome {
        group.actions.sample::<V>(&mut group.sampler, self.0);
        Ok(())
    }
}

pub struct Observations<'a>(pub &'a mut [u8]);

impl Work for Observations<'_> {
    #[inline(always)]
    fn run<V: Vector>(self, program: &Program, group: &mut Group) -> Outcome {
        group.write_observations::<V>(program, self.0);
        Ok(())
    }
}

pub struct Legal<'a>(pub &'a mut [u8]);

impl Work for Legal<'_> {
    #[inline(always)]
    fn run<V: Vector>(self, _: &Program, group: &mut Group) -> Outcome {
        group.actions.rows.spread::<V>(self.0);
        Ok(())
    }
}

pub struct Roles<'a>(pub &'a mut [i64]);

impl Work for Roles<'_> {
    #[inline(always)]
    fn run<V: Vector>(self, _: &Program, group: &mut Group) -> Outcome {
        group.write_roles::<V>(self.0);
        Ok(())
    }
}

pub struct Flags<'a>(pub Flag, pub &'a mut [u8]);

impl Work for Flags<'_> {
    #[inline(always)]
    fn run<V: Vector>(self, _: &Program, group: &mut Group) -> Outcome {
        let lanes = match self.0 {
            Flag::Done => group.ends.all,
            Flag::CutShort => group.ends.cut_short,
            Flag::Overflow => group.positions.overflow,
        };
        group.write_flags::<V>(lanes, self.1);
        Ok(())
    }
}
