//! Numbers are symbols: these functions read and spell them as JavaScript does.

pub fn parse(name: &str) -> Option<f64> {
    let digits = name.strip_prefix('-').unwrap_or(name);
    let starts_as_number = digits.starts_with(|c: char| c.is_ascii_digit() || c == '.');
    name.parse().ok().filter(|value: &f64| starts_as_number && value.is_finite())
}

/// The shortest spelling that reads back, with an exponent below 1e-6 and from 1e21.
pub fn format(value: f64) -> String {
    match value.abs() {
        0.0 => "0".to_owned(),
        1e21.. => format!("{value:e}").replace('e', "e+"),
        ..1e-6 => format!("{value:e}"),
        _ => value.to_string(),
    }
}

pub type Unary = fn(f64) -> f64;

/// The functions of one number, by name.
pub fn unary(name: &str) -> Option<Unary> {
    Some(match name {
        "abs" => f64::abs,
        "sign" => |x| if x == 0.0 { 0.0 } else { x.signum() },
        "floor" => f64::floor,
        "ceil" => f64::ceil,
        "round" => |x| if x - x.floor() >= 0.5 { x.ceil() } else { x.floor() },
        "trunc" => f64::trunc,
        "sqrt" => f64::sqrt,
        "cbrt" => f64::cbrt,
        "exp" => f64::exp,
        "expm1" => f64::exp_m1,
        "log" => f64::ln,
        "log1p" => f64::ln_1p,
        "log2" => f64::log2,
        "log10" => f64::log10,
        "sin" => f64::sin,
        "cos" => f64::cos,
        "tan" => f64::tan,
        "asin" => f64::asin,
        "acos" => f64::acos,
        "atan" => f64::atan,
        "sinh" => f64::sinh,
        "cosh" => f64::cosh,
        "tanh" => f64::tanh,
        "asinh" => f64::asinh,
        "acosh" => f64::acosh,
        "atanh" => f64::atanh,
        "fround" => |x| f64::from(x as f32),
        "clz32" => |x| f64::from((x as i64 as u32).leading_zeros()),
        _ => return None,
    })
}

pub type Variadic = fn(&[f64]) -> Option<f64>;

/// The other functions of several numbers, by name.
pub fn variadic(name: &str) -> Option<Variadic> {
    Some(match name {
        "quotient" => |xs| fold(xs, |a, b| a / b),
        "remainder" => |xs| fold(xs, |a, b| a % b),
        "hypot" => |xs| Some(xs.iter().fold(0.0, |a: f64, &b| a.hypot(b))),
        "pow" => |xs| Some(xs.first()?.powf(*xs.get(1)?)),
        "atan2" => |xs| Some(xs.first()?.atan2(*xs.get(1)?)),
        "imul" => |xs| Some(f64::from((*xs.first()? as i64 as i32).wrapping_mul(*xs.get(1)? as i64 as i32))),
        _ => return None,
    })
}

/// The functions of a list of numbers, by name.
pub fn statistic(name: &str) -> Option<Variadic> {
    Some(match name {
        "sum" => |xs| Some(xs.iter().sum()),
        "minimum" => |xs| fold(xs, f64::min),
        "maximum" => |xs| fold(xs, f64::max),
        "range" => |xs| Some(fold(xs, f64::max)? - fold(xs, f64::min)?),
        "midrange" => |xs| Some((fold(xs, f64::max)? + fold(xs, f64::min)?) / 2.0),
        "mean" => |xs| Some(mean(xs)),
        "median" => median,
        "variance" => |xs| Some(variance(xs)),
        "stddev" => |xs| Some(variance(xs).sqrt()),
        _ => return None,
    })
}

fn fold(values: &[f64], step: fn(f64, f64) -> f64) -> Option<f64> {
    values.iter().copied().reduce(step)
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn variance(values: &[f64]) -> f64 {
    let centre = mean(values);
    mean(&values.iter().map(|value| (value - centre).powi(2)).collect::<Vec<_>>())
}

fn median(values: &[f64]) -> Option<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    Some((sorted.get(sorted.len() / 2)? + sorted[(sorted.len() - 1) / 2]) / 2.0)
}
