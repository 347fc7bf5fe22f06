//! Positions whose parts have names: JSON objects, and the parameter files of CSPLib.

use std::collections::BTreeSet;
use std::fmt;

use serde::de::{DeserializeOwned, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::board::notation::found::{Found, Written};
use crate::board::notation::lines::{Input, misfit};
use crate::board::notation::prose::{could_be_data, is_number, is_statement, without_label};
use crate::text::{Skipped, quoted};
use crate::{Error, Position, Result, Square};

const MOST_BYTES: usize = 64 << 20;

/// What this program prints beside a position, and which follows from it.
const DERIVED: [&str; 6] = ["attacked", "squares", "steps", "classes", "count", "seed"];

/// Each name and its value, in JSON.
struct Fields {
    /// CSPLib counts its `blocks` from 1, and PyCSP3's JSON from 0.
    first_block: usize,
    named: Vec<(String, Box<RawValue>)>,
}

enum Named {
    Rows(Vec<u32>),
    Board(Position),
}

/// Keeps every key of an object, even one that comes twice.
struct EveryKey;

impl<'de> Visitor<'de> for EveryKey {
    type Value = Fields;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Fields, A::Error> {
        let named = std::iter::from_fn(|| map.next_entry().transpose());
        Ok(Fields { first_block: 0, named: named.collect::<Result<_, _>>()? })
    }
}

fn object(text: &str, line: usize, found: &mut Found) -> Result<()> {
    let mut json = serde_json::Deserializer::from_str(text);
    match json.deserialize_map(EveryKey) {
        Ok(fields) => fields.give(line, found),
        Err(_) if !text.contains(':') => Err(misfit(line)),
        Err(error) => {
            // Its own line numbers count from the object's start.
            let cause = error.to_string();
            let cause = cause.split(" at line ").next().unwrap_or_default();
            Err(Error::syntax(line + error.line() - 1, format!("this is not JSON: {cause}")))
        }
    }
}

/// Objects, one after another or in lists. Only one is in memory at a time.
pub fn json(input: &mut Input, found: &mut Found) -> Result<()> {
    let (mut text, mut start) = (String::new(), 0);
    let (mut lists, mut braces, mut is_quoted, mut is_escaped) = (0, 0, false, false);
    input.each_line(|line| {
        let is_outside = lists + braces == 0;
        if is_outside && found.skips(line) {
            return Ok(());
        }
        let marks = if is_outside { without_label(line.text) } else { line.text }.chars();
        for mark in marks.chain(['\n']) {
            match (braces, mark) {
                (0, '{') => (text, start) = (String::new(), line.number),
                (0, '[') => lists += 1,
                (0, ']') if lists > 0 => lists -= 1,
                (0, _) if mark != ',' && !mark.is_whitespace() => return Err(misfit(line.number)),
                _ if text.len() > MOST_BYTES => {
                    return Err(line.fault("this is past the limit of 64 MiB"));
                }
                _ => {}
            }
            text.push(mark);
            is_quoted ^= mark == '"' && !is_escaped;
            is_escaped = mark == '\\' && !is_escaped;
            braces += usize::from(mark == '{' && !is_quoted);
            if mark == '}' && !is_quoted {
                braces -= 1;
                (braces == 0).then(|| object(&text, start, found)).transpose()?;
            }
        }
        Ok(())
    })?;
    match (braces, lists) {
        (0, 0) => Ok(()),
        (0, _) => Err(Error::syntax(start.max(1), "this list has no closing `]`")),
        _ => object(&text, start, found),
    }
}

/// Statements such as `letting n = 8` or `letting blocks be [[1, 5]]`.
pub fn parameters(input: &mut Input, found: &mut Found) -> Result<()> {
    let mut statements: Vec<(usize, String)> = Vec::new();
    input.each_line(|line| {
        let text = line.text.split('$').next().unwrap_or_default().trim();
        match statements.last_mut() {
            _ if is_statement(text) => {
                statements.push((line.number, text["letting".len()..].into()))
            }
            _ if text.is_empty() || text.starts_with("language ") || found.skips_text(line) => {}
            Some((_, statement)) if statement.len() < MOST_BYTES => statement.extend([" ", text]),
            _ => return Err(misfit(line.number)),
        }
        Ok(())
    })?;
    let Some(&(start, _)) = statements.first() else { return Ok(()) };
    let mut fields = Fields { first_block: 1, named: Vec::new() };
    for (line, statement) in &statements {
        let malformed = || Error::syntax(*line, "expected a name, `=`, and a number or a list");
        let (name, value) =
            statement.split_once('=').or(statement.split_once(" be ")).ok_or_else(malformed)?;
        let value = serde_json::from_str(&without_last_commas(value)).map_err(|_| malformed())?;
        fields.named.push((name.trim().into(), value));
    }
    fields.give(start, found)
}

/// CSPLib's lists may have a comma after their last item. JSON's may not.
fn without_last_commas(value: &str) -> String {
    let parts = value.split(']').map(|part| part.trim_end().strip_suffix(',').unwrap_or(part));
    parts.collect::<Vec<_>>().join("]")
}

/// Whether a value of an unknown name could stand for squares of a board of this size.
fn could_hold_squares(json: &str, size: usize) -> bool {
    let mut words = json.split(|mark: char| !mark.is_alphanumeric());
    let numbers = words.clone().filter(|word| is_number(word)).count();
    let least_numbers = if json.starts_with('[') {
        1
    } else if json.starts_with('{') {
        2
    } else {
        usize::MAX
    };
    numbers >= least_numbers
        || words.any(|word| Square::on_board(word, size).is_ok())
        || could_be_data(&json.replace(['[', '{', '"'], " "))
}

impl Fields {
    fn take<T: DeserializeOwned>(&mut self, name: &str, form: &str) -> Result<Option<T>, String> {
        let Some(place) = self.named.iter().position(|(each, _)| each == name) else {
            return Ok(None);
        };
        let (_, value) = self.named.remove(place);
        serde_json::from_str(value.get()).map(Some).map_err(|_| format!("`{name}` must be {form}"))
    }

    /// The squares under some names, each of which counts its lines from its own first number.
    fn take_squares(&mut self, names: [(&str, usize); 2]) -> Result<Option<Vec<Square>>, String> {
        let mut squares = None::<Vec<Square>>;
        for (name, first) in names {
            let square = |[row, column]: [u32; 2]| {
                Square::new(row as usize + 1 - first, column as usize + 1 - first)
            };
            if let Some(pairs) =
                self.take::<Vec<[u32; 2]>>(name, "a list of [row, column] pairs")?
            {
                squares.get_or_insert_default().extend(pairs.into_iter().map(square));
            }
        }
        Ok(squares)
    }

    fn give(mut self, line: usize, found: &mut Found) -> Result<()> {
        match self.position(&mut found.skipped).map_err(|cause| Error::syntax(line, cause))? {
            Named::Rows(rows) => found.position(line, Written::Rows(&rows)),
            Named::Board(board) => found.position(line, Written::Board(&board)),
        }
    }

    fn position(&mut self, skipped: &mut Skipped) -> Result<Named, String> {
        let mut names = BTreeSet::new();
        if let Some((name, _)) = self.named.iter().find(|(name, _)| !names.insert(name)) {
            return Err(format!("{} is given twice", quoted(name)));
        }
        let size: Option<usize> = self.take("n", "the board's size")?;
        let rows: Option<Vec<u32>> = self.take("rows", "a list of numbers")?;
        let queens = self.take_squares([("queens", 1), ("init", 0)])?;
        let blocked = self.take_squares([("blocked", 1), ("blocks", self.first_block)])?;
        let size =
            size.or(rows.as_ref().map(Vec::len)).ok_or("this needs the board's size, as `n`")?;
        for (name, value) in self.named.iter().filter(|(name, _)| !DERIVED.contains(&&**name)) {
            if could_hold_squares(value.get(), size) {
                return Err(format!(
                    "the key {} is unknown, and may hold squares; use `queens` or `blocked`, or remove it",
                    quoted(name)
                ));
            }
            skipped.add(|| format!("the key {}", quoted(name)));
        }
        if rows.is_none() && queens.is_none() && blocked.is_none() {
            return Err(
                "this has no position: expected `rows`, or `n` with `queens` or `blocked`".into()
            );
        }
        let mut queens = queens.unwrap_or_default();
        let blocked = blocked.unwrap_or_default();
        match rows {
            Some(rows) if rows.len() != size => return Err("`rows` must have `n` numbers".into()),
            Some(rows) if queens.is_empty() && blocked.is_empty() => {
                return Ok(Named::Rows(rows));
            }
            Some(rows) => queens.extend(
                rows.iter().zip(1..).map(|(&row, column)| Square::new(row as usize, column)),
            ),
            None => {}
        }
        let board = Position::new(size).and_then(|board| board.with_squares(queens, blocked));
        board.map(Named::Board).map_err(|error| error.to_string())
    }
}
