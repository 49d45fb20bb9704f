//! A scene that is running in a world.

use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;

use glam::DVec3;

use super::cast::{Actor, Role};
use super::cue::{Action, Cue, Deed};
use super::route::Route;
use super::{Obstacle, Scene, at_line, props, step_at};
use crate::{Character, ClipId, ColliderId, Footing, Layers, Playback, RagdollId, Result, RigId, Spawn, World};

/// The most that [`Playback::speed`] takes.
const FASTEST_PLAYBACK: f32 = 100.0;

/// What one of a scene's colliders has become in a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fixture {
    /// It has no mass.
    Collider(ColliderId),
    /// It has.
    Prop(RagdollId),
}

/// The handles of a [started](Scene::start) scene, and the events that are still to come.
#[derive(Clone, Debug)]
pub struct Performance {
    source: PathBuf,
    first_step: u64,
    rate: f32,
    characters: Vec<(RigId, Character)>,
    clips: BTreeMap<RigId, Vec<ClipId>>,
    /// How fast each of its clips plays, for a ragdoll that differs from its rig in size.
    tempos: BTreeMap<RagdollId, Vec<f32>>,
    ragdolls: Vec<RagdollId>,
    obstacles: Vec<(ColliderId, Obstacle)>,
    fixtures: Vec<Fixture>,
    /// The props that are to be removed, and when.
    expiring: Vec<(RagdollId, f64)>,
    routes: Vec<Route>,
    /// Each ragdoll that follows a route, with the index of that and its offset from it.
    steered: Vec<(RagdollId, usize, DVec3)>,
    /// By step, and then in the scene's order.
    cues: VecDeque<Cue>,
    /// When each spring of a dragged ragdoll lets go.
    releases: BTreeMap<(RagdollId, usize), f64>,
}

impl Performance {
    pub(super) fn start(scene: &Scene, world: &mut World) -> Result<Self> {
        let rate = world.settings().rate;
        let mut cues = scene.cues.clone();
        cues.sort_by_key(|cue| step_at(cue.seconds, rate));
        let mut performance = Self {
            source: scene.source.clone(),
            first_step: world.steps(),
            rate,
            characters: Vec::new(),
            clips: BTreeMap::new(),
            tempos: BTreeMap::new(),
            ragdolls: Vec::with_capacity(scene.actors.len()),
            obstacles: Vec::new(),
            fixtures: Vec::new(),
            expiring: Vec::new(),
            routes: scene.routes.clone(),
            steered: Vec::new(),
            cues: cues.into(),
            releases: BTreeMap::new(),
        };
        for (index, role) in scene.roles.iter().enumerate() {
            // A severed piece takes a slot too.
            let count =
                scene.actors.iter().chain(scene.severed_actors()).filter(|actor| actor.role == index).count() as u32;
            performance.add_role(world, role, count).map_err(|error| at_line(&scene.source, role.line, error))?;
        }
        for (obstacle, prop) in scene.obstacles.iter().zip(props::spawn_all(scene, world, &mut performance.characters)?)
        {
            if let Some(prop) = prop {
                performance.fixtures.push(Fixture::Prop(prop));
                performance.expiring.extend(obstacle.until.map(|until| (prop, until)));
                continue;
            }
            let id = world.add_collider(obstacle.collider.clone());
            let id = id.map_err(|error| at_line(&scene.source, obstacle.line, error))?;
            performance.fixtures.push(Fixture::Collider(id));
            performance.obstacles.push((id, obstacle.clone()));
        }
        for actor in &scene.actors {
            let spawned = performance.spawn(world, actor, &scene.roles[actor.role]);
            spawned.map_err(|error| at_line(&scene.source, actor.line, error))?;
        }
        world.set_viewpoints(scene.viewpoints.iter().copied())?;
        Ok(performance)
    }

    fn add_role(&mut self, world: &mut World, role: &Role, count: u32) -> Result<()> {
        let rig = world.add_rig(role.character.rig(), count.max(1))?;
        let clips: Vec<ClipId> = role.clips.iter().map(|(_, clip)| world.add_clip(rig, clip)).collect::<Result<_>>()?;
        if let Some([face_up, face_down]) = role.get_up {
            world.set_get_up_clips(clips[face_up], clips[face_down])?;
        }
        self.clips.insert(rig, clips);
        self.characters.push((rig, role.character.clone()));
        Ok(())
    }

    fn spawn(&mut self, world: &mut World, actor: &Actor, role: &Role) -> Result<()> {
        let rig = self.characters[actor.role].0;
        let playback = actor.clip.map_or(Playback::REST, |clip| {
            let speed = (actor.speed * role.tempo(clip, actor.scale())).clamp(-FASTEST_PLAYBACK, FASTEST_PLAYBACK);
            Playback::new(self.clips[&rig][clip]).time(actor.phase * role.clips[clip].1.duration()).speed(speed)
        });
        let spawn = Spawn::at(actor.position).rotated(actor.rotation).state(actor.state).playing(playback);
        let spawn = spawn.root_velocity(actor.root_velocity).velocity(actor.velocity).spin(actor.spin);
        let spawn = actor.proportions.map_or(spawn, |(scale, mass)| spawn.scale(scale).mass(mass));
        let id = world.spawn(rig, spawn.assist(actor.assist))?;
        if actor.scale() != 1.0 {
            self.tempos.insert(id, (0..role.clips.len()).map(|clip| role.tempo(clip, actor.scale())).collect());
        }
        self.ragdolls.push(id);
        self.steered.extend(actor.route.map(|(route, offset)| (id, route, offset)));

        // Only what differs from a fresh ragdoll is sent, since a large crowd pays for every command.
        let mut ragdoll = world.ragdoll(id)?;
        if actor.footing != Footing::AsClip {
            ragdoll.set_footing(actor.footing)?;
        }
        if let Some(strength) = actor.strength {
            ragdoll.set_strength(strength)?;
        }
        if let Some(toughness) = actor.toughness {
            ragdoll.set_toughness(toughness)?;
        }
        if let Some([red, green, blue]) = actor.tint {
            ragdoll.set_tint([red, green, blue, u8::MAX]);
        }
        if !actor.balance {
            ragdoll.set_balance(false);
        }
        if actor.auto_recover {
            ragdoll.set_auto_recover(true);
        }
        if actor.pinned {
            ragdoll.set_pinned(true);
        }
        if actor.layers != Layers::default() {
            ragdoll.set_layers(actor.layers);
        }
        Ok(())
    }

    /// Steers the ragdolls that have a path, runs the lifts, and applies the events that are due by [`World::steps`].
    /// Call it before every step, or every frame if these may be a frame late. Events for a ragdoll or collider that
    /// the host has removed are passed over.
    ///
    /// # Errors
    /// The world refused an event, as it does the 257th explosion of a step.
    pub fn before_step(&mut self, world: &mut World) -> Result<()> {
        let (now, rate) = (world.steps().saturating_sub(self.first_step), self.rate);
        let is_due = |seconds: f64| step_at(seconds, rate) <= now;
        for &(id, route, offset) in &self.steered {
            // The root arrives as the step ends.
            let (position, rotation) = self.routes[route].at((now + 1) as f64 / f64::from(rate));
            if let Ok(mut ragdoll) = world.ragdoll(id) {
                ragdoll.move_root(position + offset, rotation)?;
            }
        }
        while let Some(cue) = self.cues.pop_front_if(|cue| is_due(cue.seconds)) {
            self.apply(world, cue.deed).map_err(|error| at_line(&self.source, cue.line, error))?;
        }
        for ((id, number), _) in self.releases.extract_if(.., |_, until| is_due(*until)) {
            if let Ok(mut ragdoll) = world.ragdoll(id) {
                ragdoll.let_go(number)?;
            }
        }
        for (id, _) in self.expiring.extract_if(.., |(_, until)| is_due(*until)) {
            if world.contains(id) {
                world.despawn(id)?;
            }
        }
        for (id, _) in self.obstacles.extract_if(.., |(_, obstacle)| obstacle.until.is_some_and(is_due)) {
            if world.collider_pose(id).is_ok() {
                world.remove_collider(id)?;
            }
        }
        self.move_shuttles(world, now)
    }

    fn move_shuttles(&self, world: &mut World, now: u64) -> Result<()> {
        for (id, obstacle) in &self.obstacles {
            let Some(shuttle) = obstacle.shuttle else { continue };
            let Ok((position, rotation)) = world.collider_pose(*id) else { continue };
            let rate = f64::from(self.rate);
            let [last, here, next] = [now.saturating_sub(1), now, now + 1]
                .map(|step| obstacle.collider.position + shuttle.offset(step as f64 / rate));
            // One that waits is left alone, so that those on it can sleep.
            if [last, position, next] != [here; 3] {
                world.place_collider(*id, here, rotation)?;
                world.set_collider_velocity(*id, ((next - here) * rate).as_vec3(), obstacle.collider.spin)?;
            }
        }
        Ok(())
    }

    fn apply(&mut self, world: &mut World, deed: Deed) -> Result<()> {
        let (id, action) = match deed {
            Deed::Explode { position, radius, impulse } => return world.explode(position, radius, impulse),
            Deed::To(index, action) => (self.ragdolls[index], action),
        };
        let Ok(mut ragdoll) = world.ragdoll(id) else { return Ok(()) };
        let done = match action {
            Action::Impulse { limb, impulse } => ragdoll.impulse(limb, impulse),
            Action::HitLimb { limb, impulse } => ragdoll.hit_limb(limb, impulse),
            Action::HitPoint { point, impulse } => ragdoll.hit(point, impulse),
            Action::Shove { impulse } => ragdoll.shove(impulse),
            Action::Activate { blend } => ragdoll.activate(blend),
            Action::Recover { blend } => ragdoll.recover(blend),
            Action::Strength { limb: Some(limb), value } => ragdoll.set_joint_strength(limb, value),
            Action::Strength { limb: None, value } => ragdoll.set_strength(value),
            Action::KnockOut { seconds } => ragdoll.knock_out(seconds),
            Action::Kill { seconds } => ragdoll.kill(seconds),
            Action::Drag { number, limb, spring, until } => {
                self.releases.insert((id, number), until);
                ragdoll.hold(number, limb, spring)
            }
            Action::Sever { limb } => return ragdoll.sever(limb).map(drop),
            Action::Attach { prop, grip } => {
                return self.living_prop(world, prop).map_or(Ok(()), |prop| world.attach_prop(prop, id, grip));
            }
            Action::Drop { prop } => return self.living_prop(world, prop).map_or(Ok(()), |prop| world.drop_prop(prop)),
            Action::Play { clip, blend, root_velocity } => {
                if let Some(velocity) = root_velocity {
                    ragdoll.set_root_velocity(velocity)?;
                }
                let tempo = self.tempos.get(&id).map_or(1.0, |tempos| tempos[clip]);
                ragdoll.play(Playback::new(self.clips[&id.rig()][clip]).speed(tempo).fade(blend))
            }
            Action::Despawn => return world.despawn(id),
        };
        done.map(drop)
    }

    fn living_prop(&self, world: &World, index: usize) -> Option<RagdollId> {
        match self.fixtures[index] {
            Fixture::Prop(id) => world.contains(id).then_some(id),
            Fixture::Collider(_) => None,
        }
    }

    /// Each pool, and the character whose rig it simulates. Those of props come last.
    pub fn characters(&self) -> &[(RigId, Character)] {
        &self.characters
    }

    /// Every ragdoll in spawn order, including those that were despawned since.
    pub fn ragdolls(&self) -> &[RagdollId] {
        &self.ragdolls
    }

    /// All the scene's colliders in their order, including the props and those that were removed since.
    pub fn fixtures(&self) -> &[Fixture] {
        &self.fixtures
    }

    /// The colliders without mass that have not yet been removed.
    pub fn obstacles(&self) -> &[(ColliderId, Obstacle)] {
        &self.obstacles
    }
}
