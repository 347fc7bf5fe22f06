//! `squares` and `check`.

use crate::{Sandbox, run};

fn squares(arguments: &str) -> Vec<Vec<u64>> {
    let csv = run(&format!("squares {arguments} --format csv")).ok();
    csv.lines().map(|row| row.split(',').map(|count| count.parse().unwrap()).collect()).collect()
}

#[test]
fn the_first_row_of_squares_is_a059963() {
    assert_eq!(squares("8")[0], [4, 8, 16, 18, 18, 16, 8, 4]);
    assert_eq!(squares("11")[0], [96, 219, 209, 295, 346, 350, 346, 295, 209, 219, 96]);
    assert!(squares("0").is_empty());
}

#[test]
fn squares_that_are_counted_or_derived_match_the_list_of_solutions() {
    // These have too many solutions to be listed, and eight, two and one symmetries.
    for board in ["15", "15 --block 3,8", "15 --block 1,2 --block 7,4"] {
        let mut expected = vec![vec![0; 15]; 15];
        for solution in run(&format!("list {board}")).ok().lines() {
            for (column, row) in solution.split(' ').enumerate() {
                expected[row.parse::<usize>().unwrap() - 1][column] += 1;
            }
        }
        assert_eq!(squares(board), expected, "{board}");
    }
}

#[test]
fn squares_has_four_formats() {
    assert_eq!(run("squares 4").ok(), "0  1  1  0\n1  0  0  1\n1  0  0  1\n0  1  1  0\n");
    assert!(run("squares 8 --color always").ok().contains("\u{1b}["));
    let json = run("squares 8 --queen a8 --format json").json();
    assert_eq!((&json["count"], &json["squares"][4][1]), (&"4".into(), &"1".into()));
    let svg = run("squares 8 --block 4,4 --format svg").ok();
    assert!(svg.contains("of 84</title>") && svg.contains("<title>4,4: 0</title>"), "{svg}");
}

#[test]
fn check_names_an_attacking_pair() {
    assert_eq!(run("check 1 5 8 6 3 7 2 4").ok(), "This is a solution for N = 8.\n");
    run("check 1 5 8 6 3 7 4 2").fails(3, "the queens on 8,3 and 4,7 attack");
    run("check 1 3 1").fails(3, "1,1 and 1,3");
    run("check 1 2").fails(3, "1,1 and 2,2");
    run("check 1 3 5 2").fails(2, "rows from 1 to 4");
    run("check 2 4 1 99999999999999999999").fails(2, "column 4");
    run("check 2 4 one 3").fails(2, "expected rows");
}

#[test]
fn check_reads_what_list_and_solve_print() {
    let check = |input: String| Sandbox::new().feed("check", input);
    for format in ["rows", "jsonl"] {
        let list = run(&format!("list 8 --format {format}")).ok();
        assert_eq!(check(list).ok(), "All 92 lines are solutions.\n");
    }
    assert!(check(run("solve 1000000 --format rows").ok()).ok().contains("N = 1000000"));
    check("\u{feff}2,4,1,3\r\n\r\n1 2 3 4\r\n".into()).fails(3, "stdin: line 3: the queens");
    check("\n".into()).fails(1, "nothing was checked");
}
