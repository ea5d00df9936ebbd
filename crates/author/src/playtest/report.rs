//! A playtest for the terminal, and as one page of HTML.

use anygame_rules::html::escape;

use super::{Estimate, Playtest, Series};

const SHOWN_IN_TERMINAL: usize = 8;
const SHOWN_IN_PAGE: usize = 200;

type Rows = Vec<[String; 3]>;

fn percent(estimate: Estimate) -> String {
    format!("{:.1}% ({:.1}–{:.1})", estimate.mean, estimate.low, estimate.high)
}

fn mean(estimate: Estimate) -> String {
    format!("{:.1} ± {:.1}", estimate.mean, (estimate.high - estimate.low) / 2.0)
}

/// No match gives no figure.
fn if_played(matches: usize, figure: String) -> String {
    if matches == 0 { "–".to_owned() } else { figure }
}

/// One match says nothing of the spread.
fn length(series: &Series) -> String {
    if series.matches == 1 { format!("{:.1}", series.length.mean) } else { mean(series.length) }
}

impl Playtest {
    fn results(&self) -> Rows {
        let row = |label: String, cell: &dyn Fn(&Series) -> String| {
            let [random, strong] =
                [&self.random, &self.strong].map(|series| if_played(series.matches, cell(series)));
            [label, random, strong]
        };
        let mut rows = vec![[
            String::new(),
            "random play".into(),
            format!("strong play, {} s a move", self.seconds_a_move),
        ]];
        rows.push(["matches".into(), self.random.matches.to_string(), self.strong.matches.to_string()]);
        for (seat, result) in self.random.seats.iter().enumerate() {
            rows.push(row(format!("{} wins", result.role), &|series| percent(series.seats[seat].wins)));
            rows.push(row(format!("{} scores", result.role), &|series| mean(series.seats[seat].goal)));
        }
        rows.push(row("draws".into(), &|series| percent(series.draws)));
        rows.push(row("steps".into(), &|series| length(series)));
        rows.push(row("moves to choose from".into(), &|series| format!("{:.1}", series.branching)));
        rows
    }

    fn contests(&self) -> Rows {
        let rows = self.skill.iter().map(|contest| {
            [
                contest.opponent.clone(),
                if_played(contest.matches, percent(contest.match_points)),
                contest.matches.to_string(),
            ]
        });
        let heading = ["the strong player against", "match points", "matches"].map(String::from);
        if self.skill.is_empty() { Vec::new() } else { [heading].into_iter().chain(rows).collect() }
    }

    /// Headings, and what never came up under each.
    fn unused(&self, most: usize) -> [(String, Vec<String>); 2] {
        let rules = self
            .coverage
            .unused_rules
            .iter()
            .map(|rule| format!("line {}: {}", rule.line, rule.head))
            .collect();
        let heading = match self.coverage.matches_replayed {
            0 => "Matches that there was time to replay, to find unused rules".to_owned(),
            count => format!("Rules that never applied in {count} matches"),
        };
        [
            ("Declared moves that were never legal".to_owned(), self.coverage.unused_moves.clone()),
            (heading, rules),
        ]
        .map(|(heading, mut items): (_, Vec<String>)| {
            let count = items.len();
            items.truncate(most);
            items.extend((count > most).then(|| format!("and {} more", count - most)));
            (if count == 0 { format!("{heading}: none") } else { heading }, items)
        })
    }

    pub fn summary(&self) -> String {
        let mut text = self.remarks.join("\n") + "\n";
        for table in [self.results(), self.contests()].into_iter().filter(|table| !table.is_empty()) {
            let [first, second] =
                [0, 1].map(|column| table.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
            text.extend(table.iter().map(|[a, b, c]| format!("\n{a:first$}   {b:second$}   {c}")));
            text += "\n";
        }
        for (heading, items) in self.unused(SHOWN_IN_TERMINAL) {
            text += &format!("\n{heading}");
            text.extend(items.iter().map(|item| format!("\n  {item}")));
        }
        text + "\n\nThe intervals are 95%."
    }

    pub fn page(&self, title: &str) -> String {
        let list = |items: &[String]| {
            format!(
                "<ul>{}</ul>",
                items.iter().map(|item| format!("<li>{}</li>", escape(item))).collect::<String>()
            )
        };
        let table = |rows: Rows| {
            let row = |(number, row): (usize, &[String; 3])| {
                let tag = if number == 0 { "th" } else { "td" };
                format!(
                    "<tr>{}</tr>",
                    row.iter().map(|cell| format!("<{tag}>{}</{tag}>", escape(cell))).collect::<String>()
                )
            };
            format!("<table>{}</table>", rows.iter().enumerate().map(row).collect::<String>())
        };
        let both = [("random", &self.random), ("strong", &self.strong)];
        let wins = both.iter().filter(|(_, series)| series.matches > 0).flat_map(|(kind, series)| {
            series
                .seats
                .iter()
                .map(|seat| (format!("{} wins", seat.role), seat.wins))
                .chain([("draws".to_owned(), series.draws)])
                .map(move |(label, share)| (*kind, label, share))
        });
        let skill = self
            .skill
            .iter()
            .filter(|contest| contest.matches > 0)
            .map(|contest| ("strong", contest.opponent.clone(), contest.match_points));
        let finished = |series: &Series| {
            let shares = series.lengths.iter().scan(0, |done, (&steps, count)| {
                *done += count;
                Some(
                    [*done - count, *done]
                        .map(|done| (steps as f64, 100.0 * done as f64 / series.matches as f64)),
                )
            });
            [(0.0, 0.0)].into_iter().chain(shares.flatten()).collect()
        };
        let widths = |series: &Series| {
            series.branching_by_step.iter().zip(1..).map(|(&moves, step)| (f64::from(step), moves)).collect()
        };
        let skill = if self.skill.is_empty() {
            String::new()
        } else {
            format!("<h2>Skill</h2>{}{}", bars(skill.collect()), table(self.contests()))
        };
        format!(
            "<!doctype html><html lang=\"en\"><meta charset=\"utf-8\"><meta name=\"viewport\" content=\"width=device-width\">\
             <title>Playtest of {title}</title><style>{}</style><h1>Playtest of {title}</h1>{}\
             <p><b class=\"random\">Grey</b> is random play and <b class=\"strong\">green</b> strong play. The intervals are 95%.</p>\
             <h2>Results</h2>{}{}{skill}<h2>Percentage of matches that are over, by step</h2>{}<h2>Moves to choose from, by step</h2>{}{}</html>\n",
            include_str!("report.css"),
            list(&self.remarks),
            bars(wins.collect()),
            table(self.results()),
            curves(both.map(|(kind, series)| (kind, finished(series)))),
            curves(both.map(|(kind, series)| (kind, widths(series)))),
            self.unused(SHOWN_IN_PAGE)
                .map(|(heading, items)| format!("<h2>{heading}</h2>{}", list(&items)))
                .concat(),
            title = escape(title),
        )
    }
}

/// Percentages with their intervals.
fn bars(rows: Vec<(&str, String, Estimate)>) -> String {
    let x = |percent: f64| 160.0 + 5.6 * percent;
    let bar = |(row, (kind, label, share)): (usize, &(&str, String, Estimate))| {
        let y = 24 * row + 12;
        format!(
            "<text x=\"150\" y=\"{}\" text-anchor=\"end\">{}</text><rect class=\"{kind}\" x=\"160\" y=\"{}\" width=\"{:.1}\" height=\"16\"/>\
             <line x1=\"{:.1}\" x2=\"{:.1}\" y1=\"{y}\" y2=\"{y}\"/><text x=\"{:.1}\" y=\"{}\">{:.0}%</text>",
            y + 4,
            escape(label),
            y - 8,
            5.6 * share.mean,
            x(share.low),
            x(share.high),
            x(share.high) + 6.0,
            y + 4,
            share.mean,
        )
    };
    format!(
        "<svg viewBox=\"0 0 780 {}\">{}</svg>",
        24 * rows.len() + 8,
        rows.iter().enumerate().map(bar).collect::<String>()
    )
}

fn curves(lines: [(&str, Vec<(f64, f64)>); 2]) -> String {
    let (right, top) = lines
        .iter()
        .flat_map(|line| &line.1)
        .fold((4.0_f64, 4.0_f64), |most, point| (most.0.max(point.0), most.1.max(point.1)));
    let [right, top] = [right, top].map(|most| (most / 4.0).ceil() * 4.0);
    let x = |step: f64| 40.0 + 720.0 * step / right;
    let y = |value: f64| 190.0 - 180.0 * value / top;
    let mut svg = String::from("<svg viewBox=\"0 0 780 215\">");
    for share in [0.0, 0.25, 0.5, 0.75, 1.0] {
        let step = share * right;
        let value = share * top;
        svg += &format!(
            "<line class=\"grid\" x1=\"40\" x2=\"760\" y1=\"{0}\" y2=\"{0}\"/><text x=\"34\" y=\"{0}\" dy=\"4\" text-anchor=\"end\">{value}</text>",
            y(value)
        );
        svg += &format!("<text x=\"{}\" y=\"208\" text-anchor=\"middle\">{step}</text>", x(step));
    }
    for (kind, points) in lines {
        let points: String =
            points.iter().map(|&(step, value)| format!("{:.1},{:.1} ", x(step), y(value))).collect();
        svg += &format!("<polyline class=\"{kind}\" points=\"{points}\"/>");
    }
    svg + "</svg>"
}
