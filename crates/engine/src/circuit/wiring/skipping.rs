//! Gathers the gates that need the same guard into blocks, which are skipped while it holds in no lane.
//!
//! A block adds terms to sums, or changes facts where they stand. Either way, to skip it is to do nothing.

use std::collections::{BTreeMap, BTreeSet};

use super::{FIRST_FACT, Wiring};
use crate::logic::{Change, Lit, count_uses};
use crate::netlist::{Boundary, Netlist, Slot, Wire};

/// In gates: less than this is not worth a slot for a sum, or a test for a block.
const MIN_SUM: usize = 8;
const MIN_BLOCK: usize = 16;

/// A place among the logic's guards.
pub type Guard = usize;

/// Sets a slot's bits where `lit` holds, or clears them.
#[derive(Clone, Copy)]
struct Update {
    slot: Slot,
    lit: Lit,
    sets: bool,
}

type Blocks = BTreeMap<Guard, Vec<Update>>;

/// What is known of the nodes that some roots need.
struct Survey {
    /// By node, the rarest guard that it implies, and that its negation does.
    guards: Vec<[Option<Guard>; 2]>,
    /// By node, whether it is worked out along with its one user.
    is_private: Vec<bool>,
    /// By node, its gates and those of its private inputs.
    sizes: Vec<usize>,
    /// Each sum's terms, by stage and guard. A sum needs only those of earlier stages, or of its block.
    stages: Vec<BTreeMap<Guard, Vec<[Lit; 2]>>>,
}

impl Survey {
    fn guard(&self, lit: Lit) -> Option<Guard> {
        self.guards.get(lit.node())?[usize::from(lit.is_negated())]
    }

    fn term_size(&self, term: Lit) -> usize {
        1 + if self.is_private[term.node()] { self.sizes[term.node()] } else { 0 }
    }
}

impl Wiring<'_> {
    fn survey(&self, roots: &[Lit]) -> Survey {
        let graph = &self.logic.graph;
        let mut survey = Survey {
            guards: vec![[None; 2]; graph.len()],
            is_private: (0..graph.len())
                .map(|node| self.uses[node] == 1 && !graph.inputs(node).is_empty())
                .collect(),
            sizes: vec![0; graph.len()],
            stages: Vec::new(),
        };
        for (guard, lit) in self.logic.outputs.guards.iter().enumerate().filter(|(_, lit)| lit.node() > 0) {
            survey.guards[lit.node()][usize::from(lit.is_negated())] = Some(guard);
        }
        let needed = count_uses(graph, roots);
        let mut stages = vec![0; graph.len()];
        let mut lone_sums = BTreeSet::new();
        for node in (0..graph.len()).filter(|&node| needed[node] > 0 && self.wires[node].is_none()) {
            let inputs @ [first, ..] = graph.inputs(node) else { continue };
            let of_all = survey
                .guard(!*first)
                .filter(|&guard| inputs.iter().all(|&input| survey.guard(!input) == Some(guard)));
            survey.guards[node] = [inputs.iter().filter_map(|&input| survey.guard(input)).min(), of_all];
            survey.sizes[node] = inputs.iter().map(|&input| survey.term_size(input)).sum::<usize>() - 1;
            // A term can follow a sum with its own guard in one block, while their inputs are still in the cache.
            let guard = survey.guards[node][0].filter(|_| survey.is_private[node]);
            let stage = |&input: &Lit| {
                stages[input.node()] - usize::from(lone_sums.contains(&input) && survey.guard(input) == guard)
            };
            stages[node] = inputs.iter().map(stage).max().unwrap_or(0);

            // A guarded conjunction that several use is a sum of one term. Any other is a term of its user.
            let this = Lit::of(node);
            let (sum, terms, size) = match survey.guard(this) {
                Some(_) if survey.is_private[node] => continue,
                Some(_) => (this, vec![this], survey.sizes[node]),
                None => {
                    let terms: Vec<_> = inputs
                        .iter()
                        .map(|&input| !input)
                        .filter(|&term| survey.guard(term).is_some())
                        .collect();
                    let size = terms.iter().map(|&term| survey.term_size(term)).sum();
                    (!this, terms, size)
                }
            };
            if size >= MIN_SUM {
                survey.stages.resize_with(survey.stages.len().max(stages[node] + 1), BTreeMap::new);
                for term in terms {
                    let guard = survey.guard(term).expect("only guarded terms were kept");
                    survey.stages[stages[node]].entry(guard).or_default().push([sum, term]);
                }
                lone_sums.extend((sum == this).then_some(this));
                stages[node] += 1;
                survey.is_private[node] = false;
            }
        }
        survey
    }

    /// Wires ahead those of the sums that `roots` need which gain by skipping.
    pub fn skip_within(&mut self, net: &mut Netlist, roots: &[Lit]) {
        if !self.logic.outputs.guards.is_empty() {
            self.add_sums(net, &self.survey(roots));
        }
    }

    fn add_sums(&mut self, net: &mut Netlist, survey: &Survey) {
        let size = |&[sum, term]: &[Lit; 2]| {
            if sum == term { survey.sizes[term.node()] } else { survey.term_size(term) }
        };
        for stage in &survey.stages {
            let mut sums = BTreeMap::<Lit, (Slot, BTreeSet<Lit>)>::new();
            let mut blocks = Blocks::new();
            for (&guard, terms) in
                stage.iter().filter(|(_, terms)| terms.iter().map(size).sum::<usize>() >= MIN_BLOCK)
            {
                let own: Vec<_> =
                    terms.iter().filter(|[sum, term]| sum == term).map(|[sum, _]| *sum).collect();
                for &[sum, term] in terms {
                    let (slot, added) =
                        sums.entry(sum).or_insert_with(|| (net.new_slots(1).start, BTreeSet::new()));
                    added.insert(term);
                    blocks.entry(guard).or_default().push(Update { slot: *slot, lit: term, sets: true });
                    self.wire_shared_inputs(net, term, &own, survey);
                }
            }
            sums.values().for_each(|&(slot, _)| net.write(slot, Wire::ZERO));
            self.add_blocks(net, &[blocks]);
            for (sum, (slot, added)) in sums {
                let mut total = net.read(slot);
                let terms = self.logic.graph.conjuncts(!sum).into_iter().flatten().map(|&input| !input);
                for term in terms.filter(|term| !added.contains(term)) {
                    let term = self.wire(net, term);
                    total = net.or(total, term);
                }
                self.provide(sum, total);
            }
        }
    }

    /// Writes the next state over the present one. Facts that change only under guards are otherwise left alone.
    pub fn advance_skipping(&mut self, net: &mut Netlist, next: &[Lit]) {
        if self.logic.outputs.guards.is_empty() {
            return self.advance(net, next);
        }
        let survey = self.survey(next);
        let changes = self.logic.clone().changes();
        let updates = |(&Change { added, deleted }, slot): (&Change, Slot)| {
            let both = [Update { slot, lit: deleted, sets: false }, Update { slot, lit: added, sets: true }];
            let guarded = |update: Update| Some((survey.guard(update.lit)?, update));
            both.into_iter()
                .filter(|update| update.lit != Lit::FALSE)
                .map(guarded)
                .collect::<Option<Vec<_>>>()
        };
        let by_fact: Vec<_> = changes.iter().zip(FIRST_FACT..).map(updates).collect();
        let mut counts = BTreeMap::<_, usize>::new();
        for (guard, update) in by_fact.iter().flatten().flatten() {
            *counts.entry((*guard, update.sets)).or_default() += 1;
        }
        let is_in_block = |(guard, update): &(Guard, Update)| counts[&(*guard, update.sets)] >= MIN_BLOCK;

        self.add_sums(net, &survey);
        // Deletions, then additions.
        let mut passes = [Blocks::new(), Blocks::new()];
        for ((updates, &lit), slot) in by_fact.into_iter().zip(next).zip(FIRST_FACT..) {
            let Some(updates) = updates.filter(|updates| updates.iter().all(is_in_block)) else {
                let wire = self.wire(net, lit);
                net.write(slot, wire);
                continue;
            };
            for (guard, update) in updates {
                self.wire_shared_inputs(net, update.lit, &[], &survey);
                passes[usize::from(update.sets)].entry(guard).or_default().push(update);
            }
        }
        self.add_blocks(net, &passes);
    }

    /// Wires all that `lit` needs but its private gates and the block's `own` sums, so that nothing else depends on a block.
    fn wire_shared_inputs(&mut self, net: &mut Netlist, lit: Lit, own: &[Lit], survey: &Survey) {
        if !survey.is_private[lit.node()] && own.binary_search(&lit).is_err() {
            self.wire(net, lit);
            return;
        }
        for &input in self.logic.graph.inputs(lit.node()) {
            crate::deep(|| self.wire_shared_inputs(net, input, own, survey));
        }
    }

    fn guard_slot(&mut self, net: &mut Netlist, guard: Guard) -> Slot {
        if let Some(&slot) = self.guard_slots.get(&guard) {
            return slot;
        }
        let slot = net.new_slots(1).start;
        let wire = self.wire(net, self.logic.outputs.guards[guard]);
        net.write(slot, wire);
        *self.guard_slots.entry(guard).or_insert(slot)
    }

    fn add_blocks(&mut self, net: &mut Netlist, passes: &[Blocks]) {
        let blocks: Vec<_> = passes.iter().flatten().collect();
        let guard_slots: Vec<_> = blocks.iter().map(|&(&guard, _)| self.guard_slot(net, guard)).collect();
        let slots = |updates: &[Update]| updates.iter().map(|update| update.slot).collect::<BTreeSet<_>>();
        // Old values that are still needed must leave their slots before the first block, which may be skipped.
        let mut changed: BTreeSet<_> = blocks.iter().flat_map(|(_, updates)| slots(updates)).collect();
        for ((_, updates), guard) in blocks.into_iter().zip(guard_slots) {
            net.end_stretch(changed, Boundary::Block { guard });
            self.add_block(net, updates);
            changed = slots(updates);
        }
        if !changed.is_empty() {
            net.end_stretch(changed, Boundary::Pause);
        }
    }

    fn add_block(&mut self, net: &mut Netlist, updates: &[Update]) {
        let (mark, wired) = (net.mark(), self.wired.len());
        for of_slot in updates.chunk_by(|a, b| a.slot == b.slot) {
            let mut value = net.read(of_slot[0].slot);
            for &Update { lit, sets, .. } in of_slot {
                let wire = self.wire(net, lit);
                value = if sets { net.or(value, wire) } else { net.and(value, !wire) };
            }
            net.write(of_slot[0].slot, value);
        }
        net.forget_since(mark);
        self.unwire_since(wired);
    }
}
