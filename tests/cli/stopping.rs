//! Stops, pauses and failed writes lose nothing, and what is said of them is true.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::FromRawFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant, SystemTime};

use serde_json::Value;

use crate::{Sandbox, run};

const SCALE: &str = "scale 8 --threads 1 --runs 1";

fn signal(child: &Child, signal: i32) {
    // SAFETY: this only sends a signal, to a child that has not been waited for.
    assert_eq!(unsafe { libc::kill(child.id() as i32, signal) }, 0);
}

#[test]
fn an_output_file_is_replaced_whole_and_only_if_it_is_one_of_its_kind() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("{SCALE} --save one.json")).ok();
    let report = String::from_utf8(sandbox.read("one.json")).unwrap();
    for other in [report.repeat(2), format!("[{report}]"), format!("{{\"laptop\": {report}}}")] {
        sandbox.write("other.json", &other);
        sandbox.run(&format!("{SCALE} --save other.json")).fails(2, "left as it is");
        assert_eq!(sandbox.read("other.json"), other.as_bytes());
    }
    let full = sandbox.shell(&format!("ulimit -f 1; $Q {SCALE} --save one.json"));
    assert!(full.code == 1 && sandbox.read("one.json") == report.as_bytes(), "{full:?}");
    for command in
        [format!("{SCALE} --save -"), format!("{SCALE} --plot -"), "8 --checkpoint -".into()]
    {
        sandbox.run(&command).fails(2, "cannot be stdout");
    }
    assert_eq!(std::fs::read_dir(sandbox.path()).unwrap().count(), 2);

    sandbox
        .shell(&format!("ln -s one.json link.json; $Q {SCALE} --save link.json --label new"))
        .ok();
    assert!(String::from_utf8(sandbox.read("one.json")).unwrap().contains("\"new\""));
}

#[test]
fn a_stopped_benchmark_shows_and_saves_what_it_has() {
    let sandbox = Sandbox::new();
    for seconds in [1, 4, 16] {
        let scale = "scale 8 --threads 1,2 --runs 60000 --save part.json";
        let child =
            sandbox.command(scale).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(Duration::from_secs(seconds));
        signal(&child, libc::SIGINT);
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        // A busy machine may have timed nothing yet.
        if !output.stdout.is_empty() {
            assert!(String::from_utf8(output.stdout).unwrap().contains("report is incomplete"));
            break;
        }
    }
    assert_eq!(
        serde_json::from_slice::<Value>(&sandbox.read("part.json")).unwrap()["incomplete"],
        true
    );
    assert!(sandbox.run("compare part.json").err.contains("part.json is incomplete"));
}

#[test]
fn a_stale_marker_delays_no_stop_and_holds_no_shard_up() {
    let sandbox = Sandbox::new();
    let marker = sandbox.path().join(".queens-starting");
    sandbox.write(".queens-starting", "");
    for command in ["12 --shard 1/2 --checkpoint c", "oeis --to 9 --checkpoint ."] {
        let stopped = sandbox.run(&format!("{command} --time-limit 200ms"));
        stopped.fails(85, "Stopped before anything was counted");
    }
    // As a directory, it cannot be removed.
    std::fs::remove_file(&marker).and_then(|()| std::fs::create_dir(&marker)).unwrap();
    File::open(&marker)
        .unwrap()
        .set_modified(SystemTime::now() - Duration::from_secs(600))
        .unwrap();
    sandbox.run("12 --shard 1/2 --checkpoint c --time-limit 15s").ok();
}

#[test]
fn a_run_that_finished_no_unit_does_not_say_that_it_saved() {
    let stopped = run("30 --checkpoint c --time-limit 100ms");
    assert!(
        !stopped.err.contains("saved") && stopped.err.contains("A unit takes about"),
        "{stopped:?}"
    );
    stopped.fails(85, "nothing was kept");
}

#[test]
fn status_takes_no_pace_from_units_whose_time_was_torn_off() {
    let sandbox = Sandbox::new();
    sandbox.run("13 --engine backtrack --shard 1/2 --checkpoint c").ok();
    let text = String::from_utf8(sandbox.read("c")).unwrap();
    assert!(sandbox.run("status c --format json").json()["core_seconds_left"].is_f64());
    sandbox.write("c", &text[..text.find("\nt ").unwrap() + 3]);
    let status = sandbox.run("status c --format json").json();
    assert!(status["core_seconds_left"].is_null() && status["fraction_done"].as_f64() > Some(0.0));
}

#[test]
fn a_missing_flag_is_named_with_the_one_that_needs_it() {
    run("8 -t 2 --shard 1/2").fails(2, "--shard also needs --checkpoint");
    run("oeis --to 5 --time-limit=1s").fails(2, "--time-limit also needs --checkpoint");
    run("check --unique").fails(2, "--unique also needs --all");
    run("count --unique").fails(2, "this also needs <N>");
}

#[cfg(target_os = "linux")]
#[test]
fn the_advice_under_a_limit_on_the_address_space_is_enough() {
    let sandbox = Sandbox::new();
    let count = |kibibytes: u64| sandbox.shell(&format!("ulimit -v {kibibytes}; $Q 17 -t 48"));
    let refusal = count(60_000).err;
    let advice = refusal.split("at least ").nth(1).and_then(|rest| rest.split('M').next());
    assert_eq!(count(60_000 + 1024 * advice.unwrap().parse::<u64>().unwrap()).ok(), "95815104\n");
}

/// `solve --steps` on a terminal of its own, with its board in a pipe, and that terminal's far end.
fn steps_on_a_terminal(sandbox: &Sandbox, hang_up: libc::sighandler_t) -> (Child, File) {
    let (mut far, mut near) = (0, 0);
    let (name, modes, size) = (std::ptr::null_mut(), std::ptr::null_mut(), std::ptr::null_mut());
    // SAFETY: the call opens both descriptors, which nothing else then owns.
    let (mut far, near) = unsafe {
        assert_eq!(libc::openpty(&mut far, &mut near, name, modes, size), 0);
        [far, near]
            .into_iter()
            .for_each(|end| _ = libc::fcntl(end, libc::F_SETFD, libc::FD_CLOEXEC));
        (File::from_raw_fd(far), File::from_raw_fd(near))
    };
    let mut command = sandbox.command("solve --board - --steps --delay 30s");
    command.env("TERM", "xterm").stdin(Stdio::piped()).stdout(near).stderr(Stdio::null());
    // SAFETY: these calls may be made between a fork and an exec.
    unsafe {
        command.pre_exec(move || {
            libc::setsid();
            libc::ioctl(1, libc::TIOCSCTTY as _, 0);
            libc::signal(libc::SIGHUP, hang_up);
            Ok(())
        })
    };
    let mut child = command.spawn().unwrap();
    drop(command);
    child.stdin.take().unwrap().write_all("......\n".repeat(6).as_bytes()).unwrap();
    read_until(&mut far, "q quits");
    (child, far)
}

fn read_until(terminal: &mut File, wanted: &str) {
    let mut shown = Vec::new();
    while !String::from_utf8_lossy(&shown).contains(wanted) {
        let mut byte = [0];
        terminal.read_exact(&mut byte).unwrap();
        shown.extend(byte);
    }
}

fn ends_soon(mut child: Child) -> bool {
    let start = Instant::now();
    while child.try_wait().unwrap().is_none() && start.elapsed() < Duration::from_secs(15) {
        std::thread::sleep(Duration::from_millis(10));
    }
    let has_ended = child.try_wait().unwrap().is_some();
    _ = child.kill().and_then(|()| child.wait());
    has_ended
}

#[test]
fn the_animation_takes_keys_beside_a_piped_board_and_ends_with_its_terminal() {
    for hang_up in [libc::SIG_DFL, libc::SIG_IGN] {
        let (child, mut terminal) = steps_on_a_terminal(&Sandbox::new(), hang_up);
        terminal.write_all(b"\x1b[C").unwrap();
        read_until(&mut terminal, "place a queen on 1,1");
        drop(terminal);
        assert!(ends_soon(child));
    }
}
