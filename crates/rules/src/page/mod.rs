//! Gamemaster's pages, saved as HTML or as text.

mod relining;

use crate::html::{Piece, attribute, pieces, unescape};
use crate::text::tidy;
use crate::{Rules, Statement};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Page {
    pub name: Option<String>,
    pub description: String,
    pub rulesheet: String,
    pub stylesheet: Option<String>,
    pub ownership: String,
    /// Whether lost line breaks had to be guessed.
    pub was_relined: bool,
}

/// The game in `text`, if that is a page, or a rulesheet that has lost its line breaks.
pub fn read(text: &str) -> Option<Page> {
    let text = tidy(text);
    let mut page = if text.trim_start().starts_with('<') {
        from_html(&text)?
    } else if text.trim_start().starts_with('%') && is_one_line(&text) && text.contains("role(") {
        Page { rulesheet: text, ..Page::default() }
    } else if Rules::parse(&text).is_ok_and(|rules| is_game(&rules)) {
        return None;
    } else {
        from_text(&text)?
    };
    if is_one_line(&page.rulesheet) && page.rulesheet.contains('%') {
        page.rulesheet = relining::rulesheet(&page.rulesheet);
        page.was_relined = true;
    }
    if let Some(script) =
        page.stylesheet.as_mut().filter(|script| is_one_line(script) && script.contains("//"))
    {
        (*script, page.was_relined) = (relining::script(script), true);
    }
    for text in [&mut page.rulesheet].into_iter().chain(&mut page.stylesheet) {
        *text = format!("{}\n", text.trim());
    }
    Some(page)
}

/// A page's headings parse too, as stray variables.
fn is_game(rules: &Rules) -> bool {
    let is_heading =
        |statement: &Statement| matches!(statement, Statement::Inert(term) if term.name == "Rulesheet");
    rules.statements().iter().filter_map(Statement::head).any(|head| head.name == "role")
        && !rules.statements().iter().any(is_heading)
}

fn is_one_line(text: &str) -> bool {
    !text.trim().contains('\n')
}

/// The places of a word that stands on its own.
fn headings<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_edge = |c: Option<char>| c.is_none_or(char::is_whitespace);
    let places = text.match_indices(word).map(|(at, _)| at);
    places.filter(move |&at| {
        is_edge(text[..at].chars().next_back())
            && is_edge(text[at + word.len()..].trim_start_matches(':').chars().next())
    })
}

/// What comes before a heading, and after it. One on a line of its own is preferred.
fn split<'a>(text: &'a str, word: &str, takes_last: bool) -> Option<(&'a str, &'a str)> {
    let is_alone = |&at: &usize| {
        text[..at].trim_end_matches([' ', '\t']).ends_with('\n')
            && text[at + word.len()..].trim_start_matches([' ', '\t', ':']).starts_with('\n')
    };
    let pick = |places: Vec<usize>| if takes_last { places.last().copied() } else { places.first().copied() };
    let at = pick(headings(text, word).filter(is_alone).collect())
        .or_else(|| pick(headings(text, word).collect()))?;
    Some((&text[..at], text[at + word.len()..].trim_start_matches(':')))
}

fn from_text(text: &str) -> Option<Page> {
    let first_role = text.find("role(")?;
    let (before, _) = split(&text[..first_role], "Rulesheet", true)
        .filter(|(before, _)| !before.trim_start().starts_with(['%', ';', '(']))?;
    let rest = text[before.len() + "Rulesheet".len()..].trim_start_matches(':');
    let (title, description) = split(before, "Description", false).unwrap_or((before, ""));
    let (rest, ownership) = split(rest, "Ownership", true).unwrap_or((rest, ""));
    let (rulesheet, stylesheet) = split(rest, "Stylesheet", false).unwrap_or((rest, ""));
    Some(Page {
        name: title
            .split_whitespace()
            .last()
            .filter(|word| word.starts_with(char::is_lowercase))
            .map(str::to_owned),
        description: description.trim().to_owned(),
        rulesheet: rulesheet.to_owned(),
        stylesheet: (!stylesheet.trim().is_empty()).then(|| stylesheet.to_owned()),
        ownership: ownership.trim().to_owned(),
        was_relined: false,
    })
}

fn from_html(html: &str) -> Option<Page> {
    let mut visible = String::new();
    let mut areas = Vec::new();
    let mut scripts = Vec::new();
    for piece in pieces(html) {
        match piece {
            Piece::Text(text) => visible += &unescape(text),
            Piece::Start { name, attributes, content } => match &*name {
                "script" => scripts.push(content),
                "textarea" | "xmp" => {
                    let content = if name == "xmp" { content.to_owned() } else { unescape(content) };
                    visible += &format!("\n{content}\n");
                    areas.push((attribute(attributes, "id").unwrap_or_default(), content));
                }
                _ => visible += if is_block(&name) { "\n" } else { "" },
            },
            Piece::End(name) => visible += if is_block(&name) { "\n" } else { "" },
        }
    }
    let mut page = from_text(&visible).or_else(|| {
        // A manager's page judges by `library`, whatever it sends to the players.
        areas.retain(|(_, content)| content.contains("role("));
        let place = areas.iter().position(|(id, _)| id == "library").unwrap_or(0);
        Some(Page { rulesheet: areas.get(place)?.1.clone(), ..Page::default() })
    })?;
    let draws = |script: &&&str| {
        ["function renderstate", "function rendersituation"].iter().any(|mark| script.contains(mark))
    };
    page.stylesheet =
        page.stylesheet.or_else(|| scripts.iter().rfind(draws).map(|&script| script.to_owned()));
    let named = |script: &&str| Some(script.split_once("var game = '")?.1.split_once('\'')?.0.to_owned());
    page.name = page.name.or_else(|| scripts.iter().rev().find_map(named));
    Some(page)
}

fn is_block(tag: &str) -> bool {
    !["a", "b", "i", "u", "em", "strong", "span", "font", "code", "tt"].contains(&tag)
}
