// The only functions that reach a buffer, and `whole_difference`. `src/cpu/lanes.rs` has one of the same name for each.
//
// Rows are kept as integers so that no driver flushes or rewrites the bits of a word that is no float.

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<uniform> pools: array<PoolParams, MOST_POOLS_AT_ONCE>;
@group(1) @binding(0) var<storage, read> table: array<vec4u>;
@group(1) @binding(1) var<storage, read_write> state: array<vec4u>;
@group(1) @binding(2) var<storage, read> poses: array<vec4u>;
// The stages of a step bind these four...
@group(1) @binding(3) var<storage, read_write> scratch: array<vec4u>;
@group(1) @binding(4) var<storage, read_write> contacts: array<vec4u>;
@group(1) @binding(5) var<storage, read_write> atomics: array<atomic<u32>>;
@group(1) @binding(6) var<storage, read_write> results: array<vec4u>;
// ...and those that pose the picture bind these.
@group(1) @binding(7) var<storage, read_write> palette: array<vec4u>;
@group(1) @binding(8) var<storage, read_write> previous_palette: array<vec4u>;
@group(1) @binding(9) var<storage, read_write> instances: array<vec4u>;
@group(1) @binding(10) var<storage, read_write> shown_bodies: array<vec4u>;

var<private> pool: PoolParams;
var<private> lane: u32;
var<private> proportions: Proportions = Proportions(1.0, 1.0, 1.0);
var<private> lane_item: u32;

// What a workgroup works on.
struct Group {
    first_lane: u32,
    // The kernel's second index.
    index: i32,
    levels: i32,
}

// A dispatch has the workgroups of each of its pools in a row, and those of a pool index by index.
fn enter_pool(workgroup_id: vec3u) -> Group {
    let group = workgroup_id.y * GROUPS_PER_ROW + workgroup_id.x;
    var low = 0u;
    var high = params.pool_count;
    while high - low > 1u {
        let middle = (low + high) / 2u;
        if pools[middle].first_group <= group { low = middle; } else { high = middle; }
    }
    let entered = pools[low];
    pool = entered;
    let per_index = (entered.lanes + entered.group_lanes - 1u) / entered.group_lanes;
    let index = (group - entered.first_group) / per_index;
    let first_lane = (group - entered.first_group - index * per_index) * entered.group_lanes;
    return Group(select(entered.lanes, first_lane, index < entered.index_count), i32(index), entered.levels);
}

fn claimed(item: u32) -> u32 {
    lane_item = item;
    if pool.is_varied != 0u { proportions = load_proportions(item); }
    return item;
}

// Those of the lane's ragdoll, as the kernel began.
fn own_proportions() -> Proportions { return proportions; }

// The bits of its `Absence`, in a pool that has been cut. A kernel that changes them must not ask.
fn absent_bodies() -> vec2u { return state[lane_item + u32(ABSENCE_AT)].xy; }

// The item of a lane in a range or in the table, or NOTHING.
fn claim_lane(index: u32) -> u32 {
    lane = index;
    if index >= pool.lanes { return NOTHING; }
    if pool.domain == DOMAIN_RANGE { return claimed(pool.first + index * pool.stride); }
    return claimed(table[pool.first + index].x);
}

// The same where the domain may also be a list.
fn claim_listed_lane(index: u32) -> u32 {
    if pool.domain != DOMAIN_LIST { return claim_lane(index); }
    lane = index;
    let front = atomicLoad(&atomics[pool.list_counts]);
    let back = atomicLoad(&atomics[pool.list_counts + 1u]);
    if index >= pool.lanes || (index >= front && index < pool.lanes - back) { return NOTHING; }
    return claimed(atomicLoad(&atomics[pool.first + index]));
}

// The order within a list varies from run to run. No result depends on which lane a ragdoll gets.
fn enlist(ragdoll: u32, list: u32, is_crowded: bool) {
    let place = atomicAdd(&atomics[pool.counts + list], 1u);
    let index = select(place, pool.lanes - 1u - place, list == LIST_CHEAP);
    atomicStore(&atomics[pool.lists + (list >> 1u) * pool.lanes + index], ragdoll);
}

fn lane_index() -> u32 { return lane; }

// `to - start`, for points in whole metres. DXC and Metal reorder sums of floats, and would round away the fraction
// that is added next. They cannot reorder across integers.
fn whole_difference(to: vec3f, start: vec3f) -> vec3f { return vec3f(vec3i(to) - vec3i(start)); }

fn table_row(at: i32) -> vec4u { return table[at]; }
fn table_indices(at: i32) -> vec4i { return bitcast<vec4i>(table[at]); }
fn gather_table_row(at: u32) -> vec4u { return table[at]; }
fn pose_row(at: u32) -> vec4u { return poses[at]; }

fn state_row(at: u32) -> vec4u { return state[at]; }
fn set_state_row(at: u32, value: vec4u) { state[at] = value; }
fn set_state_xyz(at: u32, value: vec3u) {
    state[at].x = value.x;
    state[at].y = value.y;
    state[at].z = value.z;
}

// What the two sides of a contact tell each other. `is_own` says that both are limbs of one ragdoll.
fn mail_row(at: u32, is_own: bool) -> vec4u { return state[at]; }
fn set_mail_row(at: u32, is_own: bool, value: vec4u) { state[at] = value; }
fn set_mail_xyz(at: u32, is_own: bool, value: vec3u) { set_state_xyz(at, value); }

fn set_result_row(at: u32, value: vec4u) { results[at] = value; }

// The lanes of a workgroup read neighbouring rows together. A pool's last lanes may be fewer.
fn interleaved(at: u32, rows: i32) -> u32 {
    let first = lane & ~(WORKGROUP_LANES - 1u);
    return first * u32(rows) + at * min(pool.capacity - first, WORKGROUP_LANES) + (lane - first);
}
fn scratch_index(at: i32) -> u32 { return pool.first_scratch_row + interleaved(u32(at), pool.scratch_rows); }
fn contact_index(at: u32) -> u32 { return pool.first_contact_row + interleaved(at, pool.contact_rows); }

fn scratch_row(at: i32) -> vec4u { return scratch[scratch_index(at)]; }
fn set_scratch_row(at: i32, value: vec4u) { scratch[scratch_index(at)] = value; }
fn contact_row(at: i32) -> vec4u { return contacts[contact_index(u32(at))]; }
fn set_contact_row(at: i32, value: vec4u) { contacts[contact_index(u32(at))] = value; }
fn scatter_contact_row(at: u32, value: vec4u) { contacts[contact_index(at)] = value; }

fn atomic_word(at: u32) -> u32 { return atomicLoad(&atomics[at]); }
fn set_atomic_word(at: u32, value: u32) { atomicStore(&atomics[at], value); }
fn atomic_add(at: u32, value: u32) -> u32 { return atomicAdd(&atomics[at], value); }
fn atomic_exchange(at: u32, value: u32) -> u32 { return atomicExchange(&atomics[at], value); }
fn atomic_or(at: u32, value: u32) { atomicOr(&atomics[at], value); }
fn atomic_max(at: u32, value: u32) { atomicMax(&atomics[at], value); }

// Into a sorted list of `count` atomic words that only this invocation uses. Beyond MAX_NEIGHBOURS the largest goes.
fn insert_sorted(list: u32, count: u32, entry: u32) {
    var place = count;
    while place > 0u {
        let before = atomic_word(list + place - 1u);
        if before < entry { break; }
        if place < MAX_NEIGHBOURS { set_atomic_word(list + place, before); }
        place -= 1u;
    }
    if place < MAX_NEIGHBOURS { set_atomic_word(list + place, entry); }
}

fn palette_row(at: u32) -> vec4u { return palette[at]; }
fn set_palette_row(at: u32, value: vec4u) { palette[at] = value; }
fn set_previous_palette_row(at: u32, value: vec4u) { previous_palette[at] = value; }
fn instance_row(at: u32) -> vec4u { return instances[at]; }
fn set_instance_row(at: u32, value: vec4u) { instances[at] = value; }
fn shown_body_row(at: u32) -> vec4u { return shown_bodies[at]; }
fn set_shown_body_row(at: u32, value: vec4u) { shown_bodies[at] = value; }
