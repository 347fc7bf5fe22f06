//! The lane operations of a CPU that counts the set bits of sixteen lanes in one step, and that
//! moves any byte of a vector to any place.
//!
//! AVX-512 has these only from Ice Lake and Zen 4 on. They have a dispatch of their own, so that only
//! the routines that use them need such a CPU.

use super::{EIGHT, Line, MAX_LANES, PARCEL, Picking, Vector};

/// As a [`Routine`](super::Routine), with the same rules.
pub(crate) trait PopcountRoutine {
    type Output;
    fn run<V: Popcount>(self) -> Self::Output;
}

/// The lane in which [`Popcount::transpose`] puts a bit of its words' halves. Lanes are numbered through
/// two vectors.
pub(crate) const fn lane_of_bit(bit: usize) -> u32 {
    (bit / 4 % 2 * 16 + bit / 8 * 4 + bit % 4) as u32
}

/// A vector of [`MAX_LANES`] lanes, which is a [`Line`].
pub(crate) trait Popcount: Vector {
    /// The quickest way to pick from a parcel on such a CPU.
    type Picker: Picking;

    #[inline(always)]
    fn read(line: &Line) -> Self {
        const { assert!(Self::BYTES == size_of::<Line>()) };
        // SAFETY: the line is as long as the vector.
        unsafe { Self::load(line) }
    }

    #[inline(always)]
    fn write(self, line: &mut Line) {
        const { assert!(Self::BYTES == size_of::<Line>()) };
        // SAFETY: the line is as long as the vector.
        unsafe { self.store(line) }
    }

    /// The set bits of each lane.
    fn count_ones_u32(self) -> Self;

    /// Gives two vectors for the words' low halves, and two for the high. The [lane](lane_of_bit) of a
    /// bit says which words have it: word i has bit i of the lane.
    fn transpose(words: &[u64; PARCEL]) -> [[Self; 2]; 2];

    /// Each lane is a number below 32, and takes that lane of the table.
    fn look_up(self, table: [Self; 2]) -> Self;

    /// Each lane is a number below 16, and takes that lane of the table.
    fn look_up_in_one(self, table: Self) -> Self;

    /// Adds each lane that has its bit in `chosen` to its sum.
    fn add_to(self, chosen: u16, sums: &mut [u32; MAX_LANES]);

    /// Likewise, but lanes i and i + 8 go to the same sum, and have the same bit.
    fn add_halves_to(self, chosen: u8, sums: &mut [u32; EIGHT]);
}
