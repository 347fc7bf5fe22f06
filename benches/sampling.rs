//! Prints what the sampling behind `estimate` gives for the units of one shard.
//!
//! `cargo bench --bench sampling -- N I/K`, such as `-- 27 5020/6000`. Set it beside the core time of
//! `queens N --shard I/K --threads 1 --checkpoint FILE`.

use std::error::Error;

use queens::internal::sampled_seconds;
use queens::machine::prepare_process;
use queens::{Counter, Puzzle};

const PARTS_OF_A_UNIT: usize = 40;

fn main() -> Result<(), Box<dyn Error>> {
    prepare_process();
    let mut arguments = std::env::args().skip(1).filter(|argument| !argument.starts_with('-'));
    let size = arguments.next().as_deref().unwrap_or("27").parse()?;
    let shard = arguments.next().as_deref().unwrap_or("5020/6000").parse()?;

    let counter = Counter::new().threads(1);
    let units = sampled_seconds(&counter, &Puzzle::new(size)?, shard, PARTS_OF_A_UNIT)?;
    let seconds: f64 = units.iter().sum();
    println!("N = {size}, shard {shard}: {} units, sampled at {seconds:.0} s", units.len());
    Ok(())
}
