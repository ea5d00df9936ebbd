//! 512 lanes as one value, for the work between a program's sections.

use std::ops::{Add, BitAnd, BitOr, BitXor, Not, Shl, Shr};

/// One bit for each of 512 lanes. Lane `n` is bit `n % 64` of word `n / 64`.
pub type Block = [u64; 8];

/// The lowest bit of each byte.
const LOW_BITS: u64 = 0x0101_0101_0101_0101;
/// Bit `n` of each byte `n`.
const RISING_BITS: u64 = 0x8040_2010_0804_0201;

/// Independent 64-bit words.
pub trait Words:
    Copy
    + From<u64>
    + BitAnd<Output = Self>
    + BitXor<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
}

impl Words for u64 {}

/// A [`Block`] in registers.
pub trait Vector: Words + BitOr<Output = Self> + Not<Output = Self> + Add<Output = Self> {
    fn load(block: &Block) -> Self;
    fn block(self) -> Block;
    fn any(self) -> bool;

    /// The 64 bytes from this one on, which is one of the first block's.
    #[inline(always)]
    fn load_from(blocks: &[Block], byte: usize) -> Self {
        let both = blocks[..2].as_ptr().cast::<u8>();
        // SAFETY: those bytes lie within the two blocks, and any bits are a valid block.
        Self::load(&unsafe { both.add(byte % 64).cast::<Block>().read_unaligned() })
    }

    /// Where two or three of the three are set.
    #[inline(always)]
    fn majority(self, b: Self, c: Self) -> Self {
        (self & b) | (c & (self | b))
    }

    /// `then` where this is set, and `otherwise` elsewhere.
    #[inline(always)]
    fn select(self, then: Self, otherwise: Self) -> Self {
        otherwise ^ (self & (then ^ otherwise))
    }

    #[inline(always)]
    fn rotate(self, bits: u32) -> Self {
        self << bits | self >> (bits.wrapping_neg() % 64)
    }

    /// The place in a word of the set bit that has `skipped` others below it.
    #[inline(always)]
    fn nth_bit(word: u64, skipped: u32) -> u32 {
        (0..skipped).fold(word, |bits, _| bits & bits.wrapping_sub(1)).trailing_zeros()
    }

    /// A byte of 0 or 1 for each bit of a word.
    #[inline(always)]
    fn spread(word: u64) -> [u8; 64] {
        let mut bytes = [0; 64];
        for (eight, bits) in bytes.as_chunks_mut().0.iter_mut().zip(word.to_le_bytes()) {
            let own_bits = u64::from(bits).wrapping_mul(LOW_BITS) & RISING_BITS;
            *eight = ((own_bits + 0x7f * LOW_BITS) >> 7 & LOW_BITS).to_le_bytes();
        }
        bytes
    }

    #[inline(always)]
    fn count(self) -> u32 {
        let mut count = 0;
        for word in self.block() {
            count += word.count_ones();
        }
        count
    }
}

/// Work that is compiled once for each kernel's instructions. All that `run` calls with a vector
/// must be `#[inline(always)]` and no closure, or it is compiled without them and runs slowly.
pub trait Task {
    fn run<V: Vector>(self);
}

/// Does nothing, but keeps the compiler from vectorising the loop that it is in. A loop over blocks is best done a
/// block at a time, and not with gathers across them.
#[inline(always)]
pub fn keep_loop_plain() {
    // SAFETY: there is no instruction.
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    unsafe {
        std::arch::asm!("", options(nomem, nostack, preserves_flags));
    }
}

/// Transposes the 64×64 matrix of bits that each word's place in the rows makes.
#[inline(always)]
pub fn transpose<W: Words>(rows: &mut [W; 64]) {
    swap_corners::<W, 32>(rows);
    swap_corners::<W, 16>(rows);
    swap_corners::<W, 8>(rows);
    swap_corners::<W, 4>(rows);
    swap_corners::<W, 2>(rows);
    swap_corners::<W, 1>(rows);
}

/// One round of a transposition, within squares of twice `SIDE`. It does nothing if the rows are fewer than that.
#[inline(always)]
pub fn swap_corners<W: Words, const SIDE: usize>(rows: &mut [W]) {
    let low_halves = W::from(u64::MAX / ((1 << SIDE) + 1));
    for square in rows.chunks_exact_mut(2 * SIDE) {
        for row in 0..SIDE {
            let difference = ((square[row] >> SIDE as u32) ^ square[row + SIDE]) & low_halves;
            square[row] = square[row] ^ (difference << SIDE as u32);
            square[row + SIDE] = square[row + SIDE] ^ difference;
        }
    }
}

/// Defines a vector made of `$count` parts, from the operations on one part.
macro_rules! vector {
    ($name:ident: [$part:ty; $count:literal], splat $splat:expr, any $any:expr, { $($overrides:item)* },
     $($operator:ident $method:ident $right:ident $apply:expr),*) => {
        #[derive(Clone, Copy)]
        pub struct $name([$part; $count]);

        impl Words for $name {}

        impl Vector for $name {
            #[inline(always)]
            fn load(block: &Block) -> Self {
                // SAFETY: both are 64 bytes, and any bits are valid in either.
                unsafe { std::mem::transmute::<Block, Self>(*block) }
            }

            #[inline(always)]
            fn block(self) -> Block {
                // SAFETY: as above.
                unsafe { std::mem::transmute::<Self, Block>(self) }
            }

            #[inline(always)]
            fn any(self) -> bool {
                $any(self.0)
            }

            $($overrides)*
        }

        impl From<u64> for $name {
            #[inline(always)]
            fn from(word: u64) -> Self {
                Self([$splat(word); $count])
            }
        }

        impl Not for $name {
            type Output = Self;

            #[inline(always)]
            fn not(self) -> Self {
                self ^ Self::from(!0)
            }
        }

        $(impl $operator<$right> for $name {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, right: $right) -> Self {
                let right = Self::from(vector!(@operand $right right));
                for part in 0..$count {
                    // SAFETY: only `Kernel::run` makes these vectors, once it has seen the instructions.
                    #[allow(unused_unsafe)]
                    let result = unsafe { $apply(self.0[part], right.0[part]) };
                    self.0[part] = result;
                }
                self
            }
        })*
    };
    (@operand u32 $value:ident) => { u64::from($value) };
    (@operand $other:ident $value:ident) => { $value };
}

#[inline(always)]
fn any_word(words: Block) -> bool {
    words.into_iter().fold(0, BitOr::bitor) != 0
}

vector!(Portable: [u64; 8], splat std::convert::identity, any any_word, {},
    BitAnd bitand Portable BitAnd::bitand, BitOr bitor Portable BitOr::bitor, BitXor bitxor Portable BitXor::bitxor,
    Add add Portable u64::wrapping_add, Shl shl u32 Shl::shl, Shr shr u32 Shr::shr);

#[cfg(target_arch = "x86_64")]
pub(super) mod x86 {
    use std::arch::x86_64::*;

    use super::*;

    // SAFETY, for the intrinsics here: as in the macro.
    #[inline(always)]
    fn splat_256(word: u64) -> __m256i {
        unsafe { _mm256_set1_epi64x(word as i64) }
    }

    #[inline(always)]
    fn any_256([low, high]: [__m256i; 2]) -> bool {
        unsafe { _mm256_testz_si256(_mm256_or_si256(low, high), splat_256(!0)) == 0 }
    }

    #[inline(always)]
    fn deposited_bit(word: u64, skipped: u32) -> u32 {
        unsafe { _pdep_u64(1 << skipped, word) }.trailing_zeros()
    }

    /// The low half of the word.
    #[inline(always)]
    fn spread_256(word: u64) -> __m256i {
        let byte = LOW_BITS as i64;
        unsafe {
            let copies = _mm256_shuffle_epi8(
                _mm256_set1_epi32(word as i32),
                _mm256_setr_epi64x(0, byte, 2 * byte, 3 * byte),
            );
            _mm256_min_epu8(_mm256_and_si256(copies, splat_256(RISING_BITS)), splat_256(LOW_BITS))
        }
    }

    #[inline(always)]
    fn splat_512(word: u64) -> __m512i {
        unsafe { _mm512_set1_epi64(word as i64) }
    }

    #[inline(always)]
    fn any_512([all]: [__m512i; 1]) -> bool {
        unsafe { _mm512_test_epi64_mask(all, all) != 0 }
    }

    vector!(Avx2: [__m256i; 2], splat splat_256, any any_256,
        {
            #[inline(always)]
            fn nth_bit(word: u64, skipped: u32) -> u32 {
                deposited_bit(word, skipped)
            }

            #[inline(always)]
            fn spread(word: u64) -> [u8; 64] {
                unsafe { std::mem::transmute([spread_256(word), spread_256(word >> 32)]) }
            }
        },
        BitAnd bitand Avx2 _mm256_and_si256, BitOr bitor Avx2 _mm256_or_si256, BitXor bitxor Avx2 _mm256_xor_si256,
        Add add Avx2 _mm256_add_epi64, Shl shl u32 _mm256_sllv_epi64, Shr shr u32 _mm256_srlv_epi64);

    vector!(Avx512: [__m512i; 1], splat splat_512, any any_512,
        {
            #[inline(always)]
            fn nth_bit(word: u64, skipped: u32) -> u32 {
                deposited_bit(word, skipped)
            }

            #[inline(always)]
            fn spread(word: u64) -> [u8; 64] {
                unsafe { std::mem::transmute(_mm512_maskz_set1_epi8(word, 1)) }
            }

            // Left to itself, the compiler spends two instructions on each of these.
            #[inline(always)]
            fn majority(self, b: Self, c: Self) -> Self {
                Self([unsafe { _mm512_ternarylogic_epi64::<0xe8>(self.0[0], b.0[0], c.0[0]) }])
            }

            #[inline(always)]
            fn select(self, then: Self, otherwise: Self) -> Self {
                Self([unsafe { _mm512_ternarylogic_epi64::<0xca>(self.0[0], then.0[0], otherwise.0[0]) }])
            }
        },
        BitAnd bitand Avx512 _mm512_and_si512, BitOr bitor Avx512 _mm512_or_si512, BitXor bitxor Avx512 _mm512_xor_si512,
        Add add Avx512 _mm512_add_epi64, Shl shl u32 _mm512_sllv_epi64, Shr shr u32 _mm512_srlv_epi64);

    #[target_feature(enable = "avx2,popcnt,bmi1,bmi2")]
    pub fn run_avx2(task: impl Task) {
        task.run::<Avx2>();
    }

    #[target_feature(enable = "avx512f,avx512vl,avx512bw,popcnt,bmi1,bmi2")]
    pub fn run_avx512(task: impl Task) {
        task.run::<Avx512>();
    }
}

#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
pub(super) mod arm {
    use std::arch::aarch64::*;

    use super::*;

    // SAFETY, for the intrinsics here: the whole program is compiled for NEON.
    #[inline(always)]
    fn splat(word: u64) -> uint64x2_t {
        unsafe { vdupq_n_u64(word) }
    }

    #[inline(always)]
    fn any([a, b, c, d]: [uint64x2_t; 4]) -> bool {
        unsafe { vmaxvq_u32(vreinterpretq_u32_u64(vorrq_u64(vorrq_u64(a, b), vorrq_u64(c, d)))) != 0 }
    }

    #[inline(always)]
    fn shift_left(words: uint64x2_t, bits: uint64x2_t) -> uint64x2_t {
        unsafe { vshlq_u64(words, vreinterpretq_s64_u64(bits)) }
    }

    #[inline(always)]
    fn shift_right(words: uint64x2_t, bits: uint64x2_t) -> uint64x2_t {
        unsafe { vshlq_u64(words, vnegq_s64(vreinterpretq_s64_u64(bits))) }
    }

    /// Bytes `first` and `first + 1` of the word.
    #[inline(always)]
    fn spread_128(word: u64, first: u8) -> uint8x16_t {
        unsafe {
            let places = vcombine_u8(vdup_n_u8(first), vdup_n_u8(first + 1));
            let copies = vqtbl1q_u8(vreinterpretq_u8_u64(splat(word)), places);
            vminq_u8(vandq_u8(copies, vreinterpretq_u8_u64(splat(RISING_BITS))), vdupq_n_u8(1))
        }
    }

    vector!(Neon: [uint64x2_t; 4], splat splat, any any,
        {
            #[inline(always)]
            fn spread(word: u64) -> [u8; 64] {
                let parts = [spread_128(word, 0), spread_128(word, 2), spread_128(word, 4), spread_128(word, 6)];
                unsafe { std::mem::transmute(parts) }
            }
        },
        BitAnd bitand Neon vandq_u64, BitOr bitor Neon vorrq_u64, BitXor bitxor Neon veorq_u64,
        Add add Neon vaddq_u64, Shl shl u32 shift_left, Shr shr u32 shift_right);
}
