//! Who meets whom next on the ladder.

use std::collections::HashMap;

use anygame_referee::stable_hash;

pub struct Contestant<'a> {
    pub key: &'a str,
    pub rating: f64,
    /// By game.
    pub can_play: Vec<bool>,
}

/// A match that counts, or is being played.
pub struct Meeting<'a> {
    pub game: usize,
    pub keys: Vec<&'a str>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Encounter {
    /// Places among the contestants.
    pub players: [usize; 2],
    pub game: usize,
}

/// The one with the fewest matches, if that is below `matches_each`, meets one that it has met least. Of those it
/// prefers one that needs matches too, and then the nearest in rating, whose result tells most.
pub fn next_encounter(
    contestants: &[Contestant<'_>],
    meetings: &[Meeting<'_>],
    matches_each: usize,
) -> Option<Encounter> {
    let mut by_key = HashMap::<_, Vec<_>>::new();
    for meeting in meetings {
        let distinct =
            meeting.keys.iter().enumerate().filter(|&(seat, key)| !meeting.keys[..seat].contains(key));
        distinct.for_each(|(_, &key)| by_key.entry(key).or_default().push(meeting));
    }
    let meetings_of = |place: usize| by_key.get(contestants[place].key).map_or(&[][..], Vec::as_slice);
    let mut needy: Vec<_> =
        (0..contestants.len()).filter(|&place| meetings_of(place).len() < matches_each).collect();
    needy.sort_by_key(|&place| meetings_of(place).len());
    needy.into_iter().find_map(|first| {
        let own = &contestants[first];
        let shared = |other: usize| {
            (0..own.can_play.len())
                .filter(move |&game| own.can_play[game] && contestants[other].can_play[game])
        };
        let rivals = (0..contestants.len()).filter(|&other| other != first && shared(other).next().is_some());
        let second = rivals.min_by_key(|&other| {
            let rival = &contestants[other];
            let met = meetings_of(first).iter().filter(|meeting| meeting.keys.contains(&rival.key)).count();
            // Without the hash, the unrated would all meet those at the top of the list.
            let lot =
                stable_hash(own.key.bytes().chain(rival.key.bytes()).chain(meetings.len().to_le_bytes()));
            (met, meetings_of(other).len() >= matches_each, (own.rating - rival.rating).abs() as u32, lot)
        })?;
        let game = shared(second).min_by_key(|&game| {
            meetings_of(first)
                .iter()
                .chain(meetings_of(second))
                .filter(|meeting| meeting.game == game)
                .count()
        })?;
        Some(Encounter { players: [first, second], game })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_get_their_matches_against_different_rivals_in_games_that_both_can_play() {
        let keys: Vec<_> = (0..9).map(|number| number.to_string()).collect();
        let can_play = |place| vec![place != 8, place < 4];
        let contestants: Vec<_> = (0..9)
            .map(|place| Contestant { key: &keys[place], rating: 1500.0, can_play: can_play(place) })
            .collect();
        let mut meetings = Vec::new();
        while let Some(Encounter { mut players, game }) = next_encounter(&contestants, &meetings, 4) {
            assert!(players.iter().all(|&place| can_play(place)[game]));
            players.sort_unstable();
            let pair: Vec<_> = players.map(|place| &*keys[place]).into();
            assert!(meetings.iter().all(|earlier: &Meeting<'_>| earlier.keys != pair));
            meetings.push(Meeting { game, keys: pair });
        }
        let count = |key: &String| meetings.iter().filter(|meeting| meeting.keys.contains(&&**key)).count();
        assert!(keys[..8].iter().all(|key| (4..=5).contains(&count(key))) && count(&keys[8]) == 0);
    }
}
