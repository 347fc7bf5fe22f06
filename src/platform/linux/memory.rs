//! How much memory the process may use.

use std::path::Path;

use super::{field, read};
use crate::platform::Free;

/// The least that the machine and this process's cgroups have free.
pub(in crate::platform) fn free_memory() -> Option<Free> {
    free_under(Path::new("/"))
}

/// The address space that `ulimit -v` and `ulimit -d` leave, if either is set.
pub fn address_space_left() -> Option<u64> {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, getrlimit};
        let left =
            |(resource, name)| {
                let limit = getrlimit(resource).current?;
                Some(limit.saturating_sub(
                    kibibytes(Path::new("/"), "proc/self/status", name).unwrap_or(0),
                ))
            };
        [(Resource::As, "VmSize"), (Resource::Data, "VmData")].into_iter().filter_map(left).min()
    }
    #[cfg(not(unix))]
    None
}

/// The bytes on a `name: 123 kB` line of a file.
fn kibibytes(root: &Path, path: &str, name: &str) -> Option<u64> {
    Some(field(&read(root, path)?, name)?.trim_end_matches(" kB").parse::<u64>().ok()? << 10)
}

/// The crates that read cgroups look only at the innermost or the outermost, and Slurm's limit is
/// on one in between.
fn free_under(root: &Path) -> Option<Free> {
    let of_machine = kibibytes(root, "proc/meminfo", "MemAvailable");
    let mut free = Vec::from_iter(of_machine.map(|bytes| Free { bytes, is_of_group: false }));
    for line in read(root, "proc/self/cgroup").unwrap_or_default().lines() {
        let [_, controllers, group] = line.splitn(3, ':').collect::<Vec<_>>()[..] else { continue };
        let (mount, limits, usage, cache): (_, &[_], _, _) = match controllers {
            "" => (
                "sys/fs/cgroup",
                &["memory.max", "memory.high"],
                "memory.current",
                ["active_file", "inactive_file"],
            ),
            _ if controllers.split(',').any(|name| name == "memory") => (
                "sys/fs/cgroup/memory",
                &["memory.limit_in_bytes"],
                "memory.usage_in_bytes",
                ["total_active_file", "total_inactive_file"],
            ),
            _ => continue,
        };
        // Any ancestor may hold the limit. In a container only the top one may be mounted.
        for group in Path::new(group.trim_start_matches('/')).ancestors() {
            let directory = root.join(mount).join(group);
            let number = |file: &str| read(&directory, file)?.parse::<u64>().ok();
            let Some(limit) = limits.iter().filter_map(|file| number(file)).min() else { continue };
            // Cached files count as used, but give way.
            let statistics = read(&directory, "memory.stat").unwrap_or_default();
            let lines = statistics.lines().filter_map(|line| line.split_once(' '));
            let cached: u64 = lines
                .filter(|(name, _)| cache.contains(name))
                .filter_map(|(_, bytes)| bytes.parse::<u64>().ok())
                .sum();
            let used = number(usage).unwrap_or(0).saturating_sub(cached);
            free.push(Free { bytes: limit.saturating_sub(used), is_of_group: true });
        }
    }
    free.into_iter().min_by_key(|free| free.bytes)
}

#[cfg(test)]
mod tests {
    use super::super::recorded;
    use super::*;

    fn available_under(root: &Path) -> Option<u64> {
        free_under(root).map(|free| free.bytes)
    }

    const MEMINFO: (&str, &str) =
        ("proc/meminfo", "MemTotal: 16000 kB\nMemAvailable:    8000 kB\n");

    #[test]
    fn cgroup_v2_takes_the_least_limit_of_any_ancestor() {
        let root = recorded([
            MEMINFO,
            ("proc/self/cgroup", "0::/slurm/job_7/step_0\n"),
            ("sys/fs/cgroup/slurm/job_7/step_0/memory.max", "max\n"),
            ("sys/fs/cgroup/slurm/job_7/memory.max", "4096000\n"),
        ]);
        assert_eq!(available_under(root.path()), Some(4_096_000));
    }

    #[test]
    fn what_a_cgroup_already_uses_is_not_free_unless_it_is_cache() {
        let root = recorded([
            MEMINFO,
            ("proc/self/cgroup", "0::/job/step\n"),
            ("sys/fs/cgroup/job/memory.max", "4000000\n"),
            ("sys/fs/cgroup/job/memory.current", "3000000\n"),
            (
                "sys/fs/cgroup/job/memory.stat",
                "anon 2400000\nactive_file 100000\ninactive_file 500000\n",
            ),
        ]);
        assert_eq!(available_under(root.path()), Some(1_600_000));
    }

    #[test]
    fn cgroup_v1_is_found_where_a_container_mounts_only_its_own() {
        let root = recorded([
            MEMINFO,
            ("proc/self/cgroup", "5:cpu,cpuacct:/docker/a\n4:memory:/docker/a\n"),
            ("sys/fs/cgroup/memory/memory.limit_in_bytes", "2048000\n"),
        ]);
        assert_eq!(available_under(root.path()), Some(2_048_000));
    }

    #[test]
    fn with_no_limit_the_machine_decides() {
        let unlimited = ("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712");
        let root = recorded([MEMINFO, ("proc/self/cgroup", "4:memory:/"), unlimited]);
        assert_eq!(available_under(root.path()), Some(8_192_000));
        assert_eq!(available_under(&root.path().join("elsewhere")), None);
    }
}
