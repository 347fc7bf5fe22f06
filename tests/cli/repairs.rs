//! Bad units are all named, and one command repairs the run.

use serde_json::{Value, json};

use crate::checkpoint::{add_to_unit, forge};
use crate::records::on_host;
use crate::{Ran, Sandbox};

const COUNT: &str = "12 --block 1,2";

/// Counts into a file as if on some host, and spoils these units.
fn counted(sandbox: &Sandbox, file: &str, flags: &str, host: &str, spoiled: &[usize]) -> String {
    std::fs::create_dir_all(sandbox.path().join("run")).unwrap();
    let total = sandbox.run(&format!("{COUNT} --checkpoint {file}{flags}")).ok();
    on_host(sandbox, file, host);
    spoiled.iter().for_each(|&unit| forge(sandbox, file, add_to_unit(unit, 2)));
    total
}

fn fields(list: &Value, name: &str) -> Value {
    list.as_array().unwrap().iter().map(|suspect| suspect[name].clone()).collect()
}

/// The arguments of the command that a failure advises.
fn advised(failed: &Ran) -> String {
    assert_eq!(failed.code, 3, "{failed:?}");
    failed.err.split('`').nth(1).unwrap().replace(['\'', '"'], "").replace("queens ", "")
}

#[test]
fn an_audit_names_every_bad_unit_and_its_advice_repairs_the_host() {
    let sandbox = Sandbox::new();
    let total = counted(&sandbox, "run/a.ckpt", "", "sick", &[3, 4, 5, 20]);
    let evidence = sandbox.read("run/a.ckpt");
    let failed = sandbox.run("audit run --unit 3,4,5,6 --format json");
    assert!(failed.err.contains(r#"host "sick": 3 units: 3-5"#), "{failed:?}");
    let json: Value = serde_json::from_str(&failed.out).unwrap();
    assert_eq!(fields(&json["bad_units"], "unit"), json!([3, 4, 5]));

    let repair = advised(&failed);
    assert!(sandbox.run(&repair).ok().contains("4 wrong records set aside"));
    let merged = sandbox.run("merge run --format json").json();
    assert_eq!(merged["count"], total.trim());
    assert_eq!(fields(&merged["set_aside"], "unit"), json!([3, 4, 5, 20]));
    assert_eq!(merged["counted_by_both_passes"], 1.0);
    assert_eq!(sandbox.read("run/a.ckpt"), evidence);
    sandbox.run("audit run --all").ok();
    // The same command again counts nothing.
    sandbox.run(&repair).ok();
    assert_eq!(sandbox.run("merge run --format json").json(), merged);
}

#[test]
fn merge_names_every_disputed_unit_and_its_advice_settles_them() {
    let sandbox = Sandbox::new();
    let total = counted(&sandbox, "run/a.ckpt", "", "a", &[1, 2]);
    counted(&sandbox, "run/b.ckpt", " --second-pass", "b", &[9]);
    let failed = sandbox.run("merge run --format json");
    assert!(failed.err.contains(r#"host "b": 3 units: 1-2,9"#), "{failed:?}");
    let json: Value = serde_json::from_str(&failed.out).unwrap();
    assert_eq!(fields(&json["bad_units"], "unit"), json!([1, 1, 2, 2, 9, 9]));

    let repaired = sandbox.run(&format!("{} --format json", advised(&failed))).json();
    assert_eq!(repaired["units"], json!([1, 2, 9]));
    assert_eq!(fields(&repaired["set_aside"], "host"), json!(["a", "a", "b"]));
    assert_eq!(sandbox.run("merge run").ok(), total);
}

#[test]
fn a_fault_that_one_pass_always_makes_is_never_outvoted() {
    let sandbox = Sandbox::new();
    counted(&sandbox, "run/a.ckpt", "", "a", &[7]);
    counted(&sandbox, "run/b.ckpt", " --second-pass", "b", &[]);
    let repaired = sandbox.run("audit run --repair --format json").json();
    // The repair's first pass makes the same fault as the run's.
    forge(&sandbox, repaired["files"][1].as_str().unwrap(), add_to_unit(7, 2));
    sandbox.run("merge run").fails(3, "unit 7 ");
    sandbox.run("audit run --repair").fails(3, "still differ");
}

#[test]
fn a_repair_needs_something_to_repair() {
    let sandbox = Sandbox::new();
    counted(&sandbox, "run/a.ckpt", "", "a", &[]);
    sandbox.run("audit run --repair").fails(1, "dispute no unit");
    sandbox.run("audit run --repair --host b").fails(1, "no unit from host");
    assert_eq!(sandbox.path().join("run").read_dir().unwrap().count(), 1);
}

/// These files must open in every later release. Never regenerate them.
#[test]
fn a_repaired_table_of_release_0_5_goes_on_with_its_second_pass() {
    let sandbox = Sandbox::new();
    let fixtures = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/table-0.5");
    for entry in std::fs::read_dir(fixtures).unwrap().map(Result::unwrap) {
        sandbox.write(entry.file_name().to_str().unwrap(), std::fs::read(entry.path()).unwrap());
    }
    assert_eq!(
        sandbox.run("oeis --from 14 --to 14 --second-pass --checkpoint .").ok(),
        "14 365596\n"
    );
    let merged = sandbox.run("merge . --format json").json();
    assert_eq!(merged["counted_by_both_passes"], 1.0);
    assert_eq!(fields(&merged["set_aside"], "unit"), json!([0]));
}
