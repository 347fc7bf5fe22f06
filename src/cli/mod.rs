//! The command line: one file for each command, and a few for what they share.

mod args;
mod audit;
mod check;
mod count;
mod draw;
mod estimate;
mod failure;
mod format;
mod io;
mod judge;
mod ladder;
mod list;
mod merge;
mod oeis;
mod process;
mod scale;
mod solve;
mod squares;
mod standing;
mod status;
mod terminal;

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{ColorChoice, CommandFactory, FromArgMatches, Parser, Subcommand};
use failure::{Failure, Outcome};
use terminal::Terminal;

const EXAMPLES: &str = "\
Examples:
  queens 18                          Count the solutions of an 18×18 board
  queens solve 8                     Draw one
  queens list 8 --queen 3,2          List those with a queen in row 3, column 2
  queens count --board holes.txt     Count on a drawn board
  queens oeis --to 20                Compute A000170 as a b-file
  queens scale                       Benchmark how this CPU scales
  queens estimate 28                 Predict a long count
  queens 24 --checkpoint q24.ckpt    Count, and resume after any interruption

Exit codes: 0 done, 1 could not finish, 2 bad input, 3 a check failed, 85 stopped and saved.";

/// Counts, lists and draws the ways to place N queens so that none attacks another.
#[derive(Parser)]
#[command(name = "queens", version, after_help = EXAMPLES, arg_required_else_help = true, max_term_width = 100)]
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
    /// Draw one solution
    Solve(solve::Args),
    /// Count the solutions through each square
    Squares(squares::Args),
    /// Say whether some rows are a solution
    Check(check::Args),
    /// Answer an online judge's problem in its own format
    Judge(judge::Args),
    /// Compare six methods, from brute force up
    Ladder(ladder::Args),
    /// Compute an OEIS sequence as a b-file, or check one
    Oeis(oeis::Args),
    /// Benchmark how the CPU scales with threads
    Scale(scale::Args),
    /// Predict a count's time, memory and result from a sample of its work
    Estimate(estimate::Args),
    /// Show how a recorded run stands, while it goes on
    Status(status::Args),
    /// Add up shard files
    Merge(merge::Args),
    /// Recount some units of checkpoint files, and check the method on their terms
    Audit(audit::Args),
    /// Print a shell's completion script
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the man page
    Manpage,
}

pub fn run() -> ExitCode {
    process::survive_full_files();
    let parsed = Cli::command().try_get_matches_from(with_command(std::env::args_os().collect()));
    let (outcome, terminal) = match parsed.and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(Cli { command, quiet, color }) => {
            let terminal = Terminal::new(quiet, color);
            (dispatch(command, &terminal), terminal)
        }
        Err(error) => (not_a_command(error), Terminal::new(false, ColorChoice::Auto)),
    };
    outcome.map_or_else(|failure| failure.report(&terminal), |()| ExitCode::SUCCESS)
}

/// Prints the help that was asked for, or cuts clap's message down to its cause and its tip.
fn not_a_command(error: clap::Error) -> Outcome {
    match error.kind() {
        ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => Ok(error.print()?),
        ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
            _ = error.print();
            Err(Failure::input("give a board size or a command"))
        }
        kind => {
            let text = error.render().to_string();
            let paragraphs = text.trim_start_matches("error: ").split("\n\n");
            let mut lines: Vec<String> = paragraphs
                .take_while(|text| !text.starts_with("Usage:") && !text.starts_with("For more"))
                .map(|text| text.lines().map(str::trim).collect::<Vec<_>>().join(" "))
                .collect();
            if kind == ErrorKind::InvalidSubcommand && lines.len() == 1 {
                lines.push("Give a board size, or a command from `queens --help`.".into());
            }
            Err(Failure::input(lines.join("\n")))
        }
    }
}

/// Makes `count` the command when none is named.
fn with_command(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let mut rest = arguments.iter().skip(1).map(|argument| argument.to_string_lossy());
    let first = loop {
        match rest.next() {
            Some(flag) if flag == "--color" => _ = rest.next(),
            Some(flag) if flag == "-q" || flag == "--quiet" || flag.starts_with("--color=") => {}
            other => break other,
        }
    };
    // Any other word may be a mistyped command, for which clap has a better message.
    let is_word = |first: &str| first.starts_with(char::is_alphabetic);
    if first.is_some_and(|first| {
        !is_word(&first) && !["-h", "--help", "-V", "--version"].contains(&&*first)
    }) {
        arguments.insert(1, "count".into());
    }
    arguments
}

fn dispatch(command: Command, terminal: &Terminal) -> Outcome {
    match command {
        Command::Count(args) => count::run(args, terminal),
        Command::List(args) => list::run(args, terminal),
        Command::Solve(args) => solve::run(args, terminal),
        Command::Squares(args) => squares::run(args, terminal),
        Command::Check(args) => check::run(args),
        Command::Judge(args) => judge::run(args),
        Command::Ladder(args) => ladder::run(args),
        Command::Oeis(args) => oeis::run(args, terminal),
        Command::Scale(args) => scale::run(args, terminal),
        Command::Estimate(args) => estimate::run(args, terminal),
        Command::Merge(args) => merge::run(args, terminal),
        Command::Audit(args) => audit::run(args, terminal),
        Command::Status(args) => status::run(args),
        Command::Completions { shell } => {
            // Into memory first, because the generator panics on a failed write.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "queens", &mut script);
            io::write(|out| out.write_all(&script))
        }
        Command::Manpage => io::write(manpage),
    }
}

/// One page, with a section for each command's options.
fn manpage(out: &mut io::Stdout) -> std::io::Result<()> {
    let mut command = Cli::command().disable_help_subcommand(true);
    let page = clap_mangen::Man::new(command.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    writeln!(
        out,
        ".SH SYNOPSIS\n\\fBqueens\\fR \\fIN\\fR [options]\n.br\n\\fBqueens\\fR \\fICOMMAND\\fR [options]"
    )?;
    page.render_options_section(out)?;
    for subcommand in command.get_subcommands_mut() {
        let (name, about) =
            (subcommand.get_name().to_owned(), subcommand.get_about().cloned().unwrap_or_default());
        writeln!(out, ".SH \"QUEENS {}\"\n{about}.", name.to_uppercase())?;
        let mut options = Vec::new();
        clap_mangen::Man::new(subcommand.clone()).render_options_section(&mut options)?;
        out.write_all(String::from_utf8_lossy(&options).replace(".SH ", ".SS ").as_bytes())?;
    }
    writeln!(
        out,
        ".SH EXAMPLES\n.nf\n{}\n.fi",
        EXAMPLES.trim_start_matches("Examples:\n").replace('-', "\\-")
    )
}
