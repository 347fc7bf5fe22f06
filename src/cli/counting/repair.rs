//! `queens audit --repair`.

use std::path::PathBuf;

use queens::{Audit, Counter, Error, Event, Repaired};
use serde_json::json;

use super::recorder::Recorder;
use super::suspects;
use crate::cli::shared::args::TextOrJson;
use crate::cli::shared::failure::{CHECK_FAILED, Failure, Outcome, STOPPED};
use crate::cli::shared::terminal::{Terminal, escaped};
use crate::cli::shared::{format, io};

pub fn run(
    paths: &[PathBuf],
    doubts: Audit,
    counter: Counter,
    form: TextOrJson,
    terminal: &Terminal,
) -> Outcome {
    let doubts = doubts.counter(counter.cancel_token(Recorder::new(None)?.token));
    let mut meter = terminal.meter("");
    let outcome = queens::repair(paths, &doubts, |event| {
        if let Event::Progress(progress) = event {
            meter.show(progress);
        }
    });
    drop(meter);
    let Repaired { units, files, set_aside, disputed, .. } =
        outcome.map_err(|error| match error {
            Error::Cancelled => {
                Failure::new(STOPPED, "Stopped and saved. The same command goes on.")
            }
            other => other.into(),
        })?;
    if !disputed.is_empty() {
        let failure =
            Failure::new(CHECK_FAILED, "both passes were run, and some units still differ");
        let advice = "Repair them on another machine. If that fails too, the program is at fault.";
        return Err(suspects::listed(failure, &disputed, advice.into()));
    }
    let files: Vec<_> = files.iter().map(|path| path.to_string_lossy()).collect();
    if form == TextOrJson::Json {
        let set_aside = suspects::json(&set_aside);
        return io::write_json(&json!({ "units": units, "files": files, "set_aside": set_aside }));
    }
    let mut lines = vec![
        format!(
            "{} counted again, in {}",
            format::plural(units.len(), "unit"),
            files.join(" and ")
        ),
        format!(
            "{} set aside; none is in dispute",
            format::plural(set_aside.len(), "wrong record")
        ),
    ];
    lines.extend(suspects::lines(&set_aside));
    lines.iter().try_for_each(|line| io::write_line(escaped(line)))
}
