//! Which terms of the sum are counted, with what weights, and in which unit.
//!
//! All of this follows from the board alone, and checkpoints rely on it. A change here is a new
//! partition version: see `docs/checkpoint-format.md`.
//!
//! A term is four sets: the even rows, odd rows, even columns and odd columns of the dark queens.
//! With b dark queens on odd rows, the odd sets have b members and the even sets have b, or b + 1
//! on an odd board. Each b is a *class*. In a class the sets of each kind are sorted along an
//! *axis*, so the terms fill a four-dimensional box, which is cut into smaller boxes.

use std::cmp::Ordering;
use std::ops::Range;

use super::plain::Term;
use super::quarter::{Colour, lines};
use crate::board::{Grid, bits, low_bits};
use crate::engine::{Group, Stratum};

/// The most even-row sets in a panel.
pub(super) const BAND: usize = 32;
/// The most column sets in a panel, along each axis.
pub(super) const SPAN: usize = 512;
/// A shard takes at least this many odd-row sets of a panel at a time, to repay its held lists.
const SHARD_GRAIN: usize = 64;

/// A set of rows or columns.
#[derive(Clone, Copy, Debug)]
pub(super) struct Set {
    pub members: u32,
    /// Axes are sorted by this, then by `members`. The symmetries in use leave it alone.
    key: u32,
    palindrome: bool,
    /// The sum of (2 × line − (N − 1))² over the lines that go to the colour with more queens.
    pub moment: u32,
}

/// Which of a term's images under rotation and reflection stands for the others.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Symmetry {
    /// The board has given or blocked squares. Every term counts once.
    None,
    /// The symmetries move any of the four sets to the place of any other, reversed or
    /// complemented. So keep the terms whose even rows have the greatest key.
    Even,
    /// The symmetries reverse the rows, reverse the columns and swap the two. So keep the terms
    /// whose even sets are no greater than their reversals, with columns no greater than rows.
    Odd,
}

/// 2 for a term that stands for its image too, 1 for a tie, and 0 for the image.
fn precedence(kept: Set, other: Set) -> u16 {
    match kept.key.cmp(&other.key) {
        Ordering::Greater => 2,
        Ordering::Equal => 1,
        Ordering::Less => 0,
    }
}

fn reversals(set: Set) -> u16 {
    if set.palindrome { 1 } else { 2 }
}

/// The terms with one number of dark queens.
pub(super) struct Class {
    symmetry: Symmetry,
    /// The colour with fewer queens, then the other.
    pub colours: [Colour; 2],
    /// The axes of even and of odd rows.
    pub rows: [Vec<Set>; 2],
    /// The axes of even and of odd columns.
    pub columns: [Vec<Set>; 2],
    /// The even-row sets in a panel.
    pub band: usize,
    /// A term whose four moments add up to less than this is zero. See [`least_moment`].
    pub least_moment: u32,
}

impl Class {
    /// The greatest [`Class::column_weight`].
    pub const MAX_COLUMN_WEIGHT: u16 = 4;

    fn new(grid: &Grid, symmetry: Symmetry, odd_queens: usize) -> Class {
        let size = grid.size;
        let dark_queens = 2 * odd_queens + size % 2;
        let larger = usize::from(2 * dark_queens <= size);
        let colours = [1 - larger, larger].map(|axis| Colour::new(grid, axis));
        let least_moment = least_moment(size, larger, dark_queens.max(size - dark_queens));

        let axis = |parity: usize, open: &dyn Fn(usize) -> u32| -> Vec<Set> {
            let (width, members) = (lines(size, parity), odd_queens + size % 2 * (1 - parity));
            // A line can go to a colour only if it has an open square of that colour.
            let lines_with = |squares: u32| {
                (0..width)
                    .fold(0, |set, i| set | u32::from(open(2 * i + parity) & squares != 0) << i)
            };
            let (dark, light) =
                (lines_with(0x5555_5555 << parity), lines_with(0xaaaa_aaaa >> parity));
            let all = low_bits(width);
            let sets = (0..=all).filter(|set| set.count_ones() as usize == members);
            let sets =
                sets.filter(|set| set & !dark == 0 && (set ^ all) & !light == 0).map(|members| {
                    let reversed = members.reverse_bits().unbounded_shr(32 - width as u32);
                    let key = match symmetry {
                        Symmetry::Even => {
                            members.min(reversed).min(members ^ all).min(reversed ^ all)
                        }
                        _ => members,
                    };
                    let of_larger = bits(if larger == 0 { members } else { members ^ all });
                    let moment = of_larger
                        .map(|i| (2 * (2 * i + parity)).abs_diff(size - 1).pow(2) as u32)
                        .sum();
                    (Set { members, key, palindrome: members == reversed, moment }, reversed)
                });
            let kept = sets.filter(|&(set, reversed)| {
                symmetry != Symmetry::Odd || parity == 1 || set.members <= reversed
            });
            let mut sets: Vec<Set> = kept.map(|(set, _)| set).collect();
            sets.sort_unstable_by_key(|set| (set.key, set.members));
            sets
        };
        let mut rows = [0, 1].map(|parity| axis(parity, &|row| grid.row(row)));
        let mut columns = [0, 1].map(|parity| axis(parity, &|column| grid.columns[column]));
        if symmetry == Symmetry::Even && 2 * dark_queens == size {
            // A mirror swaps the colours. Here that stays in the class, and complements the rows.
            rows[0].retain(|set| set.members < set.members ^ low_bits(size / 2));
        }
        let greatest: u32 = rows.iter().chain(&columns).map(|axis| greatest_moment(axis)).sum();
        for axis in rows.iter_mut().chain(&mut columns) {
            let others = greatest - greatest_moment(axis);
            axis.retain(|set| set.moment + others >= least_moment);
        }
        // Long bands deepen the sieve's trees. Short ones waste less at the edge of the weights, and
        // suit the classes with evenly matched colours, which are tallied.
        let band = match (2 * dark_queens).abs_diff(size) {
            0 | 1 if size <= 21 => BAND / 4,
            0 | 1 => BAND / 2,
            _ => BAND,
        };
        Class { symmetry, colours, rows, columns, band, least_moment }
    }

    /// A term's weight is this, times the lesser [`Class::column_weight`] of its two column sets.
    pub fn row_weight(&self, even: Set, odd: Set) -> u16 {
        match self.symmetry {
            Symmetry::None => 1,
            // Each term also stands for its mirror image, in which the colours are swapped.
            Symmetry::Even => 2 * precedence(even, odd),
            Symmetry::Odd => reversals(even),
        }
    }

    pub fn column_weight(&self, even_rows: Set, parity: usize, columns: Set) -> u16 {
        match (self.symmetry, parity) {
            (Symmetry::None, _) => 1,
            (Symmetry::Even, _) => precedence(even_rows, columns),
            (Symmetry::Odd, 0) => reversals(columns) * precedence(even_rows, columns),
            (Symmetry::Odd, _) => Class::MAX_COLUMN_WEIGHT,
        }
    }

    /// The term at these places on the axes, and its weight.
    pub fn term(&self, rows: [usize; 2], columns: [usize; 2]) -> (Term, u128) {
        let rows = [0, 1].map(|parity| self.rows[parity][rows[parity]]);
        let columns = [0, 1].map(|parity| self.columns[parity][columns[parity]]);
        let [even, odd] = [0, 1].map(|parity| self.column_weight(rows[0], parity, columns[parity]));
        let term =
            Term { rows: rows.map(|set| set.members), columns: columns.map(|set| set.members) };
        (term, (self.row_weight(rows[0], rows[1]) * even.min(odd)).into())
    }
}

pub(super) fn greatest_moment(sets: &[Set]) -> u32 {
    sets.iter().map(|set| set.moment).max().unwrap_or(0)
}

/// The least moment with which `queens` queens fit on one colour.
///
/// Measure from the centre, in half squares. A queen at (r, c) is on the diagonals (r + c) / 2 and
/// (r − c) / 2, and the squares of those two add up to (r² + c²) / 2. The queens' diagonals all
/// differ, so their squares add up to at least those of the most central diagonals.
fn least_moment(size: usize, axis: usize, queens: usize) -> u32 {
    let central = |odd: bool| {
        (0..queens).map(move |rank| (if odd { rank | 1 } else { (rank + 1) & !1 }).pow(2) as u32)
    };
    2 * central(axis == 1).chain(central((size + axis).is_multiple_of(2))).sum::<u32>()
}

/// Part of three axes of a class: all but the odd rows.
#[derive(Clone, Debug)]
pub(super) struct Region {
    pub class: usize,
    pub band: Range<usize>,
    pub columns: [Range<usize>; 2],
}

/// A region, times as much of the odd-row axis as has any weight there. Each unit takes one strip
/// of those odd-row sets.
#[derive(Clone, Debug)]
pub(super) struct Panel {
    pub region: Region,
    pub odd_rows: usize,
    pub units: Range<usize>,
}

pub(super) struct Partition {
    pub classes: Vec<Class>,
    pub panels: Vec<Panel>,
    /// The odd-row sets in a unit.
    strip: usize,
}

impl Partition {
    pub fn new(grid: &Grid) -> Partition {
        let symmetry = match grid.size % 2 {
            _ if grid.size == 0 || !grid.is_fully_symmetric() => Symmetry::None,
            0 => Symmetry::Even,
            _ => Symmetry::Odd,
        };
        // On an even board, a mirror turns each class past the middle into one before it.
        let last = if symmetry == Symmetry::Even { grid.size / 4 } else { grid.size / 2 };
        let classes = (0..=last).map(|odd_queens| Class::new(grid, symmetry, odd_queens));
        let classes = classes
            .filter(|class| class.rows.iter().chain(&class.columns).all(|axis| !axis.is_empty()));
        let strip = 1 << grid.size.saturating_sub(24).min(4);
        let mut partition = Partition { classes: classes.collect(), panels: Vec::new(), strip };

        let mut first = 0;
        for (index, class) in partition.classes.iter().enumerate() {
            for band in pieces(0..class.rows[0].len(), class.band) {
                // Weights only fall along an axis, and the band's last set reaches furthest.
                let last = class.rows[0][band.end - 1];
                let odd_rows =
                    class.rows[1].partition_point(|&odd| class.row_weight(last, odd) > 0);
                let [even_spans, odd_spans] = [0, 1].map(|parity| {
                    let reach = class.columns[parity]
                        .partition_point(|&set| class.column_weight(last, parity, set) > 0);
                    even_pieces(0..reach, SPAN)
                });
                for even in even_spans.filter(|_| odd_rows > 0) {
                    for odd in odd_spans.clone() {
                        let units = first..first + odd_rows.div_ceil(strip);
                        first = units.end;
                        let region = Region {
                            class: index,
                            band: band.clone(),
                            columns: [even.clone(), odd],
                        };
                        partition.panels.push(Panel { region, odd_rows, units });
                    }
                }
            }
        }
        partition
    }

    pub fn panel_of(&self, unit: usize) -> &Panel {
        &self.panels[self.panels.partition_point(|panel| panel.units.end <= unit)]
    }

    /// The part of the odd-row axis that a unit of this panel takes.
    pub fn strip(&self, panel: &Panel, unit: usize) -> Range<usize> {
        let start = (unit - panel.units.start) * self.strip;
        start..panel.odd_rows.min(start + self.strip)
    }

    /// The units of a class. A unit's size is its number of terms, taking every strip as whole.
    pub fn stratum(&self, class: usize, seconds_per_size: f64) -> Stratum {
        let panels = self.panels.iter().filter(|panel| panel.region.class == class);
        let groups = panels.map(|panel| Group {
            units: panel.units.clone(),
            size: (panel.region.terms() * self.strip) as u64,
        });
        Stratum { groups: groups.collect(), grain: SHARD_GRAIN / self.strip, seconds_per_size }
    }
}

impl Region {
    /// The terms for one odd-row set.
    pub fn terms(&self) -> usize {
        self.band.len() * self.columns[0].len() * self.columns[1].len()
    }
}

/// Cuts a range into pieces of `length`, and a shorter last one.
pub(super) fn pieces(
    range: Range<usize>,
    length: usize,
) -> impl Iterator<Item = Range<usize>> + Clone {
    range.clone().step_by(length).map(move |start| start..range.end.min(start + length))
}

/// Cuts a range into the fewest pieces of at most `most`, as even as multiples of 32 allow.
pub(super) fn even_pieces(
    range: Range<usize>,
    most: usize,
) -> impl Iterator<Item = Range<usize>> + Clone {
    let count = range.len().div_ceil(most).max(1);
    let length = range.len().div_ceil(count).next_multiple_of(32).clamp(1, most);
    pieces(range, length)
}
