//! `--second-pass`, and the files of several machines.

use serde_json::json;

use crate::Sandbox;
use crate::checkpoint::{add_to_unit, forge};

#[test]
fn every_engine_and_partition_has_a_second_pass_with_the_same_subtotals() {
    for count in [
        "0",
        "1 --unique",
        "13 --unique --engine backtrack",
        "12 --unique --block 1,2 --block 12,11",
        "12 --queen 2,3 --block 7,7 --engine backtrack",
        "12 --queen 2,9 --partition 3",
        "15 --engine parity",
        "16 --partition 2",
        "15 --partition 4",
        "16 --partition 4 --unique",
        "17",
    ] {
        let sandbox = Sandbox::new();
        let total = sandbox.run(&format!("{count} --checkpoint a")).ok();
        assert_eq!(sandbox.run(&format!("{count} --second-pass --checkpoint b")).ok(), total);
        let merged = sandbox.run("merge a b --format json").json();
        assert_eq!(merged["counted_by_both_passes"], 1.0, "{count}");
        sandbox.run("audit b --all --simd portable").ok();
    }
}

#[test]
fn merge_tells_a_second_run_from_a_second_pass_and_looks_into_subdirectories() {
    let (sandbox, count) = (Sandbox::new(), "14 --partition 4");
    for host in ["run/a", "run/b/shards", "run/.hidden"] {
        std::fs::create_dir_all(sandbox.path().join(host)).unwrap();
    }
    sandbox.write("run/.hidden/x.ckpt", "no checkpoint");
    sandbox.run(&format!("{count} --checkpoint run/a/1.ckpt")).ok();
    sandbox.run(&format!("{count} --checkpoint run/a/2.ckpt")).ok();
    sandbox
        .run(&format!("{count} --second-pass --shard 1/2 --checkpoint run/b/shards/1.ckpt"))
        .ok();
    let twice = sandbox.run("merge run/a");
    assert!(
        twice.err.contains("agree on 100.0% of the work, and the two passes on 0.0%"),
        "{twice:?}"
    );
    let merged = sandbox.run("merge run --format json").json();
    assert!((0.3..0.7).contains(&merged["counted_by_both_passes"].as_f64().unwrap()), "{merged}");
    let runs = merged["runs"].as_array().unwrap();
    assert_eq!(runs.iter().filter(|run| run["pass"] == 2).count(), 1);
    assert_eq!(runs[0]["cpu_id"].is_string(), cfg!(target_arch = "x86_64"));
    assert!(sandbox.run("status run").ok().contains("both passes"));
    sandbox.run("audit run").ok();
}

#[test]
fn a_pass_never_goes_on_from_the_other_ones_file() {
    let sandbox = Sandbox::new();
    sandbox.write("old", include_bytes!("../fixtures/v1-parity-16.ckpt"));
    sandbox.run("16 --second-pass --checkpoint old").fails(2, "holds a first pass");
    assert_eq!(sandbox.read("old"), include_bytes!("../fixtures/v1-parity-16.ckpt"));
    sandbox.run("9 --checkpoint new --prepare").ok();
    sandbox.run("9 --second-pass --checkpoint new").ok();
    sandbox.run("9 --checkpoint new").fails(2, "add --second-pass");
}

#[test]
fn a_table_keeps_its_second_pass_beside_the_first_and_compares_them() {
    let (sandbox, table) = (Sandbox::new(), "oeis A225740 --from 11 --to 12 --checkpoint t");
    let terms = sandbox.run(&format!("{table} --engine parity")).ok();
    sandbox.run(&format!("{table} --second-pass --shard 1/2")).ok();
    assert_eq!(sandbox.run(&format!("{table} --second-pass")).ok(), terms);
    let files = ["", ".1-of-2.second", ".2-of-2.second"]
        .map(|name| format!("t/12-off-diagonal{name}.ckpt"));
    let merged = sandbox.run(&format!("merge {} --format json", files.join(" "))).json();
    assert_eq!(json!([merged["engine"], merged["counted_by_both_passes"]]), json!(["parity", 1.0]));

    forge(&sandbox, &files[0], add_to_unit(1, 8));
    let disputed = sandbox.run(&format!("{table} --second-pass"));
    assert!(disputed.code == 3 && disputed.err.contains("--repair"), "{disputed:?}");
    sandbox.run(&format!("audit {} --repair", files.join(" "))).ok();
    assert_eq!(sandbox.run(&format!("{table} --second-pass")).ok(), terms);
    assert_eq!(sandbox.run(table).ok(), terms);
}
