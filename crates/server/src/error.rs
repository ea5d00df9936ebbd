//! Refusals, as a status and `{"error": reason}`.

use aide::OperationOutput;
use aide::generate::GenContext;
use aide::openapi::{self, Operation};
use anygame_catalog::CatalogError;
use anygame_course::CourseError;
use anygame_referee::{MatchError, NoEntropy};
use anygame_rules::Diagnostic;
use anygame_store::StoreError;
use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;

pub type ApiResult<T> = Result<T, ApiError>;

/// A refusal.
#[derive(Clone, Debug, Serialize, JsonSchema, thiserror::Error)]
#[error("{reason}")]
pub struct ApiError {
    #[serde(skip)]
    pub status: StatusCode,
    #[serde(rename = "error")]
    pub reason: String,
}

impl ApiError {
    pub fn new(status: StatusCode, reason: impl ToString) -> Self {
        Self { status, reason: reason.to_string() }
    }

    pub fn not_found(reason: impl ToString) -> Self {
        Self::new(StatusCode::NOT_FOUND, reason)
    }

    pub fn forbidden(reason: impl ToString) -> Self {
        Self::new(StatusCode::FORBIDDEN, reason)
    }

    pub fn conflict(reason: impl ToString) -> Self {
        Self::new(StatusCode::CONFLICT, reason)
    }

    pub fn busy(reason: impl ToString) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, reason)
    }

    pub fn failed(reason: impl ToString) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, reason)
    }

    pub fn crashed() -> Self {
        Self::failed("the server failed at this request")
    }

    pub fn refused(reason: impl ToString) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, reason)
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let challenge =
            (self.status == StatusCode::UNAUTHORIZED).then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        (self.status, challenge, Json(self)).into_response()
    }
}

impl OperationOutput for ApiError {
    type Inner = Self;

    fn inferred_responses(
        context: &mut GenContext,
        operation: &mut Operation,
    ) -> Vec<(Option<u16>, openapi::Response)> {
        Json::<Self>::operation_response(context, operation)
            .map(|response| (None, response))
            .into_iter()
            .collect()
    }
}

impl From<Diagnostic> for ApiError {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::refused(format!("the rulesheet has a fault at {diagnostic}"))
    }
}

impl From<MatchError> for ApiError {
    fn from(error: MatchError) -> Self {
        match error {
            MatchError::Rules(diagnostic) => diagnostic.into(),
            MatchError::Refused(_) => Self::refused(error),
            MatchError::TakeBackForbidden | MatchError::TakeBackWouldTell => Self::forbidden(error),
            MatchError::Over
            | MatchError::AlreadyMoved
            | MatchError::NothingToTakeBack
            | MatchError::ResultStands(_) => Self::conflict(error),
        }
    }
}

impl From<StoreError> for ApiError {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Full(_) => Self::new(StatusCode::INSUFFICIENT_STORAGE, error),
            _ => Self::failed(error),
        }
    }
}

impl From<CatalogError> for ApiError {
    fn from(error: CatalogError) -> Self {
        match error {
            CatalogError::Store(error) => error.into(),
            _ => Self::refused(error),
        }
    }
}

impl From<CourseError> for ApiError {
    fn from(error: CourseError) -> Self {
        match error {
            CourseError::Invalid(_) => Self::refused(error),
            CourseError::NotFound(_) => Self::not_found(error),
            CourseError::Forbidden(_) => Self::forbidden(error),
            CourseError::Conflict(_) => Self::conflict(error),
            CourseError::TooMany(_) => Self::new(StatusCode::TOO_MANY_REQUESTS, error),
            CourseError::Unavailable(_) => Self::busy(error),
            CourseError::Store(error) => error.into(),
        }
    }
}

impl From<NoEntropy> for ApiError {
    fn from(error: NoEntropy) -> Self {
        Self::failed(error)
    }
}

pub fn within(name: &str, value: f64, range: std::ops::RangeInclusive<f64>) -> ApiResult<f64> {
    let refusal = || ApiError::refused(format!("{name} must be from {} to {}", range.start(), range.end()));
    range.contains(&value).then_some(value).ok_or_else(refusal)
}
