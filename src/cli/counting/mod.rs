//! Counting, tables of terms, and the records of long runs.

pub mod audit;
pub mod count;
pub mod estimate;
pub mod merge;
pub mod oeis;
mod recorder;
mod repair;
pub mod salvage;
pub mod status;
mod suspects;
