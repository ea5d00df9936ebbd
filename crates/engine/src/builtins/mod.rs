//! Epilog's built-in relations on ground terms. Both reasoners call these.

pub mod number;
mod text;

use num_bigint::BigInt;
use smallvec::SmallVec;

use crate::terms::{TermId, Terms};

type Function = fn(&mut Terms, &[TermId]) -> Option<TermId>;

/// The widest shift of `bitlsh`, which keeps a slip from asking for a number of gigabytes.
const MAX_SHIFT: usize = 1 << 14;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Plus,
    Minus,
    Times,
    Min,
    Max,
    Less,
    Leq,
}

impl Operation {
    pub fn is_test(self) -> bool {
        matches!(self, Self::Less | Self::Leq)
    }

    fn apply(self, terms: &mut Terms, inputs: &[f64]) -> Option<TermId> {
        let numbers = inputs.iter().copied();
        terms.of_number(match (self, inputs) {
            (Self::Less, [a, b]) => return (a < b).then_some(TermId::NIL),
            (Self::Leq, [a, b]) => return (a <= b).then_some(TermId::NIL),
            (Self::Less | Self::Leq, _) => return None,
            (Self::Plus, _) => numbers.sum(),
            (Self::Times, _) => numbers.product(),
            (Self::Minus, _) => numbers.reduce(|a, b| a - b)?,
            (Self::Min, _) => numbers.reduce(f64::min)?,
            (Self::Max, _) => numbers.reduce(f64::max)?,
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Builtin {
    /// Holds or not, and has no result.
    Test(fn(&Terms, &[TermId]) -> Option<bool>),
    /// One that a circuit can also do on binary numbers.
    Arithmetic(Operation),
    Unary(number::Unary),
    Variadic(number::Variadic),
    Statistic(number::Variadic),
    Function(Function),
    /// Gives `symbol` or `funterm`.
    HasType,
    /// A number from 0 up to 1. The interpreter supplies it; a circuit cannot.
    Random,
    /// Milliseconds since 1970, likewise.
    Timestamp,
}

impl Builtin {
    pub fn named(name: &str) -> Option<Self> {
        let numeric = || number::unary(name).map(Self::Unary).or(number::variadic(name).map(Self::Variadic));
        Some(match name {
            "plus" => Self::Arithmetic(Operation::Plus),
            "minus" => Self::Arithmetic(Operation::Minus),
            "times" => Self::Arithmetic(Operation::Times),
            "min" => Self::Arithmetic(Operation::Min),
            "max" => Self::Arithmetic(Operation::Max),
            "less" => Self::Arithmetic(Operation::Less),
            "leq" => Self::Arithmetic(Operation::Leq),
            "hastype" => Self::HasType,
            "symleq" => Self::Test(|terms, args| pair(args, |id| Some(terms.text(id))).map(|(a, b)| a <= b)),
            "symless" => Self::Test(|terms, args| pair(args, |id| Some(terms.text(id))).map(|(a, b)| a < b)),
            "mutex" => Self::Test(|_, args| Some((0..args.len()).all(|at| !args[..at].contains(&args[at])))),
            "random" => Self::Random,
            "timestamp" => Self::Timestamp,
            _ => numeric()
                .or(number::statistic(name).map(Self::Statistic))
                .or(function(name).map(Self::Function))?,
        })
    }

    /// Whether the last argument is a result.
    pub fn has_result(self) -> bool {
        match self {
            Self::Test(_) => false,
            Self::Arithmetic(operation) => !operation.is_test(),
            _ => true,
        }
    }

    /// Whether the same inputs can give different results.
    pub fn is_volatile(self) -> bool {
        matches!(self, Self::Random | Self::Timestamp)
    }

    /// The result, or `None` if the relation fails. A test that holds gives `nil`.
    pub fn apply(self, terms: &mut Terms, inputs: &[TermId]) -> Option<TermId> {
        let numbers =
            |ids: &[TermId]| ids.iter().map(|&id| terms.number(id)).collect::<Option<SmallVec<[f64; 4]>>>();
        let value = match self {
            Self::Test(test) => return test(terms, inputs)?.then_some(TermId::NIL),
            Self::Function(function) => return function(terms, inputs),
            Self::HasType => {
                return Some(terms.symbol(if terms.args(*inputs.first()?).is_empty() {
                    "symbol"
                } else {
                    "funterm"
                }));
            }
            Self::Arithmetic(operation) => {
                let inputs = numbers(inputs)?;
                return operation.apply(terms, &inputs);
            }
            Self::Unary(function) => function(terms.number(*inputs.first()?)?),
            Self::Variadic(function) => function(&numbers(inputs)?)?,
            Self::Statistic(function) => function(&numbers(&terms.list(*inputs.first()?)?)?)?,
            Self::Random | Self::Timestamp => return None,
        };
        terms.of_number(value)
    }
}

fn pair<T>(args: &[TermId], read: impl Fn(TermId) -> Option<T>) -> Option<(T, T)> {
    match *args {
        [left, right] => Some((read(left)?, read(right)?)),
        _ => None,
    }
}

fn function(name: &str) -> Option<Function> {
    Some(match name {
        "bitand" => |terms, inputs| bitwise(terms, inputs, |a, b| Some(a & b)),
        "bitior" => |terms, inputs| bitwise(terms, inputs, |a, b| Some(a | b)),
        "bitlsh" => |terms, inputs| bitwise(terms, inputs, shift),
        "bitnot" => |terms, inputs| Some(terms.symbol(&(!integer(terms, *inputs.first()?)?).to_string())),
        "length" => |terms, inputs| terms.of_number(terms.list(*inputs.first()?)?.len() as f64),
        "first" => |terms, inputs| cons_part(terms, inputs, 0),
        "rest" => |terms, inputs| cons_part(terms, inputs, 1),
        "last" => |terms, inputs| terms.list(*inputs.first()?)?.pop(),
        "reverse" => |terms, inputs| rearrange(terms, inputs, |_, list| list.reverse()),
        "sort" => |terms, inputs| {
            rearrange(terms, inputs, |terms, list| list.sort_by_cached_key(|&id| terms.text(id)))
        },
        "append" => |terms, inputs| {
            let lists = inputs.iter().map(|&list| terms.list(list)).collect::<Option<Vec<_>>>()?;
            Some(terms.of_list(&lists.concat()))
        },
        "listify" => |terms, inputs| {
            let &whole = inputs.first()?;
            Some(terms.of_list(&[&[terms.functor(whole)], terms.args(whole)].concat()))
        },
        "delistify" => |terms, inputs| {
            let parts = terms.list(*inputs.first()?)?;
            let (&functor, args) = parts.split_first()?;
            terms.args(functor).is_empty().then(|| terms.compound(functor, args))
        },
        "stringappend" => text::append,
        "symbolize" => text::symbolize,
        "stringify" => text::stringify,
        "readstring" => text::read,
        "matches" => text::matches,
        "submatches" => text::submatches,
        _ => return None,
    })
}

/// Applies a term's functor to its arguments if it is a built-in function; other terms are data.
pub fn reduce(terms: &mut Terms, inputs: &[TermId]) -> Option<TermId> {
    let &term = inputs.first()?;
    let args = terms.args(term).to_vec();
    match Builtin::named(terms.name(term)) {
        Some(builtin) if builtin.has_result() && !args.is_empty() => builtin.apply(terms, &args),
        _ => Some(term),
    }
}

fn cons_part(terms: &Terms, inputs: &[TermId], part: usize) -> Option<TermId> {
    let &list = inputs.first()?;
    (terms.functor(list) == TermId::CONS).then(|| terms.args(list).get(part).copied())?
}

fn rearrange(terms: &mut Terms, inputs: &[TermId], change: fn(&Terms, &mut [TermId])) -> Option<TermId> {
    let mut list = terms.list(*inputs.first()?)?;
    change(terms, &mut list);
    Some(terms.of_list(&list))
}

fn integer(terms: &Terms, id: TermId) -> Option<BigInt> {
    terms.args(id).is_empty().then(|| terms.name(id).parse().ok())?
}

fn bitwise(
    terms: &mut Terms,
    inputs: &[TermId],
    step: fn(BigInt, BigInt) -> Option<BigInt>,
) -> Option<TermId> {
    let (&first, rest) = inputs.split_first()?;
    let result =
        rest.iter().try_fold(integer(terms, first)?, |left, &right| step(left, integer(terms, right)?))?;
    Some(terms.symbol(&result.to_string()))
}

fn shift(value: BigInt, by: BigInt) -> Option<BigInt> {
    let distance = usize::try_from(by.magnitude()).ok().filter(|&distance| distance <= MAX_SHIFT)?;
    Some(if by < BigInt::ZERO { value >> distance } else { value << distance })
}
