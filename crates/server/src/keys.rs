//! The secrets that seats, creators and the operator show.

use anygame_referee::{NoEntropy, Secret};

/// 128 random bits in hexadecimal.
pub fn new_key() -> Result<String, NoEntropy> {
    Ok(Secret::fresh()?.0[..16].iter().map(|byte| format!("{byte:02x}")).collect())
}

/// Compared in full, so that the time taken says nothing of the key.
pub fn is_key(key: &str, offered: &str) -> bool {
    key.len() == offered.len() && key.bytes().zip(offered.bytes()).fold(0, |all, (a, b)| all | (a ^ b)) == 0
}
