//! A tournament's tables in the terminal.

use anygame_tournament::{Standing, Standings};

/// Tables with more columns than this are left to `--csv` and `--json`.
const MAX_COLUMNS: usize = 12;

/// The second column is text, and the others are numbers.
fn table(heading: Vec<String>, players: &[Standing], cells: impl Fn(&Standing) -> Vec<String>) -> String {
    let numbered = (1..)
        .zip(players)
        .map(|(rank, player)| [vec![format!("{rank}"), player.name.clone()], cells(player)].concat());
    let rows: Vec<_> =
        [[vec![String::new(), "player".to_owned()], heading].concat()].into_iter().chain(numbered).collect();
    let widths: Vec<_> = (0..rows[0].len())
        .map(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0))
        .collect();
    let cell = |(column, (text, &width)): (usize, (&String, &usize))| {
        if column == 1 { format!("{text:width$}") } else { format!("{text:>width$}") }
    };
    rows.iter()
        .map(|row| {
            row.iter().zip(&widths).enumerate().map(cell).collect::<Vec<_>>().join("  ").trim_end().to_owned()
                + "\n"
        })
        .collect()
}

fn rating(player: &Standing) -> String {
    let mark = if player.substituted_matches > 0 { "* " } else { "" };
    format!("{mark}{:.0} ± {:3.0}", player.rating, player.margin)
}

pub fn describe(Standings { standings: players, by_game, .. }: &Standings) -> String {
    let heading =
        ["rating", "matches", "wins", "draws", "losses", "mean goal", "errors"].map(String::from).to_vec();
    let mut text = table(heading, players, |player| {
        let errors: Vec<_> = player
            .errors
            .iter()
            .map(|(kind, count)| format!("{count} {kind}"))
            .chain(player.start_errors.iter().map(|(kind, count)| format!("{count} {kind} at the start")))
            .collect();
        let counts =
            [player.matches, player.wins, player.draws, player.losses].map(|count| count.to_string());
        [&[rating(player)], &counts[..], &[format!("{:.1}", player.mean_goal), errors.join(", ")]].concat()
    });
    for player in players.iter().filter(|player| player.substituted_matches > 0) {
        let Standing { name, substituted_matches, matches, .. } = player;
        text += &format!(
            "* Random moves were played for {name} in {substituted_matches} of its {matches} matches, and its rating rests on them.\n"
        );
    }
    if (2..=MAX_COLUMNS).contains(&by_game.len()) {
        text += "\nRatings by game\n";
        text += &table(by_game.keys().cloned().collect(), players, |player| {
            by_game
                .values()
                .map(|rows| rows.iter().find(|row| row.name == player.name).map_or(String::new(), rating))
                .collect()
        });
    }
    if (3..=MAX_COLUMNS).contains(&players.len()) {
        text += "\nPercentage of the points taken from each rival\n";
        text += &table((1..=players.len()).map(|rank| rank.to_string()).collect(), players, |player| {
            players
                .iter()
                .map(|rival| {
                    player.against.get(&rival.name).map_or("-".to_owned(), |share| format!("{share:.0}"))
                })
                .collect()
        });
    }
    text
}
