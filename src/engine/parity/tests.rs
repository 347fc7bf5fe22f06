//! Each method against the other.

use super::*;
use crate::Simd;
use crate::engine::testing::{by_class, one_class};
use crate::simd::Backend;

fn usual(size: usize) -> Fans {
    Fans::new(size, Backend::new(Simd::Auto).unwrap(), Tuning::default())
}

fn partition_1(size: usize) -> Pairs {
    Pairs::direct(&Grid::plain(size), Backend::new(Simd::Auto).unwrap(), Tuning::default())
}

#[test]
fn each_class_equals_that_of_partition_1() {
    for size in 8..=16 {
        assert_eq!(by_class(&usual(size)), by_class(&partition_1(size)), "N = {size}");
    }
}

#[test]
#[ignore = "it takes about half an hour: cargo test --release --lib -- --ignored"]
fn each_class_equals_that_of_partition_1_up_to_22() {
    for size in 17..=22 {
        assert_eq!(by_class(&usual(size)), by_class(&partition_1(size)), "N = {size}");
    }
}

/// The class with 21 dark queens is the cheapest one of N = 27.
#[test]
#[ignore = "it takes about half an hour: cargo test --release --lib -- --ignored"]
fn a_whole_class_of_27_equals_that_of_partition_1() {
    let (dark_queens, memory) = (21, 4 << 30);
    let by_pairs = one_class(&partition_1(27), dark_queens, memory);
    println!("partition 1 gives {by_pairs} solutions with {dark_queens} dark queens");
    assert!(by_pairs > 0);
    assert_eq!(one_class(&usual(27), dark_queens, memory), by_pairs);
}
