//! Whether the text that was skipped could hold an answer, and so change a verdict.

use super::lines::Line;
use super::prose::words;
use crate::{Error, MAX_SIZE, Result};

/// Words by which a program says that it found nothing.
const DENIALS: [&str; 7] = ["0", "no", "not", "none", "nothing", "impossible", "unsatisfiable"];

/// Whether some numbers could be the rows of an answer, right or wrong, from 0 or from 1.
pub fn could_be_rows(numbers: &[u32]) -> bool {
    let first = u32::from(!numbers.contains(&0));
    numbers.iter().all(|&row| row < first + numbers.len() as u32)
}

#[derive(Default)]
pub struct Doubts {
    /// For a size, the first line that could hold an answer of it. [`MAX_SIZE`] stands for larger ones too.
    by_size: Vec<(usize, usize)>,
    /// The small numbers that the text has named since the last answer, as bits.
    named: u64,
    /// The first line that was passed over.
    pub first: Option<usize>,
    has_denial: bool,
}

impl Doubts {
    pub fn weigh(&mut self, line: Line) {
        self.first.get_or_insert(line.number);
        for word in words(line.text).map(|word| word.trim_end_matches(['.', '!'])) {
            self.has_denial |= DENIALS.iter().any(|denial| denial.eq_ignore_ascii_case(word));
            let runs: Vec<&str> = word
                .split(|mark: char| !mark.is_ascii_digit())
                .filter(|run| !run.is_empty())
                .collect();
            let numbers: Vec<u32> =
                runs.iter().map(|run| run.parse().unwrap_or(u32::MAX)).collect();
            // One word may be a whole answer: `2413` or `a2-b4-c1-d3`.
            let rows = match runs[..] {
                [digits] => digits.bytes().map(|digit| u32::from(digit - b'0')).collect(),
                // This is a time or a version, such as `0.01`.
                [_, _] if word.contains('.') => continue,
                _ => numbers.clone(),
            };
            if rows.len() > 1 && could_be_rows(&rows) {
                self.note(rows.len().min(MAX_SIZE), line);
            }
            numbers
                .iter()
                .filter(|&&number| number < 64)
                .for_each(|number| self.named |= 1 << number);
        }
        // Or sentences may name every row in turn.
        let rows = self.named.trailing_ones().max((self.named >> 1).trailing_ones()) as usize;
        (2..=rows.min(MAX_SIZE)).for_each(|size| self.note(size, line));
    }

    fn note(&mut self, size: usize, line: Line) {
        if self.line_for(size).is_none() {
            self.by_size.push((size, line.number));
        }
    }

    fn line_for(&self, size: usize) -> Option<usize> {
        self.by_size.iter().find(|doubt| doubt.0 == size.min(MAX_SIZE)).map(|doubt| doubt.1)
    }

    /// Fails if the text so far could hold an answer of this size. Text after this is weighed apart.
    pub fn rule_out(&mut self, size: usize) -> Result<()> {
        self.named = 0;
        let cause = "the text here could hold an answer; remove it, or write it as `2 4 1 3`";
        self.line_for(size).map_or(Ok(()), |line| Err(Error::syntax(line, cause)))
    }

    /// Where no answer was read, any text could be one, unless it says that there is none.
    pub fn rule_out_any(&self) -> Result<()> {
        let cause = "no answer could be read in this text; write each as `2 4 1 3`";
        self.first
            .filter(|_| !self.has_denial)
            .map_or(Ok(()), |line| Err(Error::syntax(line, cause)))
    }
}
