//! The `queens` command.

mod cli;
mod text;

fn main() -> std::process::ExitCode {
    queens::internal::prepare_process();
    cli::run()
}
