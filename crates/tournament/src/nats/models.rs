//! Models go to the server once, in pieces that fit its messages, and a worker keeps those that it has fetched.

use anygame_players::{Model, ModelChoice, ModelStore};
use anygame_protocol::PlayerConfig;

use crate::nats::error::NatsError;
use crate::nats::link::{Link, TEXTS};
use crate::nats::texts::{Text, subject};

/// More than the largest model takes.
const MAX_BYTES: usize = 64 << 20;

fn piece_name(model: &str, piece: usize) -> String {
    format!("{model}p{piece}")
}

/// Those of the models that some players are told to use.
pub fn model_names(players: &[PlayerConfig]) -> impl Iterator<Item = String> {
    players.iter().filter_map(|player| {
        if let ModelChoice::Name(name) = player.model_choice() { Some(name) } else { None }
    })
}

pub fn pieces(model: &Model, link: &Link) -> Vec<Text> {
    let piece = |(bytes, number): (&[u8], _)| Text {
        digest: piece_name(&model.name(), number),
        packed: bytes.into(),
    };
    model.bytes().chunks(link.max_payload().max(1)).zip(0..).map(piece).collect()
}

/// `None` if the server does not have all of it.
async fn fetch(link: &Link, tag: &str, name: &str) -> Result<Option<Model>, NatsError> {
    let mut bytes = Vec::new();
    for piece in 0.. {
        match link.read(TEXTS, &subject(tag, &piece_name(name, piece))).await? {
            Some(more) if !more.is_empty() && bytes.len() < MAX_BYTES => bytes.extend(more),
            _ => break,
        }
    }
    Ok(Model::read(bytes).ok().filter(|model| model.name() == name))
}

/// Fetches those that the store lacks. One that cannot be had is missed when the job is played.
pub async fn fetch_missing(
    link: &Link,
    tag: &str,
    players: &[PlayerConfig],
    store: &ModelStore,
    warn: fn(&str),
) -> Result<(), NatsError> {
    for name in model_names(players).filter(|name| store.kept_by_name(name).is_none()) {
        if let Some(Err(error)) = fetch(link, tag, &name).await?.map(|model| store.keep_by_name(&model)) {
            warn(&error.to_string());
        }
    }
    Ok(())
}
