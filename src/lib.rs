//! Counts and lists the ways to place N queens on an N × N board so that none attacks another.
//!
//! ```
//! assert_eq!(queens::count(8)?, 92);
//! # Ok::<(), queens::Error>(())
//! ```
//!
//! For anything more, describe a board with a [`Puzzle`], and give it to a [`Counter`]:
//!
//! ```
//! use queens::{Counter, Puzzle, Square, Subset};
//!
//! let board = Puzzle::new(8)?;
//! assert_eq!(Counter::new().count(&board)?.total, 92);
//! assert_eq!(Counter::new().subset(Subset::Unique).count(&board)?.total, 12);
//!
//! let corner = board.with_queen(Square::new(1, 1))?;
//! assert_eq!(Counter::new().list(&corner)?[0].to_string(), "1 5 8 6 3 7 2 4");
//! # Ok::<(), queens::Error>(())
//! ```
//!
//! Long counts can be predicted with [`Counter::estimate`], checkpointed and split into shards with
//! [`Counter::count_recorded`], watched with [`status`], added up with [`merge`] and checked with
//! [`audit`].
//!
//! **Build with optimisation.** A debug build counts over a hundred times slower. Use `--release`,
//! or put this in your `Cargo.toml`:
//!
//! ```toml
//! [profile.dev.package.queens]
//! opt-level = 3
//! ```
//!
//! The library never prints, exits or touches rayon's global pool. Turn off the default `cli`
//! feature to leave out the command line's dependencies.

mod board;
mod engine;
mod error;
mod names;
mod platform;
mod published;
mod run;
mod simd;
pub mod text;

pub use board::{
    Checked, MAX_DRAWN_SIZE, MAX_POSITION_SIZE, MAX_SIZE, Position, Puzzle, Reading, Solution,
    Square, Subset, check, check_and_tell, check_for_size,
};
pub use engine::construct::construct;
pub use engine::{Engine, job_depth};
pub use error::{Error, Result};
pub use published::published;
pub use run::checkpoint::{
    Audit, Audited, Event, Merged, Question, QuestionKind, Recording, Repaired, Run, RunDirectory,
    Status, Suspect, audit, audit_and_tell, digest, disputes, merge, repair, status, subject,
};
pub use run::estimate::{Estimate, Sampling};
pub use run::shard::Shard;
pub use run::{
    CancelToken, Count, CountEstimate, Counter, EndedJob, MAX_THREADS, Observer, Progress,
    Resources, Solutions, Squares, count, fresh_seed,
};
pub use simd::Simd;

/// The machine that counts run on, and what a program may do to its own process and threads.
pub mod machine {
    pub use crate::platform::{
        CoreKind, Machine, available_memory, pin_this_thread, pinning_order, prepare_process, sync,
        usable_cpus,
    };
}

/// What this package's own tests and benchmarks need. It is no part of the API, and changes without
/// notice. The program does not use it.
#[doc(hidden)]
pub mod internal {
    use crate::Counter;
    pub use crate::engine::{Costs, LoneKernel, Tuning, textbook};
    pub use crate::run::shard_time::sampled_seconds;

    /// Sets the engines' constants.
    pub fn tuned(mut counter: Counter, tuning: Tuning) -> Counter {
        counter.settings.tuning = tuning;
        counter
    }
}

/// The README's example runs with the others.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
