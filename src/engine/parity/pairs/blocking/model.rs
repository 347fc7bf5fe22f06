//! Chooses each colour's kernel, and predicts a class's time, from a [`CellSample`]. The sample is
//! seeded, and nothing here is timed, so the result follows from the board and the [`Tuning`] alone.

use std::ops::Range;

use oorandom::Rand64;

use super::cell_sample::CellSample;
use super::product::{Extent, Multiplier};
use crate::engine::parity::Tuning;
use crate::engine::parity::pairs::kernel::{
    BestCells, KERNELS, Kernel, Load, MAX_BATCH_SHEETS, SHEET,
};
use crate::engine::parity::pairs::sum::{Axes, Axis, Flip, Panel, Tile, Tiling, within};
use crate::engine::{Costs, pick};

/// A class of fewer terms is never flipped: its lists would be built too often.
const FLIP_FROM: f64 = 1e9;
/// A random placement costs as much as a few dozen table entries. So a class gets one for each so
/// many of its entries, within these bounds.
const ENTRIES_PER_TRY: f64 = 2e4;
const FEWEST_TRIES: f64 = 32.0;
const MOST_TRIES: f64 = 2048.0;

const HELD_AXES: [Axis; 2] = [Axis::HeldRows, Axis::HeldColumns];
const ALL_AXES: [Axis; 4] =
    [Axis::HeldRows, Axis::HeldColumns, Axis::StreamedRows, Axis::StreamedColumns];

/// How one colour of a class is counted.
pub struct Method {
    pub kernel: &'static dyn Kernel,
    /// With the list and the batch that the kernel would like, as far as a panel allows.
    pub load: Load,
    /// The table entries for each place of a tile.
    pub entries: f64,
    /// The held cells for each two places of a tile, in all layouts.
    pub held_cells: f64,
    /// The seconds to list, sort and pack one held placement.
    pub packing_seconds: f64,
    /// The nanoseconds to list one streamed cell.
    streamed_listing: f64,
    costs: Costs,
}

/// A class, and all that is known ahead about counting it.
pub struct Model {
    pub class: Box<dyn Multiplier>,
    pub flip: Flip,
    /// One from each band, as they will be counted. None of the band's others is larger.
    pub panels: Vec<Panel>,
    pub methods: [Method; 2],
    /// The places in all its units.
    pub size: f64,
    pub seconds_per_size: f64,
}

/// The mean over a colour's layouts of the line sets that each place gives to these axes together.
pub fn mean_lines(class: &dyn Axes, colour: usize, axes: &[Axis]) -> f64 {
    let layouts = class.layouts(colour).len();
    let mut sum = 0;
    for layout in 0..layouts {
        sum += axes.iter().map(|&axis| class.most_lines(colour, layout, axis)).product::<usize>();
    }
    sum as f64 / layouts as f64
}

/// Samples a colour's held cells and its streamed cells, from random places of some panels.
fn sample_cells(
    class: &dyn Axes,
    colour: usize,
    panels: &[Panel],
    tries: usize,
) -> [CellSample; 2] {
    // The last layout is the one that takes every line set.
    let layout = class.layouts(colour).len() - 1;
    let quarters = &class.layouts(colour)[layout];
    let random_set = |axis, places: &Range<usize>, random: &mut Rand64| {
        let place = within(places, random);
        pick(&class.lines(colour, layout, axis, place..place + 1), random).set
    };
    let mut random = Rand64::new(0);
    let held = CellSample::draw(&quarters.held, tries, &mut random, |random| {
        let tile = &pick(panels, random).tile;
        let rows = random_set(Axis::HeldRows, &tile.band, random);
        [rows, random_set(Axis::HeldColumns, &tile.columns[colour], random)]
    });
    let streamed = CellSample::draw(&quarters.streamed, tries, &mut random, |random| {
        let panel = pick(panels, random);
        let rows = random_set(Axis::StreamedRows, &panel.rows, random);
        [rows, random_set(Axis::StreamedColumns, &panel.tile.columns[1 - colour], random)]
    });
    [held, streamed]
}

/// The fastest kernel that takes a load, and the load with the list and the batch that it would like.
fn choose_kernel(whole_panel: Load, tuning: &Tuning) -> (&'static dyn Kernel, Load) {
    let mut candidates = Vec::new();
    for kernel in KERNELS {
        if !kernel.takes(whole_panel.streamed_queens) {
            continue;
        }
        let best = kernel.best_cells(&whole_panel, &tuning.costs);
        let load = Load {
            held_cells: whole_panel.held_cells.min(best.list as f64),
            batch_cells: whole_panel
                .batch_cells
                .min(best.batch.min(MAX_BATCH_SHEETS * SHEET) as f64),
            ..whole_panel
        };
        if tuning.kernel == Some(kernel.name()) {
            return (kernel, load);
        }
        candidates.push((kernel.nanoseconds(&load, &tuning.costs), kernel, load));
    }
    let fastest = candidates.into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
    let (_, kernel, load) = fastest.expect("some kernel takes each class");
    (kernel, load)
}

impl Method {
    fn new(
        class: &dyn Axes,
        colour: usize,
        panels: &[Panel],
        tries: usize,
        tuning: &Tuning,
    ) -> Method {
        let [held, streamed] = sample_cells(class, colour, panels, tries);
        let layouts = class.layouts(colour);
        let board_size = layouts[0].held.height + layouts[0].streamed.height;
        let tile = &typical(panels).tile;
        let held_lines = mean_lines(class, colour, &HELD_AXES);
        let streamed_lines = mean_lines(class, colour, &[Axis::StreamedColumns]);
        let whole_panel = Load {
            held_cell: held.mean_cell,
            streamed_cell: streamed.mean_cell,
            streamed_queens: streamed.queens,
            fullness: (held.queens + streamed.queens) as f64 / board_size.max(1) as f64,
            pairs: held.pairs_with(&streamed),
            held_cells: held_lines * (tile.band.len() * tile.columns[colour].len()) as f64,
            batch_cells: streamed_lines * tile.columns[1 - colour].len() as f64,
        };
        let (kernel, load) = choose_kernel(whole_panel, tuning);

        let costs = tuning.costs;
        let listing_a_placement = held.listing_nanoseconds(&costs) / held.mean_cell.max(1.0);
        Method {
            kernel,
            load,
            entries: layouts.len() as f64 * mean_lines(class, colour, &ALL_AXES),
            held_cells: layouts.len() as f64 * held_lines,
            packing_seconds: (listing_a_placement + costs.pack_placement) * 1e-9,
            streamed_listing: streamed.listing_nanoseconds(&costs),
            costs,
        }
    }

    /// The cells that its kernel would like in a list, and in a batch.
    pub fn best_cells(&self) -> BestCells {
        self.kernel.best_cells(&self.load, &self.costs)
    }

    /// The nanoseconds for one table entry, with lists and batches of at most this many cells.
    pub fn nanoseconds(&self, held_cells: f64, batch_cells: f64) -> f64 {
        let batch_cells = batch_cells.min(self.load.batch_cells);
        let load = Load { held_cells, batch_cells, ..self.load };
        self.kernel.nanoseconds(&load, &self.costs) + self.streamed_listing / held_cells
    }

    /// The seconds for one place of a panel, where each held cell meets this many streamed places.
    fn seconds_per_place(&self, streamed_places: usize) -> f64 {
        let filling = self.entries * self.nanoseconds(self.load.held_cells, f64::MAX) * 1e-9;
        let packing = self.held_cells * self.load.held_cell * self.packing_seconds;
        filling + packing / streamed_places as f64
    }
}

/// A panel of the size that most of the work is in: the median, weighted by work.
fn typical(panels: &[Panel]) -> &Panel {
    let work = |panel: &Panel| (panel.tile.size() * panel.rows.len()) as f64;
    let mut sorted: Vec<&Panel> = panels.iter().collect();
    sorted.sort_by_key(|panel| panel.tile.size());
    let mut before_the_middle = panels.iter().map(work).sum::<f64>() / 2.0;
    for panel in sorted {
        before_the_middle -= work(panel);
        if before_the_middle <= 0.0 {
            return panel;
        }
    }
    unreachable!("the halfway point is in some panel")
}

/// For each panel, a flipped one of as many of its units as are counted together.
fn some_flipped(panels: &[Panel], grain: usize) -> Vec<Panel> {
    let mut random = Rand64::new(0);
    let mut flipped = Vec::new();
    for panel in panels {
        let length = panel.units.len().min(grain);
        let start = within(&(panel.units.start..panel.units.end - length + 1), &mut random);
        flipped.push(panel.flipped(start..start + length));
    }
    flipped
}

impl Model {
    /// The model of a class, flipped if that should be faster.
    pub fn new(
        class: Box<dyn Multiplier>,
        tiling: &Tiling,
        number: usize,
        tuning: &Tuning,
    ) -> Model {
        let panels: Vec<Panel> = tiling.first_panels(number).collect();
        let size = tiling.size(number);
        let may_flip = tuning.flip.unwrap_or(size >= FLIP_FROM);
        let Some(flipped_class) = class.flipped().filter(|_| may_flip) else {
            return Model::of(class, Flip::AsDefined, panels, size, tuning);
        };
        let flipped_panels = some_flipped(&panels, tiling.grain);
        let flipped = Model::of(flipped_class, Flip::Flipped, flipped_panels, size, tuning);
        let usual = Model::of(class, Flip::AsDefined, panels, size, tuning);
        let is_forced = tuning.flip.is_some();
        if is_forced || flipped.seconds_per_size < usual.seconds_per_size { flipped } else { usual }
    }

    /// `size` is that of the whole class.
    fn of(
        class: Box<dyn Multiplier>,
        flip: Flip,
        panels: Vec<Panel>,
        size: f64,
        tuning: &Tuning,
    ) -> Model {
        let entries = size * mean_lines(&*class, 1, &ALL_AXES);
        let tries = (entries / ENTRIES_PER_TRY).clamp(FEWEST_TRIES, MOST_TRIES) as usize;
        let methods = [0, 1].map(|colour| Method::new(&*class, colour, &panels, tries, tuning));

        let panel = typical(&panels);
        let mut seconds_per_size = 0.0;
        for (colour, method) in methods.iter().enumerate() {
            let streamed_places = panel.rows.len() * panel.tile.columns[1 - colour].len();
            seconds_per_size += method.seconds_per_place(streamed_places);
        }
        seconds_per_size += class.nanoseconds(&tuning.costs) * 1e-9;
        Model { class, flip, panels, methods, size, seconds_per_size }
    }

    /// The most lines that a job takes: its tables, and then what a kernel needs to fill the last.
    pub fn job_lines(&self, extent: Extent) -> usize {
        let mut spare = 0;
        for (colour, method) in self.methods.iter().enumerate() {
            for layout in 0..self.class.layouts(colour).len() {
                let held_places = extent.band * extent.columns[colour];
                let held = held_places * self.class.most_held_cells(colour, layout);
                let streamed = extent.columns[1 - colour]
                    * self.class.most_lines(colour, layout, Axis::StreamedColumns);
                spare = spare.max(method.kernel.spare_lines(held, streamed));
            }
        }
        self.class.table_lines(extent) + spare
    }

    /// A tile with the longest of each side that any panel has.
    pub fn largest_tile(&self) -> Tile {
        let mut band = 0;
        let mut columns = [0, 0];
        for Panel { tile, .. } in &self.panels {
            band = band.max(tile.band.len());
            columns = [0, 1].map(|colour| columns[colour].max(tile.columns[colour].len()));
        }
        Tile {
            class: self.panels[0].tile.class,
            band: 0..band,
            columns: columns.map(|length| 0..length),
        }
    }
}
