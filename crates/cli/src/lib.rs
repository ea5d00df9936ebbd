//! The command line, for the binary and for the Python package. Each command has a file.
//!
//! This crate is internal to anygame and is not an interface: use the `anygame` crate.

// These macros panic when the reader has gone.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod analyse;
mod backup;
mod bench;
mod board;
mod check;
mod data;
mod failure;
mod folder;
mod games;
mod grades;
mod human;
mod import;
mod interrupt;
mod invite;
mod load;
mod match_log;
mod matches;
mod options;
mod output;
mod perft;
mod player;
mod player_folder;
mod playtest;
mod position;
mod query;
mod serve;
mod server_client;
mod show;
mod solve;
mod standings;
mod submit;
mod tournament;
mod train;
mod verify;
mod worker;

use std::ffi::OsString;

use clap::{Parser, Subcommand};

pub use data::default_data_folder;
use failure::CommandResult;

/// Plays any game from its rules, in Gamemaster's Epilog or classic GDL.
#[derive(Parser)]
#[command(name = "anygame", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object, and nothing else, on standard output
    #[arg(long, global = true, display_order = 100)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Play in a browser
    Serve(serve::Args),
    /// List the shipped and stored games
    Games(data::DataArgs),
    /// Show the position after some moves
    Show(show::Args),
    /// Ask a rulesheet a question, or apply a move to a state
    Query(query::Args),
    /// Replay a trace and report the first difference from the rules
    Verify(verify::Args),
    /// Count the sequences of moves of each length
    Perft(perft::Args),
    /// Measure random playouts a second
    Bench(bench::Args),
    /// Referee matches between players
    Match(matches::Args),
    /// Prove a position's value under best play
    Solve(solve::Args),
    /// Estimate the value of each move in a position
    Analyse(analyse::Args),
    /// Learn a game by self-play, and keep the model for `best`
    Train(train::Args),
    /// Serve a player over HTTP, for other people's referees
    Player(player::Args),
    /// Run or resume a tournament
    Tournament(tournament::Args),
    /// Play the matches of tournaments that come through NATS
    Worker(worker::Args),
    /// Print the link by which a teacher or a student joins a server, or resets their password
    Invite(invite::Args),
    /// Hand a player in to a course's server
    Submit(submit::Args),
    /// Copy the whole data folder, even while a server uses it
    Backup(backup::Args),
    /// Make a working game folder to start from
    New(folder::NewArgs),
    /// Print a guess at a game's board file, to save and refine
    Board(load::GameArgs),
    /// Take in a whole collection of games, or turn a saved Gamemaster page into a game folder
    Import(folder::ImportArgs),
    /// Find the faults in a rulesheet
    Check(check::Args),
    /// Measure a game's balance, length and depth
    Playtest(playtest::Args),
}

/// Gives the exit status. The first of `args` is the name of the program.
pub fn main(args: impl IntoIterator<Item = OsString>) -> u8 {
    let Cli { command, json } = Cli::parse_from(args);
    match run(command, json) {
        Ok(()) => 0,
        Err(failure) => failure.report(json),
    }
}

fn run(command: Command, as_json: bool) -> CommandResult<()> {
    let report = match command {
        Command::Serve(args) => return serve::run(&args, as_json),
        Command::Player(args) => return player::run(args, as_json),
        Command::Worker(args) => return worker::run(&args, as_json),
        Command::Check(args) => return check::run(&args, as_json),
        Command::Tournament(args) => return tournament::run(&args, as_json),
        Command::Games(data) => games::run(&data)?,
        Command::Invite(args) => invite::run(&args)?,
        Command::Submit(args) => submit::run(&args)?,
        Command::Backup(args) => backup::run(&args)?,
        Command::New(args) => folder::new(&args)?,
        Command::Board(args) => board::run(&args)?,
        Command::Import(args) => folder::import(&args)?,
        Command::Playtest(args) => playtest::run(&args)?,
        Command::Show(args) => show::run(&args, as_json)?,
        Command::Query(args) => query::run(&args)?,
        Command::Verify(args) => verify::run(&args)?,
        Command::Perft(args) => perft::run(&args)?,
        Command::Bench(args) => bench::run(&args)?,
        Command::Match(args) => matches::run(&args)?,
        Command::Solve(args) => solve::run(&args)?,
        Command::Train(args) => train::run(&args)?,
        Command::Analyse(args) => analyse::run(&args)?,
    };
    report.print(as_json)
}
