// What a dispatch is told, and the words that invocations share through atomics.
//
// In the stages an i32 is the same for all the ragdolls of a block of lanes, and a u32 may differ. The CPU
// back end relies on that; see build/simd/mod.rs. Addresses count rows of 16 bytes, except in the atomics buffer.

const WORKGROUP_LANES: u32 = 64u;
// The size of a workgroup that is no team. A software adapter gets a smaller one.
const RAGDOLLS_PER_GROUP: u32 = 64u;
const MOST_TEAM_RAGDOLLS: u32 = 8u;
// A dispatch may serve this many pools, and has this many workgroups in each row of its grid.
const MOST_POOLS_AT_ONCE: u32 = 128u;
const GROUPS_PER_ROW: u32 = 32768u;
// A step of more parts than this takes a dispatch for each, which keeps a dispatch short enough for any driver.
const MOST_PARTS_AT_ONCE: i32 = 32;
const NOTHING: u32 = 0xffffffffu;

// Where the lanes of a dispatch find their items.
const DOMAIN_RANGE: i32 = 0; // first + lane * stride
const DOMAIN_TABLE: i32 = 1; // the first word of the table row first + lane
const DOMAIN_LIST: i32 = 2;  // the atomic words from `first` on, filled from both ends by `enlist`

const OPTION_SELF_CONTACT: i32 = 1;
const OPTION_CROWD_CONTACT: i32 = 2;
const OPTION_SLEEP: i32 = 4;
const OPTION_KEEP_CONTACT_POINTS: i32 = 8;
const OPTION_SUM_COLLIDER_IMPULSES: i32 = 16;
// These two are of single sweeps: it notes the drives that are beyond their caps, and it leaves out far ragdolls.
const OPTION_CHECK_CAPS: i32 = 32;
const OPTION_SKIP_CHEAP: i32 = 64;
// `control` chooses each ragdoll's level of detail.
const OPTION_CHOOSE_DETAIL: i32 = 128;
// The world has props, holds, and joints that break under a load.
const OPTION_PROPS: i32 = 256;
const OPTION_HOLDS: i32 = 512;
const OPTION_WEIGH_JOINTS: i32 = 1024;
// `cast` meets the floor and the colliders too.
const OPTION_MEET_SCENERY: i32 = 4096;
// `upkeep` also starts the get-ups that are due.
const OPTION_RECOVER: i32 = 8192;

// What a pass is for, where a kernel serves more than one.
//# enum PassMode PASS_
const PASS_PLAIN: i32 = 0;
// `integrate` and `project`: again, for the ragdolls whose drives exceeded their caps.
const PASS_RETRY: i32 = 1;
// After commands. `animate` and `follow` take the ragdolls that have no pose yet, and `cut` weighs no joints.
const PASS_POSING: i32 = 2;
// `control`: kinematic ragdolls that move also have the sleepers around them woken, since neither looks for the other.
const PASS_WADING: i32 = 3;
// `upkeep`: its search only has the sleepers woken that a disturbed ragdoll may have held up.
// `tie`: it only calls those whose holds are disturbed.
const PASS_WAKING: i32 = 4;
// `particle_solve`: it brings a newly placed body within its limits, without moving it on.
const PASS_RELAXING: i32 = 5;

const NO_FLOOR: f32 = -1e30;

// What holds for all the pools of a dispatch.
struct Params {
    gravity: vec3f,
    floor: f32,
    friction: f32,
    restitution: f32,
    dt: f32,
    // The length of a substep.
    h: f32,
    substep: i32,
    // A PASS_ constant.
    mode: i32,
    options: i32,
    // How far the picture is from the previous step to the last one.
    alpha: f32,

    // The step's shape. For `team_solve`: a bit for each sweep that has one of the two options, and the part at hand.
    substeps: i32,
    sweeps: i32,
    cap_checks: u32,
    cheap_skips: u32,
    part: i32,

    pool_count: u32,
    // The ragdoll whose lane writes the step's statistics.
    concluder: u32,
    // The address of the particles' `Tuning`.
    particle_tuning: i32,

    // Arrays in the table.
    colliders: i32,
    collider_count: i32,
    // These two are trees of `BoxNode`s, or 0.
    collider_tree: u32,
    wake_tree: u32,
    wake_volumes: i32,
    wake_volume_count: i32,
    blasts: i32,
    blast_count: i32,
    viewpoints: i32,
    viewpoint_count: i32,
    queries: i32,
    query_count: i32,
    size_classes: i32,
    size_class_count: i32,
    reactions: i32,
    orders: u32,
    // The steps in which a root is to get where an order puts it.
    glide_steps: f32,

    // Arrays in the atomics buffer.
    grid: u32,
    grid_mask: u32,
    newcomers: u32,
    newcomers_mask: u32,
    slots: u32,
    collider_impulses: u32,
    // The holds' ends, in rows.
    ends: u32,
    // For rays, the slots and the nodes of the ragdolls' tree. For overlaps, their count, and their trees in the table.
    query_words: u32,
    query_tree: u32,
    tree_depth: i32,

    // Where in the results this dispatch writes, and how many entries fit.
    results: u32,
    result_capacity: u32,
    // How many rows of each body `copy_out` copies.
    copied_rows: i32,
}

// What a pool's one body is, if its ragdolls are props.
const PROP_ROUND: i32 = 1;
const PROP_BOX: i32 = 2;

// The pool at hand.
struct PoolParams {
    domain: i32,
    first: u32,
    stride: u32,
    lanes: u32,
    // The atomic words that count the two ends of a list.
    list_counts: u32,

    rig: i32,
    body_count: i32,
    joint_count: i32,
    bone_count: i32,
    // Of its tree of bodies.
    levels: i32,
    clips: u32,
    // The address of a particle rig's `Cloud`, which is 0 for any other.
    particles: i32,
    // No bounds in its size class reach further than this from their centre.
    reach: f32,
    // 0 while every ragdoll has the rig's own size and mass.
    is_varied: u32,
    // 0 while every ragdoll has all its bodies.
    is_cut: i32,
    // A PROP_ constant, or 0.
    prop: i32,
    // Of each body.
    contact_slots: i32,
    // The atomic words that add up the load on each joint of each slot, or 0.
    loads: u32,
    capacity: u32,
    first_slot: u32,
    counts: u32,
    lists: u32,
    // Of one lane.
    scratch_rows: i32,
    contact_rows: i32,
    // For `relocate`: an array of `PoolMove` in the table.
    moves: i32,
    move_count: i32,

    // The rest is for the GPU alone: where the pool's scratch starts, and which workgroups are the pool's.
    first_scratch_row: u32,
    first_contact_row: u32,
    first_group: u32,
    group_lanes: u32,
    // How far the kernel's second index runs.
    index_count: u32,
    // An array of uniforms has a stride of whole rows.
    spare: u32,
}

// The atomics buffer starts with words that are cleared before each step.
const ATOMIC_SOLVED: u32 = 0u;
const ATOMIC_DROPPED_CONTACTS: u32 = 1u;
const ATOMIC_FAULTS: u32 = 2u;
const ATOMIC_HAS_NEWCOMERS: u32 = 3u;
// The words of a `GuardReport` for each guard.
const ATOMIC_SCENERY_GUARD: u32 = 4u;
const ATOMIC_LIMIT_GUARD: u32 = 8u;
// How many events there are of each rank, the most important first, and how many of them have found a place.
const EVENT_RANKS: i32 = 16;
const ATOMIC_EVENT_RANKS: u32 = 12u;
const ATOMIC_EVENT_PLACES: u32 = 28u;
const ATOMIC_HEADER_WORDS: u32 = 44u;

// The lists of a pool. Each pair shares a range, one list growing from each end.
const LIST_FULL: u32 = 0u;
const LIST_CHEAP: u32 = 1u;
const LIST_KINEMATIC: u32 = 2u;
const POOL_COUNT_WORDS: u32 = 4u;

// The atomic words of each slot.
const SLOT_NEXT: u32 = 0u;    // the next slot in its grid bucket, plus one
const SLOT_RAGDOLL: u32 = 1u; // the address of its state
const SLOT_CALLS: u32 = 2u;   // CALL_ bits, from invocations that may not write its state
const SLOT_REACH: u32 = 3u;   // the bits of its pool's reach
const SLOT_EFFORT: u32 = 4u;  // how much solving its last step took, by which the CPU groups its lanes
const SLOT_TIES: u32 = 5u;    // the address of its `TieRun` while it has a hold in force, or 0
const SLOT_FAMILY: u32 = 6u;  // the same for a holder and its props, which pass through each other; 0 for others
const SLOT_NEIGHBOUR_COUNT: u32 = 7u;
const SLOT_NEIGHBOURS: u32 = 8u;
const MAX_NEIGHBOURS: u32 = 60u;
const SLOT_WORDS: u32 = SLOT_NEIGHBOURS + MAX_NEIGHBOURS;
const SLOT_BITS: u32 = 22u;

const CALL_WAKE: u32 = 1u;
const CALL_ACTIVATE: u32 = 2u;
const CALL_FAULT: u32 = 4u;
// It is a newcomer in a swamped cell, and counts as tangled without a search.
const CALL_SWAMPED: u32 = 8u;
// The other end of one of its holds is not at rest, so it must be awake.
const CALL_TUGGED: u32 = 16u;

// Of the tree in which rays find ragdolls.
const TREE_NODE_WORDS: u32 = 7u;
const TREE_SLOT_WORDS: u32 = 4u;

const NEWCOMERS_BUCKET_WORDS: u32 = 3u;
// The filling of a newcomers' bucket beyond which it is swamped.
const SWAMPED: u32 = 32768u;

// Sums are kept as integers, whose sum does not depend on the order. These are the units in one N·s, and in one metre
// or radian.
const IMPULSE_UNITS: f32 = 4096.0;
const GUARD_UNITS: f32 = 1e6;
// The linear and the angular impulse on a collider, as six numbers of two words each.
const COLLIDER_IMPULSE_WORDS: u32 = 12u;
