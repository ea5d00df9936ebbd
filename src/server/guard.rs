//! Keeps other sites' pages, and stylesheets, away from the server.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, header};
use axum::middleware::Next;
use axum::response::Response;

use super::App;
use super::error::{ApiError, ApiResult};

/// The `Host` header, if it is safe to repeat in another header.
pub fn host(headers: &HeaderMap) -> Option<&str> {
    let host = headers.get(header::HOST)?.to_str().ok()?;
    host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_:[]".contains(&byte)).then_some(host)
}

fn is_loopback(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']);
        name.eq_ignore_ascii_case("localhost")
            || name.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
    })
}

pub async fn guard(State(app): State<Arc<App>>, request: Request, next: Next) -> ApiResult<Response> {
    let host = host(request.headers())
        .ok_or_else(|| ApiError::forbidden("the request has no usable Host header"))?;
    // A site that points its own name at this machine would otherwise count as the same origin.
    if app.address.ip().is_loopback() && !is_loopback(host) {
        return Err(ApiError::forbidden("this server answers only to localhost"));
    }
    if let Some(origin) = request.headers().get(header::ORIGIN)
        && request.uri().path().starts_with("/api/")
        && origin
            .to_str()
            .ok()
            .and_then(|origin| origin.split_once("://"))
            .is_none_or(|(_, site)| site != host)
    {
        return Err(ApiError::forbidden("the API answers only to this server's own pages"));
    }
    let mut response = next.run(request).await;
    let headers = response.headers_mut();
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-cache"));
    Ok(response)
}
