//! The built-in renderer inside a host's pass, here one with 4x multisampling and reversed depth.

#[path = "support/window.rs"]
mod window;

use sinew::glam::Vec3;
use sinew::glam::camera::rh::{proj::directx::perspective_infinite_reverse, view::look_at_mat4};
use sinew::render::{Camera, Model, PassFormat, Renderer};
use sinew::{Character, GpuWorld, Playback, Rig, Settings, Spawn};

const SAMPLES: u32 = 4;

fn main() -> window::Result {
    window::run(SAMPLES, |device, queue| {
        let character = Character::mannequin(&Rig::humanoid(70.0, 1.0)?);
        let mut world = GpuWorld::new(device, queue, Settings::default())?;
        let rig = world.add_rig(character.rig(), 100)?;
        let idle = world.add_clip(rig, character.clip("idle")?)?;
        for index in 0..100 {
            let position = Vec3::new((index % 10) as f32 - 4.5, 0.0, (index / 10) as f32 - 4.5) * 1.4;
            let ragdoll = world.spawn(rig, Spawn::at(position).playing(Playback::new(idle).time(index as f32)))?;
            world.ragdoll(ragdoll)?.set_auto_recover(true);
        }

        let format = PassFormat::new(window::COLOR, window::DEPTH).reversed_depth().samples(SAMPLES);
        let mut renderer = Renderer::new(device, queue, format)?;
        let model = Model::new(device, queue, &character)?;
        let mut next_blast = 60;

        Ok(move |frame: &mut window::Frame| {
            if world.steps() >= next_blast {
                world.explode([0.0, -1.0, 2.0], 7.0, 900.0)?;
                next_blast += 600;
            }
            world.advance(&mut frame.encoder, frame.seconds)?;

            let [width, height] = frame.size;
            let view = look_at_mat4(Vec3::new(7.0, 6.0, 16.0), Vec3::ZERO, Vec3::Y);
            let projection = perspective_infinite_reverse(0.7, width / height, 0.1);
            let camera = Camera::new(Vec3::ZERO, projection * view, height as u32)?;
            renderer.prepare(&mut frame.encoder, &camera, &[(&model, &world.outputs(rig)?)])?;

            // The host's own geometry would go into the same pass.
            renderer.draw(&mut frame.begin_pass(0.0));
            Ok(())
        })
    })
}
