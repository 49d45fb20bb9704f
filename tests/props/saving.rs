//! Props, holds and cuts all at once: repeated, saved, rolled back, moved in memory, and solved by teams.

use sinew::glam::Vec3;
use sinew::{Collider, Event, GpuMapping, Grip, RagdollId, RagdollReading, RigId, Settings, Spawn, Spring, State};

use crate::stage::*;
use crate::support::*;

fn add_rigs(world: &mut AnyWorld) -> [RigId; 3] {
    [humanoid(), crate_of(8.0), sword()].map(|rig| world.add_rig(&rig, 8).unwrap())
}

/// A brawl, some of which has yet to happen after these 20 steps.
fn start(world: &mut AnyWorld) -> [RigId; 3] {
    let rigs @ [people, crates, swords] = add_rigs(world);
    let hook =
        world.add_collider(Collider::sphere(0.1).unwrap().at([3.0, 3.0, 0.0]).velocity([0.0, 0.5, 0.0])).unwrap();
    let [knight, corpse, hanged] = [(0.0, State::Active), (1.0, State::Limp), (3.0, State::Limp)]
        .map(|(x, state)| world.spawn(people, Spawn::at([x, 0.0, 0.0]).state(state)).unwrap());
    let boxes: Vec<RagdollId> =
        (0..4).map(|k| world.spawn(crates, Spawn::at([1.0, HALF + 0.51 * k as f32, 0.7])).unwrap()).collect();
    world.spawn(crates, Spawn::at([0.0, 2.5, -4.0]).velocity([0.0, 0.0, 8.0])).unwrap();
    let blade = world.spawn(swords, Spawn::at([0.0; 3])).unwrap();
    world.attach_prop(blade, knight, Grip::bone("forearm_r").at([0.0, -0.3, 0.2])).unwrap();
    let spring = Spring::new([0.0; 3], 5e3, 300.0, 2e3).holding_rotation(100.0, 10.0, 50.0);
    world.ragdoll(corpse).unwrap().hold(2, "forearm_l", spring.on_prop(boxes[3])).unwrap().sever("shin_l").unwrap();
    world
        .ragdoll(hanged)
        .unwrap()
        .hold(1, "head", Spring::new([0.0; 3], 400.0, 200.0, 2e3).on_collider(hook).breaking_at(690.0))
        .unwrap();
    world.ragdoll(knight).unwrap().set_break_impulse("head", 2.0).unwrap();
    world.run(20).unwrap();
    world.events().for_each(drop);
    rigs
}

fn go_on(world: &mut AnyWorld) -> (Vec<RagdollReading>, Vec<Event>) {
    let mut ids: Vec<RagdollId> = world.ragdolls().collect();
    let pieces: Vec<_> = ids.iter().flat_map(|&id| world.pieces(id).unwrap().map(|(_, piece)| piece)).collect();
    ids.extend(pieces);
    let readings = world.read_ragdolls(&ids).unwrap();
    run_and_read(world, 50);
    (readings.take().unwrap(), world.events().collect())
}

#[test]
fn it_all_repeats_bit_for_bit_and_after_a_snapshot_a_checkpoint_or_a_move() {
    on_both(|new| {
        let mut first = new(Settings::default());
        start(&mut first);
        let (snapshot, checkpoint) = (first.save_snapshot().unwrap(), first.checkpoint());
        first.run(0).unwrap();
        let wanted = go_on(&mut first);
        assert_eq!(wanted.0.len(), 11, "the knight's head has not come off");

        let mut second = new(Settings::default());
        let [people, crates, _] = start(&mut second);
        second.grow_pool(people, 11).unwrap();
        second.grow_pool(crates, 9).unwrap();
        assert!(go_on(&mut second) == wanted, "after a move");

        first.restore_checkpoint(&checkpoint).unwrap();
        assert!(go_on(&mut first) == wanted, "after a checkpoint");

        let mut third = new(Settings::default());
        add_rigs(&mut third);
        third.restore_snapshot(&snapshot.take().unwrap()).unwrap();
        assert!(go_on(&mut third) == wanted, "after a snapshot");
    });
}

#[test]
fn both_mappings_and_the_cpu_agree() {
    let Some(gpu) = gpu() else { return };
    let mapped = |mapping| Box::new(gpu.world(settings(|settings| settings.gpu_mapping = mapping))) as AnyWorld;
    let cpu = Box::new(sinew::CpuWorld::new(Settings::default()).unwrap()) as AnyWorld;
    let [wanted, others @ ..] = [mapped(GpuMapping::Ragdoll), mapped(GpuMapping::Team), cpu].map(|mut world| {
        start(&mut world);
        run_and_read(&mut world, 0)
    });
    for other in others {
        let apart =
            wanted.iter().zip(&other).map(|(a, b)| a.summary.center.distance(b.summary.center)).fold(0.0, f64::max);
        println!("{apart} m apart");
        assert!(apart < 0.01, "{apart} m");
    }
}

#[test]
fn a_world_that_has_none_of_it_has_no_further_dispatches() {
    let Some(gpu) = gpu() else { return };
    let mut world = gpu.world(settings(|settings| settings.gpu_mapping = GpuMapping::Team));
    let rig = world.add_rig(&humanoid(), 1).unwrap();
    let id = world.spawn(rig, Spawn::at(Vec3::ZERO)).unwrap();
    let mut dispatches_after = |change: &dyn Fn(&mut sinew::Ragdoll<'_>)| {
        change(&mut world.ragdoll(id).unwrap());
        let steps = 3 + (4 - world.steps() % 4) as u32 % 4;
        sinew::Backend::run(&mut world, steps).unwrap();
        world.dispatches()
    };
    assert_eq!(dispatches_after(&|_| {}), 21);
    assert_eq!(dispatches_after(&|ragdoll| _ = ragdoll.grab(0, Spring::new([0.0; 3], 1.0, 1.0, 1.0))), 24);
    assert_eq!(dispatches_after(&|ragdoll| _ = ragdoll.release()), 21);
}
