use proptest::prelude::*;
use queens::{Error, Puzzle, Square};

use crate::{board, seeded};

fn read(text: &str) -> Puzzle {
    Puzzle::from_drawing(text.as_bytes()).unwrap_or_else(|error| panic!("{text:?}: {error}"))
}

#[test]
fn every_way_to_save_a_board_reads_the_same() {
    let expected =
        board(3).with_queen(Square::new(1, 2)).unwrap().with_block(Square::new(3, 3)).unwrap();
    for text in [
        ".Q.\n...\n..*\n",
        "\u{feff}_ q _\r\n\r\n- - -\r\n0 0 #",
        "010\n000\n00x\n",
        "3\n. ♛ .\n. . .\n. . X\n",
        "My puzzle\n3\n.♕\u{fe0f}.\n...\n..*\n",
        "Puzzle 3,,\n,Q,\n,,\n,,*\n",
        "3;;\n;1;\n;;\n;;x\n;;;;;\n",
        "\tQ\t\n\t\t\n\t\t*\n",
        "\".\",\"Q\",\".\",\n\".\",\".\",\".\",\n\".\",\".\",\"*\",\n",
        "\t.Q.\n\t...\t\n\t..*\n\t\n",
        ",,,\n,.,Q,.\n,.,.,.\n,.,.,x\n",
        "| | | |\n|-|-|-|\n| |Q| |\n| | | |\n| | |x|\n",
        "| |Q| |\n|---|---|---|\n| | | |\n| | |x|\n",
        ".,Q,.,,\n,,,,\n.,.,.,,\n,,,,\n,,,,\n.,.,*,,\n",
        "1Q1/3/2x\n",
        "A puzzle\n1q1/3/2x w - - 0 1\n",
        "3 . Q .\n2 . . .\n1 . . x\n  a b c\n",
        "  a b c\n +-----+\n3|. Q .|3\n2|. . .|2\n1|. . x|1\n +-----+\n",
        "+---+---+---+\n| . | Q | . | 3\n+---+---+---+\n| . | . | . | 2\n| . | . | x | 1\n  a   b   c\n",
        ",A,B,C\n1,,Q,\n2,,,\n3,,,x\n",
        "\u{1b}[1;32m.\u{1b}[0mQ.\n...\n..*\n",
    ] {
        assert_eq!(read(text), expected, "{text:?}");
    }
}

#[test]
fn a_number_is_a_size_only_when_rows_follow() {
    let queen = board(1).with_queen(Square::new(1, 1)).unwrap();
    assert_eq!(
        [read("1"), read("1\nQ"), read("1\n1"), read("0\n"), read("1\n.")],
        [queen.clone(), queen.clone(), queen, board(1), board(1)]
    );
    assert_eq!(read("10\n00").queens(), [Square::new(1, 1)]);
    assert_eq!(read(&format!("10\n{}", "0000000000\n".repeat(10))), board(10));
    assert_eq!(read(",\n,\n"), board(2));
}

#[test]
fn utf_16_needs_its_mark() {
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let file: Vec<u8> = "\u{feff}.Q\r\n*.\r\n".encode_utf16().flat_map(bytes).collect();
        assert_eq!(Puzzle::from_drawing(&file).unwrap(), read(".Q\n*."));
        let unmarked = Puzzle::from_drawing(&file[2..]).unwrap_err();
        assert!(unmarked.to_string().contains("byte order mark"));
    }
}

#[test]
fn faults_are_named_with_their_line() {
    let wide = format!("{}\n", ".".repeat(33)).repeat(33);
    for (text, line, cause) in [
        ("", 1, "no board"),
        ("...\n..\n...\n", 2, "has 2 cells"),
        ("..\n.\n", 2, "has 1 cells"),
        ("...\n\n.?.\n...\n", 3, "unknown character '?'"),
        (".o.\n...\n...\n", 1, "unknown character 'o'"),
        ("..oo\n....\n....\n....\n", 1, "unknown character 'o'"),
        ("1Q1/4/3\n", 1, "rank 2 of this FEN has 4 squares"),
        ("1K1/3/3\n", 1, "rank 3 of this FEN"),
        ("...\n...\n", 2, "must be square"),
        ("..\n..\n..\n", 3, "must be square"),
        ("4\n...\n...\n...\n", 1, "size line says 4"),
        ("3\n...\n..\n...\n", 3, "has 2 cells"),
        ("A title\n...\n...\n....\n", 4, "has 4 cells"),
        ("Q,,\n,,\n,,\n,,\n", 4, "must be square"),
        (",Q,,,\n,,,,\n,,*,,\n", 3, "must be square"),
        (",,,\n1,,,\n,,,\n,,,\n,,,\n", 5, "must be square"),
        (&wide, 1, "limit is 32"),
    ] {
        let message = Puzzle::from_drawing(text.as_bytes()).unwrap_err().to_string();
        assert!(
            message.starts_with(&format!("line {line}: ")) && message.contains(cause),
            "{text:?}: {message}"
        );
    }
}

proptest! {
    #![proptest_config(seeded(5000))]

    #[test]
    fn any_bytes_give_a_board_or_a_syntax_error(bytes in prop_oneof![any::<Vec<u8>>(), "[.Q*012ab/|+,;\t \n\r\u{1b}\\[♛]{0,24}".prop_map(String::into_bytes)]) {
        let outcome = Puzzle::from_drawing(&bytes);
        prop_assert!(matches!(outcome, Ok(_) | Err(Error::Syntax { line: 1.., .. })), "{outcome:?}");
    }
}
