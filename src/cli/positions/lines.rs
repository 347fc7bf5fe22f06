//! Solutions as lines of text, for `list`.

use std::io::{self, Write};

/// Writes solutions one to a line. Listing is bound by this, so each number's text is made ahead.
pub struct RowPrinter {
    json: bool,
    /// Each row's digits and separator, padded, with their length in the last byte.
    texts: [[u8; 4]; 256],
}

impl RowPrinter {
    /// With `json`, the rows go between brackets and have commas.
    pub fn new(json: bool) -> RowPrinter {
        let mut texts = [[0; 4]; 256];
        for (row, slot) in texts.iter_mut().enumerate().take(queens::MAX_SIZE + 1) {
            let text = format!("{row}{}", if json { ',' } else { ' ' });
            slot[..text.len()].copy_from_slice(text.as_bytes());
            slot[3] = text.len() as u8;
        }
        RowPrinter { json, texts }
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

/// Writes the solutions of one puzzle as boards. A row's text depends only on where its queen is, so
/// each is drawn once and kept.
#[derive(Default)]
pub struct DrawnLines {
    /// What stands above the rows.
    heading: Vec<u8>,
    /// By row, and then by the queen's column. One that is empty has not been met yet.
    rows: Vec<Vec<u8>>,
}

impl DrawnLines {
    /// `draw` gives the whole board's text, which ends with a line for each row.
    pub fn write(
        &mut self,
        out: &mut impl Write,
        rows: &[u8],
        draw: impl FnOnce(&mut Vec<u8>) -> io::Result<()>,
    ) -> io::Result<()> {
        let size = rows.len();
        let mut places = [0; queens::MAX_SIZE];
        for (column, &row) in rows.iter().enumerate() {
            places[usize::from(row) - 1] = (usize::from(row) - 1) * size + column;
        }
        let places = &places[..size];
        self.rows.resize(size * size, Vec::new());
        if places.iter().any(|&place| self.rows[place].is_empty()) {
            let mut text = Vec::new();
            draw(&mut text)?;
            let lines: Vec<&[u8]> = text.split_inclusive(|&byte| byte == b'\n').collect();
            let (heading, lines) = lines.split_at(lines.len() - size);
            self.heading = heading.concat();
            places.iter().zip(lines).for_each(|(&place, line)| self.rows[place] = line.to_vec());
        }
        out.write_all(&self.heading)?;
        places.iter().try_for_each(|&place| out.write_all(&self.rows[place]))
    }
}
