//! The ways to cut a file of terms into cells. Which of them is right is for the values to show.

use std::ops::Range;

use queens::text::Skipped;

use super::cell::{digits, is_missing, is_word};

/// A line's number and its text.
pub type Line = (usize, String);

#[derive(Clone)]
pub struct Row {
    pub line: usize,
    pub cells: Vec<String>,
    /// It has fewer cells than others, and does not show which are missing.
    pub is_unclear: bool,
}

impl Row {
    fn new(line: usize, cells: Vec<String>) -> Row {
        Row { line, cells, is_unclear: false }
    }

    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Cut {
    At(char),
    /// Aligned columns, or the words of a sentence.
    Words {
        spaces_part_thousands: bool,
    },
    /// Terms alone, each of which becomes a row.
    List {
        separator: &'static str,
    },
}

pub const CUTS: [Cut; 8] = [
    Cut::At('|'),
    Cut::At('\t'),
    Cut::At(';'),
    Cut::At(','),
    Cut::Words { spaces_part_thousands: false },
    Cut::Words { spaces_part_thousands: true },
    Cut::List { separator: "," },
    Cut::List { separator: ", " },
];

/// A line without its comment. A spreadsheet's error, such as `#REF!`, is not one.
fn before_comment(text: &str) -> &str {
    let (before, comment) = text.split_once('#').unwrap_or((text, ""));
    let errors = ["N/A", "DIV/0!", "NAME?", "NULL!", "NUM!", "REF!", "VALUE!", "##"];
    let is_error = errors.iter().any(|error| comment.starts_with(error)) && !text.starts_with("##");
    if is_error || before.trim_end().ends_with(['|', ',', ';', '"']) { text } else { before }
}

/// Whether a line is blank, a rule, a Markdown fence, or a spreadsheet's hint of its separator.
fn is_layout(text: &str) -> bool {
    let text = text.trim().trim_start_matches('"');
    text.starts_with("```")
        || text.starts_with("sep=")
        || text.chars().all(|mark| mark.is_whitespace() || "-=+|:,;\"[]{}".contains(mark))
}

/// The lines that have something on them besides comments and layout.
pub fn lines(text: &str, skipped: &mut Skipped) -> Vec<Line> {
    let (mut lines, mut is_hidden) = (Vec::new(), false);
    for (line, whole) in (1..).zip(text.lines()) {
        let (mut shown, mut rest) = (String::new(), whole);
        while let Some((before, after)) = rest.split_once(if is_hidden { "-->" } else { "<!--" }) {
            shown += if is_hidden { "" } else { before };
            (rest, is_hidden) = (after, !is_hidden);
        }
        shown += if is_hidden { "" } else { rest };
        let shown = before_comment(&shown).replace(['│', '┃', '║'], "|");
        if !is_layout(&shown) {
            lines.push((line, shown));
        } else if !is_layout(before_comment(whole)) {
            skipped.line(line, whole);
        }
    }
    lines
}

fn tidied<'a>(cells: impl Iterator<Item = &'a str>) -> Vec<String> {
    let is_markup = |mark: char| mark.is_whitespace() || "*`\"[]{}$".contains(mark);
    let mut cells: Vec<String> = cells.map(|cell| cell.trim_matches(is_markup).into()).collect();
    while cells.pop_if(|cell| cell.is_empty()).is_some() {}
    cells
}

fn separated(text: &str, separator: char) -> Vec<String> {
    let text = if separator == '|' { text.trim().strip_prefix('|').unwrap_or(text) } else { text };
    let mut is_quoted = false;
    tidied(text.split(|mark| {
        is_quoted ^= mark == '"';
        mark == separator && !is_quoted
    }))
}

/// The words of a line, and the places that they take on the screen.
fn words(text: &str, spaces_part_thousands: bool) -> (Vec<String>, Vec<Range<usize>>) {
    let (mut words, mut spans): (Vec<String>, Vec<Range<usize>>) = Default::default();
    let marks: Vec<char> = text.chars().collect();
    let mut place = 0;
    for (at, &mark) in marks.iter().enumerate() {
        let follows = spans.last().is_some_and(|span| span.end == place);
        let digits_next =
            marks[at + 1..].iter().take(4).take_while(|next| next.is_ascii_digit()).count();
        let is_in_a_number = follows && marks[at - 1].is_ascii_digit() && digits_next > 0;
        let is_part = match mark {
            ',' => is_in_a_number,
            // The first number of a line is its index.
            _ if mark.is_whitespace() => {
                spaces_part_thousands && is_in_a_number && digits_next == 3 && words.len() > 1
            }
            _ => !";:|=>()[]{}\"*`&\\".contains(mark),
        };
        if is_part && !follows {
            words.push(String::new());
            spans.push(place..place);
        }
        if let (true, Some(word), Some(span)) = (is_part, words.last_mut(), spans.last_mut()) {
            word.push(mark);
            span.end += 1;
        }
        place = if mark == '\t' { (place + 1).next_multiple_of(8) } else { place + 1 };
    }
    (words, spans)
}

/// Cuts lines into words, and puts each number of a short row under the one column that it overlaps.
fn aligned(lines: &[Line], spaces_part_thousands: bool) -> Vec<Row> {
    let cut: Vec<_> = lines.iter().map(|(_, text)| words(text, spaces_part_thousands)).collect();
    let is_value = |word: &&String| word.starts_with(char::is_numeric) || is_missing(word);
    let values = |words: &[String]| words.iter().take_while(is_value).count();
    let width = cut.iter().map(|(words, _)| values(words)).max().unwrap_or(0);
    let full: Vec<_> = cut.iter().filter(|(words, _)| values(words) == width).collect();
    let extent = |column: usize| {
        let spans = full.iter().map(|(_, spans)| spans[column].clone());
        spans.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default()
    };
    let columns: Vec<Range<usize>> = (0..width).map(extent).collect();
    let row = |(&(line, _), (words, spans)): (&Line, &(Vec<String>, Vec<Range<usize>>))| {
        if words.len() >= width || values(words) < words.len() {
            return Row::new(line, words.clone());
        }
        let mut cells = Vec::new();
        for (word, span) in words.iter().zip(spans) {
            let first = columns.partition_point(|column| column.end <= span.start);
            let overlaps =
                |column: usize| columns.get(column).is_some_and(|it| it.start < span.end);
            if !overlaps(first) || overlaps(first + 1) || first < cells.len() {
                return Row { line, cells: words.clone(), is_unclear: true };
            }
            cells.resize(first, String::new());
            cells.push(word.clone());
        }
        Row::new(line, cells)
    };
    lines.iter().zip(&cut).map(row).collect()
}

/// A line of text stays one row. Any other gives a row for each of its terms.
fn listed((line, text): &Line, separator: &str) -> Vec<Row> {
    // A name may stand before the terms.
    let terms = text.rsplit([':', '=']).next().filter(|terms| terms.matches(',').count() > 2);
    let text = terms.unwrap_or(text).trim().trim_end_matches(['.', ',', ';']);
    let cells = match text {
        _ if text.contains(separator) => tidied(text.split(separator)),
        _ if digits(text).is_some() || text.split_whitespace().any(is_word) => vec![text.into()],
        _ => tidied(text.split([' ', '\t', ';']).filter(|term| !term.is_empty())),
    };
    if cells.first().is_none_or(|first| is_word(first)) {
        return vec![Row::new(*line, vec![String::new(), text.into()])];
    }
    cells.into_iter().map(|cell| Row::new(*line, vec![cell])).collect()
}

impl Cut {
    pub fn rows(self, lines: &[Line]) -> Vec<Row> {
        match self {
            Cut::At(mark) => {
                lines.iter().map(|(line, text)| Row::new(*line, separated(text, mark))).collect()
            }
            Cut::Words { spaces_part_thousands } => aligned(lines, spaces_part_thousands),
            Cut::List { separator } => {
                lines.iter().flat_map(|line| listed(line, separator)).collect()
            }
        }
    }
}

/// If these are an entry in the OEIS's internal format, leaves only its terms, which are on the
/// lines `%S`, `%T` and `%U`, and gives its first index.
pub fn take_entry(lines: &mut Vec<Line>) -> Option<usize> {
    let after_name = |text: &str| text.splitn(3, ' ').nth(2).unwrap_or_default().to_owned();
    lines.iter().find(|(_, text)| text.starts_with("%S "))?;
    let offsets = lines.iter().find(|(_, text)| text.starts_with("%O "));
    let first = offsets.and_then(|(_, text)| after_name(text).split(',').next()?.parse().ok());
    lines.retain_mut(|(_, text)| {
        if ["%S ", "%T ", "%U "].iter().any(|key| text.starts_with(key)) {
            *text = after_name(text);
        }
        !text.starts_with('%')
    });
    first
}
