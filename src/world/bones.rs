//! Reading the picture back as the bones of a skeleton.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use glam::{Affine3A, DVec3, Quat, Vec3};

use super::readback::living;
use super::{Readback, World};
use crate::sim::bake::clip::decomposed;
use crate::sim::batch::{Op, Over, Pass, Space};
use crate::sim::handles::RagdollId;
use crate::sim::layout::*;
use crate::sim::pool::Pool;
use crate::sim::recorder::Recorder;
use crate::sim::{Simulation, check};
use crate::{Result, Rig, Socket, Transform};

const MATRIX_ROWS: usize = 3;
const SHOWN_BODY_ROWS: usize = 2;

/// The answer of [`World::read_bones`]. Hand it to the next call, which then reuses its memory.
#[derive(Clone, Default)]
pub struct Bones {
    rigs: Vec<Carriers>,
    entries: Vec<Entry>,
    rows: Vec<Row>,
}

/// One ragdoll of [`Bones`].
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct BoneReading<'a> {
    /// Whose they are.
    pub ragdoll: RagdollId,
    /// With `root_rotation` and the ragdoll's [scale](crate::Spawn::scale), where to put the model that takes the pose.
    pub root_position: DVec3,
    /// Which way that model faces.
    pub root_rotation: Quat,
    /// What the outputs are relative to.
    origin: DVec3,
    /// From model space to the frame of the outputs.
    root: Affine3A,
    scale: f32,
    carriers: &'a Carriers,
    palette: &'a [Row],
    bodies: &'a [Row],
}

/// What an output says of a bone.
#[derive(Clone, Copy)]
enum Carrier {
    Joint(usize),
    Body(usize),
    Root,
}

/// How a rig's bones follow from its outputs.
#[derive(Clone)]
struct Carriers {
    identity: u64,
    rig: Rig,
    /// For each bone: what carries it, its place in that, and whether it only keeps its rest pose under its parent.
    bones: Vec<(Carrier, Affine3A, bool)>,
    /// In model space.
    rest: Vec<Affine3A>,
}

#[derive(Clone)]
struct Entry {
    ragdoll: RagdollId,
    summary: SummaryRecord,
    scale: f32,
    /// The identity of its pool.
    pool: u64,
    /// Among the results at first, and then among the rows of [`Bones`].
    palette: Range<usize>,
    bodies: Range<usize>,
}

impl Carriers {
    fn new(identity: u64, rig: Rig) -> Self {
        let (skeleton, mut bones) = (rig.skeleton(), Vec::<(Carrier, Affine3A, bool)>::new());
        let rest = skeleton.model_pose(skeleton.rest());
        let mut own: Vec<Option<(Carrier, Affine3A)>> = vec![None; skeleton.len()];
        for (index, body) in rig.bodies().iter().enumerate().filter(|_| rig.particles().is_none()) {
            own[body.bone()] =
                Some((Carrier::Body(index), Affine3A::from_translation(-body.center()) * rest[body.bone()]));
        }
        for (index, joint) in rig.skin().joints().iter().enumerate().rev() {
            if let Some(bind) = inverted(joint.inverse_bind) {
                own[joint.bone] = Some((Carrier::Joint(index), bind));
            }
        }
        for (bone, own) in own.into_iter().enumerate() {
            let (above, place, _) =
                skeleton.parent(bone).map_or((Carrier::Root, skeleton.root(), true), |up| bones[up]);
            let at_rest = (above, place * skeleton.rest()[bone].to_affine(), true);
            bones.push(own.map_or(at_rest, |(carrier, place)| (carrier, place, false)));
        }
        Self { identity, rig, bones, rest }
    }
}

fn inverted(matrix: Affine3A) -> Option<Affine3A> {
    matrix.matrix3.determinant().is_normal().then(|| matrix.inverse())
}

impl BoneReading<'_> {
    /// A local transform for each bone of the rig's skeleton, as [`set_pose`](crate::Ragdoll::set_pose) takes them. A
    /// bone that has neither a body nor an entry in the skin is at rest.
    pub fn local_pose(&self) -> impl ExactSizeIterator<Item = Transform> {
        let skeleton = self.carriers.rig.skeleton();
        self.carriers.bones.iter().enumerate().map(move |(bone, &(.., is_at_rest))| {
            let above = || skeleton.parent(bone).map_or(self.root * skeleton.root(), |parent| self.matrix(parent));
            let into_parent = if is_at_rest { None } else { inverted(above()) };
            into_parent.map_or(skeleton.rest()[bone], |into_parent| decomposed(&(into_parent * self.matrix(bone))))
        })
    }

    /// Whether a bone is on the far side of a [cut](crate::Ragdoll::sever), so that its skin is to be left out. It
    /// keeps its rest pose on its body.
    pub fn is_severed(&self, bone: usize) -> bool {
        let rig = &self.carriers.rig;
        let is_known = rig.particles().is_none() && bone < rig.skeleton().len();
        is_known && f32::from_bits(self.bodies[rig.owner(bone) * SHOWN_BODY_ROWS][3]) < 0.0
    }

    /// Where a socket of its rig is in the world, and how it is turned. It has none if the socket is another rig's and
    /// names a body that this one lacks.
    pub fn socket(&self, socket: &Socket) -> Option<(DVec3, Quat)> {
        let carrier = match socket.carriers() {
            (joint, _) if joint < self.palette.len() / MATRIX_ROWS => Carrier::Joint(joint),
            (_, body) if body < self.bodies.len() / SHOWN_BODY_ROWS => Carrier::Body(body),
            _ => return None,
        };
        let frame = decomposed(&(self.frame_of(carrier) * socket.place()));
        Some((self.origin + frame.translation.as_dvec3(), frame.rotation))
    }

    fn matrix(&self, bone: usize) -> Affine3A {
        let (mut carrier, mut place, _) = self.carriers.bones[bone];
        if self.is_severed(bone) {
            let body = self.carriers.rig.owner(bone);
            let center = self.carriers.rig.bodies()[body].center();
            (carrier, place) = (Carrier::Body(body), Affine3A::from_translation(-center) * self.carriers.rest[bone]);
        }
        self.frame_of(carrier) * place
    }

    fn frame_of(&self, carrier: Carrier) -> Affine3A {
        match carrier {
            Carrier::Joint(joint) => {
                let rows = &self.palette[joint * MATRIX_ROWS..];
                Affine3A::from_cols_array(&std::array::from_fn(|k| f32::from_bits(rows[k % 3][k / 3])))
            }
            Carrier::Body(body) => {
                let [center, rotation] =
                    [0, 1].map(|row| self.bodies[body * SHOWN_BODY_ROWS + row].map(f32::from_bits));
                let (scale, center) = (Vec3::splat(self.scale), Vec3::from_slice(&center));
                Affine3A::from_scale_rotation_translation(scale, Quat::from_array(rotation), center)
            }
            Carrier::Root => self.root,
        }
    }
}

impl Bones {
    /// The ragdolls, by rig and slot.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = BoneReading<'_>> {
        self.entries.iter().map(|entry| {
            let (summary, root_rotation) = (&entry.summary, Quat::from_array(entry.summary.root_rotation));
            BoneReading {
                ragdoll: entry.ragdoll,
                root_position: check::joined(summary.origin, summary.root),
                root_rotation,
                origin: summary.origin.as_dvec3(),
                root: Affine3A::from_scale_rotation_translation(Vec3::splat(entry.scale), root_rotation, summary.root),
                scale: entry.scale,
                carriers: &self.rigs[self.rigs.partition_point(|rig| rig.identity < entry.pool)],
                palette: &self.rows[entry.palette.clone()],
                bodies: &self.rows[entry.bodies.clone()],
            }
        })
    }

    /// Records the copies for some ragdolls of one pool, in the order of their slots. Returns where their summaries go.
    fn record(&mut self, recorder: &mut Recorder, pool: &Pool, ragdolls: &[RagdollId]) -> u32 {
        if let Err(at) = self.rigs.binary_search_by_key(&pool.identity, |rig| rig.identity) {
            self.rigs.insert(at, Carriers::new(pool.identity, pool.rig.clone()));
        }
        let addresses: Vec<Row> = ragdolls.iter().map(|id| [pool.row_of(id.slot); 4]).collect();
        let run = recorder.listed(pool, &addresses);
        let results = recorder.reserve_results(run.params.lanes * SUMMARY_RECORD_ROWS);
        let pass = Pass::new(Kernel::Summarise, Over::Ragdolls);
        recorder.batch.direct(Params { results, ..recorder.params }, vec![run], vec![pass]);

        let parts = [Space::Palette(pool.index), Space::ShownBodies(pool.index)].into_iter().zip(shown_rows(pool));
        for neighbours in ragdolls.chunk_by(|a, b| a.slot + 1 == b.slot) {
            let mut places = [(0, 0); 2];
            for ((space, size), place) in parts.clone().zip(&mut places) {
                let (from, rows) = ((space, neighbours[0].slot * size), neighbours.len() as u32 * size);
                let at = recorder.reserve_results(rows);
                recorder.batch.after_picture.push(Op::Copy { from, to: (Space::Results, at), rows });
                *place = (at as usize, size as usize);
            }
            self.entries.extend(neighbours.iter().enumerate().map(|(k, &ragdoll)| {
                let [palette, bodies] = places.map(|(at, size)| at + k * size..at + (k + 1) * size);
                let (summary, scale) = (SummaryRecord::default(), pool.proportions_of(ragdoll.slot).size);
                Entry { ragdoll, summary, scale, pool: pool.identity, palette, bodies }
            }));
        }
        results
    }

    /// `summaries` has, for each pool in turn, where its summaries are and how many.
    fn receive(mut self, results: &[Row], summaries: &[(u32, usize)]) -> Self {
        let size = SUMMARY_RECORD_ROWS as usize;
        let records = summaries.iter().flat_map(|&(at, count)| results[at as usize..].chunks_exact(size).take(count));
        for (entry, record) in self.entries.iter_mut().zip(records) {
            entry.summary = SummaryRecord::read(record);
            for range in [&mut entry.palette, &mut entry.bodies] {
                self.rows.extend_from_slice(&results[range.clone()]);
                *range = self.rows.len() - range.len()..self.rows.len();
            }
        }
        self.entries.retain(|entry| entry.summary.state != MODE_EMPTY);
        self
    }
}

/// Of one ragdoll, in the palette and among the shown bodies.
fn shown_rows(pool: &Pool) -> [u32; 2] {
    [pool.footprint().palette, (pool.rig.bodies().len() * SHOWN_BODY_ROWS) as u32]
}

impl World {
    /// The bones of some ragdolls as the next `advance` or `step` draws them, for a host that does its own skinning or
    /// hangs things from them. One that is despawned meanwhile is left out.
    ///
    /// Give [`Bones::default`] for `spare`, or an earlier answer, whose memory is then used again.
    ///
    /// # Errors
    /// A handle is stale, or this frame's readbacks together would not fit the device.
    pub fn read_bones(&mut self, ragdolls: &[RagdollId], spare: Bones) -> Result<Readback<Bones>> {
        let mut rows = 0;
        for &id in ragdolls {
            rows += u64::from(shown_rows(self.sim.check_ragdoll(id)?).iter().sum::<u32>() + SUMMARY_RECORD_ROWS);
        }
        let (ragdolls, spare) = (ragdolls.to_vec(), Arc::new(Mutex::new(spare)));
        self.request(rows, move |sim: &Simulation, recorder| {
            let mut bones = std::mem::take(&mut *spare.lock().unwrap_or_else(PoisonError::into_inner));
            bones.rigs.retain(|rig| sim.live_pools().any(|pool| pool.identity == rig.identity));
            bones.entries.clear();
            bones.rows.clear();
            let mut ragdolls = living(sim, &ragdolls);
            ragdolls.sort_unstable_by_key(|id| (id.rig, id.slot));
            ragdolls.dedup();
            let record =
                |ids: &[RagdollId]| (bones.record(recorder, &sim.pools[ids[0].rig.0 as usize], ids), ids.len());
            let summaries: Vec<_> = ragdolls.chunk_by(|a, b| a.rig == b.rig).map(record).collect();
            move |results: &[Row]| bones.receive(results, &summaries)
        })
    }
}

impl fmt::Debug for Bones {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.iter()).finish()
    }
}

impl fmt::Debug for BoneReading<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("BoneReading");
        fields.field("ragdoll", &self.ragdoll).field("root_position", &self.root_position).finish_non_exhaustive()
    }
}
