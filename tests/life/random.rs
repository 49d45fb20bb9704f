//! Random rigs under random commands, and a long run with constant spawning.

use sinew::glam::{Quat, Vec3};
use sinew::{
    Backend, Body, Clip, ClipId, Collider, ColliderId, CpuWorld, Error, EventKind, Joint, Layers, Playback, RagdollId,
    Rig, RigId, Settings, Spring, State,
};

use crate::cast::*;
use crate::snapshots::saved;
use crate::support::*;

const CAPACITY: u32 = 4;
const STATES: [State; 5] = [State::Animated, State::BlendingIn, State::Active, State::Limp, State::BlendingOut];

fn below(random: &mut Random, count: usize) -> usize {
    (random.unit() * count as f32) as usize
}

/// A tree of up to 12 capsules of any size from a rat's to a horse's, with masses up to 100 to 1.
fn random_rig(random: &mut Random) -> Rig {
    let (size, mut builder) = (random.between(0.3, 2.0), Rig::builder());
    let mut ends: Vec<Vec3> = Vec::new();
    for index in 0..1 + below(random, 12) {
        let parent = (index > 0).then(|| below(random, index));
        let (start, along) = (parent.map_or(Vec3::Y * size, |parent| ends[parent]), random.direction());
        ends.push(start + along * random.between(0.15, 0.4) * size);
        let body = Body::builder(format!("body_{index}"))
            .capsule(start, ends[index], random.between(0.03, 0.1) * size)
            .mass(size.powi(3) * 10f32.powf(random.between(-0.7, 1.3)));
        let joint = match below(random, 3) {
            0 => Joint::ball_socket(start),
            1 => Joint::cone_twist(start, along).limited(random.between(0.2, 1.5), random.between(0.1, 1.0)),
            _ => {
                Joint::hinge(start, along.any_orthonormal_vector(), -random.between(0.1, 2.0), random.between(0.1, 2.0))
            }
        };
        builder = builder.body(match parent {
            Some(parent) => body.attach(format!("body_{parent}"), joint),
            None => body,
        });
    }
    builder.build().unwrap()
}

struct Play {
    world: AnyWorld,
    random: Random,
    rigs: Vec<(RigId, Rig)>,
    walk: ClipId,
    /// With those that are gone.
    ragdolls: Vec<RagdollId>,
    colliders: Vec<ColliderId>,
}

impl Play {
    fn new(new: NewWorld<'_>, seed: u64) -> Self {
        let mut random = Random(seed);
        let mut world = new(settings(|settings| settings.rate = [30.0, 60.0, 120.0, 240.0][below(&mut random, 4)]));
        let rigs = [humanoid(), random_rig(&mut random), random_rig(&mut random)];
        let rigs = Vec::from(rigs.map(|rig| (world.add_rig(&rig, CAPACITY).unwrap(), rig)));
        let walk = world.add_clip(rigs[0].0, &Clip::walk(&rigs[0].1).unwrap()).unwrap();
        Self { world, random, rigs, walk, ragdolls: Vec::new(), colliders: Vec::new() }
    }

    fn rig_of(&self, id: RagdollId) -> &Rig {
        &self.rigs.iter().find(|(rig, _)| *rig == id.rig()).unwrap().1
    }

    fn place(&mut self) -> Vec3 {
        self.random.direction() * Vec3::new(2.0, 1.0, 2.0) + Vec3::Y
    }

    fn change_world(&mut self) {
        let (place, random) = (self.place(), &mut self.random);
        match below(random, 8) {
            0 => self.world.explode(place, random.between(1.0, 6.0), random.between(0.0, 100.0)).unwrap(),
            1 => {
                let shape = Collider::cuboid(random.direction().abs() + 0.05).unwrap().rotated(random.rotation());
                self.colliders
                    .push(self.world.add_collider(shape.at(place).velocity(random.direction() * 3.0)).unwrap());
            }
            2 if !self.colliders.is_empty() => {
                let id = self.colliders[below(random, self.colliders.len())];
                assert_eq!(self.world.collider_pose(id).is_ok(), self.world.remove_collider(id).is_ok());
            }
            3 => self.world.set_viewpoints([place * random.between(0.0, 50.0)]).unwrap(),
            _ => {
                let rig = self.rigs[below(random, 3)].0;
                let spawn = limp(place).state(STATES[below(random, 5)]).rotated(Quat::from_rotation_y(place.x));
                let has_room = self.world.ragdolls().filter(|id| id.rig() == rig).count() < CAPACITY as usize;
                let spawned = self.world.spawn(rig, spawn);
                assert_eq!(spawned.is_ok(), has_room);
                self.ragdolls.extend(spawned);
            }
        }
    }

    fn command(&mut self, id: RagdollId) {
        let (place, is_live) = (self.place(), self.world.ragdolls().any(|live| live == id));
        let (bodies, mass) = (self.rig_of(id).bodies().len(), self.rig_of(id).mass());
        let random = &mut self.random;
        let (limb, share, on) = (below(random, bodies), random.unit(), random.unit() < 0.5);
        let blow = random.direction() * mass * 10f32.powf(random.between(-2.0, 1.0));
        let mut ragdoll = match self.world.ragdoll(id) {
            Ok(ragdoll) => ragdoll,
            Err(error) => return assert!(!is_live && matches!(error, Error::Stale { .. })),
        };
        assert!(is_live);
        match below(random, 20) {
            0 => ragdoll.hit(place, blow),
            1 => ragdoll.hit_limb(limb, blow),
            2 => ragdoll.impulse(limb, blow),
            3 => ragdoll.activate(share),
            4 => ragdoll.deactivate(share),
            5 => ragdoll.recover(share),
            6 => ragdoll.knock_out(share),
            7 => ragdoll.teleport(place, random.rotation()),
            8 => ragdoll.set_subtree_strength(limb, share.round()),
            9 => ragdoll.set_subtree_weight(limb, share),
            10 => ragdoll.grab(limb, Spring::new(place, mass * 100.0, mass * 5.0, mass * 30.0)),
            11 => ragdoll.set_root_velocity(place),
            12 if id.rig() == self.rigs[0].0 => ragdoll.play(Playback::new(self.walk).speed(place.x).fade(share)),
            13 => Ok(ragdoll.release()),
            14 => Ok(ragdoll.reset()),
            15 => Ok(ragdoll.set_simulated(on)),
            16 => Ok(ragdoll.set_auto_recover(on)),
            17 => Ok(ragdoll.set_layers(Layers::new(1 + u16::from(on), 1))),
            _ => return self.world.despawn(id).unwrap(),
        }
        .unwrap();
    }

    fn turn(&mut self) {
        self.change_world();
        for _ in 0..below(&mut self.random, 4).min(self.ragdolls.len()) {
            let recent = below(&mut self.random, self.ragdolls.len().min(16));
            self.command(self.ragdolls[self.ragdolls.len() - 1 - recent]);
        }
        let steps = below(&mut self.random, 6) as u32;
        let snapshot = (self.random.unit() < 0.1).then(|| saved(&mut self.world));
        let readings = run_and_read(&mut self.world, steps);
        assert_eq!(readings.len(), self.world.ragdolls().count());
        for reading in &readings {
            let mut worst = Worst::default();
            worst.see(self.rig_of(reading.summary.ragdoll), reading);
            assert!(worst.gap_mm < 0.5, "a joint is open by {} mm", worst.gap_mm);
        }
        assert!(self.world.events().all(|event| event.kind != EventKind::Fault));
        if let Some(snapshot) = snapshot {
            self.world.restore_snapshot(&snapshot).unwrap();
            assert!(run_and_read(&mut self.world, steps) == readings, "the restored world went another way");
        }
    }
}

fn play(seeds: std::ops::Range<u64>, turns: u32) {
    on_both(|new| {
        for seed in seeds.clone() {
            println!("seed {seed}");
            let mut play = Play::new(new, seed);
            (0..turns).for_each(|_| play.turn());
        }
    });
}

#[test]
fn random_commands_keep_the_invariants() {
    play(0..3, 60);
}

#[test]
#[ignore = "plays 200 long games, which takes minutes"]
fn many_random_commands_keep_the_invariants() {
    play(3..203, 400);
}

/// The time of a step is printed, for a reader to see that it does not drift.
fn soak<B: Backend>(mut world: B, bytes: impl Fn(&B) -> u64) {
    let (rig, mut random) = (humanoid(), Random(2));
    let id = world.add_rig(&rig, 8).unwrap();
    let (mut ragdolls, mut colliders) = (std::collections::VecDeque::new(), std::collections::VecDeque::new());
    let mut tenths = Vec::new();
    while world.steps() < 100_000 {
        let start = std::time::Instant::now();
        for _ in 0..1000 {
            if ragdolls.len() == 8 {
                world.despawn(ragdolls.pop_front().unwrap()).unwrap();
                world.remove_collider(colliders.pop_front().unwrap()).unwrap();
            }
            let place = random.direction() * Vec3::new(2.0, 0.0, 2.0);
            let spawn = tumbling(&rig, place + Vec3::Y, &mut random).state(STATES[below(&mut random, 5)]);
            ragdolls.push_back(world.spawn(id, spawn).unwrap());
            let mound = Collider::heightfield(&[0.1; 9], 3, [0.5; 2]).unwrap();
            colliders.push_back(world.add_collider(mound.at(place)).unwrap());
            let readings = world.read_ragdolls(ragdolls.make_contiguous()).unwrap();
            world.run(10).unwrap();
            readings.take().unwrap().iter().for_each(|reading| Worst::default().see(&rig, reading));
            assert!(world.events().all(|event| event.kind != EventKind::Fault));
        }
        println!("step {}: {} bytes, {:.2?} a step", world.steps(), bytes(&world), start.elapsed() / 10_000);
        tenths.push(bytes(&world));
    }
    assert!(tenths.iter().all(|&bytes| bytes == tenths[0]), "{tenths:?}");
}

#[test]
#[ignore = "takes 100,000 steps"]
fn memory_stays_flat_on_the_cpu() {
    soak(CpuWorld::new(Settings::default()).unwrap(), CpuWorld::memory_bytes);
}

#[test]
#[ignore = "takes 100,000 steps"]
fn memory_stays_flat_on_the_gpu() {
    let Some(gpu) = gpu() else { return };
    soak(gpu.world(Settings::default()), sinew::GpuWorld::memory_bytes);
}
