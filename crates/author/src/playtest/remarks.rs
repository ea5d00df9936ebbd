//! What the figures of a playtest show, and where they are too few to show anything.

use super::{Contest, Luck, LuckShare, Playtest, Series};

/// Fewer matches than this do not show that a difference is absent, nor how goals are spread.
const MIN_MATCHES: usize = 30;
/// While a contest's interval allows a gain of this many points, it has not settled the question.
const LARGE_GAIN: f64 = 20.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Verdict {
    Gain,
    NoClearGain,
    TooFew { matches: usize },
}

fn counted(matches: usize) -> String {
    format!("{matches} {}", if matches == 1 { "match" } else { "matches" })
}

fn too_few(matches: usize, question: &str) -> String {
    format!("The sample ({}) is too small to tell whether {question}; play for longer.", counted(matches))
}

impl Contest {
    fn verdict(&self) -> Verdict {
        if self.match_points.low > self.par {
            Verdict::Gain
        } else if self.matches < MIN_MATCHES || self.match_points.high > self.par + LARGE_GAIN {
            Verdict::TooFew { matches: self.matches }
        } else {
            Verdict::NoClearGain
        }
    }
}

impl Playtest {
    pub(super) fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        let faults = self.random.faults + self.strong.faults;
        if faults > 0 {
            remarks.push(format!("{} got stuck or never ended; `check` shows how.", counted(faults)));
        }
        remarks.extend(unfinished("random", &self.random));
        remarks.extend(unfinished("strong", &self.strong));
        if self.strong.seats.len() > 1 {
            remarks.push(balance(&self.strong));
            if self.strong.draws.low > 50.0 {
                remarks.push(format!(
                    "Strong play mostly draws: {:.0}% of the matches.",
                    self.strong.draws.mean
                ));
            }
        }
        remarks.push(self.skill_remark());
        remarks.extend(self.luck.map(luck));
        remarks
    }

    fn skill_remark(&self) -> String {
        let over_random = self.skill.first().map_or_else(|| self.verdict_alone(), Contest::verdict);
        match (over_random, self.skill.get(1).map(Contest::verdict)) {
            (_, Some(Verdict::Gain)) => "Skill matters, and more thought keeps paying.".to_owned(),
            (Verdict::Gain, Some(Verdict::NoClearGain)) => {
                "Skill matters against random moves; more thought showed no clear gain.".to_owned()
            }
            (Verdict::Gain, Some(Verdict::TooFew { matches })) => {
                format!("Skill matters against random moves. {}", too_few(matches, "more thought pays"))
            }
            (Verdict::Gain, None) => "Skill matters: search scores more than random moves.".to_owned(),
            (Verdict::NoClearGain, _) => "Search did not clearly beat random moves.".to_owned(),
            (Verdict::TooFew { matches }, _) => too_few(matches, "search beats random moves"),
        }
    }

    /// A game of one role has no contests, so its two series are compared.
    fn verdict_alone(&self) -> Verdict {
        let matches = self.strong.matches.min(self.random.matches);
        match (self.strong.seats.first(), self.random.seats.first()) {
            _ if matches < MIN_MATCHES => Verdict::TooFew { matches },
            (Some(strong), Some(random)) if strong.goal.low > random.goal.high => Verdict::Gain,
            _ => Verdict::NoClearGain,
        }
    }
}

/// Time usually ends in the middle of a match. That is news only if the match was the longest by far.
fn unfinished(kind: &str, series: &Series) -> Option<String> {
    let longest = series.lengths.keys().last().copied().unwrap_or(0);
    let steps = series.broken_off_at.filter(|&steps| steps > 2 * longest)?;
    Some(format!("Time ran out in a match of {kind} play after {steps} step(s), so it is not counted."))
}

fn luck(Luck { at_random, with_search }: Luck) -> String {
    let percent = |LuckShare { share, low, high, .. }| {
        format!("{:.0}% ({:.0}–{:.0})", 100.0 * share, 100.0 * low, 100.0 * high)
    };
    let searching = with_search.map_or("; for players who search, play for longer".to_owned(), |share| {
        format!(", and {} when they search", percent(share))
    });
    format!(
        "Luck decides {} of the spread in the results when players move at random{searching}.",
        percent(at_random)
    )
}

fn balance(strong: &Series) -> String {
    let best = strong.seats.iter().max_by(|a, b| a.wins.mean.total_cmp(&b.wins.mean));
    let leader = best.filter(|best| {
        strong.seats.iter().all(|other| other.role == best.role || other.wins.high < best.wins.low)
    });
    match leader {
        Some(seat) => {
            format!(
                "Under strong play, {} is ahead: it wins {:.0}% of the matches.",
                seat.role, seat.wins.mean
            )
        }
        None if strong.matches < MIN_MATCHES => too_few(strong.matches, "a seat is ahead under strong play"),
        None => "Under strong play, no seat is clearly ahead.".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::playtest::Estimate;

    fn verdict(points: f64, matches: usize) -> Verdict {
        let match_points = Estimate::percentage(points, matches);
        Contest { opponent: String::new(), matches, match_points, goal: Estimate::default(), par: 50.0 }
            .verdict()
    }

    #[test]
    fn only_a_large_sample_shows_that_there_is_no_clear_gain() {
        assert_eq!(verdict(0.0, 0), Verdict::TooFew { matches: 0 });
        assert_eq!(verdict(1.0, 6), Verdict::TooFew { matches: 6 });
        assert_eq!(verdict(5.0, 6), Verdict::TooFew { matches: 6 });
        assert_eq!(verdict(20.0, 30), Verdict::TooFew { matches: 30 });
        assert_eq!(verdict(30.0, 60), Verdict::NoClearGain);
        assert_eq!(verdict(10.0, 10), Verdict::Gain);
    }
}
