//! Which requests are let in at all, and how often. It keeps other sites' pages, and stylesheets, away from the server.

use std::net::{IpAddr, SocketAddr};
use std::num::NonZeroU32;
use std::sync::Arc;

use anygame_store::KeyHash;
use axum::extract::{ConnectInfo, Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};

use crate::body::{MAX_UPLOAD_BYTES, read_body};
use crate::error::{ApiError, ApiResult};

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

pub fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token.trim())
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

    /// Whether a request with this token is the operator's.
    pub fn is_operators(&self, offered: Option<&str>) -> bool {
        self.policy.token.as_ref().is_none_or(|token| offered.map(KeyHash::of) == Some(KeyHash::of(token)))
    }

    /// A proxy on this machine adds its own client's address to the end of `X-Forwarded-For`.
    pub fn client_address(&self, peer: IpAddr, headers: &HeaderMap) -> IpAddr {
        let last = headers.get_all("x-forwarded-for").iter().next_back();
        let forwarded = last.and_then(|line| line.to_str().ok()?.rsplit(',').next()?.trim().parse().ok());
        forwarded.filter(|_| peer.is_loopback() && !self.policy.public_names.is_empty()).unwrap_or(peer)
    }

    /// The server's address as its users know it, for links that leave the browser.
    pub fn site(&self, headers: &HeaderMap) -> String {
        let text = |name| headers.get(name).and_then(|value: &HeaderValue| value.to_str().ok());
        // The guard has checked that it is ours.
        if let Some(origin) =
            text("origin").filter(|origin| origin.starts_with("http://") || origin.starts_with("https://"))
        {
            return origin.to_owned();
        }
        let asked = host(headers).unwrap_or_default();
        let name =
            self.policy.public_names.first().filter(|_| !self.is_public(asked)).map_or(asked, String::as_str);
        format!("{}://{name}", if text("x-forwarded-proto") == Some("https") { "https" } else { "http" })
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
    let is_api = request.uri().path().starts_with("/api/");
    if is_api {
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
    // Grades and sources must not stay on a shared computer's disk.
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static(if is_api {
        "no-store"
    } else {
        "no-cache"
    }));
    Ok(response)
}
