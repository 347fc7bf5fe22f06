//! How the counts in a directory of `queens oeis` stand, each and together.

use std::collections::BTreeSet;

use queens::{Question, Status};
use serde::Serialize;

use super::{Format, count};
use crate::cli::shared::failure::Outcome;
use crate::cli::shared::{format, io};

/// In modelled core-seconds. Shorter counts are mostly set-up, so they say little of the pace.
const LEAST_FOR_A_PACE: f64 = 1.0;

#[derive(Serialize)]
struct Named<'a> {
    name: String,
    #[serde(flatten)]
    status: count::Json<'a>,
}

#[derive(Serialize)]
struct Json<'a> {
    complete: bool,
    /// Each count weighs as much as its modelled time.
    fraction_done: f64,
    core_seconds: f64,
    core_seconds_left: Option<f64>,
    /// The most shards that any count has, and those that some count still needs.
    shards: usize,
    unfinished: Vec<usize>,
    counts: Vec<Named<'a>>,
}

fn summary(counts: &[(Question, Status)]) -> Json<'_> {
    let statuses = || counts.iter().map(|(_, status)| status);
    let shards = statuses().map(|status| status.merged.shards).fold(1, usize::max);
    let (mut all, mut done, mut core_seconds, mut unfinished) = (0.0, 0.0, 0.0, BTreeSet::new());
    for Status { merged, modelled_core_seconds, .. } in statuses() {
        all += modelled_core_seconds;
        done += modelled_core_seconds * merged.fraction_done;
        core_seconds += merged.core_seconds;
        if merged.shards == shards {
            unfinished.extend(merged.missing.iter().copied());
        } else if merged.total.is_none() {
            unfinished.extend(1..=shards);
        }
    }
    let complete = !counts.is_empty() && statuses().all(|status| status.merged.total.is_some());
    // A count that has a pace of its own knows which machines it is on.
    let seconds_left = |status: &Status| {
        let done_of_it = status.modelled_core_seconds * status.merged.fraction_done;
        let own = status.core_seconds_left.filter(|_| done_of_it > LEAST_FOR_A_PACE);
        own.unwrap_or(
            (status.modelled_core_seconds - done_of_it) * core_seconds / done.max(LEAST_FOR_A_PACE),
        )
    };
    Json {
        complete,
        fraction_done: if complete { 1.0 } else { (done / all.max(f64::MIN_POSITIVE)).min(0.9999) },
        core_seconds,
        core_seconds_left: (complete || done > LEAST_FOR_A_PACE)
            .then(|| statuses().map(seconds_left).sum()),
        shards,
        unfinished: unfinished.into_iter().collect(),
        counts: counts
            .iter()
            .map(|(name, status)| Named {
                name: name.to_string(),
                status: count::Json::new(status),
            })
            .collect(),
    }
}

fn text(counts: &[(Question, Status)], json: &Json) -> String {
    let unfinished: Vec<_> =
        counts.iter().filter(|(_, status)| status.merged.total.is_none()).collect();
    let advice =
        if json.complete { "; the same `queens oeis` command prints the table" } else { "" };
    let mut rows = vec![
        vec![
            "table".into(),
            format!(
                "{} of {} finished",
                counts.len() - unfinished.len(),
                format::plural(counts.len(), "count")
            ),
        ],
        vec!["progress".into(), format::percent(json.fraction_done) + advice],
        vec!["core time".into(), format::seconds(json.core_seconds)],
    ];
    if let Some(left) = json.core_seconds_left.filter(|_| !json.complete) {
        rows.push(vec![
            "time left".into(),
            format!("about {} of core time", format::seconds(left)),
        ]);
    }
    let mut text = format::table(&rows, &[0, 1]);
    if !unfinished.is_empty() {
        let mut rows =
            vec![["count", "progress", "shards done", "running"].map(String::from).to_vec()];
        for (name, Status { merged, done, running, .. }) in unfinished {
            rows.push(vec![
                name.to_string(),
                format::percent(merged.fraction_done),
                format!("{} of {}", done.len(), merged.shards),
                running.len().to_string(),
            ]);
        }
        text += &format!("\n\n{}", format::table(&rows, &[0]));
    }
    text
}

pub fn print(counts: &[(Question, Status)], format: Format) -> Outcome {
    let json = summary(counts);
    match format {
        Format::Text => io::write_line(text(counts, &json)),
        Format::Json => io::write_json(&json),
        Format::Missing => io::write_line(format::ranges(&json.unfinished)),
    }
}
