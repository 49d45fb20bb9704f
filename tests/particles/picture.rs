//! The skinning palette.

use sinew::glam::{Affine3A, Quat, Vec3};
use sinew::{
    Backend, Bone, Character, CpuWorld, ParticleBuilder, Playback, RagdollId, Settings, Skeleton, Spawn, State,
    Transform,
};

use crate::support::{QUATERNIUS, corpus_character, humanoid, space};

fn palette(world: &mut CpuWorld, id: RagdollId) -> Vec<Affine3A> {
    let (instance, palette) = world.palette(id).unwrap();
    palette.into_iter().map(|matrix| Affine3A::from_translation(instance.origin.into()) * matrix).collect()
}

fn skinned(character: &Character, palette: &[Affine3A]) -> Vec<Vec3> {
    let skin = |vertex: &sinew::Vertex| {
        let part = |k: usize| {
            palette[usize::from(vertex.joints[k])].transform_point3(vertex.position.into()) * vertex.weights[k]
        };
        (0..4).map(part).sum()
    };
    character.mesh().vertices().iter().map(skin).collect()
}

#[test]
fn a_character_dies_in_its_clips_pose_and_its_mesh_stays_in_its_bounds() {
    let real = corpus_character(QUATERNIUS).map(|character| (character, "Jog_Fwd_Loop"));
    for (alive, clip) in [(Character::mannequin(&humanoid()), "run")].into_iter().chain(real) {
        let mut world = CpuWorld::new(Settings::default()).unwrap();
        let [living, dead] = [(alive.clone(), State::Animated), (alive.to_particles().unwrap(), State::Limp)].map(
            |(character, state)| {
                let pool = world.add_rig(character.rig(), 1).unwrap();
                let playback = Playback::new(world.add_clip(pool, character.clip(clip).unwrap()).unwrap()).time(0.25);
                world.spawn(pool, Spawn::at([2.0, 0.0, 1.0]).state(state).playing(playback)).unwrap()
            },
        );
        world.run(0).unwrap();
        let [before, after] = [living, dead].map(|id| skinned(&alive, &palette(&mut world, id)));
        assert!(before.iter().zip(&after).all(|(a, b)| a.distance(*b) < 0.003));

        world.despawn(living).unwrap();
        world.run(400).unwrap();
        let instance = world.palette(dead).unwrap().0;
        for vertex in skinned(&alive, &palette(&mut world, dead)) {
            let local = vertex - Vec3::from(instance.origin);
            assert!(local.cmpge(instance.bounds_min.into()).all() && local.cmple(instance.bounds_max.into()).all());
            assert!((-0.1..0.7).contains(&vertex.y), "{vertex}");
        }
    }
}

#[test]
fn joints_bind_to_the_callers_skeleton() {
    const CFG: &str = "rdvert 0 0 0; rdvert 4 0 0; rdvert 0 0 18; rdtri 0 1 2; rdjoint 1 0 0\n\
                       rdlimitdist 0 1 4; rdlimitdist 0 2 18; rdlimitdist 1 2 18.439089\n";
    let bone =
        |name: &str, parent, height: f32| Bone::new(name, parent, Transform::new([0.0, height, 0.0], Quat::IDENTITY));
    let skeleton =
        Skeleton::new([bone("root", None, 0.0), bone("body", Some(0), 0.0), bone("tip", Some(1), 18.0)]).unwrap();
    let rig =
        ParticleBuilder::from_cfg(CFG.as_bytes()).unwrap().skeleton(skeleton.clone()).height(2.0).build().unwrap();
    let mut world = CpuWorld::new(space()).unwrap();
    let (pool, turn) = (world.add_rig(&rig, 1).unwrap(), Quat::from_rotation_z(1.0));
    let id = world.spawn(pool, Spawn::at([5.0, 0.0, 0.0]).rotated(turn)).unwrap();
    world.run(3).unwrap();
    let placed = Affine3A::from_rotation_translation(turn, Vec3::X * 5.0);
    assert!(palette(&mut world, id).iter().all(|matrix| matrix.abs_diff_eq(placed, 1e-3)));

    // A bone without a joint stays on its parent as it was at death.
    let mut pose = skeleton.rest().to_vec();
    pose[2].rotation = Quat::from_rotation_x(0.5);
    world.ragdoll(id).unwrap().set_pose(&pose).unwrap();
    world.run(3).unwrap();
    let (tip, top) = (palette(&mut world, id)[2], rig.bodies()[2].center());
    assert!(tip.transform_point3(top).distance(placed.transform_point3(top)) < 1e-3);
    assert!(tip.transform_vector3(Vec3::Y).distance(turn * pose[2].rotation * Vec3::Y) < 1e-3);

    let beyond =
        ParticleBuilder::from_cfg(format!("{CFG}rdjoint 3 0 1").as_bytes()).unwrap().skeleton(skeleton).build();
    assert_eq!(beyond.unwrap_err().to_string(), "<memory>: line 3: joint 1: it names bone 3, but there are 3");
}

#[test]
fn spheres_and_sticks_follow_their_particles() {
    for file in crate::corpus_files() {
        let (character, mut world) = (Character::load(file).unwrap(), CpuWorld::new(Settings::default()).unwrap());
        let (rig, pool) = (character.rig(), world.add_rig(character.rig(), 1).unwrap());
        let id = world.spawn(pool, Spawn::at([0.0; 3])).unwrap();
        let readback = world.read_ragdolls(&[id]).unwrap();
        world.run(200).unwrap();
        let (bodies, palette) = (readback.take().unwrap().remove(0).bodies, palette(&mut world, id));
        let sticks = rig.particles().unwrap().distance_limits().iter().map(|limit| limit.vertices);
        for (matrix, ends) in palette.iter().zip((0..bodies.len()).map(|particle| [particle; 2]).chain(sticks)) {
            for end in ends {
                assert!(
                    matrix.transform_point3(rig.bodies()[end].center()).distance(bodies[end].position.as_vec3()) < 0.01
                );
            }
        }
    }
}
