//! `anygame serve`

use std::net::{SocketAddr, TcpListener};
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use anygame_course::{Submissions, new_key};
use anygame_protocol::Language;
use anygame_protocol::sandbox::Limits;
use anygame_server::{CourseOptions, Policy, Server};
use anygame_store::{AccountFilter, Page, Store};
use anygame_tournament::nats::NatsPool;
use anygame_tournament::{LocalPool, MatchPool};
use serde_json::json;

use super::data::DataArgs;
use super::failure::CommandResult;
use super::options::{cores, token};
use super::output::{Report, warn};
use super::worker::NatsArgs;

const LOOPBACK_RATE: NonZeroU32 = NonZeroU32::new(5000).unwrap();
const OPEN_RATE: NonZeroU32 = NonZeroU32::new(50).unwrap();
const NATS_CORES: usize = 64;

#[derive(clap::Args)]
pub struct Args {
    /// 0 picks a free port
    #[arg(long, default_value_t = 8080)]
    port: u16,
    /// The address to listen on
    #[arg(long, default_value = "127.0.0.1")]
    host: String,
    #[command(flatten)]
    data: DataArgs,
    /// The operator's token [default: none for this machine alone without accounts, and else a new one]
    #[arg(long, env = "ANYGAME_TOKEN", hide_env_values = true, value_parser = token)]
    token: Option<String>,
    /// Answer to this name too, as behind a proxy on this machine
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// The requests a second that one address may make [default: 50, or 5000 for this machine alone]
    #[arg(long)]
    rate: Option<NonZeroU32>,
    #[command(flatten)]
    course: CourseArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "A course")]
struct CourseArgs {
    /// Have teachers and students sign in, hand in players and be graded
    #[arg(long)]
    accounts: bool,
    /// The folder with Gamemaster's JavaScript libraries, for students' pages and scripts
    #[arg(long, value_name = "DIR", env = "ANYGAME_JS_LIBRARY")]
    js_library: Option<PathBuf>,
    /// How many cores the course's matches keep busy [default: half, or 64 with --nats]
    #[arg(long, requires = "accounts", value_parser = clap::value_parser!(u16).range(1..=8192))]
    cores: Option<u16>,
    /// The memory that a submitted player may use
    #[arg(long, value_name = "MB", requires = "accounts", default_value_t = Limits::default().memory_mb, value_parser = clap::value_parser!(u32).range(128..=1 << 20))]
    player_memory: u32,
    /// The time for practice that each student has in any 24 hours
    #[arg(long, value_name = "MINUTES", requires = "accounts", default_value = "30", value_parser = minutes)]
    practice_minutes: Duration,
    #[command(flatten)]
    nats: NatsArgs,
}

fn minutes(text: &str) -> Result<Duration, &'static str> {
    let minutes = text.parse().ok().filter(|minutes| (0.0..=1e6).contains(minutes));
    minutes.map(|minutes: f64| Duration::from_secs_f64(60.0 * minutes)).ok_or("expected a number of minutes")
}

fn course_options(args: &Args, store: &Store) -> CommandResult<CourseOptions> {
    let CourseArgs { js_library, cores: wanted, player_memory, practice_minutes, nats, .. } = &args.course;
    match js_library {
        Some(folder) if !folder.join("epilog.js").is_file() => {
            return Err(format!(
                "{} has no epilog.js, so it is not the folder of Gamemaster's libraries",
                folder.display()
            )
            .into());
        }
        Some(_) => {}
        None => warn(
            "without --js-library, a Gamemaster player is taken only together with the libraries that it needs",
        ),
    }
    for language in [Language::JavaScript, Language::Python] {
        Submissions::obstacle_to(language)
            .inspect(|obstacle| warn(&format!("{language} uploads will be refused: {obstacle}")));
    }
    let pool: Box<dyn MatchPool> = match nats.access() {
        Some(access) => Box::new(NatsPool::connect(
            &access,
            &store.course_tag()?,
            wanted.map_or(NATS_CORES, usize::from),
            args.data.models(),
        )?),
        None => Box::new(LocalPool::new(
            wanted.map_or((cores(None) / 2).max(1), usize::from),
            store.folder(),
            warn,
        )),
    };
    Ok(CourseOptions {
        js_library: js_library.clone(),
        limits: Limits { memory_mb: *player_memory },
        pool,
        practice_time: *practice_minutes,
    })
}

pub fn run(args: &Args, as_json: bool) -> CommandResult<()> {
    let (listener, address) = listen(&args.host, args.port)?;
    let is_private = address.ip().is_loopback() && args.allow_host.is_empty() && !args.course.accounts;
    let made_token = (!is_private && args.token.is_none()).then(new_key).transpose()?;
    let policy = Policy {
        public_names: args.allow_host.clone(),
        answers_to_any: !address.ip().is_loopback(),
        token: args.token.clone().or(made_token.clone()),
        rate: args.rate.unwrap_or(if address.ip().is_loopback() { LOOPBACK_RATE } else { OPEN_RATE }),
    };
    let store = args.data.open()?;
    let claim = Server::claim(&store)?;
    let has_accounts = store.accounts(AccountFilter::default(), Page { offset: 0, size: 0 })?.1 > 0;
    if has_accounts && policy.token.is_none() {
        warn("this store has a course, and without --accounts everyone on this machine is its operator");
    }
    let course = args.course.accounts.then(|| course_options(args, &store)).transpose()?;
    let server = Server::new(store, claim, policy, course, warn)?;
    let url = format!("http://{address}/");
    let mut text = format!(
        "anygame is at {url} (Ctrl-C stops it)\n{}",
        made_token.as_ref().map_or(String::new(), |token| format!("the operator's token is {token}"))
    );
    if args.course.accounts && !has_accounts {
        text = format!(
            "{}\nnobody has an account yet; `anygame invite LOGIN --teacher` makes the first",
            text.trim_end()
        );
    }
    Report { text, json: json!({ "url": url, "token": made_token }) }.print(as_json)?;
    Ok(server.run(listener)?)
}

pub fn listen(host: &str, port: u16) -> CommandResult<(TcpListener, SocketAddr)> {
    let bound = TcpListener::bind((host, port)).and_then(|listener| Ok((listener.local_addr()?, listener)));
    let (address, listener) = bound.map_err(|error| match error.kind() {
        std::io::ErrorKind::AddrInUse => format!("port {port} is in use; choose another with --port"),
        _ => format!("cannot listen on {host}:{port}: {error}"),
    })?;
    Ok((listener, address))
}
