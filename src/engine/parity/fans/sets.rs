//! Numbers the sets of one size, so that arrays can be indexed by them.

use std::sync::LazyLock;

use crate::engine::parity::quarter::MAX_SIDE;
use crate::engine::parity::words::binomial;

/// Each word's place among the words with as many bits, in rising order.
static RANKS: LazyLock<Box<[u16; 1 << MAX_SIDE]>> = LazyLock::new(|| {
    let mut ranks = vec![0; 1 << MAX_SIDE];
    let mut seen = [0; MAX_SIDE + 1];
    for (word, rank) in ranks.iter_mut().enumerate() {
        let others = &mut seen[word.count_ones() as usize];
        *rank = *others;
        *others += 1;
    }
    ranks.try_into().expect("there is a rank for each word")
});

/// The sets of `size` among some positions that fit into a window of `width`, wherever it starts.
#[derive(Clone, Copy)]
pub struct Sets {
    pub width: usize,
    pub positions: usize,
    pub size: usize,
    /// The sets of the first window, and those that each later one adds.
    in_first: usize,
    in_later: usize,
    ranks: &'static [u16; 1 << MAX_SIDE],
}

impl Sets {
    pub fn new(width: usize, positions: usize, size: usize) -> Sets {
        assert!(width <= MAX_SIDE && (width..32).contains(&positions));
        let in_later = if size == 0 || width == 0 { 0 } else { binomial(width - 1, size - 1) };
        Sets { width, positions, size, in_first: binomial(width, size), in_later, ranks: &RANKS }
    }

    pub fn len(self) -> usize {
        self.in_first + self.in_later * (self.positions - self.width)
    }

    /// The set must fit a window. Sets are numbered in rising order.
    #[inline(always)]
    pub fn index(self, set: u32) -> usize {
        let first_window = (u32::BITS - set.leading_zeros()).saturating_sub(self.width as u32);
        usize::from(self.ranks[usize::from((set >> first_window) as u16)])
            + self.in_later * first_window as usize
    }

    /// The positions with which a set that fits a window would still fit one.
    #[inline(always)]
    pub fn room_beside(self, set: u32) -> u32 {
        let end = (set.trailing_zeros() as usize + self.width).min(self.positions);
        let start = (u32::BITS - set.leading_zeros()).saturating_sub(self.width as u32);
        ((1 << end) - 1) >> start << start & !set
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::parity::words::subsets;

    #[test]
    fn each_set_that_fits_a_window_has_its_own_index() {
        for (width, positions) in [(1, 3), (5, 5), (5, 9), (16, 18)] {
            for size in 0..=width.min(6) {
                let sets = Sets::new(width, positions, size);
                let fits = |&set: &u32| set == 0 || set >> set.trailing_zeros() >> width == 0;
                let expected: Vec<u32> = subsets(positions, size).filter(fits).collect();
                assert!(expected.iter().map(|&set| sets.index(set)).eq(0..sets.len()));
                for set in expected {
                    let room = (0..positions)
                        .map(|place| 1 << place)
                        .filter(|&bit| set & bit == 0 && fits(&(set | bit)));
                    assert_eq!(sets.room_beside(set), room.sum::<u32>());
                }
            }
        }
    }
}
