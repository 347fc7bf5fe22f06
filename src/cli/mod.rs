//! The command line: a folder for each kind of job, with a file or a folder for each command.

mod benchmarking;
mod counting;
mod manual;
mod positions;
mod shared;

use std::process::ExitCode;

use benchmarking::{compare, scale, stress};
use clap::{ColorChoice, CommandFactory, FromArgMatches, Parser, Subcommand};
use counting::{audit, count, estimate, merge, oeis, status};
use manual::{completions, help, manpage, usage};
use positions::{check, draw, judge, ladder, list, solve, squares};
use shared::failure::Outcome;
use shared::terminal::Terminal;
use shared::{io, process};

/// Counts, lists and draws the ways to place N queens so that none attacks another.
#[derive(Parser)]
#[command(name = "queens", version, arg_required_else_help = true, max_term_width = 100)]
#[command(override_usage = "queens <N> [OPTIONS]\n       queens <COMMAND> [OPTIONS]")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print no progress and no notes
    #[arg(long, short, global = true, help_heading = "Display")]
    quiet: bool,
    /// When to use colour; `auto` honours NO_COLOR
    #[arg(
        long,
        global = true,
        value_name = "WHEN",
        default_value = "auto",
        help_heading = "Display"
    )]
    color: ColorChoice,
}

#[derive(Subcommand)]
enum Command {
    /// Count the solutions; `queens N` is short for this
    Count(count::Args),
    /// Print every solution, in lexicographic order
    List(list::Args),
    /// Find one solution and draw it, or watch the search
    Solve(solve::Args),
    /// Draw a position as it is
    Draw(draw::Args),
    /// Count the solutions through each square
    Squares(squares::Args),
    /// Say whether some answers are solutions, or all the solutions
    Check(check::Args),
    /// Answer an online judge's problem in its own format
    Judge(judge::Args),
    /// Compare six methods, from brute force up
    Ladder(ladder::Args),
    /// Compute an OEIS sequence as a b-file, or check one
    Oeis(oeis::Args),
    /// Benchmark how the CPU scales with threads
    Scale(scale::Args),
    /// Test whether every CPU computes rightly under load
    Stress(stress::Args),
    /// Set saved reports of `scale` side by side
    Compare(compare::Args),
    /// Predict a count's time, memory and result
    Estimate(estimate::Args),
    /// Show how a recorded run stands, while it goes on
    Status(status::Args),
    /// Add up shard files
    Merge(merge::Args),
    /// Check a sample of the work in checkpoint files
    Audit(audit::Args),
    /// Print a shell's completion script
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the man page
    Manpage,
    /// Print the script that runs a count on a Slurm cluster
    SlurmScript,
}

pub fn run() -> ExitCode {
    process::survive_full_files();
    let arguments = usage::arguments();
    let colour = usage::colour(&arguments);
    let mut root = help::arranged(Cli::command()).color(colour);
    let parsed = root.try_get_matches_from_mut(&arguments);
    let is_json = parsed.as_ref().is_ok_and(usage::asks_for_json);
    let (outcome, terminal) = match parsed.and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(Cli { command, quiet, color }) => {
            let terminal = Terminal::new(quiet, color);
            (dispatch(command, &terminal), terminal)
        }
        Err(error) => (usage::explain(&error, &root, &arguments), Terminal::new(false, colour)),
    };
    if is_json
        && let Err(failure) = &outcome
        && !io::has_written_json()
    {
        // If this cannot be written either, the first failure is still the one to report.
        _ = io::write_json(&failure.json());
    }
    outcome.map_or_else(|failure| failure.report(&terminal), |()| ExitCode::SUCCESS)
}

fn dispatch(command: Command, terminal: &Terminal) -> Outcome {
    match command {
        Command::Count(args) => count::run(args, terminal),
        Command::List(args) => list::run(args, terminal),
        Command::Solve(args) => solve::run(args, terminal),
        Command::Draw(args) => draw::run(args, terminal),
        Command::Squares(args) => squares::run(args, terminal),
        Command::Check(args) => check::run(args, terminal),
        Command::Judge(args) => judge::run(args),
        Command::Ladder(args) => ladder::run(args),
        Command::Oeis(args) => oeis::run(args, terminal),
        Command::Scale(args) => scale::run(args, terminal),
        Command::Stress(args) => stress::run(args, terminal),
        Command::Compare(args) => compare::run(args, terminal),
        Command::Estimate(args) => estimate::run(args, terminal),
        Command::Merge(args) => merge::run(args, terminal),
        Command::Audit(args) => audit::run(args, terminal),
        Command::Status(args) => status::run(args),
        Command::Completions { shell } => completions::run(shell, Cli::command()),
        Command::SlurmScript => io::write_line(include_str!("../../scripts/slurm.sh").trim_end()),
        Command::Manpage => manpage::run(Cli::command()),
    }
}
