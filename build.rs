//! Notes the compiler's version, for benchmark reports.

use std::process::Command;

fn main() {
    let compiler = std::env::var_os("RUSTC").unwrap_or("rustc".into());
    let version = Command::new(compiler).arg("--version").output().map(|output| output.stdout);
    println!(
        "cargo::rustc-env=QUEENS_COMPILER={}",
        String::from_utf8_lossy(&version.unwrap_or_default()).trim()
    );
    println!("cargo::rerun-if-changed=build.rs");
}
