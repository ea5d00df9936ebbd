//! The `anygame` command.

fn main() -> std::process::ExitCode {
    anygame_cli::main(std::env::args_os()).into()
}
