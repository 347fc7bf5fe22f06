//! The ways to print a solution. Each takes the row of every column's queen, from 1.

use std::io::{self, Write};

use anstyle::{Ansi256Color, AnsiColor, Style};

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

/// Writes a line for each row. `cell` is told the square's colour, and whether it holds a queen.
fn grid(
    out: &mut impl Write,
    rows: &[usize],
    separator: &str,
    cell: impl Fn(bool, bool) -> String,
) -> io::Result<()> {
    let cells = [false, true].map(|odd| [false, true].map(|queen| cell(odd, queen)));
    for row in 1..=rows.len() {
        for (column, &queen) in (1..).zip(rows) {
            let separator = if column == 1 { "" } else { separator };
            write!(out, "{separator}{}", cells[(row + column) % 2][usize::from(queen == row)])?;
        }
        writeln!(out)?;
    }
    Ok(())
}

/// A chequered board in colour, and `.` and `Q` without.
pub fn board(out: &mut impl Write, rows: &[usize], colour: bool) -> io::Result<()> {
    if !colour {
        return grid(out, rows, " ", |_, queen| if queen { "Q" } else { "." }.into());
    }
    grid(out, rows, "", |odd, queen| {
        // An open square has a dot of its own colour, so that a copy of the board reads back in.
        let ground = Ansi256Color(if odd { 137 } else { 223 });
        let (ink, mark) = if queen { (Ansi256Color(16), '♛') } else { (ground, '.') };
        let style = ink.on(ground);
        format!("{style} {mark} {style:#}")
    })
}

pub fn matrix(out: &mut impl Write, rows: &[usize], colour: bool) -> io::Result<()> {
    let style = if colour { AnsiColor::Green.on_default().bold() } else { Style::new() };
    grid(out, rows, " ", |_, queen| if queen { format!("{style}1{style:#}") } else { "0".into() })
}

/// A picture that needs no font. Blocked squares, as row and column, are crossed out.
pub fn svg(out: &mut impl Write, rows: &[usize], blocked: &[queens::Square]) -> io::Result<()> {
    let (size, pixels) = (rows.len(), (48 * rows.len()).min(960).max(4 * rows.len()));
    write!(
        out,
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{pixels}" height="{pixels}" viewBox="0 0 {size} {size}" role="img">
<title>{size} queens</title>
<defs>
<pattern id="squares" width="2" height="2" patternUnits="userSpaceOnUse">
<rect width="2" height="2" fill="#f0d9b5"/><path d="M1 0h1v1H0v1h1z" fill="#b58863"/>
</pattern>
<g id="queen" fill="#1d1d1f" transform="scale(.01)">
<path d="M27 70 17 32 34 53 36 24 46 51 50 20 54 51 64 24 66 53 83 32 73 70z"/><rect x="25" y="74" width="50" height="10" rx="3"/>
<circle cx="17" cy="30" r="5"/><circle cx="36" cy="22" r="5"/><circle cx="50" cy="17" r="5"/><circle cx="64" cy="22" r="5"/><circle cx="83" cy="30" r="5"/>
</g>
<path id="blocked" d="M.3.3.7.7M.7.3.3.7" stroke="#9c2f24" stroke-width=".08" stroke-linecap="round"/>
</defs>
<rect width="{size}" height="{size}" fill="url(#squares)"/>
"##
    )?;
    let queens = rows.iter().zip(1..).map(|(&row, column)| ("queen", row, column));
    for (piece, row, column) in
        queens.chain(blocked.iter().map(|square| ("blocked", square.row, square.column)))
    {
        writeln!(out, r##"<use href="#{piece}" x="{}" y="{}"/>"##, column - 1, row - 1)?;
    }
    writeln!(out, "</svg>")
}
