//! Takes a few random terms of a unit through the real lists, kernels and product, for an audit.

use oorandom::Rand64;

use super::budget::Budget;
use super::held::in_turn;
use super::sizes::Sizes;
use super::tile::Lists;
use crate::engine::parity::pairs::Pairs;
use crate::engine::parity::pairs::sum::{Tile, within};
use crate::engine::{Stop, Term, pick};

/// The lists around the terms hold about this many placements: enough for a deep tree.
const PLACEMENTS: f64 = 4e6;

/// Some terms, and the weighted sum that the engine finds for them.
pub fn terms(engine: &Pairs, unit: usize, random: &mut Rand64, memory: u64) -> (Vec<Term>, u128) {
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
    sizes.count_here();

    let places = panel.places(unit);
    let own_band =
        |tile: &Tile| tile.band.start.max(places.held.start)..tile.band.end.min(places.held.end);
    let mut tiles = sizes.cut(budget.lists);
    tiles.retain(|sized| !own_band(&sized.tile).is_empty());
    let lists = Lists::new(&sizes, pick(&tiles, random));
    lists.slots().for_each(|slot| slot.build(&in_turn));

    let pieces = *pick(&lists.pairs().collect::<Vec<_>>(), random);
    let rows = within(&places.streamed, random);
    let part = Tile { band: own_band(lists.tile), ..lists.part(pieces) };
    let terms = model.class.some_terms(&part, rows, random);
    let sums = lists.count(rows, pieces, Some(&terms)).expect("nothing stops a spot check");
    (terms.into_iter().map(|chosen| chosen.term).collect(), sums.into_iter().sum())
}
