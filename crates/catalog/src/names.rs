//! Which names are safe.

const MAX_NAME: usize = 64;

#[derive(Debug, thiserror::Error)]
#[error("a game's name is up to {MAX_NAME} letters, digits, - and _, and starts with a letter or digit")]
pub struct InvalidName;

/// A name that is safe as a folder's, in an address and in a header.
pub fn check_name(name: &str) -> Result<(), InvalidName> {
    let is_plain = name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    (is_plain && name.len() <= MAX_NAME).then_some(()).ok_or(InvalidName)
}

/// Whether a name stays within the folder that it is joined to.
pub fn is_plain(name: &str) -> bool {
    !name.is_empty() && !name.starts_with(['.', '@', '~']) && !name.contains(['/', '\\', ':', '\0'])
}

/// A name like this one that [`check_name`] allows, with room for a number after it.
pub fn safe_name(name: &str) -> String {
    let safe = name.chars().map(|c| if c.is_ascii_alphanumeric() || c == '_' { c } else { '-' });
    let safe: String = safe.skip_while(|c| !c.is_ascii_alphanumeric()).take(MAX_NAME - 8).collect();
    if safe.is_empty() { "game".to_owned() } else { safe }
}
