//! Splits lists into words, as programs print them: in Python, NumPy or MiniZinc, as separated values,
//! or with no brackets at all.

use super::found::Found;
use super::lines::{Input, Line, misfit};
use super::prose::{is_number, lone_number, without_label};
use crate::{Error, Result};

/// No notation has lists that are deeper.
const MOST_DEPTH: usize = 16;

/// A notation that is made of lists of words.
pub trait Lists {
    /// Whether a number that is alone on its line is a list.
    const TAKES_LONE_NUMBERS: bool = false;

    /// Takes a word of the list under way, and tells whether it fits.
    fn word(&mut self, word: &str) -> bool;

    /// Takes a bare line at once, if the notation has a quick way with it. Its list is then ended.
    fn whole_line(&mut self, _text: &str) -> bool {
        false
    }

    /// Ends a list of words, which started on this line. A bare one is a line with no brackets.
    fn end_list(&mut self, line: usize, is_bare: bool, found: &mut Found) -> Result<()>;

    /// Ends a list of lists, or a run of lines.
    fn end_group(&mut self, _found: &mut Found) -> Result<()> {
        Ok(())
    }
}

/// A list that is still open. The outermost is that of the line, and has no brackets.
#[derive(Clone, Copy, Default)]
struct Open {
    line: usize,
    closer: Option<u8>,
    items: usize,
    holds_lists: bool,
    /// The commas and the like since its last item.
    delimiters: usize,
}

struct Splitter<'a, 'b, L> {
    notation: L,
    found: &'a mut Found<'b>,
    innermost: Open,
    outer: Vec<Open>,
    /// The empty cells with which every bare line starts.
    margin: Option<usize>,
}

pub fn read(input: &mut Input, found: &mut Found, notation: impl Lists) -> Result<()> {
    let mut splitter =
        Splitter { notation, found, innermost: Open::default(), outer: Vec::new(), margin: None };
    input.each_line(|line| splitter.take_line(line))?;
    if let Open { line, closer: Some(closer), .. } = splitter.innermost {
        return Err(Error::syntax(line, format!("this list has no closing `{}`", closer as char)));
    }
    splitter.notation.end_group(splitter.found)
}

/// Whether a line has squares as this program writes them: `1,3 2,1 3,4 4,2`.
fn has_bare_pairs(text: &str) -> bool {
    let is_pair = |word: &str| word.contains(',') && word.splitn(2, ',').all(is_number);
    text.split_ascii_whitespace().all(is_pair) && text.split_ascii_whitespace().nth(2).is_some()
}

#[inline]
fn ends_word(mark: char) -> bool {
    matches!(mark, ',' | ';' | '|' | '[' | ']' | '(' | ')' | '{' | '}' | '"')
        || mark.is_whitespace()
}

impl<L: Lists> Splitter<'_, '_, L> {
    fn take_line(&mut self, line: Line) -> Result<()> {
        let mut rest = line.text;
        if self.outer.is_empty() {
            if self.margin == Some(0) && self.notation.whole_line(rest) {
                return self.notation.end_list(line.number, true, self.found);
            }
            if self.found.skips(line) {
                return self.notation.end_group(self.found);
            }
            if let Some(number) = lone_number(rest).filter(|_| !L::TAKES_LONE_NUMBERS) {
                self.notation.end_group(self.found)?;
                return self.found.number(line.number, number);
            }
            rest = without_label(rest);
            if has_bare_pairs(rest) {
                let pairs = rest.split_ascii_whitespace().map(|pair| format!("({pair})"));
                return self.take_line(Line { text: &pairs.collect::<String>(), ..line });
            }
            self.innermost = Open { line: line.number, ..Open::default() };
        }
        while !rest.is_empty() {
            rest = &rest[self.take_token(rest, line)?..];
        }
        match self.innermost {
            Open { closer: Some(_), .. } | Open { holds_lists: true, items: 1, .. } => Ok(()),
            Open { holds_lists: true, .. } => self.notation.end_group(self.found),
            Open { items: 0, .. } => Err(misfit(line.number)),
            Open { line, .. } => self.notation.end_list(line, true, self.found),
        }
    }

    /// Takes one word, string, delimiter or bracket, and gives its length.
    #[inline(always)]
    fn take_token(&mut self, rest: &str, line: Line) -> Result<usize> {
        let is_bare = self.outer.is_empty();
        let first = rest.as_bytes()[0];
        let (word, length) = match first {
            b' ' => return Ok(1),
            b',' | b';' | b'|' => {
                self.innermost.delimiters += 1;
                return Ok(1);
            }
            // A tab parts cells only where nothing else does.
            b'\t' => {
                let open = &mut self.innermost;
                let follows_a_comma =
                    line.text[..line.text.len() - rest.len()].ends_with([',', ';']);
                open.delimiters += usize::from(is_bare && open.items > 0 && !follows_a_comma);
                return Ok(1);
            }
            b'[' => return self.open(b']', 1, line),
            b'(' => return self.open(b')', 1, line),
            // Braces hold a list in C, and a set in Python.
            b'{' => return self.open(b'}', 1, line),
            b']' | b')' | b'}' => return self.close(first, line),
            b'a' if rest.starts_with("array(") => return self.open(b')', "array(".len(), line),
            // MiniZinc gives the range of the indices: `array1d(1..4, [3, 1, 4, 2])`.
            b'a' if rest.starts_with("array1d(") => {
                return self.open(b')', rest.find(',').map_or(rest.len(), |comma| comma + 1), line);
            }
            // A spreadsheet puts quotes around a cell, which may hold several numbers.
            b'"' if is_bare => return Ok(1),
            b'"' | b'\'' => {
                let closed = rest[1..].split_once(first as char);
                let (string, _) = closed.ok_or_else(|| line.fault("this quote is not closed"))?;
                (string, string.len() + 2)
            }
            _ => match rest.find(ends_word).unwrap_or(rest.len()) {
                0 => return Ok(rest.chars().next().map_or(1, char::len_utf8)),
                length => (&rest[..length], length),
            },
        };
        if !self.notation.word(word) {
            return Err(misfit(line.number));
        }
        self.add_item(false, line)?;
        Ok(length)
    }

    #[inline(always)]
    fn add_item(&mut self, is_list: bool, line: Line) -> Result<()> {
        let open = &mut self.innermost;
        let delimiters = std::mem::take(&mut open.delimiters);
        let has_gap = match (open.items, open.closer) {
            (0, None) => delimiters != *self.margin.get_or_insert(delimiters),
            (0, Some(_)) => delimiters > 0,
            _ => delimiters > 1,
        };
        if has_gap {
            return Err(line.fault(format!("cell {} is empty", open.items + 1)));
        }
        if open.items > 0 && open.holds_lists != is_list {
            return Err(line.fault("expected a list beside the other lists"));
        }
        (open.items, open.holds_lists) = (open.items + 1, is_list);
        Ok(())
    }

    /// Opens a list, and passes on the length of its opening.
    fn open(&mut self, closer: u8, length: usize, line: Line) -> Result<usize> {
        if self.outer.len() == MOST_DEPTH {
            return Err(line.fault("these lists are nested too deeply"));
        }
        self.add_item(true, line)?;
        let list = Open { line: line.number, closer: Some(closer), ..Open::default() };
        self.outer.push(std::mem::replace(&mut self.innermost, list));
        Ok(length)
    }

    fn close(&mut self, closer: u8, line: Line) -> Result<usize> {
        let Some(outer) = self.outer.pop_if(|_| self.innermost.closer == Some(closer)) else {
            return Err(line.fault(format!("this `{}` closes nothing", closer as char)));
        };
        let list = std::mem::replace(&mut self.innermost, outer);
        if list.holds_lists {
            self.notation.end_group(self.found)?;
        } else {
            self.notation.end_list(list.line, false, self.found)?;
        }
        Ok(1)
    }
}
