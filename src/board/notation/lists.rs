//! The notations that are lists: of rows, of pairs, of chess squares, of row strings or of cells.
//! A list of any of those is several positions.

use super::cells::{self, Cell, Row};
use super::entry::{Attempt, Entry, Found, Line, Written};
use super::values::{self, Kind, Value, is_number};
use crate::board::square::chess_square;
use crate::text::quoted;
use crate::{Error, Position, Result, Square};

const ROWS: &str = "a list of rows";
const DIGITS: &str = "rows as digits";
const PAIRS: &str = "a list of (row, column) pairs";
const CHESS: &str = "a list of chess squares";
const STRINGS: &str = "a list of row strings";
const MATRIX: &str = "a matrix";
const OBJECT: &str = "JSON";

pub fn attempt(lines: &[Line]) -> Attempt {
    let mut reader = Reader::default();
    for paragraph in values::paragraphs(lines)? {
        reader.lists(&paragraph)?;
    }
    let notation = reader.notation.ok_or_else(|| Error::syntax(1, "there is no board here"))?;
    Ok(Found { notation, entries: reader.entries, title: None })
}

#[derive(Default)]
struct Reader {
    /// That of the first entry.
    notation: Option<&'static str>,
    entries: Vec<Entry>,
}

fn numbers<'a>(values: impl IntoIterator<Item = &'a Value<'a>>) -> Option<Vec<u32>> {
    values.into_iter().map(Value::number).collect()
}

fn pair(value: &Value) -> Option<[u32; 2]> {
    numbers(value.items()?)?.try_into().ok()
}

/// A cell of a matrix, as Python and NumPy print one.
fn matrix_cell(value: &Value) -> Option<Cell> {
    let mut marks = match value.word()?.trim() {
        "" | "0." | "0.0" | "False" | "false" => return Some(Cell::Open),
        "1." | "1.0" | "True" | "true" => return Some(Cell::Queen),
        word => word.chars(),
    };
    marks.next().and_then(cells::cell).filter(|_| marks.next().is_none())
}

fn matrix_row(value: &Value) -> Option<Row> {
    let cells: Vec<Cell> = value.items()?.iter().map(matrix_cell).collect::<Option<_>>()?;
    (cells.len() > 1).then_some(Row { line: value.line, cells })
}

impl Reader {
    fn add(&mut self, notation: &'static str, line: usize, written: Written) -> Result<()> {
        self.notation.get_or_insert(notation);
        self.entries.push(Entry { line, written });
        Ok(())
    }

    fn value(&mut self, value: &Value) -> Result<()> {
        match &value.kind {
            Kind::Object(fields) => self.add(OBJECT, value.line, object(fields, value.line)?),
            Kind::List(items) if items.iter().all(|item| item.word().is_some()) => {
                self.words(&Vec::from_iter(items), value.line)
            }
            Kind::List(items) => self.lists(items),
            Kind::Word(word) => Err(Error::syntax(
                value.line,
                format!("expected a list beside the other lists, not {}", quoted(word)),
            )),
        }
    }

    /// One position that is a list of words.
    fn words(&mut self, items: &[&Value], line: usize) -> Result<()> {
        let words: Vec<&str> = items.iter().filter_map(|item| item.word()).collect();
        if let [digits] = words[..]
            && is_number(digits)
            && (2..=9).contains(&digits.len())
        {
            return self.add(
                DIGITS,
                line,
                Written::Rows(digits.bytes().map(|digit| (digit - b'0').into()).collect()),
            );
        }
        // Row strings of zeros and ones are numbers too, but too large to be rows.
        let is_bits = words.len() > 1
            && words.iter().all(|word| {
                word.len() == words.len() && word.bytes().all(|bit| b"01".contains(&bit))
            });
        if let Some(rows) = numbers(items.iter().copied()).filter(|_| !is_bits) {
            return self.add(ROWS, line, Written::Rows(rows));
        }
        let as_row = |item: &&Value| {
            Row::read(Line { number: item.line, text: item.word().unwrap_or_default() })
        };
        let rows: Result<Vec<Row>> = items.iter().map(as_row).collect();
        let board = rows.as_deref().map(cells::square);
        if !matches!(board, Ok(Ok(_))) && words.iter().all(|word| chess_square(word).is_some()) {
            return self.add(
                CHESS,
                line,
                Written::Chess(words.into_iter().map(String::from).collect()),
            );
        }
        if let Ok(board) = board {
            return self.add(STRINGS, line, Written::Board(board?));
        }
        let odd = items.iter().find(|item| item.number().is_none()).unwrap_or(&items[0]);
        let word = quoted(odd.word().unwrap_or_default());
        Err(Error::syntax(odd.line, format!("expected rows such as `2 4 1 3`, but found {word}")))
    }

    /// Some lists side by side: the parts of one position, or several positions.
    fn lists(&mut self, lists: &[Value]) -> Result<()> {
        let line = lists[0].line;
        let matrix: Option<Vec<Row>> = lists.iter().map(matrix_row).collect();
        let pairs: Option<Vec<[u32; 2]>> = lists.iter().map(pair).collect();
        match (matrix, pairs) {
            // A 2 × 2 matrix is also two pairs from 0. Only this one means the same either way.
            (Some(_), Some(pairs)) if pairs.len() == 2 && pairs != [[0, 1], [1, 0]] => {
                return Err(Error::syntax(
                    line,
                    format!(
                        "this is ambiguous: it could be {MATRIX} or {PAIRS}; write it another way"
                    ),
                ));
            }
            (Some(rows), _) if rows.len() > 1 => return self.matrices(&rows),
            // A line of two numbers alone is the rows of two queens.
            (_, Some(pairs)) if pairs.len() > 1 || matches!(pairs[0], [0, 0] | [1, 1]) => {
                return self.add(PAIRS, line, Written::Pairs(pairs));
            }
            _ => {}
        }
        match single_words(lists) {
            Some(words) => self.words(&words, line),
            None => lists.iter().try_for_each(|list| self.value(list)),
        }
    }

    /// Matrices may follow each other with no gap.
    fn matrices(&mut self, rows: &[Row]) -> Result<()> {
        let width = rows[0].cells.len();
        let height = if rows.len().is_multiple_of(width) { width } else { rows.len() };
        for rows in rows.chunks(height) {
            self.add(MATRIX, rows[0].line, Written::Board(cells::square(rows)?))?;
        }
        Ok(())
    }
}

/// The words of a position that is written one word to a line, if these lists are that. They are not
/// if each word is a position of its own: `1`, or digits that are run together.
fn single_words<'a>(lists: &'a [Value<'a>]) -> Option<Vec<&'a Value<'a>>> {
    let only_word = |list: &'a Value<'a>| match list.items()? {
        [only] if only.word().is_some() => Some(only),
        _ => None,
    };
    let words: Vec<&Value> = lists.iter().map(only_word).collect::<Option<_>>()?;
    let is_whole = |word: &str| word == "1" || (is_number(word) && word.len() > 1);
    (!words.iter().filter_map(|word| word.word()).all(is_whole)).then_some(words)
}

/// A position as this program's JSON has it: `n`, `queens`, `blocked`, and for a solution `rows`.
fn object(fields: &[Value], line: usize) -> Result<Written> {
    let fault = |cause: &str| Error::syntax(line, cause);
    let field = |name| {
        fields.chunks_exact(2).find(|field| field[0].word() == Some(name)).map(|field| &field[1])
    };
    let squares = |name| -> Result<Vec<Square>> {
        let Some(list) = field(name) else { return Ok(Vec::new()) };
        let square =
            |value| pair(value).map(|[row, column]| Square::new(row as usize, column as usize));
        let squares = list.items().and_then(|items| items.iter().map(square).collect());
        squares.ok_or_else(|| fault(&format!("`{name}` must be a list of [row, column] pairs")))
    };
    let (mut queens, blocked) = (squares("queens")?, squares("blocked")?);
    let mut size = field("n").and_then(Value::number).map(|size| size as usize);
    match field("rows").map(|rows| rows.items().and_then(numbers)) {
        Some(Some(rows)) if size.is_some_and(|size| size != rows.len()) => {
            return Err(fault("`rows` must have `n` numbers"));
        }
        Some(Some(rows)) if queens.is_empty() && blocked.is_empty() => {
            return Ok(Written::Rows(rows));
        }
        Some(Some(rows)) => {
            size = Some(rows.len());
            queens.extend(
                rows.into_iter().zip(1..).map(|(row, column)| Square::new(row as usize, column)),
            );
        }
        Some(None) => return Err(fault("`rows` must be a list of numbers")),
        None if field("queens").or(field("blocked")).is_none() => {
            return Err(fault(
                "this JSON has no position: expected `rows`, or `n` with `queens` or `blocked`",
            ));
        }
        None => {}
    }
    let size = size.ok_or_else(|| fault("this JSON needs the board's size, as `n`"))?;
    let board = || {
        let position = queens.into_iter().try_fold(Position::new(size)?, Position::with_queen)?;
        blocked.into_iter().try_fold(position, Position::with_block)
    };
    board().map(Written::Board).map_err(|error| fault(&error.to_string()))
}
