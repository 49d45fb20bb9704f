//! The hardest push at the chest that the humanoid recovers from, by direction, with and without assist.

use std::f32::consts::TAU;
use std::fmt::{self, Formatter};
use std::path::PathBuf;

use sinew::glam::{Quat, Vec3};
use sinew::{Error, RagdollReading, Result};

use crate::{Lab, common};

const DIRECTIONS: usize = 16;
const HARDEST: f32 = 400.0;
/// It must be upright and still 4 s after the push.
const RECOVERY_STEPS: u32 = 240;

type Envelope = [f32; DIRECTIONS];

pub(crate) fn run(lab: &Lab) -> Result<()> {
    let envelopes = [measure(lab, 1.0)?, measure(lab, 0.0)?];
    for (assist, envelope) in [1, 0].into_iter().zip(&envelopes) {
        let least = envelope.iter().copied().fold(f32::MAX, f32::min);
        println!(
            "envelope  assist {assist}: {least} N·s from every side; from forwards round to the left {envelope:?}"
        );
    }
    let path =
        lab.arguments.value("svg=").unwrap_or_else(|| PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("envelope.svg"));
    let svg = fmt::from_fn(|out| plot(out, &envelopes)).to_string();
    std::fs::write(&path, svg).map_err(|error| Error::file(&path, None, error))?;
    println!("envelope  plotted in {}", path.display());
    Ok(())
}

fn direction(index: usize) -> Vec3 {
    Quat::from_rotation_y(TAU * index as f32 / DIRECTIONS as f32) * Vec3::Z
}

/// A push counts only if every lighter one from that side was survived too.
fn measure(lab: &Lab, assist: f32) -> Result<Envelope> {
    let levels = lab.scaled(80) as usize;
    let (increment, mut settings) = (HARDEST / levels as f32, common::sleepless());
    (settings.crowd_contact, settings.threads) = (false, 0);
    let mut world = lab.world(settings)?;
    let ragdolls = common::standing(&mut world, (DIRECTIONS * levels) as u32)?;
    ragdolls.iter().try_for_each(|&id| world.ragdoll(id)?.set_assist(assist).map(drop))?;
    world.run(60)?;
    for (index, &id) in ragdolls.iter().enumerate() {
        world.ragdoll(id)?.impulse("chest", direction(index / levels) * increment * (index % levels + 1) as f32)?;
    }
    let head = world.rig(ragdolls[0].rig())?.find_body("head")?;
    let readback = world.read_ragdolls(&ragdolls)?;
    world.run(RECOVERY_STEPS)?;
    let readings = readback.take().ok_or(Error::Device("a readback did not arrive".into()))?;
    let stands = |reading: &&RagdollReading| {
        !reading.summary.fallen && reading.bodies[head].position.y > 1.55 && reading.summary.velocity.length() < 0.15
    };
    Ok(std::array::from_fn(|side| {
        increment * readings[side * levels..][..levels].iter().take_while(stands).count() as f32
    }))
}

/// Seen from above, facing up the page.
fn plot(out: &mut Formatter<'_>, envelopes: &[Envelope; 2]) -> fmt::Result {
    const MIDDLE: f32 = 260.0;
    let rings = (envelopes.as_flattened().iter().copied().fold(1.0, f32::max) / 50.0).ceil();
    let scale = 190.0 / (50.0 * rings);
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 520 520" font-family="sans-serif" font-size="13">"#
    )?;
    writeln!(out, r#"<rect width="520" height="520" fill="white"/>"#)?;
    writeln!(
        out,
        r#"<text x="14" y="24" font-size="16">The hardest push at the chest that a 70 kg humanoid recovers from</text>"#
    )?;
    for impulse in (1..=rings as u16).map(|ring| f32::from(50 * ring)) {
        let radius = impulse * scale;
        writeln!(out, r#"<circle cx="{MIDDLE}" cy="{MIDDLE}" r="{radius:.1}" fill="none" stroke="gainsboro"/>"#)?;
        writeln!(
            out,
            r#"<text x="{}" y="{:.1}" fill="dimgray" font-size="11">{impulse} N·s</text>"#,
            MIDDLE + 3.0,
            MIDDLE - radius + 12.0
        )?;
    }
    for (label, x, y) in [("forwards", 260, 58), ("backwards", 260, 470), ("left", 46, 264), ("right", 478, 264)] {
        writeln!(out, r#"<text x="{x}" y="{y}" text-anchor="middle">{label}</text>"#)?;
    }
    for (envelope, (label, color, x)) in
        envelopes.iter().zip([("with assist", "#0072b2", 130), ("on its own legs", "#d55e00", 290)])
    {
        let point = |(side, impulse): (usize, &f32)| {
            let offset = direction(side) * impulse * scale;
            format!("{:.1},{:.1} ", MIDDLE - offset.x, MIDDLE - offset.z)
        };
        let points: String = envelope.iter().enumerate().map(point).collect();
        writeln!(
            out,
            r#"<polygon points="{points}" fill="{color}" fill-opacity="0.2" stroke="{color}" stroke-width="2"/>"#
        )?;
        writeln!(
            out,
            r#"<rect x="{x}" y="492" width="12" height="12" fill="{color}"/><text x="{}" y="503">{label}</text>"#,
            x + 18
        )?;
    }
    writeln!(out, "</svg>")
}
