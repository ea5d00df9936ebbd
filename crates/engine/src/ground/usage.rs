//! Finds where in a rule's body symbolic values pay, and which steps can take them.

use crate::builtins::Builtin;
use crate::plan::{Action, Body, MANY_CELLS, Matcher, Plans, Procedure, ProcedureId, Step};
use crate::program::{Aggregate, Pattern, Program, Reads, Var, vars_of};

/// The kind of symbolic value that a step can take for a variable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    Neither,
    Choice,
    /// A choice too.
    Set,
    Number,
}

#[derive(Default)]
pub struct StepUsage {
    /// The variables that it reads.
    pub reads: Vec<(Var, Takes)>,
    /// Whether its answers may become one row of choices.
    pub makes_choices: bool,
    /// Whether they are one of many values that a call will test together.
    pub is_one_of_many: bool,
    /// The procedures that are handed its answers later.
    pub handed_to: Vec<ProcedureId>,
    /// The variables that it only hands to a recursion, which only hands them on in turn.
    pub set_vars: Vec<Var>,
    /// The variables whose values are worth merging into binary numbers after it.
    pub to_merge: Vec<Var>,
}

pub struct BodyUsage {
    pub steps: Vec<StepUsage>,
    /// By variable, whether it may hold a binary number: whether its arithmetic brings two changing values together.
    pub is_binary: Vec<bool>,
    /// By input, the number of steps until it is no longer read.
    pub input_ends: Vec<usize>,
}

struct Analysis<'a> {
    program: &'a Program,
    plans: &'a Plans,
    /// By procedure, whether it only calculates.
    is_arithmetic: Vec<Option<bool>>,
}

/// By procedure and body.
pub fn analyse(program: &Program, plans: &Plans) -> Vec<Vec<BodyUsage>> {
    let mut analysis = Analysis { program, plans, is_arithmetic: vec![None; plans.procedures.len()] };
    let of_procedure = |(id, procedure): (usize, &Procedure)| {
        procedure.bodies.iter().map(|body| analysis.body(ProcedureId(id), body)).collect()
    };
    plans.procedures.iter().enumerate().map(of_procedure).collect()
}

fn matcher_vars(matcher: &Matcher, checked: &mut Vec<Var>, bound: &mut Vec<Var>) {
    match matcher {
        Matcher::Equal(_) => {}
        Matcher::Check(var) if bound.contains(var) => {}
        Matcher::Check(var) => checked.push(*var),
        Matcher::Bind(var) => bound.push(*var),
        Matcher::Compound(_, parts) => parts.iter().for_each(|part| matcher_vars(part, checked, bound)),
    }
}

/// What a step reads and binds.
struct Flow {
    reads: Vec<(Var, Takes)>,
    binds: Vec<Var>,
    is_arithmetic: bool,
    /// Whether the values that it binds depend on the state or the moves.
    is_changing: bool,
}

impl Analysis<'_> {
    fn is_arithmetic(&mut self, id: ProcedureId) -> bool {
        let procedure = &self.plans.procedures[id.0];
        if let Some(known) = self.is_arithmetic[id.0] {
            return known;
        }
        let program = self.program;
        let calculates = |step: &Step| match step.action {
            Action::Call { procedure, .. } => crate::deep(|| self.is_arithmetic(procedure)),
            Action::Builtin { .. } | Action::Match { .. } => true,
            _ => false,
        };
        let is_it = Some(procedure.predicate) == program.evaluator
            || (!program.traits[procedure.predicate.0].is_recursive
                && procedure.bodies.iter().flat_map(|body| &body.steps).all(calculates));
        *self.is_arithmetic[id.0].insert(is_it)
    }

    fn flow(&mut self, step: &Step) -> Flow {
        let changes = |id: &ProcedureId| !self.plans.procedures[id.0].reads.is_static();
        let (inputs, matcher, outputs, takes, is_changing): (&[Pattern], _, &[Var], _, _) = match &step.action
        {
            Action::Lookup { index, key, outputs } => {
                let reads = Reads::of(self.plans.indexes[index.0].relation, &self.program.relations);
                let key = key.iter().map(|&var| (var, Takes::Neither)).collect();
                return Flow {
                    reads: key,
                    binds: outputs.clone(),
                    is_arithmetic: false,
                    is_changing: !reads.is_static(),
                };
            }
            Action::Call { procedure, inputs, outputs } if changes(procedure) => {
                (inputs, None, outputs, Takes::Choice, true)
            }
            Action::Call { procedure, inputs, outputs } => {
                let traits = self.program.traits[self.plans.procedures[procedure.0].predicate.0];
                let takes = match self.is_arithmetic(*procedure) {
                    true => Takes::Number,
                    false if inputs.len() >= MANY_CELLS && !traits.has_recursion => Takes::Choice,
                    false => Takes::Neither,
                };
                (inputs, None, outputs, takes, false)
            }
            Action::Match { value, against } => {
                (std::slice::from_ref(value), Some(against), &[], Takes::Number, false)
            }
            Action::Builtin { builtin, inputs, result } => {
                let is_binary = matches!(builtin, Builtin::Arithmetic(_) | Builtin::HasType);
                (inputs, result.as_ref(), &[], if is_binary { Takes::Number } else { Takes::Neither }, false)
            }
            Action::Member { list, element } => {
                (std::slice::from_ref(list), Some(element), &[], Takes::Neither, false)
            }
            Action::Aggregate { kind, procedure, inputs, result } => {
                let counts = *kind == Aggregate::Count && changes(procedure);
                (inputs, Some(result), &[], if counts { Takes::Choice } else { Takes::Neither }, counts)
            }
        };
        let mut reads = Vec::new();
        for input in inputs {
            let takes = if matches!(input, Pattern::Var(_)) { takes } else { Takes::Neither };
            input.for_each_var(&mut |var| reads.push((var, takes)));
        }
        let (mut checked, mut binds) = (Vec::new(), outputs.to_vec());
        matcher.inspect(|matcher| matcher_vars(matcher, &mut checked, &mut binds));
        let compares =
            if matches!(matcher, Some(Matcher::Check(_))) { Takes::Number } else { Takes::Neither };
        reads.extend(checked.into_iter().map(|var| (var, compares)));
        let is_arithmetic = match step.action {
            Action::Builtin { .. } => true,
            // Terms are compared far more often than numbers are.
            Action::Match { .. } => !binds.is_empty(),
            _ => takes == Takes::Number,
        };
        Flow { reads, binds, is_arithmetic, is_changing }
    }

    /// Whether the procedure calls itself with the very input that `call` gives it as `var`.
    fn recurses_with(&mut self, id: ProcedureId, call: &Step, var: Var) -> bool {
        let place = |step: &Step, var| match &step.action {
            Action::Call { inputs, .. } => inputs.iter().position(|input| *input == Pattern::Var(var)),
            _ => None,
        };
        let plans = self.plans;
        let callee = &plans.procedures[id.0];
        let is_own = |step: &&Step| {
            step.action
                .procedure()
                .is_some_and(|inner| plans.procedures[inner.0].predicate == callee.predicate)
        };
        let mut hands_on = |body: &Body, input: Var| {
            let mut readers =
                body.steps.iter().filter(|step| self.flow(step).reads.iter().any(|read| read.0 == input));
            readers.next().is_some_and(|only| is_own(&only) && place(only, input).is_some())
                && readers.next().is_none()
        };
        place(call, var).is_some_and(|input| callee.bodies.iter().any(|body| hands_on(body, input)))
    }

    fn body(&mut self, id: ProcedureId, body: &Body) -> BodyUsage {
        let input_count = self.plans.procedures[id.0].input_count;
        // A recursion that made sets for itself would never meet the same call twice.
        let is_recursive = self.program.traits[self.plans.procedures[id.0].predicate.0].is_recursive;
        let flows: Vec<_> = body.steps.iter().map(|step| self.flow(step)).collect();
        let is_binary = match self.is_arithmetic(id) {
            true => vec![true; body.var_count],
            false => binary_vars(&flows, body.var_count),
        };
        let outputs = vars_of(body.outputs.iter().flatten());
        let mut steps = Vec::new();
        for (at, (step, flow)) in body.steps.iter().zip(&flows).enumerate() {
            let later = || body.steps.iter().zip(&flows).skip(at + 1);
            let is_read_only_as = |var: Var, kind: Takes| {
                !outputs.contains(&var)
                    && later()
                        .flat_map(|(_, flow)| &flow.reads)
                        .all(|&(other, takes)| other != var || takes == kind)
            };
            let is_negated_later = |var: Var| {
                later().any(|(step, flow)| step.negated && flow.reads.iter().any(|read| read.0 == var))
            };
            let is_last_read = |var: Var| {
                is_read_only_as(var, Takes::Set)
                    && flow.reads.iter().filter(|read| read.0 == var).count() == 1
            };
            let mut reads = flow.reads.clone();
            let mut set_vars = Vec::new();
            if let (Action::Call { procedure, .. }, false) = (&step.action, step.negated) {
                for (var, takes) in
                    reads.iter_mut().filter(|read| read.1 == Takes::Choice && is_last_read(read.0))
                {
                    *takes = Takes::Set;
                    set_vars.extend(
                        (*var >= input_count && !is_recursive && self.recurses_with(*procedure, step, *var))
                            .then_some(*var),
                    );
                }
            }
            let is_handed = |(_, later): &(&Step, &Flow)| {
                later.reads.iter().any(|read| read.1 == Takes::Choice && flow.binds.contains(&read.0))
            };
            let sources = |reader: &Flow| {
                flows
                    .iter()
                    .filter(|flow| {
                        flow.is_changing && reader.reads.iter().any(|read| flow.binds.contains(&read.0))
                    })
                    .count()
            };
            steps.push(StepUsage {
                is_one_of_many: flow.binds.iter().all(|&var| is_read_only_as(var, Takes::Choice))
                    && later().filter(is_handed).any(|(_, reader)| sources(reader) >= MANY_CELLS),
                reads,
                set_vars,
                handed_to: later()
                    .filter(is_handed)
                    .filter_map(|(step, _)| step.action.procedure())
                    .collect(),
                // A join can forget a variable early by itself, but not within a negation.
                makes_choices: matches!(step.action, Action::Lookup { .. })
                    && !flow.binds.is_empty()
                    && flow
                        .binds
                        .iter()
                        .all(|&var| is_read_only_as(var, Takes::Choice) && is_negated_later(var)),
                to_merge: step
                    .live
                    .iter()
                    .copied()
                    .filter(|&var| is_binary[var] && is_read_only_as(var, Takes::Number))
                    .collect(),
            });
        }
        let end = |input: Var| match outputs.contains(&input) {
            true => usize::MAX,
            false => flows
                .iter()
                .rposition(|flow| flow.reads.iter().any(|read| read.0 == input))
                .map_or(0, |at| at + 1),
        };
        BodyUsage { steps, is_binary, input_ends: (0..input_count).map(end).collect() }
    }
}

/// The variables that arithmetic links with two or more that take their values from the state, and those that
/// are only handed from a call to the head.
fn binary_vars(flows: &[Flow], var_count: usize) -> Vec<bool> {
    let mut classes: Vec<_> = (0..var_count).collect();
    for flow in flows.iter().filter(|flow| flow.is_arithmetic) {
        let linked: Vec<_> =
            flow.reads.iter().map(|read| &read.0).chain(&flow.binds).map(|&var| classes[var]).collect();
        classes.iter_mut().filter(|class| linked.contains(class)).for_each(|class| *class = linked[0]);
    }
    let sources = |class: usize| {
        flows
            .iter()
            .filter(|flow| flow.is_changing && flow.binds.iter().any(|&var| classes[var] == class))
            .count()
    };
    let is_read = |var: Var| flows.iter().flat_map(|flow| &flow.reads).any(|read| read.0 == var);
    (0..var_count).map(|var| sources(classes[var]) >= 2 || !is_read(var)).collect()
}
