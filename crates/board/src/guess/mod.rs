//! The automatic board: a guess at a game's board file, from some random play.

mod grid;
mod looks;
mod moves;
mod parts;
pub mod planes;

use anygame_engine::Game;
use indexmap::{IndexMap, IndexSet};

use self::grid::{Cell, Grid, Play};
use self::looks::look_of;
use self::moves::{Grammar, Orientation, grammars};
use self::parts::{Parts, SQUARE_TABLE};
use crate::board::{Board, Scene};
use crate::sample::Sample;
use crate::values::is_letter;

const PREFACE: &str = "% A guess at this game's board, from some random play. Change anything.\n";
const ONLY_FACTS: &str = "\n% No grid was found, so all facts are listed.\nfacts([])\n";
/// A layer with more kinds of piece has one statement for all of them.
const MAX_KINDS: usize = 40;
/// The helper that keeps what play has not shown from falling off the board.
const ON_BOARD: &str = "on_the_board";

/// The text of a board file, which draws at least the opening.
pub fn guess(game: &Game, sample: &Sample) -> String {
    let play = Play::new(sample, game.rules().dialect());
    let text = Grid::find(&play).map(|grid| Writer::new(&grid, &play).write(game));
    // KIF has symbols that Epilog cannot spell.
    let works = |text: &String| {
        Board::new(text, game.rules())
            .is_ok_and(|board| board.draw(Scene { state: &sample.initial, ..Scene::default() }).is_ok())
    };
    format!("{PREFACE}{}", text.filter(works).as_deref().unwrap_or(ONLY_FACTS))
}

fn statement(head: String, conditions: &[String]) -> String {
    if conditions.is_empty() { head } else { format!("{head} :- {}", conditions.join(" & ")) }
}

fn axis_text(values: &[String]) -> String {
    let is_run =
        values.len() > 2 && values.iter().all(|value| is_letter(value) || value.parse::<i32>().is_ok());
    if is_run {
        format!("span({},{})", values[0], values[values.len() - 1])
    } else {
        format!("[{}]", values.join(","))
    }
}

/// Every way to take one value from each axis.
fn product<'a>(axes: impl IntoIterator<Item = &'a Vec<String>>) -> Vec<Cell> {
    axes.into_iter().fold(vec![Vec::new()], |cells, axis| {
        cells
            .iter()
            .flat_map(|cell| axis.iter().map(|value| [&cell[..], std::slice::from_ref(value)].concat()))
            .collect()
    })
}

struct Writer<'a> {
    grid: &'a Grid<'a>,
    play: &'a Play,
    grammars: IndexMap<&'a str, Grammar<'a>>,
    orientation: Orientation,
    horizontal: usize,
}

impl<'a> Writer<'a> {
    fn new(grid: &'a Grid<'a>, play: &'a Play) -> Self {
        let grammars = grammars(grid, play);
        let orientation = Orientation::of(grid, play, &grammars);
        Self {
            grid,
            play,
            grammars,
            horizontal: grid.plane[0] + grid.plane[1] - orientation.vertical,
            orientation,
        }
    }

    fn write(&self, game: &Game) -> String {
        let mut spaces = self.spaces();
        if let ([_, second], true) = (&game.player_roles()[..], self.orientation.has_sides) {
            spaces.insert(format!("flip({})", game.role_name(*second)));
        }
        let mut pieces = self.pieces();
        pieces.extend(self.unknown_cells().filter(|_| game.is_hidden()));
        let on_grid = self.grid.layers.values().flat_map(|layer| &layer.facts);
        let drawn: IndexSet<_> = on_grid.map(|fact| &*fact.term.name).collect();
        pieces.insert(format!("facts([{}])", Vec::from_iter(drawn).join(",")));
        let sections = [spaces, pieces, self.clicks()].map(|lines| Vec::from_iter(lines).join("\n"));
        let text = format!("\n{}\n", sections.join("\n\n").trim_end());
        let helpers = self.helpers().into_iter().filter(|(name, _)| text.contains(&format!("{name}(")));
        helpers.fold(text.clone(), |text, (_, lines)| format!("{text}\n{lines}\n"))
    }

    /// By axis. `suffix` tells the cells of one statement apart.
    fn variables(&self, suffix: &str) -> Vec<String> {
        let name = |axis| match axis {
            _ if axis == self.horizontal => format!("Column{suffix}"),
            _ if axis == self.orientation.vertical => format!("Row{suffix}"),
            _ => format!("{}{suffix}", if axis == 1 { "Subpanel" } else { "Panel" }),
        };
        (0..self.grid.axes.len()).map(name).collect()
    }

    fn panel_name(values: &[String]) -> String {
        if let [only] = values { only.clone() } else { format!("panel({})", values.join(",")) }
    }

    fn space(&self, cell: &[String]) -> String {
        let panel: Vec<_> = self.grid.panel_axes().into_iter().map(|axis| cell[axis].clone()).collect();
        let panel = if panel.is_empty() { String::new() } else { Self::panel_name(&panel) + "," };
        format!("at({panel}{},{})", cell[self.horizontal], cell[self.orientation.vertical])
    }

    fn on_board(cell: &[String]) -> String {
        format!("{ON_BOARD}({})", cell.join(","))
    }

    /// The cells that no fact and no move ever names.
    fn gaps(&self) -> Vec<Cell> {
        let Some(mut cells) = self.grid.cells.clone() else { return Vec::new() };
        for action in &self.play.moves {
            let cell = |click: &Vec<Option<usize>>| {
                click.iter().map(|&leaf| Some(action.leaves[leaf?].clone())).collect::<Option<Cell>>()
            };
            cells.extend(self.grammars[&*action.shape].clicks.iter().filter_map(cell));
        }
        product(&self.grid.axes).into_iter().filter(|cell| !cells.contains(cell)).collect()
    }

    fn spaces(&self) -> IndexSet<String> {
        let (columns, mut rows) =
            (&self.grid.axes[self.horizontal], self.grid.axes[self.orientation.vertical].clone());
        if self.orientation.rises {
            rows.reverse();
        }
        let kind = if self.orientation.has_sides { "checkered" } else { "squares" };
        let plane = format!("{kind},{},{}", axis_text(columns), axis_text(&rows));
        let panel_axes: Vec<_> =
            self.grid.panel_axes().into_iter().map(|axis| &self.grid.axes[axis]).collect();
        let panels = product(panel_axes.iter().copied());
        let across = match (&panel_axes[..], panels.len()) {
            ([_, inner], _) => inner.len(),
            (_, count @ ..=3) => count,
            (_, count) => (count - 1).isqrt() + 1,
        };
        let mut lines = IndexSet::new();
        for (number, panel) in panels.iter().enumerate() {
            if panel.is_empty() {
                lines.insert(format!("grid({plane})"));
                continue;
            }
            let gap = if panels.len() <= 2 {
                1.5
            } else if panel.len() == 1 {
                0.8
            } else {
                0.3
            };
            let [x, y] = [(number % across, columns.len()), (number / across, rows.len())]
                .map(|(place, size)| place as f64 * (size as f64 + gap));
            lines.insert(format!("grid({plane},{},{x:.1},{y:.1})", Self::panel_name(panel)));
            if let [name] = &panel[..] {
                lines.insert(format!(
                    "sign({name},{:.1},{:.1})",
                    x + (columns.len() - 1) as f64 / 2.0,
                    y - 0.8
                ));
            }
        }
        lines.extend(self.gaps().iter().map(|cell| format!("omit({})", self.space(cell))));
        lines
    }

    fn helpers(&self) -> [(&'static str, String); 2] {
        let variables = self.variables("");
        let mut conditions: Vec<_> = variables
            .iter()
            .zip(&self.grid.axes)
            .map(|(name, axis)| format!("member({name},[{}])", axis.join(",")))
            .collect();
        let gaps: Vec<_> = self.gaps().iter().map(|cell| self.space(cell)).collect();
        conditions.extend(
            (!gaps.is_empty()).then(|| format!("~member({},[{}])", self.space(&variables), gaps.join(","))),
        );
        let squares = product(self.grid.plane.map(|axis| &self.grid.axes[axis]))
            .into_iter()
            .map(|cell| format!("{SQUARE_TABLE}({},{})", cell.concat(), cell.join(",")));
        let squares: Vec<_> = squares.collect::<Vec<_>>().chunks(4).map(|line| line.join(" ")).collect();
        [(ON_BOARD, statement(Self::on_board(&variables), &conditions)), (SQUARE_TABLE, squares.join("\n"))]
    }

    /// The conditions that a fact like this one holds, and its cell. `other` may give a variable for each other leaf.
    fn matching(
        &self,
        fact: &Parts,
        suffix: &str,
        other: impl Fn(usize) -> Option<String>,
    ) -> (Vec<String>, Cell) {
        let (places, variables) = (&self.grid.layers[&*fact.shape].places, self.variables(suffix));
        let pattern = fact.pattern(|leaf| {
            places
                .iter()
                .position(|&place| place == leaf)
                .map_or_else(|| other(leaf), |axis| Some(variables[axis].clone()))
        });
        let cell = places.iter().map(|&place| pattern.leaves[place].clone()).collect();
        ([vec![pattern.term], pattern.conditions].concat(), cell)
    }

    fn pieces(&self) -> IndexSet<String> {
        let words = |fact: &Parts| {
            self.grid
                .piece(fact)
                .map(|(_, content)| if content.is_empty() { fact.name.clone() } else { content.join(" ") })
        };
        let kinds: IndexSet<_> =
            self.grid.layers.values().flat_map(|layer| &layer.facts).filter_map(|fact| words(fact)).collect();
        let kinds = Vec::from_iter(kinds);
        let mut lines = IndexSet::new();
        let mut add = |look: &str, (mut conditions, cell): (Vec<String>, Cell), more: Option<String>| {
            conditions.extend(more.into_iter().chain([Self::on_board(&cell)]));
            lines.insert(statement(format!("piece({},{look})", self.space(&cell)), &conditions));
        };
        for layer in self.grid.layers.values() {
            let example = layer.facts[0];
            let others = example.others(&layer.places);
            let by_content: IndexMap<_, _> =
                layer.facts.iter().map(|&fact| (fact.values(&others), fact)).collect();
            let is_listed = |fact: &Parts| by_content.len() <= MAX_KINDS || words(fact).is_none();
            let examples = if example.is_spelt_out() {
                layer.facts.clone()
            } else {
                by_content.values().copied().filter(|fact| is_listed(fact)).collect()
            };
            for (fact, text) in examples.iter().filter_map(|fact| Some((fact, words(fact)?))) {
                add(
                    &look_of(&fact.name, &text, &self.play.roles, &kinds),
                    self.matching(fact, "", |_| None),
                    None,
                );
            }
            // Play may not have shown every kind of piece.
            if !others.is_empty() && !example.is_spelt_out() {
                let what: Vec<_> = others.iter().map(|leaf| format!("What{}", leaf + 1)).collect();
                let listed: Vec<_> =
                    examples.iter().map(|fact| format!("[{}]", fact.values(&others).join(","))).collect();
                let unlisted = format!("~member([{}],[{}])", what.join(","), listed.join(","));
                let look = format!("text([{}]),black", what.join(",\" \","));
                add(
                    &look,
                    self.matching(example, "", |leaf| Some(format!("What{}", leaf + 1))),
                    Some(unlisted),
                );
            }
        }
        lines
    }

    /// Where each cell truly has a fact, a view without one does not know what is there.
    fn unknown_cells(&self) -> Option<String> {
        self.grid.cells.as_ref()?;
        let cell = self.variables("");
        let mut conditions = vec![Self::on_board(&cell)];
        for layer in self.grid.layers.values() {
            let example = Some(layer.facts[0]).filter(|fact| !fact.is_spelt_out())?;
            conditions
                .push(format!("~({})", self.matching(example, "", |_| Some("_".to_owned())).0.join(" & ")));
        }
        Some(statement(format!("piece({},unknown,grey)", self.space(&cell)), &conditions))
    }

    fn clicks(&self) -> IndexSet<String> {
        let mut lines = IndexSet::new();
        for action in &self.play.moves {
            let grammar = &self.grammars[&*action.shape];
            let variable = |leaf| {
                let mut clicks = grammar.clicks.iter().zip(1..);
                let coordinate = clicks.find_map(|(click, number)| {
                    let suffix = if grammar.clicks.len() > 1 { format!("{number}") } else { String::new() };
                    Some(
                        self.variables(&suffix)
                            .swap_remove(click.iter().position(|&other| other == Some(leaf))?),
                    )
                });
                coordinate.or(Some(format!("What{}", leaf + 1)))
            };
            let pattern = action.pattern(variable);
            let value =
                |leaf: &Option<usize>| leaf.map_or("any".to_owned(), |leaf| pattern.leaves[leaf].clone());
            let mut cells: Vec<Cell> =
                grammar.clicks.iter().map(|click| click.iter().map(value).collect()).collect();
            let mut conditions = pattern.conditions.clone();
            if let Some(layer) = grammar.origin.map(|shape| &self.grid.layers[shape]) {
                let used: Vec<_> = grammar.clicks.iter().flatten().flatten().copied().collect();
                let named: IndexMap<_, _> =
                    layer.facts[0].others(&layer.places).into_iter().zip(action.others(&used)).collect();
                let (finding, origin) =
                    self.matching(layer.facts[0], "0", |leaf| Some(pattern.leaves[named[&leaf]].clone()));
                conditions.extend(finding);
                cells.insert(0, origin);
            }
            let open = |cell: &Cell| {
                cell.iter()
                    .map(|value| if value == "any" { "_".to_owned() } else { value.clone() })
                    .collect::<Cell>()
            };
            conditions.extend(cells.iter().map(|cell| Self::on_board(&open(cell))));
            for _ in (0..=usize::from(grammar.is_symmetric)).filter(|_| !grammar.clicks.is_empty()) {
                let spaces: Vec<_> = cells.iter().map(|cell| self.space(cell)).collect();
                lines.insert(statement(
                    format!("click({},[{}])", pattern.term, spaces.join(",")),
                    &conditions,
                ));
                cells.reverse();
            }
        }
        lines
    }
}
