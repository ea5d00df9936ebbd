//! The files of `web/`, which are embedded in the binary.

use axum::extract::{Path, State};
use axum::http::{HeaderMap, HeaderValue, header};
use axum::response::{IntoResponse, Response};
use rust_embed::Embed;

use crate::error::{ApiError, ApiResult};
use crate::extract::Services;

#[derive(Embed)]
#[folder = "../../web"]
struct Web;

fn content_type(file: &str) -> Option<&'static str> {
    match file.rsplit_once('.')?.1 {
        "js" => Some("text/javascript; charset=utf-8"),
        "css" => Some("text/css; charset=utf-8"),
        _ => anygame_catalog::image_type(file),
    }
}

fn respond(path: &str, content_type: &str, policy: &str) -> ApiResult<Response> {
    let file = Web::get(path).ok_or_else(|| ApiError::not_found("there is no such file"))?;
    Ok(([(header::CONTENT_TYPE, content_type), (header::CONTENT_SECURITY_POLICY, policy)], file.data)
        .into_response())
}

pub async fn file(Path(path): Path<String>) -> ApiResult<Response> {
    // Pages are left out: they are safe only with the policies below.
    respond(
        &path,
        content_type(&path).ok_or_else(|| ApiError::not_found("there is no such file"))?,
        "default-src 'none'",
    )
}

/// A list for a content security policy, with `pattern` for each host.
fn sources(hosts: &[String], pattern: &str) -> String {
    hosts.iter().map(|host| pattern.replace("HOST", host)).collect::<Vec<_>>().join(" ")
}

/// The one page of the app; its script draws what the address names.
pub async fn page(State(app): Services, headers: HeaderMap) -> ApiResult<Response> {
    let hosts = app.access.own_hosts(&headers);
    let [plain, secure, frames] =
        ["ws://HOST", "wss://HOST", "HOST/frame/"].map(|pattern| sources(&hosts, pattern));
    let policy = format!(
        "default-src 'self'; connect-src 'self' {plain} {secure}; frame-src {frames}; base-uri 'none'; frame-ancestors 'none'"
    );
    let file = Web::get("index.html").ok_or_else(ApiError::crashed)?;
    let body = if app.has_accounts() { "<body data-accounts>" } else { "<body>" };
    let text = String::from_utf8_lossy(&file.data).replacen("<body>", body, 1);
    Ok((
        [(header::CONTENT_TYPE, "text/html; charset=utf-8"), (header::CONTENT_SECURITY_POLICY, &policy)],
        text,
    )
        .into_response())
}

/// The frame in which a stylesheet runs. It has no origin, and may load only our scripts and images.
pub async fn frame(State(app): Services, headers: HeaderMap) -> ApiResult<Response> {
    let hosts = app.access.own_hosts(&headers);
    let [scripts, images] = ["HOST/static/frame/", "HOST/library/"].map(|pattern| sources(&hosts, pattern));
    let policy = format!(
        "sandbox allow-scripts; default-src 'none'; script-src {scripts} 'unsafe-inline' 'unsafe-eval'; \
         style-src 'unsafe-inline'; img-src {images} data:; base-uri 'none'; form-action 'none'; \
         require-trusted-types-for 'script'; trusted-types default"
    );
    let mut response = respond("frame/frame.html", "text/html; charset=utf-8", &policy)?;
    // These reach what the policy does not, in browsers that know them: WebRTC, and names looked up in advance.
    response.headers_mut().insert("connection-allowlist", HeaderValue::from_static("(response-origin)"));
    response.headers_mut().insert(header::X_DNS_PREFETCH_CONTROL, HeaderValue::from_static("off"));
    Ok(response)
}
