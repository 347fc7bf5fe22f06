use queens::{Counter, Engine, Error, Puzzle, Recording};

use crate::Sandbox;

/// Changes the text of a checkpoint, and gives every line a valid checksum again. This follows
/// `docs/checkpoint-format.md`, not the code.
pub fn forge(sandbox: &Sandbox, name: &str, change: impl Fn(&str) -> String) {
    let text = String::from_utf8(sandbox.read(name)).unwrap();
    let mut bodies = text.lines().map(|line| change(line.rsplit_once(' ').unwrap().0));
    let header = bodies.next().unwrap();
    let line = |before: &str, body: &str| {
        format!("{body} {:08x}\n", crc32fast::hash(format!("{before}{body}").as_bytes()))
    };
    sandbox.write(name, bodies.fold(line("", &header), |text, body| text + &line(&header, &body)));
}

/// Rewrites a checkpoint as the first release would have written it.
pub fn as_format_1(sandbox: &Sandbox, name: &str) {
    let text = String::from_utf8(sandbox.read(name)).unwrap();
    sandbox.write(
        name,
        text.split_inclusive('\n').filter(|line| !line.starts_with("r ")).collect::<String>(),
    );
    forge(sandbox, name, |body| match body.strip_prefix("t ") {
        Some(times) => format!("t {}", times.split(' ').next().unwrap()),
        None => body.replace("checkpoint 3", "checkpoint 1"),
    });
}

/// For [`forge`]: adds to the subtotal of one unit.
pub fn add_to_unit(unit: usize, amount: u128) -> impl Fn(&str) -> String {
    move |body| match body.strip_prefix(&format!("u {unit} ")) {
        Some(subtotal) => format!("u {unit} {}", subtotal.parse::<u128>().unwrap() + amount),
        None => body.to_owned(),
    }
}

#[test]
fn the_same_command_starts_resumes_and_reprints() {
    for flags in ["--engine backtrack", "--engine parity --unique", "--queen 1,1 --block 3,2"] {
        let (sandbox, command) = (Sandbox::new(), format!("13 --checkpoint c {flags}"));
        let expected = sandbox.run(&format!("13 {flags}")).ok();
        assert_eq!(sandbox.run(&command).ok(), expected);
        let whole = sandbox.read("c");
        assert_eq!(
            (sandbox.run(&command).ok(), sandbox.read("c")),
            (expected.clone(), whole.clone())
        );
        sandbox.write("c", &whole[..whole.len() / 2]);
        let resumed =
            sandbox.run(&format!("{command} -t 3 --simd portable --depth 1 --memory 100M"));
        assert!(resumed.err.contains("Resuming"), "{resumed:?}");
        assert_eq!(resumed.ok(), expected);
    }
}

/// These files must open in every later release. Never regenerate them.
#[test]
fn half_finished_files_of_format_1_resume_with_their_own_engine() {
    let fixtures: [(&[u8], _, _, _); 4] = [
        (
            include_bytes!("../fixtures/v1-backtrack-13-unique.ckpt"),
            "13 --unique",
            "backtrack",
            "9233",
        ),
        (include_bytes!("../fixtures/v1-parity-16.ckpt"), "16", "parity", "14772512"),
        (include_bytes!("../fixtures/v1-parity-17.ckpt"), "17", "parity", "95815104"),
        (
            include_bytes!("../fixtures/v1-parity-14-given.ckpt"),
            "14 --queen 2,3 --block 7,7",
            "parity",
            "24277",
        ),
    ];
    for (file, board, engine, count) in fixtures {
        let sandbox = Sandbox::new();
        sandbox.write("c", file);
        let other = if engine == "parity" { "backtrack" } else { "parity" };
        let json =
            sandbox.run(&format!("{board} --checkpoint c --engine {other} --format json")).json();
        assert_eq!((&json["count"], &json["engine"]), (&count.into(), &engine.into()));
        assert!(sandbox.read("c").starts_with(file));
        sandbox.run("audit c --sample 1000").ok();
    }
}

/// These files must open in every later release. Never regenerate them.
#[test]
fn half_finished_files_of_format_2_resume_with_their_own_partition() {
    let blocks: Vec<String> = (3..=12).map(|column| format!("--block 12,{column}")).collect();
    let starved = format!("12 {}", blocks.join(" "));
    let fixtures: [(&[u8], _, _); 4] = [
        (include_bytes!("../fixtures/v2-partition-3-12-blocked.ckpt"), &*starved, "1306\n"),
        (include_bytes!("../fixtures/v2-partition-2-16.ckpt"), "16", "14772512\n"),
        (include_bytes!("../fixtures/v2-partition-2-14-unique.ckpt"), "14 --unique", "45752\n"),
        (include_bytes!("../fixtures/v2-partition-2-18-shard-2-of-3.ckpt"), "18 --shard 2/3", ""),
    ];
    let sandbox = Sandbox::new();
    for (file, board, count) in fixtures {
        sandbox.write("c", file);
        assert_eq!(sandbox.run(&format!("{board} --checkpoint c --partition 1")).ok(), count);
        assert!(sandbox.read("c").starts_with(file));
        sandbox.run("audit c --all").ok();
    }
    for shard in [1, 3] {
        sandbox.run(&format!("18 --partition 2 --shard {shard}/3 --checkpoint s{shard}")).ok();
    }
    assert_eq!(sandbox.run("merge s1 c s3").ok(), "666090624\n");
}

/// These files must open in every later release. Never regenerate them.
#[test]
fn half_finished_files_of_format_3_resume_by_fans() {
    let fixtures: [(&[u8], _, _); 3] = [
        (include_bytes!("../fixtures/v3-partition-4-15.ckpt"), "15", "2279184\n"),
        (include_bytes!("../fixtures/v3-partition-4-14-unique.ckpt"), "14 --unique", "45752\n"),
        (include_bytes!("../fixtures/v3-partition-4-16-shard-2-of-3.ckpt"), "16 --shard 2/3", ""),
    ];
    let sandbox = Sandbox::new();
    for (file, board, count) in fixtures {
        sandbox.write("c.ckpt", file);
        assert!(sandbox.run("audit c.ckpt --all --format json").json()["terms"].as_u64() > Some(0));
        assert_eq!(sandbox.run(&format!("{board} --checkpoint c.ckpt")).ok(), count);
        assert!(sandbox.read("c.ckpt").starts_with(file));
    }
    for shard in [1, 3] {
        sandbox.run(&format!("16 --shard {shard}/3 --checkpoint {shard}.ckpt")).ok();
    }
    let merged = sandbox.run("merge . --format json").json();
    assert_eq!((&merged["count"], &merged["partition"]), (&"14772512".into(), &4.into()));
}

#[test]
fn a_file_of_nul_bytes_is_a_torn_tail() {
    let sandbox = Sandbox::new();
    for contents in
        [vec![0; 1], vec![0; 40_000], [&b"queens-checkpoint 2 n="[..], &[0; 4096]].concat()]
    {
        sandbox.write("zeros", &contents);
        assert_eq!(sandbox.run("8 --checkpoint c").ok(), "92\n");
        assert_eq!(sandbox.run("merge zeros c").ok(), "92\n");
        assert_eq!(sandbox.run("8 --checkpoint zeros").ok(), "92\n");
    }
    sandbox.write("image", [&[0; 40_000][..], b"data"].concat());
    sandbox.run("8 --checkpoint image").fails(2, "not a queens checkpoint");
}

#[test]
fn a_damaged_header_of_either_format_loses_no_record() {
    for is_old in [false, true] {
        let sandbox = Sandbox::new();
        sandbox.run("10 --checkpoint c").ok();
        if is_old {
            as_format_1(&sandbox, "c");
        }
        let whole = sandbox.read("c");
        sandbox.write("c", [&whole[..22], b"x", &whole[23..]].concat());
        assert_eq!(sandbox.run("10 --checkpoint c --salvage").ok(), "724\n");
        assert_eq!(sandbox.read("c"), whole);
    }
}

#[test]
fn preparing_checks_the_arguments_and_counts_nothing() {
    let sandbox = Sandbox::new();
    let lacking = if cfg!(target_arch = "aarch64") { "avx2" } else { "neon" };
    assert_eq!(
        sandbox.run(&format!("30 -t 4096 --simd {lacking} --checkpoint c --prepare")).ok(),
        ""
    );
    assert_eq!(sandbox.read("c").iter().filter(|&&byte| byte == b'\n').count(), 1);
    sandbox.run("29 --checkpoint c --prepare").fails(2, "N = 30");
    sandbox.run("30 --memory 1M --checkpoint c --prepare").fails(2, "at least");
}

#[test]
fn elapsed_time_carries_over() {
    let sandbox = Sandbox::new();
    sandbox.run("10 --checkpoint c").ok();
    forge(&sandbox, "c", |body| {
        if body.starts_with("t ") || body.starts_with("u 3 ") { "t 5000000" } else { body }.into()
    });
    for _resume_then_reprint in 0..2 {
        let json = sandbox.run("10 --checkpoint c --format json").json();
        assert!(json["count"] == "724" && json["seconds"].as_f64().unwrap() >= 5000.0, "{json}");
    }
}

#[test]
fn no_truncation_or_changed_byte_gives_a_wrong_count() {
    for (engine, format) in [(Engine::Backtrack, 2), (Engine::Parity, 2), (Engine::Parity, 1)] {
        let sandbox = Sandbox::new();
        let count = |contents: &[u8], salvage| {
            sandbox.write("c", contents);
            let recording = Recording::new(sandbox.path().join("c")).salvage(salvage);
            let counter = Counter::new().engine(engine).threads(1);
            counter
                .count_recorded(&Puzzle::new(7).unwrap(), &recording, |_| ())
                .map(|count| count.unwrap().total)
        };
        count(b"", false).unwrap();
        if format == 1 {
            as_format_1(&sandbox, "c");
        }
        let whole = sandbox.read("c");
        for place in 0..whole.len() {
            assert_eq!(count(&whole[..place], false).unwrap(), 40, "cut at {place}");
            for byte in [whole[place] ^ 1, whole[place] ^ 0x20, b'\n', 0]
                .into_iter()
                .filter(|&byte| byte != whole[place])
            {
                let mut changed = whole.clone();
                changed[place] = byte;
                match count(&changed, false) {
                    Ok(total) => assert_eq!((total, place), (40, whole.len() - 1)),
                    Err(Error::DamagedCheckpoint(..) | Error::WrongCheckpoint(..)) => {
                        assert_eq!(sandbox.read("c"), changed)
                    }
                    Err(other) => panic!("{other}"),
                }
            }
            if place % 16 == 0 {
                let mut changed = whole.clone();
                changed[place] ^= 1;
                assert_eq!(count(&changed, true).unwrap(), 40, "salvage at {place}");
            }
        }
    }
}

#[test]
fn damage_is_reported_with_its_place_and_salvage_keeps_a_copy() {
    let sandbox = Sandbox::new();
    sandbox.run("10 --checkpoint c").ok();
    let mut damaged = sandbox.read("c");
    let first_unit = damaged.windows(3).position(|bytes| bytes == b"\nu ").unwrap() + 1;
    damaged[first_unit + 2] = b'x';
    sandbox.write("c", &damaged);
    sandbox.run("10 --checkpoint c").fails(1, &format!("line 3 (byte {first_unit})"));
    sandbox.run("merge c").fails(1, "line 3");
    let salvaged = sandbox.run("10 --checkpoint c --salvage");
    assert!(salvaged.err.contains("Resuming c at 9"), "{salvaged:?}");
    assert_eq!(
        (salvaged.ok(), sandbox.read("c.damaged"), sandbox.run("merge c").ok()),
        ("724\n".into(), damaged, "724\n".into())
    );
}

#[test]
fn changed_line_ends_lose_no_record() {
    let sandbox = Sandbox::new();
    sandbox.run("10 --checkpoint c").ok();
    let text = String::from_utf8(sandbox.read("c")).unwrap();
    sandbox.write("c", &text.replace('\n', "\r\n")[..600]);
    let resumed = sandbox.run("10 --checkpoint c");
    assert!(resumed.err.contains("Resuming") && resumed.out == "724\n", "{resumed:?}");
    assert_eq!(sandbox.run("merge c").ok(), "724\n");

    let one_line = text.replace('\n', "\r");
    sandbox.write("c", &one_line);
    sandbox.run("10 --checkpoint c").fails(1, "damaged at line 1");
    assert_eq!(sandbox.read("c"), one_line.as_bytes());
}

#[test]
fn unwritten_blocks_are_a_torn_tail_only_in_the_last_batch() {
    let sandbox = Sandbox::new();
    sandbox.run("10 --checkpoint c").ok();
    let mut holed = sandbox.read("c");
    holed[500..600].fill(0);
    sandbox.write("c", &holed);
    assert_eq!(sandbox.run("10 --checkpoint c").ok(), "724\n");
    sandbox.write("c", [&holed[..], &[0; 40_000]].concat());
    sandbox.run("10 --checkpoint c").fails(1, "damaged at line");
}

#[test]
fn files_of_other_counts_are_refused_and_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.run("9 --checkpoint c").ok();
    sandbox.write("notes", "my notes");
    for (name, old, new) in
        [("format", "checkpoint 3", "checkpoint 4"), ("partition", "partition=1", "partition=9")]
    {
        sandbox.write(name, sandbox.read("c"));
        forge(&sandbox, name, |body| body.replace(old, new));
    }
    for (name, flags, cause) in [
        ("c", "10", "N = 9"),
        ("c", "9 --unique", "unique"),
        ("c", "9 --block 1,1", "squares"),
        ("c", "9 --shard 1/2", "shard 1/1"),
        ("notes", "9 --salvage", "not a queens checkpoint"),
        ("format", "9 --salvage", "newer"),
        ("partition", "9", "newer"),
    ] {
        let before = sandbox.read(name);
        sandbox.run(&format!("{flags} --checkpoint {name}")).fails(2, cause);
        assert_eq!(sandbox.read(name), before);
    }
    sandbox.run("9 --checkpoint .").fails(2, "not a regular file");
    sandbox.run("9 --checkpoint absent/c").fails(1, "absent");
}

#[test]
fn a_wrong_total_goes_to_the_error_message_with_exit_3() {
    let sandbox = Sandbox::new();
    sandbox.run("9 --checkpoint c").ok();
    forge(&sandbox, "c", add_to_unit(3, 2));
    sandbox.run("9 --checkpoint c").fails(3, "354, but the published value is 352");
    sandbox.run("merge c").fails(3, "354");
}

#[test]
fn a_time_limit_saves_and_exits_85_and_a_long_count_says_so() {
    let sandbox = Sandbox::new();
    let run = sandbox.run("26 -t 1 --checkpoint c --time-limit 200ms");
    assert!(run.err.contains("over an hour"), "{run:?}");
    run.fails(85, "The same command goes on");
    assert_eq!(sandbox.run("merge c --format missing").out, "1\n");
}

#[cfg(unix)]
pub mod unix {
    use std::process::{Child, Stdio};
    use std::time::Duration;

    use super::*;

    pub fn start(sandbox: &Sandbox, arguments: &str) -> Child {
        sandbox.command(arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    }

    /// Waits until a run has named itself in this file.
    pub fn wait_for_run(sandbox: &Sandbox, name: &str) {
        while !std::fs::read_to_string(sandbox.path().join(name))
            .is_ok_and(|text| text.contains("\nr "))
        {
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    #[test]
    fn a_file_that_is_removed_is_written_again_and_one_that_is_replaced_is_a_failure() {
        for (meddle, code, kept) in [
            ("rm c", 85, Some("c")),
            ("echo x > d; mv d c", 1, Some("c.displaced")),
            (": > c", 1, None),
        ] {
            let sandbox = Sandbox::new();
            let mut child = start(&sandbox, "20 --engine backtrack -t 1 --checkpoint c");
            wait_for_run(&sandbox, "c");
            sandbox.shell(&format!("{meddle}; kill {}", child.id())).ok();
            assert_eq!(child.wait().unwrap().code(), Some(code), "{meddle}");
            if let Some(name) = kept {
                assert_eq!(sandbox.run(&format!("status {name} --format json")).json()["n"], 20);
            }
        }
    }

    #[test]
    fn a_dangling_link_is_named_and_a_read_only_file_reprints() {
        let sandbox = Sandbox::new();
        sandbox
            .shell("ln -s nowhere link; $Q 8 --checkpoint link")
            .fails(2, "dangling link, to nowhere");
        sandbox.run("8 --checkpoint c").ok();
        sandbox.write("half", &sandbox.read("c")[..400]);
        // Root may write any file, unless it gives that up.
        let user =
            "chmod 444 c half; [ $(id -u) != 0 ] || as='setpriv --bounding-set -dac_override';";
        assert_eq!(sandbox.shell(&format!("{user} $as $Q 8 --checkpoint c")).ok(), "92\n");
        sandbox.shell(&format!("{user} $as $Q 8 --checkpoint half")).fails(1, "ermission denied");
    }

    #[test]
    fn a_salvage_on_a_full_disk_leaves_no_copy() {
        let sandbox = Sandbox::new();
        sandbox.run("13 --engine backtrack --checkpoint c").ok();
        let mut damaged = sandbox.read("c");
        damaged[700] ^= 1;
        sandbox.write("c", &damaged);
        sandbox.shell("ulimit -f 1; $Q 13 --checkpoint c --salvage").fails(1, "c.damaged");
        assert_eq!((sandbox.shell("ls").ok(), sandbox.read("c")), ("c\n".into(), damaged));
    }

    #[test]
    fn signals_save_and_a_second_writer_is_refused() {
        for signal in ["INT", "TERM", "USR1"] {
            let (sandbox, command) = (Sandbox::new(), "24 -t 1 --checkpoint c");
            let mut child = start(&sandbox, command);
            while sandbox.path().join("c").metadata().map_or(true, |file| file.len() == 0) {
                std::thread::sleep(Duration::from_millis(5));
            }
            sandbox.run(command).fails(1, "another process");
            sandbox.shell(&format!("for i in 1 2 3; do kill -{signal} {}; done", child.id())).ok();
            assert_eq!(child.wait().unwrap().code(), Some(85));
        }
    }

    #[test]
    fn kill_9_at_any_moment_loses_no_solution() {
        let (sandbox, command) =
            (Sandbox::new(), "16 --engine backtrack --simd portable -t 1 --checkpoint c");
        let saved = || {
            std::fs::read_to_string(sandbox.path().join("c"))
                .unwrap_or_default()
                .matches("\nt ")
                .count()
        };
        for (millis, must_save) in [(0, false), (2, false), (5, false), (20, false), (30, true)] {
            let (before, mut child) = (saved(), start(&sandbox, command));
            while must_save && saved() == before {
                std::thread::sleep(Duration::from_millis(5));
            }
            std::thread::sleep(Duration::from_millis(millis));
            child.kill().and_then(|()| child.wait()).unwrap();
        }
        let resumed = sandbox.run("16 --checkpoint c");
        assert!(resumed.err.contains("Resuming"), "{resumed:?}");
        assert_eq!(resumed.ok(), "14772512\n");
    }

    #[test]
    fn a_full_disk_keeps_what_was_saved() {
        let sandbox = Sandbox::new();
        sandbox
            .shell("ulimit -f 2; $Q 13 --engine backtrack --checkpoint c")
            .fails(1, "what was saved is kept");
        let resumed = sandbox.run("13 --checkpoint c");
        assert!(resumed.err.contains("Resuming"), "{resumed:?}");
        assert_eq!(resumed.ok(), "73712\n");
    }
}
