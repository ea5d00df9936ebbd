//! Rulesheets and players go to the server once, and jobs name them by their SHA-256 digests.

use std::num::NonZeroUsize;
use std::sync::Arc;

use lru::LruCache;
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest as _, Sha256};

use crate::job::Job;
use crate::nats::error::NatsError;
use crate::nats::link::{Link, TEXTS};
use crate::nats::message::{is_token, pack, unpack};

const TEXTS_KEPT: NonZeroUsize = NonZeroUsize::new(512).unwrap();

/// In hexadecimal.
pub type Digest = String;
pub type JobByDigest = Job<Digest, Digest>;

fn digest(packed: &[u8]) -> Digest {
    Sha256::digest(packed).iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn subject(tag: &str, digest: &str) -> String {
    TEXTS.subject(&format!("{tag}.{digest}"))
}

/// A rulesheet, a player or a piece of a model, as the coordinator sends it.
pub struct Text {
    pub digest: Digest,
    pub packed: Vec<u8>,
}

impl Text {
    pub fn new(name: &str, value: &impl Serialize, link: &Link) -> Result<Self, NatsError> {
        let packed = pack(value);
        if packed.len() > link.max_payload() {
            return Err(NatsError::TooLarge { name: name.to_owned(), bytes: packed.len() });
        }
        Ok(Self { digest: digest(&packed), packed })
    }
}

/// The packed texts that a worker has fetched.
pub struct TextCache(Mutex<LruCache<Digest, Arc<[u8]>>>);

impl TextCache {
    pub fn new() -> Self {
        Self(Mutex::new(LruCache::new(TEXTS_KEPT)))
    }

    /// `None` if the server no longer has one of its texts.
    pub async fn complete(&self, link: &Link, tag: &str, job: JobByDigest) -> Result<Option<Job>, NatsError> {
        let mut players = Vec::new();
        for digest in &job.players {
            players.push(self.get(link, tag, digest).await?);
        }
        let rulesheet = self.get(link, tag, &job.rulesheet).await?;
        let players: Option<_> = players.into_iter().collect();
        Ok(rulesheet.zip(players).map(|(rulesheet, players)| job.with_texts(rulesheet, players)))
    }

    async fn get<T: DeserializeOwned>(
        &self,
        link: &Link,
        tag: &str,
        wanted: &str,
    ) -> Result<Option<T>, NatsError> {
        let mut packed = self.0.lock().get(wanted).cloned();
        if packed.is_none() && is_token(wanted) {
            let fetched = link.read(TEXTS, &subject(tag, wanted)).await?;
            packed = fetched.filter(|packed| digest(packed) == wanted).map(Arc::from);
            if let Some(packed) = &packed {
                self.0.lock().put(wanted.to_owned(), Arc::clone(packed));
            }
        }
        Ok(packed.and_then(|packed| unpack(&packed)))
    }
}
