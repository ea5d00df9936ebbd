//! `anygame query`

use anygame_engine::{Game, answer_query, apply_move};
use anygame_rules::{Dialect, Rules, Term, parse_ground_term, parse_ground_terms, parse_term};
use serde_json::json;

use super::data::DataArgs;
use super::failure::{CommandResult, Failure};
use super::load::{Engine, in_rulesheet};
use super::output::{Report, say};

#[derive(clap::Args)]
pub struct Args {
    /// A rulesheet, which need not be a whole game, or anything else that names a game
    file: String,
    /// A condition, such as "legal(M)"
    #[arg(required_unless_present = "action")]
    query: Option<String>,
    /// Print the next state after this move instead; [a,b] for the roles of a KIF game
    #[arg(long = "do", id = "action", value_name = "MOVE", conflicts_with = "query")]
    action: Option<String>,
    /// The facts of the state [default: none]
    #[arg(long, value_name = "FACTS", default_value = "", hide_default_value = true)]
    state: String,
    /// Start from the game's initial state
    #[arg(long, conflicts_with = "state")]
    initial: bool,
    /// Only the interpreter answers arbitrary questions
    #[arg(long, value_enum, default_value = "auto", hide = true)]
    engine: Engine,
    #[command(flatten)]
    data: DataArgs,
}

pub fn run(args: &Args) -> CommandResult<Report> {
    if args.engine == Engine::Circuit {
        return Err("a circuit answers only a game's own questions; `query` needs the interpreter"
            .to_owned()
            .into());
    }
    let files = args.data.find(&args.file)?;
    let fault = |diagnostic| in_rulesheet(&files, diagnostic);
    let rules = Rules::parse(&files.texts.rulesheet).map_err(fault)?;
    let dialect = rules.dialect();
    let initial = args.initial.then(|| Game::interpreted(&rules)).transpose().map_err(fault)?;
    let state = initial.map_or(args.state.clone(), |game| game.machine().initial_facts().join(" "));
    let state =
        parse_ground_terms(&state, dialect).map_err(|error| Failure::located("--state", &state, error))?;
    let answers = match (&args.query, &args.action) {
        (Some(text), _) => {
            let query = parse_term(text, dialect).map_err(|error| Failure::located("QUERY", text, error))?;
            answer_query(&rules, &query, &state)
        }
        (_, Some(text)) => {
            let step =
                parse_ground_term(text, dialect).map_err(|error| Failure::located("--do", text, error))?;
            apply_move(&rules, &moves(step, dialect), &state)
        }
        _ => return Err(Failure::usage("give a query, or --do MOVE")),
    };
    let answers = answers.map_err(fault)?;
    if answers.is_empty()
        && state.is_empty()
        && !args.initial
        && std::io::IsTerminal::is_terminal(&std::io::stderr())
    {
        say("note: nothing holds in the empty state; --initial asks about the opening position\n");
    }
    Ok(Report { text: answers.join("\n"), json: json!({ "answers": answers }) })
}

fn moves(step: Term, dialect: Dialect) -> Vec<Term> {
    let moves: Vec<_> = step.elements().filter(|_| dialect == Dialect::Kif).cloned().collect();
    if moves.is_empty() { vec![step] } else { moves }
}
