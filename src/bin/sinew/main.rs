//! The `sinew` command. `docs/scenes.md` describes it.

mod arguments;
mod bench;
mod check;
mod demo;
mod drafts;
mod fit;
mod inspect;
mod output;
#[cfg(target_arch = "wasm32")]
mod page;
#[path = "../../printable.rs"]
mod printable;
mod render;
mod run;
mod session;
#[cfg(feature = "viewer")]
mod viewer;
#[path = "../../waiting.rs"]
#[expect(dead_code, reason = "the command blocks through pollster")]
mod waiting;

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
    /// Play with a scene in a window
    #[cfg(feature = "viewer")]
    View(viewer::Arguments),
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
    // A page has no command line. It calls the functions of `viewer/web.rs` instead.
    if cfg!(target_arch = "wasm32") {
        return ExitCode::SUCCESS;
    }
    let cli = Cli::parse();
    #[cfg(target_os = "linux")]
    quieten_mesa();
    let Err(error) = dispatch(cli) else { return ExitCode::SUCCESS };
    output::note(format_args!("error: {error}"));
    // Whether a count makes sense is known only once the scene has been looked at.
    let is_usage = matches!(&error, Error::Invalid { what, .. } if what == "count" || what.starts_with("--"));
    ExitCode::from(if is_usage { 2 } else { 1 })
}

/// Where there is no desktop, the layer with which Mesa orders its adapters prints an `error:` about Wayland that is
/// none. Only a variable turns it off, and the safe way to set one is to start again. If that fails, the noise stays.
#[cfg(target_os = "linux")]
fn quieten_mesa() {
    use std::env;
    use std::os::unix::process::CommandExt;

    let reasons_to_keep = ["XDG_RUNTIME_DIR", "NODEVICE_SELECT", "MESA_VK_DEVICE_SELECT", "DRI_PRIME", "DISPLAY"];
    if let Ok(program) = env::current_exe()
        && reasons_to_keep.iter().all(|name| env::var_os(name).is_none())
    {
        let _ = std::process::Command::new(program).args(env::args_os().skip(1)).env("NODEVICE_SELECT", "1").exec();
    }
}

fn dispatch(cli: Cli) -> Result<()> {
    let Some(command) = cli.command else {
        #[cfg(feature = "viewer")]
        if let Some(outcome) = viewer::demo(&cli.options) {
            return outcome;
        }
        return demo::headless(&cli.options);
    };
    match command {
        #[cfg(feature = "viewer")]
        Command::View(arguments) => viewer::run(arguments),
        Command::Run(arguments) => run::run(&arguments),
        Command::Render(arguments) => render::run(&arguments),
        Command::Bench(arguments) => bench::run(&arguments),
        Command::Inspect(arguments) => inspect::run(&arguments),
        Command::Fit(arguments) => fit::run(&arguments),
        Command::Check => check::run(),
    }
}
