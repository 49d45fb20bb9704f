// The end of a substep: joints turn, and the tree is rebuilt from its root, so that no joint can come apart.
//
// Rebuilding moves bodies along arcs where their velocities are straight, which would let the centre of mass and the
// angular momentum drift. A shift and a rigid spin put both back.

// What pressed on a ragdoll in a substep, other than its own limbs.
const PRESSED_BY_ANYTHING: u32 = 1u;
const PRESSED_BY_RAGDOLL: u32 = 2u;

//> routine advance
//>     down  follow_parent
//>     each  tally_motion
//>     once  cap_speeds
//>     down  move_body
//>     each  tally_moved_body
//>     each  return_excess
//>     once  restore_momenta

fn stage_advance(ragdoll: u32, unused: i32) {
    walk_agree(ragdoll);
    if enabled(OPTION_WEIGH_JOINTS) { walk_weigh_joints(ragdoll); }
    walk_advance(ragdoll);
    walk_keep_joint_speeds(ragdoll);
}

fn tally_motion(ragdoll: u32, body: i32) {
    let velocity = get_velocity(limb(body)).value;
    let placement = get_placement(limb(body));
    let mass = mass_of(body);
    let center = center_of(body, placement);
    let motion = Spatial(velocity.angular, velocity_at(velocity, center - placement.anchor));
    let gain = motion.linear - get_free_motion(limb(body)).value.linear + params.gravity * params.h;
    set_free_motion(limb(body), FreeMotion(motion));
    let own_spin = full(Symmetric(mass.diagonal, mass.products)) * unrotate(placement.rotation, motion.angular);
    let lever = center - get_placement(limb(0)).anchor;
    var pressed = add_up_contacts(ragdoll, body, placement.anchor);
    if is_held(body) { pressed = add_up_holds(body, pressed); }
    if pool.prop != 0 { keep_ledger(ragdoll, body); }

    var tally = MotionTally();
    tally.position = lever * mass.mass;
    tally.squared_spin = dot(motion.angular, motion.angular);
    tally.momentum = motion.linear * mass.mass;
    tally.angular_momentum = rotate(placement.rotation, own_spin) + cross(lever, tally.momentum);
    tally.velocity_change = length(gain) * mass.mass;
    tally.pushed = pressed.by_obstacles;
    tally.pressed = pressed.marks;
    set_motion_tally(limb(body), tally);
}

fn cap_speeds(ragdoll: u32) {
    var total = MotionTally();
    for (var body = 0; body < pool.body_count; body++) {
        let tally = get_motion_tally(limb(body));
        total.position += tally.position;
        total.squared_spin = max(total.squared_spin, tally.squared_spin);
        total.angular_momentum += tally.angular_momentum;
        total.velocity_change += tally.velocity_change;
        total.momentum += tally.momentum;
        total.pushed += tally.pushed;
        total.pressed |= tally.pressed;
    }

    // The caps slow all motion about the centre of mass alike, and the flight as a whole, so directions are kept.
    let mass = read_rig_info(pool.rig).mass;
    let flight = total.momentum / mass;
    let steady = select(flight, get_velocity(limb(0)).value.linear, is_pinned());
    let slowing = min(1.0, MAX_TURN / params.h * inverseSqrt(max(total.squared_spin, TINY)));
    let capped = limited(steady, MAX_SPEED);
    set_speed_caps(limb(0), SpeedCaps(steady, slowing, capped));

    let warm_start = select(
        min(1.0, STEADY_ACCELERATION * params.h * mass / max(total.velocity_change, TINY)),
        1.0,
        has(total.pressed, PRESSED_BY_RAGDOLL),
    );
    let angular_momentum = (total.angular_momentum - cross(total.position, flight)) * slowing;
    set_conserved(
        limb(0),
        Conserved(total.position / mass, warm_start, angular_momentum, total.pushed, capped, total.pressed),
    );
}

// Turns the body's joint and hangs the body from its parent, which has already moved.
fn move_body(ragdoll: u32, body: i32) {
    let caps = get_speed_caps(limb(0));
    let free = get_free_motion(limb(body)).value;
    let motion = Spatial(free.angular * caps.slowing, caps.capped + (free.linear - caps.steady) * caps.slowing);
    set_free_motion(limb(body), FreeMotion(motion));

    let last_shift = get_correction(WORK).shift;
    let old = get_placement(limb(body));
    var placement: Placement;
    var guard_turn = 0.0;
    if body == 0 {
        let turn = motion.angular * params.h + get_precession(limb(0)).turn;
        placement = Placement(turned(old.rotation, turn), old.anchor + last_shift + motion.linear * params.h);
    } else {
        let tree = tree_of(body);
        let parent = get_placement(limb(tree.parent));
        let old_parent = relative_to(get_moved(limb(tree.parent)).turn, parent.rotation);
        let turn = get_velocity(limb(body)).value.angular - get_velocity(limb(tree.parent)).value.angular;
        var joint = GuardedJoint(relative_to(old_parent, turned(old.rotation, turn * (caps.slowing * params.h))), 0.0);
        if tree.joint != JOINT_KIND_FREE { joint = guarded(body, joint.rotation, get_limit_rows(limb(body)).guards); }
        guard_turn = joint.turn;
        let offset = rotate(parent.rotation, read_anchor(rig_body(body)).from_parent_anchor);
        placement = Placement(compose(parent.rotation, joint.rotation), parent.anchor + offset);
    }
    placement.rotation = normalize(placement.rotation);
    set_placement(limb(body), placement);
    let turn = compose(placement.rotation, conjugate(old.rotation));
    set_moved(limb(body), Moved(turn, placement.anchor - old.anchor - last_shift, guard_turn));
}

// These terms are about the root's new anchor.
fn tally_moved_body(ragdoll: u32, body: i32) {
    let placement = get_placement(limb(body));
    let motion = get_free_motion(limb(body)).value;
    let mass = mass_of(body);
    let axes = rotation_matrix(placement.rotation);
    let inertia = world_inertia(mass, axes);
    let lever = placement.anchor - axes * read_anchor(rig_body(body)).own - get_placement(limb(0)).anchor;

    var tally = MovedTally();
    tally.position = lever * mass.mass;
    tally.angular_momentum = full(inertia) * motion.angular + cross(tally.position, motion.linear);
    tally.inertia = sum(inertia, point_inertia(lever, mass.mass));
    tally.guard_turn = get_moved(limb(body)).guard_turn;
    if body > 0 { tally.excess = enforce_cap(body); }
    set_moved_tally(limb(body), tally);
}

// Returns what the drive still delivered beyond its cap.
fn enforce_cap(body: i32) -> vec3f {
    var drive = get_drive(limb(body));
    if drive.cap == 0.0 { return vec3f(); }
    var joint = get_joint_impulse(limb(body));
    let parent = limb(tree_of(body).parent);
    joint.turn = get_velocity(limb(body)).value.angular - get_velocity(parent).value.angular;
    set_joint_impulse(limb(body), joint);
    let delivered = drive.impulse - drive.damping * joint.turn;
    drive.impulse = limited(delivered, drive.cap);
    set_drive(limb(body), drive);
    return select(vec3f(), delivered - drive.impulse, dot(delivered, delivered) > drive.cap * drive.cap);
}

// The excess goes back to the joint's two bodies, so the cap holds exactly.
fn return_excess(ragdoll: u32, body: i32) {
    var impulse = -get_moved_tally(limb(body)).excess;
    for (var child = first_child(body); child > 0; child = next_sibling(child)) {
        impulse += get_moved_tally(limb(child)).excess;
    }
    if all(impulse == vec3f()) { return; }
    let inertia = world_inertia(mass_of(body), rotation_matrix(get_placement(limb(body)).rotation));
    var motion = get_free_motion(limb(body)).value;
    motion.angular += full(inverse(inertia)) * impulse;
    set_free_motion(limb(body), FreeMotion(motion));
}

fn restore_momenta(ragdoll: u32) {
    var total = MovedTally();
    for (var body = 0; body < pool.body_count; body++) {
        let tally = get_moved_tally(limb(body));
        total.position += tally.position;
        total.angular_momentum += tally.angular_momentum;
        total.inertia = sum(total.inertia, tally.inertia);
        total.guard_turn = max(total.guard_turn, tally.guard_turn);
    }
    if substep() == 0 { set_limit_guard(WORK, LimitGuard()); }
    set_limit_guard(WORK, LimitGuard(max(get_limit_guard(WORK).turn, total.guard_turn)));

    let mass = read_rig_info(pool.rig).mass;
    let wanted = get_conserved(limb(0));
    let center = total.position / mass;
    let slide = get_slide(WORK).velocity;
    var correction = Correction(vec3f(), wanted.warm_start, vec3f(), get_placement(limb(0)).anchor + center);
    var turn = vec3f();
    if !is_pinned() {
        correction.shift = wanted.center + (wanted.capped + slide) * params.h - (get_moved(limb(0)).travel + center);
        let inverse_inertia = full(inverse(sum(total.inertia, point_inertia(center, -mass))));
        let angular_momentum = total.angular_momentum - cross(total.position, wanted.capped);
        correction.spin = inverse_inertia * (wanted.angular_momentum - angular_momentum);
        if !has(wanted.pressed, PRESSED_BY_ANYTHING) { turn = precession(inverse_inertia, wanted.angular_momentum); }
    }
    var carrying = get_carrying(WORK);
    if carrying.share > 0.0 {
        correction.shift = mix(correction.shift, slide * params.h, carrying.share);
        correction.spin *= 1.0 - carrying.share;
        turn *= 1.0 - carrying.share;
        carrying.pushed += wanted.pushed;
        set_carrying(WORK, carrying);
    }
    set_precession(limb(0), Precession(turn));
    set_correction(WORK, correction);
}

// A free body's spin w changes at the rate I^-1 (L x w), by Euler's equations. Turning it by the spin at the start of
// each substep would add h^2 / 2 (L x w) . I^-1 (L x w) of energy every time, until it whirled about its long axis.
// This is the further turn that takes the spin from later in the substep.
fn precession(inverse_inertia: mat3x3f, momentum: vec3f) -> vec3f {
    let change = inverse_inertia * cross(momentum, inverse_inertia * momentum);
    return limited(change * (PRECESSION_SHARE * params.h * params.h), MOST_PRECESSION);
}

struct Pressed {
    marks: u32,
    // The normal impulses of all but the ground.
    by_obstacles: f32,
}

// Adds the substep's contact impulses to the body's total and to those of the colliders.
fn add_up_contacts(ragdoll: u32, body: i32, anchor: vec3f) -> Pressed {
    var pressed = Pressed();
    if own_contacts(body).count == 0u { return pressed; }
    var summary = get_contact_summary(contacts_of(body));
    for (var slot = 0; slot < pool.contact_slots; slot++) {
        if u32(slot) >= summary.count { break; }
        let at = contact(body, slot);
        let held = ContactImpulse(whole_impulse(at), get_contact_impulse(at).link);
        let normal = get_contact_face(at).normal;
        let pressing = dot(held.impulse, normal);
        summary.impulse += pressing;
        let is_ragdoll = (has_partner(held.link) & !is_own(ragdoll, held.link)) | (held.link >= UNYIELDING_KEY);
        let is_outside = is_ragdoll | has(held.link, STATIC_KEY);
        pressed.marks |= select(0u, PRESSED_BY_RAGDOLL, is_ragdoll & (pressing > 0.0));
        pressed.marks |= select(0u, PRESSED_BY_ANYTHING, is_outside & (pressing > 0.0));
        pressed.by_obstacles += select(0.0, pressing, is_outside & !is_ground(held.link, normal));
        let collider = (held.link ^ STATIC_KEY) >> 8u;
        if enabled(OPTION_SUM_COLLIDER_IMPULSES) & (collider < u32(params.collider_count)) & (pressing > 0.0) {
            press_collider(
                collider,
                get_surroundings(WORK).origin,
                anchor + get_contact_place(at).lever,
                Spatial(vec3f(), -held.impulse),
            );
        }
    }
    set_contact_summary(contacts_of(body), summary);
    return pressed;
}
