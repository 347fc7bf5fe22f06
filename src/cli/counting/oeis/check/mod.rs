//! `queens oeis --check`: judges each term of a file by the best means that there is.

mod cell;
mod file;
mod likeness;
mod reading;
mod table;

use std::collections::BTreeMap;

use file::Term;
pub use file::{Part, read};
use queens::{Question, Subset};

use super::output::{Output, Verdicts};
use super::sequence::{Sequence, published, triangle_place};
use super::terms::Terms;
use crate::cli::shared::failure::{CHECK_FAILED, Failure, Outcome, UNFINISHED};
use crate::cli::shared::{format, reported};

/// What became of a term.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    Recomputed,
    Published,
    Unconfirmed,
    RowSum,
    Missing,
    PastTo,
    TooSlow,
    PastTheLimit,
}

impl Fate {
    fn is_checked(self) -> bool {
        self <= Fate::Unconfirmed
    }

    fn describe(self, indices: &str) -> String {
        let left = |reason| format!("Left unchecked: {indices} ({reason}).");
        match self {
            Fate::Recomputed => format!("Recomputed: {indices}."),
            Fate::Published => {
                format!("Not recomputed, but compared with the published values: {indices}.")
            }
            Fate::Unconfirmed => {
                format!("Not recomputed, but the same as one unconfirmed run: {indices}.")
            }
            Fate::RowSum => left("only each row's symmetry and its published sum were tried"),
            Fate::Missing => left("the file has no value"),
            Fate::PastTo => left("past --to"),
            Fate::TooSlow => left("over a minute each; --to goes further"),
            Fate::PastTheLimit => left("past the limit of N = 32"),
        }
    }
}

/// Prints the recomputed terms of the first part that agree with the file, and names all that differ.
pub fn run(mut terms: Terms, parts: &[Part], to: Option<usize>, output: &mut Output) -> Outcome {
    let mut faults = Vec::new();
    for part in parts {
        terms.sequence = part.sequence;
        terms.terminal.note(&format!("Checking the file as {}.", part.sequence));
        let verdicts = judge(&mut terms, part, to, output)?;
        let in_file = verdicts.checked.len() + verdicts.unchecked.len();
        let described = format!("{} of {}", format::plural(in_file, "term"), part.sequence);
        if !verdicts.differing.is_empty() {
            faults.push(format!("{} of the file's {described}", verdicts.differing.len()));
        }
        output.verdicts.push((part.sequence, verdicts));
    }
    if !faults.is_empty() {
        return Err(Failure::new(CHECK_FAILED, format!("{} did not agree", faults.join(", and "))));
    }
    let checked = output.verdicts.iter().filter(|(_, verdicts)| !verdicts.checked.is_empty());
    let describe = |(sequence, verdicts): &(Sequence, Verdicts)| {
        format!("{} of {sequence}", format::plural(verdicts.checked.len(), "term"))
    };
    let checked = checked.map(describe).collect::<Vec<_>>().join(" and ");
    if checked.is_empty() {
        let cause = format!("no term of {} in this file could be checked", parts[0].sequence);
        return Err(Failure::new(UNFINISHED, cause));
    }
    terms.terminal.note(&match output.verdicts.iter().map(|(_, it)| it.unchecked.len()).sum() {
        0usize => format!("The file is right in its {checked}."),
        left => format!("Checked {checked}, and found no fault. That leaves {left} unchecked."),
    });
    Ok(())
}

fn judge(
    terms: &mut Terms,
    part: &Part,
    to: Option<usize>,
    output: &mut Output,
) -> Outcome<Verdicts> {
    let (sequence, terminal) = (terms.sequence, terms.terminal);
    let mut fates = BTreeMap::<Fate, Vec<usize>>::new();
    fates.extend((!part.missing.is_empty()).then(|| (Fate::Missing, part.missing.clone())));
    let mut verdicts = Verdicts::default();
    let mut is_quick = true;
    for same_index in part.terms.chunk_by(|a, b| a.index == b.index) {
        let index = same_index[0].index;
        let is_in_reach = index <= sequence.last().min(to.unwrap_or(usize::MAX));
        is_quick = is_in_reach && is_quick && (to.is_some() || terms.is_quick(index)?);
        let total = is_quick.then(|| terms.compute(index)).transpose()?;
        for term @ Term { place, value, .. } in same_index {
            let (fate, fault) = match total {
                Some(total) => {
                    (Fate::Recomputed, (total.to_string() != *value).then(|| format!("is {total}")))
                }
                None if index > sequence.last() => (Fate::PastTheLimit, None),
                None if !is_in_reach => (Fate::PastTo, None),
                None => look_up(terms, term, &part.terms),
            };
            if let Some(fault) = fault {
                terminal.error(&format!("{place}: a({index}) {fault}, but the file has {value}"));
                add_once(&mut verdicts.differing, index);
            }
            add_once(fates.entry(fate).or_default(), index);
        }
        if let Some(total) = total.filter(|_| verdicts.differing.last() != Some(&index)) {
            output.term(sequence, index, total)?;
        }
    }

    for (&fate, indices) in &fates {
        let line = fate.describe(&format::ranges(indices));
        if fate == Fate::Recomputed {
            terminal.note(&line)
        } else {
            terminal.warn(&line)
        }
        if fate.is_checked() {
            verdicts.checked.extend(indices);
        } else {
            verdicts.unchecked.extend(indices);
        }
    }
    verdicts.checked.sort_unstable();
    verdicts.unchecked.sort_unstable();
    Ok(verdicts)
}

fn add_once(rising: &mut Vec<usize>, index: usize) {
    if rising.last() != Some(&index) {
        rising.push(index);
    }
}

/// Judges a term by what others have found.
fn look_up(
    terms: &Terms,
    Term { place, index, value }: &Term,
    file: &[Term],
) -> (Fate, Option<String>) {
    let (sequence, value) = (terms.sequence, value.parse::<u128>().ok());
    if let Some(known) = sequence.reported(*index, published) {
        return (
            Fate::Published,
            (value != Some(known)).then(|| format!("is published as {known}")),
        );
    }
    if sequence == Sequence::A059963 {
        return by_its_row(*index, file).unwrap_or((Fate::TooSlow, None));
    }
    let is_impossible = value.is_none_or(|value| !reported::fits_modulo_8(*index, value));
    if sequence == Sequence::A000170 && is_impossible {
        return (Fate::Published, Some("must fit the published symmetric counts modulo 8".into()));
    }
    let source = |question: Question| {
        published(question).or(reported::unconfirmed(&question.puzzle().ok()?, question.subset()))
    };
    match sequence.reported(*index, source) {
        Some(reported) if value == Some(reported) => return (Fate::Unconfirmed, None),
        Some(reported) => terms.terminal.warn(&format!(
            "Warning: {place}: a({index}) differs from {reported}, which rests on one \
             unconfirmed run."
        )),
        None => {}
    }
    (Fate::TooSlow, None)
}

/// Judges a term of the triangle, if the file has its whole row. A wrong sum is put on the last.
fn by_its_row(index: usize, file: &[Term]) -> Option<(Fate, Option<String>)> {
    let (size, place) = triangle_place(index);
    let start = file.binary_search_by_key(&(index + 1 - place), |term| term.index).ok()?;
    let row =
        file.get(start..start + size).filter(|row| row[size - 1].index == index + size - place)?;
    let (total, mirror) = (queens::published(Subset::All, size)?, &row[size - place]);
    let sum = row.iter().try_fold(0u128, |sum, term| sum.checked_add(term.value.parse().ok()?));
    let fault = if mirror.value != row[place - 1].value {
        Some(format!("must be the same as a({})", mirror.index))
    } else {
        (place == size && sum != Some(total))
            .then(|| format!("ends a row that must add up to {total}"))
    };
    Some((Fate::RowSum, fault))
}
