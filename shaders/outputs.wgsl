// Accessors for one rig's simulation outputs. The twin of src/outputs.rs.
//
// The shader that includes this declares the four buffers, at any group and bindings:
//
//   var<storage, read> sinew_palette: array<vec4f>;
//   var<storage, read> sinew_previous_palette: array<vec4f>;
//   var<storage, read> sinew_instances: array<SinewInstance>;
//   var<storage, read> sinew_bodies: array<vec4f>;
//
// Positions are relative to the instance's origin. Subtract the camera's position from the origin first and add
// the result to them, and precision holds far from the world's origin. DXC and Metal may reorder that sum, so
// subtract whole metres as `vec3i`.

const SINEW_EMPTY: u32 = 0u;
const SINEW_ANIMATED: u32 = 1u;
const SINEW_BLENDING_IN: u32 = 2u;
const SINEW_ACTIVE: u32 = 3u;
const SINEW_LIMP: u32 = 4u;
const SINEW_BLENDING_OUT: u32 = 5u;
const SINEW_STATE_MASK: u32 = 0xffu;
const SINEW_ASLEEP: u32 = 0x100u;
// It has lost a limb, or is one.
const SINEW_CUT: u32 = 0x400u;

// The first number of the matrix of a joint on the far side of a cut. That matrix takes every point to the cut.
const SINEW_SEVERED_JOINT: f32 = 1e-30;
// A vertex with more of its weight than this on such joints is left out. Both sides keep some, so they overlap.
const SINEW_MOST_SEVERED_WEIGHT: f32 = 0.8;

struct SinewInstance {
    origin: vec3f,
    state: u32,
    bounds_min: vec3f,
    tint: u32,
    bounds_max: vec3f,
    generation: u32,
}

struct SinewBody {
    center: vec3f,
    // From the rest pose, xyzw.
    rotation: vec4f,
}

// The counts follow from the sizes of buffers that are bound whole. A constant or a uniform saves the division.
fn sinew_joint_count() -> u32 {
    return arrayLength(&sinew_palette) / (3u * arrayLength(&sinew_instances));
}

fn sinew_body_count() -> u32 {
    return arrayLength(&sinew_bodies) / (2u * arrayLength(&sinew_instances));
}

fn sinew_origin(slot: u32) -> vec3f {
    return sinew_instances[slot].origin;
}

// SINEW_EMPTY to SINEW_BLENDING_OUT. The other outputs of an empty slot mean nothing.
fn sinew_state(slot: u32) -> u32 {
    return sinew_instances[slot].state & SINEW_STATE_MASK;
}

fn sinew_is_asleep(slot: u32) -> bool {
    return (sinew_instances[slot].state & SINEW_ASLEEP) != 0u;
}

// Linear RGB, and alpha.
fn sinew_tint(slot: u32) -> vec4f {
    let tint = unpack4x8unorm(sinew_instances[slot].tint);
    let curved = pow((tint.rgb + 0.055) / 1.055, vec3f(2.4));
    return vec4f(select(curved, tint.rgb / 12.92, tint.rgb <= vec3f(0.04045)), tint.a);
}

// Each column of the result is a row of the 3x4 matrix, so a vector goes on its left.
fn sinew_joint(slot: u32, joint_count: u32, joint: u32) -> mat3x4f {
    let row = (slot * joint_count + joint) * 3u;
    return mat3x4f(sinew_palette[row], sinew_palette[row + 1u], sinew_palette[row + 2u]);
}

fn sinew_previous_joint(slot: u32, joint_count: u32, joint: u32) -> mat3x4f {
    let row = (slot * joint_count + joint) * 3u;
    return mat3x4f(sinew_previous_palette[row], sinew_previous_palette[row + 1u], sinew_previous_palette[row + 2u]);
}

// A sum of weighted joints, and the weight that was on severed ones.
struct SinewBlend {
    skin: mat3x4f,
    severed: f32,
}

fn sinew_blend(before: SinewBlend, joint: mat3x4f, weight: f32) -> SinewBlend {
    let severed = select(0.0, weight, joint[0].x == SINEW_SEVERED_JOINT);
    return SinewBlend(before.skin + joint * (weight - severed), before.severed + severed);
}

// The joints that are left share a vertex's weight. With too little left, the matrix is NaN, and a GPU draws no
// triangle that has such a corner. So the skin parts at a cut, and the vertex shader need not know.
fn sinew_blended(blend: SinewBlend) -> mat3x4f {
    if blend.severed == 0.0 { return blend.skin; }
    let not_a_number = bitcast<f32>(0x7fc00000u | bitcast<u32>(blend.severed));
    return blend.skin * select(1.0 / (1.0 - blend.severed), not_a_number, blend.severed > SINEW_MOST_SEVERED_WEIGHT);
}

// A vertex's blended matrix. Most vertices have one or two influences, and the rest are not fetched.
fn sinew_skin(slot: u32, joint_count: u32, joints: vec4u, weights: vec4f) -> mat3x4f {
    var blend = sinew_blend(SinewBlend(), sinew_joint(slot, joint_count, joints.x), weights.x);
    if weights.y != 0.0 { blend = sinew_blend(blend, sinew_joint(slot, joint_count, joints.y), weights.y); }
    if weights.z != 0.0 { blend = sinew_blend(blend, sinew_joint(slot, joint_count, joints.z), weights.z); }
    if weights.w != 0.0 { blend = sinew_blend(blend, sinew_joint(slot, joint_count, joints.w), weights.w); }
    return sinew_blended(blend);
}

fn sinew_previous_skin(slot: u32, joint_count: u32, joints: vec4u, weights: vec4f) -> mat3x4f {
    var blend = sinew_blend(SinewBlend(), sinew_previous_joint(slot, joint_count, joints.x), weights.x);
    if weights.y != 0.0 { blend = sinew_blend(blend, sinew_previous_joint(slot, joint_count, joints.y), weights.y); }
    if weights.z != 0.0 { blend = sinew_blend(blend, sinew_previous_joint(slot, joint_count, joints.z), weights.z); }
    if weights.w != 0.0 { blend = sinew_blend(blend, sinew_previous_joint(slot, joint_count, joints.w), weights.w); }
    return sinew_blended(blend);
}

fn sinew_skin_position(skin: mat3x4f, position: vec3f) -> vec3f {
    return vec4f(position, 1.0) * skin;
}

// Exact for bones that are scaled uniformly. A zero normal stays zero.
fn sinew_skin_normal(skin: mat3x4f, normal: vec3f) -> vec3f {
    let turned = vec4f(normal, 0.0) * skin;
    return turned * inverseSqrt(max(dot(turned, turned), 1e-30));
}

fn sinew_body(slot: u32, body_count: u32, body: u32) -> SinewBody {
    let row = (slot * body_count + body) * 2u;
    return SinewBody(sinew_bodies[row].xyz, sinew_bodies[row + 1u]);
}

// How many times its rig's size the ragdoll is. The palette has that in it already.
fn sinew_scale(slot: u32, body_count: u32) -> f32 {
    let scale = abs(sinew_bodies[slot * body_count * 2u].w);
    return select(1.0, scale, scale > 0.0);
}

// Where a point of a body is now, given its offset from the centre of mass in the rest pose, times `sinew_scale`.
fn sinew_body_point(body: SinewBody, offset: vec3f) -> vec3f {
    let axis = body.rotation.xyz;
    return body.center + offset + 2.0 * cross(axis, cross(axis, offset) + body.rotation.w * offset);
}

// Whether the body is on the far side of a cut, and so in another slot.
fn sinew_is_severed(slot: u32, body_count: u32, body: u32) -> bool {
    return sinew_bodies[(slot * body_count + body) * 2u].w < 0.0;
}

// The twin of `Socket`, which says where a bone is on a joint of the palette, or failing that on a body.
struct SinewSocket {
    place: mat3x4f,
    joint: u32,
    body: u32,
}

// From a bone's own frame to the instance's origin. Use it with `sinew_skin_position` and `sinew_skin_normal`.
fn sinew_socket(slot: u32, joint_count: u32, body_count: u32, socket: SinewSocket) -> mat3x4f {
    let place = mat4x4f(socket.place[0], socket.place[1], socket.place[2], vec4f(0.0, 0.0, 0.0, 1.0));
    if socket.joint < joint_count { return place * sinew_joint(slot, joint_count, socket.joint); }
    let body = sinew_body(slot, body_count, socket.body);
    let turned = SinewBody(vec3f(), body.rotation);
    let scale = sinew_scale(slot, body_count);
    let x = sinew_body_point(turned, vec3f(scale, 0.0, 0.0));
    let y = sinew_body_point(turned, vec3f(0.0, scale, 0.0));
    let z = sinew_body_point(turned, vec3f(0.0, 0.0, scale));
    return place * transpose(mat4x3f(x, y, z, body.center));
}
