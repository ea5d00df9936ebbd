//! Mode analysis: walks a clause in the order written and does all its unification ahead of time.
//!
//! Afterwards a positive literal binds all its variables, and a variable that was unbound in a
//! negation or an aggregate is a separate one. That makes the literals safe to rearrange.

use super::Order;
use super::planner::{Planned, Planner, Shape, Site};
use crate::program::{Clause, Goal, Literal, Pattern, PredicateId, RelationId, Var, vars_of};
use crate::terms::{TermId, Terms};

/// How deep an argument with unbound variables is passed to a callee. A limit keeps the number of
/// shapes finite; the rest is matched against the answers.
const MAX_SHAPE_DEPTH: usize = 4;
/// How many calls in one clause may be replaced by the callee's own clauses.
const MAX_UNFOLDINGS: usize = 12;

#[derive(Clone)]
pub(super) struct ModedLiteral {
    /// For `Same`, the first argument is bound.
    pub literal: Literal,
    /// The variables that were bound when the written order reached it.
    pub needs: Vec<Var>,
    pub binds: Vec<Var>,
}

pub(super) struct ModedClause {
    pub literals: Vec<ModedLiteral>,
    pub outputs: Option<Vec<Pattern>>,
    pub var_count: usize,
}

#[derive(Clone)]
enum Binding {
    Open,
    /// Has a value when the clause runs.
    Bound,
    Alias(Pattern),
}

#[derive(Clone)]
struct Walk {
    bindings: Vec<Binding>,
    /// Last first.
    pending: Vec<Literal>,
    done: Vec<ModedLiteral>,
    outputs: Vec<Pattern>,
    unfoldings: usize,
}

impl Walk {
    fn fresh(&mut self) -> Pattern {
        self.bindings.push(Binding::Open);
        Pattern::Var(self.bindings.len() - 1)
    }

    fn is_bound(&self, var: Var) -> bool {
        matches!(self.bindings[var], Binding::Bound)
    }

    fn is_known(&self, pattern: &Pattern) -> bool {
        pattern.all_vars(|var| self.is_bound(var))
    }

    /// Whether it is a compound whose arguments are all unbound variables.
    fn is_open_form(&self, pattern: &Pattern) -> bool {
        let is_open = |arg: &Pattern| matches!(arg, Pattern::Var(var) if !self.is_bound(*var));
        matches!(pattern, Pattern::Compound(_, args) if args.iter().all(is_open))
    }

    fn resolve(&self, pattern: &Pattern) -> Pattern {
        pattern.map_vars(&mut |var| match &self.bindings[var] {
            Binding::Alias(other) => self.resolve(other),
            _ => Pattern::Var(var),
        })
    }

    /// Queues the clause's body, after the unification of its head with `args`.
    fn enter(&mut self, clause: &Clause, args: &[Pattern]) {
        let offset = self.bindings.len();
        self.bindings.resize(offset + clause.var_count, Binding::Open);
        let mut shift = |var| Pattern::Var(var + offset);
        let head = clause
            .head
            .iter()
            .zip(args)
            .map(move |(head, arg)| Literal::same(head.map_vars(&mut shift), arg.clone()));
        let body = clause.body.iter().map(|literal| literal.map_vars(shift));
        self.pending.extend(head.chain(body).rev());
    }

    /// Gives the unbound variables of `patterns` new numbers.
    fn localise(&mut self, patterns: &mut [Pattern]) {
        let open: Vec<_> = vars_of(&*patterns).into_iter().filter(|&var| !self.is_bound(var)).collect();
        let locals: Vec<_> = open.iter().map(|_| self.fresh()).collect();
        let mut rename = |var| {
            open.iter().position(|&other| other == var).map_or(Pattern::Var(var), |at| locals[at].clone())
        };
        patterns.iter_mut().for_each(|pattern| *pattern = pattern.map_vars(&mut rename));
    }

    fn keep(&mut self, literal: Literal) {
        let (needs, mut binds): (Vec<_>, Vec<_>) =
            vars_of(&literal.args).into_iter().partition(|&var| self.is_bound(var));
        if literal.negated {
            binds.clear();
        }
        binds.iter().for_each(|&var| self.bindings[var] = Binding::Bound);
        self.done.push(ModedLiteral { literal, needs, binds });
    }

    /// Returns whether the two can be equal. What depends on values is left as `Same` literals.
    fn unify(&mut self, left: &Pattern, right: &Pattern, terms: &Terms) -> bool {
        match (self.resolve(left), self.resolve(right)) {
            (left, right) if left == right => true,
            (Pattern::Var(var), other) | (other, Pattern::Var(var)) if !self.is_bound(var) => {
                let is_finite = other.all_vars(|inner| inner != var);
                self.bindings[var] = Binding::Alias(other);
                is_finite
            }
            (Pattern::Var(var), other) | (other, Pattern::Var(var)) => {
                self.keep(Literal::same(Pattern::Var(var), other));
                true
            }
            (Pattern::Ground(_), Pattern::Ground(_)) => false,
            (Pattern::Ground(id), Pattern::Compound(functor, args))
            | (Pattern::Compound(functor, args), Pattern::Ground(id)) => {
                let parts: Vec<_> = terms.args(id).iter().copied().map(Pattern::Ground).collect();
                terms.functor(id) == functor && self.unify_all(&parts, &args, terms)
            }
            (Pattern::Compound(f, left), Pattern::Compound(g, right)) => {
                f == g && self.unify_all(&left, &right, terms)
            }
        }
    }

    fn unify_all(&mut self, left: &[Pattern], right: &[Pattern], terms: &Terms) -> bool {
        left.len() == right.len()
            && left.iter().zip(right).all(|(a, b)| crate::deep(|| self.unify(a, b, terms)))
    }

    /// `distinct`: returns whether the two can fail to unify.
    fn differ(&mut self, args: &[Pattern], terms: &Terms) -> bool {
        if let Some(known) = args.iter().position(|arg| self.is_known(arg)) {
            self.keep(Literal::same(args[known].clone(), args[1 - known].clone()).negate());
            return true;
        }
        // Unify on trial, with the bound variables as open as the rest. The two are equal just when
        // the bound variables have the forms that this gives them.
        let values: Vec<_> =
            vars_of(args).into_iter().filter(|&var| self.is_bound(var)).map(Pattern::Var).collect();
        let mut trial = Walk { bindings: vec![Binding::Open; self.bindings.len()], ..self.clone() };
        if !trial.unify(&args[0], &args[1], terms) {
            return true;
        }
        if values.is_empty() {
            return false;
        }
        let values = Pattern::Compound(TermId::NIL, values);
        self.keep(Literal::same(values.clone(), trial.resolve(&values)).negate());
        true
    }

    /// Replaces the parts of an argument from `depth` down by new variables, matched after the call.
    fn generalise(&mut self, arg: &Pattern, depth: usize) -> Pattern {
        match arg {
            Pattern::Compound(functor, args) if depth > 0 => {
                Pattern::Compound(*functor, args.iter().map(|arg| self.generalise(arg, depth - 1)).collect())
            }
            Pattern::Compound(..) if !self.is_known(arg) => self.matched_later(arg),
            _ => arg.clone(),
        }
    }

    fn matched_later(&mut self, arg: &Pattern) -> Pattern {
        let answer = self.fresh();
        self.pending.push(Literal::same(arg.clone(), answer.clone()));
        answer
    }

    /// The variables that the rest of the clause uses.
    fn wanted(&self) -> Vec<bool> {
        let mut wanted = vec![false; self.bindings.len()];
        for pattern in self.pending.iter().flat_map(|literal| &literal.args).chain(&self.outputs) {
            self.resolve(pattern).for_each_var(&mut |var| wanted[var] = true);
        }
        wanted
    }

    fn finish(self) -> ModedClause {
        let outputs: Vec<_> = self.outputs.iter().map(|output| self.resolve(output)).collect();
        ModedClause {
            outputs: outputs.iter().all(|output| self.is_known(output)).then_some(outputs),
            var_count: self.bindings.len(),
            literals: self.done,
        }
    }
}

impl Planner<'_> {
    /// The clause as called with `shape`: none if it cannot succeed, several if a call was unfolded.
    pub(super) fn resolve_modes(&mut self, clause: &Clause, shape: &Shape) -> Planned<Vec<ModedClause>> {
        let binding = |var| if var < shape.input_count { Binding::Bound } else { Binding::Open };
        let mut first = Walk {
            bindings: (0..shape.var_count).map(binding).collect(),
            pending: Vec::new(),
            done: Vec::new(),
            outputs: (shape.input_count..).take(shape.output_count).map(Pattern::Var).collect(),
            unfoldings: 0,
        };
        first.enter(clause, &shape.args);
        let mut walks = vec![first];
        let mut finished = Vec::new();
        while let Some(mut walk) = walks.pop() {
            self.spend(1, clause.span)?;
            match walk.pending.pop() {
                None => finished.push(walk.finish()),
                Some(literal) => self.advance(walk, literal, &mut walks)?,
            }
        }
        Ok(finished)
    }

    /// Pushes what becomes of `walk` after `literal` on `walks`.
    fn advance(&mut self, mut walk: Walk, mut literal: Literal, walks: &mut Vec<Walk>) -> Planned<()> {
        literal.args = literal.args.iter().map(|arg| walk.resolve(arg)).collect();
        if literal.negated {
            walk.localise(&mut literal.args);
        }
        let inputs = match literal.goal {
            Goal::Builtin(builtin) => &literal.args[..literal.args.len() - usize::from(builtin.has_result())],
            Goal::Member => &literal.args[1..],
            _ => &[],
        };
        let goes_on = match literal.goal {
            _ if !inputs.iter().all(|input| walk.is_known(input)) => literal.negated,
            Goal::Fail => literal.negated,
            Goal::Same if literal.negated => walk.differ(&literal.args, self.terms),
            Goal::Same => walk.unify(&literal.args[0], &literal.args[1], self.terms),
            Goal::Call(callee) if !literal.negated => {
                return self.advance_over_call(walk, literal, callee, walks);
            }
            goal => {
                if let Goal::Aggregate(..) = goal {
                    walk.localise(&mut literal.args[1..]);
                }
                walk.keep(literal);
                true
            }
        };
        walks.extend(goes_on.then_some(walk));
        Ok(())
    }

    fn advance_over_call(
        &mut self,
        mut walk: Walk,
        mut call: Literal,
        callee: PredicateId,
        walks: &mut Vec<Walk>,
    ) -> Planned<()> {
        let predicate = &self.program.predicates[callee.0];
        let has_wider_table = self.has_wider_table(&call, callee, &walk);
        for arg in &mut call.args {
            *arg = if predicate.forwards || (has_wider_table && walk.is_open_form(arg)) {
                walk.matched_later(arg)
            } else {
                walk.generalise(arg, MAX_SHAPE_DEPTH)
            };
        }
        if walk.unfoldings < MAX_UNFOLDINGS
            && (self.is_not_worth_a_table(callee, &walk) || self.may_leave_unbound(&call, callee, &walk)?)
        {
            walk.unfoldings += 1;
            for clause in predicate.clauses.iter().rev() {
                self.spend(walk.bindings.len() + walk.done.len(), clause.span)?;
                let mut branch = walk.clone();
                branch.enter(clause, &call.args);
                walks.push(branch);
            }
            return Ok(());
        }
        walk.keep(call);
        walks.push(walk);
        Ok(())
    }

    /// Whether the grounder builds the gates for a more general call anyway, as it does for all legal moves when
    /// `terminal` asks for those of one form.
    fn has_wider_table(&self, call: &Literal, callee: PredicateId, walk: &Walk) -> bool {
        if self.order == Order::Written || !call.args.iter().any(|arg| walk.is_open_form(arg)) {
            return false;
        }
        let var_count = walk.bindings.len();
        let widened = |(arg, fresh): (&Pattern, Var)| {
            if walk.is_open_form(arg) { Pattern::Var(fresh) } else { arg.clone() }
        };
        let args: Vec<_> = call.args.iter().zip(var_count..).map(widened).collect();
        let is_known = |arg: &Pattern| arg.all_vars(|var| var < var_count && walk.is_bound(var));
        self.program.traits[callee.0].pure
            && self.has_planned(callee, &Site::new(&args, &is_known, |_| true).shape)
    }

    /// A table costs the interpreter more than a look-up that it only passes on, or than clauses
    /// that one rule alone calls, as all that it does.
    fn is_not_worth_a_table(&self, callee: PredicateId, walk: &Walk) -> bool {
        let traits = self.program.traits[callee.0];
        let is_lookup = |literal: &Literal| {
            matches!(literal.goal, Goal::Lookup(RelationId::MOVES) | Goal::Same) && !literal.negated
        };
        let only_passes_on = matches!(&self.program.predicates[callee.0].clauses[..], [only] if only.body.iter().all(is_lookup));
        let is_whole_body =
            walk.pending.is_empty() && walk.done.iter().all(|done| matches!(done.literal.goal, Goal::Same));
        self.order == Order::Written
            && (only_passes_on
                || (is_whole_body && traits.callers == 1 && traits.ends && !traits.is_recursive))
    }

    /// Tables hold ground answers only. Unfolded, a variable can wait for a later binder.
    fn may_leave_unbound(&mut self, call: &Literal, callee: PredicateId, walk: &Walk) -> Planned<bool> {
        if self.program.predicates[callee.0].forwards || self.program.traits[callee.0].pure {
            return Ok(false);
        }
        let wanted = walk.wanted();
        let site = Site::new(&call.args, &|arg| walk.is_known(arg), |var| wanted[var]);
        let procedure = self.procedure(callee, site.shape)?;
        Ok(self.plans.procedures[procedure.0].bodies.iter().any(|body| body.outputs.is_none()))
    }
}
