//! Takes the list of visited places out of a search that keeps one only so as not to go round in circles.
//!
//! With the list, each path has facts of its own, which no circuit could hold. Without it the search has the same
//! answers, provided that the list lets through every path that comes to no place twice: a proof that does come to
//! a place twice can be cut short.

mod own_lists;

use crate::components::for_each_component;
use crate::program::{Clause, Goal, Literal, Pattern, PredicateId, Program, Var, vars_of};
use crate::terms::{TermId, Terms};

const MAX_MEMBERS: usize = 3;
const MAX_CLAUSES: usize = 16;

/// A recursion in which each clause calls the predicate itself at most once.
struct Search<'a> {
    program: &'a Program,
    terms: &'a Terms,
    predicate: PredicateId,
    clauses: Vec<Clause>,
    /// The place of the argument that may be the list.
    list: usize,
    /// The other arguments that change from call to call.
    keys: Vec<usize>,
}

/// `None` if the program has no such list.
pub fn without_visited_lists(program: &Program, terms: &Terms) -> Option<Program> {
    // The list does decide the order of the answers.
    if program.lists_answers() {
        return None;
    }
    let mut groups = Vec::new();
    let callees =
        |at: usize| literals(&program.predicates[at].clauses).filter_map(|literal| Some(literal.callee()?.0));
    for_each_component(program.predicates.len(), 0..program.predicates.len(), callees, |members| {
        let traits = program.traits[members[0]];
        if traits.is_recursive && !traits.reads.is_static() && members.len() <= MAX_MEMBERS {
            groups.push(members.iter().copied().map(PredicateId).collect::<Vec<_>>());
        }
    });
    groups.iter().fold(None, |done: Option<Program>, members| {
        rewritten(done.as_ref().unwrap_or(program), members, terms).or(done)
    })
}

fn literals(clauses: &[Clause]) -> impl Iterator<Item = &Literal> {
    clauses.iter().flat_map(|clause| &clause.body)
}

fn rewritten(program: &Program, members: &[PredicateId], terms: &Terms) -> Option<Program> {
    let outside = (0..program.predicates.len()).filter(|&at| !members.contains(&PredicateId(at)));
    let entries: Vec<_> = outside
        .flat_map(|at| literals(&program.predicates[at].clauses))
        .filter(|literal| literal.callee().is_some_and(|callee| members.contains(&callee)))
        .collect();
    let Goal::Call(predicate) = entries.first()?.goal else { return None };
    if !entries.iter().all(|entry| matches!(entry.goal, Goal::Call(callee) if callee == predicate)) {
        return None;
    }
    let clauses = self_recursive(program, predicate, members)?;
    let (list, mut clauses) = (0..entries[0].args.len()).find_map(|list| {
        let search = Search::new(program, terms, predicate, clauses.clone(), list)?;
        let bare = search.without_member_tests(&entries).or_else(|| search.without_own_list(&entries))?;
        Some((list, bare))
    })?;
    clauses.iter_mut().for_each(|clause| clause.head[list] = Pattern::Ground(TermId::NIL));
    let mut predicates = program.predicates.clone();
    members.iter().for_each(|member| predicates[member.0].clauses.clear());
    predicates[predicate.0].clauses = clauses;
    let all = predicates.iter_mut().flat_map(|each| &mut each.clauses).flat_map(|clause| &mut clause.body);
    for call in all.filter(|literal| literal.callee() == Some(predicate)) {
        call.args[list] = Pattern::Ground(TermId::NIL);
    }
    Some(program.with_predicates(predicates))
}

/// The predicate's clauses, with its calls of the other members replaced by their clauses.
fn self_recursive(program: &Program, predicate: PredicateId, members: &[PredicateId]) -> Option<Vec<Clause>> {
    let mut pending = program.predicates[predicate.0].clauses.clone();
    let mut clauses = Vec::new();
    for _ in 0..MAX_CLAUSES {
        let Some(clause) = pending.pop() else { return Some(clauses) };
        let is_other = |literal: &Literal| {
            literal.callee().is_some_and(|callee| callee != predicate && members.contains(&callee))
        };
        let Some(at) = clause.body.iter().position(is_other) else {
            clauses.insert(0, clause);
            continue;
        };
        let Literal { goal: Goal::Call(callee), args, negated: false } = &clause.body[at] else {
            return None;
        };
        for inner in &program.predicates[callee.0].clauses {
            let head = distinct_vars(inner.head.iter())?;
            let rename = |var| {
                head.iter()
                    .position(|&other| other == var)
                    .map_or(Pattern::Var(clause.var_count + var), |place| args[place].clone())
            };
            let mut unfolded = Clause { var_count: clause.var_count + inner.var_count, ..clause.clone() };
            unfolded.body.splice(at..=at, inner.body.iter().map(|literal| literal.map_vars(rename)));
            pending.push(unfolded);
        }
    }
    None
}

/// `None` unless each is a different variable.
fn distinct_vars<'a>(patterns: impl Iterator<Item = &'a Pattern> + Clone) -> Option<Vec<Var>> {
    let vars = vars_of(patterns.clone());
    patterns.cloned().eq(vars.iter().copied().map(Pattern::Var)).then_some(vars)
}

fn mentions(patterns: &[Pattern], var: Var) -> bool {
    !patterns.iter().all(|pattern| pattern.all_vars(|other| other != var))
}

impl<'a> Search<'a> {
    fn new(
        program: &'a Program,
        terms: &'a Terms,
        predicate: PredicateId,
        clauses: Vec<Clause>,
        list: usize,
    ) -> Option<Self> {
        let mut search = Self { program, terms, predicate, clauses, list, keys: Vec::new() };
        for clause in &search.clauses {
            let Pattern::Var(var) = clause.head[list] else { return None };
            let calls: Vec<_> =
                clause.body.iter().filter(|literal| literal.callee() == Some(predicate)).collect();
            let is_plain = calls.len() <= 1
                && calls.iter().all(|call| matches!(call.goal, Goal::Call(_)) && !call.negated);
            if !is_plain || mentions(&search.others(&clause.head), var) {
                return None;
            }
        }
        let changes = |place: &usize| {
            search.clauses.iter().any(|clause| {
                search.call(clause).is_some_and(|at| clause.body[at].args[*place] != clause.head[*place])
            })
        };
        search.keys =
            (0..search.clauses[0].head.len()).filter(|&place| place != list).filter(changes).collect();
        Some(search)
    }

    /// The place in its body of the clause's call of the predicate itself.
    fn call(&self, clause: &Clause) -> Option<usize> {
        clause.body.iter().position(|literal| literal.callee() == Some(self.predicate))
    }

    /// All the arguments but the list.
    fn others(&self, args: &[Pattern]) -> Vec<Pattern> {
        [&args[..self.list], &args[self.list + 1..]].concat()
    }

    fn key_vars(&self, args: &[Pattern]) -> Option<Vec<Var>> {
        distinct_vars(self.keys.iter().map(|&place| &args[place]))
    }

    /// Whether these literals are sure to give the variables values.
    fn binds(&self, literals: &[Literal], vars: &[Var]) -> bool {
        let is_binder = |literal: &&Literal| match literal.goal {
            _ if literal.negated => false,
            Goal::Call(callee) => self.program.traits[callee.0].pure,
            goal => matches!(goal, Goal::Lookup(_) | Goal::Builtin(_)),
        };
        vars.iter().all(|&var| literals.iter().filter(is_binder).any(|literal| mentions(&literal.args, var)))
    }

    /// The clauses without their tests, if each step is like `~member(P,L) & search(…,P!L)`, where `P` names the place
    /// that it comes from or else the one that it goes to.
    fn without_member_tests(&self, entries: &[&Literal]) -> Option<Vec<Clause>> {
        // How a place is named, with its keys as the first variables, and whether it is the one that a step goes to.
        let mut naming: Option<(Pattern, bool)> = None;
        let mut bare = Vec::new();
        for clause in &self.clauses {
            let list = &clause.head[self.list];
            let reads_list = |literal: &Literal| mentions(&literal.args, vars_of([list])[0]);
            let call = self.call(clause);
            let tests: Vec<_> = (0..clause.body.len())
                .filter(|&at| Some(at) != call && reads_list(&clause.body[at]))
                .collect();
            let mut clause = clause.clone();
            match (call, &tests[..]) {
                (None, []) => {}
                (Some(call), &[test]) => {
                    let Literal { goal: Goal::Member, args: tested, negated: true } = &clause.body[test]
                    else {
                        return None;
                    };
                    let args = &clause.body[call].args;
                    let [from, to] = [self.key_vars(&clause.head)?, self.key_vars(args)?];
                    let is_target = to.iter().any(|var| mentions(&tested[..1], *var) && !from.contains(var));
                    let (keys, needed_by) = if is_target { (&to, test.min(call)) } else { (&from, call) };
                    let own = (named(&tested[0], keys)?, is_target);
                    let is_as_expected = tested[1] == *list
                        && args[self.list] == Pattern::Compound(TermId::CONS, tested.clone())
                        && !mentions(&self.others(args), vars_of([list])[0])
                        && self.binds(&clause.body[..needed_by], keys)
                        && self.binds(&clause.body[..call], &to)
                        && *naming.get_or_insert(own.clone()) == own;
                    is_as_expected.then(|| clause.body.remove(test))?;
                }
                _ => return None,
            }
            bare.push(clause);
        }
        let (name, is_target) = naming?;
        let starts_well = |entry: &&Literal| {
            let start = name.map_vars(&mut |key| entry.args[self.keys[key]].clone());
            let only_start = Pattern::Compound(TermId::CONS, vec![start, Pattern::Ground(TermId::NIL)]);
            let list = &entry.args[self.list];
            *list == Pattern::Ground(TermId::NIL)
                || (is_target && list.spelt(self.terms) == only_start.spelt(self.terms))
        };
        entries.iter().all(starts_well).then_some(bare)
    }
}

/// The pattern with each of the keys replaced by its place among them, if it has them all and no other variable.
fn named(pattern: &Pattern, keys: &[Var]) -> Option<Pattern> {
    let has_just_those =
        vars_of([pattern]).len() == keys.len() && pattern.all_vars(|var| keys.contains(&var));
    has_just_those.then(|| {
        pattern.map_vars(&mut |var| Pattern::Var(keys.iter().take_while(|&&key| key != var).count()))
    })
}
