//! Reads a sequence's terms: a b-file, a CSV file, a Markdown table or aligned columns.

use crate::cli::failure::{Failure, Outcome};
use crate::cli::io::words;
use crate::text::quoted;

#[derive(Debug, PartialEq)]
pub struct Term {
    pub line: usize,
    pub index: usize,
    /// Digits with no leading zero. They stay text because a later term may be of any length.
    pub value: String,
}

/// A line that has an index.
struct Row {
    line: usize,
    index: usize,
    /// The fields after that.
    fields: Vec<String>,
}

pub struct File {
    /// The comments and the line of column names that come before the first term.
    pub header: String,
    /// In order, and at least one. All have as many fields.
    rows: Vec<Row>,
}

/// The sequences that some text mentions as `A002562` or `b002562`, in the first form.
pub fn numbers(text: &str) -> Vec<String> {
    let words = text.split(|character: char| !character.is_ascii_alphanumeric());
    let digits = words.filter_map(|word| word.strip_prefix(['A', 'a', 'B', 'b']));
    digits
        .filter(|digits| digits.len() == 6 && is_number(digits))
        .map(|digits| format!("A{digits}"))
        .collect()
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|digit| digit.is_ascii_digit())
}

/// The digits of a whole number, which may have commas between its thousands.
fn digits(field: &str) -> Option<String> {
    let groups: Vec<&str> = field.split([',', '_', ' ']).collect();
    let is_grouped = groups.len() == 1
        || (groups[0].len() <= 3 && groups[1..].iter().all(|group| group.len() == 3));
    let digits = groups.concat();
    let start = digits.find(|digit| digit != '0').unwrap_or(digits.len().saturating_sub(1));
    (is_grouped && groups.iter().all(|group| is_number(group))).then(|| digits[start..].to_owned())
}

/// A line's fields. Commas part them only if nothing else does.
fn fields(text: &str) -> Vec<String> {
    let text = text.trim();
    if text.contains('|') {
        let cells = text.trim_matches('|').split('|');
        return cells.map(|cell| cell.trim().trim_matches(['*', '`']).to_owned()).collect();
    }
    let spaced: Vec<&str> = text.split_whitespace().collect();
    let is_field = |word: &&str| digits(word).is_some() || !word.contains([',', ';', '"']);
    if spaced.len() > 1 && spaced.iter().all(is_field) {
        return spaced.into_iter().map(String::from).collect();
    }
    // Between quotes, as in CSV, a comma is within a number.
    let pieces = text.split('"').enumerate();
    let own = |(place, piece): (usize, &str)| {
        if place % 2 == 1 && digits(piece).is_some() {
            vec![piece.to_owned()]
        } else {
            words(piece).map(String::from).collect()
        }
    };
    pieces.flat_map(own).collect()
}

/// Whether a line is a table's rule or a Markdown fence.
fn is_rule(text: &str) -> bool {
    text.starts_with("```")
        || text.contains(['-', '=']) && text.chars().all(|mark| "-=+|: \t".contains(mark))
}

/// A line without its comment. A spreadsheet's error, such as `#REF!`, is not one.
fn before_comment(text: &str) -> &str {
    let (before, comment) = text.split_once('#').unwrap_or((text, ""));
    let errors = ["N/A", "DIV/0!", "NAME?", "NULL!", "NUM!", "REF!", "VALUE!"];
    if errors.iter().any(|error| comment.starts_with(error)) { text } else { before }
}

pub fn read(bytes: &[u8]) -> Outcome<File> {
    let (mut header, mut rows, mut has_names) = (String::new(), Vec::<Row>::new(), false);
    for (line, text) in (1..).zip(crate::text::decode(bytes).lines()) {
        let mut fields = if is_rule(text) { Vec::new() } else { fields(before_comment(text)) };
        // A line with a number in it may be a mistyped term, so it is never passed over.
        let is_names =
            !has_names && !fields.iter().any(|field| digits(field.trim_end_matches(':')).is_some());
        if rows.is_empty() && (fields.is_empty() || is_names) {
            has_names |= !fields.is_empty();
            header.extend([text, "\n"]);
            continue;
        }
        if fields.is_empty() {
            continue;
        }
        let index = fields.remove(0).trim_end_matches(':').parse::<usize>().ok();
        let is_whole = rows.first().is_none_or(|first| first.fields.len() == fields.len());
        let Some(index) =
            index.filter(|_| is_whole && fields.iter().any(|field| digits(field).is_some()))
        else {
            let expected = if rows.is_empty() || is_whole {
                "an index and a value, such as `8 92`"
            } else {
                "as many columns as in the first row"
            };
            return Err(Failure::at_line(
                line,
                format!("expected {expected}, not {}", quoted(text)),
            ));
        };
        if let Some(last) = rows.last().filter(|last| last.index >= index) {
            return Err(Failure::at_line(
                line,
                format!("index {index} comes after {}; indices must rise", last.index),
            ));
        }
        rows.push(Row { line, index, fields });
    }
    if rows.is_empty() {
        Err(Failure::at_line(1, "there are no terms here"))
    } else {
        Ok(File { header, rows })
    }
}

impl File {
    /// The columns that have a whole number in every row. The indices are column 1.
    pub fn columns_of_numbers(&self) -> Vec<usize> {
        let columns = 2..2 + self.rows[0].fields.len();
        columns.filter(|&column| self.terms(column).is_ok()).collect()
    }

    pub fn terms(&self, column: usize) -> Outcome<Vec<Term>> {
        let term = |row: &Row| {
            let value = column.checked_sub(2).and_then(|place| digits(row.fields.get(place)?));
            let value = value.ok_or_else(|| {
                Failure::at_line(
                    row.line,
                    format!("column {column} is not a whole number after the index"),
                )
            })?;
            Ok(Term { line: row.line, index: row.index, value })
        };
        self.rows.iter().map(term).collect()
    }
}
