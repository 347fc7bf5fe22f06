//! The whole engine against the plain form. The kernels and the partitions have tests of their own.

use std::collections::BTreeMap;
use std::time::Duration;

use oorandom::Rand64;

use super::kernel::KERNELS;
use super::*;
use crate::engine::Partition;
use crate::engine::Partition::{Direct, Sliding};
use crate::engine::parity::plain;
use crate::engine::testing::{
    Moment, by_class, holed_board, nearly_full_board, some_subtotals, subtotals, total,
};
use crate::engine::textbook;
use crate::{Puzzle, Simd, Square, Subset, published};

fn best() -> Backend {
    Backend::new(Simd::Auto).unwrap()
}

fn partitions(grid: &Grid) -> Vec<Partition> {
    if Pairs::can_slide(grid) { vec![Direct, Sliding] } else { vec![Direct] }
}

fn engine(grid: &Grid, partition: Partition, backend: Backend, tuning: Tuning) -> Pairs {
    let new = if partition == Sliding { Pairs::sliding } else { Pairs::direct };
    new(grid, backend, tuning)
}

fn usual(size: usize, partition: Partition) -> Pairs {
    engine(&Grid::plain(size), partition, best(), Tuning::default())
}

/// Each kernel, flipped and not.
fn tunings() -> impl Iterator<Item = Tuning> {
    let tuning = |name, flip| Tuning { kernel: Some(name), flip: Some(flip), ..Tuning::default() };
    KERNELS
        .into_iter()
        .flat_map(move |kernel| [false, true].map(|flip| tuning(kernel.name(), flip)))
}

/// The engine on every back end, with each tuning and each partition that the board has.
fn variants(grid: &Grid) -> impl Iterator<Item = Pairs> {
    let cases = tunings().flat_map(move |tuning| {
        partitions(grid)
            .into_iter()
            .filter(move |&partition| partition == Direct || tuning.flip == Some(false))
            .map(move |partition| (partition, tuning))
    });
    cases.flat_map(move |(partition, tuning)| {
        Backend::all().into_iter().map(move |backend| engine(grid, partition, backend, tuning))
    })
}

#[test]
fn the_plain_form_sorts_solutions_by_dark_queens_as_brute_force_does() {
    let mut random = Rand64::new(1);
    for puzzle in
        (0..=10).flat_map(|size| [0.0, 0.15].map(|share| holed_board(size, share, &mut random)))
    {
        let mut expected = vec![0; puzzle.size() + 1];
        let dark_queens = |rows: &[usize]| {
            rows.iter().zip(1..).filter(|&(row, column)| (row + column) % 2 == 0).count()
        };
        textbook::for_each_solution(&puzzle, &mut |rows| expected[dark_queens(rows)] += 1);
        assert_eq!(plain::count_by_dark_queens(&Grid::new(&puzzle)), expected, "{puzzle:?}");
    }
}

#[test]
fn every_kernel_matches_the_plain_form_class_by_class() {
    let mut random = Rand64::new(2);
    for size in 1..=12 {
        let grid = Grid::new(
            &holed_board(size, 0.1, &mut random).with_block(Square::new(1, size.min(2))).unwrap(),
        );
        let counts = plain::count_by_dark_queens(&grid).into_iter().enumerate();
        let expected: Vec<_> = counts.filter(|&(_, count)| count > 0).collect();
        variants(&grid).for_each(|engine| assert_eq!(by_class(&engine), expected, "{grid:?}"));
    }
}

#[test]
fn every_kernel_gives_the_published_counts() {
    for size in 0..=14 {
        variants(&Grid::plain(size)).for_each(|engine| {
            assert_eq!(Some(total(&engine)), published(Subset::All, size), "N = {size}")
        });
    }
}

#[test]
fn each_unit_of_partition_2_is_the_weighted_sum_of_its_plain_quadruples() {
    for size in [8, 10, 12] {
        let (grid, engine) = (Grid::plain(size), usual(size, Sliding));
        let classes = sum::shapes::tiling(&grid).1;
        for (unit, subtotal) in subtotals(&engine, 1, u64::MAX).into_iter().enumerate() {
            let panel = engine.tiling.panel_of(unit);
            let quadruples = classes[panel.tile.class]
                .quadruples(&panel.tile, panel.places(unit).streamed.start);
            let sums = quadruples.map(|(rows, columns, weight)| {
                u128::from(weight) * plain::quadruple(&grid, rows, columns)
            });
            assert_eq!(subtotal, sums.sum::<u128>(), "N = {size}, unit {unit}");
        }
    }
}

/// On an even board, a class stands for k and N − k dark queens together.
fn assert_subtotals(table: &[(usize, &[(usize, u128)])]) {
    for &(size, expected) in table {
        for partition in partitions(&Grid::plain(size)) {
            assert_eq!(
                by_class(&usual(size, partition)),
                expected,
                "N = {size}, partition {partition}"
            );
        }
    }
}

#[test]
fn subtotals_by_dark_queens() {
    assert_subtotals(&[
        (8, &[(4, 92)]),
        (9, &[(3, 48), (5, 304)]),
        (10, &[(4, 724)]),
        (11, &[(3, 24), (5, 2224), (7, 432)]),
        (12, &[(4, 1204), (6, 12_996)]),
        (13, &[(3, 16), (5, 14_256), (7, 58_392), (9, 1048)]),
        (16, &[(4, 152), (6, 2_286_132), (8, 12_486_228)]),
        (17, &[(5, 43_736), (7, 22_895_000), (9, 70_637_480), (11, 2_238_800), (13, 88)]),
    ]);
}

#[test]
#[ignore = "half a minute; `.ci/run` runs it"]
fn slow_subtotals_past_32_bits() {
    assert_subtotals(&[(
        19,
        &[(5, 26_296), (7, 156_210_840), (9, 3_508_201_080), (11, 1_298_380_976), (13, 5_238_656)],
    )]);
    assert_eq!(
        by_class(&usual(20, Sliding)),
        [(6, 12_533_164), (8, 8_807_622_928), (10, 30_209_032_792)]
    );
}

#[test]
fn symmetry_is_used_on_symmetric_boards_with_holes() {
    for size in [9, 10, 12] {
        let images = |a, b| {
            [a, size + 1 - a]
                .into_iter()
                .flat_map(move |a| [b, size + 1 - b].map(|b| Square::new(a, b)))
        };
        let puzzle = images(1, 3)
            .chain(images(3, 1))
            .chain(images(4, 4))
            .try_fold(Puzzle::new(size).unwrap(), Puzzle::with_block)
            .unwrap();
        let (grid, expected) = (Grid::new(&puzzle), textbook::count(&puzzle));
        assert!(grid.is_fully_symmetric());
        variants(&grid).for_each(|engine| assert_eq!(total(&engine), expected));
    }
}

#[test]
fn the_widest_masks_work() {
    let (mut random, mut most_rows) = (Rand64::new(3), 0);
    for size in (24..=32).chain([31, 32, 32]) {
        let puzzle = nearly_full_board(size, 14, &mut random);
        let expected = textbook::count(&puzzle);
        for tuning in tunings() {
            let classes = by_class(&engine(&Grid::new(&puzzle), Direct, best(), tuning));
            assert_eq!(classes.iter().map(|class| class.1).sum::<u128>(), expected, "{puzzle:?}");
            most_rows = classes
                .iter()
                .map(|&(dark, _)| dark.max(size - dark) / 2)
                .fold(most_rows, usize::max);
        }
    }
    assert!(most_rows > 8, "no solution needed more rows than a join takes");
}

#[test]
fn no_tuning_or_memory_cap_moves_a_subtotal() {
    for (size, partition) in [(11, Direct), (12, Direct), (12, Sliding)] {
        let expected = subtotals(&usual(size, partition), 1, u64::MAX);
        for forced in tunings() {
            for tuning in [
                Tuning { list_cells: 1, ..forced },
                Tuning { list_cells: 100, batch: 5, ..forced },
                Tuning { ceiling: 3, ..forced },
            ] {
                let engine = engine(&Grid::plain(size), partition, best(), tuning);
                assert_eq!(subtotals(&engine, 64, u64::MAX), expected, "{tuning:?}");
            }
        }
    }
    for (size, partition, flip) in [(17, Direct, false), (17, Direct, true), (16, Sliding, false)] {
        let engine = engine(
            &Grid::plain(size),
            partition,
            best(),
            Tuning { flip: Some(flip), ..Tuning::default() },
        );
        assert_eq!(subtotals(&engine, 1, engine.memory(1).least), subtotals(&engine, 1, u64::MAX));
    }
}

#[test]
fn lists_that_do_not_fit_the_cap_are_packed_in_parts() {
    let engine = usual(22, Sliding);
    let first_of_each = engine.strata().into_iter().map(|stratum| stratum.groups[1].units.start);
    let count =
        |memory| some_subtotals(&engine, first_of_each.clone().collect(), memory, Moment::Never);
    let expected = count(u64::MAX);
    assert!(expected.values().filter(|&&subtotal| subtotal > 0).count() >= 2);
    assert_eq!(count(engine.memory(1).least), expected);
}

#[test]
fn a_count_that_is_stopped_at_random_moments_resumes_to_the_same_subtotals() {
    let mut random = Rand64::new(4);
    for (partition, flip, is_tight) in [
        (Direct, false, false),
        (Direct, true, true),
        (Sliding, false, false),
        (Sliding, false, true),
    ] {
        let engine = engine(
            &Grid::plain(16),
            partition,
            best(),
            Tuning { flip: Some(flip), ..Tuning::default() },
        );
        let expected = subtotals(&engine, 1, u64::MAX);
        let memory = if is_tight { engine.memory(1).least } else { u64::MAX };
        let (mut done, mut stopped) = (BTreeMap::new(), 0);
        for attempt in 1.. {
            // The first attempts stop while cells are measured and lists built, and later ones go further.
            let moment = match attempt % 2 {
                0 => Moment::AtLook(random.rand_range(0..attempt * attempt) as usize),
                _ => Moment::After(Duration::from_micros(
                    random.rand_range(0..10 * attempt * attempt),
                )),
            };
            let left = (0..expected.len()).filter(|unit| !done.contains_key(unit)).collect();
            done.extend(some_subtotals(
                &engine,
                left,
                memory,
                if attempt > 80 { Moment::Never } else { moment },
            ));
            if done.len() == expected.len() {
                break;
            }
            stopped += 1;
        }
        assert!(stopped >= 5, "only {stopped} attempts were stopped");
        assert_eq!(done.into_values().collect::<Vec<_>>(), expected);
    }
}

#[test]
fn some_kernel_takes_each_class_of_the_largest_boards() {
    for size in 27..=32 {
        for model in partitions(&Grid::plain(size))
            .into_iter()
            .flat_map(|partition| usual(size, partition).models)
        {
            let queens = model.methods.each_ref().map(|method| method.load.streamed_queens);
            assert!(
                queens.iter().all(|&queens| KERNELS.iter().any(|kernel| kernel.takes(queens + 1)))
            );
        }
    }
}

/// Writes every panel's bounds, some of its terms with their weights, and every line set of every axis.
pub(super) fn describe(engine: &Pairs, write: &mut dyn FnMut(u64)) {
    use super::sum::Axis;
    let mut random = Rand64::new(0);
    let mut ends = vec![[0; 4]; engine.models.len()];
    for number in 0..engine.tiling.panel_count() {
        let panel = engine.tiling.panel(number);
        let tile = &panel.tile;
        let axes = [&tile.band, &panel.rows, &tile.columns[0], &tile.columns[1]];
        for (end, places) in ends[tile.class].iter_mut().zip(axes) {
            *end = places.end.max(*end);
            write(places.start as u64);
            write(places.end as u64);
        }
        let rows = panel.places(panel.units.end - 1).streamed;
        [panel.units.end, rows.start, rows.end].into_iter().for_each(|number| write(number as u64));
        if number % 16 == 0 {
            for chosen in engine.models[tile.class].class.some_terms(tile, rows.start, &mut random)
            {
                let Term { rows, columns, is_dark, weight } = chosen.term;
                [rows.into(), columns.into(), is_dark.into(), weight as u64]
                    .into_iter()
                    .for_each(&mut *write);
            }
        }
    }
    for (model, ends) in engine.models.iter().zip(ends) {
        let layout = model.class.layouts(0).len() - 1;
        let axes = [Axis::HeldRows, Axis::StreamedRows, Axis::HeldColumns, Axis::StreamedColumns];
        for (axis, end) in axes.into_iter().zip(ends) {
            model
                .class
                .lines(0, layout, axis, 0..end)
                .iter()
                .for_each(|lines| write(lines.set.into()));
        }
    }
}
