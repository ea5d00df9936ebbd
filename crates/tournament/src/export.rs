//! Standings for a spreadsheet.

use anygame_referee::FaultKind;

use crate::standings::Standings;

/// A cell that stays text: a spreadsheet would run one that starts like a formula.
fn text(content: &str) -> String {
    let guard = if content.trim_start().starts_with(['=', '+', '-', '@']) || content.starts_with(['\t', '\r'])
    {
        "'"
    } else {
        ""
    };
    format!("\"{guard}{}\"", content.replace('"', "\"\""))
}

impl Standings {
    /// A row for each player overall, where `game` is empty, and then in each game.
    pub fn csv(&self) -> String {
        let mut heading =
            ["game", "rank", "player", "rating", "margin", "matches", "wins", "draws", "losses", "mean_goal"]
                .map(String::from)
                .to_vec();
        heading.extend(FaultKind::ALL.map(|kind| kind.to_string()));
        heading.extend(self.standings.iter().map(|rival| text(&format!("against {}", rival.name))));
        // These come last, so that the columns before them stay where scripts expect them.
        heading.extend(["start_errors", "substituted_matches"].map(String::from));
        // Without the byte-order mark, Excel misreads names that are not ASCII.
        let mut csv = format!("\u{feff}{}\r\n", heading.join(","));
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
                cells.extend(FaultKind::ALL.map(|kind| row.errors.get(&kind).unwrap_or(&0).to_string()));
                cells.extend(
                    self.standings
                        .iter()
                        .map(|rival| row.against.get(&rival.name).map_or(String::new(), f64::to_string)),
                );
                cells.extend(
                    [row.start_errors.values().sum(), row.substituted_matches].map(|count| count.to_string()),
                );
                csv += &(cells.join(",") + "\r\n");
            }
        }
        csv
    }
}
