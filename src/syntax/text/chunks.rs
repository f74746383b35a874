//! Looks at many bytes of a text at once.

/// `visit` gets the offset of each chunk. The last is filled up with zeros, and may have nothing else.
#[inline(always)]
pub(super) fn for_each_chunk(text: &[u8], mut visit: impl FnMut(usize, &[u8; 64])) {
    let (chunks, rest) = text.as_chunks::<64>();
    let last = std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0));
    for (number, chunk) in chunks.iter().chain([&last]).enumerate() {
        visit(number * 64, chunk);
    }
}

/// One bit for each byte that `test` takes.
#[inline(always)]
pub(super) fn bits(chunk: &[u8; 64], test: impl Fn(u8) -> bool) -> u64 {
    let mut flags = [0; 64];
    flags.iter_mut().zip(chunk).for_each(|(flag, &byte)| *flag = u8::from(test(byte)));
    let gather =
        |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |bits, eight| bits << 8 | gather(eight))
}

/// How many of the first 16 bytes in a row `test` takes, without a branch for each. 0 if the text is shorter.
#[inline(always)]
pub fn leading(text: &[u8], test: impl Fn(u8) -> bool) -> usize {
    let Some(chunk) = text.first_chunk::<16>() else { return 0 };
    let refused = chunk.map(|byte| if test(byte) { 0 } else { u8::MAX });
    u128::from_le_bytes(refused).trailing_zeros() as usize / 8
}
