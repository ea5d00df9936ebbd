//! `anygame worker`, and the options for NATS.

use std::path::PathBuf;

use anygame_protocol::{Language, sandbox};
use anygame_tournament::nats::{self, Access, Identity, RemoteKinds};
use serde_json::json;

use super::data::DataArgs;
use super::failure::{CommandResult, Failure};
use super::options::cores;
use super::output::{Report, warn};

#[derive(clap::Args)]
#[command(next_help_heading = "NATS")]
pub struct NatsArgs {
    /// A NATS server with JetStream: nats://HOST:4222 or tls://HOST:4222, with USER:PASSWORD@ or TOKEN@ if need be
    #[arg(long, value_name = "URL", env = "ANYGAME_NATS", hide_env_values = true)]
    nats: Option<String>,
    /// A credentials file
    #[arg(long, value_name = "FILE", requires = "nats")]
    nats_creds: Option<PathBuf>,
    /// The certificate of the authority that signed the server's
    #[arg(long, value_name = "FILE", requires = "nats")]
    nats_ca: Option<PathBuf>,
    /// This client's certificate
    #[arg(long, value_name = "FILE", requires = "nats_key")]
    nats_cert: Option<PathBuf>,
    /// Its private key
    #[arg(long, value_name = "FILE", requires = "nats_cert")]
    nats_key: Option<PathBuf>,
}

impl NatsArgs {
    pub fn access(&self) -> Option<Access> {
        let identity = self.nats_cert.clone().zip(self.nats_key.clone());
        let identity = identity.map(|(certificate, key)| Identity { certificate, key });
        Some(Access {
            url: self.nats.clone()?,
            credentials: self.nats_creds.clone(),
            authority: self.nats_ca.clone(),
            identity,
        })
    }
}

#[derive(clap::Args)]
pub struct Args {
    /// The cores to keep busy [default: all]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..=500))]
    cores: Option<u16>,
    /// Take matches with js: players, and so run the code that comes with them
    #[arg(long)]
    allow_js: bool,
    /// Take matches with python: players, and so run the code that comes with them, with no sandbox
    #[arg(long)]
    allow_python: bool,
    /// Take matches with students' players, and run those in a sandbox
    #[arg(long)]
    allow_submissions: bool,
    /// Take matches with http: players, and so call the addresses that they name
    #[arg(long)]
    allow_http: bool,
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    nats: NatsArgs,
}

/// A worker that would run a language bare also runs it in a sandbox, if it can.
fn allowed_kinds(args: &Args) -> CommandResult<RemoteKinds> {
    let mut obstacles = Vec::new();
    let mut has_sandbox = |language: Language, runs_bare: bool| {
        (args.allow_submissions || runs_bare)
            && language.require_sandbox().map_err(|error| obstacles.push(error.to_string())).is_ok()
    };
    let sandboxed_js = has_sandbox(Language::JavaScript, args.allow_js);
    let sandboxed_python = has_sandbox(Language::Python, args.allow_python);
    match (args.allow_submissions, sandboxed_js || sandboxed_python) {
        (true, false) => return Err(obstacles.join("; ").into()),
        (true, true) => obstacles
            .iter()
            .for_each(|obstacle| warn(&format!("some submissions are left to other workers: {obstacle}"))),
        (false, _) => {}
    }
    Ok(RemoteKinds {
        js: args.allow_js,
        http: args.allow_http,
        python: args.allow_python,
        sandboxed_js,
        sandboxed_python,
    })
}

pub fn run(args: &Args, as_json: bool) -> CommandResult<()> {
    let access = args.nats.access().ok_or_else(|| Failure::usage("a worker needs --nats URL"))?;
    // It would take those matches from other workers, only to fail them.
    args.allow_js.then(anygame_protocol::require_node).transpose()?;
    args.allow_python.then(anygame_protocol::require_python).transpose()?;
    sandbox::hide(&args.data.folder());
    let allowed = allowed_kinds(args)?;
    let cores = cores(args.cores);
    let ready = Report {
        text: format!("playing matches on {cores} core(s) (Ctrl-C stops it)"),
        json: json!({ "cores": cores }),
    };
    Ok(nats::work(&access, cores, &args.data.folder(), allowed, warn, || drop(ready.print(as_json)))?)
}
