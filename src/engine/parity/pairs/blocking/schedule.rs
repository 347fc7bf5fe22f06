//! Turns units into tasks, and keeps every thread busy.
//!
//! Panels are taken in *waves*, each just large enough for the threads. A wave's held placements
//! are counted, and its panels cut into tiles whose lists fit the memory cap. The tiles are then
//! taken in *rounds*, as many at a time as fit: their lists are built, counted against, and freed.
//! Lists are shared, so they do not multiply with the threads.

use super::budget::{Budget, ROWS_PER_THREAD, wave_bytes};
use super::round::{Task, Unit, count_round};
use super::sizes::{SizedTile, Sizes};
use super::tile::Lists;
use crate::engine::parity::pairs::Pairs;
use crate::engine::parity::pairs::sum::Panel;
use crate::engine::{Crew, Job, Subtotal, scattered};

/// When a panel has to be cut, a unit ends only with its last tile. So its units are taken a few at
/// a time: enough to repay building the lists again, and this many for each thread.
const UNITS_PER_THREAD: usize = 8;

/// Some panels that are counted together, each with its wanted units.
#[derive(Default)]
struct Wave {
    panels: Vec<(Panel, Vec<usize>)>,
    rows: usize,
    bytes: u64,
}

impl Wave {
    fn has_room_for(&self, panel: &Panel, budget: &Budget) -> bool {
        let needs_rows = self.rows < ROWS_PER_THREAD * budget.threads;
        let fits = self.bytes + wave_bytes(budget.engine, panel) <= budget.wave;
        self.panels.is_empty() || (needs_rows && fits)
    }

    fn add(&mut self, panel: Panel, units: Vec<usize>, engine: &Pairs) {
        self.rows += panel.wave_rows(units.iter().copied());
        self.bytes += wave_bytes(engine, &panel);
        self.panels.push((panel, units));
    }
}

/// Counts the units that the crew wants.
pub fn count(engine: &Pairs, crew: &dyn Crew, memory: u64) {
    let budget = Budget::new(engine, crew.threads(), memory);
    let mut wave = Wave::default();
    for number in scattered(engine.tiling.panel_count()) {
        let defined = engine.tiling.panel(number);
        let wanted = defined.units.clone().filter(|&unit| crew.wants(unit)).collect();
        let flip = engine.models[defined.tile.class].flip;
        for (panel, units) in defined.into_counted(wanted, flip, engine.tiling.grain) {
            if !wave.has_room_for(&panel, &budget) {
                count_wave(&std::mem::take(&mut wave), &budget, crew);
            }
            if crew.stop().is_set() {
                return;
            }
            wave.add(panel, units, engine);
        }
    }
    count_wave(&wave, &budget, crew);
}

/// A panel that is cut into tiles whose lists fit, and its wanted units.
struct CutPanel<'a> {
    sizes: &'a Sizes<'a>,
    tiles: Vec<SizedTile>,
    units: Vec<Unit>,
}

impl<'a> CutPanel<'a> {
    fn new(panel: &Panel, wanted: &[usize], sizes: &'a Sizes) -> CutPanel<'a> {
        let budget = sizes.budget;
        let tiles = sizes.cut(budget.lists);
        let mut jobs_per_row = 0;
        for SizedTile { tile, .. } in &tiles {
            jobs_per_row += budget.pieces(tile, 0).count() * budget.pieces(tile, 1).count();
        }
        let mut units = Vec::with_capacity(wanted.len());
        for &unit in wanted {
            let places = panel.places(unit);
            let subtotal = Subtotal::new(unit, jobs_per_row * places.streamed.len());
            units.push(Unit { places, subtotal });
        }
        CutPanel { sizes, tiles, units }
    }

    /// The units that are taken through all the tiles before the next ones start.
    fn units_at_a_time(&self) -> usize {
        let budget = self.sizes.budget;
        if self.tiles.len() == 1 {
            return usize::MAX;
        }
        budget.engine.tiling.grain.max(UNITS_PER_THREAD * budget.threads)
    }
}

/// The jobs that count held placements. The second colour has the larger cells, so it goes first.
fn sizing_jobs<'a>(all: &'a [Sizes]) -> impl Iterator<Item = Job<'a>> {
    let of_colour = |colour| all.iter().flat_map(move |sizes| sizes.jobs(colour));
    of_colour(1).chain(of_colour(0))
}

fn count_wave(wave: &Wave, budget: &Budget, crew: &dyn Crew) {
    let mut all_sizes = Vec::new();
    for (panel, _) in &wave.panels {
        all_sizes.push(Sizes::new(budget, panel.tile.clone(), crew.stop()));
    }
    crew.run(&mut sizing_jobs(&all_sizes));
    if crew.stop().is_set() {
        return;
    }
    let mut panels = Vec::new();
    for ((panel, wanted), sizes) in wave.panels.iter().zip(&all_sizes) {
        panels.push(CutPanel::new(panel, wanted, sizes));
    }

    let mut round = Vec::new();
    let mut round_bytes = 0;
    for panel in &panels {
        for units in panel.units.chunks(panel.units_at_a_time()) {
            for tile in &panel.tiles {
                // A tile that is too large is packed a part at a time, in all the room there is.
                let bytes = tile.bytes.min(budget.lists);
                if round_bytes + bytes > budget.lists {
                    count_round(std::mem::take(&mut round), crew);
                    round_bytes = 0;
                }
                if crew.stop().is_set() {
                    return;
                }
                round.push(Task { lists: Lists::new(panel.sizes, tile), units });
                round_bytes += bytes;
            }
        }
    }
    count_round(round, crew);
}
