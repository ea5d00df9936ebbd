//! The `anygame` command.

mod catalog;
mod cli;
mod findings;
mod server;

fn main() -> std::process::ExitCode {
    cli::main()
}

/// A seed for when the user gives none. It is small enough to type again, and for JSON to keep.
fn fresh_seed() -> u64 {
    getrandom::u32().unwrap_or_else(|_| std::process::id()).into()
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// With nowhere to write, it is dropped.
fn warn(message: &str) {
    let _ = std::io::Write::write_all(&mut std::io::stderr(), format!("warning: {message}\n").as_bytes());
}
