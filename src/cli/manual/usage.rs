//! What comes before parsing the arguments, and what is said when that fails.

use std::error::Error as _;
use std::ffi::OsString;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{ColorChoice, Command, ValueEnum};

use crate::cli::shared::failure::{Failure, Outcome};

/// The program's arguments. Windows shells leave `*.ckpt` for the program to expand, which it does
/// only for the commands that take several files: `[2,4,1,3]` is no pattern.
pub fn arguments() -> Vec<OsString> {
    let typed = with_command(std::env::args_os().collect());
    match first_word(&typed).as_deref() {
        Some("merge" | "status" | "audit" | "compare") => wild::args_os().collect(),
        _ => typed,
    }
}

/// Makes `count` the command when none is named.
fn with_command(mut arguments: Vec<OsString>) -> Vec<OsString> {
    // Any other word may be a mistyped command, for which there is a better message.
    let is_word = |first: &str| first.starts_with(char::is_alphabetic);
    if first_word(&arguments).is_some_and(|first| {
        !is_word(&first) && !["-h", "--help", "-V", "--version"].contains(&&*first)
    }) {
        arguments.insert(1, "count".into());
    }
    arguments
}

/// The first argument after the flags that every command takes.
fn first_word(arguments: &[OsString]) -> Option<String> {
    let mut rest = arguments.iter().skip(1).map(|argument| argument.to_string_lossy());
    loop {
        match rest.next()? {
            flag if flag == "--color" => _ = rest.next(),
            flag if flag == "-q" || flag == "--quiet" || flag.starts_with("--color=") => {}
            other => return Some(other.into_owned()),
        }
    }
}

/// The `--color` among some arguments. Help and usage errors need it before those are parsed.
pub fn colour(arguments: &[OsString]) -> ColorChoice {
    let words: Vec<_> = arguments.iter().map(|argument| argument.to_string_lossy()).collect();
    let mut values = words.windows(2).filter_map(|pair| {
        if pair[0] == "--color" { Some(&*pair[1]) } else { pair[1].strip_prefix("--color=") }
    });
    values
        .next_back()
        .and_then(|value| ColorChoice::from_str(value, false).ok())
        .unwrap_or_default()
}

/// Whether the command has `--format json`.
pub fn asks_for_json(matches: &clap::ArgMatches) -> bool {
    let format = matches.subcommand().and_then(|(_, own)| own.try_get_raw("format").ok()??.next());
    format.is_some_and(|format| format == "json")
}

/// Prints the help that was asked for, or fails with a line for the cause and perhaps one for a fix.
pub fn explain(error: &clap::Error, root: &Command, arguments: &[OsString]) -> Outcome {
    let part = |kind| error.get(kind).map(ContextValue::to_string).filter(|text| !text.is_empty());
    let [argument, value] = [ContextKind::InvalidArg, ContextKind::InvalidValue]
        .map(|kind| part(kind).unwrap_or_default());
    let similar =
        |kind| part(kind).map(|names| format!("Did you mean {}?", names.replace(", ", " or ")));
    let choices = || part(ContextKind::ValidValue).map(|values| format!("Use one of {values}."));
    let (cause, fix) = match error.kind() {
        ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => return Ok(error.print()?),
        kind @ (ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand
        | ErrorKind::MissingSubcommand) => {
            if kind != ErrorKind::MissingSubcommand {
                _ = error.print();
            }
            ("give a board size or a command".into(), None)
        }
        ErrorKind::UnknownArgument => {
            let command = first_word(arguments).and_then(|name| root.find_subcommand(name));
            let fix = command.and_then(|command| flag_with_value(command, &argument));
            (
                format!("unexpected argument '{argument}'"),
                fix.or_else(|| similar(ContextKind::SuggestedArg)),
            )
        }
        ErrorKind::InvalidSubcommand => {
            let usual = "Give a board size, or a command from `queens --help`.".to_owned();
            let name = part(ContextKind::InvalidSubcommand).unwrap_or_default();
            (
                format!("unrecognized command '{name}'"),
                similar(ContextKind::SuggestedSubcommand).or(Some(usual)),
            )
        }
        ErrorKind::InvalidValue if value.is_empty() => {
            (format!("'{argument}' needs a value"), choices())
        }
        ErrorKind::InvalidValue | ErrorKind::ValueValidation => {
            let reason = error.source().map_or(String::new(), |reason| format!(": {reason}"));
            (format!("invalid value '{value}' for '{argument}'{reason}"), choices())
        }
        ErrorKind::MissingRequiredArgument => {
            let needing = flag_that_needs(&argument, root, arguments);
            (format!("{} also needs {argument}", needing.as_deref().unwrap_or("this")), None)
        }
        ErrorKind::ArgumentConflict => {
            match part(ContextKind::PriorArg).filter(|prior| *prior != argument) {
                Some(prior) => (format!("'{argument}' cannot be used with '{prior}'"), None),
                None => (format!("'{argument}' can be given only once"), None),
            }
        }
        kind if argument.is_empty() => (kind.to_string(), None),
        kind => (format!("'{argument}': {kind}"), None),
    };
    let mut failure = Failure::input(cause);
    failure.advice.extend(fix);
    Err(failure)
}

/// The flag among some arguments without which the `missing` ones would not be asked for.
fn flag_that_needs(missing: &str, root: &Command, arguments: &[OsString]) -> Option<String> {
    let command = root.find_subcommand(first_word(arguments)?)?;
    let needs = |words: &[OsString]| {
        let error = command.clone().no_binary_name(true).try_get_matches_from(words).err();
        let error = error.filter(|error| error.kind() == ErrorKind::MissingRequiredArgument);
        match error.as_ref().and_then(|error| error.get(ContextKind::InvalidArg)) {
            Some(ContextValue::Strings(names)) => names.clone(),
            _ => Vec::new(),
        }
    };
    let always = needs(&[]);
    // A flag may be one word, or have its value in the next.
    let flags = arguments.windows(1).chain(arguments.windows(2));
    let mut flags = flags.filter(|words| words[0].to_string_lossy().starts_with("--"));
    let is_new = |name: &String| missing.contains(name) && !always.contains(name);
    let flag = flags.find(|words| needs(words).iter().any(is_new))?;
    flag[0].to_string_lossy().split('=').next().map(String::from)
}

/// For `--json` or a stray `json`, the flag that takes it as a value.
fn flag_with_value(command: &Command, argument: &str) -> Option<String> {
    let name = argument.trim_start_matches('-');
    let takes = |flag: &&clap::Arg| {
        flag.get_possible_values().iter().any(|value| value.matches(name, false))
    };
    Some(format!("Use `--{} {name}`.", command.get_arguments().find(takes)?.get_long()?))
}
