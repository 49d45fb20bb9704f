//! The simulation's part of a frame. The main world records it, and the render world submits it before it draws.
//!
//! The main world may be a frame ahead of the render world. If it submitted the steps itself, they would overwrite the
//! palette that the last frame is still to be drawn from.

use bevy::prelude::*;
use bevy::render::render_resource::{CommandEncoder, CommandEncoderDescriptor};
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::{MainWorld, Render, RenderApp, RenderSystems};

use crate::{Sinew, SinewSystems};

/// Marks an entity, usually a camera, from which level of detail is measured. Ragdolls far from every viewpoint are
/// simulated more cheaply. With none, every ragdoll gets full quality. There may be 64.
#[derive(Component, Clone, Copy, Debug, Default)]
#[require(Transform)]
pub struct Viewpoint;

/// Both worlds have one.
#[derive(Resource, Default)]
struct Recorded(Option<CommandEncoder>);

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Recorded>().add_systems(Last, (set_viewpoints, advance).chain().in_set(SinewSystems::Advance));
    if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
        // The sooner it is submitted, the sooner events and the bones of heroes come back.
        let submit = submit.in_set(RenderSystems::ExtractCommands).before(RenderSystems::Render);
        render_app.init_resource::<Recorded>().add_systems(ExtractSchedule, extract).add_systems(Render, submit);
    }
}

fn set_viewpoints(mut sinew: ResMut<Sinew>, viewpoints: Query<&GlobalTransform, With<Viewpoint>>) {
    if let Err(error) = sinew.set_viewpoints(viewpoints.iter().map(|place| place.translation().to_array())) {
        error_once!("Sinew refused the viewpoints: {error}");
    }
}

pub(crate) fn advance(mut sinew: ResMut<Sinew>, device: Res<RenderDevice>, time: Res<Time>, mut commands: Commands) {
    let mut encoder = device.create_command_encoder(&CommandEncoderDescriptor { label: Some("sinew") });
    match sinew.advance(&mut encoder, time.delta_secs()) {
        Ok(_) => commands.insert_resource(Recorded(Some(encoder))),
        Err(error) => error_once!("Sinew has stopped: {error}"),
    }
}

fn extract(mut main_world: ResMut<MainWorld>, mut recorded: ResMut<Recorded>) {
    recorded.0 = main_world.resource_mut::<Recorded>().0.take();
}

fn submit(mut recorded: ResMut<Recorded>, queue: Res<RenderQueue>) {
    if let Some(encoder) = recorded.0.take() {
        queue.submit([encoder.finish()]);
    }
}
