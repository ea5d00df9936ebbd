//! An assignment's grades, worked out from its stored matches whenever they are asked for.

use anygame_store::{Account, AccountFilter, HandIn, Page, Store, Submission};
use anygame_tournament::spreadsheet::{Sheet, figure, text, yes_or_no};
use anygame_tournament::{Fixtures, Grade, MatchGrade};
use schemars::JsonSchema;
use serde::Serialize;
use time::OffsetDateTime;

use crate::assignments::Assignment;
use crate::error::{CourseError, CourseResult};

#[derive(Serialize, JsonSchema)]
pub struct GradedVersion {
    pub submission: Submission,
    /// In milliseconds since 1970.
    pub handed_in: i64,
    pub late: bool,
    #[serde(flatten)]
    pub grade: Grade,
    /// Only when one student's grade is asked for.
    pub matches: Vec<MatchGrade>,
}

#[derive(Serialize, JsonSchema)]
pub struct GradeRow {
    pub account: Account,
    /// The last that was handed in.
    pub latest: Option<GradedVersion>,
    /// If that was late, the last that was not.
    pub on_time: Option<GradedVersion>,
}

pub struct Gradebook<'a> {
    store: &'a Store,
    assignment: &'a Assignment,
    fixtures: Fixtures<'a>,
}

/// In UTC, and in a form that spreadsheets read as a time.
fn time_cell(millis: i64) -> String {
    figure(
        OffsetDateTime::from_unix_timestamp(millis / 1000).ok().map(|time| {
            format!("{} {:02}:{:02}:{:02}", time.date(), time.hour(), time.minute(), time.second())
        }),
    )
}

impl<'a> Gradebook<'a> {
    pub fn new(store: &'a Store, assignment: &'a Assignment) -> Self {
        Self { store, assignment, fixtures: assignment.fixtures() }
    }

    pub fn row(&self, account: Account, with_matches: bool) -> CourseResult<GradeRow> {
        let last = |until| {
            let found = self.store.last_hand_in(self.assignment.row.id, account.id, until)?;
            found.map(|hand_in| self.version(hand_in, with_matches)).transpose()
        };
        let latest = last(None)?;
        let on_time = if latest.as_ref().is_some_and(|latest| latest.late) {
            last(self.assignment.row.deadline)?
        } else {
            None
        };
        Ok(GradeRow { account, latest, on_time })
    }

    fn version(
        &self,
        HandIn { submission, created }: HandIn,
        with_matches: bool,
    ) -> CourseResult<GradedVersion> {
        let matches = self.store.graded_matches(self.assignment.row.id, submission)?;
        Ok(GradedVersion {
            submission: self.store.submission(submission)?.ok_or(CourseError::NotFound("version"))?,
            handed_in: created,
            late: self.assignment.is_late(created),
            grade: self.fixtures.grade(&matches),
            matches: matches
                .iter()
                .filter(|_| with_matches)
                .map(|each| self.fixtures.describe(each))
                .collect(),
        })
    }

    /// Those of the active students whose login or name has `search` in it, and how many there are on all pages.
    pub fn rows(&self, search: &str, page: Page, with_matches: bool) -> CourseResult<(Vec<GradeRow>, usize)> {
        let (students, total) = self.store.accounts(AccountFilter { search, is_enrolled: true }, page)?;
        Ok((
            students
                .into_iter()
                .map(|student| self.row(student, with_matches))
                .collect::<CourseResult<_>>()?,
            total,
        ))
    }

    /// A row for each student. `site` is the server's address.
    pub fn students_csv(&self, site: &str) -> CourseResult<String> {
        let of_grade = Grade::headings(&self.fixtures.summaries());
        let of_version =
            ["version", "hash", "handed_in_utc", "late", "on_time_grade", "details"].map(String::from);
        let headings = [&["login", "name"].map(String::from)[..], &of_grade, &of_version].concat();
        let mut sheet = Sheet::new(&headings);
        for GradeRow { account, latest, on_time } in self.rows("", Page::ALL, false)?.0 {
            let mut cells = vec![text(&account.login), text(&account.name)];
            if let Some(latest) = &latest {
                cells.extend(latest.grade.cells());
                cells.extend([
                    latest.submission.number.to_string(),
                    text(&latest.submission.hash),
                    time_cell(latest.handed_in),
                    yes_or_no(latest.late),
                    figure(if latest.late {
                        on_time.and_then(|earlier| earlier.grade.grade)
                    } else {
                        latest.grade.grade
                    }),
                    text(&format!("{site}/assignments/{}/{}", self.assignment.row.id, account.id)),
                ]);
            }
            cells.resize(headings.len(), String::new());
            sheet.add_row(cells);
        }
        Ok(sheet.into_csv())
    }

    /// A row for each match behind those.
    pub fn matches_csv(&self, site: &str) -> CourseResult<String> {
        let mut sheet =
            Sheet::new(["login", "name", "version", "late"].into_iter().chain(MatchGrade::HEADINGS));
        for GradeRow { account, latest, on_time } in self.rows("", Page::ALL, true)?.0 {
            for version in latest.iter().chain(&on_time) {
                let own = [
                    text(&account.login),
                    text(&account.name),
                    version.submission.number.to_string(),
                    yes_or_no(version.late),
                ];
                version
                    .matches
                    .iter()
                    .for_each(|each| sheet.add_row(own.iter().cloned().chain(each.cells(site))));
            }
        }
        Ok(sheet.into_csv())
    }
}
