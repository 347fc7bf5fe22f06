//! Reports bad units by host, and says how to repair them.

use std::path::PathBuf;

use queens::{Error, Suspect};
use serde_json::{Value, json};

use crate::cli::shared::failure::Failure;
use crate::cli::shared::format;

pub fn json(suspects: &[Suspect]) -> Value {
    let of_one = |Suspect { unit, subtotal, other, path, host, .. }: &Suspect| {
        json!({
            "unit": unit,
            "host": host,
            "file": path.to_string_lossy(),
            "subtotal": subtotal.to_string(),
            "other": other.to_string(),
        })
    };
    suspects.iter().map(of_one).collect()
}

/// A line for each host, with the worst first.
pub fn lines(suspects: &[Suspect]) -> Vec<String> {
    let mut hosts = Vec::from_iter(Suspect::by_host(suspects));
    hosts.sort_by_key(|(_, units)| std::cmp::Reverse(units.len()));
    let line = |(host, units): (Option<&str>, Vec<usize>)| {
        let host = host.map_or("host not recorded".into(), |host| format!("host {host:?}"));
        format!("  {host}: {}: {}", format::plural(units.len(), "unit"), format::ranges(&units))
    };
    hosts.into_iter().map(line).collect()
}

/// Adds the bad units to a failure, and then some advice.
pub fn listed(failure: Failure, suspects: &[Suspect], advice: String) -> Failure {
    let mut failure = failure.with(json!({ "bad_units": json(suspects) }));
    failure.advice.extend(lines(suspects));
    failure.advice.push(advice);
    failure
}

/// How to count `what` again. `flag` picks those units, unless they are the disputed ones.
pub fn repair_advice(files: &[PathBuf], flag: Option<String>, what: &str) -> String {
    let as_word = |path: &PathBuf| match path.to_string_lossy() {
        name if name.starts_with('-') => format!("./{name}"),
        name => name.into_owned(),
    };
    let words: Vec<String> = files.iter().map(as_word).chain(flag).collect();
    // A host's name may have characters that cannot be shown, or typed.
    let words = shlex::try_join(words.iter().map(String::as_str)).unwrap_or("FILE...".into());
    format!("To count {what} again, run `queens audit {words} --repair` on a sound machine.")
}

/// The failure of a command that read some files. If they dispute units, it names them all.
pub fn of_reading(error: Error, files: &[PathBuf]) -> Failure {
    let disputed = match error {
        Error::Inconsistent(_) => queens::disputes(files).unwrap_or_default(),
        _ => Vec::new(),
    };
    if disputed.is_empty() {
        return error.into();
    }
    listed(error.into(), &disputed, repair_advice(files, None, "these units"))
}
