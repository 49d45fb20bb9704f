// What the host writes and the stages only read. A rig is its `rig` records, then `rig_body` records for each body,
// then a `RigJoint` for each entry of the palette. Vectors of a body are in its rest frame, from its centre of mass.

//: table rig
struct RigInfo {
    mass: f32,
    // Its size over that of a 1.8 m human, which scales every tolerance.
    scale: f32,
    linear_damping: f32,
    angular_damping: f32,
    // Of the centre of mass above the lowest point, at rest.
    rest_height: f32,
    // The body whose impacts knock it out, or NOTHING.
    head: u32,
    face_up_clip: u32,
    face_down_clip: u32,
    // Of the root body in model space, at rest.
    root_height: f32,
    // Of all its capsules.
    volume: f32,
}

// Negative where there is none.
//: table rig
struct BipedBodies {
    chest: i32,
    head: i32,
}

//: table rig 2
struct RigLeg {
    thigh: i32,
    shin: i32,
    foot: i32,
    // The squared length from hip to ankle is mean + spread * cos(flexion).
    mean: f32,
    // The knee's rotation where the leg is straight.
    straight: vec4f,
    knee_axis: vec3f,
    spread: f32,
    // The middle of the sole, from the ankle, and half its width and length.
    sole: vec3f,
    half_sole: vec2f,
    // Where the ankle is at rest, in model space.
    ankle: vec3f,
}

//: table rig 2
struct RigArm {
    upper: i32,
    forearm: i32,
    // The elbow's rotation when it takes a fall.
    braced: vec4f,
    // And when it shields the head.
    folded: vec4f,
}

//# enum SolverJoint JOINT_KIND_
const JOINT_KIND_FREE: i32 = 0;
const JOINT_KIND_CONE: i32 = 1;
const JOINT_KIND_HINGE: i32 = 2;

// Bodies are in depth-first order.
//: table rig_body
struct Tree {
    parent: i32,
    // 0 if it has none, since the root is no one's child.
    first_child: i32,
    joint: i32,
    capsule_count: i32,
}

//: table rig_body
struct Fork {
    // The parent's next child, or 0.
    next_sibling: i32,
    depth: i32,
    // Siblings are swept at once, so each takes its parent to yield this many times as much as it does.
    splitting: f32,
}

// These are not about this body: they name the bodies that have its index as their turn.
//: table rig_body
struct Turn {
    // By depth.
    in_level_order: i32,
    // No result depends on this order.
    in_any_order: i32,
}

//: table rig_body
struct Mass {
    diagonal: vec3f,
    mass: f32,
    // xy, xz, yz
    products: vec3f,
    // Of a sphere about the centre of mass that holds the capsules.
    radius: f32,
}

// One capsule about the centre of mass that holds all the body's own.
//: table rig_body
struct Hull {
    half_axis: vec3f,
    radius: f32,
}

// The joint above the body. The root's is its centre of mass.
//: table rig_body
struct Anchor {
    own: vec3f,
    in_parent: vec3f,
    from_parent_anchor: vec3f,
}

// Twist is about X and symmetric in these frames. Every angle is kept as the tangent of its quarter.
//: table rig_body
struct Limits {
    parent_frame: vec4f,
    child_frame: vec4f,
    swing: vec2f,
    twist: f32,
    // The furthest that the guard lets twist go, and the same for swing as a multiple of the limit.
    twist_guard: f32,
    swing_guard: f32,
}

//: table rig_body
struct Gains {
    kp: f32,
    kd: f32,
    max_torque: f32,
    friction: f32,
}

//: table rig_body
struct Surface {
    // 0 for a box, whose shapes are four of its edges.
    capsule_count: u32,
    // Negative takes the world's.
    friction: f32,
    restitution: f32,
    contact_slots: u32,
}

// A bit for each body of the same ragdoll that this one may touch.
//: table rig_body
struct CollisionMask {
    low: u32,
    high: u32,
}

//: table rig_body 4
struct Shape {
    a: vec3f,
    radius: f32,
    b: vec3f,
}

// How the body follows its bone, for poses that the host writes.
//: table rig_body
struct BodyBone {
    inverse_rest: vec4f,
    anchor: vec3f,
    bone: i32,
}

//: table
struct RigJoint {
    body: i32,
    bone: i32,
    // The inverse bind matrix, row by row.
    bind_x: vec4f,
    bind_y: vec4f,
    bind_z: vec4f,
    // A sphere in bind space around the vertices that it moves; negative if there are none.
    center: vec3f,
    radius: f32,
}

// A clip is baked to keys that all its tracks share. A frame is a `BodyKey` for each body, then a `JointKey` for each
// entry of the palette. Clip 0 is the rest pose.
//: table
struct ClipInfo {
    // A `KeyTime` for each key, and then one for each mark.
    times: u32,
    key_count: u32,
    frames: u32,
    duration: f32,
    // How far the root gets in one loop.
    travel: vec3f,
    loops: u32,
    // Where the root body starts, and which way the trunk lies from there.
    start: vec2f,
    heading: vec2f,
    // Rows of `Crossing`, one for each body; 0 if there are none.
    crossings: u32,
    mark_count: u32,
}

// A bit for each body that the clip puts inside this one. Muscles that follow the clip would fight those contacts.
//: table
struct Crossing {
    low: u32,
    high: u32,
}

//: table
struct KeyTime {
    time: f32,
    // These are not about this key. The clip is cut into equal spans, one for each key but the last, and the times of
    // the span with this index lie between these two keys.
    low: u32,
    high: u32,
}

//: table
struct BodyKey {
    rotation: vec4f,
    offset: vec3f,
}

// A bone in the frame of the body that carries it.
//: table
struct JointKey {
    rotation: vec4f,
    translation: vec3f,
    spare: f32,
    scale: vec3f,
}

// A bone in model space, as the host writes it.
//: poses
struct BonePose {
    rotation: vec4f,
    translation: vec3f,
    spare: f32,
    scale: vec3f,
}

// How characters respond to blows and to distance.
//: table
struct Reactions {
    wake_impulse: f32,
    wake_speed: f32,
    hit_share: f32,
    hit_strength: f32,
    hit_seconds: f32,
    knockout_speed: f32,
    knockout_seconds: f32,
    impact_speed: f32,
    cheap_distance: f32,
    animated_distance: f32,
}

// Where the slots in use of one pool were in the state, and where they are now.
//: table
struct PoolMove {
    old_row: u32,
    rows: u32,
    new_row: u32,
}

// The rigs of about one size, which share a grid.
//: table
struct SizeClass {
    reach: f32,
}

// A point in the world is split into whole metres and the rest, so that f32 holds it anywhere.
//: table
struct Viewpoint {
    whole: vec3f,
    part: vec3f,
}

//: table
struct Blast {
    whole: vec3f,
    radius: f32,
    part: vec3f,
    impulse: f32,
}

//: table collider
struct ColliderBounds {
    whole: vec3f,
    // 0 in a free place of the array.
    layers: u32,
    // Around everywhere that it is during the step.
    center: vec3f,
    generation: u32,
    half: vec3f,
}

// A box, sphere or capsule is a box with rounded edges.
//# enum ColliderKind COLLIDER_KIND_
const COLLIDER_KIND_ROUNDED_BOX: u32 = 0u;
const COLLIDER_KIND_MESH: u32 = 1u;

// A mesh is a pane with two sides, or is solid behind its triangles, whose front is counter-clockwise.
//# enum Sides SIDES_
const SIDES_BOTH: u32 = 0u;
const SIDES_FRONT: u32 = 1u;

//: table collider
struct ColliderShape {
    rotation: vec4f,
    position: vec3f,
    radius: f32,
    half_extents: vec3f,
    // The address of a mesh's first `MeshNode`, or 0.
    mesh: u32,
    velocity: vec3f,
    friction: f32,
    spin: vec3f,
    restitution: f32,
    kind: u32,
    // A SIDES_ constant, for a mesh.
    sides: u32,
}

// A box in which a collider moved, came or went.
//: table
struct WakeVolume {
    whole: vec3f,
    // The address of a moving collider, or 0.
    collider: u32,
    center: vec3f,
    half: vec3f,
}

// A node of a tree of boxes in the world, in depth-first order.
//: table
struct BoxNode {
    center: vec3f,
    // Rows from here to the node after this subtree; 0 at the end.
    skip: u32,
    half: vec3f,
    // What a leaf stands for, or NOTHING.
    item: u32,
}

// Nodes are in depth-first order, each leaf followed by its triangles.
//: table
struct MeshNode {
    center: vec3f,
    // Rows from the mesh's start to the node after this subtree; 0 at the end.
    skip: u32,
    half: vec3f,
    triangle_count: u32,
}

//: table
struct Triangle {
    a: vec3f,
    // The tangent of half the angle through which the surface falls away at each edge; negative where it folds up.
    bend_ab: f32,
    b: vec3f,
    bend_bc: f32,
    c: vec3f,
    bend_ca: f32,
}

// A ray, or the path of a sphere.
//: table
struct RayQuery {
    whole: vec3f,
    length: f32,
    part: vec3f,
    layers: u32,
    direction: vec3f,
    // An address that the query passes through.
    ignored: u32,
    radius: f32,
}

//: table
struct SphereQuery {
    whole: vec3f,
    radius: f32,
    part: vec3f,
    layers: u32,
}

// The spheres in a leaf of their tree, and in the chunk that one invocation tests, and the room for a chunk's tree.
const OVERLAP_LEAF: u32 = 4u;
const OVERLAP_CHUNK: u32 = 256u;
const OVERLAP_CHUNK_ROWS: u32 = 256u;
