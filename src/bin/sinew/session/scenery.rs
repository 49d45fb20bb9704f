//! The models and shapes that draw one session.

use std::collections::HashMap;

use sinew::render::{Model, Prop, Shape, Shot, Stage, Viewpoint};
use sinew::scene::Geometry;
use sinew::{Character, ColliderId, Error, Outputs, Result, RigId, World, wgpu};

use super::{Gpu, Session, Simulation};

/// One pool's character, and the buffers that it is drawn from.
pub struct Crowd {
    pub rig: RigId,
    pub model: Model,
    pub outputs: Outputs,
}

pub struct Scenery {
    pub crowds: Vec<Crowd>,
    shapes: Vec<(ColliderId, Shape, [u8; 3])>,
    device: wgpu::Device,
    queue: wgpu::Queue,
}

impl Scenery {
    pub fn new(gpu: &Gpu, session: &mut Session) -> Result<Self> {
        let characters = session.performance.characters().to_vec();
        Self::of_characters(gpu, session, &characters)
    }

    /// The same for a world that has other rigs too.
    pub fn of_characters(gpu: &Gpu, session: &mut Session, characters: &[(RigId, Character)]) -> Result<Self> {
        let Gpu { device, queue, .. } = gpu;
        let mut crowds = Vec::new();
        for &(rig, ref character) in characters {
            let outputs = match &mut session.world {
                Simulation::Gpu(world) => world.outputs(rig)?,
                Simulation::Cpu(world) => world.create_outputs(device, rig)?,
            };
            crowds.push(Crowd { rig, model: Model::new(device, queue, character)?, outputs });
        }
        let (mut shapes, mut meshes) = (Vec::new(), HashMap::<_, Shape>::new());
        for (id, obstacle) in session.performance.obstacles() {
            let shape = match obstacle.geometry() {
                Geometry::Cuboid { half_extents } => Shape::cuboid(device, *half_extents),
                Geometry::Capsule { radius, half_length } => Shape::capsule(device, *radius, *half_length),
                Geometry::Triangles { positions, indices } => match meshes.get(&indices.as_ptr()) {
                    Some(shared) => Ok(shared.clone()),
                    None => Shape::triangles(device, positions, indices)
                        .inspect(|shape| drop(meshes.insert(indices.as_ptr(), shape.clone()))),
                },
                other => Err(Error::invalid("collider", format!("{other:?} cannot be drawn"))),
            };
            shapes.push((*id, shape?, obstacle.color()));
        }
        Ok(Self { crowds, shapes, device: device.clone(), queue: queue.clone() })
    }

    /// Brings the outputs up to the world's last step. From the CPU back end that is an upload.
    pub fn update(&mut self, world: &mut Simulation) -> Result<()> {
        self.crowds.iter_mut().try_for_each(|crowd| match world {
            Simulation::Gpu(world) => world.outputs(crowd.rig).map(|outputs| crowd.outputs = outputs),
            Simulation::Cpu(world) => {
                if crowd.outputs.capacity != world.capacity(crowd.rig)? {
                    crowd.outputs = world.create_outputs(&self.device, crowd.rig)?;
                }
                world.upload(&self.queue, crowd.rig, &mut crowd.outputs)
            }
        })
    }

    /// Each character's mesh over its outputs, for a [`Shot`].
    pub fn meshes(&self) -> Vec<(&Model, &Outputs)> {
        self.crowds.iter().map(|crowd| (&crowd.model, &crowd.outputs)).collect()
    }

    /// The colliders that are left, where they are now.
    pub fn props(&self, world: &World) -> Vec<Prop> {
        let prop = |(id, shape, color): &(ColliderId, Shape, [u8; 3])| {
            world.collider_pose(*id).ok().map(|(position, rotation)| Prop::new(shape, position, rotation, *color))
        };
        self.shapes.iter().filter_map(prop).collect()
    }

    /// Draws the world as of the last [`update`](Self::update), and waits for the RGBA pixels.
    pub fn capture(&self, stage: &mut Stage, world: &World, viewpoint: Viewpoint, size: [u32; 2]) -> Result<Vec<u8>> {
        let (meshes, props) = (self.meshes(), self.props(world));
        stage.capture(&Shot::new(viewpoint, &meshes).floor(world.settings().floor.map(f64::from)).props(&props), size)
    }
}
