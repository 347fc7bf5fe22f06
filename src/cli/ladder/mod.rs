//! `queens ladder`: the same count by ever better methods.

use std::time::Instant;

use queens::internal::textbook::{self, Effort};
use queens::{Counter, Engine, Puzzle, Subset, internal};

use super::failure::Outcome;
use super::standing::Standing;
use super::{args, format, io};

/// A brute-force method examines about this many configurations in a few seconds.
const MOST_CONFIGURATIONS: f64 = 2e8;
/// Array backtracking has no formula. It takes a few seconds here, and six times more with each step.
const LARGEST_ARRAY_BOARD: usize = 13;
const MOST_SECONDS: f64 = 8.0;

#[derive(clap::Args)]
pub struct Args {
    /// The board's size
    #[arg(value_name = "N", value_parser = args::board_size, allow_negative_numbers = true)]
    size: usize,
}

/// A method's name, its search space if a formula gives it, and the method.
type Method = (&'static str, Option<f64>, fn(usize) -> Effort);

pub fn run(Args { size }: Args) -> Outcome {
    let (puzzle, n) = (Puzzle::new(size)?, size as f64);
    let product =
        |factor: &dyn Fn(f64) -> f64| Some((1..=size).map(|k| factor(k as f64)).product());
    let methods: [Method; 4] = [
        ("any N squares", product(&|k| (n * n + 1.0 - k) / k), textbook::any_squares),
        ("one queen per column", product(&|_| n), textbook::one_per_column),
        ("permutations", product(&|k| k), textbook::permutations),
        ("array backtracking", None, textbook::array_backtracking),
    ];

    let mut rows = vec![["method", "examined", "solutions", "time"].map(String::from).to_vec()];
    let mut add = |name: &str, space: Option<f64>, result: Option<(u64, u128, f64)>| -> Outcome {
        let cells = match (result, space) {
            (Some((examined, solutions, seconds)), _) => {
                Standing::of(&puzzle, Subset::All, solutions)?;
                [
                    format::grouped(examined.into()),
                    format::grouped(solutions),
                    format::seconds(seconds),
                ]
            }
            (None, Some(space @ ..1e13)) => {
                [format::grouped(space.round() as u128), "-".into(), "skipped".into()]
            }
            (None, space) => [
                space.map_or("-".into(), |space| format!("{space:.2e}")),
                "-".into(),
                "skipped".into(),
            ],
        };
        rows.push([name.to_owned()].into_iter().chain(cells).collect());
        Ok(())
    };
    for (name, space, method) in methods {
        let start = Instant::now();
        let effort = space
            .map_or(size <= LARGEST_ARRAY_BOARD, |space| space <= MOST_CONFIGURATIONS)
            .then(|| method(size));
        add(
            name,
            space,
            effort.map(|effort| {
                (effort.examined, effort.solutions.into(), start.elapsed().as_secs_f64())
            }),
        )?;
    }
    for engine in [Engine::Backtrack, Engine::Parity] {
        // One thread, like the others, so that the table compares methods alone.
        let counter = Counter::new().engine(engine).threads(1);
        let count = (internal::modelled_seconds(&counter, &puzzle)? <= MOST_SECONDS)
            .then(|| counter.count(&puzzle))
            .transpose()?;
        add(
            &engine.to_string(),
            None,
            count.map(|count| (count.examined, count.total, count.elapsed.as_secs_f64())),
        )?;
    }
    io::write_line(format::table(&rows, &[0]))
}
