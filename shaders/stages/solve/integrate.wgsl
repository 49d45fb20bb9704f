// The start of a substep, with one invocation per body: forces, the PD drive, and each body's inertia and momentum
// about its anchor. PASS_RETRY repeats the last part for ragdolls whose drives exceeded their caps.

// More than any speed or impulse, and yet its square is finite.
const UNBOUNDED: f32 = 1e12;

fn stage_integrate(ragdoll: u32, body: i32) {
    if !is_due_for_projection() { return; }
    let placement = get_placement(limb(body));
    let axes = rotation_matrix(placement.rotation);
    let to_center = -(axes * read_anchor(rig_body(body)).own);
    var motion = get_free_motion(limb(body)).value;
    if pass_mode() != PASS_RETRY {
        motion = accelerated(body, placement.anchor + to_center);
        if is_lifeless() { motion.angular = resisted_spin(ragdoll, body, motion.angular); }
        set_free_motion(limb(body), FreeMotion(motion));
        refresh_contacts(ragdoll, body, Spatial(motion.angular, velocity_at(motion, -to_center)));
        if body > 0 { prepare_joint(body, placement.rotation); }
    } else if body > 0 {
        var drive = get_drive(limb(body));
        drive.impulse *= drive.relief;
        drive.damping *= drive.relief;
        drive.relief = 1.0;
        set_drive(limb(body), drive);
    }

    let mass = mass_of(body);
    let inertia = world_inertia(mass, axes);
    var momentum = impulse_at(motion.linear * mass.mass, to_center);
    momentum.angular += full(inertia) * motion.angular;
    let count = own_contacts(body).count;
    for (var slot = 0; slot < pool.contact_slots; slot++) {
        if u32(slot) >= count { break; }
        let at = contact(body, slot);
        momentum = add(momentum, impulse_at(get_contact_impulse(at).impulse, get_contact_place(at).lever));
    }
    if is_held(body) { momentum = add(momentum, held_impulses(body)); }
    set_pending(limb(body), Pending(momentum));

    let c = to_center * mass.mass;
    let mixed = mat3x3f(vec3f(0.0, c.z, -c.y), vec3f(-c.z, 0.0, c.x), vec3f(c.y, -c.x, 0.0));
    let about_anchor = sum(inertia, point_inertia(to_center, mass.mass));
    set_articulated_inertia(limb(body), ArticulatedInertia(about_anchor, mixed, Symmetric(vec3f(mass.mass), vec3f())));
}

// The body's motion with the last substep's correction applied. `center` is as yet without the correction's shift.
fn corrected_motion(body: i32, center: vec3f) -> Spatial {
    let correction = get_correction(WORK);
    let motion = get_free_motion(limb(body)).value;
    return add(motion, Spatial(correction.spin, cross(correction.spin, center - correction.center)));
}

fn is_pinned() -> bool {
    return is_pinned_by(get_setup(WORK).flags);
}

fn accelerated(body: i32, center: vec3f) -> Spatial {
    let info = read_rig_info(pool.rig);
    let motion = corrected_motion(body, center);
    let assist = get_outside(WORK).value;
    let assisted = select(params.h, 0.0, is_pinned());
    // What is carried feels neither weight nor drag.
    let seconds = params.h * (1.0 - carried_share(body));
    let linear = params.gravity * seconds + velocity_at(assist, center - get_correction(WORK).center) * assisted;
    return Spatial(
        (motion.angular + assist.angular * assisted) * (1.0 / (1.0 + seconds * info.angular_damping)),
        (motion.linear + linear) * (1.0 / (1.0 + seconds * info.linear_damping)),
    );
}

// Moves a contact with the substep that has just ended. The normal stays as it was found.
fn carried(body: i32, slot: i32) -> ContactPlace {
    let at = contact(body, slot);
    let place = get_contact_place(at);
    let moved = get_moved(limb(body));
    // What turns with the body is the point on the capsule's axis. Only a scenery key still says which capsule.
    let link = get_contact_impulse(at).link;
    var radius = read_shape(rig_body(body)).radius;
    for (var index = 1; index < tree_of(body).capsule_count; index++) {
        let is_this = (link & (UNYIELDING_KEY | 0x18u)) == (STATIC_KEY | u32(index * 8));
        radius = select(radius, read_shape(rig_body(body) + index * SHAPE_SIZE).radius, is_this);
    }
    let to_axis = get_contact_face(at).normal * radius;
    let lever = rotate(moved.turn, place.lever + to_axis) - to_axis;
    let own_travel = moved.travel + get_correction(WORK).shift + lever - place.lever;
    let travel = own_travel - get_contact_surface(at).velocity * params.h;
    return ContactPlace(lever, place.gap + dot(get_contact_face(at).normal, travel));
}

fn refresh_contacts(ragdoll: u32, body: i32, velocity: Spatial) {
    let count = own_contacts(body).count;
    let scale = read_rig_info(pool.rig).scale;
    for (var slot = 0; slot < pool.contact_slots; slot++) {
        if u32(slot) >= count { break; }
        let at = contact(body, slot);
        let link = get_contact_impulse(at).link;
        if substep() > 0 {
            set_contact_impulse(
                at,
                ContactImpulse(get_contact_impulse(at).impulse * get_correction(WORK).warm_start, link),
            );
            if has_partner(link) {
                set_contact_surface(at, ContactSurface(received_velocity(ragdoll, link).velocity, 0.0));
            }
            set_contact_place(at, carried(body, slot));
        }
        let place = get_contact_place(at);
        let face = get_contact_face(at);
        var surface = get_contact_surface(at);
        let push_out = min(BAUMGARTE * max(-place.gap - SLOP * scale, 0.0) / params.h, PUSH_OUT_SPEED * sqrt(scale));
        surface.bias = select(push_out, -place.gap / params.h, place.gap > 0.0);
        if pool.prop != 0 { surface.bias = select(surface.bias, 0.0, is_seated(at)); }

        let restitution = unpack_halves(face.material).y;
        let closing = dot(face.normal, surface.velocity - velocity_at(velocity, place.lever));
        if (restitution > 0.0) & (closing > BOUNCE_SPEED * sqrt(scale)) & (closing * params.h > place.gap) {
            // This substep's gravity is not part of the speed at which it arrived.
            surface.bias = max(surface.bias, restitution * (closing + dot(face.normal, params.gravity) * params.h));
        }
        set_contact_surface(at, surface);
    }
}

fn prepare_joint(body: i32, rotation: vec4f) {
    let tree = tree_of(body);
    let parent_rotation = get_placement(limb(tree.parent)).rotation;
    var drive = Drive();
    drive.relief = 1.0;
    if get_carrying(WORK).share > 0.0 {
        drive.carried = get_drive(limb(body)).carried;
        drive.room = get_drive(limb(body)).room;
    }
    var rows = LimitRows();
    if tree.joint != JOINT_KIND_FREE { rows = limit_rows(body, parent_rotation, rotation, drive.room); }
    rows.friction = read_gains(rig_body(body)).friction * params.h * (1.0 - drive.carried);
    set_limit_rows(limb(body), rows);
    var joint = get_joint_impulse(limb(body));
    joint.swing *= get_correction(WORK).warm_start;
    joint.twist *= get_correction(WORK).warm_start;
    set_joint_impulse(limb(body), joint);

    let drive_target = get_drive_target(limb(body));
    if drive_target.strength > 0.0 {
        // PD on the state at the end of the substep: with the error e at its start, the impulse is
        // h kp (-e + h (w_aim - w)) + h kd (w_aim - w) = (D w_aim - h kp e) - D w. Any gain is stable. See Tan, Liu
        // and Turk, "Stable Proportional-Derivative Controllers" (2011).
        let gains = read_gains(rig_body(body));
        let aim = turned(drive_target.rotation, drive_target.spin * (f32(substep()) * params.h - params.dt));
        let error = turn_between(compose(parent_rotation, aim), rotation);
        let gain = params.h * drive_target.strength * drive_target.stiffness;
        drive.damping = gain * (gains.kd + params.h * gains.kp);
        drive.impulse = drive.damping * rotate(parent_rotation, drive_target.spin) - gain * gains.kp * error;
        drive.impulse += drive_target.torque * (params.h * drive_target.strength);
        drive.cap = params.h * drive_target.strength * gains.max_torque;
        if tree.joint == JOINT_KIND_HINGE { drive.impulse = rows.twist_axis * dot(rows.twist_axis, drive.impulse); }

        // Weakening both terms alike keeps the drive implicit, so that a saturated joint is still damped.
        let slip = LEAST_SLIP + select(0.0, JOLT_SLIP * get_setup(WORK).jolt, substep() == 0);
        let expected = max(length(drive.impulse - drive.damping * joint.turn), drive.damping * slip);
        let share = min(1.0, CAP_HEADROOM * drive.cap / max(expected, TINY));
        drive.impulse *= share;
        drive.damping *= share;
    }
    set_drive(limb(body), drive);
    if is_absent(body) | is_absent(tree.parent) { lock_joint(body); }
}

// With a damper that far outweighs the ragdoll, and no limits to fight it.
fn lock_joint(body: i32) {
    let info = read_rig_info(pool.rig);
    var drive = get_drive(limb(body));
    drive.impulse = vec3f();
    drive.damping = LOCKING_DAMPING * info.mass * info.scale * info.scale;
    drive.cap = UNBOUNDED;
    set_drive(limb(body), drive);
    var rows = get_limit_rows(limb(body));
    rows.swing_speed = UNBOUNDED;
    rows.twist_speeds = vec2f(-UNBOUNDED, UNBOUNDED);
    rows.friction = 0.0;
    set_limit_rows(limb(body), rows);
}
