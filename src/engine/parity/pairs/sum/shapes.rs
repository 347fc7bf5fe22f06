//! Partition 2, for even plain boards: each shape of a colour is counted once, however it slides.
//!
//! A place on each axis is a necklace of the first colour: α for the held rows, β for the streamed
//! rows, γ for the columns that it holds and δ for those that it streams. The second colour has
//! their complements. A *quadruple* holds every rotation of its terms, and in each of them both
//! colours are only slid copies of a few shapes. [`plain::quadruple`](crate::engine::parity::plain) is its sum.

use std::ops::Range;

use oorandom::Rand64;

use super::{
    Axes, Axis, Chosen, Lines, Pattern, SOME_TERMS, Tile, Tiling, pieces, precedence, within,
};
use crate::board::Grid;
use crate::engine::colours::can_fit;
use crate::engine::parity::quarter::Layout;
use crate::engine::parity::words::Words;
use crate::engine::{Term, pick};

/// A shard takes at least this many units of a panel at a time, to repay its held lists.
const GRAIN: usize = 16;
/// Each solution is counted twice, or four times where the colours are even. A unit's subtotal
/// counts it four times in any class.
const MULTIPLE: u128 = 4;

/// The necklaces in a band, and the most in a span of columns.
fn panel_shape(size: usize) -> (usize, usize) {
    if size <= 26 { (2, 72) } else { (4, 48) }
}

/// A necklace of the first colour, and its images under the symmetries of its class.
#[derive(Clone, Copy, Debug)]
struct Necklace {
    /// Itself, reversed, complemented, and both. A complement is an image only where the colours
    /// are even, and is otherwise left out.
    images: [u32; 4],
    /// Axes are sorted by this. All its images have the same.
    key: u32,
}

impl Necklace {
    fn new(words: Words, name: u32, even: bool) -> Necklace {
        let other = if even { words.necklace(words.complement(name)) } else { name };
        let images = [name, words.reversed_necklace(name), other, words.reversed_necklace(other)];
        let [_, reversal, complement, both] = images.map(|image| u32::from(image == name));
        let kind = 4 * reversal + 2 * complement + both;
        Necklace { images, key: kind << 16 | images.into_iter().fold(name, u32::min) }
    }

    fn name(self) -> u32 {
        self.images[0]
    }

    /// Which symmetries leave it the same. Palindromes have the greatest kinds.
    fn kind(self) -> u32 {
        self.key >> 16
    }

    fn is_palindrome(self) -> bool {
        self.images[1] == self.name()
    }
}

/// How many pairs this one stands for under the first `symmetries` of [`Necklace::images`], or 0 if
/// one of those comes before it.
fn orbit(first: Necklace, second: Necklace, symmetries: usize) -> u16 {
    let images = || first.images.into_iter().zip(second.images).take(symmetries);
    let own = (first.name(), second.name());
    let fixed = images().filter(|&image| image == own).count();
    if images().any(|image| image < own) { 0 } else { (symmetries / fixed) as u16 }
}

/// The quadruples whose first colour has one number of queens.
pub struct Shapes {
    pub words: Words,
    /// The set bits in a word of the first colour.
    ones: usize,
    /// Numbered 2 × the parity of the held rows + that of the held columns.
    layouts: [Layout; 4],
    /// α and β, and then γ and δ. The β and δ axes are several sorted runs, one after another.
    rows: [Vec<Necklace>; 2],
    columns: [Vec<Necklace>; 2],
}

impl Shapes {
    /// The necklaces at these places on the axes of rows.
    pub fn row_necklaces(&self, places: [usize; 2]) -> [u32; 2] {
        [0, 1].map(|axis| self.rows[axis][places[axis]].name())
    }

    /// Likewise for columns.
    pub fn column_necklaces(&self, places: [usize; 2]) -> [u32; 2] {
        [0, 1].map(|axis| self.columns[axis][places[axis]].name())
    }

    fn is_even(&self) -> bool {
        2 * self.ones == self.words.width
    }

    /// A quadruple's weight is this, times [`Shapes::column_weight`].
    pub fn row_weight(&self, places: [usize; 2]) -> u16 {
        let [alpha, beta] = [0, 1].map(|axis| self.rows[axis][places[axis]]);
        let uneven = if self.is_even() { 1 } else { 2 };
        uneven * precedence(alpha.key, beta.key) * orbit(alpha, beta, 4)
    }

    pub fn column_weight(&self, held_rows: usize, places: [usize; 2]) -> u16 {
        let [gamma, delta] = [0, 1].map(|axis| self.columns[axis][places[axis]]);
        precedence(self.rows[0][held_rows].key, gamma.key.max(delta.key)) * orbit(gamma, delta, 2)
    }

    /// The row necklaces, the column necklaces and the weight of each quadruple of a tile, with one β.
    #[cfg(test)]
    pub fn quadruples(
        &self,
        tile: &Tile,
        beta: usize,
    ) -> impl Iterator<Item = ([u32; 2], [u32; 2], u16)> {
        let pairs = tile.columns[0]
            .clone()
            .flat_map(|gamma| tile.columns[1].clone().map(move |delta| [gamma, delta]));
        tile.band.clone().flat_map(move |alpha| {
            pairs.clone().map(move |columns| {
                let weight = self.row_weight([alpha, beta]) * self.column_weight(alpha, columns);
                (self.row_necklaces([alpha, beta]), self.column_necklaces(columns), weight)
            })
        })
    }

    /// The parity of a colour's lines on an axis.
    fn parity(layout: usize, axis: Axis) -> usize {
        match axis {
            Axis::HeldRows => layout / 2,
            Axis::StreamedRows => 1 - layout / 2,
            Axis::HeldColumns => layout % 2,
            Axis::StreamedColumns => 1 - layout % 2,
        }
    }

    /// Makes a class, and adds its panels.
    fn new(grid: &Grid, ones: usize, class: usize, tiling: &mut Tiling) -> Shapes {
        let words = Words { width: grid.size / 2 };
        let necklace = |name| Necklace::new(words, name, 2 * ones == words.width);
        let mut all: Vec<Necklace> = words.necklaces(ones).map(necklace).collect();
        all.sort_unstable_by_key(|necklace| (necklace.key, necklace.name()));
        let those = |keep: &dyn Fn(Necklace) -> bool| -> Vec<Necklace> {
            all.iter().copied().filter(|&necklace| keep(necklace)).collect()
        };

        let alphas = those(&|alpha| orbit(alpha, alpha, 4) > 0);
        let gammas = those(&|gamma| orbit(gamma, gamma, 2) > 0);
        let palindromes = gammas.partition_point(|gamma| !gamma.is_palindrome());
        // A γ that is its own reversal needs only one of each δ and its reversal.
        let deltas = [&all[..], &gammas].concat();
        let sides =
            [[0..palindromes, 0..all.len()], [palindromes..gammas.len(), all.len()..deltas.len()]];
        let (columns, mut betas) = ([gammas, deltas], Vec::new());

        let ((band_length, span), mut start) = (panel_shape(grid.size), 0);
        for kind in alphas.chunk_by(|a, b| a.kind() == b.kind()) {
            let first_beta = betas.len();
            betas.extend(those(&|beta| orbit(kind[0], beta, 4) > 0));
            for band in pieces(start..start + kind.len(), band_length) {
                // Weights only fall along a run, and the band's last necklace reaches furthest.
                let reach = |axis: &[Necklace], run: Range<usize>| {
                    let last = alphas[band.end - 1].key;
                    run.start..run.start + axis[run].partition_point(|other| other.key <= last)
                };
                for side in &sides {
                    let reached =
                        [0, 1].map(|colour| reach(&columns[colour], side[colour].clone()));
                    let spans = reached
                        .each_ref()
                        .map(|run| run.len().div_ceil(run.len().div_ceil(span).max(1)));
                    let tile = Tile { class, band: band.clone(), columns: reached };
                    tiling.add(tile, reach(&betas, first_beta..betas.len()), spans, 0);
                }
            }
            start += kind.len();
        }
        let layouts = [0, 1, 2, 3].map(|layout| Layout::new(grid, layout / 2, layout % 2));
        Shapes { words, ones, layouts, rows: [alphas, betas], columns }
    }
}

impl Axes for Shapes {
    fn dark_queens(&self) -> usize {
        2 * self.ones
    }

    fn is_mirrored(&self) -> bool {
        true
    }

    fn layouts(&self, _colour: usize) -> &[Layout] {
        &self.layouts
    }

    /// A shape holds line 0, so on the even lines only the rotations with bit 0 are needed.
    fn lines(&self, colour: usize, layout: usize, axis: Axis, places: Range<usize>) -> Vec<Lines> {
        let necklaces = match axis {
            Axis::HeldRows => &self.rows[0],
            Axis::StreamedRows => &self.rows[1],
            Axis::HeldColumns => &self.columns[colour],
            Axis::StreamedColumns => &self.columns[1 - colour],
        };
        let is_odd = Shapes::parity(layout, axis) == 1;
        let of_place = |place: usize| {
            let name = necklaces[place].name();
            let sets =
                self.words.rotations(if colour == 0 { name } else { self.words.complement(name) });
            sets.filter(move |set| is_odd || set & 1 == 1).map(move |set| Lines { set, place })
        };
        places.flat_map(of_place).collect()
    }

    fn most_lines(&self, colour: usize, layout: usize, axis: Axis) -> usize {
        match Shapes::parity(layout, axis) {
            0 => [self.ones, self.words.width - self.ones][colour],
            _ => self.words.width,
        }
    }

    fn wanted_held(&self, colour: usize, tile: &Tile, rows: usize) -> Vec<bool> {
        let columns = &self.columns[colour][tile.columns[colour].clone()];
        columns.iter().map(|necklace| necklace.key <= self.rows[0][rows].key).collect()
    }

    fn wanted_streamed(&self, colour: usize, tile: &Tile, _rows: usize) -> Vec<bool> {
        vec![true; tile.columns[1 - colour].len()]
    }

    /// Their rows are consecutive rotations, which share shapes, so that they put mixing to work.
    fn some_terms(&self, tile: &Tile, rows: usize, random: &mut Rand64) -> Vec<Chosen> {
        let (band, columns) = (
            within(&tile.band, random),
            tile.columns.each_ref().map(|places| within(places, random)),
        );
        let [first, of_columns] =
            [self.row_necklaces([band, rows]), self.column_necklaces(columns)].map(|necklaces| {
                *pick(&self.words.patterns(necklaces).collect::<Vec<_>>(), random)
            });
        let next = |&last: &Pattern| Some(self.words.turned(last)).filter(|&next| next != first);
        let weight = (self.row_weight([band, rows]) * self.column_weight(band, columns)).into();
        let chosen = |of_rows: Pattern| {
            let is_dark = of_rows.parity == of_columns.parity;
            let term = Term { rows: of_rows.lines(), columns: of_columns.lines(), is_dark, weight };
            Chosen { term, band, columns, patterns: [of_rows, of_columns] }
        };
        std::iter::successors(Some(first), next).take(SOME_TERMS).map(chosen).collect()
    }
}

/// The units and the classes of an even plain board of at least 2 × 2.
pub fn tiling(grid: &Grid) -> (Tiling, Vec<Shapes>) {
    let mut tiling = Tiling::new(1, GRAIN, MULTIPLE);
    let ones = (1..=grid.size / 4).filter(|ones| can_fit(grid.size, grid.size - 2 * ones));
    let classes = ones.enumerate().map(|(class, ones)| Shapes::new(grid, ones, class, &mut tiling));
    let classes = classes.collect();
    (tiling, classes)
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::engine::parity::plain;

    #[test]
    fn the_plain_sum_of_a_quadruple_has_its_known_values() {
        let grid = Grid::plain(12);
        assert_eq!(plain::quadruple(&grid, [9, 5], [5, 5]), 40);
        assert_eq!(plain::quadruple(&grid, [21, 11], [11, 11]), 260);
    }

    /// The least image of a quadruple under the symmetries of its class, and how many images it has.
    fn images(words: Words, is_even: bool, [a, b, c, d]: [u32; 4]) -> ([u32; 4], usize) {
        let (reverse, flip) =
            (|x| words.reversed_necklace(x), |x| words.necklace(words.complement(x)));
        let mut all = vec![[a, b, c, d], [b, a, d, c], [c, d, a, b], [d, c, b, a]];
        all.extend(all.clone().into_iter().map(|[a, b, c, d]| [reverse(a), reverse(b), c, d]));
        all.extend(all.clone().into_iter().map(|[a, b, c, d]| [a, b, reverse(c), reverse(d)]));
        all.extend(
            all.clone().into_iter().filter(|_| is_even).map(|[a, b, c, d]| [a, b, d, c].map(flip)),
        );
        all.sort_unstable();
        all.dedup();
        (all[0], all.len())
    }

    #[test]
    fn the_weights_of_each_set_of_images_add_up_to_its_size() {
        for size in (4..=16).step_by(2) {
            let (tiling, classes) = tiling(&Grid::plain(size));
            let mut weights = HashMap::<_, usize>::new();
            for panel in (0..tiling.panel_count()).map(|number| tiling.panel(number)) {
                let class = &classes[panel.tile.class];
                for ([a, b], [c, d], weight) in
                    panel.rows.clone().flat_map(|beta| class.quadruples(&panel.tile, beta))
                {
                    let (least, count) = images(class.words, class.is_even(), [a, b, c, d]);
                    *weights
                        .entry((least, if class.is_even() { count } else { 2 * count }))
                        .or_default() += usize::from(weight);
                }
            }
            assert!(weights.iter().all(|(&(_, count), &weight)| weight == count), "N = {size}");
        }
    }

    /// Gives each necklace a random value that its images share, and each quadruple the product of
    /// its four, which its images then share too. The weighted sum over all units must be the sum
    /// over all terms, and a term that was missed or taken twice would change it.
    #[test]
    fn the_units_account_for_each_term_exactly_once_up_to_the_largest_board() {
        for size in (2..=crate::MAX_SIZE).step_by(2) {
            let (tiling, classes) = tiling(&Grid::plain(size));
            let value = |class: &Shapes, name: u32| {
                let (words, mut images) = (class.words, vec![name]);
                images.extend(class.is_even().then(|| words.necklace(words.complement(name))));
                let least = images
                    .iter()
                    .map(|&image| image.min(words.reversed_necklace(image)))
                    .min()
                    .unwrap();
                words.rotations(name).count() as u128
                    * u128::from(oorandom::Rand32::new(least.into()).rand_u32() >> 16)
            };
            let values = |class: &Shapes, axis: &[Necklace]| -> Vec<u128> {
                axis.iter().map(|necklace| value(class, necklace.name())).collect()
            };
            for (number, class) in classes.iter().enumerate() {
                let [alphas, betas, gammas, deltas] =
                    [&class.rows[0], &class.rows[1], &class.columns[0], &class.columns[1]]
                        .map(|axis| values(class, axis));
                let panels = (0..tiling.panel_count()).map(|number| tiling.panel(number));
                let mut sum = 0;
                for panel in panels.filter(|panel| panel.tile.class == number) {
                    for alpha in panel.tile.band.clone() {
                        let strips =
                            panel.units.clone().flat_map(|unit| panel.places(unit).streamed);
                        let rows: u128 = strips
                            .map(|beta| u128::from(class.row_weight([alpha, beta])) * betas[beta])
                            .sum();
                        let of_gamma = |gamma: usize| -> u128 {
                            let of_delta = |delta: usize| {
                                u128::from(class.column_weight(alpha, [gamma, delta]))
                                    * deltas[delta]
                            };
                            gammas[gamma]
                                * panel.tile.columns[1].clone().map(of_delta).sum::<u128>()
                        };
                        let columns: u128 = panel.tile.columns[0].clone().map(of_gamma).sum();
                        sum = (alphas[alpha] * rows).wrapping_mul(columns).wrapping_add(sum);
                    }
                }
                let all: u128 =
                    class.words.necklaces(class.ones).map(|name| value(class, name)).sum();
                assert_eq!(
                    sum,
                    all.wrapping_pow(4).wrapping_mul(if class.is_even() { 1 } else { 2 }),
                    "N = {size}, class {number}"
                );
            }
        }
    }

    #[test]
    fn only_classes_with_no_solution_are_left_out() {
        for size in (2..=12).step_by(2) {
            for (dark, count) in
                plain::count_by_dark_queens(&Grid::plain(size)).into_iter().enumerate()
            {
                assert!(
                    count == 0 || can_fit(size, dark.max(size - dark)),
                    "N = {size}, {dark} dark queens"
                );
            }
        }
        assert_eq!(
            [(16, 12), (16, 14), (28, 22), (28, 24)].map(|(size, queens)| can_fit(size, queens)),
            [true, false, true, false]
        );
    }
}
