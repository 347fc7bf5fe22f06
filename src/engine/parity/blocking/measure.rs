//! Measures a panel's held cells before any list is built, and cuts it into tiles that fit.

use std::ops::Range;
use std::sync::OnceLock;

use super::budget::{Budget, LIST_OVERHEAD};
use super::held::{self, Cells};
use crate::engine::parity::sum::{Axis, Class, Tile};
use crate::engine::{Job, Stop};

/// The held placements at each place of a panel's tile.
pub struct Sizes<'a> {
    pub budget: &'a Budget<'a>,
    pub stop: &'a Stop,
    pub tile: Tile,
    /// By colour, by layout and place in the band, and by column place. A place whose terms are all
    /// zero has none, and so has one that was never measured.
    placements: [Vec<OnceLock<Vec<u64>>>; 2],
}

impl<'a> Sizes<'a> {
    pub fn new(budget: &'a Budget, tile: Tile, stop: &'a Stop) -> Sizes<'a> {
        let class = &budget.engine().models[tile.class].class;
        let placements = [0, 1].map(|colour| {
            (0..class.layouts(colour).len() * tile.band.len()).map(|_| OnceLock::new()).collect()
        });
        Sizes { budget, stop, tile, placements }
    }

    pub fn class(&self) -> &'a dyn Class {
        &*self.budget.engine().models[self.tile.class].class
    }

    pub fn layouts(&self, colour: usize) -> Range<usize> {
        0..self.class().layouts(colour).len()
    }

    fn slot(&self, colour: usize, layout: usize, rows: usize) -> &OnceLock<Vec<u64>> {
        &self.placements[colour][layout * self.tile.band.len() + rows - self.tile.band.start]
    }

    /// The jobs that measure one layout of a colour.
    pub fn jobs(&self, colour: usize, layout: usize) -> impl Iterator<Item = Job<'_>> {
        self.tile.band.clone().map(move |rows| -> Job {
            Box::new(move || {
                drop(self.slot(colour, layout, rows).set(self.measure(colour, layout, rows)))
            })
        })
    }

    fn measure(&self, colour: usize, layout: usize, rows: usize) -> Vec<u64> {
        let (class, places) = (self.class(), &self.tile.columns[colour]);
        let setup = self.budget.setup(self.tile.class, colour, layout, self.stop);
        let wanted = class.wanted_held(colour, &self.tile, rows);
        let mut columns = class.lines(colour, layout, Axis::HeldColumns, places.clone());
        columns.retain(|lines| wanted[lines.place - places.start]);
        let mut sizes = vec![0; places.len()];
        for rows in class.lines(colour, layout, Axis::HeldRows, rows..rows + 1) {
            held::measure(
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
        let sizes = self.slot(colour, layout, rows).get();
        sizes.map_or(0, |sizes| sizes[columns.start - start..columns.end - start].iter().sum())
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
        let kernel = self.budget.engine().models[tile.class].methods[colour].kernel;
        let lists = self.budget.pieces(tile, colour).count() as u64;
        let of_layout = |layout| match self.placements(colour, layout, tile) {
            0 => 0,
            placements => {
                let lines = [Axis::HeldRows, Axis::HeldColumns]
                    .map(|axis| self.class().most_lines(colour, layout, axis));
                let cells = tile.band.len() * lines[0] * tile.columns[colour].len() * lines[1];
                kernel.list_bytes(placements, cells as u64) + cells as u64 + lists * LIST_OVERHEAD
            }
        };
        self.layouts(colour).map(of_layout).sum()
    }

    /// Halves a tile until each part's lists fit `most` bytes, and adds the parts with their bytes.
    /// A part of one place may still not fit.
    pub fn cut(&self, tile: Tile, most: u64, parts: &mut Vec<(Tile, u64)>) {
        let bytes = [0, 1].map(|colour| self.bytes(colour, &tile));
        if bytes[0] + bytes[1] <= most || tile.size() == 1 || self.stop.is_set() {
            return parts.push((tile, bytes[0] + bytes[1]));
        }
        let heavier = usize::from(bytes[1] > bytes[0]);
        // Cutting between lists costs no depth. Failing that, a narrower band allows wider lists.
        let between_lists = self.budget.pieces(&tile, heavier).count() > 1;
        let cut_band = tile.band.len() > 1 && !between_lists;
        let colour = if tile.columns[heavier].len() > 1 { heavier } else { 1 - heavier };
        if !cut_band && colour != heavier && bytes[heavier] > most {
            // No cut of the other colour's columns can help, and those make this one's batches.
            return parts.push((tile, bytes[0] + bytes[1]));
        }
        let mut halves = [tile.clone(), tile];
        let [low, high] = halves
            .each_mut()
            .map(|half| if cut_band { &mut half.band } else { &mut half.columns[colour] });
        low.end = low.start + low.len() / 2;
        high.start = low.end;
        halves.into_iter().for_each(|half| self.cut(half, most, parts))
    }
}
