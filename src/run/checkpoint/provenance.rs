//! Who counted what: the line that each run puts before its first unit.

use std::fmt::Write;
use std::time::{Duration, SystemTime};

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use crate::run::unseeded_random;
use crate::{Simd, platform};

/// What is escaped in a field, besides all that is not ASCII.
const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'%').add(b'=');
/// The most characters that are kept of a name.
const LONGEST_NAME: usize = 255;

/// The value of `name=value` in a line.
pub(super) fn field<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    line.split(' ').find_map(|field| field.strip_prefix(name)?.strip_prefix('='))
}

/// One run of the program that added to a checkpoint.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Run {
    /// Random, so that a copy of a run can be told from another run.
    pub id: u64,
    /// The program's version.
    pub version: String,
    /// The commit that was built, where the build knew it. `-dirty` follows if the sources were changed.
    pub commit: Option<String>,
    /// Whether it was a [second pass](crate::Counter::second_pass).
    pub is_second_pass: bool,
    /// Whether it was a [`repair`](crate::repair).
    pub is_repair: bool,
    /// The machine's name. It may hold any character.
    pub host: String,
    /// The CPU's name, or nothing where the system does not tell it.
    pub cpu: String,
    /// The family, model and stepping of an x86-64 CPU, as in `26/2/1`.
    pub cpu_id: Option<String>,
    /// The back end.
    pub simd: String,
    /// The worker threads.
    pub threads: usize,
    /// Those of them that could run at once, for lack of more CPUs.
    pub cores: usize,
    /// When it started, to the second.
    pub date: SystemTime,
    /// The id of its process on its host. The oldest files lack it.
    pub(super) process: Option<u32>,
}

impl Run {
    /// This run.
    pub(super) fn new(simd: Simd, threads: usize) -> Run {
        let cut = |name: &str| name.chars().take(LONGEST_NAME).collect();
        let seconds = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        Run {
            id: unseeded_random().rand_u64(),
            version: env!("CARGO_PKG_VERSION").into(),
            commit: option_env!("QUEENS_COMMIT").map(String::from),
            is_second_pass: false,
            is_repair: false,
            cpu_id: platform::cpu_id(),
            host: cut(&platform::host_name()),
            cpu: cut(&platform::cpu_model().unwrap_or_default()),
            simd: simd.to_string(),
            threads,
            cores: threads.min(platform::usable_cpus()),
            process: Some(std::process::id()),
            date: SystemTime::UNIX_EPOCH + Duration::from_secs(seconds),
        }
    }

    pub(super) fn fields(&self) -> String {
        let mut text = format!("id={:016x}", self.id);
        for (name, value) in [
            ("version", &self.version),
            ("host", &self.host),
            ("cpu", &self.cpu),
            ("simd", &self.simd),
        ] {
            _ = write!(text, " {name}={}", utf8_percent_encode(value, ESCAPED));
        }
        _ = write!(
            text,
            " threads={} date={}",
            self.threads,
            humantime::format_rfc3339_seconds(self.date)
        );
        if let Some(process) = self.process {
            _ = write!(text, " cores={} pid={process}", self.cores);
        }
        for (name, value) in [("commit", &self.commit), ("cpuid", &self.cpu_id)] {
            text.extend(
                value
                    .iter()
                    .map(|value| format!(" {name}={}", utf8_percent_encode(value, ESCAPED))),
            );
        }
        text += if self.is_second_pass { " pass=2" } else { " pass=1" };
        text.extend(self.is_repair.then_some(" repair=1"));
        text
    }

    pub(super) fn parse(fields: &str) -> Option<Run> {
        let field = |name: &str| self::field(fields, name);
        let text = |name| Some(percent_decode_str(field(name)?).decode_utf8_lossy().into_owned());
        let threads = field("threads")?.parse().ok()?;
        Some(Run {
            id: u64::from_str_radix(field("id")?, 16).ok()?,
            version: text("version")?,
            commit: text("commit"),
            is_second_pass: field("pass") == Some("2"),
            is_repair: field("repair") == Some("1"),
            cpu_id: text("cpuid"),
            host: text("host")?,
            cpu: text("cpu")?,
            simd: text("simd")?,
            threads,
            cores: field("cores").map_or(Some(threads), |cores| cores.parse().ok())?,
            process: field("pid").and_then(|id| id.parse().ok()),
            date: humantime::parse_rfc3339(field("date")?).ok()?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_name_is_text_whatever_is_in_it() {
        for host in ["", "a b", "x\nu 0 1 00000000\r", "threads=9 %41", "nœud\u{1b}[2J\0"] {
            let run = Run { host: host.into(), ..Run::new(Simd::Portable, 3) };
            let fields = run.fields();
            assert!(fields.bytes().all(|byte| byte == b' ' || byte.is_ascii_graphic()), "{fields}");
            assert_eq!(Run::parse(&fields), Some(run));
        }
    }
}
