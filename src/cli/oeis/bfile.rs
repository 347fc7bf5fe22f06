//! Reads a b-file, as downloaded or as saved by hand.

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

pub struct File {
    /// The comments and the line of column names that come before the first term.
    pub header: String,
    /// In order, and at least one.
    pub terms: Vec<Term>,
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
    text.bytes().all(|digit| digit.is_ascii_digit())
}

pub fn read(bytes: &[u8]) -> Outcome<File> {
    let (mut header, mut terms, mut has_names) = (String::new(), Vec::<Term>::new(), false);
    for (line, text) in (1..).zip(crate::text::decode(bytes).lines()) {
        let fields: Vec<&str> = words(text.split('#').next().unwrap_or_default()).collect();
        // A line with a number in it may be a mistyped term, so it is never passed over.
        let is_names = !has_names && !fields.iter().any(|field| is_number(field));
        if terms.is_empty() && (fields.is_empty() || is_names) {
            has_names |= !fields.is_empty();
            header.extend([text, "\n"]);
            continue;
        }
        let (index, digits) = match fields[..] {
            [] => continue,
            [index, value] if is_number(value) => (index.parse::<usize>().ok(), value),
            _ => (None, ""),
        };
        let index = index.ok_or_else(|| {
            Failure::at_line(
                line,
                format!("expected an index and a value, such as `8 92`, not {}", quoted(text)),
            )
        })?;
        if let Some(last) = terms.last().filter(|last| last.index >= index) {
            return Err(Failure::at_line(
                line,
                format!("index {index} comes after {}; indices must rise", last.index),
            ));
        }
        let start = digits.find(|digit| digit != '0').unwrap_or(digits.len() - 1);
        terms.push(Term { line, index, value: digits[start..].to_owned() });
    }
    if terms.is_empty() {
        Err(Failure::at_line(1, "there are no terms here"))
    } else {
        Ok(File { header, terms })
    }
}
