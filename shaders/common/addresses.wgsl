// Where the records of a body or contact start.

fn body_state(ragdoll: u32, body: i32) -> u32 {
    return ragdoll + u32(RAGDOLL_ROWS + body * BODY_ROWS);
}

// For a body that differs between lanes.
fn chosen_body_state(ragdoll: u32, body: u32) -> u32 {
    return ragdoll + u32(RAGDOLL_ROWS) + body * u32(BODY_ROWS);
}

fn rig_body(body: i32) -> i32 {
    return params.rig + RIG_ROWS + body * RIG_BODY_ROWS;
}

fn chosen_rig_body(body: u32) -> u32 {
    return u32(rig_body(0)) + body * u32(RIG_BODY_ROWS);
}

fn rig_joint(joint: i32) -> i32 {
    return rig_body(params.body_count) + joint * RIG_JOINT_ROWS;
}

fn rig_leg(side: i32) -> RigLeg {
    return read_rig_leg(params.rig + side * RIG_LEG_SIZE);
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

fn slot_word(slot: u32, word: u32) -> u32 {
    return params.slots + slot * SLOT_WORDS + word;
}

fn enabled(option: i32) -> bool {
    return (params.options & option) != 0;
}
