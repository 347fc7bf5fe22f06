//! Limits on memory, threads and time.

use std::process::Stdio;
use std::time::Duration;

use crate::Sandbox;

/// The exit code, and the most memory that the process held, in MiB.
fn peak(sandbox: &Sandbox, arguments: &str) -> (i32, u64) {
    let mut child =
        sandbox.command(arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let mut kibibytes = 0;
    loop {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let line = status.lines().find_map(|line| {
            line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse().ok()
        });
        kibibytes = line.unwrap_or(kibibytes);
        if let Some(status) = child.try_wait().unwrap() {
            return (status.code().unwrap(), kibibytes >> 10);
        }
        std::thread::sleep(Duration::from_millis(1));
    }
}

#[test]
fn the_real_peak_stays_under_the_cap() {
    let sandbox = Sandbox::new();
    let mut random = oorandom::Rand32::new(1);
    let cell = |place: usize| match place % 33 {
        32 => '\n',
        _ => ['.', '*'][random.rand_range(0..2) as usize],
    };
    sandbox.write("half", (0..32 * 33).map(cell).collect::<String>());
    let counts = [
        ("--board half -t 1", 32),
        ("32 --block 1,2 -t 1", 32),
        ("28 -t 2", 64),
        ("25 -t 2", 24),
        ("22 -t 4", 40),
        ("20 -t 2", 20),
    ];
    for (number, (count, cap)) in counts.into_iter().enumerate() {
        let (code, peak) = peak(
            &sandbox,
            &format!("count {count} --memory {cap}M --checkpoint c{number} --time-limit 1s"),
        );
        assert!(
            [0, 85].contains(&code) && (3..cap).contains(&peak),
            "{count}: exit {code}, {peak} MiB"
        );
    }
}

#[test]
fn a_limit_on_the_address_space_gives_a_count_or_a_refusal() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.shell("ulimit -v 1000000; $Q 18 -t 16").ok(), "666090624\n");
    sandbox
        .shell("ulimit -v 100000; $Q 28 -t 1 --checkpoint c --time-limit 1s")
        .fails(85, "Stopped");
    sandbox.shell("ulimit -v 100000; $Q 28 -t 64").fails(2, "ulimit");
}

#[test]
fn slurm_s_memory_lowers_the_default_cap() {
    let run = Sandbox::new().shell(
        "SLURM_CPUS_ON_NODE=4 SLURM_MEM_PER_NODE=400 $Q 26 -t 1 --checkpoint c --time-limit 50ms",
    );
    run.fails(85, "cap of 75.0 MiB");
}

#[test]
fn a_time_limit_ends_a_search_that_finds_no_job_for_ages() {
    // The last three columns have only two rows between them.
    let sandbox = Sandbox::new();
    let row =
        |row| format!("{}{}\n", ".".repeat(25), if [0, 14].contains(&row) { "..." } else { "***" });
    sandbox.write("board", (0..28).map(row).collect::<String>());
    let command = "count --board board --engine backtrack --partition 1 --depth 28 --checkpoint c --time-limit 100ms";
    sandbox.shell(&format!("timeout -s KILL 60 $Q {command}")).fails(85, "Stopped");
}
