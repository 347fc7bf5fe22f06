//! The one reader of positions. `docs/boards.md` shows each notation.
//!
//! A notation takes the whole input or none of it. Each gives its [`Attempt`]s at the text, and
//! [`settle`] accepts the result only if all that succeed agree.
//!
//! | module | notations |
//! |---|---|
//! | [`drawn`] | A row of marks on each line, perhaps after a title and a size. |
//! | [`diagram`] | The same with rules, bars or labels. |
//! | [`fen`] | One line of FEN. |
//! | [`lists`] | Numbers, squares and strings, bare or in brackets, which [`values`] parses. |
//!
//! [`position`] reads one board with them, and [`answers`] any number of would-be solutions.

pub(crate) mod answers;
mod cells;
mod diagram;
mod drawn;
mod entry;
mod fen;
mod lists;
pub(crate) mod position;
mod values;

use entry::{Attempt, Found, Line};

use crate::{Error, Result};

/// Removes the escape sequences with which a terminal board is coloured.
fn without_colours(text: &str) -> String {
    let mut pieces = text.split("\u{1b}[");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let after_codes =
            piece.trim_start_matches(|code: char| code.is_ascii_digit() || code == ';');
        match after_codes.strip_prefix('m') {
            Some(rest) => plain += rest,
            None => plain.extend(["\u{1b}[", piece]),
        }
    }
    plain
}

/// The lines that are not blank, numbered from `first`.
fn filled_lines(text: &str, first: usize) -> Vec<Line<'_>> {
    let lines = (first..).zip(text.lines()).map(|(number, text)| Line { number, text });
    lines.filter(|line| !cells::is_blank(line.text)).collect()
}

/// The attempts at some lines as one picture of a board, the most particular notation first.
fn pictures(lines: &[Line]) -> Vec<Attempt> {
    let mut attempts = fen::attempts(lines);
    attempts.extend(diagram::attempts(lines));
    attempts.extend(drawn::attempts(lines));
    attempts
}

/// What all the attempts that succeed agree on. If none does, the first has the fault to report.
fn settle(attempts: Vec<Attempt>) -> Result<Found> {
    let (mut settled, mut first_fault) = (None::<Found>, None);
    for attempt in attempts {
        match (attempt, &settled) {
            (Err(fault), _) => _ = first_fault.get_or_insert(fault),
            (Ok(found), None) => settled = Some(found),
            (Ok(found), Some(earlier)) if found.agrees_with(earlier) => {}
            (Ok(found), Some(earlier)) => {
                let cause = format!(
                    "this is ambiguous: it could be {} or {}; write it another way",
                    earlier.notation, found.notation
                );
                return Err(Error::syntax(found.entries[0].line, cause));
            }
        }
    }
    settled.ok_or_else(|| first_fault.unwrap_or_else(|| Error::syntax(1, "there is no board here")))
}
