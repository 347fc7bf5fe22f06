//! How much memory the process may use.

use std::path::Path;

use super::{field, read};

/// The least of the machine's available memory and the limits of this process's cgroups.
pub(crate) fn available_memory() -> Option<u64> {
    available_under(Path::new("/"))
}

fn available_under(root: &Path) -> Option<u64> {
    let machine = read(root, "proc/meminfo").and_then(|text| {
        field(&text, "MemAvailable")?
            .trim_end_matches(" kB")
            .parse::<u64>()
            .ok()
            .map(|kib| kib << 10)
    });
    let mut limits = Vec::from_iter(machine);
    for line in read(root, "proc/self/cgroup").unwrap_or_default().lines() {
        let [_, controllers, group] = line.splitn(3, ':').collect::<Vec<_>>()[..] else { continue };
        let (mount, files): (_, &[_]) = match controllers {
            "" => ("sys/fs/cgroup", &["memory.max", "memory.high"]),
            _ if controllers.split(',').any(|name| name == "memory") => {
                ("sys/fs/cgroup/memory", &["memory.limit_in_bytes"])
            }
            _ => continue,
        };
        // Any ancestor may hold the limit. In a container only the top one may be mounted.
        for group in Path::new(group.trim_start_matches('/')).ancestors() {
            let directory = root.join(mount).join(group);
            limits.extend(
                files.iter().filter_map(|file| read(&directory, file)?.parse::<u64>().ok()),
            );
        }
    }
    limits.into_iter().min()
}

#[cfg(test)]
mod tests {
    use super::super::recorded;
    use super::*;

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
