//! Everything that differs between operating systems and schedulers.
//!
//! Each system has a module with the same few functions. Any other Unix takes that of Linux, whose
//! files it simply lacks.

mod clock;
mod cpu_id;
mod files;
#[cfg(not(any(windows, target_os = "macos")))]
mod linux;
mod machine;
#[cfg(target_os = "macos")]
mod macos;
mod pages;
mod scheduler;
#[cfg(windows)]
mod windows;

pub(crate) use clock::CpuTimer;
pub(crate) use cpu_id::cpu_id;
pub use files::sync;
pub(crate) use files::{cannot_append, is_removed, parent_of, sync_parent};
#[cfg(not(any(windows, target_os = "macos")))]
use linux as system;
pub use machine::{CoreKind, Machine};
#[cfg(target_os = "macos")]
use macos as system;
pub(crate) use pages::Pages;
pub(crate) use system::{address_space_left, cpu_model, spread_this_thread};
pub use system::{pin_this_thread, pinning_order};
#[cfg(windows)]
use windows as system;

/// Memory that is free, and the CPUs whose work has to share it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct MemoryPool {
    pub bytes: u64,
    pub cpus: usize,
}

/// The memory that a system has free.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Free {
    bytes: u64,
    /// Whether a limit on this process's group is what sets it, rather than the whole machine.
    is_of_group: bool,
}

/// What the machine and this process's cgroups have free, and no more than Slurm has allotted.
pub(crate) fn memory_pool() -> Option<MemoryPool> {
    let free = system::free_memory();
    let allotted = scheduler::allotted_memory();
    let bytes = free.map(|free| free.bytes).into_iter().chain(allotted).min()?;
    let cpus = if allotted.is_some() || free.is_some_and(|free| free.is_of_group) {
        scheduler::allotted_cpus().map_or_else(system::allowed_cpus, |(cpus, _)| cpus)
    } else {
        system::all_cpus()
    };
    Some(MemoryPool { bytes, cpus })
}

/// The bytes of the memory pool, if the system tells them.
pub fn available_memory() -> Option<u64> {
    memory_pool().map(|pool| pool.bytes)
}

/// The CPUs that affinity, cgroup quotas and a scheduler's allocation allow.
pub fn usable_cpus() -> usize {
    let allowed = system::allowed_cpus();
    scheduler::allotted_cpus().map_or(allowed, |(cpus, _)| cpus.min(allowed))
}

/// [`usable_cpus`], lowered by the variables with which schedulers and users limit threads; and the
/// variable that had the last word, if one did.
pub(crate) fn default_threads() -> (usize, Option<&'static str>) {
    let mut least = (system::allowed_cpus(), None);
    for (threads, name) in scheduler::allotted_cpus().into_iter().chain(scheduler::thread_limits())
    {
        if threads < least.0 {
            least = (threads, Some(name));
        }
    }
    least
}

pub(crate) fn host_name() -> String {
    gethostname::gethostname().to_string_lossy().into_owned()
}

/// Whether another process with this number exists. Windows is never asked: its locks always hold.
pub(crate) fn is_another_process(id: u32) -> bool {
    #[cfg(unix)]
    if let Some(process) = i32::try_from(id).ok().and_then(rustix::process::Pid::from_raw) {
        let exists = rustix::process::test_kill_process(process) != Err(rustix::io::Errno::SRCH);
        return exists && id != std::process::id();
    }
    _ = id;
    false
}

/// Sets the allocator up to keep to a memory cap, and on Windows asks for full speed even in the
/// background. It affects the whole process, so it is for a program's `main` alone.
///
/// glibc otherwise keeps freed blocks of up to 32 MiB in each thread's own heap, where they would
/// count against the cap once for each thread. Each such heap also takes 64 MiB of address space.
pub fn prepare_process() {
    #[cfg(windows)]
    system::refuse_throttling();
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: this only sets thresholds of the allocator.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, pages::LEAST_MAPPED as libc::c_int);
        if address_space_left().is_some() {
            libc::mallopt(libc::M_ARENA_MAX, 1);
        }
    }
}
