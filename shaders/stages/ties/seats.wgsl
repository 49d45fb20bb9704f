// Keeps attached props exactly where their holders have them. The hold between the two passes on the forces within a
// step, and whatever error it leaves is taken out here, so that none builds up.

// A prop's rotation and centre in the frame of the body that holds it, `delay` before the step's end.
fn grip_on_body(ragdoll: u32, hold: Hold, delay: f32) -> Placement {
    var key = JointKey(IDENTITY, vec3f(), 0.0, vec3f());
    for (var joint = 0; joint < pool.joint_count; joint++) {
        if u32(joint) == hold.joint { key = bone_on_body(ragdoll, load_status(ragdoll), joint, delay); }
    }
    let offset = rotate(key.rotation, hold.part * own_proportions().size);
    return Placement(compose(key.rotation, hold.rotation), key.translation + offset);
}

fn is_holder_of(entry: EndEntry, hold: Hold) -> bool {
    return (entry.is_owner == 0u) & (hold.kind == HOLD_HOLDER);
}

// One lane for each holder.
fn stage_find_seats(ragdoll: u32, unused: i32) {
    let run = own_run();
    let status = load_status(ragdoll);
    for (var index = 0u; index < run.count; index++) {
        let entry = fetch_end_entry(run.first + index);
        let hold = fetch_hold(entry.hold);
        if !is_holder_of(entry, hold) { continue; }
        // A bone such as a hand moves on its body.
        let moves = has(status.flags, AIM_MOVES) & !has(status.flags, ASLEEP);
        var grip = Placement();
        var earlier = Placement();
        for (var steps_ago = 1; steps_ago >= 0; steps_ago--) {
            earlier = grip;
            grip = grip_on_body(ragdoll, hold, select(0.0, f32(steps_ago) * params.dt, moves));
        }
        let seated = letter_of_body(ragdoll, hold.other_body, grip);
        let rotation = load_pose(chosen_body_state(ragdoll, hold.other_body)).rotation;
        let is_dead = has(status.flags, DEAD) & !has(hold.options, HOLD_OUTLASTS_DEATH);
        store_seat(
            hold.prop,
            Seat(
                normalize(seated.rotation),
                seated.point,
                u32(is_dead | !has_limb(ragdoll, hold.other_body)),
                load_origin(ragdoll).point,
                seated.velocity.angular + rotate(rotation, turn_between(earlier.rotation, grip.rotation)) / params.dt,
                seated.velocity.linear + rotate(rotation, grip.anchor - earlier.anchor) / params.dt,
            ),
        );
    }
}

// One lane for each prop that the host has attached.
fn stage_take_seat(ragdoll: u32, unused: i32) {
    if !has(load_ties(ragdoll).flags, TIE_ATTACHED) { return; }
    let seat = load_seat(prop_state(ragdoll));
    let pose = load_pose(body_state(ragdoll, 0));
    let origin = load_origin(ragdoll);
    let moved = length(from_origin(origin.point, seat.origin, seat.center) - pose.center)
        + length(turn_between(pose.rotation, seat.rotation)) * read_mass(rig_body(0)).radius;
    let sleeps = has(load_status(ragdoll).flags, ASLEEP) & (moved < SEAT_TOLERANCE);
    if !sleeps {
        if has(load_status(ragdoll).flags, ASLEEP) { wake(ragdoll); }
        shift_origin(ragdoll, whole_difference(seat.origin, origin.point));
        publish_prop(ragdoll, seat.center, seat.rotation, Spatial(seat.angular, seat.linear));
        // An animation may take it through anything, so its past says nothing of the side that it belongs on.
        store_previous(body_state(ragdoll, 0), Previous(seat.center, seat.rotation, 0u));
        change_flags(ragdoll, 0u, FRESH | GHOST);
    }
    if seat.is_given_up != 0u { end_holds(ragdoll, TIE_ATTACHED, true); }
}

// One lane for each holder, after its picture and before those of the props.
fn stage_show_seats(ragdoll: u32, unused: i32) {
    let run = own_run();
    let status = load_status(ragdoll);
    for (var index = 0u; index < run.count; index++) {
        let entry = fetch_end_entry(run.first + index);
        let hold = fetch_hold(entry.hold);
        if !is_holder_of(entry, hold) { continue; }
        let body = shown_body_of(status.slot - pool.first_slot, hold.other_body);
        let grip = grip_on_body(ragdoll, hold, shown_delay(status));
        let center = body.anchor + rotate(body.rotation, grip.anchor);
        store_shown_seat(
            hold.prop,
            ShownSeat(
                normalize(compose(body.rotation, grip.rotation)),
                from_origin(load_origin(hold.owner).point, load_origin(ragdoll).point, center),
            ),
        );
    }
}
