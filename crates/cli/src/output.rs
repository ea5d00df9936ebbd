//! What commands write: reports, warnings, progress and files.

use std::io::Write;
use std::path::Path;

use indicatif::{ProgressBar, ProgressStyle};

use super::failure::CommandResult;

const LABEL_WIDTH: usize = 8;
const LINE_WIDTH: usize = 100;

/// What a command has to say, in both forms.
pub struct Report {
    pub text: String,
    pub json: serde_json::Value,
}

impl Report {
    pub fn print(&self, as_json: bool) -> CommandResult<()> {
        let text = if as_json { &self.json.to_string() } else { self.text.trim_end() };
        if text.is_empty() {
            return Ok(());
        }
        match writeln!(std::io::stdout(), "{text}") {
            // A reader such as `head` has all that it wants.
            Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
                Err(format!("cannot write the output: {error}").into())
            }
            _ => Ok(()),
        }
    }
}

/// Writes to standard error. With nowhere to write, as after `| head`, the text is dropped and the work goes on.
pub fn say(text: &str) {
    let _ = std::io::stderr().write_all(text.as_bytes());
}

pub fn warn(message: &str) {
    say(&format!("warning: {message}\n"));
}

pub fn write_file(path: &Path, content: impl AsRef<[u8]>) -> CommandResult<()> {
    Ok(std::fs::write(path, content).map_err(|error| format!("cannot write {}: {error}", path.display()))?)
}

pub fn progress_bar(matches: u64, remark: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{bar:40}} {{pos}}/{{len}} matches, {remark}"));
    ProgressBar::new(matches).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

/// Words in lines of a readable width, to the right of a label.
pub fn labelled(label: &str, words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut text = format!("{label:<0$}", LABEL_WIDTH - 1);
    let mut width = text.len();
    for word in words {
        if width >= LABEL_WIDTH && width + word.as_ref().len() >= LINE_WIDTH {
            text += &format!("\n{:<1$}", "", LABEL_WIDTH - 1);
            width = LABEL_WIDTH - 1;
        }
        text += &format!(" {}", word.as_ref());
        width += 1 + word.as_ref().len();
    }
    text + "\n"
}

/// Such as "1 game" and "2 games".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
