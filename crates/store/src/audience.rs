//! Who may see a match or a tournament.

use rusqlite::types::{FromSql, FromSqlResult, ToSql, ToSqlOutput, ValueRef};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Audience {
    #[default]
    Public = 0,
    /// Those with an account.
    Class = 1,
    /// Its owner, the teachers and the operator.
    Private = 2,
}

impl ToSql for Audience {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok((*self as i64).into())
    }
}

impl FromSql for Audience {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Ok(match value.as_i64()? {
            0 => Self::Public,
            1 => Self::Class,
            _ => Self::Private,
        })
    }
}
