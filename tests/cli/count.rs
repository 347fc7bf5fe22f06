use serde_json::json;

use crate::{Sandbox, finish, run};

#[test]
fn a_count_is_a_bare_number_and_stderr_is_silent() {
    for arguments in [
        "8",
        "count 8",
        "-q 8",
        "--color never count 8",
        "-t 3 8 --engine parity --simd portable --depth 9 --memory 1.5gb",
    ] {
        let run = run(arguments);
        assert_eq!((run.code, &*run.out, &*run.err), (0, "92\n", ""), "{arguments}");
    }
    assert_eq!(run("8 --unique").ok(), "12\n");
}

#[test]
fn json_has_the_count_as_a_string() {
    let mut json = run("count 8 --queen 1,1 --block 2,5 --block 2,5 -t 3 --engine parity --simd portable --format json").json();
    assert!(json["seconds"].take().as_f64().unwrap() > 0.0);
    let expected = json!({"n": 8, "count": "3", "classes": {"4": "3"}, "unique": false, "engine": "parity", "simd": "portable", "threads": 3,
        "seconds": null, "queens": [[1, 1]], "blocked": [[2, 5]], "published": false});
    assert_eq!(json, expected);
}

#[test]
fn bad_arguments_are_exit_2_with_the_cause() {
    let lacking = if cfg!(target_arch = "aarch64") { "8 --simd avx2" } else { "8 --simd neon" };
    for (arguments, cause) in [
        ("-1", "whole number"),
        ("33", "0 to 32"),
        ("abc", "abc"),
        ("count abc", "whole number"),
        ("", "whole number"),
        ("99999999999999999999999", "limit"),
        ("8 --threads 0", "1 to 4096"),
        ("8 --threads 4097", "1 to 4096"),
        (lacking, "lacks"),
        ("8 --queen 9,1", "off the 8×8 board"),
        ("8 --block 3", "ROW,COLUMN"),
        ("8 --shard 1/2", "--checkpoint"),
        ("8 --time-limit 1h", "--checkpoint"),
        ("8 --checkpoint c --shard 3/2", "I/K"),
        ("8 --checkpoint c --shard 1/1000001", "limit"),
        ("estimate 20 --seconds 0", "above zero"),
        ("8 --json", "Use `--format json`."),
        ("-q squares 8 --svg", "Use `--format svg`."),
        ("8 --uniqe", "Did you mean --unique?"),
        ("sqares 8", "squares?"),
        ("8 --engine fast", "Use one of auto, backtrack, parity."),
        ("8 --engine", "needs a value"),
        ("8 -t 1 -t 2", "only once"),
        ("audit c --sample 0", "1 or more"),
        ("scale --runs 0", "1 or more"),
        ("8 --partition 5", "1..=4"),
        ("7 --partition 4", "no partition 4"),
        ("8 --partition 4 --block 1,1", "no partition 4"),
        ("8 --partition 4 --engine backtrack", "no partition 4"),
    ] {
        let refusal = run(arguments);
        assert!(refusal.err.lines().count() <= 2, "{refusal:?}");
        refusal.fails(2, cause);
    }
}

#[test]
fn a_memory_cap_that_is_too_small_names_one_that_will_do() {
    let refusal = run("17 -t 2 --memory 1M");
    let least = refusal.err.split([' ', ',']).find(|word| word.ends_with('M')).unwrap().to_owned();
    refusal.fails(2, "at least");
    assert_eq!(run(&format!("17 -t 2 --memory {least}")).ok(), "95815104\n");
}

#[test]
fn the_environment_lowers_the_default_threads_but_not_the_flag() {
    for name in
        ["SLURM_CPUS_ON_NODE", "SLURM_CPUS_PER_TASK", "RAYON_NUM_THREADS", "OMP_NUM_THREADS"]
    {
        for (arguments, threads) in [("8 --format json", 1), ("8 --format json -t 5", 5)] {
            let mut command = Sandbox::new().command(arguments);
            command.env(name, "1").current_dir(".");
            assert_eq!(finish(command, "").json()["threads"], threads);
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error_and_a_closed_pipe_is_not() {
    let sandbox = Sandbox::new();
    for command in
        ["8", "list 8", "solve 8", "oeis --to 3", "manpage", "completions bash", "--help"]
    {
        sandbox.shell(&format!("$Q {command} > /dev/full")).fails(1, "cannot write");
    }
    let run = sandbox.shell("{ $Q list 24; echo $? >&2; } | head -1");
    assert_eq!((&run.out[..12], &*run.err), ("1 3 5 2 4 9 ", "0\n"));
    let silent = sandbox.shell("{ $Q oeis --from 27 --to 27 -q; echo $? >&2; } | true");
    assert_eq!(silent.err, "0\n");
}

#[test]
#[cfg(target_os = "linux")]
fn threads_that_cannot_start_are_an_error() {
    Sandbox::new().shell("RUST_MIN_STACK=1000000000000000 $Q 15").fails(1, "cannot start");
}

#[test]
fn help_completions_and_the_man_page_cover_the_commands() {
    assert!(run("--help").ok().contains("Examples:"));
    assert_eq!(run("--version").ok(), format!("queens {}\n", env!("CARGO_PKG_VERSION")));
    assert!(run("completions zsh").ok().contains("--checkpoint"));
    let page = run("manpage").ok();
    assert!(page.is_ascii() && page.contains("\\-\\-salvage") && page.contains("EXIT STATUS"));
    assert!(run("--help --color always").ok().contains('\u{1b}'));
    run("8 --json --color=always").fails(2, "\u{1b}");
}

#[test]
fn an_estimate_predicts_the_count_and_grows_with_the_board() {
    for engine in ["backtrack", "parity"] {
        let [small, large] = ["8", "22 --cores 100"].map(|board| {
            run(&format!("estimate {board} --engine {engine} --seconds 0.3 --seed 1 --format json"))
                .json()
        });
        let number = |json: &serde_json::Value, field: &str| json[field].as_f64().unwrap();
        assert!(
            1000.0 * number(&small, "core_seconds") < number(&large, "core_seconds"),
            "{small} {large}"
        );
        assert!(
            (number(&large, "core_seconds") / number(&large, "wall_seconds") - 100.0).abs() < 1e-6
        );
        assert!(
            large["n"] == 22 && number(&large, "peak_bytes") > 25e6 && large["count"].is_null()
        );
        assert!(
            (number(&large, "count_estimate") / 2_691_008_701_644.0 - 1.0).abs() < 0.05,
            "{large}"
        );
    }
    assert!(run("estimate 8 --seconds 0.1").ok().contains("estimated count  about 9.200e1"));
}

#[test]
fn the_ladder_runs_what_it_can_and_skips_the_rest() {
    let rows = |size| -> Vec<String> {
        run(&format!("ladder {size}"))
            .ok()
            .lines()
            .take_while(|line| !line.is_empty())
            .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
            .collect()
    };
    let five = rows(5);
    assert!(
        five[1].starts_with("any N squares 53,130 10 ")
            && five[3].starts_with("permutations 120 10 "),
        "{five:?}"
    );
    assert!(five.len() == 7 && five[1..].iter().all(|row| row.contains(" 10 ")), "{five:?}");
    let large = rows(32);
    assert_eq!(large[2], "one queen per column 1.46e48 - skipped");
    assert!(large[1..].iter().all(|row| row.ends_with("skipped")));
}

#[test]
fn the_json_has_the_classes_where_the_engine_knows_them() {
    let classes = |flags: &str| run(&format!("11 --format json {flags}")).json()["classes"].take();
    let expected = serde_json::json!({"3": "24", "5": "2224", "7": "432"});
    for flags in ["--engine parity", "--partition 4", "--partition 4 --unique --checkpoint c"] {
        assert_eq!(classes(flags), expected, "{flags}");
    }
    assert!(classes("--engine backtrack").is_null());
}
