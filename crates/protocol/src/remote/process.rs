//! Runs a player in a process of its own, for one match.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anygame_referee::{FaultKind, PlayerFault};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::remote::channel::{Channel, MAX_REPLY_BYTES};

/// A player that is still busy this long after a deadline is killed.
const OVERRUN: Duration = Duration::from_secs(5);

/// A kind of process. It gets a line of JSON for each message, and answers with one.
pub trait Launcher: Send {
    const NAME: &str;
    /// See [`Channel`], as for `speed`.
    const HAS_IDS: bool;

    fn command(&self) -> Command;

    /// The first line that it gets, with the player's code.
    fn greeting(&self) -> Value;

    fn speed(&self) -> f64 {
        1.0
    }

    /// Why it ended, from the start of its error output, if the command keeps that.
    fn cause_of_end(&self, _complaints: &str) -> Option<String> {
        None
    }
}

#[derive(Deserialize)]
struct Answer {
    id: u64,
    reply: Option<String>,
    error: Option<String>,
}

struct Process {
    child: Child,
    /// Threads do the writing and reading, since a busy player does neither.
    lines: Sender<String>,
    answers: Receiver<Answer>,
    /// Gives the start of its error output, once it has ended.
    complaints: Option<JoinHandle<String>>,
    sent: u64,
    /// The first deadline that it has missed and not yet caught up with.
    behind_since: Option<Instant>,
}

/// The rest is read too, or the process would wait for that.
fn first_complaints(mut errors: impl Read) -> String {
    let mut start = Vec::new();
    let _ = errors.by_ref().take(MAX_REPLY_BYTES as u64).read_to_end(&mut start);
    let _ = io::copy(&mut errors, &mut io::sink());
    String::from_utf8_lossy(&start).into_owned()
}

impl Process {
    /// Why it has stopped answering, in its own words if it left any.
    fn cause_of_end(&mut self, launcher: &impl Launcher) -> String {
        let _ = self.child.kill();
        let complaints = self.complaints.take().and_then(|thread| thread.join().ok()).unwrap_or_default();
        launcher.cause_of_end(&complaints).unwrap_or("its process ended".to_owned())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub struct Subprocess<L> {
    launcher: L,
    /// Or why there is none.
    process: Result<Process, PlayerFault>,
}

fn crashed(reason: impl std::fmt::Display) -> PlayerFault {
    PlayerFault::new(FaultKind::Crashed, reason)
}

impl<L: Launcher> Subprocess<L> {
    pub fn new(launcher: L) -> Self {
        Self { launcher, process: Err(crashed("it has not been started")) }
    }

    fn spawn(&self) -> io::Result<Process> {
        let mut child = self.launcher.command().stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (mut input, output) =
            child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let (lines, to_write) = mpsc::channel::<String>();
        let (were_read, answers) = mpsc::sync_channel(16);
        std::thread::spawn(move || to_write.iter().try_for_each(|line| writeln!(input, "{line}")));
        std::thread::spawn(move || {
            let mut output = BufReader::new(output);
            let mut line = Vec::new();
            while output
                .by_ref()
                .take(8 * MAX_REPLY_BYTES as u64)
                .read_until(b'\n', &mut line)
                .is_ok_and(|length| length > 0)
            {
                if serde_json::from_slice(&std::mem::take(&mut line))
                    .is_ok_and(|answer| were_read.send(answer).is_err())
                {
                    break;
                }
            }
        });
        let _ = lines.send(self.launcher.greeting().to_string());
        let complaints =
            child.stderr.take().map(|errors| std::thread::spawn(move || first_complaints(errors)));
        Ok(Process { child, complaints, lines, answers, sent: 0, behind_since: None })
    }
}

impl<L: Launcher> Channel for Subprocess<L> {
    const HAS_IDS: bool = L::HAS_IDS;

    fn speed(&self) -> f64 {
        self.launcher.speed()
    }

    fn open(&mut self) -> Result<(), PlayerFault> {
        self.process = self.spawn().map_err(|reason| {
            PlayerFault::new(FaultKind::Unreachable, format!("cannot start {}: {reason}", L::NAME))
        });
        self.process.as_ref().map(drop).map_err(Clone::clone)
    }

    fn exchange(&mut self, message: &str, deadline: Instant) -> Result<String, PlayerFault> {
        let process = self.process.as_mut().map_err(|fault| fault.clone())?;
        let left = || deadline.saturating_duration_since(Instant::now());
        process.sent += 1;
        // With its own limit, it stops even if this process is killed first.
        let _ = process.lines.send(json!({ "id": process.sent, "message": message, "limit": (left() + 2 * OVERRUN).as_millis() as u64 }).to_string());
        loop {
            match process.answers.recv_timeout(left()) {
                Ok(answer) if answer.id == process.sent => {
                    process.behind_since = None;
                    return answer
                        .error
                        .map_or(Ok(answer.reply.unwrap_or_default()), |error| Err(crashed(error)));
                }
                Ok(_) if !left().is_zero() => {}
                Err(RecvTimeoutError::Disconnected) => {
                    let fault = crashed(process.cause_of_end(&self.launcher));
                    self.process = Err(fault.clone());
                    return Err(fault);
                }
                _ => {
                    if process.behind_since.get_or_insert(deadline).elapsed() > OVERRUN {
                        self.process =
                            Err(PlayerFault::new(FaultKind::Late, "it overran its clock, and was killed"));
                    }
                    return Err(PlayerFault::new(FaultKind::Late, "no reply came in time"));
                }
            }
        }
    }

    fn close(&mut self) {
        self.process = Err(crashed("its match is over"));
    }
}
