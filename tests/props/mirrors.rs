//! Props that stand for the host's own bodies. `examples/rapier_crate.rs` does the same with Rapier as the host.

use std::collections::VecDeque;

use sinew::glam::{Quat, Vec3};
use sinew::{Mirror, RagdollReading, Readback, Rig, Settings, Spawn};

use crate::stage::*;
use crate::support::*;

/// A cube in an engine that has a floor at 0, and gets its answers late.
struct HostCube {
    rig: Rig,
    mirror: Mirror,
    position: Vec3,
    rotation: Quat,
    velocity: Vec3,
    spin: Vec3,
    waiting: VecDeque<Readback<Vec<RagdollReading>>>,
    /// All that it has been given.
    impulse: Vec3,
}

impl HostCube {
    fn new(world: &mut AnyWorld, mass: f32, position: Vec3, velocity: Vec3) -> Self {
        let rig = crate_of(mass);
        let prop = add(world, &rig, Spawn::at(position));
        let (mirror, rotation, waiting) = (world.mirror(prop).unwrap(), Quat::IDENTITY, VecDeque::new());
        Self { rig, mirror, position, rotation, velocity, spin: Vec3::ZERO, waiting, impulse: Vec3::ZERO }
    }

    /// The part of a frame before the steps. A cube that `is_fixed` ignores what it is given, as one on the floor does.
    fn exchange(&mut self, world: &mut AnyWorld, frames_late: usize, is_fixed: bool) {
        if self.waiting.len() > frames_late {
            let given = self.mirror.collect(&self.waiting.pop_front().unwrap().take().unwrap()[0]).unwrap();
            self.impulse += given.linear;
            if !is_fixed {
                self.velocity += given.linear / self.rig.mass();
                self.spin += given.angular / self.rig.bodies()[0].inertia().x_axis.x;
            }
        }
        self.mirror.place(world, self.position, self.rotation, self.velocity, self.spin).unwrap();
        self.waiting.push_back(world.read_ragdolls(&[self.mirror.prop()]).unwrap());
        self.position += self.velocity * DT;
        self.rotation = (Quat::from_scaled_axis(self.spin * DT) * self.rotation).normalize();
    }
}

#[test]
fn a_hosts_crate_leaves_no_faster_than_it_came_however_late_the_answers() {
    on_both(|new| {
        for (mass, frames_late) in [(2.0, 0), (2.0, 2), (10.0, 2), (40.0, 2), (200.0, 2), (2.0, 5)] {
            let (mut world, rig) = (new(space()), humanoid());
            let person = add(&mut world, &rig, limp([0.0; 3]));
            let mut cube = HostCube::new(&mut world, mass, Vec3::new(0.05, 1.2, -1.1), Vec3::Z * 8.0);
            let (mut fastest, mut last) = (0.0f32, None);
            for _ in 0..60 {
                cube.exchange(&mut world, frames_late, false);
                fastest = fastest.max(cube.velocity.length());
                last = Some(after(&mut world, 1, [person]));
            }
            let [last] = last.unwrap();
            let total = momentum(&rig, &last.bodies) + cube.velocity * mass;
            let total_energy = energy(&rig, &last.bodies, 0.0) + 0.5 * mass * cube.velocity.length_squared();
            println!("{mass} kg, {frames_late} late: leaves at {}, momentum {total}", cube.velocity);
            assert!(fastest <= 8.0 && cube.velocity.z < 8.0 - 35.0 / (70.0 + mass) * 8.0, "{}", cube.velocity);
            assert!((total / (8.0 * mass) - Vec3::Z).length() < 0.05 && total_energy < 32.0 * mass);
        }
    });
}

#[test]
fn a_load_on_a_hosts_crate_weighs_on_it_and_lies_still() {
    on_both(|new| {
        let mut world = new(Settings::default());
        let rig = sinew::Prop::sphere(0.2, 20.0).rig().unwrap();
        let load = add(&mut world, &rig, Spawn::at([0.0, 2.0 * HALF + 0.25, 0.0]));
        world.set_settings(sleepless()).unwrap();
        let mut cube = HostCube::new(&mut world, 5.0, Vec3::Y * HALF, Vec3::ZERO);
        let mut before = Vec3::ZERO;
        for frame in 0..120 {
            cube.exchange(&mut world, 2, true);
            before = if frame == 59 { cube.impulse } else { before };
            let [load] = after(&mut world, 1, [load]);
            assert!(frame < 60 || (place_of(&load).y - 0.7).abs() < 0.01, "{frame}: {}", place_of(&load));
        }
        assert!((cube.impulse - before).abs_diff_eq(Vec3::NEG_Y * 20.0 * 9.81, 4.0), "{}", cube.impulse - before);
    });
}

#[test]
fn a_mirror_follows_a_body_that_the_host_puts_elsewhere() {
    on_both(|new| {
        let mut world = new(space());
        let person = add(&mut world, &humanoid(), limp([0.0; 3]));
        assert_refused(world.mirror(person), "`Prop`");
        let mut cube = HostCube::new(&mut world, 5.0, Vec3::Y * 5.0, Vec3::ZERO);
        for place in [Vec3::Y * 5.0, Vec3::new(3000.0, 2.5, -70.25), Vec3::new(3000.1, 2.5, -70.25)] {
            cube.position = place;
            cube.exchange(&mut world, 2, false);
            let [prop, other] = after(&mut world, 1, [cube.mirror.prop(), person]);
            assert!(place_of(&prop).distance(place.into()) < 1e-4);
            assert_refused(cube.mirror.collect(&other), "not of the mirror's prop");
        }
    });
}
