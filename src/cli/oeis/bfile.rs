//! Reads a b-file, as downloaded or as saved by hand.

use crate::cli::failure::{Failure, Outcome};
use crate::cli::io::{quoted, words};

#[derive(Debug, PartialEq)]
pub struct Term {
    pub line: usize,
    pub index: usize,
    /// Digits with no leading zero. They stay text because a later term may be of any length.
    pub value: String,
}

/// The terms in order. `first` is the sequence's first index.
pub fn read(bytes: &[u8], first: usize) -> Outcome<Vec<Term>> {
    let mut terms: Vec<Term> = Vec::new();
    for (line, text) in (1..).zip(queens::internal::decode(bytes).lines()) {
        let fields: Vec<&str> = words(text.split('#').next().unwrap_or_default()).collect();
        let (index, digits) = match fields[..] {
            [] => continue,
            [index, value] if value.bytes().all(|digit| digit.is_ascii_digit()) => {
                (index.parse::<usize>().ok(), value)
            }
            _ => (None, ""),
        };
        let index = index.ok_or_else(|| {
            Failure::at_line(
                line,
                format!("expected an index and a value, such as `8 92`, not {}", quoted(text)),
            )
        })?;
        if index < first {
            return Err(Failure::at_line(
                line,
                format!("this sequence starts at index {first}; is the file of another one?"),
            ));
        }
        if let Some(last) = terms.last().filter(|last| last.index >= index) {
            return Err(Failure::at_line(
                line,
                format!("index {index} comes after {}; indices must rise", last.index),
            ));
        }
        let start = digits.find(|digit| digit != '0').unwrap_or(digits.len() - 1);
        terms.push(Term { line, index, value: digits[start..].to_owned() });
    }
    if terms.is_empty() { Err(Failure::at_line(1, "there are no terms here")) } else { Ok(terms) }
}
