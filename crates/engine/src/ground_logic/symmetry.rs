//! Proves that a permutation of the facts and moves leaves the logic as it is.
//!
//! The logic and its image are numbered together by hash-consing, with nested conjunctions flattened, so that equal
//! numbers mean equal functions. The values of recursions are numbered by partition refinement, as in a bisimulation.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::GroundLogic;
use crate::game::Move;
use crate::logic::{Lit, Node, complement, image as form_of};

/// In inputs of gates, over all rounds of refinement.
const MAX_WORK: usize = 8_000_000;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Form {
    False,
    Fact(usize),
    Moves(u32, Vec<u32>),
    And(Rc<[Lit]>),
    /// A binary digit of how many hold.
    Count(usize, Vec<Lit>),
    /// Any in one class of the partition.
    Loop(usize),
}

/// Its literals are of forms, and not of the logic's nodes.
#[derive(Default)]
struct Numbering {
    forms: Vec<Form>,
    places: FxHashMap<Form, usize>,
    work: usize,
}

impl Numbering {
    fn of(&mut self, form: Form) -> Lit {
        Lit::of(*self.places.entry(form).or_insert_with_key(|form| {
            self.forms.push(form.clone());
            self.forms.len() - 1
        }))
    }

    fn and(&mut self, inputs: impl Iterator<Item = Lit>) -> Lit {
        let mut flat = Vec::new();
        for input in inputs {
            match &self.forms[input.node()] {
                Form::And(inner) if !input.is_negated() => flat.extend(inner.iter()),
                _ => flat.push(input),
            }
        }
        self.work += flat.len();
        flat.sort_unstable();
        flat.dedup();
        self.of(Form::And(flat.into()))
    }

    /// A set and its complement are one form.
    fn moves(&mut self, seat: u32, mut set: Vec<u32>, count: usize) -> Lit {
        set.sort_unstable();
        let is_flipped = 2 * set.len() == count && set[0] == 0;
        self.of(Form::Moves(seat, if is_flipped { complement(&set, count) } else { set }))
            .negated_if(is_flipped)
    }
}

struct Permutation {
    facts: Vec<usize>,
    /// By seat.
    moves: Vec<Vec<usize>>,
}

/// `None` unless the images are all different.
fn places(images: impl Iterator<Item = Option<usize>>) -> Option<Vec<usize>> {
    let images: Vec<_> = images.collect::<Option<_>>()?;
    let mut sorted = images.clone();
    sorted.sort_unstable();
    sorted.into_iter().eq(0..images.len()).then_some(images)
}

impl GroundLogic {
    /// Whether, in any state that the circuit covers, the image has the same ending, control, goals and odds, and the
    /// images of the legal moves and of the next states. `false` only says that this could not be proved.
    pub fn proves_symmetry(
        &self,
        fact_image: impl Fn(usize) -> Option<usize>,
        move_image: impl Fn(Move) -> Option<Move>,
    ) -> bool {
        let of_seat = |moves: &Vec<_>| {
            let known: FxHashMap<_, _> = moves.iter().copied().map(Move).zip(0..).collect();
            places(moves.iter().map(|&action| known.get(&move_image(Move(action))?).copied()))
        };
        let facts = places((0..self.next.len()).map(fact_image));
        let moves = self.moves.iter().map(of_seat).collect();
        facts.zip(moves).is_some_and(|(facts, moves)| self.is_invariant(&Permutation { facts, moves }))
    }

    /// Each output, and then its image, which it must equal once its inputs are replaced by theirs.
    fn obligations(&self, Permutation { facts, moves }: &Permutation) -> Option<Vec<[Lit; 2]>> {
        let goals = self.goals.iter().flatten().map(|(_, lit)| lit);
        let mut pairs: Vec<_> =
            goals.chain(&self.control).chain([&self.terminal]).map(|&lit| [lit; 2]).collect();
        for (lits, images) in self.legal.iter().zip(moves).chain([(&self.next, facts)]) {
            pairs.extend(lits.iter().zip(images).map(|(&lit, &image)| [lit, lits[image]]));
        }
        if let Some((seat, weights)) = &self.weights {
            for (digits, &image) in weights.iter().zip(&moves[*seat]) {
                let images = Some(&weights[image]).filter(|images| images.len() == digits.len())?;
                pairs.extend(images.iter().zip(digits).map(|(&image, &digit)| [digit, image]));
            }
        }
        Some(pairs)
    }

    fn is_invariant(&self, permutation: &Permutation) -> bool {
        let Some(pairs) = self.obligations(permutation) else { return false };
        let cone = self.cone(pairs.iter().flatten().copied());
        let identity = Permutation {
            facts: (0..self.next.len()).collect(),
            moves: self.moves.iter().map(|moves| (0..moves.len()).collect()).collect(),
        };
        let values: Vec<_> = cone
            .iter()
            .filter_map(|&node| if let Node::Loop(value) = self.nodes[node] { Some(value) } else { None })
            .collect();
        let mut numbering = Numbering::default();
        let mut classes = [(); 2].map(|()| vec![0; self.loops.len()]);
        let mut class_count = values.len().min(1);
        loop {
            // Outputs that differ now would differ under any finer partition too.
            let mut number =
                |permutation, classes: &[usize]| self.numbered(&cone, permutation, classes, &mut numbering);
            let Some(permuted) = number(permutation, &classes[0]) else { return false };
            let Some(plain) = number(&identity, &classes[1]) else { return false };
            if pairs.iter().any(|&[lit, image]| form_of(&permuted, lit) != form_of(&plain, image)) {
                return false;
            }
            let mut finer = FxHashMap::default();
            for (classes, forms) in classes.iter_mut().zip([&permuted, &plain]) {
                for &value in &values {
                    let next = finer.len();
                    classes[value] =
                        *finer.entry((classes[value], form_of(forms, self.loops[value]))).or_insert(next);
                }
            }
            if std::mem::replace(&mut class_count, finer.len()) == finer.len() {
                return true;
            }
        }
    }

    /// By node of the cone, its form with permuted inputs. `None` if that takes too long.
    fn numbered(
        &self,
        cone: &[usize],
        permutation: &Permutation,
        classes: &[usize],
        numbering: &mut Numbering,
    ) -> Option<Vec<Lit>> {
        let mut digits = FxHashMap::default();
        for count in &self.counts {
            let are_older = |digit: &Lit| {
                count
                    .inputs
                    .iter()
                    .all(|input| input.node() < digit.node() && cone.binary_search(&input.node()).is_ok())
            };
            for (place, digit) in count.digits.iter().enumerate().filter(|(_, digit)| are_older(digit)) {
                digits.insert(digit.node(), (count, place));
            }
        }
        let mut forms = vec![Lit::FALSE; self.nodes.len()];
        for &node in cone {
            forms[node] = match (digits.get(&node), &self.nodes[node]) {
                (Some(&(count, place)), _) => {
                    let mut inputs: Vec<_> =
                        count.inputs.iter().map(|&input| form_of(&forms, input)).collect();
                    inputs.sort_unstable();
                    numbering.of(Form::Count(place, inputs)).negated_if(count.digits[place].is_negated())
                }
                (_, Node::And(inputs)) => numbering.and(inputs.iter().map(|&input| form_of(&forms, input))),
                (_, Node::Moves(seat, set)) => {
                    let images = &permutation.moves[*seat as usize];
                    let set = set.iter().map(|&action| images[action as usize] as u32).collect();
                    numbering.moves(*seat, set, images.len())
                }
                (_, Node::Fact(fact)) => numbering.of(Form::Fact(permutation.facts[*fact])),
                (_, Node::Loop(value)) => numbering.of(Form::Loop(classes[*value])),
                (_, Node::False) => numbering.of(Form::False),
            };
            if numbering.work > MAX_WORK {
                return None;
            }
        }
        Some(forms)
    }
}
