//! What the text of one cell of a table means.

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|digit| digit.is_ascii_digit())
}

/// The digits of a whole number, with no leading zero. It may have marks between its thousands, as
/// `2,680` and `2.680` have, or a fraction of zero, as `92.0` has.
pub fn digits(cell: &str) -> Option<String> {
    let whole = match cell.split_once('.') {
        Some((whole, fraction)) if fraction.bytes().all(|digit| digit == b'0') => whole,
        _ => cell,
    };
    let groups: Vec<&str> =
        whole.split(|mark: char| ",._'’".contains(mark) || mark.is_whitespace()).collect();
    let (first, others) = groups.split_first()?;
    let is_grouped =
        first.len() <= 3 && !first.starts_with('0') && others.iter().all(|group| group.len() == 3);
    if !groups.iter().all(|group| is_number(group)) || !(others.is_empty() || is_grouped) {
        return None;
    }
    let digits = groups.concat();
    let start = digits.find(|digit| digit != '0').unwrap_or(digits.len() - 1);
    Some(digits[start..].to_owned())
}

/// The whole number in a cell. It may have a remark after it, as `92 (new)` has, and it is negative
/// after some overflows.
pub fn value(cell: &str) -> Option<String> {
    let starts_a_remark = |&(space, _): &(usize, &str)| {
        cell[space + 1..].starts_with(|next: char| !next.is_ascii_digit())
    };
    let end = cell.match_indices(' ').find(starts_a_remark).map_or(cell.len(), |(space, _)| space);
    let number = cell[..end].trim_end_matches([':', '.', '*', '†']);
    match number.strip_prefix('-') {
        Some(magnitude) => Some(format!("-{}", digits(magnitude)?)),
        None => digits(number),
    }
}

/// The index in a cell, such as `8`, `N=8` or `8x8`.
pub fn index(cell: &str) -> Option<usize> {
    let cell = cell.rsplit('=').next()?.trim();
    let side = cell.split_once(['x', '×']).filter(|(a, b)| a.trim() == b.trim());
    value(side.map_or(cell, |(side, _)| side.trim()))?.parse().ok()
}

/// Whether a cell is a name or a remark, and no number with a slip in it.
pub fn is_word(cell: &str) -> bool {
    let is_long = cell.matches(char::is_alphabetic).count() > 1 || cell.eq_ignore_ascii_case("n");
    is_long && !cell.starts_with('#') && !is_missing(cell)
}

/// Whether a cell says that it has no value.
pub fn is_missing(cell: &str) -> bool {
    let is_stroke = cell.chars().all(|mark| "-–—?.…".contains(mark));
    is_stroke
        || ["n/a", "na", "nan", "null", "none", "unknown", "timeout"]
            .contains(&&*cell.to_lowercase())
}

/// The sequences that some text mentions as `A002562` or `b002562`, in the first form.
pub fn sequences_in(text: &str) -> Vec<String> {
    let words = text.split(|character: char| !character.is_ascii_alphanumeric());
    let digits = words.filter_map(|word| word.strip_prefix(['A', 'a', 'B', 'b']));
    digits
        .filter(|digits| digits.len() == 6 && is_number(digits))
        .map(|digits| format!("A{digits}"))
        .collect()
}
