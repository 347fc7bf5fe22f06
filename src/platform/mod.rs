//! Everything that differs between operating systems.
//!
//! Linux has it all. Elsewhere there are no cgroups, no topology and no pinning, and the functions
//! that read `/proc` and `/sys` simply find nothing.

mod machine;
mod memory;
mod pages;
mod topology;

use std::path::Path;

pub use machine::Machine;
pub(crate) use machine::cpu_model;
pub(crate) use memory::address_space_left;
pub use memory::available_memory;
pub(crate) use pages::Pages;
pub use topology::pinning_order;

/// A number above zero in the environment. Of a list, as OpenMP allows, it is the first.
fn variable(name: &str) -> Option<usize> {
    std::env::var(name).ok()?.split(',').next()?.trim().parse().ok().filter(|&number| number > 0)
}

/// The CPUs that affinity and cgroup quotas allow.
fn allowed_cpus() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Slurm's allocation, which not every site enforces.
const ALLOCATION: &str = "SLURM_CPUS_ON_NODE";

/// The CPUs that affinity, cgroup quotas and a Slurm allocation allow.
pub fn usable_cpus() -> usize {
    variable(ALLOCATION).into_iter().fold(allowed_cpus(), usize::min)
}

/// [`usable_cpus`], lowered by the variables with which schedulers and users limit threads; and the
/// variable that had the last word, if one did.
pub fn default_threads() -> (usize, Option<&'static str>) {
    let names = [ALLOCATION, "SLURM_CPUS_PER_TASK", "RAYON_NUM_THREADS", "OMP_NUM_THREADS"];
    let limits = names.into_iter().filter_map(|name| Some((variable(name)?, Some(name))));
    limits
        .fold((allowed_cpus(), None), |least, limit| if limit.0 < least.0 { limit } else { least })
}

/// Keeps the calling thread on one CPU. Tells whether that worked.
pub fn pin_this_thread(cpu: usize) -> bool {
    #[cfg(target_os = "linux")]
    {
        let bits = libc::c_ulong::BITS as usize;
        let mut mask: Vec<libc::c_ulong> = vec![0; cpu / bits + 1];
        mask[cpu / bits] = 1 << (cpu % bits);
        // SAFETY: the mask is as long as the size that is passed with it.
        unsafe { libc::sched_setaffinity(0, size_of_val(&mask[..]), mask.as_ptr().cast()) == 0 }
    }
    #[cfg(not(target_os = "linux"))]
    {
        _ = cpu;
        false
    }
}

/// Makes a new file's name survive a power cut, where directories can be synced.
pub(crate) fn sync_parent(path: &Path) {
    let parent =
        path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    _ = std::fs::File::open(parent).and_then(|directory| directory.sync_all());
}

/// Sets the allocator up to keep to a memory cap. It affects the whole process, so it is for a
/// program's `main` alone.
///
/// glibc otherwise keeps freed blocks of up to 32 MiB in each thread's own heap, where they would
/// count against the cap once for each thread. Each such heap also takes 64 MiB of address space.
pub fn prepare_process() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: this only sets thresholds of the allocator.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, pages::LEAST_MAPPED as libc::c_int);
        if address_space_left().is_some() {
            libc::mallopt(libc::M_ARENA_MAX, 1);
        }
    }
}

/// Reads a small file of `/proc` or `/sys`, given by its path below `root`.
fn read(root: &Path, path: &str) -> Option<String> {
    Some(std::fs::read_to_string(root.join(path)).ok()?.trim().to_owned())
}

/// The value on a `name: value` line.
fn field<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    text.lines()
        .filter_map(|line| line.split_once(':'))
        .find(|(key, _)| key.trim() == name)
        .map(|(_, value)| value.trim())
}

/// A directory that holds these files, in the place of `/`.
#[cfg(test)]
fn recorded<P: AsRef<Path>, T: AsRef<[u8]>>(
    files: impl IntoIterator<Item = (P, T)>,
) -> tempfile::TempDir {
    let root = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = root.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    root
}
