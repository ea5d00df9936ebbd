//! Takes messages for a [`ServedPlayer`] over HTTP, each connection on a thread of its own.

use std::io;
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anygame_rules::MAX_SOURCE_BYTES;
use anygame_rules::text::decode;

use crate::address_limit::AddressLimit;
use crate::host::request::Refusal;
use crate::host::served_player::ServedPlayer;
use crate::http::{Connection, is_balanced, unquote};

const MAX_CONNECTIONS: usize = 256;
const MAX_FROM_AN_ADDRESS: usize = 64;
/// For a request to come in, and for its reply to go out.
const TRANSFER_TIME: Duration = Duration::from_secs(20);
/// Pages of any origin may call a player, as the classic protocol has it. The relay page needs that.
const CROSS_ORIGIN: &str = "Access-Control-Allow-Origin: *\r\nAccess-Control-Allow-Methods: POST, GET, OPTIONS\r\n\
    Access-Control-Allow-Headers: Content-Type\r\nAccess-Control-Allow-Private-Network: true\r\nAccess-Control-Max-Age: 86400";

/// `report` hears of each message that is refused. It serves until a connection finds `is_stopped` set.
pub fn serve(listener: &TcpListener, player: ServedPlayer, report: fn(&str), is_stopped: &AtomicBool) {
    let player = Arc::new(player);
    let limit = AddressLimit::new(MAX_FROM_AN_ADDRESS);
    while !is_stopped.load(Ordering::Relaxed) {
        let Ok((stream, peer)) = listener.accept() else {
            std::thread::sleep(Duration::from_millis(50));
            continue;
        };
        if let Some(admission) =
            limit.admit(peer.ip()).filter(|_| Arc::strong_count(&player) <= MAX_CONNECTIONS)
        {
            let player = Arc::clone(&player);
            let _ = std::thread::Builder::new().stack_size(16 << 20).spawn(move || {
                let _admission = admission;
                respond(stream, &player, report)
            });
        }
    }
}

fn respond(stream: TcpStream, player: &ServedPlayer, report: fn(&str)) -> io::Result<()> {
    let received_at = Instant::now();
    let mut connection = Connection::new(stream, received_at + TRANSFER_TIME);
    let answer = match receive(&mut connection) {
        Ok(Some(Envelope { message, receiver })) => player.answer(&message, &receiver, received_at),
        Ok(None) => Ok(String::new()),
        Err(error) if error.kind() == io::ErrorKind::InvalidData => Err(Refusal::Http(error)),
        Err(error) => return Err(error),
    };
    let (status, body) = answer
        .map_err(|refusal| refusal.to_string())
        .inspect_err(|reason| report(reason))
        .map_or_else(|reason| ("400 Bad Request", reason), |reply| ("200 OK", reply));
    connection.deadline = Instant::now() + TRANSFER_TIME;
    let head = format!(
        "Content-Type: text/acl\r\nContent-Length: {}\r\nX-Content-Type-Options: nosniff\r\n{CROSS_ORIGIN}",
        body.len()
    );
    connection.send(format!("HTTP/1.0 {status}\r\n{head}\r\n\r\n{body}").as_bytes())
}

struct Envelope {
    message: String,
    /// The name by which the referee addresses the seat.
    receiver: String,
}

/// Gives `None` for a browser's question about origins.
fn receive(connection: &mut Connection) -> io::Result<Option<Envelope>> {
    // A message can come in the address.
    let line = connection.line(MAX_SOURCE_BYTES)?;
    let head = connection.head(line)?;
    let mut words = head.first_line.split_whitespace();
    let message = match &*words.next().unwrap_or_default().to_uppercase() {
        "OPTIONS" => return Ok(None),
        "GET" => unquote(words.next().unwrap_or_default().trim_start_matches('/')),
        _ => {
            if head.header("expect").is_some() {
                connection.send(b"HTTP/1.1 100 Continue\r\n\r\n")?;
            }
            connection.body(&head, MAX_SOURCE_BYTES, |bytes| {
                bytes.trim_ascii_end().ends_with(b")") && is_balanced(bytes)
            })?
        }
    };
    Ok(Some(Envelope {
        message: decode(&message),
        receiver: head.header("receiver").unwrap_or_default().to_owned(),
    }))
}
