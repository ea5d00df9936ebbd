//! Keys and tokens are kept only as hashes, so that a copy of the store opens nothing.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub(crate) fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// Keys are long and random, so a fast hash will do, and the time that a comparison takes tells nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeyHash(pub(crate) String);

impl KeyHash {
    pub fn of(key: &str) -> Self {
        Self(sha256(key))
    }
}
