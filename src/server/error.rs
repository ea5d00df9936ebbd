//! Refusals, as a status and `{"error": reason}`.

use anygame::{Diagnostic, MatchError};
use axum::Json;
use axum::extract::rejection::JsonRejection;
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

impl From<JsonRejection> for ApiError {
    fn from(rejection: JsonRejection) -> Self {
        Self(rejection.status(), rejection.body_text())
    }
}

/// Runs work that may take a while, such as running a rulesheet, off the threads that serve requests.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> ApiResult<T> + Send + 'static,
) -> ApiResult<T> {
    let failed =
        |_| ApiError(StatusCode::INTERNAL_SERVER_ERROR, "the server failed at this request".to_owned());
    tokio::task::spawn_blocking(work).await.map_err(failed)?
}
