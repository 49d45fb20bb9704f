//! A pool's ragdolls from a snapshot: moved to today's layout, checked, and with their addresses restated.
//!
//! The checks cover every word that a kernel uses as an address, an index or the bound of a loop. Other numbers that
//! are out of range are a fault of that one ragdoll, which the next step contains and reports.

use std::collections::HashSet;

use glam::Quat;

use super::fields::refusal;
use super::mixer;
use super::refit::Refit;
use super::words::Translation;
use crate::Result;
use crate::sim::handles::Slots;
use crate::sim::layout::*;
use crate::sim::pool::{Pool, PoolKind, absent_bodies, contact_rows};
use crate::sim::size_classes::CLASS_RATIO;
use crate::sim::{Simulation, check};

/// The shares of a ragdoll's bodies add up to 1 only within rounding.
const MOST_KEPT: f32 = 1.001;

/// A pool as it was saved.
pub struct StoredPool {
    /// Of the pool that takes its ragdolls.
    pub index: usize,
    pub serial: Option<u32>,
    pub slots: Slots,
    /// The index that each of its clips has today.
    pub clips: Vec<u32>,
    /// The addresses that its ragdolls had, which contacts name.
    pub first_row: u32,
    pub stride: u32,
    /// The unit of its bodies' hulls.
    pub reach: f32,
    /// If it had other bodies than its rig has today.
    pub refit: Option<Refit>,
    /// What each slot is made of, the ragdoll's own records first.
    pub parts: Vec<Translation>,
    pub rows: Vec<Row>,
}

impl StoredPool {
    fn translate(&self, mut old: &[Row], new: &mut [Row]) {
        let mut at = 0;
        for translation in &self.parts {
            for _ in 0..translation.part.count {
                let live_alias = (Status::read(new).mode == MODE_BLENDING_OUT).then_some("Lag.");
                translation.apply(old, &mut new[at..], live_alias);
                (old, at) = (&old[translation.stored_rows..], at + translation.part.rows as usize);
            }
        }
        if self.parts[0].lacks::<Steering>() {
            steering_of_old(new).write(new);
        }
        if self.parts[0].lacks::<Ties>() && self.parts[0].part.rows == RAGDOLL_ROWS {
            // Its one spring becomes spring 0; see ties.rs.
            Ties { flags: 1 | 1 << TIE_NEW_SHIFT, ..Ties::default() }.write(new);
        }
        if self.parts[0].lacks::<Mixer>() {
            mixer::make_up_for_mixer(new);
        }
    }
}

/// Before there was a `Steering`, the root's velocity was the host's, turned as far as the root was from the host's.
fn steering_of_old(rows: &[Row]) -> Steering {
    let (root, placed) = (Root::read(rows), Placed::read(rows));
    let turn = Quat::from_array(root.rotation) * Quat::from_array(placed.rotation).conjugate();
    let (position, host_velocity) = (placed.position, placed.velocity);
    Steering { position, velocity: turn * placed.velocity, host_velocity, ..Steering::default() }
}

/// A hull of `pack_hull` in the shaders, for a unit that is `factor` times smaller. The radius is rounded up.
fn rescaled_hull(hull: u32, factor: f32) -> u32 {
    let [x, y, z, radius] = hull.to_le_bytes().map(f32::from);
    let [x, y, z] = [x, y, z].map(|steps| ((steps - 128.0) * factor + 128.0).round());
    u32::from_le_bytes([x, y, z, (radius * factor).ceil()].map(|steps| steps as u8))
}

/// The reach with which a pool goes on as the saved one did, unless that is beyond what any ragdoll could have needed.
fn largest_reach(pool: &Pool, stored: &StoredPool) -> f32 {
    let own = pool.kind.reach(&pool.rig, 1.0);
    let most = CLASS_RATIO * pool.kind.reach(&pool.rig, *check::SCALE.end());
    if (own..=most).contains(&stored.reach) { stored.reach } else { own }
}

/// Takes the sizes and masses of restored ragdolls from their rows.
pub fn adopt_proportions(pool: &mut Pool, stored: &StoredPool, rows: &[Row]) {
    if pool.kind.is_rigid() {
        (pool.reach, pool.proportions) = (largest_reach(pool, stored), Vec::new());
        for (slot, _) in stored.slots.iter() {
            let own = &rows[(slot * pool.footprint().state) as usize..];
            if Status::read(own).mode != MODE_EMPTY {
                let Proportions { size, mass, .. } = Proportions::read(own);
                pool.set_proportions(slot, Proportions { size, mass, ..Proportions::OF_RIG });
                pool.is_cut |= absent_bodies(own) != 0;
            }
        }
    }
}

/// Restates the bodies' hulls in the unit that the pool has now.
pub fn rescale_hulls(pool: &Pool, stored: &StoredPool, rows: &mut [Row]) {
    for (slot, _) in stored.slots.iter().filter(|_| pool.kind.is_rigid()) {
        let bodies = &mut rows[(slot * pool.footprint().state + RAGDOLL_ROWS) as usize..];
        for body in bodies.chunks_exact_mut(BODY_ROWS as usize).take(pool.rig.bodies().len()) {
            let pose = Pose::read(body);
            Pose { hull: rescaled_hull(pose.hull, stored.reach / pool.reach), ..pose }.write(body);
        }
    }
}

pub struct Restatement<'a> {
    pub sim: &'a Simulation,
    /// The pool and the slot of each piece. One that has yet to come off is empty.
    pub pieces: &'a HashSet<(usize, u32)>,
    pub pools: &'a [StoredPool],
}

impl Restatement<'_> {
    /// The rows of every slot that is in use.
    pub fn rows(&self, stored: &StoredPool) -> Result<Vec<Row>> {
        let (index, pool) = (stored.index, &self.sim.pools[stored.index]);
        let needed: usize = stored.parts.iter().map(|part| part.stored_rows * part.part.count as usize).sum();
        let size = stored.stride as usize;
        if size < needed || stored.rows.len() as u64 != size as u64 * u64::from(stored.slots.in_use()) {
            return Err(refusal(format!("the state of rig {index} is not as long as its ragdolls need")));
        }
        let stride = pool.footprint().state as usize;
        let mut rows = vec![Row::default(); stride * stored.slots.in_use() as usize];
        for (slot, (old, new)) in (0..).zip(stored.rows.chunks_exact(size).zip(rows.chunks_exact_mut(stride))) {
            if let Some(refit) = &stored.refit {
                let mut with_old_bodies =
                    vec![Row::default(); (RAGDOLL_ROWS + refit.stored_bodies() * BODY_ROWS) as usize];
                stored.translate(old, &mut with_old_bodies);
                refit.apply(pool, &with_old_bodies, new);
            } else {
                stored.translate(old, new);
            }
            self.restate(stored, slot, new).map_err(|why| refusal(format!("ragdoll {slot} of rig {index} {why}")))?;
        }
        Ok(rows)
    }

    fn restate(&self, stored: &StoredPool, slot: u32, own: &mut [Row]) -> Result<(), &str> {
        let (pool, generation) = (&self.sim.pools[stored.index], stored.slots.generations()[slot as usize]);
        let status = Status { slot: pool.first_slot + slot, ..Status::read(own) };
        let wake_sphere = WakeSphere::read(own);
        if !(wake_sphere.center.is_finite()
            && wake_sphere.center.abs().max_element() < 1e8
            && wake_sphere.radius >= 0.0)
        {
            return Err("has left a place that is not finite");
        }
        WakeSphere { radius: wake_sphere.radius.min(largest_reach(pool, stored)), ..wake_sphere }.write(own);
        if generation.is_multiple_of(2) || status.mode == MODE_EMPTY && self.pieces.contains(&(stored.index, slot)) {
            Status { mode: MODE_EMPTY, flags: status.flags & DISTURBS, ..status }.write(own);
            return Ok(());
        }
        let modes = [MODE_ANIMATED, MODE_BLENDING_IN, MODE_ACTIVE, MODE_BLENDING_OUT];
        if status.generation != generation || !modes.contains(&status.mode) {
            return Err("is in no state that its handle allows");
        }
        status.write(own);

        Bounds { body_count: pool.rig.bodies().len() as u32, ..Bounds::read(own) }.write(own);
        match pool.kind {
            PoolKind::Rigid => self.restate_jointed(pool, &stored.clips, own),
            PoolKind::Particles(_) => Ok(()),
        }
    }

    fn restate_jointed(&self, pool: &Pool, clips: &[u32], rows: &mut [Row]) -> Result<(), &str> {
        let ((own, bodies), body_count) = (rows.split_at_mut(RAGDOLL_ROWS as usize), pool.rig.bodies().len() as u32);
        if Blow::read(own).body >= body_count {
            return Err("names a body that its rig does not have");
        }
        if Status::read(own).flags & BALANCES != 0 && pool.rig.biped().is_none() {
            return Err("keeps its balance, and its rig is no biped");
        }
        let clip = |stored: u32| clips.get(stored as usize).copied().ok_or("plays a clip that its rig does not have");
        Resume { clip: clip(Resume::read(own).clip)?, ..Resume::read(own) }.write(own);
        mixer::renumber_clips(own, clip)?;
        for copy in [0, CURSOR_SIZE as usize] {
            let cursor = Cursor::read(&own[copy..]);
            let cursor = Cursor { clip: clip(cursor.clip)?, ..cursor };
            self.sought(pool, cursor, &pool.clips[cursor.clip as usize]).write(&mut own[copy..]);
        }
        let Proportions { size, mass, kept, .. } = Proportions::read(own);
        if !(check::SCALE.contains(&size) && check::MASS_RATIO.contains(&mass) && kept > 0.0 && kept < MOST_KEPT) {
            return Err("has a scale or a mass that is out of range");
        }
        let absent = absent_bodies(own);
        if (!absent).trailing_zeros() >= body_count {
            return Err("lacks all its bodies");
        }

        for body in 0..body_count {
            let (new, size) =
                (&mut bodies[(body * BODY_ROWS) as usize..], if absent >> body & 1 != 0 { 0.0 } else { size });
            Motion { rig_body: pool.rig_at + RIG_ROWS + body * RIG_BODY_ROWS, size, ..Motion::read(new) }.write(new);
            for slot in contact_rows(&pool.rig) {
                let cached = CachedContact::read(&new[slot..]);
                CachedContact { key: self.key(cached.key), ..cached }.write(&mut new[slot..]);
            }
        }
        Ok(())
    }

    /// Finds the key from the time, as `sought` in the shaders does, since the clip may have been baked to other keys.
    fn sought(&self, pool: &Pool, cursor: Cursor, clip: &ClipInfo) -> Cursor {
        let times = self.sim.table.rows(clip.times..clip.times + clip.key_count);
        let time = |row: &Row| f32::from_bits(row[0]);
        let key = times[1..times.len() - 1].partition_point(|row| time(row) <= cursor.time);
        let span = (time(&times[key + 1]) - time(&times[key])).max(1e-6);
        let fraction = ((cursor.time - time(&times[key])) / span).clamp(0.0, 1.0);
        let (bodies, joints) = (pool.rig.bodies().len() as u32, pool.rig.skin().joints().len() as u32);
        Cursor {
            frame: clip.frames + key as u32 * (bodies * BODY_KEY_ROWS + joints * JOINT_KEY_ROWS),
            // A device's division may differ in the last bits.
            fraction: if (fraction - cursor.fraction).abs() < 1e-3 { cursor.fraction } else { fraction },
            ..cursor
        }
    }

    /// Keys are only ever compared, so one that names no body can end the list.
    fn key(&self, key: u32) -> u32 {
        if key & UNYIELDING_KEY == STATIC_KEY {
            return key;
        }
        let marks = if key & STATIC_KEY == 0 { 0 } else { UNYIELDING_KEY };
        let address = (key & !marks) >> 4;
        let moved = |stored: &StoredPool| {
            let pool = &self.sim.pools[stored.index];
            let offset = address.checked_sub(stored.first_row).filter(|_| pool.kind.is_rigid())?;
            let slot = offset.checked_div(stored.stride).filter(|&slot| slot < stored.slots.in_use())?;
            let row = (offset % stored.stride).checked_sub(stored.parts[0].stored_rows as u32)?;
            let body = Some(row / stored.parts[1].stored_rows as u32)
                .filter(|&body| (body as usize) < pool.rig.bodies().len());
            Some(pool.row_of(slot) + RAGDOLL_ROWS + body? * BODY_ROWS)
        };
        self.pools.iter().find_map(moved).map_or(0, |address| marks | address << 4 | key & 0xf)
    }
}

#[test]
fn a_hull_keeps_its_size_in_a_smaller_unit() {
    let hull = u32::from_le_bytes([128, 130, 125, 3]);
    assert_eq!(rescaled_hull(hull, 1.0), hull);
    assert_eq!(rescaled_hull(hull, 10.0).to_le_bytes(), [128, 148, 98, 30]);
}
