//! A job's patterns of rows and of columns, as places in the two colours' tables.

use std::ops::Range;

use super::side::Side;
use crate::engine::parity::pairs::blocking::nest::Pairing;
use crate::engine::parity::pairs::sum::Pattern;
use crate::engine::parity::pairs::sum::shapes::Shapes;

/// Where a colour's counts for some slid rows are.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct RowShape {
    /// The parity of the held rows, and the streamed row set. These two name its tables.
    pub parity: usize,
    pub streamed: usize,
    /// The held row set, which names its part of them.
    pub held: usize,
}

impl RowShape {
    fn new(side: &Side, Pattern { parity, words }: Pattern) -> RowShape {
        let held = side.held_rows[parity].find(words[0]);
        RowShape { parity, streamed: side.streamed_rows[parity].find(words[1]), held }
    }

    pub fn shares_tables_with(self, other: RowShape) -> bool {
        (self.parity, self.streamed) == (other.parity, other.streamed)
    }
}

/// One way to share the rows between the colours.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct RowPattern {
    pub second: RowShape,
    pub first: RowShape,
    /// Its place in the band.
    pub alpha: usize,
}

/// Every row pattern with a weight, sorted by the second colour's shape.
pub fn row_patterns(class: &Shapes, job: &Pairing, sides: &[Side; 2]) -> Vec<RowPattern> {
    let mut patterns = Vec::new();
    for alpha in job.tile.band.clone() {
        let places = [alpha, job.rows];
        if class.row_weight(places) == 0 {
            continue;
        }
        for pattern in class.words.patterns(class.row_necklaces(places)) {
            if !job.takes(|chosen| chosen.band == alpha && chosen.patterns[0] == pattern) {
                continue;
            }
            let [first, second] = class.words.shapes(pattern);
            patterns.push(RowPattern {
                first: RowShape::new(&sides[0], first),
                second: RowShape::new(&sides[1], second),
                alpha,
            });
        }
    }
    patterns.sort_unstable();
    patterns
}

/// Every way to share the columns between the colours.
pub struct ColumnPatterns {
    /// Each pattern's place in the first colour's [`ShapeRow`](super::multiply::ShapeRow), and in the second's.
    places: Vec<[u32; 2]>,
    /// Each γ and δ, and where their patterns are among those.
    necklaces: Vec<([usize; 2], Range<usize>)>,
    /// For each colour, one more than its greatest place.
    reach: [usize; 2],
}

/// Where a colour's count for some slid columns is. The first colour holds the columns of γ, which
/// are a pattern's first word, and the second holds those of δ.
#[inline(always)]
fn column_place(side: &Side, colour: usize, shape: Pattern) -> u32 {
    let parity = shape.parity ^ colour;
    let held = side.held_columns[parity].find(shape.words[colour]);
    let streamed = side.streamed_columns[parity].find(shape.words[1 - colour]);
    side.place(parity, held, streamed)
}

impl ColumnPatterns {
    pub fn new(class: &Shapes, job: &Pairing, sides: &[Side; 2]) -> ColumnPatterns {
        let [gammas, deltas] = &job.tile.columns;
        let pairs = gammas.len() * deltas.len();
        let mut places = Vec::with_capacity(pairs * class.words.most_patterns());
        let mut necklaces = Vec::with_capacity(pairs);
        for gamma in gammas.clone() {
            for delta in deltas.clone() {
                let (pair, start) = ([gamma, delta], places.len());
                class.words.patterns(class.column_necklaces(pair)).for_each(|pattern| {
                    if job.takes(|chosen| chosen.columns == pair && chosen.patterns[1] == pattern) {
                        let [first, second] = class.words.shapes(pattern);
                        places.push([
                            column_place(&sides[0], 0, first),
                            column_place(&sides[1], 1, second),
                        ]);
                    }
                });
                necklaces.push((pair, start..places.len()));
            }
        }
        let reach = [0, 1].map(|colour| {
            places.iter().map(|places| places[colour] as usize + 1).fold(0, usize::max)
        });
        ColumnPatterns { places, necklaces, reach }
    }

    /// The places of the patterns of each γ and δ.
    #[inline]
    pub fn by_necklaces(&self) -> impl Iterator<Item = &[[u32; 2]]> {
        self.necklaces.iter().map(|(_, patterns)| &self.places[patterns.clone()])
    }

    /// Whether rows with this many entries have every place.
    pub fn are_within(&self, lengths: [usize; 2]) -> bool {
        self.reach[0] <= lengths[0] && self.reach[1] <= lengths[1]
    }

    /// The weight of each γ and δ, with these α and β.
    pub fn weights(&self, class: &Shapes, alpha: usize, beta: usize) -> Vec<u16> {
        let of_rows = class.row_weight([alpha, beta]);
        let pairs = self.necklaces.iter().map(|&(pair, _)| pair);
        pairs.map(|pair| of_rows * class.column_weight(alpha, pair)).collect()
    }
}
