// One model drawn for one rig's outputs. The twin of src/render/crowd.rs.

const LEVELS: u32 = 7u;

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
}

@group(1) @binding(4) var<uniform> crowd: Crowd;
