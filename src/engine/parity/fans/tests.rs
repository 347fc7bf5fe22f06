//! Partition 4 against the plain search, and against its own definition.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use super::*;
use crate::engine::testing::{Moment, stopped_subtotals, subtotals};
use crate::engine::{Stop, textbook};
use crate::{Puzzle, Simd};

fn usual(size: usize) -> Fans {
    tuned(size, Tuning::default())
}

fn tuned(size: usize, tuning: Tuning) -> Fans {
    Fans::new(size, Backend::new(Simd::Auto).unwrap(), tuning)
}

fn whole(engine: &Fans, unit: usize) -> Product<'_> {
    let (class, terms) = engine.terms_of(unit);
    Product::new(class, terms, None, None)
}

fn searched(size: usize, terms: &[Term]) -> u128 {
    let puzzle = Puzzle::new(size).unwrap();
    let search =
        |term: &Term| textbook::count_split(&puzzle, term.rows, term.columns, term.is_dark);
    terms.iter().map(|term| term.weight * search(term)).sum()
}

/// The different terms that the board's symmetries make of one, as the dark queens' rows and columns.
fn images(size: usize, term: &Term) -> Vec<(u32, u32)> {
    let all = crate::board::low_bits(size);
    let reversed = |lines: u32| lines.reverse_bits() >> (32 - size);
    let mut images = Vec::new();
    for symmetry in 0..8 {
        let Term { mut rows, mut columns, mut is_dark, .. } = *term;
        for (bit, lines) in [(1, &mut rows), (2, &mut columns)] {
            if symmetry & bit != 0 {
                *lines = reversed(*lines);
                is_dark ^= size.is_multiple_of(2);
            }
        }
        if symmetry & 4 != 0 {
            (rows, columns) = (columns, rows);
        }
        images.push(if is_dark { (rows, columns) } else { (all ^ rows, all ^ columns) });
    }
    images.sort_unstable();
    images.dedup();
    images
}

/// Terms that a symmetry relates have one value. So the weights of each such family must add up to its
/// size, and the families must hold every term of the class.
#[test]
fn the_weights_take_every_term_exactly_once() {
    // These have words that are chiral, periodic, and their own complements.
    for size in [8, 9, 10, 11, 12, 13, 14] {
        let engine = usual(size);
        let mut families: HashMap<(u32, u32), (usize, u128)> = HashMap::new();
        for term in (0..engine.units()).flat_map(|unit| whole(&engine, unit).each_term()) {
            let images = images(size, &term);
            families.entry(images[0]).or_insert((images.len(), 0)).1 += term.weight;
        }
        for (term, &(images, weight)) in &families {
            assert_eq!(weight, images as u128 * engine.multiple(), "N = {size}, {term:?}");
        }
        let terms_of = |class: &Class| {
            let even = crate::engine::parity::words::binomial(class.even.width, class.queens[0]);
            let odd = crate::engine::parity::words::binomial(class.odd.width, class.queens[1]);
            let is_two_classes = class.is_even() && 4 * class.queens[1] < size;
            (even * odd).pow(2) * (1 + usize::from(is_two_classes))
        };
        let taken: usize = families.values().map(|&(images, _)| images).sum();
        assert_eq!(taken, engine.classes.iter().map(terms_of).sum::<usize>(), "N = {size}");
    }
}

#[test]
fn each_unit_is_the_weighted_sum_of_its_plain_terms_on_every_back_end() {
    for size in 8..=12 {
        let engine = usual(size);
        let plain = |unit| searched(size, &whole(&engine, unit).each_term());
        let expected: Vec<u128> = (0..engine.units()).map(plain).collect();
        for backend in Backend::all() {
            let engine = Fans::new(size, backend, Tuning::default());
            assert!(expected.iter().any(|&subtotal| subtotal > 0));
            assert_eq!(subtotals(&engine, 1, u64::MAX), expected, "N = {size}, {backend:?}");
        }
    }
}

/// Boards this large have lists of several batches, and need all 32 diagonals.
#[test]
fn slow_fills_of_the_largest_boards_match_the_plain_search() {
    let mut random = Rand64::new(1);
    for size in 29..=32 {
        let engine = usual(size);
        let balanced = |class: &Class| (4 * class.queens[1]).abs_diff(size - 1) <= 2;
        let cheaper = engine.classes.iter().take_while(|class| !balanced(class));
        let unit = cheaper.map(Class::units).sum::<usize>() + 10_000;
        let (terms, sum) = engine.sample_terms(unit, &mut random, u64::MAX).unwrap();
        assert!(sum > 0);
        assert_eq!(sum, searched(size, &terms), "N = {size}");
    }
}

#[test]
fn every_kernel_of_fans_matches_the_plain_search_on_long_lists() {
    for backend in Backend::all() {
        let engine = Fans::new(25, backend, Tuning::default());
        let (mut random, mut solutions) = (Rand64::new(2), Vec::new());
        for stratum in engine.strata() {
            let unit = stratum.groups[0].units.end - 1;
            let (terms, sum) = engine.sample_terms(unit, &mut random, u64::MAX).unwrap();
            assert_eq!(sum, searched(25, &terms), "unit {unit}, {backend:?}");
            solutions.push(sum);
        }
        assert!(solutions.iter().filter(|&&sum| sum > 0).count() >= 3, "{solutions:?}");
    }
}

#[test]
fn the_second_pass_has_other_words_and_the_same_subtotals() {
    for size in 8..=17 {
        let second = tuned(size, Tuning { is_second_pass: true, ..Tuning::default() });
        let first = usual(size);
        assert_eq!(subtotals(&second, 1, u64::MAX), subtotals(&first, 1, u64::MAX), "N = {size}");
        let alphas = |engine: &Fans, unit| engine.terms_of(unit).1.alphas;
        assert!(
            size < 12
                || (0..first.units()).any(|unit| alphas(&first, unit) != alphas(&second, unit))
        );
    }
}

#[test]
fn no_tuning_moves_a_subtotal() {
    for size in [12, 13] {
        let expected = subtotals(&usual(size), 1, u64::MAX);
        let usual = Tuning::default();
        for tuning in [Tuning { batch: 2, ..usual }, Tuning { ceiling: 2, ..usual }] {
            assert_eq!(subtotals(&tuned(size, tuning), 1, u64::MAX), expected, "{tuning:?}");
        }
    }
}

#[test]
fn a_unit_has_the_same_sum_in_pieces_and_with_short_lists() {
    for size in [17, 18] {
        let engine = usual(size);
        let units = (0..engine.units()).map(|unit| whole(&engine, unit));
        let whole = units.max_by_key(Product::products).unwrap();
        // The sum, and the bytes that the lists and the tables took.
        let within = |lists: u64, tables: u64| {
            let mut workspace = Workspace::new(engine.backend, lists, usize::MAX);
            let mut sum = 0;
            for piece in &whole.pieces(tables) {
                sum += whole.of_piece(piece).sum(
                    &mut workspace,
                    &Tuning::default(),
                    &Stop::default(),
                    || (),
                );
            }
            (sum, 8 * workspace.filler.room() as u64, 2 * workspace.tables.len() as u64)
        };
        let (expected, lists, tables) = within(1 << 30, 1 << 30);
        assert!(expected > 0);
        let (sum, fewer_lists, fewer_tables) = within(lists - 8, tables / 3);
        assert_eq!(sum, expected, "N = {size}");
        assert!(fewer_lists < lists, "N = {size}");
        assert!(fewer_tables <= tables / 3, "N = {size}: {fewer_tables} bytes of {tables}");
        assert_eq!(within(1 << 30, 1).0, expected, "N = {size}, in the smallest pieces");
    }
}

#[test]
fn units_have_the_same_subtotals_under_the_least_memory() {
    let engine = usual(22);
    let units: Vec<usize> = scattered(engine.units()).take(12).collect();
    let within = |memory| stopped_subtotals(&engine, units.clone(), memory, Moment::Never).0;
    let expected = within(u64::MAX);
    assert!(expected.values().any(|&subtotal| subtotal > 0));
    assert_eq!(within(engine.memory(1).least), expected);
}

#[test]
fn a_count_that_is_stopped_at_random_moments_resumes_to_the_same_subtotals() {
    let engine = usual(15);
    let expected = subtotals(&engine, 1, u64::MAX);
    let mut done = BTreeMap::new();
    let mut stops_within_a_unit = 0;
    for attempt in 1..=40 {
        let left = (0..expected.len()).filter(|unit| !done.contains_key(unit)).collect();
        let moment = match attempt {
            40 => Moment::Never,
            _ if attempt % 2 == 1 => Moment::AtLook(attempt),
            _ => Moment::After(Duration::from_micros(20 * attempt as u64)),
        };
        let (finished, begun) = stopped_subtotals(&engine, left, u64::MAX, moment);
        stops_within_a_unit += usize::from(begun.iter().any(|unit| !finished.contains_key(unit)));
        done.extend(finished);
    }
    assert!(stops_within_a_unit > 0);
    assert_eq!(done.into_values().collect::<Vec<_>>(), expected);
}

/// Writes the words and the weights of some units, and the number in each class.
pub(super) fn describe(engine: &Fans, write: &mut dyn FnMut(u64)) {
    for unit in scattered(engine.units()).take(100) {
        let (class, UnitWords { alphas, not_betas, gammas, delta }) = engine.terms_of(unit);
        let words = [&alphas.members, &not_betas.members, &gammas, &vec![delta]];
        words.into_iter().flatten().for_each(|&word| write(word.into()));
        for (&alpha, &not_beta) in alphas.members.iter().zip(&not_betas.members) {
            let beta = class.odd.complement(not_beta);
            write(class.weight(alpha, beta, class.is_tied(gammas[0], delta), delta) as u64);
        }
    }
    engine.classes.iter().for_each(|class| write(class.units() as u64));
}
