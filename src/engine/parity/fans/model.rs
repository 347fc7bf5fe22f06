//! The time of a class by a formula, for weighing progress. It looks at no clock.

use super::class::Class;
use super::strip::Strip;
use crate::engine::Costs;
use crate::engine::parity::words::binomial;

/// On an even board, about this share of the γ is wanted.
const SHARE_WANTED: f64 = 0.8;

/// The chance that a square is safe from so many queens of its colour. They crowd the long diagonals,
/// so the board acts as if it had fewer.
fn chance_safe(size: usize, queens: usize) -> f64 {
    let diagonals = 0.756 * size as f64 + 0.06 * queens as f64;
    (1.0 - queens as f64 / diagonals).max(0.0).powi(2)
}

/// The nanoseconds of a fill in one window: those that any fan takes, and those for each tip.
fn fill(size: usize, held: usize, streamed: usize, costs: &Costs) -> [f64; 2] {
    let width = size.div_ceil(2);
    let mut placements: f64 =
        (0..held).map(|row| (held - row) as f64 * chance_safe(size, row)).product();
    let mut for_the_fan = costs.fan_held * placements;
    for row in 0..streamed - 2 {
        let free = (width - row) as f64;
        for_the_fan +=
            free * (costs.fan_sieve * placements + costs.fan_part * binomial(width, row) as f64);
        placements *= free * chance_safe(size, held + row);
    }
    let lists = (binomial(width, streamed - 2) as f64).min(placements);
    let pairs = binomial(width - streamed + 2, 2) as f64;
    for_the_fan += costs.fan_slice * placements + costs.fan_list * lists;
    [for_the_fan, pairs * (costs.fan_pair * placements + costs.fan_entry * lists)]
}

/// The core-seconds of all a class's units.
pub fn seconds(class: &Class, costs: &Costs) -> f64 {
    let Class { size, even, odd, queens, work, .. } = *class;
    let quarters = [[queens[1], queens[0]], [even.width - queens[0], odd.width - queens[1]]];
    let strip = Strip { size };
    let wanted = if class.is_even() { SHARE_WANTED } else { 1.0 };
    let row_sets = wanted * work.row_sets as f64;
    let terms = strip.row_windows() * strip.column_windows() * binomial(even.width, queens[0]);
    let mut nanoseconds = costs.fan_product * row_sets * terms as f64;
    for ([held, streamed], held_row_sets) in quarters.into_iter().zip(work.held) {
        let [for_the_fan, for_a_tip] = fill(size, held, streamed, costs);
        // An odd board's window passes two lines at once, and either may end a cut.
        let row_cuts = |streamed: usize| {
            (held + streamed) as f64 - (size % 2 * held * streamed) as f64 / odd.width as f64
        };
        // Each column cut has the sets of one window, and those that later ones add.
        let later_windows = odd.width - size % 2 * held;
        let column_sets = held as f64 + (later_windows * streamed) as f64 / even.width as f64;
        nanoseconds += column_sets
            * (row_cuts(streamed - 2) * held_row_sets as f64 * for_the_fan
                + row_cuts(streamed) * row_sets * for_a_tip);
    }
    nanoseconds * 1e-9
}
