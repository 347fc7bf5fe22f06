//! The lane operations that count set bits, and that pick 64-bit words out of a list.

use super::{Picking, Vector};

/// The vectors that are totalled together, and the words that are compressed together.
pub(crate) const EIGHT: usize = 8;

pub(crate) trait Counting: Vector {
    /// Its quickest way to pick from a parcel.
    type Picker: Picking;

    /// The low bits of each byte that [`Counting::count_ones`] takes: 4 or 8.
    const BITS_IN_A_BYTE: usize;
    /// Whether a short loop of its operations gains by being compiled for each length.
    const IS_UNROLLED: bool = true;

    /// The set bits, as partial counts in lanes of any width. The other bits of each byte must be
    /// clear. Results may be added by `wrapping_add`, up to 255 / `BITS_IN_A_BYTE` of them.
    fn count_ones(self) -> Self;

    /// Adds up the partial counts of each of eight vectors.
    fn totals(counts: &[Self; EIGHT]) -> [u32; EIGHT];

    /// Puts the words that have none of `bits` side by side, with those bits added. Gives their
    /// number. What follows them is unspecified.
    ///
    /// # Safety
    /// `to` must be valid for writing eight words.
    #[inline(always)]
    unsafe fn compress_disjoint(words: &[u64; EIGHT], bits: u64, to: *mut u64) -> usize {
        let mut kept = 0;
        for word in words {
            // SAFETY: fewer than eight have been kept.
            unsafe { to.add(kept).write(word | bits) };
            kept += usize::from(word & bits == 0);
        }
        kept
    }
}
