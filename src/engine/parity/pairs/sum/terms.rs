//! Partition 1, for any board: each term of the sum stands alone.
//!
//! A term is four sets: the even rows, odd rows, even columns and odd columns of the dark queens.
//! With b dark queens on odd rows, the odd sets have b members and the even sets have b, or b + 1
//! on an odd board. Each b is a *class*. In a class the sets of each kind are sorted along an
//! *axis*, so the terms fill a four-dimensional box, which is cut into smaller boxes.

use std::ops::Range;

use oorandom::Rand64;

use super::{
    Axes, Axis, Chosen, Flip, Lines, Pattern, SOME_TERMS, Tile, Tiling, pieces, precedence, within,
};
use crate::board::{Grid, bits, low_bits};
use crate::engine::Term;
use crate::engine::colours::{least_moment, moment};
use crate::engine::parity::quarter::Layout;
use crate::engine::parity::quarter::lines;
use crate::engine::parity::words::{Words, subsets};

/// The most even-row sets in a panel.
const BAND: usize = 32;
/// The most column sets in a panel, along each axis.
const SPAN: usize = 512;
/// A shard takes at least this many odd-row sets of a panel at a time, to repay its held lists.
const SHARD_GRAIN: usize = 64;

/// A set of rows or columns.
#[derive(Clone, Copy, Debug)]
struct Set {
    members: u32,
    /// Axes are sorted by this, then by `members`. The symmetries in use leave it alone.
    key: u32,
    palindrome: bool,
    /// The sum of (2 × line − (N − 1))² over the lines that go to the colour with more queens.
    moment: u32,
}

/// Which of a term's images under rotation and reflection stands for the others.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Folding {
    /// The board has given or blocked squares. Every term counts once.
    None,
    /// The symmetries move any of the four sets to the place of any other, reversed or
    /// complemented. So keep the terms whose even rows have the greatest key.
    Even,
    /// The symmetries reverse the rows, reverse the columns and swap the two. So keep the terms
    /// whose even sets are no greater than their reversals, with columns no greater than rows.
    Odd,
}

impl Set {
    /// Some dark lines of one parity, unless their reversal stands for them. `larger` is the colour
    /// with more queens.
    fn new(
        members: u32,
        size: usize,
        parity: usize,
        folding: Folding,
        larger: usize,
    ) -> Option<Set> {
        let words = Words { width: lines(size, parity) };
        let reversed = words.reversed(members);
        if folding == Folding::Odd && parity == 0 && members > reversed {
            return None;
        }
        let key = match folding {
            Folding::Even => {
                members.min(reversed).min(words.complement(members)).min(words.complement(reversed))
            }
            _ => members,
        };
        let of_larger = if larger == 0 { members } else { words.complement(members) };
        let moment = bits(of_larger).map(|i| moment(size, 2 * i + parity) as u32).sum();
        Some(Set { members, key, palindrome: members == reversed, moment })
    }
}

/// The ways to give so many lines of one parity to the dark queens. A line can go to a colour only if
/// it has an `open` square of that colour.
fn possible_words(
    size: usize,
    parity: usize,
    members: usize,
    open: &dyn Fn(usize) -> u32,
) -> impl Iterator<Item = u32> {
    let words = Words { width: lines(size, parity) };
    let lines_with = |squares: u32| {
        (0..words.width).fold(0, |set, i| set | u32::from(open(2 * i + parity) & squares != 0) << i)
    };
    let (dark, light) = (lines_with(0x5555_5555 << parity), lines_with(0xaaaa_aaaa >> parity));
    subsets(words.width, members)
        .filter(move |&word| word & !dark == 0 && words.complement(word) & !light == 0)
}

fn reversals(set: Set) -> u16 {
    if set.palindrome { 1 } else { 2 }
}

/// The terms with one number of dark queens.
#[derive(Clone)]
pub struct LoneTerms {
    grid: Grid,
    flip: Flip,
    folding: Folding,
    dark_queens: usize,
    /// The parity of each colour's columns on the even rows. So 0 is the dark squares.
    parities: [usize; 2],
    layouts: [Layout; 2],
    /// The axes of even and of odd rows.
    rows: [Vec<Set>; 2],
    /// The axes of each colour's columns on the even rows.
    columns: [Vec<Set>; 2],
    /// A term whose four moments add up to less than this is zero. See [`least_moment`].
    least_moment: u32,
}

impl LoneTerms {
    /// The greatest [`LoneTerms::column_weights`].
    pub const MAX_COLUMN_WEIGHT: u16 = 4;

    fn new(grid: &Grid, folding: Folding, odd_queens: usize) -> LoneTerms {
        let size = grid.size;
        let dark_queens = 2 * odd_queens + size % 2;
        let larger = usize::from(2 * dark_queens <= size);
        let parities = [1 - larger, larger];
        let least_moment = least_moment(size, larger, dark_queens.max(size - dark_queens)) as u32;

        let axis = |parity: usize, open: &dyn Fn(usize) -> u32| {
            let members = odd_queens + size % 2 * (1 - parity);
            let words = possible_words(size, parity, members, open);
            let mut sets: Vec<Set> =
                words.filter_map(|word| Set::new(word, size, parity, folding, larger)).collect();
            sets.sort_unstable_by_key(|set| (set.key, set.members));
            sets
        };
        let mut rows = [0, 1].map(|parity| axis(parity, &|row| grid.row(row)));
        let mut columns = parities.map(|parity| axis(parity, &|column| grid.columns[column]));
        if folding == Folding::Even && 2 * dark_queens == size {
            // A mirror swaps the colours. Here that stays in the class, and complements the rows.
            rows[0].retain(|set| set.members < set.members ^ low_bits(size / 2));
        }
        let greatest: u32 = rows.iter().chain(&columns).map(|axis| greatest_moment(axis)).sum();
        for axis in rows.iter_mut().chain(&mut columns) {
            let others = greatest - greatest_moment(axis);
            axis.retain(|set| set.moment + others >= least_moment);
        }
        let layouts = parities.map(|parity| Layout::new(grid, 0, parity));
        LoneTerms {
            grid: *grid,
            flip: Flip::AsDefined,
            folding,
            dark_queens,
            parities,
            layouts,
            rows,
            columns,
            least_moment,
        }
    }

    /// The same terms, with the held and the streamed quarters swapped.
    pub fn flipped(&self) -> LoneTerms {
        let layouts = self.parities.map(|parity| Layout::new(&self.grid, 1, 1 - parity));
        LoneTerms { flip: Flip::Flipped, layouts, ..self.clone() }
    }

    /// The held rows, and then the streamed ones.
    fn rows(&self) -> [&[Set]; 2] {
        self.flip.order([&self.rows[0], &self.rows[1]])
    }

    /// The columns that a colour holds, and their parity.
    fn held_columns(&self, colour: usize) -> (&[Set], usize) {
        let axis = self.flip.order([0, 1])[colour];
        (&self.columns[axis], self.parities[axis])
    }

    /// The even and the odd row set at a held and a streamed place.
    fn row_sets(&self, places: [usize; 2]) -> [Set; 2] {
        let places = self.flip.order(places);
        [0, 1].map(|parity| self.rows[parity][places[parity]])
    }

    /// A term's weight is this, times the lesser [`LoneTerms::column_weights`] of its two column sets.
    pub fn row_weight(&self, rows: [usize; 2]) -> u16 {
        let [even, odd] = self.row_sets(rows);
        match self.folding {
            Folding::None => 1,
            // Each term also stands for its mirror image, in which the colours are swapped.
            Folding::Even => 2 * precedence(even.key, odd.key),
            Folding::Odd => reversals(even),
        }
    }

    /// For a held and a streamed row place, and some places among a colour's held columns. Only the
    /// even rows matter.
    pub fn column_weights(
        &self,
        rows: [usize; 2],
        colour: usize,
        places: Range<usize>,
    ) -> Vec<u16> {
        let (sets, parity) = self.held_columns(colour);
        let (key, sets) = (self.row_sets(rows)[0].key, sets[places].iter());
        match (self.folding, parity) {
            (Folding::None, _) => vec![1; sets.len()],
            (Folding::Even, _) => sets.map(|set| precedence(key, set.key)).collect(),
            (Folding::Odd, 0) => {
                sets.map(|&set| reversals(set) * precedence(key, set.key)).collect()
            }
            (Folding::Odd, _) => vec![LoneTerms::MAX_COLUMN_WEIGHT; sets.len()],
        }
    }

    /// Whether each of a colour's held column sets in a tile can make up the least moment, when the
    /// rows have this much and the other columns their greatest; and has a weight, if the even rows
    /// are known. `rows` are the held and the streamed row place, where each is known.
    fn wanted(
        &self,
        colour: usize,
        tile: &Tile,
        moment: u32,
        rows: [Option<usize>; 2],
    ) -> Vec<bool> {
        let [even_rows, _] = self.flip.order(rows);
        let rows = even_rows.map(|place| self.flip.order([place, 0]));
        let sets = |colour: usize| &self.held_columns(colour).0[tile.columns[colour].clone()];
        let others = moment + greatest_moment(sets(1 - colour));
        let weights =
            rows.map(|rows| self.column_weights(rows, colour, tile.columns[colour].clone()));
        let has_weight = |index: usize| weights.as_ref().is_none_or(|weights| weights[index] > 0);
        (0..)
            .zip(sets(colour))
            .map(|(index, set)| others + set.moment >= self.least_moment && has_weight(index))
            .collect()
    }

    fn add_panels(&self, size: usize, class: usize, tiling: &mut Tiling) {
        // Long bands deepen the trees. Short ones waste less at the edge of the weights.
        let band_length = match (2 * self.dark_queens).abs_diff(size) {
            0 | 1 if size <= 21 => BAND / 4,
            0 | 1 => BAND / 2,
            _ => BAND,
        };
        for band in pieces(0..self.rows[0].len(), band_length) {
            // Weights only fall along an axis, and the band's last set reaches furthest.
            let last = band.end - 1;
            let rows = 0..first_zero(self.rows[1].len(), |odd| self.row_weight([last, odd]));
            let columns = [0, 1].map(|colour| {
                0..first_zero(self.columns[colour].len(), |place| {
                    self.column_weights([last, 0], colour, place..place + 1)[0]
                })
            });
            let spans = columns.each_ref().map(|reach| {
                reach.len().div_ceil(reach.len().div_ceil(SPAN).max(1)).next_multiple_of(32)
            });
            let even = usize::from(self.parities[0] == 1);
            tiling.add(Tile { class, band, columns }, rows, spans, even);
        }
    }
}

impl Axes for LoneTerms {
    fn dark_queens(&self) -> usize {
        self.dark_queens
    }

    fn is_mirrored(&self) -> bool {
        self.folding == Folding::Even
    }

    fn layouts(&self, colour: usize) -> &[Layout] {
        &self.layouts[colour..=colour]
    }

    fn lines(&self, colour: usize, _layout: usize, axis: Axis, places: Range<usize>) -> Vec<Lines> {
        let Layout { held, streamed } = &self.layouts[colour];
        let (sets, width) = match axis {
            Axis::HeldRows => (self.rows()[0], held.height),
            Axis::StreamedRows => (self.rows()[1], streamed.height),
            Axis::HeldColumns => (self.held_columns(colour).0, held.width),
            Axis::StreamedColumns => (self.held_columns(1 - colour).0, streamed.width),
        };
        let light = if self.parities[colour] == 1 { low_bits(width) } else { 0 };
        places.map(|place| Lines { set: sets[place].members ^ light, place }).collect()
    }

    fn most_lines(&self, _colour: usize, _layout: usize, _axis: Axis) -> usize {
        1
    }

    fn wanted_held(&self, colour: usize, tile: &Tile, rows: usize) -> Vec<bool> {
        let moment = self.rows()[0][rows].moment + greatest_moment(self.rows()[1]);
        self.wanted(colour, tile, moment, [Some(rows), None])
    }

    fn wanted_streamed(&self, colour: usize, tile: &Tile, rows: usize) -> Vec<bool> {
        let moment =
            self.rows()[1][rows].moment + greatest_moment(&self.rows()[0][tile.band.clone()]);
        self.wanted(1 - colour, tile, moment, [None, Some(rows)])
    }

    fn some_terms(&self, tile: &Tile, rows: usize, random: &mut Rand64) -> Vec<Chosen> {
        let columns = tile.columns.each_ref().map(|places| within(places, random));
        let [(sets, parity), (others, _)] = [0, 1].map(|colour| self.held_columns(colour));
        let of_columns =
            Pattern { parity, words: [sets[columns[0]].members, others[columns[1]].members] };
        let chosen = |band: usize| {
            let of_rows =
                Pattern { parity: 0, words: self.row_sets([band, rows]).map(|set| set.members) };
            let [first, second] = [0, 1].map(|colour| {
                self.column_weights([band, rows], colour, columns[colour]..columns[colour] + 1)[0]
            });
            let weight = (self.row_weight([band, rows]) * first.min(second)).into();
            let term =
                Term { rows: of_rows.lines(), columns: of_columns.lines(), is_dark: true, weight };
            Chosen { term, band, columns, patterns: [of_rows, of_columns] }
        };
        (within(&tile.band, random)..tile.band.end).take(SOME_TERMS).map(chosen).collect()
    }
}

/// The first place below `length` whose weight is 0, or else `length`. Weights only fall.
fn first_zero(length: usize, weight: impl Fn(usize) -> u16) -> usize {
    let (mut low, mut high) = (0, length);
    while low < high {
        let middle = low.midpoint(high);
        (low, high) = if weight(middle) > 0 { (middle + 1, high) } else { (low, middle) };
    }
    low
}

fn greatest_moment(sets: &[Set]) -> u32 {
    sets.iter().map(|set| set.moment).max().unwrap_or(0)
}

/// The units and the classes of a board.
pub fn tiling(grid: &Grid) -> (Tiling, Vec<LoneTerms>) {
    let folding = match grid.size % 2 {
        _ if grid.size == 0 || !grid.is_fully_symmetric() => Folding::None,
        0 => Folding::Even,
        _ => Folding::Odd,
    };
    // On an even board, a mirror turns each class past the middle into one before it.
    let last = if folding == Folding::Even { grid.size / 4 } else { grid.size / 2 };
    let classes: Vec<LoneTerms> = (0..=last)
        .map(|odd_queens| LoneTerms::new(grid, folding, odd_queens))
        .filter(|class| class.rows.iter().chain(&class.columns).all(|axis| !axis.is_empty()))
        .collect();
    let strip = 1 << grid.size.saturating_sub(24).min(4);
    let mut tiling = Tiling::new(strip, SHARD_GRAIN / strip, 1);
    for (number, class) in classes.iter().enumerate() {
        class.add_panels(grid.size, number, &mut tiling);
    }
    (tiling, classes)
}
