//! A host's frame loop over either back end, and the outputs as a host's shader would see them.

use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use sinew::glam::{Affine3A, DVec3, Mat4, Vec3, Vec4};
use sinew::{Character, CpuWorld, GpuWorld, Instance, Mesh, Outputs, RagdollId, RigId, Settings, World, wgpu};

use crate::physics::{Gpu, common, gpu, humanoid};

pub const STEP: f32 = 1.0 / 60.0;

#[allow(clippy::large_enum_variant, reason = "a test holds one or two")]
pub enum Host {
    Cpu(CpuWorld),
    Gpu(GpuWorld),
}

/// Runs a test with each back end. Both need an adapter, because the outputs are GPU buffers.
pub fn with_each(test: impl Fn(&dyn Fn(Settings) -> Host)) {
    let Some(gpu) = gpu() else { return };
    println!("on the CPU");
    test(&Host::on_cpu);
    println!("on the GPU");
    test(&|settings| Host::Gpu(gpu.world(settings)));
}

impl Host {
    pub fn on_cpu(settings: Settings) -> Self {
        Self::Cpu(CpuWorld::new(settings).unwrap())
    }

    /// One frame, waited for.
    pub fn advance(&mut self, seconds: f32) -> sinew::Result<u32> {
        match self {
            Self::Cpu(world) => world.advance(seconds),
            Self::Gpu(world) => {
                let steps = submit(shared(), |encoder| world.advance(encoder, seconds))?;
                // Callbacks may run in another test's poll, and this waits for them.
                while world.statistics().steps < world.steps() {
                    std::thread::yield_now();
                }
                Ok(steps)
            }
        }
    }

    /// Exactly so many steps, the last of which the outputs then show.
    pub fn run(&mut self, steps: u32) {
        let backend: &mut dyn sinew::Backend = match self {
            Self::Cpu(world) => world,
            Self::Gpu(world) => world,
        };
        backend.run(steps).unwrap();
    }

    pub fn outputs(&mut self, rig: RigId) -> Outputs {
        match self {
            Self::Cpu(world) => {
                let mut outputs = world.create_outputs(&shared().device, rig).unwrap();
                world.upload(&shared().queue, rig, &mut outputs).unwrap();
                outputs
            }
            Self::Gpu(world) => world.outputs(rig).unwrap(),
        }
    }

    /// Every slot in use.
    pub fn slots(&mut self, rig: RigId) -> Vec<Slot> {
        slots_of(&self.outputs(rig))
    }

    pub fn slot(&mut self, ragdoll: RagdollId) -> Slot {
        self.slots(ragdoll.rig()).swap_remove(ragdoll.slot() as usize)
    }
}

pub fn slots_of(outputs: &Outputs) -> Vec<Slot> {
    let (joints, bodies, used) = (outputs.joint_count, outputs.body_count, outputs.slots_in_use);
    let matrices = |buffer| -> Vec<Affine3A> {
        let matrix = |[x, y, z]: [Vec4; 3]| Affine3A::from_mat4(Mat4::from_cols(x, y, z, Vec4::W).transpose());
        download(buffer, used * joints).into_iter().map(matrix).collect()
    };
    let (palette, previous) = (matrices(&outputs.palette), matrices(&outputs.previous_palette));
    let all_bodies: Vec<[Vec4; 2]> = download(&outputs.bodies, used * bodies);
    let (joints, bodies) = (joints as usize, bodies as usize);
    let slot = |(slot, instance): (usize, Instance)| Slot {
        instance,
        palette: palette[slot * joints..][..joints].to_vec(),
        previous: previous[slot * joints..][..joints].to_vec(),
        bodies: all_bodies[slot * bodies..][..bodies].to_vec(),
    };
    download(&outputs.instances, used).into_iter().enumerate().map(slot).collect()
}

impl Deref for Host {
    type Target = World;

    fn deref(&self) -> &World {
        match self {
            Self::Cpu(world) => world,
            Self::Gpu(world) => world,
        }
    }
}

impl DerefMut for Host {
    fn deref_mut(&mut self) -> &mut World {
        match self {
            Self::Cpu(world) => world,
            Self::Gpu(world) => world,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Slot {
    pub instance: Instance,
    pub palette: Vec<Affine3A>,
    pub previous: Vec<Affine3A>,
    pub bodies: Vec<[Vec4; 2]>,
}

impl Slot {
    pub fn in_world(&self, point: Vec3) -> DVec3 {
        Vec3::from(self.instance.origin).as_dvec3() + point.as_dvec3()
    }

    pub fn vertices(&self, mesh: &Mesh) -> Vec<DVec3> {
        skinned(mesh, &self.palette).map(|point| self.in_world(point)).collect()
    }

    pub fn previous_vertices(&self, mesh: &Mesh) -> Vec<DVec3> {
        skinned(mesh, &self.previous).map(|point| self.in_world(point)).collect()
    }
}

pub fn skinned(mesh: &Mesh, palette: &[Affine3A]) -> impl Iterator<Item = Vec3> {
    mesh.vertices().iter().map(|vertex| {
        let places = vertex.joints.map(|joint| palette[usize::from(joint)].transform_point3(vertex.position.into()));
        places.into_iter().zip(vertex.weights).map(|(place, weight)| place * weight).sum()
    })
}

pub fn farthest_apart(a: &[DVec3], b: &[DVec3]) -> f64 {
    assert_eq!(a.len(), b.len());
    assert!(a.iter().chain(b).all(|point| point.is_finite()));
    a.iter().zip(b).map(|(a, b)| a.distance(*b)).fold(0.0, f64::max)
}

pub fn mannequin() -> Character {
    Character::mannequin(&humanoid())
}

pub fn shared() -> &'static Gpu {
    gpu().expect("the test has looked for an adapter")
}

/// Submits what is recorded, and waits for it.
pub fn submit<T>(gpu: &Gpu, record: impl FnOnce(&mut wgpu::CommandEncoder) -> T) -> T {
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let result = record(&mut encoder);
    gpu.queue.submit([encoder.finish()]);
    gpu.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    result
}

pub fn download<T: Pod>(buffer: &wgpu::Buffer, count: u32) -> Vec<T> {
    let size = u64::from(count) * size_of::<T>() as u64;
    let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
    let descriptor = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
    let (staging, (sender, mapped)) = (shared().device.create_buffer(&descriptor), std::sync::mpsc::channel());
    submit(shared(), |encoder| {
        encoder.copy_buffer_to_buffer(buffer, 0, &staging, 0, size);
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., move |result| sender.send(result).unwrap());
    });
    mapped.recv().unwrap().unwrap();
    staging.get_mapped_range(..).unwrap().chunks(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
}

/// A device on an instance that no other test touches.
pub fn private_device() -> Option<(wgpu::Device, wgpu::Queue)> {
    common::device(&wgpu::Instance::default())
}
