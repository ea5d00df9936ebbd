//! Takes the two protocols' messages apart without parsing the terms in them.

/// The outermost terms, which commas separate in Epilog and spaces in KIF.
fn split(text: &str, is_epilog: bool) -> Option<Vec<&str>> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut depth = 0_usize;
    let mut is_quoted = false;
    for (at, byte) in text.bytes().enumerate() {
        let mut cut =
            |end: usize, next: usize| parts.push(text[std::mem::replace(&mut start, next)..end].trim());
        match (byte, is_epilog) {
            (b'"', true) => is_quoted = !is_quoted,
            _ if is_quoted => {}
            (b'(', false) if depth == 0 => {
                cut(at, at);
                depth = 1;
            }
            (b')', false) if depth == 1 => {
                cut(at + 1, at + 1);
                depth = 0;
            }
            (b'(', _) | (b'[', true) => depth += 1,
            (b')', _) | (b']', true) => depth = depth.checked_sub(1)?,
            (b',', true) | (..=b' ', false) if depth == 0 => cut(at, at + 1),
            _ => {}
        }
    }
    parts.push(text[start..].trim());
    parts.retain(|part| !part.is_empty());
    (depth == 0).then_some(parts)
}

/// The elements of a KIF list.
pub fn list(text: &str) -> Option<Vec<&str>> {
    split(text.trim().strip_prefix('(')?.strip_suffix(')')?, false)
}

/// The name and arguments of an Epilog term.
pub fn call(text: &str) -> Option<(&str, Vec<&str>)> {
    match text.trim().split_once('(') {
        Some((name, rest)) => Some((name.trim(), split(rest.strip_suffix(')')?, true)?)),
        None => Some((text.trim(), Vec::new())),
    }
}

/// The elements of an Epilog list.
pub fn elements(text: &str) -> Option<Vec<&str>> {
    split(text.trim().strip_prefix('[')?.strip_suffix(']')?, true)
}
