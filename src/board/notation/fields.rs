//! Positions whose parts have names: JSON objects, and the parameter files of CSPLib.

use std::collections::BTreeSet;
use std::fmt;
use std::io::Read;

use serde::de::{DeserializeOwned, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::input::Input;
use super::prose::{could_be_data, is_number};
use super::{Entry, Written};
use crate::text::{Skipped, quoted};
use crate::{Error, Position, Result, Square};

const MOST_BYTES: usize = 64 << 20;
const JSON: &str = "JSON";

/// What this program prints beside a position, and which follows from it.
const DERIVED: [&str; 6] = ["attacked", "squares", "steps", "classes", "count", "seed"];

/// Each name and its value, in JSON.
pub struct Fields {
    notation: &'static str,
    named: Vec<(String, Box<RawValue>)>,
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
        Ok(Fields { notation: JSON, named: named.collect::<Result<_, _>>()? })
    }
}

/// Reads one JSON object, and not a byte more.
pub fn object(input: impl Read) -> Result<Fields, String> {
    let mut json = serde_json::Deserializer::from_reader(input.take(MOST_BYTES as u64));
    json.deserialize_map(EveryKey).map_err(|error| {
        // Its line numbers count from the object's start.
        let cause = error.to_string();
        format!(
            "this is not JSON of up to 64 MiB: {}",
            cause.split(" at line ").next().unwrap_or_default()
        )
    })
}

pub fn is_parameter(line: &str) -> bool {
    line.starts_with("letting ") || line.starts_with("language ESSENCE")
}

/// Reads statements such as `letting n = 8` or `letting blocks be [[1, 5]]`, to the end of the input.
pub fn parameters(input: &mut Input) -> Result<Entry> {
    let mut statements: Vec<(usize, String)> = Vec::new();
    while input.skip(|line| line.is_blank() || line.text.trim_start().starts_with("language "))? {
        let Some((line, text)) = input.next()? else { break };
        let (text, _comment) = text.split_once('$').unwrap_or((&text, ""));
        match (text.trim().strip_prefix("letting "), statements.last_mut()) {
            (Some(statement), _) => statements.push((line, statement.into())),
            (None, Some((_, statement))) if statement.len() < MOST_BYTES => {
                statement.extend([" ", text])
            }
            (None, _) => return Err(Error::syntax(line, "expected `letting`")),
        }
    }
    let mut fields = Fields { notation: "a parameter file of CSPLib", named: Vec::new() };
    for (line, statement) in &statements {
        let malformed = || Error::syntax(*line, "expected a name, `=`, and a number or a list");
        let (name, value) =
            statement.split_once('=').or(statement.split_once(" be ")).ok_or_else(malformed)?;
        let value = serde_json::from_str(&without_last_commas(value)).map_err(|_| malformed())?;
        fields.named.push((name.trim().into(), value));
    }
    fields.entry(statements.first().map_or(1, |(line, _)| *line), &mut input.skipped)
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

    pub(super) fn entry(mut self, line: usize, skipped: &mut Skipped) -> Result<Entry> {
        let written = self.position(skipped).map_err(|cause| Error::syntax(line, cause))?;
        Ok(Entry { line, notation: self.notation, written })
    }

    fn position(&mut self, skipped: &mut Skipped) -> Result<Written, String> {
        let mut names = BTreeSet::new();
        if let Some((name, _)) = self.named.iter().find(|(name, _)| !names.insert(name)) {
            return Err(format!("{} is given twice", quoted(name)));
        }
        let size: Option<usize> = self.take("n", "the board's size")?;
        let rows: Option<Vec<u32>> = self.take("rows", "a list of numbers")?;
        // CSPLib counts its `init` from 0 and its `blocks` from 1. PyCSP3's JSON has those from 0.
        let queens = self.take_squares([("queens", 1), ("init", 0)])?;
        let blocked =
            self.take_squares([("blocked", 1), ("blocks", usize::from(self.notation != JSON))])?;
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
                return Ok(Written::Rows(rows));
            }
            Some(rows) => queens.extend(
                rows.iter().zip(1..).map(|(&row, column)| Square::new(row as usize, column)),
            ),
            None => {}
        }
        let board = Position::new(size).and_then(|board| board.with_squares(queens, blocked));
        board.map(Written::Board).map_err(|error| error.to_string())
    }
}
