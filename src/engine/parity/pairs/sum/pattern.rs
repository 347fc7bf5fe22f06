//! Words of a few bits, their rotations, and what is left of a line pattern when it slides.

use super::Pattern;
use crate::board::low_bits;

/// The words of one width, from 1 to 16.
#[derive(Clone, Copy, Debug)]
pub struct Words {
    pub width: usize,
}

impl Words {
    /// A word's distinct rotations, starting with itself.
    pub fn rotations(self, word: u32) -> impl Iterator<Item = u32> + Clone {
        let next = move |&last: &u32| {
            Some((last << 1 | last >> (self.width - 1)) & low_bits(self.width))
                .filter(|&next| next != word)
        };
        std::iter::successors(Some(word), next)
    }

    /// The name of a word's necklace: its least rotation.
    pub fn least(self, word: u32) -> u32 {
        self.rotations(word).fold(word, u32::min)
    }

    pub fn complement(self, word: u32) -> u32 {
        word ^ low_bits(self.width)
    }

    /// The necklace that is read the other way round.
    pub fn reversed(self, necklace: u32) -> u32 {
        self.least(necklace.reverse_bits() >> (32 - self.width))
    }

    /// Every necklace with this many bits set, in order.
    pub fn necklaces(self, ones: usize) -> impl Iterator<Item = u32> {
        (0..1 << self.width).filter(move |&word: &u32| {
            word.count_ones() as usize == ones && self.least(word) == word
        })
    }

    /// Every way to lay a rotation of one necklace on the lines of one parity, and a rotation of
    /// another on the rest.
    pub fn patterns(self, necklaces: [u32; 2]) -> impl Iterator<Item = Pattern> {
        let pairs = self
            .rotations(necklaces[0])
            .flat_map(move |first| self.rotations(necklaces[1]).map(move |second| [first, second]));
        pairs.flat_map(|words| [0, 1].map(|parity| Pattern { parity, words }))
    }

    /// The most [`Words::patterns`] that two necklaces have.
    pub fn most_patterns(self) -> usize {
        2 * self.width * self.width
    }

    /// A pattern's own lines and the other lines, each slid until it holds line 0.
    #[inline]
    pub fn shapes(self, Pattern { parity, words }: Pattern) -> [Pattern; 2] {
        [slide(parity, words), slide(parity, words.map(|word| self.complement(word)))]
    }

    /// The pattern with its last line moved to the front.
    pub fn turned(self, Pattern { parity, mut words }: Pattern) -> Pattern {
        let odd = &mut words[1 - parity];
        *odd = self.rotations(*odd).nth(1).unwrap_or(*odd);
        Pattern { parity: 1 - parity, words }
    }
}

/// Neither word may be zero.
fn slide(parity: usize, words: [u32; 2]) -> Pattern {
    let parities = [parity as u32, 1 - parity as u32];
    let first_line = (2 * words[0].trailing_zeros() + parities[0])
        .min(2 * words[1].trailing_zeros() + parities[1]);
    Pattern {
        parity: parity ^ (first_line as usize % 2),
        // Line 2i + p goes to line 2i + p − first, which is bit i + ⌊(p − first) / 2⌋ of its word.
        words: [0, 1].map(|word| words[word] >> ((first_line + 1 - parities[word]) / 2)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sliding_keeps_the_distances_between_lines() {
        let lines = |Pattern { parity, words }: Pattern| {
            let spread =
                |word: u32| (0..16).fold(0u32, |lines, bit| lines | (word >> bit & 1) << (2 * bit));
            [spread(words[0]) << parity, spread(words[1]) << (1 - parity)]
        };
        for (parity, words) in
            (0..2 * 63 * 63).map(|n| (n as usize % 2, [1 + n / 2 % 63, 1 + n / 126]))
        {
            let before = lines(Pattern { parity, words });
            let first = (before[0] | before[1]).trailing_zeros();
            assert_eq!(lines(slide(parity, words)), before.map(|lines| lines >> first));
        }
    }

    #[test]
    fn necklaces_are_named_by_their_least_rotation() {
        let six = Words { width: 6 };
        assert_eq!(six.necklaces(2).collect::<Vec<_>>(), [3, 5, 9]);
        assert_eq!(six.necklaces(3).collect::<Vec<_>>(), [7, 11, 13, 21]);
        assert_eq!((six.reversed(11), six.rotations(9).count()), (13, 3));
    }
}
