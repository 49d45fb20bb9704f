//! The `sinew` command. `docs/scenes.md` describes it.

mod arguments;
mod output;
mod render;
mod run;
mod session;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use sinew::{Error, Result};

/// Thousands of active ragdolls, on the GPU or the CPU.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Simulate without drawing, and print a summary
    Run(run::Arguments),
    /// Draw a .png at one time, or a .gif of the run
    Render(render::Arguments),
}

fn main() -> ExitCode {
    let Err(error) = dispatch(Cli::parse()) else { return ExitCode::SUCCESS };
    output::note(format_args!("error: {error}"));
    // Whether a count makes sense is known only once the scene has been looked at.
    let is_usage = matches!(&error, Error::Invalid { what, .. } if what == "count" || what.starts_with("--"));
    ExitCode::from(if is_usage { 2 } else { 1 })
}

fn dispatch(cli: Cli) -> Result<()> {
    match cli.command {
        Command::Run(arguments) => run::run(&arguments),
        Command::Render(arguments) => render::run(&arguments),
    }
}
