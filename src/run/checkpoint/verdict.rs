//! Judges the records of one unit against each other.
//!
//! Records that differ are a dispute, however many are on each side: a fault of the program gives the
//! same wrong subtotal every time. Only a repair settles one, and only for a subtotal that both passes
//! have given.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::collect::{Collected, Record};
use crate::{Error, Result};

/// A recorded subtotal that something contradicts.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Suspect {
    /// The unit's number.
    pub unit: usize,
    /// What the file has.
    pub subtotal: u128,
    /// What another record has, or what a recount gave.
    pub other: u128,
    /// The file.
    pub path: PathBuf,
    /// The host that counted it, if the file says.
    pub host: Option<String>,
}

impl Suspect {
    /// The units of each host, in order.
    pub fn by_host(suspects: &[Suspect]) -> BTreeMap<Option<&str>, Vec<usize>> {
        let mut hosts: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for suspect in suspects {
            hosts.entry(suspect.host.as_deref()).or_default().push(suspect.unit);
        }
        for units in hosts.values_mut() {
            units.sort_unstable();
            units.dedup();
        }
        hosts
    }

    pub(super) fn host_name(&self) -> String {
        self.host.as_ref().map_or("host not recorded".into(), |host| format!("host {host:?}"))
    }
}

impl Collected<'_> {
    pub(super) fn suspect(&self, record: &Record, other: u128) -> Suspect {
        Suspect {
            unit: record.unit,
            subtotal: record.subtotal,
            other,
            path: self.paths[record.file as usize].clone(),
            host: self.run_of(record).map(|run| run.host.clone()),
        }
    }

    /// Whether each of the two passes made some of these records.
    pub(super) fn has_both_passes<'r>(
        &self,
        mut records: impl Iterator<Item = &'r Record> + Clone,
    ) -> bool {
        records.clone().any(|record| self.is_second_pass(record) == Some(false))
            && records.any(|record| self.is_second_pass(record) == Some(true))
    }

    /// The one subtotal of a unit that a repair and both passes stand behind, if there is one.
    fn repaired(&self, records: &[Record]) -> Option<u128> {
        let mut backed = records.iter().filter(|repair| {
            let agreeing = records.iter().filter(|record| record.subtotal == repair.subtotal);
            self.is_repair(repair) && self.has_both_passes(agreeing)
        });
        let subtotal = backed.next()?.subtotal;
        backed.all(|record| record.subtotal == subtotal).then_some(subtotal)
    }

    /// Sets aside the records that a repair has shown to be wrong, and notes those still in dispute.
    pub(super) fn judge(&mut self) {
        let (mut set_aside, mut disputed) = (Vec::new(), Vec::new());
        for records in self.units() {
            if records.iter().all(|record| record.subtotal == records[0].subtotal) {
                continue;
            }
            let repaired = self.repaired(records);
            for record in records {
                let mut others = records.iter().map(|other| other.subtotal);
                match (repaired, others.find(|&other| other != record.subtotal)) {
                    (Some(right), _) if right == record.subtotal => {}
                    (Some(right), _) => set_aside.push(self.suspect(record, right)),
                    (None, other) => {
                        disputed.extend(other.map(|other| self.suspect(record, other)))
                    }
                }
            }
        }
        let right: BTreeMap<usize, u128> =
            set_aside.iter().map(|wrong| (wrong.unit, wrong.other)).collect();
        self.records
            .retain(|record| right.get(&record.unit).is_none_or(|&right| right == record.subtotal));
        (self.set_aside, self.disputed) = (set_aside, disputed);
    }

    pub(super) fn check_agreement(&self) -> Result<()> {
        let Some(first) = self.disputed.first() else { return Ok(()) };
        let second = self.disputed.iter().find(|other| other.subtotal == first.other);
        let [one, other] = [first, second.expect("a dispute has two sides")].map(|side| {
            format!("{} in {} ({})", side.subtotal, side.path.display(), side.host_name())
        });
        let more = and_more(self.disputed.chunk_by(|a, b| a.unit == b.unit).count());
        Err(Error::Inconsistent(format!("unit {} is {one} but {other}{more}", first.unit)))
    }
}

/// What follows the first of so many bad units in a message.
pub(super) fn and_more(units: usize) -> String {
    if units > 1 { format!("; {units} units differ in all") } else { String::new() }
}
