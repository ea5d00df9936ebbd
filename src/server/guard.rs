//! Who may ask what, and how often. It keeps other sites' pages, and stylesheets, away from the server.

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use axum::extract::{ConnectInfo, Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;

use super::error::{ApiError, ApiResult};
use super::{App, lock};

/// An address may save up this many seconds' requests.
const BURST_SECONDS: f64 = 4.0;
const MAX_ADDRESSES: usize = 10_000;

pub struct Policy {
    /// The names that it answers to besides localhost, or `None` for any.
    pub hosts: Option<Vec<String>>,
    /// Without one, everyone is the operator.
    pub token: Option<String>,
    /// Requests to the API a second, for each address.
    pub rate: f64,
}

pub struct Guard {
    policy: Policy,
    /// By address: the requests that it has left, as of when.
    allowances: Mutex<HashMap<IpAddr, (f64, Instant)>>,
}

/// 128 random bits in hexadecimal.
pub fn secret() -> Result<String, String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| format!("the system gives no random numbers: {error}"))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

/// Compared in full, so that the time taken says nothing of the secret.
pub fn is_secret(secret: &str, offered: &str) -> bool {
    secret.len() == offered.len()
        && secret.bytes().zip(offered.bytes()).fold(0, |all, (a, b)| all | (a ^ b)) == 0
}

/// The `Host` header, if it is safe to repeat in another header.
pub fn host(headers: &HeaderMap) -> Option<&str> {
    let host = headers.get(header::HOST)?.to_str().ok()?;
    host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_:[]".contains(&byte)).then_some(host)
}

impl Guard {
    pub fn new(policy: Policy) -> Self {
        Self { policy, allowances: Mutex::default() }
    }

    pub fn admit_operator(&self, headers: &HeaderMap) -> ApiResult<()> {
        let offered =
            headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.strip_prefix("Bearer "));
        let is_operator = self
            .policy
            .token
            .as_ref()
            .is_none_or(|token| offered.is_some_and(|offered| is_secret(token, offered)));
        is_operator
            .then_some(())
            .ok_or_else(|| ApiError(StatusCode::UNAUTHORIZED, "this needs the operator's token".to_owned()))
    }

    /// A site that points its own name at this machine would otherwise count as the same origin.
    fn answers_to(&self, host: &str) -> bool {
        let Some(others) = &self.policy.hosts else { return true };
        host.parse::<Authority>().is_ok_and(|authority| {
            let name = authority.host().trim_matches(['[', ']']);
            others
                .iter()
                .map(String::as_str)
                .chain(["localhost"])
                .any(|other| other.eq_ignore_ascii_case(name))
                || name.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
        })
    }

    fn count_request(&self, address: IpAddr) -> ApiResult<()> {
        let (mut allowances, rate, now) = (lock(&self.allowances), self.policy.rate, Instant::now());
        if allowances.len() >= MAX_ADDRESSES {
            allowances.clear();
        }
        let (left, as_of) = allowances.entry(address).or_insert((BURST_SECONDS * rate, now));
        *left =
            (*left + rate * (now - std::mem::replace(as_of, now)).as_secs_f64()).min(BURST_SECONDS * rate);
        if *left < 1.0 {
            return Err(ApiError(
                StatusCode::TOO_MANY_REQUESTS,
                format!("too many requests: the limit is {rate} a second"),
            ));
        }
        *left -= 1.0;
        Ok(())
    }
}

pub async fn guard(
    State(app): State<Arc<App>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    request: Request,
    next: Next,
) -> ApiResult<Response> {
    let host = host(request.headers())
        .ok_or_else(|| ApiError::forbidden("the request has no usable Host header"))?;
    if !app.guard.answers_to(host) {
        return Err(ApiError::forbidden("this server answers only to localhost; see --allow-host"));
    }
    if request.uri().path().starts_with("/api/") {
        let text =
            |name| request.headers().get(name).map(|value: &HeaderValue| value.to_str().unwrap_or_default());
        let is_foreign = text("origin")
            .is_some_and(|origin| origin.split_once("://").is_none_or(|(_, site)| site != host));
        // A browser names no origin when a page merely loads an address, as an image say.
        if is_foreign
            || (text("sec-fetch-site") == Some("cross-site") && text("sec-fetch-dest") != Some("document"))
        {
            return Err(ApiError::forbidden("the API answers only to this server's own pages"));
        }
        app.guard.count_request(peer.ip())?;
    }
    let mut response = next.run(request).await;
    let headers = response.headers_mut();
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-cache"));
    Ok(response)
}
