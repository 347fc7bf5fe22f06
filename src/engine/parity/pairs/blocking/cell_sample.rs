//! Guesses how large a quarter's cells are, from random placements of its queens.

use oorandom::Rand64;

use crate::board::bits;
use crate::engine::Costs;
use crate::engine::parity::quarter::Quarter;

/// Random placements from random cells of one quarter.
pub struct CellSample {
    /// The queens in a placement.
    pub queens: usize,
    /// The mean number of placements in a cell.
    pub mean_cell: f64,
    /// The diagonals of each placement that was found.
    placements: Vec<u64>,
}

/// Places a queen at random in each row. Gives their diagonals and the product of the choices on
/// the way, or nothing at a dead end. The mean of that product is the size of the cell (Knuth).
fn descend(
    quarter: &Quarter,
    rows: u32,
    mut columns: u32,
    random: &mut Rand64,
) -> Option<(u64, f64)> {
    let mut diagonals = 0;
    let mut choices = 1.0;
    for row in bits(rows) {
        let mut free = 0u32;
        for column in bits(columns & quarter.open[row]) {
            free |= u32::from(quarter.attacks(row, column) & diagonals == 0) << column;
        }
        let choice = random.rand_u64() as u32 % free.count_ones().max(1);
        let column = bits(free).nth(choice as usize)?;
        choices *= f64::from(free.count_ones());
        columns ^= 1 << column;
        diagonals |= quarter.attacks(row, column);
    }
    Some((diagonals, choices))
}

impl CellSample {
    /// `random_cell` gives a set of rows and a set of columns.
    pub fn draw(
        quarter: &Quarter,
        tries: usize,
        random: &mut Rand64,
        random_cell: impl Fn(&mut Rand64) -> [u32; 2],
    ) -> CellSample {
        let mut placements = Vec::new();
        let mut queens = 0;
        let mut sum = 0.0;
        for _ in 0..tries {
            let [rows, columns] = random_cell(random);
            queens = rows.count_ones() as usize;
            if let Some((diagonals, choices)) = descend(quarter, rows, columns, random) {
                placements.push(diagonals);
                sum += choices;
            }
        }
        CellSample { queens, mean_cell: sum / tries as f64, placements }
    }

    /// The nanoseconds to list one cell.
    pub fn listing_nanoseconds(&self, costs: &Costs) -> f64 {
        /// The lister joins two halves of up to this many rows in all, and searches any others.
        const JOINED_ROWS: usize = 8;
        let mut shares = 1.0;
        for row in 1..=self.queens {
            shares *= if row <= JOINED_ROWS { costs.list_share_growth } else { row as f64 / 2.0 };
        }
        costs.list_cell + costs.list_share * shares + costs.list_placement * self.mean_cell
    }

    /// The mean number of disjoint pairs that a cell of these makes with a cell of some others.
    pub fn pairs_with(&self, other: &CellSample) -> f64 {
        let mut disjoint = 0;
        for own in &self.placements {
            disjoint += other.placements.iter().filter(|&theirs| own & theirs == 0).count();
        }
        let tested = (self.placements.len() * other.placements.len()).max(1);
        disjoint as f64 / tested as f64 * self.mean_cell * other.mean_cell
    }
}
