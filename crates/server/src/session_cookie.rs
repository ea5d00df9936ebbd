//! The cookie that keeps a person signed in.

use aide::OperationOutput;
use aide::generate::GenContext;
use aide::openapi::{self, Operation};
use anygame_course::SESSION_MILLIS;
use axum::Json;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use cookie::time::Duration;
use cookie::{Cookie, SameSite};
use schemars::JsonSchema;
use serde::Serialize;

const NAME: &str = "anygame_session";

pub fn token_in(headers: &HeaderMap) -> Option<String> {
    let lines = headers.get_all(header::COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
    lines
        .flat_map(Cookie::split_parse)
        .flatten()
        .find(|cookie| cookie.name() == NAME)
        .map(|cookie| cookie.value().to_owned())
}

/// A reply that sets the cookie, or without a token removes it.
pub struct WithSession<T> {
    pub token: Option<String>,
    /// The server's address, as the browser knows it.
    pub site: String,
    pub reply: T,
}

impl<T: Serialize> IntoResponse for WithSession<T> {
    fn into_response(self) -> Response {
        let cookie = Cookie::build((NAME, self.token.as_deref().unwrap_or_default()))
            .path("/api")
            .http_only(true)
            .same_site(SameSite::Lax)
            .secure(self.site.starts_with("https:"))
            .max_age(Duration::milliseconds(if self.token.is_some() { SESSION_MILLIS } else { 0 }));
        ([(header::SET_COOKIE, cookie.to_string())], Json(self.reply)).into_response()
    }
}

impl<T: JsonSchema> OperationOutput for WithSession<T> {
    type Inner = T;

    fn inferred_responses(
        context: &mut GenContext,
        operation: &mut Operation,
    ) -> Vec<(Option<u16>, openapi::Response)> {
        Json::<T>::inferred_responses(context, operation)
    }
}
