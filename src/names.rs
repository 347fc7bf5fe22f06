//! Values that have a name, which is listed once and serves both to display and to parse them.

use crate::{Error, Result};

pub(crate) fn name_of<T: PartialEq>(names: &[(T, &'static str)], value: T) -> &'static str {
    names.iter().find(|(each, _)| *each == value).map_or("", |(_, name)| name)
}

pub(crate) fn parse<T: Copy>(names: &[(T, &str)], name: &str) -> Result<T> {
    let found = names.iter().find(|(_, each)| each.eq_ignore_ascii_case(name.trim()));
    found.map(|&(value, _)| value).ok_or_else(|| {
        let all: Vec<&str> = names.iter().map(|&(_, name)| name).collect();
        Error::Unreadable(format!("expected one of {}", all.join(", ")))
    })
}
