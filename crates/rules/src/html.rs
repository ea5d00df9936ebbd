//! Just enough of HTML to find the scripts and texts of Gamemaster's pages. It takes linear time on any input.

/// Elements whose content is text up to their end tag.
const RAW: [&str; 5] = ["script", "textarea", "style", "xmp", "title"];

#[derive(Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    /// With its entities still in.
    Text(&'a str),
    /// `content` is that of a script, a text area or the like.
    Start {
        name: String,
        attributes: &'a str,
        content: &'a str,
    },
    End(String),
}

pub fn pieces(html: &str) -> Vec<Piece<'_>> {
    let lower = html.to_ascii_lowercase();
    let find = |from: usize, mark: &str| lower[from..].find(mark).map_or(html.len(), |offset| from + offset);
    let after = |from: usize, mark: &str| (find(from, mark) + mark.len()).min(html.len());
    let mut pieces = Vec::new();
    let mut at = 0;
    while at < html.len() {
        let rest = &lower[at..];
        let tag = rest.strip_prefix("</").or(rest.strip_prefix('<')).unwrap_or("");
        let name = &tag[..tag.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(tag.len())];
        if rest.starts_with("<!--") {
            at = after(at, "-->");
        } else if rest.starts_with("<!") {
            at = after(at, ">");
        } else if !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
            let end = find(at + usize::from(rest.starts_with('<')), "<");
            pieces.push(Piece::Text(&html[at..end]));
            at = end;
        } else if rest.starts_with("</") {
            pieces.push(Piece::End(name.to_owned()));
            at = after(at, ">");
        } else {
            let start = at + 1 + name.len();
            let end = start + tag_length(&html[start..]);
            let inside = (end + 1).min(html.len());
            at = if RAW.contains(&name) { find(inside, &format!("</{name}")) } else { inside };
            pieces.push(Piece::Start {
                name: name.to_owned(),
                attributes: &html[start..end],
                content: &html[inside..at],
            });
        }
    }
    pieces
}

/// Up to the first `>` that is not in a quoted value.
fn tag_length(text: &str) -> usize {
    let mut quote = None;
    let mut last = 0;
    for (at, byte) in text.bytes().enumerate() {
        match (quote, byte) {
            (None, b'>') => return at,
            (None, b'"' | b'\'') if last == b'=' => quote = Some(byte),
            _ if quote == Some(byte) => quote = None,
            _ => {}
        }
        last = if byte.is_ascii_whitespace() { last } else { byte };
    }
    text.len()
}

pub fn attribute(mut attributes: &str, wanted: &str) -> Option<String> {
    while let Some((before, after)) = attributes.split_once('=') {
        let after = after.trim_start();
        let (value, rest) = match after.chars().next() {
            Some(quote @ ('"' | '\'')) => after[1..].split_once(quote),
            _ => after.split_once(char::is_whitespace),
        }
        .unwrap_or((after, ""));
        if before.split_whitespace().last().is_some_and(|name| name.eq_ignore_ascii_case(wanted)) {
            return Some(unescape(value));
        }
        attributes = rest;
    }
    None
}

pub fn unescape(text: &str) -> String {
    let entity = |name: &str| match name {
        "amp" => Some('&'),
        "lt" => Some('<'),
        "gt" => Some('>'),
        "quot" => Some('"'),
        "apos" => Some('\''),
        "nbsp" => Some(' '),
        _ => match name.strip_prefix("#x").or(name.strip_prefix("#X")) {
            Some(hex) => char::from_u32(u32::from_str_radix(hex, 16).ok()?),
            None => char::from_u32(name.strip_prefix('#')?.parse().ok()?),
        },
    };
    let mut parts = text.split('&');
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (first, rest) =
            part.split_once(';').and_then(|(name, rest)| Some((entity(name)?, rest))).unwrap_or(('&', part));
        plain.push(first);
        plain.push_str(rest);
    }
    plain
}

pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace('\'', "&#39;")
}
