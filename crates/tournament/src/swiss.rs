//! Pairs a round of a Swiss so that no later round is forced to repeat a pairing.

/// The tries that a round spends on finding pairs, and again on looking ahead.
const MAX_WORK: usize = 300_000;
/// In a larger field, looking ahead would use up its tries for nothing. There, no repeat is forced
/// before half of the field has been met.
const MAX_LOOKAHEAD_FIELD: usize = 24;

/// Who has met whom. In an odd field, a bye is a meeting with one more player, who does not exist.
pub struct Meetings {
    players: usize,
    have_met: Vec<Vec<bool>>,
}

pub struct Round {
    /// Each two in turn are a pair.
    pub paired: Vec<usize>,
    pub bye: Option<usize>,
}

struct Work {
    pairing: usize,
    lookahead: usize,
}

impl Meetings {
    pub fn new(players: usize) -> Self {
        let field = players.next_multiple_of(2);
        Self { players, have_met: vec![vec![false; field]; field] }
    }

    /// Pairs near neighbours in `ranking`, and gives any bye to one of the lowest. The result does not
    /// depend on the number of rounds, which may grow when a tournament is resumed.
    pub fn pair(&mut self, ranking: &[usize]) -> Round {
        let has_bye = self.have_met.len() > self.players;
        let mut order: Vec<_> =
            has_bye.then_some(self.players).into_iter().chain(ranking.iter().copied()).collect();
        if !self.match_up(&mut order, &mut Work { pairing: MAX_WORK, lookahead: MAX_WORK }) {
            // No fresh pairs are left, so all may meet again.
            *self = Self::new(self.players);
            self.match_up(&mut order, &mut Work { pairing: MAX_WORK, lookahead: 0 });
        }
        Round { bye: has_bye.then(|| order[1]), paired: order.split_off(if has_bye { 2 } else { 0 }) }
    }

    fn set(&mut self, a: usize, b: usize, have_met: bool) {
        self.have_met[a][b] = have_met;
        self.have_met[b][a] = have_met;
    }

    /// Reorders the players into fresh pairs, by backtracking, and notes that they have met.
    fn match_up(&mut self, order: &mut [usize], work: &mut Work) -> bool {
        let Some(&first) = order.first() else {
            return self.have_met.len() > MAX_LOOKAHEAD_FIELD || self.may_complete(0, &mut work.lookahead);
        };
        for nearness in 1..order.len() {
            let place = if first == self.players { order.len() - nearness } else { nearness };
            let second = order[place];
            if work.pairing == 0 || self.have_met[first][second] {
                continue;
            }
            work.pairing -= 1;
            order[1..=place].rotate_right(1);
            self.set(first, second, true);
            if self.match_up(&mut order[2..], work) {
                return true;
            }
            self.set(first, second, false);
            order[1..=place].rotate_left(1);
        }
        false
    }

    /// Whether the pairs that have not met split into whole rounds (a 1-factorisation), or the tries
    /// ran out before that was refuted. `seated` has a bit for each player who is paired in this round.
    fn may_complete(&mut self, seated: u32, work: &mut usize) -> bool {
        let field = self.have_met.len();
        let first = seated.trailing_ones() as usize;
        if first == field {
            return self.may_complete(0, work);
        }
        let rivals: Vec<_> = (first + 1..field)
            .filter(|&other| seated >> other & 1 == 0 && !self.have_met[first][other])
            .collect();
        if *work == 0 || (seated == 0 && rivals.is_empty()) {
            return true;
        }
        *work -= 1;
        // The order of the rounds does not matter, so the first player takes its rivals in turn.
        rivals.into_iter().take(if seated == 0 { 1 } else { field }).any(|second| {
            self.set(first, second, true);
            let is_possible = self.may_complete(seated | 1 << first | 1 << second, work);
            self.set(first, second, false);
            is_possible
        })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use anygame_engine::random::{Random, below};
    use rand_core::SeedableRng;

    use super::*;

    #[test]
    fn nobody_meets_again_or_sits_out_again_before_all_have_met() {
        let mut random = Random::seed_from_u64(1);
        for players in (1..=12).flat_map(|count| [count; 20]) {
            let mut meetings = Meetings::new(players);
            for _cycle in 0..2 {
                let mut seen = HashSet::new();
                for _round in 1..players.next_multiple_of(2) {
                    let mut ranking: Vec<_> = (0..players).collect();
                    (1..players).for_each(|place| ranking.swap(place, below(&mut random, place + 1)));
                    let Round { paired, bye } = meetings.pair(&ranking);
                    let pairs = paired.chunks(2).map(|pair| [pair[0].min(pair[1]), pair[0].max(pair[1])]);
                    assert!(
                        pairs.chain(bye.map(|player| [player; 2])).all(|pair| seen.insert(pair)),
                        "of {players}"
                    );
                }
                assert_eq!(seen.len(), players * (players - 1) / 2 + players % 2 * players);
            }
        }
    }

    #[test]
    fn neighbours_meet_and_the_lowest_sits_out() {
        let Round { paired, bye } = Meetings::new(5).pair(&[3, 1, 4, 0, 2]);
        assert_eq!((paired, bye), (vec![3, 1, 4, 0], Some(2)));
    }
}
