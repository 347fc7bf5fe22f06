//! Finds each streamed cell's placements at a leaf, and sorts the cells by how many they have.
//!
//! A cell has from one to some dozens of placements at a leaf, and the next cell has another number.
//! Taken as they come, each would end its loop of tests on a mispredicted branch.

use std::hint::select_unpredictable;

use super::record::{CELL_SHIFT, MAX_CELLS, Records};
use crate::simd::{Isa, MAX_LANES, Routine, Vector};

/// The most placements at a leaf, so that an index and a cell fit one word.
pub const MOST_PLACEMENTS: usize = (1 << CELL_SHIFT) - 1;
/// Spans of this length or more are left in their order. They are long enough to hide a branch.
const LONG: usize = 40;
const WORD: usize = u64::BITS as usize;

/// The placements of one cell at a leaf.
#[derive(Clone, Copy)]
pub struct Span {
    pub cell: usize,
    pub start: usize,
    pub end: usize,
}

impl Span {
    #[inline(always)]
    pub fn len(self) -> usize {
        self.end - self.start
    }
}

/// The spans of one leaf. They are numbered in the order of their placements.
pub struct Spans {
    /// A zero, and then each span's cell, as in a record, with its end below that.
    ends: [u32; 1 + MAX_CELLS + MAX_LANES],
    count: usize,
    /// For each span, the next in order of length. Then the first span of each length or more.
    next: [u16; MAX_CELLS + LONG + 1],
    /// A bit for each cell that has a span.
    pub present: [u64; MAX_CELLS / WORD],
}

impl Spans {
    pub fn new() -> Spans {
        Spans { ends: [0; _], count: 0, next: [0; _], present: [0; _] }
    }

    #[inline(always)]
    fn get(&self, number: usize) -> Span {
        let [start, end] = [0, 1].map(|step| self.ends[number + step] as usize);
        Span { cell: end >> CELL_SHIFT, start: start & MOST_PLACEMENTS, end: end & MOST_PLACEMENTS }
    }

    /// The placements in them all.
    pub fn placements(&self) -> usize {
        self.ends[self.count] as usize & MOST_PLACEMENTS
    }

    /// Shortest first. Together they are the leaf's placements.
    #[inline(always)]
    pub fn sorted(&self) -> impl Iterator<Item = Span> {
        (0..self.count).scan(MAX_CELLS, |number, _| {
            *number = usize::from(self.next[*number]) % MAX_CELLS;
            Some(self.get(*number))
        })
    }

    #[inline(always)]
    fn find_ends<V: Vector>(&mut self, records: Records) {
        let (last, mut count, mut index) = (records.len() - 1, 0, 0);
        let tags = records.tags()[..=last + V::LANES].as_ptr();
        let mut ends = V::chosen_lanes(V::packing(!0)).wrapping_add(V::splat(1));
        while index < last {
            assert!(count < MAX_CELLS, "a batch's cells are out of order");
            // SAFETY: the tags go on for a vector past the last, and so does the room for the ends.
            unsafe {
                let cells = V::load(tags.add(index)).and(V::splat(!0 << CELL_SHIFT));
                let next = V::load(tags.add(index + 1)).and(V::splat(!0 << CELL_SHIFT));
                let in_leaf = (1 << (last - index).min(V::LANES)) - 1;
                let changes = cells.xor(next).nonzero_u32() & in_leaf;
                let room = self.ends.as_mut_ptr().add(1 + count);
                cells.or(ends).store_packed(V::packing(changes), room);
                count += changes.count_ones() as usize;
            }
            index += V::LANES;
            ends = ends.wrapping_add(V::splat(V::LANES as u32));
        }
        assert!(count < MAX_CELLS, "a batch's cells are out of order");
        self.ends[1 + count] = (records.cell(last) << CELL_SHIFT | records.len()) as u32;
        self.count = count + 1;
    }

    /// Makes a chain of the spans of each length, and joins the chains.
    #[inline(always)]
    fn sort(&mut self) {
        let mut tails: [u16; LONG + 1] = std::array::from_fn(|length| (MAX_CELLS + length) as u16);
        self.present = [0; _];
        // A word's cells are gathered in a register, so that no step waits for the last one's store.
        let (mut word, mut cells) = (0, 0);
        for number in 0..self.count {
            let span = self.get(number);
            let tail = std::mem::replace(&mut tails[span.len().min(LONG)], number as u16);
            self.next[usize::from(tail)] = number as u16;
            cells = select_unpredictable(span.cell / WORD == word, cells, 0);
            (word, cells) = (span.cell / WORD, cells | 1 << (span.cell % WORD));
            self.present[word] = cells;
        }
        let mut longer = 0;
        for (length, &tail) in tails.iter().enumerate().rev() {
            self.next[usize::from(tail)] = longer;
            longer = self.next[MAX_CELLS + length];
        }
    }
}

/// Finds the spans of a leaf.
pub struct Find<'a>(pub Records<'a>, pub &'a mut Spans);

impl Routine for Find<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let Find(records, spans) = self;
        spans.find_ends::<I::Vector>(records);
        spans.sort();
    }
}
