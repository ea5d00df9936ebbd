//! Who may ask what, and how often. It keeps other sites' pages, and stylesheets, away from the server.

use std::net::{IpAddr, SocketAddr};
use std::num::NonZeroU32;
use std::sync::Arc;

use axum::extract::{ConnectInfo, Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};

use crate::body::{MAX_UPLOAD_BYTES, read_body};
use crate::error::{ApiError, ApiResult};
use crate::keys::is_key;

/// An address may save up this many seconds' requests.
const BURST_SECONDS: NonZeroU32 = NonZeroU32::new(4).unwrap();

pub struct Policy {
    /// The names by which browsers know it, behind a proxy.
    pub public_names: Vec<String>,
    /// Otherwise it answers only to those and to localhost.
    pub answers_to_any: bool,
    /// Without one, everyone is the operator.
    pub token: Option<String>,
    /// Requests to the API a second, for each address.
    pub rate: NonZeroU32,
}

pub struct Access {
    policy: Policy,
    limiter: DefaultKeyedRateLimiter<IpAddr>,
}

/// The `Host` header, if it is safe to repeat in another header.
fn host(headers: &HeaderMap) -> Option<&str> {
    headers.get(header::HOST)?.to_str().ok().filter(|host| is_host(host))
}

fn is_host(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_:[]".contains(&byte))
}

impl Access {
    pub fn new(policy: Policy) -> Self {
        // The limiter counts in nanoseconds.
        let rate = policy.rate.min(const { NonZeroU32::new(1_000_000_000).unwrap() });
        let quota = Quota::per_second(rate).allow_burst(rate.saturating_mul(BURST_SECONDS));
        Self { policy, limiter: RateLimiter::keyed(quota) }
    }

    pub fn admit_operator(&self, headers: &HeaderMap) -> ApiResult<()> {
        let offered =
            headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let offered = offered
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .map(|(_, token)| token.trim());
        let is_operator = self
            .policy
            .token
            .as_ref()
            .is_none_or(|token| offered.is_some_and(|offered| is_key(token, offered)));
        is_operator
            .then_some(())
            .ok_or_else(|| ApiError::new(StatusCode::UNAUTHORIZED, "this needs the operator's token"))
    }

    /// A site that points its own name at this machine would otherwise count as the same origin.
    fn answers_to(&self, host: &str) -> bool {
        self.policy.answers_to_any
            || self.is_public(host)
            || host.parse::<Authority>().is_ok_and(|authority| {
                let name = authority.host().trim_matches(['[', ']']);
                name.eq_ignore_ascii_case("localhost")
                    || name.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
            })
    }

    fn is_public(&self, host: &str) -> bool {
        host.parse::<Authority>().is_ok_and(|authority| {
            let name = authority.host().trim_matches(['[', ']']);
            self.policy.public_names.iter().any(|other| other.eq_ignore_ascii_case(name))
        })
    }

    /// The hosts under which a browser may have asked for this page. A proxy may have put its own in the header.
    pub fn own_hosts(&self, headers: &HeaderMap) -> Vec<String> {
        let asked = host(headers).unwrap_or_default();
        let names = self.policy.public_names.iter().filter(|name| !self.is_public(asked) && is_host(name));
        names.map(|name| format!("{name}:*")).chain([asked.to_owned()]).collect()
    }

    fn check_host(&self, headers: &HeaderMap) -> ApiResult<()> {
        match host(headers) {
            None => Err(ApiError::forbidden("the request has no usable Host header")),
            Some(host) if !self.answers_to(host) => {
                Err(ApiError::forbidden("this server answers only to localhost; see --allow-host"))
            }
            Some(_) => Ok(()),
        }
    }

    fn count_request(&self, address: IpAddr) -> ApiResult<()> {
        self.limiter.check_key(&address).map_err(|_| {
            let reason = format!("too many requests: the limit is {} a second", self.policy.rate);
            ApiError::new(StatusCode::TOO_MANY_REQUESTS, reason)
        })
    }

    /// Frees what is kept of addresses that have all their requests in hand again.
    pub fn forget_idle_addresses(&self) {
        self.limiter.retain_recent();
    }
}

fn check_origin(access: &Access, headers: &HeaderMap) -> ApiResult<()> {
    let text = |name| headers.get(name).map(|value: &HeaderValue| value.to_str().unwrap_or_default());
    // Behind a proxy that rewrites Host, the browser's word that a page is of the same origin stands in for it.
    let is_own = |site| {
        Some(site) == host(headers)
            || (access.is_public(site) && text("sec-fetch-site").is_none_or(|site| site == "same-origin"))
    };
    let is_foreign =
        text("origin").is_some_and(|origin| origin.split_once("://").is_none_or(|(_, site)| !is_own(site)));
    // A browser names no origin when a page merely loads an address, as an image say.
    if is_foreign
        || (text("sec-fetch-site") == Some("cross-site") && text("sec-fetch-dest") != Some("document"))
    {
        return Err(ApiError::forbidden(
            "the API answers only to this server's own pages; behind a proxy, give their name with --allow-host",
        ));
    }
    Ok(())
}

pub async fn guard(
    State(access): State<Arc<Access>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    mut request: Request,
    next: Next,
) -> ApiResult<Response> {
    access.check_host(request.headers())?;
    if request.uri().path().starts_with("/api/") {
        check_origin(&access, request.headers())?;
        access.count_request(peer.ip())?;
        // A connection whose request is refused unread cannot be kept alive.
        let (head, body) = request.into_parts();
        request = Request::from_parts(head, read_body(body, MAX_UPLOAD_BYTES).await?.into());
    }
    let mut response = next.run(request).await;
    let headers = response.headers_mut();
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-cache"));
    Ok(response)
}
