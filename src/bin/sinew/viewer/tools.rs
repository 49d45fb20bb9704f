//! Shooting, dragging, bombs, crates and cuts. Each starts with a ray, whose answer comes a frame or two later.

use std::f64::consts::TAU;

use sinew::glam::{DVec3, Quat, Vec3};
use sinew::render::{Line, Prop, Shape, Viewpoint};
use sinew::{Error, RagdollId, RagdollReading, Ray, RayHit, Readback, Result, Spring, World, wgpu};

use super::crates::Crates;

const RAY_LENGTH: f32 = 1e4;
/// Blows and pulls are given per kilogram, so that a fox and a giant respond alike.
const SHOT_SPEED: f32 = 1.2;
const BOMB_SPEED: f32 = 10.0;
/// A critically damped spring of 12 rad/s that can lift four times the weight.
const PULL: [f32; 3] = [144.0, 24.0, 40.0];
const BLAST_RADIUS: f32 = 6.0;
const BOMB_RADIUS: f32 = 0.2;
const FALL_SECONDS: f32 = 0.7;
const RING_SECONDS: f32 = 0.3;
/// A full pool grows by this many slots, for severed pieces.
const SPARE_SLOTS: u32 = 64;

/// The line of sight through the pointer.
#[derive(Clone, Copy)]
pub struct Sight {
    eye: DVec3,
    direction: Vec3,
    /// How far away the camera's target is.
    focus: f64,
}

impl Sight {
    pub fn new(viewpoint: Viewpoint, pixel: [f32; 2], size: [u32; 2]) -> Self {
        let eye = viewpoint.eye();
        Self { eye, direction: viewpoint.ray(pixel, size), focus: eye.distance(viewpoint.target()) }
    }

    fn at(&self, distance: f64) -> DVec3 {
        self.eye + self.direction.as_dvec3() * distance
    }

    /// Where it meets the floor, or else the point as far away as the camera's target.
    fn ground(&self, floor: Option<f32>) -> DVec3 {
        let distance = floor.map(|floor| (f64::from(floor) - self.eye.y) / f64::from(self.direction.y));
        self.at(distance.filter(|distance| (0.0..RAY_LENGTH.into()).contains(distance)).unwrap_or(self.focus))
    }

    fn target(&self, hit: Option<RayHit>, world: &World) -> DVec3 {
        hit.map_or_else(|| self.ground(world.settings().floor), |hit| hit.point)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Deed {
    Shoot,
    Bomb,
    Throw,
    Sever,
}

type Cast = Readback<Vec<Option<RayHit>>>;

/// What the left button holds.
#[derive(Default)]
enum Grip {
    #[default]
    Nothing,
    Casting(Cast),
    /// The limb's pose is on its way, to turn the hit into a point on the limb.
    Locating(RayHit, Readback<Vec<RagdollReading>>),
    Limb {
        hit: RayHit,
        point: Vec3,
    },
}

struct Bomb {
    target: DVec3,
    /// In simulated seconds since it was let go.
    age: f32,
}

pub struct Tools {
    casts: Vec<(Deed, Sight, Cast)>,
    grip: Grip,
    /// The ragdoll on the spring.
    pulled: Option<RagdollId>,
    bombs: Vec<Bomb>,
    ball: Shape,
    crates: Crates,
}

impl Tools {
    pub fn new(device: &wgpu::Device, crates: Crates) -> Result<Self> {
        let ball = Shape::sphere(device, BOMB_RADIUS)?;
        Ok(Self { casts: Vec::new(), grip: Grip::Nothing, pulled: None, bombs: Vec::new(), ball, crates })
    }

    pub fn aim(&mut self, world: &mut World, deed: Deed, sight: Sight) -> Result<()> {
        self.casts.push((deed, sight, cast(world, sight)?));
        Ok(())
    }

    pub fn reach(&mut self, world: &mut World, sight: Sight) -> Result<()> {
        self.grip = Grip::Casting(cast(world, sight)?);
        Ok(())
    }

    pub fn let_go(&mut self, world: &mut World) {
        self.grip = Grip::Nothing;
        if let Some(mut ragdoll) = self.pulled.take().and_then(|id| world.ragdoll(id).ok()) {
            ragdoll.release();
        }
    }

    /// Whether the last [`reach`](Self::reach) is known to have found no ragdoll.
    pub fn is_empty_handed(&self) -> bool {
        matches!(self.grip, Grip::Nothing)
    }

    /// Acts on the answers that have arrived. `pull` is the pointer, once that has been dragged.
    pub fn update(&mut self, world: &mut World, pull: Option<Sight>, power: f32, seconds: f32) -> Result<()> {
        for (deed, sight, cast) in std::mem::take(&mut self.casts) {
            match (cast.take().map(|hits| hits[0].filter(|hit| world.contains(hit.ragdoll))), deed) {
                (None, _) => self.casts.push((deed, sight, cast)),
                (Some(None), Deed::Shoot | Deed::Sever) => {}
                (Some(Some(hit)), Deed::Sever) => sever(world, &hit)?,
                (Some(Some(hit)), Deed::Shoot) => {
                    let impulse = sight.direction * (power * SHOT_SPEED * world.mass(hit.ragdoll)?);
                    world.ragdoll(hit.ragdoll)?.hit(hit.point, impulse)?;
                }
                (Some(hit), Deed::Bomb) => self.bombs.push(Bomb { target: sight.target(hit, world), age: 0.0 }),
                (Some(hit), Deed::Throw) => self.crates.throw(world, sight.eye, sight.target(hit, world), power)?,
            }
        }
        for bomb in &mut self.bombs {
            if (bomb.age..bomb.age + seconds).contains(&FALL_SECONDS) {
                let typical = world.ragdolls().next().map_or(Ok(0.0), |ragdoll| world.mass(ragdoll))?;
                // From a little below, so that it throws upward.
                world.explode(bomb.target - DVec3::Y * 0.8, BLAST_RADIUS, power * BOMB_SPEED * typical)?;
            }
            bomb.age += seconds;
        }
        self.bombs.retain(|bomb| bomb.age < FALL_SECONDS + RING_SECONDS);
        self.update_grip(world, pull)
    }

    fn update_grip(&mut self, world: &mut World, pull: Option<Sight>) -> Result<()> {
        if let Grip::Casting(cast) = &self.grip
            && let Some(hits) = cast.take()
        {
            self.grip = match hits[0].filter(|hit| world.contains(hit.ragdoll)) {
                Some(hit) => Grip::Locating(hit, world.read_ragdolls(&[hit.ragdoll])?),
                None => Grip::Nothing,
            };
        }
        if let Grip::Locating(hit, readback) = &self.grip
            && let Some(readings) = readback.take()
        {
            let point = readings.first().map(|reading| point_on_limb(world, hit, reading)).transpose()?;
            self.grip = point.map_or(Grip::Nothing, |point| Grip::Limb { hit: *hit, point });
        }
        if let (Grip::Limb { hit, point }, Some(sight)) = (&self.grip, pull)
            && world.contains(hit.ragdoll)
        {
            let mass = world.mass(hit.ragdoll)?;
            let [stiffness, damping, force] = PULL.map(|per_kilogram| per_kilogram * mass);
            let spring = Spring::new(sight.at(hit.distance.into()), stiffness, damping, force).at(*point);
            world.ragdoll(hit.ragdoll)?.grab(hit.limb, spring)?;
            self.pulled = Some(hit.ragdoll);
        }
        Ok(())
    }

    /// Falling bombs, and the rings of those that have burst.
    pub fn show(&self, props: &mut Vec<Prop>, lines: &mut Vec<Line>) {
        for &Bomb { target, age } in &self.bombs {
            if age <= FALL_SECONDS {
                let height = BOMB_RADIUS + 0.5 * 9.81 * (FALL_SECONDS.powi(2) - age.powi(2));
                props.push(Prop::new(&self.ball, target + DVec3::Y * f64::from(height), Quat::IDENTITY, [30, 30, 34]));
            } else {
                let radius = BLAST_RADIUS * ((age - FALL_SECONDS) / RING_SECONDS).sqrt();
                lines.extend(ring(target + DVec3::Y * 0.05, radius.into(), [255, 150, 40]));
            }
        }
    }
}

/// A level circle.
pub fn ring(center: DVec3, radius: f64, color: [u8; 3]) -> impl Iterator<Item = Line> {
    const SIDES: u32 = 32;
    let corner = move |index: u32| {
        let (sin, cos) = (TAU * f64::from(index) / f64::from(SIDES)).sin_cos();
        center + DVec3::new(cos, 0.0, sin) * radius
    };
    (0..SIDES).map(move |index| Line::new(corner(index), corner(index + 1), color))
}

fn cast(world: &mut World, sight: Sight) -> Result<Cast> {
    world.cast_rays(&[Ray::new(sight.eye, sight.direction, RAY_LENGTH)])
}

/// A root, a prop and a particle have no joint above them.
fn sever(world: &mut World, hit: &RayHit) -> Result<()> {
    let rig = world.rig_of(hit.ragdoll)?;
    if hit.limb == 0 || world.rig(rig)?.particles().is_some() {
        return Ok(());
    }
    match world.ragdoll(hit.ragdoll)?.sever(hit.limb) {
        Err(Error::Full { .. }) => world.grow_pool(rig, world.capacity(rig)? + SPARE_SLOTS)?,
        other => return other.map(drop),
    }
    world.ragdoll(hit.ragdoll)?.sever(hit.limb).map(drop)
}

/// The limb has moved on since the hit, so the nearest point on its capsules' axes is taken.
fn point_on_limb(world: &World, hit: &RayHit, reading: &RagdollReading) -> Result<Vec3> {
    let (body, pose) = (&world.rig(hit.ragdoll.rig())?.bodies()[hit.limb], &reading.bodies[hit.limb]);
    let scale = world.scale(hit.ragdoll)?;
    let wanted = body.center() + pose.rotation.inverse() * (hit.point - pose.position).as_vec3() / scale;
    let on_axes = body.capsules().iter().map(|capsule| {
        let axis = capsule.b - capsule.a;
        capsule.a + axis * ((wanted - capsule.a).dot(axis) / axis.length_squared().max(1e-12)).clamp(0.0, 1.0)
    });
    let nearest = on_axes.min_by(|a, b| a.distance(wanted).total_cmp(&b.distance(wanted)));
    Ok(nearest.map_or(Vec3::ZERO, |point| (point - body.center()) * scale))
}
