//! Mutex groups: facts of which at most one holds at a time, such as the places of one piece or the
//! values of a counter. Such a group is much like a seat, which plays one move of many.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::{Graph, Lit, Logic, Node, count_uses, image, same_leaf};

/// The most operations on words that one group's proof may take.
const MAX_PROOF_WORK: usize = 4_000_000;
const MAX_WAYS_TO_STAY: usize = 3;

/// One bit of a packed state: whether any of these facts holds, or if `is_inverted` whether none does.
#[derive(Clone, Serialize, Deserialize)]
pub struct Plane {
    pub facts: Vec<usize>,
    pub is_inverted: bool,
}

impl Logic {
    /// Whether, if at most one of `group` holds now, at most one holds after any move.
    ///
    /// For each fact that may be the one, it finds the moves after which each fact can hold, with
    /// all other facts unknown. Those sets of moves must not overlap.
    pub fn keeps_exclusive(&self, group: &[usize]) -> bool {
        let roots: Vec<_> = group.iter().map(|&fact| self.outputs.next[fact]).collect();
        let uses = count_uses(&self.graph, &roots);
        let cone: Vec<_> = (0..self.graph.len()).filter(|&node| node == 0 || uses[node] > 0).collect();
        let legal = self.outputs.legal.iter().map(Vec::len);
        let (seat, move_count) = legal.enumerate().max_by_key(|&(_, count)| count).unwrap_or_default();
        let words = move_count.div_ceil(64).max(1);
        if cone.iter().map(|&node| 1 + self.graph.inputs(node).len()).sum::<usize>() * words * group.len()
            > MAX_PROOF_WORK
        {
            return false;
        }
        // For each literal of the cone, the moves under which it can hold.
        let mut places = vec![0; self.graph.len()];
        cone.iter().enumerate().for_each(|(place, &node)| places[node] = 2 * place * words);
        let row = |lit: Lit| places[lit.node()] + usize::from(lit.is_negated()) * words;
        let mut possible = vec![!0_u64; 2 * cone.len() * words];
        possible[..words].fill(0);
        for &node in &cone {
            if let Node::Moves(owner, set) = self.graph.node(node)
                && *owner as usize == seat
            {
                possible[places[node]..][..words].fill(0);
                for &action in set {
                    [0, words].into_iter().for_each(|side| {
                        possible[places[node] + side + action as usize / 64] ^= 1 << (action % 64)
                    });
                }
            }
        }
        let real_moves =
            |word: usize| if move_count >= 64 * (word + 1) { !0 } else { (1_u64 << (move_count % 64)) - 1 };
        (0..=group.len()).all(|holder| {
            for &node in &cone {
                let (earlier, own) = possible.split_at_mut(places[node]);
                let (holds, fails) = own[..2 * words].split_at_mut(words);
                match self.graph.node(node) {
                    Node::Fact(fact) if group.binary_search(fact).is_ok() => {
                        let truth = if group.get(holder) == Some(fact) { !0 } else { 0 };
                        holds.fill(truth);
                        fails.fill(!truth);
                    }
                    Node::And(inputs) => {
                        holds.fill(!0);
                        fails.fill(0);
                        for &input in inputs {
                            holds
                                .iter_mut()
                                .zip(&earlier[row(input)..])
                                .for_each(|(all, input)| *all &= input);
                            fails
                                .iter_mut()
                                .zip(&earlier[row(!input)..])
                                .for_each(|(any, input)| *any |= input);
                        }
                    }
                    _ => {}
                }
            }
            (0..words).all(|word| {
                let mut sets = roots.iter().map(|&root| possible[row(root) + word] & real_moves(word));
                sets.try_fold(0, |taken, set| (taken & set == 0).then_some(taken | set)).is_some()
            })
        })
    }

    /// The same game on a packed state, whose bits are `planes`.
    ///
    /// Each of `groups` becomes a seat after the real ones, whose moves are its facts and, last,
    /// "none". So a function of one group's facts is one set, as a function of the move is.
    /// Every other fact has a plane to itself. The logic must keep each group exclusive.
    pub fn packed(&self, groups: &[Vec<usize>], planes: &[Plane]) -> Self {
        let old = &self.graph;
        let seats = self.outputs.legal.len();
        let sizes = self.outputs.legal.iter().map(Vec::len).chain(groups.iter().map(|group| group.len() + 1));
        let mut graph = Graph::new(sizes.collect());
        let mut facts = vec![Lit::FALSE; self.outputs.next.len()];
        let mut group_of = vec![None; facts.len()];
        for (number, group) in groups.iter().enumerate() {
            for (&fact, member) in group.iter().zip(0..) {
                facts[fact] = graph.moves((seats + number) as u32, vec![member]);
                group_of[fact] = Some(number);
            }
        }
        for (number, plane) in
            planes.iter().enumerate().filter(|(_, plane)| group_of[plane.facts[0]].is_none())
        {
            facts[plane.facts[0]] = graph.fact(number);
        }
        let leaf = |leaf: &Node, graph: &mut Graph| {
            if let Node::Fact(fact) = leaf { facts[*fact] } else { same_leaf(leaf, graph) }
        };
        let images = super::copy(old, &self.outputs.lits(), &[], &mut graph, leaf);
        let mut outputs = self.outputs.map(|lit| image(&images, lit));

        // A plane holds next if one of its facts arrives, or if it holds now and the group's fact stays.
        let mut arrives = outputs.next.clone();
        let mut stays = Vec::new();
        for group in groups {
            let mut ways_to_stay = Vec::new();
            for &fact in group {
                let (arrivals, reasons) = self.ways_to_hold(fact);
                arrives[fact] = graph.or(arrivals.into_iter().map(|way| image(&images, way)));
                let all = |parts: &Vec<Lit>| {
                    graph.and(parts.iter().map(|&part| image(&images, part)).chain([facts[fact]]))
                };
                ways_to_stay.extend(reasons.iter().map(all));
            }
            stays.push(graph.or(ways_to_stay));
        }
        let next = |plane: &Plane| {
            let Some(group) = group_of[plane.facts[0]] else { return arrives[plane.facts[0]] };
            let holds = graph.or(plane.facts.iter().map(|&fact| facts[fact]));
            let stays = graph.and([holds, stays[group]]);
            graph
                .or(plane.facts.iter().map(|&fact| arrives[fact]).chain([stays]))
                .negated_if(plane.is_inverted)
        };
        outputs.next = planes.iter().map(next).collect();
        Self { graph, outputs }
    }

    /// In a packed logic, a seat's moves in classes of which at most one is legal at a time, because they need
    /// different facts of one group. `None` unless they all need some facts of that group.
    pub fn exclusive_moves(&self, seat: usize) -> Option<Vec<Vec<usize>>> {
        let mut needed_group = None;
        // Each with the facts that its moves need.
        let mut classes: Vec<(Vec<usize>, FxHashSet<u32>)> = Vec::new();
        for (action, legal) in self.outputs.legal[seat].iter().enumerate() {
            let needed_facts = |lit: &Lit| match self.graph.node(lit.node()) {
                Node::Moves(group, facts)
                    if !lit.is_negated() && needed_group.get_or_insert(group) == &group =>
                {
                    Some(facts)
                }
                _ => None,
            };
            let facts = self
                .graph
                .conjuncts(*legal)
                .unwrap_or(std::slice::from_ref(legal))
                .iter()
                .find_map(needed_facts)?;
            let place = classes.iter().position(|(_, taken)| !facts.iter().any(|fact| taken.contains(fact)));
            let place = place.unwrap_or(classes.len());
            classes.resize_with(classes.len().max(place + 1), Default::default);
            classes[place].0.push(action);
            classes[place].1.extend(facts);
        }
        Some(classes.into_iter().map(|(moves, _)| moves).collect())
    }

    /// The ways for a fact to hold next: those that do not name it, and the other conditions of
    /// those that need it to hold now.
    fn ways_to_hold(&self, fact: usize) -> (Vec<Lit>, Vec<Vec<Lit>>) {
        let next = self.outputs.next[fact];
        let ways =
            self.graph.conjuncts(!next).map_or(vec![next], |fails| fails.iter().map(|&fail| !fail).collect());
        let is_fact = |lit: &Lit| *self.graph.node(lit.node()) == Node::Fact(fact) && !lit.is_negated();
        let mut arrivals = Vec::new();
        let mut reasons = Vec::new();
        for way in &ways {
            match self.graph.conjuncts(*way).unwrap_or(std::slice::from_ref(way)) {
                parts if parts.iter().any(is_fact) => {
                    reasons.push(parts.iter().copied().filter(|part| !is_fact(part)).collect())
                }
                _ => arrivals.push(*way),
            }
        }
        reasons.sort();
        (arrivals, reasons)
    }

    /// Whether much the same conditions keep each fact. If they differ, as when a piece can be
    /// captured where it stands, updating a packed group costs more than its smaller size saves.
    pub fn keeps_alike(&self, group: &[usize]) -> bool {
        let kinds: std::collections::BTreeSet<_> =
            group.iter().map(|&fact| self.ways_to_hold(fact).1).collect();
        kinds.len() <= MAX_WAYS_TO_STAY
    }
}
