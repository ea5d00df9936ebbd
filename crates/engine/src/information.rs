//! Reads from a rulesheet's statements whether it hides information, and which of its percepts are public.

use anygame_rules::{Dialect, Rules, Span, Statement, Term, names};

use crate::question::CHANCE;

fn is_symbol(term: &Term, name: &str) -> bool {
    term.parts().is_some_and(|(own, args)| own == name && args.is_empty())
}

/// The heads and bodies of the facts and rules with this name and arity.
fn rules_of<'a>(rules: &'a Rules, name: &str, arity: usize) -> impl Iterator<Item = (&'a Term, &'a [Term])> {
    rules.statements().iter().filter_map(move |statement| match statement {
        Statement::Rule { head, body } if head.name == name && head.args.len() == arity => {
            Some((head, &body[..]))
        }
        _ => None,
    })
}

/// Whether the roles learn only what `sees` and `hears` tell them.
pub fn is_hidden(rules: &Rules) -> bool {
    rules_of(rules, "information", 1)
        .any(|(head, body)| body.is_empty() && is_symbol(&head.args[0], "hidden"))
        || (rules.dialect() == Dialect::Kif && rules_of(rules, "sees", 2).next().is_some())
}

/// The places of the rules for `sees` or `hears` that tell every role the same, whatever the state.
///
/// What merely happens to be the same for all is not enough: that it is the same may be a secret.
pub fn public_rules(rules: &Rules, name: &str) -> Vec<Span> {
    let (mut public, mut private): (Vec<_>, Vec<_>) = rules_of(rules, name, 2).partition(|(head, body)| {
        is_role_blind(rules, head, body) && (name != "hears" || mover_knows_it_is_heard(rules, head, body))
    });
    // A role that gets a percept from either of two rules does not learn from which.
    while let Some((hidden, _)) = private.pop() {
        private.extend(public.extract_if(.., |(head, _)| may_match(&head.args[1], &hidden.args[1])));
    }
    public.into_iter().map(|(head, _)| head.span).collect()
}

/// A player knows its own move whether or not the others hear it. So a rule for `hears` that rests on a secret would
/// tell a spectator more than the mover.
fn mover_knows_it_is_heard(rules: &Rules, head: &Term, body: &[Term]) -> bool {
    let is_chance_to_move =
        |term: &Term| matches!(term.args_of("control"), Some([role]) if is_symbol(role, CHANCE));
    let is_own_legal =
        |term: &Term| matches!(term.args_of("legal"), Some([action]) if *action == head.args[1]);
    body.iter().any(is_chance_to_move)
        || body.iter().all(|term| is_own_legal(term) || is_common_knowledge(rules, term, &mut Vec::new()))
}

/// Whether a condition rests only on who has control and on what never changes. `met` has the relations seen so far.
fn is_common_knowledge<'a>(rules: &'a Rules, condition: &'a Term, met: &mut Vec<&'a str>) -> bool {
    let Some((name, args)) = condition.parts() else { return false };
    let holds_of_all = |terms: &'a [Term], met: &mut Vec<&'a str>| {
        terms.iter().all(|term| crate::deep(|| is_common_knowledge(rules, term, met)))
    };
    match name {
        names::AND | names::OR | names::NOT => return holds_of_all(args, met),
        "countofall" | "setofall" => return holds_of_all(args.get(1..2).unwrap_or_default(), met),
        "evaluate" | "true" | "random" | "timestamp" => return false,
        _ if name == "control" || met.contains(&name) => return true,
        _ => met.push(name),
    }
    let is_named_in = |term: &Term| term.subterms().any(|part| !part.is_variable() && part.name == name);
    rules.statements().iter().all(|statement| match statement {
        Statement::Rule { head, .. } if head.name == "init" => {
            !head.args.iter().any(|fact| fact.name == name || fact.is_variable())
        }
        Statement::Rule { head, body } if head.name == name => holds_of_all(body, met),
        Statement::Operation { effect, .. } => !is_named_in(changes_of(effect)),
        _ => true,
    })
}

/// The part of an operation's effect that follows its conditions.
fn changes_of(effect: &Term) -> &Term {
    effect.args_of(names::TRANSITION).and_then(<[Term]>::last).unwrap_or(effect)
}

fn is_role_blind(rules: &Rules, head: &Term, body: &[Term]) -> bool {
    let role = &head.args[0];
    let mentions = |term: &Term| role.name != names::ANONYMOUS && term.variables().any(|other| other == role);
    let admits_all = |condition: &Term| match condition.parts() {
        Some(("role", [only])) => only == role,
        Some(("distinct", [left, right])) => {
            (left == role && is_symbol(right, CHANCE)) || (right == role && is_symbol(left, CHANCE))
        }
        Some((table, [only])) => only == role && lists_all_players(rules, table),
        _ => false,
    };
    role.is_variable()
        && !mentions(&head.args[1])
        && body.iter().filter(|term| mentions(term)).all(admits_all)
}

fn lists_all_players(rules: &Rules, table: &str) -> bool {
    let is_listed =
        |role: &Term| rules_of(rules, table, 1).any(|(head, body)| body.is_empty() && head.args[0] == *role);
    rules_of(rules, "role", 1)
        .all(|(head, body)| body.is_empty() && (is_symbol(&head.args[0], CHANCE) || is_listed(&head.args[0])))
}

fn may_match(left: &Term, right: &Term) -> bool {
    left.is_variable()
        || right.is_variable()
        || (left.name == right.name
            && left.args.len() == right.args.len()
            && left.args.iter().zip(&right.args).all(|(a, b)| crate::deep(|| may_match(a, b))))
}

/// The text of rules that parse, with the fact that makes them hide information.
pub fn with_hidden_information(text: &str) -> String {
    let fact = if Dialect::of(text) == Dialect::Kif { "(information hidden)" } else { "information(hidden)" };
    format!("{text}\n{fact}\n")
}
