//! Everything that differs between operating systems, for the library and the command line alike.
//!
//! Linux has it all. Elsewhere there are no cgroups, no topology and no pinning, and the functions
//! that read `/proc` and `/sys` simply find nothing.

mod memory;
mod pages;
mod topology;

use std::io;
use std::path::Path;

pub(crate) use memory::available_memory;
pub(crate) use pages::Pages;
pub use topology::{Machine, pinning_order};

/// The CPUs that affinity and cgroup quotas allow.
pub fn usable_cpus() -> usize {
    num_cpus::get()
}

/// [`usable_cpus`], lowered by the variables with which schedulers and users limit threads.
pub fn default_threads() -> usize {
    let limit = |name| std::env::var(name).ok()?.split(',').next()?.trim().parse::<usize>().ok();
    let limits = ["SLURM_CPUS_PER_TASK", "RAYON_NUM_THREADS", "OMP_NUM_THREADS"]
        .into_iter()
        .filter_map(limit);
    limits.filter(|&limit| limit > 0).fold(usable_cpus(), usize::min)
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

/// Settings of the whole process, for a program's `main` alone.
///
/// glibc otherwise keeps freed blocks of up to 32 MiB in each thread's own heap, where they would
/// count against the memory cap once for each thread. And a file that reaches its size limit should
/// be an error to report, not a signal.
pub fn prepare_process() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: this only sets a threshold of the allocator.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 128 << 10);
    }
    #[cfg(unix)]
    // SAFETY: ignoring a signal installs no handler.
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
}

/// Whether a failure to lock means that the file system has no locks.
pub(crate) fn lacks_locks(error: &io::Error) -> bool {
    #[cfg(unix)]
    if matches!(error.raw_os_error(), Some(libc::ENOLCK | libc::ENOSYS | libc::EOPNOTSUPP)) {
        return true;
    }
    error.kind() == io::ErrorKind::Unsupported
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
