//! The program for one state at a time, as search steps. See [`crate::kernel::words`].

mod builder;
mod cubes;
mod steps;
mod walk;

use serde::{Deserialize, Serialize};

use builder::{Builder, Sum};
pub use walk::Walk;

use crate::kernel::words::{Routine, Word, WordExecutable, WordProgram};
use crate::logic::{Answers, Lit, Logic, count_uses};
use crate::question::ByQuestion;

pub const INSPECT: usize = 0;
/// It follows `INSPECT`.
pub const SCORE: usize = 1;
pub const ADVANCE: usize = 2;

const MAX_GATES: usize = 1_000_000;
/// A look-up reads one byte.
const MAX_LOOKED_UP_MOVES: usize = 256;

/// The first words of its inputs and results.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Layout {
    /// One for each seat, in which the caller puts the place of its move.
    pub moves: usize,
    /// With the first bits that the step program finds: the escape, the end, and each role's control.
    pub flags: usize,
    /// By seat, a bit for each move.
    pub legal: Vec<usize>,
    /// Whether the goals escape.
    pub goal_escape: usize,
    /// By role, a bit for each of its values other than 0.
    pub goals: Vec<usize>,
    /// The routine that answers, and the first word of its escape and answers.
    pub answers: ByQuestion<Option<(usize, usize)>>,
}

#[derive(Serialize, Deserialize)]
pub struct SingleProgram {
    pub code: WordExecutable,
    pub layout: Layout,
    /// By role, its values other than 0.
    pub values: Vec<Vec<f64>>,
    /// Of inspecting and advancing a sampled state, roughly in cycles.
    pub cost: usize,
}

impl SingleProgram {
    /// The cheapest for any of these forms of one logic. `None` if it has loops, or is too large.
    ///
    /// `frequencies` are by fact, and `states` are sampled ones.
    pub fn cheapest(forms: &[&Logic], frequencies: &[f32], states: &[&[usize]]) -> Option<Self> {
        let programs = forms
            .iter()
            .filter(|logic| logic.outputs.loops.is_empty() && logic.size() <= MAX_GATES)
            .flat_map(|logic| {
                let has_few_moves =
                    logic.outputs.legal.iter().all(|legal| legal.len() <= MAX_LOOKED_UP_MOVES);
                let ways = if has_few_moves { &[false, true][..] } else { &[false] };
                ways.iter()
                    .filter_map(|&looks_up_moves| Self::new(logic, frequencies, states, looks_up_moves))
            });
        programs.min_by_key(|program| program.cost)
    }

    fn new(logic: &Logic, frequencies: &[f32], states: &[&[usize]], looks_up_moves: bool) -> Option<Self> {
        let mut logic = logic.clone();
        let changes = logic.changes();
        let deleted: Vec<_> = changes.iter().map(|change| change.deleted).collect();
        let added: Vec<_> = changes.iter().map(|change| change.added).collect();
        let Logic { graph, outputs } = &logic;
        let flags = [&[outputs.escape, outputs.terminal], &outputs.control[..]].concat();
        let goals: Vec<Vec<_>> =
            outputs.goals.iter().map(|goals| goals.iter().map(|goal| goal.1).collect()).collect();
        let answers =
            outputs.answers.each_ref().map(|answers| answers.as_ref().map(Answers::lits).unwrap_or_default());
        let roots = [
            &outputs.legal.concat()[..],
            &flags,
            &[outputs.goal_escape],
            &goals.concat(),
            &deleted,
            &added,
            &answers.concat(),
        ]
        .concat();
        let uses = count_uses(graph, &roots);
        let simulation = logic.simulate(states);

        let builder = &mut Builder::new(graph, &uses, &simulation, frequencies);
        let mut layout = Layout { moves: builder.reserve(0) as usize, ..Layout::default() };
        outputs.legal.iter().for_each(|legal| builder.add_seat(legal.len()));
        let mut routines = vec![Routine::default(); 3];

        routines[INSPECT].scratch[0] = builder.reserve(0);
        for legal in &outputs.legal {
            layout.legal.push(add_results(builder, &[legal], &mut routines[INSPECT])?[0] as usize);
        }
        layout.flags = add_results(builder, &[&flags], &mut routines[INSPECT])?[0] as usize;

        routines[SCORE].scratch[0] = builder.reserve(0);
        let escape = [outputs.goal_escape];
        let lists: Vec<_> = [&escape[..]].into_iter().chain(goals.iter().map(Vec::as_slice)).collect();
        let firsts = add_results(builder, &lists, &mut routines[SCORE])?;
        layout.goal_escape = firsts[0] as usize;
        layout.goals = firsts[1..].iter().map(|&first| first as usize).collect();

        builder.forget();
        for (lits, place) in answers.iter().zip(&mut layout.answers).filter(|(lits, _)| !lits.is_empty()) {
            let mut routine = Routine { scratch: [builder.reserve(0); 2], ..Routine::default() };
            *place = Some((routines.len(), add_results(builder, &[lits], &mut routine)?[0] as usize));
            routines.push(routine);
            builder.forget();
        }
        if looks_up_moves {
            let sets: Vec<_> =
                (0..graph.len()).filter(|&node| uses[node] > 0 && graph.is_moves(Lit::of(node))).collect();
            builder.look_up_moves(&sets);
        }
        routines[ADVANCE].scratch[0] = builder.reserve(0);
        routines[ADVANCE].changes =
            add_results(builder, &[&deleted, &added], &mut routines[ADVANCE])?.try_into().ok();

        let program = WordProgram {
            state_words: layout.moves,
            word_count: builder.reserve(0) as usize,
            routines,
            tables: std::mem::take(&mut builder.maker.tables),
        };
        let cost = mean_cost(&program, &layout, states, &simulation.moves);
        let values = outputs.goals.iter().map(|goals| goals.iter().map(|goal| goal.0).collect()).collect();
        Some(Self { code: WordExecutable::new(program), layout, values, cost })
    }
}

/// Has the routine work out each list of literals, in words of its own. Gives the first word of each.
fn add_results(builder: &mut Builder<'_>, lists: &[&[Lit]], routine: &mut Routine) -> Option<Vec<Word>> {
    let firsts: Vec<_> = lists.iter().map(|lits| builder.reserve(lits.len())).collect();
    let results =
        || lists.iter().zip(&firsts).flat_map(|(lits, first)| lits.iter().copied().zip(64 * first..));
    let mut sums = Vec::new();
    for (lit, target) in results() {
        let cubes = builder.flattener.cubes_of_result(lit);
        builder.spend(cubes.len())?;
        sums.push(Sum { target, cubes });
    }
    routine.steps.extend(builder.steps(sums)?);
    results().for_each(|(lit, bit)| builder.provide(lit, bit));
    routine.scratch[1] = builder.reserve(0);
    Some(firsts)
}

fn mean_cost(
    program: &WordProgram,
    layout: &Layout,
    states: &[&[usize]],
    moves: &[Vec<Option<u32>>],
) -> usize {
    let mut words = vec![0; program.word_count];
    let cost = |(facts, moves): (&&[usize], &Vec<Option<u32>>)| {
        words.fill(0);
        facts.iter().for_each(|fact| words[fact / 64] |= 1 << (fact % 64));
        words[layout.moves..]
            .iter_mut()
            .zip(moves)
            .for_each(|(word, action)| *word = action.unwrap_or(0).into());
        [INSPECT, ADVANCE].map(|routine| program.interpret(routine, &mut words)).iter().sum::<usize>()
    };
    states.iter().zip(moves).map(cost).sum::<usize>() / states.len().max(1)
}
