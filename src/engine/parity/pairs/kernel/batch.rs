//! Streamed placements on their way down a tree.

use std::ops::Range;

use super::Target;
use super::tree::Step;
use crate::platform::Pages;
use crate::simd::{Isa, MAX_LANES, Routine, Vector};

/// The most words that travel with a placement.
const MAX_WORDS: usize = 3;
/// The stack's length, in batches. Where a list would not fit, its filter is left out.
const STACK: usize = 3;
/// What may be read past the end of the placements at a leaf.
pub const SLACK: usize = 2 * MAX_LANES;

/// A stack of ever shorter lists of placements, with an array for each of their words. Bit d of
/// the first word tells whether a placement uses diagonal d, for each d that the tree splits on.
/// All else in the words is the kernel's own.
#[derive(Default)]
pub struct Batch {
    arrays: [Pages<u32>; MAX_WORDS],
    words: usize,
    /// The length of the arrays that is in use.
    room: usize,
    length: usize,
}

/// A leaf's blocks, and the streamed placements that reach it.
pub struct Reached<'a> {
    pub blocks: Range<usize>,
    /// The diagonals that no placement here uses.
    pub avoided: u32,
    /// The number of placements: at least one. They keep their order.
    pub length: usize,
    /// Their words, and then [`SLACK`] words of no meaning. Arrays that are not in use are empty.
    pub words: [&'a [u32]; MAX_WORDS],
}

impl Batch {
    pub fn bytes(words: usize, capacity: usize) -> u64 {
        (words * (STACK * capacity + 2 * SLACK) * size_of::<u32>()) as u64
    }

    pub fn open(&mut self, words: usize, capacity: usize) {
        (self.words, self.room, self.length) = (words, STACK * capacity + 2 * SLACK, 0);
        self.arrays[..words].iter_mut().for_each(|array| array.make_room(self.room));
    }

    /// Adds `count` placements, and gives each array's place for their words.
    #[inline]
    pub fn extend<const WORDS: usize>(&mut self, count: usize) -> [&mut [u32]; WORDS] {
        let places = self.length..self.length + count;
        assert!(WORDS == self.words && places.end + SLACK <= self.room);
        self.length = places.end;
        let arrays = self.arrays.first_chunk_mut().expect("the words were counted above");
        arrays.each_mut().map(|array| &mut array[places.clone()])
    }

    /// Walks a tree and empties the batch.
    pub fn walk(&mut self, tree: &[Step], target: &Target, mut visit: impl FnMut(Reached)) {
        let (mut list, mut avoided, mut outer) =
            (0..std::mem::take(&mut self.length), 0, Vec::new());
        for step in tree.iter().take_while(|_| !target.stop.is_set()) {
            match *step {
                Step::Enter(diagonal) => {
                    outer.push((list.clone(), avoided));
                    if !list.is_empty() && list.end + list.len() + 2 * SLACK <= self.room {
                        list = target.backend.run(Filter { batch: self, list, diagonal });
                        avoided |= 1 << diagonal;
                    }
                }
                Step::Leave(ref blocks) => {
                    if !list.is_empty() && !blocks.is_empty() {
                        let places = list.start..list.end + SLACK;
                        visit(Reached {
                            blocks: blocks.start as usize..blocks.end as usize,
                            avoided,
                            length: list.len(),
                            words: std::array::from_fn(|word| {
                                if word < self.words {
                                    &self.arrays[word][places.clone()]
                                } else {
                                    &[]
                                }
                            }),
                        });
                    }
                    // The root is left last, and was never entered.
                    match outer.pop() {
                        Some(parent) => (list, avoided) = parent,
                        None => assert!(
                            std::ptr::eq(step, &tree[tree.len() - 1]),
                            "a tree goes on past its root"
                        ),
                    }
                }
            }
        }
    }
}

/// Copies those of a list that avoid a diagonal to after it.
struct Filter<'a> {
    batch: &'a mut Batch,
    list: Range<usize>,
    diagonal: u8,
}

impl Routine for Filter<'_> {
    type Output = Range<usize>;

    #[inline(always)]
    fn run<I: Isa>(self) -> Range<usize> {
        match self.batch.words {
            2 => self.filter::<I::Vector, 2>(),
            _ => self.filter::<I::Vector, MAX_WORDS>(),
        }
    }
}

impl Filter<'_> {
    #[inline(always)]
    fn filter<V: Vector, const WORDS: usize>(self) -> Range<usize> {
        let Range { start, end } = self.list;
        // Lists start on a cache line, so that no load is split between two.
        let first = end.next_multiple_of(MAX_LANES);
        let room = ..first + self.list.len() + MAX_LANES;
        // The last vector reaches past the end. Those lanes are made to use every diagonal.
        self.batch.arrays[0][end..first].fill(!0);
        let arrays: [*mut u32; WORDS] =
            std::array::from_fn(|word| self.batch.arrays[word][room].as_mut_ptr());
        let diagonal = V::splat(1 << self.diagonal);
        let (mut next, mut kept) = (start, first);
        while next < end {
            // SAFETY: `room` holds the list in whole vectors, a copy of it and one more vector.
            unsafe {
                let mut words = [diagonal; WORDS];
                for (word, array) in words.iter_mut().zip(arrays) {
                    *word = V::load(array.add(next));
                }
                let chosen = diagonal.without(words[0]).nonzero_u32();
                let packing = V::packing(chosen);
                for (word, array) in words.into_iter().zip(arrays) {
                    word.store_packed(packing, array.add(kept));
                }
                kept += chosen.count_ones() as usize;
            }
            next += V::LANES;
        }
        first..kept
    }
}
