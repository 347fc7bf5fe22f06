//! Bit-slices placements: from a word for each placement, to a vector for each diagonal.
//!
//! The placements of one *step* fill a vector, with a bit each. Their order in it does not matter, as
//! long as it is the same for every diagonal.

use crate::simd::{Counting, EIGHT};

/// The placements in a step.
pub const fn step<V: Counting>() -> usize {
    V::BYTES * V::BITS_IN_A_BYTE
}

/// For each diagonal, the placements of one step that use it. If only four bits of a byte count, the
/// other four hold anything.
#[inline(always)]
pub fn slice<V: Counting>(placements: &[u64], used: &mut [V; 64]) {
    assert!(placements.len() == step::<V>());
    // First each byte of the words gets vectors of its own: one from each eight that are loaded.
    for (group, words) in placements.chunks_exact(V::BYTES).enumerate() {
        let mut vectors = [V::splat(0); EIGHT];
        for (vector, words) in vectors.iter_mut().zip(words.chunks_exact(V::BYTES / 8)) {
            // SAFETY: the chunk is as long as a vector.
            *vector = unsafe { V::load(words.as_ptr()) };
        }
        let by_byte = zip_halves(zip_halves(zip_halves(zip_halves(vectors))));
        for (byte, vector) in by_byte.into_iter().enumerate() {
            used[EIGHT * byte + group] = vector;
        }
    }
    // Then the bits of each byte change places with the numbers of those vectors.
    for vectors in used.as_chunks_mut::<EIGHT>().0 {
        let [a, b, c, d] = transpose_nibbles([vectors[0], vectors[1], vectors[2], vectors[3]]);
        *vectors = if V::BITS_IN_A_BYTE == 4 {
            [a, b, c, d, a.shr(4), b.shr(4), c.shr(4), d.shr(4)]
        } else {
            let [e, f, g, h] = transpose_nibbles([vectors[4], vectors[5], vectors[6], vectors[7]]);
            let (a, e) = a.interleave(e, 4, 0x0f0f_0f0f);
            let (b, f) = b.interleave(f, 4, 0x0f0f_0f0f);
            let (c, g) = c.interleave(g, 4, 0x0f0f_0f0f);
            let (d, h) = d.interleave(h, 4, 0x0f0f_0f0f);
            [a, b, c, d, e, f, g, h]
        };
    }
}

/// Four of these take each byte of a word to the vector of its number.
#[inline(always)]
fn zip_halves<V: Counting>(vectors: [V; EIGHT]) -> [V; EIGHT] {
    let [a, b] = vectors[0].zip_u8(vectors[4]);
    let [c, d] = vectors[1].zip_u8(vectors[5]);
    let [e, f] = vectors[2].zip_u8(vectors[6]);
    let [g, h] = vectors[3].zip_u8(vectors[7]);
    [a, b, c, d, e, f, g, h]
}

/// Bit i of each nibble of vector j becomes bit j of that nibble of vector i.
#[inline(always)]
fn transpose_nibbles<V: Counting>([a, b, c, d]: [V; 4]) -> [V; 4] {
    let (a, b) = a.interleave(b, 1, 0x5555_5555);
    let (c, d) = c.interleave(d, 1, 0x5555_5555);
    let (a, c) = a.interleave(c, 2, 0x3333_3333);
    let (b, d) = b.interleave(d, 2, 0x3333_3333);
    [a, b, c, d]
}
