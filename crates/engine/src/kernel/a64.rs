//! Encodes the A64 instructions of 64-bit Arm that the two JIT compilers need. Each is one word.

/// The number of a general register, or of a vector register.
pub type Reg = u32;

pub const RETURN: u32 = 0xd65f_03c0;
/// An instruction's own field holds numbers below this.
pub const IMMEDIATE_LIMIT: usize = 1 << 12;
/// A plain branch reaches this many bytes.
pub const BRANCH_REACH: usize = 1 << 27;
const ZERO: Reg = 31;
const STACK: Reg = 31;
const LINK: Reg = 30;

#[derive(Clone, Copy)]
pub enum Condition {
    Equal = 0,
    NotEqual = 1,
    HigherOrSame = 2,
}

/// An operation on two registers.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Operation {
    Add = 0x8b00_0000,
    And = 0x8a00_0000,
    /// Also sets the flags.
    AndAndTest = 0xea00_0000,
    /// The first and not the second.
    AndNot = 0x8a20_0000,
    Or = 0xaa00_0000,
    VectorAnd = 0x4e20_1c00,
    VectorAndNot = 0x4e60_1c00,
    VectorOr = 0x4ea0_1c00,
    VectorXor = 0x6e20_1c00,
}

/// A load or a store, whose two highest bits are the size of a general one.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Access {
    LoadByte = 0x3840_0000,
    LoadSignedHalf = 0xb880_0000,
    Load = 0xf840_0000,
    Store = 0xf800_0000,
    LoadVector = 0x3cc0_0000,
    StoreVector = 0x3c80_0000,
}

pub fn operate(operation: Operation, to: Reg, first: Reg, second: Reg) -> u32 {
    operation as u32 | second << 16 | first << 5 | to
}

/// At `base` plus `index` times the size that is accessed. The index is below [`IMMEDIATE_LIMIT`].
pub fn access_at(access: Access, value: Reg, base: Reg, index: usize) -> u32 {
    access as u32 | 1 << 24 | (index as u32) << 10 | base << 5 | value
}

/// Likewise, with the index in a register.
pub fn access_by(access: Access, value: Reg, base: Reg, index: Reg) -> u32 {
    access as u32 | 0x0020_7800 | index << 16 | base << 5 | value
}

/// The number is below [`IMMEDIATE_LIMIT`], as in the next two.
pub fn add(to: Reg, from: Reg, number: usize) -> u32 {
    0x9100_0000 | (number as u32) << 10 | from << 5 | to
}

/// Adds `number` times [`IMMEDIATE_LIMIT`].
pub fn add_high(to: Reg, from: Reg, number: usize) -> u32 {
    add(to, from, number) | 1 << 22
}

/// Sets the flags.
pub fn subtract(to: Reg, from: Reg, number: usize) -> u32 {
    0xf100_0000 | (number as u32) << 10 | from << 5 | to
}

pub fn compare(first: Reg, second: Reg) -> u32 {
    0xeb00_0000 | second << 16 | first << 5 | ZERO
}

pub fn compare_with_zero(value: Reg) -> u32 {
    compare(value, ZERO)
}

pub fn select(condition: Condition, to: Reg, then: Reg, otherwise: Reg) -> u32 {
    0x9a80_0000 | otherwise << 16 | (condition as u32) << 12 | then << 5 | to
}

/// `count` bits from bit `first` on.
pub fn extract(to: Reg, from: Reg, first: u32, count: u32) -> u32 {
    0xd340_0000 | first << 16 | (first + count - 1) << 10 | from << 5 | to
}

/// Reverses the bits, and counts the leading zeros.
pub fn trailing_zeros(to: Reg, from: Reg) -> [u32; 2] {
    [0xdac0_0000 | from << 5 | to, 0xdac0_1000 | to << 5 | to]
}

/// Sixteen bits at a time, starting from all zeros or all ones, whichever leaves less to do.
pub fn constant(to: Reg, value: u64) -> impl Iterator<Item = u32> {
    const MOVE_INVERTED: u32 = 0x9280_0000;
    const MOVE: u32 = 0xd280_0000;
    const KEEP_AND_MOVE: u32 = 0xf280_0000;
    let quarter = move |place: u32| u32::from((value >> (16 * place)) as u16);
    let count = |bits: u32| (0..4).filter(|&place| quarter(place) == bits).count();
    let (opcode, background) = if count(0xffff) > count(0) { (MOVE_INVERTED, 0xffff) } else { (MOVE, 0) };
    let mut places = (0..4).filter(move |&place| quarter(place) != background);
    let first = places.next().unwrap_or(0);
    let others = places.map(move |place| KEEP_AND_MOVE | place << 21 | quarter(place) << 5 | to);
    std::iter::once(opcode | first << 21 | (quarter(first) ^ background) << 5 | to).chain(others)
}

/// Distances are in instructions, from the one that has them.
pub fn branch(distance: isize) -> u32 {
    0x1400_0000 | distance as u32 & 0x03ff_ffff
}

/// It reaches a megabyte, as does the next.
pub fn branch_if(condition: Condition, distance: isize) -> u32 {
    0x5400_0000 | (distance as u32 & 0x7_ffff) << 5 | condition as u32
}

pub fn address(to: Reg, distance: isize) -> u32 {
    0x1000_0000 | (distance as u32 & 0x7_ffff) << 5 | to
}

pub fn call(target: Reg) -> u32 {
    0xd63f_0000 | target << 5
}

/// Pushes a register and the return address.
pub fn push_with_link(value: Reg) -> u32 {
    0xa9bf_0000 | LINK << 10 | STACK << 5 | value
}

pub fn pop_with_link(value: Reg) -> u32 {
    0xa8c1_0000 | LINK << 10 | STACK << 5 | value
}

pub fn to_bytes(code: &[u32]) -> Vec<u8> {
    code.iter().flat_map(|instruction| instruction.to_le_bytes()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The words are those of the GNU assembler, so this guards the encodings where no Arm code can run.
    #[test]
    fn instructions_are_encoded_as_an_assembler_has_them() {
        let cases: [(&str, Vec<u32>, &[u32]); 17] = [
            ("bic v1.16b, v2.16b, v31.16b", vec![operate(Operation::VectorAndNot, 1, 2, 31)], &[0x4e7f_1c41]),
            ("ands x8, x8, x5", vec![operate(Operation::AndAndTest, 8, 8, 5)], &[0xea05_0108]),
            ("ldr q3, [x4, 65520]", vec![access_at(Access::LoadVector, 3, 4, 4095)], &[0x3dff_fc83]),
            ("str x4, [x0, 24]", vec![access_at(Access::Store, 4, 0, 3)], &[0xf900_0c04]),
            ("ldrsw x5, [x6, x5, lsl 2]", vec![access_by(Access::LoadSignedHalf, 5, 6, 5)], &[0xb8a5_78c5]),
            ("ldrb w5, [x0, x7, lsl 0]", vec![access_by(Access::LoadByte, 5, 0, 7)], &[0x3867_7805]),
            ("add x4, x1, 32, lsl 12", vec![add_high(4, 1, 32)], &[0x9140_8024]),
            ("subs x3, x3, 1", vec![subtract(3, 3, 1)], &[0xf100_0463]),
            ("csel x4, x4, x6, ne", vec![select(Condition::NotEqual, 4, 4, 6)], &[0x9a86_1084]),
            ("ubfx x5, x5, 2, 5", vec![extract(5, 5, 2, 5)], &[0xd342_18a5]),
            ("rbit x5, x8; clz x5, x5", trailing_zeros(5, 8).to_vec(), &[0xdac0_0105, 0xdac0_10a5]),
            (
                "movz x6, 7, lsl 16; movk x6, 1, lsl 48",
                constant(6, 0x1_0000_0007_0000).collect(),
                &[0xd2a0_00e6, 0xf2e0_0026],
            ),
            ("movn x6, 1", constant(6, !1).collect(), &[0x9280_0026]),
            ("b .-8", vec![branch(-2)], &[0x17ff_fffe]),
            ("b.hs .+20", vec![branch_if(Condition::HigherOrSame, 5)], &[0x5400_00a2]),
            ("adr x6, .+28; blr x6", vec![address(6, 7), call(6)], &[0x1000_00e6, 0xd63f_00c0]),
            (
                "stp x8, x30, [sp, -16]!; ldp x8, x30, [sp], 16",
                vec![push_with_link(8), pop_with_link(8)],
                &[0xa9bf_7be8, 0xa8c1_7be8],
            ),
        ];
        for (text, found, expected) in cases {
            assert_eq!(found, expected, "{text}");
        }
    }
}
