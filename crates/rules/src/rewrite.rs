//! Changes to a rulesheet's text that keep the rest of it, and the numbers of its lines, as they are.

use crate::{Diagnostic, Dialect, Rules, Span, Statement, Term, infix, parse_ground_terms, prefix};

/// What `init` is called once another opening has replaced it.
const OLD_INIT: &str = "usual_init";

fn written(facts: impl IntoIterator<Item = Term>, dialect: Dialect) -> String {
    let write = |fact: Term| if dialect == Dialect::Kif { prefix(&fact) } else { infix(&fact, dialect) };
    facts.into_iter().map(write).collect::<Vec<_>>().join(" ")
}

/// `edits` are in order, and do not overlap.
fn edited(source: &str, edits: impl IntoIterator<Item = (Span, String)>) -> String {
    let (mut text, mut done) = (String::new(), 0);
    for (span, new) in edits.into_iter().filter(|(span, _)| span.end <= source.len()) {
        if span.start >= done {
            text += &source[done..span.start];
            text += &new;
            text.extend(source[span.start..span.end].matches('\n'));
            done = span.end;
        }
    }
    text + &source[done..]
}

impl Rules {
    /// Each of `facts` takes the place of all those with its name and arity. An error points into `facts`.
    pub fn text_with_facts(&self, facts: &str) -> Result<String, Diagnostic> {
        let mut new = parse_ground_terms(facts, self.dialect())?;
        let kind = |fact: &Term| (fact.name.clone(), fact.args.len());
        let kinds: Vec<_> = new.iter().map(kind).collect();
        let mut edits = Vec::new();
        for statement in self.statements() {
            if let Statement::Rule { head, body } = statement
                && body.is_empty()
                && kinds.contains(&kind(head))
            {
                edits.push((
                    head.span,
                    written(new.extract_if(.., |fact| kind(fact) == kind(head)), self.dialect()),
                ));
            }
        }
        new.first().map_or(Ok(edited(self.source(), edits)), |fact| {
            let message = format!("the rules have no fact like `{}` to replace", infix(fact, self.dialect()));
            Err(Diagnostic::error("undefined", facts, fact.span, message))
        })
    }

    /// The same game, starting from `state`. An error points into that.
    pub fn text_with_opening(&self, state: &str) -> Result<String, Diagnostic> {
        let facts = parse_ground_terms(state, self.dialect())?;
        let atoms = self.statements().iter().flat_map(|statement| match statement {
            Statement::Rule { head, body } => {
                [head].into_iter().chain(body.iter().flat_map(Term::subterms)).collect()
            }
            _ => Vec::new(),
        });
        // Rules that read `init`, such as those for `base`, still mean the usual opening.
        let renamed = atoms
            .filter(|atom| atom.args_of("init").is_some_and(|args| args.len() == 1))
            .filter_map(|atom| {
                let at = atom.span.start
                    + self.source().get(atom.span.start..atom.span.end)?.to_ascii_lowercase().find("init")?;
                Some((Span::new(at, at + "init".len()), OLD_INIT.to_owned()))
            });
        let inits = facts.into_iter().map(|fact| Term::compound("init", vec![fact], Span::default()));
        Ok(format!("{}\n{}\n", edited(self.source(), renamed), written(inits, self.dialect())))
    }
}
