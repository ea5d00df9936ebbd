//! Processes that run until they are stopped, and HTTP to talk to them.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

/// It is killed, as by `kill -9`, when it is dropped.
pub struct Service {
    pub child: Child,
    /// `HOST:PORT`, if its first line of output has one.
    pub address: String,
}

impl Service {
    pub fn spawn(command: &mut Command) -> Self {
        Self { child: command.stdout(Stdio::piped()).spawn().unwrap(), address: String::new() }
    }

    /// Waits for its first line.
    pub fn start(command: &mut Command) -> Self {
        let (mut service, mut line) = (Self::spawn(command), String::new());
        BufReader::new(service.child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        assert!(!line.is_empty(), "{command:?} did not start");
        service.address = line
            .split("http://")
            .nth(1)
            .unwrap_or_default()
            .chars()
            .take_while(|c| "0123456789.:".contains(*c))
            .collect();
        service
    }

    pub fn of(args: &[&str]) -> Self {
        Self::start(crate::anygame().args(args))
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// The whole reply to these bytes.
    pub fn exchange(&self, request: &str) -> String {
        let (mut stream, mut reply) = (TcpStream::connect(&self.address).unwrap(), Vec::new());
        // A refusal may come, and the connection close, before all is sent.
        let _ = stream.write_all(request.as_bytes());
        let _ = stream.read_to_end(&mut reply);
        String::from_utf8_lossy(&reply).into_owned()
    }

    /// `route` is a method and a path. Each of `headers` ends in CRLF.
    pub fn request(&self, route: &str, headers: &str, body: &str) -> (u16, String) {
        let host =
            if headers.contains("Host:") { String::new() } else { format!("Host: {}\r\n", self.address) };
        let reply = self.exchange(&format!(
            "{route} HTTP/1.0\r\n{host}{headers}Content-Length: {}\r\n\r\n{body}",
            body.len()
        ));
        (reply[9..12].parse().unwrap(), reply.split_once("\r\n\r\n").unwrap().1.to_owned())
    }

    #[track_caller]
    pub fn api(&self, route: &str, body: &Value) -> Value {
        let (status, reply) =
            self.request(route, "", &if body.is_null() { String::new() } else { body.to_string() });
        assert_eq!(status, 200, "{route}: {reply}");
        serde_json::from_str(&reply).unwrap()
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[track_caller]
pub fn wait_until(mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(180);
    while !holds() {
        assert!(Instant::now() < deadline, "it never came to pass");
        std::thread::sleep(Duration::from_millis(20));
    }
}
