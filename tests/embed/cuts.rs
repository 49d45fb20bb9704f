//! The skin at a cut, and sockets, as the WGSL snippet gives them to a host's shader.

use sinew::glam::{DVec3, Vec3, Vec4};
use sinew::render::{Model, Shot, Stage, Viewpoint};
use sinew::wgpu::util::DeviceExt;
use sinew::{Bones, Character, Instance, Outputs, RagdollId, Settings, Spawn, State, wgpu};

use crate::host::*;
use crate::physics::{QUATERNIUS, corpus_character, limp, space};

/// Each writes a point for every slot and input.
const HOST: &str = "
struct Corner { position: vec4f, joints: vec4u, weights: vec4f }
@group(0) @binding(4) var<storage, read_write> points: array<vec4f>;
@group(0) @binding(5) var<storage, read> inputs: array<INPUT>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let counts = vec2u(sinew_joint_count(), sinew_body_count());
    _ = sinew_previous_palette[0];
    if id.x >= arrayLength(&inputs) { return; }
    let input = inputs[id.x];
    points[id.y * arrayLength(&inputs) + id.x] = vec4f(sinew_skin_position(MATRIX, POINT), 1.0);
}";

/// `parts` are the WGSL of an input's type, of its matrix and of its point.
fn on_the_device<T: bytemuck::Pod>(outputs: &Outputs, parts: [&str; 3], inputs: &[T]) -> Vec<Vec<Vec3>> {
    let device = &shared().device;
    let host = HOST.replace("INPUT", parts[0]).replace("MATRIX", parts[1]).replace("POINT", parts[2]);
    let source = wgpu::ShaderSource::Wgsl((Outputs::wgsl(0, 0) + &host).into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
    let buffer =
        |contents: &[u8]| device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage });
    let count = inputs.len() * outputs.slots_in_use as usize;
    let (points, given) = (buffer(&vec![0; 16 * count]), buffer(bytemuck::cast_slice(inputs)));
    let buffers = [&outputs.palette, &outputs.previous_palette, &outputs.instances, &outputs.bodies, &points, &given];
    let entries: Vec<_> = (0..)
        .zip(buffers)
        .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
        .collect();
    let layout = &pipeline.get_bind_group_layout(0);
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });
    submit(shared(), |encoder| {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(inputs.len().div_ceil(64) as u32, outputs.slots_in_use, 1);
    });
    let points: Vec<Vec4> = download(&points, count as u32);
    points.chunks(inputs.len()).map(|slot| slot.iter().map(|point| point.truncate()).collect()).collect()
}

/// Each slot's vertices, from its origin.
fn skinned_by_the_snippet(character: &Character, outputs: &Outputs) -> Vec<Vec<Vec3>> {
    let corner = |vertex: &sinew::Vertex| {
        [
            Vec3::from(vertex.position).extend(1.0).to_array().map(f32::to_bits),
            vertex.joints.map(u32::from),
            vertex.weights.map(f32::to_bits),
        ]
    };
    let corners: Vec<[[u32; 4]; 3]> = character.mesh().vertices().iter().map(corner).collect();
    on_the_device(
        outputs,
        ["Corner", "sinew_skin(id.y, counts.x, input.joints, input.weights)", "input.position.xyz"],
        &corners,
    )
}

/// A piece that is thrown through its ragdoll would bend the other joints, where any skin stretches.
fn without_collisions() -> Settings {
    let mut settings = space();
    (settings.crowd_contact, settings.self_contact) = (false, false);
    settings
}

fn longest_side(corners: [Vec3; 3]) -> f32 {
    (0..3).map(|side| corners[side].distance(corners[(side + 1) % 3])).fold(0.0, f32::max)
}

#[test]
fn no_triangle_stretches_across_a_cut_and_each_part_keeps_its_skin_and_its_bounds() {
    let files = [QUATERNIUS, "CesiumMan.glb", "KayKit_Knight.glb", "Fox.glb", "Mesh2Motion_human_male.glb"];
    let characters: Vec<Character> = files.into_iter().filter_map(corpus_character).chain([mannequin()]).collect();
    with_each(|new| {
        for character in &characters {
            let (mut host, joints) = (new(without_collisions()), character.rig().bodies().len() as u32 - 1);
            let rig = host.add_rig(character.rig(), 2 * joints + 1).unwrap();
            let apart = |k: u32| Vec3::Y * 20.0 * character.rig().height() * k as f32;
            let ids: Vec<RagdollId> = (0..=joints).map(|k| host.spawn(rig, limp(apart(k))).unwrap()).collect();
            for (limb, &id) in ids.iter().enumerate().skip(1) {
                let piece = host.ragdoll(id).unwrap().sever(limb).unwrap();
                host.ragdoll(piece).unwrap().set_velocity([100.0, 0.0, 0.0], [0.0, 1.0, 0.0]).unwrap();
            }
            host.run(30);
            let (slots, skins) = (host.slots(rig), skinned_by_the_snippet(character, &host.outputs(rig)));
            let triangles = character.mesh().indices().as_chunks::<3>().0;
            let corners = |slot: usize, triangle: &[u32; 3]| triangle.map(|vertex| skins[slot][vertex as usize]);
            let is_drawn =
                |slot: usize, triangle: &[u32; 3]| corners(slot, triangle).iter().all(|corner| corner.is_finite());
            let (mut stretch, mut lost) = (0.0f32, 0.0f32);
            for slot in 1..skins.len() {
                let Instance { bounds_min, bounds_max, state, .. } = slots[slot].instance;
                let (low, high) = (Vec3::from(bounds_min) - 1e-3, Vec3::from(bounds_max) + 1e-3);
                assert!(state & Instance::CUT != 0 && (high - low).length() < 10.0 * character.rig().height());
                assert!(skins[slot].iter().all(|&point| point.is_nan() || point.clamp(low, high) == point));
                for triangle in triangles.iter().filter(|triangle| is_drawn(slot, triangle)) {
                    let at_rest = longest_side(corners(0, triangle)).max(1e-3 * character.rig().height());
                    stretch = stretch.max(longest_side(corners(slot, triangle)) / at_rest);
                }
            }
            for slot in 1..=joints as usize {
                let is_lost =
                    |triangle: &&[u32; 3]| !is_drawn(slot, triangle) && !is_drawn(slot + joints as usize, triangle);
                lost = lost.max(triangles.iter().filter(is_lost).count() as f32 / triangles.len() as f32);
            }
            println!("{stretch} times as long at most, and {lost} of the triangles are in neither part");
            assert!(stretch < 2.0 && lost < 0.05);
        }
    });
}

#[test]
fn the_built_in_pass_draws_each_part_where_it_is_and_nothing_between() {
    let character = mannequin();
    with_each(|new| {
        let (device, queue) = (&shared().device, &shared().queue);
        let mut host = new(without_collisions());
        let rig = host.add_rig(character.rig(), 2).unwrap();
        let id = host.spawn(rig, limp([0.0; 3])).unwrap();
        let leg = host.ragdoll(id).unwrap().set_tint([255, 0, 0, 255]).sever("thigh_l").unwrap();
        host.ragdoll(leg).unwrap().set_velocity([200.0, 0.0, 0.0], [0.0; 3]).unwrap();
        host.run(60);
        let model = Model::new(device, queue, &character).unwrap();
        let mut stage = Stage::new(device, queue, wgpu::TextureFormat::Rgba8UnormSrgb).unwrap();
        let mut red_pixels = |host: &mut Host, x: f64, distance: f64| {
            let (target, outputs) = (DVec3::new(x, 0.9, 0.0), host.outputs(rig));
            let shot = [(&model, &outputs)];
            let rgba = stage
                .capture(&Shot::new(Viewpoint::new(target + DVec3::Z * distance, target), &shot), [128; 2])
                .unwrap();
            rgba.as_chunks::<4>().0.iter().filter(|[r, g, b, _]| r.saturating_sub(*g.max(b)) > 20).count()
        };
        // The mesh, and then the quads that stand for it from afar.
        let cut = [4.0, 20.0].map(|distance| [0.0, 100.0, 198.0].map(|x| red_pixels(&mut host, x, distance)));
        host.ragdoll(id).unwrap().reset();
        host.run(1);
        for ([rest, between, piece], distance) in cut.into_iter().zip([4.0, 20.0]) {
            let whole = red_pixels(&mut host, 0.0, distance);
            assert!(
                between == 0 && 0 < piece && piece < rest && rest < whole,
                "{rest}, {between} and {piece} of {whole}"
            );
            assert_eq!(red_pixels(&mut host, 198.0, distance), 0);
        }
    });
}

#[test]
fn a_shader_and_the_host_find_a_socket_at_its_bone() {
    let files = [QUATERNIUS, "KayKit_Knight.glb", "RobotExpressive.glb"];
    let characters: Vec<Character> = files.into_iter().filter_map(corpus_character).chain([mannequin()]).collect();
    with_each(|new| {
        for character in &characters {
            let (mut host, skeleton) = (new(Settings::default()), character.rig().skeleton());
            let rig = host.add_rig(character.rig(), 1).unwrap();
            let (place, turn) = (Vec3::new(40.0, 0.0, 7.0), sinew::glam::Quat::from_rotation_y(1.0));
            let id = host.spawn(rig, Spawn::at(place).rotated(turn).scale(2.0).state(State::Animated)).unwrap();
            let bones = host.read_bones(&[id], Bones::default()).unwrap();
            host.run(1);
            let named: Vec<usize> =
                (0..skeleton.len()).filter(|&bone| skeleton.find(skeleton.name(bone)) == Some(bone)).collect();
            let sockets: Vec<_> =
                named.iter().map(|&bone| character.rig().socket(skeleton.name(bone)).unwrap()).collect();
            let parts = ["SinewSocket", "sinew_socket(id.y, counts.x, counts.y, input)", "vec3f(0.1, 0.0, 0.0)"];
            let (points, slot) = (on_the_device(&host.outputs(rig), parts, &sockets), host.slot(id));
            let (bones, rest) = (bones.take().unwrap(), skeleton.model_pose(skeleton.rest()));
            for ((&bone, socket), &point) in named.iter().zip(&sockets).zip(&points[0]) {
                let (position, rotation) = bones.iter().next().unwrap().socket(socket).unwrap();
                let wanted = place + turn * Vec3::from(rest[bone].translation) * 2.0;
                assert!(position.distance(wanted.into()) < 2e-3, "{}: {position}", skeleton.name(bone));
                assert!(slot.in_world(point).distance(position + (rotation * Vec3::X * 0.2).as_dvec3()) < 2e-3);
            }
        }
    });
}
