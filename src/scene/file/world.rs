//! The tables `[world]` and `[reactions]`.

use super::table::{ANY_SIZE, COORDINATE, FRICTION, SHARE, Table, Value};
use crate::scene::Scene;
use crate::{Reactions, Result};

const MOST_VIEWPOINTS: usize = 64;

pub fn read(table: &Table<'_>, scene: &mut Scene) -> Result<()> {
    let keys = [
        "gravity",
        "floor",
        "friction",
        "restitution",
        "self_contact",
        "crowd_contact",
        "sleep",
        "rate",
        "substeps",
        "sweeps",
        "viewpoints",
    ];
    table.allow("[world]", &keys)?;
    let settings = &mut scene.settings;
    table.set("gravity", &mut settings.gravity, |value| Ok(value.velocity()?.into()))?;
    table.set("floor", &mut settings.floor, |value| value.number_or_off(COORDINATE))?;
    table.set("friction", &mut settings.friction, |value| value.number(FRICTION))?;
    table.set("restitution", &mut settings.restitution, |value| value.number(SHARE))?;
    table.set("self_contact", &mut settings.self_contact, Value::flag)?;
    table.set("crowd_contact", &mut settings.crowd_contact, Value::flag)?;
    table.set("sleep", &mut settings.sleep, Value::flag)?;
    table.set("rate", &mut settings.rate, |value| value.number(10.0..=2000.0))?;
    table.set("substeps", &mut settings.substeps, |value| value.whole(1..=16))?;
    table.set("sweeps", &mut settings.sweeps, |value| value.whole(1..=16))?;
    table.set("viewpoints", &mut scene.viewpoints, |value| {
        let points = value.items("a list of positions")?;
        if points.len() > MOST_VIEWPOINTS {
            return Err(
                value.fault(format!("there are {} viewpoints, and the most is {MOST_VIEWPOINTS}", points.len()))
            );
        }
        points.into_iter().map(Value::position).collect()
    })
}

pub fn read_reactions(table: &Table<'_>, reactions: &mut Reactions) -> Result<()> {
    let numbers = [
        ("wake_impulse", &mut reactions.wake_impulse, ANY_SIZE),
        ("hit_share", &mut reactions.hit_share, SHARE),
        ("hit_strength", &mut reactions.hit_strength, SHARE),
        ("hit_seconds", &mut reactions.hit_seconds, ANY_SIZE),
        ("knockout_seconds", &mut reactions.knockout_seconds, ANY_SIZE),
        ("impact_speed", &mut reactions.impact_speed, ANY_SIZE),
        ("cheap_distance", &mut reactions.cheap_distance, ANY_SIZE),
        ("animated_distance", &mut reactions.animated_distance, ANY_SIZE),
    ];
    let switches = [("wake_speed", &mut reactions.wake_speed), ("knockout_speed", &mut reactions.knockout_speed)];
    let keys: Vec<&str> = numbers.iter().map(|entry| entry.0).chain(switches.iter().map(|entry| entry.0)).collect();
    table.allow("[reactions]", &keys)?;
    numbers.into_iter().try_for_each(|(key, place, range)| table.set(key, place, |value| value.number(range)))?;
    switches.into_iter().try_for_each(|(key, place)| table.set(key, place, |value| value.number_or_off(ANY_SIZE)))
}
