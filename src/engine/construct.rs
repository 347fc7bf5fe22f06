//! One solution for any N, with no search.

/// The row of each column's queen, from 1, in some solution. `None` for N = 2 and 3, which have none.
///
/// This takes linear time and no memory: the even rows in order and then the odd ones, with a few
/// moved when N leaves 2 or 3 on division by 6.
///
/// ```
/// let rows: Vec<usize> = queens::construct(6).unwrap().collect();
/// assert_eq!(rows, [2, 4, 6, 1, 3, 5]);
/// assert!(queens::construct(3).is_none());
/// ```
pub fn construct(size: usize) -> Option<impl Iterator<Item = usize> + Clone> {
    // The even rows start at `even` and the odd ones at `odd`. The rest go between and after them.
    let (even, between, odd, after): (_, &[usize], _, &[usize]) = match size % 6 {
        _ if size == 2 || size == 3 => return None,
        2 => (2, &[3, 1], 7, &[5]),
        3 => (4, &[2], 5, &[1, 3]),
        _ => (2, &[], 1, &[]),
    };
    let every_other = move |first: usize| (first..=size).step_by(2);
    Some(
        every_other(even)
            .chain(between.iter().copied())
            .chain(every_other(odd))
            .chain(after.iter().copied()),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_queens_attack_on_any_board_up_to_2000() {
        for size in [0, 1].into_iter().chain(4..=2000) {
            let mut taken = [vec![false; size], vec![false; 2 * size], vec![false; 2 * size]];
            let rows: Vec<usize> = construct(size).unwrap().collect();
            assert_eq!(rows.len(), size);
            for (column, row) in rows.into_iter().enumerate() {
                for (lines, line) in
                    taken.iter_mut().zip([row - 1, row + column, row + size - 1 - column])
                {
                    assert!(
                        !std::mem::replace(&mut lines[line], true),
                        "N = {size}, column {column}"
                    );
                }
            }
        }
    }
}
