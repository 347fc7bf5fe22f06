//! The lane operations that count set bits, and that pick 64-bit words out of a list.

use super::Vector;

/// The vectors that are totalled together, and the words that are compressed together.
pub(crate) const EIGHT: usize = 8;
/// The words that are looked at together: one for each bit of a lane.
pub(crate) const PARCEL: usize = 32;

pub(crate) trait Counting: Vector {
    /// The low bits of each byte that [`Counting::count_ones`] takes: 4 or 8.
    const BITS_IN_A_BYTE: usize;
    /// Whether it packs chosen words in one quick step.
    const HAS_COMPRESS: bool = false;
    /// Bit 8i + j of [`Counting::disjoint`] is for word `WORD_OF_BYTE[i] + WORD_OF_BIT[j]`.
    const WORD_OF_BYTE: [u16; PARCEL / 8] = [0, 8, 16, 24];
    const WORD_OF_BIT: [u16; 8] = [0, 1, 2, 3, 4, 5, 6, 7];
    /// Whether a short loop of its operations gains by being compiled for each length.
    const IS_UNROLLED: bool = true;

    /// The set bits, as partial counts in lanes of any width. The other bits of each byte must be
    /// clear. Results may be added by `wrapping_add`, up to 255 / `BITS_IN_A_BYTE` of them.
    fn count_ones(self) -> Self;

    /// Adds up the partial counts of each of eight vectors.
    fn totals(counts: &[Self; EIGHT]) -> [u32; EIGHT];

    /// A bit for each word that has none of `bits`.
    #[inline(always)]
    fn disjoint(words: &[u64; PARCEL], bits: u64) -> u32 {
        (0..PARCEL).fold(0, |chosen, place| chosen | u32::from(words[place] & bits == 0) << place)
    }

    /// Puts the words that have none of `bits` side by side, with those bits added. Gives their
    /// number. What follows them is unspecified.
    #[inline(always)]
    fn compress_disjoint(words: &[u64; EIGHT], bits: u64, to: &mut [u64; EIGHT]) -> usize {
        let mut kept = 0;
        for word in words {
            to[kept % EIGHT] = word | bits;
            kept += usize::from(word & bits == 0);
        }
        kept
    }
}
