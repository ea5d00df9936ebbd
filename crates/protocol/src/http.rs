//! HTTP as game players speak it: one message a connection, lenient in what it reads, and strictly
//! bounded in time and size.

use std::io::{self, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::Instant;

const MAX_HEAD_BYTES: usize = 64 << 10;
const MAX_HEADERS: usize = 100;

/// A connection on which everything must happen by a deadline, however slowly the bytes drip.
pub struct Connection {
    pub stream: TcpStream,
    pub deadline: Instant,
    /// Read, but not yet taken.
    buffer: Vec<u8>,
}

pub struct Head {
    pub first_line: String,
    /// With the names in lower case.
    headers: Vec<(String, String)>,
}

impl Head {
    /// That of a reply.
    pub fn status(&self) -> Option<u16> {
        self.first_line.split_whitespace().nth(1)?.parse().ok()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(other, _)| other == name).map(|(_, value)| &**value)
    }
}

fn invalid(reason: impl Into<String>) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, reason.into())
}

impl Connection {
    pub fn new(stream: TcpStream, deadline: Instant) -> Self {
        let _ = stream.set_nodelay(true);
        Self { stream, deadline, buffer: Vec::new() }
    }

    /// What has come and is not yet taken, for a message about it.
    pub fn pending(&self) -> String {
        String::from_utf8_lossy(&self.buffer).into_owned()
    }

    fn timed(&mut self, mut attempt: impl FnMut(&mut TcpStream) -> io::Result<usize>) -> io::Result<usize> {
        loop {
            let left = self.deadline.checked_duration_since(Instant::now()).filter(|left| !left.is_zero());
            self.stream.set_read_timeout(Some(left.ok_or(ErrorKind::TimedOut)?))?;
            self.stream.set_write_timeout(left)?;
            match attempt(&mut self.stream) {
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                outcome => return outcome,
            }
        }
    }

    pub fn send(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        while !bytes.is_empty() {
            bytes = &bytes[self.timed(|stream| stream.write(bytes))?..];
        }
        Ok(())
    }

    /// Returns whether anything came.
    fn fill(&mut self) -> io::Result<bool> {
        let mut chunk = [0; 16 << 10];
        let length = self.timed(|stream| stream.read(&mut chunk))?;
        self.buffer.extend_from_slice(&chunk[..length]);
        Ok(length > 0)
    }

    pub fn line(&mut self, max_bytes: usize) -> io::Result<String> {
        let mut searched = 0;
        loop {
            if let Some(offset) = self.buffer[searched..].iter().position(|&byte| byte == b'\n') {
                let line: Vec<_> = self.buffer.drain(..=searched + offset).collect();
                return Ok(String::from_utf8_lossy(&line).trim().to_owned());
            }
            searched = self.buffer.len();
            if searched > max_bytes {
                return Err(invalid("a line of its head is too long"));
            } else if !self.fill()? {
                return Err(if searched == 0 {
                    ErrorKind::UnexpectedEof.into()
                } else {
                    invalid("it is not HTTP")
                });
            }
        }
    }

    pub fn head(&mut self, first_line: String) -> io::Result<Head> {
        let mut headers = Vec::new();
        for _ in 0..MAX_HEADERS {
            match self.line(MAX_HEAD_BYTES)?.split_once(':') {
                Some((name, value)) => headers.push((name.trim().to_lowercase(), value.trim().to_owned())),
                None => return Ok(Head { first_line, headers }),
            }
        }
        Err(invalid("it has too many headers"))
    }

    /// Without a length, the body ends with the connection, or as soon as `is_whole` says so.
    pub fn body(
        &mut self,
        head: &Head,
        max_bytes: usize,
        is_whole: impl Fn(&[u8]) -> bool,
    ) -> io::Result<Vec<u8>> {
        let too_large = || invalid(format!("it is larger than {} kB", max_bytes >> 10));
        if head.header("transfer-encoding").is_some_and(|coding| coding.eq_ignore_ascii_case("chunked")) {
            let mut body = Vec::new();
            loop {
                let line = self.line(MAX_HEAD_BYTES)?;
                match usize::from_str_radix(line.split(';').next().unwrap_or_default(), 16) {
                    Ok(0) => return Ok(body),
                    Ok(length) if length > max_bytes - body.len() => return Err(too_large()),
                    Ok(length) => body.extend(self.take(length)?),
                    Err(_) if line.is_empty() => {}
                    Err(_) => return Err(invalid("a chunk has no length")),
                }
            }
        }
        match head.header("content-length").map(str::parse::<usize>) {
            Some(Ok(length)) if length <= max_bytes => self.take_bytes_or_characters(length),
            Some(Ok(_)) => Err(too_large()),
            Some(Err(_)) => Err(invalid("its Content-Length is not a number")),
            None => {
                while self.buffer.len() <= max_bytes && !is_whole(&self.buffer) && self.fill()? {}
                if self.buffer.len() > max_bytes { Err(too_large()) } else { self.take(self.buffer.len()) }
            }
        }
    }

    /// ggp-base counts a body's length in Java's characters, so beyond ASCII more bytes may be due.
    fn take_bytes_or_characters(&mut self, length: usize) -> io::Result<Vec<u8>> {
        let mut body = self.take(length)?;
        let mut characters: usize = body.iter().copied().map(utf16_units).sum();
        let is_complete = |body: &[u8]| is_balanced(body) && str::from_utf8(body).is_ok();
        while !body.is_ascii() {
            let is_due = |&&byte: &&u8| {
                characters += utf16_units(byte);
                characters <= length
            };
            let count = self.buffer.iter().take_while(is_due).count();
            body.extend(self.buffer.drain(..count));
            // A sender that counted bytes has sent all, so a wait that brings nothing is no error.
            if !self.buffer.is_empty() || is_complete(&body) || !self.fill().unwrap_or(false) {
                break;
            }
        }
        Ok(body)
    }

    fn take(&mut self, length: usize) -> io::Result<Vec<u8>> {
        while self.buffer.len() < length {
            if !self.fill()? {
                return Err(ErrorKind::UnexpectedEof.into());
            }
        }
        Ok(self.buffer.drain(..length).collect())
    }
}

/// How many of Java's characters begin at this byte of UTF-8.
fn utf16_units(byte: u8) -> usize {
    match byte {
        0x80..0xc0 => 0,
        0xf0.. => 2,
        _ => 1,
    }
}

pub fn is_balanced(bytes: &[u8]) -> bool {
    let count = |mark| bytes.iter().filter(|&&byte| byte == mark).count();
    count(b'(') == count(b')')
}

/// Undoes the percent signs and pluses of an address.
pub fn unquote(text: &str) -> Vec<u8> {
    let text = text.replace('+', " ");
    let mut parts = text.split('%');
    let mut bytes = parts.next().unwrap_or_default().as_bytes().to_vec();
    for part in parts {
        let coded =
            part.split_at_checked(2).and_then(|(hex, rest)| Some((u8::from_str_radix(hex, 16).ok()?, rest)));
        let (first, rest) = coded.unwrap_or((b'%', part));
        bytes.push(first);
        bytes.extend(rest.bytes());
    }
    bytes
}
