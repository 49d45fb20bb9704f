//! The scene file.

mod colliders;
mod events;
mod heights;
mod ragdolls;
mod table;
mod world;

use std::path::{Path, PathBuf};

use toml::de::DeTable;

use self::table::{Source, Table, Value};
use super::{Camera, MOST_SECONDS, Scene};
use crate::Result;
use crate::import::text;

const VERSION: u32 = 1;
const MOST_BYTES: u64 = 16 << 20;
const KEYS: [&str; 8] = ["version", "seconds", "world", "reactions", "camera", "collider", "ragdoll", "event"];

pub fn fill(scene: &mut Scene, path: &Path) -> Result<()> {
    let text = text::read(path, MOST_BYTES)?;
    let source = Source::new(path, &text);
    let entries = DeTable::parse(&text).map_err(|error| source.fault(error.span(), error.message().trim_end()))?;
    let file = Table::root(&source, entries.get_ref());
    // First, since a newer file's keys would otherwise be reported as mistakes.
    if let Some(value) = file.get("version")
        && let version = value.whole(0..=u32::MAX)?
        && version != VERSION
    {
        return Err(value.fault(format!("this is version {version}, but only version {VERSION} can be read")));
    }
    file.allow("a scene file", &KEYS)?;
    scene.is_scene_file = true;
    file.set("seconds", &mut scene.seconds, time)?;
    file.read("world", |value| world::read(&value.table()?, scene))?;
    file.read("reactions", |value| world::read_reactions(&value.table()?, &mut scene.settings.reactions))?;
    scene.camera = file.read("camera", |value| camera(&value.table()?))?;
    scene.obstacles = colliders::read_all(&file.each("collider")?)?;
    ragdolls::read_all(&file.each("ragdoll")?, scene)?;
    events::read_all(&file.each("event")?, scene)
}

/// Whether a TOML file describes a rig.
pub fn is_rig_file(path: &Path) -> bool {
    let has_rig_keys = |text: String| {
        let (entries, _) = DeTable::parse_recoverable(&text);
        let has_any = |keys: &[&str]| keys.iter().any(|&key| entries.get_ref().contains_key(key));
        has_any(&["model", "preset", "body"]) && !has_any(&KEYS[1..])
    };
    text::read(path, MOST_BYTES).is_ok_and(has_rig_keys)
}

/// A path that is given relative to `folder`, with either kind of slash.
pub fn beside(folder: &Path, path: &str) -> PathBuf {
    folder.join(path.replace('\\', "/"))
}

fn time(value: Value<'_>) -> Result<f64> {
    value.double(0.0..=MOST_SECONDS)
}

fn camera(table: &Table<'_>) -> Result<Camera> {
    table.allow("[camera]", &["position", "target", "velocity", "field_of_view_degrees"])?;
    let position = table.need("a camera", "position")?.position()?;
    let mut camera = Camera::new(position, table.read("target", Value::position)?.unwrap_or(glam::DVec3::Y));
    table.set("velocity", &mut camera.velocity, |value| Ok(value.velocity()?.as_dvec3()))?;
    table
        .set("field_of_view_degrees", &mut camera.field_of_view, |value| Ok(value.number(1.0..=170.0)?.to_radians()))?;
    if camera.position.distance(camera.target) < 1e-3 {
        return Err(table.fault("the camera's `position` and `target` must be apart"));
    }
    Ok(camera)
}
