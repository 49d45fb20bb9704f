//! What the simulation leaves on the GPU for drawing. The twin of `shaders/outputs.wgsl`.

use bytemuck::{Pod, Zeroable};

use crate::{Error, Result};

/// WGSL accessors and skinning functions for [`Outputs`], to be joined to a host's shader.
///
/// The host declares `sinew_palette`, `sinew_previous_palette`, `sinew_instances` and `sinew_bodies` at bindings of
/// its choice, or lets [`Outputs::wgsl`] do so. Only those that an entry point reaches need to be bound.
pub const OUTPUTS_WGSL: &str = include_str!("../shaders/outputs.wgsl");

const ROW_BYTES: u64 = 16;

/// One rig's results, indexed by slot. The buffers keep their identity until its pool grows or goes.
///
/// Positions are relative to each [`Instance::origin`], so that `f32` serves far from the world's origin.
#[non_exhaustive]
#[derive(Clone, Debug)]
pub struct Outputs {
    /// Three `vec4f`, the rows of a 3x4 matrix, at `(slot * joint_count + joint) * 3`. They map bind-space vertices
    /// to positions relative to the instance's origin.
    pub palette: wgpu::Buffer,
    /// The previous frame's palette, relative to the instance's *current* origin, for motion vectors.
    pub previous_palette: wgpu::Buffer,
    /// One [`Instance`] per slot.
    pub instances: wgpu::Buffer,
    /// Two `vec4f` at `(slot * body_count + body) * 2`: the centre of mass relative to the origin with the
    /// ragdoll's [scale](crate::Spawn::scale) in `w`, where 0 stands for 1, and the rotation from the rest pose. The
    /// scale is negative for a body on the far side of a [cut](crate::Ragdoll::sever).
    pub bodies: wgpu::Buffer,
    /// Palette entries per slot.
    pub joint_count: u32,
    /// Bodies per slot.
    pub body_count: u32,
    /// The number of slots that the buffers hold.
    pub capacity: u32,
    /// Every ragdoll's slot is below this. Some of those slots may be empty.
    pub slots_in_use: u32,
}

impl Outputs {
    /// Creates the four buffers, zeroed (every slot empty), for storage and for copies in both directions.
    ///
    /// # Errors
    /// If a count is zero, or the buffers exceed the device's limits; the error names the largest capacity.
    pub fn new(device: &wgpu::Device, joint_count: u32, body_count: u32, capacity: u32) -> Result<Self> {
        for (what, count) in [("joint count", joint_count), ("body count", body_count), ("capacity", capacity)] {
            if count == 0 {
                return Err(Error::invalid(what, "it must be at least 1"));
            }
        }
        let palette_bytes = u64::from(joint_count) * 3 * ROW_BYTES;
        let body_bytes = u64::from(body_count) * 2 * ROW_BYTES;
        let limits = device.limits();
        let binding_bytes = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        let largest = binding_bytes / palette_bytes.max(body_bytes);
        if u64::from(capacity) > largest {
            return Err(Error::invalid(
                "capacity",
                format!("{capacity} is more than the device's buffer limits allow; the largest capacity is {largest}"),
            ));
        }
        let buffer = |label, slot_bytes: u64| {
            device.create_buffer(&wgpu::BufferDescriptor {
                label: Some(label),
                size: slot_bytes * u64::from(capacity),
                usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::COPY_SRC,
                mapped_at_creation: false,
            })
        };
        Ok(Self {
            palette: buffer("sinew palette", palette_bytes),
            previous_palette: buffer("sinew previous palette", palette_bytes),
            instances: buffer("sinew instances", size_of::<Instance>() as u64),
            bodies: buffer("sinew bodies", body_bytes),
            joint_count,
            body_count,
            capacity,
            slots_in_use: 0,
        })
    }

    /// [`OUTPUTS_WGSL`] with its buffers declared in `group`: the palette at `first_binding`, then the previous
    /// palette, the instances and the bodies.
    pub fn wgsl(group: u32, first_binding: u32) -> String {
        let buffers =
            [("palette", "vec4f"), ("previous_palette", "vec4f"), ("instances", "SinewInstance"), ("bodies", "vec4f")];
        (u64::from(first_binding)..).zip(buffers).fold(OUTPUTS_WGSL.to_owned(), |source, (binding, (name, item))| {
            source + &format!("@group({group}) @binding({binding}) var<storage, read> sinew_{name}: array<{item}>;\n")
        })
    }
}

/// One slot of [`Outputs::instances`]: `SinewInstance` in WGSL.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Instance {
    /// The point that the slot's other positions are relative to, in whole metres, so exact in `f32`.
    pub origin: [f32; 3],
    /// One of [`Self::EMPTY`] to [`Self::BLENDING_OUT`] under [`Self::STATE_MASK`], and the flags [`Self::ASLEEP`]
    /// and [`Self::CUT`]. The other bits are private.
    pub state: u32,
    /// The low corner of a box that holds every skinned vertex.
    pub bounds_min: [f32; 3],
    /// RGBA8 in sRGB, red in the low byte; white by default.
    pub tint: u32,
    /// The high corner of the box.
    pub bounds_max: [f32; 3],
    /// Changes when the slot gets a new owner.
    pub generation: u32,
}

impl Instance {
    /// The slot holds no ragdoll.
    pub const EMPTY: u32 = 0;
    /// Posed by animation alone.
    pub const ANIMATED: u32 = 1;
    /// Passing from animation to physics.
    pub const BLENDING_IN: u32 = 2;
    /// Simulated, with its joints driven.
    pub const ACTIVE: u32 = 3;
    /// Simulated, with no drive.
    pub const LIMP: u32 = 4;
    /// Passing from physics to animation.
    pub const BLENDING_OUT: u32 = 5;
    /// The bits of [`Self::state`] that hold one of the values above.
    pub const STATE_MASK: u32 = 0xff;
    /// Set in [`Self::state`] while the ragdoll sleeps.
    pub const ASLEEP: u32 = 0x100;
    /// Set in [`Self::state`] if the ragdoll has [lost](crate::Ragdoll::sever) a limb, or is one.
    pub const CUT: u32 = 0x400;
}
