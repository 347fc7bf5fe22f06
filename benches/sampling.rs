//! Prints what the sampling behind `estimate` gives for the units of one shard.
//!
//! `cargo bench --bench sampling -- N I/K PARTS`, such as `-- 27 5020/6000`, times so many parts of each
//! unit, 40 by default. Set it beside the core time of `queens N --shard I/K --checkpoint FILE`.

use std::error::Error;

use queens::internal::sampled_seconds;
use queens::machine::prepare_process;
use queens::{Counter, Puzzle};

fn main() -> Result<(), Box<dyn Error>> {
    prepare_process();
    let mut arguments = std::env::args().skip(1).filter(|argument| !argument.starts_with('-'));
    let size = arguments.next().as_deref().unwrap_or("27").parse()?;
    let shard = arguments.next().as_deref().unwrap_or("5020/6000").parse()?;
    let parts = arguments.next().as_deref().unwrap_or("40").parse()?;

    let counter = Counter::new().threads(1);
    let units = sampled_seconds(&counter, &Puzzle::new(size)?, shard, parts)?;
    let seconds: f64 = units.iter().sum();
    println!("N = {size}, shard {shard}: {} units, sampled at {seconds:.0} s", units.len());
    Ok(())
}
