//! Colliders as entities.

use bevy::prelude::*;
use sinew::{ColliderId, Error};

use crate::convert::is_same_scale;
use crate::messages::refuse;
use crate::{Sinew, SinewSystems, frame};

/// A collider that moves faster than this, in m/s, has been put elsewhere and sweeps nothing along.
const JUMP_SPEED: f32 = 100.0;

/// A shape that ragdolls hit. It follows its entity's transform, which must have no scale, and sweeps ragdolls along as
/// it moves. They do not push it.
///
/// Any of Sinew's colliders converts into one. Its own place and velocity are then ignored.
#[derive(Component, Clone, Debug)]
#[component(immutable)]
#[require(Transform)]
pub struct Collider(sinew::Collider);

impl From<sinew::Collider> for Collider {
    fn from(collider: sinew::Collider) -> Self {
        Self(collider)
    }
}

impl Collider {
    /// A box with the sides of Bevy's `Cuboid::new`.
    ///
    /// # Errors
    /// A side is not above 0.
    pub fn cuboid(x_length: f32, y_length: f32, z_length: f32) -> sinew::Result<Self> {
        sinew::Collider::cuboid([x_length, y_length, z_length].map(|side| side / 2.0)).map(Self)
    }

    /// A sphere.
    ///
    /// # Errors
    /// The radius is not above 0.
    pub fn sphere(radius: f32) -> sinew::Result<Self> {
        sinew::Collider::sphere(radius).map(Self)
    }

    /// A capsule along Y, with the measures of Bevy's `Capsule3d::new`.
    ///
    /// # Errors
    /// The radius is not above 0, or the length is negative.
    pub fn capsule(radius: f32, length: f32) -> sinew::Result<Self> {
        sinew::Collider::capsule(radius, length / 2.0).map(Self)
    }

    /// The triangles of a Bevy mesh, which is solid behind them.
    ///
    /// # Errors
    /// The mesh has no triangles that the main world can read, or one is not finite.
    pub fn mesh(mesh: &Mesh) -> sinew::Result<Self> {
        let triangles = mesh.triangles().map_err(|error| Error::invalid("mesh of a collider", error.to_string()))?;
        let corners: Vec<[f32; 3]> = triangles.flat_map(|triangle| triangle.vertices.map(Vec3::into)).collect();
        let triangles: Vec<[u32; 3]> = (0..corners.len() as u32).step_by(3).map(|at| [at, at + 1, at + 2]).collect();
        Ok(Self(sinew::Collider::mesh(&corners, &triangles)?.solid()))
    }
}

/// A collider that is in the simulation.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
struct Placed {
    id: ColliderId,
    place: GlobalTransform,
    is_moving: bool,
}

/// Marks a collider that was refused, so that it is tried again only when it has moved.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
struct Unusable;

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Last, (follow, add).chain().before(frame::advance).in_set(SinewSystems::Advance))
        .add_observer(|discard: On<Discard<Collider>>, mut commands: Commands| {
            commands.entity(discard.entity).try_remove::<(Placed, Unusable)>();
        })
        .add_observer(|discard: On<Discard<Placed>>, colliders: Query<&Placed>, mut sinew: ResMut<Sinew>| {
            if let Ok(placed) = colliders.get(discard.entity) {
                sinew.colliders.remove(&placed.id);
                // The one error is that the collider is gone already.
                _ = sinew.remove_collider(placed.id);
            }
        });
}

fn without_scale(place: &GlobalTransform) -> sinew::Result<(Vec3, Quat)> {
    let (scale, rotation, position) = place.to_scale_rotation_translation();
    if !is_same_scale(scale, 1.0) {
        return Err(Error::invalid("scale of a collider", format!("it is {scale}; give the shape its size instead")));
    }
    Ok((position, rotation))
}

type Waiting = (Without<Placed>, Or<(Without<Unusable>, Changed<GlobalTransform>)>);

fn add(
    waiting: Query<(Entity, &Collider, &GlobalTransform), Waiting>,
    mut sinew: ResMut<Sinew>,
    mut commands: Commands,
) {
    for (entity, collider, &place) in &waiting {
        let added = without_scale(&place).and_then(|(position, rotation)| {
            let still = collider.0.clone().velocity([0.0; 3]).spin([0.0; 3]);
            sinew.add_collider(still.at(position.to_array()).rotated(rotation.to_array()))
        });
        match added {
            Ok(id) => {
                sinew.colliders.insert(id, entity);
                commands.entity(entity).insert(Placed { id, place, is_moving: false });
            }
            Err(error) => {
                commands.entity(entity).insert(Unusable);
                commands.queue(refuse(entity, error));
            }
        }
    }
}

fn follow(
    mut colliders: Query<(Entity, Ref<GlobalTransform>, &mut Placed)>,
    time: Res<Time>,
    mut sinew: ResMut<Sinew>,
    mut commands: Commands,
) {
    for (entity, place, mut placed) in &mut colliders {
        if (placed.is_moving || (place.is_changed() && *place != placed.place))
            && let Err(error) = placed.move_to(&place, time.delta_secs(), &mut sinew)
        {
            placed.is_moving = false;
            commands.queue(refuse(entity, error));
        }
    }
}

impl Placed {
    /// Starts it from its last place, with the velocity that takes it to the new one in this frame.
    fn move_to(&mut self, place: &GlobalTransform, seconds: f32, sinew: &mut Sinew) -> sinew::Result<()> {
        let (from, to) = (without_scale(&self.place)?, without_scale(place)?);
        let turn = to.1 * from.1.inverse();
        let turn = if turn.w < 0.0 { -turn } else { turn };
        let is_moving = *place != self.place && from.0.distance(to.0) < JUMP_SPEED * seconds;
        let ((position, rotation), velocity, spin) = if is_moving {
            (from, (to.0 - from.0) / seconds, turn.to_scaled_axis() / seconds)
        } else {
            (to, Vec3::ZERO, Vec3::ZERO)
        };
        sinew.place_collider(self.id, position.to_array(), rotation.to_array())?;
        sinew.set_collider_velocity(self.id, velocity.to_array(), spin.to_array())?;
        (self.place, self.is_moving) = (*place, is_moving);
        Ok(())
    }
}
