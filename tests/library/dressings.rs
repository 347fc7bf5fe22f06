//! A known board or list of answers, in random margins, labels and titles, reads as the clean one or
//! is refused. With one value spoiled it never passes.

use proptest::prelude::*;
use queens::{Counter, Error, Position, Square, check_for_size};

use crate::{board, puzzles, seeded};

const TITLES: [&str; 6] =
    ["", "", "My solver\n", "AMD Ryzen 5 3600\n\n", "Run of 2027-01-02 at 12:30:45\n", "```\n"];
const FOOTERS: [&str; 5] = ["", "", "\nDone in 0.25 s\n", "Nodes visited: 81234\n", "\n\n"];

/// How cells are laid out as a table.
#[derive(Clone, Debug)]
struct Sheet {
    /// A bar stands for Markdown.
    separator: &'static str,
    /// Empty rows above, and empty columns on the left and on the right.
    margins: [usize; 3],
    has_header: bool,
    /// The number of the first row, if they are numbered.
    first_label: Option<usize>,
}

fn sheets() -> impl Strategy<Value = Sheet> {
    let separators = prop::sample::select(vec![",", ";", "\t", " ", "|"]);
    (separators, [0..3usize, 0..3usize, 0..3usize], any::<bool>(), prop::option::of(0..2usize))
        .prop_map(|(separator, margins, has_header, first_label)| {
            let margins = if [" ", "|"].contains(&separator) { [0; 3] } else { margins };
            Sheet { separator, margins, has_header, first_label }
        })
}

impl Sheet {
    fn lay_out(&self, header: Vec<String>, mut rows: Vec<Vec<String>>) -> String {
        let blank = |cells: usize| vec![String::new(); cells];
        let mut header = if self.has_header { header } else { blank(header.len()) };
        if let Some(first) = self.first_label {
            (first..).zip(&mut rows).for_each(|(label, row)| row.insert(0, label.to_string()));
            header.insert(0, String::new());
        }
        let [above, left, right] = self.margins;
        let line = |cells: &[String]| {
            let joined = [&blank(left), cells, &blank(right)].concat().join(self.separator);
            if self.separator == "|" { format!("|{joined}|\n") } else { joined + "\n" }
        };
        let mut text = line(&blank(header.len())).repeat(above);
        if self.separator == "|" {
            text += &(line(&header) + &line(&vec!["-".into(); header.len()]));
        } else if self.has_header {
            text += &line(&header);
        }
        text + &rows.iter().map(|row| line(row)).collect::<String>()
    }

    fn board(&self, position: &Position, open: &str) -> String {
        let lines = || 1..=position.size();
        let mark = |square| match square {
            _ if position.queens().contains(&square) => "Q".to_owned(),
            _ if position.blocked().contains(&square) => "x".to_owned(),
            _ => open.to_owned(),
        };
        let row = |row| lines().map(|column| mark(Square::new(row, column))).collect();
        let files = lines().map(|file| char::from(b'a' + file as u8 - 1).to_string());
        self.lay_out(files.collect(), lines().map(row).collect())
    }
}

fn read(size: Option<usize>, text: &str) -> Result<Vec<Vec<u32>>, Error> {
    let mut all = Vec::new();
    check_for_size(size, text.as_bytes(), |solution| {
        all.push(solution.rows.to_vec());
        Ok::<(), Error>(())
    })?;
    Ok(all)
}

fn solutions(size: usize) -> Vec<Vec<u32>> {
    let all = Counter::new().threads(1).list(&board(size)).unwrap();
    all.iter().map(|solution| solution.rows().iter().map(|&row| row.into()).collect()).collect()
}

/// Some answers in every dress. The number at the end is their count.
fn dressed(answers: &[Vec<u32>], sheet: &Sheet, first_row: u32) -> Vec<String> {
    let size = answers[0].len();
    let cells =
        |rows: &Vec<u32>| rows.iter().map(|row| (row - 1 + first_row).to_string()).collect();
    let cells: Vec<Vec<String>> = answers.iter().map(cells).collect();
    let each = |write: &dyn Fn(usize, &[String]) -> String| -> String {
        (1..).zip(&cells).map(|(number, rows)| write(number, rows) + "\n").collect()
    };
    let drawn = |rows: &Vec<u32>| {
        let queens = rows.iter().zip(1..).map(|(&row, column)| Square::new(row as usize, column));
        sheet.board(&Position::new(size).unwrap().with_squares(queens, []).unwrap(), ".")
    };
    let named = |stem: &str| (1..=size).map(|column| format!("{stem}{column}")).collect();
    let count = answers.len();
    vec![
        sheet.lay_out(named("Q"), cells.clone()),
        sheet.lay_out(named("column_"), cells.clone()),
        each(&|number, rows| format!("{number}. {}", rows.join(" "))),
        each(&|number, rows| format!("{number}) [{}]", rows.join(", "))),
        each(&|number, rows| format!("#{number} {}", rows.join(","))),
        each(&|number, rows| format!("Solution {number}: {}", rows.concat())),
        each(&|number, rows| format!("Solution {number}\n{}", rows.join(" "))),
        format!("{}{count}\n", each(&|_, rows| rows.join(" "))),
        format!("{count}\n{}", each(&|_, rows| rows.concat())),
        format!("{}{count}\n", answers.iter().map(drawn).collect::<Vec<_>>().join("\n")),
    ]
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_dressed_board_is_the_clean_one(puzzle in puzzles(3..=9), sheet in sheets(), title in 0..TITLES.len(), footer in 0..FOOTERS.len()) {
        prop_assume!(puzzle.queens().iter().all(|queen| !puzzle.blocked().contains(queen)));
        let position = Position::from(puzzle);
        let text = [TITLES[title], &sheet.board(&position, "."), FOOTERS[footer]].concat();
        let read = text.parse::<Position>();
        prop_assert!(read.as_ref().ok() == Some(&position), "{text}\n{read:?}");
    }

    #[test]
    fn with_its_size_a_sheet_of_empty_cells_is_the_clean_board_or_refused(puzzle in puzzles(3..=9), sheet in sheets()) {
        prop_assume!(sheet.separator != " " && puzzle.queens().iter().all(|queen| !puzzle.blocked().contains(queen)));
        let position = Position::from(puzzle);
        let text = sheet.board(&position, "");
        match Position::read_for_size(Some(position.size()), text.as_bytes()) {
            Ok(reading) if reading.position.size() == position.size() => prop_assert!(reading.position == position, "{text}"),
            _ => prop_assert!(sheet.margins != [0; 3], "{text}"),
        }
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn dressed_answers_are_the_clean_ones_and_a_spoiled_one_never_passes(
        size in 4..=7usize, sheet in sheets(), first_row in 0..2u32, title in 0..TITLES.len(), footer in 0..FOOTERS.len(),
        which: prop::sample::Index, column: prop::sample::Index, shift in 1..4u32,
    ) {
        let mut answers = solutions(size);
        let framed = |text: String| [TITLES[title], &text, FOOTERS[footer]].concat();
        for text in dressed(&answers, &sheet, first_row).into_iter().map(framed) {
            let with_size = read(Some(size), &text);
            prop_assert!(with_size.as_ref().ok() == Some(&answers), "{text}\n{with_size:?}");
            match read(None, &text) {
                Ok(without_size) => prop_assert!(without_size == answers, "{text}"),
                Err(error) => prop_assert!(matches!(error, Error::Syntax { .. }), "{text}\n{error}"),
            }
        }
        let which = which.index(answers.len());
        let row = &mut answers[which][column.index(size)];
        *row = (*row + shift - 1) % size as u32 + 1;
        for text in dressed(&answers, &sheet, first_row).into_iter().map(framed) {
            prop_assert!(read(Some(size), &text).is_err() && read(None, &text).is_err(), "{text}");
        }
    }
}

#[test]
fn text_that_could_hold_an_answer_allows_no_verdict() {
    let sentences: String = (1..)
        .zip([3, 1, 4, 2])
        .map(|(column, row)| format!("Queen in row {row}, column {column}\n"))
        .collect();
    for hidden in [&*sentences, "Another is 3142\n", "Another is a2-b4-c1-d3\n", "Also 1-1-2-2\n"] {
        for text in [hidden.to_owned(), format!("2 4 1 3\n{hidden}"), format!("{hidden}2 4 1 3\n")]
        {
            for size in [None, Some(4)] {
                assert!(matches!(read(size, &text), Err(Error::Syntax { .. })), "{text}");
            }
        }
    }
    assert!(matches!(read(Some(3), "Solution: one three two"), Err(Error::Syntax { .. })));
    assert!(matches!(read(Some(3), "Solution: 132"), Err(Error::WrongAnswer { .. })));
    for nothing in ["[]", "0", "No solution for N = 3", "Total: 0", "=====UNSATISFIABLE====="] {
        assert_eq!(read(Some(3), nothing).unwrap().len(), 0, "{nothing}");
    }
    assert_eq!([read(None, "[]").unwrap().len(), read(Some(0), "[]").unwrap().len()], [0, 1]);
}

#[test]
fn a_fault_that_could_be_in_the_reading_is_no_wrong_answer() {
    for (size, text, cause) in [
        (Some(4), "0,1,2,3\n1,3,0,2\n2,0,3,1\n", "or rows under a header"),
        (None, "2 4 1 3\n3 1 4 2\n3\n", "no count of the 2 answers"),
        (None, ",,,,\n,,,Q,\n,Q,,,\n,,,,Q\n,,Q,,\n", "5×5, or one of 4×4"),
        (Some(4), "2 4 1 3 3 1 4 2", "but N is 4"),
        (None, ".*..\n...*\n*...\n..*.", "has no queen"),
    ] {
        let error = read(size, text).unwrap_err();
        assert!(
            matches!(error, Error::Syntax { .. }) && error.to_string().contains(cause),
            "{text}\n{error}"
        );
    }
    assert_eq!(read(Some(4), ",,,,\n,,,Q,\n,Q,,,\n,,,,Q\n,,Q,,\n").unwrap(), [[2, 4, 1, 3]]);
}
