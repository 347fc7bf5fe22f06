//! Reads any number of would-be solutions, in any notation, and checks each.

use std::io::Read;
use std::str::FromStr;

use super::choose::{self, Meaning};
use super::found::Wanted;
use super::judge::Judge;
use crate::text::Skipped;
use crate::{Error, MAX_SIZE, Result, Solution};

/// A solution that [`check`] has read.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Checked<'a> {
    /// The row of each column's queen, from 1, however they were written.
    pub rows: &'a [u32],
    /// The line on which it starts.
    pub line: usize,
}

/// Reads would-be solutions of any size, and gives each that is right to `each`, which may refuse it.
///
/// They may be lists of rows that count from 0 or from 1, digits that are run together, pairs, chess
/// squares, or boards as [`Position::read`](crate::Position::read) takes them. The first that is
/// wrong ends it with [`Error::WrongAnswer`], and text that is none of those with [`Error::Syntax`].
/// So does text that could be read in two ways. A stream takes linear time and little memory.
/// Lines that cannot be positions, such as titles, are skipped: [`check_and_tell`] says which.
///
/// ```
/// let mut all = Vec::new();
/// queens::check("[[1, 3, 0, 2], [2, 0, 3, 1]]".as_bytes(), |solution| {
///     all.push(solution.rows.to_vec());
///     Ok::<(), queens::Error>(())
/// })?;
/// assert_eq!(all, [[2, 4, 1, 3], [3, 1, 4, 2]]);
/// # Ok::<(), queens::Error>(())
/// ```
pub fn check<E: From<Error>>(
    input: impl Read,
    each: impl FnMut(Checked) -> Result<(), E>,
) -> Result<(), E> {
    check_and_tell(input, each).map(drop)
}

/// [`check`], which also gives the lines that it skipped.
///
/// ```
/// let skipped = queens::check_and_tell(&b"2 4 1 3\nDone"[..], |_| Ok::<(), queens::Error>(()))?;
/// assert_eq!(skipped.note().unwrap(), r#"Skipped as text: line 2 ("Done")."#);
/// # Ok::<(), queens::Error>(())
/// ```
pub fn check_and_tell<E: From<Error>>(
    input: impl Read,
    each: impl FnMut(Checked) -> Result<(), E>,
) -> Result<Skipped, E> {
    check_for_size(None, input, each)
}

/// [`check_and_tell`], where N may be known. That settles text which could be read in two ways. A
/// right answer of another size still goes to `each`.
///
/// ```
/// let numbered = &b"1 2 4 1 3"[..];
/// assert!(queens::check_for_size(None, numbered, |_| Ok::<(), queens::Error>(())).is_err());
/// assert!(queens::check_for_size(Some(4), numbered, |_| Ok::<(), queens::Error>(())).is_ok());
/// ```
pub fn check_for_size<E: From<Error>>(
    size: Option<usize>,
    input: impl Read,
    mut each: impl FnMut(Checked) -> Result<(), E>,
) -> Result<Skipped, E> {
    let wanted = Wanted { answers: true, size };
    let (mut judge, mut refusal) = (Judge::default(), None);
    let outcome = choose::read::<Judge>(input, wanted, &mut |line, written| {
        refusal = each(Checked { rows: judge.of(line, written, wanted)?, line }).err();
        if refusal.is_some() { Err(Error::Cancelled) } else { Ok(()) }
    });
    outcome.map(|(_, skipped)| skipped).map_err(|error| refusal.unwrap_or_else(|| error.into()))
}

/// Reads one solution in any notation that [`check`] takes. No text at all is the solution of N = 0.
///
/// ```
/// use queens::Solution;
///
/// assert_eq!("b4 d3 a2 c1".parse::<Solution>()?, "3 1 4 2".parse()?);
/// assert!("1 2 3 4".parse::<Solution>().is_err());
/// # Ok::<(), queens::Error>(())
/// ```
impl FromStr for Solution {
    type Err = Error;

    fn from_str(text: &str) -> Result<Solution> {
        let mut found = None;
        check(text.as_bytes(), |Checked { rows, line }| {
            if rows.len() > MAX_SIZE {
                return Err(Error::SizeTooLarge(rows.len()));
            }
            let solution = Solution::new(&rows.iter().map(|&row| row as u8).collect::<Vec<u8>>())?;
            match found.replace(solution) {
                Some(_) => Err(Error::syntax(line, "this is a second solution; give one")),
                None => Ok(()),
            }
        })?;
        let empty = text.trim().is_empty().then_some(Solution::EMPTY);
        found.or(empty).ok_or_else(|| Error::syntax(1, "there is no solution here"))
    }
}
