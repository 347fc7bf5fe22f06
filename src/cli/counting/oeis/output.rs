//! Prints the computed terms: as the lines of a b-file while they come, or as JSON at the end.

use serde::Serialize;
use serde_json::json;

use super::sequence::Sequence;
use crate::cli::shared::args::TextOrJson;
use crate::cli::shared::failure::Outcome;
use crate::cli::shared::io;

#[derive(Serialize)]
struct TermJson {
    index: usize,
    value: String,
}

/// Indices of a checked file.
#[derive(Default, Serialize)]
pub struct Verdicts {
    pub checked: Vec<usize>,
    pub differing: Vec<usize>,
    pub unchecked: Vec<usize>,
}

pub struct Output {
    format: TextOrJson,
    sequence: Sequence,
    terms: Vec<TermJson>,
    /// For each sequence of a checked file. The first is that of the terms.
    pub verdicts: Vec<(Sequence, Verdicts)>,
}

impl Output {
    pub fn new(format: TextOrJson, sequence: Sequence) -> Output {
        Output { format, sequence, terms: Vec::new(), verdicts: Vec::new() }
    }

    /// A b-file is of one sequence, so the terms of any other are left out.
    pub fn term(&mut self, sequence: Sequence, index: usize, value: u128) -> Outcome {
        if sequence != self.sequence {
            return Ok(());
        }
        self.terms.push(TermJson { index, value: value.to_string() });
        match self.format {
            TextOrJson::Text => io::write_line(format_args!("{index} {value}")),
            TextOrJson::Json => Ok(()),
        }
    }

    /// A run that failed or was stopped still gives the terms that it had found.
    pub fn finish(self, outcome: Outcome) -> Outcome {
        let mut json = json!({ "sequence": self.sequence.to_string(), "terms": self.terms });
        for (sequence, verdicts) in self.verdicts {
            if sequence == self.sequence {
                json["file"] = json!(verdicts);
            } else {
                json["other_sequences"][sequence.to_string()] = json!(verdicts);
            }
        }
        match (outcome, self.format) {
            (Err(failure), _) => Err(failure.with(json)),
            (Ok(()), TextOrJson::Json) => io::write_json(&json),
            (Ok(()), TextOrJson::Text) => Ok(()),
        }
    }
}
