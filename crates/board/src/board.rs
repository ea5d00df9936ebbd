//! A board file, ready to draw positions and to name moves.

use std::collections::HashMap;

use anygame_rules::{Diagnostic, Dialect, Rules, Term, parse_ground_term};

use crate::layout::Layout;
use crate::names::{MoveNames, plain_words};
use crate::picture::{Counter, DrawnMove, Picture, Sign, SignKind};
use crate::program::{Drawn, Program, Topic, fault};
use crate::values::{count, length, list, piece, printed, word};

const MAX_PIECES: usize = 10_000;
/// Of one `click`, once its wildcards are spelt out.
const MAX_ROUTES: usize = 400;

/// What a viewer knows of a position, as the texts of terms.
#[derive(Clone, Copy, Default)]
pub struct Scene<'a> {
    pub state: &'a [String],
    /// Each only once.
    pub legal: &'a [String],
    /// The moves of the step that led here.
    pub last: &'a [String],
}

pub struct Board {
    program: Program,
    dialect: Dialect,
}

impl Board {
    pub fn new(text: &str, rules: &Rules) -> Result<Self, Diagnostic> {
        Ok(Self { program: Program::new(text, rules)?, dialect: rules.dialect() })
    }

    /// One that draws nothing, and names moves by the plain guess.
    pub fn plain(dialect: Dialect) -> Self {
        Self { program: Program::default(), dialect }
    }

    /// One that only lists the facts.
    pub fn of_facts(rules: &Rules) -> Result<Self, Diagnostic> {
        Self::new("facts([])", rules)
    }

    pub fn draw(&self, scene: Scene<'_>) -> Result<Picture, Diagnostic> {
        self.picture(scene).map_err(|fault| self.program.locate(fault))
    }

    /// If the board fails, the plain guess does.
    pub fn names(&self, state: &[String], legal: &[String]) -> MoveNames {
        MoveNames::new(legal, self.notations_or_guesses(state, legal))
    }

    /// The name of a move as it is played. The rest is worked out only if the notation needs it.
    pub fn name(
        &self,
        action: &str,
        before: impl FnOnce() -> Vec<String>,
        legal: impl FnOnce() -> Vec<String>,
        after: impl FnOnce() -> Vec<String>,
    ) -> String {
        let state = if self.program.has(Topic::Notation) { before() } else { Vec::new() };
        let mut moves = vec![action.to_owned()];
        let mut notations = self.notations_or_guesses(&state, &moves);
        if notations[0].len() > 1 {
            moves.extend(legal().into_iter().filter(|other| other != action));
            notations = self.notations_or_guesses(&state, &moves);
        }
        let suffix = self.program.has(Topic::Suffix).then(|| self.suffix(&after()).ok()).flatten();
        MoveNames::new(&moves, notations).all()[0].clone() + &suffix.unwrap_or_default()
    }

    /// A text that is too deep to parse becomes a symbol, which no statement matches.
    fn terms(&self, texts: &[String]) -> Vec<Term> {
        let term = |text: &String| {
            parse_ground_term(text, self.dialect).unwrap_or_else(|_| Term::symbol(text, Default::default()))
        };
        texts.iter().map(term).collect()
    }

    fn layout(&self, state: &[Term]) -> Drawn<Layout> {
        Layout::new(&self.program.ask(Topic::Spaces, state, &[])?)
    }

    /// By move, the statements that are about it.
    fn about(&self, topic: Topic, state: &[Term], moves: &[Term]) -> Drawn<Vec<Vec<Term>>> {
        let places: HashMap<_, _> = moves.iter().map(printed).zip(0..).collect();
        let mut by_move = vec![Vec::new(); moves.len()];
        for said in self.program.ask(topic, state, moves)? {
            places
                .get(&printed(&said.args[0]))
                .into_iter()
                .for_each(|&place: &usize| by_move[place].push(said.clone()));
        }
        Ok(by_move)
    }

    fn notations(&self, layout: &Layout, state: &[Term], moves: &[Term]) -> Drawn<Vec<Vec<String>>> {
        let own = |(said, action): (Vec<Term>, _)| match said.is_empty() {
            true => vec![plain_words(action)],
            false => said.iter().map(|said| layout.text(&said.args[1])).collect(),
        };
        Ok(self.about(Topic::Notation, state, moves)?.into_iter().zip(moves).map(own).collect())
    }

    fn notations_or_guesses(&self, state: &[String], moves: &[String]) -> Vec<Vec<String>> {
        let moves = self.terms(moves);
        let written = self.program.has(Topic::Notation).then(|| {
            let state = self.terms(state);
            self.notations(&self.layout(&state).ok()?, &state, &moves).ok()
        });
        written.flatten().unwrap_or_else(|| moves.iter().map(|action| vec![plain_words(action)]).collect())
    }

    pub(crate) fn suffix(&self, state: &[String]) -> Result<String, Diagnostic> {
        let said = self.program.ask(Topic::Suffix, &self.terms(state), &[]);
        let said = said.map_err(|fault| self.program.locate(fault))?;
        Ok(said.first().map(|said| Layout::default().literal(&said.args[0])).unwrap_or_default())
    }

    fn picture(&self, scene: Scene<'_>) -> Drawn<Picture> {
        let (state, legal) = (self.terms(scene.state), self.terms(scene.legal));
        let mut layout = self.layout(&state)?;
        let mut picture =
            Picture { last: self.last(&layout, &state, &self.terms(scene.last))?, ..Picture::default() };
        let names = MoveNames::new(scene.legal, self.notations(&layout, &state, &legal)?);
        let clicks = self.about(Topic::Clicks, &state, &legal)?;
        for ((action, name), said) in scene.legal.iter().zip(names.all()).zip(clicks) {
            let icon = said.iter().find_map(|said| said.args_of("choice"));
            picture.moves.push(DrawnMove {
                action: action.clone(),
                name: name.clone(),
                routes: routes(&layout, &said)?,
                icon: icon
                    .map(|args| piece(&args[1], &args[2], 1, |text| layout.literal(text)))
                    .transpose()?,
            });
        }
        let mut pieces = 0_usize;
        for said in self.program.ask(Topic::Contents, &state, &[])? {
            let text = |text: &Term| layout.literal(text);
            match (&*said.name, &said.args[..]) {
                ("piece" | "pieces", [space, look, colour, rest @ ..]) => {
                    let piece = piece(look, colour, rest.first().map_or(Ok(1), count)?, text)?;
                    pieces = pieces.saturating_add(piece.count);
                    if pieces > MAX_PIECES {
                        return fault(&said, format!("a board may have {MAX_PIECES} pieces"));
                    }
                    let place = layout.place(space)?;
                    layout.spaces[place].pieces.extend((piece.count > 0).then_some(piece));
                }
                ("tint", [space, colour]) => {
                    let tint = Some(word(colour, "colour")?);
                    layout.places(space)?.into_iter().for_each(|place| layout.spaces[place].tint = tint);
                }
                ("sign", [words, x, y]) => {
                    let sign = Sign { kind: SignKind::Text, text: text(words), x: length(x)?, y: length(y)? };
                    layout.signs.push(sign);
                }
                ("counter", [role @ .., label, value]) => picture.counters.push(Counter {
                    role: role.first().map(printed),
                    label: text(label),
                    value: text(value),
                }),
                ("surface", [colour]) => picture.surface = Some(word(colour, "colour")?),
                ("flip", [role]) => picture.flipped_for.push(printed(role)),
                ("message", [words]) => picture.messages.push(text(words)),
                ("facts", [names]) => {
                    let left_out = list(names)?;
                    let is_listed =
                        |(_, fact): &(_, &Term)| left_out.iter().all(|name| name.name != fact.name);
                    picture.facts = scene
                        .state
                        .iter()
                        .cloned()
                        .zip(&state)
                        .filter(is_listed)
                        .map(|(text, _)| text)
                        .collect();
                }
                _ => {}
            }
        }
        Ok(Picture { spaces: layout.spaces, lines: layout.lines, signs: layout.signs, ..picture })
    }

    fn last(&self, layout: &Layout, state: &[Term], moves: &[Term]) -> Drawn<Vec<usize>> {
        let mut places = Vec::new();
        let clicks = self.about(Topic::Clicks, state, moves)?;
        for (marks, clicks) in self.about(Topic::Last, state, moves)?.iter().zip(clicks) {
            for mark in marks {
                places.extend(layout.places(&mark.args[1])?);
            }
            // Its clicks were meant for the position before, and a space may have gone since.
            let click = clicks.iter().find_map(|said| said.args_of("click")).filter(|_| marks.is_empty());
            places.extend(
                click
                    .into_iter()
                    .flat_map(|args| args[1].elements())
                    .filter_map(|name| layout.place(name).ok()),
            );
        }
        Ok(places)
    }
}

fn routes(layout: &Layout, statements: &[Term]) -> Drawn<Vec<Vec<usize>>> {
    let mut all = Vec::new();
    for args in statements.iter().filter_map(|said| said.args_of("click")) {
        let mut routes = vec![Vec::new()];
        for name in list(&args[1])? {
            let places = layout.places(name)?;
            if routes.len() * places.len() > MAX_ROUTES {
                return fault(name, format!("this stands for more than {MAX_ROUTES} ways to click"));
            }
            routes = routes
                .iter()
                .flat_map(|route| places.iter().map(|&place| [&route[..], &[place]].concat()))
                .collect();
        }
        all.extend(routes.into_iter().filter(|route| !route.is_empty()));
    }
    Ok(all)
}
