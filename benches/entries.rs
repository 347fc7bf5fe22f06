//! Times each entry of the library on a small and a large input: `cargo bench --bench entries`.
//!
//! A plain bitmask backtracker stands beside them. `scripts/time-commands.sh` times the commands.

use std::hint::black_box;
use std::time::{Duration, Instant};

use queens::{Counter, Error, Position, Puzzle, Recording, Result, Solution, Square, Subset};

/// Prints the median time of some work, which runs three times or for a tenth of a second.
fn time<T>(name: &str, size: usize, mut work: impl FnMut() -> Result<T>) -> Result<()> {
    let (start, mut times) = (Instant::now(), Vec::new());
    while times.len() < 3 || start.elapsed() < Duration::from_millis(100) {
        let start = Instant::now();
        black_box(work()?);
        times.push(start.elapsed());
    }
    times.sort();
    println!("{name:<28}{size:>8}{:>12.1?}", times[times.len() / 2]);
    Ok(())
}

fn plain(open: u32, down: u32, up: u32) -> u64 {
    let (mut free, mut total) = (open & !(down | up), u64::from(open == 0));
    while free != 0 {
        let queen = free & free.wrapping_neg();
        free ^= queen;
        total += plain(open ^ queen, (down | queen) << 1, (up | queen) >> 1);
    }
    total
}

fn searches(counter: &Counter, size: usize) -> Result<()> {
    let puzzle = Puzzle::new(size)?;
    let given = puzzle.clone().with_queen(Square::new(3, 2))?;
    let unique = counter.clone().subset(Subset::Unique);
    time("a plain backtracker", size, || Ok(plain(black_box((1 << size) - 1), 0, 0)))?;
    time("count", size, || counter.count(&puzzle))?;
    time("count, one queen given", size, || counter.count(&given))?;
    time("count, unique", size, || unique.count(&puzzle))?;
    time("list", size, || counter.list(&puzzle))?;
    time("solve", size, || counter.solve(&given))?;
    time("squares", size, || counter.squares(&puzzle))?;
    time("resources", size, || counter.resources(&puzzle))?;
    time("estimate_count", size, || counter.estimate_count(&puzzle))
}

fn positions(counter: &Counter, size: usize) -> Result<()> {
    let position = Position::new(size)?.with_queen(Square::new(3, 2))?;
    time("complete", size, || counter.complete(&position, 1))?;
    time("construct", size, || Ok(queens::construct(size).map(Iterator::count)))?;
    let drawn = (".".repeat(size) + "\n").repeat(size);
    time("Position::read", size, || Position::read(drawn.as_bytes()))?;
    let rows = counter.complete(&position, 1)?.unwrap_or_default();
    let line: String = rows.iter().map(|row| format!("{row} ")).collect();
    time("check", size, || queens::check(line.as_bytes(), |_| Ok::<(), Error>(())))
}

fn files(counter: &Counter, size: usize) -> Result<()> {
    let path = std::env::temp_dir().join(format!("queens-entries-{}.ckpt", std::process::id()));
    let puzzle = Puzzle::new(size)?;
    time("count_recorded", size, || {
        _ = std::fs::remove_file(&path);
        counter.count_recorded(&puzzle, &Recording::new(&path), |_| ())
    })?;
    time("merge", size, || queens::merge([&path]))?;
    time("status", size, || queens::status([&path]))?;
    _ = std::fs::remove_file(&path);
    Ok(())
}

fn main() -> Result<()> {
    let counter = Counter::new();
    println!("{:<28}{:>8}{:>12}", "entry", "N", "median");
    [7, 11, 15].into_iter().try_for_each(|size| searches(&counter, size))?;
    [9, 900].into_iter().try_for_each(|size| positions(&counter, size))?;
    time("Solution::from_str", 4, || "2 4 1 3".parse::<Solution>())?;
    [9, 18].into_iter().try_for_each(|size| files(&counter, size))
}
