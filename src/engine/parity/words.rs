//! Sets of a quarter's lines, as words: bit i is for line 2i or 2i + 1 of the board.
//!
//! A word's rotations are its *necklace*. With those of its reversal, they are its *orbit*. Each is
//! named by its least word.

use crate::board::{bits, low_bits};

pub const fn binomial(n: usize, k: usize) -> usize {
    match k {
        0 => 1,
        _ if k > n => 0,
        _ => binomial(n - 1, k - 1) * n / k,
    }
}

/// The words of this width with so many bits, in rising order.
#[inline(always)]
pub fn subsets(width: usize, ones: usize) -> impl Iterator<Item = u32> + Clone {
    // The lowest run of ones gives its top one to the next place, and the others go to the bottom.
    let next = |&word: &u32| {
        let carried = word + (word & word.wrapping_neg());
        (word != 0).then(|| carried | (word ^ carried) >> (word.trailing_zeros() + 2))
    };
    std::iter::successors(Some(low_bits(ones)), next).take_while(move |word| word >> width == 0)
}

/// The lines of one parity that a word names, as a set of all the lines.
pub fn lines_of(word: u32, parity: usize) -> u32 {
    bits(word).map(|bit| 1 << (2 * bit + parity)).sum()
}

/// The words of one width. Rotations need that to be from 1 to 16.
#[derive(Clone, Copy, Debug)]
pub struct Words {
    pub width: usize,
}

impl Words {
    pub fn complement(self, word: u32) -> u32 {
        word ^ low_bits(self.width)
    }

    pub fn reversed(self, word: u32) -> u32 {
        word.reverse_bits().unbounded_shr(32 - self.width as u32)
    }

    /// With each bit moved up by `turn`, which is at most the width.
    pub fn rotated(self, word: u32, turn: usize) -> u32 {
        (word << turn | word >> (self.width - turn)) & low_bits(self.width)
    }

    /// A word's different rotations, starting with itself.
    pub fn rotations(self, word: u32) -> impl Iterator<Item = u32> + Clone {
        let next = move |&last: &u32| Some(self.rotated(last, 1)).filter(|&next| next != word);
        std::iter::successors(Some(word), next)
    }

    /// The number of those.
    pub fn period(self, word: u32) -> usize {
        self.rotations(word).count()
    }

    pub fn necklace(self, word: u32) -> u32 {
        self.rotations(word).fold(word, u32::min)
    }

    /// The necklace that is read the other way round.
    pub fn reversed_necklace(self, word: u32) -> u32 {
        self.necklace(self.reversed(word))
    }

    /// Every necklace with this many bits set, in order.
    pub fn necklaces(self, ones: usize) -> impl Iterator<Item = u32> {
        subsets(self.width, ones).filter(move |&word| self.necklace(word) == word)
    }

    pub fn orbit(self, word: u32) -> u32 {
        self.necklace(word).min(self.reversed_necklace(word))
    }

    /// Whether no rotation of a word is its reversal.
    pub fn is_chiral(self, word: u32) -> bool {
        self.necklace(word) != self.reversed_necklace(word)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn necklaces_and_orbits_are_named_by_their_least_word() {
        let six = Words { width: 6 };
        assert_eq!(six.necklaces(2).collect::<Vec<_>>(), [3, 5, 9]);
        assert_eq!(six.necklaces(3).collect::<Vec<_>>(), [7, 11, 13, 21]);
        assert_eq!((six.reversed_necklace(11), six.period(9)), (13, 3));
        assert_eq!((six.orbit(26), six.is_chiral(26), six.is_chiral(21)), (11, true, false));
    }
}
