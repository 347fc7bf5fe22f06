//! Tries every notation, and takes the one reading that survives.
//!
//! A reading survives if it accounts for every line, whether its answers are right or wrong. A long
//! stream is tried by its start, and the rest must then fit the reading that was taken.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Read;

use super::forms::{FORMS, Form, MOST_PICTURE_LINES};
use super::found::{Each, Found, Wanted, Written};
use super::lines::{Input, reach};
use crate::text::{Skipped, plural};
use crate::{Error, Result};

/// So much of a stream is tried. It holds the largest picture.
const TRIED_LINES: usize = 2 * MOST_PICTURE_LINES;
const TRIED_BYTES: usize = 16 << 20;

/// Says what each position of one reading comes to. An [`Error::WrongAnswer`] does not end a trial.
pub trait Meaning: Default {
    type Of: Hash + ?Sized;

    fn of(&mut self, line: usize, written: Written, wanted: Wanted) -> Result<&Self::Of>;
}

/// What one notation made of the input.
struct Trial {
    form: &'static Form,
    /// The size of each position, and its fingerprint.
    positions: Vec<(usize, u64)>,
    /// How many come before the first wrong answer.
    right: usize,
    /// The line of the last.
    last: usize,
    fault: Option<Error>,
}

impl Trial {
    fn new<M: Meaning>(form: &'static Form, input: &mut Input, wanted: Wanted) -> Trial {
        let (mut meaning, mut positions, mut right) = (M::default(), Vec::new(), 0);
        let mut each = |line, written: Written| {
            let mut hasher = DefaultHasher::new();
            match meaning.of(line, written, wanted) {
                Ok(position) => {
                    position.hash(&mut hasher);
                    right += usize::from(right == positions.len());
                }
                Err(Error::WrongAnswer { .. }) => written.hash(&mut hasher),
                Err(fault) => return Err(fault),
            }
            positions.push((written.size(), hasher.finish()));
            Ok(())
        };
        input.restart(true);
        let mut found = Found::new(wanted, &mut each);
        let fault = read_as(form, input, &mut found).err();
        let fault = fault.filter(|fault| !matches!(fault, Error::Cancelled));
        let fault = fault.map(|fault| if found.count > 0 { explained(fault, form) } else { fault });
        let last = found.last.map_or(0, |(line, _)| line);
        Trial { form, positions, right, last, fault }
    }

    /// Two readings of a stream's start may end at different places.
    fn agrees_with(&self, other: &Trial) -> bool {
        self.positions.iter().zip(&other.positions).all(|(ours, theirs)| ours == theirs)
    }

    fn describe(&self) -> String {
        let (positions, size) = (plural(self.positions.len(), "position"), self.positions[0].0);
        format!("{} ({positions}, N = {size})", self.form.name)
    }
}

fn read_as(form: &Form, input: &mut Input, found: &mut Found) -> Result<()> {
    (form.read)(input, found)?;
    found.finish()
}

/// Gives a cause to a misfit that follows lines which did fit.
fn explained(fault: Error, form: &Form) -> Error {
    match reach(&fault) {
        (line, false) => {
            Error::syntax(line, format!("expected {}, as above; keep to one notation", form.name))
        }
        _ => fault,
    }
}

/// Keeps the trials that pass a test, if any does.
fn prefer(trials: &mut Vec<Trial>, test: impl Fn(&Trial) -> bool) {
    if trials.iter().any(&test) {
        trials.retain(test);
    }
}

/// The fault of the reading that got furthest.
fn best_fault(failed: Vec<Trial>) -> Error {
    let ranked = failed.into_iter().rev().filter_map(|Trial { last, fault, .. }| {
        let (line, has_cause) = reach(fault.as_ref()?);
        Some(((line.max(last), has_cause), fault?))
    });
    match ranked.max_by_key(|(rank, _)| *rank) {
        Some(((_, true), fault)) => fault,
        furthest => Error::syntax(
            furthest.map_or(1, |((line, _), _)| line.max(1)),
            "this fits no notation; expected rows such as `2 4 1 3`, or a drawn board",
        ),
    }
}

fn choose<M: Meaning>(input: &mut Input, wanted: Wanted) -> Result<&'static Form> {
    let trials = FORMS.iter().map(|form| Trial::new::<M>(form, input, wanted));
    let (mut alive, failed): (Vec<_>, Vec<_>) = trials.partition(|trial| trial.fault.is_none());
    if alive.is_empty() {
        return Err(best_fault(failed));
    }
    if let Some(wanted) = wanted.size {
        prefer(&mut alive, |trial| trial.positions.iter().all(|&(size, _)| size == wanted));
    }
    prefer(&mut alive, |trial| !trial.positions.is_empty());
    // Numbers are taken for a header or an index only if more answers are then right.
    let keeping_all = alive.iter().filter(|trial| !trial.form.drops_numbers);
    let most_right = keeping_all.map(|trial| trial.right).max();
    alive.retain(|trial| !trial.form.drops_numbers || Some(trial.right) > most_right);

    let Some(other) = alive.iter().find(|other| !other.agrees_with(&alive[0])) else {
        return Ok(alive[0].form);
    };
    let fix = if other.positions[0].0 == alive[0].positions[0].0 {
        "write it another way"
    } else {
        "give N"
    };
    let (one, other) = (alive[0].describe(), other.describe());
    Err(Error::syntax(1, format!("this is ambiguous: it could be {one}, or {other}; {fix}")))
}

/// Gives each position to `each`. Tells the notation's name, and what was skipped.
pub fn read<M: Meaning>(
    source: impl Read,
    wanted: Wanted,
    each: Each,
) -> Result<(&'static str, Skipped)> {
    // One board is tried whole.
    let (lines, bytes) =
        if wanted.answers { (TRIED_LINES, TRIED_BYTES) } else { (usize::MAX, usize::MAX) };
    let mut input = Input::new(source, lines, bytes)?;
    let form = choose::<M>(&mut input, wanted)?;
    input.restart(false);
    let mut found = Found::new(wanted, each);
    read_as(form, &mut input, &mut found).map_err(|fault| explained(fault, form))?;
    Ok((form.name, found.skipped))
}
