//! Watches a sandboxed process from outside, lets it run only when it should, and kills it past a limit.

use std::io;
use std::os::fd::OwnedFd;
use std::process::Child;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use rustix::process::{Pid, PidfdFlags, Resource, Rlimit, Signal, pidfd_open, pidfd_send_signal, prlimit};

use crate::sandbox::bubblewrap;
use crate::sandbox::limits::{Breach, DISK_MB, Limits, MAX_FILES, MAX_THREADS, Program, WORKING_FOLDER};

const INTERVAL: Duration = Duration::from_millis(20);
const PAUSED_INTERVAL: Duration = Duration::from_millis(200);
/// The seconds of processor time by which it may be ahead of one core before it has to wait.
const TOLERATED_DEBT: f64 = 0.1;
/// Only a process that wakes itself, or has many cores to spread over, gets this far ahead.
const FATAL_DEBT: f64 = 3.0;
const MAX_OPEN_FILES: u64 = 64;
const STACK_BYTES: u64 = 8 << 20;

struct Status {
    /// `None` while it has no message to answer.
    runs_until: Option<Instant>,
    is_frozen: bool,
    /// In seconds, like `processor_time`.
    debt: f64,
    processor_time: f64,
    measured_at: Instant,
    breach: Option<Breach>,
    is_stopped: bool,
}

impl Status {
    fn is_due(&self) -> bool {
        self.runs_until.is_some_and(|end| Instant::now() < end)
    }
}

struct Usage {
    memory_kb: u64,
    threads: u64,
    processor_time: f64,
}

pub struct Supervisor {
    pid: Pid,
    /// Unlike the id, it cannot come to mean another process.
    handle: OwnedFd,
    limits: Limits,
    status: Mutex<Status>,
    changed: Condvar,
}

impl Supervisor {
    /// The caller must call `stop`, and then wait for the child.
    pub fn spawn(program: Program, limits: Limits) -> io::Result<(Child, Arc<Self>)> {
        let (sender, receiver) = mpsc::channel();
        // A sandbox dies with the thread that made it, so that must be this one.
        std::thread::Builder::new().spawn(move || {
            let started = bubblewrap::spawn(&program).and_then(|(child, pid)| match Self::new(pid, limits) {
                Ok(this) => Ok((child, Arc::new(this))),
                Err(error) => Err(io::Error::other(format!("{} ({error})", bubblewrap::failure(child)))),
            });
            let this = started.as_ref().ok().map(|(_, this)| Arc::clone(this));
            let _ = sender.send(started);
            this.inspect(|this| this.watch());
        })?;
        receiver.recv().map_err(io::Error::other)?
    }

    /// The kernel's limits are wider than ours. They bound what can happen between two measurements.
    fn new(pid: Pid, limits: Limits) -> io::Result<Self> {
        let handle = pidfd_open(pid, PidfdFlags::empty())?;
        let data = (u64::from(limits.memory_mb) << 21) + 2 * MAX_THREADS * STACK_BYTES;
        for (resource, most) in [
            (Resource::Data, data),
            (Resource::Nproc, 2 * MAX_THREADS),
            (Resource::Nofile, MAX_OPEN_FILES),
            (Resource::Core, 0),
            (Resource::Rtprio, 0),
            (Resource::Nice, 0),
        ] {
            prlimit(Some(pid), resource, Rlimit { current: Some(most), maximum: Some(most) })?;
        }
        let status = Status {
            runs_until: None,
            is_frozen: false,
            debt: 0.0,
            processor_time: 0.0,
            measured_at: Instant::now(),
            breach: None,
            is_stopped: false,
        };
        Ok(Self { pid, handle, limits, status: Mutex::new(status), changed: Condvar::new() })
    }

    /// Lets it run until then, or until `pause`.
    pub fn run_until(&self, end: Instant) {
        self.set_end(Some(end));
        self.changed.notify_one();
    }

    /// Keeps it from thinking on another's time.
    pub fn pause(&self) {
        self.set_end(None);
    }

    pub fn stop(&self, breach: Option<Breach>) {
        self.kill(&mut self.status.lock(), breach);
        self.changed.notify_one();
    }

    /// The limit that it has passed, even if only just now.
    pub fn breach(&self) -> Option<Breach> {
        let mut status = self.status.lock();
        self.measure(&mut status);
        status.breach
    }

    fn set_end(&self, end: Option<Instant>) {
        let mut status = self.status.lock();
        self.measure(&mut status);
        status.runs_until = end;
        self.freeze_or_thaw(&mut status);
    }

    fn watch(&self) {
        let mut status = self.status.lock();
        while !status.is_stopped {
            let interval = if status.is_due() { INTERVAL } else { PAUSED_INTERVAL };
            self.changed.wait_for(&mut status, interval);
            self.measure(&mut status);
            self.freeze_or_thaw(&mut status);
        }
    }

    fn freeze_or_thaw(&self, status: &mut Status) {
        let must_wait = !status.is_due() || status.debt > TOLERATED_DEBT;
        // It is told to stop again and again, since a timer of its own can wake it.
        if must_wait || status.is_frozen {
            let _ = pidfd_send_signal(&self.handle, if must_wait { Signal::STOP } else { Signal::CONT });
        }
        status.is_frozen = must_wait;
    }

    fn kill(&self, status: &mut Status, breach: Option<Breach>) {
        if !std::mem::replace(&mut status.is_stopped, true) {
            status.breach = breach;
            let _ = pidfd_send_signal(&self.handle, Signal::KILL);
        }
    }

    fn measure(&self, status: &mut Status) {
        if status.is_stopped {
            return;
        }
        let Some(usage) = self.usage() else {
            // It has ended, or its first thread has, and then it could not be measured.
            let _ = pidfd_send_signal(&self.handle, Signal::KILL);
            return;
        };
        let elapsed = std::mem::replace(&mut status.measured_at, Instant::now()).elapsed().as_secs_f64();
        let used = usage.processor_time - std::mem::replace(&mut status.processor_time, usage.processor_time);
        let earned = if status.runs_until.is_some() { elapsed } else { 0.0 };
        status.debt = (status.debt + used - earned).max(0.0);
        let breaches = [
            (usage.memory_kb > u64::from(self.limits.memory_mb) << 10, Breach::Memory(self.limits.memory_mb)),
            (usage.threads > MAX_THREADS, Breach::Threads),
            (status.debt > FATAL_DEBT, Breach::Processor),
        ];
        let breach = breaches.into_iter().find_map(|(holds, breach)| holds.then_some(breach));
        if let Some(breach) = breach.or_else(|| self.disk_breach()) {
            self.kill(status, Some(breach));
        }
    }

    fn usage(&self) -> Option<Usage> {
        let read = |file| std::fs::read(format!("/proc/{}/{file}", self.pid.as_raw_pid())).ok();
        // The process chooses its own name, which both files have, and which need not be UTF-8.
        let [status, stat] =
            [read("status")?, read("stat")?].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let field = |name: &str| -> Option<u64> {
            status.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.parse().ok()
        };
        let user_and_system = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
        let ticks = user_and_system.map(|text| text.parse::<u64>().ok()).sum::<Option<u64>>()?;
        Some(Usage {
            memory_kb: field("VmRSS:")? + field("VmSwap:").unwrap_or(0) + field("VmPTE:").unwrap_or(0),
            threads: field("Threads:")?,
            processor_time: ticks as f64 / rustix::param::clock_ticks_per_second() as f64,
        })
    }

    fn disk_breach(&self) -> Option<Breach> {
        let disk =
            rustix::fs::statvfs(format!("/proc/{}/root{WORKING_FOLDER}", self.pid.as_raw_pid())).ok()?;
        match () {
            // Until the sandbox is set up, that path leads to this machine's own folder.
            () if disk.f_blocks * disk.f_frsize != DISK_MB << 20 => None,
            () if disk.f_bavail == 0 => Some(Breach::Disk),
            () => (disk.f_files - disk.f_ffree > MAX_FILES).then_some(Breach::Files),
        }
    }
}
