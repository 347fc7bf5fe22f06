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

fn modelled_done(status: &Status) -> f64 {
    status.modelled_core_seconds * status.merged.fraction_done
}

/// The work of some counts, added up. All of it is in core-seconds.
#[derive(Default)]
struct Work {
    modelled_done: f64,
    modelled_left: f64,
    spent: f64,
    /// What is left at each count's own pace, of those that have one.
    forecast: f64,
}

impl Work {
    fn of<'a>(statuses: impl Iterator<Item = &'a Status>) -> Work {
        let mut work = Work::default();
        for status in statuses {
            let done = modelled_done(status);
            work.modelled_done += done;
            work.modelled_left += status.modelled_core_seconds - done;
            work.spent += status.merged.core_seconds;
            work.forecast += status.core_seconds_left.unwrap_or(0.0);
        }
        work
    }

    fn fraction_done(&self) -> f64 {
        self.modelled_done / (self.modelled_done + self.modelled_left).max(f64::MIN_POSITIVE)
    }
}

/// A count that is well under way knows which machines it is on, so its pace also serves for those
/// that are not. Without one, the pace is that of all the work so far.
fn core_seconds_left(counts: &[(Question, Status)], all: &Work) -> Option<f64> {
    let statuses = counts.iter().map(|(_, status)| status);
    let unfinished = statuses.filter(|status| status.merged.total.is_none());
    let under_way = Work::of(unfinished.filter(|status| modelled_done(status) > LEAST_FOR_A_PACE));
    let pace = if under_way.modelled_left > 0.0 {
        under_way.forecast / under_way.modelled_left
    } else if all.modelled_done > LEAST_FOR_A_PACE {
        all.spent / all.modelled_done
    } else {
        return None;
    };
    Some(pace * all.modelled_left)
}

fn summary(counts: &[(Question, Status)]) -> Json<'_> {
    let statuses = || counts.iter().map(|(_, status)| status);
    let shards = statuses().map(|status| status.merged.shards).fold(1, usize::max);
    let mut unfinished = BTreeSet::new();
    for Status { merged, .. } in statuses() {
        if merged.shards == shards {
            unfinished.extend(merged.missing.iter().copied());
        } else if merged.total.is_none() {
            unfinished.extend(1..=shards);
        }
    }
    let all = Work::of(statuses());
    let complete = !counts.is_empty() && statuses().all(|status| status.merged.total.is_some());
    Json {
        complete,
        fraction_done: if complete { 1.0 } else { all.fraction_done().min(0.9999) },
        core_seconds: all.spent,
        core_seconds_left: if complete { Some(0.0) } else { core_seconds_left(counts, &all) },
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

#[cfg(test)]
mod tests {
    use queens::{Counter, Puzzle, QuestionKind, Recording};

    use super::*;

    /// A count of 100 modelled core-seconds, of which so many are done at this pace.
    fn count(done: f64, pace: f64) -> (Question, Status) {
        let directory = tempfile::tempdir().unwrap();
        let file = directory.path().join("8.ckpt");
        let board = Puzzle::new(8).unwrap();
        Counter::new().count_recorded(&board, &Recording::new(&file), |_| ()).unwrap();
        let mut status = queens::status([&file]).unwrap();
        status.modelled_core_seconds = 100.0;
        status.merged.fraction_done = done / 100.0;
        status.merged.total = status.merged.total.filter(|_| done == 100.0);
        status.merged.core_seconds = done * pace;
        status.core_seconds_left = (done > 0.0).then_some((100.0 - done) * pace);
        (Question { size: 8, kind: QuestionKind::OffDiagonal }, status)
    }

    #[test]
    fn the_time_left_follows_the_counts_under_way_and_else_the_finished_ones() {
        let (finished, not_begun) = (|| count(100.0, 1.0), || count(0.0, 0.0));
        let left = |counts: &[_]| summary(counts).core_seconds_left.map(f64::round);
        assert_eq!(left(&[finished(), count(50.0, 3.0), not_begun()]), Some(450.0));
        assert_eq!(left(&[count(50.0, 1.0), count(75.0, 4.0)]), Some(150.0));
        assert_eq!(left(&[finished(), count(100.0, 3.0), not_begun()]), Some(200.0));
        // This little work is mostly set-up.
        assert_eq!(left(&[count(0.5, 9.0), not_begun()]), None);
    }
}
