//! Why a command ended early, and the exit code that says so.

use std::io;
use std::process::ExitCode;

use queens::Error;
use serde_json::{Map, Value};

use super::terminal::Terminal;

pub const UNFINISHED: u8 = 1;
pub const BAD_INPUT: u8 = 2;
pub const CHECK_FAILED: u8 = 3;
pub const STOPPED: u8 = 85;

pub type Outcome<T = ()> = Result<T, Failure>;

#[derive(Debug)]
pub struct Failure {
    pub code: u8,
    pub message: String,
    /// More lines, which end with what to do.
    pub advice: Vec<String>,
    /// More fields for its JSON.
    details: Map<String, Value>,
}

impl Failure {
    pub fn new(code: u8, message: impl Into<String>) -> Failure {
        Failure { code, message: message.into(), advice: Vec::new(), details: Map::new() }
    }

    pub fn input(message: impl Into<String>) -> Failure {
        Failure::new(BAD_INPUT, message)
    }

    /// A fault on a line of some input.
    pub fn at_line(line: usize, cause: impl std::fmt::Display) -> Failure {
        Failure::input(format!("line {line}: {cause}"))
    }

    /// Names the file that the fault is in.
    pub fn in_file(self, name: &str) -> Failure {
        Failure { message: format!("{name}: {}", self.message), ..self }
    }

    /// Adds the fields of a JSON object to those that `--format json` prints.
    pub fn with(mut self, details: Value) -> Failure {
        self.details.extend(details.as_object().cloned().unwrap_or_default());
        self
    }

    pub fn json(&self) -> Map<String, Value> {
        let mut fields = self.details.clone();
        fields.insert("error".into(), self.message.as_str().into());
        fields.insert("exit_code".into(), self.code.into());
        fields
    }

    pub fn report(self, terminal: &Terminal) -> ExitCode {
        match self.code {
            0 => {}
            STOPPED => terminal.note(&self.message),
            _ => terminal.error(&self.message),
        }
        self.advice.iter().for_each(|line| terminal.warn(line));
        ExitCode::from(self.code)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        let code = match error {
            Error::Cancelled => STOPPED,
            Error::Inconsistent(_) | Error::Attack(..) | Error::WrongAnswer { .. } => CHECK_FAILED,
            Error::ThreadStart(..)
            | Error::Io(..)
            | Error::NothingToCheck(_)
            | Error::DamagedCheckpoint(..)
            | Error::BusyCheckpoint(_) => UNFINISHED,
            _ => BAD_INPUT,
        };
        let advice = match &error {
            Error::DamagedCheckpoint(path, _) => vec![crate::cli::counting::salvage::advice(path)],
            _ => Vec::new(),
        };
        Failure { advice, ..Failure::new(code, error.to_string()) }
    }
}

/// A failed write to stdout. A reader that has gone wanted no more, which is no failure.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        let code = if is_closed_pipe(&error) { 0 } else { UNFINISHED };
        Failure::new(code, format!("cannot write the output: {error}"))
    }
}

/// Whether a failed write means only that the reader has gone.
fn is_closed_pipe(error: &io::Error) -> bool {
    /// The standard library knows two of the three errors by which Windows says so.
    const PIPE_NOT_CONNECTED: i32 = 233;
    error.kind() == io::ErrorKind::BrokenPipe
        || (cfg!(windows) && error.raw_os_error() == Some(PIPE_NOT_CONNECTED))
}
