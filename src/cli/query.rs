//! `anygame query`

use anygame_engine::{Game, answer_query, apply_move};
use anygame_rules::{Diagnostic, Dialect, Rules, Term, infix, names, parse_terms};
use serde_json::json;

use super::data::DataArgs;
use super::load::{Engine, in_rulesheet};
use super::{Failure, Outcome, Report, usage};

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

pub fn run(args: &Args) -> Outcome<Report> {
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
    let state = ground_terms("--state", &state, dialect)?;
    let answers = match (&args.query, &args.action) {
        (Some(query), _) => answer_query(&rules, &only(terms("QUERY", query, dialect)?, "query")?, &state),
        (_, Some(action)) => {
            apply_move(&rules, &moves(only(ground_terms("--do", action, dialect)?, "move")?, dialect), &state)
        }
        _ => return Err(usage("give a query, or --do MOVE")),
    };
    let answers = answers.map_err(fault)?;
    if answers.is_empty()
        && state.is_empty()
        && !args.initial
        && std::io::IsTerminal::is_terminal(&std::io::stderr())
    {
        eprintln!("note: nothing holds in the empty state; --initial asks about the opening position");
    }
    Ok(Report { text: answers.join("\n"), json: json!({ "answers": answers }) })
}

fn terms(origin: &str, text: &str, dialect: Dialect) -> Outcome<Vec<Term>> {
    parse_terms(text, dialect).map_err(|diagnostic| Failure::located(origin, text, diagnostic))
}

fn ground_terms(origin: &str, text: &str, dialect: Dialect) -> Outcome<Vec<Term>> {
    let terms = terms(origin, text, dialect)?;
    if let Some(variable) = terms.iter().flat_map(Term::variables).next() {
        let message = format!("`{}` is a variable, which no fact or move can have", infix(variable, dialect));
        return Err(Failure::located(
            origin,
            text,
            Diagnostic::error("unbound-variable", text, variable.span, message),
        ));
    }
    Ok(terms)
}

fn only(terms: Vec<Term>, what: &str) -> Outcome<Term> {
    let [term] = terms
        .try_into()
        .map_err(|terms: Vec<_>| format!("expected one {what}, but found {}", terms.len()))?;
    Ok(term)
}

fn moves(step: Term, dialect: Dialect) -> Vec<Term> {
    let mut moves = Vec::new();
    let mut rest = &step;
    while let (Dialect::Kif, Some([first, tail])) = (dialect, rest.args_of(names::CONS)) {
        moves.push(first.clone());
        rest = tail;
    }
    if moves.is_empty() { vec![step] } else { moves }
}
