//! The passes that step rigid ragdolls.

use crate::Settings;
use crate::sim::batch::{Over, Pass};
use crate::sim::layout::*;

/// How many sweeps should follow the weakening of a drive, for the contacts to settle again.
const SWEEPS_AFTER_CAP_CHECK: u32 = 2;

/// What a world has, of the things that take passes of their own.
#[derive(Clone, Copy)]
pub struct Contents {
    pub colliders: bool,
    /// Props that are boxes.
    pub boxes: bool,
    /// Whether one ragdoll can act on another.
    pub partners: bool,
}

impl Contents {
    fn need(self, kernel: Kernel) -> bool {
        (self.colliders || !Kernel::FOR_COLLIDERS.contains(&kernel)) && (self.boxes || kernel != Kernel::CollideBoxes)
    }
}

/// The passes of a kinematic ragdoll's step.
pub fn following() -> [Pass; 2] {
    [Pass::new(Kernel::Animate, Over::Bodies), Pass::new(Kernel::Follow, Over::Ragdolls)]
}

/// The passes of a simulated ragdoll's step. Their order is that of `build/passes.rs`, against which the build checks
/// the records that share scratch.
pub fn solving(substeps: u32, sweeps: u32, contents: Contents) -> Vec<Pass> {
    let is_needed = |kernel: &Kernel| contents.need(*kernel);
    let mut passes: Vec<Pass> = Kernel::PROLOGUE.into_iter().filter(is_needed).map(solver_pass).collect();
    for substep in 0..substeps {
        let mut add = |pass: Pass| passes.push(pass.substep(substep));
        for pass in Kernel::SUBSTEP_START.map(solver_pass) {
            // Advancing and integrating read what the partners posted, which projecting overwrites.
            add(if substep > 0 && pass.kernel == Kernel::Project { pass.after_crowd() } else { pass });
        }
        for sweep in 0..sweeps {
            let checks_caps = checks_caps(sweep, sweeps);
            for pass in Kernel::SWEEP.map(solver_pass) {
                add(pass.option(OPTION_CHECK_CAPS, checks_caps).option(OPTION_SKIP_CHEAP, skips_cheap(sweep, sweeps)));
            }
            if checks_caps {
                Kernel::RETRY.into_iter().for_each(|kernel| add(solver_pass(kernel).mode(PassMode::Retry)));
            }
        }
        Kernel::SUBSTEP_END.into_iter().for_each(|kernel| add(solver_pass(kernel)));
    }
    passes.extend(Kernel::EPILOGUE.map(solver_pass));
    passes
}

/// The same step for teams. `shaders/teams/on_chip/solve.wgsl` says what its parts are.
pub fn solving_in_teams(settings: &Settings, contents: Contents) -> Vec<Pass> {
    let finish = settings.substeps * (settings.sweeps + 1);
    let last_part = if contents.partners || finish >= MOST_PARTS_AT_ONCE { finish } else { 0 };
    let mut passes = vec![solver_pass(Kernel::Begin), Pass::new(Kernel::TeamLoad, Over::Teams)];
    let searches = [Kernel::CollideScenery, Kernel::CollideBoxes, Kernel::Collide, Kernel::Probe];
    passes.extend(searches.into_iter().filter(|&kernel| contents.need(kernel)).map(solver_pass));
    passes.push(Pass::new(Kernel::TeamGuide, Over::Ragdolls));
    passes.extend((0..=last_part).map(|part| Pass::new(Kernel::TeamSolve, Over::Teams).part(part)));
    passes
}

/// A bit for each sweep that checks the caps, and for each that leaves out far ragdolls.
pub fn sweep_masks(sweeps: u32) -> [u32; 2] {
    [checks_caps, skips_cheap].map(|rule| (0..sweeps).map(|sweep| u32::from(rule(sweep, sweeps)) << sweep).sum())
}

fn solver_pass(kernel: Kernel) -> Pass {
    use Kernel::{Advance, Aim, Collide, CollideScenery, Integrate, Legs, Load, Pair, Post, Settle, Store, Sweep};
    let over = match kernel {
        Aim | Load | CollideScenery | Kernel::CollideBoxes | Collide | Pair | Integrate | Store => Over::Bodies,
        Legs => Over::Count(2),
        _ => Over::Ragdolls,
    };
    // These read what the ragdolls that it touches wrote in the pass before, or overwrite what those read there.
    let pass = Pass::new(kernel, over);
    if matches!(kernel, Pair | Sweep | Post | Advance | Settle) { pass.after_crowd() } else { pass }
}

/// Whether a sweep weakens the drives that it finds beyond their caps. The first does so if any sweep follows it at
/// all, so that the caps are also checked with only two sweeps.
fn checks_caps(sweep: u32, sweeps: u32) -> bool {
    let sweeps_left = sweeps - 1 - sweep;
    sweeps_left >= if sweep == 0 { 1 } else { SWEEPS_AFTER_CAP_CHECK }
}

/// Ragdolls at the cheap level of detail take only the later half of the sweeps.
fn skips_cheap(sweep: u32, sweeps: u32) -> bool {
    2 * sweep + 1 < sweeps
}
