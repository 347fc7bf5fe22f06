//! Cuts the box of a class into panels, and those into units.

use std::ops::Range;

use super::Flip;
use crate::engine::{Group, Stratum};

/// Part of three axes of a class: all but the streamed rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Tile {
    pub class: usize,
    /// The held rows.
    pub band: Range<usize>,
    /// The columns that each colour holds, and that the other streams.
    pub columns: [Range<usize>; 2],
}

impl Tile {
    /// The places in its box.
    pub fn size(&self) -> usize {
        self.band.len() * self.columns[0].len() * self.columns[1].len()
    }

    /// The same, but with other held columns for one colour.
    pub fn with_columns(&self, colour: usize, columns: Range<usize>) -> Tile {
        let mut tile = self.clone();
        tile.columns[colour] = columns;
        tile
    }
}

/// A tile that the partition defines, times as much of the streamed rows as has any weight there.
/// Each unit takes one strip of those rows.
#[derive(Clone, Debug)]
pub struct Panel {
    pub tile: Tile,
    pub rows: Range<usize>,
    pub units: Range<usize>,
    strip: usize,
    /// Flipped, the strips are cut from the tile's band instead.
    flip: Flip,
}

/// The row places of a unit's terms. Its column places are those of its panel.
#[derive(Clone, Debug)]
pub struct Places {
    pub held: Range<usize>,
    pub streamed: Range<usize>,
}

impl Panel {
    pub fn places(&self, unit: usize) -> Places {
        let [whole, cut] = self.flip.order([&self.tile.band, &self.rows]);
        let start = cut.start + (unit - self.units.start) * self.strip;
        let strip = start..cut.end.min(start + self.strip);
        let [held, streamed] = self.flip.order([whole.clone(), strip]);
        Places { held, streamed }
    }

    /// The terms of some of its units, with the held and the streamed quarters swapped: the units'
    /// rows become the band.
    pub fn flipped(&self, units: Range<usize>) -> Panel {
        let Tile { class, band, columns: [first, second] } = self.tile.clone();
        let held = self.places(units.start).streamed.start..self.places(units.end - 1).streamed.end;
        let tile = Tile { class, band: held, columns: [second, first] };
        Panel { tile, rows: band, units, strip: self.strip, flip: Flip::Flipped }
    }

    /// The panels that some of its units are counted in, each with its share of them. A flipped
    /// panel has at most `grain` units, which are consecutive.
    pub fn into_counted(
        self,
        units: Vec<usize>,
        flip: Flip,
        grain: usize,
    ) -> Vec<(Panel, Vec<usize>)> {
        if units.is_empty() {
            return Vec::new();
        }
        if flip == Flip::AsDefined {
            return vec![(self, units)];
        }
        let mut panels = Vec::new();
        for run in units.chunk_by(|a, b| a + 1 == *b) {
            for few in even_pieces(run[0]..run[0] + run.len(), grain) {
                panels.push((self.flipped(few.clone()), few.collect()));
            }
        }
        panels
    }

    /// How far some of its units go to fill a wave, in streamed row places.
    pub fn wave_rows(&self, units: impl Iterator<Item = usize>) -> usize {
        /// A flipped panel has few jobs for the size of its lists, so it counts for this many more.
        const FLIPPED_WEIGHT: usize = 4;
        match self.flip {
            Flip::AsDefined => units.map(|unit| self.places(unit).streamed.len()).sum(),
            Flip::Flipped => FLIPPED_WEIGHT * self.rows.len(),
        }
    }
}

/// The panels that one band's columns are cut into. Large boards have too many to keep them all.
struct Panels {
    whole: Tile,
    rows: Range<usize>,
    /// The columns in a panel, for each colour.
    spans: [usize; 2],
    /// The colour whose columns change the more slowly from panel to panel.
    outer: usize,
    /// The numbers of the first panel and of its first unit.
    first: [usize; 2],
}

impl Panels {
    fn counts(&self) -> [usize; 2] {
        [0, 1].map(|colour| self.whole.columns[colour].len().div_ceil(self.spans[colour]))
    }

    fn len(&self) -> usize {
        self.counts().iter().product()
    }

    fn get(&self, index: usize, strip: usize) -> Panel {
        let inner = self.counts()[1 - self.outer];
        let columns = [0, 1].map(|colour| {
            let step = if colour == self.outer { index / inner } else { index % inner };
            let start = self.whole.columns[colour].start + step * self.spans[colour];
            start..self.whole.columns[colour].end.min(start + self.spans[colour])
        });
        let units = self.rows.len().div_ceil(strip);
        let first = self.first[1] + index * units;
        let tile = Tile { columns, ..self.whole.clone() };
        Panel {
            tile,
            rows: self.rows.clone(),
            units: first..first + units,
            strip,
            flip: Flip::AsDefined,
        }
    }
}

/// The units of a whole count.
pub struct Tiling {
    bands: Vec<Panels>,
    /// The numbers of panels and of units.
    totals: [usize; 2],
    /// The streamed row places in a unit.
    strip: usize,
    /// The fewest units of a panel that repay its held lists.
    pub grain: usize,
    /// The subtotals add up to the count times this.
    pub multiple: u128,
}

impl Tiling {
    pub(super) fn new(strip: usize, grain: usize, multiple: u128) -> Tiling {
        Tiling { bands: Vec::new(), totals: [0; 2], strip, grain, multiple }
    }

    /// Adds the panels of one band. The columns of colour `outer` change the more slowly.
    pub(super) fn add(&mut self, whole: Tile, rows: Range<usize>, spans: [usize; 2], outer: usize) {
        if whole.size() * rows.len() > 0 {
            let units = rows.len().div_ceil(self.strip);
            let panels = Panels { whole, rows, spans, outer, first: self.totals };
            self.totals = [self.totals[0] + panels.len(), self.totals[1] + panels.len() * units];
            self.bands.push(panels);
        }
    }

    pub fn panel_count(&self) -> usize {
        self.totals[0]
    }

    pub fn panel(&self, number: usize) -> Panel {
        let band = &self.bands[self.bands.partition_point(|band| band.first[0] <= number) - 1];
        band.get(number - band.first[0], self.strip)
    }

    pub fn panel_of(&self, unit: usize) -> Panel {
        let band = &self.bands[self.bands.partition_point(|band| band.first[1] <= unit) - 1];
        band.get((unit - band.first[1]) / band.rows.len().div_ceil(self.strip), self.strip)
    }

    /// The first panel of each of a class's bands. None of the band's others is larger.
    pub fn first_panels(&self, class: usize) -> impl Iterator<Item = Panel> {
        self.bands_of(class).map(|band| band.get(0, self.strip))
    }

    /// About how many panels a whole class is counted in.
    pub fn panels_into_counted(&self, class: usize, flip: Flip) -> usize {
        let of_band = |band: &Panels| match flip {
            Flip::AsDefined => band.len(),
            Flip::Flipped => band.len() * band.rows.len().div_ceil(self.strip * self.grain),
        };
        self.bands_of(class).map(of_band).sum()
    }

    fn bands_of(&self, class: usize) -> impl Iterator<Item = &Panels> {
        self.bands.iter().filter(move |band| band.whole.class == class)
    }

    /// The places in all of a class's units, taking every strip as whole.
    pub fn size(&self, class: usize) -> f64 {
        let size = |band: &Panels| {
            band.whole.size() as f64 * band.rows.len().next_multiple_of(self.strip) as f64
        };
        self.bands_of(class).map(size).sum()
    }

    /// The units of a class. A unit's size is its number of places, taking every strip as whole.
    pub fn stratum(&self, class: usize, seconds_per_size: f64) -> Stratum {
        let mut groups: Vec<Group> = Vec::new();
        for band in self.bands_of(class) {
            for panel in (0..band.len()).map(|index| band.get(index, self.strip)) {
                let size = (panel.tile.size() * self.strip) as u64;
                match groups.last_mut() {
                    Some(last) if last.size == size => last.units.end = panel.units.end,
                    _ => groups.push(Group { units: panel.units, size }),
                }
            }
        }
        Stratum { groups, grain: self.grain, seconds_per_size, dark_queens: None }
    }
}

/// Cuts a range into the fewest pieces of at most `most`, as even as may be.
fn even_pieces(range: Range<usize>, most: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    let length = range.len().div_ceil(range.len().div_ceil(most).max(1));
    pieces(range, length.max(1))
}

/// Cuts a range into pieces of `length`, and a shorter last one.
pub fn pieces(range: Range<usize>, length: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    range.clone().step_by(length).map(move |start| start..range.end.min(start + length))
}
