//! A player at `http://HOST:PORT`.

use std::io::{self, ErrorKind};
use std::net::{TcpStream, ToSocketAddrs};
use std::str::FromStr;
use std::time::Instant;

use anygame_referee::{FaultKind, PlayerFault};
use serde::{Deserialize, Serialize};

use crate::http::Connection;
use crate::remote::channel::{Channel, Gdl2, MAX_REPLY_BYTES};

const USUAL_PORT: u16 = 9147;
const MAX_REDIRECTS: usize = 3;
/// The endings that ask for a form of GDL-II. They are not sent.
const FORMS: [(&str, Gdl2); 2] = [("#gdl2", Gdl2::Later), ("#gdl2-2011", Gdl2::Of2011)];

enum Reply {
    Text(String),
    /// With the place that it names.
    Redirect(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Address {
    host: String,
    port: u16,
    path: String,
    gdl2: Option<Gdl2>,
}

#[derive(Debug, thiserror::Error)]
#[error("`{}` is not an address such as http://127.0.0.1:{USUAL_PORT}", .0.escape_debug())]
pub struct NotAnAddress(String);

impl FromStr for Address {
    type Err = NotAnAddress;

    fn from_str(text: &str) -> Result<Self, NotAnAddress> {
        let parse = || {
            let (_, rest) = text.split_once("://")?;
            let form =
                FORMS.iter().find_map(|&(ending, form)| Some((rest.strip_suffix(ending)?, Some(form))));
            let (rest, gdl2) = form.unwrap_or((rest, None));
            let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
            let (host, port) = match authority.rsplit_once(':').filter(|(_, port)| !port.ends_with(']')) {
                Some((host, port)) => (host, port.parse().ok().filter(|&port| port > 0)?),
                None => (authority, USUAL_PORT),
            };
            // Both go into the request's head as they are.
            let is_host = !host.is_empty()
                && host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_:[]".contains(&byte));
            (is_host && path.bytes().all(|byte| byte.is_ascii_graphic())).then(|| Self {
                host: host.to_owned(),
                port,
                path: format!("/{path}"),
                gdl2,
            })
        };
        parse().ok_or_else(|| NotAnAddress(text.to_owned()))
    }
}

impl TryFrom<String> for Address {
    type Error = NotAnAddress;

    fn try_from(text: String) -> Result<Self, NotAnAddress> {
        text.parse()
    }
}

impl From<Address> for String {
    fn from(Address { host, port, path, gdl2 }: Address) -> Self {
        let ending = FORMS.iter().find(|&&(_, form)| Some(form) == gdl2).map_or("", |form| form.0);
        format!("http://{host}:{port}{path}{ending}")
    }
}

impl Address {
    fn connect(&self, deadline: Instant) -> io::Result<TcpStream> {
        let left = || deadline.saturating_duration_since(Instant::now());
        let name = format!("{}:{}", self.host, self.port);
        let addresses = if let Ok(address) = name.parse() {
            vec![address]
        } else {
            // The system's resolver takes no deadline.
            let (sender, receiver) = std::sync::mpsc::channel();
            std::thread::Builder::new().spawn(move || sender.send(name.to_socket_addrs()))?;
            receiver.recv_timeout(left()).map_err(|_| ErrorKind::TimedOut)??.collect()
        };
        let mut outcome = Err(ErrorKind::NotFound.into());
        for address in addresses {
            outcome = outcome.or_else(|_: io::Error| TcpStream::connect_timeout(&address, left()));
        }
        outcome
    }

    fn post(&self, connection: &mut Connection, message: &str) -> io::Result<Result<Reply, PlayerFault>> {
        let Self { host, port, path, .. } = self;
        let request = format!(
            "POST {path} HTTP/1.0\r\nAccept: text/delim\r\nHost: {host}:{port}\r\nSender: GAMESERVER\r\nReceiver: GAMEPLAYER\r\n\
             Content-Type: text/acl\r\nContent-Length: {}\r\n\r\n{message}",
            message.len()
        );
        connection.send(request.as_bytes())?;
        let head = loop {
            let line = connection.line(MAX_REPLY_BYTES)?;
            if !trim(&line).to_uppercase().starts_with("HTTP/") {
                return Ok(Err(
                    PlayerFault::new(FaultKind::Unparsable, "the reply is not HTTP").with_reply(&line)
                ));
            }
            let head = connection.head(line)?;
            // `100 Continue` and the like come before the real reply.
            if !matches!(head.status(), Some(100..200)) {
                break head;
            }
        };
        if let Some(300..400) = head.status() {
            return Ok(Ok(Reply::Redirect(head.header("location").unwrap_or_default().to_owned())));
        }
        let body = connection.body(&head, MAX_REPLY_BYTES, |_| false)?;
        let body = trim(&String::from_utf8_lossy(&body)).to_owned();
        Ok(match head.status() {
            Some(status @ 400..) => {
                Err(PlayerFault::new(FaultKind::Crashed, format!("it answered with the status {status}"))
                    .with_reply(&body))
            }
            _ => Ok(Reply::Text(body)),
        })
    }

    /// A player may send the referee to another of its own paths, as frameworks do for a missing
    /// slash, but to no other host or port.
    fn redirected(&self, location: &str) -> Option<Self> {
        let url = if location.starts_with('/') {
            format!("http://{}:{}{location}", self.host, self.port)
        } else {
            location.to_owned()
        };
        url.parse::<Self>().ok().map(|other| Self { gdl2: self.gdl2, ..other }).filter(|other| {
            url.starts_with("http://") && (&other.host, other.port) == (&self.host, self.port)
        })
    }

    fn call(&self, message: &str, deadline: Instant) -> Result<Reply, PlayerFault> {
        let stream = self
            .connect(deadline)
            .map_err(|error| PlayerFault::new(FaultKind::Unreachable, format!("cannot connect: {error}")))?;
        let mut connection = Connection::new(stream, deadline);
        self.post(&mut connection, message).unwrap_or_else(|error| {
            let fault = match error.kind() {
                ErrorKind::TimedOut => PlayerFault::new(FaultKind::Late, "no whole reply came in time"),
                ErrorKind::InvalidData => {
                    PlayerFault::new(FaultKind::Unparsable, format!("the reply is refused: {error}"))
                }
                _ => PlayerFault::new(FaultKind::Crashed, "it closed the connection without a whole reply"),
            };
            let pending = connection.pending();
            Err(if pending.is_empty() { fault } else { fault.with_reply(&pending) })
        })
    }
}

/// Without spaces or a byte-order mark at its ends.
fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
}

impl Channel for Address {
    const HAS_IDS: bool = true;

    fn gdl2(&self) -> Option<Gdl2> {
        self.gdl2
    }

    fn exchange(&mut self, message: &str, deadline: Instant) -> Result<String, PlayerFault> {
        for _ in 0..=MAX_REDIRECTS {
            match self.call(message, deadline)? {
                Reply::Text(text) => return Ok(text),
                Reply::Redirect(location) => {
                    let refusal =
                        || format!("it redirects to `{location}`, which is not on its own host and port");
                    *self = self
                        .redirected(&location)
                        .ok_or_else(|| PlayerFault::new(FaultKind::Unreachable, refusal()))?;
                }
            }
        }
        Err(PlayerFault::new(FaultKind::Unreachable, "it redirects again and again"))
    }
}
