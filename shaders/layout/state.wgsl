// What lasts from step to step. A ragdoll is its `ragdoll` records, then the `body` records of each body,
// and then the records of ties.wgsl.
// Positions are relative to the ragdoll's origin, in world axes. A body's rotation is from its rest pose.
//
// Snapshots store each field under its name in src/world/snapshot/stored_names.txt, so fields may be added, moved and
// renamed. A field that changes its meaning needs a new stored name. One that holds an address needs a line in
// src/world/snapshot/state.rs. Constants keep their values.

const MODE_EMPTY: u32 = 0u;
const MODE_ANIMATED: u32 = 1u;
const MODE_BLENDING_IN: u32 = 2u;
const MODE_ACTIVE: u32 = 3u;
// Never stored: it is how an active ragdoll without strength is reported.
const MODE_LIMP: u32 = 4u;
const MODE_BLENDING_OUT: u32 = 5u;

const ASLEEP: u32 = 0x1u;
const SWITCHED_OFF: u32 = 0x2u;
// Its bodies have yet to be put in the animation's pose.
const UNPOSED: u32 = 0x4u;
// It has just appeared, perhaps inside another.
const FRESH: u32 = 0x8u;
// It appeared inside another, and slides clear before it collides.
const GHOST: u32 = 0x10u;
const PINNED: u32 = 0x20u;
const AUTO_RECOVERS: u32 = 0x40u;
const BALANCES: u32 = 0x80u;
// A blow activated it, not the host.
const WOKEN: u32 = 0x100u;
const GETTING_UP: u32 = 0x200u;
// A blend out starts, and has yet to measure how far the bodies are from the animation.
const UNMEASURED: u32 = 0x400u;
const FALLEN: u32 = 0x800u;
// Distance alone made it animated.
const PARKED: u32 = 0x1000u;
const FAR: u32 = 0x2000u;
const HOST_POSED: u32 = 0x4000u;
// It moves toward a received pose, held in the bodies' aims.
const STEERED: u32 = 0x8000u;
const OWN_FLOOR: u32 = 0x10000u;
// Sleepers within its `WakeSphere` sphere are due to wake.
const DISTURBS: u32 = 0x20000u;
const AIM_MOVES: u32 = 0x40000u;
const AIM_STALE: u32 = 0x80000u;
const STAGGERS: u32 = 0x100000u;
const LIMP: u32 = 0x200000u;
const KNOCKED_OUT: u32 = 0x400000u;
const HAS_EVENTS: u32 = 0x800000u;
// It has a spring; see `Ties`.
const GRABBED: u32 = 0x1000000u;
// The root's blend is at the animation, which pins it.
const ROOT_ANIMATED: u32 = 0x2000000u;
// It was posed without moving there, so there is nothing to interpolate.
const JUMPED: u32 = 0x4000000u;
// Outside help has it follow its animation exactly; see stages/carry/.
const CARRIED: u32 = 0x8000000u;
// A blow, an obstacle or a drop has taken it from its animation, and it has yet to get back.
const RELEASED: u32 = 0x10000000u;
const DEAD: u32 = 0x20000000u;
// Its root follows the places that the host gives, or has yet to reach the last one.
const CHASES: u32 = 0x40000000u;
const LEFT_BEHIND: u32 = 0x80000000u;

//: state ragdoll
struct Status {
    mode: u32,
    flags: u32,
    slot: u32,
    generation: u32,
}

//: state ragdoll
struct Origin {
    // Whole metres, so that differences of origins are exact.
    point: vec3f,
    // The layers that it is on, and in the high half those that it collides with.
    layers: u32,
}

// A box around everywhere that the bodies are expected to be during the next step.
//: state ragdoll
struct Bounds {
    center: vec3f,
    body_count: u32,
    half: vec3f,
}

//: state ragdoll
struct Whole {
    center: vec3f,
    // The height of the lowest point.
    lowest: f32,
    velocity: vec3f,
    // No point moves faster than this relative to the centre of mass.
    unrest: f32,
}

//: state ragdoll
struct Counts {
    simulated_steps: u32,
    contacts: u32,
    activations: u32,
    tint: u32,
}

//: state ragdoll
struct Rest {
    seconds: f32,
    // The world height of its floor, under OWN_FLOOR.
    floor: f32,
}

// In world coordinates, since it outlasts the ragdoll that left it.
//: state ragdoll
struct WakeSphere {
    center: vec3f,
    radius: f32,
}

const PENDING_IMPACT: u32 = 0x1u;
const PENDING_FELL_ASLEEP: u32 = 0x2u;
const PENDING_WOKE: u32 = 0x4u;
const PENDING_STATE_CHANGED: u32 = 0x8u;
const PENDING_KNOCKED_OUT: u32 = 0x10u;
const PENDING_CAME_TO: u32 = 0x20u;
const PENDING_STEPPED: u32 = 0x40u;
const PENDING_LOST_BALANCE: u32 = 0x80u;
const PENDING_FELL: u32 = 0x100u;
const PENDING_RECOVERED: u32 = 0x200u;
const PENDING_GOT_UP: u32 = 0x400u;
const PENDING_FAULT: u32 = 0x800u;
const PENDING_LEFT_BEHIND: u32 = 0x1000u;
// It is a piece that has just come off.
const PENDING_SEVERED: u32 = 0x2000u;
// `Ties.ended` tells which.
const PENDING_TIES_ENDED: u32 = 0x4000u;
// These three are of the clips.
const PENDING_MARKS: u32 = 0x10000u;
const PENDING_CLIP_ENDED: u32 = 0x20000u;
const PENDING_OVERLAY_ENDED: u32 = 0x40000u;

// What happened since the last report.
//: state ragdoll
struct PendingEvents {
    kinds: u32,
    reported_state: u32,
    // Under PENDING_MARKS: a bit for each mark that the leading clip has passed, and the newest overlay.
    marks: u32,
    overlay_marks: u32,
}

// The strongest impact of the step, under PENDING_IMPACT.
//: state ragdoll
struct Blow {
    point: vec3f,
    impulse: f32,
    speed: f32,
    body: u32,
    normal: vec3f,
    // What it was with, as `hit_word` makes it.
    struck: u32,
    struck_generation: u32,
}

// The place of the animation in the world. Staggering and getting up move it away from `Placed`.
//: state ragdoll
struct Root {
    rotation: vec4f,
    position: vec3f,
    velocity: vec3f,
    spin: vec3f,
}

// Its size and its mass over those of its rig; see scaling.wgsl.
//: state ragdoll
struct Proportions {
    size: f32,
    mass: f32,
    // The share of that mass which is in the bodies that it has.
    kept: f32,
}

// The root as the host gave it.
//: state ragdoll
struct Placed {
    rotation: vec4f,
    position: vec3f,
    // The steps in which `Root` is to arrive here.
    glide_steps: f32,
    velocity: vec3f,
}

//: state ragdoll
struct Steering {
    // Where the host's root has got to on its way to `Placed`, plus what clips and moving ground have added since.
    position: vec3f,
    // The host's velocity for the root, turned by every get-up since it was given.
    velocity: vec3f,
    // How `position` moved in the last step.
    host_velocity: vec3f,
}

const CURVE_LINEAR: u32 = 0u;
const CURVE_SMOOTH: u32 = 1u;
const CURVE_EASE_IN: u32 = 2u;
const CURVE_EASE_OUT: u32 = 3u;

//: state ragdoll
struct Blend {
    progress: f32,
    rate: f32,
    curve: u32,
    // How much of the bodies' pose was shown when the blend began.
    start_weight: f32,
}

//: state ragdoll
struct MuscleState {
    assist: f32,
    // The share of the assist that contact with the ground has earned.
    support: f32,
    // The largest strength of any joint.
    strength: f32,
    // Scales every strength: 0 while knocked out or fallen.
    tone: f32,
    knocked_out_seconds: f32,
    calm_seconds: f32,
    // Rises to 1 under simulation, as the picture trades the clip's joint positions for the rig's.
    rigidity: f32,
    // The angular speed that blows since the last step may have given a joint.
    jolt: f32,
}

//: state ragdoll
struct Carry {
    toughness: f32,
    // The speed that recent blows and obstacles have given the centre of mass. It dies away.
    shock: f32,
    // Since it was released, or carried again.
    seconds: f32,
    unsupported_seconds: f32,
    // Counts down from the last push of an obstacle.
    blocked_seconds: f32,
    // How fast the root rises with the ground.
    climb: f32,
    // The last step's `Deviation.furthest` and `Deviation.slack`.
    furthest: f32,
    slack: f32,
}

// The velocity of the root body's goal in the last step.
//: state ragdoll
struct RootMotion {
    angular: vec3f,
    linear: vec3f,
}

//: state ragdoll
struct Tumble {
    // The turn that the next substep adds in free flight; see `precession`.
    precession: vec3f,
    // Counts down while an unconscious body topples.
    toppling_seconds: f32,
}

// What the guards did in the last step: the shift out of the scenery, and the largest turn back toward a limit.
//: state ragdoll
struct Guarded {
    shift: vec3f,
    turn: f32,
    // How far beyond what is allowed the deepest limb was, before the guard turned it out.
    depth: f32,
}

// The clip that leads the playback, then the first of those that fade out.
//: state ragdoll 2
struct Cursor {
    // The key before the present time, as the address of its frame.
    frame: u32,
    fraction: f32,
    // Keys per second.
    rate: f32,
    // Of the fading cursor: what is left of the fade.
    weight: f32,
    clip: u32,
    time: f32,
    speed: f32,
    fade_rate: f32,
}

// With `Wanted`, the playback that the host last asked for. It is queued during a get-up, or while a fade has no room.
//: state ragdoll
struct Resume {
    clip: u32,
    speed: f32,
    time: f32,
    fade_seconds: f32,
}

// How a clip is played. Without the first two, the clip says whether it loops.
const PLAY_ONCE: u32 = 0x1u;
const PLAY_LOOPS: u32 = 0x2u;
const PLAY_MOVES_ROOT: u32 = 0x4u;
const PLAY_MODE_MASK: u32 = 0xfu;
// A source is a clip's index, with its PLAY_ bits above.
const SOURCE_MODE_SHIFT: u32 = 28u;
const CLIP_INDEX_MASK: u32 = 0xfffffffu;

// The mixer's flags start with the PLAY_ bits of the playback, of the fading cursor and of the wanted playback. Two
// bits then say which clip of a mix leads.
const MIXER_FADING_SHIFT: u32 = 4u;
const MIXER_WANTED_SHIFT: u32 = 8u;
const MIXER_LEADER_SHIFT: u32 = 12u;
const MIXER_MIXES: u32 = 0x10000u;
const MIXER_FADES: u32 = 0x20000u;
const MIXER_OVERLAID: u32 = 0x40000u;
const MIXER_QUEUED: u32 = 0x80000u;
const MIXER_OVERLAY_QUEUED: u32 = 0x100000u;
// The newest overlay has shown since it last started.
const MIXER_OVERLAY_SHOWN: u32 = 0x200000u;
// With none of these, the pose is the playing cursor's alone.
const MIXER_BUSY: u32 = MIXER_MIXES | MIXER_FADES | MIXER_OVERLAID | PLAY_MOVES_ROOT;

//: state ragdoll
struct Mixer {
    flags: u32,
    // Of the last step: 0 while the clips wait.
    pace: f32,
    // Of a mix: how far it is through its cycle, from 0 to 1, and its cycles per second.
    phase: f32,
    cycle_rate: f32,
}

const MIXED_CLIPS: i32 = 4;

// A place that is not in use holds 0.
//: state ragdoll
struct MixClips {
    first: u32,
    second: u32,
    third: u32,
    fourth: u32,
}

//: state ragdoll
struct MixWeights {
    // The first clip has what these leave of 1.
    others: vec3f,
    // The least time in which a weight goes from 0 to 1.
    smoothing_seconds: f32,
    rates: vec3f,
    // What the newest overlay's weight moves toward.
    overlay: f32,
}

// The rest of the playback that the host last asked for, and the overlay.
//: state ragdoll
struct Wanted {
    second: u32,
    third: u32,
    fourth: u32,
    weights: vec3f,
    overlay_source: u32,
    overlay_time: f32,
    overlay_speed: f32,
    overlay_fade_rate: f32,
    overlay_low: u32,
    overlay_high: u32,
}

const FADING_CLIPS: i32 = 3;

// The other clips that fade out.
//: state ragdoll 3
struct FadingClip {
    source: u32,
    time: f32,
    speed: f32,
    // Among those that fade. The fading cursor has what these leave of 1.
    weight: f32,
}

// The newest, then the one that fades out.
//: state ragdoll 2
struct Overlay {
    source: u32,
    time: f32,
    speed: f32,
    weight: f32,
    // How fast the weight changed in the last step, and how fast it may.
    rate: f32,
    fade_rate: f32,
    // A bit for each body that it covers.
    low: u32,
    high: u32,
}

// Under DEAD: the tone that it loses per second.
//: state ragdoll
struct Dying {
    rate: f32,
}

const SPRINGS: u32 = 4u;
// The bits of the springs come first. They count only under GRABBED.
const TIE_SPRINGS: u32 = 0xfu;
// These two are of props: a ragdoll holds it, and the host's engine simulates it.
const TIE_ATTACHED: u32 = 0x10u;
const TIE_MIRRORED: u32 = 0x20u;
// It has just lost bodies, or come off another.
const TIE_RESHAPED: u32 = 0x40u;
// From this bit up, the springs and the attachment that have yet to take hold.
const TIE_NEW_SHIFT: u32 = 8u;

// Which of the host's holds are in force; see ties.wgsl.
//: state ragdoll
struct Ties {
    flags: u32,
    // The springs that have broken, and the attachment that has ended, since the last report.
    ended: u32,
}

// A bit for each body that it lacks; see stages/ties/cuts.wgsl.
//: state ragdoll
struct Absence {
    low: u32,
    high: u32,
    // Of a piece: the slot in its pool of the ragdoll that it was part of, above the 8 bits of the body at the cut.
    source: u32,
    source_generation: u32,
}

const PHASE_STANDING: u32 = 0u;
const PHASE_SHIFTING: u32 = 1u;
const PHASE_STEPPING: u32 = 2u;
const PHASE_FALLING: u32 = 3u;

//: state ragdoll
struct Stance {
    phase: u32,
    // The foot that swings, or swung last.
    foot: u32,
    seconds: f32,
    step_seconds: f32,
    // Where the swinging ankle should be, leaving out its lift.
    swing: vec3f,
    crouch: f32,
    ground_normal: vec3f,
    airborne_seconds: f32,
    // Counts down from the last time that the clip moved a foot.
    travel_seconds: f32,
    steady_seconds: f32,
    capture_point: vec2f,
    // Falls from 1 after a stagger, as the clip picks up its pace again.
    hesitation: f32,
    // The steps taken since the last push to get back to the clip's stance.
    tidying_steps: f32,
}

// How the ground pushes on the left foot, then on the right.
//: state ragdoll 2
struct Footing {
    point: vec3f,
    load: f32,
    normal: vec3f,
}

// What the host has asked for: feet that adapt, a root that takes the ground's height, and an `Attachment`.
const TERRAIN_FEET: u32 = 0x1u;
const TERRAIN_ROOT: u32 = 0x2u;
const TERRAIN_ATTACHED: u32 = 0x4u;
// It became animated where it was, and keeps to the ground until the host places it.
const TERRAIN_ADOPTED: u32 = 0x8u;
// The host moves the root in this step.
const TERRAIN_PLACED: u32 = 0x10u;
// The root has been put somewhere, and has yet to find the ground there.
const TERRAIN_UNSOUGHT: u32 = 0x20u;
// `Tread` and the footholds are in use, and they change the clip's pose.
const TERRAIN_TREADS: u32 = 0x40u;
const TERRAIN_ADAPTS: u32 = 0x80u;
// A limb is deep in the scenery.
const TERRAIN_BURIED: u32 = 0x100u;
// It gets up without a clip.
const TERRAIN_RISES: u32 = 0x200u;
const TERRAIN_SHUFFLES: u32 = 0x400u;
// The host has told it to recover, and it waits for ground and room.
const TERRAIN_WAITS: u32 = 0x800u;
// It has found no ground or no room to get up.
const TERRAIN_CRAMPED: u32 = 0x1000u;
// It fell asleep under the load of a heap; see stages/solve/heaps.wgsl.
const TERRAIN_JAMMED: u32 = 0x2000u;
// It is over part of a deep heap in this step, and it was part of one after the last.
const TERRAIN_OVER_HEAP: u32 = 0x4000u;
const TERRAIN_IN_HEAP: u32 = 0x8000u;

// What the ragdoll stands or lies on.
//: state ragdoll
struct Terrain {
    // At the root.
    velocity: vec3f,
    flags: u32,
    spin: vec3f,
    // How far the ground under the centre of mass is above the lowest point.
    rise: f32,
}

// Counts up while a heap presses a corpse down, and down otherwise.
//: state ragdoll
struct Burden {
    seconds: f32,
}

// A handle of a collider. A generation of 0 is none.
//: state ragdoll
struct Attachment {
    collider: u32,
    generation: u32,
}

// How the pelvis is fitted to the ground; see stages/ground/pelvis.wgsl.
//: state ragdoll
struct Tread {
    // The smoothed height of the ground, its speed, and the part of that which lasts.
    height: f32,
    rate: f32,
    climb: f32,
    // How far the pelvis is lowered for the legs to reach.
    drop: f32,
    // The drop follows its largest need of late, like a critically damped spring.
    needed_drop: f32,
    drop_rate: f32,
    // Fades the whole fit in and out.
    presence: f32,
    // What is added to the clip's height of the pelvis.
    offset: f32,
    offset_rate: f32,
    // Of the ground around a body that is tilted as a whole.
    slope: vec2f,
    // These two count down.
    uneven_seconds: f32,
    shuffle_seconds: f32,
    // Under TERRAIN_WAITS: the blend that the host asked for.
    recovery_seconds: f32,
}

// The left foot's, then the right's.
//: state ragdoll 2
struct Foothold {
    ground: f32,
    // What is added to the clip's height of the foot.
    lift: f32,
    // How much lower it is about to go.
    descent: f32,
    // The lift, relative to the pelvis.
    raise: f32,
    raise_rate: f32,
    slope: vec2f,
    // What the fit added to the spins of the clip's joints in the last step, as `pack_offset` keeps a vector.
    hip_spin: u32,
    ankle_spin: u32,
    knee_spin: u32,
}

//: state body
struct Pose {
    center: vec3f,
    // A capsule about the centre that holds the body during the next step; see `pack_hull`.
    hull: u32,
    rotation: vec4f,
}

// The first row of the pose.
//: state = Pose
struct BodyCenter {
    center: vec3f,
    hull: u32,
}

//: state body
struct Motion {
    linear: vec3f,
    // The address of its `rig_body` records, for ragdolls of other rigs.
    rig_body: u32,
    angular: vec3f,
    // Its ragdoll's `Proportions.size`, for other ragdolls; 0 if the ragdoll lacks the body.
    size: f32,
}

// The last substep's joint impulses, which start the next solve, and the torque that the drive delivered.
//: state body
struct CachedImpulses {
    friction: vec3f,
    swing: f32,
    torque: vec3f,
    twist: f32,
}

// While blending out: what separates the body from its aim.
//: state = CachedImpulses
struct Lag {
    rotation: vec4f,
    offset: vec3f,
}

//: state body
struct Muscle {
    strength: f32,
    // 0 shows the animation and 1 the simulation.
    weight: f32,
    weakness: f32,
    weak_seconds: f32,
}

// The pose that the animation asks for, in the parent's frame; for the root, in model space.
//: state body
struct Aim {
    rotation: vec4f,
    // Where the joint is, from the parent's centre of mass.
    offset: vec3f,
    spin: vec3f,
}

// How fast the root body's aim moves in model space.
//: state ragdoll
struct AimVelocity {
    linear: vec3f,
}

//: state body
struct Previous {
    center: vec3f,
    rotation: vec4f,
    // From `center` to a point on the body's own side of the scenery; see stages/collide/sides.wgsl.
    witness: u32,
}

const CONTACT_SLOTS: i32 = 8;
// A box takes four for each face that it rests against.
const PROP_CONTACT_SLOTS: i32 = 24;
// A key names a contact from step to step: STATIC_KEY | collider << 8 | feature, or
// the other body's address << 4 | own capsule << 2 | other capsule. A key of 0 ends the list.
const STATIC_KEY: u32 = 0x80000000u;
// Marks the key of a body that does not yield, because it sleeps or is animated.
const UNYIELDING_KEY: u32 = 0xc0000000u;
// In scratch alone, marks a contact with the scenery that bears a carried ragdoll's weight.
const STANDING_KEY: u32 = 0x80u;
const FLOOR_COLLIDER: u32 = 0x3fffffu;

//: state body 8
struct CachedContact {
    impulse: vec3f,
    key: u32,
}

// What this side of a contact tells the other side between sweeps.
//: state body 8
struct PartnerVelocity {
    velocity: vec3f,
    // Its inverse mass along the normal and across it, in half a word each.
    inverse_mass: u32,
}

//: state = PartnerVelocity
struct CachedContactPoint {
    point: vec3f,
}
