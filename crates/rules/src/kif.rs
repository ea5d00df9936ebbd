//! Classic GDL in prefix KIF. Case means nothing in KIF, so names are kept in lower case.

use crate::sheet::is_blank;
use crate::text::look_alike;
use crate::{Diagnostic, MAX_NESTING, Span, Statement, Term, names};

const IMPLIED_BY: &str = "<=";
pub(crate) const NO_ARGUMENTS: &str = "()";

pub(crate) fn parse_statements(source: &str) -> Result<Vec<Statement>, Diagnostic> {
    parse_expressions(source)?.into_iter().map(|term| classify(term, source)).collect()
}

fn classify(mut term: Term, source: &str) -> Result<Statement, Diagnostic> {
    let (head, body) = match term.args_of(IMPLIED_BY) {
        Some(_) => (term.args.remove(0), term.args),
        None => (term, Vec::new()),
    };
    if let Some(inner) = body.iter().chain([&head]).flat_map(Term::subterms).find(|t| is_rule(t)) {
        return Err(Diagnostic::error(
            "nested-rule",
            source,
            inner.span,
            "a rule cannot stand inside another",
        )
        .with_help("a `)` is probably missing before it"));
    }
    match head.parts() {
        None | Some((names::NOT | names::OR | "distinct" | "true" | "does", [_, ..]) | (IMPLIED_BY, _)) => {
            let message = format!("`{}` cannot be the head of a rule", head.name);
            Err(Diagnostic::error("bad-head", source, head.span, message))
        }
        Some(_) => Ok(Statement::Rule { head, body }),
    }
}

fn is_rule(term: &Term) -> bool {
    term.args_of(IMPLIED_BY).is_some()
}

pub(crate) fn parse_expressions(source: &str) -> Result<Vec<Term>, Diagnostic> {
    // Each open bracket's place, and the terms that came before it.
    let mut open: Vec<(usize, Vec<Term>)> = Vec::new();
    let mut terms = Vec::new();
    let mut at = 0;
    while let Some(first) = source[at..].chars().next() {
        let rest = &source[at..];
        let here = Span::new(at, at + first.len_utf8());
        let mut end = here.end;
        match first {
            ';' => end = at + rest.find(['\n', '\r']).unwrap_or(rest.len()),
            '(' if open.len() == MAX_NESTING => return Err(Diagnostic::too_deep(source, here)),
            '(' => open.push((at, std::mem::take(&mut terms))),
            ')' => {
                let unopened =
                    || Diagnostic::error("stray-character", source, here, "this `)` closes nothing");
                let (start, outer) = open.pop().ok_or_else(unopened)?;
                let items = std::mem::replace(&mut terms, outer);
                terms.push(compound(items, Span::new(start, end), source)?);
            }
            _ if is_blank(first) => {}
            _ => {
                end = at + rest.find(|c| is_blank(c) || "();".contains(c)).unwrap_or(rest.len());
                if let Some(note) = look_alike(&source[at..end]) {
                    return Err(Diagnostic::error("stray-character", source, Span::new(at, end), note));
                }
                terms.push(word(&source[at..end], Span::new(at, end)));
            }
        }
        at = end;
    }
    match open.first() {
        Some(&(start, _)) => Err(Diagnostic::error(
            "unclosed-bracket",
            source,
            Span::new(start, start + 1),
            "this `(` is not closed",
        )),
        None => Ok(terms),
    }
}

pub(crate) fn word(text: &str, span: Span) -> Term {
    let name = text.to_lowercase();
    if name.starts_with('?') { Term::variable(name, span) } else { Term::symbol(name, span) }
}

fn compound(mut items: Vec<Term>, span: Span, source: &str) -> Result<Term, Diagnostic> {
    match items.first().map(Term::parts) {
        // To ggp-base `(p)` is not `p`, so it gets a name that no symbol can have.
        Some(Some((name, []))) if items.len() == 1 && name != IMPLIED_BY && !name.ends_with(NO_ARGUMENTS) => {
            Ok(Term::symbol(format!("{name}{NO_ARGUMENTS}"), span))
        }
        Some(Some((name, []))) if !name.ends_with(NO_ARGUMENTS) => {
            Ok(Term::compound(items.remove(0).name, items, span))
        }
        Some(_) => Err(Diagnostic::error("expected-name", source, items[0].span, "a name must follow `(`")),
        None => Err(Diagnostic::error("expected-name", source, span, "these brackets are empty")),
    }
}
