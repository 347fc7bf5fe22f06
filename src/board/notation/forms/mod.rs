//! The notations. None knows of another.

mod diagram;
mod fen;
mod fields;
mod matrix;
mod picture;
mod rows;
mod sheet;
mod squares;

use picture::Cut;
pub use picture::{MOST_LINES as MOST_PICTURE_LINES, plain};

use super::found::Found;
use super::lines::Input;
use crate::Result;

pub const DRAWN: &str = "a drawn board";

/// One way to read an input.
pub struct Form {
    /// As in "read as …".
    pub name: &'static str,
    /// Reads the whole input, or fails.
    pub read: fn(&mut Input, &mut Found) -> Result<()>,
    /// Whether it passes over numbers that could be rows.
    pub drops_numbers: bool,
}

const fn form(name: &'static str, read: fn(&mut Input, &mut Found) -> Result<()>) -> Form {
    Form { name, read, drops_numbers: false }
}

const fn dropping(form: Form) -> Form {
    Form { drops_numbers: true, ..form }
}

/// Their order decides only whose fault is reported, where several get equally far.
pub const FORMS: &[Form] = &[
    form("a list of (row, column) pairs", squares::pairs),
    form("a list of rows", rows::listed::<false, false>),
    form("a list of chess squares", squares::chess),
    form("a matrix", matrix::of_cells),
    form("a list of row strings", matrix::of_strings),
    form("FEN", fen::read),
    form("JSON", fields::json),
    form("a parameter file of CSPLib", fields::parameters),
    form(DRAWN, |input, found| picture::read(input, found, Cut::BlankLine)),
    form(DRAWN, |input, found| picture::read(input, found, Cut::Stroke)),
    form(DRAWN, |input, found| picture::read(input, found, Cut::Height)),
    form(DRAWN, |input, found| picture::read(input, found, Cut::Nothing)),
    form("digits run together", rows::digits),
    form("labelled digits", rows::labelled_digits),
    form("a row on each line", rows::one_a_line),
    dropping(form("rows under a header", rows::listed::<true, false>)),
    dropping(form("numbered rows", rows::listed::<false, true>)),
    dropping(form("numbered rows under a header", rows::listed::<true, true>)),
];
