//! Each kernel on each back end and on full-size cells, and the effect of threads and depth.
//! Every run checks its answer.

use std::cell::LazyCell;

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use queens::internal::LoneKernel;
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

fn backtrack(criterion: &mut Criterion) {
    let counter = Counter::new().engine(Engine::Backtrack).threads(1);
    let back_ends =
        Simd::available().into_iter().map(|simd| (simd.to_string(), counter.clone().simd(simd)));
    compare(criterion, "kernel/backtrack", 14, back_ends);
}

/// The throughput is in table entries, for a colour of N = 28 with this many queens.
fn pair_kernels(criterion: &mut Criterion) {
    const HELD: [usize; 2] = [32, 128];
    const STREAMED: usize = 128;
    const CHECKED: [[usize; 2]; 2] = [[0, 0], [HELD[0] * HELD[1] - 1, STREAMED - 1]];
    for (queens, kernel) in [10, 12, 14, 16, 18]
        .into_iter()
        .flat_map(|queens| LoneKernel::kernels(queens).map(move |kernel| (queens, kernel)))
    {
        let mut group = criterion.benchmark_group(format!("kernel/{kernel}/{queens}"));
        group.sample_size(10).sampling_mode(SamplingMode::Flat);
        group.throughput(Throughput::Elements((HELD[0] * HELD[1] * STREAMED) as u64));
        for simd in Simd::available() {
            // Built only if this benchmark is chosen.
            let lone = LazyCell::new(|| {
                let lone = LoneKernel::new(kernel, simd, 28, queens, HELD).unwrap();
                (lone.expected(0, STREAMED, &CHECKED), lone)
            });
            group.bench_function(simd.to_string(), |bencher| {
                let (expected, lone) = &*lone;
                bencher.iter(|| assert_eq!(&lone.run(0, STREAMED, &CHECKED), expected));
            });
        }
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

criterion_group!(benches, backtrack, pair_kernels, threads, depth);
criterion_main!(benches);
