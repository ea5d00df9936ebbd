//! Text as people really save it.

/// Decodes UTF-8, UTF-16 with or without a byte-order mark, or else Windows' Latin-1.
pub fn decode(bytes: &[u8]) -> String {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&rest.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [1..=255, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0, 1..=255, ..] => utf16(bytes, u16::from_be_bytes),
        _ => str::from_utf8(bytes).map_or_else(|_| bytes.iter().copied().map(latin).collect(), str::to_owned),
    }
}

fn latin(byte: u8) -> char {
    // Of Windows' additions, these are the ones that editors put in unasked.
    match byte {
        0x85 => '…',
        0x91..=0x97 => ['‘', '’', '“', '”', '•', '–', '—'][usize::from(byte - 0x91)],
        _ => char::from(byte),
    }
}

fn is_fence(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with("```")
        || (line.starts_with("~~~") && line.trim().trim_start_matches('~').chars().all(char::is_alphabetic))
}

/// The same text with plain line ends and spaces, and without a byte-order mark. If it has Markdown
/// fences, only what is inside them is kept. Every line keeps its number.
pub fn tidy(text: &str) -> String {
    let plain = |c: char| match c {
        '\r' => Some('\n'),
        '\u{feff}' | '\u{200b}' | '\u{1a}' => None,
        '\u{a0}' | '\u{2007}' | '\u{202f}' | '\u{3000}' => Some(' '),
        _ => Some(c),
    };
    let text: String = text.replace("\r\n", "\n").chars().filter_map(plain).collect();
    if text.lines().filter(|line| is_fence(line)).count() < 2 {
        return text;
    }
    let mut is_inside = false;
    let kept = |line| {
        is_inside ^= is_fence(line);
        if is_inside && !is_fence(line) { line } else { "" }
    };
    text.split('\n').map(kept).collect::<Vec<_>>().join("\n")
}

/// The ASCII character that `c` was probably meant to be.
pub fn intended(c: char) -> Option<char> {
    match c {
        '“' | '”' | '„' | '«' | '»' => Some('"'),
        '‘' | '’' => Some('\''),
        '–' | '—' | '−' => Some('-'),
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(c as u32 - 0xfee0),
        _ => None,
    }
}

/// Names the first character in `text` that only looks like the one that was meant.
pub fn look_alike(text: &str) -> Option<String> {
    let (found, meant) = text.chars().find_map(|c| Some((c, intended(c)?)))?;
    Some(format!("`{found}` (U+{:04X}) should probably be `{meant}`", found as u32))
}
