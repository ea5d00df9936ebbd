//! A gauntlet's grades, as a table and for a spreadsheet.

use anygame_store::{GradedMatch, Store};
use anygame_tournament::spreadsheet::{Sheet, text, yes_or_no};
use anygame_tournament::{Fixtures, Grade, MatchGrade, Tournament};
use serde_json::{Value, json};

use super::failure::CommandResult;

pub struct Grades<'a> {
    fixtures: Fixtures<'a>,
    /// By name.
    players: Vec<(String, Vec<GradedMatch>)>,
    /// Those whose rows are of files that have since gone, or no longer load.
    absent: &'a [String],
}

fn shown(percentage: Option<f64>) -> String {
    percentage.map_or("-".to_owned(), |value| format!("{value:.1}"))
}

impl<'a> Grades<'a> {
    pub fn of(store: &Store, tournament: &'a Tournament) -> CommandResult<Self> {
        let fixtures = Fixtures::new(&tournament.plan);
        let mut players = fixtures.stored_matches(store, tournament.id)?;
        players.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(Self { fixtures, players, absent: &tournament.absent })
    }

    fn each(&self) -> impl Iterator<Item = (&str, Grade)> {
        self.players.iter().map(|(name, matches)| (&**name, self.fixtures.grade(matches)))
    }

    fn is_outdated(&self, name: &str) -> bool {
        self.absent.iter().any(|each| each == name)
    }

    pub fn table(&self) -> String {
        let width =
            self.players.iter().map(|(name, _)| name.chars().count()).fold("player".len(), usize::max);
        let tests = self.fixtures.summaries();
        let numbers: String = (1..=tests.len()).map(|number| format!("{number:>7} ")).collect();
        let mut table = format!("{:width$}  grade  score  errors{}\n", "player", numbers.trim_end());
        for (name, grade) in self.each() {
            let mark = |passed| if passed == Some(true) { '+' } else { ' ' };
            let scores: String = grade
                .tests
                .iter()
                .map(|test| format!("{:>7}{}", shown(test.score), mark(test.passed)))
                .collect();
            table += &format!(
                "{name:width$}  {:>5}  {:>5}  {:>6}{}\n",
                shown(grade.grade),
                shown(grade.score),
                grade.errors,
                scores.trim_end()
            );
        }
        if !self.absent.is_empty() {
            table += &format!(
                "\nThese rows are of earlier files, which have gone or no longer load: {}\n",
                self.absent.join(", ")
            );
        }
        table += "\nA grade is the percentage of these tests that are passed (+), and a score that of the points:\n";
        for (number, test) in (1..).zip(&tests) {
            table += &format!("{number:>3}. {}, passed at {}%\n", test.title(), test.threshold);
        }
        table
    }

    pub fn add_to(&self, report: &mut Value) {
        let with_name = |(name, grade)| {
            let mut grade = json!(grade);
            grade["name"] = json!(name);
            grade["outdated"] = json!(self.is_outdated(name));
            grade
        };
        report["tests"] = json!(self.fixtures.summaries());
        report["grades"] = self.each().map(with_name).collect();
    }

    pub fn players_csv(&self) -> String {
        let headings = Grade::headings(&self.fixtures.summaries());
        let mut sheet =
            Sheet::new([vec!["player".to_owned()], headings, vec!["outdated".to_owned()]].concat());
        for (name, grade) in self.each() {
            sheet
                .add_row([vec![text(name)], grade.cells(), vec![yes_or_no(self.is_outdated(name))]].concat());
        }
        sheet.into_csv()
    }

    /// `site` is where the links to the replays lead.
    pub fn matches_csv(&self, site: &str) -> String {
        let mut sheet = Sheet::new(["player"].into_iter().chain(MatchGrade::HEADINGS));
        for (name, matches) in &self.players {
            matches.iter().for_each(|each| {
                sheet.add_row([text(name)].into_iter().chain(self.fixtures.describe(each).cells(site)))
            });
        }
        sheet.into_csv()
    }
}
