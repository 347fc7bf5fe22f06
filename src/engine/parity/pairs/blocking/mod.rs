//! Fits the sum to the machine: to its memory, its caches and its threads.
//!
//! Nothing here changes a subtotal. [`nest`] has the whole loop nest at its top. Each module
//! imports only those above it in this table.
//!
//! | module | its job |
//! |---|---|
//! | [`setup`] | How one colour is counted in one layout. |
//! | [`held`] | Lists held cells, and has a kernel pack them. |
//! | [`nest`] | Fills a table, by streaming cells past a held list. |
//! | [`product`] | Multiplies the two colours' tables. |
//! | [`cell_sample`] | Guesses how large the cells of a class are. |
//! | [`model`] | Chooses each colour's kernel, and predicts a class's time. |
//! | [`limits`] | How much one thread takes on in a job, and the memory that this needs. |
//! | [`budget`] | Shares the memory cap between the threads and the lists. |
//! | [`sizes`] | Counts a panel's held placements, and cuts it into tiles that fit. |
//! | [`tile`] | A tile's lists, and the jobs that count against them. |
//! | [`round`] | Builds the lists of some tiles, counts, and frees them. |
//! | [`schedule`] | Takes a count's panels in waves, and their tiles in rounds. |
//! | [`timing`] | Times a part of a unit, for an estimate. |
//! | [`spot_check`] | Counts a few terms of a unit, for an audit. |
//! | [`lone_kernel`] | Runs a kernel by itself, for tests and benchmarks. |

pub mod budget;
mod cell_sample;
mod held;
mod limits;
pub mod lone_kernel;
pub mod model;
mod nest;
mod product;
mod round;
pub mod schedule;
mod setup;
mod sizes;
pub mod spot_check;
mod tile;
pub mod timing;

pub use product::Multiplier;
