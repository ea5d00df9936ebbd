//! What a rulesheet defines, reads and stores, by name and arity.

use anygame_engine::builtin_has_result;
use anygame_rules::{Dialect, Rules, Statement, Term, infix, names, prefix};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::bindings::overlaps;

pub type Signature<'a> = (&'a str, usize);

pub fn signature(term: &Term) -> Signature<'_> {
    (&term.name, term.args.len())
}

/// Epilog's relations that the engine answers without a table of built-ins.
const CONNECTIVES: [&str; 11] =
    ["same", "distinct", "member", "countofall", "setofall", "evaluate", "map", "exists", "and", "or", "not"];

/// An atom in a condition.
#[derive(Clone, Copy)]
pub struct Literal<'a> {
    pub atom: &'a Term,
    /// Under a negation or in an aggregate.
    pub is_negated: bool,
}

#[derive(Clone, Copy)]
pub struct Effect<'a> {
    pub atom: &'a Term,
    pub is_deletion: bool,
}

pub struct Clause<'a> {
    pub head: &'a Term,
    pub statement: &'a Statement,
    pub literals: Vec<Literal<'a>>,
    pub effects: Vec<Effect<'a>>,
    /// What it evaluates. A condition `map(Function,List,Values)` stands here whole.
    pub expressions: Vec<&'a Term>,
}

impl<'a> Clause<'a> {
    /// Empty for anything but a rule.
    pub fn body(&self) -> &'a [Term] {
        if let Statement::Rule { body, .. } = self.statement { body } else { &[] }
    }

    pub fn is_operation(&self) -> bool {
        matches!(self.statement, Statement::Operation { .. })
    }

    pub fn is_fact(&self) -> bool {
        matches!(self.statement, Statement::Rule { body, .. } if body.is_empty())
    }

    /// The head, and all that follows it.
    pub fn terms(&self) -> impl Iterator<Item = &'a Term> + use<'a> {
        let rest = match self.statement {
            Statement::Operation { effect: rest, .. } | Statement::Function { value: rest, .. } => {
                std::slice::from_ref(rest)
            }
            _ => self.body(),
        };
        [self.head].into_iter().chain(rest)
    }

    /// The head, and the atoms of the conditions and effects.
    pub fn atoms(&self) -> impl Iterator<Item = &'a Term> {
        let conditions = self.literals.iter().map(|literal| literal.atom);
        [self.head].into_iter().chain(conditions).chain(self.effects.iter().map(|effect| effect.atom))
    }

    fn add_condition(&mut self, term: &'a Term, is_negated: bool) {
        match term.parts() {
            Some((names::AND | names::OR, parts @ [_, ..])) => {
                parts.iter().for_each(|part| self.add_condition(part, is_negated))
            }
            Some((names::NOT, [inner]) | ("countofall" | "setofall", [_, inner, _])) => {
                self.add_condition(inner, true)
            }
            Some(("exists", [_, inner])) => self.add_condition(inner, is_negated),
            Some(("evaluate", [expression, _])) => self.add_expression(expression),
            parts => {
                self.expressions.extend(matches!(parts, Some(("map", [_, _, _]))).then_some(term));
                self.literals.push(Literal { atom: term, is_negated })
            }
        }
    }

    fn add_expression(&mut self, expression: &'a Term) {
        self.expressions.push(expression);
        for term in expression.subterms() {
            match term.parts() {
                Some(("countofall" | "setofall", [_, inner])) => self.add_condition(inner, true),
                Some(("if", cases)) => {
                    cases.chunks_exact(2).for_each(|case| self.add_condition(&case[0], true))
                }
                _ => {}
            }
        }
    }

    fn add_effect(&mut self, term: &'a Term) {
        match term.parts() {
            Some((names::AND, parts @ [_, ..])) => parts.iter().for_each(|part| self.add_effect(part)),
            Some((names::TRANSITION, [condition, effect])) => {
                self.add_condition(condition, false);
                self.add_effect(effect);
            }
            Some((names::NOT, [atom])) => self.effects.push(Effect { atom, is_deletion: true }),
            Some(("true", [])) => {}
            _ => self.effects.push(Effect { atom: term, is_deletion: false }),
        }
    }
}

pub struct Outline<'a> {
    pub rules: &'a Rules,
    pub is_kif: bool,
    pub clauses: Vec<Clause<'a>>,
    /// The places in `clauses` of the facts and rules, and of the operations.
    pub views: FxHashMap<Signature<'a>, Vec<usize>>,
    pub operations: FxHashMap<Signature<'a>, Vec<usize>>,
    /// The names that head a statement.
    pub defined: FxHashSet<&'a str>,
    /// Where each kind of fact is first put into the state.
    pub stored: FxHashMap<Signature<'a>, &'a Term>,
    /// Whether facts, or moves, are made whole from a variable, so that any kind might exist.
    pub stores_anything: bool,
    pub allows_any_move: bool,
}

impl<'a> Outline<'a> {
    pub fn new(rules: &'a Rules) -> Self {
        let (clauses, views, operations, defined, stored) = Default::default();
        let is_kif = rules.dialect() == Dialect::Kif;
        let mut outline = Self {
            rules,
            is_kif,
            clauses,
            views,
            operations,
            defined,
            stored,
            stores_anything: false,
            allows_any_move: false,
        };
        for (statement, head) in
            rules.statements().iter().filter_map(|statement| Some((statement, statement.head()?)))
        {
            let mut clause = Clause {
                head,
                statement,
                literals: Vec::new(),
                effects: Vec::new(),
                expressions: Vec::new(),
            };
            clause.body().iter().for_each(|condition| clause.add_condition(condition, false));
            match statement {
                Statement::Operation { effect, .. } => {
                    clause.add_effect(effect);
                    outline.operations.entry(signature(head)).or_default().push(outline.clauses.len());
                }
                Statement::Function { value, .. } => clause.add_expression(value),
                _ => outline.views.entry(signature(head)).or_default().push(outline.clauses.len()),
            }
            outline.defined.insert(&head.name);
            outline.clauses.push(clause);
        }
        let allows_any_move = outline.moves().any(Term::is_variable);
        outline.allows_any_move = allows_any_move;
        let mut stored: Vec<_> = outline.arguments_of("init", 1).collect();
        if is_kif {
            stored.extend(outline.arguments_of("next", 1));
        } else {
            let additions = outline
                .clauses
                .iter()
                .flat_map(|clause| &clause.effects)
                .filter(|effect| !effect.is_deletion);
            stored.extend(
                additions
                    .map(|effect| effect.atom)
                    .chain(outline.moves().filter(|action| !action.is_variable()))
                    .filter(|atom| !outline.is_operation(atom)),
            );
        }
        for fact in stored {
            outline.stores_anything |= fact.is_variable();
            outline.stored.entry(signature(fact)).or_insert(fact);
        }
        outline
    }

    pub fn clauses_of<'b>(&'b self, signature: Signature<'b>) -> impl Iterator<Item = &'b Clause<'a>> {
        let views: &FxHashMap<Signature<'b>, _> = &self.views;
        views.get(&signature).into_iter().flatten().map(|&place| &self.clauses[place])
    }

    /// The last argument of each head with this signature.
    pub fn arguments_of<'b>(
        &'b self,
        name: &'b str,
        arity: usize,
    ) -> impl Iterator<Item = &'a Term> + use<'a, 'b> {
        self.clauses_of((name, arity)).filter_map(|clause| clause.head.args.last())
    }

    /// The moves in the heads of `legal`.
    pub fn moves(&self) -> impl Iterator<Item = &'a Term> + use<'a, '_> {
        self.arguments_of("legal", 1 + usize::from(self.is_kif))
    }

    /// Whether any condition has this name.
    pub fn is_read(&self, name: &str) -> bool {
        self.clauses.iter().flat_map(|clause| &clause.literals).any(|literal| literal.atom.name == name)
    }

    /// Whether a fact declares the role `random`.
    pub fn has_chance(&self) -> bool {
        self.arguments_of("role", 1).any(|role| role.name == anygame_engine::CHANCE)
    }

    pub fn is_operation(&self, atom: &Term) -> bool {
        let operations: &FxHashMap<Signature<'_>, _> = &self.operations;
        operations
            .get(&signature(atom))
            .is_some_and(|places| places.iter().any(|&place| overlaps(self.clauses[place].head, atom)))
    }

    pub fn is_builtin(&self, atom: &Term) -> bool {
        match signature(atom) {
            (name, _) if self.is_kif => ["distinct", "true", "does"].contains(&name),
            (name, 0) => name == "true" || name == "false",
            (name, _) => CONNECTIVES.contains(&name) || builtin_has_result(name).is_some(),
        }
    }

    /// The state fact that a literal reads, if it reads one.
    pub fn fact_read(&self, atom: &'a Term) -> Option<&'a Term> {
        if self.is_kif {
            return atom.args_of("true").map(|args| &args[0]);
        }
        (!self.is_builtin(atom) && !self.defined.contains(&*atom.name)).then_some(atom)
    }

    /// A term in the rulesheet's own syntax.
    pub fn show(&self, term: &Term) -> String {
        match term.args_of(names::NOT) {
            _ if self.is_kif => prefix(term),
            Some([inner]) => format!("~{}", self.show(inner)),
            _ => infix(term, Dialect::Epilog),
        }
    }

    pub fn line_of(&self, term: &Term) -> usize {
        term.span.position(self.rules.source()).0
    }
}
