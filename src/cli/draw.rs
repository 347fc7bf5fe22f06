//! The ways to print a solution. Each takes the row of every column's queen, from 1.

use std::io::{self, Write};

use anstyle::{Ansi256Color, AnsiColor, Style};
use queens::{Puzzle, Square};

/// Writes solutions one to a line. Listing is bound by this, so each number's text is made ahead.
pub struct Lines {
    json: bool,
    /// Each row's digits and separator, padded, with their length in the last byte.
    texts: [[u8; 4]; 256],
}

impl Lines {
    /// With `json`, the rows go between brackets and have commas.
    pub fn new(json: bool) -> Lines {
        let mut texts = [[0; 4]; 256];
        for (row, slot) in texts.iter_mut().enumerate().take(queens::MAX_SIZE + 1) {
            let text = format!("{row}{}", if json { ',' } else { ' ' });
            slot[..text.len()].copy_from_slice(text.as_bytes());
            slot[3] = text.len() as u8;
        }
        Lines { json, texts }
    }

    pub fn write(&self, out: &mut impl Write, rows: &[u8]) -> io::Result<()> {
        let (mut line, mut end) = ([b'['; 4 * queens::MAX_SIZE], usize::from(self.json));
        for &row in rows {
            let text = &self.texts[usize::from(row)];
            line[end..end + 4].copy_from_slice(text);
            end += usize::from(text[3]);
        }
        end -= usize::from(!rows.is_empty());
        line[end..end + 2].copy_from_slice(if self.json { b"]\n" } else { b"\n " });
        out.write_all(&line[..end + 1 + usize::from(self.json)])
    }
}

/// What a square of a solved board shows.
#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Open,
    Blocked,
    Found,
    Given,
}

/// Writes a line for each row. `cell` is told the square's colour and its mark. Blocked squares and
/// given queens are marked only with a puzzle.
fn grid(
    out: &mut impl Write,
    rows: &[usize],
    puzzle: Option<&Puzzle>,
    separator: &str,
    cell: impl Fn(bool, Mark) -> String,
) -> io::Result<()> {
    let cells = [false, true].map(|odd| {
        [Mark::Open, Mark::Blocked, Mark::Found, Mark::Given].map(|mark| cell(odd, mark))
    });
    let (given, blocked) =
        puzzle.map_or((&[][..], &[][..]), |puzzle| (puzzle.queens(), puzzle.blocked()));
    for row in 1..=rows.len() {
        for (column, &queen) in (1..).zip(rows) {
            let mark = match Square::new(row, column) {
                square if queen == row && given.contains(&square) => Mark::Given,
                _ if queen == row => Mark::Found,
                square if blocked.binary_search(&square).is_ok() => Mark::Blocked,
                _ => Mark::Open,
            };
            write!(
                out,
                "{}{}",
                if column == 1 { "" } else { separator },
                cells[(row + column) % 2][mark as usize]
            )?;
        }
        writeln!(out)?;
    }
    Ok(())
}

/// A chequered board in colour, and `.` and `Q` without. Beside a given `Q`, a found queen is `q`.
pub fn board(
    out: &mut impl Write,
    rows: &[usize],
    puzzle: Option<&Puzzle>,
    colour: bool,
) -> io::Result<()> {
    if !colour {
        let found =
            if puzzle.is_some_and(|puzzle| !puzzle.queens().is_empty()) { "q" } else { "Q" };
        return grid(out, rows, puzzle, " ", |_, mark| {
            [".", "x", found, "Q"][mark as usize].into()
        });
    }
    grid(out, rows, puzzle, "", |odd, mark| {
        // An open square has a dot of its own colour, so that a copy of the board reads back in.
        let ground = Ansi256Color(if odd { 137 } else { 223 });
        let (ink, mark) = [(ground.0, '.'), (88, 'x'), (16, '♛'), (20, '♕')][mark as usize];
        let style = Ansi256Color(ink).on(ground);
        format!("{style} {mark} {style:#}")
    })
}

pub fn matrix(
    out: &mut impl Write,
    rows: &[usize],
    puzzle: Option<&Puzzle>,
    colour: bool,
) -> io::Result<()> {
    grid(out, rows, puzzle, " ", |_, mark| {
        let (text, ink) = match mark {
            Mark::Open => return "0".into(),
            Mark::Blocked => ("x", AnsiColor::Red),
            Mark::Found => ("1", AnsiColor::Green),
            Mark::Given => ("1", AnsiColor::Blue),
        };
        let style = if colour { ink.on_default().bold() } else { Style::new() };
        format!("{style}{text}{style:#}")
    })
}

/// The definitions of a queen and of a cross, each one unit wide. They need no font.
pub const PIECES: &str = r##"<g id="queen" transform="scale(.01)">
<path d="M27 70 17 32 34 53 36 24 46 51 50 20 54 51 64 24 66 53 83 32 73 70z"/><rect x="25" y="74" width="50" height="10" rx="3"/>
<circle cx="17" cy="30" r="5"/><circle cx="36" cy="22" r="5"/><circle cx="50" cy="17" r="5"/><circle cx="64" cy="22" r="5"/><circle cx="83" cy="30" r="5"/>
</g>
<path id="blocked" d="M.3.3.7.7M.7.3.3.7" stroke="#9c2f24" stroke-width=".08" stroke-linecap="round"/>
"##;

/// A picture of some solutions of one size, left to right and then down. Blocked squares are crossed
/// out, and given queens are blue and framed.
pub fn svg(
    out: &mut impl Write,
    size: usize,
    solutions: &[Vec<usize>],
    puzzle: Option<&Puzzle>,
) -> io::Result<()> {
    let across = (solutions.len() as f64).sqrt().ceil().max(1.0) as usize;
    let [width, height] =
        [across, solutions.len().div_ceil(across).max(1)].map(|boards| boards * (size + 1) - 1);
    let scale = (960.0 / width.max(1) as f64).clamp(if across == 1 { 4.0 } else { 12.0 }, 48.0);
    let [wide, high] = [width, height].map(|squares| (scale * squares as f64).round());
    let title = match solutions.len() {
        1 => format!("{size} queens"),
        count => format!("{count} solutions of {size} queens"),
    };
    write!(
        out,
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{wide}" height="{high}" viewBox="0 0 {width} {height}" role="img" fill="#1d1d1f">
<title>{title}</title>
<defs>
<pattern id="squares" width="2" height="2" patternUnits="userSpaceOnUse">
<rect width="2" height="2" fill="#f0d9b5"/><path d="M1 0h1v1H0v1h1z" fill="#b58863"/>
</pattern>
<rect id="given" x=".04" y=".04" width=".92" height=".92" fill="none" stroke="#1447c2" stroke-width=".08"/>
{PIECES}</defs>
"##
    )?;
    let (given, blocked) =
        puzzle.map_or((&[][..], &[][..]), |puzzle| (puzzle.queens(), puzzle.blocked()));
    for (number, rows) in solutions.iter().enumerate() {
        let [x, y] = [number % across, number / across].map(|boards| boards * (size + 1));
        writeln!(
            out,
            r#"<g transform="translate({x} {y})"><rect width="{size}" height="{size}" fill="url(#squares)"/>"#
        )?;
        let queens = rows.iter().zip(1..).map(|(&row, column)| ("queen", Square::new(row, column)));
        let marks = [("given", given), ("blocked", blocked)]
            .into_iter()
            .flat_map(|(mark, squares)| squares.iter().map(move |&square| (mark, square)));
        for (piece, square) in queens.chain(marks) {
            let fill = if given.contains(&square) { r##" fill="#1447c2""## } else { "" };
            writeln!(
                out,
                r##"<use href="#{piece}" x="{}" y="{}"{fill}/>"##,
                square.column - 1,
                square.row - 1
            )?;
        }
        writeln!(out, "</g>")?;
    }
    writeln!(out, "</svg>")
}
