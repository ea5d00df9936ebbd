//! Terms with numbered variables.

use crate::terms::{TermId, Terms};

/// A variable of one clause.
pub type Var = usize;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Pattern {
    Ground(TermId),
    Var(Var),
    /// Has at least one argument.
    Compound(TermId, Vec<Pattern>),
}

impl Pattern {
    pub fn for_each_var(&self, visit: &mut impl FnMut(Var)) {
        match self {
            Self::Ground(_) => {}
            Self::Var(var) => visit(*var),
            Self::Compound(_, args) => args.iter().for_each(|arg| arg.for_each_var(visit)),
        }
    }

    pub fn all_vars(&self, test: impl Fn(Var) -> bool) -> bool {
        let mut all = true;
        self.for_each_var(&mut |var| all &= test(var));
        all
    }

    pub fn map_vars(&self, replace: &mut impl FnMut(Var) -> Pattern) -> Pattern {
        match self {
            Self::Ground(_) => self.clone(),
            Self::Var(var) => replace(*var),
            Self::Compound(functor, args) => Self::Compound(
                *functor,
                crate::deep(|| args.iter().map(|arg| arg.map_vars(replace)).collect()),
            ),
        }
    }

    /// With only symbols left ground, so that patterns which mean the same are equal.
    pub fn spelt(&self, terms: &Terms) -> Self {
        let (functor, args) = match self {
            Self::Ground(id) if !terms.args(*id).is_empty() => {
                (terms.functor(*id), &terms.args(*id).iter().copied().map(Self::Ground).collect())
            }
            Self::Compound(functor, args) => (*functor, args),
            _ => return self.clone(),
        };
        Self::Compound(functor, crate::deep(|| args.iter().map(|arg| arg.spelt(terms)).collect()))
    }

    /// The term that this stands for when every variable has its value in `values`.
    #[inline]
    pub fn build(&self, values: &[TermId], terms: &mut Terms) -> TermId {
        match self {
            Self::Ground(id) => *id,
            Self::Var(var) => values[*var],
            Self::Compound(functor, args) => build_compound(*functor, args, values, terms),
        }
    }
}

fn build_compound(functor: TermId, args: &[Pattern], values: &[TermId], terms: &mut Terms) -> TermId {
    let mut short = [TermId::NIL; 8];
    if args.len() > short.len() {
        let long: Vec<_> = args.iter().map(|arg| arg.build(values, terms)).collect();
        return terms.compound(functor, &long);
    }
    short.iter_mut().zip(args).for_each(|(built, arg)| *built = arg.build(values, terms));
    terms.compound(functor, &short[..args.len()])
}

/// The distinct variables of `patterns`, in order of appearance.
pub fn vars_of<'a>(patterns: impl IntoIterator<Item = &'a Pattern>) -> Vec<Var> {
    let mut vars = Vec::new();
    for pattern in patterns {
        pattern.for_each_var(&mut |var| {
            if !vars.contains(&var) {
                vars.push(var);
            }
        });
    }
    vars
}
