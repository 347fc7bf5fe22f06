//! Linux, which tells about itself in `/proc` and `/sys`. Tests put a directory in the place of `/`.

mod machine;
mod memory;
mod topology;

use std::path::Path;

pub use machine::{cpu_model, machine};
pub use memory::address_space_left;
pub(super) use memory::free_memory;
pub use topology::pinning_order;

/// The CPUs that affinity and cgroup quotas allow.
pub fn allowed_cpus() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The CPUs of the whole machine.
pub fn all_cpus() -> usize {
    topology::cpus_in(Path::new("/"), "sys/devices/system/cpu/online")
        .map_or_else(allowed_cpus, |cpus| cpus.len())
}

/// The kernel spreads threads by itself.
pub fn spread_this_thread(_worker: usize) {}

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
