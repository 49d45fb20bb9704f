// Where the records of a body or contact start.

fn body_state(ragdoll: u32, body: i32) -> u32 {
    return ragdoll + u32(RAGDOLL_ROWS + body * BODY_ROWS);
}

// For a body that differs between lanes.
fn chosen_body_state(ragdoll: u32, body: u32) -> u32 {
    return ragdoll + u32(RAGDOLL_ROWS) + body * u32(BODY_ROWS);
}

fn rig_body(body: i32) -> i32 {
    return pool.rig + RIG_ROWS + body * RIG_BODY_ROWS;
}

fn chosen_rig_body(body: u32) -> u32 {
    return u32(rig_body(0)) + body * u32(RIG_BODY_ROWS);
}

fn tree_of(body: i32) -> Tree {
    return read_tree(rig_body(body));
}

fn fork_of(body: i32) -> Fork {
    return read_fork(rig_body(body));
}

fn first_child(body: i32) -> i32 {
    return tree_of(body).first_child;
}

fn next_sibling(body: i32) -> i32 {
    return fork_of(body).next_sibling;
}

fn in_level_order(turn: i32) -> i32 {
    return read_turn(rig_body(turn)).in_level_order;
}

fn in_any_order(turn: i32) -> i32 {
    return read_turn(rig_body(turn)).in_any_order;
}

fn rig_joint(joint: i32) -> i32 {
    return rig_body(pool.body_count) + joint * RIG_JOINT_ROWS;
}

fn rig_leg(side: i32) -> RigLeg {
    return read_rig_leg(pool.rig + side * RIG_LEG_SIZE);
}

// The address of the `work` records.
const WORK: i32 = 0;

fn limb(body: i32) -> i32 {
    return WORK_ROWS + body * LIMB_ROWS;
}

fn contacts_of(body: i32) -> i32 {
    return body * (CONTACTS_ROWS + CONTACT_SLOTS * CONTACT_ROWS);
}

fn contact(body: i32, slot: i32) -> i32 {
    return contacts_of(body) + CONTACTS_ROWS + slot * CONTACT_ROWS;
}

// The part of a body's `ContactSummary` that no longer changes once its contacts are paired.
struct OwnContacts {
    count: u32,
    marks: u32,
}

// For the body that a step of the solver runs for, and no other.
fn own_contacts(body: i32) -> OwnContacts {
    let summary = get_contact_summary(contacts_of(body));
    return OwnContacts(summary.count, summary.marks);
}

// From a body's address to that of a contact's `CachedContact`. Each eight are followed by their `PartnerVelocity`.
fn slot_row(slot: i32) -> u32 {
    return u32(slot + (slot & -CONTACT_SLOTS));
}

fn prop_state(ragdoll: u32) -> u32 {
    return body_state(ragdoll, 1) + u32((PROP_CONTACT_SLOTS / CONTACT_SLOTS - 1) * SPARE_CONTACTS_ROWS + SPRINGS_ROWS);
}

// For the records that are in the atomics buffer.
fn atomic_row(at: u32) -> vec4u {
    let word = 4u * at;
    return vec4u(atomic_word(word), atomic_word(word + 1u), atomic_word(word + 2u), atomic_word(word + 3u));
}

fn set_atomic_row(at: u32, value: vec4u) {
    for (var part = 0; part < 4; part++) { set_atomic_word(4u * at + u32(part), value[part]); }
}

// Which copy of a `Letter` is read, and which is posted to.
fn read_copy() -> u32 {
    return 0u;
}

fn posted_copy() -> u32 {
    return 0u;
}

fn slot_word(slot: u32, word: u32) -> u32 {
    return params.slots + slot * SLOT_WORDS + word;
}

// Stages ask these three and not `params`, because a team goes through many passes in one dispatch.
fn substep() -> i32 {
    return params.substep;
}

fn pass_mode() -> i32 {
    return params.mode;
}

fn pass_options() -> i32 {
    return params.options;
}

fn enabled(option: i32) -> bool {
    return (pass_options() & option) != 0;
}
