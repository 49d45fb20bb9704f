//! Saving a whole world and restoring it. `fields.rs` gives the stored form.

mod colliders;
mod fields;
mod matching;
mod mixer;
mod names;
mod pools;
mod refit;
mod settings;
mod state;
mod surroundings;
mod ties;
mod words;

use std::collections::HashSet;
use std::sync::Arc;

use self::fields::{Fields, Writer, refusal};
use self::pools::{Extras, Saving};
use self::state::{Restatement, StoredPool};
use super::{Readback, World};
use crate::Result;
use crate::sim::handles::Slots;
use crate::sim::layout::*;
use crate::sim::outbox::Outbox;
use crate::sim::statistics::Statistics;
use crate::sim::transfer::Transfer;

/// Far more steps than any world will take, and few enough to count on from.
const MOST_STEPS: u64 = 1 << 53;
/// No batch has more steps, whatever the settings.
const MOST_STEPS_PER_BATCH: u32 = 64;

impl World {
    /// Saves the world as it is at the end of the next `advance` or `step`: settings, clock, handles, colliders, springs,
    /// and every ragdoll and prop with the commands given so far. Rigs, clips and uncollected events are left out.
    ///
    /// Later releases can [restore](Self::restore_snapshot) it, on either back end.
    ///
    /// # Errors
    /// This frame's readbacks together would not fit the device.
    pub fn save_snapshot(&mut self) -> Result<Readback<Vec<u8>>> {
        let events = self.sim.settings.event_capacity.min(self.sim.slot_count());
        let of_steps = u64::from(MOST_STEPS_PER_BATCH) * u64::from(STEP_HEADER_ROWS + events * EVENT_RECORD_ROWS);
        let room = u64::from(self.sim.binding_rows).saturating_sub(of_steps).max((self.sim.binding_rows / 2).into());
        self.request_within(room, self.sim.pools.iter().map(pools::most_rows).sum(), |sim, recorder| {
            let mut writer = Writer::default();
            writer
                .nest("settings", &settings::write(&sim.settings))
                .value("steps", sim.steps)
                .value("owed seconds", sim.owed);
            surroundings::write(sim, &mut writer);
            ties::write(sim, &mut writer);
            writer.nest("collider handles", &pools::handles(&sim.colliders.slots));
            let inbox = sim.inbox.clone();
            let pools: Vec<Saving> = sim.live_pools().map(|pool| Saving::record(recorder, pool, &sim.table)).collect();
            move |rows: &[Row]| {
                let counts = inbox.lock().statistics;
                writer
                    .value("awake", counts.awake)
                    .value("dropped contacts and events", [counts.dropped_contacts, counts.dropped_events])
                    .value("faults and guards", counts.health());
                for pool in pools {
                    writer.nest("pool", &pool.finish(rows));
                }
                writer.sealed()
            }
        })
    }

    /// Replaces everything that a [snapshot](Self::save_snapshot) holds. Add its rigs and clips first. The world may have
    /// others as well, in any order, and those rigs' pools are emptied. With the same rigs in the same order, and the
    /// same capacities, back end, device and release, the world goes on bit for bit as the saved one did.
    ///
    /// The saved world's handles of ragdolls and colliders are valid again; forget those made since. Rigs and clips
    /// keep the handles that this world gave them. Commands that have not been carried out and events that have not
    /// been collected are dropped.
    ///
    /// # Errors
    /// The snapshot is cut short, corrupt or of a newer version, or this world lacks one of its rigs or clips, or the
    /// capacity for its ragdolls. The world is then as it was.
    pub fn restore_snapshot(&mut self, snapshot: &[u8]) -> Result<()> {
        let fields = Fields::unsealed(snapshot)?;
        let settings = settings::read(&fields.only("settings")?, &self.sim.settings)?;
        let (steps, owed): (u64, f64) = (fields.value("steps")?, fields.value("owed seconds")?);
        let [dropped_contacts, dropped_events]: [u64; 2] = fields.value("dropped contacts and events")?;
        if steps.max(dropped_contacts).max(dropped_events) > MOST_STEPS || !(0.0..=1.0).contains(&owed) {
            return Err(refusal("its clock or counts are out of range"));
        }
        let statistics = Statistics {
            steps,
            awake: fields.value("awake")?,
            dropped_contacts,
            dropped_events,
            ..Statistics::default()
        };
        let statistics = statistics.with_health(fields.optional("faults and guards")?.unwrap_or_default());

        let stored = fields.nested("pool")?;
        let read_pool = |(fields, fit)| pools::read(fields, fit, &self.sim);
        let fitted = stored.iter().zip(matching::fits(&stored, &self.sim)?);
        let (stored, extras): (Vec<_>, Vec<_>) = fitted.map(read_pool).collect::<Result<_>>()?;
        let cuts = ties::read_cuts(&fields, &stored, &self.sim)?;
        let pieces = cuts.iter().map(|cut| cut.piece).collect();
        let restatement = Restatement { sim: &self.sim, pools: &stored, pieces: &pieces };
        let state: Vec<_> = stored.iter().map(|pool| restatement.rows(pool)).collect::<Result<_>>()?;
        let mut table = self.sim.table.clone();
        let mut around = surroundings::read(&fields, &self.sim, &mut table, steps, settings.dt())?;
        let handles = fields.nested("collider handles")?.pop();
        pools::read_handles(handles.as_ref(), &mut around.colliders.slots, &self.sim.colliders.slots)?;
        let holds = ties::read_holds(&fields, &stored, &around.colliders, &self.sim)?;
        let mut tie_lists = self.sim.tie_lists.clone();
        tie_lists.make_room(holds.len(), cuts.len(), &mut table, self.sim.binding_rows)?;

        // Nothing fails from here on.
        table.write(self.sim.reactions_at, settings.reactions.record().rows());
        (self.sim.table, self.sim.settings, self.sim.steps, self.sim.owed) = (table, settings, steps, owed);
        (self.sim.colliders, self.sim.viewpoints) = (around.colliders, around.viewpoints);
        self.restore_pools(&stored, state);
        self.sim.tie_lists = tie_lists;
        ties::restore(&mut self.sim, holds, &cuts);
        let (blasts, wake_volumes) = (around.blasts, around.wake_volumes);
        self.sim.start_anew(Outbox { blasts, wake_volumes, ..Outbox::default() }, statistics);
        for (stored, extras) in stored.iter().zip(&extras) {
            self.restore_extras(stored, extras);
        }
        Ok(())
    }

    /// `state` has the rows of each stored pool.
    fn restore_pools(&mut self, stored: &[StoredPool], state: Vec<Vec<Row>>) {
        let sim = &mut self.sim;
        for index in 0..sim.pools.len() {
            sim.queue_emptying(index, 0);
            sim.pools[index].slots = Slots::default();
        }
        for (stored, rows) in stored.iter().zip(&state) {
            let pool = &mut sim.pools[stored.index];
            (pool.slots, pool.serial) = (stored.slots.clone(), stored.serial.unwrap_or(pool.serial));
            sim.serials = sim.serials.max(pool.serial + 1);
            state::adopt_proportions(pool, stored, rows);
        }
        // A pool that is new may have the serial number that one of the snapshot's had.
        let mut order: Vec<usize> = sim.live_pools().map(|pool| pool.index).collect();
        order.sort_by_cached_key(|&index| stored.iter().all(|stored| stored.index != index));
        let mut serials = HashSet::new();
        for index in order {
            if !serials.insert(sim.pools[index].serial) {
                sim.pools[index].serial = sim.take_serial();
            }
        }
        sim.share_reaches();
        for (stored, mut rows) in stored.iter().zip(state) {
            let pool = &sim.pools[stored.index];
            state::rescale_hulls(pool, stored, &mut rows);
            sim.outbox.transfers.push(Transfer::Write { at: pool.first_row, rows: Arc::new(rows) });
        }
    }

    fn restore_extras(&mut self, stored: &StoredPool, extras: &Extras) {
        let [face_up_clip, face_down_clip] = extras.get_up_clips;
        let pool = &mut self.sim.pools[stored.index];
        for (&index, &loops) in stored.clips.iter().zip(&extras.loops) {
            let clip = &mut pool.clips[index as usize];
            clip.loops = u32::from(loops != 0 && clip.duration > 0.0);
        }
        pool.write_clips(face_up_clip, face_down_clip, &mut self.sim.table);
        pool.uses_pose_buffer |= !extras.poses.is_empty();
        for (slot, rows) in (0..).zip(extras.poses.chunks_exact(pool.footprint().poses.max(1) as usize)) {
            self.sim.outbox.poses.insert((pool.id(), slot), rows.to_vec());
        }
    }
}
