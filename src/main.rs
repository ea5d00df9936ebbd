//! The `anygame` command.

mod catalog;
mod cli;
mod server;

fn main() -> std::process::ExitCode {
    cli::main()
}

/// A seed for when the user gives none. It is small enough to type again, and for JSON to keep.
fn fresh_seed() -> u64 {
    getrandom::u32().unwrap_or_else(|_| std::process::id()).into()
}
