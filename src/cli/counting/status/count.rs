//! How one count stands.

use std::collections::BTreeSet;

use queens::{Status, Subset};
use serde::Serialize;

use super::Format;
use crate::cli::shared::board::BoardJson;
use crate::cli::shared::failure::Outcome;
use crate::cli::shared::terminal::escaped;
use crate::cli::shared::{format, io};

#[derive(Serialize)]
pub struct Json<'a> {
    #[serde(flatten)]
    board: BoardJson,
    engine: String,
    partition: u32,
    complete: bool,
    fraction_done: f64,
    shards: usize,
    done: &'a [usize],
    running: &'a [usize],
    stopped: &'a [usize],
    missing: &'a [usize],
    core_seconds: f64,
    core_seconds_left: Option<f64>,
    threads: usize,
    seconds_left: Option<f64>,
    hosts: BTreeSet<&'a str>,
}

impl Json<'_> {
    pub fn new(status: &Status) -> Json<'_> {
        let Status {
            merged,
            done,
            running,
            stopped,
            missing,
            threads,
            cores,
            core_seconds_left,
            ..
        } = status;
        Json {
            board: BoardJson::new(&merged.puzzle, merged.subset),
            engine: merged.engine.to_string(),
            partition: merged.partition,
            complete: merged.total.is_some(),
            fraction_done: merged.fraction_done,
            shards: merged.shards,
            done,
            running,
            stopped,
            missing,
            core_seconds: merged.core_seconds,
            core_seconds_left: *core_seconds_left,
            threads: *threads,
            seconds_left: core_seconds_left.filter(|_| *cores > 0).map(|left| left / *cores as f64),
            hosts: merged.runs.iter().map(|run| &*run.host).collect(),
        }
    }
}

pub fn print(status: &Status, format: Format) -> Outcome {
    let json = Json::new(status);
    match format {
        Format::Json => io::write_json(&json),
        Format::Text => io::write_line(table(status, &json)),
        Format::Missing => io::write_line(format::ranges(&status.merged.missing)),
    }
}

fn table(Status { merged, cores, .. }: &Status, json: &Json) -> String {
    let kind = match merged.subset {
        Subset::Unique => ", unique",
        _ if !merged.puzzle.is_plain() => ", with given or blocked squares",
        _ => "",
    };
    let mut rows = vec![
        (
            "count",
            format!(
                "N = {}{kind}; {}, partition {}",
                merged.puzzle.size(),
                json.engine,
                json.partition
            ),
        ),
        (
            "progress",
            format::percent(json.fraction_done)
                + if json.complete { "; `queens merge` prints the count" } else { "" },
        ),
        ("core time", format::seconds(json.core_seconds)),
    ];
    if merged.counted_by_both_passes > 0.0 {
        rows.push(("both passes", format::percent(merged.counted_by_both_passes)));
    }
    if let Some(left) = json.core_seconds_left.filter(|_| !json.complete) {
        let rate = (1.0 - json.fraction_done) / left.max(1e-3) * 3600.0;
        let (rate, wall) = match json.seconds_left {
            Some(wall) => (
                format!(
                    "{} an hour, on {}",
                    format::small_percent(rate * *cores as f64),
                    format::plural(json.threads, "thread")
                ),
                format!("about {} at this rate", format::seconds(wall)),
            ),
            None => (
                format!("{} a core-hour", format::small_percent(rate)),
                "nothing is running".into(),
            ),
        };
        rows.extend([
            ("rate", rate),
            ("time left", format!("{wall}; {} of core time", format::seconds(left))),
        ]);
    }
    rows.push(("shards", json.shards.to_string()));
    for (name, shards) in [
        ("  done", json.done),
        ("  running", json.running),
        ("  stopped", json.stopped),
        ("  missing", json.missing),
    ] {
        rows.extend((!shards.is_empty()).then(|| {
            (name, format!("{}: {}", shards.len(), format::shortened(format::ranges(shards))))
        }));
    }
    if !json.hosts.is_empty() {
        let hosts: Vec<String> = json.hosts.iter().map(|host| escaped(host)).collect();
        rows.push(("hosts", format!("{}: {}", hosts.len(), format::shortened(hosts.join(", ")))));
    }
    format::table(
        &rows.into_iter().map(|(name, text)| vec![name.into(), text]).collect::<Vec<_>>(),
        &[0, 1],
    )
}
