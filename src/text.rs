//! Text as people save it, and as messages quote it.

use std::io::{BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{Error, Result};

/// A line of 100,000,000 queens is a little shorter than this.
const LONGEST_LINE: usize = 1 << 30;
/// A long line is read in pieces of this size, so that damage in it is met early.
const PIECE: u64 = 1 << 20;

/// Decodes some input, a few whole lines at a time. It is UTF-8, or UTF-16 with a byte order mark,
/// and may have any line ends and terminal colours.
pub(crate) struct Decoder<'a> {
    input: Box<dyn BufRead + 'a>,
    /// The number of lines that have been given.
    lines: usize,
}

impl<'a> Decoder<'a> {
    pub fn new(input: impl Read + 'a) -> Decoder<'a> {
        let decoder = DecodeReaderBytesBuilder::new().utf8_passthru(true).build(input);
        Decoder { input: Box::new(BufReader::with_capacity(64 << 10, decoder)), lines: 0 }
    }

    /// The next lines, each with a plain newline. It is empty at the end of the input.
    pub fn next_lines(&mut self) -> Result<String> {
        let mut text = String::from_utf8(self.next_bytes()?)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
        // 0xEF starts a byte order mark.
        let is_odd = |byte: u8| (byte < b' ' && byte != b'\n' && byte != b'\t') || byte == 0xef;
        if text.bytes().fold(false, |any, byte| any | is_odd(byte)) {
            return self.cleaned(&text);
        }
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        self.lines += text.bytes().filter(|&byte| byte == b'\n').count();
        Ok(text)
    }

    /// What is waiting to be read, and the rest of its last line.
    fn next_bytes(&mut self) -> Result<Vec<u8>> {
        let unreadable = |error| Error::Unreadable(format!("cannot be read: {error}"));
        let mut bytes = self.input.fill_buf().map_err(unreadable)?.to_vec();
        self.input.consume(bytes.len());
        let mut piece = bytes.len();
        while piece > 0 && !bytes.ends_with(b"\n") && !bytes[bytes.len() - piece..].contains(&0) {
            if bytes.len() > LONGEST_LINE || bytes.try_reserve(PIECE as usize).is_err() {
                let cause = "this line is past the limit of 1 GiB, or of the memory";
                return Err(Error::syntax(self.lines + 1, cause));
            }
            let mut input = self.input.by_ref().take(PIECE);
            piece = input.read_until(b'\n', &mut bytes).map_err(unreadable)?;
        }
        Ok(bytes)
    }

    /// The same lines, without carriage returns, byte order marks or a terminal's codes.
    fn cleaned(&mut self, text: &str) -> Result<String> {
        // Old Windows tools end a file with Ctrl-Z.
        let lines =
            text.lines().flat_map(|line| line.trim_end_matches(['\r', '\u{1a}']).split('\r'));
        // Terminals take Escape, Shift Out and Shift In.
        let is_code = |byte: u8| matches!(byte, 0x1b | 0x0e | 0x0f);
        let mut clean = String::with_capacity(text.len() + 1);
        for line in lines.map(|line| line.trim_start_matches('\u{feff}')) {
            self.lines += 1;
            if !line.bytes().fold(false, |any, byte| any | (byte < b' ' && byte != b'\t')) {
                clean.extend([line, "\n"]);
                continue;
            }
            let is_damage =
                |mark: char| mark < ' ' && !mark.is_whitespace() && !is_code(mark as u8);
            if let Some(mark) = line.chars().find(|&mark| is_damage(mark)) {
                let cause = format!(
                    "this has the control character {mark:?}, so it is damaged, or is not text; UTF-16 needs a byte order mark"
                );
                return Err(Error::syntax(self.lines, cause));
            }
            clean.extend(anstream::adapter::strip_str(line).chain(["\n"]));
        }
        Ok(clean)
    }
}

/// The text of a file, with a plain newline after each line and no terminal colours. The file is
/// UTF-8, or UTF-16 with a byte order mark. Other bytes become U+FFFD, and a control character such
/// as NUL is an [`Error::Syntax`].
///
/// ```
/// assert_eq!(queens::text::decode(b"\xef\xbb\xbf8 92\r\n")?, "8 92\n");
/// assert!(queens::text::decode(b"8 9\x002").is_err());
/// # Ok::<(), queens::Error>(())
/// ```
pub fn decode(bytes: &[u8]) -> Result<String> {
    let mut decoder = Decoder::new(bytes);
    let mut text = String::new();
    loop {
        match decoder.next_lines()? {
            lines if lines.is_empty() => return Ok(text),
            lines => text += &lines,
        }
    }
}

/// The start of some text, in quotes and with its control characters escaped.
pub fn quoted(text: &str) -> String {
    format!("{:?}", text.trim().chars().take(40).collect::<String>())
}

/// `1 thread` or `2 threads`.
pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The parts of some input that a reader passed over, so that it can tell its user.
#[derive(Clone, Debug, Default)]
pub struct Skipped {
    count: usize,
    /// The first few, described.
    named: Vec<String>,
}

impl Skipped {
    const MOST_NAMED: usize = 3;

    /// Adds a line, with its number.
    pub fn line(&mut self, number: usize, text: &str) {
        self.add(|| format!("line {number} ({})", quoted(text)));
    }

    pub(crate) fn add(&mut self, describe: impl FnOnce() -> String) {
        self.count += 1;
        if self.named.len() < Skipped::MOST_NAMED {
            self.named.push(describe());
        }
    }

    /// A sentence that says what was skipped, if anything was.
    pub fn note(&self) -> Option<String> {
        let more = match self.count - self.named.len() {
            0 => String::new(),
            others => format!(" and {others} more"),
        };
        (self.count > 0).then(|| format!("Skipped as text: {}{more}.", self.named.join(", ")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_and_line_end_reads_the_same() {
        for text in ["8 ♛\n\n92", "8 ♛\r\n\r\r\n92\r\n", "8 \u{1b}[1m♛\u{1b}[m\u{f}\r\r92\r\u{1a}"]
        {
            let marked = format!("\u{feff}{text}");
            let mut files = vec![text.as_bytes().to_vec(), marked.clone().into_bytes()];
            for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
                files.push(marked.encode_utf16().flat_map(bytes).collect());
            }
            for file in files {
                assert_eq!(decode(&file).unwrap(), "8 ♛\n\n92\n", "{file:?}");
            }
        }
    }

    #[test]
    fn a_control_character_is_refused_with_its_line() {
        for file in [&b"1\n9\x002\n"[..], b"1\r9\x012\r", b"1\n\x1a2\n"] {
            assert!(matches!(decode(file), Err(Error::Syntax { line: 2, .. })), "{file:?}");
        }
        assert!(Decoder::new(std::io::repeat(0)).next_lines().is_err());
    }
}
