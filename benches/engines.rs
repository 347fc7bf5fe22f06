//! Each kernel on each back end, and the effect of threads and depth. Every run checks its answer.

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use queens::internal::{PairKernel, Tuning, tuned};
use queens::{Counter, Engine, Puzzle, Simd, Subset, published};

fn compare(
    criterion: &mut Criterion,
    group: &str,
    size: usize,
    counters: impl Iterator<Item = (String, Counter)>,
) {
    let (mut group, puzzle) = (criterion.benchmark_group(group), Puzzle::new(size).unwrap());
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for (name, counter) in counters {
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                assert_eq!(
                    Some(counter.count(&puzzle).unwrap().total),
                    published(Subset::All, size)
                )
            });
        });
    }
}

fn kernels(criterion: &mut Criterion) {
    let parity = |kernel| {
        tuned(
            Counter::new().engine(Engine::Parity),
            Tuning { kernel: Some(kernel), ..Tuning::default() },
        )
    };
    let backtrack = Counter::new().engine(Engine::Backtrack);
    for (kernel, size, counter) in [
        ("backtrack", 14, backtrack),
        ("tally", 17, parity(PairKernel::Tally)),
        ("sieve", 17, parity(PairKernel::Sieve)),
    ] {
        let back_ends = Simd::available()
            .into_iter()
            .map(|simd| (simd.to_string(), counter.clone().threads(1).simd(simd)));
        compare(criterion, &format!("kernel/{kernel}"), size, back_ends);
    }
}

fn threads(criterion: &mut Criterion) {
    for (engine, size) in [(Engine::Backtrack, 15), (Engine::Parity, 18)] {
        let counts = (0..=num_cpus::get().ilog2()).map(|power| 1usize << power);
        let counters = counts
            .map(|threads| (threads.to_string(), Counter::new().engine(engine).threads(threads)));
        compare(criterion, &format!("threads/{engine}"), size, counters);
    }
}

fn depth(criterion: &mut Criterion) {
    compare(
        criterion,
        "depth",
        15,
        (1..=5).map(|depth| {
            (depth.to_string(), Counter::new().engine(Engine::Backtrack).depth(depth))
        }),
    );
}

criterion_group!(benches, kernels, threads, depth);
criterion_main!(benches);
