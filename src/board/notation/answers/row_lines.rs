//! A long stream of solutions, one list of rows to a line. It is read a byte at a time, since one
//! line may be most of a gigabyte.

use crate::{Error, Result};

/// The most queens in one line.
const MOST_ROWS: usize = 100_000_000;

/// What may stand between numbers. The last two are the bytes of a no-break space.
const SEPARATORS: &[u8] = b" \t,;\"\x1a\xc2\xa0";

/// Whether a line is one flat list of rows, perhaps in brackets, and no row of a matrix.
pub fn is_one(line: &[u8]) -> bool {
    let inner = line.trim_ascii().strip_prefix(b"[").unwrap_or(line.trim_ascii());
    let inner = inner.strip_suffix(b"]").unwrap_or(inner);
    let is_flat = inner.iter().all(|byte| byte.is_ascii_digit() || SEPARATORS.contains(byte));
    let numbers = inner.split(|byte| !byte.is_ascii_digit()).filter(|word| !word.is_empty());
    let has_mixed_separators = inner.contains(&b' ')
        && inner.windows(2).any(|pair| pair[0] == b',' && pair[1].is_ascii_digit());
    is_flat
        && !has_mixed_separators
        && numbers.filter(|&word| word != b"0" && word != b"1").nth(2).is_some()
}

pub struct RowLines {
    pub rows: Vec<u32>,
    number: Option<u32>,
    /// The number of the line that is being read.
    pub line: usize,
    brackets: usize,
    is_after_return: bool,
}

impl RowLines {
    pub fn new() -> RowLines {
        RowLines { rows: Vec::new(), number: None, line: 1, brackets: 0, is_after_return: false }
    }

    /// Takes one byte, and tells whether it ended a line. The caller then calls [`Self::next_line`].
    #[inline]
    pub fn take(&mut self, byte: u8) -> Result<bool> {
        if byte.is_ascii_digit() {
            let tens = self.number.unwrap_or(0).saturating_mul(10);
            self.number = Some(tens.saturating_add((byte - b'0').into()));
            self.is_after_return = false;
            return Ok(false);
        }
        if byte == 0 {
            return Ok(false);
        }
        self.rows.extend(self.number.take());
        if self.rows.len() > MOST_ROWS {
            return Err(Error::syntax(self.line, "this is past the limit of 100,000,000 queens"));
        }
        let is_after_return = std::mem::replace(&mut self.is_after_return, byte == b'\r');
        match byte {
            b' ' | b']' | b')' => {}
            b'\n' => return Ok(!is_after_return),
            b'\r' => return Ok(true),
            b'[' | b'(' if self.brackets == 0 => self.brackets += 1,
            _ if SEPARATORS.contains(&byte) => {}
            _ => {
                let cause = format!(
                    "expected rows such as `2 4 1 3`, as on the first line, but found `{}`",
                    byte.escape_ascii()
                );
                return Err(Error::syntax(self.line, cause));
            }
        }
        Ok(false)
    }

    pub fn next_line(&mut self) {
        self.rows.clear();
        self.brackets = 0;
        self.line += 1;
    }
}
