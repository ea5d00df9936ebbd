//! Misspelt symbols, such as `blak` among `black` and `white`.
//!
//! Rules declare no types, so they are inferred: arguments that share a variable have one domain.

use anygame_engine::for_each_component;
use anygame_rules::Term;
use rustc_hash::FxHashMap;

use super::Notes;
use crate::bindings::is_anonymous;
use crate::outline::{Literal, Outline, Signature, signature};

/// Shorter names are often one letter apart by design, as `wp` and `bp` are.
const MIN_LENGTH: usize = 3;
const MAX_LENGTH: usize = 64;
/// The pairs of names that may be compared in all.
const MAX_WORK: usize = 200_000;
/// The relations whose first argument is a role.
const OF_ROLES: [Signature<'_>; 6] =
    [("role", 1), ("control", 1), ("goal", 2), ("legal", 2), ("does", 2), ("input", 2)];
/// The relations whose last argument is a whole fact or move. The checks of names cover those.
const WRAPPERS: [&str; 8] = ["init", "base", "true", "next", "legal", "does", "input", "action"];

/// Something that holds values.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Slot<'a> {
    Role,
    Argument { of: Signature<'a>, place: usize },
    Variable { clause: usize, name: &'a str },
}

impl<'a> Slot<'a> {
    fn argument(of: &'a Term, place: usize) -> Self {
        let of = signature(of);
        if place == 0 && OF_ROLES.contains(&of) { Self::Role } else { Self::Argument { of, place } }
    }
}

#[derive(Clone, Copy)]
struct Site {
    clause: usize,
    is_condition: bool,
}

/// A symbol or a compound, where it is written.
#[derive(Clone, Copy)]
struct Mention<'a> {
    term: &'a Term,
    site: Site,
}

/// A graph of the slots, in which each connected component is a domain.
#[derive(Default)]
struct Domains<'a> {
    numbers: FxHashMap<Slot<'a>, usize>,
    links: Vec<Vec<usize>>,
    mentions: Vec<Vec<Mention<'a>>>,
}

impl<'a> Domains<'a> {
    fn number(&mut self, slot: Slot<'a>) -> usize {
        *self.numbers.entry(slot).or_insert_with(|| {
            self.links.push(Vec::new());
            self.mentions.push(Vec::new());
            self.links.len() - 1
        })
    }

    fn put(&mut self, term: &'a Term, slot: Slot<'a>, site: Site) {
        let slot = self.number(slot);
        if !term.is_variable() {
            self.mentions[slot].push(Mention { term, site });
        } else if !is_anonymous(term) {
            let variable = self.number(Slot::Variable { clause: site.clause, name: &term.name });
            self.links[slot].push(variable);
            self.links[variable].push(slot);
        }
    }

    fn add_atom(&mut self, outline: &Outline<'a>, atom: &'a Term, site: Site) {
        let slot_of = |variable: &'a Term| Slot::Variable { clause: site.clause, name: &variable.name };
        match atom.parts() {
            Some(("same" | "distinct", [variable, other] | [other, variable])) if variable.is_variable() => {
                self.put(other, slot_of(variable), site)
            }
            Some(("member", [variable, list])) if variable.is_variable() => {
                list.elements().for_each(|element| self.put(element, slot_of(variable), site))
            }
            _ => {}
        }
        for parent in atom.subterms().filter(|&term| !outline.is_builtin(term) || term.name == "does") {
            let count = parent.args.len().saturating_sub(usize::from(WRAPPERS.contains(&&*parent.name)));
            for (place, arg) in parent.args[..count].iter().enumerate() {
                self.put(arg, Slot::argument(parent, place), site);
            }
        }
    }
}

pub fn check(outline: &Outline<'_>, notes: &mut Notes<'_>) {
    let mut domains = Domains::default();
    for (number, clause) in outline.clauses.iter().enumerate() {
        let made = Site { clause: number, is_condition: false };
        domains.add_atom(outline, clause.head, made);
        clause.effects.iter().for_each(|effect| domains.add_atom(outline, effect.atom, made));
        for Literal { atom, .. } in &clause.literals {
            // These two can give a variable its value, as a fact does.
            let is_condition = !["same", "member"].contains(&&*atom.name);
            domains.add_atom(outline, atom, Site { is_condition, ..made });
        }
    }
    let count = domains.links.len();
    let mut work = MAX_WORK;
    let links = |slot: usize| domains.links[slot].iter().copied();
    for_each_component(count, 0..count, links, |slots| {
        let mut mentions: Vec<_> = slots.iter().flat_map(|&slot| &domains.mentions[slot]).copied().collect();
        mentions.retain(|mention| is_word(&mention.term.name));
        mentions.sort_by_key(|mention| (signature(mention.term), mention.term.span.start));
        check_domain(&mentions, &mut work, notes);
    });
}

fn is_word(name: &str) -> bool {
    (2..MAX_LENGTH).contains(&name.len()) && name.contains(char::is_alphabetic)
}

/// How the rulesheet uses one symbol of a domain.
struct Usage<'a> {
    first: &'a Term,
    /// Only one statement has it.
    is_lone: bool,
    /// Conditions look for it, and no head or effect has it.
    is_only_tested: bool,
}

impl Usage<'_> {
    /// Names that differ only in a number, or in a first letter that marks a side, belong to a series.
    fn is_slip_for(&self, other: &Self) -> bool {
        let own = self.first;
        let meant = other.first;
        let letters = |term: &Term| term.name.replace(|c: char| !c.is_alphabetic(), "");
        let is_suspect = self.is_only_tested || (!other.is_lone && own.name.get(1..) != meant.name.get(1..));
        is_suspect
            && !other.is_only_tested
            && own.args.len() == meant.args.len()
            && strsim::osa_distance(&own.name, &meant.name) == 1
            && letters(own) != letters(meant)
            && letters(meant).len() >= MIN_LENGTH
    }
}

fn check_domain(mentions: &[Mention<'_>], work: &mut usize, notes: &mut Notes<'_>) {
    let usages: Vec<_> = mentions
        .chunk_by(|a, b| signature(a.term) == signature(b.term))
        .map(|group| Usage {
            first: group[0].term,
            is_lone: group.iter().all(|mention| mention.site.clause == group[0].site.clause),
            is_only_tested: group.iter().all(|mention| mention.site.is_condition),
        })
        .collect();
    for usage in usages.iter().filter(|usage| usage.is_lone || usage.is_only_tested) {
        let meant = usages.iter().take(*work).find(|other| usage.is_slip_for(other));
        *work = work.saturating_sub(usages.len());
        let Some(meant) = meant.map(|meant| &meant.first.name) else { continue };
        let Term { name, span, .. } = usage.first;
        let place = if usage.is_only_tested { "only in conditions" } else { "only here" };
        notes.warn("misspelt-symbol", *span, || {
            (
                format!("`{name}` is written {place}, where other statements have `{meant}`"),
                format!("did you mean `{meant}`?"),
            )
        });
    }
}
