//! A world's colliders, and their array in the table.

use std::collections::BTreeSet;
use std::ops::Range;

use glam::{DQuat, DVec3, Mat3, Quat, Vec3};

use super::Collider;
use crate::world::handles::Slots;
use crate::world::layout::{COLLIDER_ROWS, ColliderBounds, ColliderShape, Record, Row, Stir};
use crate::world::table::Table;
use crate::world::{World, check};
use crate::{ColliderId, Error, Position, Result, Rotation, Vector};

/// Every ragdoll tests the bounds of every collider, so a level is better given as one mesh.
const MOST_COLLIDERS: u32 = 4096;

pub(crate) struct Placed {
    /// As it was at step `since`. Its pose is always worked out from there, so it does not drift.
    pub collider: Collider,
    pub since: u64,
    mesh: Range<u32>,
}

#[derive(Default)]
pub(crate) struct ColliderSet {
    pub slots: Slots,
    pub placed: Vec<Option<Placed>>,
    pub array: Range<u32>,
    moving: BTreeSet<u32>,
    /// Where colliders came, went or jumped since the last step.
    pub stirs: Vec<Stir>,
}

impl Placed {
    fn pose(&self, step: u64, dt: f64) -> (DVec3, Quat) {
        let (collider, seconds) = (&self.collider, (step as f64 - self.since as f64) * dt);
        let turn = DQuat::from_scaled_axis(collider.spin.as_dvec3() * seconds).as_quat();
        (collider.position + collider.velocity.as_dvec3() * seconds, turn * collider.rotation)
    }

    fn records(&self, step: u64, dt: f64) -> (ColliderBounds, ColliderShape) {
        let (collider, (position, rotation)) = (&self.collider, self.pose(step, dt));
        let (whole, part) = check::split(position);
        let travel = collider.velocity * dt as f32;
        let swing =
            (collider.spin.length() * dt as f32).min(2.0) * (collider.middle.abs() + collider.half_extents).length();
        let bounds = ColliderBounds {
            whole,
            layers: collider.layers.word(),
            center: part + rotation * collider.middle + 0.5 * travel,
            half: Mat3::from_quat(rotation).abs() * collider.half_extents
                + collider.radius
                + swing
                + 0.5 * travel.abs(),
            ..Default::default()
        };
        let shape = ColliderShape {
            rotation: rotation.into(),
            position: part,
            radius: collider.radius,
            half_extents: collider.half_extents,
            mesh: self.mesh.start,
            velocity: collider.velocity,
            friction: collider.friction.unwrap_or(-1.0),
            spin: collider.spin,
            restitution: collider.restitution.unwrap_or(-1.0),
        };
        (bounds, shape)
    }
}

impl ColliderSet {
    pub fn capacity(&self) -> u32 {
        self.array.len() as u32 / COLLIDER_ROWS
    }

    fn get(&self, id: ColliderId) -> Result<&Placed> {
        let placed = self.placed.get(id.slot as usize).and_then(Option::as_ref);
        placed.filter(|_| self.slots.holds(id.slot, id.generation)).ok_or(Error::Stale { kind: "collider" })
    }

    fn make_room(&mut self, table: &mut Table) -> Result<()> {
        if self.slots.taken() == MOST_COLLIDERS {
            return Err(Error::Full { what: "another collider".into(), capacity: MOST_COLLIDERS.into() });
        }
        if self.slots.taken() == self.capacity() {
            let mut rows = table.rows(self.array.clone()).to_vec();
            rows.resize(((2 * self.capacity()).max(16) * COLLIDER_ROWS) as usize, Row::default());
            let array = table.add("the colliders", &rows)?;
            table.remove(std::mem::replace(&mut self.array, array));
        }
        Ok(())
    }

    /// Writes a slot's records as they are at `step`, and returns the box that it stirs.
    fn write(&self, slot: u32, table: &mut Table, step: u64, dt: f64) -> Option<Stir> {
        let at = self.array.start + slot * COLLIDER_ROWS;
        let records = self.placed[slot as usize].as_ref().map(|placed| placed.records(step, dt));
        let (bounds, shape) = records.unwrap_or_default();
        table.write(at, &[bounds.rows(), shape.rows()].concat());
        let collider = if shape.mesh == 0 && self.moving.contains(&slot) { at } else { 0 };
        records.map(|_| Stir {
            whole: bounds.whole,
            collider,
            center: bounds.center,
            half: bounds.half,
            ..Default::default()
        })
    }

    /// Puts a collider in a slot, or takes it out, and wakes the sleepers where it was and where it is.
    fn replace(&mut self, slot: u32, placed: Option<Placed>, table: &mut Table, step: u64, dt: f64) {
        self.placed.resize_with(self.slots.in_use() as usize, || None);
        self.moving.remove(&slot);
        let moves = placed.as_ref().is_some_and(|p| p.collider.velocity != Vec3::ZERO || p.collider.spin != Vec3::ZERO);
        self.stirs.extend(self.write(slot, table, step, dt));
        self.placed[slot as usize] = placed;
        self.stirs.extend(self.write(slot, table, step, dt));
        if moves {
            self.moving.insert(slot);
        }
    }

    /// Moves the colliders to where they are at the start of `step`, and returns all that it stirs.
    pub fn begin_step(&mut self, table: &mut Table, step: u64, dt: f64) -> Vec<Stir> {
        let mut stirs = std::mem::take(&mut self.stirs);
        stirs.extend(self.moving.iter().filter_map(|&slot| self.write(slot, table, step, dt)));
        stirs
    }

    /// Takes the colliders' rows out of the table, and makes another set there: for each slot that is taken, in order,
    /// a collider as it was at a step.
    pub fn rebuilt(
        &self,
        slots: Slots,
        colliders: Vec<(Collider, u64)>,
        table: &mut Table,
        step: u64,
        dt: f64,
    ) -> Result<Self> {
        if slots.in_use() > MOST_COLLIDERS {
            return Err(Error::Full { what: "so many colliders".into(), capacity: MOST_COLLIDERS.into() });
        }
        self.placed.iter().flatten().for_each(|placed| table.remove(placed.mesh.clone()));
        table.remove(self.array.clone());
        let rows = vec![Row::default(); (slots.in_use().next_power_of_two().max(16) * COLLIDER_ROWS) as usize];
        let mut set = Self { slots: slots.clone(), array: table.add("the colliders", &rows)?, ..Self::default() };
        for ((slot, _), (collider, since)) in slots.iter().zip(colliders) {
            let mesh = collider.mesh.as_ref().map_or(Ok(0..0), |rows| table.add("a mesh", rows))?;
            set.replace(slot, Some(Placed { collider, since, mesh }), table, step, dt);
        }
        set.stirs.clear();
        Ok(set)
    }

    /// Restates every motion from `step`, before the length of a step changes.
    pub fn restate(&mut self, step: u64, dt: f64) {
        for placed in self.placed.iter_mut().flatten() {
            (placed.collider.position, placed.collider.rotation) = placed.pose(step, dt);
            placed.since = step;
        }
    }
}

impl World {
    /// Adds a collider. Sleepers that it comes near wake.
    ///
    /// # Errors
    /// One of its numbers cannot be used, there are 4,096 colliders already, or its mesh does not fit the device.
    pub fn add_collider(&mut self, collider: Collider) -> Result<ColliderId> {
        let collider = collider.checked()?;
        self.colliders.make_room(&mut self.table)?;
        let mesh = collider.mesh.as_ref().map_or(Ok(0..0), |rows| self.table.add("a mesh", rows))?;
        let (slot, generation) = self.colliders.slots.take();
        self.put_collider(slot, Some(Placed { collider, since: self.steps, mesh }));
        Ok(ColliderId { slot, generation })
    }

    /// Removes a collider. Sleepers that it held up wake.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn remove_collider(&mut self, id: ColliderId) -> Result<()> {
        let mesh = self.colliders.get(id)?.mesh.clone();
        self.put_collider(id.slot, None);
        self.table.remove(mesh);
        self.colliders.slots.release(id.slot);
        Ok(())
    }

    /// Where a collider is after the steps so far.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn collider_pose(&self, id: ColliderId) -> Result<(DVec3, Quat)> {
        Ok(self.colliders.get(id)?.pose(self.steps, self.settings.dt()))
    }

    /// Puts a collider elsewhere at once. To have it sweep ragdolls along, give it a velocity too.
    ///
    /// # Errors
    /// The handle is stale, or a number cannot be used.
    pub fn place_collider(
        &mut self,
        id: ColliderId,
        position: impl Into<Position>,
        rotation: impl Into<Rotation>,
    ) -> Result<()> {
        self.change_collider(id, |collider| collider.at(position).rotated(rotation))
    }

    /// Sets how a collider moves from now on, in m/s and rad/s.
    ///
    /// # Errors
    /// The handle is stale, or a number cannot be used.
    pub fn set_collider_velocity(
        &mut self,
        id: ColliderId,
        velocity: impl Into<Vector>,
        spin: impl Into<Vector>,
    ) -> Result<()> {
        self.change_collider(id, |collider| collider.velocity(velocity).spin(spin))
    }

    fn change_collider(&mut self, id: ColliderId, change: impl FnOnce(Collider) -> Collider) -> Result<()> {
        let ((position, rotation), placed) = (self.collider_pose(id)?, self.colliders.get(id)?);
        let collider = change(placed.collider.clone().at(position).rotated(rotation)).checked()?;
        self.put_collider(id.slot, Some(Placed { collider, since: self.steps, mesh: placed.mesh.clone() }));
        Ok(())
    }

    fn put_collider(&mut self, slot: u32, placed: Option<Placed>) {
        self.colliders.replace(slot, placed, &mut self.table, self.steps, self.settings.dt());
    }
}
