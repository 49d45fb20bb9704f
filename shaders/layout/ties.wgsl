// Springs, attachments, props and cuts. The host keeps what they are, and lists that in the table. The state says only
// which of them are in force.

// ---- The state that follows a ragdoll's bodies: for a prop its further contacts, then `springs`, then `prop`.

// Eight more of a prop's contacts, laid out as a body's own are.
//: state spare_contacts 8
struct SpareContact {
    impulse: vec3f,
    key: u32,
}

//: state spare_contacts 8
struct SparePartnerVelocity {
    velocity: vec3f,
    inverse_mass: u32,
}

// The last substep's impulse on the hold's owner.
//: state springs 4
struct CachedHold {
    angular: vec3f,
    // The rotation that it found when it took hold, as `pack_rotation` keeps it.
    rotation_xy: u32,
    linear: vec3f,
    rotation_zw: u32,
}

// The `CachedHold` of the attachment.
//: state prop
struct CachedGrip {
    angular: vec3f,
    rotation_xy: u32,
    linear: vec3f,
    rotation_zw: u32,
}

// Where an attached prop is to be, from its holder's origin.
//: state prop
struct Seat {
    rotation: vec4f,
    center: vec3f,
    // The holder has died, or has lost the limb.
    is_given_up: u32,
    origin: vec3f,
    angular: vec3f,
    linear: vec3f,
}

// Where the picture has it, from its own origin.
//: state prop
struct ShownSeat {
    rotation: vec4f,
    center: vec3f,
}

// A count of this many is one m/s. Impulses are counted over the prop's mass, and angular ones also over its radius.
const LEDGER_UNITS: f32 = 65536.0;

// All that ragdolls have given a mirrored prop. The counts wrap, so their differences stay exact for ever.
//: state prop
struct Ledger {
    angular_x: u32,
    angular_y: u32,
    angular_z: u32,
    linear_x: u32,
    linear_y: u32,
    linear_z: u32,
}

// How much of that the host's engine has applied.
//: state prop
struct Receipt {
    angular_x: u32,
    angular_y: u32,
    angular_z: u32,
    linear_x: u32,
    linear_y: u32,
    linear_z: u32,
    // How far the prop may be from the host's body, in radians and in metres.
    leeway: vec2f,
}

// ---- The table

// The rows that one lane goes through: a ragdoll's ends, or its cuts.
//: table
struct TieRun {
    ragdoll: u32,
    first: u32,
    count: u32,
    // The number of its first end among all.
    first_end: u32,
}

// What is at the far end of a hold. A holder is the ragdoll that a prop is attached to.
const HOLD_WORLD: u32 = 0u;
const HOLD_COLLIDER: u32 = 1u;
const HOLD_LIMB: u32 = 2u;
const HOLD_HOLDER: u32 = 3u;

const HOLD_FOR_ONE_STEP: u32 = 1u;
// It keeps the rotation that it finds, in place of `Hold.rotation`.
const HOLD_FINDS_ROTATION: u32 = 2u;
const HOLD_OUTLASTS_DEATH: u32 = 4u;

// A spring or an attachment, from a body of its owner to a target.
//: table hold
struct Hold {
    owner: u32,
    body: u32,
    // Its bit in the owner's `Ties`, and the address of its `CachedHold`.
    bit: u32,
    cached: u32,
    kind: u32,
    // The index of a collider, or the address of a ragdoll.
    other: u32,
    other_body: u32,
    options: u32,
    // On the owner's body, in its frame.
    point: vec3f,
    break_force: f32,
    // The target: in the world, or with `part` alone in the frame of the collider, the body or the joint.
    whole: vec3f,
    // Of a holder: the entry of its palette whose bone carries the prop, or NOTHING.
    joint: u32,
    part: vec3f,
    // The address of an attached prop's `prop` records.
    prop: u32,
    // Of the owner's body, in the target's frame.
    rotation: vec4f,
}

// An implicit spring is the constraint v + softness * impulse = -share * error / h. Each is for turning, then moving.
//: table hold
struct Compliance {
    softness: vec2f,
    share: vec2f,
    max_impulse: vec2f,
}

// One of the two ends of a hold.
//: table
struct EndEntry {
    hold: u32,
    is_owner: u32,
    // The number of the other end.
    other: u32,
}

// A joint that is to break, and the slot that waits for the piece.
//: table
struct Cut {
    body: u32,
    parent: u32,
    // A bit for each body from there outward.
    low: u32,
    high: u32,
    piece: u32,
    slot: u32,
    generation: u32,
    // That it bears in one step, in N·s. With 0 it breaks at once.
    impulse: f32,
}

// ---- What each end of a hold has for one step

const END_ON: u32 = 0x100u;
// The other end is solved in this step too, and answers.
const END_COUPLED: u32 = 0x200u;
const END_ATTACHED: u32 = 0x400u;

//: atomics end
struct EndHead {
    // Its body, and END_ bits.
    state: u32,
    hold: u32,
    // The addresses of the other end, and of the body there or 0.
    other: u32,
    other_body: u32,
}

//: atomics end
struct EndFrame {
    // Both are in the body's frame.
    rotation: vec4f,
    point: vec3f,
    // How many coupled ends its body has.
    splitting: f32,
    // From this ragdoll's origin to the other end's.
    offset: vec3f,
}

// How a bone that holds a prop moves on its body.
//: atomics end
struct EndSlip {
    value: Spatial,
}

//: atomics end
struct EndImpulse {
    value: Spatial,
    // The sizes of the step's linear impulses, added up.
    strain: f32,
}

// What an end tells the other. Teams post to one copy while they read the other.
//: atomics end 2
struct Letter {
    rotation: vec4f,
    point: vec3f,
    velocity: Spatial,
    response: InverseInertia,
}

//: atomics end 2
struct PostedImpulse {
    value: Spatial,
}
