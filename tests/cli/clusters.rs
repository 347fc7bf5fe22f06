//! Other schedulers, shared machines and shared file systems.

use std::time::SystemTime;

use serde_json::json;

use crate::checkpoint::forge;
use crate::checkpoint::unix::{start, wait_for_run};
use crate::{Sandbox, finish, run};

const LONG: &str = "24 --engine backtrack -t 1 --checkpoint c";

#[test]
fn each_scheduler_s_allocation_lowers_the_threads() {
    for variable in ["NCPUS", "LSB_DJOB_NUMPROC", "NSLOTS"] {
        let sandbox = Sandbox::new();
        let mut command = sandbox.command("8 --format json");
        command.env(variable, "1");
        assert_eq!(finish(command, "").json()["threads"], 1, "{variable}");
    }
}

#[test]
fn each_scheduler_s_warning_saves_but_nohup_keeps_its_promise() {
    let signal = |name: &str, id: u32| Sandbox::new().shell(&format!("kill -{name} {id}")).ok();
    for name in ["USR2", "XCPU", "HUP"] {
        let sandbox = Sandbox::new();
        // The tests themselves may be running under `nohup`.
        let mut command = sandbox.command(LONG);
        // SAFETY: `signal` may be called between a fork and an exec.
        unsafe {
            std::os::unix::process::CommandExt::pre_exec(&mut command, || {
                libc::signal(libc::SIGHUP, libc::SIG_DFL);
                Ok(())
            })
        };
        let mut child = command.stderr(std::process::Stdio::null()).spawn().unwrap();
        wait_for_run(&sandbox, "c");
        signal(name, child.id());
        assert_eq!(child.wait().unwrap().code(), Some(85), "{name}");
    }
    let script = format!(
        "nohup $Q {LONG} & until [ -s c ]; do sleep 0.05; done; kill -HUP $!; sleep 0.5; kill -KILL $!; wait $!"
    );
    assert_eq!(Sandbox::new().shell(&script).code, 128 + 9);
}

#[test]
fn a_stop_says_what_is_in_the_file_and_idle_threads_are_no_core_time() {
    let sandbox = Sandbox::new();
    let stopped = sandbox.run("21 -t 64 --time-limit 1s --checkpoint c --format json");
    let said: serde_json::Value = serde_json::from_str(&stopped.out).unwrap();
    let status = sandbox.run("status c --format json").json();
    assert_eq!(said["fraction_done"], status["fraction_done"], "{stopped:?}");
    let text = String::from_utf8(sandbox.read("c")).unwrap();
    let times: Vec<f64> = text
        .lines()
        .last()
        .unwrap()
        .split(' ')
        .skip(1)
        .take(2)
        .map(|time| time.parse().unwrap())
        .collect();
    assert!((status["core_seconds"].as_f64().unwrap() - times[1] / 1000.0).abs() < 1e-6);
    assert!(times[1] <= (times[0] + 1.0) * queens::machine::usable_cpus() as f64);
}

#[test]
fn a_pause_is_no_core_time() {
    let sandbox = Sandbox::new();
    let mut child = start(&sandbox, "21 -t 1 --checkpoint c");
    wait_for_run(&sandbox, "c");
    sandbox.shell(&format!("kill -STOP {0}; sleep 2; kill -CONT {0}; kill {0}", child.id())).ok();
    assert_eq!(child.wait().unwrap().code(), Some(85));
    let core = sandbox.run("status c --format json").json()["core_seconds"].as_f64().unwrap();
    assert!(core > 0.0 && core < 1.5, "{core}");
}

/// A lock that is local to another node looks like this: a file that no lock here shows, and whose
/// last run is recent, elsewhere, and has not ended.
#[test]
fn a_run_on_another_node_is_known_by_its_records() {
    let sandbox = Sandbox::new();
    let mut child = start(&sandbox, LONG);
    wait_for_run(&sandbox, "c");
    child.kill().and_then(|()| child.wait()).unwrap();
    let rewrite = |name: &str, value: &str| {
        let field = |field: &str| {
            if field.starts_with(name) { format!("{name}{value}") } else { field.into() }
        };
        forge(&sandbox, "c", |body| body.split(' ').map(field).collect::<Vec<_>>().join(" "));
    };
    let running = || sandbox.run("status c --format json").json()["running"].take();
    assert_eq!(running(), json!([]));
    rewrite("host=", "elsewhere");
    rewrite("date=", &humantime::format_rfc3339_seconds(SystemTime::now()).to_string());
    assert_eq!(running(), json!([1]));

    let before = sandbox.read("c");
    sandbox.run(&format!("{LONG} --time-limit 300ms")).fails(85, "Waiting up to");
    assert_eq!(sandbox.read("c"), before);
    let script = format!(
        "$Q {LONG} 2>log & until grep -q Waiting log; do sleep 0.05; done; printf 'u 1' >>c; wait $! || {{ cat log >&2; exit 1; }}"
    );
    sandbox.shell(&script).fails(1, "another process is writing");

    sandbox.write("c", before);
    rewrite("date=", "2020-01-01T00:00:00Z");
    assert_eq!(running(), json!([]));
    sandbox.run(&format!("{LONG} --time-limit 50ms")).fails(85, "Stopped");
    rewrite("host=", "elsewhere");
    assert_eq!(running(), json!([]));
}

#[test]
fn no_message_lets_an_escape_code_through() {
    let name = "a\u{1b}[1m\n\u{9b}b";
    for command in [
        "status",
        "merge",
        "audit",
        "compare",
        "count --board",
        "oeis --check",
        "8 --queen",
        "judge",
        "24 --time-limit 10ms --checkpoint",
    ] {
        let run = run(&format!("{command} {name}"));
        assert!(
            run.err.contains("a\\u{1b}[1m\\n") && !run.err.contains(['\u{1b}', '\u{9b}']),
            "{run:?}"
        );
    }
}

#[test]
fn a_thin_sample_is_called_one() {
    let mut random = oorandom::Rand32::new(9);
    let row = |_| {
        (0..32)
            .map(|_| if random.rand_range(0..32) < 7 { '.' } else { 'x' })
            .chain(['\n'])
            .collect::<String>()
    };
    let estimate = |board: String| {
        Sandbox::new()
            .feed("estimate --board - --seconds 0.05 --seed 1 --format json", board)
            .json()
    };
    assert_eq!(estimate((0..32).map(row).collect())["count_sample_is_thin"], true);
    assert_eq!(estimate(run("draw 14").ok())["count_sample_is_thin"], false);
}

#[test]
fn the_program_prints_its_slurm_script() {
    assert_eq!(run("slurm-script").ok(), include_str!("../../scripts/slurm.sh"));
}
