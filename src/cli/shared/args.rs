//! The flags that several commands share, and the parsers of their values.

use std::str::FromStr;
use std::time::Duration;

use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use queens::{Counter, Engine, MAX_SIZE, MAX_THREADS, Simd};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum TextOrJson {
    Text,
    Json,
}

#[derive(clap::Args)]
pub struct ThreadArgs {
    /// Worker threads [default: the CPUs allowed]
    #[arg(long, short, value_name = "T", value_parser = thread_count, allow_negative_numbers = true, help_heading = "Run")]
    threads: Option<usize>,
}

impl ThreadArgs {
    pub fn counter(&self) -> Counter {
        self.threads.map_or_else(Counter::new, |threads| Counter::new().threads(threads))
    }
}

#[derive(clap::Args)]
pub struct RunArgs {
    #[command(flatten)]
    threads: ThreadArgs,
    /// The method; `auto` takes the faster one for the board
    #[arg(long, value_parser = engine(), default_value = "auto", help_heading = "Run")]
    pub engine: Engine,
    /// How the work is cut into units: 1 suits any board, 2 an even plain one, 3 turns it first, and 4 counts a plain one by fans [default: the fastest]
    #[arg(long, value_name = "P", value_parser = clap::value_parser!(u32).range(1..=4), help_heading = "Run")]
    pub partition: Option<u32>,
    /// The vector instructions
    #[arg(long, value_parser = simd(), default_value = "auto", help_heading = "Run")]
    simd: Simd,
    /// The columns that `backtrack` expands into subproblems
    #[arg(long, value_name = "D", value_parser = whole_number, allow_negative_numbers = true, help_heading = "Run")]
    depth: Option<usize>,
    /// A cap on peak memory, such as 512M or 4G [default: the threads' share of what is free]
    #[arg(long, value_name = "SIZE", value_parser = byte_size, help_heading = "Run")]
    memory: Option<u64>,
}

impl RunArgs {
    pub fn counter(&self) -> Counter {
        let counter = self.threads.counter().engine(self.engine).simd(self.simd);
        let counter = self.depth.into_iter().fold(counter, Counter::depth);
        let counter = self.partition.into_iter().fold(counter, Counter::partition);
        self.memory.into_iter().fold(counter, Counter::memory)
    }
}

/// A parser for the values that the library names.
fn one_of<T: Copy + Send + Sync + FromStr<Err = queens::Error>>(
    names: &'static [(T, &'static str)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names.iter().map(|&(_, name)| name)).try_map(|name| name.parse::<T>())
}

pub fn engine() -> impl TypedValueParser<Value = Engine> {
    one_of(Engine::NAMES)
}

pub fn simd() -> impl TypedValueParser<Value = Simd> {
    one_of(Simd::NAMES)
}

pub fn whole_number(text: &str) -> Result<usize, String> {
    text.parse().map_err(|error: std::num::ParseIntError| match error.kind() {
        std::num::IntErrorKind::PosOverflow => "this is past the limit".into(),
        _ => "expected a whole number, 0 or more".into(),
    })
}

pub fn above_zero(text: &str) -> Result<usize, String> {
    text.parse()
        .ok()
        .filter(|&number| number > 0)
        .ok_or("expected a whole number, 1 or more".into())
}

pub fn board_size(text: &str) -> Result<usize, String> {
    text.parse()
        .ok()
        .filter(|&size| size <= MAX_SIZE)
        .ok_or(format!("expected a size from 0 to {MAX_SIZE}"))
}

pub fn thread_count(text: &str) -> Result<usize, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|threads| (1..=MAX_THREADS).contains(threads))
        .ok_or(format!("expected 1 to {MAX_THREADS} threads"))
}

/// Different numbers, in order.
#[derive(Clone)]
pub struct NumberList(pub Vec<usize>);

/// Reads a list such as `1,2,6-8`.
fn number_list(
    text: &str,
    number: fn(&str) -> Result<usize, String>,
) -> Result<NumberList, String> {
    let mut numbers = std::collections::BTreeSet::new();
    for range in text.split(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let (first, last) = (number(first)?, number(last)?);
        if first > last {
            return Err(format!("the range {range} is reversed"));
        }
        numbers.extend(first..=last);
    }
    Ok(NumberList(numbers.into_iter().collect()))
}

pub fn thread_list(text: &str) -> Result<NumberList, String> {
    number_list(text, thread_count)
}

pub fn cpu_list(text: &str) -> Result<NumberList, String> {
    number_list(text, |text| {
        text.trim()
            .parse::<u16>()
            .map(usize::from)
            .map_err(|_| "expected CPUs such as 0,4-7".into())
    })
}

/// Every unit is a power of 1024, however it is spelled, as in Slurm and `ulimit`.
pub fn byte_size(text: &str) -> Result<u64, String> {
    parse_size::Config::new()
        .with_binary()
        .parse_size(text)
        .map_err(|_| "expected a size such as 512M, 4G or 1.5GiB".into())
}

/// A bare number is seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    let bare = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let parsed = bare.or_else(|| slurm_time(text)).or_else(|| humantime::parse_duration(text).ok());
    parsed
        .filter(|duration| !duration.is_zero())
        .ok_or("expected a time above zero, such as 90s, 45m, 12h, 4:00:00 or 2-00:00:00".into())
}

/// `M:S`, `H:M:S`, `D-H`, `D-H:M` or `D-H:M:S`, as `sbatch --time` reads them.
fn slurm_time(text: &str) -> Option<Duration> {
    let numbers: Vec<u32> = text
        .replacen('-', ":", 1)
        .split(':')
        .map(|number| number.parse().ok())
        .collect::<Option<_>>()?;
    let units: &[u64] =
        match (text.find(['-', ':']).map(|place| &text[place..=place]), numbers.len()) {
            (Some("-"), 2..=4) => &[86_400, 3600, 60, 1],
            _ if text.contains('-') => return None,
            (_, 3) => &[3600, 60, 1],
            (_, 2) => &[60, 1],
            _ => return None,
        };
    Some(Duration::from_secs(
        numbers.into_iter().zip(units).map(|(number, unit)| u64::from(number) * unit).sum(),
    ))
}

/// A file to write. Elsewhere `-` is a standard stream, so it is no file's name here.
pub fn output_path() -> impl TypedValueParser<Value = std::path::PathBuf> {
    clap::builder::PathBufValueParser::new().try_map(|path| match path.as_os_str() == "-" {
        true => Err("this must be a file, and cannot be stdout; write ./- for one of that name"),
        false => Ok(path),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_powers_of_1024() {
        let sizes =
            ["512M", "4G", "4GiB", "1.5gb", "2 k", "100"].map(|text| byte_size(text).unwrap());
        assert_eq!(sizes, [512 << 20, 4 << 30, 4 << 30, 3 << 29, 2048, 100]);
        assert!(["", "G", "-1G", "4X", "nan"].iter().all(|text| byte_size(text).is_err()));
    }

    #[test]
    fn durations_take_units() {
        assert_eq!(
            ["90s", "45m", "12h", "7"].map(|text| duration(text).unwrap().as_secs()),
            [90, 2700, 43_200, 7]
        );
        assert_eq!(
            ["30:05", "4:00:00", "2-00:00:00", "1-2", "1-2:03"]
                .map(|text| duration(text).unwrap().as_secs()),
            [1805, 14_400, 172_800, 93_600, 93_780]
        );
        assert!(
            ["0", "0s", "-5", "soon", "inf", "0:00", "1:2-3", "1:2:3:4", "1-2-3", "4:"]
                .iter()
                .all(|text| duration(text).is_err())
        );
    }
}
