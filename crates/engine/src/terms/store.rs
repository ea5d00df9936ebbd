//! Hash-consing: interns ground terms, so that equal terms have equal ids in every thread of a game.

use std::sync::Arc;

use anygame_rules::{Dialect, Span, Term, names};
use hashbrown::HashTable;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::{hash_ids, same_ids};
use crate::builtins::number;

/// A term up to this size is shallow enough to follow on any stack.
const SMALL_TERM: u32 = 64;

/// A ground term of one game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TermId(u32);

impl TermId {
    pub const NIL: Self = Self(0);
    pub const CONS: Self = Self(1);

    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn from_index(index: usize) -> Self {
        Self(index as u32)
    }
}

#[derive(Clone, Copy)]
struct Entry {
    /// A symbol is its own functor.
    functor: TermId,
    /// Where the arguments start; for a symbol, its place among the symbols.
    start: u32,
    arity: u32,
    size: u32,
    fingerprint: u64,
}

#[derive(Clone)]
struct Symbol {
    name: Arc<str>,
    number: Option<f64>,
}

/// An append-only list of terms.
#[derive(Clone, Default)]
struct Log {
    entries: Vec<Entry>,
    args: Vec<TermId>,
    symbols: Vec<Symbol>,
}

impl Log {
    #[inline]
    fn args(&self, entry: &Entry) -> &[TermId] {
        if entry.arity == 0 { &[] } else { &self.args[entry.start as usize..][..entry.arity as usize] }
    }

    fn lookup_hash(&self, id: TermId) -> u64 {
        let entry = &self.entries[id.index()];
        if entry.arity == 0 { entry.fingerprint } else { compound_hash(entry.functor, self.args(entry)) }
    }

    fn extend_to(&mut self, longer: &Log) {
        self.entries.extend_from_slice(&longer.entries[self.entries.len()..]);
        self.args.extend_from_slice(&longer.args[self.args.len()..]);
        self.symbols.extend_from_slice(&longer.symbols[self.symbols.len()..]);
    }
}

#[inline]
fn compound_hash(functor: TermId, args: &[TermId]) -> u64 {
    let hash = hash_ids((functor.index() as u64) << 20, args);
    hash ^ (hash >> 32)
}

fn mix(hash: u64, value: u64) -> u64 {
    let product = (hash.rotate_left(17) ^ value).wrapping_mul(0xd6e8_feb8_6659_fd93);
    product ^ (product >> 29)
}

/// One thread's view of a game's terms.
///
/// Clones share one log, and each keeps a copy of its start, so that finding and reading a term
/// take no lock. Call [`Terms::catch_up`] before reading an id that came from another clone.
#[derive(Clone)]
pub struct Terms {
    local: Log,
    table: HashTable<TermId>,
    shared: Arc<Mutex<Log>>,
    dialect: Dialect,
    small_numbers: Vec<Option<TermId>>,
}

impl Terms {
    pub fn new(dialect: Dialect) -> Self {
        let mut terms = Self {
            local: Log::default(),
            table: HashTable::new(),
            shared: Arc::default(),
            dialect,
            small_numbers: vec![None; 1024],
        };
        terms.symbol(names::NIL);
        terms.symbol(names::CONS);
        terms
    }

    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    pub fn len(&self) -> usize {
        self.local.entries.len()
    }

    /// Makes `id`, which another clone may have made, readable here.
    #[inline]
    pub fn catch_up(&mut self, id: TermId) {
        if id.index() >= self.len() {
            let shared = Arc::clone(&self.shared);
            self.copy_from(&shared.lock());
        }
    }

    fn copy_from(&mut self, shared: &Log) {
        let known = self.len();
        self.local.extend_to(shared);
        for id in (known..self.len()).map(TermId::from_index) {
            self.table.insert_unique(self.local.lookup_hash(id), id, |&id| self.local.lookup_hash(id));
        }
    }

    /// Adds the entry that `make` returns, unless another clone has just added the same term.
    #[cold]
    fn append(
        &mut self,
        find: impl Fn(&Self) -> Option<TermId>,
        make: impl FnOnce(&mut Log) -> Entry,
    ) -> TermId {
        let shared = Arc::clone(&self.shared);
        let mut log = shared.lock();
        self.copy_from(&log);
        find(self).unwrap_or_else(|| {
            let entry = make(&mut log);
            log.entries.push(entry);
            self.copy_from(&log);
            TermId::from_index(self.len() - 1)
        })
    }

    pub fn symbol(&mut self, name: &str) -> TermId {
        let fingerprint = name.bytes().fold(1, |hash, byte| mix(hash, byte.into()));
        let find = |terms: &Self| {
            terms.table.find(fingerprint, |&id| terms.args(id).is_empty() && terms.name(id) == name).copied()
        };
        find(self).unwrap_or_else(|| {
            self.append(find, |log| {
                log.symbols.push(Symbol { name: name.into(), number: number::parse(name) });
                let functor = TermId::from_index(log.entries.len());
                let start = log.symbols.len() as u32 - 1;
                Entry { functor, start, arity: 0, size: 1 + name.len() as u32 / 16, fingerprint }
            })
        })
    }

    #[inline]
    pub fn compound(&mut self, functor: TermId, args: &[TermId]) -> TermId {
        if args.is_empty() {
            return functor;
        }
        let find = |terms: &Self| {
            let is_it = |&id: &TermId| terms.functor(id) == functor && same_ids(terms.args(id), args);
            terms.table.find(compound_hash(functor, args), is_it).copied()
        };
        find(self).unwrap_or_else(|| {
            self.append(find, |log| {
                let start = log.args.len() as u32;
                let arity = args.len() as u32;
                log.args.extend_from_slice(args);
                let parts = || [&functor].into_iter().chain(args).map(|id| &log.entries[id.index()]);
                let size = parts().fold(0, |size: u32, part| size.saturating_add(part.size));
                Entry {
                    functor,
                    start,
                    arity,
                    size,
                    fingerprint: parts().fold(2, |h, part| mix(h, part.fingerprint)),
                }
            })
        })
    }

    /// The symbol for a finite number.
    pub fn of_number(&mut self, value: f64) -> Option<TermId> {
        let small = value as usize;
        if small as f64 != value || small >= self.small_numbers.len() {
            return value.is_finite().then(|| self.symbol(&number::format(value)));
        }
        if self.small_numbers[small].is_none() {
            self.small_numbers[small] = Some(self.symbol(&small.to_string()));
        }
        self.small_numbers[small]
    }

    pub fn of_list(&mut self, elements: &[TermId]) -> TermId {
        elements.iter().rev().fold(TermId::NIL, |tail, &head| self.compound(TermId::CONS, &[head, tail]))
    }

    /// Interns a written term, or gives `None` if it has a variable.
    pub fn intern(&mut self, term: &Term) -> Option<TermId> {
        let (name, args) = term.parts()?;
        let args = crate::deep(|| args.iter().map(|arg| self.intern(arg)).collect::<Option<Vec<_>>>())?;
        let functor = self.symbol(name);
        Some(self.compound(functor, &args))
    }

    #[inline]
    pub fn functor(&self, id: TermId) -> TermId {
        self.local.entries[id.index()].functor
    }

    #[inline]
    pub fn args(&self, id: TermId) -> &[TermId] {
        self.local.args(&self.local.entries[id.index()])
    }

    /// The name of a symbol, or of a compound's functor.
    pub fn name(&self, id: TermId) -> &str {
        &self.local.symbols[self.local.entries[self.functor(id).index()].start as usize].name
    }

    pub fn number(&self, id: TermId) -> Option<f64> {
        let entry = &self.local.entries[id.index()];
        if entry.arity == 0 { self.local.symbols[entry.start as usize].number } else { None }
    }

    /// The elements of a proper list.
    pub fn list(&self, mut id: TermId) -> Option<Vec<TermId>> {
        let mut elements = Vec::new();
        while let (TermId::CONS, &[head, tail]) = (self.functor(id), self.args(id)) {
            elements.push(head);
            id = tail;
        }
        (id == TermId::NIL).then_some(elements)
    }

    /// Roughly how many symbols the term has when written out.
    #[inline]
    pub fn size(&self, id: TermId) -> u32 {
        self.local.entries[id.index()].size
    }

    /// A hash of the term's text. Unlike ids, it orders terms the same way in every run.
    #[inline]
    pub fn fingerprint(&self, id: TermId) -> u64 {
        self.local.entries[id.index()].fingerprint
    }

    pub fn written(&self, id: TermId) -> Term {
        let args = crate::deep(|| self.args(id).iter().map(|&arg| self.written(arg)).collect());
        Term::compound(self.name(id), args, Span::default())
    }

    /// The term as traces print it.
    pub fn text(&self, id: TermId) -> String {
        let mut text = String::with_capacity(32);
        if self.size(id) <= SMALL_TERM && self.write_plain(id, &mut text) {
            return text;
        }
        // Printing and dropping the written term recurse as deep as it is.
        let stack = self.size(id) as usize * 512 + (32 << 10);
        stacker::maybe_grow(stack, stack, || anygame_rules::infix(&self.written(id), self.dialect))
    }

    /// Prints most facts and moves without building a written term. Gives `false` at a list, which
    /// has a notation of its own.
    fn write_plain(&self, id: TermId, text: &mut String) -> bool {
        if [TermId::NIL, TermId::CONS].contains(&self.functor(id)) {
            return false;
        }
        text.push_str(self.name(id));
        for (place, &arg) in self.args(id).iter().enumerate() {
            text.push(if place == 0 { '(' } else { ',' });
            if !self.write_plain(arg, text) {
                return false;
            }
        }
        text.extend((!self.args(id).is_empty()).then_some(')'));
        true
    }
}
