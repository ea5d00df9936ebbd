//! Runs a player in a process of its own, for one match.

use std::io::{self, Write};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use anygame_referee::{FaultKind, PlayerFault};
use serde_json::{Value, json};

use crate::remote::channel::Channel;
use crate::remote::listener::{Answer, Listener};
use crate::sandbox::{Breach, Limits, Program, Supervisor};

/// A player that is still busy this long after a deadline is killed.
const OVERRUN: Duration = Duration::from_secs(5);

/// A kind of process. It gets a line of JSON for each message, and answers with one.
pub trait Launcher: Send {
    const NAME: &str;
    /// See [`Channel`], as for `speed`.
    const HAS_IDS: bool;
    /// Whether what it prints also goes to our standard error, unless it is in a sandbox.
    const IS_ECHOED: bool;

    fn command(&self) -> Command;

    /// The same in a sandbox.
    fn program(&self, limits: Limits) -> io::Result<Program>;

    /// The first line that it gets, with the player's code.
    fn greeting(&self, limits: Option<Limits>) -> Value;

    fn speed(&self) -> f64 {
        1.0
    }

    /// The limit that it has passed, if the last that it printed says so.
    fn breach_in(&self, _last_words: &str, _limits: Option<Limits>) -> Option<Breach> {
        None
    }
}

struct Process {
    child: Child,
    /// Threads do the writing and reading, since a busy player does neither.
    lines: Sender<String>,
    answers: Receiver<Answer>,
    listener: Arc<Listener>,
    sent: usize,
    answered: usize,
    /// The first deadline that it has missed and not yet caught up with.
    behind_since: Option<Instant>,
}

impl Process {
    fn send(&mut self, message: &str, deadline: Instant) {
        self.sent += 1;
        self.listener.printed.lock().output.messages_sent = self.sent;
        // With its own limit, it stops even if this process is killed first.
        let limit = deadline.saturating_duration_since(Instant::now()) + 2 * OVERRUN;
        let line = json!({ "id": self.sent, "message": message, "limit": limit.as_millis() as u64 });
        let _ = self.lines.send(line.to_string());
        self.listener.supervisor.iter().for_each(|supervisor| supervisor.run_until(deadline + OVERRUN));
    }

    fn breach(&self) -> Option<Breach> {
        self.listener.supervisor.as_ref()?.breach()
    }

    fn kill(&mut self) {
        self.listener.supervisor.iter().for_each(|supervisor| supervisor.stop(None));
        let _ = self.child.kill();
    }

    /// Why it has stopped answering, in its own words if it never came to run the player.
    fn cause_of_end(&mut self, launcher: &impl Launcher, limits: Option<Limits>) -> String {
        self.kill();
        let last_words = self.listener.drained(usize::MAX).output.tail();
        let complaint =
            last_words.lines().find(|line| !line.trim().is_empty()).filter(|_| self.answered == 0);
        match (self.breach().or_else(|| launcher.breach_in(&last_words, limits)), complaint) {
            (Some(breach), _) => breach.to_string(),
            (None, Some(complaint)) => format!("its process ended: {complaint}"),
            (None, None) => "its process ended".to_owned(),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        let _ = self.child.wait();
    }
}

pub struct Subprocess<L> {
    launcher: L,
    /// With these it runs in a sandbox.
    limits: Option<Limits>,
    /// Or why there is none.
    process: Result<Process, PlayerFault>,
    /// That of the latest process, which it outlives.
    listener: Option<Arc<Listener>>,
}

fn crashed(reason: impl std::fmt::Display) -> PlayerFault {
    PlayerFault::new(FaultKind::Crashed, reason)
}

impl<L: Launcher> Subprocess<L> {
    pub fn new(launcher: L, limits: Option<Limits>) -> Self {
        Self { launcher, limits, process: Err(crashed("it has not been started")), listener: None }
    }

    fn spawn(&self) -> io::Result<Process> {
        let (mut child, supervisor) = match self.limits {
            Some(limits) => {
                let (child, supervisor) = Supervisor::spawn(self.launcher.program(limits)?, limits)?;
                (child, Some(supervisor))
            }
            None => {
                let mut command = self.launcher.command();
                (command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?, None)
            }
        };
        let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((mut input, replies), output) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        let is_echoed = L::IS_ECHOED && supervisor.is_none();
        let listener = Arc::new(Listener::new(supervisor, is_echoed));
        let (lines, to_write) = mpsc::channel::<String>();
        let (were_read, answers) = mpsc::sync_channel(16);
        let [of_replies, of_output] = [Arc::clone(&listener), Arc::clone(&listener)];
        std::thread::spawn(move || to_write.iter().try_for_each(|line| writeln!(input, "{line}")));
        std::thread::spawn(move || of_replies.read_answers(replies, &were_read));
        std::thread::spawn(move || of_output.read_output(output));
        let _ = lines.send(self.launcher.greeting(self.limits).to_string());
        Ok(Process { child, lines, answers, listener, sent: 0, answered: 0, behind_since: None })
    }

    /// Every later message gets the same error.
    fn end_with(&mut self, fault: PlayerFault) -> PlayerFault {
        self.process = Err(fault.clone());
        fault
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
        self.listener = self.process.as_ref().ok().map(|process| Arc::clone(&process.listener));
        self.process.as_ref().map(drop).map_err(Clone::clone)
    }

    fn exchange(&mut self, message: &str, deadline: Instant) -> Result<String, PlayerFault> {
        let process = self.process.as_mut().map_err(|fault| fault.clone())?;
        let left = || deadline.saturating_duration_since(Instant::now());
        process.send(message, deadline);
        loop {
            match process.answers.recv_timeout(left()) {
                Ok(answer) if answer.id == process.sent => {
                    process.behind_since = None;
                    process.answered = answer.id;
                    process.listener.supervisor.iter().for_each(|supervisor| supervisor.pause());
                    return match (process.breach(), answer.error) {
                        (Some(breach), _) => Err(self.end_with(crashed(breach))),
                        (None, Some(error)) => Err(crashed(error)),
                        (None, None) => Ok(answer.reply.unwrap_or_default()),
                    };
                }
                Ok(_) if !left().is_zero() => {}
                Err(RecvTimeoutError::Disconnected) => {
                    let cause = process.cause_of_end(&self.launcher, self.limits);
                    return Err(self.end_with(crashed(cause)));
                }
                _ => {
                    if process.behind_since.get_or_insert(deadline).elapsed() > OVERRUN {
                        self.end_with(PlayerFault::new(
                            FaultKind::Late,
                            "it overran its clock, and was killed",
                        ));
                    }
                    return Err(PlayerFault::new(FaultKind::Late, "no reply came in time"));
                }
            }
        }
    }

    fn close(&mut self) {
        self.end_with(crashed("its match is over"));
    }

    fn take_output(&mut self) -> Vec<(usize, String)> {
        let messages = self.process.as_ref().map_or(usize::MAX, |process| process.answered);
        self.listener.as_ref().map_or(Vec::new(), |listener| listener.drained(messages).output.take())
    }
}

/// Runs an interpreter without a player, which it leaves once its input ends.
pub fn try_sandbox(program: Program) -> io::Result<()> {
    let (child, supervisor) = Supervisor::spawn(program, Limits::default())?;
    supervisor.run_until(Instant::now() + Duration::from_secs(3600));
    let output = child.wait_with_output();
    supervisor.stop(None);
    match output? {
        output if output.status.success() => Ok(()),
        output => {
            let complaints = String::from_utf8_lossy(&output.stderr);
            Err(io::Error::other(
                complaints.trim().lines().last().map_or(output.status.to_string(), str::to_owned),
            ))
        }
    }
}
