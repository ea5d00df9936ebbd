//! Ground terms as small ids, and sets of tuples of them.

mod store;
mod tuples;

pub use store::{TermId, Terms};
pub use tuples::Tuples;

/// The hash of a short sequence of ids.
#[inline]
fn hash_ids(seed: u64, ids: &[TermId]) -> u64 {
    ids.iter()
        .fold(seed, |hash, id| (hash.rotate_left(23) ^ id.index() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

/// Compares without the call to `memcmp` that `==` makes, which costs more than these few words.
#[inline]
fn same_ids(left: &[TermId], right: &[TermId]) -> bool {
    left.len() == right.len() && left.iter().zip(right).all(|(a, b)| a == b)
}
