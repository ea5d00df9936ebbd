//! Turns a rulesheet's statements into a [`Program`].

use anygame_rules::{Diagnostic, Dialect, Rules, Span, Statement, Term, names};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Clause, Goal, Literal, Pattern, Predicate, PredicateId, Program, Relation, RelationId, Var, traits,
};
use crate::terms::{TermId, Terms};

/// The most conditions in one rule. It bounds the reasoners' stack and the planner's time.
const MAX_CONDITIONS: usize = 1000;

pub type Lowered<T = ()> = Result<T, Diagnostic>;

/// A name and an arity.
pub(super) type Signature<'a> = (&'a str, usize);

pub(super) fn signature(term: &Term) -> Signature<'_> {
    (&term.name, term.args.len())
}

/// The variables of the statement being lowered. Its helper clauses share the numbering.
#[derive(Default)]
pub(super) struct Scope {
    names: FxHashMap<String, Var>,
    count: usize,
    pub span: Span,
}

impl Scope {
    pub fn at(span: Span) -> Self {
        Self { span, ..Self::default() }
    }

    pub fn fresh(&mut self) -> Pattern {
        self.count += 1;
        Pattern::Var(self.count - 1)
    }

    pub fn several(&mut self, count: usize) -> Vec<Pattern> {
        (0..count).map(|_| self.fresh()).collect()
    }

    fn variable(&mut self, name: &str) -> Pattern {
        if name == names::ANONYMOUS {
            return self.fresh();
        }
        let var = *self.names.entry(name.to_owned()).or_insert(self.count);
        self.count = self.count.max(var + 1);
        Pattern::Var(var)
    }
}

pub struct Builder<'a> {
    pub(super) rules: &'a Rules,
    pub(super) terms: &'a mut Terms,
    pub(super) predicates: Vec<Predicate>,
    relations: Vec<Relation>,
    state_relations: FxHashMap<(TermId, usize), RelationId>,
    /// The predicates of the rulesheet's facts and rules.
    pub(super) views: FxHashMap<Signature<'a>, PredicateId>,
    /// Those that are nothing but ground facts.
    pub(super) tables: FxHashMap<Signature<'a>, RelationId>,
    /// The predicates of `:=` functions, whose last argument is the value.
    pub(super) functions: Vec<(Signature<'a>, PredicateId)>,
    /// Names that head a statement, and so are never looked up in the state.
    pub(super) defined: FxHashSet<&'a str>,
    /// The predicate that evaluates a term known only during play, once a rule needs it.
    pub(super) evaluator: Option<PredicateId>,
    pub(super) does: TermId,
}

/// Statements grouped by the signature of their heads, both in the order written.
pub(super) fn grouped<'a, T>(
    items: impl Iterator<Item = (&'a Term, T)>,
) -> Vec<(Signature<'a>, Vec<(&'a Term, T)>)> {
    let mut places = FxHashMap::default();
    let mut groups: Vec<(Signature<'a>, Vec<_>)> = Vec::new();
    for (head, rest) in items {
        let place = *places.entry(signature(head)).or_insert(groups.len());
        if place == groups.len() {
            groups.push((signature(head), Vec::new()));
        }
        groups[place].1.push((head, rest));
    }
    groups
}

impl<'a> Builder<'a> {
    /// Lowers the facts, rules and functions of `rules`.
    pub fn new(rules: &'a Rules, terms: &'a mut Terms) -> Lowered<Self> {
        let mut builder = Self {
            rules,
            does: terms.symbol("does"),
            terms,
            predicates: Vec::new(),
            relations: vec![Relation::Moves, Relation::State],
            state_relations: FxHashMap::default(),
            views: FxHashMap::default(),
            tables: FxHashMap::default(),
            functions: Vec::new(),
            defined: rules.statements().iter().filter_map(Statement::head).map(|head| &*head.name).collect(),
            evaluator: None,
        };
        let groups = grouped(rules.statements().iter().filter_map(|statement| match statement {
            Statement::Rule { head, body } => Some((head, &body[..])),
            _ => None,
        }));
        let is_fact = |(head, body): &(&Term, &[Term])| body.is_empty() && head.is_ground();
        for (signature, statements) in &groups {
            let predicate = builder.predicate(signature.0);
            builder.views.insert(*signature, predicate);
            if statements.iter().all(is_fact) {
                let table = builder.add_facts(predicate, statements);
                builder.tables.insert(*signature, table);
            }
        }
        builder.add_functions()?;
        for (signature, statements) in groups.iter().filter(|(_, statements)| !statements.iter().all(is_fact))
        {
            let predicate = builder.views[signature];
            for run in statements.chunk_by(|a, b| is_fact(a) && is_fact(b)) {
                match run {
                    [(head, body)] => builder.add_rule(predicate, head, body)?,
                    facts => drop(builder.add_facts(predicate, facts)),
                }
            }
        }
        Ok(builder)
    }

    pub fn finish(self) -> Program {
        let Self { rules, predicates, relations, state_relations, does, evaluator, .. } = self;
        let traits = traits::analyse(&predicates, &relations);
        Program { rules: rules.clone(), predicates, traits, relations, state_relations, does, evaluator }
    }

    /// A predicate of one argument that lists the instances of `query` that hold.
    pub fn query(&mut self, query: &Term) -> Lowered<PredicateId> {
        // In the answers, each `_` must show the value that it took.
        fn name_anonymous(term: &mut Term) {
            if term.is_variable() && term.name == names::ANONYMOUS {
                term.name = format!("_{}", term.span.start);
            }
            term.args.iter_mut().for_each(name_anonymous);
        }
        let mut query = query.clone();
        name_anonymous(&mut query);
        query.span = Span::default();
        self.question(&query, std::slice::from_ref(&query))
    }

    /// A predicate of one argument that lists `template` for each solution of `body`.
    pub fn question(&mut self, template: &Term, body: &[Term]) -> Lowered<PredicateId> {
        let predicate = self.predicate("the query");
        self.add_rule(predicate, &Term::compound("", vec![template.clone()], template.span), body)?;
        Ok(predicate)
    }

    fn add_facts(&mut self, predicate: PredicateId, facts: &[(&Term, &[Term])]) -> RelationId {
        let table = RelationId(self.relations.len());
        self.relations
            .push(Relation::Table(facts.iter().filter_map(|(fact, _)| self.terms.intern(fact)).collect()));
        let first = facts[0].0;
        let mut scope = Scope::at(first.span);
        let head = scope.several(first.args.len());
        let fact = self.compound(&first.name, head.clone());
        self.add_clause(predicate, head, vec![Literal::new(Goal::Lookup(table), vec![fact])], &scope);
        table
    }

    fn add_rule(&mut self, predicate: PredicateId, head: &Term, body: &[Term]) -> Lowered {
        let mut scope = Scope::at(head.span);
        let args = self.patterns(&head.args, &mut scope);
        let bodies = match self.rules.dialect() {
            Dialect::Kif => self.kif_bodies(body, &mut scope)?,
            _ => vec![self.conditions(body, &mut scope)?],
        };
        for body in bodies {
            self.add_clause(predicate, args.clone(), body, &scope);
        }
        Ok(())
    }

    pub(super) fn check_length(&self, conditions: usize, scope: &Scope) -> Lowered {
        if conditions <= MAX_CONDITIONS {
            return Ok(());
        }
        let message = format!("this rule has more than {MAX_CONDITIONS} conditions");
        Err(self.rules.error("too-large", scope.span, message).with_help("split it into several rules"))
    }

    pub(super) fn predicate(&mut self, name: &str) -> PredicateId {
        self.predicates.push(Predicate { name: name.to_owned(), clauses: Vec::new(), forwards: false });
        PredicateId(self.predicates.len() - 1)
    }

    pub(super) fn add_clause(
        &mut self,
        predicate: PredicateId,
        head: Vec<Pattern>,
        body: Vec<Literal>,
        scope: &Scope,
    ) {
        self.predicates[predicate.0].clauses.push(Clause {
            head,
            body,
            var_count: scope.count,
            span: scope.span,
        });
    }

    pub(super) fn pattern(&mut self, term: &Term, scope: &mut Scope) -> Pattern {
        if term.is_variable() {
            return scope.variable(&term.name);
        }
        let args = crate::deep(|| self.patterns(&term.args, scope));
        self.compound(&term.name, args)
    }

    pub(super) fn patterns(&mut self, terms: &[Term], scope: &mut Scope) -> Vec<Pattern> {
        terms.iter().map(|term| self.pattern(term, scope)).collect()
    }

    pub(super) fn compound(&mut self, name: &str, args: Vec<Pattern>) -> Pattern {
        let functor = self.terms.symbol(name);
        let ground = args.iter().map(|arg| if let Pattern::Ground(id) = arg { Some(*id) } else { None });
        match ground.collect::<Option<Vec<_>>>() {
            Some(ids) => Pattern::Ground(self.terms.compound(functor, &ids)),
            None => Pattern::Compound(functor, args),
        }
    }

    /// A literal that finds `fact` in the state.
    pub(super) fn in_state(&mut self, fact: Pattern) -> Literal {
        let signature = match &fact {
            Pattern::Var(_) => return Literal::new(Goal::Lookup(RelationId::STATE), vec![fact]),
            Pattern::Ground(id) => (self.terms.functor(*id), self.terms.args(*id).len()),
            Pattern::Compound(functor, args) => (*functor, args.len()),
        };
        let relation = *self.state_relations.entry(signature).or_insert_with(|| {
            self.relations.push(Relation::State);
            RelationId(self.relations.len() - 1)
        });
        Literal::new(Goal::Lookup(relation), vec![fact])
    }

    /// A literal that holds if `seat` makes the move `action`.
    pub(super) fn is_played(&self, seat: Pattern, action: Pattern) -> Literal {
        Literal::new(Goal::Lookup(RelationId::MOVES), vec![Pattern::Compound(self.does, vec![seat, action])])
    }

    /// A literal for a relation that the rulesheet may define. If it does not, the literal fails.
    pub(super) fn in_rulesheet(&mut self, name: &str, args: Vec<Pattern>) -> Literal {
        let signature = (name, args.len());
        if let Some(&table) = self.tables.get(&signature) {
            return Literal::new(Goal::Lookup(table), vec![self.compound(name, args)]);
        }
        Literal::new(self.views.get(&signature).map_or(Goal::Fail, |&view| Goal::Call(view)), args)
    }

    /// A call of a new predicate with one clause for each of `bodies`, over all their variables.
    pub(super) fn helper(&mut self, bodies: Vec<Vec<Literal>>, scope: &Scope) -> Literal {
        let vars = super::vars_of(bodies.iter().flatten().flat_map(|literal| &literal.args));
        let args: Vec<_> = vars.into_iter().map(Pattern::Var).collect();
        let predicate = self.predicate("this condition");
        for body in bodies {
            self.add_clause(predicate, args.clone(), body, scope);
        }
        Literal::call(predicate, args)
    }

    /// A literal that holds if the conjunction `body` has no proof.
    pub(super) fn negation(&mut self, mut body: Vec<Literal>, scope: &Scope) -> Literal {
        match &body[..] {
            [only] if !only.negated => body.remove(0).negate(),
            _ => self.helper(vec![body], scope).negate(),
        }
    }
}
