//! Systems other than Linux have no sandbox.

use std::io;
use std::process::Child;
use std::time::Instant;

use crate::sandbox::limits::{Breach, Limits, Program};

pub enum Supervisor {}

impl Supervisor {
    pub fn spawn(_: Program, _: Limits) -> io::Result<(Child, std::sync::Arc<Self>)> {
        Err(io::Error::other("it needs Linux"))
    }

    pub fn run_until(&self, _: Instant) {}

    pub fn pause(&self) {}

    pub fn stop(&self, _: Option<Breach>) {}

    pub fn breach(&self) -> Option<Breach> {
        None
    }
}
