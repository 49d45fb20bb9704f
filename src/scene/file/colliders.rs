//! The tables `[[collider]]`.

use std::collections::HashMap;
use std::path::PathBuf;

use glam::{DVec3, Quat, Vec3};
use serde::Deserialize;
use toml::Spanned;

use super::heights;
use super::section::Section;
use super::values::*;
use crate::import::load_level;
use crate::scene::paths::{MODEL_EXTENSIONS, beside, has_extension};
use crate::scene::{Geometry, Obstacle};
use crate::sim::collider::mesh::MOST_TRIANGLES;
use crate::{Collider, Error, ImportOptions, Result};

const MOST_COLLIDERS: usize = 4096;

optional_keys! { Common {
    position: Position, rotation: Rotation, velocity: Velocity, spin: Velocity, until: Time, mass: Spanned<Positive>,
    friction: Friction, restitution: Share, layers: LayerBits, collides_with: LayerBits, color: Color,
}}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Shape {
    Box { half_extents: Spanned<Vector> },
    Sphere { radius: Spanned<Positive> },
    Capsule { radius: Spanned<Positive>, half_length: Size },
    Mesh { file: Name, scale: Option<Positive>, solid: Option<bool> },
    Hull { points: Option<Spanned<Points>>, file: Option<Name>, scale: Option<Positive> },
    Heightfield { file: Name, spacing: Option<Positive>, height: Option<Positive> },
}

/// What is made of a file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Use {
    Mesh,
    Hull,
    Heightfield,
}

/// The meshes that were read so far. Colliders that use a file in the same way and at the same scale share one.
struct Meshes<'a> {
    known: HashMap<(PathBuf, Use, [u32; 3]), Obstacle>,
    triangles: usize,
    warnings: &'a mut Vec<String>,
}

pub fn read_all(tables: &[Section<'_>], warnings: &mut Vec<String>) -> Result<Vec<Obstacle>> {
    if let Some(table) = tables.get(MOST_COLLIDERS) {
        return Err(table.fault(format!("a scene has at most {MOST_COLLIDERS} colliders; join some into one mesh")));
    }
    let mut meshes = Meshes { known: HashMap::new(), triangles: 0, warnings };
    tables.iter().map(|table| read(table, &mut meshes)).collect()
}

fn read(table: &Section<'_>, meshes: &mut Meshes<'_>) -> Result<Obstacle> {
    let whose = format!("a {}", table.tag("shape", "a collider")?);
    let shape = table.read_variant("shape", &whose, &[&["shape"], Common::KEYS].concat())?;
    let mut obstacle = shaped(table, shape, meshes)?;
    let keys: Common = table.read_only(&whose, Common::KEYS)?;
    if let Some(mass) = &keys.mass {
        obstacle = table.blame(mass, |&Positive(mass)| obstacle.weighing(mass))?;
    }
    let mut collider = obstacle.collider.layers(layers(keys.layers, keys.collides_with));
    collider = keys.position.map(DVec3::from).into_iter().fold(collider, Collider::at);
    collider = keys.rotation.map(Quat::from).into_iter().fold(collider, Collider::rotated);
    collider = keys.velocity.map(Vec3::from).into_iter().fold(collider, Collider::velocity);
    collider = keys.spin.map(Vec3::from).into_iter().fold(collider, Collider::spin);
    collider = keys.friction.map(f32::from).into_iter().fold(collider, Collider::friction);
    obstacle.collider = keys.restitution.map(f32::from).into_iter().fold(collider, Collider::restitution);
    set_each!(obstacle, keys: color);
    (obstacle.until, obstacle.line) = (keys.until.map(f64::from), Some(table.line()));
    Ok(obstacle)
}

fn shaped(table: &Section<'_>, shape: Shape, meshes: &mut Meshes<'_>) -> Result<Obstacle> {
    let factor = |factor: Option<Positive>| factor.map_or(1.0, f32::from);
    let capsule = |radius: Spanned<Positive>, half_length| {
        table.blame(&radius, |&Positive(radius)| Obstacle::new(Geometry::Capsule { radius, half_length }))
    };
    let mut from_file = |file: &Name, usage: Use, scale: Vec3| {
        table.blame(file, |file| meshes.get(beside(table.folder(), file), usage, scale))
    };
    match shape {
        Shape::Box { half_extents } => {
            table.blame(&half_extents, |&Vector(half_extents)| Obstacle::new(Geometry::Cuboid { half_extents }))
        }
        Shape::Sphere { radius } => capsule(radius, 0.0),
        Shape::Capsule { radius, half_length } => capsule(radius, half_length.0),
        Shape::Mesh { file, scale, solid } => {
            let mesh = from_file(&file, Use::Mesh, Vec3::splat(factor(scale)))?;
            Ok(if solid == Some(true) { mesh.solid() } else { mesh })
        }
        Shape::Hull { points: None, file: Some(file), scale } => {
            from_file(&file, Use::Hull, Vec3::splat(factor(scale)))
        }
        Shape::Hull { points: Some(points), file: None, scale } => table.blame(&points, |Points(points)| {
            Obstacle::convex_hull(&points.iter().map(|&point| point * factor(scale)).collect::<Vec<_>>())
        }),
        Shape::Hull { .. } => Err(table.fault("a hull needs either `points` or `file`")),
        Shape::Heightfield { file, spacing, height } => {
            from_file(&file, Use::Heightfield, Vec3::new(factor(spacing), factor(height), factor(spacing)))
        }
    }
}

impl Meshes<'_> {
    fn get(&mut self, path: PathBuf, usage: Use, scale: Vec3) -> Result<Obstacle> {
        let key = (path, usage, scale.to_array().map(f32::to_bits));
        if let Some(known) = self.known.get(&key) {
            return Ok(known.clone());
        }
        let path = &key.0;
        let obstacle = if usage == Use::Heightfield && !has_extension(path, &MODEL_EXTENSIONS) {
            let (heights, columns) = heights::read(path)?;
            self.count(2 * (columns - 1) * (heights.len() / columns - 1))?;
            Obstacle::heightfield(&heights.iter().map(|y| y * scale.y).collect::<Vec<_>>(), columns, scale.x)?
        } else {
            let level = load_level(path, &ImportOptions::default())?;
            self.warnings.extend(level.warnings.iter().map(|warning| format!("{}: {warning}", path.display())));
            self.count(level.indices.len())?;
            let positions: Vec<Vec3> = level.positions.iter().map(|&position| position * scale).collect();
            match usage {
                Use::Mesh => Obstacle::mesh(&positions, level.indices)?,
                Use::Hull => Obstacle::convex_hull(&positions)?,
                Use::Heightfield => Obstacle::mesh(&positions, facing_up(&positions, level.indices))?.solid(),
            }
        };
        self.known.insert(key, obstacle.clone());
        Ok(obstacle)
    }

    /// Counts triangles before their tree is built.
    fn count(&mut self, triangles: usize) -> Result<()> {
        self.triangles += triangles;
        if self.triangles > MOST_TRIANGLES {
            let why = format!("a scene's colliders have at most {MOST_TRIANGLES} triangles");
            return Err(Error::invalid("mesh", why));
        }
        Ok(())
    }
}

fn facing_up(positions: &[Vec3], mut triangles: Vec<[u32; 3]>) -> Vec<[u32; 3]> {
    for triangle in &mut triangles {
        let [a, b, c] = triangle.map(|corner| positions[corner as usize]);
        if (b - a).cross(c - a).y < 0.0 {
            triangle.swap(1, 2);
        }
    }
    triangles
}
