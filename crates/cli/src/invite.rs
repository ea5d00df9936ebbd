//! `anygame invite`

use anygame_course::{Accounts, CourseError, new_account};
use serde_json::json;

use super::data::DataArgs;
use super::failure::CommandResult;
use super::options::{DEFAULT_SITE, site};
use super::output::Report;

#[derive(clap::Args)]
pub struct Args {
    /// One word, or an email address
    login: String,
    /// For a new account, the name that others see [default: the login]
    #[arg(long, default_value = "", hide_default_value = true)]
    name: String,
    /// Make a new account a teacher's
    #[arg(long)]
    teacher: bool,
    /// The server's address, as browsers know it
    #[arg(long, default_value = DEFAULT_SITE, value_parser = site)]
    url: String,
    #[command(flatten)]
    data: DataArgs,
}

pub fn run(args: &Args) -> CommandResult<Report> {
    let new = [new_account(&args.login, &args.name, args.teacher)?];
    let store = args.data.open()?;
    store.add_accounts(&new)?;
    let (account, _) = store.account_by_login(&new[0].login)?.ok_or(CourseError::NotFound("account"))?;
    if args.teacher && !account.teacher {
        return Err(format!(
            "{} is a student's account; a teacher can change that on the class's page",
            account.login
        )
        .into());
    }
    let purpose = match (account.joined, account.teacher) {
        (true, _) => "set a new password within a day",
        (false, true) => "join as a teacher within 14 days",
        (false, false) => "join as a student within 14 days",
    };
    let invitation = Accounts::new(&store).invite(vec![account], &args.url, true)?.swap_remove(0);
    let text = format!(
        "This link works once. With it, `{}` can {purpose}:\n{}",
        invitation.account.login, invitation.link
    );
    Ok(Report { text, json: json!(invitation) })
}
