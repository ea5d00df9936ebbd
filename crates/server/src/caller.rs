//! Who is asking, and what that lets them see.

use anygame_store::{Account, Audience};
use axum::http::StatusCode;

use crate::error::{ApiError, ApiResult};

#[derive(Clone, Debug)]
pub enum Caller {
    Visitor {
        /// Whether the server has accounts.
        can_sign_in: bool,
    },
    /// Has the operator's token, or the server has none.
    Operator,
    Member(Account),
}

impl Caller {
    pub fn account(&self) -> Option<&Account> {
        if let Self::Member(account) = self { Some(account) } else { None }
    }

    pub fn account_id(&self) -> Option<i64> {
        self.account().map(|account| account.id)
    }

    /// A teacher may do all that the operator may.
    pub fn is_operator(&self) -> bool {
        matches!(self, Self::Operator | Self::Member(Account { teacher: true, .. }))
    }

    /// The narrowest that it is always part of.
    pub fn audience(&self) -> Audience {
        match self {
            Self::Visitor { .. } => Audience::Public,
            _ if self.is_operator() => Audience::Private,
            _ => Audience::Class,
        }
    }

    /// `owner` is an account.
    pub fn ensure_may_see(&self, audience: Audience, owner: Option<i64>) -> ApiResult<()> {
        let (status, reason) = match self {
            _ if audience <= self.audience() || (owner.is_some() && owner == self.account_id()) => {
                return Ok(());
            }
            Self::Visitor { can_sign_in: true } => {
                (StatusCode::UNAUTHORIZED, "you must be signed in for this")
            }
            Self::Visitor { can_sign_in: false } => {
                (StatusCode::UNAUTHORIZED, "this needs the operator's token")
            }
            _ if owner.is_some() => (StatusCode::FORBIDDEN, "this is only for its owner and the teachers"),
            _ => (StatusCode::FORBIDDEN, "this is only for teachers"),
        };
        Err(ApiError::new(status, reason))
    }

    /// It must be the owner's account, a teacher or the operator.
    pub fn ensure_owns(&self, owner: Option<i64>) -> ApiResult<()> {
        self.ensure_may_see(Audience::Private, owner)
    }

    /// Its account, which the operator's token does not have.
    pub fn member(&self) -> ApiResult<&Account> {
        match self {
            Self::Member(account) => Ok(account),
            Self::Visitor { can_sign_in: true } => {
                Err(ApiError::new(StatusCode::UNAUTHORIZED, "you must be signed in for this"))
            }
            _ => Err(ApiError::forbidden(
                "this needs an account, on a server that was started with --accounts",
            )),
        }
    }
}
