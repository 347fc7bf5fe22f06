//! The one reader, as `--board`, `check` and `FromStr` use it.

use proptest::prelude::*;
use queens::{Error, Position, Puzzle, Solution, Square, check, construct};

use crate::{puzzles, seeded};

pub fn answers(text: &str) -> Result<Vec<Vec<u32>>, Error> {
    let mut all = Vec::new();
    check(text.as_bytes(), |solution| {
        all.push(solution.rows.to_vec());
        Ok::<(), Error>(())
    })?;
    Ok(all)
}

/// Each row of a position, as a mark for each square.
fn marks(position: &Position, [open, blocked, queen]: [&str; 3]) -> Vec<Vec<String>> {
    let mark = |square| match square {
        _ if position.queens().contains(&square) => queen,
        _ if position.blocked().contains(&square) => blocked,
        _ => open,
    };
    let lines = || 1..=position.size();
    lines()
        .map(|row| lines().map(|column| mark(Square::new(row, column)).to_owned()).collect())
        .collect()
}

fn pairs(squares: &[Square]) -> Vec<[usize; 2]> {
    squares.iter().map(|square| [square.row, square.column]).collect()
}

/// A row of marks, with each run of ones added up.
fn fen_rank(row: &str) -> String {
    let runs = row.as_bytes().chunk_by(|a, b| [*a, *b] == *b"11");
    runs.map(|run| if run[0] == b'1' { run.len().to_string() } else { char::from(run[0]).into() })
        .collect()
}

/// A board in every notation that can show blocked squares.
pub fn drawings(position: &Position) -> Vec<String> {
    let size = position.size();
    let rows = |cells, between: &str| {
        marks(position, cells).iter().map(|row| row.join(between)).collect::<Vec<_>>()
    };
    let framed = |cells, rule: &str| {
        let lines = rows(cells, " | ").into_iter().map(|row| format!("| {row} |\n{rule}"));
        format!("{rule}{}", lines.collect::<String>())
    };
    let (blank, dots) = ([" ", "x", "Q"], [".", "#", "Q"]);
    let numbered = |first: usize| {
        let files: Vec<String> = (first..first + size).map(|file| file.to_string()).collect();
        let lines =
            (first..).zip(rows(blank, "|")).map(|(rank, row)| format!("{rank:2} |{row}|\n"));
        format!("   {}\n{}", files.join(" "), lines.collect::<String>())
    };
    vec![
        position.to_string(),
        framed(blank, &format!("{}+\n", "+---".repeat(size))),
        framed(blank, &format!("{}-\n", "----".repeat(size))),
        framed(["-", "x", "Q"], &format!("{}-\n", "----".repeat(size))),
        framed(blank, ""),
        framed(dots, "").replace('|', "│"),
        format!("My board\n{}", framed(blank, &format!("{}┼\n", "┼───".repeat(size)))),
        rows(blank, " | ").join("\n") + "\n",
        numbered(0),
        numbered(1),
        format!("{:?}", rows(dots, "")),
        format!("[{:#?}]", rows(dots, "")).replace('"', "'"),
        format!("{:?}", marks(position, dots)),
        rows(["1", "x", "Q"], "").iter().map(|row| fen_rank(row)).collect::<Vec<_>>().join("/"),
        format!(
            r#"{{"n": {size}, "queens": {:?}, "blocked": {:?}}}"#,
            pairs(position.queens()),
            pairs(position.blocked())
        ),
    ]
}

/// Some rows, from 1, in every notation of `check`.
pub fn spellings(rows: &[usize]) -> Vec<String> {
    let size = rows.len();
    let from_zero: Vec<usize> = rows.iter().map(|row| row - 1).collect();
    let pairs: Vec<(usize, usize)> = rows.iter().copied().zip(1..).collect();
    let each = |write: &dyn Fn(usize, usize) -> String| {
        pairs.iter().rev().map(|&(row, column)| write(row, column)).collect::<String>()
    };
    let position = pairs
        .iter()
        .try_fold(Position::new(size).unwrap(), |board, &(row, column)| {
            board.with_queen(Square::new(row, column))
        })
        .unwrap();
    let matrix = format!("{:?}", marks(&position, ["0", "", "1"])).replace('"', "");
    let mut all = vec![
        format!("{rows:?}"),
        format!("{rows:#?}"),
        format!("{from_zero:?}").replace(['[', ']', ','], ""),
        format!("[{from_zero:?}]"),
        format!("{rows:?}").replace(", ", "\n").replace(['[', ']'], ""),
        format!("q = {rows:?};\n----------\n==========\n"),
        format!("q = array1d(1..{size}, {rows:?});\n"),
        format!("{{\"n\": {size}, \"rows\": {rows:?}}}"),
        format!("{pairs:?}"),
        each(&|row, column| format!("{row},{column} ")),
        each(&|row, column| format!("{} {}\n", row - 1, column - 1)),
        each(&|row, column| format!("{}{} ", char::from(b'a' + column as u8 - 1), size + 1 - row)),
        format!("array({})", matrix.replace("], ", "],\n       ")),
        matrix.replace("], ", "]\n ").replace(',', "").replace('0', "0.").replace('1', "1."),
        matrix,
    ];
    all.extend((size <= 9).then(|| rows.iter().map(usize::to_string).collect()));
    all.extend(drawings(&position));
    all
}

#[test]
fn a_solution_is_one_in_every_notation_and_a_wrong_answer_is_wrong_in_every_one() {
    for size in [4, 5, 8, 9, 10, 11, 26] {
        let mut rows: Vec<usize> = construct(size).unwrap().collect();
        let expected: Vec<u32> = rows.iter().map(|&row| row as u32).collect();
        for text in spellings(&rows) {
            assert_eq!(
                answers(&text).unwrap_or_else(|error| panic!("{text}\n{error}")),
                std::slice::from_ref(&expected),
                "{text}"
            );
            assert_eq!(
                answers(&format!("{text}\n\n{text}")).map(|all| all.len()).ok(),
                Some(2),
                "{text}"
            );
        }
        rows.sort_unstable();
        for text in spellings(&rows) {
            assert!(matches!(answers(&text), Err(Error::WrongAnswer { .. })), "{text}");
        }
    }
}

#[test]
fn a_fault_is_named_in_the_writer_s_own_terms() {
    for (text, cause) in [
        ("0 2 3 1", "queens on 2,1 and 3,2, counting from 0,"),
        ("a1 b3 c4 d2", "queens on b3 and c4"),
        ("(1,1) (1,1) (3,4) (4,2)", "two queens are on 1,1"),
        (
            "6 2 4 6 1 3 5",
            "a list of rows (1 position, N = 7), or numbered rows (1 position, N = 6)",
        ),
        ("Q...\n....\n....\n....", "has 1 queen, not 4"),
        (".*..\n...*\n*...\n..*.", "are blocked squares"),
        ("2 4 1 3\n1 3 0 2", "line 2: column 3 has row 0"),
        ("[2, 4, 1, 3", "no closing `]`"),
        ("[[2, 4, 1, 3], 7]", "expected a list"),
        ("[[0, 0], [1, 1]]", "pairs (1 position, N = 2), or a matrix"),
    ] {
        let message = answers(text).unwrap_err().to_string();
        assert!(message.contains(cause), "{text}: {message}");
    }
    assert!("2 4 1 3\n3 1 4 2".parse::<Solution>().is_err());
    assert!("".parse::<Solution>().unwrap().rows().is_empty());
}

#[test]
fn what_could_be_several_boards_is_refused() {
    for text in [
        "6 2\n0 0\n0 1\n",
        "(1,2) (2,4) (3,1) (4,3)",
        "3 0 0 0",
        "2 4 1 3\n3 1 4 2",
        "..\n..\n\n..\n..\n",
        "|Q| |\n| | |\n| | |\n",
    ] {
        assert!(matches!(Position::read(text.as_bytes()), Err(Error::Syntax { .. })), "{text}");
    }
}

#[test]
fn a_note_says_how_any_but_a_plain_board_was_read() {
    let note = |text: &str| Position::read(text.as_bytes()).unwrap().note;
    assert_eq!(note("3\n. Q .\n. . .\nx . ."), None);
    assert_eq!(
        note("Holes\n*.\n.*").unwrap(),
        "Read as a drawn board: 2×2, with 0 queens and 2 blocked squares. Skipped as text: line 1 (\"Holes\"). `*` is a blocked square."
    );
    assert!(note("2 4 1 3").unwrap().contains("a list of rows: 4×4, with 4 queens"));
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_board_reads_the_same_in_every_notation(puzzle in puzzles(3..=12)) {
        prop_assert_eq!(&puzzle.to_string().parse::<Puzzle>().unwrap(), &puzzle);
        prop_assume!(puzzle.queens().iter().all(|queen| !puzzle.blocked().contains(queen)));
        let position = Position::from(puzzle);
        for text in drawings(&position) {
            let read = text.parse::<Position>();
            prop_assert!(read.as_ref().ok() == Some(&position), "{text}\n{read:?}");
        }
    }
}

/// A right answer with a few characters changed, added or lost.
fn mangled() -> impl Strategy<Value = String> {
    let edits = prop::collection::vec(
        (any::<prop::sample::Index>(), 0..2usize, "[-0-9Qx.|+/,;:='\"a \n\\[\\](){}♛]{0,2}"),
        1..4,
    );
    (prop::sample::select(spellings(&[2, 4, 1, 3, 5])), edits).prop_map(|(text, edits)| {
        let mut marks: Vec<char> = text.chars().collect();
        for (place, lost, added) in edits {
            let place = place.index(marks.len());
            marks.splice(place..place + lost, added.chars());
        }
        marks.into_iter().collect()
    })
}

proptest! {
    #![proptest_config(seeded(20_000))]

    #[test]
    fn a_mangled_text_never_panics_and_never_shrinks_the_board(text in mangled()) {
        match Position::read(text.as_bytes()) {
            Ok(reading) => prop_assert!(reading.position.size() >= 4 || !text.contains(['Q', '|']), "{text}"),
            Err(error) => prop_assert!(matches!(error, Error::Syntax { line: 1.., .. }), "{text}\n{error:?}"),
        }
        let outcome = answers(&text);
        prop_assert!(matches!(outcome, Ok(_) | Err(Error::Syntax { .. } | Error::WrongAnswer { .. })), "{text}\n{outcome:?}");
    }
}
