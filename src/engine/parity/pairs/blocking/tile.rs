//! A tile's held lists: building them, and the jobs that count against them.

use std::ops::Range;
use std::sync::OnceLock;

use super::held::{Form, Held};
use super::model::Model;
use super::nest::{self, with_scratch};
use super::product::Extent;
use super::sizes::{SizedTile, Sizes};
use crate::engine::parity::pairs::kernel::Spread;
use crate::engine::parity::pairs::sum::{Chosen, Tile};

/// The place for one held list.
pub struct Slot<'a> {
    sizes: &'a Sizes<'a>,
    colour: usize,
    layout: usize,
    /// The tile, with just one piece of this colour's columns.
    piece: Tile,
    is_loose: bool,
    held: OnceLock<Held>,
}

impl Slot<'_> {
    /// The placements that building it takes in.
    pub fn placements(&self) -> u64 {
        if self.is_loose { 0 } else { self.sizes.placements(self.colour, self.layout, &self.piece) }
    }

    /// The modelled time to build it.
    pub fn seconds(&self) -> f64 {
        let model = &self.sizes.budget.engine.models[self.piece.class];
        self.placements() as f64 * model.methods[self.colour].packing_seconds
    }

    pub fn is_built(&self) -> bool {
        self.held.get().is_some()
    }

    pub fn build(&self, spread: Spread) {
        let Sizes { budget, stop, .. } = *self.sizes;
        let cells = self.sizes.cells(self.colour, self.layout, &self.piece);
        _ = self.held.set(if self.is_loose && cells.placements > 0 {
            Held { cells, form: Form::Loose(budget.loose_placements()) }
        } else {
            cells.pack(&budget.setup(self.piece.class, self.colour, self.layout, stop), spread)
        });
    }
}

/// A tile with a slot for each colour, piece and layout.
pub struct Lists<'a> {
    sizes: &'a Sizes<'a>,
    pub tile: &'a Tile,
    slots: [Vec<Vec<Slot<'a>>>; 2],
}

impl<'a> Lists<'a> {
    /// If the tile is past the budget, its lists are loose: they are never built whole.
    pub fn new(sizes: &'a Sizes, SizedTile { tile, bytes }: &'a SizedTile) -> Lists<'a> {
        let is_loose = *bytes > sizes.budget.lists;
        let slots = [0, 1].map(|colour| {
            let of_piece = |piece: Range<usize>| {
                let piece = tile.with_columns(colour, piece);
                let slot = |layout| Slot {
                    sizes,
                    colour,
                    layout,
                    piece: piece.clone(),
                    is_loose,
                    held: OnceLock::new(),
                };
                sizes.layouts(colour).map(slot).collect()
            };
            sizes.budget.pieces(tile, colour).map(of_piece).collect()
        });
        Lists { sizes, tile, slots }
    }

    pub fn slots(&self) -> impl Iterator<Item = &Slot<'a>> {
        self.slots.iter().flatten().flatten()
    }

    /// Each way to take one piece of each colour.
    pub fn pairs(&self) -> impl Iterator<Item = [usize; 2]> + use<> {
        let [first, second] = self.slots.each_ref().map(Vec::len);
        (0..second).flat_map(move |b| (0..first).map(move |a| [a, b]))
    }

    /// The part of the tile that two pieces make.
    pub fn part(&self, pieces: [usize; 2]) -> Tile {
        let columns = [0, 1]
            .map(|colour| self.slots[colour][pieces[colour]][0].piece.columns[colour].clone());
        Tile { columns, ..self.tile.clone() }
    }

    pub fn model(&self) -> &'a Model {
        &self.sizes.budget.engine.models[self.tile.class]
    }

    /// The places in the tile of the whole panel.
    pub fn panel_size(&self) -> usize {
        self.sizes.tile.size()
    }

    /// The second colour's table entries in this many places.
    pub fn terms(&self, size: usize) -> u64 {
        size as u64 * self.model().methods[1].entries as u64
    }

    /// The weighted sum of one job's terms at each place of the band, unless the count is stopped.
    pub fn count(
        &self,
        rows: usize,
        pieces: [usize; 2],
        only: Option<&[Chosen]>,
    ) -> Option<Vec<u128>> {
        let Sizes { budget, stop, .. } = *self.sizes;
        if stop.is_set() {
            return None;
        }
        let tile = self.part(pieces);
        let mut lists = [Vec::new(), Vec::new()];
        for (colour, lists) in lists.iter_mut().enumerate() {
            for slot in &self.slots[colour][pieces[colour]] {
                let held = slot.held.get().expect("a job ran before its list was built");
                lists.push((budget.setup(tile.class, colour, slot.layout, stop), held));
            }
        }
        let class = &self.model().class;
        let extent =
            Extent { band: tile.band.len(), columns: tile.columns.each_ref().map(Range::len) };
        let job = nest::Pairing { tile, rows, lists, only };
        let sums = with_scratch(self.model().job_lines(extent), |scratch, memory| {
            class.sums(&job, scratch, memory)
        });
        // A stop cuts tables short.
        (!stop.is_set()).then_some(sums)
    }
}
