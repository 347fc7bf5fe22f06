//! Takes random parts of a unit: to time them, and to audit them.

use oorandom::Rand64;

use super::class::UnitWords;
use super::cover::Fan;
use super::fill::{Fill, Filler};
use super::product::Product;
use super::strip::{ColumnWindows, Strip};
use super::{Allotment, Fans};
use crate::engine::{Allowance, Stop, Term, pick};
use crate::platform::CpuTimer;

/// The core-seconds of a unit, from one fill of each colour.
pub fn time_part(engine: &Fans, unit: usize, random: &mut Rand64, allowance: Allowance) -> f64 {
    let budget = Allotment::new(engine.size, allowance.bytes);
    let (class, terms) = engine.terms_of(unit);
    let whole = Product::new(class, terms, None, None);
    let pieces = whole.pieces(budget.tables);
    let piece = whole.of_piece(pick(&pieces, random));
    let mut seconds = engine.tuning.costs.fan_product * piece.products() as f64 * 1e-9;
    for colour in &piece.colours {
        let cuts = colour.column_cuts(piece.column_windows.range.clone());
        let cut = colour.column_cut(pick(&cuts, random));
        let fill = pick(&colour.row_cuts, random).with(&cut);
        let time =
            engine.with_workspace(budget, |workspace| time_fill(&fill, &mut workspace.filler));
        seconds += time * (colour.row_cuts.len() * cuts.len()) as f64;
    }
    seconds * pieces.len() as f64
}

/// A count takes its memory from the system only once, so a fill that does so is run again.
fn time_fill(fill: &Fill, filler: &mut Filler) -> f64 {
    loop {
        let room = filler.room();
        let timer = CpuTimer::of_thread();
        filler.run(fill, &Stop::default(), |_| ());
        if filler.room() <= room {
            return timer.seconds();
        }
    }
}

/// A few neighbouring terms of a unit, and the weighted sum that the engine finds for them.
pub fn terms(engine: &Fans, unit: usize, random: &mut Rand64, memory: u64) -> (Vec<Term>, u128) {
    let (class, all) = engine.terms_of(unit);
    let mut two_of = |fan: &Fan| {
        let first = random.rand_range(0..fan.members.len() as u64) as usize;
        let members =
            fan.members.iter().copied().cycle().skip(first).take(fan.members.len().min(2));
        Fan { stem: fan.stem, members: members.collect() }
    };
    let (alphas, not_betas) = (two_of(&all.alphas), two_of(&all.not_betas));
    let terms =
        UnitWords { alphas, not_betas, gammas: vec![*pick(&all.gammas, random)], delta: all.delta };
    let strip = Strip { size: engine.size };
    let [rows, columns] = [strip.row_windows(), strip.column_windows()].map(|windows| {
        let first = random.rand_range(0..windows as u64 - 1) as usize;
        first..first + 2
    });
    let product = Product::new(class, terms, Some(rows), Some(ColumnWindows::just(columns)));
    let sum = engine.with_workspace(Allotment::new(engine.size, memory), |workspace| {
        product.sum(workspace, &engine.tuning, &Stop::default(), || ())
    });
    (product.each_term(), sum)
}
