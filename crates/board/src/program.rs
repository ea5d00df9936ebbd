//! Joins a board file to its game's rules, and asks it about a position.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::time::{Duration, Instant};

use anygame_engine::Queries;
use anygame_rules::{Diagnostic, Dialect, Rules, Span, Statement, Term, names};

const TIME_LIMIT: Duration = Duration::from_secs(2);
/// No rulesheet can spell a name with a gap, so ours never clash with a game's.
const MOVE_FACT: &str = "board move";

/// Statements that are asked together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Spaces,
    Contents,
    Clicks,
    Notation,
    Suffix,
    Last,
}

impl Topic {
    const ALL: [Self; 6] =
        [Self::Spaces, Self::Contents, Self::Clicks, Self::Notation, Self::Suffix, Self::Last];

    fn is_about_moves(self) -> bool {
        matches!(self, Self::Clicks | Self::Notation | Self::Last)
    }

    fn head(self, number: Term, said: Term) -> Term {
        let span = said.span;
        Term::compound(format!("board {self:?}"), vec![number, said], span)
    }
}

/// The forms of the statements that a board can make.
const VOCABULARY: [(&str, Topic); 25] = [
    ("grid(Kind,Columns,Rows)", Topic::Spaces),
    ("grid(Kind,Columns,Rows,Name,X,Y)", Topic::Spaces),
    ("omit(Space)", Topic::Spaces),
    ("blocks(Columns,Rows)", Topic::Spaces),
    ("edge(Side,Colour)", Topic::Spaces),
    ("space(Name,Shape,X,Y)", Topic::Spaces),
    ("space(Name,Shape,X,Y,Width,Height)", Topic::Spaces),
    ("track(Names,Shape,X,Y,Direction)", Topic::Spaces),
    ("link(Space,Space)", Topic::Spaces),
    ("label(Space,Text)", Topic::Spaces),
    ("surface(Colour)", Topic::Contents),
    ("tint(Space,Colour)", Topic::Contents),
    ("sign(Text,X,Y)", Topic::Contents),
    ("flip(Role)", Topic::Contents),
    ("piece(Space,Look,Colour)", Topic::Contents),
    ("pieces(Space,Look,Colour,Count)", Topic::Contents),
    ("counter(Label,Value)", Topic::Contents),
    ("counter(Role,Label,Value)", Topic::Contents),
    ("message(Text)", Topic::Contents),
    ("facts(Names)", Topic::Contents),
    ("click(Move,Spaces)", Topic::Clicks),
    ("choice(Move,Look,Colour)", Topic::Clicks),
    ("notation(Move,Text)", Topic::Notation),
    ("last(Move,Space)", Topic::Last),
    ("suffix(Text)", Topic::Suffix),
];

/// What is wrong with a board, and where.
pub struct Fault {
    pub span: Span,
    pub message: String,
}

pub type Drawn<T> = Result<T, Fault>;

pub fn fault<T>(term: &Term, message: impl Into<String>) -> Drawn<T> {
    Err(Fault { span: term.span, message: message.into() })
}

/// The default one says nothing.
#[derive(Default)]
pub struct Program {
    source: String,
    queries: Option<Queries>,
    /// By statement.
    heads: Vec<Option<Term>>,
    topics: Vec<Topic>,
}

impl Program {
    pub fn new(source: &str, rules: &Rules) -> Result<Self, Diagnostic> {
        let own = Rules::parse_as(source, Dialect::Epilog)?;
        let shared = if rules.dialect() == Dialect::Epilog { rules.source() } else { "" };
        let joined = Rules::parse_as(&format!("{source}\n{shared}"), Dialect::Epilog)?;
        let of_game = &joined.statements()[own.statements().len().min(joined.statements().len())..];
        let mut statements: Vec<_> =
            of_game.iter().filter(|each| !matches!(each, Statement::Operation { .. })).cloned().collect();
        let mut topics = Vec::new();
        for (number, statement) in own.statements().iter().enumerate() {
            let topic = topic_of(statement, &own, rules).map_err(|fault| located(source, fault))?;
            topics.extend(topic);
            statements
                .push(topic.map_or_else(|| statement.clone(), |topic| rewritten(statement, number, topic)));
        }
        let variable = |name| Term::variable(name, Span::default());
        let queries = Topic::ALL.map(|topic| topic.head(variable("Number"), variable("Said")));
        let queries = Queries::new(&joined.with_statements(statements), &queries);
        Ok(Self {
            source: source.to_owned(),
            queries: Some(queries.map_err(|error| located(source, in_board(source, error)))?),
            heads: own.statements().iter().map(|statement| statement.head().cloned()).collect(),
            topics,
        })
    }

    pub fn has(&self, topic: Topic) -> bool {
        self.topics.contains(&topic)
    }

    pub fn locate(&self, fault: Fault) -> Diagnostic {
        located(&self.source, fault)
    }

    /// The heads that hold, in the order of their statements. Each part of one has the place where it was written.
    pub fn ask(&self, topic: Topic, state: &[Term], moves: &[Term]) -> Drawn<Vec<Term>> {
        let has_answers = self.has(topic) && !(topic.is_about_moves() && moves.is_empty());
        let Some(queries) = self.queries.as_ref().filter(|_| has_answers) else { return Ok(Vec::new()) };
        let moves: Vec<_> = moves
            .iter()
            .map(|action| Term::compound(MOVE_FACT, vec![action.clone()], Span::default()))
            .collect();
        let answers = queries.ask(topic as usize, state.iter().chain(&moves), Instant::now() + TIME_LIMIT);
        let mut answers = answers.map_err(|error| in_board(&self.source, error))?;
        answers.sort_by(natural_order);
        let placed = |mut answer: Term| {
            let mut said = answer.args.pop()?;
            place(&mut said, self.heads.get(answer.args[0].name.parse::<usize>().ok()?)?.as_ref()?);
            Some(said)
        };
        Ok(answers.into_iter().filter_map(placed).collect())
    }
}

fn located(source: &str, Fault { span, message }: Fault) -> Diagnostic {
    Diagnostic::error("bad-board", source, span, message)
}

/// An error of the joined text may lie in the game's rules.
fn in_board(source: &str, error: Diagnostic) -> Fault {
    let lines = Span::new(source.len(), source.len()).position(source).0;
    let message = match error.code {
        "interrupted" => format!("the board takes more than {} s to draw", TIME_LIMIT.as_secs()),
        _ => error.message,
    };
    match error.span.start <= source.len() {
        true => Fault { span: error.span, message },
        false => Fault {
            span: Span::default(),
            message: format!("{message}, at line {} of the rules", error.line.saturating_sub(lines)),
        },
    }
}

/// `None` for a helper.
fn topic_of(statement: &Statement, board: &Rules, game: &Rules) -> Drawn<Option<Topic>> {
    let head = match statement {
        Statement::Rule { head, .. } => head,
        Statement::Function { .. } => return Ok(None),
        Statement::Operation { head, .. } => {
            return fault(head, "a board has no operations; write `:-`, not `::`");
        }
        Statement::Inert(term) => {
            return fault(term, "this is no statement; look for a misplaced `&` or bracket");
        }
    };
    let name = &head.name;
    let forms = || VOCABULARY.into_iter();
    let named: Vec<_> = forms().filter(|(form, _)| form.split('(').next() == Some(name)).collect();
    if let Some(&(_, topic)) = named.iter().find(|(form, _)| form.split(',').count() == head.args.len()) {
        return Ok(Some(topic));
    } else if !named.is_empty() {
        let forms: Vec<_> = named.iter().map(|(form, _)| format!("`{form}`")).collect();
        return fault(head, format!("`{name}` is written {}", forms.join(" or ")));
    }
    let is_defined = game.statements().iter().filter_map(Statement::head).any(|other| other.name == *name);
    if game.dialect() == Dialect::Epilog && is_defined {
        return fault(
            head,
            format!("the rules define `{name}` already; give the board's helper another name"),
        );
    }
    let is_used = board.statements().iter().any(|other| match other {
        Statement::Rule { body, .. } => body.iter().flat_map(Term::subterms).any(|term| term.name == *name),
        Statement::Function { value, .. } => value.subterms().any(|term| term.name == *name),
        _ => false,
    });
    if is_used {
        return Ok(None);
    }
    let mut seen = HashSet::new();
    let known: Vec<_> =
        forms().filter_map(|(form, _)| form.split('(').next()).filter(|name| seen.insert(*name)).collect();
    fault(head, format!("nothing uses `{name}`, and it is not one of {}", known.join(", ")))
}

/// Gives the statement a head that only we ask about, with its number. One about a move is tried on each move.
fn rewritten(statement: &Statement, number: usize, topic: Topic) -> Statement {
    let Statement::Rule { mut head, mut body } = statement.clone() else { return statement.clone() };
    if topic.is_about_moves() {
        name_anonymous(&mut head.args[0]);
        body.insert(0, Term::compound(MOVE_FACT, vec![head.args[0].clone()], head.span));
    }
    Statement::Rule { head: topic.head(Term::symbol(number.to_string(), head.span), head), body }
}

fn name_anonymous(term: &mut Term) {
    if term.is_variable() && term.name == names::ANONYMOUS {
        term.name = format!("_{}", term.span.start);
    }
    term.args.iter_mut().for_each(name_anonymous);
}

fn place(term: &mut Term, written: &Term) {
    term.span = written.span;
    for (index, arg) in term.args.iter_mut().enumerate() {
        place(arg, written.args.get(index).unwrap_or(written));
    }
}

/// Numbers by their values, and before words.
fn natural_order(left: &Term, right: &Term) -> Ordering {
    let value = |term: &Term| term.name.parse::<f64>().unwrap_or(f64::INFINITY);
    let by_name = if left.name == right.name {
        Ordering::Equal
    } else {
        value(left).total_cmp(&value(right)).then_with(|| left.name.cmp(&right.name))
    };
    let mut by_args = left.args.iter().zip(&right.args).map(|(a, b)| natural_order(a, b));
    by_name
        .then_with(|| by_args.find(|order| order.is_ne()).unwrap_or(left.args.len().cmp(&right.args.len())))
}
