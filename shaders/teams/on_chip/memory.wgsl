// Where a team keeps the solver's scratch: the `work` and `shared` records in workgroup memory, and the rest in each
// body's own registers. What the solver only reads stays in storage. The build generates the accessors, and
// `restore_scratch` and `save_scratch`.
//
// This folder makes a shader of its own. A function here replaces its namesake, which remains as `stored_NAME`.

// The second copy of what partners post, at the same addresses as the first has in the state.
@group(1) @binding(11) var<storage, read_write> mail: array<vec4u>;

var<workgroup> work_rows: array<vec4u, MOST_TEAM_RAGDOLLS * u32(WORK_ROWS)>;
var<workgroup> shared_rows: array<vec4u, WORKGROUP_LANES * SHARED_LIMB_ROWS>;

// What `Params` says of a pass, for the one that the team has got to.
struct Current {
    substep: i32,
    mode: i32,
    // On top of those of the dispatch.
    options: i32,
    // Other ragdolls post while this one reads, so the two copies take turns.
    reads_second_copy: bool,
}

var<private> current: Current;

fn substep() -> i32 { return current.substep; }
fn pass_mode() -> i32 { return current.mode; }
fn pass_options() -> i32 { return params.options | current.options; }

fn limb(body: i32) -> i32 { return body * i32(pool.group_lanes) + i32(member.seat); }

// Every pass over the tree follows its links and goes through the contacts, so these should not wait for storage.
var<workgroup> trees: array<Tree, WORKGROUP_LANES>;
var<workgroup> forks: array<Fork, WORKGROUP_LANES>;
var<private> member_contacts: OwnContacts;

fn tree_of(body: i32) -> Tree { return trees[body]; }
fn fork_of(body: i32) -> Fork { return forks[body]; }
fn own_contacts(body: i32) -> OwnContacts { return member_contacts; }

// A barrier must follow this.
fn copy_tree(invocation: u32) {
    let body = i32(invocation);
    if body < pool.body_count {
        trees[body] = stored_tree_of(body);
        forks[body] = stored_fork_of(body);
    }
}

fn work_index(row: i32) -> u32 { return u32(row) * MOST_TEAM_RAGDOLLS + member.seat; }
fn shared_index(at: i32, row: i32) -> u32 { return u32(row) * WORKGROUP_LANES + u32(at); }

fn read_copy() -> u32 { return u32(current.reads_second_copy); }
fn posted_copy() -> u32 { return u32(!current.reads_second_copy); }

// Between a ragdoll's own limbs a barrier keeps reading and posting apart, so one copy is enough.
fn mail_row(at: u32, is_own: bool) -> vec4u {
    if is_own || !current.reads_second_copy { return state[at]; }
    return mail[at];
}

fn set_mail_row(at: u32, is_own: bool, value: vec4u) {
    if is_own || current.reads_second_copy { state[at] = value; } else { mail[at] = value; }
}

fn set_mail_xyz(at: u32, is_own: bool, value: vec3u) {
    if is_own || current.reads_second_copy { set_state_xyz(at, value); } else { mail[at] = vec4u(value, 0u); }
}
