//! Finds workers of the first release, which see none of today's jobs, and tells them to upgrade.
//!
//! They would skip openings and draw dice from the seed, so their matches could not be counted with the others.

use anygame_protocol::PlayerConfig;

use crate::job::Job;
use crate::nats::error::NatsError;
use crate::nats::link::{FIRST_RELEASE_JOBS, Link, timely};
use crate::nats::message::{Order, RemoteKinds, pack};
use crate::pairing::Pairing;
use crate::plan::Plan;

/// That of a notice, which no match has.
pub const NOTICE_SLOT: usize = usize::MAX;
pub const WARNING: &str =
    "a worker of the first release is connected, and can play none of these matches; upgrade it";
/// All that such a worker will print is the name of a player that it does not know.
const NOTICE: &str = "this worker is too old for the tournaments on this server; upgrade anygame";

/// A job that such a worker can read, but not play.
fn notice(tag: &str, plan: &Plan) -> Vec<u8> {
    let pairing = Pairing { slot: NOTICE_SLOT, game: 0, seats: vec![0], seed: 0, opening_seed: 0 };
    let job = Job::of(plan, &pairing, "", |_| PlayerConfig::BuiltIn(NOTICE.to_owned()));
    pack(&Order { tag: tag.to_owned(), job })
}

/// Gives whether there were any. Only they ever wait at their queue.
pub async fn notify(link: &Link, tag: &str, plan: &Plan) -> Result<bool, NatsError> {
    let kinds = &RemoteKinds::default().subject();
    let waiting = link.consumer(FIRST_RELEASE_JOBS, kinds).await?.cached_info().num_waiting;
    for _ in 0..waiting {
        timely(link.jetstream.publish(FIRST_RELEASE_JOBS.subject(kinds), notice(tag, plan).into())).await?;
    }
    Ok(waiting > 0)
}
