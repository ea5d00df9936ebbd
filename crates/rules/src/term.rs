//! Terms as they were written.

use crate::Span;

/// The functors that Epilog's operators and KIF's keywords stand for.
pub mod names {
    pub const AND: &str = "and";
    pub const OR: &str = "or";
    pub const NOT: &str = "not";
    pub const RULE: &str = "rule";
    pub const HANDLER: &str = "handler";
    pub const TRANSITION: &str = "transition";
    pub const DEFINITION: &str = "definition";
    pub const CONS: &str = "cons";
    pub const NIL: &str = "nil";
    /// Each occurrence is a variable of its own.
    pub const ANONYMOUS: &str = "_";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TermKind {
    /// A symbol, or a functor applied to arguments.
    Functor,
    Variable,
}

/// A symbol, variable or compound. Operators are compounds with the functors in [`names`].
#[derive(Clone, Debug)]
pub struct Term {
    pub kind: TermKind,
    pub name: String,
    pub args: Vec<Term>,
    pub span: Span,
}

/// Terms are equal wherever they were written.
impl PartialEq for Term {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind && self.name == other.name && self.args == other.args
    }
}

impl Eq for Term {}

impl Term {
    pub fn compound(name: impl Into<String>, args: Vec<Term>, span: Span) -> Self {
        Self { kind: TermKind::Functor, name: name.into(), args, span }
    }

    pub fn symbol(name: impl Into<String>, span: Span) -> Self {
        Self::compound(name, Vec::new(), span)
    }

    pub fn variable(name: impl Into<String>, span: Span) -> Self {
        Self { kind: TermKind::Variable, name: name.into(), args: Vec::new(), span }
    }

    pub fn is_variable(&self) -> bool {
        self.kind == TermKind::Variable
    }

    /// The name and arguments, unless this is a variable.
    pub fn parts(&self) -> Option<(&str, &[Term])> {
        (!self.is_variable()).then_some((&self.name, &self.args))
    }

    /// The arguments, if this is a compound with the given functor.
    pub fn args_of(&self, functor: &str) -> Option<&[Term]> {
        (self.name == functor && !self.args.is_empty()).then_some(&self.args)
    }

    /// The heads of a chain of `cons`, such as a list. Empty for any other term.
    pub fn elements(&self) -> impl Iterator<Item = &Term> {
        let mut rest = self;
        std::iter::from_fn(move || {
            let [head, tail] = rest.args_of(names::CONS)? else { return None };
            rest = tail;
            Some(head)
        })
    }

    /// This term and all inside it, from left to right.
    pub fn subterms(&self) -> impl Iterator<Item = &Term> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let term = pending.pop()?;
            pending.extend(term.args.iter().rev());
            Some(term)
        })
    }

    pub fn variables(&self) -> impl Iterator<Item = &Term> {
        self.subterms().filter(|term| term.is_variable())
    }

    pub fn is_ground(&self) -> bool {
        self.variables().next().is_none()
    }
}

/// The symbols of some terms from left to right, each with its number of arguments. Unlike text, this has no limit on
/// nesting.
pub fn flatten(terms: &[Term]) -> Vec<(String, usize)> {
    terms.iter().flat_map(Term::subterms).map(|term| (term.name.clone(), term.args.len())).collect()
}

/// The terms again, the last first. `None` if one lacks arguments.
pub fn unflatten(symbols: Vec<(String, usize)>) -> Option<Vec<Term>> {
    let mut terms = Vec::new();
    for (name, arity) in symbols.into_iter().rev() {
        let args = terms.drain(terms.len().checked_sub(arity)?..).rev().collect();
        terms.push(Term::compound(name, args, Span::default()));
    }
    Some(terms)
}
