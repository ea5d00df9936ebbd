//! Standings and grades for a spreadsheet.

use anygame_referee::FaultKind;

use crate::grades::{Grade, MatchGrade, TestSummary};
use crate::spreadsheet::{Sheet, figure, text};
use crate::standings::Standings;

impl Standings {
    /// A row for each player overall, where `game` is empty, and then in each game.
    pub fn csv(&self) -> String {
        let mut heading =
            ["game", "rank", "player", "rating", "margin", "matches", "wins", "draws", "losses", "mean_goal"]
                .map(String::from)
                .to_vec();
        heading.extend(FaultKind::ORIGINAL.map(|kind| kind.to_string()));
        heading.extend(self.standings.iter().map(|rival| text(&format!("against {}", rival.name))));
        // These come last, so that the columns before them stay where scripts expect them.
        heading.extend(["start_errors", "substituted_matches", "no-move"].map(String::from));
        let mut sheet = Sheet::new(heading);
        for (game, rows) in
            [("", &self.standings)].into_iter().chain(self.by_game.iter().map(|(game, rows)| (&**game, rows)))
        {
            for (rank, row) in (1..).zip(rows) {
                let mut cells = vec![
                    text(game),
                    format!("{rank}"),
                    text(&row.name),
                    row.rating.to_string(),
                    row.margin.to_string(),
                ];
                cells.extend([row.matches, row.wins, row.draws, row.losses].map(|count| count.to_string()));
                cells.push(row.mean_goal.to_string());
                cells.extend(FaultKind::ORIGINAL.map(|kind| row.errors.get(&kind).unwrap_or(&0).to_string()));
                cells.extend(
                    self.standings
                        .iter()
                        .map(|rival| row.against.get(&rival.name).map_or(String::new(), f64::to_string)),
                );
                cells.extend(
                    [
                        row.start_errors.values().sum(),
                        row.substituted_matches,
                        *row.errors.get(&FaultKind::NoMove).unwrap_or(&0),
                    ]
                    .map(|count| count.to_string()),
                );
                sheet.add_row(cells);
            }
        }
        sheet.into_csv()
    }
}

impl TestSummary {
    pub fn title(&self) -> String {
        self.opponent
            .as_ref()
            .map_or(self.game.clone(), |opponent| format!("{} against {opponent}", self.game))
    }
}

impl Grade {
    /// Those of [`Grade::cells`].
    pub fn headings(tests: &[TestSummary]) -> Vec<String> {
        let own = ["grade", "score", "tests_passed", "matches", "errors"].map(String::from);
        own.into_iter().chain(tests.iter().map(|test| text(&test.title()))).collect()
    }

    pub fn cells(&self) -> Vec<String> {
        let passed = self.tests.iter().filter(|test| test.passed == Some(true)).count();
        let own = [
            figure(self.grade),
            figure(self.score),
            passed.to_string(),
            self.played.to_string(),
            self.errors.to_string(),
        ];
        own.into_iter().chain(self.tests.iter().map(|test| figure(test.score))).collect()
    }
}

impl MatchGrade {
    /// Those of [`MatchGrade::cells`].
    pub const HEADINGS: [&str; 8] =
        ["game", "opponent", "round", "role", "points", "goal", "errors", "replay"];

    /// `site` is the address of a server that has the match.
    pub fn cells(&self, site: &str) -> [String; 8] {
        [
            text(&self.game),
            text(self.opponent.as_deref().unwrap_or_default()),
            self.round.to_string(),
            text(&self.role),
            figure(self.points),
            figure(self.goal),
            self.errors.to_string(),
            text(&format!("{}/matches/{}/replay", site.trim_end_matches('/'), self.id)),
        ]
    }
}
