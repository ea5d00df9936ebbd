//! Joining, signing in and signing out.

use std::net::IpAddr;
use std::sync::Arc;

use anygame_referee::{NoEntropy, Secret};
use anygame_store::{Account, DAY, KeyHash, NewAccount, Store, Token, TokenKind, now};
use anygame_tournament::spreadsheet::{Sheet, text};
use schemars::JsonSchema;
use serde::Serialize;

use crate::error::{CourseError, CourseResult};
use crate::guesses::Guesses;
use crate::passwords;

pub const SESSION_MILLIS: i64 = 14 * DAY;
const INVITATION_MILLIS: i64 = 14 * DAY;
const RESET_MILLIS: i64 = DAY;
const COMMAND_TOKEN_MILLIS: i64 = 180 * DAY;
const MAX_NAME_BYTES: usize = 100;

/// A link that sets an account's password, once.
#[derive(Serialize, JsonSchema)]
pub struct Invitation {
    pub account: Account,
    /// It is not shown again.
    pub link: String,
    /// In milliseconds since 1970.
    pub expires: i64,
}

pub struct Session {
    pub account: Account,
    pub token: String,
}

pub struct Accounts {
    store: Arc<Store>,
    guesses: Guesses,
}

/// 128 random bits in hexadecimal.
pub fn new_key() -> Result<String, NoEntropy> {
    Ok(hex::encode(&Secret::fresh()?.0[..16]))
}

fn tidy_login(login: &str) -> String {
    login.trim().to_lowercase()
}

fn excerpt(text: &str) -> String {
    text.chars().take(40).flat_map(char::escape_debug).collect()
}

/// Without a name, the login serves as one.
pub fn new_account(login: &str, name: &str, is_teacher: bool) -> CourseResult<NewAccount> {
    let login = tidy_login(login);
    let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
    let is_login = login.len() <= MAX_NAME_BYTES
        && login.starts_with(char::is_alphanumeric)
        && login.chars().all(|c| c.is_alphanumeric() || "._@+-'".contains(c));
    if !is_login {
        return Err(CourseError::invalid(format!(
            "`{}` cannot be a login, which is one word of up to {MAX_NAME_BYTES} bytes, or an email address",
            excerpt(&login)
        )));
    } else if name.len() > MAX_NAME_BYTES || name.contains(char::is_control) {
        return Err(CourseError::invalid(format!(
            "`{}` is not a name of up to {MAX_NAME_BYTES} bytes",
            excerpt(&name)
        )));
    }
    Ok(NewAccount { name: if name.is_empty() { login.clone() } else { name }, login, is_teacher })
}

impl Invitation {
    /// For a mail merge.
    pub fn csv(all: &[Self]) -> String {
        let mut sheet = Sheet::new(["login", "name", "link"]);
        all.iter().for_each(|each| {
            sheet.add_row([&each.account.login, &each.account.name, &each.link].map(|cell| text(cell)))
        });
        sheet.into_csv()
    }
}

fn dead_link() -> CourseError {
    CourseError::Forbidden(
        "this link has been used, or has expired; sign in, or ask a teacher for a new one".to_owned(),
    )
}

impl Accounts {
    pub fn new(store: &Arc<Store>) -> Self {
        Self { store: Arc::clone(store), guesses: Guesses::new() }
    }

    /// `site` is the server's address. With `replaces`, the accounts' earlier links stop working.
    pub fn invite(
        &self,
        accounts: Vec<Account>,
        site: &str,
        replaces: bool,
    ) -> CourseResult<Vec<Invitation>> {
        let mut tokens = Vec::new();
        let mut invitations = Vec::new();
        for account in accounts {
            if !account.active {
                return Err(CourseError::Conflict(format!("the account {} is deactivated", account.login)));
            }
            let key = new_key()?;
            let expires = now() + if account.joined { RESET_MILLIS } else { INVITATION_MILLIS };
            tokens.push(Token {
                hash: KeyHash::of(&key),
                account: account.id,
                kind: TokenKind::Link,
                expires,
            });
            // No browser sends what follows `#`, so no log has it, and a mail scanner does not use it up.
            invitations.push(Invitation {
                account,
                link: format!("{}/join#{key}", site.trim_end_matches('/')),
                expires,
            });
        }
        self.store.add_tokens(&tokens, replaces)?;
        Ok(invitations)
    }

    /// Whose link this is. Looking does not use it up.
    pub fn invited(&self, key: &str) -> CourseResult<Account> {
        self.store.token_holder(&KeyHash::of(key), TokenKind::Link)?.ok_or_else(dead_link)
    }

    /// It ends the account's other links, sessions and tokens.
    pub fn join(&self, key: &str, password: &str) -> CourseResult<Session> {
        let hash = passwords::hash(password, &self.invited(key)?.login)?;
        self.begin_session(self.store.set_password_by_link(&KeyHash::of(key), &hash)?.ok_or_else(dead_link)?)
    }

    /// Counts a guess at a login's password, which must be done before it is tried.
    pub fn admit_guess(&self, login: &str, address: IpAddr) -> CourseResult {
        self.guesses.admit(&tidy_login(login).chars().take(MAX_NAME_BYTES + 1).collect::<String>(), address)
    }

    pub fn sign_in(&self, login: &str, password: &str) -> CourseResult<Session> {
        self.begin_session(self.verify(login, password)?)
    }

    /// It ends the account's other links, sessions and tokens.
    pub fn change_password(&self, login: &str, old: &str, new: &str) -> CourseResult<Session> {
        let account = self.verify(login, old)?;
        self.store.set_password(account.id, &passwords::hash(new, &account.login)?)?;
        self.begin_session(account)
    }

    pub fn sign_out(&self, token: &str) -> CourseResult {
        Ok(self.store.delete_token(&KeyHash::of(token))?)
    }

    /// It takes the place of the account's earlier one.
    pub fn new_command_token(&self, account: &Account) -> CourseResult<String> {
        self.issue(account, TokenKind::Command, COMMAND_TOKEN_MILLIS)
    }

    pub fn update(&self, changed: Account) -> CourseResult<Account> {
        let changed = Account { name: new_account(&changed.login, &changed.name, false)?.name, ..changed };
        self.store.update_account(&changed)?;
        Ok(changed)
    }

    pub fn forget_idle_guessers(&self) {
        self.guesses.forget_idle();
    }

    fn verify(&self, login: &str, password: &str) -> CourseResult<Account> {
        let (account, hash) = self.store.account_by_login(&tidy_login(login))?.unzip();
        let is_right = passwords::is_right(password, hash.flatten().as_deref());
        match account.filter(|_| is_right) {
            Some(account) if account.active => Ok(account),
            Some(_) => Err(CourseError::Forbidden("a teacher has deactivated this account".to_owned())),
            None => Err(CourseError::Forbidden("the login or the password is wrong".to_owned())),
        }
    }

    fn begin_session(&self, account: Account) -> CourseResult<Session> {
        Ok(Session { token: self.issue(&account, TokenKind::Session, SESSION_MILLIS)?, account })
    }

    fn issue(&self, account: &Account, kind: TokenKind, millis: i64) -> CourseResult<String> {
        let key = new_key()?;
        let token = Token { hash: KeyHash::of(&key), account: account.id, kind, expires: now() + millis };
        self.store.add_tokens(&[token], kind == TokenKind::Command)?;
        Ok(key)
    }
}
