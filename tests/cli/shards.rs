use crate::Sandbox;
use crate::checkpoint::{add_to_unit, forge};

pub fn sharded(count: &str, shards: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    for shard in 1..=shards {
        assert_eq!(
            sandbox.run(&format!("{count} --shard {shard}/{shards} --checkpoint s{shard}")).ok(),
            ""
        );
    }
    sandbox
}

#[test]
fn shards_merge_in_any_order_and_copies_count_once() {
    for (count, total) in [
        ("12 --engine backtrack", "14200\n"),
        ("15 --engine parity", "2279184\n"),
        ("13 --unique", "9233\n"),
    ] {
        let sandbox = sharded(count, 3);
        sandbox.write("part", &sandbox.read("s2")[..400]);
        sandbox.write("empty", "");
        assert_eq!(sandbox.run("merge s3 part s1 empty s2 s1").ok(), total);
        assert_eq!(sandbox.run("merge s1 s2 s3 --format missing").ok(), "\n");
    }
    assert_eq!(sharded("4", 9).run("merge s1 s2 s3 s4 s5 s6 s7 s8 s9").ok(), "2\n");
    assert_eq!(sharded("3", 1).run("merge s1").ok(), "0\n");
}

#[test]
fn an_unfinished_run_shows_what_is_missing_and_no_count() {
    let sandbox = sharded("12", 6);
    sandbox.write("s2", &sandbox.read("s2")[..330]);
    sandbox.run("merge s1 s2 s3").fails(1, "unfinished shards of 6: 2,4-6");
    let (missing, json) = (
        sandbox.run("merge s1 s2 s3 --format missing"),
        sandbox.run("merge s1 s2 s3 --format json"),
    );
    assert_eq!((missing.code, &*missing.out, json.code), (1, "2,4-6\n", 1));
    let json: serde_json::Value = serde_json::from_str(&json.out).unwrap();
    assert!(
        json["n"] == 12
            && json["complete"] == false
            && json["count"].is_null()
            && json["missing"] == serde_json::json!([2, 4, 5, 6])
    );
    assert!((0.3..0.5).contains(&json["fraction_done"].as_f64().unwrap()), "{json}");
}

#[test]
fn both_partitions_give_the_same_classes() {
    for flags in ["--engine parity --partition 1", "--partition 2", "--partition 2 --unique"] {
        let json = sharded(&format!("12 {flags}"), 2).run("merge s1 s2 --format json").json();
        assert_eq!(
            json["classes"],
            serde_json::json!({"4": "602", "6": "12996", "8": "602"}),
            "{flags}"
        );
    }
    for flags in ["13", "12 --block 1,1", "12 --engine backtrack"] {
        Sandbox::new().run(&format!("{flags} --partition 2")).fails(2, "no partition 2");
    }
}

#[test]
fn a_mixture_is_refused() {
    let sandbox = sharded("12 --engine parity", 2);
    for (name, other) in
        [("a", "12 --engine backtrack --shard 2/3"), ("c", "11 --engine parity --shard 2/2")]
    {
        sandbox.run(&format!("{other} --checkpoint {name}")).ok();
        sandbox.run(&format!("merge s1 {name}")).fails(2, "not from the same run");
    }
    sandbox.run("12 --partition 2 --shard 2/4 --checkpoint slid").ok();
    sandbox.run("merge s1 slid").fails(2, "other units (partition 2)");
}

#[test]
fn a_wrong_subtotal_with_a_valid_checksum_fails_merge_and_audit() {
    for engine in ["backtrack", "parity"] {
        let sandbox = sharded(&format!("12 --engine {engine} --block 1,2"), 1);
        assert!(sandbox.run("audit s1 --sample 3").ok().starts_with("3 of "));
        sandbox.write("bad", sandbox.read("s1"));
        forge(&sandbox, "bad", add_to_unit(5, 1));
        sandbox.run("merge s1 bad").fails(3, "unit 5 ");
        sandbox.run("audit bad --sample 1000").fails(3, "bad: unit 5 ");
    }
}

/// Stored shards rely on these. A change here needs a new partition version, with the old one kept.
#[test]
fn large_boards_keep_their_units_and_their_deal() {
    for (count, units) in [
        ("22 --partition 1", 6566),
        ("22 --partition 2", 658),
        ("28 --partition 2", 57258),
        ("30 --partition 2", 467856),
        ("25 --partition 1", 135_633),
        ("28 --partition 1", 566_219),
        ("28 --unique --partition 1", 567_279),
        ("20 --engine backtrack", 2482),
        ("28 --engine backtrack", 157_192),
    ] {
        let sandbox = Sandbox::new();
        sandbox.run(&format!("{count} --checkpoint c --shard 1/2 --prepare"));
        let header = String::from_utf8(sandbox.read("c")).unwrap();
        assert!(header.contains(&format!(" units={units} ")), "{count}: {header}");
    }
    let sandbox = Sandbox::new();
    sandbox.write("s2", include_bytes!("../fixtures/v1-parity-17-shard-2-of-3.ckpt"));
    for shard in [1, 3] {
        sandbox.run(&format!("17 --shard {shard}/3 --checkpoint s{shard}")).ok();
    }
    assert_eq!(sandbox.run("merge s1 s2 s3").ok(), "95815104\n");
}
