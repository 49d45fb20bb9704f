// What lives for one step, interleaved across the lanes that are being solved. A lane's scratch is its `work` records,
// then `limb` records for each body. Everything is in world axes.
//
// In the solver only a body itself uses its `limb` records, unless they are `shared`. See docs/shaders.md.

// Six numbers: a velocity, or an impulse or momentum, taken at a body's anchor.
struct Spatial {
    angular: vec3f,
    linear: vec3f,
}

// A symmetric 3x3 matrix.
struct Symmetric {
    diagonal: vec3f,
    // xy, xz, yz
    products: vec3f,
}

// A box around some bodies, and their motion.
struct Extent {
    low: vec3f,
    high: vec3f,
    // Sums weighted by mass.
    center: vec3f,
    velocity: vec3f,
    // The range of the velocities of all points.
    slowest: vec3f,
    fastest: vec3f,
}

//: scratch work
struct Setup {
    flags: u32,
    // Scales every strength; 0 if no joint is driven.
    tone: f32,
    jolt: f32,
    // Relative to the origin.
    floor: f32,
}

//: scratch work
struct Surroundings {
    // A list of those that are near, as `colliders_in` makes it.
    colliders: vec4u,
    origin: vec3f,
    slot: u32,
    // How much faster than it does now a body may move before the step ends.
    unrest: f32,
    neighbour_count: u32,
    layers: u32,
    // The address of the pairs of its own limbs that pass through each other for now: 0 for none, and
    // NOTHING for all.
    crossings: u32,
}

// What a subtree's contacts are with: any moving body, or one of another ragdoll.
const HAS_PARTNERS: u32 = 1u;
const MEETS_OTHERS: u32 = 2u;
// The body is deep inside a ragdoll that it did not get into by moving.
const TANGLED: u32 = 4u;
// The body has an end of a hold.
const HELD: u32 = 8u;

// What the partners have yet to be told of, and whether they have been told of impulses that are yet to be agreed on.
const NEWS_PROJECTED: u32 = 1u;
const NEWS_SWEPT: u32 = 2u;
const NEWS_POSTED: u32 = 4u;
// A drive exceeded its cap, so the tree is projected again with that drive weakened.
const NEWS_OVER_CAP: u32 = 8u;
// The step has left a limb too deep in the scenery.
const NEWS_SUNK: u32 = 16u;
// The bodies have been tallied where they now are, and how often the guard has turned them.
const NEWS_TALLIED: u32 = 32u;
const NEWS_GUARDED_ONCE: u32 = 64u;
const NEWS_GUARDED_TWICE: u32 = 128u;

//: scratch work
struct Progress {
    partners: u32,
    // How many it has taken in this step.
    sweeps: u32,
    // Twice the energy of all the changes that the last sweep made.
    change: f32,
    news: u32,
}

const ORDER_BALANCE: u32 = 1u;
const ORDER_LEGS: u32 = 2u;
const ORDER_ASSIST: u32 = 4u;
// Balance has the legs of a partly carried ragdoll lean, so their aims are a mix of its own and the clip's.
const ORDER_LEAN: u32 = 8u;

// Which of the kernels after `steady` have work to do.
//: scratch work
struct Orders {
    kernels: u32,
}

// The largest turn that the guard has given any joint so far in this step.
//: scratch = Orders
struct LimitGuard {
    turn: f32,
}

//: scratch work
struct Carrying {
    // How much of the animation's motion and of the weight is given from outside. Before `track`: how much may be.
    share: f32,
    // From 0 when undisturbed to 1 after a blow.
    looseness: f32,
    // The impulse that each standing contact bears in a substep.
    preload: f32,
    // The impulses of obstacles and of a spring so far in this step.
    pushed: f32,
}

// What restores the momenta that rebuilding the tree disturbed. Readers apply it, which spares a pass.
//: scratch work
struct Correction {
    shift: vec3f,
    // The share of the substep's impulses that the next one starts from.
    warm_start: f32,
    spin: vec3f,
    center: vec3f,
}

// The acceleration that the assist gives the ragdoll as a whole. A pinned root's velocity takes its place.
//: scratch work
struct Outside {
    value: Spatial,
}

//: scratch work
struct Slide {
    velocity: vec3f,
    is_swamped: u32,
}

// The ragdoll's ends of holds, which are in the atomics buffer.
//: scratch work
struct Holding {
    first: u32,
    count: u32,
}

//: scratch limb shared
struct Placement {
    rotation: vec4f,
    anchor: vec3f,
}

// Angular velocity, and the velocity of the centre of mass, before joints and contacts act.
//: scratch limb
struct FreeMotion {
    value: Spatial,
}

//: scratch limb shared
struct Velocity {
    value: Spatial,
}

// The centre of mass and the swept hull, for the search for contacts.
//: scratch = Velocity
struct Published {
    center: vec3f,
    radius: f32,
    half_axis: vec3f,
}

// The body's own momentum while the tree is projected, and then the impulses that its contacts have just gained.
//: scratch limb shared
struct Pending {
    value: Spatial,
}

// What a subtree hands to its parent in a pass up the tree.
//: scratch = Pending
struct Handover {
    // The momentum or impulse that the parent feels, at the parent's anchor.
    value: Spatial,
    // Twice the energy of the changes that a sweep has made.
    energy: f32,
    // `Progress.partners` in a projection, and NEWS_OVER_CAP in a sweep.
    marks: u32,
}

// How the last substep moved the body.
//: scratch = Pending between_substeps
struct Moved {
    turn: vec4f,
    travel: vec3f,
    // By how much the guard turned its joint.
    guard_turn: f32,
}

// A subtree of a mesh that is near the ragdoll. Each body has room for one.
//: scratch = Pending
struct Patch {
    center: vec3f,
    node: u32,
    half: vec3f,
}

// The body's response to an impulse, as a symmetric 6x6 matrix [[angular, mixed], [mixed^T, linear]].
//: scratch limb shared
struct InverseInertia {
    angular: Symmetric,
    mixed: mat3x3f,
    linear: Symmetric,
}

// The body's inertia about its anchor, in the same form. On the way up it becomes what the parent feels of the subtree.
//: scratch = InverseInertia
struct ArticulatedInertia {
    angular: Symmetric,
    mixed: mat3x3f,
    linear: Symmetric,
}

// Each of the body's capsules, for the search for contacts. A fourth runs on into the rows of `Link`.
//: scratch = InverseInertia 4
struct Outline {
    a: vec3f,
    b: vec3f,
}

// Where the animation puts the body in the world.
//: scratch = InverseInertia
struct Goal {
    rotation: vec4f,
    anchor: vec3f,
    velocity: Spatial,
}

// A body's terms of the sums over the ragdoll before `advance` moves it. They are weighted by mass, and taken about the
// root's anchor.
//: scratch = InverseInertia
struct MotionTally {
    position: vec3f,
    squared_spin: f32,
    angular_momentum: vec3f,
    velocity_change: f32,
    momentum: vec3f,
    // The normal impulses of all but the ground and its own limbs.
    pushed: f32,
    // PRESSED_ bits.
    pressed: u32,
}

// The caps slow all motion about `steady` alike, and make `capped` of that.
//: scratch = InverseInertia root
struct SpeedCaps {
    steady: vec3f,
    slowing: f32,
    capped: vec3f,
}

// A body's terms after it has moved.
//: scratch = InverseInertia
struct MovedTally {
    position: vec3f,
    angular_momentum: vec3f,
    inertia: Symmetric,
    // What its drive delivered beyond the cap.
    excess: vec3f,
    guard_turn: f32,
}

// A body's terms at the end of the step.
//: scratch = InverseInertia
struct SettledTally {
    extent: Extent,
    // BEARING_ bits, and above those the number of its contacts that press.
    bearing: u32,
    blow_point: vec3f,
    blow_impulse: f32,
    blow_speed: f32,
}

// A point that the guard is to move out of the scenery.
//: scratch = InverseInertia
struct SunkPoint {
    point: vec3f,
    depth: f32,
    normal: vec3f,
}

// The body's velocity if every joint kept its speed through the last substep.
//: scratch = InverseInertia
struct KeptVelocity {
    value: Spatial,
}

// The joint's angular velocity is by_spin * w + by_velocity * u + mobility * (impulse on the subtree), where w and u
// are the parent's velocities at the joint.
//: scratch limb joints
struct Link {
    offset: vec3f,
    by_spin: mat3x3f,
    by_velocity: mat3x3f,
    mobility: Symmetric,
}

// Each limit lets the joint turn about its axis no faster than reaches the limit at the end of the substep.
//: scratch limb joints
struct LimitRows {
    swing_axis: vec3f,
    swing_speed: f32,
    twist_axis: vec3f,
    twist_speeds: vec2f,
    // How far the guard lets each go in this substep. A hinge's swing is how far it may be off its axis.
    guards: vec2f,
    // The largest impulse of the joint's friction.
    friction: f32,
}

// `Tumble.precession` between substeps. It is kept with the root, which has no limits.
//: scratch = LimitRows root
struct Precession {
    turn: vec3f,
}

// A stack of the neighbours' bodies that are near this one, in half a word each: (neighbour + 1) << 6 | body.
//: scratch = LimitRows
struct Nearby {
    top: vec4u,
    middle: vec4u,
    bottom: vec4u,
}

// What `advance` must restore once the bodies have moved. It is kept with the root, which has no joint.
//: scratch = Link root
struct Conserved {
    // From the root's anchor as the substep began.
    center: vec3f,
    warm_start: f32,
    angular_momentum: vec3f,
    pushed: f32,
    capped: vec3f,
    pressed: u32,
}

// The joint's rotation while the guard turns the limbs above it.
//: scratch = Link joints
struct HeldJoint {
    rotation: vec4f,
}

// What balance asks of a leg, kept with its thigh: where the pelvis and the ankle are to be as the step starts and
// ends.
//: scratch = Link joints
struct LegPath {
    pelvis: Placement,
    next_pelvis: Placement,
    ankle: Placement,
    next_ankle: Placement,
}

//: scratch = LimitRows joints
struct LegLoad {
    // The force that the ground is to give, and where.
    force: vec3f,
    point: vec3f,
    // The acceleration that the leg's own mass is held against.
    support: vec3f,
    ankle_stiffness: f32,
    // The share of its part of the force that the ankle gives. A foot that bears no weight would only tip.
    ankle_share: f32,
}

// The response of the joint's angular velocity to a pair of opposite impulses across it.
//: scratch limb joints
struct JointInverseInertia {
    value: Symmetric,
}

// By how much the aim's spin differs from that of the last step.
//: scratch = JointInverseInertia
struct AimChange {
    spin: vec3f,
}

// What the ragdoll as a whole lacks of its goal's level place and velocity. It is kept with the root.
//: scratch = JointInverseInertia root
struct WholeLag {
    offset: vec3f,
    velocity: vec3f,
}

//: scratch limb joints
struct JointImpulse {
    // mobility * (impulse on the subtree) so far. Between substeps: the joint's angular velocity.
    turn: vec3f,
    swing: f32,
    friction: vec3f,
    twist: f32,
}

// What is under the left foot and the right. It is kept with the root, which has no joint.
//: scratch = JointImpulse root
struct Ground {
    // NO_FLOOR where there is none within reach.
    heights: vec2f,
    normal: vec3f,
    // Of its surface. After `track`: what the ground's contacts add to the velocities of the goals.
    velocity: vec3f,
}

// The drive delivers impulse - damping * (the joint's angular velocity).
//: scratch limb
struct Drive {
    impulse: vec3f,
    damping: f32,
    cap: f32,
    // What to scale the drive by if the tree is projected again.
    relief: f32,
    // These two last through the step of a carried ragdoll: the body's own `Carrying.share`, and `room_for` its aim.
    carried: f32,
    room: u32,
}

// The box that the patches cover, in the mesh's frame. It is kept with the root, which has no drive.
//: scratch = Drive root
struct MeshQueryCache {
    center: vec3f,
    // 0 if there are no patches, or too many.
    mesh: u32,
    half: vec3f,
    count: u32,
}

// The aim at the end of the step, as balance may have changed it.
//: scratch limb joints
struct DriveTarget {
    rotation: vec4f,
    spin: vec3f,
    strength: f32,
    // Added to the PD terms, within the cap.
    torque: vec3f,
    stiffness: f32,
}

// Where the centre of mass should be. It is kept with the root, which has no drive.
//: scratch = DriveTarget root
struct Course {
    center: vec3f,
    velocity: vec3f,
    // Scales the assist.
    help: f32,
}

// The plane that the clip takes for the ground, while the ragdoll is carried.
//: scratch = DriveTarget root
struct GroundPlane {
    normal: vec3f,
    height: f32,
}

// Where the animation has the centre of mass at the end of the step, also kept with the root.
//: scratch = JointInverseInertia root
struct WholeGoal {
    center: vec3f,
    velocity: vec3f,
}

// A lane's contact scratch is, for each body, its `contacts` records and then the `contact` ones of each slot.
//: contacts contacts
struct ContactSummary {
    count: u32,
    // HAS_PARTNERS, MEETS_OTHERS, TANGLED and HELD.
    marks: u32,
    // The contacts' normal impulses over the step.
    impulse: f32,
    // The fastest closing speed of any contact.
    speed: f32,
}

//: contacts contacts
struct FastestContact {
    lever: vec3f,
    // The deepest that it was inside the scenery when the step began.
    depth: f32,
}

//: contacts contact
struct ContactPlace {
    // From the body's anchor.
    lever: vec3f,
    gap: f32,
}

//: contacts contact
struct ContactFace {
    // Toward this body.
    normal: vec3f,
    // Friction and restitution, in half a word each.
    material: u32,
}

//: contacts contact
struct ContactImpulse {
    impulse: vec3f,
    // The key at first. Then a key with STATIC_KEY, the address of the other side's `CachedContact`, or 0 for neither.
    link: u32,
}

//: contacts contact
struct ContactSurface {
    // Of the other surface.
    velocity: vec3f,
    // The least speed at which the two may part. While contacts are gathered: its rank, lowest first.
    bias: f32,
}

// Once a substep has begun, a contact with a partner gets the other's velocity by post. Its row then keeps this body's
// inverse mass along the normal and across it.
//: contacts = ContactSurface
struct ContactResponse {
    along: f32,
    across: f32,
    spare: f32,
    bias: f32,
}
