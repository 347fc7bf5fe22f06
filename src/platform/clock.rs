//! CPU time. Unlike wall time, it stands still while a process is stopped or waits for a core.

use std::time::{Duration, Instant};

/// Windows adds to CPU times only at each tick of its timer.
const TICK: Duration = Duration::from_micros(15_625);

#[derive(Clone, Copy)]
enum Owner {
    Process,
    Thread,
}

/// Measures the CPU time that is used from its start on.
#[derive(Clone, Copy)]
pub(crate) struct CpuTimer {
    owner: Owner,
    start: Duration,
    wall: Instant,
}

impl CpuTimer {
    /// For all the threads of the process.
    pub fn of_process() -> CpuTimer {
        CpuTimer { owner: Owner::Process, start: used(Owner::Process), wall: Instant::now() }
    }

    /// For the calling thread, which must also be the one to read it.
    pub fn of_thread() -> CpuTimer {
        CpuTimer { owner: Owner::Thread, start: used(Owner::Thread), wall: Instant::now() }
    }

    pub fn elapsed(&self) -> Duration {
        let used = used(self.owner).saturating_sub(self.start);
        match self.owner {
            Owner::Thread if cfg!(windows) => between_ticks(used, self.wall.elapsed()),
            _ => used,
        }
    }

    pub fn seconds(&self) -> f64 {
        self.elapsed().as_secs_f64()
    }
}

/// One thread's CPU time is its wall time, unless the ticks show that it has also waited.
fn between_ticks(ticked: Duration, wall: Duration) -> Duration {
    if wall <= ticked + TICK { wall } else { ticked.max(TICK / 2) }
}

#[cfg(unix)]
fn used(owner: Owner) -> Duration {
    use rustix::time::{ClockId, clock_gettime};
    let clock = match owner {
        Owner::Process => ClockId::ProcessCPUTime,
        Owner::Thread => ClockId::ThreadCPUTime,
    };
    Duration::try_from(clock_gettime(clock)).unwrap_or_default()
}

#[cfg(windows)]
fn used(owner: Owner) -> Duration {
    use windows_sys::Win32::Foundation::FILETIME;
    use windows_sys::Win32::System::Threading::{
        GetCurrentProcess, GetCurrentThread, GetProcessTimes, GetThreadTimes,
    };
    let mut times = [FILETIME::default(); 4];
    let [created, exited, kernel, user] = &mut times;
    // SAFETY: the handles stand for this process and thread, and the others point to room for results.
    unsafe {
        match owner {
            Owner::Process => GetProcessTimes(GetCurrentProcess(), created, exited, kernel, user),
            Owner::Thread => GetThreadTimes(GetCurrentThread(), created, exited, kernel, user),
        }
    };
    let steps =
        |time: &FILETIME| u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime);
    Duration::from_nanos(100 * (steps(kernel) + steps(user)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_sample_is_timed_finely_and_a_pause_is_left_out() {
        let millis = Duration::from_millis;
        assert_eq!(
            [Duration::ZERO, TICK].map(|ticked| between_ticks(ticked, millis(1))),
            [millis(1); 2]
        );
        assert_eq!(between_ticks(2 * TICK, millis(5000)), 2 * TICK);
    }
}
