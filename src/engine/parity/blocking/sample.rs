//! Takes a few random terms of a unit through the real lists, kernels and product, for an audit.

use std::ops::Range;

use oorandom::Rand64;

use super::budget::Budget;
use super::held::in_turn;
use super::measure::Sizes;
use super::tile::Lists;
use crate::engine::parity::Parity;
use crate::engine::parity::sum::{Tile, within};
use crate::engine::{Stop, Term, pick};

/// The lists around the terms hold about this many placements: enough for a deep tree.
const PLACEMENTS: f64 = 4e6;

/// Some terms, and the weighted sum that the engine finds for them.
pub fn terms(engine: &Parity, unit: usize, random: &mut Rand64, memory: u64) -> (Vec<Term>, u128) {
    let (panel, budget, stop) =
        (engine.panel_around(unit), Budget::new(engine, 1, memory), Stop::default());
    let model = &engine.models[panel.tile.class];
    let mut tile = panel.tile.clone();
    for (columns, method) in tile.columns.iter_mut().zip(&model.methods) {
        let each = tile.band.len() as f64 * method.held_cells * method.load.held_cell;
        let length = ((PLACEMENTS / each) as usize).clamp(1, columns.len().min(64));
        let start = within(&(columns.start..columns.end + 1 - length), random);
        *columns = start..start + length;
    }
    let sizes = Sizes::new(&budget, tile.clone(), &stop);
    for colour in 0..2 {
        sizes.layouts(colour).flat_map(|layout| sizes.jobs(colour, layout)).for_each(|job| job());
    }
    let mut tiles = Vec::new();
    sizes.cut(tile, budget.lists, &mut tiles);
    let own = |band: &Range<usize>| {
        let strip = if panel.is_flipped { panel.strip(unit) } else { band.clone() };
        band.start.max(strip.start)..band.end.min(strip.end)
    };
    tiles.retain(|(tile, _)| !own(&tile.band).is_empty());
    let (tile, bytes) = pick(&tiles, random);
    let lists = Lists::new(&sizes, tile, *bytes > budget.lists);
    lists.slots().for_each(|slot| slot.build(&in_turn));

    let pieces = *pick(&lists.pairs().collect::<Vec<_>>(), random);
    let rows =
        within(&if panel.is_flipped { panel.rows.clone() } else { panel.strip(unit) }, random);
    let part = Tile { band: own(&tile.band), ..lists.part(pieces) };
    let terms = model.class.some_terms(&part, rows, random);
    let counted = lists.count(rows, pieces, Some(&terms)).into_iter().sum();
    (terms.into_iter().map(|chosen| chosen.term).collect(), counted)
}
