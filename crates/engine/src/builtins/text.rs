//! The built-ins on strings. A string is a symbol that includes its quotes.

use anygame_rules::{Dialect, parse_terms};
use regex_lite::Regex;

use crate::terms::{TermId, Terms};

fn unquoted(terms: &Terms, id: TermId) -> String {
    contents(terms, id).map_or_else(|| terms.text(id), str::to_owned)
}

fn contents(terms: &Terms, id: TermId) -> Option<&str> {
    terms.args(id).is_empty().then(|| terms.name(id))?.strip_prefix('"')?.strip_suffix('"')
}

fn string(terms: &mut Terms, contents: &str) -> TermId {
    terms.symbol(&format!("\"{contents}\""))
}

pub fn append(terms: &mut Terms, parts: &[TermId]) -> Option<TermId> {
    let joined: String = parts.iter().map(|&part| unquoted(terms, part)).collect();
    Some(string(terms, &joined))
}

pub fn symbolize(terms: &mut Terms, inputs: &[TermId]) -> Option<TermId> {
    let mut word = unquoted(terms, *inputs.first()?).to_ascii_lowercase();
    word.retain(|c| c.is_ascii_alphanumeric() || c == '_');
    (!word.is_empty()).then(|| terms.symbol(&word))
}

pub fn stringify(terms: &mut Terms, inputs: &[TermId]) -> Option<TermId> {
    let text = terms.text(*inputs.first()?);
    Some(string(terms, &text))
}

pub fn read(terms: &mut Terms, inputs: &[TermId]) -> Option<TermId> {
    let parsed = parse_terms(&unquoted(terms, *inputs.first()?), Dialect::Epilog).ok()?;
    terms.intern(parsed.first()?)
}

/// The first match of a regular expression, followed by its groups.
pub fn matches(terms: &mut Terms, inputs: &[TermId]) -> Option<TermId> {
    search(terms, inputs, |regex, text| {
        let groups = regex.captures(text).into_iter().flat_map(|groups| groups.iter().collect::<Vec<_>>());
        groups.map(|group| group.map_or("", |found| found.as_str()).to_owned()).collect()
    })
}

/// Every match of a regular expression.
pub fn submatches(terms: &mut Terms, inputs: &[TermId]) -> Option<TermId> {
    search(terms, inputs, |regex, text| {
        regex.find_iter(text).map(|found| found.as_str().to_owned()).collect()
    })
}

fn search(terms: &mut Terms, inputs: &[TermId], find: fn(&Regex, &str) -> Vec<String>) -> Option<TermId> {
    let &[text, pattern] = inputs else { return None };
    let found = find(&Regex::new(contents(terms, pattern)?).ok()?, contents(terms, text)?);
    let strings: Vec<_> = found.iter().map(|piece| string(terms, piece)).collect();
    (!strings.is_empty()).then(|| terms.of_list(&strings))
}
