// One model drawn for one rig's outputs. The twin of src/render/crowd.rs.

// A ragdoll in view joins one list: a level of its mesh, or after those a proxy.
const LEVELS: u32 = 7u;
const PROXIES: u32 = 2u;

struct Crowd {
    joint_count: u32,
    body_count: u32,
    capacity: u32,
    slots_in_use: u32,
    material_count: u32,
    // How far each level may stray from the full mesh: this many metres at level 1, and `error_ratio` times more
    // at each level after it.
    first_error: f32,
    error_ratio: f32,
    // How far lines are brought toward the eye, in metres, to show through their own ragdoll.
    line_lift: f32,
    // The model's largest extent at rest, in metres.
    size: f32,
    // The width of a pixel, in metres, from which a quad for each limb serves, and from which one for the whole does.
    limbs_pixel: f32,
    whole_pixel: f32,
}

@group(1) @binding(4) var<uniform> crowd: Crowd;

// The whole metres are subtracted as integers. A compiler may reorder floats, and would round `relative` away.
fn local_position(slot: u32, relative: vec3f) -> vec3f {
    return vec3f(vec3i(sinew_origin(slot)) - vec3i(frame.origin)) + relative;
}
