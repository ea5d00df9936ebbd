//! Confines a stranger's player. `docs/teaching.md` says what that promises.
//!
//! Bubblewrap gives it namespaces of its own, a seccomp filter keeps it to one process without sockets, and a
//! supervisor measures that process from outside. None of this needs root or control groups.

#[cfg(target_os = "linux")]
mod bubblewrap;
mod limits;
#[cfg(target_os = "linux")]
mod supervisor;
#[cfg(target_os = "linux")]
mod system_calls;
#[cfg(not(target_os = "linux"))]
mod unsupported;

pub use limits::{Breach, DISK_MB, Limits, OUTPUT_MB, hide};
pub(crate) use limits::{Program, WORKING_FOLDER};
#[cfg(target_os = "linux")]
pub(crate) use supervisor::Supervisor;
#[cfg(not(target_os = "linux"))]
pub(crate) use unsupported::Supervisor;
