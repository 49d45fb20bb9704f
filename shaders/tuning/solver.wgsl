// The solver, its guards, and sleep: tuning constants.
//
// A unit with * holds for a rig of 1.8 m. Lengths scale with the size of a rig, and times and speeds with its square
// root. A constant without a unit is a plain share or factor.

// ---- stages/solve/begin.wgsl

// How fast a ragdoll that appeared inside another slides clear, at most.
const SLIDE_SPEED: f32 = 2.0; // m/s*
// How strongly it veers from its nearest neighbour, and at most by what share.
const SLIDE_VEER: f32 = 8.0; // 1/m*
const MOST_SLIDE_VEER: f32 = 0.8;
// The square of the least share of `SLIDE_SPEED` that any gets.
const SLOWEST_SLIDE_SQUARED: f32 = 0.15;
// A body may gain these shares of the limbs' and of the whole ragdoll's speed within a step.
const UNREST_GROWTH: f32 = 0.5;
const WHIP_SHARE: f32 = 0.3;
// Near colliders, it may also gain this share of the speed of a neighbour that runs into it.
const IMPENDING_SHARE: f32 = 0.5;

// ---- stages/solve/integrate.wgsl

// A drive that would exceed its cap aims for this share of it, so that it seldom has to be corrected.
const CAP_HEADROOM: f32 = 0.9;
// A drive is taken to turn at least this fast against its aim, which bounds its damping by its cap.
const LEAST_SLIP: f32 = 0.3; // rad/s
// The Baumgarte factor: the share of an overlap that one substep takes back. With twice this, piles never come to rest.
const BAUMGARTE: f32 = 0.1;
// The overlap that is left alone, the fastest push out of one, and the slowest impact that bounces.
const SLOP: f32 = 0.001; // m*
const PUSH_OUT_SPEED: f32 = 1.0; // m/s*
const BOUNCE_SPEED: f32 = 0.5; // m/s*
// The share of the speed that a blow may have given a joint that a drive expects on top.
const JOLT_SLIP: f32 = 0.6;
// The damper that locks a joint at a body that is absent, for each kg of the ragdoll.
const LOCKING_DAMPING: f32 = 1e4; // m^2*

// ---- stages/solve/resting.wgsl

// A prop's contact that bears weight is left as it is while its gap or its overlap is less than this.
const SEATED_GAP: f32 = 0.008; // m*
// A box in a stack that tilts slower than this is damped at this rate.
const SWAY_SPIN: f32 = 0.5; // rad/s
const SWAY_DAMPING: f32 = 400.0; // 1/s
// The torque against a round prop or a piece that touches something, over its weight and its capsule's radius.
const ROLLING_RESISTANCE: f32 = 0.1;

// ---- stages/solve/limits.wgsl

// The share of a limit's overshoot that one substep takes back, and the fastest that it does so.
const LIMIT_BAUMGARTE: f32 = 0.2;
const MAX_LIMIT_BIAS: f32 = 2.0; // rad/s
// How fast a hinge that is off its axis returns to it.
const HINGE_RETURN_SPIN: f32 = 4.0; // rad/s
// A limit that makes room for an aim leaves this much beyond it: 3 degrees, as the tangent of its quarter.
const ROOM_MARGIN: f32 = 0.013; // tan(angle / 4)

// ---- stages/solve/project.wgsl

// Each sibling of a body adds this to the factor on their parent's response; see `Fork.splitting`. With 0 they would
// each claim the parent's whole mass, and overshoot together.
const SIBLING_SPLITTING: f32 = 0.5;

// ---- stages/solve/sweep.wgsl

// A drive that is found beyond its cap is weakened by this much more than the excess, since weakening it lets its
// joint turn faster.
const CAP_RELIEF: f32 = 0.5;
// Sweeping stops when it changes the velocities by less than this, as a mean by mass.
const SETTLED_SPEED: f32 = 0.002; // m/s*
// The same for a ragdoll that keeps to its animation. Its contacts bear nothing, and its spring mends what they leave.
const CARRIED_SETTLED_SPEED: f32 = 0.02; // m/s*

// ---- stages/solve/exchange.wgsl

// Mass splitting counts each of a body's contacts as this much, since they seldom all push one way. Less than 1 makes a
// heap stiffer.
const SPLITTING: f32 = 0.6;

// ---- stages/solve/advance.wgsl

// No body turns further than this in one substep, and no ragdoll flies faster than this.
const MAX_TURN: f32 = 0.6; // rad
const MAX_SPEED: f32 = 250.0; // m/s
// The impulses of an impact are no guide to the next substep, which would have to take them all back or else bounce.
// So where bodies accelerate faster than this on average, the next substep starts from a share of them. Not so among
// other ragdolls: the sweeps alone could never carry the weight of a heap.
const STEADY_ACCELERATION: f32 = 8.0; // m/s^2
// How far into a substep the spin of a tumbling body is taken; see `precession`. At 0.5 it keeps its energy.
const PRECESSION_SHARE: f32 = 0.6;
// In one substep. Beyond this the turn would no longer be a small correction.
const MOST_PRECESSION: f32 = 0.02; // rad

// ---- stages/solve/guards.wgsl

// The deepest that a step may press a body into the scenery.
const GUARD_DEPTH: f32 = 0.012; // m*

// ---- stages/solve/limb_guard.wgsl

// A joint is turned as if a point's lever were at least this long, and by no more than this.
const LEAST_GUARD_LEVER: f32 = 0.15; // body radii
const MOST_GUARD_TURN: f32 = 0.5; // rad
// A ragdoll that ends the step faster than this is shifted whole.
const GUARD_FLIGHT_SPEED: f32 = 10.0; // m/s*
// It takes a limb this much further out than it must. Pushing out of the overlap that is left would add energy.
const GUARD_RELIEF: f32 = 0.008; // m*

// ---- stages/solve/settle.wgsl

// A ragdoll rests while its centre and all its points are slower than these, and then falls asleep.
const REST_SPEED: f32 = 0.02; // m/s*
const REST_POINT_SPEED: f32 = 0.08; // m/s*
const SLEEP_SECONDS: f32 = 0.5; // s
// Slower than this it counts as calm, which is enough to get up or to become animated for its distance.
const CALM_SPEED: f32 = 0.4; // m/s*
// The times in which `support` rises by 1 in contact, and falls by 1 without. It rises to 2 but the assist uses at most
// 1 of it, so the assist stays whole through the flight of a running stride.
const SUPPORT_RISE_SECONDS: f32 = 0.03; // s
const SUPPORT_FADE_SECONDS: f32 = 0.25; // s
// The share of the knock-out speed that a contact must give a carried head.
const BRUSH_SHARE: f32 = 0.75;
// A ragdoll that nothing carries has got over being thrown once it has been upright and calm for this long.
const COMPOSURE_SECONDS: f32 = 0.6; // s

// ---- stages/solve/heaps.wgsl

// A corpse jams under this load, once that has lasted this long, if it is this slow, is no deeper than this in any
// other, and rests on something fixed that faces up by this much.
const JAMMING_LOAD: f32 = 5.0; // own weights
const JAMMING_SECONDS: f32 = 0.15; // s*
const JAMMING_SPEED: f32 = 0.3; // m/s*
const JAMMED_OVERLAP: f32 = 0.03; // m*
const FIRM_SLOPE: f32 = 0.3; // cosine
// A corpse that leaves from under a jammed one faster than this wakes it.
const UNJAMMING_SPEED: f32 = 1.0; // m/s*
// One that falls away must be noticed sooner, while the two still touch. At half of this, small slips keep a pit awake.
const UNJAMMING_FALL: f32 = 0.6; // m/s*
// A corpse also wakes it by hitting it from the side faster than this.
const RAMMING_SPEED: f32 = 5.0; // m/s*
// The shock lets a corpse close on one that is within this width under it no faster than takes it to a layer's height
// in this many steps. It leaves this speed to the contacts.
const SHOCK_FRONT_WIDTH: f32 = 0.8; // m*
const LAYER_HEIGHT: f32 = 0.2; // m*
const SHOCK_FRONT_STEPS: f32 = 4.0; // steps
const SHOCK_FRONT_SPEED: f32 = 1.5; // m/s*
