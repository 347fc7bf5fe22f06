//! A colour's counts in one cut of the columns: a row of entries for each wanted column set.
//!
//! Tables are most of a thread's memory, so an entry has 16 bits. The few counts that need more are
//! kept apart.

use super::colour::Colour;
use super::fill::{Columns, Filler, TipCounts};
use super::strip::Windows;
use crate::engine::{Stop, Tuning};
use crate::simd::{EIGHT, prefetch};

/// A fill writes only a little of each row, so the rows are fetched this many ahead.
const AHEAD: usize = 16;

/// Every count is below this, so that 64 products of two fit 64 bits.
pub const COUNT_LIMIT: u32 = 1 << 29;

pub struct CutTable<'a> {
    colour: &'a Colour,
    /// The cut that it has, if any.
    cut: Option<(Windows, Columns)>,
    counts: PackedCounts<'a>,
}

struct PackedCounts<'a> {
    /// The entry of a count that reaches the ceiling means nothing.
    entries: &'a mut [u16],
    ceiling: u16,
    /// An entry is its count shifted up by this. Both passes have the same counts, so the second doubles
    /// them. A count that was cut short would then come out differently.
    shift: u32,
    /// The places and the values of those counts.
    large: Vec<(u32, u32)>,
}

impl<'a> PackedCounts<'a> {
    fn new(entries: &'a mut [u16], tuning: &Tuning) -> PackedCounts<'a> {
        let shift = u32::from(tuning.is_second_pass);
        PackedCounts { entries, ceiling: tuning.ceiling >> shift, shift, large: Vec::new() }
    }

    #[inline(always)]
    fn write(&mut self, first: usize, groups: &[[u32; EIGHT]]) {
        let (entries, _) = self.entries[first..].as_chunks_mut::<EIGHT>();
        let mut all_bits = [0; EIGHT];
        for (entries, counts) in entries[..groups.len()].iter_mut().zip(groups) {
            *entries = counts.map(|count| (count << self.shift) as u16);
            all_bits = std::array::from_fn(|tip| all_bits[tip] | counts[tip]);
        }
        if all_bits.into_iter().fold(0, |all, bits| all | bits) >= u32::from(self.ceiling) {
            self.keep_large(first, groups.as_flattened());
        }
    }

    #[cold]
    fn keep_large(&mut self, first: usize, counts: &[u32]) {
        for (place, &count) in (first..).zip(counts) {
            if count >= u32::from(self.ceiling) {
                assert!(count < COUNT_LIMIT, "a colour's count is impossibly large");
                self.large.push((place as u32, count));
            }
        }
    }

    /// The large counts must have been sorted.
    fn read(&self, first: usize, counts: &mut [u32]) {
        let end = first + counts.len();
        for (count, &entry) in counts.iter_mut().zip(&self.entries[first..end]) {
            *count = u32::from(entry) >> self.shift;
        }
        let from = self.large.partition_point(|&(place, _)| (place as usize) < first);
        let here = self.large[from..].iter().take_while(|&&(place, _)| (place as usize) < end);
        for &(place, count) in here {
            counts[place as usize - first] = count;
        }
    }
}

impl<'a> CutTable<'a> {
    pub fn new(colour: &'a Colour, entries: &'a mut [u16], tuning: &Tuning) -> CutTable<'a> {
        CutTable { colour, cut: None, counts: PackedCounts::new(entries, tuning) }
    }

    pub fn has(&self, window: usize) -> bool {
        self.cut.as_ref().is_some_and(|(windows, _)| windows.contains(&window))
    }

    /// Runs every fill of a cut. The counts mean nothing after a stop.
    pub fn fill(&mut self, windows: Windows, filler: &mut Filler, stop: &Stop) {
        let cut = self.colour.column_cut(&windows);
        self.counts.large.clear();
        for rows in self.colour.row_cuts.iter().take_while(|_| !stop.is_set()) {
            filler.run(&rows.with(&cut), stop, |TipCounts { first_tip, groups, counts }| {
                for (slot, counts) in counts.chunks(groups).enumerate() {
                    let first = slot * self.colour.entries + rows.first_entry + first_tip;
                    let later = first + AHEAD * self.colour.entries;
                    let later = self.counts.entries.as_ptr().wrapping_add(later);
                    prefetch(later);
                    prefetch(later.wrapping_add(groups * EIGHT - 1));
                    // The zeros after the last tip fall where later tips go, or on spare entries.
                    self.counts.write(first, counts);
                }
            });
        }
        self.counts.large.sort_unstable();
        self.cut = Some((windows, cut.columns));
    }

    /// Puts into `row` the counts of one of the colour's column words, in one window of the cut.
    pub fn read(&self, word: usize, window: usize, row: &mut [u32]) {
        let (_, columns) = self.cut.as_ref().expect("a cut has been filled");
        self.counts.read(self.colour.slot(columns, word, window) * self.colour.entries, row);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written_and_read(counts: &[u32], is_second_pass: bool) -> Vec<u32> {
        let mut entries = vec![0; 3 * counts.len()];
        let mut table =
            PackedCounts::new(&mut entries, &Tuning { is_second_pass, ..Tuning::default() });
        let neighbours = vec![70_000; counts.len()];
        for (row, counts) in [&neighbours, counts, &neighbours].into_iter().enumerate() {
            table.write(row * counts.len(), counts.as_chunks().0);
        }
        let mut read = vec![0; counts.len()];
        table.read(counts.len(), &mut read);
        read
    }

    #[test]
    fn counts_on_both_sides_of_16_bits_come_back_whole() {
        let counts = [65_536, 0, 65_534, 65_535, 1, COUNT_LIMIT - 1, 32_768, 131_072];
        assert_eq!(written_and_read(&counts, false), counts);
        assert_eq!(written_and_read(&counts, true), counts);
        let counts = [32_766, 32_767, 32_768, 0, 1, 2, 3, 16_384];
        assert_eq!(written_and_read(&counts, true), counts);
    }

    #[test]
    #[should_panic(expected = "impossibly large")]
    fn a_count_too_large_to_multiply_stops_the_run() {
        written_and_read(&[COUNT_LIMIT; EIGHT], false);
    }
}
