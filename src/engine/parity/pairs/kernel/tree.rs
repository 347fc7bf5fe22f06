//! Groups held placements by the diagonals that they share, so that streamed ones can skip them.
//!
//! The placements are split again and again: take the diagonal that most held and most streamed
//! placements use, and move its users to a child. A streamed placement on that diagonal can skip
//! the child's whole subtree. Each doubling of a list saves about 30% of the tests.

use std::ops::Range;

use crate::engine::Stop;
use crate::simd::{Isa, Routine};

/// How often streamed placements use each of the 32 central diagonals, on any scale. A tree never
/// splits on one of worth 0.
pub type Worth = [u32; 32];

/// A tree is the steps of a walk over it.
#[derive(Clone, Debug)]
pub enum Step {
    /// Go on with only the streamed placements that avoid this diagonal.
    Enter(u8),
    /// Test them against these blocks, a *leaf*, and return to those before the matching `Enter`.
    Leave(Range<u32>),
}

/// Held placements that are being sorted into a tree.
pub trait Divisible {
    type Part;
    /// For each central diagonal, about how many of the part could move to a child, on any scale.
    fn movable(&self, part: &Self::Part) -> [u32; 32];
    /// Takes out whole blocks of placements that all use `diagonal`, if there are enough.
    fn divide(&mut self, part: &mut Self::Part, diagonal: usize) -> Option<Self::Part>;
    /// Stores a part that will not be divided further, and gives the numbers of its blocks.
    fn store(&mut self, part: Self::Part) -> Range<usize>;
}

/// Takes the best child out of a part. Gives the step into it, the child, and the worth below.
pub fn split<D: Divisible>(
    held: &mut D,
    part: &mut D::Part,
    mut worth: Worth,
) -> Option<(Step, D::Part, Worth)> {
    let gains = held.movable(part).into_iter().zip(worth).map(|(movable, worth)| movable * worth);
    let (diagonal, 1..) = gains.enumerate().max_by_key(|&(_, gain)| gain)? else { return None };
    let child = held.divide(part, diagonal)?;
    worth[diagonal] = 0;
    Some((Step::Enter(diagonal as u8), child, worth))
}

/// Adds the steps of a part's whole tree. It is shallower if `stop` is set meanwhile.
pub fn grow<D: Divisible>(
    held: &mut D,
    mut part: D::Part,
    worth: Worth,
    stop: &Stop,
    steps: &mut Vec<Step>,
) {
    while !stop.is_set() {
        let Some((enter, child, worth_below)) = split(held, &mut part, worth) else { break };
        steps.push(enter);
        grow(held, child, worth_below, stop, steps);
    }
    let blocks = held.store(part);
    steps.push(Step::Leave(blocks.start as u32..blocks.end as u32));
}

/// Counts how many of at most 255 placements use each of the 32 central diagonals.
pub struct Users<P>(pub P);

impl<P: Iterator<Item = u64>> Routine for Users<P> {
    type Output = [u8; 32];

    #[inline(always)]
    fn run<I: Isa>(self) -> [u8; 32] {
        // Byte b of entry k counts diagonal 8b + k.
        let mut counts = [0u32; 8];
        for diagonals in self.0 {
            for (k, count) in counts.iter_mut().enumerate() {
                *count = count.wrapping_add(diagonals as u32 >> k & 0x0101_0101);
            }
        }
        std::array::from_fn(|diagonal| (counts[diagonal % 8] >> (diagonal / 8 * 8)) as u8)
    }
}
