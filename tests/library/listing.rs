use proptest::prelude::*;
use queens::internal::textbook;
use queens::{Counter, Subset, published};

use crate::{board, puzzles, seeded};

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn the_list_is_the_textbook_list(puzzle in puzzles(1..=10), threads in 1..5usize) {
        let mut expected = Vec::new();
        textbook::for_each_solution(&puzzle, &mut |rows| expected.push(format!("{rows:?}")));
        let listed = Counter::new().threads(threads).list(&puzzle).unwrap();
        prop_assert_eq!(listed.iter().map(|solution| format!("{solution:?}")).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_list_of_many_jobs_is_whole_and_in_order() {
    let solutions = Counter::new().threads(5).list(&board(14)).unwrap();
    assert_eq!(Some(solutions.len() as u128), published(Subset::All, 14));
    assert!(solutions.is_sorted_by(|a, b| a < b));
}

#[test]
fn each_subset_lists_as_many_as_it_counts() {
    for subset in [Subset::Unique, Subset::HalfTurn, Subset::QuarterTurn] {
        for size in 1..=13 {
            let listed = Counter::new().subset(subset).solutions(&board(size)).unwrap().count();
            assert_eq!(Some(listed as u128), published(subset, size), "{subset:?}, N = {size}");
        }
    }
    let unique = Counter::new().subset(Subset::Unique).list(&board(5)).unwrap();
    assert_eq!(format!("{unique:?}"), "[[1, 3, 5, 2, 4], [2, 5, 3, 1, 4]]");
}

#[test]
fn the_first_solutions_are_those_of_a141843() {
    let first = |size| Counter::new().solutions(&board(size)).unwrap().next().unwrap().to_string();
    assert_eq!(first(9), "1 3 6 8 2 4 9 7 5");
    assert_eq!(first(10), "1 3 6 8 10 5 9 2 4 7");
    assert_eq!(first(12), "1 3 5 8 10 12 6 11 2 7 9 4");
}

#[test]
fn a_cancelled_listing_ends_and_says_so() {
    let token = queens::CancelToken::new();
    let counter = Counter::new().cancel_token(token.clone());
    let mut solutions = counter.solutions(&board(20)).unwrap();
    assert!(solutions.next().is_some() && !solutions.was_cancelled());
    token.cancel();
    assert!(solutions.by_ref().count() < 1_000_000 && solutions.was_cancelled());
    assert!(matches!(counter.list(&board(20)), Err(queens::Error::Cancelled)));
}
