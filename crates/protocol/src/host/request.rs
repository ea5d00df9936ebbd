//! A referee's message, in either protocol.

use std::time::Duration;

use anygame_players::PlayerError;
use anygame_referee::MatchError;
use anygame_rules::Diagnostic;

use crate::wire;

/// Why a message is refused.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("the request is refused: {0}")]
    Http(std::io::Error),
    #[error("the message is empty, or its brackets do not match")]
    Garbled,
    #[error("the message is not info, ping, start, play, stop or abort with its arguments")]
    Unknown,
    #[error("a clock is not a number of seconds")]
    Clock,
    #[error("the rules are not a list")]
    RulesNotAList,
    #[error("the rules have a fault at {0}")]
    Rules(#[from] Diagnostic),
    #[error("the game has no such role")]
    NoSuchRole,
    #[error("the game hides information, and `play` must then be {0}")]
    NoPercepts(&'static str),
    #[error("the message is for step {step}, and step {expected} was due")]
    FarAhead { step: usize, expected: usize },
    #[error("`{0}` is not a ground term")]
    NotATerm(String),
    #[error(transparent)]
    Move(#[from] MatchError),
    #[error(transparent)]
    Player(PlayerError),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// In KIF: `(PLAY id (a b))`.
    Classic,
    /// In Epilog: `play(id,a)`.
    Gamemaster,
}

impl Form {
    pub fn reply(self, id: &str, word: &str) -> String {
        if self == Self::Classic || word.is_empty() || id.is_empty() {
            word.to_owned()
        } else {
            format!("reply({id},{word})")
        }
    }
}

pub struct Start<'a> {
    pub role: &'a str,
    pub rules: String,
    pub start_clock: Duration,
    pub play_clock: Duration,
    /// What varies the built-in `random` in this match, if the referee is anygame.
    pub salt: u64,
}

pub enum Request<'a> {
    Info,
    Ping,
    Start(Start<'a>),
    /// What it says of the last step, which the game and its protocol give a meaning.
    Play(Vec<&'a str>),
    Stop,
    Abort,
}

fn clock(text: &str) -> Result<Duration, Refusal> {
    let seconds = text.trim_matches('"').parse().ok().filter(|seconds| (0.0..=1e7).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or(Refusal::Clock)
}

pub struct Message<'a> {
    pub form: Form,
    pub match_id: &'a str,
    pub request: Request<'a>,
}

pub fn parse(message: &str) -> Result<Message<'_>, Refusal> {
    let form = if message.trim_start().starts_with('(') { Form::Classic } else { Form::Gamemaster };
    let parts = match form {
        Form::Classic => wire::list(message).and_then(|parts| Some((*parts.first()?, parts[1..].to_vec()))),
        Form::Gamemaster => wire::call(message),
    };
    let (verb, args) = parts.ok_or(Refusal::Garbled)?;
    let request = match (&*verb.to_lowercase(), &args[..]) {
        ("info", _) => Request::Info,
        ("ping" | "preview", _) => Request::Ping,
        ("start", [_, role, rules, start_clock, play_clock, rest @ ..]) => {
            let statements = match form {
                Form::Classic => wire::list(rules),
                Form::Gamemaster if rules.starts_with('[') => wire::elements(rules),
                Form::Gamemaster => wire::call(rules).map(|(_, statements)| statements),
            };
            // In Epilog, a statement that began with a bracket would otherwise continue the one before.
            let rules = statements.ok_or(Refusal::RulesNotAList)?.join(if form == Form::Classic {
                "\n"
            } else {
                " .\n"
            });
            Request::Start(Start {
                role,
                rules,
                start_clock: clock(start_clock)?,
                play_clock: clock(play_clock)?,
                salt: rest.first().and_then(|salt| salt.parse().ok()).unwrap_or(0),
            })
        }
        ("play", [_, news @ ..]) if !news.is_empty() => Request::Play(news.to_vec()),
        ("stop", [_, ..]) => Request::Stop,
        ("abort", [_, ..]) => Request::Abort,
        _ => return Err(Refusal::Unknown),
    };
    Ok(Message { form, match_id: args.first().copied().unwrap_or_default(), request })
}
