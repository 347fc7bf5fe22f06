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

/// A token that SIGINT, SIGTERM and SIGUSR1 cancel from now on, however often they come.
pub fn cancel_on_signals() -> io::Result<CancelToken> {
    let flag = std::sync::Arc::default();
    for signal in [
        signal::SIGINT,
        signal::SIGTERM,
        #[cfg(unix)]
        signal::SIGUSR1,
    ] {
        signal_hook::flag::register(signal, std::sync::Arc::clone(&flag))?;
    }
    Ok(CancelToken::from(flag))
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
