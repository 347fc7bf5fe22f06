//! Lists a held cell by halves. For each way to share its columns between its first rows and its
//! last, every placement of one half is set against the whole list of the other, a vector at a time.

use super::queue::NoRoom;
use super::{Fill, Place, attacks, diagonals};
use crate::board::bits;
use crate::engine::parity::words::subsets;
use crate::simd::{Backend, Counting, EIGHT, Isa, Routine};

/// The held placements are independent, so they may be taken in parts. About so many are listed at once.
pub const MOST_LISTED: usize = 1 << 17;

#[derive(Default)]
pub struct HeldCell {
    halves: [Vec<u64>; 2],
    placements: Vec<u64>,
}

impl HeldCell {
    /// Gives `take` the diagonals of every placement, at most `longest` at a time.
    pub fn in_parts(
        &mut self,
        fill: &Fill,
        backend: Backend,
        longest: usize,
        take: &mut dyn FnMut(&[u64]) -> Result<(), NoRoom>,
    ) -> Result<(), NoRoom> {
        let HeldCell { halves: [upper, lower], placements } = self;
        let (upper_rows, lower_rows) = fill.held_rows.split_at(fill.held_rows.len().div_ceil(2));
        let first = *fill.held_columns.iter().min().expect("a quarter has a queen");
        let columns = |chosen: u32| -> u32 {
            bits(chosen).map(|number| 1 << ((fill.held_columns[number] - first) / 2)).sum()
        };
        let all = columns((1 << fill.held_columns.len()) - 1);
        placements.clear();
        for upper_columns in subsets(fill.held_columns.len(), upper_rows.len()).map(columns) {
            upper.clear();
            list(upper_rows, first, upper_columns, 0, upper);
            lower.clear();
            list(lower_rows, first, all ^ upper_columns, 0, lower);
            // An upper half has a queen, so these attack it.
            lower.resize(lower.len().next_multiple_of(EIGHT), !0);
            backend.run(JoinHalves { upper, lower: lower.as_chunks().0, placements });
            if placements.len() >= MOST_LISTED {
                evenly(placements, longest).try_for_each(&mut *take)?;
                placements.clear();
            }
        }
        evenly(placements, longest).try_for_each(take)
    }
}

/// The fewest parts of at most `longest`, and all about as long.
fn evenly(placements: &[u64], longest: usize) -> impl Iterator<Item = &[u64]> {
    let parts = placements.len().div_ceil(longest).max(1);
    placements.chunks(placements.len().div_ceil(parts).max(1))
}

/// Adds the diagonals of each placement on these rows and the free columns. Bit i of `free` is for the
/// column `first` + 2i.
fn list(rows: &[Place], first: Place, free: u32, used: u64, found: &mut Vec<u64>) {
    let Some((&row, later)) = rows.split_first() else { return found.push(used) };
    // Each next column has the next diagonal, in both directions.
    let [rising, falling] = diagonals(row, first).map(|diagonal| diagonal as u32 % 32);
    let attacked = (used as u32).rotate_right(rising) | ((used >> 32) as u32).rotate_right(falling);
    for place in bits(free & !attacked) {
        let queen = attacks(row, first + 2 * place as Place);
        list(later, first, free ^ 1 << place, used | queen, found);
    }
}

/// Adds each pair of halves that share no diagonal.
struct JoinHalves<'a> {
    upper: &'a [u64],
    lower: &'a [[u64; EIGHT]],
    placements: &'a mut Vec<u64>,
}

impl Routine for JoinHalves<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let JoinHalves { upper, lower, placements } = self;
        for &half in upper {
            placements.reserve(lower.len() * EIGHT);
            let (to, mut length) = (placements.as_mut_ptr(), placements.len());
            for eight in lower {
                // SAFETY: no more are kept than have been read, so there is room for these eight.
                length += unsafe { I::Vector::compress_disjoint(eight, half, to.add(length)) };
            }
            // SAFETY: so many have been written.
            unsafe { placements.set_len(length) };
        }
    }
}
