//! The command line, as a script meets it.

#![cfg(feature = "cli")]

mod boards;
mod checkpoint;
mod classroom;
#[cfg(unix)]
mod clusters;
mod count;
mod directories;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(unix)]
mod manual;
mod marking;
mod oeis;
mod passes;
mod questions;
mod records;
mod repairs;
mod scale;
mod shards;
mod steps;
#[cfg(unix)]
mod stopping;
mod stress;
mod tables;
mod term_files;

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use tempfile::TempDir;

/// A scratch directory to run commands in.
struct Sandbox(TempDir);

#[derive(Debug)]
struct Ran {
    code: i32,
    out: String,
    err: String,
}

impl Sandbox {
    fn new() -> Sandbox {
        Sandbox(TempDir::new().unwrap())
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    /// The arguments are split at single spaces.
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_queens"));
        command.args(arguments.split(' ')).current_dir(self.path()).env_remove("CLICOLOR_FORCE");
        command
    }

    fn feed(&self, arguments: &str, input: impl Into<Vec<u8>>) -> Ran {
        finish(self.command(arguments), input)
    }

    fn run(&self, arguments: &str) -> Ran {
        self.feed(arguments, "")
    }

    /// Runs a line of shell, in which `$Q` is the binary.
    #[cfg(unix)]
    fn shell(&self, script: &str) -> Ran {
        let mut command = Command::new("sh");
        command
            .args(["-c", script])
            .current_dir(self.path())
            .env("Q", env!("CARGO_BIN_EXE_queens"));
        finish(command, "")
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path().join(name)).unwrap()
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path().join(name), contents).unwrap();
    }
}

fn finish(mut command: Command, input: impl Into<Vec<u8>>) -> Ran {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.into());
    // The command may end without reading it all.
    std::thread::spawn(move || stdin.write_all(&input));
    let output = child.wait_with_output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { code: output.status.code().unwrap_or(-1), out, err }
}

fn run(arguments: &str) -> Ran {
    Sandbox::new().run(arguments)
}

impl Ran {
    /// The output of a run that must have succeeded.
    #[track_caller]
    fn ok(self) -> String {
        assert_eq!(self.code, 0, "{self:?}");
        self.out
    }

    #[track_caller]
    fn json(self) -> serde_json::Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    /// Checks for a failure that printed no result.
    #[track_caller]
    fn fails(self, code: i32, cause: &str) {
        assert!(
            self.code == code && self.out.is_empty() && self.err.contains(cause),
            "expected exit {code} and {cause:?}: {self:?}"
        );
    }
}
