//! Ragdolls that version 0.1 fitted as creatures, and that are now humanoids: bipeds without hands, feet or a hierarchy.
//!
//! A creature's bodies are named after their bones, and every body's rotation is from the same rest pose. So each of
//! today's bodies takes after the stored one that carried its bone, and the tree is then put together again.

use glam::{Quat, Vec3};

use crate::Rig;
use crate::sim::layout::*;
use crate::sim::pool::Pool;

/// A biped's pool has two get-up clips after its rest pose, and a creature's has none.
pub const ADDED_CLIPS: u32 = 2;

pub struct Refit {
    /// For each of today's bodies, the stored one that it takes after.
    sources: Vec<usize>,
    /// For each stored body, the one that has its bone today.
    heirs: Vec<u32>,
}

impl Refit {
    /// None unless the rig is a biped, and the stored bodies have the names of its bones. A few may not, since bones
    /// without a name of their own gave their bodies another.
    pub fn new(rig: &Rig, stored_names: &[&str]) -> Option<Self> {
        let skeleton = rig.skeleton();
        let bones: Vec<Option<usize>> = stored_names.iter().map(|name| skeleton.find(name)).collect();
        let carrier = |body: &crate::Body| {
            let mut upward = std::iter::successors(Some(body.bone()), |&bone| skeleton.parent(bone));
            upward.find_map(|bone| bones.iter().position(|&stored| stored == Some(bone))).unwrap_or(0)
        };
        let is_same_character = bones.len() <= skeleton.len() && 2 * bones.iter().flatten().count() > bones.len();
        (rig.biped().is_some() && is_same_character).then(|| Self {
            sources: rig.bodies().iter().map(carrier).collect(),
            heirs: bones.iter().map(|bone| bone.map_or(0, |bone| rig.owner(bone) as u32)).collect(),
        })
    }

    /// The body that has a stored one's bone today, or `NOTHING`.
    pub fn heir(&self, body: u32) -> u32 {
        self.heirs.get(body as usize).copied().unwrap_or(NOTHING)
    }

    pub fn stored_bodies(&self) -> u32 {
        self.heirs.len() as u32
    }

    /// The index that a stored clip has today.
    pub fn clip(stored: u32) -> u32 {
        if stored == 0 { 0 } else { stored.saturating_add(ADDED_CLIPS) }
    }

    /// Fills a slot from one that is in today's layout and still has the stored bodies.
    pub fn apply(&self, pool: &Pool, old: &[Row], new: &mut [Row]) {
        let (own, bodies) = new.split_at_mut(RAGDOLL_ROWS as usize);
        own.copy_from_slice(&old[..own.len()]);
        self.renumber(own);
        let source = |body: usize| &old[own.len() + self.sources[body] * BODY_ROWS as usize..];
        let rotations: Vec<Quat> =
            (0..self.sources.len()).map(|body| Quat::from_array(Pose::read(source(body)).rotation)).collect();
        let centers = centers(&pool.rig, &rotations, Whole::read(own));

        for ((index, body), rows) in pool.rig.bodies().iter().enumerate().zip(bodies.chunks_mut(BODY_ROWS as usize)) {
            let (center, rotation) = (centers[index], rotations[index]);
            let ends =
                body.capsules().iter().flat_map(|c| [c.a, c.b].map(|end| end.distance(body.center()) + c.radius));
            let radius = (ends.fold(0.0, f32::max) * 127.0 / pool.reach).ceil() as u8;
            Pose { center, hull: u32::from_le_bytes([128, 128, 128, radius]), rotation: rotation.into() }.write(rows);
            Previous { center, rotation: rotation.into(), ..Previous::default() }.write(rows);
            Motion::read(source(index)).write(rows);
            Muscle::read(source(index)).write(rows);
            let aim = match body.parent() {
                None => Aim::read(source(index)),
                Some(parent) => Aim {
                    rotation: (rotations[parent].conjugate() * rotation).into(),
                    offset: pool.rig.pivot(index) - pool.rig.bodies()[parent].center(),
                    ..Aim::default()
                },
            };
            aim.write(rows);
        }
    }

    /// The ragdoll also wakes, since its new shapes have yet to settle, and measures anew whatever it kept of its aims.
    fn renumber(&self, own: &mut [Row]) {
        let (blow, resume, status) = (Blow::read(own), Resume::read(own), Status::read(own));
        Blow { body: self.heir(blow.body), ..blow }.write(own);
        Resume { clip: Self::clip(resume.clip), ..resume }.write(own);
        for copy in [0, CURSOR_SIZE as usize] {
            let cursor = Cursor::read(&own[copy..]);
            Cursor { clip: Self::clip(cursor.clip), ..cursor }.write(&mut own[copy..]);
        }
        let lag = if status.mode == MODE_BLENDING_OUT { UNMEASURED } else { 0 };
        Status { flags: status.flags & !ASLEEP | AIM_MOVES | AIM_STALE | lag, ..status }.write(own);
        Rest { seconds: 0.0, ..Rest::read(own) }.write(own);
    }
}

/// The bodies' centres with every joint closed. The whole keeps its centre of mass, but gets no lower than it was.
fn centers(rig: &Rig, rotations: &[Quat], whole: Whole) -> Vec<Vec3> {
    let bodies = rig.bodies();
    let mut centers: Vec<Vec3> = Vec::new();
    for (index, body) in bodies.iter().enumerate() {
        let from_center = |of: usize| rotations[of] * (rig.pivot(index) - bodies[of].center());
        centers.push(
            body.parent().map_or(Vec3::ZERO, |parent| centers[parent] + from_center(parent) - from_center(index)),
        );
    }
    let (mut center, mut lowest) = (Vec3::ZERO, f32::MAX);
    for ((body, &at), rotation) in bodies.iter().zip(&centers).zip(rotations) {
        center += at * (body.mass() / rig.mass());
        let ends = body.capsules().iter().flat_map(|c| [(c.a, c.radius), (c.b, c.radius)]);
        lowest = ends.map(|(end, radius)| (at + rotation * (end - body.center())).y - radius).fold(lowest, f32::min);
    }
    let shift = whole.center - center;
    let shift = shift.with_y(shift.y.max(whole.lowest - lowest));
    centers.into_iter().map(|center| center + shift).collect()
}
