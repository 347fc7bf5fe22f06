//! One colour's count for each pair of a held cell and a streamed cell.
//!
//! Entries are 16 bits, so that tables stay in cache, and they saturate. The entries that reach
//! the top are recounted by the plain method, and what they lack is kept beside the table.

use std::ops::Range;

use crate::simd::{Isa, Line, Routine, Vector};

/// The streamed cells in a *sheet*: a line for each held cell, with an entry for each of these.
pub const SHEET: usize = size_of::<Line>() / size_of::<u16>();

pub struct Table<'a> {
    /// One sheet after another.
    lines: &'a mut [Line],
    held_cells: usize,
    /// What to add to some entries.
    pub excess: Vec<Excess>,
}

/// The part of a count that its entry does not hold.
#[derive(Clone, Copy, Debug)]
pub struct Excess {
    pub held: usize,
    pub streamed: usize,
    pub amount: u64,
}

/// The sheets that one batch adds to.
pub struct Sheets<'a> {
    pub lines: &'a mut [Line],
    pub held_cells: usize,
    /// Memory for a flush to work in. It holds anything, before and after.
    pub spare: &'a mut [Line],
}

impl<'a> Table<'a> {
    /// The lines that a table takes.
    pub fn lines_for(held_cells: usize, streamed_cells: usize) -> usize {
        held_cells * streamed_cells.div_ceil(SHEET)
    }

    /// A table of zeros at the start of `memory`, which moves on past it.
    pub fn new(memory: &mut &'a mut [Line], held_cells: usize, streamed_cells: usize) -> Table<'a> {
        let lines = memory.split_off_mut(..Table::lines_for(held_cells, streamed_cells));
        let lines = lines.expect("room was made for it");
        lines.fill(Line::ZERO);
        Table { lines, held_cells, excess: Vec::new() }
    }

    pub fn sheets<'s>(&'s mut self, sheets: Range<usize>, spare: &'s mut [Line]) -> Sheets<'s> {
        let lines = &mut self.lines[sheets.start * self.held_cells..sheets.end * self.held_cells];
        Sheets { lines, held_cells: self.held_cells, spare }
    }

    /// The entries of some held cells in one sheet.
    #[inline(always)]
    pub fn lines(&self, sheet: usize, held: Range<usize>) -> &[[u16; SHEET]] {
        bytemuck::cast_slice(&self.lines[sheet * self.held_cells..][held])
    }

    /// An entry, without its excess.
    pub fn entry(&self, held: usize, streamed: usize) -> u16 {
        self.lines(streamed / SHEET, held..held + 1)[0][streamed % SHEET]
    }

    /// Finds the entries at or above a ceiling.
    pub fn reaching(&self, ceiling: u16) -> Reaching<'_> {
        Reaching { table: self, ceiling }
    }

    /// The whole count.
    pub fn count(&self, held: usize, streamed: usize) -> u64 {
        let found =
            self.excess.iter().find(|excess| (excess.held, excess.streamed) == (held, streamed));
        u64::from(self.entry(held, streamed)) + found.map_or(0, |excess| excess.amount)
    }
}

pub struct Reaching<'a> {
    table: &'a Table<'a>,
    ceiling: u16,
}

impl Routine for Reaching<'_> {
    /// The held and the streamed cell of each.
    type Output = Vec<[usize; 2]>;

    #[inline(always)]
    fn run<I: Isa>(self) -> Vec<[usize; 2]> {
        let entries: &[u16] = bytemuck::cast_slice(self.table.lines);
        if entries.iter().fold(0, |greatest, &entry| entry.max(greatest)) < self.ceiling {
            return Vec::new();
        }
        let cells = |place: usize| {
            let (line, held_cells) = (place / SHEET, self.table.held_cells);
            [line % held_cells, line / held_cells * SHEET + place % SHEET]
        };
        (0..entries.len()).filter(|&place| entries[place] >= self.ceiling).map(cells).collect()
    }
}

/// Reads a piece of a matrix by columns: eight columns, each as one vector of consecutive rows.
#[inline(always)]
pub fn columns<V: Vector>(matrix: &[u16], stride: usize) -> [V; 8] {
    assert!(matrix.len() >= (V::BYTES / 2 - 1) * stride + 8);
    let mut rows = [V::splat(0); 8];
    for (row, vector) in rows.iter_mut().enumerate() {
        // SAFETY: this reads eight entries of every eighth row, and the last row was checked.
        *vector = unsafe { V::load_strided(matrix.as_ptr().add(row * stride), 8 * stride) };
    }
    V::transpose_u16(rows)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::Backend;

    #[test]
    fn an_entry_that_has_saturated_is_found_for_a_recount() {
        let mut lines = vec![Line::ZERO; Table::lines_for(3, 40)];
        let table = Table::new(&mut &mut lines[..], 3, 40);
        let entries: &mut [[u16; SHEET]] = bytemuck::cast_slice_mut(table.lines);
        entries[0][0] = u16::MAX - 1;
        entries[3 + 2][7] = u16::MAX;
        for backend in Backend::all() {
            assert_eq!(backend.run(table.reaching(u16::MAX)), [[2, SHEET + 7]]);
        }
    }
}
