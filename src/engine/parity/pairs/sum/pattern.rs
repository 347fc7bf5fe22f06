//! The patterns that two necklaces make of a board's lines, and what is left of one when it slides.

use super::Pattern;
use crate::engine::parity::words::Words;

impl Words {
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
        *odd = self.rotated(*odd, 1);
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
    use crate::engine::parity::words::lines_of;

    #[test]
    fn sliding_keeps_the_distances_between_lines() {
        let lines = |Pattern { parity, words }: Pattern| {
            [lines_of(words[0], parity), lines_of(words[1], 1 - parity)]
        };
        for (parity, words) in
            (0..2 * 63 * 63).map(|n| (n as usize % 2, [1 + n / 2 % 63, 1 + n / 126]))
        {
            let before = lines(Pattern { parity, words });
            let first = (before[0] | before[1]).trailing_zeros();
            assert_eq!(lines(slide(parity, words)), before.map(|lines| lines >> first));
        }
    }
}
