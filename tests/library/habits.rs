//! Titles, fences and line ends change nothing, and a changed queen or block always shows.

use std::io::Read;

use proptest::prelude::*;
use queens::{Counter, Error, Position, Square, check, construct};

use crate::notations::{answers, drawings, spellings};
use crate::{board, puzzles, seeded};

const HABITS: [fn(&str) -> String; 8] = [
    |text| text.into(),
    |text| format!("Results of my solver\n\n{text}"),
    |text| format!("Solution 1:\n{text}"),
    |text| format!("```text\n{text}\n```\n"),
    |text| format!("{text}\n\nTotal solutions: 92\n"),
    |text| format!("\n\n{text}\n\n\n"),
    |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
    |text| text.lines().map(|line| format!("\u{1b}[32m{line}\u{1b}[0m  \n")).collect(),
];

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn one_wrong_answer_among_right_ones_never_passes(size in 5..=11usize, seed: u64, wrong in 0..3usize, column in 0..5usize, shift in 1..5usize, habit in 0..HABITS.len()) {
        let plain = Position::new(size).unwrap();
        let mut all: Vec<_> = (0..3).map(|more| Counter::new().complete(&plain, seed ^ more).unwrap().unwrap()).collect();
        let texts = |all: &[Vec<usize>]| -> Vec<String> {
            let [a, b, c] = [0, 1, 2].map(|answer| spellings(&all[answer]));
            (0..a.len()).map(|way| HABITS[habit](&[&*a[way], &b[way], &c[way]].join("\n\n"))).collect()
        };
        let expected: Vec<Vec<u32>> = all.iter().map(|rows| rows.iter().map(|&row| row as u32).collect()).collect();
        for text in texts(&all) {
            let read = answers(&text);
            prop_assert!(read.as_ref().ok() == Some(&expected), "{text}\n{read:?}");
        }
        let clean = all[wrong].clone();
        all[wrong][column] = (clean[column] + shift - 1) % size + 1;
        for text in texts(&all) {
            prop_assert!(answers(&text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_board_reads_the_same_under_any_habit(puzzle in puzzles(4..=10), habit in 0..HABITS.len()) {
        prop_assume!(puzzle.queens().iter().all(|queen| !puzzle.blocked().contains(queen)));
        let position = Position::from(puzzle);
        for text in drawings(&position).iter().map(|text| HABITS[habit](text)) {
            let read = text.parse::<Position>();
            prop_assert!(read.as_ref().ok() == Some(&position), "{text}\n{read:?}");
        }
    }
}

#[test]
fn no_mark_can_be_changed_or_lost_in_silence() {
    let puzzle = board(5)
        .with_queen(Square::new(1, 2))
        .and_then(|board| board.with_block(Square::new(1, 4)));
    let position = Position::from(puzzle.unwrap().with_block(Square::new(5, 1)).unwrap());
    for (clean, habit) in drawings(&position).iter().zip(HABITS.iter().cycle()) {
        for (place, _) in clean.match_indices(['Q', 'x', '#']) {
            for slip in ["", ".", "o", "K"] {
                let text = habit(&format!("{}{slip}{}", &clean[..place], &clean[place + 1..]));
                assert!(text.parse::<Position>().ok().as_ref() != Some(&position), "{text}");
            }
        }
    }
}

#[test]
fn json_keeps_every_constraint_or_refuses_it_by_name() {
    let read = |text: &str| Position::read(text.as_bytes());
    let plain = read(r#"{"n": 4, "blocked": [[1, 2]]}"#).unwrap().position;
    let named =
        read(r#"{"id": 3, "n": 4, "name": "the \"side\" door", "blocked": [[1, 2]]}"#).unwrap();
    assert!(named.position == plain && named.note.unwrap().contains(r#"the key "id""#));
    assert_eq!(read(r#"{"n": 4, "blocks": [[0, 1]]}"#).unwrap().position, plain);
    assert_eq!(read("letting n = 4\nletting blocks = [[1, 2]]").unwrap().position, plain);
    assert_eq!(
        read("letting n = 4\nletting init = [[0, 1]]").unwrap().position.queens(),
        plain.blocked()
    );
    for (extra, cause) in [
        (r#""holes": [[1, 3]]"#, "holes"),
        (r#""start": "b2""#, "start"),
        (r#""queens": []"#, "twice"),
    ] {
        let refusal = read(&format!(r#"{{"n": 4, "queens": [[1, 1]], {extra}}}"#)).unwrap_err();
        assert!(refusal.to_string().contains(cause), "{refusal}");
    }
}

#[test]
fn a_parameter_file_may_have_comments_and_a_comma_after_its_last_pair() {
    let read = |list: &str| format!("letting n = 4\nletting blocks = {list}").parse::<Position>();
    for list in ["[[1,2],\n[3,4],\n]\n", "[[1, 2], [3, 4], ]", "[[1,2], $ the door\n[3,4]] $ all"] {
        assert_eq!(read(list).unwrap().blocked(), [Square::new(1, 2), Square::new(3, 4)], "{list}");
    }
    for cut_short in ["[[1,2],\n[3,4],\n", "[[1,2],\n[3,],\n]", "[[1,2],,\n]"] {
        assert!(read(cut_short).is_err(), "{cut_short}");
    }
}

#[test]
fn a_long_input_reads_as_its_start_does() {
    let rows: Vec<usize> = construct(46_000).unwrap().collect();
    let one_to_a_line: String = rows.iter().map(|row| format!("{row}\n")).collect();
    assert_eq!(answers(&one_to_a_line).unwrap()[0].len(), rows.len());
    let labelled = "1 2 3 4\n. . Q .\nQ . . .\n. . . Q\n. Q . .\n\n".repeat(10_000);
    assert_eq!(answers(&labelled).unwrap().len(), 10_000);
}

#[test]
fn an_endless_input_is_refused_at_its_first_misfit() {
    /// Some text, again and again.
    struct Endless(&'static [u8]);
    impl Read for Endless {
        fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
            (&mut &*self.0).read(buffer)
        }
    }
    for line in [".\n", "Q . .\n", "[\n", "1 2 3\n", "\0"] {
        assert!(check(Endless(line.as_bytes()), |_| Ok::<(), Error>(())).is_err(), "{line}");
    }
}
