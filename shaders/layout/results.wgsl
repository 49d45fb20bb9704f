// What the host reads back.

//: results
struct StepReport {
    solved: u32,
    dropped_contacts: u32,
    events: u32,
    dropped_events: u32,
    faults: u32,
}

// What a guard did in one step, in GUARD_UNITS. One for the scenery and one for the limits follow the `StepReport`.
//: results
struct GuardReport {
    actions: u32,
    largest: u32,
    total_low: u32,
    total_high: u32,
}

// The rows of a step's results that come before its events.
const STEP_HEADER_ROWS: u32 = 4u;

// All that happened to one ragdoll in one step.
//: results
struct EventRecord {
    slot: u32,
    generation: u32,
    kinds: u32,
    // The state, the impact's body << 8, the foot that stepped << 16 and `Ties.ended` << 24.
    details: u32,
    origin: vec3f,
    speed: f32,
    point: vec3f,
    impulse: f32,
    // Half a word for each part of the impact's normal, counted in NORMAL_UNITS from -1.
    normal_xy: u32,
    normal_z: u32,
    struck: u32,
    struck_generation: u32,
    // The leading clip and the newest overlay's, each with a bit for every mark that it passed.
    clip: u32,
    marks: u32,
    overlay_clip: u32,
    overlay_marks: u32,
    // As in `Absence`.
    source: u32,
    source_generation: u32,
}

const NORMAL_UNITS: f32 = 32767.0;

// The parts of a word that `hit_word` makes. A word of 0 stands for no hit.
const HIT_FLOOR: u32 = 1u;
const HIT_COLLIDER: u32 = 2u;
const HIT_RAGDOLL: u32 = 3u;
const HIT_KIND_SHIFT: u32 = 30u;
const HIT_INDEX_SHIFT: u32 = 8u;

//: results
struct RayRecord {
    normal: vec3f,
    distance: f32,
    // In the frame of the body or the collider.
    local: vec3f,
    struck: u32,
    generation: u32,
}

//: results
struct OverlapRecord {
    struck: u32,
    generation: u32,
    query: u32,
    distance: f32,
}

//: results
struct SummaryRecord {
    state: u32,
    flags: u32,
    generation: u32,
    activations: u32,
    origin: vec3f,
    simulated_steps: u32,
    center: vec3f,
    contacts: u32,
    velocity: vec3f,
    root: vec3f,
    root_rotation: vec4f,
    lag: vec3f,
    clip: u32,
    clip_time: f32,
}

const SENSED_ASLEEP: u32 = 0x100u;
const SENSED_DEAD: u32 = 0x200u;
const SENSED_DOWN: u32 = 0x400u;
const SENSED_STAGGERS: u32 = 0x800u;

// It is `SinewCharacter` in shaders/steering.wgsl, so its layout and the bits above are public.
//: results
struct SensedRecord {
    root_rotation: vec4f,
    origin: vec3f,
    state: u32,
    root: vec3f,
    generation: u32,
    center: vec3f,
    clip_time: f32,
    velocity: vec3f,
    overlay_weight: f32,
}
