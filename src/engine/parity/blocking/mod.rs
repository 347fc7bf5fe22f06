//! Fits the sum to the machine: to its memory, its caches and its threads.
//!
//! Nothing here changes a subtotal. [`nest`] has the whole loop nest at its top.

pub mod budget;
mod held;
mod measure;
pub mod model;
mod nest;
pub mod probe;
mod product;
pub mod sample;
pub mod schedule;
mod tile;
pub mod trial;

pub use product::Product;
