//! Parses words and lists as programs print them: JSON, Python, NumPy, MiniZinc, or no brackets at
//! all. It knows nothing of queens.

use super::entry::Line;
use crate::Result;

/// No notation has lists that are deeper.
const MOST_DEPTH: usize = 16;

#[derive(Debug)]
pub enum Kind<'a> {
    /// A bare word or number, or the text between quotes.
    Word(&'a str),
    List(Vec<Value<'a>>),
    /// A JSON object's keys and values, in turn.
    Object(Vec<Value<'a>>),
}

#[derive(Debug)]
pub struct Value<'a> {
    /// The line on which it starts.
    pub line: usize,
    pub kind: Kind<'a>,
}

impl<'a> Value<'a> {
    pub fn word(&self) -> Option<&'a str> {
        if let Kind::Word(word) = self.kind { Some(word) } else { None }
    }

    /// One that is too large for any board comes out as the greatest there is.
    pub fn number(&self) -> Option<u32> {
        let digits = self.word().filter(|word| is_number(word))?;
        Some(digits.parse().unwrap_or(u32::MAX))
    }

    pub fn items(&self) -> Option<&[Value<'a>]> {
        if let Kind::List(items) = &self.kind { Some(items) } else { None }
    }
}

pub fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|digit| digit.is_ascii_digit())
}

fn is_separator(character: char) -> bool {
    character.is_whitespace() || character == ',' || character == ';'
}

/// A line without what a language prints around its lists: `q = ` in MiniZinc, `array(` in NumPy,
/// and MiniZinc's lines between solutions.
fn without_wrapping(text: &str) -> &str {
    let mut text = text.trim();
    if ["----------", "=========="].contains(&text) {
        return "";
    }
    if let Some((name, list)) = text.split_once('=')
        && name.trim().starts_with(char::is_alphabetic)
        && name.trim().chars().all(|letter| letter.is_alphanumeric() || letter == '_')
    {
        text = list.trim_start();
    }
    // `array1d(1..4, [3, 1, 4, 2])`
    if let Some((_, list)) = text.strip_prefix("array1d(").and_then(|rest| rest.split_once(','))
        && let Some(list) = list.trim_end_matches(';').strip_suffix(')')
    {
        return list;
    }
    text.strip_prefix("array").filter(|list| list.starts_with('(')).unwrap_or(text)
}

/// A list that is still open.
struct Open<'a> {
    line: usize,
    closer: char,
    items: Vec<Value<'a>>,
}

/// The lists that are open, outermost first. The first is that of the line, and has no brackets.
struct Parser<'a>(Vec<Open<'a>>);

impl<'a> Parser<'a> {
    fn innermost(&mut self) -> &mut Open<'a> {
        self.0.last_mut().expect("the list of the line is never closed")
    }

    fn push(&mut self, line: usize, kind: Kind<'a>) {
        self.innermost().items.push(Value { line, kind });
    }

    fn close(&mut self, closer: char, line: Line) -> Result<()> {
        let open = self.0.pop_if(|open| open.closer == closer);
        let Open { line: start, items, .. } =
            open.ok_or_else(|| line.fault(format!("this `{closer}` closes nothing")))?;
        self.push(
            start,
            if closer == '}' && self.is_object(&items) {
                Kind::Object(items)
            } else {
                Kind::List(items)
            },
        );
        Ok(())
    }

    /// Braces hold a list in C, and a set in Python.
    fn is_object(&self, items: &[Value]) -> bool {
        items.first().and_then(Value::word).is_some_and(|key| {
            key.len() != 2 && key.chars().all(|letter| letter.is_ascii_lowercase() || letter == '_')
        })
    }

    /// Takes one word, string or bracket from the start of some text, and gives the rest.
    fn take(&mut self, text: &'a str, first: char, line: Line) -> Result<&'a str> {
        let rest = &text[first.len_utf8()..];
        match first {
            '[' | '(' | '{' if self.0.len() > MOST_DEPTH => {
                return Err(line.fault("these lists are nested too deeply"));
            }
            '[' => self.0.push(Open { line: line.number, closer: ']', items: Vec::new() }),
            '(' => self.0.push(Open { line: line.number, closer: ')', items: Vec::new() }),
            '{' => self.0.push(Open { line: line.number, closer: '}', items: Vec::new() }),
            ']' | ')' | '}' => self.close(first, line)?,
            ':' if self.innermost().closer == '}' => {}
            '"' | '\'' => {
                let (string, rest) =
                    rest.split_once(first).ok_or_else(|| line.fault("this quote is not closed"))?;
                // A spreadsheet puts quotes around a cell that holds several numbers.
                let words = || string.split(is_separator).filter(|word| !word.is_empty());
                if self.0.len() == 1 && words().all(is_number) {
                    words().for_each(|word| self.push(line.number, Kind::Word(word)));
                } else {
                    self.push(line.number, Kind::Word(string));
                }
                return Ok(rest);
            }
            _ => {
                let end = text
                    .find(|mark| is_separator(mark) || "[](){}\"".contains(mark))
                    .unwrap_or(text.len());
                self.push(line.number, Kind::Word(&text[..end]));
                return Ok(&text[end..]);
            }
        }
        Ok(rest)
    }

    fn take_line(&mut self, line: Line<'a>) -> Result<()> {
        let mut text = without_wrapping(line.text);
        // Squares as this program writes them: `1,3 2,1 3,4 4,2`.
        let pair = |word: &'a str| {
            word.split_once(',').filter(|(row, column)| is_number(row) && is_number(column))
        };
        if let Some(pairs @ [_, _, _, ..]) =
            text.split_whitespace().map(pair).collect::<Option<Vec<_>>>().as_deref()
        {
            for &(row, column) in pairs {
                let items =
                    [row, column].map(|word| Value { line: line.number, kind: Kind::Word(word) });
                self.push(line.number, Kind::List(items.into()));
            }
            return Ok(());
        }
        loop {
            text = text.trim_start_matches(is_separator);
            let Some(first) = text.chars().next() else { return Ok(()) };
            text = self.take(text, first, line)?;
        }
    }
}

/// The values of some lines, in runs that blank lines part. Each value is one line's: what it holds
/// in brackets, or else a list of its words. A list may go on over several lines.
pub fn paragraphs<'a>(lines: &[Line<'a>]) -> Result<Vec<Vec<Value<'a>>>> {
    let mut parser = Parser(vec![Open { line: 0, closer: '\n', items: Vec::new() }]);
    let mut paragraphs: Vec<Vec<Value>> = Vec::new();
    let mut paragraph = Vec::new();
    let mut last_line = 0;
    for &line in lines {
        if parser.0.len() == 1 && line.number > last_line + 1 {
            paragraphs.push(std::mem::take(&mut paragraph));
        }
        parser.take_line(line)?;
        last_line = line.number;
        let [Open { items, .. }] = &mut parser.0[..] else { continue };
        match &items[..] {
            [] => {}
            [only] if only.word().is_none() => paragraph.append(items),
            [first, ..] => {
                paragraph.push(Value { line: first.line, kind: Kind::List(std::mem::take(items)) })
            }
        }
    }
    if let [_, .., open] = &parser.0[..] {
        return Err(crate::Error::syntax(
            open.line,
            format!("this list has no closing `{}`", open.closer),
        ));
    }
    paragraphs.push(paragraph);
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    Ok(paragraphs)
}
