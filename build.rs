//! Notes the compiler for benchmark reports, and the commit for the records of runs.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

fn output(program: impl AsRef<OsStr>, arguments: &[&str]) -> Option<String> {
    let output = Command::new(program).args(arguments).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn main() {
    let compiler = output(std::env::var_os("RUSTC").unwrap_or("rustc".into()), &["--version"]);
    println!("cargo::rustc-env=QUEENS_COMPILER={}", compiler.unwrap_or_default());
    println!("cargo::rerun-if-changed=build.rs");
    note_the_commit();
}

/// Only a release build is told, so that a commit does not make the tests compile again.
fn note_the_commit() {
    // A copy of the sources may lie inside some other project's repository.
    if std::env::var("PROFILE").as_deref() != Ok("release") || !Path::new(".git").exists() {
        return;
    }
    let heads = ["HEAD", "logs/HEAD"].map(|name| output("git", &["rev-parse", "--git-path", name]));
    let sources = ["src", "Cargo.toml", "Cargo.lock"].map(String::from);
    for path in heads.into_iter().flatten().chain(sources).filter(|path| Path::new(path).exists()) {
        println!("cargo::rerun-if-changed={path}");
    }
    if let Some(commit) =
        output("git", &["describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"])
    {
        println!("cargo::rustc-env=QUEENS_COMMIT={commit}");
    }
}
