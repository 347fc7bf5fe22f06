//! What may stand around a position: titles and remarks, labels, headers, rules and lone numbers.

use super::cells::{self, Cell, is_padding, parts_cells};
use crate::board::square::{chess_square, file_number};

/// So many numbers, squares or marks side by side could be a position.
const RUN: usize = 3;

pub fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|digit| digit.is_ascii_digit())
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_separator = |mark: char| mark.is_whitespace() || ",;=|()[]{}\"'".contains(mark);
    text.split(is_separator).map(|word| word.trim_matches(':')).filter(|word| !word.is_empty())
}

/// Whether a word could be a row, a square or a cell of a matrix.
fn is_value(word: &str) -> bool {
    let is_square = chess_square(word).is_some() && word.matches(char::is_alphabetic).count() < 3;
    is_number(word) || is_square || (cells::of_word(word).is_some() && word.len() > 3)
}

/// Whether a word is one of some language, and no row of marks with a slip or two in it.
fn is_language(word: &str) -> bool {
    let letters =
        word.chars().filter(|&mark| mark.is_alphabetic() && cells::of_mark(mark).is_none());
    // In some scripts one character is a word.
    let weight: usize = letters.map(|letter| if letter.is_ascii() { 1 } else { 2 }).sum();
    weight >= 2 && weight > word.matches(['.', '_']).count() && !is_value(word)
}

/// Whether some text has the start of a list of values, a pair such as `3,2`, or ranks of FEN.
fn has_structure(text: &str) -> bool {
    let starts_values = |rest: &str| {
        let first = rest.trim_start().chars().next();
        first.is_none_or(|first| first.is_ascii_digit() || "[(\"']".contains(first))
    };
    let starts_pair = |rest: &str| {
        rest.split_once(')')
            .is_some_and(|(inside, _)| inside.contains(',') && words(inside).all(is_number))
    };
    // `2,680` and `0,25` are numbers.
    let is_line = |part: &str| is_number(part) && part.len() < 3 && !part.starts_with('0');
    let is_pair = |word: &str| word.contains(',') && word.splitn(2, ',').all(is_line);
    let is_ranks = |word: &str| {
        // A date has three parts, and only digits.
        let slashes = word.matches('/').count();
        (slashes > 2 || (slashes > 0 && word.contains(['Q', 'q', 'x'])))
            && word.chars().all(|mark| mark.is_ascii_digit() || "/QqxX*\"".contains(mark))
    };
    text.split(['[', '{']).skip(1).any(starts_values)
        || text.split('(').skip(1).any(starts_pair)
        || text.split_whitespace().any(|word| is_pair(word) || is_ranks(word))
}

/// Whether some text could be a position of any size, or a constraint on one.
pub fn could_be_data(text: &str) -> bool {
    let (mut values, mut texts, mut squares) = (0, 0, 0);
    // These are since the last word of text.
    let (mut run, mut marks, mut has_queen) = (0, 0, false);
    for word in words(text) {
        if is_value(word) {
            values += 1;
            run += 1;
            squares += usize::from(!is_number(word));
        } else if word.chars().all(|mark| cells::of_mark(mark).is_some() && !mark.is_numeric()) {
            marks += word.chars().count();
            has_queen |= word.chars().any(|mark| cells::of_mark(mark) == Some(Cell::Queen));
        } else {
            texts += 1;
            (run, marks, has_queen) = (0, 0, false);
        }
        if run >= RUN || (marks >= RUN && has_queen) {
            return true;
        }
    }
    squares > 1 || (values >= RUN && values > texts) || has_structure(text)
}

/// Whether a line is a title, a remark or a Markdown fence. Whatever is in doubt is not.
#[inline]
pub fn is_text(line: &str) -> bool {
    // Most lines of a long input have no letter but a mark, and end here.
    let is_letter = |byte: u8| byte >= b'A' && !matches!(byte, b'Q' | b'[' | b']');
    line.bytes().fold(false, |any, byte| any | is_letter(byte)) && has_only_text(line.trim())
}

fn has_only_text(line: &str) -> bool {
    let is_fence = line.starts_with("```") || line.starts_with("~~~");
    let is_labelled_square = chess_square(without_label(line)).is_some_and(|(file, _)| file <= 8);
    (is_fence || line.contains('=') || words(line).any(is_language))
        && !is_labelled_square
        && !is_statement(line)
        && !could_be_data(line)
}

/// Whether a line starts a statement in a parameter file of CSPLib. Its name is no mere label.
pub fn is_statement(line: &str) -> bool {
    line.trim_start().starts_with("letting ")
}

/// Whether a line is only a stroke, as between two answers or under a table's header.
pub fn is_rule(line: &str) -> bool {
    let line = cells::trimmed(line);
    line.chars().all(|mark| "-=+|: ".contains(mark)) && line.matches(['-', '=', '|']).count() >= RUN
}

/// A line without a label such as `q =`, `Solution 3:`, `3.` or `#3`.
#[inline]
pub fn without_label(line: &str) -> &str {
    let could_end_one = |byte: u8| matches!(byte, b':' | b'=' | b'>' | b'.' | b')' | b']' | b'#');
    if !line.bytes().fold(false, |any, byte| any | could_end_one(byte)) || is_statement(line) {
        return line;
    }
    let start = line.trim_start();
    let (first, rest) = start.split_once(char::is_whitespace).unwrap_or((start, ""));
    let ordinal = first.trim_start_matches(['#', '(', '[']).trim_end_matches(['.', ')', ']']);
    let is_closed = first.starts_with('#') || first.ends_with(['.', ')', ']']);
    if is_number(ordinal) && is_closed && !rest.trim().is_empty() && !rest.contains(". ") {
        return rest;
    }
    let before_lists = start.split(['[', '{']).next().unwrap_or_default();
    match before_lists.rfind([':', '=', '>']) {
        Some(end) if !could_be_data(&start[..end]) => &start[end + 1..],
        _ => line,
    }
}

/// The number that stands alone on a line, such as a board's size or a count of the answers.
#[inline]
pub fn lone_number(line: &str) -> Option<usize> {
    let digits = cells::trimmed(line).trim_start_matches('#').trim_end_matches(['.', ':', ')']);
    if is_number(digits) { digits.parse().ok() } else { None }
}

/// The number of columns that a line names in order: `a b c`, `123`, `0,1,2` or `Q1,Q2,Q3`. One
/// other name may come first.
pub fn header_width(line: &str) -> Option<usize> {
    const LONGEST: usize = 1 << 20;
    let line = Some(line).filter(|line| line.len() < LONGEST)?;
    let has_cells = line.trim_matches(parts_cells).contains(parts_cells);
    let fields = line.split(|mark| parts_cells(mark) || (!has_cells && mark == ' '));
    let mut names: Vec<&str> = fields.map(|name| name.trim_matches(is_padding)).collect();
    names.retain(|name| !name.is_empty());
    if let [touching] = names[..] {
        names = touching.split_inclusive(|_| true).collect();
    }
    let are_in_order = |names: &[&str]| {
        let stem = names[0].trim_end_matches(|mark: char| mark.is_ascii_digit());
        let count =
            |first: usize| (first..).zip(names).all(|(n, name)| *name == format!("{stem}{n}"));
        let are_files = (1..).zip(names).all(|(file, name)| file_number(name) == Some(file));
        // `0 1` is a row of a matrix.
        are_files || ((names.len() > 2 || !stem.is_empty()) && (count(0) || count(1)))
    };
    let after_first = names.get(1..).filter(|_| !is_number(names[0])).unwrap_or_default();
    let all = [&names[..], after_first].into_iter();
    all.filter(|names| names.len() > 1).find(|names| are_in_order(names)).map(<[_]>::len)
}
