//! Refusals, as a status and `{"error": reason}`.

use anygame::{Diagnostic, MatchError};
use anygame_store::StoreError;
use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::json;

pub type ApiResult<T> = Result<T, ApiError>;

#[derive(Clone, Debug)]
pub struct ApiError(pub StatusCode, pub String);

impl ApiError {
    pub fn not_found(reason: impl Into<String>) -> Self {
        Self(StatusCode::NOT_FOUND, reason.into())
    }

    pub fn forbidden(reason: impl Into<String>) -> Self {
        Self(StatusCode::FORBIDDEN, reason.into())
    }

    pub fn conflict(reason: impl Into<String>) -> Self {
        Self(StatusCode::CONFLICT, reason.into())
    }

    pub fn busy(reason: impl Into<String>) -> Self {
        Self(StatusCode::SERVICE_UNAVAILABLE, reason.into())
    }

    pub fn failed(reason: impl Into<String>) -> Self {
        Self(StatusCode::INTERNAL_SERVER_ERROR, reason.into())
    }

    pub fn refused(reason: impl Into<String>) -> Self {
        Self(StatusCode::UNPROCESSABLE_ENTITY, reason.into())
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        (self.0, Json(json!({ "error": self.1 }))).into_response()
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
            other => Self::refused(other.to_string()),
        }
    }
}

impl From<StoreError> for ApiError {
    fn from(error: StoreError) -> Self {
        Self(
            if error.is_full { StatusCode::INSUFFICIENT_STORAGE } else { StatusCode::INTERNAL_SERVER_ERROR },
            error.message,
        )
    }
}

pub fn within(name: &str, value: f64, range: std::ops::RangeInclusive<f64>) -> ApiResult<f64> {
    range
        .contains(&value)
        .then_some(value)
        .ok_or_else(|| ApiError::refused(format!("{name} must be from {} to {}", range.start(), range.end())))
}

/// Runs work that may take a while, such as running a rulesheet, off the threads that serve requests.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> ApiResult<T> + Send + 'static,
) -> ApiResult<T> {
    let failed = |_| ApiError::failed("the server failed at this request");
    tokio::task::spawn_blocking(work).await.map_err(failed)?
}
