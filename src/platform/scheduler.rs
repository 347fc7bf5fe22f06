//! What a batch scheduler has allotted to this job, on this host. Not every site enforces that.
//!
//! | scheduler | variable | its meaning |
//! |---|---|---|
//! | Slurm | `SLURM_CPUS_ON_NODE` | The job's CPUs on this node. |
//! | PBS | `NCPUS` | The threads for this chunk: its `ompthreads`, or else its `ncpus`. |
//! | Torque | `PBS_NUM_PPN` | The processors on each node. |
//! | LSF | `LSB_DJOB_NUMPROC` | The slots on all hosts. `LSB_MCPU_HOSTS` has each host and its own. |
//! | Grid Engine | `NSLOTS` | The slots on all hosts. The file `PE_HOSTFILE` has a line for each. |

/// Looks up a variable of the environment.
type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

fn real(name: &str) -> Option<String> {
    std::env::var(name).ok()
}

/// A number above zero. Of a list, as OpenMP allows, it is the first.
fn number(environment: Environment, name: &str) -> Option<usize> {
    environment(name)?.split(',').next()?.trim().parse().ok().filter(|&number| number > 0)
}

/// The CPUs that the job has on this host, and the variable that says so.
pub fn allotted_cpus() -> Option<(usize, &'static str)> {
    cpus_in(&real, &super::host_name)
}

fn cpus_in(environment: Environment, host: &dyn Fn() -> String) -> Option<(usize, &'static str)> {
    let here = |name| {
        let all = number(environment, name)?;
        let on_this_host = match name {
            "LSB_DJOB_NUMPROC" => environment("LSB_MCPU_HOSTS").and_then(|list| {
                let words: Vec<&str> = list.split_whitespace().collect();
                slots_of(&host(), words.chunks(2))
            }),
            "NSLOTS" => environment("PE_HOSTFILE").and_then(|path| {
                let text = std::fs::read_to_string(path).ok()?;
                let lines: Vec<Vec<&str>> =
                    text.lines().map(|line| line.split_whitespace().collect()).collect();
                slots_of(&host(), lines.iter().map(Vec::as_slice))
            }),
            _ => None,
        };
        Some((on_this_host.map_or(all, |slots| slots.min(all)), name))
    };
    let names = ["SLURM_CPUS_ON_NODE", "NCPUS", "PBS_NUM_PPN", "LSB_DJOB_NUMPROC", "NSLOTS"];
    // PBS Pro and Torque are never both there, but some sites set Torque's variable to 1 regardless.
    let names = names
        .into_iter()
        .filter(|&name| name != "PBS_NUM_PPN" || number(environment, "NCPUS").is_none());
    names.filter_map(here).min_by_key(|&(cpus, _)| cpus)
}

/// A host's slots, from entries that start with a name and a number. It may have several, and its
/// name may lack the domain. If none has its name, it is taken for the first, where job scripts run.
fn slots_of<'a>(host: &str, entries: impl Iterator<Item = &'a [&'a str]>) -> Option<usize> {
    let short = |name: &str| name.split('.').next().unwrap_or(name).to_ascii_lowercase();
    let hosts: Vec<(String, usize)> = entries
        .filter_map(|entry| Some((short(entry.first()?), entry.get(1)?.parse().ok()?)))
        .collect();
    let (own, _) = hosts.iter().find(|(name, _)| *name == short(host)).or(hosts.first())?;
    let slots = hosts
        .iter()
        .filter(|(name, _)| name == own)
        .fold(0usize, |sum, (_, slots)| sum.saturating_add(*slots));
    (slots > 0).then_some(slots)
}

/// The other variables that limit a process's threads, and their values.
pub fn thread_limits() -> impl Iterator<Item = (usize, &'static str)> {
    let names = ["SLURM_CPUS_PER_TASK", "RAYON_NUM_THREADS", "OMP_NUM_THREADS"];
    names.into_iter().filter_map(|name| Some((number(&real, name)?, name)))
}

/// Slurm's `--mem` or `--mem-per-cpu`, in bytes.
pub fn allotted_memory() -> Option<u64> {
    memory_in(&real)
}

fn memory_in(environment: Environment) -> Option<u64> {
    let variable = |name| number(environment, name);
    let by_cpu = || variable("SLURM_MEM_PER_CPU")?.checked_mul(variable("SLURM_CPUS_ON_NODE")?);
    Some((variable("SLURM_MEM_PER_NODE").or_else(by_cpu)? as u64).saturating_mul(1 << 20))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with<'a>(set: &'a [(&str, &str)]) -> impl Fn(&str) -> Option<String> + 'a {
        |name| Some(set.iter().find(|pair| pair.0 == name)?.1.to_owned())
    }

    #[test]
    fn slurm_allots_by_node_or_by_cpu() {
        let allotted = |set: &[(&str, &str)]| memory_in(&with(set));
        assert_eq!(
            allotted(&[("SLURM_MEM_PER_NODE", "100"), ("SLURM_CPUS_ON_NODE", "4")]),
            Some(100 << 20)
        );
        assert_eq!(
            allotted(&[("SLURM_MEM_PER_CPU", "100"), ("SLURM_CPUS_ON_NODE", "4")]),
            Some(400 << 20)
        );
        assert_eq!(allotted(&[("SLURM_CPUS_ON_NODE", "4")]), None);
    }

    #[test]
    fn a_job_that_spans_hosts_takes_only_the_slots_of_this_one() {
        let cpus = |set: &[(&str, &str)], host: &str| {
            cpus_in(&with(set), &|| host.into()).map(|found| found.0)
        };
        assert_eq!(cpus(&[("NCPUS", "6"), ("PBS_NUM_PPN", "1")], "a"), Some(6));
        assert_eq!(cpus(&[("NSLOTS", "0"), ("NCPUS", "many")], "a"), None);

        let lsf = [("LSB_DJOB_NUMPROC", "12"), ("LSB_MCPU_HOSTS", "a 8 b.site 4 ")];
        assert_eq!(
            ["a.site", "B", "alias"].map(|host| cpus(&lsf, host)),
            [Some(8), Some(4), Some(8)]
        );
        assert_eq!(cpus(&lsf[..1], "a"), Some(12));

        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(
            &file,
            "a.site 2 all.q@a UNDEFINED\nb 5 all.q@b UNDEFINED\na.site 3 long.q@a 0,1\n",
        )
        .unwrap();
        assert_eq!(
            cpus(&[("NSLOTS", "10"), ("PE_HOSTFILE", file.path().to_str().unwrap())], "a"),
            Some(5)
        );
    }
}
