// Carries a ragdoll along its animation. One invocation per ragdoll.
//
// Clips are not physical, so no muscle can follow them. Each body is therefore given the change of velocity that the
// animation implies (feed-forward), and is relieved of its weight. An undisturbed ragdoll then follows exactly with
// idle muscles. What a blow or a contact adds is left to the muscles and to a bounded spring on each body (feedback).
//
// The weight is not lost: it presses on the ground wherever the clip stands on that, as a preload of those contacts. So
// feet grip, and colliders feel the load.

fn stage_carry(ragdoll: u32, unused: i32) {
    var carrying = get_carrying(WORK);
    if carrying.share == 0.0 { return; }
    let carry = load_carry(ragdoll);
    let pace = sqrt(read_rig_info(pool.rig).scale);
    let ease = mix(LEAST_EASE, 1.0, eased(carry.seconds / (EASE_SECONDS * pace)));
    // Mixing the reciprocals keeps the spring soft until the looseness is nearly gone.
    let looseness = max(carrying.looseness, 1.0 - ease);
    let frequency = 1.0 / mix(pace / FIRM_FREQUENCY, pace / LOOSE_FREQUENCY, looseness);
    let most = 1.0
        / mix(1.0 / FIRM_ACCELERATION, 1.0 / min(LOOSE_ACCELERATION * carry.toughness, FIRM_ACCELERATION), looseness);
    let stable = min(frequency, STABLE_FREQUENCY / params.dt);
    var spring = CarrySpring();
    spring.stiffness = stable * stable * ease;
    spring.damping = 2.0 * stable;
    spring.most = most;
    spring.most_for_posture = most * select(1.0, BLOCKED_POSTURE_FACTOR, carry.blocked_seconds > 0.0);
    spring.level_pull = spring.stiffness * get_whole_lag(limb(0)).offset
        + spring.damping * get_whole_lag(limb(0)).velocity;

    var mass = 0.0;
    var standing = 0.0;
    let adapts = has(terrain_of(ragdoll).flags, TERRAIN_ADAPTS);
    for (var body = 0; body < pool.body_count; body++) {
        var drive = get_drive(limb(body));
        drive.carried *= carrying.share;
        carry_body(body, drive.carried, spring);
        if body > 0 { drive.room = loosen_joint(body, drive.carried, ease); }
        set_drive(limb(body), drive);
        let is_placed = adapts & is_lower_leg(body);
        if is_placed & (drive.carried > 0.0) { pass_risers(ragdoll, body); }
        standing += fit_contacts(body, drive.carried, CREEP_SHARE * stable, is_placed);
        mass += mass_of(body).mass * drive.carried;
    }
    carrying.preload = -params.gravity.y * mass * params.h / max(standing, 1.0);
    set_carrying(WORK, carrying);

    var stance = load_stance(ragdoll);
    stance.hesitation = max(stance.hesitation - params.dt / (RESUME_SECONDS * pace), 0.0);
    let whole = load_whole(ragdoll);
    let velocity = whole.velocity - ground_velocity_at(ragdoll, whole.center);
    stance.capture_point = (whole.center + velocity * (CAPTURE_SECONDS * pace)).xz;
    store_stance(ragdoll, stance);
}

// Critically damped, and per unit of mass.
struct CarrySpring {
    stiffness: f32,
    damping: f32,
    most: f32,
    most_for_posture: f32,
    // What it asks for the ragdoll as a whole. That is bounded apart, so that one who is blocked still keeps upright.
    level_pull: vec3f,
}

fn carry_body(body: i32, share: f32, spring: CarrySpring) {
    let placement = get_placement(limb(body));
    let goal = get_goal(limb(body));
    let gain = get_pending(limb(body)).value;
    let center = get_published(limb(body)).center;
    var motion = get_free_motion(limb(body)).value;
    motion.angular += gain.angular * share;
    motion.linear += velocity_at(gain, center - placement.anchor) * share;

    // A joint that a blow has weakened loses its spring along with its muscle.
    var strength = share;
    if body > 0 { strength = min(share, get_drive_target(limb(body)).strength); }
    let offset = center_of(body, Placement(goal.rotation, goal.anchor)) - center;
    let lacking = velocity_at(goal.velocity, center - placement.anchor) - motion.linear;
    let pull = spring.stiffness * offset + spring.damping * lacking - spring.level_pull;
    let turn = turn_between(placement.rotation, goal.rotation);
    let twist = spring.stiffness * turn + spring.damping * (goal.velocity.angular - motion.angular);
    motion.linear += (limited(spring.level_pull, spring.most) + limited(pull, spring.most_for_posture))
        * (strength * params.dt);
    motion.angular += limited(twist, spring.most / read_mass(rig_body(body)).radius) * (strength * params.dt);
    set_free_motion(limb(body), FreeMotion(motion));
}

// Brings the drive up to date with the carried velocities. Returns the room that the limits must make for the aim.
fn loosen_joint(body: i32, share: f32, ease: f32) -> u32 {
    let parent = limb(tree_of(body).parent);
    var joint = get_joint_impulse(limb(body));
    joint.turn = get_free_motion(limb(body)).value.angular - get_free_motion(parent).value.angular;
    set_joint_impulse(limb(body), joint);
    var drive_target = get_drive_target(limb(body));
    let room = room_for(body, drive_target.rotation);
    if ease < 1.0 {
        drive_target.rotation = mix_rotations(
            turned(joint_now(body), drive_target.spin * params.dt),
            drive_target.rotation,
            ease,
        );
        set_drive_target(limb(body), drive_target);
    }
    return select(0u, room, share > 0.0);
}

// On stairs the feet go where they are placed, so a toe that brushes the next step does not trip the body.
fn pass_risers(ragdoll: u32, body: i32) {
    if load_tread(ragdoll).uneven_seconds == 0.0 { return; }
    let lift = max(load_foothold(foothold_at(ragdoll, 0)).lift, load_foothold(foothold_at(ragdoll, 1)).lift);
    let top = load_root(ragdoll).position.y + lift + GROUND_REACH * read_rig_info(pool.rig).scale;
    // It may pass right through the corner of a step, so it takes its side from the thigh and not from its past.
    var previous = load_previous(body_state(ragdoll, body));
    previous.witness = pack_offset(get_published(limb(rig_leg(side_of_leg(body)).thigh)).center - previous.center);
    store_previous(body_state(ragdoll, body), previous);
    let count = get_contact_summary(contacts_of(body)).count;
    for (var slot = 0; slot < pool.contact_slots; slot++) {
        if u32(slot) >= count { break; }
        let at = contact(body, slot);
        let key = get_contact_impulse(at).link;
        let lever = get_contact_place(at).lever;
        let is_low = get_placement(limb(body)).anchor.y + lever.y < top;
        if is_scenery(key) & !is_ground(key, get_contact_face(at).normal) & is_low {
            set_contact_place(at, ContactPlace(lever, NOT_NEAR));
            set_contact_impulse(at, ContactImpulse(vec3f(), key));
        }
    }
}

// Has the ground move with the clip's own contact points, and yield as deep as the clip goes, so that it neither trips
// nor lifts a body that follows. Ground that is higher than the root's plane still pushes, unless the limb `is_placed`
// on it. Returns how many of the contacts stand.
fn fit_contacts(body: i32, share: f32, creep_rate: f32, is_placed: bool) -> f32 {
    let count = get_contact_summary(contacts_of(body)).count;
    let scale = read_rig_info(pool.rig).scale;
    var standing = 0.0;
    for (var slot = 0; slot < pool.contact_slots; slot++) {
        if u32(slot) >= count { break; }
        let at = contact(body, slot);
        var held = get_contact_impulse(at);
        let normal = get_contact_face(at).normal;
        if !is_ground(held.link, normal) | (share == 0.0) { continue; }
        var place = get_contact_place(at);
        var surface = get_contact_surface(at);
        let placement = get_placement(limb(body));
        let goal = get_goal(limb(body));
        let plane = get_ground_plane(limb(0));
        let point = goal.anchor + rotate(goal.rotation, unrotate(placement.rotation, place.lever));
        if place.gap == NOT_NEAR { continue; }
        let above_contact = place.gap + dot(point - placement.anchor - place.lever, normal);
        let height = select(dot(point, plane.normal) - plane.height, above_contact, is_placed);
        let slip = velocity_at(goal.velocity, place.lever) + get_ground(limb(0)).velocity - surface.velocity;
        let stands = (height < STANDING_HEIGHT * scale) & (length(slip) < STANDING_SPEED * sqrt(scale));
        let sliding = slip + select(vec3f(), level(point - placement.anchor - place.lever) * creep_rate, stands);
        let rising = dot(slip, normal);
        surface.velocity += (sliding - normal * dot(sliding, normal) + normal * select(0.0, rising, stands)) * share;
        if stands {
            place.gap -= height * share;
            place.gap = min(place.gap, place.gap * mix(1.0, HOVER_CLOSING, share));
            held.link |= STANDING_KEY;
            standing += 1.0;
        } else {
            place.gap += max(GROUND_CLEARANCE * scale - height - min(rising, 0.0) * params.dt, 0.0) * share;
        }
        // The last step's impulse was mostly the preload, which is given anew.
        held.impulse *= 1.0 - share;
        set_contact_place(at, place);
        set_contact_surface(at, surface);
        set_contact_impulse(at, held);
    }
    return standing;
}

// The part of a contact's normal impulse that is the carried weight. The body feels only the rest.
fn preload_of(link: u32) -> f32 {
    return select(0.0, get_carrying(WORK).preload, is_standing(link));
}

fn is_standing(link: u32) -> bool {
    return (link & (UNYIELDING_KEY | STANDING_KEY)) == (STATIC_KEY | STANDING_KEY);
}

// What the ground gives, with the preload.
fn whole_impulse(at: i32) -> vec3f {
    let held = get_contact_impulse(at);
    return held.impulse + get_contact_face(at).normal * preload_of(held.link);
}

fn carried_share(body: i32) -> f32 {
    if get_carrying(WORK).share == 0.0 { return 0.0; }
    return get_drive(limb(body)).carried;
}

// After a substep has turned the joints: has each keep its speed. Left alone, the bodies would go straight on, and the
// centrifugal and Coriolis forces of the clip's own motion would fall to the muscles.
//> routine keep_joint_speeds if is_carried_now
//>     down  keep_joint_speed
//>     each  adopt_kept_velocity

fn is_carried_now() -> bool {
    return get_carrying(WORK).share > 0.0;
}

fn keep_joint_speed(ragdoll: u32, body: i32) {
    var kept = get_velocity(limb(body)).value;
    if body > 0 {
        let parent = limb(tree_of(body).parent);
        let spin = rotate(get_moved(parent).turn, kept.angular - get_velocity(parent).value.angular);
        let offset = get_placement(limb(body)).anchor - get_placement(parent).anchor;
        kept = jointed(get_kept_velocity(parent).value, offset, spin);
    }
    set_kept_velocity(limb(body), KeptVelocity(kept));
}

fn adopt_kept_velocity(ragdoll: u32, body: i32) {
    let placement = get_placement(limb(body));
    let kept = get_kept_velocity(limb(body)).value;
    let share = get_drive(limb(body)).carried;
    keep_standing(body, kept, share);
    let free = get_free_motion(limb(body)).value;
    let linear = velocity_at(kept, center_of(body, placement) - placement.anchor);
    set_free_motion(
        limb(body),
        FreeMotion(Spatial(mix(free.angular, kept.angular, share), mix(free.linear, linear, share))),
    );
}

// The ground under a standing point follows the change that this makes in the point's velocity.
fn keep_standing(body: i32, kept: Spatial, share: f32) {
    let count = own_contacts(body).count;
    for (var slot = 0; slot < pool.contact_slots; slot++) {
        if u32(slot) >= count { break; }
        let at = contact(body, slot);
        if !is_standing(get_contact_impulse(at).link) { continue; }
        let lever = get_contact_place(at).lever;
        let before = velocity_at(get_velocity(limb(body)).value, lever);
        var surface = get_contact_surface(at);
        surface.velocity += (velocity_at(kept, rotate(get_moved(limb(body)).turn, lever)) - before) * share;
        set_contact_surface(at, surface);
    }
}
