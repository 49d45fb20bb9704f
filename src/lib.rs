//! Thousands of active ragdolls, simulated in WGSL compute passes or on the CPU.
//!
//! Make a [`GpuWorld`] on your wgpu device, or a `CpuWorld`. Both dereference to [`World`], where you add a [`Rig`] and
//! its [`Clip`]s, [spawn](World::spawn) ragdolls and [command](Ragdoll) them. Call `advance` once a frame, and draw from
//! the rig's [`Outputs`]. Units are metres, kilograms, seconds and radians; Y is up and characters face +Z.

// In a browser wgpu's handles belong to one thread. Elsewhere the same `Arc`s cross threads.
#![cfg_attr(target_arch = "wasm32", allow(clippy::arc_with_non_send_sync))]

mod anim;
mod convert;
#[cfg(feature = "cpu")]
mod cpu;
mod error;
mod frame_loop;
mod gpu;
#[cfg(feature = "import")]
pub mod import;
mod outputs;
mod printable;
pub mod profile;
#[cfg(feature = "render")]
pub mod render;
mod rig;
#[cfg(feature = "scene")]
pub mod scene;
#[cfg(test)]
mod shader_tests;
mod sim;
#[cfg(test)]
#[path = "../tests/common/mod.rs"]
mod test_support;
mod waiting;
mod world;

pub use anim::{
    AlphaMode, Bone, Clip, Interpolation, Material, Mesh, MeshPart, Sampler, Skeleton, Skin, SkinJoint, Texture, Track,
    Transform, Vertex,
};
pub use convert::{Position, Rotation, Vector};
#[cfg(feature = "cpu")]
pub use cpu::CpuWorld;
pub use error::{Error, Result};
pub use frame_loop::FrameLoop;
pub use gpu::{Compiler, GpuWorld, STEERING_WGSL, SteeringBuffers};
#[cfg(feature = "import")]
pub use import::ImportOptions;
pub use outputs::{Instance, OUTPUTS_WGSL, Outputs};
pub use rig::fit::FitOptions;
pub use rig::particles::{DistanceLimit, ParticleBuilder, ParticleTuning, Particles, RotationLimit};
pub use rig::{Body, BodyBuilder, Capsule, Character, Joint, Prop, Rig, RigBuilder, RootMotion, Socket};
pub use sim::checkpoint::Checkpoint;
pub use sim::collider::Collider;
pub use sim::events::{Event, EventKind};
pub use sim::handles::{ClipId, ColliderId, RagdollId, RigId};
pub use sim::hit_target::HitTarget;
pub use sim::layers::Layers;
pub use sim::settings::{GpuMapping, Reactions, Settings};
pub use sim::state::State;
pub use sim::statistics::{GuardStatistics, Statistics};
pub use world::{
    Backend, BalanceReading, Blend, BodyReading, BoneReading, Bones, ColliderImpulse, ContactReading, Curve, Footing,
    Grip, GuardReading, Limb, Mirror, MirrorImpulse, NetworkPose, Order, Overlap, Overlaps, Playback, Probe, Ragdoll,
    RagdollReading, Ray, RayHit, Readback, ReadbackStatus, Spawn, Spring, Summary, TraceHit, World,
};
pub use {glam, wgpu};

// The Rust blocks of the manual are doctests. `tests/cli/manual.rs` fails if a page that has any is missing here.

#[cfg(all(doctest, feature = "import", feature = "render"))]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../docs/animation.md")]
struct AnimationGuide;

#[cfg(all(doctest, feature = "import"))]
#[doc = include_str!("../docs/characters.md")]
struct CharactersGuide;

#[cfg(all(doctest, feature = "render"))]
#[doc = include_str!("../docs/drawing.md")]
struct DrawingGuide;

#[cfg(all(doctest, feature = "cpu", feature = "render"))]
#[doc = include_str!("../docs/embedding.md")]
struct EmbeddingGuide;

#[cfg(doctest)]
#[doc = include_str!("../docs/gameplay.md")]
struct GameplayGuide;

#[cfg(doctest)]
#[doc = include_str!("../docs/props.md")]
struct PropsGuide;

#[cfg(doctest)]
#[doc = include_str!("../docs/ground.md")]
struct GroundGuide;

#[cfg(doctest)]
#[doc = include_str!("../docs/hordes.md")]
struct HordesGuide;

#[cfg(all(doctest, feature = "scene"))]
#[doc = include_str!("../docs/levels.md")]
struct LevelsGuide;

#[cfg(all(doctest, feature = "cpu"))]
#[doc = include_str!("../docs/lifetimes.md")]
struct LifetimesGuide;

#[cfg(all(doctest, feature = "import"))]
#[doc = include_str!("../docs/particles.md")]
struct ParticlesGuide;

#[cfg(all(doctest, feature = "import"))]
#[doc = include_str!("../docs/rigs.md")]
struct RigsGuide;

#[cfg(all(doctest, feature = "cpu"))]
#[doc = include_str!("../docs/tutorial.md")]
struct Tutorial;

#[cfg(all(doctest, feature = "import"))]
#[doc = include_str!("../docs/web.md")]
struct WebGuide;
