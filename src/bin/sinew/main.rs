//! The `sinew` command. `docs/scenes.md` describes it.

mod arguments;
mod bench;
mod check;
mod demo;
mod fit;
mod inspect;
mod output;
mod render;
mod run;
mod session;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use sinew::{Error, Result};

/// Thousands of active ragdolls, on the GPU or the CPU.
///
/// With no command it shows the demo: in a window if there is a display, and else as a timing table and a picture.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    options: arguments::Options,
}

#[derive(Subcommand)]
enum Command {
    /// Simulate without drawing, and print a summary
    Run(run::Arguments),
    /// Draw a .png at one time, or a .gif of the run
    Render(render::Arguments),
    /// Time the GPU against the CPU
    Bench(bench::Arguments),
    /// Show what a character, clip or rig file holds, and the ragdoll fitted to it
    Inspect(inspect::Arguments),
    /// Write a character's fitted rig, for editing
    Fit(fit::Arguments),
    /// List the adapters, and verify the GPU's results against the CPU's
    Check,
}

fn main() -> ExitCode {
    let Err(error) = dispatch(Cli::parse()) else { return ExitCode::SUCCESS };
    output::note(format_args!("error: {error}"));
    // Whether a count makes sense is known only once the scene has been looked at.
    let is_usage = matches!(&error, Error::Invalid { what, .. } if what == "count" || what.starts_with("--"));
    ExitCode::from(if is_usage { 2 } else { 1 })
}

fn dispatch(cli: Cli) -> Result<()> {
    let Some(command) = cli.command else { return demo::headless(&cli.options) };
    match command {
        Command::Run(arguments) => run::run(&arguments),
        Command::Render(arguments) => render::run(&arguments),
        Command::Bench(arguments) => bench::run(&arguments),
        Command::Inspect(arguments) => inspect::run(&arguments),
        Command::Fit(arguments) => fit::run(&arguments),
        Command::Check => check::run(),
    }
}
