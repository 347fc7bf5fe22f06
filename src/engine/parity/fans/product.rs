//! Counts the terms of one unit: it fills each colour's table, and multiplies the two.
//!
//! The column windows are taken in order, so only each colour's present cut needs a table. A unit whose
//! tables would still be too large is cut into pieces, by its row windows or else by its fans.

use super::class::{Class, UnitWords};
use super::colour::{Colour, ColourWords};
use super::cover::Fan;
use super::fill::Filler;
use super::strip::{ColumnWindows, Strip, Windows};
use super::table::CutTable;
use crate::engine::parity::words::lines_of;
use crate::engine::{Stop, Term, Tuning};
use crate::platform::Pages;
use crate::simd::Backend;

/// A thread's memory, kept from unit to unit.
pub struct Workspace {
    pub filler: Filler,
    pub tables: Pages<u16>,
}

impl Workspace {
    /// The arguments are those of [`Filler::new`].
    pub fn new(backend: Backend, list_bytes: u64, longest_part: usize) -> Workspace {
        Workspace {
            filler: Filler::new(backend, list_bytes, longest_part),
            tables: Pages::default(),
        }
    }
}

/// Some terms, in some windows.
pub struct Product<'a> {
    class: &'a Class,
    terms: UnitWords,
    /// None stands for all.
    row_windows: Option<Windows>,
    pub column_windows: ColumnWindows,
    pub colours: [Colour; 2],
}

/// Some of a product's row sets and row windows, with all its columns.
#[derive(Clone)]
pub struct Piece {
    /// Of α, and of the complements of β.
    fans: [Fan; 2],
    row_windows: Option<Windows>,
}

impl<'a> Product<'a> {
    /// With no windows given, it takes them all.
    pub fn new(
        class: &'a Class,
        terms: UnitWords,
        row_windows: Option<Windows>,
        column_windows: Option<ColumnWindows>,
    ) -> Product<'a> {
        let Class { even, odd, .. } = *class;
        let UnitWords { alphas, not_betas, gammas, delta } = &terms;
        let first = ColourWords {
            parity: 0,
            fan: alphas.clone(),
            held_rows: not_betas.members.iter().map(|&word| odd.complement(word)).collect(),
            held_columns: *delta,
            streamed_columns: gammas.clone(),
        };
        let second = ColourWords {
            parity: 1,
            fan: not_betas.clone(),
            held_rows: alphas.members.iter().map(|&word| even.complement(word)).collect(),
            held_columns: odd.complement(*delta),
            streamed_columns: gammas.iter().map(|&word| even.complement(word)).collect(),
        };
        let strip = Strip { size: class.size };
        let colours = [first, second].map(|words| Colour::new(strip, words, row_windows.as_ref()));
        // One colour's first cut is also its last, and is filled twice. Let it be the cheaper one's.
        let costlier = usize::from(2 * (class.queens[0] + class.queens[1]) <= class.size);
        let column_windows = column_windows
            .unwrap_or_else(|| ColumnWindows::all(strip, colours[costlier].held_columns));
        Product { class, terms, row_windows, column_windows, colours }
    }

    fn row_windows(&self) -> Windows {
        self.row_windows.clone().unwrap_or(0..Strip { size: self.class.size }.row_windows())
    }

    fn most_slots(&self) -> [usize; 2] {
        self.colours.each_ref().map(|colour| colour.most_slots(self.column_windows.range.clone()))
    }

    fn table_lengths(&self, slots: [usize; 2]) -> [usize; 2] {
        [0, 1].map(|colour| slots[colour] * self.colours[colour].entries)
    }

    /// The products of two counts that it adds up.
    pub fn products(&self) -> usize {
        let UnitWords { alphas, not_betas, gammas, .. } = &self.terms;
        alphas.members.len()
            * not_betas.members.len()
            * self.row_windows().len()
            * gammas.len()
            * self.column_windows.range.len()
    }

    pub fn of_piece(&self, piece: &Piece) -> Product<'a> {
        let Piece { fans: [alphas, not_betas], row_windows } = piece.clone();
        let terms = UnitWords { alphas, not_betas, ..self.terms.clone() };
        Product::new(self.class, terms, row_windows, Some(self.column_windows.clone()))
    }

    /// The same terms in pieces whose tables take at most so many bytes, where they can.
    pub fn pieces(&self, most_bytes: u64) -> Vec<Piece> {
        let slots = self.most_slots();
        let fans = [self.terms.alphas.clone(), self.terms.not_betas.clone()];
        let mut open = vec![Piece { fans, row_windows: self.row_windows.clone() }];
        let mut pieces = Vec::new();
        while let Some(piece) = open.pop() {
            let product = self.of_piece(&piece);
            let entries: usize = product.table_lengths(slots).iter().sum();
            let bytes = (entries * size_of::<u16>()) as u64;
            let rows = product.row_windows();
            let members = piece.fans.each_ref().map(|fan| fan.members.len());
            if bytes <= most_bytes || (rows.len() == 1 && members == [1, 1]) {
                pieces.push(piece);
            } else if rows.len() > 1 {
                // Each part splits a cut or two, so together they are a little larger.
                let parts = ((bytes + bytes / 8).div_ceil(most_bytes) as usize).min(rows.len());
                let edge = |part: usize| rows.start + rows.len() * part / parts;
                for part in 0..parts {
                    let row_windows = Some(edge(part)..edge(part + 1));
                    open.push(Piece { row_windows, ..piece.clone() });
                }
            } else {
                let larger = usize::from(members[1] > members[0]);
                for half in piece.fans[larger].members.chunks(members[larger].div_ceil(2)) {
                    let mut smaller = piece.clone();
                    smaller.fans[larger].members = half.into();
                    open.push(smaller);
                }
            }
        }
        pieces
    }

    /// Each α and β, in turn: their numbers in their fans, and the words.
    fn row_sets(&self) -> impl Iterator<Item = ([usize; 2], [u32; 2])> {
        let UnitWords { alphas, not_betas, .. } = &self.terms;
        alphas.members.iter().enumerate().flat_map(move |(i, &alpha)| {
            let with_beta =
                move |(j, &not_beta)| ([i, j], [alpha, self.class.odd.complement(not_beta)]);
            not_betas.members.iter().enumerate().map(with_beta)
        })
    }

    /// The weighted sum of the terms, which means nothing after a stop. `advance` is called after each
    /// column window.
    pub fn sum(
        &self,
        workspace: &mut Workspace,
        tuning: &Tuning,
        stop: &Stop,
        advance: impl Fn(),
    ) -> u128 {
        let [first, second] = &self.colours;
        let strip = Strip { size: self.class.size };
        // The two entries that make each term: for each α and β, those of every row window.
        let mut partners: Vec<[u16; 2]> = Vec::new();
        for ([i, j], _) in self.row_sets() {
            partners.extend(
                self.row_windows()
                    .map(|window| [first.entry(j, i, window), second.entry(i, j, window)]),
            );
        }
        let lengths = self.table_lengths(self.most_slots());
        workspace.tables.make_room(lengths[0] + lengths[1]);
        let memory = workspace.tables.split_at_mut(lengths[0]);
        let mut tables =
            [CutTable::new(first, memory.0, tuning), CutTable::new(second, memory.1, tuning)];
        let mut cuts = [first, second]
            .map(|colour| colour.column_cuts(self.column_windows.range.clone()).into_iter());
        let mut rows = [first, second].map(|colour| vec![0; colour.entries]);
        // By whether γ has δ's key, and then by α and β.
        let mut sums = [0, 1].map(|_| vec![0u128; self.row_sets().count()]);

        for window in self.column_windows.range.clone() {
            for (table, cuts) in tables.iter_mut().zip(&mut cuts) {
                if !table.has(window) {
                    let cut = cuts.next().expect("the cuts cover the windows");
                    table.fill(cut, &mut workspace.filler, stop);
                }
            }
            let weight = self.column_windows.weight(strip, window);
            for (word, &gamma) in self.terms.gammas.iter().enumerate() {
                if stop.is_set() {
                    return 0;
                }
                tables[0].read(word, window, &mut rows[0]);
                tables[1].read(word, window, &mut rows[1]);
                let sums = &mut sums[usize::from(self.class.is_tied(gamma, self.terms.delta))];
                multiply(&rows[0], &rows[1], &partners, weight, sums);
            }
            advance();
        }

        let weighted = |(row_set, (_, [alpha, beta])): (usize, ([usize; 2], [u32; 2]))| {
            let weight = |is_tied| self.class.weight(alpha, beta, is_tied, self.terms.delta);
            weight(false) * sums[0][row_set] + weight(true) * sums[1][row_set]
        };
        self.row_sets().enumerate().map(weighted).sum()
    }

    /// Every term, as the plain search takes it.
    pub fn each_term(&self) -> Vec<Term> {
        let strip = Strip { size: self.class.size };
        let in_window = |even: u32, odd: u32, window: usize| {
            strip.in_window(lines_of(even, 0) | lines_of(odd, 1), window)
        };
        let delta = self.terms.delta;
        let mut terms = Vec::new();
        for (_, [alpha, beta]) in self.row_sets() {
            for &gamma in &self.terms.gammas {
                let weight =
                    self.class.weight(alpha, beta, self.class.is_tied(gamma, delta), delta);
                for top in self.row_windows() {
                    for left in self.column_windows.range.clone() {
                        terms.push(Term {
                            rows: in_window(alpha, beta, top),
                            columns: in_window(gamma, delta, left),
                            is_dark: (strip.start(top) + strip.start(left)) % 2 == 0,
                            weight: weight * u128::from(self.column_windows.weight(strip, left)),
                        });
                    }
                }
            }
        }
        terms
    }
}

/// Adds to each sum the products of its share of the partners, which is at most 32 of them, times a
/// weight of 1 or 2.
#[inline(never)] // Inlined, its loop runs out of registers.
fn multiply(first: &[u32], second: &[u32], partners: &[[u16; 2]], weight: u64, sums: &mut [u128]) {
    let product =
        |&[i, j]: &[u16; 2]| u64::from(first[usize::from(i)]) * u64::from(second[usize::from(j)]);
    for (partners, sum) in partners.chunks(partners.len() / sums.len()).zip(sums) {
        *sum += u128::from(weight * partners.iter().map(product).sum::<u64>());
    }
}

#[cfg(test)]
mod tests {
    use super::super::table::COUNT_LIMIT;
    use super::*;

    #[test]
    fn the_greatest_counts_are_multiplied_exactly() {
        let greatest = COUNT_LIMIT - 1;
        let mut sums = [0];
        multiply(&[greatest], &[greatest], &[[0, 0]; 32], 2, &mut sums);
        assert_eq!(sums, [64 * u128::from(greatest).pow(2)]);
    }
}
