//! The `anygame` command.

mod catalog;
mod cli;

fn main() -> std::process::ExitCode {
    cli::main()
}
