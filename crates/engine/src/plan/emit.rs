//! Turns a clause whose modes are known into steps.

use anygame_rules::Span;

use super::modes::ModedClause;
use super::planner::{Planned, Planner, Site};
use super::{Action, Body, IndexId, IndexSpec, Matcher, Order, Step};
use crate::program::{Goal, Literal, Pattern, RelationId, Var, vars_of};

fn matcher(pattern: &Pattern, bound: &mut [bool]) -> Matcher {
    match pattern {
        Pattern::Ground(id) => Matcher::Equal(*id),
        Pattern::Var(var) if std::mem::replace(&mut bound[*var], true) => Matcher::Check(*var),
        Pattern::Var(var) => Matcher::Bind(*var),
        Pattern::Compound(functor, args) => {
            Matcher::Compound(*functor, crate::deep(|| args.iter().map(|arg| matcher(arg, bound)).collect()))
        }
    }
}

impl Planner<'_> {
    pub(super) fn emit(&mut self, clause: ModedClause, input_count: usize, span: Span) -> Planned<Body> {
        let arranged = self.arrange(
            clause.literals,
            input_count,
            clause.var_count,
            &vars_of(clause.outputs.iter().flatten()),
        );

        // Number the variables that remain densely, after the inputs, and find the last use of each.
        let mut numbers: Vec<Option<Var>> =
            (0..clause.var_count).map(|var| (var < input_count).then_some(var)).collect();
        let mut last_use = vec![0; input_count];
        let mut renumber = |patterns: &[Pattern], at: usize| -> Vec<Pattern> {
            let mut dense = |var: Var| {
                let number = *numbers[var].get_or_insert(last_use.len());
                last_use.resize(last_use.len().max(number + 1), 0);
                last_use[number] = at;
                Pattern::Var(number)
            };
            patterns.iter().map(|pattern| pattern.map_vars(&mut dense)).collect()
        };
        let literals: Vec<_> = (arranged.iter().enumerate())
            .map(|(at, moded)| Literal { args: renumber(&moded.literal.args, at), ..moded.literal })
            .collect();
        let outputs = clause.outputs.map(|outputs| renumber(&outputs, usize::MAX));

        let var_count = last_use.len();
        let mut bound: Vec<_> = (0..var_count).map(|var| var < input_count).collect();
        let mut steps = Vec::new();
        for (at, literal) in literals.iter().enumerate() {
            let is_wanted = |var: Var| last_use[var] > at;
            let forgets = vars_of(&literal.args).into_iter().any(|var| var >= input_count && !is_wanted(var));
            let action = self.action(literal, &mut bound, is_wanted)?;
            vars_of(&literal.args).into_iter().for_each(|var| bound[var] = true);
            let live = (input_count..var_count).filter(|&var| bound[var] && is_wanted(var)).collect();
            steps.push(Step { action, negated: literal.negated, live, forgets });
        }
        Ok(Body { steps, outputs, var_count, span })
    }

    fn action(
        &mut self,
        literal: &Literal,
        bound: &mut [bool],
        is_wanted: impl Fn(Var) -> bool,
    ) -> Planned<Action> {
        let args = &literal.args;
        let is_known = |arg: &Pattern| arg.all_vars(|var| bound[var]);
        Ok(match literal.goal {
            Goal::Call(callee) => {
                // Callers share the table with every output if the predicate runs forwards, or if the
                // grounder builds its gates anyway, as it does when `terminal` asks for any legal move.
                let whole = Site::new(args, &is_known, |_| true);
                let is_shared = self.program.predicates[callee.0].forwards
                    || (self.order == Order::Compact
                        && self.program.traits[callee.0].pure
                        && self.has_planned(callee, &whole.shape));
                let site = if is_shared && !literal.negated {
                    whole
                } else {
                    Site::new(args, &is_known, &is_wanted)
                };
                Action::Call {
                    procedure: self.procedure(callee, site.shape)?,
                    inputs: site.inputs,
                    outputs: site.outputs,
                }
            }
            Goal::Aggregate(kind, callee) => {
                let gathered = bound.len();
                let call: Vec<_> =
                    [Pattern::Var(gathered)].into_iter().chain(args[1..].iter().cloned()).collect();
                let is_known = |arg: &Pattern| arg.all_vars(|var| var != gathered && bound[var]);
                let site = Site::new(&call, &is_known, |var| var == gathered);
                let procedure = self.procedure(callee, site.shape)?;
                Action::Aggregate { kind, procedure, inputs: site.inputs, result: matcher(&args[0], bound) }
            }
            Goal::Lookup(relation) => {
                let site = Site::new(args, &|arg| matches!(arg, Pattern::Var(var) if bound[*var]), is_wanted);
                let key = site.inputs.iter().flat_map(|input| vars_of([input])).collect();
                Action::Lookup { index: self.index(relation, &site), key, outputs: site.outputs }
            }
            Goal::Builtin(builtin) => {
                let (inputs, result) = args.split_at(args.len() - usize::from(builtin.has_result()));
                Action::Builtin {
                    builtin,
                    inputs: inputs.to_vec(),
                    result: result.first().map(|result| matcher(result, bound)),
                }
            }
            Goal::Member => Action::Member { list: args[1].clone(), element: matcher(&args[0], bound) },
            Goal::Same => Action::Match { value: args[0].clone(), against: matcher(&args[1], bound) },
            Goal::Fail => unreachable!("resolving modes removes these"),
        })
    }

    fn index(&mut self, relation: RelationId, site: &Site) -> IndexId {
        let shape = &site.shape;
        let spec = IndexSpec {
            relation,
            pattern: matcher(&shape.args[0], &mut vec![false; shape.var_count]),
            key_count: shape.input_count,
            output_count: shape.output_count,
            var_count: shape.var_count,
        };
        *self.known_indexes.entry(spec).or_insert_with_key(|spec| {
            self.plans.indexes.push(spec.clone());
            IndexId(self.plans.indexes.len() - 1)
        })
    }
}
