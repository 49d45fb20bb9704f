//! The order of the stages. Both back ends run what is recorded here.

mod commands;
mod orders;
mod particles;
mod rigid;
mod ties;

use self::rigid::{Contents, following, solving, solving_in_teams, sweep_masks};
use super::atomics::AtomicsLayout;
use super::batch::{Batch, Op, Over, Pass, Phase, Run, Source, Space};
use super::box_tree::{self, Builder, Item};
use super::handles::RagdollId;
use super::layout::*;
use super::outbox::Outbox;
use super::pool::Pool;
use super::recorder::Recorder;
use super::wake::WakeVolumes;
use super::{Simulation, check};

/// How often animated characters look for sleepers in their way. They look further ahead than they run meanwhile.
const STEPS_BETWEEN_WADING: u64 = 4;

impl Simulation {
    /// Everything that the host has asked for, around `steps` steps. The outbox is what to
    /// [take back](Self::take_back) if the batch is never run.
    pub fn record(&mut self, steps: u32) -> (Batch, Outbox) {
        self.list_ties();
        let mut outbox = Outbox { restores: self.restores, ..std::mem::take(&mut self.outbox) };
        outbox.wake_volumes.extend(std::mem::take(&mut self.colliders.wake_volumes).iter());
        if steps == 0 {
            self.outbox.blasts = std::mem::take(&mut outbox.blasts);
            self.outbox.wake_volumes = std::mem::take(&mut outbox.wake_volumes);
        }
        self.move_colliders();
        self.inbox.collider_mark = self.colliders.slots.mark();
        let mut recorder = self.begin_batch(steps, &outbox);
        if !outbox.commands.is_empty() {
            self.invalidation.note_commands();
            self.record_commands(&mut recorder, &outbox.commands);
        }
        self.record_orders(&mut recorder, &outbox.orders);
        for step in 0..steps {
            if step == 0 {
                self.send_surroundings(&mut recorder, &outbox.blasts, &outbox.wake_volumes);
            } else {
                self.send_surroundings(&mut recorder, &[], &WakeVolumes::default());
            }
            let first_op = recorder.batch.ops.len();
            self.record_step(&mut recorder);
            recorder.batch.last_step = first_op..recorder.batch.ops.len();
        }
        self.record_sensing(&mut recorder);
        // Queries see the colliders where the steps have left them.
        self.move_colliders();
        recorder.send_table_changes(&mut self.table);
        for request in &outbox.requests {
            recorder.reuse_sent_rows();
            let reader = (request.record)(self, &mut recorder);
            recorder.batch.readers.push(reader);
        }
        (recorder.batch, outbox)
    }

    /// A piece takes its commands after the cuts, since it may come off only then.
    fn record_commands(&self, recorder: &mut Recorder, all: &[(RagdollId, Command)]) {
        if self.ties.cuts().is_empty() {
            commands::record(recorder, &self.pools, all);
        } else {
            let (of_pieces, of_others): (Vec<_>, Vec<_>) =
                all.iter().partition(|(id, _)| self.ties.source_of(*id).is_some());
            commands::record(recorder, &self.pools, &of_others);
            self.record_cuts(recorder, PassMode::Posing);
            commands::record(recorder, &self.pools, &of_pieces);
        }
        self.record_seating(recorder);
    }

    /// Poses the picture as it is `alpha` of the way from the step before the last to the last.
    pub fn record_picture(&self, batch: &mut Batch, alpha: f32) {
        let recorder = self.recorder(0, Params { alpha, ..self.params() });
        let phase = |batch: &mut Batch, runs: Vec<Run>, bodies: Kernel, palette: Kernel| {
            let passes = [(bodies, Over::Ragdolls), (palette, Over::Joints), (Kernel::ShowBounds, Over::Ragdolls)];
            let passes = passes.map(|(kernel, over)| Pass::new(kernel, over));
            batch.phase(Source::Picture, recorder.params, runs, passes.into());
        };
        // An attached prop is drawn where its holder is.
        let (props, others): (Vec<&Pool>, Vec<&Pool>) = self.rigid_pools().partition(|pool| pool.rig.is_prop());
        phase(batch, recorder.all_slots(others), Kernel::ShowBodies, Kernel::ShowPalette);
        let holders = self.tie_runs(&recorder, &self.tie_lists.holders);
        batch.phase(Source::Picture, recorder.params, holders, vec![Pass::new(Kernel::ShowSeats, Over::Ragdolls)]);
        phase(batch, recorder.all_slots(props), Kernel::ShowBodies, Kernel::ShowPalette);
        phase(batch, recorder.all_slots(self.particle_pools()), Kernel::ShowParticles, Kernel::ShowParticlePalette);
        batch.ops.append(&mut batch.after_picture);
    }

    /// Takes back a batch that was recorded and never run, so that the next one does what it would have done.
    pub fn take_back(&mut self, mut lost: Outbox, steps: u32) {
        self.table.change_all();
        self.invalidation.invalidate_all();
        self.amend_checkpoints(&lost, steps);
        // A restore since then has replaced everything but the readbacks and the transfers.
        if lost.restores != self.restores {
            self.outbox.transfers.splice(..0, lost.transfers);
            return self.outbox.requests.append(&mut lost.requests);
        }
        self.steps = self.steps.saturating_sub(steps.into());
        // A spawn that comes late must not displace the slot's next owner.
        lost.commands.retain(|(id, command)| !matches!(command, Command::Spawn(_)) || self.check_ragdoll(*id).is_ok());
        let newer = std::mem::replace(&mut self.outbox, lost);
        self.outbox.append(newer);
        self.drop_orders_of_removed_rigs();
    }

    fn params(&self) -> Params {
        let settings = &self.settings;
        let option = |bit: u32, on: bool| if on { bit } else { 0 };
        let [cap_checks, cheap_skips] = sweep_masks(settings.sweeps);
        Params {
            gravity: settings.gravity.into(),
            floor: settings.floor.unwrap_or(NO_FLOOR),
            friction: settings.friction,
            restitution: settings.restitution,
            dt: settings.dt() as f32,
            h: settings.substep_seconds(),
            options: option(OPTION_SELF_CONTACT, settings.self_contact)
                | option(OPTION_CROWD_CONTACT, settings.crowd_contact)
                | option(OPTION_SLEEP, settings.sleep)
                | option(OPTION_PROPS, self.live_pools().any(|pool| pool.rig.is_prop())),
            colliders: self.colliders.array.start,
            collider_tree: self.colliders.tree(),
            collider_count: self.colliders.slots.in_use(),
            reactions: self.reactions_at,
            size_classes: self.size_classes.at,
            size_class_count: self.size_classes.count(),
            substeps: settings.substeps,
            sweeps: settings.sweeps,
            cap_checks,
            cheap_skips,
            ..Params::default()
        }
    }

    fn rigid_pools(&self) -> impl Iterator<Item = &Pool> {
        self.pools.iter().filter(|pool| pool.kind.is_rigid())
    }

    fn particle_pools(&self) -> impl Iterator<Item = &Pool> {
        self.pools.iter().filter(|pool| !pool.kind.is_rigid())
    }

    fn recorder(&self, steps: u32, params: Params) -> Recorder {
        let atomics = AtomicsLayout::new(&self.pools, self.colliders.capacity());
        Recorder::new(steps, params, atomics, &self.table)
    }

    /// Starts a batch with what must reach the buffers before any kernel runs.
    fn begin_batch(&mut self, steps: u32, outbox: &Outbox) -> Recorder {
        let mut recorder = self.recorder(steps, self.params());
        recorder.params.glide_steps = (steps as f32 + outbox.lead).max(1.0);
        if outbox.keeps_contact_points {
            recorder.params.options |= OPTION_KEEP_CONTACT_POINTS;
        }
        if outbox.sums_collider_impulses {
            recorder.params.options |= OPTION_SUM_COLLIDER_IMPULSES;
        }
        self.reserve_for_ties(&mut recorder);
        let atomics = recorder.atomics;
        if self.invalidation.adopt_atomics(&atomics) {
            recorder.batch.clear(Space::Atomics, 0..atomics.words);
        } else if !outbox.keeps_collider_impulses {
            recorder.batch.clear(Space::Atomics, atomics.collider_impulses..atomics.words);
        }
        recorder.send_table_changes(&mut self.table);
        self.record_transfers(&mut recorder, &outbox.transfers);
        for (&(rig, slot), rows) in &outbox.poses {
            recorder.batch.write(Space::Poses(rig.0 as usize), slot * rows.len() as u32, rows);
        }
        recorder
    }

    fn move_colliders(&mut self) {
        self.colliders.move_to(&mut self.table, self.steps, self.settings.dt());
    }

    /// Moves the colliders for the next step, and sends its explosions, wake volumes and viewpoints.
    fn send_surroundings(&mut self, recorder: &mut Recorder, blasts: &[Blast], waiting: &WakeVolumes) {
        self.move_colliders();
        let wake_volumes: Vec<WakeVolume> = waiting.iter().chain(self.colliders.moving_volumes.clone()).collect();
        let boxes = wake_volumes.iter().map(|volume| box_tree::in_world(volume.whole, volume.center, volume.half));
        let mut items: Vec<Item> = boxes.zip(0..).collect();
        let wake_tree = if items.is_empty() { Vec::new() } else { Builder::QUICK.rows(&mut items) };
        let viewpoint = |&position| {
            let (whole, part) = check::split(position);
            Viewpoint { whole, part, ..Viewpoint::default() }
        };
        let viewpoints: Vec<Viewpoint> = self.viewpoints.iter().map(viewpoint).collect();
        recorder.send_table_changes(&mut self.table);
        recorder.reuse_sent_rows();
        recorder.params = Params {
            blasts: recorder.send(bytemuck::cast_slice(blasts)),
            blast_count: blasts.len() as u32,
            wake_volumes: recorder.send(bytemuck::cast_slice(&wake_volumes)),
            wake_tree: if wake_tree.is_empty() { 0 } else { recorder.send(&wake_tree) },
            wake_volume_count: wake_volumes.len() as u32,
            viewpoints: recorder.send(bytemuck::cast_slice(&viewpoints)),
            viewpoint_count: viewpoints.len() as u32,
            ..recorder.params
        };
    }

    fn record_step(&mut self, recorder: &mut Recorder) {
        let slots_in_use = self.pools.iter().map(|pool| pool.slots.in_use()).sum();
        let capacity = self.settings.event_capacity.min(slots_in_use);
        let results = recorder.reserve_results(STEP_HEADER_ROWS + capacity * EVENT_RECORD_ROWS);
        recorder.params = Params { results, result_capacity: capacity, ..recorder.params };
        recorder.batch.clear(Space::Atomics, recorder.atomics.cleared_each_step());

        let particle_slots = recorder.all_slots(self.particle_pools());
        particles::record_step(recorder, particle_slots, &self.settings.particles);
        self.record_rigid_step(recorder);

        let slots = recorder.all_slots(&self.pools);
        if let Some(first) = slots.iter().find(|run| run.params.lanes > 0) {
            let params = Params { concluder: first.params.first, ..recorder.params };
            for kernel in [Kernel::Review, Kernel::Report] {
                recorder.batch.direct(params, slots.clone(), vec![Pass::new(kernel, Over::Ragdolls)]);
            }
        } else {
            recorder.batch.clear(Space::Results, results..results + STEP_HEADER_ROWS);
        }
        let (inbox, step) = (self.inbox.clone(), self.steps);
        recorder.batch.readers.push(Box::new(move |rows| inbox.lock().receive_step(step, &rows[results as usize..])));
        self.steps += 1;
    }

    /// A step of the rigid pools, up to the review.
    fn record_rigid_step(&mut self, recorder: &mut Recorder) {
        let slots = recorder.all_slots(self.rigid_pools());
        let (params, batch) = (recorder.params, &mut recorder.batch);

        let wades = self.steps.is_multiple_of(STEPS_BETWEEN_WADING);
        let details = params.viewpoint_count > 0 || self.invalidation.may_have_lost_viewpoints();
        let blasts = (params.blast_count > 0).then(|| Pass::new(Kernel::Blasts, Over::Ragdolls));
        let control = Pass::new(Kernel::Control, Over::Ragdolls)
            .mode(if wades { PassMode::Wading } else { PassMode::Plain })
            .option(OPTION_CHOOSE_DETAIL, details);
        batch.direct(params, slots.clone(), blasts.into_iter().chain([control]).collect());

        let neighbours = Pass::new(Kernel::Neighbours, Over::Ragdolls);
        if self.invalidation.take_disturbed() || wades {
            let upkeep = Pass::new(Kernel::Upkeep, Over::Ragdolls).mode(PassMode::Waking).option(OPTION_RECOVER, wades);
            batch.direct(params, slots.clone(), vec![upkeep]);
        }
        self.record_ties_before_solving(recorder);
        let contents = Contents {
            colliders: params.collider_count > 0,
            boxes: self.rigid_pools().any(|pool| pool.slots.in_use() > 0 && pool.rig.box_extents().is_some()),
            partners: self.settings.crowd_contact || !self.tie_lists.pairs.is_empty(),
        };
        let (neighbours, solver_passes) = if self.uses_teams() {
            (Pass::new(Kernel::TeamNeighbours, Over::Searchers), solving_in_teams(&self.settings, contents))
        } else {
            (neighbours, solving(self.settings.substeps, self.settings.sweeps, contents))
        };
        let batch = &mut recorder.batch;
        batch.direct(params, slots.clone(), vec![neighbours]);

        let listed = |list: u32| slots.iter().map(|run| run.on_list(list)).collect();
        batch.phase(Source::Solved, params, listed(LIST_FULL), solver_passes);
        if let Some(Op::Phase(solved @ Phase { source: Source::Solved, .. })) = batch.ops.last_mut() {
            solved.tied_slots.clone_from(&self.tie_lists.pairs);
        }
        batch.phase(Source::Kinematic, params, listed(LIST_KINEMATIC), following().into());
        self.record_ties_after_solving(recorder);
    }
}
