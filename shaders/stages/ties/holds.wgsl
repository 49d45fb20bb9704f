// Springs and attachments, before and after the solver. The kernels have a lane for each ragdoll that has an end of a
// hold, and run only in a world that has holds. springs.wgsl has the solver's part.

fn take_hold(ragdoll: u32, kind: u32, args: TieArgs) {
    let before = bits_in_force(ragdoll);
    var ties = load_ties(ragdoll);
    let is_new = (args.continues == 0u) | !has(before, args.bits);
    ties.flags = (ties.flags & ~TIE_SPRINGS) | before | args.bits | select(0u, args.bits << TIE_NEW_SHIFT, is_new);
    store_ties(ragdoll, ties);
    activate(ragdoll, 0.0, CURVE_LINEAR, WOKEN);
    change_flags(ragdoll, select(0u, GRABBED, has(ties.flags, TIE_SPRINGS)), 0u);
}

fn let_go(ragdoll: u32, kind: u32, args: TieArgs) {
    end_holds(ragdoll, args.bits, args.is_reported != 0u);
}

fn bits_in_force(ragdoll: u32) -> u32 {
    let springs = select(0u, TIE_SPRINGS, has(load_status(ragdoll).flags, GRABBED));
    return load_ties(ragdoll).flags & (springs | TIE_ATTACHED);
}

fn end_holds(ragdoll: u32, bits: u32, is_reported: bool) {
    let ended = bits_in_force(ragdoll) & bits;
    if ended == 0u { return; }
    var ties = load_ties(ragdoll);
    ties.flags &= ~ended;
    ties.ended |= select(0u, ended, is_reported);
    store_ties(ragdoll, ties);
    // A dropped prop is still inside the hand.
    let raised = select(0u, FRESH, has(ended, TIE_ATTACHED));
    change_flags(ragdoll, raised, select(GRABBED, 0u, has(ties.flags, TIE_SPRINGS)));
    wake(ragdoll);
    if is_reported { announce(ragdoll, PENDING_TIES_ENDED); }
}

fn own_run() -> TieRun {
    return fetch_tie_run(pool.first + lane_index());
}

fn end_at(number: u32) -> u32 {
    return params.ends + number * u32(END_ROWS);
}

fn has_limb(ragdoll: u32, body: u32) -> bool {
    return (load_status(ragdoll).mode != MODE_EMPTY) & !has_bit(absence_of(ragdoll), body);
}

// Whether neither end has been cut off.
fn has_both_ends(hold: Hold) -> bool {
    var has_ends = has_limb(hold.owner, hold.body);
    if hold.kind >= HOLD_LIMB { has_ends &= has_limb(hold.other, hold.other_body); }
    return has_ends;
}

fn is_in_force(hold: Hold) -> bool {
    return has(bits_in_force(hold.owner), hold.bit) & has_both_ends(hold);
}

// The frame of an end in the world, from its ragdoll's origin, and how it moves there.
fn letter_of_body(ragdoll: u32, body: u32, frame: Placement) -> Letter {
    let pose = load_pose(chosen_body_state(ragdoll, body));
    let motion = load_motion(chosen_body_state(ragdoll, body));
    let lever = rotate(pose.rotation, frame.anchor);
    let velocity = Spatial(motion.angular, motion.linear + cross(motion.angular, lever));
    return Letter(compose(pose.rotation, frame.rotation), pose.center + lever, velocity, InverseInertia());
}

// The same for a hold's target, without the rotation that it asks for. A place in the world or on a collider is given
// from the owner's origin.
fn letter_of_target(hold: Hold) -> Letter {
    let origin = load_origin(hold.owner).point;
    var letter = Letter(IDENTITY, from_origin(origin, hold.whole, hold.part), Spatial(), InverseInertia());
    if hold.kind == HOLD_COLLIDER {
        let shape = shape_from(origin, hold.other);
        letter.rotation = shape.rotation;
        letter.point = shape.position + rotate(shape.rotation, hold.part);
        letter.velocity = Spatial(shape.spin, surface_velocity(shape, letter.point));
    }
    if hold.kind >= HOLD_LIMB { letter = letter_of_body(hold.other, hold.other_body, Placement(IDENTITY, hold.part)); }
    return letter;
}

fn stage_tie(ragdoll: u32, unused: i32) {
    let run = own_run();
    let slot = load_status(ragdoll).slot;
    var is_tied = false;
    for (var index = 0u; index < run.count; index++) {
        let entry = fetch_end_entry(run.first + index);
        let hold = fetch_hold(entry.hold);
        let at = end_at(run.first_end + index);
        store_end_head(at, EndHead());
        if !is_in_force(hold) { continue; }
        if pass_mode() == PASS_WAKING {
            if entry.is_owner != 0u { begin_hold(hold); }
            if is_tugged(hold, entry.is_owner != 0u) { atomic_or(slot_word(slot, SLOT_CALLS), CALL_TUGGED); }
            continue;
        }
        is_tied = true;
        prepare_end(ragdoll, at, entry, hold);
        if hold.kind == HOLD_HOLDER { set_atomic_word(slot_word(slot, SLOT_FAMILY), hold.other + 1u); }
    }
    if !is_tied { return; }
    set_atomic_word(slot_word(slot, SLOT_TIES), pool.first + lane_index());
    share_out_bodies(end_at(run.first_end), run.count);
}

// A hold that is new starts without an impulse, and notes the rotation that it finds.
fn begin_hold(hold: Hold) {
    var ties = load_ties(hold.owner);
    if !has(ties.flags, hold.bit << TIE_NEW_SHIFT) { return; }
    ties.flags &= ~(hold.bit << TIE_NEW_SHIFT);
    store_ties(hold.owner, ties);
    let own = load_pose(chosen_body_state(hold.owner, hold.body)).rotation;
    let found = pack_rotation(relative_to(letter_of_target(hold).rotation, own));
    store_cached_hold(hold.cached, CachedHold(vec3f(), found.x, vec3f(), found.y));
}

// Whether the far side of a hold moves, or may be about to. A sleeper would be an anchor to it, so two that are tied
// fall asleep in the same step.
fn is_tugged(hold: Hold, is_owner: bool) -> bool {
    var velocity = letter_of_target(hold).velocity;
    if hold.kind >= HOLD_LIMB {
        let other = select(hold.owner, hold.other, is_owner);
        let status = load_status(other);
        if has(status.flags, ASLEEP) { return has(pending_calls(status.slot), CALL_WAKE); }
        if is_simulated(status) { return load_rest(other).seconds + params.dt <= SLEEP_SECONDS; }
    }
    return any(velocity.angular != vec3f()) | any(velocity.linear != vec3f());
}

fn will_be_solved(ragdoll: u32) -> bool {
    let status = load_status(ragdoll);
    let is_called = has(pending_calls(status.slot), CALL_WAKE | CALL_TUGGED);
    return is_simulated(status) & (!has(status.flags, ASLEEP) | is_called);
}

fn prepare_end(ragdoll: u32, at: u32, entry: EndEntry, hold: Hold) {
    let is_owner = entry.is_owner != 0u;
    let cached = load_cached_hold(hold.cached);
    var wanted = hold.rotation;
    if has(hold.options, HOLD_FINDS_ROTATION) {
        wanted = unpack_rotation(vec2u(cached.rotation_xy, cached.rotation_zw));
    }
    let body = select(hold.other_body, hold.body, is_owner);
    var head = EndHead(body | END_ON, entry.hold, end_at(entry.other), 0u);
    var frame = EndFrame(select(wanted, IDENTITY, is_owner), select(hold.part, hold.point, is_owner), 1.0, vec3f());
    var slip = Spatial();
    if hold.kind >= HOLD_LIMB {
        let other = select(hold.owner, hold.other, is_owner);
        head.state |= select(0u, END_COUPLED, will_be_solved(other));
        head.state |= select(0u, END_ATTACHED, hold.kind == HOLD_HOLDER);
        head.other_body = chosen_body_state(other, select(hold.body, hold.other_body, is_owner));
        frame.offset = whole_difference(load_origin(other).point, load_origin(ragdoll).point);
    } else {
        var letter = letter_of_target(hold);
        letter.rotation = compose(letter.rotation, wanted);
        post_for_good(head.other, letter);
    }
    if (hold.kind == HOLD_HOLDER) & !is_owner {
        // The prop is in its seat, and moves as that does.
        let seated = letter_of_body(hold.owner, 0u, Placement(IDENTITY, vec3f()));
        let pose = load_pose(chosen_body_state(ragdoll, body));
        frame.rotation = relative_to(pose.rotation, seated.rotation);
        frame.point = unrotate(pose.rotation, frame.offset + seated.point - pose.center);
        let rigid = letter_of_body(ragdoll, body, Placement(frame.rotation, frame.point)).velocity;
        slip = Spatial(seated.velocity.angular - rigid.angular, seated.velocity.linear - rigid.linear);
    }
    store_end_head(at, head);
    store_end_frame(at, frame);
    store_end_slip(at, EndSlip(slip));
    let side = select(-1.0, 1.0, is_owner);
    store_end_impulse(at, EndImpulse(Spatial(cached.angular * side, cached.linear * side), 0.0));
    var letter = letter_of_body(ragdoll, body, Placement(frame.rotation, frame.point));
    letter.velocity = add(letter.velocity, slip);
    post_for_good(at, letter);
}

// For an end that is not solved. One that is posts anew before anyone reads this.
fn post_for_good(at: u32, letter: Letter) {
    for (var copy = 0; copy < 2; copy++) { store_letter(at + u32(copy * LETTER_SIZE), letter); }
}

// Mass splitting, as for contacts. The first round counts a body's coupled ends, and the second tells them.
fn share_out_bodies(first: u32, count: u32) {
    for (var body = 0; body < pool.body_count; body++) {
        var coupled = 0.0;
        for (var round = 0; round < 2; round++) {
            for (var index = 0u; index < count; index++) {
                let at = first + index * u32(END_ROWS);
                let state = load_end_head(at).state;
                if !is_end_on(state, body) | !has(state, END_COUPLED) { continue; }
                if round == 0 {
                    coupled += 1.0;
                } else {
                    var frame = load_end_frame(at);
                    frame.splitting = coupled;
                    store_end_frame(at, frame);
                }
            }
            if coupled < 2.0 { break; }
        }
    }
}

// After the solver: each owner keeps its impulses for the next step, and the springs that were overloaded break.
fn stage_untie(ragdoll: u32, unused: i32) {
    let run = own_run();
    let slot = load_status(ragdoll).slot;
    set_atomic_word(slot_word(slot, SLOT_TIES), 0u);
    set_atomic_word(slot_word(slot, SLOT_FAMILY), 0u);
    for (var index = 0u; index < run.count; index++) {
        let entry = fetch_end_entry(run.first + index);
        if entry.is_owner == 0u { continue; }
        let hold = fetch_hold(entry.hold);
        let at = end_at(run.first_end + index);
        var breaks = true;
        if has(load_end_head(at).state, END_ON) {
            var impulse = load_end_impulse(at);
            if hold.kind >= HOLD_LIMB {
                // Where only the other end was solved, that one knows.
                let other = load_end_impulse(end_at(entry.other));
                let opposite = Spatial(-other.value.angular, -other.value.linear);
                if (impulse.strain == 0.0) & (other.strain > 0.0) { impulse = EndImpulse(opposite, other.strain); }
            }
            let cached = load_cached_hold(hold.cached);
            store_cached_hold(
                hold.cached,
                CachedHold(impulse.value.angular, cached.rotation_xy, impulse.value.linear, cached.rotation_zw),
            );
            breaks = impulse.strain > hold.break_force * params.dt;
        }
        if breaks | has(hold.options, HOLD_FOR_ONE_STEP) { end_holds(ragdoll, hold.bit, breaks); }
    }
}

fn are_family(slot: u32, other_slot: u32) -> bool {
    let family = atomic_word(slot_word(slot, SLOT_FAMILY));
    return (family != 0u) & (family == atomic_word(slot_word(other_slot, SLOT_FAMILY)));
}
