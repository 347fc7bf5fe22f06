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
        "\u{feff}# Q(n)\r\n\r\n 8\t92 # classic\r\n9  0352\r\n27 1\r\n28 1\r\n99 {}",
        "9".repeat(80)
    );
    for (arguments, out, left) in [
        ("oeis --check -", "8 92\n9 352\n", "27-28,99"),
        ("oeis --check - --to 8", "8 92\n", "9,27-28,99"),
    ] {
        let run = Sandbox::new().feed(arguments, &*file);
        assert!(run.err.contains(&format!("Left unchecked: {left} ")), "{run:?}");
        assert_eq!(run.ok(), out);
    }
}

#[test]
fn bad_input_is_refused_before_any_counting() {
    run("oeis A000045 --to 5").fails(2, "A000170");
    run("oeis --from 9 --to 5").fails(2, "past --to");
    run("oeis A002562 --from 0 --to 5").fails(2, "starts at index 1");
    run("oeis --to 22 --memory 12M -t 1").fails(2, "at least");
    for (file, cause) in [
        ("4 2\n5 ten\n", "line 2"),
        ("4 2\n14 365,596\n", "line 2"),
        ("5 10\n5 10\n", "must rise"),
        ("# none\n", "no terms"),
    ] {
        Sandbox::new().feed("oeis --check -", file).fails(2, cause);
    }
}
