//! Picks from the same 64-bit words many times, each time by another flag.

use super::{Counting, EIGHT};

/// The words that are looked at together: one for each bit of a lane.
pub(crate) const PARCEL: usize = 32;

pub(crate) trait Picking {
    /// Some words, made ready to be picked from.
    type Spread;

    /// Each word gets 32 *flags*: the OR of its halves, each rotated right by its own amount.
    fn spread(words: &[u64; PARCEL], rotations: [u32; 2]) -> Self::Spread;

    /// Puts the words that lack a flag side by side, in any order, with `bits` added. Those must be
    /// the two bits that make the flag. Gives their number. What follows them is unspecified.
    ///
    /// # Safety
    /// `to` must be valid for writing a whole parcel.
    unsafe fn pick(spread: &Self::Spread, flag: usize, bits: u64, to: *mut u64) -> usize;
}

/// Needs no flags, since it tests the words themselves.
pub(crate) struct ByEights<V>(V);

impl<V: Counting> Picking for ByEights<V> {
    type Spread = [u64; PARCEL];

    #[inline(always)]
    fn spread(words: &[u64; PARCEL], _: [u32; 2]) -> [u64; PARCEL] {
        *words
    }

    #[inline(always)]
    unsafe fn pick(words: &[u64; PARCEL], _: usize, bits: u64, to: *mut u64) -> usize {
        let mut kept = 0;
        for eight in words.as_chunks::<EIGHT>().0 {
            // SAFETY: no more are kept than have been read, so there is room for these eight.
            kept += unsafe { V::compress_disjoint(eight, bits, to.add(kept)) };
        }
        kept
    }
}
