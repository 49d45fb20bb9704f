//! The tables `[[collider]]`.

use super::table::{ANY_SIZE, FRICTION, SHARE, Table, Value};
use super::{beside, heights, time};
use crate::import::load_level;
use crate::scene::cast::has_extension;
use crate::scene::{Geometry, Obstacle};
use crate::{ImportOptions, Result};

const MOST_COLLIDERS: usize = 4096;
const MOST_TRIANGLES: usize = 1 << 24;
const SHAPES: [(&str, &[&str]); 5] = [
    ("box", &["half_extents"]),
    ("sphere", &["radius"]),
    ("capsule", &["radius", "half_length"]),
    ("mesh", &["file", "scale"]),
    ("heightfield", &["file", "spacing", "height"]),
];
const COMMON_KEYS: [&str; 11] = [
    "shape",
    "position",
    "rotation",
    "velocity",
    "spin",
    "until",
    "friction",
    "restitution",
    "layers",
    "collides_with",
    "color",
];

pub fn read_all(tables: &[Table<'_>]) -> Result<Vec<Obstacle>> {
    if let Some(table) = tables.get(MOST_COLLIDERS) {
        return Err(table.fault(format!("a scene has at most {MOST_COLLIDERS} colliders; give a level as one mesh")));
    }
    let mut triangles = 0;
    let counted = |table: &Table<'_>| {
        let obstacle = read(table)?;
        if let Geometry::Triangles { indices, .. } = obstacle.geometry() {
            triangles += indices.len();
        }
        if triangles > MOST_TRIANGLES {
            return Err(table.fault(format!("a scene's colliders have at most {MOST_TRIANGLES} triangles")));
        }
        Ok(obstacle)
    };
    tables.iter().map(counted).collect()
}

fn read(table: &Table<'_>) -> Result<Obstacle> {
    let shape = table.read("shape", |value| value.choice(&SHAPES.map(|(name, _)| name)))?;
    let sizes = SHAPES.iter().filter(|(name, _)| shape.is_none_or(|shape| shape == *name)).flat_map(|(_, keys)| *keys);
    let whose = format!("a {}", shape.unwrap_or("collider"));
    table.allow(&whose, &sizes.chain(&COMMON_KEYS).copied().collect::<Vec<_>>())?;
    let shape = table.need(&whose, "shape")?.text()?;

    let size =
        table.need(&whose, SHAPES.iter().find(|(name, _)| *name == shape).map_or("file", |(_, keys)| keys[0]))?;
    let geometry = match shape {
        "box" => Geometry::Cuboid { half_extents: size.vector()? },
        "sphere" => Geometry::Capsule { radius: size.positive()?, half_length: 0.0 },
        "capsule" => {
            let half_length = table.need(&whose, "half_length")?.number(ANY_SIZE)?;
            Geometry::Capsule { radius: size.positive()?, half_length }
        }
        _ => triangles(table, size, shape == "heightfield")?,
    };
    let mut obstacle = size.blame(Obstacle::new(geometry))?;

    let mut collider = obstacle.collider.layers(table.layers()?);
    collider = collider.at(table.read("position", Value::position)?.unwrap_or_default());
    collider = collider.rotated(table.read("rotation", Value::rotation)?.unwrap_or_default());
    collider = collider.velocity(table.read("velocity", Value::velocity)?.unwrap_or_default());
    collider = collider.spin(table.read("spin", Value::velocity)?.unwrap_or_default());
    if let Some(friction) = table.read("friction", |value| value.number(FRICTION))? {
        collider = collider.friction(friction);
    }
    if let Some(restitution) = table.read("restitution", |value| value.number(SHARE))? {
        collider = collider.restitution(restitution);
    }
    obstacle.collider = collider;
    table.set("color", &mut obstacle.color, Value::color)?;
    (obstacle.until, obstacle.line) = (table.read("until", time)?, Some(table.line()));
    Ok(obstacle)
}

fn triangles(table: &Table<'_>, file: Value<'_>, is_heightfield: bool) -> Result<Geometry> {
    let path = beside(table.source.folder(), file.text()?);
    let factor = |key: &'static str| table.read(key, Value::positive).map(|factor| factor.unwrap_or(1.0));
    let (spacing, height) = (factor("spacing")?, factor("height")?);
    if is_heightfield && !has_extension(&path, &["gltf", "glb"]) {
        let (heights, columns) = file.blame(heights::read(&path))?;
        return Ok(Geometry::heightfield(&heights.iter().map(|y| y * height).collect::<Vec<_>>(), columns, spacing));
    }
    let level = file.blame(load_level(&path, &ImportOptions::default()))?;
    let scale = glam::Vec3::new(spacing, height, spacing) * factor("scale")?;
    let positions = level.positions.iter().map(|&position| (position * scale).into()).collect();
    Ok(Geometry::Triangles { positions, indices: level.indices.into() })
}
