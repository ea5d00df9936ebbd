//! Bit planes, and the ways between them and arrays with a row for each lane.
//!
//! Lane `n` is bit `n / 8` of word `n % 8`. A transposition then leaves the lanes' words in their order.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, Not};

use crate::kernel::{Block, Vector, keep_loop_plain, swap_corners};

pub const LANES: usize = 512;

/// One bit for each lane, or a set of lanes.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Plane(pub Block);

macro_rules! operators {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Plane {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                keep_loop_plain();
                for word in 0..8 {
                    self.0[word] = self.0[word].$method(other.0[word]);
                }
                self
            }
        }
    )*};
}

operators!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Not for Plane {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::ALL
    }
}

impl BitAndAssign for Plane {
    #[inline(always)]
    fn bitand_assign(&mut self, other: Self) {
        *self = *self & other;
    }
}

impl BitOrAssign for Plane {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl Plane {
    pub const NONE: Self = Self([0; 8]);
    pub const ALL: Self = Self([!0; 8]);

    pub fn first(count: usize) -> Self {
        let mut plane = Self::NONE;
        (0..count).for_each(|lane| plane.insert(lane));
        plane
    }

    #[inline(always)]
    pub fn any(self) -> bool {
        self.0.into_iter().fold(0, BitOr::bitor) != 0
    }

    #[inline(always)]
    pub fn has(&self, lane: usize) -> bool {
        self.0[lane % 8] >> (lane / 8) & 1 == 1
    }

    #[inline(always)]
    pub fn insert(&mut self, lane: usize) {
        self.0[lane % 8] |= 1 << (lane / 8);
    }

    /// Takes the bits of `other` in these lanes.
    #[inline(always)]
    pub fn assign(&mut self, lanes: Self, other: Self) {
        *self = *self ^ ((*self ^ other) & lanes);
    }

    /// Word by word, and so not in rising order.
    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut(usize)) {
        for (word, mut bits) in self.0.into_iter().enumerate() {
            while bits != 0 {
                visit(8 * bits.trailing_zeros() as usize % LANES + word);
                bits &= bits - 1;
            }
        }
    }

    pub fn to_vec(self) -> Vec<usize> {
        let mut lanes = Vec::new();
        self.for_each(|lane| lanes.push(lane));
        lanes
    }
}

#[inline(always)]
pub fn clear(planes: &mut [Plane], lanes: Plane) {
    for plane in planes {
        *plane &= !lanes;
    }
}

#[inline(always)]
pub fn union(planes: &[Plane]) -> Plane {
    let mut all = Plane::NONE;
    for &plane in planes {
        all |= plane;
    }
    all
}

/// A word for each lane. The spare block keeps a list of these from crowding into one set of the cache.
#[derive(Clone)]
#[repr(align(64))]
pub struct Words([Block; 65]);

impl Default for Words {
    fn default() -> Self {
        Self([Block::default(); 65])
    }
}

impl Words {
    #[inline(always)]
    pub fn lanes(&self) -> &[u64] {
        &self.0.as_flattened()[..LANES]
    }

    #[inline(always)]
    pub fn lanes_mut(&mut self) -> &mut [u64] {
        &mut self.0.as_flattened_mut()[..LANES]
    }

    /// Gives each lane its bits of up to 64 planes.
    #[inline(always)]
    pub fn gather<V: Vector>(&mut self, planes: &[Plane]) {
        match planes.len() {
            ..=8 => self.gather_square::<V, 8>(planes),
            9..=16 => self.gather_square::<V, 16>(planes),
            17..=32 => self.gather_square::<V, 32>(planes),
            _ => self.gather_square::<V, 64>(planes),
        }
    }

    #[inline(always)]
    fn gather_square<V: Vector, const SIDE: usize>(&mut self, planes: &[Plane]) {
        let mut rows = [V::from(0); SIDE];
        for (row, plane) in rows.iter_mut().zip(planes) {
            *row = V::load(&plane.0);
        }
        transpose_squares(&mut rows);
        for (square, blocks) in self.0[..64].chunks_exact_mut(SIDE).enumerate() {
            for (block, &row) in blocks.iter_mut().zip(&rows) {
                *block = (row >> (square * SIDE) as u32 & V::from(u64::MAX >> (64 - SIDE))).block();
            }
        }
    }

    /// The reverse: a plane for each binary digit of the lanes' words, which have at most 32.
    #[inline(always)]
    pub fn scatter<V: Vector>(&self, digits: &mut [Plane]) {
        match digits.len() {
            ..=8 => self.scatter_square::<V, 8>(digits),
            9..=16 => self.scatter_square::<V, 16>(digits),
            _ => self.scatter_square::<V, 32>(digits),
        }
    }

    #[inline(always)]
    fn scatter_square<V: Vector, const SIDE: usize>(&self, digits: &mut [Plane]) {
        let mut rows = [V::from(0); SIDE];
        for (square, blocks) in self.0[..64].chunks_exact(SIDE).enumerate() {
            for (block, row) in blocks.iter().zip(&mut rows) {
                *row = *row | V::load(block) << (square * SIDE) as u32;
            }
        }
        transpose_squares(&mut rows);
        for (digit, row) in digits.iter_mut().zip(rows) {
            digit.0 = row.block();
        }
    }
}

/// Transposes each square of `SIDE` bits by `SIDE` rows.
#[inline(always)]
fn transpose_squares<V: Vector, const SIDE: usize>(rows: &mut [V; SIDE]) {
    swap_corners::<V, 32>(rows);
    swap_corners::<V, 16>(rows);
    swap_corners::<V, 8>(rows);
    swap_corners::<V, 4>(rows);
    swap_corners::<V, 2>(rows);
    swap_corners::<V, 1>(rows);
}

/// Some planes turned on their side: for each lane, a row of bits.
#[derive(Default)]
pub struct Rows {
    /// For each 64 planes.
    pub words: Vec<Words>,
    width: usize,
}

impl Rows {
    #[inline(always)]
    pub fn gather<V: Vector>(&mut self, planes: &[Plane]) {
        self.width = planes.len();
        self.words.resize_with(planes.len().div_ceil(64), Words::default);
        for (words, planes) in self.words.iter_mut().zip(planes.chunks(64)) {
            words.gather::<V>(planes);
        }
    }

    /// A byte for each bit, for as many lanes as `bytes` has room for.
    #[inline(always)]
    pub fn spread<V: Vector>(&self, bytes: &mut [u8]) {
        match self.width {
            0 => {}
            1 => {
                for (byte, &word) in bytes.iter_mut().zip(self.words[0].lanes()) {
                    *byte = word as u8;
                }
            }
            2..=16 => self.spread_narrow::<V, 16>(bytes),
            17..=32 => self.spread_narrow::<V, 32>(bytes),
            33..=64 => self.spread_narrow::<V, 64>(bytes),
            _ => self.spread_wide::<V>(bytes),
        }
    }

    /// Each write is of a whole vector, which runs over into the next lanes' rows. Those are written afterwards.
    #[inline(always)]
    fn spread_narrow<V: Vector, const BYTES: usize>(&self, bytes: &mut [u8]) {
        let roomy = self.lanes_with_room(BYTES, bytes);
        let width = self.width;
        for (lane, &word) in self.words[0].lanes()[..roomy].iter().enumerate() {
            bytes[lane * width..][..BYTES].copy_from_slice(&V::spread(word)[..BYTES]);
        }
        self.spread_exactly::<V>(roomy, bytes);
    }

    #[inline(always)]
    fn spread_wide<V: Vector>(&self, bytes: &mut [u8]) {
        let (all_words, width) = (&self.words[..], self.width);
        let roomy = self.lanes_with_room(64 * all_words.len(), bytes);
        for lane in 0..roomy {
            let room = bytes[lane * width..][..64 * all_words.len()].as_chunks_mut().0;
            for (vector, words) in room.iter_mut().zip(all_words) {
                *vector = V::spread(words.lanes()[lane]);
            }
        }
        self.spread_exactly::<V>(roomy, bytes);
    }

    /// How many lanes have so many bytes from the start of their rows on.
    #[inline(always)]
    fn lanes_with_room(&self, room: usize, bytes: &[u8]) -> usize {
        bytes.len().checked_sub(room).map_or(0, |spare| spare / self.width + 1).min(LANES)
    }

    #[inline(always)]
    fn spread_exactly<V: Vector>(&self, first_lane: usize, bytes: &mut [u8]) {
        for (lane, row) in bytes.chunks_exact_mut(self.width).enumerate().skip(first_lane) {
            for (part, words) in row.chunks_mut(64).zip(&self.words) {
                part.copy_from_slice(&V::spread(words.lanes()[lane])[..part.len()]);
            }
        }
    }
}
