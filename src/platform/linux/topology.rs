//! Which CPUs share a core, and the order in which to fill them.

use std::cmp::Reverse;
use std::path::Path;

use super::{field, read};
use crate::platform::CoreKind;

/// The allowed CPUs, best first: distinct physical cores before SMT siblings, and within each of
/// those, fast cores before efficient ones. `None` where the system does not tell.
pub fn pinning_order() -> Option<Vec<usize>> {
    order_under(Path::new("/"))
}

fn order_under(root: &Path) -> Option<Vec<usize>> {
    let allowed = allowed(root)?;
    let efficient = cpus_in(root, "sys/devices/cpu_atom/cpus").unwrap_or_default();
    let mut order = allowed.clone();
    order.sort_by_cached_key(|&cpu| {
        (
            earlier_siblings(root, cpu, &allowed),
            efficient.contains(&cpu),
            Reverse(speed(root, cpu)),
            cpu,
        )
    });
    Some(order)
}

/// A CPU's capacity as the scheduler rates it, and its greatest frequency.
fn speed(root: &Path, cpu: usize) -> [u64; 2] {
    let number =
        |file| read(root, &format!("sys/devices/system/cpu/cpu{cpu}/{file}"))?.parse().ok();
    ["cpu_capacity", "cpufreq/cpuinfo_max_freq"].map(|file| number(file).unwrap_or(0))
}

/// Sorts CPUs into kinds, fastest first.
pub(super) fn core_kinds(root: &Path, cpus: &[usize]) -> Vec<CoreKind> {
    /// Cores of one kind differ a little, where the best few are allowed a higher clock.
    const ALIKE_PERCENT: u64 = 85;
    let efficient = cpus_in(root, "sys/devices/cpu_atom/cpus").unwrap_or_default();
    let mut ranked: Vec<_> = cpus
        .iter()
        .map(|&cpu| (efficient.contains(&cpu), Reverse(speed(root, cpu)), cpu))
        .collect();
    ranked.sort_unstable();
    let (mut kinds, mut rest) = (Vec::new(), &ranked[..]);
    while let [(is_efficient, Reverse(fastest), _), ..] = rest {
        let is_alike = |(other, Reverse(speed), _): &&(bool, Reverse<[u64; 2]>, usize)| {
            other == is_efficient
                && (0..2).all(|part| 100 * speed[part] >= ALIKE_PERCENT * fastest[part])
        };
        let mut cpus: Vec<usize> =
            rest.iter().take_while(is_alike).map(|&(_, _, cpu)| cpu).collect();
        cpus.sort_unstable();
        rest = &rest[cpus.len()..];
        kinds.push(CoreKind { cores: cores_among(root, &cpus), cpus });
    }
    kinds
}

pub(super) fn allowed(root: &Path) -> Option<Vec<usize>> {
    let mut allowed = cpu_list(field(&read(root, "proc/self/status")?, "Cpus_allowed_list")?)?;
    // The mask may also name CPUs that could be plugged in later.
    if let Some(online) = cpus_in(root, "sys/devices/system/cpu/online") {
        allowed.retain(|cpu| online.contains(cpu));
    }
    Some(allowed)
}

/// The physical cores that some CPUs are on.
pub(super) fn cores_among(root: &Path, cpus: &[usize]) -> usize {
    cpus.iter().filter(|&&cpu| earlier_siblings(root, cpu, cpus) == 0).count()
}

/// The allowed CPUs with lower ids on the same physical core.
fn earlier_siblings(root: &Path, cpu: usize, allowed: &[usize]) -> usize {
    let siblings =
        cpus_in(root, &format!("sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list"));
    siblings
        .unwrap_or_default()
        .iter()
        .filter(|&&sibling| sibling < cpu && allowed.contains(&sibling))
        .count()
}

pub(super) fn cpus_in(root: &Path, path: &str) -> Option<Vec<usize>> {
    cpu_list(&read(root, path)?)
}

/// Reads the kernel's form of a set of CPUs, such as `0-3,8`.
fn cpu_list(text: &str) -> Option<Vec<usize>> {
    let mut cpus = Vec::new();
    for range in text.split(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        cpus.extend(first.parse::<usize>().ok()?..=last.parse().ok()?);
    }
    Some(cpus)
}

#[cfg(test)]
mod tests {
    use super::super::recorded;
    use super::*;

    /// `cpus` gives each CPU's siblings and capacity.
    fn order(allowed: &str, efficient: &str, cpus: &[(&str, u32)]) -> Vec<usize> {
        let mut files = vec![
            (
                "proc/self/status".to_owned(),
                format!("Name:\tqueens\nCpus_allowed_list:\t{allowed}\n"),
            ),
            ("sys/devices/system/cpu/online".to_owned(), format!("0-{}\n", cpus.len() - 1)),
            ("sys/devices/cpu_atom/cpus".to_owned(), efficient.to_owned()),
        ];
        for (cpu, (siblings, capacity)) in cpus.iter().enumerate() {
            let directory = format!("sys/devices/system/cpu/cpu{cpu}");
            files
                .push((format!("{directory}/topology/thread_siblings_list"), siblings.to_string()));
            files.push((format!("{directory}/cpu_capacity"), capacity.to_string()));
        }
        order_under(recorded(files).path()).unwrap()
    }

    #[test]
    fn siblings_come_last_however_they_are_numbered() {
        assert_eq!(
            order("0-3", "", &["0,2", "1,3", "0,2", "1,3"].map(|siblings| (siblings, 1024))),
            [0, 1, 2, 3]
        );
        assert_eq!(
            order("0-255", "", &["0-1", "0-1", "2-3", "2-3"].map(|siblings| (siblings, 1024))),
            [0, 2, 1, 3]
        );
    }

    #[test]
    fn fast_cores_come_before_efficient_ones() {
        let intel = ["0-1", "0-1", "2-3", "2-3", "4", "5"].map(|siblings| (siblings, 1024));
        assert_eq!(order("0-5", "4-5", &intel), [0, 2, 4, 5, 1, 3]);
        assert_eq!(
            order("0-3", "", &[("0", 414), ("1", 414), ("2", 1024), ("3", 1024)]),
            [2, 3, 0, 1]
        );
    }

    #[test]
    fn a_cpu_whose_sibling_is_not_allowed_has_its_core_to_itself() {
        let pairs = ["0-1", "0-1", "2-3", "2-3", "4-5", "4-5", "6-7", "6-7"]
            .map(|siblings| (siblings, 1024));
        assert_eq!(order("0-1,3,7", "", &pairs), [0, 3, 7, 1]);
    }
}
