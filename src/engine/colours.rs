//! Shows that a board has no solution, from the colours of its open squares alone.
//!
//! The queens of one colour need a diagonal each in both directions, so they must be spread out. If
//! too many lines are open on only one colour, they cannot be. A search would find that out only
//! after trying every arrangement. Rows and columns count from 0 here.

/// The square of a line's distance from the centre, in half squares.
pub fn moment(size: usize, line: usize) -> u64 {
    (2 * line).abs_diff(size - 1).pow(2) as u64
}

/// The least moment with which `queens` queens fit on one colour, where 0 is the dark one. Their
/// [`moment`] is that of all their rows and columns.
///
/// A queen at (r, c) from the centre is on the diagonals (r + c) / 2 and (r − c) / 2, and the squares
/// of those two add up to (r² + c²) / 2. The queens' diagonals all differ, so their squares add up
/// to at least those of the most central diagonals.
pub fn least_moment(size: usize, colour: usize, queens: usize) -> u64 {
    let central = |is_odd: bool| {
        let distance = move |rank: u64| if is_odd { rank | 1 } else { (rank + 1) & !1 };
        (0..queens as u64).map(|rank| distance(rank).pow(2)).sum::<u64>()
    };
    2 * (central(colour == 1) + central((size + colour).is_multiple_of(2)))
}

/// Whether this many queens can be spread widely enough to have a diagonal each, on one colour.
///
/// The sums row + column of k queens differ by at least 2, so their squared distances from their
/// mean add up to at least k(k² − 1) / 3, and so do those of the differences. Together the two are
/// twice the same figure for the rows and the columns, which the outermost lines make greatest.
pub fn can_fit(size: usize, queens: usize) -> bool {
    // The outermost lines are one at each edge, then the next at each edge, and so on.
    let outermost: u64 = (0..queens).map(|rank| moment(size, rank / 2)).sum();
    3 * outermost >= 2 * (queens * (queens * queens - 1)) as u64
}

/// The rows, or the columns, of one parity.
#[derive(Default)]
struct Moments {
    /// The moments of those that are open only on the dark squares, and only on the light ones.
    forced: [Vec<u64>; 2],
    /// The moments of the others, greatest first.
    either: Vec<u64>,
}

impl Moments {
    fn new(size: usize, parity: usize, is_open: impl Fn(usize, usize) -> bool) -> Moments {
        let mut lines = Moments::default();
        for line in (parity..size).step_by(2) {
            let has = |colour: usize| {
                ((line + colour) % 2..size).step_by(2).any(|across| is_open(line, across))
            };
            let moment = moment(size, line);
            match (has(0), has(1)) {
                (true, true) => lines.either.push(moment),
                (true, false) => lines.forced[0].push(moment),
                (false, _) => lines.forced[1].push(moment),
            }
        }
        lines.either.sort_unstable_by(|a, b| b.cmp(a));
        lines
    }

    /// The greatest moment that each colour can have, if `dark` of these lines can go to the dark one.
    fn greatest_moments(&self, dark: usize) -> Option<[u64; 2]> {
        let chosen_dark = dark.checked_sub(self.forced[0].len())?;
        let chosen = [chosen_dark, self.either.len().checked_sub(chosen_dark)?];
        Some(
            [0, 1].map(|colour| {
                self.forced[colour].iter().chain(&self.either[..chosen[colour]]).sum()
            }),
        )
    }
}

/// Whether some number of dark queens leaves both colours room. `is_open` takes a row and a column.
pub fn have_room(size: usize, is_open: impl Fn(usize, usize) -> bool) -> bool {
    let rows = [0, 1].map(|parity| Moments::new(size, parity, &is_open));
    let columns =
        [0, 1].map(|parity| Moments::new(size, parity, |column, row| is_open(row, column)));
    (0..=size / 2).any(|on_odd_lines| {
        // The light queens fill the other rows and columns only with these numbers.
        let dark = [on_odd_lines + size % 2, on_odd_lines];
        let mut moments = [0, 0];
        for (lines, dark) in rows.iter().zip(dark).chain(columns.iter().zip(dark)) {
            let Some(greatest) = lines.greatest_moments(dark) else { return false };
            moments = [moments[0] + greatest[0], moments[1] + greatest[1]];
        }
        let queens = [dark[0] + dark[1], size - dark[0] - dark[1]];
        (0..2).all(|colour| moments[colour] >= least_moment(size, colour, queens[colour]))
    })
}

#[cfg(test)]
mod tests {
    use oorandom::Rand64;

    use super::*;
    use crate::Square;
    use crate::engine::testing::holed_board;
    use crate::engine::textbook;

    #[test]
    fn no_board_with_a_solution_is_refused() {
        let mut random = Rand64::new(1);
        for size in (0..=10).chain([8; 40]) {
            // The board that is open just on one solution is the hardest to pass.
            textbook::for_each_solution(&holed_board(size, 0.05, &mut random), &mut |rows| {
                assert!(have_room(size, |row, column| rows[column] == row + 1), "{rows:?}");
            });
            let puzzle = holed_board(size, 0.4, &mut random);
            let is_open =
                |row, column| !puzzle.blocked().contains(&Square::new(row + 1, column + 1));
            assert!(have_room(size, is_open) || textbook::count(&puzzle) == 0);
        }
    }

    #[test]
    fn one_colour_alone_has_no_room() {
        for (size, colour) in [(8, 0), (32, 1), (33, 0), (1000, 0)] {
            assert!(!have_room(size, |row, column| (row + column) % 2 == colour));
        }
    }
}
