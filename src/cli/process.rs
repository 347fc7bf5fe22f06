//! What the operating system tells the running command: signals, and the end of a pipe.

use std::io;

/// From now on SIGINT, SIGTERM and SIGUSR1 cancel `token`, however often they come.
pub fn cancel_on_signals(token: &queens::CancelToken) -> io::Result<()> {
    #[cfg(unix)]
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGUSR1] {
        signal_hook::flag::register(signal, queens::internal::cancel_flag(token))?;
    }
    _ = token;
    Ok(())
}

/// Calls `then` on a thread of its own if stdout is a pipe, once its reader has gone. Otherwise
/// that would show only at the next write, which may be hours away.
pub fn when_stdout_closes(then: fn()) {
    #[cfg(target_os = "linux")]
    if std::fs::metadata("/proc/self/fd/1")
        .is_ok_and(|stdout| std::os::unix::fs::FileTypeExt::is_fifo(&stdout.file_type()))
    {
        _ = std::thread::Builder::new().spawn(move || {
            let mut stdout = libc::pollfd { fd: libc::STDOUT_FILENO, events: 0, revents: 0 };
            // SAFETY: the list is one entry long.
            if unsafe { libc::poll(&mut stdout, 1, -1) } == 1 {
                then();
            }
        });
    }
    _ = then;
}
