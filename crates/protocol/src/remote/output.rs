//! Keeps what a player's process prints, by the message that it was answering, and within bounds.

use std::collections::BTreeMap;

/// The harnesses print this when they are done with a message.
const END_OF_MESSAGE: u8 = 0x1e;
const STEP_BYTES: usize = 8 << 10;
const MATCH_BYTES: usize = 128 << 10;
/// Stack traces have room of their own, so that a talkative player still gets them.
const TRACE_BYTES: usize = 4 << 10;
const ALL_TRACES_BYTES: usize = 32 << 10;
const TAIL_BYTES: usize = 8 << 10;

#[derive(Default)]
struct Section {
    printed: Vec<u8>,
    left_out: usize,
    trace: String,
}

#[derive(Default)]
pub struct Output {
    /// By message, from 0.
    sections: BTreeMap<usize, Section>,
    /// How many messages the process has said that it is done with.
    pub messages_ended: usize,
    /// How many it has been sent. It cannot be at a later one, whatever it prints.
    pub messages_sent: usize,
    pub total_bytes: u64,
    kept_bytes: usize,
    trace_bytes: usize,
    /// The last that it printed in the present message, which may say why it died.
    tail: Vec<u8>,
}

/// Text without the codes that steer a terminal.
fn legible(text: &str) -> String {
    text.replace("\r\n", "\n").replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}")
}

pub fn without_marks(bytes: &[u8]) -> Vec<u8> {
    bytes.iter().copied().filter(|&byte| byte != END_OF_MESSAGE).collect()
}

impl Output {
    pub fn add(&mut self, bytes: &[u8]) {
        self.total_bytes += bytes.len() as u64;
        for (place, part) in bytes.split(|&byte| byte == END_OF_MESSAGE).enumerate() {
            if place > 0 {
                self.messages_ended = self.messages_sent.min(self.messages_ended + 1);
                self.tail.clear();
            }
            if !part.is_empty() {
                self.keep(part);
            }
        }
    }

    fn keep(&mut self, bytes: &[u8]) {
        let message = self.messages_ended.min(self.messages_sent.saturating_sub(1));
        let section = self.sections.entry(message).or_default();
        let room = (STEP_BYTES - section.printed.len()).min(MATCH_BYTES - self.kept_bytes).min(bytes.len());
        section.printed.extend(&bytes[..room]);
        section.left_out += bytes.len() - room;
        self.kept_bytes += room;
        self.tail.extend(bytes);
        self.tail.drain(..self.tail.len().saturating_sub(TAIL_BYTES));
    }

    /// Gives whether it is the first.
    pub fn add_trace(&mut self, message: usize, trace: &str) -> bool {
        let is_first = self.trace_bytes == 0;
        if self.trace_bytes < ALL_TRACES_BYTES && message < self.messages_sent {
            let kept = &trace.as_bytes()[..trace.len().min(TRACE_BYTES)];
            self.sections.entry(message).or_default().trace +=
                &format!("{}\n", String::from_utf8_lossy(kept));
            self.trace_bytes += kept.len() + 1;
        }
        is_first
    }

    pub fn tail(&self) -> String {
        String::from_utf8_lossy(&self.tail).into_owned()
    }

    /// Each message's text, with its number.
    pub fn take(&mut self) -> Vec<(usize, String)> {
        let text = |Section { printed, left_out, trace }| {
            let mut text = String::from_utf8_lossy(&printed).into_owned();
            if !text.is_empty() && !text.ends_with('\n') {
                text.push('\n');
            }
            if left_out > 0 {
                text += &format!("[{left_out} more bytes were not kept]\n");
            }
            legible(&(text + &trace))
        };
        std::mem::take(&mut self.sections)
            .into_iter()
            .map(|(message, section)| (message, text(section)))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_goes_to_its_message_however_it_is_cut_and_never_beyond_the_last() {
        let mut output = Output { messages_sent: 3, ..Output::default() };
        [&b"a\xc3"[..], b"\xa9\x1e\x1e\x1b[2Jb", b"\x1e\x1e\x1ec"]
            .into_iter()
            .for_each(|bytes| output.add(bytes));
        assert_eq!(output.take(), [(0, "aé\n".to_owned()), (2, "\u{fffd}[2Jbc\n".to_owned())]);
    }

    #[test]
    fn a_step_and_a_match_are_capped_but_a_trace_still_fits() {
        let mut output = Output { messages_sent: 40, ..Output::default() };
        for _ in 0..40 {
            output.add(&[&[b'x'; STEP_BYTES + 5][..], &[END_OF_MESSAGE]].concat());
        }
        output.add_trace(39, "at play");
        let sections = output.take();
        assert!(sections[0].1.ends_with("x\n[5 more bytes were not kept]\n"));
        assert_eq!(sections[39].1, format!("[{} more bytes were not kept]\nat play\n", STEP_BYTES + 5));
        assert_eq!(sections.iter().map(|(_, text)| text.matches('x').count()).sum::<usize>(), MATCH_BYTES);
    }
}
