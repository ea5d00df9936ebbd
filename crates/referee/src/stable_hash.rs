//! A hash for what is stored, which no release of Rust can change.

/// FNV-1a, in 64 bits.
pub fn stable_hash(bytes: impl Iterator<Item = u8>) -> u64 {
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_fnv_1a() {
        assert_eq!(stable_hash("foobar".bytes()), 0x8594_4171_f739_67e8);
    }
}
