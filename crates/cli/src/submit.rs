//! `anygame submit`

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anygame_protocol::PlayerFiles;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::failure::{CommandResult, Failure};
use super::options::{site, token};
use super::output::{Report, say};
use super::server_client::{ServerClient, plain};

const TRIAL_PATIENCE: Duration = Duration::from_secs(60);
const POLL_INTERVAL: Duration = Duration::from_millis(300);

#[derive(clap::Args)]
pub struct Args {
    /// A Gamemaster page or script, or a Python player, with any files that it needs; or a folder of those
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The server's address
    #[arg(long, env = "ANYGAME_URL", value_parser = site)]
    url: String,
    /// Your token, from the server's page for your account
    #[arg(long, env = "ANYGAME_TOKEN", hide_env_values = true, value_parser = token)]
    token: String,
    /// The one to hand it in for [default: the only one whose deadline has not passed]
    #[arg(long, value_name = "NAME")]
    assignment: Option<String>,
    /// Upload it for practice and the ladder, and hand it in for nothing
    #[arg(long, conflicts_with = "assignment")]
    practice: bool,
}

fn choose_assignment(args: &Args, client: &ServerClient) -> CommandResult<Option<Value>> {
    let all = client.call("assignments", None)?["assignments"].as_array().cloned().unwrap_or_default();
    let fits = |each: &&Value| match &args.assignment {
        Some(wanted) => plain(&each["name"]).to_lowercase() == wanted.trim().to_lowercase(),
        None => each["overdue"] == false,
    };
    let names = all.iter().map(|each| format!("`{}`", plain(&each["name"]))).collect::<Vec<_>>().join(", ");
    match (&all.iter().filter(fits).collect::<Vec<_>>()[..], &args.assignment) {
        ([only], _) => Ok(Some((*only).clone())),
        (_, None) if all.is_empty() => Ok(None),
        (_, Some(_)) if all.is_empty() => Err(Failure::usage("the server has no assignments yet")),
        _ => Err(Failure::usage(format!("give --assignment with one of {names}, or --practice"))),
    }
}

pub fn run(args: &Args) -> CommandResult<Report> {
    let files = if let [only] = &args.files[..] {
        PlayerFiles::read(only)
    } else {
        PlayerFiles::read_all(&args.files)
    }?;
    let client = ServerClient::new(&args.url, &args.token);
    let assignment = if args.practice { None } else { choose_assignment(args, &client)? };
    let encoded: Vec<_> = files
        .all()
        .iter()
        .map(|file| json!({ "path": file.name, "content": BASE64_STANDARD.encode(&file.content) }))
        .collect();
    let request = json!({ "files": encoded, "assignment": assignment.as_ref().map(|each| &each["id"]) });
    let mut submission = client.call("submissions", Some(&request))?;
    let purpose = match &assignment {
        Some(chosen) => {
            let is_late =
                client.call(&format!("assignments/{}", chosen["id"]), None)?["own"]["latest"]["late"] == true;
            format!("handed in{} for {}", if is_late { " late" } else { "" }, plain(&chosen["name"]))
        }
        None => "handed in for no assignment".to_owned(),
    };
    let mut text = format!("{} is your version {}, {purpose}.\n", files.main_name(), submission["number"]);
    let began = Instant::now();
    if submission["trial"].is_null() {
        say("uploaded; waiting for its trial\n");
    }
    while submission["trial"].is_null() && began.elapsed() < TRIAL_PATIENCE {
        std::thread::sleep(POLL_INTERVAL);
        // It is handed in, whatever becomes of the connection now.
        let Ok(mut latest) = client.call(&format!("submissions/{}", submission["id"]), None) else { break };
        submission["trial"] = latest["trial"].take();
    }
    text += &match &submission["trial"] {
        Value::Null => "Its trial is still to come.".to_owned(),
        trial if trial["error"].is_null() => "It played its trial without an error.".to_owned(),
        trial => format!("Its trial had an error: {}", plain(&trial["error"])),
    };
    text += &format!("\n{}/submissions/{}", args.url, submission["id"]);
    submission["assignment"] = json!(assignment.map(|each| each["name"].clone()));
    Ok(Report { text, json: submission })
}
