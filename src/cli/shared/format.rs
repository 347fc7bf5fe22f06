//! Numbers and tables for people to read.

pub use console::measure_text_width as width;
use console::{Alignment, pad_str};
pub use queens::text::plural;

/// Three significant figures, or a whole number.
pub fn rounded(value: f64) -> String {
    match value {
        ..9.995 => format!("{value:.2}"),
        ..99.95 => format!("{value:.1}"),
        _ => grouped(value.round() as u128),
    }
}

/// A large number to two significant figures.
pub fn roughly(value: f64) -> String {
    let step = 10u128.pow((value.log10() as u32).saturating_sub(1));
    grouped((value / step as f64).round() as u128 * step)
}

/// A time in the unit that suits it.
pub fn seconds(seconds: f64) -> String {
    const DAY: f64 = 86_400.0;
    let units = [
        (1000.0 * DAY, 365.25 * DAY, "years"),
        (2.0 * DAY, DAY, "days"),
        (7200.0, 3600.0, "h"),
        (180.0, 60.0, "min"),
        (1.0, 1.0, "s"),
    ];
    let (_, size, unit) =
        units.into_iter().find(|&(from, ..)| seconds >= from).unwrap_or((0.0, 1e-3, "ms"));
    format!("{} {unit}", rounded(seconds / size))
}

pub fn bytes(bytes: u64) -> String {
    let units = [(60, "EiB"), (50, "PiB"), (40, "TiB"), (30, "GiB")];
    let (shift, unit) =
        units.into_iter().find(|(shift, _)| bytes >> shift > 0).unwrap_or((20, "MiB"));
    format!("{} {unit}", rounded(bytes as f64 / (1u64 << shift) as f64))
}

/// A share, rounded down so that only the whole is 100%.
pub fn percent(fraction: f64) -> String {
    format!("{:.1}%", (fraction * 1000.0).floor() / 10.0)
}

/// A share that may be tiny, to three significant figures.
pub fn small_percent(fraction: f64) -> String {
    let decimals = (2.0 - (100.0 * fraction).log10().floor()).clamp(0.0, 12.0);
    format!("{:.*}%", decimals as usize, 100.0 * fraction)
}

/// With commas between thousands.
pub fn grouped(number: u128) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number % 1000)
    }
}

/// Rising numbers as `3,7-9`, which is also the syntax of `sbatch --array`.
pub fn ranges(numbers: &[usize]) -> String {
    let runs = numbers.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    runs.collect::<Vec<_>>().join(",")
}

/// The start of a list with commas, and an ellipsis if there is more.
pub fn shortened(list: String) -> String {
    const LONGEST: usize = 56;
    match list.match_indices(',').find(|&(place, _)| place >= LONGEST) {
        Some((place, _)) => format!("{} …", &list[..place]),
        None => list,
    }
}

/// The columns that output has to fit.
pub const WIDTH: usize = 80;

/// Text in lines that fit after `indent` columns. All but the first are indented.
pub fn wrapped(text: &str, indent: usize) -> String {
    let (mut lines, mut line) = (Vec::new(), String::new());
    for word in text.split_inclusive([' ', ',']) {
        if indent + width(&line) + width(word.trim_end()) > WIDTH && !line.is_empty() {
            lines.push(std::mem::take(&mut line).trim_end().to_owned());
        }
        line += if line.is_empty() { word.trim_start() } else { word };
    }
    lines.push(line);
    lines.join(&format!("\n{:indent$}", ""))
}

/// Aligns rows of cells: the columns numbered in `left` to the left, and the others to the right.
pub fn table(rows: &[Vec<String>], left: &[usize]) -> String {
    let widest = |column: usize| rows.iter().map(|row| width(&row[column])).max().unwrap_or(0);
    let line = |row: &Vec<String>| {
        let cells = row.iter().enumerate().map(|(column, cell)| {
            let side = if left.contains(&column) { Alignment::Left } else { Alignment::Right };
            pad_str(cell, widest(column), side, None).into_owned()
        });
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_characters_take_two_columns() {
        let rows = [["笔记本", "1"], ["a", "2"]].map(|row| row.map(String::from).to_vec());
        assert_eq!(table(&rows, &[0]), "笔记本  1\na       2");
        assert_eq!(wrapped(&"笔记本 ".repeat(12), 0).lines().count(), 2);
    }

    #[test]
    fn numbers_read_well() {
        assert_eq!(
            [0.0042, 4.2, 600.0, 9000.0, 3.2e7].map(seconds),
            ["4.20 ms", "4.20 s", "10.0 min", "2.50 h", "370 days"]
        );
        assert_eq!(grouped(14_072_002), "14,072,002");
        assert_eq!(percent(0.99999), "99.9%");
        assert_eq!([2.826e-5, 0.5, 1.0].map(small_percent), ["0.00283%", "50.0%", "100%"]);
        assert_eq!((ranges(&[3, 7, 8, 9]), ranges(&[])), ("3,7-9".into(), "".into()));
    }
}
