//! Reads a class list from CSV, in the forms in which spreadsheets and course systems save it.

use std::collections::HashSet;

use anygame_rules::text::decode;
use anygame_store::NewAccount;
use schemars::JsonSchema;
use serde::Serialize;

use crate::accounts::new_account;
use crate::error::{CourseError, CourseResult};

const MAX_STUDENTS: usize = 5000;
/// A title and a date may stand above the headings.
const MAX_HEADING_LINE: usize = 10;
/// Headings without their spaces and signs, the best first.
const LOGIN: [&str; 20] = [
    "login",
    "sisloginid",
    "loginid",
    "username",
    "netid",
    "sunetid",
    "userid",
    "user",
    "email",
    "emailaddress",
    "mail",
    "emailadresse",
    "adresseemail",
    "courriel",
    "correo",
    "studentid",
    "studentnumber",
    "idnumber",
    "matrikelnummer",
    "id",
];
const GIVEN_NAME: [&str; 7] = ["firstname", "givenname", "first", "forename", "vorname", "prénom", "nombre"];
const FAMILY_NAME: [&str; 7] = ["lastname", "surname", "familyname", "last", "nachname", "nom", "apellidos"];
const FULL_NAME: [&str; 5] = ["fullname", "studentname", "displayname", "student", "name"];

#[derive(Debug, PartialEq, Serialize, JsonSchema)]
pub struct SkippedLine {
    /// From 1.
    pub line: u64,
    pub reason: String,
}

pub struct ClassList {
    pub students: Vec<NewAccount>,
    pub skipped: Vec<SkippedLine>,
}

struct Row {
    line: u64,
    cells: Vec<String>,
}

struct Columns {
    login: usize,
    name: Vec<usize>,
}

impl Columns {
    fn by_headings(row: &Row) -> Option<Self> {
        let plain = |cell: &String| cell.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let headings: Vec<_> = row.cells.iter().map(plain).collect();
        let find = |wanted: &[&str]| {
            wanted.iter().find_map(|name| headings.iter().position(|heading| heading == name))
        };
        let name = match (find(&GIVEN_NAME), find(&FAMILY_NAME), find(&FULL_NAME)) {
            (Some(given), Some(family), _) => vec![given, family],
            // Beside a given name, "Name" is the family's.
            (Some(given), None, Some(full)) if headings[full] == "name" => vec![given, full],
            (given, family, full) => full.or(given).or(family).into_iter().collect(),
        };
        Some(Self { login: find(&LOGIN)?, name })
    }

    /// The login is an email address, or else the first column that has one word in every row, and none twice.
    fn by_contents(rows: &[Row]) -> Self {
        let width = rows.first().map_or(0, |row| row.cells.len());
        let cells = |column: usize| rows.iter().filter_map(move |row| row.cells.get(column));
        let has_addresses =
            |&column: &usize| 2 * cells(column).filter(|cell| cell.contains('@')).count() >= rows.len();
        let has_logins = |&column: &usize| {
            cells(column).filter(|cell| !cell.contains(' ')).collect::<HashSet<_>>().len() == rows.len()
        };
        let login = (0..width).find(has_addresses).or((0..width).find(has_logins)).unwrap_or(0);
        let has_names =
            |&column: &usize| column != login && !cells(column).any(|cell| cell.contains(char::is_numeric));
        Self { login, name: (0..width).filter(has_names).take(2).collect() }
    }
}

fn rows(text: &str, delimiter: u8) -> Vec<Row> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let row = |record: csv::StringRecord| Row {
        line: record.position().map_or(0, |start| {
            // A record starts before the blank lines that it skips.
            let blank = text.as_bytes()[start.byte() as usize..].iter().take_while(|&&byte| byte == b'\n');
            start.line() + blank.count() as u64
        }),
        cells: record.iter().map(|cell| cell.trim().to_owned()).collect(),
    };
    reader.records().flatten().map(row).filter(|row| row.cells.iter().any(|cell| !cell.is_empty())).collect()
}

/// By the delimiter that gives headings, or else that divides the most rows.
fn table(text: &str) -> Vec<Row> {
    let merit = |rows: &Vec<Row>| {
        let has_headings = rows.iter().take(MAX_HEADING_LINE).any(|row| Columns::by_headings(row).is_some());
        (has_headings, rows.iter().filter(|row| row.cells.len() > 1).count())
    };
    // Of equals the last wins, since names have commas in them.
    let mut rows =
        b",;\t".iter().map(|&delimiter| rows(text, delimiter)).max_by_key(merit).unwrap_or_default();
    // Excel's hint at the delimiter.
    rows.retain(|row| !(row.line == 1 && row.cells[0].starts_with("sep=")));
    rows
}

impl ClassList {
    /// One line that is wrong spoils the whole, so that a wrong file makes no accounts.
    pub fn read(bytes: &[u8]) -> CourseResult<Self> {
        let text = decode(bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf") {
            return Err(CourseError::invalid("this is a workbook; in the spreadsheet, save it as CSV"));
        } else if text.contains('\0') || bytes.starts_with(b"%PDF") {
            return Err(CourseError::invalid("this is not a CSV file"));
        }
        let rows = table(&text);
        let headed = (1..=MAX_HEADING_LINE)
            .zip(&rows)
            .find_map(|(next, row)| Some((Columns::by_headings(row)?, &rows[next..])));
        let (columns, rows) = headed.unwrap_or_else(|| (Columns::by_contents(&rows), &rows));
        let mut this = Self { students: Vec::new(), skipped: Vec::new() };
        let mut logins = HashSet::new();
        for &Row { line, ref cells } in rows {
            let cell = |column: usize| cells.get(column).map_or("", String::as_str);
            let name = columns.name.iter().map(|&column| cell(column)).collect::<Vec<_>>().join(" ");
            if cell(columns.login).is_empty() {
                this.skipped.push(SkippedLine { line, reason: "it has no login".to_owned() });
                continue;
            }
            let student = new_account(cell(columns.login), &name, false).map_err(|error| {
                CourseError::invalid(format!(
                    "line {line}: {error}. If that is the wrong column, head the right one `login`"
                ))
            })?;
            if logins.insert(student.login.clone()) {
                this.students.push(student);
            } else {
                this.skipped
                    .push(SkippedLine { line, reason: format!("{} is on an earlier line", student.login) });
            }
        }
        if !(1..=MAX_STUDENTS).contains(&this.students.len()) {
            return Err(CourseError::invalid(format!(
                "a class list has from 1 to {MAX_STUDENTS} students, each with a login"
            )));
        }
        Ok(this)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<String>, String> {
        let list = ClassList::read(bytes.as_ref()).map_err(|error| error.to_string())?;
        Ok(list.students.iter().map(|each| format!("{}: {}", each.login, each.name)).collect())
    }

    #[test]
    fn every_way_of_saving_gives_the_same_class() {
        let utf16: Vec<_> =
            "\u{feff}Name\tLogin\r\nZoë One\tS1\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for file in [
            "\u{feff}login,name\r\ns1,Zoë One\r\n,\r\n".as_bytes(),
            b"sep=;\r\nVorname;Name;Username;Note\r\nZo\xeb;One;s1;1,5\r\n",
            &utf16,
            "Class of 2027\r\rFirst name,Last name,ID number,User name\r Zoë ,One,17, S1 \r".as_bytes(),
            "Student,ID,SIS Login ID\n    Points Possible,,\n\"Zoë\nOne\",17,s1\n".as_bytes(),
            "Zoë One,s1".as_bytes(),
        ] {
            assert_eq!(read(file).unwrap(), ["s1: Zoë One"], "{}", decode(file));
        }
    }

    #[test]
    fn without_headings_an_address_is_the_login_and_a_comma_may_be_in_a_name() {
        assert_eq!(
            read("One, A;a@x.example\nTwo, B;b@x.example").unwrap(),
            ["a@x.example: One, A", "b@x.example: Two, B"]
        );
        assert_eq!(read("s1\ns2\n").unwrap(), ["s1: s1", "s2: s2"]);
    }

    #[test]
    fn repeats_are_skipped_and_faults_have_their_lines() {
        let list = ClassList::read(b"login\ns1\n\n\nS1\n").unwrap();
        assert_eq!(list.skipped, [SkippedLine { line: 5, reason: "s1 is on an earlier line".to_owned() }]);
        assert!(read("login\ns1\n=cmd()\n").unwrap_err().starts_with("line 3: `=cmd()` cannot be a login"));
        assert!(read(b"PK\x03\x04...").unwrap_err().contains("save it as CSV"));
        assert!(read("").unwrap_err().contains("from 1 to"));
    }
}
