//! `anygame player`

use std::path::PathBuf;
use std::time::Duration;

use anygame_players::{ModelChoice, PlayerSpec};
use anygame_protocol::host::{self, ServedPlayer};
use anygame_rules::html::escape;
use serde_json::json;

use super::data::DataArgs;
use super::failure::CommandResult;
use super::options::seconds;
use super::output::{Report, warn, write_file};
use super::serve::listen;

#[derive(clap::Args)]
pub struct Args {
    /// A built-in player, with options as in best:threads=1, or strategy:FILE
    #[arg(default_value = "best", value_parser = anygame_protocol::local_player)]
    player: PlayerSpec,
    /// 0 picks a free port
    #[arg(long, default_value_t = 9147)]
    port: u16,
    /// The address to listen on
    #[arg(long, default_value = "127.0.0.1")]
    host: String,
    /// What it calls itself
    #[arg(long, default_value = "anygame", value_parser = symbol)]
    name: String,
    /// The time kept back from each clock for the network [default: 15% of the clock, up to 1]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    margin: Option<Duration>,
    /// Past this many matches at once, it answers that it is busy
    #[arg(long, default_value_t = 16, value_parser = clap::value_parser!(u16).range(1..))]
    max_matches: u16,
    /// Do not serve, but write a page that lets the player at this port play inside Gamemaster
    #[arg(long, value_name = "FILE.html")]
    page: Option<PathBuf>,
    #[command(flatten)]
    data: DataArgs,
}

fn symbol(text: &str) -> Result<String, &'static str> {
    let is_symbol = text.starts_with(|c: char| c.is_ascii_lowercase())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_symbol.then(|| text.to_owned()).ok_or("expected a small letter, then letters, digits or _")
}

pub fn run(args: Args, as_json: bool) -> CommandResult<()> {
    if let Some(path) = &args.page {
        let address = format!("http://{}:{}/", args.host, args.port);
        let page = include_str!("relay.html").replace("{{script}}", include_str!("../../../web/relay.js"));
        write_file(path, page.replace("{{name}}", &args.name).replace("{{address}}", &escape(&address)))?;
        let text = format!("wrote {}, which plays as `{}` through {address}", path.display(), args.name);
        return Report { text, json: json!({ "page": path.to_string_lossy() }) }.print(as_json);
    }
    let models = args.data.models();
    if let ModelChoice::File(path) = args.player.model_choice() {
        models.read(path).map_err(|error| error.to_string())?;
    }
    let spec = args.player.pondering_by_default().with_models(&models);
    let (listener, address) = listen(&args.host, args.port)?;
    let url = format!("http://{address}");
    Report { text: format!("{} plays at {url} (Ctrl-C stops it)", args.name), json: json!({ "url": url }) }
        .print(as_json)?;
    let player = ServedPlayer::new(args.name, move || spec.build(), args.margin, args.max_matches.into());
    host::serve(&listener, player, |reason| warn(&reason.escape_debug().to_string()), &false.into());
    Ok(())
}
