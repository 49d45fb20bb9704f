// Accessors for steering one rig's ragdolls from a host's compute shader. The twin of `OrderRecord` and `SensedRecord`
// in shaders/layout/.
//
// The shader that includes this declares the two buffers, at any group and bindings:
//
//   var<storage, read> sinew_characters: array<SinewCharacter>;
//   var<storage, read_write> sinew_orders: array<SinewOrder>;
//
// It may be joined with the accessors for drawing.

// A ragdoll as the last step left it. Positions are relative to its origin.
struct SinewCharacter {
    root_rotation: vec4f,
    // Whole metres.
    origin: vec3f,
    // The low byte is the state, as in `SinewInstance`. Read the rest through the functions below.
    state: u32,
    root: vec3f,
    // Changes when the slot gets a new owner.
    generation: u32,
    // The centre of mass.
    center: vec3f,
    // Seconds into the clip that has the most weight.
    clip_time: f32,
    velocity: vec3f,
    // How much of its newest overlay shows.
    overlay_weight: f32,
}

// Write these through the functions below. Each `advance` carries them out and clears them.
struct SinewOrder {
    rotation: vec4f,
    origin: vec3f,
    given: u32,
    motion: vec3f,
    generation: u32,
    weights: vec4f,
    speed: f32,
    overlay_weight: f32,
}

fn sinew_slot_count() -> u32 {
    return arrayLength(&sinew_characters);
}

// Whether the slot holds a ragdoll that has not been killed. It is false beyond the last slot.
fn sinew_is_alive(slot: u32) -> bool {
    if slot >= sinew_slot_count() { return false; }
    let state = sinew_characters[slot].state;
    return state != 0u && (state & 0x200u) == 0u;
}

// Whether it has fallen, is knocked out or is getting up.
fn sinew_is_down(slot: u32) -> bool {
    return (sinew_characters[slot].state & 0x400u) != 0u;
}

// Whether it is stepping to keep its balance, while its clips and its root wait.
fn sinew_staggers(slot: u32) -> bool {
    return (sinew_characters[slot].state & 0x800u) != 0u;
}

// In the world. Far from the world's origin, work with `origin` and `root` apart.
fn sinew_root_position(slot: u32) -> vec3f {
    return sinew_characters[slot].origin + sinew_characters[slot].root;
}

// The way that its root faces.
fn sinew_root_forward(slot: u32) -> vec3f {
    let q = sinew_characters[slot].root_rotation;
    return vec3f(2.0 * (q.x * q.z + q.w * q.y), 2.0 * (q.y * q.z - q.w * q.x), 1.0 - 2.0 * (q.x * q.x + q.y * q.y));
}

// The upright rotation that faces along a direction, which must have a level part.
fn sinew_facing(direction: vec3f) -> vec4f {
    let half = 0.5 * atan2(direction.x, direction.z);
    return vec4f(0.0, sin(half), 0.0, cos(half));
}

// An order is for the ragdoll that the shader saw, and not for one that has taken its slot since.
fn sinew_give(slot: u32, given: u32, withdrawn: u32) {
    sinew_orders[slot].given = (sinew_orders[slot].given & ~withdrawn) | given;
    sinew_orders[slot].generation = sinew_characters[slot].generation;
}

// As `Order::move_root`, to `origin + position`. The origin may be zero, or any whole metres.
fn sinew_move_root(slot: u32, origin: vec3f, position: vec3f, rotation: vec4f) {
    sinew_orders[slot].rotation = rotation;
    sinew_orders[slot].origin = floor(origin);
    sinew_orders[slot].motion = position + fract(origin);
    sinew_give(slot, 1u, 2u);
}

// As `Order::drive_root`.
fn sinew_drive_root(slot: u32, velocity: vec3f, rotation: vec4f) {
    sinew_orders[slot].rotation = rotation;
    sinew_orders[slot].origin = vec3f();
    sinew_orders[slot].motion = velocity;
    sinew_give(slot, 2u, 1u);
}

// As `Order::weights`.
fn sinew_set_weights(slot: u32, weights: vec4f) {
    sinew_orders[slot].weights = weights;
    sinew_give(slot, 4u, 0u);
}

// As `Order::speed`.
fn sinew_set_speed(slot: u32, speed: f32) {
    sinew_orders[slot].speed = speed;
    sinew_give(slot, 8u, 0u);
}

// As `Order::overlay_weight`.
fn sinew_set_overlay_weight(slot: u32, weight: f32) {
    sinew_orders[slot].overlay_weight = weight;
    sinew_give(slot, 16u, 0u);
}
