//! Tables in shards, and directories in the place of files.

use serde_json::json;

use crate::checkpoint::{add_to_unit, forge};
use crate::{Sandbox, run};

const TABLE: &str = "oeis A225740 --to 14 --checkpoint t";

#[test]
fn off_diagonal_terms_are_computed_and_checked() {
    let table = run("oeis A225740 --to 14");
    assert_eq!(table.err.matches("matches the published value").count(), 14);
    assert!(table.out.starts_with("1 0\n2 0\n3 0\n4 2\n") && table.out.ends_with("14 11524\n"));
    Sandbox::new()
        .feed("oeis A225740 --check -", "23 771589104393\n")
        .fails(3, "published as 771589104392");
}

#[test]
fn shards_of_a_table_print_nothing_and_the_last_command_finishes_what_is_left() {
    let sandbox = Sandbox::new();
    let status = || sandbox.run("status t --format json").json();
    assert_eq!(sandbox.run(&format!("{TABLE} --shard 3/3 --engine backtrack")).ok(), "");
    assert!((0.2..0.45).contains(&status()["fraction_done"].as_f64().unwrap()), "{}", status());
    // Later shards take the engine of the first.
    assert_eq!(sandbox.run(&format!("{TABLE} --shard 1/3")).ok(), "");
    assert_eq!(sandbox.run("status t --format missing").ok(), "2\n");
    assert!(sandbox.run("status t").ok().contains("14-off-diagonal"));

    let first = sandbox.read("t/14-off-diagonal.1-of-3.ckpt");
    assert_eq!(sandbox.run(TABLE).ok(), run("oeis A225740 --to 14").ok());
    assert_eq!(sandbox.read("t/14-off-diagonal.1-of-3.ckpt"), first);
    assert_eq!((&status()["complete"], &status()["fraction_done"]), (&json!(true), &json!(1.0)));
    sandbox.run("merge t").fails(2, "not from the same run");

    sandbox.write("t/15-off-diagonal.1-of-3.ckpt", first);
    sandbox
        .run("oeis A225740 --from 15 --to 15 --checkpoint t")
        .fails(2, "not of the count that its name says");
}

#[test]
fn a_stopped_table_knows_the_counts_that_it_has_not_begun() {
    let sandbox = Sandbox::new();
    sandbox.run("oeis --to 10 --checkpoint t").ok();
    sandbox.run("oeis --to 22 --checkpoint t --prepare").ok();
    let status = sandbox.run("status t --format json").json();
    assert!(
        status["fraction_done"].as_f64().unwrap() < 1e-3
            && status["counts"][22]["name"] == "22-all",
        "{status}"
    );
}

#[test]
fn half_finished_directories_of_each_release_go_on() {
    for release in ["0.2", "0.3", "0.4"] {
        for shards in [0, 2] {
            let sandbox = Sandbox::new();
            std::fs::create_dir(sandbox.path().join("t")).unwrap();
            for file in std::fs::read_dir(format!(
                "{}/tests/fixtures/table-{release}",
                env!("CARGO_MANIFEST_DIR")
            ))
            .unwrap()
            {
                let file = file.unwrap();
                sandbox.write(
                    &format!("t/{}", file.file_name().display()),
                    std::fs::read(file.path()).unwrap(),
                );
            }
            let table = "oeis --from 14 --to 17 --checkpoint t";
            (1..=shards).for_each(|shard| {
                _ = sandbox.run(&format!("{table} --shard {shard}/{shards}")).ok()
            });
            assert_eq!(
                sandbox.run(table).ok(),
                "14 365596\n15 2279184\n16 14772512\n17 95815104\n"
            );
        }
    }
}

#[test]
fn merge_and_audit_take_a_directory_and_an_audit_says_which_run_it_judged() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path().join("d")).unwrap();
    sandbox.run("merge d").fails(2, "no *.ckpt file");
    let board = "13 --block 1,1 --block 1,13 --block 13,1 --block 13,13 --engine parity";
    for shard in 1..=2 {
        sandbox.run(&format!("{board} --shard {shard}/2 --checkpoint d/{shard}.ckpt")).ok();
    }
    sandbox.write("d/notes.txt", "not a checkpoint");
    let (merged, audit) =
        (sandbox.run("merge d --format json").json(), sandbox.run("audit d --format json").json());
    assert!(
        merged["checked_modulo_8"] == true
            && audit["agrees"] == true
            && audit["digest"] == merged["digest"]
    );

    ["d/1.ckpt", "d/2.ckpt"].into_iter().for_each(|file| forge(&sandbox, file, add_to_unit(0, 4)));
    sandbox.run("merge d").fails(3, "modulo 8");
    let failed = sandbox.run("audit d --all --format json");
    let json: serde_json::Value = serde_json::from_str(&failed.out).unwrap();
    assert!(
        failed.code == 3
            && json["agrees"] == false
            && json["digest"].is_string()
            && json["digest"] != merged["digest"],
        "{failed:?}"
    );
}

#[test]
fn a_check_reads_tables_and_says_which_column_it_took() {
    let check =
        |flags: &str, file: &str| Sandbox::new().feed(&format!("oeis --check -{flags}"), file);
    let terms = "11 2680\n12 14200\n";
    assert_eq!(check("", "| N | Q(N) | time |\n|--:|:-:|---|\n| 11 | **2,680** | 1 ms |\n| 12 | 14,200 | 4 ms |\n").ok(), terms);
    assert_eq!(check("", " n    all\n---  ------\n11    2,680\n12   14,200\n").ok(), terms);
    assert_eq!(check("", "11,\"2,680\"\n12,\"14,200\"\n").ok(), terms);
    let columns = "11:   341   2680  0.01\n12:  1787  14200  0.02\n";
    assert!(check("", columns).err.contains("column 3 as A000170; column 2 as A002562"));
    assert_eq!(check(" --column 2", columns).ok(), "11 341\n12 1787\n");
    assert_eq!(check(" --column 3", columns).ok(), terms);
    check("", "8 92 12\n12 14200\n").fails(2, "line 2: this row has fewer cells");
}
