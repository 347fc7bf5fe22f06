//! Chooses each colour's kernel, and models a class's cost, from a random sample of its placements.
//! The sample is seeded, and nothing here is timed, so the result follows from the board and the
//! [`Tuning`] alone.

use oorandom::Rand64;

use super::product::Product;
use crate::board::bits;
use crate::engine::parity::kernel::{
    KERNELS, Kernel, Load, MAX_BATCH_SHEETS, MAX_HELD_CELLS, SHEET,
};
use crate::engine::parity::sum::{Axis, Class, Panel, Partition, Quarter, Tile, within};
use crate::engine::pick;

/// A class of fewer terms is never flipped: its lists would be built too often.
const FLIP_FROM: f64 = 1e9;

/// The constants that shape the work. None of them changes a count.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// The name of a kernel to use wherever it can be, rather than the one that the sample favours.
    pub kernel: Option<&'static str>,
    /// Whether to flip the panels that can be, rather than where the model favours it.
    pub flip: Option<bool>,
    /// The most cells in a held list, where that is fewer than its kernel would like.
    pub list_cells: usize,
    /// The most placements in a batch, where that is fewer than its kernel would like.
    pub batch: usize,
    /// Table entries from this on are recounted by the plain method. Only tests lower it.
    pub ceiling: u16,
    #[cfg(test)]
    pub(crate) fault: Option<crate::engine::Fault>,
}

impl Default for Tuning {
    fn default() -> Tuning {
        Tuning {
            kernel: None,
            flip: None,
            list_cells: MAX_HELD_CELLS,
            batch: 1 << 22,
            ceiling: u16::MAX,
            #[cfg(test)]
            fault: None,
        }
    }
}

/// How one colour of a class is counted.
pub struct Method {
    pub kernel: &'static dyn Kernel,
    /// With the list and the batch that the kernel would like, as far as a panel allows.
    pub load: Load,
    /// The time to list a held cell, and a streamed one.
    listing: [f64; 2],
    /// The table entries for each place of a tile.
    pub entries: f64,
    /// The held cells for each two places of a tile, in all layouts.
    pub held_cells: f64,
}

/// A class, and all that is known ahead about counting it.
pub struct Model {
    pub class: Box<dyn Product>,
    /// One from each band, as they will be counted. None of the band's others is larger.
    pub panels: Vec<Panel>,
    pub methods: [Method; 2],
    /// The places in all its units.
    pub size: f64,
    pub seconds_per_size: f64,
}

/// Random placements of one quarter in a class.
struct Sample {
    queens: usize,
    mean_cell: f64,
    placements: Vec<u64>,
}

impl Sample {
    /// Knuth's estimate: the product of the choices along a random descent, averaged.
    fn draw(
        quarter: &Quarter,
        tries: usize,
        random: &mut Rand64,
        cell: impl Fn(&mut Rand64) -> [u32; 2],
    ) -> Sample {
        let (mut sum, mut placements, mut queens) = (0.0, Vec::new(), 0);
        'tries: for _ in 0..tries {
            let [rows, mut columns] = cell(random);
            let (mut diagonals, mut choices) = (0, 1.0);
            queens = rows.count_ones() as usize;
            for row in bits(rows) {
                let safe =
                    |column| u32::from(quarter.attacks(row, column) & diagonals == 0) << column;
                let free: u32 = bits(columns & quarter.open[row]).map(safe).sum();
                let choice = random.rand_u64() as u32 % free.count_ones().max(1);
                let Some(column) = bits(free).nth(choice as usize) else { continue 'tries };
                choices *= f64::from(free.count_ones());
                (columns, diagonals) =
                    (columns ^ 1 << column, diagonals | quarter.attacks(row, column));
            }
            sum += choices;
            placements.push(diagonals);
        }
        Sample { queens, mean_cell: sum / tries as f64, placements }
    }

    /// Nanoseconds to list one cell: each way to share its columns, and each placement.
    fn listing(&self) -> f64 {
        let shares = (1..=self.queens)
            .map(|row| if row <= 8 { 1.7 } else { row as f64 / 2.0 })
            .product::<f64>();
        20.0 + 4.0 * shares + 3.0 * self.mean_cell
    }

    /// The disjoint pairs of a cell of these and a cell of some others.
    fn pairs(&self, other: &Sample) -> f64 {
        let disjoint = |x: &u64| other.placements.iter().filter(|&y| x & y == 0).count();
        let share = self.placements.iter().map(disjoint).sum::<usize>() as f64
            / (self.placements.len() * other.placements.len()).max(1) as f64;
        share * self.mean_cell * other.mean_cell
    }
}

/// The mean over a colour's layouts of the line sets that each place gives to these axes together.
pub fn mean_lines(class: &dyn Class, colour: usize, axes: &[Axis]) -> f64 {
    let layouts = 0..class.layouts(colour).len();
    let lines =
        |layout| axes.iter().map(|&axis| class.most_lines(colour, layout, axis)).product::<usize>();
    layouts.clone().map(lines).sum::<usize>() as f64 / layouts.len() as f64
}

impl Method {
    fn sample(
        class: &dyn Class,
        colour: usize,
        panels: &[Panel],
        tries: usize,
        tuning: &Tuning,
    ) -> Method {
        let (layouts, mut random) = (class.layouts(colour), Rand64::new(0));
        // The last layout is the one that takes every line set.
        let layout = layouts.len() - 1;
        let set = |axis, places: &std::ops::Range<usize>, random: &mut Rand64| {
            let place = within(places, random);
            pick(&class.lines(colour, layout, axis, place..place + 1), random).set
        };
        let held = Sample::draw(&layouts[layout].held, tries, &mut random, |random| {
            let tile = &pick(panels, random).tile;
            [
                set(Axis::HeldRows, &tile.band, random),
                set(Axis::HeldColumns, &tile.columns[colour], random),
            ]
        });
        let streamed = Sample::draw(&layouts[layout].streamed, tries, &mut random, |random| {
            let Panel { tile, rows, .. } = pick(panels, random);
            [
                set(Axis::StreamedRows, rows, random),
                set(Axis::StreamedColumns, &tile.columns[1 - colour], random),
            ]
        });

        let lines = |axes: &[Axis]| mean_lines(class, colour, axes);
        let (tile, held_cells) =
            (&typical(panels).tile, lines(&[Axis::HeldRows, Axis::HeldColumns]));
        let size = layouts[0].held.height + layouts[0].streamed.height;
        let most = Load {
            held_cell: held.mean_cell,
            streamed_cell: streamed.mean_cell,
            streamed_queens: streamed.queens,
            fullness: (held.queens + streamed.queens) as f64 / size.max(1) as f64,
            pairs: held.pairs(&streamed),
            held_cells: held_cells * (tile.band.len() * tile.columns[colour].len()) as f64,
            batch_cells: lines(&[Axis::StreamedColumns]) * tile.columns[1 - colour].len() as f64,
        };
        let loaded = |kernel: &&'static dyn Kernel| {
            let (list, batch) = kernel.best_cells(&most);
            let batch_cells = most.batch_cells.min(batch.min(MAX_BATCH_SHEETS * SHEET) as f64);
            (*kernel, Load { held_cells: most.held_cells.min(list as f64), batch_cells, ..most })
        };
        let rank = |(kernel, load): &(&dyn Kernel, Load)| match tuning.kernel {
            Some(name) if name == kernel.name() => 0.0,
            _ => kernel.nanoseconds(load),
        };
        let able = KERNELS.iter().filter(|kernel| kernel.takes(streamed.queens)).map(loaded);
        let (kernel, load) =
            able.min_by(|a, b| rank(a).total_cmp(&rank(b))).expect("some kernel takes each class");
        let axes = [Axis::HeldRows, Axis::HeldColumns, Axis::StreamedRows, Axis::StreamedColumns];
        Method {
            kernel,
            load,
            listing: [held.listing(), streamed.listing()],
            entries: layouts.len() as f64 * lines(&axes),
            held_cells: layouts.len() as f64 * held_cells,
        }
    }

    /// The seconds to list, sort and pack one held placement.
    pub fn packing_seconds(&self) -> f64 {
        (self.listing[0] / self.load.held_cell.max(1.0) + 25.0) * 1e-9
    }

    /// The nanoseconds for one table entry, with lists and batches of at most this many cells.
    pub fn nanoseconds(&self, held_cells: f64, batch_cells: f64) -> f64 {
        let load =
            Load { held_cells, batch_cells: batch_cells.min(self.load.batch_cells), ..self.load };
        self.kernel.nanoseconds(&load) + self.listing[1] / held_cells
    }
}

/// A panel of the size that most of the work is in.
fn typical(panels: &[Panel]) -> &Panel {
    let work = |panel: &Panel| (panel.tile.size() * panel.rows.len()) as f64;
    let mut sorted: Vec<&Panel> = panels.iter().collect();
    sorted.sort_by_key(|panel| panel.tile.size());
    let mut left = panels.iter().map(work).sum::<f64>() / 2.0;
    let past_the_middle = |panel: &&Panel| {
        left -= work(panel);
        left <= 0.0
    };
    sorted.into_iter().find(past_the_middle).expect("the halfway point is in some panel")
}

impl Model {
    /// Flips the class's panels if that should be faster.
    pub fn new(
        class: Box<dyn Product>,
        partition: &Partition,
        number: usize,
        tuning: &Tuning,
    ) -> Model {
        let (panels, size): (Vec<Panel>, _) =
            (partition.first_panels(number).collect(), partition.size(number));
        let flipped =
            class.flipped().filter(|_| tuning.flip.unwrap_or(size >= FLIP_FROM)).map(|class| {
                let mut random = Rand64::new(0);
                let some_units = |panel: &Panel| {
                    let length = panel.units.len().min(partition.grain);
                    let start = panel.units.start
                        + random.rand_range(0..(panel.units.len() - length + 1) as u64) as usize;
                    panel.flipped(start..start + length)
                };
                Model::sample(class, panels.iter().map(some_units).collect(), size, tuning)
            });
        let usual = Model::sample(class, panels, size, tuning);
        let is_better = |flipped: &Model| {
            tuning.flip.is_some() || flipped.seconds_per_size < usual.seconds_per_size
        };
        flipped.filter(is_better).unwrap_or(usual)
    }

    pub fn is_flipped(&self) -> bool {
        self.panels[0].is_flipped
    }

    /// A tile with the longest of each side that any panel has.
    pub fn largest_tile(&self) -> Tile {
        let longest = |side: &dyn Fn(&Tile) -> usize| {
            0..self.panels.iter().map(|panel| side(&panel.tile)).fold(0, usize::max)
        };
        let columns = [0, 1].map(|colour| longest(&|tile| tile.columns[colour].len()));
        Tile { class: self.panels[0].tile.class, band: longest(&|tile| tile.band.len()), columns }
    }

    /// `size` is that of the whole class.
    fn sample(class: Box<dyn Product>, panels: Vec<Panel>, size: f64, tuning: &Tuning) -> Model {
        let axes = [Axis::HeldRows, Axis::HeldColumns, Axis::StreamedRows, Axis::StreamedColumns];
        // A try costs as much as a few dozen entries, so small classes get few.
        let tries = (size * mean_lines(&*class, 1, &axes) / 2e4).clamp(32.0, 2048.0) as usize;
        let methods = [0, 1].map(|colour| Method::sample(&*class, colour, &panels, tries, tuning));
        let Panel { tile, rows, .. } = typical(&panels);
        let seconds = |colour: usize| {
            let method: &Method = &methods[colour];
            let packing = method.held_cells * method.load.held_cell * method.packing_seconds();
            method.entries * method.nanoseconds(method.load.held_cells, f64::MAX) * 1e-9
                + packing / (rows.len() * tile.columns[1 - colour].len()) as f64
        };
        let seconds_per_size = seconds(0) + seconds(1) + class.nanoseconds() * 1e-9;
        Model { class, panels, methods, size, seconds_per_size }
    }
}
