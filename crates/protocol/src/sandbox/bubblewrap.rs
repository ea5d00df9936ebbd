//! Starts a program under bubblewrap.

use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use command_fds::CommandFdExt;
use rustix::process::Pid;
use serde::Deserialize;

use crate::sandbox::limits::{DISK_MB, HIDDEN_FOLDERS, Program, WORKING_FOLDER};
use crate::sandbox::system_calls::filters;

/// Shared libraries and their data, as far as the system has them.
const SYSTEM: [&str; 10] = [
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/share/nodejs",
    "/usr/share/zoneinfo",
    "/etc/alternatives",
    "/etc/ld.so.cache",
    "/etc/ssl/openssl.cnf",
];
/// Not `/dev/zero`, which can be mapped as shared memory.
const DEVICES: [&str; 2] = ["/dev/null", "/dev/urandom"];
const ISOLATION: [&str; 13] = [
    "--unshare-all",
    "--unshare-user",
    "--disable-userns",
    "--uid",
    "65534",
    "--cap-drop",
    "ALL",
    "--hostname",
    "sandbox",
    "--new-session",
    "--die-with-parent",
    "--as-pid-1",
    "--clearenv",
];

#[derive(Deserialize)]
struct Information {
    #[serde(rename = "child-pid")]
    child_pid: i32,
}

/// Where the hidden folders would show in a sandbox that has `visible`.
fn exposed(visible: &[&Path]) -> Vec<PathBuf> {
    let hidden: Vec<_> =
        HIDDEN_FOLDERS.lock().iter().filter_map(|folder| folder.canonicalize().ok()).collect();
    let within =
        |shown: &Path, folder: &Path| Some(shown.join(folder.strip_prefix(shown.canonicalize().ok()?).ok()?));
    visible.iter().flat_map(|shown| hidden.iter().filter_map(|folder| within(shown, folder))).collect()
}

fn command(program: &Program) -> Command {
    let mut command = Command::new("bwrap");
    command.args(ISOLATION).args(["--proc", "/proc"]);
    command.args([
        "--size",
        &(DISK_MB << 20).to_string(),
        "--tmpfs",
        WORKING_FOLDER,
        "--chdir",
        WORKING_FOLDER,
    ]);
    let own = program.visible.iter().chain([&program.executable]).map(PathBuf::as_path);
    let visible: Vec<_> = SYSTEM.into_iter().map(Path::new).chain(own).collect();
    for path in &visible {
        command.arg("--ro-bind-try").args([path, path]);
    }
    for folder in exposed(&visible) {
        command.arg("--tmpfs").arg(&folder).arg("--remount-ro").arg(&folder);
    }
    for device in DEVICES {
        command.args(["--dev-bind", device, device]);
    }
    command.args(["--remount-ro", "/"]);
    for (name, value) in &program.environment {
        command.args(["--setenv", name, value]);
    }
    command
}

/// Gives bubblewrap's process, with three pipes, and the id of the program's. Both die with the calling thread.
pub fn spawn(program: &Program) -> io::Result<(Child, Pid)> {
    let mut command = command(program);
    let (mut information, information_end) = io::pipe()?;
    command.args(["--info-fd", &information_end.as_raw_fd().to_string()]);
    let mut passed = vec![OwnedFd::from(information_end)];
    for filter in filters().map_err(io::Error::other)? {
        let (reader, mut writer) = io::pipe()?;
        writer.write_all(&filter)?;
        command.args(["--add-seccomp-fd", &reader.as_raw_fd().to_string()]);
        passed.push(reader.into());
    }
    command.arg("--").arg(&program.executable).args(&program.args).preserved_fds(passed);
    let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    // It holds our end of each pipe.
    drop(command);
    let child = spawned.map_err(|error| io::Error::other(format!("`bwrap` does not run ({error})")))?;
    let mut text = String::new();
    let _ = information.read_to_string(&mut text);
    match serde_json::from_str(&text).ok().and_then(|Information { child_pid }| Pid::from_raw(child_pid)) {
        Some(pid) => Ok((child, pid)),
        None => Err(failure(child)),
    }
}

/// What a bubblewrap that has given up says.
pub fn failure(mut child: Child) -> io::Error {
    let _ = child.kill();
    match child.wait_with_output() {
        Ok(output) => io::Error::other(String::from_utf8_lossy(&output.stderr).trim().to_owned()),
        Err(error) => error,
    }
}
