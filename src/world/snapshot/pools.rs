//! A pool in a snapshot: what tells its rig and clips from others, its handles, and its rows.

use super::fields::{Fields, Writer, refusal};
use super::matching::{self, StoredClip, is_near, name_checksum};
use super::refit::{ADDED_CLIPS, Refit};
use super::state::StoredPool;
use super::words::{self, Translation};
use crate::sim::Simulation;
use crate::sim::batch::{Over, Pass};
use crate::sim::handles::{SERIAL_BITS, Slots};
use crate::sim::layout::*;
use crate::sim::pool::Pool;
use crate::sim::recorder::Recorder;
use crate::sim::table::Table;
use crate::{Result, Rig};

/// A pool whose rows are on their way.
pub struct Saving {
    fields: Writer,
    state: std::ops::Range<usize>,
    poses: std::ops::Range<usize>,
}

/// The most rows of results that saving a pool takes.
pub fn most_rows(pool: &Pool) -> u64 {
    u64::from(pool.capacity)
        * u64::from(pool.footprint().state + pool.footprint().poses * u32::from(pool.uses_pose_buffer))
}

impl Saving {
    pub fn record(recorder: &mut Recorder, pool: &Pool, table: &Table) -> Self {
        let info = pool.rig_info(table);
        let names = pool.clip_entries.iter().map(|entry| entry.name.as_deref().map_or(0, name_checksum));
        let removed: Vec<u32> = (0..pool.clips.len() as u32).filter(|&index| !pool.has_clip(index)).collect();
        let mut fields = handles(&pool.slots);
        fields
            .value("serial", pool.serial)
            .list("clip names", &names.collect::<Vec<_>>())
            .list("removed clips", &removed)
            .list("bodies", outline(&pool.rig).as_bytes())
            .value("mass and height", [pool.rig.mass(), pool.rig.height()])
            .list("clip durations", &durations(pool))
            .value("get-up clips", [info.face_up_clip, info.face_down_clip])
            .list("clips that loop", &pool.clips.iter().map(|clip| clip.loops).collect::<Vec<_>>())
            .list("generations", pool.slots.generations())
            .value("reach", pool.reach)
            .value("first row and stride", [pool.first_row, pool.footprint().state]);
        for part in words::parts(pool) {
            fields.nest("part", &words::describe(part));
        }

        let pose_rows = pool.footprint().poses * u32::from(pool.uses_pose_buffer);
        let (stride, mut run) = (pool.footprint().state, recorder.slots_of(pool));
        // All that follows the ragdoll's own records is copied as though it were one body.
        run.params.body_count = 1;
        let mut copy = |rows: u32, pass: Pass| {
            let results = recorder.reserve_results(run.params.lanes * rows);
            if rows > 0 {
                let params = Params { results, copied_rows: stride - RAGDOLL_ROWS, ..recorder.params };
                recorder.batch.direct(params, vec![run], vec![pass]);
            }
            results as usize..(results + run.params.lanes * rows) as usize
        };
        let state = copy(stride, Pass::new(Kernel::CopyOut, Over::Count(2)));
        Self { fields, state, poses: copy(pose_rows, Pass::new(Kernel::CopyPoses, Over::Count(pose_rows))) }
    }

    pub fn finish(mut self, results: &[Row]) -> Writer {
        self.fields.list("state", &results[self.state]).list("poses", &results[self.poses]);
        self.fields
    }
}

/// The bodies' names and parents.
pub fn outline(rig: &Rig) -> String {
    let line = |body: &crate::Body| format!("{} {}\n", body.name(), body.parent().map_or(0, |parent| parent + 1));
    rig.bodies().iter().map(line).collect()
}

/// The clips that a world makes itself may change from release to release, so they count as 0.
fn durations(pool: &Pool) -> Vec<f32> {
    (0..).zip(&pool.clips).map(|(index, clip)| if index < pool.own_clips { 0.0 } else { clip.duration }).collect()
}

/// What the handles of some slots have besides their generations.
pub fn handles(slots: &Slots) -> Writer {
    let mut fields = Writer::default();
    fields.value("mark", slots.mark()).list("user data", slots.user_data());
    fields
}

/// Older snapshots have none of that.
pub fn read_handles(fields: Option<&Fields<'_>>, slots: &mut Slots, present: &Slots) -> Result<()> {
    slots.succeed(present, fields.map_or(Ok(None), |fields| fields.optional("mark"))?);
    match fields.map_or(Ok(Vec::new()), |fields| fields.list::<u64>("user data"))? {
        words if words.len() == slots.user_data().len() => slots.user_data_mut().copy_from_slice(&words),
        words if words.is_empty() => {}
        words => return Err(refusal(format!("it has user data for {} of {} slots", words.len(), slots.in_use()))),
    }
    Ok(())
}

/// What a snapshot holds of a pool besides its ragdolls.
pub struct Extras {
    pub get_up_clips: [u32; 2],
    pub loops: Vec<u32>,
    /// Of every slot in use, or none.
    pub poses: Vec<Row>,
}

/// How a stored pool's rig and clips are those of a present one.
pub struct Fit {
    pub pool: usize,
    refit: Option<Refit>,
    /// The index that each stored clip has today. A refit's two clips count among the stored ones.
    clips: Vec<u32>,
}

fn mismatch<T>(pool: &Pool, why: String) -> Result<T> {
    Err(refusal(format!("rig {} {why}; add the rigs and clips that it was saved with", pool.index)))
}

impl Fit {
    pub fn new(fields: &Fields<'_>, pool: &Pool) -> Result<Self> {
        let [mass, height]: [f32; 2] = fields.value("mass and height")?;
        let (bodies, rig) = (fields.text("bodies")?, &pool.rig);
        let mut refit = None;
        if bodies != outline(rig) {
            // Only version 0.1 stored no reach.
            let names: Vec<&str> =
                bodies.lines().map(|line| line.rsplit_once(' ').map_or(line, |(name, _)| name)).collect();
            refit = (!fields.has("reach") && pool.kind.is_rigid()).then(|| Refit::new(rig, &names)).flatten();
            if refit.is_none() {
                return mismatch(pool, "had other bodies".into());
            }
        }
        // A creature weighs what its volume of water does, and a humanoid what a person of its height does.
        if !((refit.is_some() || is_near(mass, rig.mass())) && is_near(height, rig.height())) {
            return mismatch(
                pool,
                format!("had {mass} kg and {height} m, not {} kg and {} m", rig.mass(), rig.height()),
            );
        }
        let mut durations: Vec<f32> = fields.list("clip durations")?;
        if refit.is_some() && !durations.is_empty() {
            durations.splice(1..1, [0.0; ADDED_CLIPS as usize]);
        }
        let (names, mut removed) = (fields.list::<u32>("clip names")?, fields.list::<u32>("removed clips")?);
        removed.sort_unstable();
        let described = |(index, duration): (u32, f32)| match index {
            _ if index < pool.own_clips => StoredClip::Own,
            _ if removed.binary_search(&index).is_ok() => StoredClip::Removed,
            _ => StoredClip::Added { duration, name: names.get(index as usize).copied() },
        };
        let stored: Vec<StoredClip> = (0..).zip(durations).map(described).collect();
        let clips = matching::clips(&stored, pool).or_else(|why| mismatch(pool, why))?;
        Ok(Self { pool: pool.index, refit, clips })
    }
}

pub fn read(
    fields: &Fields<'_>,
    Fit { pool: index, refit, clips }: Fit,
    sim: &Simulation,
) -> Result<(StoredPool, Extras)> {
    let pool = &sim.pools[index];
    let refuse = |why: String| mismatch(pool, why);
    let mut extras = Extras {
        get_up_clips: fields.value("get-up clips")?,
        loops: fields.list("clips that loop")?,
        poses: fields.list("poses")?,
    };
    if refit.is_some() && !extras.loops.is_empty() {
        extras.loops.splice(1..1, [0; ADDED_CLIPS as usize]);
        let renumbered = |(clip, generated)| if clip == NOTHING { generated } else { Refit::clip(clip) };
        extras.get_up_clips = [(extras.get_up_clips[0], 1), (extras.get_up_clips[1], 2)].map(renumbered);
    }
    for clip in extras.get_up_clips.iter_mut().filter(|clip| **clip != NOTHING) {
        let lacking = || refusal(format!("rig {index} gets up with a clip that it does not have"));
        *clip = *clips.get(*clip as usize).ok_or_else(lacking)?;
    }
    let mut slots = Slots::from_generations(fields.list("generations")?);
    if slots.in_use() > pool.capacity {
        return Err(refusal(format!("rig {index} needs a capacity of {}, and has {}", slots.in_use(), pool.capacity)));
    }
    read_handles(Some(fields), &mut slots, &pool.slots)?;
    let serial = fields.optional::<u32>("serial")?.map(|serial| serial % (1 << SERIAL_BITS));

    let pose_rows = u64::from(pool.footprint().poses);
    let is_whole = extras.poses.len() as u64 == u64::from(slots.in_use()) * pose_rows;
    if !(extras.poses.is_empty() || is_whole) {
        return refuse("had another skeleton".into());
    }
    if !extras.poses.is_empty() && u64::from(pool.capacity) * pose_rows > sim.binding_rows.into() {
        return Err(refusal(format!("the poses of rig {index} do not fit the device at its capacity")));
    }
    let (mut parts, descriptions) = (words::parts(pool), fields.nested("part")?);
    if let Some(refit) = &refit {
        parts[1].count = refit.stored_bodies();
    }
    // Before there were several springs, a ragdoll ended with its bodies.
    if pool.kind.is_rigid() && !pool.rig.is_prop() && descriptions.len() == 2 {
        parts.truncate(2);
    }
    if parts.len() != descriptions.len() {
        return refuse("was of another kind".into());
    }
    let translate = |(description, part)| Translation::new(description, part);
    let parts = descriptions.iter().zip(parts).map(translate).collect::<Result<_>>()?;
    let [first_row, stride] = fields.value("first row and stride")?;
    // Before there were size classes, every pool had the reach of the largest rig. A refit makes its hulls anew.
    let reach = fields.optional("reach")?.unwrap_or(sim.size_classes.largest_reach());
    let reach = if refit.is_some() { pool.reach } else { reach };
    let rows = fields.list("state")?;
    Ok((StoredPool { index, serial, slots, clips, first_row, stride, reach, refit, parts, rows }, extras))
}
