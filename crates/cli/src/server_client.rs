//! Calls a server's API with a person's token.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use ureq::Agent;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use super::failure::CommandResult;

const PATIENCE: Duration = Duration::from_secs(120);

pub struct ServerClient {
    agent: Agent,
    site: String,
    authorization: String,
}

impl ServerClient {
    /// It trusts the authorities that this machine does.
    #[allow(
        deprecated,
        reason = "ring is built for NATS already, and the other provider is a second large C library"
    )]
    pub fn new(site: &str, token: &str) -> Self {
        let roots = rustls_native_certs::load_native_certs().certs;
        let roots: Vec<_> = roots.iter().map(|root| Certificate::from_der(root).to_owned()).collect();
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::new_with_certs(&roots))
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_global(Some(PATIENCE));
        Self { agent: config.build().into(), site: site.to_owned(), authorization: format!("Bearer {token}") }
    }

    /// `path` is below `/api/`. With a body it is a POST.
    pub fn call(&self, path: &str, body: Option<&Value>) -> CommandResult<Value> {
        let site = &self.site;
        let url = format!("{site}/api/{path}");
        let sent = match body {
            Some(body) => self
                .agent
                .post(url)
                .header("Authorization", &self.authorization)
                .content_type("application/json")
                .send(body.to_string()),
            None => self.agent.get(url).header("Authorization", &self.authorization).call(),
        };
        let unreachable = |error| format!("cannot reach {site}: {error}");
        let mut response = sent.map_err(unreachable)?;
        let status = response.status();
        let reply: Option<Value> =
            serde_json::from_slice(&response.body_mut().read_to_vec().map_err(unreachable)?).ok();
        let reason = match reply {
            Some(reply) if status.is_success() => return Ok(reply),
            _ if status == 401 => {
                format!("the token is wrong, or has expired; make a new one at {site}/account")
            }
            Some(Value::Object(reply)) if reply.contains_key("error") => plain(&reply["error"]),
            _ if status.is_redirection() => {
                format!("{site} redirects elsewhere; does its address begin with https://?")
            }
            _ => format!("{site} answered {status}, and not as an anygame server does"),
        };
        Err(reason.into())
    }
}

/// A server's words, without the codes that steer a terminal.
pub fn plain(value: &Value) -> String {
    value.as_str().unwrap_or_default().replace(char::is_control, " ")
}
