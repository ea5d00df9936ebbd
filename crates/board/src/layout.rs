//! Lays out a board's spaces, with the lines and the coordinates that go with them.

use std::collections::{HashMap, HashSet};

use anygame_rules::Term;

use crate::names::plain_words;
use crate::picture::{Line, LineKind, Shape, Sign, SignKind, Space, Word, words};
use crate::program::{Drawn, fault};
use crate::values::{MAX_SPACES, Notch, axis, count, is_list, length, printed, size, spelling, word};

words!(GridKind: Squares Checkered Points Holes Hexagons);
words!(Side: Top Bottom Left Right);
words!(Direction: Right Left Up Down);

/// The distance between rows of hexagons that are one cell wide.
const HEXAGON_PITCH: f64 = 0.866;
/// From the centre of an outer cell to its coordinate, and to a coloured edge.
const SIGN_DISTANCE: f64 = 0.85;
const EDGE_DISTANCE: f64 = 0.58;
const MAX_GRIDS_WITH_SIGNS: usize = 2;
/// Stands for every value in the name of a space.
const WILDCARD: &str = "any";

struct Grid<'a> {
    kind: GridKind,
    columns: Vec<Notch>,
    rows: Vec<Notch>,
    name: Option<&'a Term>,
    origin: [f64; 2],
}

impl<'a> Grid<'a> {
    fn read(args: &'a [Term]) -> Drawn<Self> {
        let (name, origin) = match args {
            [_, _, _, name, x, y] => (Some(name), [length(x)?, length(y)?]),
            _ => (None, [0.0; 2]),
        };
        let (columns, rows) = (axis(&args[1])?, axis(&args[2])?);
        if columns.is_empty() || rows.is_empty() {
            return fault(&args[1], "a grid needs a column and a row");
        }
        Ok(Self { kind: word(&args[0], "kind of grid")?, columns, rows, name, origin })
    }

    fn centre(&self, column: f64, row: f64) -> [f64; 2] {
        let [x, y] = self.origin;
        match self.kind {
            GridKind::Hexagons => [x + column + row / 2.0, y + row * HEXAGON_PITCH],
            _ => [x + column, y + row],
        }
    }

    /// The last column and row.
    fn far_corner(&self) -> [f64; 2] {
        [self.columns.len() as f64 - 1.0, self.rows.len() as f64 - 1.0]
    }

    fn space_name(&self, column: usize, row: usize) -> Term {
        let place = [&self.columns[column].value, &self.rows[row].value];
        Term::compound("at", self.name.into_iter().chain(place).cloned().collect(), place[0].span)
    }

    fn shape(&self, column: usize, row: usize) -> Shape {
        match self.kind {
            GridKind::Squares => Shape::Square,
            GridKind::Checkered if (column + self.rows.len() - row) % 2 == 1 => Shape::Dark,
            GridKind::Checkered => Shape::Light,
            GridKind::Points => Shape::Point,
            GridKind::Holes => Shape::Hole,
            GridKind::Hexagons => Shape::Hexagon,
        }
    }
}

fn label_of(notch: &Notch) -> String {
    notch.label.clone().unwrap_or_else(|| plain_words(&notch.value))
}

fn usual_size(shape: Shape) -> [f64; 2] {
    match shape {
        Shape::Spike => [1.0, 5.0],
        Shape::Hand => [4.0, 1.5],
        _ => [1.0, 1.0],
    }
}

#[derive(Default)]
pub struct Layout {
    pub spaces: Vec<Space>,
    pub lines: Vec<Line>,
    pub signs: Vec<Sign>,
    /// By space.
    names: Vec<Term>,
    places: HashMap<String, usize>,
    omitted: HashSet<String>,
}

impl Layout {
    pub fn new(statements: &[Term]) -> Drawn<Self> {
        let all = |name| statements.iter().filter_map(move |said| said.args_of(name));
        let mut layout =
            Self { omitted: all("omit").map(|args| printed(&args[0])).collect(), ..Self::default() };
        let mut grids = Vec::new();
        for said in statements {
            match &*said.name {
                "grid" => grids.push(layout.add_grid(Grid::read(&said.args)?)?),
                "space" => layout.add_space(&said.args)?,
                "track" => layout.add_track(&said.args)?,
                _ => {}
            }
        }
        for said in statements {
            match (&*said.name, &said.args[..], grids.first()) {
                ("link", [from, to], _) => layout.link(layout.place(from)?, layout.place(to)?),
                ("label", [space, text], _) => {
                    let (place, label) = (layout.place(space)?, layout.literal(text));
                    layout.spaces[place].label = label;
                }
                ("blocks", [columns, rows], Some(grid)) => {
                    layout.add_blocks(grid, count(columns)?, count(rows)?)
                }
                ("edge", [side, colour], Some(grid)) => layout.add_edge(grid, side, colour)?,
                ("blocks" | "edge", _, None) => return fault(said, format!("`{}` needs a grid", said.name)),
                _ => {}
            }
        }
        if grids.len() <= MAX_GRIDS_WITH_SIGNS {
            let gap = if all("edge").next().is_some() { 0.2 } else { 0.0 };
            grids.iter().for_each(|grid| layout.add_signs(grid, SIGN_DISTANCE + gap, grids.len() == 1));
        }
        Ok(layout)
    }

    pub fn place(&self, name: &Term) -> Drawn<usize> {
        self.find(name).map_or_else(|| fault(name, format!("there is no space `{}`", printed(name))), Ok)
    }

    fn find(&self, name: &Term) -> Option<usize> {
        self.places.get(&printed(name)).copied()
    }

    /// The spaces that a name with wildcards stands for.
    pub fn places(&self, pattern: &Term) -> Drawn<Vec<usize>> {
        fn covers(pattern: &Term, name: &Term) -> bool {
            let mut args = pattern.args.iter().zip(&name.args);
            pattern.name == WILDCARD
                || (pattern.name == name.name
                    && pattern.args.len() == name.args.len()
                    && args.all(|(a, b)| covers(a, b)))
        }
        self.place(pattern).map(|place| vec![place]).or_else(|missing| {
            let places: Vec<_> =
                (0..self.names.len()).filter(|&place| covers(pattern, &self.names[place])).collect();
            if places.is_empty() { Err(missing) } else { Ok(places) }
        })
    }

    /// A `Text`, in which a space stands for its label.
    pub fn text(&self, term: &Term) -> String {
        match self.find(term) {
            Some(place) => self.spaces[place].label.clone(),
            None if is_list(term) => term.elements().map(|part| self.text(part)).collect(),
            None => self.literal(term),
        }
    }

    /// The same, but a word or a number is only itself, even if a space has it for a name.
    pub fn literal(&self, term: &Term) -> String {
        match self.find(term) {
            _ if is_list(term) => term.elements().map(|part| self.literal(part)).collect(),
            _ if term.args.is_empty() => spelling(term).to_owned(),
            Some(place) => self.spaces[place].label.clone(),
            None => plain_words(term),
        }
    }

    fn add(
        &mut self,
        name: Term,
        shape: Shape,
        [x, y]: [f64; 2],
        [width, height]: [f64; 2],
    ) -> Drawn<&mut Space> {
        let (id, place) = (printed(&name), self.spaces.len());
        if place == MAX_SPACES {
            return fault(&name, format!("a board may have {MAX_SPACES} spaces"));
        } else if self.places.insert(id.clone(), place).is_some() {
            return fault(&name, format!("there are two spaces called `{id}`"));
        }
        let label = plain_words(&name);
        self.spaces.push(Space {
            id,
            label,
            grid: None,
            shape,
            x,
            y,
            width,
            height,
            tint: None,
            pieces: Vec::new(),
        });
        self.names.push(name);
        Ok(&mut self.spaces[place])
    }

    fn add_space(&mut self, args: &[Term]) -> Drawn<()> {
        let shape = word(&args[1], "shape")?;
        let extent = match args {
            [_, _, _, _, width, height] => [size(width)?, size(height)?],
            _ => usual_size(shape),
        };
        self.add(args[0].clone(), shape, [length(&args[2])?, length(&args[3])?], extent).map(drop)
    }

    fn add_track(&mut self, args: &[Term]) -> Drawn<()> {
        let shape = word(&args[1], "shape")?;
        let ([x, y], [width, height]) = ([length(&args[2])?, length(&args[3])?], usual_size(shape));
        let [across, down] = match word(&args[4], "direction")? {
            Direction::Right => [width, 0.0],
            Direction::Left => [-width, 0.0],
            Direction::Up => [0.0, -height],
            Direction::Down => [0.0, height],
        };
        for (step, notch) in (0..).map(f64::from).zip(axis(&args[0])?) {
            let label = label_of(&notch);
            self.add(notch.value, shape, [x + step * across, y + step * down], [width, height])?.label =
                label;
        }
        Ok(())
    }

    fn add_grid<'a>(&mut self, grid: Grid<'a>) -> Drawn<Grid<'a>> {
        for row in 0..grid.rows.len() {
            for column in 0..grid.columns.len() {
                let name = grid.space_name(column, row);
                if self.omitted.contains(&printed(&name)) {
                    continue;
                }
                let labels = [label_of(&grid.columns[column]), label_of(&grid.rows[row])];
                let is_number = |label: &String| label.ends_with(|c: char| c.is_ascii_digit());
                let gap = if is_number(&labels[0]) == is_number(&labels[1]) { "," } else { "" };
                let centre = grid.centre(column as f64, row as f64);
                let space = self.add(name, grid.shape(column, row), centre, [1.0; 2])?;
                space.label = labels.join(gap);
                space.grid = grid.name.map(plain_words);
                if grid.kind == GridKind::Points {
                    let before = [column.checked_sub(1).zip(Some(row)), Some(column).zip(row.checked_sub(1))];
                    for (column, row) in before.into_iter().flatten() {
                        let other = self.find(&grid.space_name(column, row));
                        other.into_iter().for_each(|other| self.link(other, self.spaces.len() - 1));
                    }
                }
            }
        }
        Ok(grid)
    }

    fn link(&mut self, from: usize, to: usize) {
        let [from, to] = [from, to].map(|place| [self.spaces[place].x, self.spaces[place].y]);
        self.lines.push(Line { kind: LineKind::Link, from, to, colour: None });
    }

    fn add_blocks(&mut self, grid: &Grid<'_>, columns: usize, rows: usize) {
        let [right, bottom] = grid.far_corner().map(|last| last + 0.5);
        let borders =
            |notches: usize, step: usize| (0..=notches).step_by(step.max(1)).map(|at| at as f64 - 0.5);
        let upright =
            borders(grid.columns.len(), columns).map(|x| (grid.centre(x, -0.5), grid.centre(x, bottom)));
        let level = borders(grid.rows.len(), rows).map(|y| (grid.centre(-0.5, y), grid.centre(right, y)));
        let line = |(from, to)| Line { kind: LineKind::Block, from, to, colour: None };
        self.lines.extend(upright.chain(level).map(line));
    }

    fn add_edge(&mut self, grid: &Grid<'_>, side: &Term, colour: &Term) -> Drawn<()> {
        let (near, [right, bottom]) = (-EDGE_DISTANCE, grid.far_corner().map(|last| last + EDGE_DISTANCE));
        let [from, to] = match word(side, "side")? {
            Side::Top => [(near, near), (right, near)],
            Side::Bottom => [(near, bottom), (right, bottom)],
            Side::Left => [(near, near), (near, bottom)],
            Side::Right => [(right, near), (right, bottom)],
        }
        .map(|(column, row)| grid.centre(column, row));
        self.lines.push(Line { kind: LineKind::Edge, from, to, colour: Some(word(colour, "colour")?) });
        Ok(())
    }

    /// A lone square grid has them along its edges. Otherwise each goes beside the outermost space that it names.
    fn add_signs(&mut self, grid: &Grid<'_>, distance: f64, is_alone: bool) {
        let is_hexagons = grid.kind == GridKind::Hexagons;
        let is_straight = is_alone && !is_hexagons;
        let kind = |kind| if is_straight { kind } else { SignKind::Coordinate };
        let counts = |column, row| !is_hexagons || self.find(&grid.space_name(column, row)).is_some();
        let sign = |kind, notch, [x, y]: [f64; 2]| Sign { kind, text: label_of(notch), x, y };
        let distance = if is_hexagons { distance + 0.1 } else { distance };
        let columns = grid.columns.iter().enumerate().filter_map(|(column, notch)| {
            let row = (0..grid.rows.len()).rfind(|&row| counts(column, row))?;
            Some(sign(kind(SignKind::Column), notch, grid.centre(column as f64, row as f64 + distance)))
        });
        let rows = grid.rows.iter().enumerate().filter_map(|(row, notch)| {
            let column = (0..grid.columns.len()).find(|&column| counts(column, row))?;
            Some(sign(kind(SignKind::Row), notch, grid.centre(column as f64 - distance, row as f64)))
        });
        let signs: Vec<_> = columns.chain(rows).collect();
        self.signs.extend(signs);
    }
}
