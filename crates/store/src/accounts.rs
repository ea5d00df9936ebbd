//! Accounts, and the tokens that stand for them.

use rusqlite::{Connection, OptionalExtension, Row, params};
use schemars::JsonSchema;
use serde::Serialize;

use crate::database::{Page, Store, Stored, now};
use crate::key_hash::KeyHash;

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Account {
    pub id: i64,
    pub login: String,
    pub name: String,
    pub teacher: bool,
    /// One that is not cannot sign in, and is neither graded nor rated.
    pub active: bool,
    /// Whether it has a password.
    pub joined: bool,
}

pub struct NewAccount {
    pub login: String,
    pub name: String,
    pub is_teacher: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// Sets the password, once.
    Link = 0,
    Session = 1,
    /// For the command line.
    Command = 2,
}

pub struct Token {
    pub hash: KeyHash,
    pub account: i64,
    pub kind: TokenKind,
    /// In milliseconds since 1970.
    pub expires: i64,
}

/// Which accounts to list.
#[derive(Clone, Copy, Default)]
pub struct AccountFilter<'a> {
    /// A part of the login or the name.
    pub search: &'a str,
    /// Only students who are active.
    pub is_enrolled: bool,
}

const COLUMNS: &str = "accounts.id, login, name, is_teacher, is_active, password NOT NULL";

fn account(row: &Row<'_>) -> rusqlite::Result<Account> {
    Ok(Account {
        id: row.get(0)?,
        login: row.get(1)?,
        name: row.get(2)?,
        teacher: row.get(3)?,
        active: row.get(4)?,
        joined: row.get(5)?,
    })
}

fn holder(store: &Connection, hash: &KeyHash, kind: TokenKind) -> rusqlite::Result<Option<Account>> {
    let query = format!(
        "SELECT {COLUMNS} FROM tokens JOIN accounts ON accounts.id = account
        WHERE hash = ? AND kind = ? AND expires > ? AND is_active"
    );
    store.prepare_cached(&query)?.query_row(params![hash.0, kind as i64, now()], account).optional()
}

fn set_password(store: &Connection, id: i64, password_hash: &str) -> rusqlite::Result<()> {
    store.execute("UPDATE accounts SET password = ? WHERE id = ?", params![password_hash, id])?;
    store.execute("DELETE FROM tokens WHERE account = ?", [id]).map(drop)
}

impl Store {
    /// Gives those that were new. The others stay as they are.
    pub fn add_accounts(&self, accounts: &[NewAccount]) -> Stored<Vec<Account>> {
        let insert = format!(
            "INSERT INTO accounts (login, name, is_teacher) VALUES (?, ?, ?) ON CONFLICT DO NOTHING RETURNING {COLUMNS}"
        );
        self.write(|store| {
            let mut insert = store.prepare(&insert)?;
            let add = |new: &NewAccount| {
                insert.query_row(params![new.login, new.name, new.is_teacher], account).optional().transpose()
            };
            accounts.iter().filter_map(add).collect()
        })
    }

    pub fn account(&self, id: i64) -> Stored<Option<Account>> {
        let query = format!("SELECT {COLUMNS} FROM accounts WHERE id = ?");
        self.read(|store| store.prepare_cached(&query)?.query_row([id], account).optional())
    }

    /// With the hash of its password, if it has one.
    pub fn account_by_login(&self, login: &str) -> Stored<Option<(Account, Option<String>)>> {
        let query = format!("SELECT {COLUMNS}, password FROM accounts WHERE login = ?");
        self.read(|store| store.query_row(&query, [login], |row| Ok((account(row)?, row.get(6)?))).optional())
    }

    /// In the order of their logins, and how many there are on all pages.
    pub fn accounts(&self, filter: AccountFilter<'_>, page: Page) -> Stored<(Vec<Account>, usize)> {
        let selection =
            "FROM accounts WHERE (?1 = '' OR instr(login, lower(?1)) OR instr(lower(name), lower(?1)))
            AND (NOT ?2 OR (is_active AND NOT is_teacher))";
        let values = params![filter.search, filter.is_enrolled];
        self.read(|store| {
            let mut query = store.prepare(&format!("SELECT {COLUMNS} {selection} ORDER BY login {page}"))?;
            let accounts = query.query_map(values, account)?.collect::<Result<_, _>>()?;
            let total: u32 =
                store.query_row(&format!("SELECT count(*) {selection}"), values, |row| row.get(0))?;
            Ok((accounts, total as usize))
        })
    }

    /// Its name, and whether it is a teacher's and active. An inactive one loses its tokens.
    pub fn update_account(&self, changed: &Account) -> Stored {
        let Account { id, name, teacher, active, .. } = changed;
        self.write(|store| {
            let update = "UPDATE accounts SET name = ?, is_teacher = ?, is_active = ? WHERE id = ?";
            store.execute(update, params![name, teacher, active, id])?;
            store.execute("DELETE FROM tokens WHERE account = ? AND NOT ?", params![id, active]).map(drop)
        })
    }

    /// Only one that has never joined, and so owns nothing. Gives whether it was such.
    pub fn delete_account(&self, id: i64) -> Stored<bool> {
        self.write(|store| {
            Ok(store.execute("DELETE FROM accounts WHERE id = ? AND password IS NULL", [id])? > 0)
        })
    }

    /// It ends all of the account's tokens.
    pub fn set_password(&self, id: i64, password_hash: &str) -> Stored {
        self.write(|store| set_password(store, id, password_hash))
    }

    /// The same for the holder of a link, which two requests at once cannot both use.
    pub fn set_password_by_link(&self, link: &KeyHash, password_hash: &str) -> Stored<Option<Account>> {
        self.write(|store| {
            let Some(holder) = holder(store, link, TokenKind::Link)? else { return Ok(None) };
            set_password(store, holder.id, password_hash)?;
            Ok(Some(Account { joined: true, ..holder }))
        })
    }

    /// With `replaces`, each account's earlier tokens of that kind end.
    pub fn add_tokens(&self, tokens: &[Token], replaces: bool) -> Stored {
        self.write(|store| {
            store.execute("DELETE FROM tokens WHERE expires <= ?", [now()])?;
            for Token { hash, account, kind, expires } in tokens {
                let delete = "DELETE FROM tokens WHERE account = ? AND kind = ? AND ?";
                store.prepare_cached(delete)?.execute(params![account, *kind as i64, replaces])?;
                let insert = "INSERT INTO tokens VALUES (?, ?, ?, ?)";
                store.prepare_cached(insert)?.execute(params![hash.0, account, *kind as i64, expires])?;
            }
            Ok(())
        })
    }

    /// `None` unless the token is good, and its account active.
    pub fn token_holder(&self, hash: &KeyHash, kind: TokenKind) -> Stored<Option<Account>> {
        self.read(|store| holder(store, hash, kind))
    }

    pub fn delete_token(&self, hash: &KeyHash) -> Stored {
        self.write(|store| store.execute("DELETE FROM tokens WHERE hash = ?", [&hash.0]).map(drop))
    }
}
