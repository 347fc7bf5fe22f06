//! Fills of real shapes, and of every awkward size, against a search that knows only squares.

use std::collections::BTreeSet;

use oorandom::Rand64;

use super::super::product::Product;
use super::super::sets::Sets;
use super::super::{Fans, Tuning};
use super::*;
use crate::engine::scattered;

type Queen = [Place; 2];

fn is_safe([row, column]: Queen, queens: &[Queen]) -> bool {
    queens
        .iter()
        .all(|other| other[1] != column && other[0].abs_diff(row) != other[1].abs_diff(column))
}

/// Gives `found` each way to add queens on these rows, in any of these columns.
fn search(
    queens: &mut Vec<Queen>,
    rows: &[Place],
    columns: &[Place],
    found: &mut dyn FnMut(&[Queen]),
) {
    let Some((&row, later)) = rows.split_first() else { return found(queens) };
    for &column in columns {
        if is_safe([row, column], queens) {
            queens.push([row, column]);
            search(queens, later, columns, found);
            queens.pop();
        }
    }
}

fn held_placements(fill: &Fill) -> Vec<Vec<Queen>> {
    let mut all = Vec::new();
    search(&mut Vec::new(), fill.held_rows, fill.held_columns, &mut |queens| {
        all.push(queens.to_vec())
    });
    all
}

fn word(queens: &[Queen]) -> u64 {
    queens.iter().fold(0, |word, &[row, column]| word | attacks(row, column))
}

fn stems(tree: &Tree) -> Vec<Vec<Place>> {
    tree.levels.iter().fold(vec![Vec::new()], |stems, level| {
        let children = |(stem, rows): (Vec<Place>, &Vec<Place>)| -> Vec<Vec<Place>> {
            rows.iter().map(|&row| [&stem[..], &[row]].concat()).collect()
        };
        stems.into_iter().zip(level).flat_map(children).collect()
    })
}

/// The counts by slot, and then by tip.
type BySlotAndTip = Vec<Vec<u32>>;

fn empty_table(fill: &Fill) -> BySlotAndTip {
    vec![vec![0; fill.tips.iter().map(Vec::len).sum::<usize>() + EIGHT]; fill.columns.wanted]
}

/// Each held placement comes so many times.
fn searched(fill: &Fill, held: &[(&[Queen], usize)]) -> BySlotAndTip {
    let Sets { width, positions, .. } = fill.columns.sets;
    let columns: Vec<Place> = (0..positions).map(|position| fill.columns.at(position)).collect();
    let slot_of = |streamed: &[Queen], last_two: [Queen; 2]| {
        let all = streamed.iter().chain(&last_two);
        let set: u32 = all.map(|queen| 1 << ((queen[1] - columns[0]) / 2)).sum();
        let fits_a_window = set >> set.trailing_zeros() >> width == 0;
        fits_a_window.then(|| fill.columns.slot(set)).flatten()
    };
    let (mut table, mut first_tip) = (empty_table(fill), 0);
    for (stem, tips) in stems(fill.tree).iter().zip(fill.tips) {
        let rows: BTreeSet<Place> = tips.as_flattened().iter().copied().collect();
        for &(placement, times) in held {
            search(&mut placement.to_vec(), stem, &columns, &mut |queens| {
                let squares =
                    rows.iter().flat_map(|&row| columns.iter().map(move |&column| [row, column]));
                let safe: Vec<Queen> = squares.filter(|&square| is_safe(square, queens)).collect();
                let on = |row: Place| {
                    let start = safe.partition_point(|square| square[0] < row);
                    safe[start..].iter().copied().take_while(move |square| square[0] == row)
                };
                for (tip, &[upper, lower]) in (first_tip..).zip(tips) {
                    for first in on(upper) {
                        for second in on(lower).filter(|&second| is_safe(second, &[first])) {
                            if let Some(slot) = slot_of(&queens[placement.len()..], [first, second])
                            {
                                table[usize::from(slot)][tip] += times as u32;
                            }
                        }
                    }
                }
            });
        }
        first_tip += tips.len();
    }
    assert!(table.iter().flatten().any(|&count| count > 0), "the fill has something to count");
    table
}

fn note(table: &mut BySlotAndTip, TipCounts { first_tip, groups, counts }: TipCounts) {
    for (row, counts) in table.iter_mut().zip(counts.chunks(groups)) {
        row[first_tip..][..groups * EIGHT].copy_from_slice(counts.as_flattened());
    }
}

/// Checks every back end, both when long parts wait in their queues and when they are counted at once.
fn check(fill: &Fill, held: &[(&[Queen], usize)]) {
    let expected = searched(fill, held);
    let words: Vec<u64> =
        held.iter().flat_map(|&(queens, times)| vec![word(queens); times]).collect();
    for backend in Backend::all() {
        for most_waiting in [usize::MAX, 0] {
            let (mut lists, mut memory) = (stem::SieveLists::new(1 << 28), Pages::default());
            lists.most_waiting = most_waiting;
            let mut gram = Gram::new(fill, backend, &mut memory);
            assert!(stem::sieve_all(fill, &words, &mut lists, &mut gram, &Stop::default()).is_ok());
            let mut table = empty_table(fill);
            gram.counts().for_each(|counts| note(&mut table, counts));
            let shape = (words.len(), fill.tips[0].len(), fill.tree.levels.len());
            assert!(
                table == expected,
                "{backend:?}, {most_waiting}: held, tips and stem are {shape:?}"
            );
        }
    }
}

/// Gives `test` the fill of a unit with full fans that has the most branches, in its longest column cut.
fn with_a_real_fill(size: usize, test: impl FnOnce(&Fill)) {
    let engine = Fans::new(size, Backend::PORTABLE, Tuning::default());
    let units = scattered(engine.units()).map(|unit| engine.terms_of(unit));
    let (class, words) = { units }
        .find(|(class, words)| words.alphas.members.len() >= 28 && class.queens[1] >= 7)
        .unwrap();
    let product = Product::new(class, words, None, None);
    let colour = &product.colours[0];
    let cuts = colour.column_cuts(product.column_windows.range.clone());
    let cut = colour.column_cut(cuts.iter().max_by_key(|cut| cut.len()).unwrap());
    let fills = colour.row_cuts.iter().map(|rows| rows.with(&cut));
    test(&fills.max_by_key(|fill| (fill.tips.len().min(2), fill.tips[0].len())).unwrap());
}

#[test]
fn real_fills_of_the_largest_boards_match_the_plain_search_on_every_back_end() {
    for size in 29..=32 {
        with_a_real_fill(size, |fill| {
            assert!(fill.tips.len() > 1 && fill.tips[0].len() >= 28 && fill.columns.wanted > 3000);
            let all = held_placements(fill);
            check(fill, &[(&all[all.len() / 2][..], 2), (&all[0][..], 1)][..1 + size % 2]);

            let mut expected: Vec<u64> = all.iter().map(|queens| word(queens)).collect();
            expected.sort_unstable();
            for backend in Backend::all() {
                let mut listed: Vec<u64> = Vec::new();
                let mut take = |part: &[u64]| {
                    assert!(part.len() <= 100);
                    listed.extend(part);
                    Ok(())
                };
                assert!(held::HeldCell::default().in_parts(fill, backend, 100, &mut take).is_ok());
                listed.sort_unstable();
                assert!(listed == expected, "N = {size}, {backend:?}");
            }
        });
    }
}

/// Gives `test` a fill of few columns, with a branch for each stem. It has so many tips on 19 rows.
fn with_a_small_fill(
    stems: &[Vec<Place>],
    tips: usize,
    positions: usize,
    test: impl FnOnce(&Fill),
) {
    let mut random = Rand64::new(tips as u128);
    let mut tip = || {
        let [first, apart] = [19, 18].map(|end| random.rand_range(0..end) as Place);
        [first, (first + 1 + apart) % 19].map(|row| 8 + 2 * row)
    };
    let tips: Vec<Vec<Tip>> = stems.iter().map(|_| (0..tips).map(|_| tip()).collect()).collect();
    let sets = Sets::new(positions, positions, stems[0].len() + 2);
    let wanted = crate::engine::parity::words::subsets(positions, sets.size);
    let columns = Columns::new(0, sets, wanted);
    test(&Fill {
        held_rows: &[9, 21, 31],
        held_columns: &[1, 5, 15],
        tree: &Tree::new(stems),
        tips: &tips,
        columns: &columns,
        turns: &Turns::new(&columns),
    })
}

#[test]
fn tips_on_both_sides_of_each_lane_boundary_are_counted_on_every_back_end() {
    for tips in [1, 7, 8, 9, 15, 16, 17, 24, 25, 28, 32, 33, 48, 49] {
        with_a_small_fill(&[vec![2, 0], vec![2, 4]], tips, 6, |fill| {
            let all = held_placements(fill);
            check(fill, &all.iter().map(|queens| (&queens[..], 70)).collect::<Vec<_>>());
        });
    }
}

#[test]
fn lists_on_both_sides_of_each_step_batch_and_stretch_are_counted_on_every_back_end() {
    // With no stem the held list is the last list, and with one row it is sieved whole.
    for stem in [vec![], vec![2]] {
        with_a_small_fill(&[stem], 9, 4, |fill| {
            let all = held_placements(fill);
            for boundary in [32, 64, 96, 128, 192, 256, 384, 512, 1024, 1536, 3072, 6144] {
                for length in boundary - 1..=boundary + 1 {
                    check(fill, &[(&all[0], length - 1), (&all[1], 1)]);
                }
            }
        });
    }
}

#[test]
fn one_placement_finds_room_though_earlier_fills_left_it_all_with_other_queues() {
    let mut filler = Filler::new(Backend::PORTABLE, 1 << 20, usize::MAX);
    with_a_small_fill(&[vec![2]], 1, 3, |fill| {
        let Filler { lists, table, .. } = &mut filler;
        let mut gram = Gram::new(fill, Backend::PORTABLE, table);
        assert!(stem::sieve_all(fill, &[0; 9000], lists, &mut gram, &Stop::default()).is_ok());
    });
    (filler.lists.room.most, filler.part) = (filler.room(), 1);
    with_a_small_fill(&[vec![2]], 1, 9, |fill| {
        let mut table = empty_table(fill);
        filler.run(fill, &Stop::default(), |counts| note(&mut table, counts));
        let all = held_placements(fill);
        let held: Vec<_> = all.iter().map(|queens| (&queens[..], 1)).collect();
        assert!(table == searched(fill, &held));
    });
}

#[test]
fn lists_that_could_take_an_entry_past_32_bits_stop_the_run() {
    let count = |lengths: [usize; 2]| {
        let columns = Columns::new(0, Sets::new(2, 2, 2), []);
        let (tree, turns, mut table) =
            (Tree::new(&[vec![]]), Turns::new(&columns), Pages::default());
        let tips = &[vec![[0, 2]]];
        let fill = Fill {
            held_rows: &[],
            held_columns: &[],
            tree: &tree,
            tips,
            columns: &columns,
            turns: &turns,
        };
        let mut gram = Gram::new(&fill, Backend::PORTABLE, &mut table);
        lengths.into_iter().for_each(|length| gram.count(0, 0, &mut [], length));
    };
    let most = u32::MAX as usize / 2;
    count([most - 5, 5]);
    assert!(std::panic::catch_unwind(|| count([most - 5, 6])).is_err());
}
