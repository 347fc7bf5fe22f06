//! Times a random part of a unit, and scales that to the whole of it.

use oorandom::Rand64;

use super::budget::Budget;
use super::held::{Form, Held, in_turn};
use super::nest::{Streamed, with_scratch};
use super::sizes::{SizedTile, Sizes};
use crate::engine::parity::pairs::Pairs;
use crate::engine::parity::pairs::kernel::SHEET;
use crate::engine::parity::pairs::sum::{Axis, Panel, Tile, within};
use crate::engine::{Allowance, Stop, pick};
use crate::platform::CpuTimer;

/// The batches that a list should leave time for, and the most that are streamed past it. Their
/// costs differ several times over.
const FEW_BATCHES: f64 = 4.0;
const MOST_BATCHES: usize = 24;
/// The fewest cells in a batch that is cut short for lack of time.
const FEW_CELLS: usize = 4;

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = CpuTimer::of_thread();
    (work(), start.seconds())
}

/// The core-seconds of a unit, with its share of building its panel's lists.
pub fn time_part(engine: &Pairs, unit: usize, random: &mut Rand64, allowance: Allowance) -> f64 {
    let (panel, budget) = (engine.panel_around(unit), Budget::new(engine, 1, allowance.bytes));
    let colours: f64 = (0..2)
        .map(|colour| of_colour(&budget, &panel, colour, random, allowance.seconds / 2.0))
        .sum();
    let products = (panel.tile.size() * panel.rows.len()) as f64
        * engine.models[panel.tile.class].class.nanoseconds(&engine.tuning.costs);
    (colours + products * 1e-9) / panel.units.len() as f64
}

/// The seconds that one colour takes in a whole panel. This builds one of its lists, and streams a
/// few batches past it. A list that would take too long is stood in for by a part of it.
fn of_colour(
    budget: &Budget,
    panel: &Panel,
    colour: usize,
    random: &mut Rand64,
    seconds: f64,
) -> f64 {
    let (model, stop) = (&budget.engine.models[panel.tile.class], &Stop::default());
    let (class, method) = (&*model.class, &model.methods[colour]);
    let layouts = class.layouts(colour).len();
    let layout = within(&(0..layouts), random);
    let pieces = [0, 1].map(|colour| budget.pieces(&panel.tile, colour).collect::<Vec<_>>());
    let whole = panel.tile.with_columns(colour, pick(&pieces[colour], random).clone());

    let cells_per_place = class.most_held_cells(colour, layout);
    let cells =
        |tile: &Tile| (tile.band.len() * tile.columns[colour].len() * cells_per_place) as f64;
    let streaming_a_cell =
        |tile: &Tile| cells(tile) * method.nanoseconds(cells(tile), f64::MAX) * 1e-9;
    let cost = |tile: &Tile| {
        cells(tile) * method.load.held_cell * method.packing_seconds
            + FEW_BATCHES * method.load.batch_cells * streaming_a_cell(tile)
    };
    let mut tile = whole.clone();
    while cost(&tile) > seconds && tile.band.len() * tile.columns[colour].len() > 1 {
        let side =
            if tile.columns[colour].len() > 1 { &mut tile.columns[colour] } else { &mut tile.band };
        let start = side.start + within(&(0..2), random) * (side.len() / 2);
        *side = start..start + side.len().div_ceil(2);
    }
    // Where even the least tile is too much, cells are so large that a few make a fair batch.
    let most_streamed = ((seconds / streaming_a_cell(&tile)) as usize).max(FEW_CELLS);
    let shallower =
        method.nanoseconds(cells(&tile), f64::MAX) / method.nanoseconds(cells(&whole), f64::MAX);

    let sizes = Sizes::new(budget, tile.clone(), stop).only(colour, layout);
    let ((), measuring) = timed(|| sizes.count_here());
    let most = budget.lists / layouts as u64;
    let parts = sizes.cut(most);
    let SizedTile { tile: part, bytes } = pick(&parts, random);
    let setup = budget.setup(tile.class, colour, layout, stop);
    let (held, packing) = timed(|| match sizes.cells(colour, layout, part) {
        cells if *bytes > most => Held { cells, form: Form::Loose(budget.loose_placements()) },
        cells => cells.pack(&setup, &in_turn),
    });

    let (start, mut batches, mut streaming) = (CpuTimer::of_thread(), 0, 0.0);
    let offset = random.rand_float();
    while batches == 0
        || (batches < MOST_BATCHES && start.seconds() < (4.0 * packing).min(seconds - packing))
    {
        // Steps of the golden ratio spread the row places evenly.
        let place = (offset + batches as f64 * 0.618_033_988_75).fract();
        let rows = panel.rows.start + (place * panel.rows.len() as f64) as usize;
        let sets = class.lines(colour, layout, Axis::StreamedRows, rows..rows + 1);
        let job = part.with_columns(1 - colour, pick(&pieces[1 - colour], random).clone());
        let mut streamed =
            Streamed::new(class, colour, layout, &job, rows, pick(&sets, random).set);
        let length = SHEET * setup.sheets_per_batch(streamed.columns.len().div_ceil(SHEET));
        let windows: Vec<_> = streamed.columns.chunks(length.min(most_streamed)).collect();
        let scale = (sets.len() * windows.len() * pieces[1 - colour].len()) as f64;
        streamed.columns = pick(&windows, random).to_vec();
        let lines = setup.lines_for(held.cells.len(), streamed.columns.len());
        let fill = || {
            with_scratch(lines, |scratch, mut memory| {
                drop(setup.fill(&held, &streamed, scratch, &mut memory))
            })
        };
        (batches, streaming) = (batches + 1, streaming + scale * timed(fill).1);
    }
    let streaming = streaming / batches as f64 * panel.rows.len() as f64 / shallower;
    let lists = (layouts * pieces[colour].len()) as f64 * cells(&whole) / cells(&tile);
    lists * (measuring + parts.len() as f64 * (packing + streaming))
}
