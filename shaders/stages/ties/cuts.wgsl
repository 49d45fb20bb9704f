// Severing. The part beyond a joint becomes a ragdoll of its own, in a slot of the same pool that the host has set
// aside. Each of the two then lacks the other's bodies; see common/absence.wgsl.

// The impulse through each joint, in the substep that has just been solved.
//> routine weigh_joints if has_breakable_joints
//>     down  follow_parent
//>     up    hand_up_load

fn has_breakable_joints() -> bool {
    return pool.loads != 0u;
}

fn load_word(slot: u32, body: u32) -> u32 {
    return pool.loads + (slot - pool.first_slot) * u32(pool.body_count) + body;
}

// What a subtree has gained, and neither a contact nor a hold has given it, came through its joint.
fn hand_up_load(ragdoll: u32, body: i32) {
    let placement = get_placement(limb(body));
    let velocity = velocity_at(get_velocity(limb(body)).value, center_of(body, placement) - placement.anchor);
    var load = (velocity - get_free_motion(limb(body)).value.linear) * mass_of(body).mass;
    if is_held(body) { load -= held_impulses(body).linear; }
    let count = own_contacts(body).count;
    for (var slot = 0; slot < pool.contact_slots; slot++) {
        if u32(slot) >= count { break; }
        load -= get_contact_impulse(contact(body, slot)).impulse;
    }
    for (var child = first_child(body); child > 0; child = next_sibling(child)) {
        load += get_pending(limb(child)).value.linear;
    }
    set_pending(limb(body), Pending(Spatial(vec3f(), load)));
    let at = load_word(get_surroundings(WORK).slot, u32(body));
    set_atomic_word(at, bitcast<u32>(bitcast<f32>(atomic_word(at)) + length(load)));
}

fn is_made(cut: Cut) -> bool {
    let status = load_status(cut.piece);
    return (status.mode != MODE_EMPTY) & (status.generation == cut.generation);
}

fn has_joint(ragdoll: u32, cut: Cut) -> bool {
    return has_limb(ragdoll, cut.body) & has_limb(ragdoll, cut.parent);
}

// One lane for each ragdoll that has cuts. It works on the ragdoll's pieces too, since one may be cut again.
fn stage_cut(ragdoll: u32, unused: i32) {
    let run = own_run();
    for (var index = 0u; index < run.count; index++) {
        let cut = fetch_cut(run.first + index * u32(CUT_ROWS));
        if is_made(cut) { continue; }
        var whole = select(NOTHING, ragdoll, has_joint(ragdoll, cut));
        for (var other = 0u; (other < run.count) & (whole == NOTHING); other++) {
            let earlier = fetch_cut(run.first + other * u32(CUT_ROWS));
            whole = select(whole, earlier.piece, is_made(earlier) & has_joint(earlier.piece, cut));
        }
        if whole == NOTHING { continue; }
        var load = 0.0;
        if (pass_mode() != PASS_POSING) & has_breakable_joints() {
            load = bitcast<f32>(atomic_word(load_word(load_status(whole).slot, cut.body)));
        }
        if load >= cut.impulse { split(ragdoll, whole, cut); }
    }
}

// `whole` has the joint. It is `source`, or a piece of that.
fn split(source: u32, whole: u32, cut: Cut) {
    let before = load_status(cut.piece).flags;
    let wake_sphere = load_wake_sphere(cut.piece);
    for (var row = 0; row < RAGDOLL_ROWS + pool.body_count * BODY_ROWS; row++) {
        set_state_row(cut.piece + u32(row), state_row(whole + u32(row)));
    }
    store_wake_sphere(cut.piece, wake_sphere);
    let flags = (load_status(whole).flags & (OWN_FLOOR | FAR)) | (before & DISTURBS) | LIMP | DEAD | FRESH | HAS_EVENTS;
    store_status(cut.piece, Status(MODE_ACTIVE, flags, cut.slot, cut.generation));
    store_pending_events(cut.piece, PendingEvents(PENDING_SEVERED, NOTHING, 0u, 0u));
    store_counts(cut.piece, Counts(0u, 0u, 1u, load_counts(whole).tint));
    store_terrain(cut.piece, Terrain());
    store_ties(cut.piece, Ties());
    var muscles = MuscleState();
    muscles.rigidity = load_muscle_state(whole).rigidity;
    store_muscle_state(cut.piece, muscles);
    for (var body = 0; body < pool.body_count; body++) {
        store_muscle(body_state(cut.piece, body), Muscle(0.0, 1.0, 0.0, 0.0));
    }
    forget_contacts(cut.piece);

    let status = load_status(source);
    let lacking = load_absence(whole);
    let named = ((status.slot - pool.first_slot) << 8u) | cut.body;
    reshape(cut.piece, Absence(lacking.low | ~cut.low, lacking.high | ~cut.high, named, status.generation));
    reshape(whole, Absence(lacking.low | cut.low, lacking.high | cut.high, lacking.source, lacking.source_generation));
}

fn reshape(ragdoll: u32, absence: Absence) {
    store_absence(ragdoll, absence);
    var proportions = load_proportions(ragdoll);
    proportions.kept = 0.0;
    for (var body = 0; body < pool.body_count; body++) {
        let share = read_unscaled_mass(rig_body(body)).mass / read_unscaled_rig_info(pool.rig).mass;
        proportions.kept += share * select(1.0, ABSENT_MASS, has_bit(vec2u(absence.low, absence.high), u32(body)));
    }
    store_proportions(ragdoll, proportions);
    var ties = load_ties(ragdoll);
    ties.flags |= TIE_RESHAPED;
    store_ties(ragdoll, ties);
}

// One lane for each ragdoll that has cuts, and for each of their pieces. Only a lane of its own sees a ragdoll's new
// proportions.
fn stage_close_cuts(ragdoll: u32, unused: i32) {
    var ties = load_ties(ragdoll);
    if (load_status(ragdoll).mode == MODE_EMPTY) | !has(ties.flags, TIE_RESHAPED) { return; }
    ties.flags &= ~TIE_RESHAPED;
    store_ties(ragdoll, ties);
    var extent = empty_extent();
    for (var body = 0; body < pool.body_count; body++) {
        let pose = load_pose(body_state(ragdoll, body));
        let motion = load_motion(body_state(ragdoll, body));
        publish_body(ragdoll, body, pose.center, pose.rotation, Spatial(motion.angular, motion.linear));
        extent = extended(extent, body, pose.center, pose.rotation, Spatial(motion.angular, motion.linear));
    }
    publish_extent(ragdoll, extent);
    wake(ragdoll);
    if is_lame() { activate(ragdoll, 0.0, CURVE_LINEAR, WOKEN); }
}

// A reset gives a ragdoll its bodies back.
fn make_whole(ragdoll: u32) {
    store_absence(ragdoll, Absence());
    let proportions = load_proportions(ragdoll);
    store_proportions(ragdoll, Proportions(proportions.size, proportions.mass, 1.0));
}
