//! Words of a few bits, and the symmetries that take one to another. A word may be reversed and
//! rotated. All its images are its *orbit*.

use crate::board::low_bits;

#[derive(Clone, Copy)]
pub struct Symmetry {
    pub width: usize,
}

impl Symmetry {
    pub fn complement(self, word: u32) -> u32 {
        word ^ low_bits(self.width)
    }

    /// A word that may be reversed, and then has each bit moved up by `turn`.
    pub fn image(self, word: u32, is_reversed: bool, turn: usize) -> u32 {
        let word = if is_reversed { word.reverse_bits() >> (32 - self.width) } else { word };
        (word << turn | word >> (self.width - turn)) & low_bits(self.width)
    }

    fn least_rotation(self, word: u32, is_reversed: bool) -> u32 {
        (0..self.width).map(|turn| self.image(word, is_reversed, turn)).fold(u32::MAX, u32::min)
    }

    /// The least word of an orbit.
    pub fn name(self, word: u32) -> u32 {
        self.least_rotation(word, false).min(self.least_rotation(word, true))
    }

    /// Whether no rotation of a word is its reversal.
    pub fn is_chiral(self, word: u32) -> bool {
        self.least_rotation(word, false) != self.least_rotation(word, true)
    }

    /// The number of a word's different rotations.
    pub fn period(self, word: u32) -> usize {
        (1..self.width).find(|&turn| self.image(word, false, turn) == word).unwrap_or(self.width)
    }
}
