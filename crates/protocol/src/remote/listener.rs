//! Reads a player's answers and its output from its process.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::Arc;
use std::sync::mpsc::SyncSender;
use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};
use serde::Deserialize;

use crate::remote::channel::MAX_REPLY_BYTES;
use crate::remote::output::{Output, without_marks};
use crate::sandbox::{Breach, OUTPUT_MB, Supervisor};

/// For the last of its output to come through the pipe, which a process that it started may be holding open.
const DRAINING_TIME: Duration = Duration::from_secs(1);

#[derive(Deserialize)]
pub struct Answer {
    /// From 1.
    pub id: usize,
    pub reply: Option<String>,
    pub error: Option<String>,
    /// That of an exception.
    trace: Option<String>,
}

#[derive(Default)]
pub struct Printed {
    pub output: Output,
    has_ended: bool,
}

/// What the threads that read from a process share with its owner.
pub struct Listener {
    pub printed: Mutex<Printed>,
    changed: Condvar,
    pub supervisor: Option<Arc<Supervisor>>,
    is_echoed: bool,
}

impl Listener {
    pub fn new(supervisor: Option<Arc<Supervisor>>, is_echoed: bool) -> Self {
        Self { printed: Mutex::default(), changed: Condvar::new(), supervisor, is_echoed }
    }

    fn echo(&self, bytes: &[u8]) {
        if self.is_echoed {
            let _ = io::stderr().write_all(&without_marks(bytes));
        }
    }

    fn hear(&self, bytes: &[u8]) {
        self.echo(bytes);
        let mut printed = self.printed.lock();
        printed.output.add(bytes);
        self.check_total(&printed.output);
        self.changed.notify_all();
    }

    fn check_total(&self, output: &Output) {
        if let Some(supervisor) = self.supervisor.as_ref().filter(|_| output.total_bytes > OUTPUT_MB << 20) {
            supervisor.stop(Some(Breach::Output));
        }
    }

    pub fn read_output(&self, mut pipe: impl Read) {
        let mut chunk = vec![0; 64 << 10];
        while let Ok(length @ 1..) = pipe.read(&mut chunk) {
            self.hear(&chunk[..length]);
        }
        self.printed.lock().has_ended = true;
        self.changed.notify_all();
    }

    /// A line that is no answer counts as output.
    pub fn read_answers(&self, pipe: impl Read, answers: &SyncSender<Answer>) {
        let mut pipe = BufReader::new(pipe);
        let mut line = Vec::new();
        while let Ok(1..) = pipe.by_ref().take(8 * MAX_REPLY_BYTES as u64).read_until(b'\n', &mut line) {
            let line = std::mem::take(&mut line);
            match serde_json::from_slice::<Answer>(&line) {
                Ok(answer) => {
                    self.count(line.len());
                    answer.trace.iter().for_each(|trace| self.keep_trace(answer.id, trace));
                    if answers.send(answer).is_err() {
                        break;
                    }
                }
                Err(_) if line == b"\n" => self.count(1),
                Err(_) => self.hear(&line),
            }
        }
    }

    fn count(&self, bytes: usize) {
        let mut printed = self.printed.lock();
        printed.output.total_bytes += bytes as u64;
        self.check_total(&printed.output);
    }

    fn keep_trace(&self, id: usize, trace: &str) {
        let is_first = self.printed.lock().output.add_trace(id.saturating_sub(1), trace);
        if is_first {
            self.echo(format!("{trace}\n").as_bytes());
        }
    }

    /// Waits until all that was printed in the first so many messages has been read.
    pub fn drained(&self, messages: usize) -> MutexGuard<'_, Printed> {
        let mut printed = self.printed.lock();
        let is_behind =
            |printed: &mut Printed| !printed.has_ended && printed.output.messages_ended < messages;
        self.changed.wait_while_for(&mut printed, is_behind, DRAINING_TIME);
        printed
    }
}
