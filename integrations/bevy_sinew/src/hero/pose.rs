//! A hero's frame: its animated pose goes to the simulation, and the newest simulated pose goes to its joints.

use std::collections::VecDeque;

use bevy::ecs::query::QueryData;
use bevy::math::Affine3A;
use bevy::prelude::*;
use sinew::{Bones, RagdollId, RagdollReading, Readback, ReadbackStatus, Skeleton, State};

use super::hierarchy::Hierarchy;
use super::{HeroStatus, Joints};
use crate::convert::{to_bevy, to_bevy_affine, to_sinew};
use crate::messages::refuse;
use crate::ragdoll::{Root, move_root};
use crate::{Simulated, Sinew};

/// The game has stopped steering a hero that it has not moved for this long. Readings then show its last move.
const UNSTEERED_SECONDS: f32 = 0.25;
/// How long the targets take from the end of a get-up to Bevy's animation.
const RETURN_SECONDS: f32 = 0.3;

/// What a hero keeps from frame to frame.
#[derive(Component, Default)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Poses {
    /// The joints as Bevy's animation left them.
    animated: Vec<Transform>,
    requests: VecDeque<Request>,
    shown: Option<Shown>,
    spare: Bones,
    unsteered_seconds: f32,
    targets: Targets,
}

struct Request {
    bones: Readback<Bones>,
    reading: Readback<Vec<RagdollReading>>,
    /// Where the entity was.
    place: Affine3A,
}

/// The newest answer.
struct Shown {
    pose: Vec<Transform>,
    root: Affine3A,
    place: Affine3A,
    status: HeroStatus,
}

/// Where the ragdoll's targets come from.
#[derive(Default)]
enum Targets {
    #[default]
    Bevy,
    /// Sinew plays its get-up clips only for a ragdoll that plays a clip.
    GetUp,
    Returning {
        from: Vec<Transform>,
        seconds: f32,
    },
}

/// Without this, a joint that the present clip does not animate would take its simulated pose for its target.
pub(super) fn restore(heroes: Query<(&Joints, &Poses)>, mut transforms: Query<&mut Transform>) {
    for (joints, poses) in &heroes {
        write_joints(joints, poses.animated.iter().copied(), &mut transforms);
    }
}

fn write_joints(joints: &Joints, pose: impl Iterator<Item = Transform>, transforms: &mut Query<&mut Transform>) {
    for (joint, local) in joints.0.iter().zip(pose) {
        if let Some(mut transform) = joint.and_then(|joint| transforms.get_mut(joint).ok()) {
            *transform = local;
        }
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct HeroData {
    entity: Entity,
    simulated: &'static Simulated,
    joints: &'static Joints,
    poses: &'static mut Poses,
    root: &'static mut Root,
}

pub(super) fn exchange(
    mut heroes: Query<HeroData>,
    mut hierarchy: Hierarchy,
    time: Res<Time>,
    mut sinew: ResMut<Sinew>,
    mut commands: Commands,
) {
    for mut hero in &mut heroes {
        let mut entity = commands.entity(hero.entity);
        if hero.joints.0.iter().flatten().any(|&joint| !hierarchy.transforms.contains(joint)) {
            // Its scene was reloaded or replaced, so it starts anew.
            entity.remove::<(Simulated, Root, Joints)>();
            continue;
        }
        match hero.exchange(&mut hierarchy, time.delta_secs(), &mut sinew) {
            Ok(status) => status.into_iter().for_each(|status| _ = entity.insert(status)),
            Err(error) => commands.queue(refuse(hero.entity, error)),
        }
    }
}

impl HeroDataItem<'_, '_> {
    fn exchange(
        &mut self,
        hierarchy: &mut Hierarchy,
        seconds: f32,
        sinew: &mut Sinew,
    ) -> sinew::Result<Option<HeroStatus>> {
        let id = self.simulated.id();
        let skeleton = sinew.rig(id.rig())?.skeleton().clone();
        let animated = self.joints.0.iter().zip(skeleton.rest()).map(|(joint, &rest)| {
            joint.and_then(|joint| hierarchy.transforms.get(joint).ok()).map_or(to_bevy(rest), |local| *local)
        });
        self.poses.animated = animated.collect();
        self.poses.receive(sinew.scale(id)?);
        let anchor = self.steer(hierarchy, seconds, sinew)?;
        let place = hierarchy.place(self.entity);
        self.show(hierarchy, &skeleton, place * anchor.inverse());

        self.poses.give_targets(sinew, id, seconds)?;
        let bones = sinew.read_bones(&[id], std::mem::take(&mut self.poses.spare))?;
        self.poses.requests.push_back(Request { bones, reading: sinew.read_ragdolls(&[id])?, place });
        Ok(self.poses.shown.as_ref().map(|shown| shown.status.clone()))
    }

    /// Has the root follow the entity, or the entity the root. Returns the place in the shown pose that the entity
    /// stands for, so that a hero that is steered is drawn where the game has it now.
    fn steer(&mut self, hierarchy: &mut Hierarchy, seconds: f32, sinew: &mut Sinew) -> sinew::Result<Affine3A> {
        let (poses, place) = (&mut *self.poses, hierarchy.place(self.entity));
        let is_down = poses.shown.as_ref().is_some_and(|shown| shown.status.is_down);
        poses.unsteered_seconds += seconds;
        if !is_down && self.root.follow(place.into()) {
            poses.unsteered_seconds = 0.0;
            move_root(sinew, self.simulated.id(), &place.into())?;
        }
        let Some(shown) = &poses.shown else { return Ok(place) };
        if !is_down && poses.unsteered_seconds < UNSTEERED_SECONDS {
            return Ok(shown.place);
        }
        hierarchy.put(self.entity, shown.root);
        self.root.0 = hierarchy.place(self.entity).into();
        Ok(shown.root)
    }

    /// Poses the joints. `since` is how the entity has moved since that pose.
    fn show(&self, hierarchy: &mut Hierarchy, skeleton: &Skeleton, since: Affine3A) {
        let shown = self.poses.shown.as_ref();
        // Until the first answer it shows its targets, where Sinew will stand them.
        let (pose, root) =
            shown.map_or((&self.poses.animated, self.root.0.affine()), |shown| (&shown.pose, shown.root));
        write_joints(self.joints, pose.iter().copied(), &mut hierarchy.transforms);
        let model = since * root * to_bevy_affine(skeleton.root());
        for bone in (0..skeleton.len()).filter(|&bone| skeleton.parent(bone).is_none()) {
            self.joints.0[bone].into_iter().for_each(|joint| hierarchy.put(joint, model * pose[bone].compute_affine()));
        }
    }
}

impl Poses {
    fn receive(&mut self, scale: f32) {
        let is_answered = |request: &mut Request| {
            request.bones.status() != ReadbackStatus::Waiting && request.reading.status() != ReadbackStatus::Waiting
        };
        while let Some(request) = self.requests.pop_front_if(is_answered) {
            let (Some(bones), Some(readings)) = (request.bones.take(), request.reading.take()) else { continue };
            if let (Some(bones), Some(RagdollReading { summary, .. })) =
                (bones.iter().next(), readings.into_iter().next())
            {
                let was_down = self.shown.as_ref().is_some_and(|shown| shown.status.is_down);
                let is_getting_up = was_down && summary.state == State::BlendingOut;
                let is_down = summary.fallen || summary.state == State::Limp || is_getting_up;
                let root = Affine3A::from_scale_rotation_translation(
                    Vec3::splat(scale),
                    Quat::from_array(bones.root_rotation.to_array()),
                    bones.root_position.as_vec3().to_array().into(),
                );
                let (pose, status) = (bones.local_pose().map(to_bevy).collect(), HeroStatus { is_down, summary });
                self.shown = Some(Shown { pose, root, place: request.place, status });
            }
            self.spare = bones;
        }
    }

    fn give_targets(&mut self, sinew: &mut Sinew, id: RagdollId, frame_seconds: f32) -> sinew::Result<()> {
        if let Some(Shown { status, pose, .. }) = &self.shown {
            if let Targets::GetUp = self.targets {
                if !status.is_down {
                    self.targets = Targets::Returning { from: pose.clone(), seconds: 0.0 };
                }
            } else if status.summary.fallen
                && let Some(idle) = sinew.generated_idle(id.rig())?
            {
                sinew.ragdoll(id)?.play(idle)?;
                self.targets = Targets::GetUp;
            }
        }
        let pose: Vec<sinew::Transform> = match &mut self.targets {
            Targets::GetUp => return Ok(()),
            Targets::Returning { from, seconds } if *seconds < RETURN_SECONDS => {
                *seconds += frame_seconds;
                let share = (*seconds / RETURN_SECONDS).min(1.0);
                from.iter()
                    .zip(&self.animated)
                    .map(|(from, to)| to_sinew(&Transform::interpolate(from, to, share)))
                    .collect()
            }
            _ => self.animated.iter().map(to_sinew).collect(),
        };
        sinew.ragdoll(id)?.set_pose(&pose).map(drop)
    }
}
