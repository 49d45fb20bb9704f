// Brings a ragdoll from the state into scratch.

fn center_of(body: i32, placement: Placement) -> vec3f {
    return placement.anchor - rotate(placement.rotation, read_anchor(rig_body(body)).own);
}

// A body's rotation in its parent's frame.
fn joint_now(body: i32) -> vec4f {
    let parent = get_placement(limb(tree_of(body).parent));
    return relative_to(parent.rotation, get_placement(limb(body)).rotation);
}

// With no added torque, at the joint's own stiffness.
fn plain_drive_target(rotation: vec4f, spin: vec3f, strength: f32) -> DriveTarget {
    return DriveTarget(rotation, spin, strength, vec3f(), 1.0);
}

fn moved_by(placement: Placement, velocity: Spatial, seconds: f32) -> Placement {
    return Placement(
        turned(placement.rotation, velocity.angular * seconds),
        placement.anchor + velocity.linear * seconds,
    );
}

// One invocation per ragdoll.
fn stage_begin(ragdoll: u32, unused: i32) {
    let status = load_status(ragdoll);
    let origin = load_origin(ragdoll);
    let muscles = load_muscle_state(ragdoll);
    let whole = load_whole(ragdoll);
    let height = select(params.floor, load_rest(ragdoll).floor, has(status.flags, OWN_FLOOR));
    var setup = Setup();
    setup.flags = status.flags;
    setup.tone = select(0.0, muscles.tone, muscles.strength > 0.0);
    setup.jolt = muscles.jolt;
    setup.floor = height - origin.point.y;
    set_setup(WORK, setup);
    set_progress(WORK, Progress());

    // When a fast body lands, its free limbs whip about at a good share of its speed.
    let unrest = min(
        UNREST_GROWTH * whole.unrest + WHIP_SHARE * length(whole.velocity),
        0.5 * pool.reach / params.dt,
    );
    let neighbour_count = atomic_word(slot_word(status.slot, SLOT_NEIGHBOUR_COUNT));
    var around = Surroundings(vec4u(), origin.point, status.slot, unrest, neighbour_count, origin.layers, 0u);
    if (muscles.tone * muscles.strength > 0.5) & !has(status.flags, HOST_POSED) {
        around.crossings = clip_info(load_cursor(ragdoll).clip).crossings;
    }
    var carrying = Carrying();
    carrying.share = available_share(status.flags, muscles);
    let bounds = load_bounds(ragdoll);
    var searched = bounds;
    if seeks_ground(status.flags, carrying.share) {
        if has(status.flags, CARRIED) & keeps_to_animation(load_carry(ragdoll), carrying.share) {
            around.crossings = NOTHING;
        }
        let range = ground_range(ragdoll, status.flags);
        set_ground(limb(0), Ground(vec2f(select(NO_FLOOR, setup.floor, setup.floor > range.x)), UP, vec3f()));
        // A clip that jumps leaves the ground outside the bounds.
        let below = 0.5 * max(bounds.center.y - bounds.half.y - range.x, 0.0);
        searched = Bounds(bounds.center - UP * below, 0u, bounds.half + UP * below);
    } else {
        set_ground(limb(0), Ground(vec2f(NO_FLOOR), UP, vec3f()));
    }
    set_carrying(WORK, carrying);
    set_orders(WORK, Orders());
    if params.collider_count > 0 {
        around.unrest = max(unrest, impending_speed(ragdoll, status.slot, neighbour_count));
        let scale = read_rig_info(pool.rig).scale;
        let margin = CONTACT_MARGIN * scale + (around.unrest + length(whole.velocity)) * params.dt;
        around.colliders = near_colliders(origin, searched, margin + probing_margin(ragdoll, status.flags));
        if any(around.colliders != vec4u()) {
            note_patches(origin.point, around.colliders, bounds.center, bounds.half + 2.0 * margin);
            if lacks_past(status.flags) { choose_sides(ragdoll, Scenery(origin, around.colliders, NO_FLOOR)); }
        } else {
            around.unrest = unrest;
        }
    }
    set_surroundings(WORK, around);

    var slide = Slide();
    if has(status.flags, FRESH | GHOST) {
        slide.is_swamped = pending_calls(status.slot) & CALL_SWAMPED;
    }
    if has(status.flags, GHOST) & ((neighbour_count | slide.is_swamped) != 0u) {
        // What was dropped or cut off usually falls clear, so it slides only once it has landed.
        if !is_lifeless() | (load_counts(ragdoll).contacts > 0u) {
            slide.velocity = slide_velocity(ragdoll, status.slot, origin, neighbour_count);
        }
    }
    set_slide(WORK, slide);

    set_holding(WORK, holding_of(status.slot));
}

// The speed that a neighbour may give a limb in this step, so that the scenery is ready for that too.
fn impending_speed(ragdoll: u32, slot: u32, neighbour_count: u32) -> f32 {
    var fastest = 0.0;
    for (var index = 0u; index < neighbour_count; index++) {
        let other = load_whole(neighbour(slot, index).x).velocity;
        fastest = max(fastest, length(other - load_whole(ragdoll).velocity));
    }
    return min(IMPENDING_SHARE * fastest, 0.5 * pool.reach / params.dt);
}

// How far beyond its bounds a ragdoll needs the colliders: for the way out if it may be buried, and for its feet.
fn probing_margin(ragdoll: u32, flags: u32) -> f32 {
    let scale = read_rig_info(pool.rig).scale;
    if has(flags, FRESH) | has(load_terrain(ragdoll).flags, TERRAIN_BURIED) { return BURIAL_REACH * scale; }
    let stride = length(own_velocity(ragdoll, load_root(ragdoll))) * STRIDE_FORESIGHT_SECONDS * sqrt(scale);
    return select(0.0, GROUND_REACH * scale + stride, has(flags, CARRIED) | is_pinned_by(flags));
}

// Each slot has a direction and a speed of its own, spread like seeds in a sunflower, so that a heap at one point
// spreads into an even disc. It also veers from its nearest neighbour, but less, so that none is trapped between two.
fn slide_velocity(ragdoll: u32, slot: u32, origin: Origin, neighbour_count: u32) -> vec3f {
    let turns = f32((slot * 0x9e3779b9u) >> 8u) / 16777216.0 - 0.5;
    let spread = f32((slot * 0xc13fa9a9u) >> 8u) / 16777216.0;
    let own_way = rotate(from_rotation_vector(UP * turns * (2.0 * PI)), vec3f(1.0, 0.0, 0.0));
    var other = ragdoll;
    if neighbour_count > 0u { other = neighbour(slot, 0u).x; }
    let between = load_bounds(ragdoll).center - load_bounds(other).center;
    let away = level(from_origin(load_origin(other).point, origin.point, between));
    let scale = read_rig_info(pool.rig).scale;
    let way = direction_or(own_way + limited(away * SLIDE_VEER / scale, MOST_SLIDE_VEER), own_way);
    return way * SLIDE_SPEED * sqrt(scale * mix(SLOWEST_SLIDE_SQUARED, 1.0, spread));
}

// One invocation per body.
fn stage_load(ragdoll: u32, body: i32) {
    let at = body_state(ragdoll, body);
    let pose = load_pose(at);
    let motion = load_motion(at);
    var witness = 0u;
    if get_surroundings(WORK).colliders.x != 0u { witness = pack_offset(witness_of(load_previous(at)) - pose.center); }
    store_previous(at, Previous(pose.center, pose.rotation, witness));
    set_placement(
        limb(body),
        Placement(pose.rotation, pose.center + rotate(pose.rotation, read_anchor(rig_body(body)).own)),
    );
    let hull = swept_hull(body, pose.rotation, Spatial(motion.angular, motion.linear));
    set_published(limb(body), Published(pose.center, hull.radius, hull.half_axis));
    set_free_motion(limb(body), FreeMotion(Spatial(motion.angular, motion.linear)));
    for (var index = 0; index < tree_of(body).capsule_count; index++) {
        let capsule = own_capsule(body, index, pose.center, pose.rotation);
        set_outline(limb(body) + index * OUTLINE_SIZE, Outline(capsule.a, capsule.b));
    }
    set_contact_summary(contacts_of(body), ContactSummary(0u, hold_marks(body), 0.0, 0.0));
    set_fastest_contact(contacts_of(body), FastestContact());
    if body == 0 { return; }

    let cached = load_cached_impulses(at);
    var joint = JointImpulse(vec3f(), cached.swing, cached.friction, cached.twist);
    var drive_target = plain_drive_target(IDENTITY, vec3f(), 0.0);
    if (get_setup(WORK).tone > 0.0) | !has(get_setup(WORK).flags, LIMP) {
        var muscle = load_muscle(at);
        let aim = load_aim(at);
        let strength = get_setup(WORK).tone * muscle.strength * (1.0 - present_weakness(muscle));
        drive_target = plain_drive_target(aim.rotation, aim.spin, strength);
        if get_carrying(WORK).share > 0.0 {
            var drive = Drive();
            drive.carried = muscle.strength / load_muscle_state(ragdoll).strength;
            set_drive(limb(body), drive);
        }
        joint.turn = motion.angular - load_motion(body_state(ragdoll, tree_of(body).parent)).angular;
        if muscle.weak_seconds > 0.0 {
            muscle.weak_seconds = max(muscle.weak_seconds - params.dt, 0.0);
            store_muscle(at, muscle);
        }
    }
    set_joint_impulse(limb(body), joint);
    set_drive_target(limb(body), drive_target);
}
