//! `anygame serve`

use std::net::{SocketAddr, TcpListener};
use std::num::NonZeroU32;

use anygame_server::{Policy, Server, new_key};
use serde_json::json;

use super::data::DataArgs;
use super::failure::CommandResult;
use super::output::{Report, warn};

const LOOPBACK_RATE: NonZeroU32 = NonZeroU32::new(5000).unwrap();
const OPEN_RATE: NonZeroU32 = NonZeroU32::new(50).unwrap();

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
    /// The operator's token [default: none for this machine alone, and else a new one]
    #[arg(long, env = "ANYGAME_TOKEN", hide_env_values = true, value_parser = token)]
    token: Option<String>,
    /// Answer to this name too, as behind a proxy on this machine
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// The requests a second that one address may make [default: 50, or 5000 for this machine alone]
    #[arg(long)]
    rate: Option<NonZeroU32>,
}

fn token(text: &str) -> Result<String, &'static str> {
    (!text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic()))
        .then(|| text.to_owned())
        .ok_or("expected ASCII without spaces")
}

pub fn run(args: &Args, as_json: bool) -> CommandResult<()> {
    let (listener, address) = listen(&args.host, args.port)?;
    let is_private = address.ip().is_loopback() && args.allow_host.is_empty();
    let made_token = (!is_private && args.token.is_none()).then(new_key).transpose()?;
    let policy = Policy {
        public_names: args.allow_host.clone(),
        answers_to_any: !address.ip().is_loopback(),
        token: args.token.clone().or(made_token.clone()),
        rate: args.rate.unwrap_or(if address.ip().is_loopback() { LOOPBACK_RATE } else { OPEN_RATE }),
    };
    let server = Server::new(args.data.open()?, policy, warn)?;
    let url = format!("http://{address}/");
    let text = format!(
        "anygame is at {url} (Ctrl-C stops it)\n{}",
        made_token.as_ref().map_or(String::new(), |token| format!("the operator's token is {token}"))
    );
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
