//! Text files as people save them.

use std::borrow::Cow;

/// Decodes UTF-8 or UTF-16 of either byte order, with or without a byte order mark, and makes every
/// line end a plain newline. Bytes that are not text become U+FFFD, which no reader accepts.
pub fn decode(bytes: &[u8]) -> String {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        let (units, odd_byte) = bytes.as_chunks::<2>();
        let units = units.iter().map(|&pair| unit(pair)).chain(odd_byte.iter().map(|_| 0xfffd));
        Cow::from(
            char::decode_utf16(units).map(|unit| unit.unwrap_or('\u{fffd}')).collect::<String>(),
        )
    };
    let zeros = |first: usize| {
        bytes.iter().take(256).skip(first).step_by(2).filter(|&&byte| byte == 0).count()
    };
    let (even, odd, pairs) = (zeros(0), zeros(1), bytes.len().min(256) / 2);
    let text = match bytes {
        [0xff, 0xfe, ..] => utf16(u16::from_le_bytes),
        [0xfe, 0xff, ..] => utf16(u16::from_be_bytes),
        _ if even == 0 && odd * 2 > pairs => utf16(u16::from_le_bytes),
        _ if odd == 0 && even * 2 > pairs => utf16(u16::from_be_bytes),
        _ => String::from_utf8_lossy(bytes),
    };
    // Old Windows tools end a file with Ctrl-Z.
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
    text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_and_line_end_reads_the_same() {
        for text in ["8 ♛\n92\n", "\u{feff}8 ♛\r\n92\r\n", "8 ♛\r92\r\u{1a}"] {
            assert_eq!(decode(text.as_bytes()), "8 ♛\n92\n");
            for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
                assert_eq!(
                    decode(&text.encode_utf16().flat_map(bytes).collect::<Vec<_>>()),
                    "8 ♛\n92\n"
                );
            }
        }
    }
}
