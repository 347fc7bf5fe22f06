use crate::{Sandbox, run};

#[test]
fn each_sequence_is_a_b_file_from_its_first_index() {
    let all = run("oeis --to 5 --engine parity");
    assert_eq!(all.err.matches("matches the published value").count(), 6);
    assert_eq!(all.ok(), "0 1\n1 1\n2 0\n3 0\n4 2\n5 10\n");
    assert_eq!(run("oeis a002562 --to 5").ok(), "1 1\n2 0\n3 0\n4 1\n5 2\n");
    assert_eq!(run("oeis A032522 --from 7 --to 9").ok(), "7 8\n8 4\n9 16\n");
    assert_eq!(run("oeis A033148 --to 1").ok(), "0 1\n1 1\n");
}

#[test]
fn a_check_names_each_term_that_differs() {
    let run = Sandbox::new().feed("oeis --check - --quiet", "4 2\n5 11\n6 4\n7 41\n");
    assert_eq!((run.code, &*run.out), (3, "4 2\n6 4\n"));
    assert!(
        run.err.contains("line 2: a(5) is 10, but the file has 11")
            && run.err.contains("line 4: a(7)"),
        "{run:?}"
    );
}

#[test]
fn a_check_reads_files_saved_by_hand_and_says_what_it_left() {
    let file = format!(
        "\u{feff}# Q(n)\r\n\r\n 8\t92 # classic\r\n9  0352\r\n27 234907967154122528\r\n30 8\r\n99 {}",
        "9".repeat(80)
    );
    let all = Sandbox::new().feed("oeis --check -", &*file);
    for told in [
        "Recomputed: 8-9.",
        "published values: 27.",
        "30 (over a minute",
        "99 (past the limit",
        "3 terms of A000170",
    ] {
        assert!(all.err.contains(told), "{told}: {all:?}");
    }
    assert_eq!(all.ok(), "8 92\n9 352\n");
    let some = Sandbox::new().feed("oeis --check - --to 8", &*file);
    assert!(some.err.contains("Left unchecked: 9,27,30 (past --to)"), "{some:?}");
    assert_eq!(some.ok(), "8 92\n");
}

#[test]
fn terms_that_are_too_slow_are_judged_by_what_is_published() {
    let check = |arguments: &str, file: &str| {
        Sandbox::new().feed(&format!("oeis --check -{arguments}"), file)
    };
    let wrong = check("", "8 92\n24 226732487925864\n");
    assert!(
        wrong.code == 3 && wrong.err.contains("a(24) is published as 227514171973736"),
        "{wrong:?}"
    );
    check("", "30 12\n").fails(3, "modulo 8");
    check("", "30 8\n40 1\n").fails(1, "no term of A000170");
    check(" --to 5", "8 92\n").fails(1, "no term");
    check("", "29 8\n").fails(1, "rests on one unconfirmed run");
    assert_eq!(check("", "29 28898919943828158328\n").ok(), "");
    assert_eq!(check(" A260320", "27 29363495854214938\n").ok(), "");

    // Row 26 of the triangle starts at index 326.
    let row = |outer: u128, inner: u128| -> String {
        let term = |place| {
            [(1, outer), (26, outer), (13, inner), (14, 1)]
                .iter()
                .find(|term| term.0 == place)
                .map_or(0, |term| term.1)
        };
        (1..=26).map(|place| format!("{} {}\n", 325 + place, term(place))).collect()
    };
    let half = 22_317_699_616_364_044 / 2;
    check(" A059963", &row(half - 1, 1)).fails(1, "Left unchecked: 326-351");
    check(" A059963", &row(half, 1)).fails(3, "must add up to");
    check(" A059963", &row(half - 2, 3)).fails(3, "a(338) must be the same as a(339)");
}

#[test]
fn a_fence_is_passed_over_but_a_spreadsheet_s_error_is_not() {
    let check = |file: &str| Sandbox::new().feed("oeis --check -", file);
    assert_eq!(check("```csv\nn,count\n4,2\n```\n").ok(), "4 2\n");
    check("n,count\n#REF!,2\n5,10\n").fails(2, "line 2");
}

#[test]
fn a_file_s_name_or_header_tells_its_sequence() {
    let (sandbox, terms) = (Sandbox::new(), "7 6\n8 12\n");
    for (name, header) in [
        ("b002562.txt", ""),
        ("A002562 (1).csv", "n,a(n)\n"),
        ("terms", "# A002562, from A000170\n"),
        ("table", "\"n\",\"A002562\"\n"),
    ] {
        sandbox.write(name, format!("{header}{terms}"));
        let mut command = sandbox.command("oeis --check");
        command.arg(name);
        let run = crate::finish(command, "");
        assert!(run.err.contains("as A002562"), "{run:?}");
        assert_eq!(run.ok(), terms);
    }
    sandbox.run("oeis A000170 --check b002562.txt -q").fails(3, "2 terms of A000170");
    sandbox.write("b000045.txt", terms);
    sandbox.run("oeis --check b000045.txt").fails(2, "it names A000045");
    sandbox.write("b000170.txt", format!("# A002562\n{terms}"));
    sandbox
        .run("oeis --check b000170.txt")
        .fails(2, "its name says A000170, but its header says A002562");
}

#[test]
fn the_symmetry_classes_and_the_triangle_are_computed() {
    let values = |arguments: &str| {
        let file = run(&format!("oeis {arguments}")).ok();
        file.lines().map(|line| line.split_once(' ').unwrap().1).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(values("A260318 --to 13"), "1 0 0 1 1 0 0 0 0 0 0 4 4");
    assert_eq!(values("A260319 --to 13"), "0 0 0 0 0 1 2 1 4 3 12 18 32");
    assert_eq!(values("A260320 --to 13"), "0 0 0 0 1 0 4 11 42 89 329 1765 9197");
    assert_eq!(values("A059963 --to 15"), "1 0 0 0 0 0 0 1 1 0 2 2 2 2 2");
    assert_eq!(values("A059963 --from 35 --to 38"), "8 4 28 30");
    assert!(run("oeis A059963 --to 91").err.contains("Row 13 adds up to 73712: matches"));
}

#[test]
fn a_table_goes_on_from_its_directory_of_checkpoints() {
    let sandbox = Sandbox::new();
    let stopped = sandbox.run("oeis --from 24 --to 25 --checkpoint table --time-limit 50ms");
    stopped.fails(85, "24-all.ckpt");
    for sequence in ["A260319", "A260320", "A059963"] {
        let command = format!("oeis {sequence} --to 12");
        let expected = run(&command).ok();
        for _ in 0..2 {
            assert_eq!(sandbox.run(&format!("{command} --checkpoint table")).ok(), expected);
        }
    }
    assert_eq!(sandbox.run("merge table/12-half-turn.ckpt").ok(), "80\n");
    sandbox.write("table/11-all.ckpt", sandbox.read("table/12-all.ckpt"));
    sandbox.run("oeis --from 11 --to 11 --checkpoint table").fails(2, "11-all.ckpt");
    sandbox.run("oeis --to 4 --checkpoint table/12-all.ckpt").fails(1, "directory");
}

#[test]
fn bad_input_is_refused_before_any_counting() {
    run("oeis A000045 --to 5").fails(2, "A000170");
    run("oeis --from 9 --to 5").fails(2, "past --to");
    run("oeis A002562 --from 0 --to 5").fails(2, "starts at index 1");
    run("oeis --to 33").fails(2, "0 to 32");
    run("oeis A059963 --to 529").fails(2, "1 to 528");
    run("oeis --to 22 --memory 12M -t 1").fails(2, "at least");
    for (file, cause) in [
        ("4 2\n5 ten\n", "line 2"),
        ("4 2\n14 365,59\n", "line 2"),
        ("O 1\n1 1\n", "line 1"),
        ("n,a(n)\nNaN,4\n7,40\n", "line 2"),
        ("n,a(n)\n8,92\n14,365,596\n", "more cells"),
        ("8 93 13\n9 353 47\n", "--column"),
        ("92\n352\n", "--from"),
        ("8 9\u{0}2\n", "control character"),
        ("# none\n", "no terms"),
    ] {
        Sandbox::new().feed("oeis --check -", file).fails(2, cause);
    }
}

#[test]
fn json_has_the_terms_and_the_verdicts_on_a_file() {
    use serde_json::json;
    let terms = json!([{"index": 7, "value": "6"}, {"index": 8, "value": "12"}]);
    assert_eq!(
        run("oeis A002562 --from 7 --to 8 --format json").json(),
        json!({"sequence": "A002562", "terms": terms})
    );
    let ran = Sandbox::new().feed("oeis --check - --to 8 --format json", "7 40\n8 93\n9 352\n");
    let verdict: serde_json::Value = serde_json::from_str(&ran.out).unwrap();
    assert_eq!((ran.code, &verdict["exit_code"]), (3, &json!(3)));
    assert_eq!(verdict["terms"], json!([{"index": 7, "value": "40"}]));
    assert_eq!(verdict["file"], json!({"checked": [7, 8], "differing": [8], "unchecked": [9]}));
}
