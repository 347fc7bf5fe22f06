//! The command that goes on from a damaged checkpoint.

use std::path::Path;

use queens::{Question, Shard, Subset};

use super::oeis::sequence::Sequence;

pub fn advice(path: &Path) -> String {
    let words = of_table(path).or_else(|| of_count(path));
    match words.and_then(|words| shlex::try_join(words.iter().map(String::as_str)).ok()) {
        Some(command) => {
            format!("To go on from its sound records, run `queens {command} --salvage`.")
        }
        None => {
            "To go on from its sound records, add --salvage to the command that wrote it.".into()
        }
    }
}

/// The flags that name a checkpoint, and its shard.
fn recording(path: &Path, shard: Shard) -> Option<Vec<String>> {
    let path = if path.as_os_str().is_empty() { "." } else { path.to_str()? };
    let path = if path.starts_with('-') { format!("./{path}") } else { path.into() };
    let mut words = vec!["--checkpoint".into(), path];
    if shard != Shard::WHOLE {
        words.extend(["--shard".into(), shard.to_string()]);
    }
    Some(words)
}

fn of_table(path: &Path) -> Option<Vec<String>> {
    let (question, shard) = Question::of_file(path)?;
    let (sequence, index) = Sequence::needing(question)?;
    let term = format!("oeis {sequence} --from {index} --to {index}");
    let pass = path.to_str()?.ends_with(".second.ckpt").then_some("--second-pass");
    let words = term.split(' ').chain(pass).map(String::from);
    Some(words.chain(recording(path.parent()?, shard)?).collect())
}

fn of_count(path: &Path) -> Option<Vec<String>> {
    let (puzzle, subset, shard) = queens::subject(path)?;
    let mut words = vec!["count".into(), puzzle.size().to_string()];
    match subset {
        Subset::All => {}
        Subset::Unique => words.push("--unique".into()),
        _ => return None,
    }
    for (flag, squares) in [("--queen", puzzle.queens()), ("--block", puzzle.blocked())] {
        words.extend(squares.iter().flat_map(|square| [flag.into(), square.to_string()]));
    }
    Some([words, recording(path, shard)?].concat())
}
