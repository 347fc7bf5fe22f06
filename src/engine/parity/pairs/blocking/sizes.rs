//! Counts a panel's held placements before any list is built, and cuts it into tiles that fit.

use std::ops::Range;
use std::sync::OnceLock;

use super::budget::{Budget, LIST_OVERHEAD};
use super::held::{self, Cells};
use crate::engine::parity::pairs::sum::{Axes, Axis, Tile};
use crate::engine::{Job, Stop};

/// The held placements at each place of a tile. Nothing may be asked of it until all its
/// [`Sizes::jobs`] have run.
pub struct Sizes<'a> {
    pub budget: &'a Budget<'a>,
    pub stop: &'a Stop,
    pub tile: Tile,
    /// The layouts of each colour that are to have lists.
    layouts: [Range<usize>; 2],
    /// By colour, by layout and place in the band, and by column place. A place whose terms are all
    /// zero has none.
    placements: [Vec<OnceLock<Vec<u64>>>; 2],
}

/// A part of a tile, and the most bytes that its lists take.
pub struct SizedTile {
    pub tile: Tile,
    pub bytes: u64,
}

impl<'a> Sizes<'a> {
    /// For all the lists of a tile.
    pub fn new(budget: &'a Budget, tile: Tile, stop: &'a Stop) -> Sizes<'a> {
        let class = &budget.engine.models[tile.class].class;
        let layouts = [0, 1].map(|colour| 0..class.layouts(colour).len());
        let placements =
            [0, 1].map(|colour| vec![OnceLock::new(); layouts[colour].len() * tile.band.len()]);
        Sizes { budget, stop, tile, layouts, placements }
    }

    /// For just the lists of one layout of one colour.
    pub fn only(mut self, colour: usize, layout: usize) -> Sizes<'a> {
        self.layouts[colour] = layout..layout + 1;
        self.layouts[1 - colour] = 0..0;
        self
    }

    pub fn class(&self) -> &'a dyn Axes {
        &*self.budget.engine.models[self.tile.class].class
    }

    pub fn layouts(&self, colour: usize) -> Range<usize> {
        self.layouts[colour].clone()
    }

    fn slot(&self, colour: usize, layout: usize, rows: usize) -> &OnceLock<Vec<u64>> {
        &self.placements[colour][layout * self.tile.band.len() + rows - self.tile.band.start]
    }

    /// The jobs that count a colour's placements: one for each layout and place in the band.
    pub fn jobs(&self, colour: usize) -> impl Iterator<Item = Job<'_>> {
        self.layouts(colour).flat_map(move |layout| {
            self.tile.band.clone().map(move |rows| -> Job {
                Box::new(move || {
                    self.slot(colour, layout, rows)
                        .get_or_init(|| self.count(colour, layout, rows));
                })
            })
        })
    }

    /// Runs all those jobs on this thread.
    pub fn count_here(&self) {
        for job in self.jobs(0).chain(self.jobs(1)) {
            job();
        }
    }

    fn count(&self, colour: usize, layout: usize, rows: usize) -> Vec<u64> {
        let (class, places) = (self.class(), &self.tile.columns[colour]);
        let setup = self.budget.setup(self.tile.class, colour, layout, self.stop);
        let wanted = class.wanted_held(colour, &self.tile, rows);
        let mut columns = class.lines(colour, layout, Axis::HeldColumns, places.clone());
        columns.retain(|lines| wanted[lines.place - places.start]);
        let mut sizes = vec![0; places.len()];
        for rows in class.lines(colour, layout, Axis::HeldRows, rows..rows + 1) {
            held::count_placements(
                &setup,
                rows.set,
                columns.iter().map(|lines| lines.set),
                |index, size| sizes[columns[index].place - places.start] += size,
            );
        }
        sizes
    }

    fn at(&self, colour: usize, layout: usize, rows: usize, columns: Range<usize>) -> u64 {
        let start = self.tile.columns[colour].start;
        let sizes = self
            .slot(colour, layout, rows)
            .get()
            .expect("a cell's size was asked for before it was counted");
        sizes[columns.start - start..columns.end - start].iter().sum()
    }

    /// The held placements of one layout of a colour, in a part of the tile.
    pub fn placements(&self, colour: usize, layout: usize, tile: &Tile) -> u64 {
        tile.band
            .clone()
            .map(|rows| self.at(colour, layout, rows, tile.columns[colour].clone()))
            .sum()
    }

    /// The cells of those placements.
    pub fn cells(&self, colour: usize, layout: usize, tile: &Tile) -> Cells {
        let rows = self.class().lines(colour, layout, Axis::HeldRows, tile.band.clone());
        let columns =
            self.class().lines(colour, layout, Axis::HeldColumns, tile.columns[colour].clone());
        let wanted = rows.iter().flat_map(|rows| {
            columns.iter().map(|columns| {
                self.at(colour, layout, rows.place, columns.place..columns.place + 1) > 0
            })
        });
        Cells {
            wanted: wanted.collect(),
            rows: rows.iter().map(|lines| lines.set).collect(),
            columns: columns.iter().map(|lines| lines.set).collect(),
            placements: self.placements(colour, layout, tile),
        }
    }

    /// The most bytes that a colour's lists take, in a part of the tile.
    fn bytes(&self, colour: usize, tile: &Tile) -> u64 {
        let kernel = self.budget.engine.models[tile.class].methods[colour].kernel;
        let lists = self.budget.pieces(tile, colour).count() as u64;
        let of_layout = |layout| match self.placements(colour, layout, tile) {
            0 => 0,
            placements => {
                let places = tile.band.len() * tile.columns[colour].len();
                let cells = places * self.class().most_held_cells(colour, layout);
                kernel.list_bytes(placements, cells as u64) + cells as u64 + lists * LIST_OVERHEAD
            }
        };
        self.layouts(colour).map(of_layout).sum()
    }

    /// Halves the tile until each part's lists fit `most` bytes. A part of one place may still not fit.
    pub fn cut(&self, most: u64) -> Vec<SizedTile> {
        let mut parts = Vec::new();
        self.halve(self.tile.clone(), most, &mut parts);
        parts
    }

    fn halve(&self, tile: Tile, most: u64, parts: &mut Vec<SizedTile>) {
        let bytes = [0, 1].map(|colour| self.bytes(colour, &tile));
        if bytes[0] + bytes[1] <= most || tile.size() == 1 || self.stop.is_set() {
            return parts.push(SizedTile { tile, bytes: bytes[0] + bytes[1] });
        }
        let heavier = usize::from(bytes[1] > bytes[0]);
        // Cutting between lists costs no depth. Failing that, a narrower band allows wider lists.
        let between_lists = self.budget.pieces(&tile, heavier).count() > 1;
        let cut_band = tile.band.len() > 1 && !between_lists;
        let colour = if tile.columns[heavier].len() > 1 { heavier } else { 1 - heavier };
        if !cut_band && colour != heavier && bytes[heavier] > most {
            // No cut of the other colour's columns can help, and those make this one's batches.
            return parts.push(SizedTile { tile, bytes: bytes[0] + bytes[1] });
        }
        let mut halves = [tile.clone(), tile];
        let [low, high] = halves
            .each_mut()
            .map(|half| if cut_band { &mut half.band } else { &mut half.columns[colour] });
        low.end = low.start + low.len() / 2;
        high.start = low.end;
        halves.into_iter().for_each(|half| self.halve(half, most, parts))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::Grid;
    use crate::engine::Tuning;
    use crate::engine::parity::pairs::Pairs;
    use crate::engine::parity::pairs::blocking::tile::Lists;
    use crate::simd::Backend;

    fn with_sizes(test: impl FnOnce(&Sizes)) {
        let engine = Pairs::direct(&Grid::plain(12), Backend::PORTABLE, Tuning::default());
        let budget = Budget::new(&engine, 1, u64::MAX);
        test(&Sizes::new(&budget, engine.tiling.panel(0).tile, &Stop::default()));
    }

    #[test]
    #[should_panic(expected = "before it was counted")]
    fn a_size_that_was_not_counted_is_not_zero() {
        with_sizes(|sizes| drop(sizes.cut(u64::MAX)));
    }

    #[test]
    #[should_panic(expected = "before its list was built")]
    fn a_list_that_was_not_built_is_not_empty() {
        with_sizes(|sizes| {
            sizes.count_here();
            Lists::new(sizes, &sizes.cut(u64::MAX)[0]).count(0, [0, 0], None);
        });
    }
}
