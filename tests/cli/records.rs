//! What makes a result believable: `status`, provenance, `merge`'s checks and `audit`.

use serde_json::json;

use crate::Sandbox;
use crate::checkpoint::{add_to_unit, as_format_1, forge};
use crate::shards::sharded;

pub fn on_host(sandbox: &Sandbox, name: &str, host: &str) {
    let field = |field: &str| {
        if field.starts_with("host=") { format!("host={host}") } else { field.into() }
    };
    forge(sandbox, name, |body| body.split(' ').map(field).collect::<Vec<_>>().join(" "));
}

#[test]
#[cfg(unix)]
fn status_tells_done_running_stopped_and_missing_shards_apart() {
    use crate::checkpoint::unix::{start, wait_for_run};
    let (sandbox, count) = (Sandbox::new(), "24 --engine backtrack -t 1 --checkpoint");
    // With this many shards, the first has no unit.
    sandbox.run(&format!("{count} a --shard 1/1000000")).ok();
    let status = sandbox.run("status a").ok();
    assert!(status.len() < 600 && status.contains(" …") && status.contains("0.0%"), "{status}");
    assert!(sandbox.run("merge a").err.len() < 200);

    sandbox.run(&format!("{count} s1 --shard 1/4 --prepare")).ok();
    let mut child = start(&sandbox, &format!("{count} s3 --shard 3/4"));
    wait_for_run(&sandbox, "s3");
    let json = sandbox.run("status s1 s3 --format json").json();
    child.kill().and_then(|()| child.wait()).unwrap();
    let fields = ["n", "complete", "shards", "stopped", "running", "missing", "threads"]
        .map(|field| &json[field]);
    assert_eq!(json!(fields), json!([24, false, 4, [1], [3], [2, 4], 1]));
    assert_eq!(sandbox.run("status s1 s3 --format json").json()["stopped"], json!([1, 3]));
}

#[test]
fn status_projects_the_time_left_from_the_core_time_so_far() {
    let sandbox = sharded("13 --engine backtrack -t 3", 2);
    // Its three threads had three cores.
    let cores =
        |field: &str| if field.starts_with("cores=") { "cores=3".into() } else { field.to_owned() };
    forge(&sandbox, "s1", |body| {
        if body.starts_with("t ") {
            "t 100000".into()
        } else {
            body.split(' ').map(cores).collect::<Vec<_>>().join(" ")
        }
    });
    let json = sandbox.run("status s1 --format json").json();
    assert!(json["core_seconds"] == 300.0 && json["done"] == json!([1]), "{json}");
    assert!((290.0..310.0).contains(&json["core_seconds_left"].as_f64().unwrap()), "{json}");
    assert_eq!(sandbox.run("status s1 s2 --format json").json()["complete"], true);
}

#[test]
fn status_takes_its_pace_from_the_kind_of_machine_that_a_count_has_moved_to() {
    let sandbox = sharded("14 --engine backtrack -t 1", 3);
    let ran = |name: &str, cpu: &str, year: u32, seconds: u32| {
        let field = |field: &str| match field.split_once('=') {
            Some(("cpu", _)) => format!("cpu={cpu}"),
            Some(("date", _)) => format!("date={year}-01-01T00:00:00Z"),
            _ => field.to_owned(),
        };
        forge(&sandbox, name, |body| match body.starts_with("t ") {
            true => format!("t {seconds}000"),
            false => body.split(' ').map(field).collect::<Vec<_>>().join(" "),
        });
    };
    let left =
        || sandbox.run("status s1 s2 --format json").json()["core_seconds_left"].as_f64().unwrap();
    ran("s1", "quick", 2020, 100);
    for (cpu, year, expected) in
        [("slow", 2021, 900.0), ("slow", 2019, 100.0), ("quick", 2021, 500.0)]
    {
        ran("s2", cpu, year, 900);
        assert!((0.85..1.15).contains(&(left() / expected)), "{cpu} in {year}: {}", left());
    }
}

#[test]
fn the_digest_is_the_same_for_any_sharding_and_only_a_second_run_counts_twice() {
    let (sandbox, count) = (sharded("14 --partition 2", 3), "14 --partition 2");
    sandbox.run(&format!("{count} --checkpoint whole")).ok();
    sandbox.run(&format!("{count} --shard 1/2 --checkpoint half")).ok();
    sandbox.write("copy", sandbox.read("whole"));
    let merged = |files| sandbox.run(&format!("merge {files} --format json")).json();
    let [once, copied, partly, twice] =
        ["whole", "whole copy", "s1 half s2 s3", "s1 s2 s3 whole"].map(merged);
    assert_eq!(
        [&once, &copied, &twice].map(|json| json["counted_twice"].as_f64()),
        [0.0, 0.0, 1.0].map(Some)
    );
    assert!((0.2..0.8).contains(&partly["counted_twice"].as_f64().unwrap()), "{partly}");
    assert!(
        [&copied, &partly, &twice]
            .iter()
            .all(|json| json["digest"] == once["digest"] && json["count"] == "365596")
    );
    assert_eq!(
        (&once["core_seconds"], twice["runs"].as_array().unwrap().len()),
        (&copied["core_seconds"], 4)
    );
    #[cfg(target_os = "linux")]
    {
        let line = include_str!("../../docs/publishing.md")
            .lines()
            .find(|line| line.ends_with("sha256sum"))
            .unwrap();
        let digest = sandbox.shell(&line.replace("q30/*.ckpt", "s1 s2 s3 half")).ok();
        assert_eq!(once["digest"], digest[..64]);
    }

    as_format_1(&sandbox, "whole");
    sandbox.write("copy", sandbox.read("whole"));
    assert_eq!(merged("whole copy")["counted_twice"], 0.0);
}

#[test]
fn a_disagreement_names_the_unit_and_both_hosts() {
    let sandbox = sharded("10", 1);
    sandbox.run("10 --checkpoint again").ok();
    on_host(&sandbox, "s1", "node%201");
    on_host(&sandbox, "again", "%1B[2J%0A");
    forge(&sandbox, "again", add_to_unit(5, 8));
    let run = sandbox.run("merge s1 again");
    assert!(
        run.err.contains(r#"s1 (host "node 1")"#) && run.err.contains(r#"(host "\u{1b}[2J\n")"#),
        "{run:?}"
    );
    run.fails(3, "unit 5 ");
    assert!(!sandbox.run("status again").ok().contains('\u{1b}'));
}

/// A complete checkpoint with every subtotal 0 but the first.
fn made_up(sandbox: &Sandbox, size: usize, first: u128) {
    _ = std::fs::remove_file(sandbox.path().join("c"));
    sandbox.run(&format!("{size} --engine backtrack --checkpoint c --prepare")).ok();
    let mut text = String::from_utf8(sandbox.read("c")).unwrap();
    let units: usize =
        text.split(' ').find_map(|field| field.strip_prefix("units=")).unwrap().parse().unwrap();
    text.extend(
        (0..units).map(|unit| format!("u {unit} {} 0\n", if unit == 0 { first } else { 0 })),
    );
    sandbox.write("c", text);
    forge(sandbox, "c", str::to_owned);
}

#[test]
fn a_count_past_the_published_ones_is_checked_modulo_8_and_may_dispute_the_unconfirmed_one() {
    let (sandbox, q29) = (Sandbox::new(), 28_898_919_943_828_158_328);
    made_up(&sandbox, 29, q29);
    assert_eq!(sandbox.run("merge c --format json").json()["agrees_with_unconfirmed"], true);
    made_up(&sandbox, 29, q29 + 8);
    let run = sandbox.run("29 --checkpoint c --quiet");
    assert!(run.err.contains("Warning") && run.err.contains(&q29.to_string()), "{run:?}");
    assert_eq!(run.ok(), format!("{}\n", q29 + 8));
    assert!(q29 > u64::MAX.into());
    assert_eq!(sandbox.run("merge c --format json").json()["count"], (q29 + 8).to_string());
    made_up(&sandbox, 29, q29 + 2);
    sandbox.run("merge c").fails(3, "must be 0 modulo 8");
}

#[test]
fn a_total_that_is_far_from_the_monte_carlo_estimate_is_no_answer() {
    let sandbox = Sandbox::new();
    made_up(&sandbox, 30, 0);
    sandbox.run("merge c").fails(3, "came to 0, but a Monte Carlo estimate gives about 3.");
    sandbox.run("30 --checkpoint c").fails(3, "Monte Carlo");
    let sandbox = sharded("12 --block 1,2", 1);
    forge(&sandbox, "s1", add_to_unit(0, 10_000));
    sandbox.run("merge s1").fails(3, "Monte Carlo");
}

#[test]
fn an_audit_can_be_repeated_and_aimed_and_says_what_it_was_worth() {
    let sandbox = sharded("13 --engine parity --queen 2,3 --block 7,7", 2);
    on_host(&sandbox, "s2", "far");
    let audit = |flags: &str| sandbox.run(&format!("audit s1 s2 --format json {flags}")).json();
    let first = audit("--sample 5");
    assert_eq!(audit(&format!("--sample 5 --seed {}", first["seed"])), first);
    assert_ne!(audit("--seed 1")["units"], audit("--seed 2")["units"]);
    assert_eq!(first["chance"].as_f64(), Some(5.0 / first["recorded"].as_f64().unwrap()));
    assert_eq!(audit("--unit 7 --unit 3")["units"], json!([3, 7]));
    let (all, far) = (audit("--all"), audit("--all --host far"));
    assert!(all["chance"] == 1.0 && all["terms"].as_u64() > Some(30), "{all}");
    assert_eq!(far["units"], sandbox.run("audit s2 --all --format json").json()["units"]);
    assert!(sandbox.run("audit s1 --seed 9").ok().contains("seed 9; one bad unit"));

    sandbox.run("audit s1 --host far").fails(1, "nothing was checked");
    sandbox.run("audit s1 s2 --unit 3 --unit 99999").fails(1, "no unit 99999");
    sandbox.run("12 --checkpoint empty --prepare").ok();
    sandbox.run("audit empty").fails(1, "nothing was checked");
    sandbox.run("audit s1 --sample 0").fails(2, "1 or more");
}

#[test]
fn a_long_run_first_says_what_it_runs_with() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("26 --checkpoint c --memory 1G --time-limit 50ms");
    command.env("OMP_NUM_THREADS", "1");
    let run = crate::finish(command, "");
    let first = run.err.lines().next().unwrap();
    assert!(
        first.contains("parity (partition 2")
            && first.contains("1 thread")
            && first.contains("1.00 GiB"),
        "{run:?}"
    );
    assert_eq!(first.contains("OMP_NUM_THREADS"), queens::machine::usable_cpus() > 1);
}
