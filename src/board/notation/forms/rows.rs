//! The row of each column's queen: in a list, one to a line, or as digits that are run together.

use crate::board::notation::doubt::could_be_rows;
use crate::board::notation::found::{Found, Written};
use crate::board::notation::lines::{Input, misfit};
use crate::board::notation::lists::{self, Lists};
use crate::board::notation::{cells, prose};
use crate::{Error, Result};

/// The most queens in one answer.
const MOST_ROWS: usize = 100_000_000;

/// A number that is too large for any board is the greatest there is.
#[inline]
pub fn number(word: &str) -> Option<u32> {
    // A data frame with a gap in it has floats.
    let word = word.strip_suffix(".0").unwrap_or(word);
    let add = |sum: u32, digit: u8| sum.saturating_mul(10).saturating_add(u32::from(digit - b'0'));
    prose::is_number(word).then(|| word.bytes().fold(0, add))
}

/// The numbers of one answer.
#[derive(Default)]
pub struct Numbers {
    pub all: Vec<u32>,
    is_past_the_limit: bool,
}

impl Numbers {
    #[inline]
    pub fn push(&mut self, word: &str) -> bool {
        self.is_past_the_limit |= self.all.len() == MOST_ROWS || self.all.try_reserve(1).is_err();
        number(word)
            .map(|number| self.all.extend((!self.is_past_the_limit).then_some(number)))
            .is_some()
    }

    /// Takes a line as `list` prints it: several numbers below 100, with one space between each two.
    /// No branch depends on a number's length. For any other line, it takes nothing.
    #[inline]
    fn push_plain_line(&mut self, text: &str) -> bool {
        const LONGEST: usize = 128;
        if text.len() >= LONGEST {
            return false;
        }
        let (mut numbers, mut last) = ([0u8; LONGEST], 0);
        let (mut before, mut digits, mut is_plain) = (0u8, 0u8, true);
        for byte in text.bytes() {
            let (digit, is_space) = (byte.wrapping_sub(b'0'), byte == b' ');
            is_plain &= (is_space & (digits > 0)) | ((digit < 10) & (digits < 2));
            last += usize::from(is_space);
            numbers[last % LONGEST] = before.wrapping_mul(10).wrapping_add(digit);
            let in_number = u8::from(is_space).wrapping_sub(1);
            (before, digits) = (digit & in_number, (digits + 1) & in_number);
        }
        is_plain &= digits > 0 && last > 0;
        if is_plain {
            self.all.extend(numbers[..=last].iter().map(|&number| u32::from(number)));
        }
        is_plain
    }

    pub fn check_limit(&self, line: usize) -> Result<()> {
        let cause = "this is past the limit of 100,000,000 numbers, or of the memory";
        if self.is_past_the_limit { Err(Error::syntax(line, cause)) } else { Ok(()) }
    }

    /// Whether they look like a row of a matrix.
    pub fn are_bits(&self) -> bool {
        self.all.len() > 1 && self.all.iter().all(|&number| number <= 1)
    }
}

#[derive(Default)]
struct Listed<const NUMBERED: bool> {
    numbers: Numbers,
    /// The number of columns that a header names.
    width: Option<usize>,
    last_index: Option<u32>,
    started_with_bits: bool,
}

impl<const NUMBERED: bool> Lists for Listed<NUMBERED> {
    #[inline]
    fn word(&mut self, word: &str) -> bool {
        self.numbers.push(word)
    }

    #[inline]
    fn whole_line(&mut self, text: &str) -> bool {
        self.numbers.push_plain_line(text)
    }

    fn end_list(&mut self, line: usize, _is_bare: bool, found: &mut Found) -> Result<()> {
        self.numbers.check_limit(line)?;
        // Several lists of zeros and ones are a matrix.
        match (found.count, found.count < 2 && self.numbers.are_bits()) {
            (0, are_bits) => self.started_with_bits = are_bits,
            (_, true) if self.started_with_bits => return Err(misfit(line)),
            _ => {}
        }
        let mut rows = &self.numbers.all[..];
        if NUMBERED {
            // An index starts at 0 or 1 and rises. Some programs print the size there instead.
            let [index, _, _, ..] = *rows else { return Err(misfit(line)) };
            rows = &rows[1..];
            let is_next = self.last_index.replace(index).map_or(index <= 1, |last| last < index);
            if !is_next && index as usize != rows.len() {
                return Err(misfit(line));
            }
        }
        if self.width.is_some_and(|width| width != rows.len()) {
            return Err(misfit(line));
        }
        // An empty list says that there is no answer, but for the board that has no squares.
        if !rows.is_empty() || !found.wanted.answers || found.wanted.size == Some(0) {
            found.position(line, Written::Rows(rows))?;
        }
        self.numbers.all.clear();
        Ok(())
    }
}

/// A list for each answer. A header may come first, and each list may start with its number.
pub fn listed<const HEADED: bool, const NUMBERED: bool>(
    input: &mut Input,
    found: &mut Found,
) -> Result<()> {
    let mut notation = Listed::<NUMBERED>::default();
    while HEADED && notation.width.is_none() && input.has(0)? {
        let line = input.line(0);
        notation.width = prose::header_width(line.text);
        if notation.width.is_some() {
            found.skipped.line(line.number, line.text);
        } else if !found.skips(line) {
            return Err(misfit(line.number));
        }
        input.advance(1);
    }
    lists::read(input, found, notation)?;
    // A header stands over something.
    if (HEADED || NUMBERED) && found.count == 0 { Err(misfit(0)) } else { Ok(()) }
}

#[derive(Default)]
struct OneALine {
    numbers: Numbers,
    lists: usize,
    start: usize,
}

impl Lists for OneALine {
    const TAKES_LONE_NUMBERS: bool = true;

    fn word(&mut self, word: &str) -> bool {
        self.numbers.all.len() <= self.lists && self.numbers.push(word)
    }

    fn end_list(&mut self, line: usize, _is_bare: bool, _found: &mut Found) -> Result<()> {
        self.numbers.check_limit(line)?;
        self.start = if self.lists == 0 { line } else { self.start };
        self.lists += 1;
        if self.numbers.all.len() == self.lists { Ok(()) } else { Err(misfit(line)) }
    }

    fn end_group(&mut self, found: &mut Found) -> Result<()> {
        let OneALine { numbers, start, .. } = std::mem::take(self);
        match numbers.all[..] {
            [] => Ok(()),
            [number] => found.number(start, number as usize),
            _ if numbers.are_bits() || !could_be_rows(&numbers.all) => Err(misfit(start)),
            _ => found.position(start, Written::Rows(&numbers.all)),
        }
    }
}

pub fn one_a_line(input: &mut Input, found: &mut Found) -> Result<()> {
    lists::read(input, found, OneALine::default())
}

/// The rows that a word such as `2413` is. One of zeros and ones is a row of a matrix.
fn rows_in(text: &str) -> Option<Vec<u32>> {
    let word = cells::trimmed(text).trim_matches(['[', ']', '(', ')', '\'']);
    let word = Some(word).filter(|word| word.len() <= 9 && prose::is_number(word))?;
    let rows: Vec<u32> = word.bytes().map(|digit| u32::from(digit - b'0')).collect();
    (could_be_rows(&rows) && (text.trim().len() == 1 || rows.iter().any(|&row| row > 1)))
        .then_some(rows)
}

pub fn digits(input: &mut Input, found: &mut Found) -> Result<()> {
    input.each_line(|line| {
        if found.skips(line) {
            return Ok(());
        }
        let number = prose::lone_number(line.text);
        let is_the_count = found.count > 0 && number == Some(found.count);
        match (rows_in(prose::without_label(line.text)), number) {
            (Some(rows), _) if !is_the_count && (rows.len() > 1 || found.wanted.answers) => {
                found.position(line.number, Written::Rows(&rows))
            }
            (_, Some(number)) => found.number(line.number, number),
            _ => Err(misfit(line.number)),
        }
    })
}

/// Lines such as `Solution 1: 2413`. All have the same label, or one could be `Nodes: 1234`.
pub fn labelled_digits(input: &mut Input, found: &mut Found) -> Result<()> {
    let mut first_label = None;
    input.each_line(|line| {
        let word = prose::without_label(line.text);
        let label = line.text[..line.text.len() - word.len()].matches(char::is_alphabetic);
        match (rows_in(word), prose::lone_number(line.text)) {
            (Some(rows), None) if rows.len() > 2 => {
                let label: String = label.collect();
                if *first_label.get_or_insert_with(|| label.clone()) != label {
                    return Err(misfit(line.number));
                }
                found.position(line.number, Written::Rows(&rows))
            }
            _ if found.skips(line) => Ok(()),
            (_, Some(number)) => found.number(line.number, number),
            _ => Err(misfit(line.number)),
        }
    })
}

#[test]
fn a_plain_line_is_read_as_its_words_are() {
    let mut random = oorandom::Rand32::new(5);
    let mut taken = 0;
    for _ in 0..20_000 {
        let length = random.rand_range(0..9);
        let text: String =
            (0..length).map(|_| b"   0159:/"[random.rand_range(0..9) as usize] as char).collect();
        let words: Option<Vec<u32>> =
            text.split(' ').map(|word| number(word).filter(|_| word.len() < 3)).collect();
        let expected = words.filter(|words| words.len() > 1);
        let mut numbers = Numbers::default();
        assert_eq!(numbers.push_plain_line(&text), expected.is_some(), "{text:?}");
        taken += usize::from(expected.is_some());
        assert_eq!(numbers.all, expected.unwrap_or_default(), "{text:?}");
    }
    assert!(taken > 200);
}
