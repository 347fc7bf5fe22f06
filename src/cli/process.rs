//! The running command and the operating system: signals, and the end of a pipe.

use std::io;

use queens::CancelToken;
use signal_hook::consts::signal;

/// A file that reaches its size limit should be an error to report, not a signal.
pub fn survive_full_files() {
    #[cfg(unix)]
    let _ = signal_hook::flag::register(
        signal::SIGXFSZ,
        std::sync::Arc::<std::sync::atomic::AtomicBool>::default(),
    );
}

/// From now on SIGINT, SIGTERM and SIGUSR1 cancel `token`, however often they come.
pub fn cancel_on_signals(token: &CancelToken) -> io::Result<()> {
    let signals = [
        signal::SIGINT,
        signal::SIGTERM,
        #[cfg(unix)]
        signal::SIGUSR1,
    ];
    signals.into_iter().try_for_each(|signal| {
        signal_hook::flag::register(signal, queens::internal::cancel_flag(token)).map(drop)
    })
}

/// Calls `then` on a thread of its own if stdout is a pipe, once its reader has gone. Otherwise
/// that would show only at the next write, which may be hours away.
pub fn when_stdout_closes(then: fn()) {
    #[cfg(target_os = "linux")]
    if std::fs::metadata("/proc/self/fd/1")
        .is_ok_and(|stdout| std::os::unix::fs::FileTypeExt::is_fifo(&stdout.file_type()))
    {
        use rustix::event::{PollFd, PollFlags, poll};
        _ = std::thread::Builder::new().spawn(move || {
            if poll(&mut [PollFd::new(&io::stdout(), PollFlags::empty())], None) == Ok(1) {
                then();
            }
        });
    }
    _ = then;
}
