//! The manual is true: its commands print what it shows, and its links lead somewhere.

use std::path::{Path, PathBuf};

use crate::Sandbox;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Runs each command of a page's `console` blocks, and gives their number.
fn run_examples(page: &str) -> usize {
    let sandbox = Sandbox::new();
    let blocks = page.split("```console").skip(1);
    let examples =
        blocks.flat_map(|block| block.split("```").next().unwrap().split("\n$ ").skip(1));
    for example in examples.clone() {
        let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
        let ran = sandbox.shell(&format!("queens() {{ \"$Q\" \"$@\"; }}; {command}"));
        let shown = shown.trim_end();
        if shown.starts_with("error: ") {
            ran.fails(3, shown);
        } else if shown == "..." {
            assert!(!ran.ok().is_empty(), "{command}");
        } else {
            assert_eq!(ran.ok().trim_end(), shown, "{command}");
        }
    }
    examples.count()
}

#[test]
fn each_command_prints_what_the_tutorial_shows() {
    assert!(run_examples(include_str!("../../docs/tutorial.md")) > 10);
}

#[test]
fn each_command_prints_what_the_readme_shows() {
    let readme = include_str!("../../README.md");
    assert!(run_examples(readme) > 5);
    let first = readme.lines().find_map(|line| line.strip_prefix("cargo run --release -- "));
    let (arguments, shown) = first.unwrap().split_once("# prints ").unwrap();
    assert_eq!(crate::run(arguments.trim()).ok().trim(), shown);
}

#[test]
fn the_readmes_picture_has_the_figures_of_the_manual() {
    let drawn = Sandbox::new().shell(&format!("bash '{ROOT}/scripts/plot-times.sh'")).ok();
    assert!(drawn == include_str!("../../docs/times.svg"), "run scripts/plot-times.sh");
}

/// The lines of a page that are not in a block of code.
fn prose(page: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(page).unwrap();
    text.split("```").step_by(2).flat_map(str::lines).map(String::from).collect()
}

fn anchor(heading: &str) -> String {
    let title = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    title.replace(|mark: char| !mark.is_alphanumeric() && !"-_".contains(mark), "")
}

#[test]
fn every_link_between_the_pages_leads_to_a_file_and_a_heading() {
    let root = Path::new(ROOT);
    let mut pages: Vec<PathBuf> =
        root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    pages.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.extend(
        ["README.md", "CHANGELOG.md", "src/engine/parity/pairs/README.md"]
            .map(|name| root.join(name)),
    );
    let mut links = 0;
    for page in &pages {
        let text = prose(page).join("\n");
        let targets = text.split("](").skip(1).chain(text.split("src=\"").skip(1));
        let targets = targets.map(|rest| rest.split([')', '"']).next().unwrap());
        for target in targets.filter(|target| !target.starts_with("https://")) {
            let (file, heading) = target.split_once('#').unwrap_or((target, ""));
            let path = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_it = |line: &String| line.starts_with('#') && anchor(line) == heading;
            assert!(
                path.exists() && (heading.is_empty() || prose(&path).iter().any(is_it)),
                "{}: {target}",
                page.display()
            );
            links += 1;
        }
    }
    assert!(links > 50, "{links}");
}
