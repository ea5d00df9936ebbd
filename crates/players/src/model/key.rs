//! Short names for rules and for files, by their contents.

use anygame_rules::{Rules, Statement, Term, names};
use sha2::{Digest, Sha256};

const KEY_LENGTH: usize = 16;

pub fn digest(bytes: &[u8]) -> [u8; 32] {
    Sha256::digest(bytes).into()
}

pub fn key_of(bytes: &[u8]) -> String {
    digest(bytes)[..KEY_LENGTH / 2].iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn is_key(text: &str) -> bool {
    text.len() == KEY_LENGTH && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

/// The same whatever the rules' comments, layout and names of variables. Models are found by it, so it must not change.
pub fn rules_key(rules: &Rules) -> String {
    let mut text = String::new();
    for statement in rules.statements() {
        let (kind, terms): (_, Vec<&Term>) = match statement {
            Statement::Rule { head, body } => ("rule", std::iter::once(head).chain(body).collect()),
            Statement::Operation { head, effect } => ("operation", vec![head, effect]),
            Statement::Function { head, value } => ("function", vec![head, value]),
            Statement::Inert(_) => continue,
        };
        text += kind;
        let mut variables = Vec::new();
        for term in terms.into_iter().flat_map(Term::subterms) {
            if !term.is_variable() {
                text += &format!(" {}:{}/{}", term.name.len(), term.name, term.args.len());
                continue;
            }
            let known = variables.iter().position(|&name| name == &term.name && name != names::ANONYMOUS);
            text += &format!(" ?{}", known.unwrap_or(variables.len()));
            variables.extend(known.is_none().then_some(&term.name));
        }
        text += "\n";
    }
    key_of(text.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(source: &str) -> String {
        rules_key(&Rules::parse(source).unwrap())
    }

    #[test]
    fn comments_layout_and_names_of_variables_do_not_count() {
        assert_eq!(key("p(X,Y) :- q(Y,_,X,_)"), key("% A rule.\np(One, Two) :-\n  q(Two,_,One,Other)"));
        assert_eq!(key("(<= (p ?x) (q ?x)) ; A rule."), key("(<= (p ?y)\n    (q ?y))"));
    }

    #[test]
    fn all_else_does() {
        let sources = [
            "p(X,Y) :- q(X,Y)",
            "p(X,Y) :- q(Y,X)",
            "p(X,X) :- q(X,X)",
            "p(X,Y) :: q(X,Y)",
            "p(x,Y) :- q(x,Y)",
        ];
        let keys: std::collections::HashSet<_> = sources.into_iter().map(key).collect();
        assert_eq!(keys.len(), sources.len());
        assert_ne!(key("p(_,_)"), key("p(X,X)"));
    }
}
