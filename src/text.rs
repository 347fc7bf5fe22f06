//! Text as people save it. The library and the program each compile this file, so that it need not
//! be public.

/// Decodes UTF-8, or UTF-16 with a byte order mark, and makes every line end a plain newline. NULs
/// are dropped, so UTF-16 of plain characters needs no mark. Bytes that are not text become U+FFFD,
/// which no reader accepts.
pub fn decode(bytes: &[u8]) -> String {
    let text = encoding_rs::UTF_8.decode(bytes).0.replace('\0', "");
    // Old Windows tools end a file with Ctrl-Z.
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
    text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n")
}

/// The start of some text, to quote in a message.
pub fn quoted(text: &str) -> String {
    format!("{:?}", text.trim().chars().take(40).collect::<String>())
}

/// `1 thread` or `2 threads`.
pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_and_line_end_reads_the_same() {
        for (text, expected) in [
            ("8 Q\n92\n", "8 Q\n92\n"),
            ("\u{feff}8 ♛\r\n92\r\n", "8 ♛\n92\n"),
            ("8 Q\r92\r\u{1a}", "8 Q\n92\n"),
        ] {
            assert_eq!(decode(text.as_bytes()), expected);
            for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
                assert_eq!(
                    decode(&text.encode_utf16().flat_map(bytes).collect::<Vec<_>>()),
                    expected
                );
            }
        }
    }
}
