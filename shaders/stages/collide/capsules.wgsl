// Contacts between capsules: within a ragdoll, and with its neighbours. Both sides work out the same point.

// `other_motion` is taken at `other_center`. The capsule with the lower address goes first on both sides.
fn capsule_pair(
    own: Capsule,
    other: Capsule,
    other_center: vec3f,
    other_motion: Spatial,
    goes_first: bool,
) -> Candidate {
    let shares = nearest_shares(
        select(other.a, own.a, goes_first), select(other.b, own.b, goes_first),
        select(own.a, other.a, goes_first), select(own.b, other.b, goes_first),
    );
    let own_core = mix(own.a, own.b, select(shares.y, shares.x, goes_first));
    let between = own_core - mix(other.a, other.b, select(shares.x, shares.y, goes_first));
    let normal = direction_or(between, select(-UP, UP, goes_first));
    let gap = dot(between, normal) - own.radius - other.radius;
    let point = own_core - normal * (own.radius + 0.5 * gap);
    return Candidate(point, normal, gap, velocity_at(other_motion, point - other_center), vec2f(), 0u);
}

// A limb that was rammed in between two capsules would stay wedged there: their pushes cancel, and friction holds it.
// So once it has stopped, a deep contact loses its friction and leans away from the other body's centre.
fn unwedged(seeker: Seeker, deep: Candidate, radii: f32, other_center: vec3f, other_velocity: vec3f) -> Candidate {
    let travel = length(seeker.motion.linear - other_velocity) * params.dt;
    let grip = saturate(2.0 + (deep.gap + travel) / (WEDGED_DEPTH * radii));
    var candidate = deep;
    candidate.other_material.x *= grip * grip;
    candidate.normal =
        normalize(deep.normal + direction_or(seeker.center - other_center, vec3f()) * (WEDGE_LEAN * (1.0 - grip)));
    return candidate;
}

fn collide_with_self(ragdoll: u32, body: i32, index: i32, seeker: Seeker, capsule: Capsule) {
    var mask = read_collision_mask(rig_body(body));
    if get_surroundings(WORK).crossings != 0u {
        let crossing = fetch_crossing(get_surroundings(WORK).crossings + u32(body));
        mask = CollisionMask(mask.low & ~crossing.low, mask.high & ~crossing.high);
    }
    if pool.is_cut != 0 { mask = CollisionMask(mask.low & ~absent_bodies().x, mask.high & ~absent_bodies().y); }
    let travel = get_surroundings(WORK).unrest * params.dt;
    let axis = axis_of(capsule);
    for (var other = 0; other < pool.body_count; other++) {
        if !has(select(mask.high, mask.low, other < 32) >> u32(other & 31), 1u) { continue; }
        for (var other_index = 0; other_index < tree_of(other).capsule_count; other_index++) {
            let shape = outlined(other, other_index);
            let margin = SELF_MARGIN * (capsule.radius + shape.radius) + SELF_TRAVEL_MARGIN * travel;
            let reach = capsule.radius + shape.radius + margin + SELF_TRAVEL_REACH * travel;
            if !segments_within(axis, 0.5 * (shape.a + shape.b), 0.5 * (shape.b - shape.a), reach) { continue; }
            let motion = get_free_motion(limb(other)).value;
            var candidate = capsule_pair(capsule, shape, get_published(limb(other)).center, motion, body < other);
            candidate.other_material = seeker.material;
            candidate = unwedged(
                seeker,
                candidate,
                capsule.radius + shape.radius,
                get_published(limb(other)).center,
                motion.linear,
            );
            candidate.key = (body_state(ragdoll, other) << 4u) | u32(index * 4 + other_index);
            offer(body, seeker, candidate, margin, true);
        }
    }
}

// A segment that is to be tested against many.
struct Axis {
    middle: vec3f,
    half: vec3f,
    // `half` over its squared length.
    measure: vec3f,
}

fn axis_of(capsule: Capsule) -> Axis {
    let half = 0.5 * (capsule.b - capsule.a);
    return Axis(0.5 * (capsule.a + capsule.b), half, half * (1.0 / max(dot(half, half), TINY)));
}

// A quick test that errs toward yes: the axes are at least as far apart as their shadows on any line, and the line
// tried is the one from the first's nearest point to the second's middle.
fn segments_within(first: Axis, second_middle: vec3f, second_half: vec3f, reach: f32) -> bool {
    let between = second_middle - first.middle;
    let line = between - first.half * clamp(dot(between, first.measure), -1.0, 1.0);
    let square = dot(line, line);
    let apart = max(square - abs(dot(second_half, line)), 0.0);
    return apart * apart <= reach * reach * square;
}

// A body of another ragdoll.
struct OtherBody {
    ragdoll: u32,
    at: u32,
    // From this ragdoll's origin to that one's.
    offset: vec3f,
    pose: Pose,
    motion: Motion,
    surface: Surface,
}

fn top_of(stack: Nearby) -> OtherBody {
    let around = get_surroundings(WORK);
    let entry = stack.top.x & 0xffffu;
    let ragdoll = neighbour(around.slot, (entry >> 6u) - 1u).x;
    let at = chosen_body_state(ragdoll, entry & 63u);
    let motion = load_motion(at);
    let offset = whole_difference(load_origin(ragdoll).point, around.origin);
    return OtherBody(ragdoll, at, offset, load_pose(at), motion, fetch_surface(motion.rig_body));
}

fn without_top(stack: Nearby) -> Nearby {
    return Nearby(
        pulled_up(stack.top, stack.middle.x),
        pulled_up(stack.middle, stack.bottom.x),
        pulled_up(stack.bottom, 0u),
    );
}

fn collide_with_crowd(ragdoll: u32, body: i32, index: i32, seeker: Seeker, capsule: Capsule) {
    for (var stack = get_nearby(limb(body)); stack.top.x != 0u; stack = without_top(stack)) {
        let other = top_of(stack);
        let center = other.offset + other.pose.center;
        let motion = Spatial(other.motion.angular, other.motion.linear);
        for (var other_index = 0u; other_index < other.surface.capsule_count; other_index++) {
            let shape = placed_capsule(neighbour_shape(other.motion, other_index), center, other.pose.rotation);
            var candidate = capsule_pair(capsule, shape, center, motion, ragdoll < other.ragdoll);
            candidate.key = u32(index * 4) | other_index;
            meet_body(ragdoll, body, seeker, candidate, capsule.radius + shape.radius, other);
        }
    }
}

// Decides what comes of a place where two ragdolls are near. The key of `found` has only its lowest four bits.
fn meet_body(ragdoll: u32, body: i32, seeker: Seeker, found: Candidate, radii: f32, other: OtherBody) {
    var candidate = found;
    let closing = closing_speed(seeker, candidate);
    let is_far = candidate.gap > PAIR_MARGIN * radii + WARNING_STEPS * max(closing, 0.0) * params.dt;
    if is_far | (other.motion.size == 0.0) { return; }
    if enabled(OPTION_HOLDS) {
        if is_tied_to(body, other.at) { return; }
    }

    let own_flags = get_setup(WORK).flags;
    let status = load_status(other.ragdoll);
    let is_deep = candidate.gap < -TANGLED_DEPTH * radii;
    if (has(own_flags, FRESH) & is_deep) | (has(own_flags, GHOST) & (candidate.gap < 0.0)) {
        var summary = get_contact_summary(contacts_of(body));
        summary.marks |= TANGLED;
        set_contact_summary(contacts_of(body), summary);
    }
    // Until it is known whether a newcomer is tangled, none of its overlaps is pushed at.
    if has(own_flags | status.flags, GHOST)
        | (has(own_flags | status.flags, FRESH) & (candidate.gap < -NEWCOMER_OVERLAP * radii))
    {
        return;
    }

    candidate.other_material = material_of(other.surface);
    candidate = unwedged(seeker, candidate, radii, other.offset + other.pose.center, other.motion.linear);
    candidate.key |= other.at << 4u;
    if has(status.flags, ASLEEP) | !is_simulated(status) {
        candidate.key |= UNYIELDING_KEY;
        if !stays_jammed(ragdoll, candidate, closing, other.ragdoll, status) {
            rouse(seeker, candidate, closing, status);
        }
    }
    if !is_simulated(status) & has(own_flags, LIMP | FALLEN | KNOCKED_OUT | DEAD) {
        let scale = read_rig_info(pool.rig).scale;
        let height = candidate.point.y - other.offset.y - load_whole(other.ragdoll).lowest;
        // An animated prop has no legs: it bears and pushes as a collider does.
        if (height < STEPPED_OVER_HEIGHT * scale) & (other.surface.contact_slots == u32(CONTACT_SLOTS)) {
            if candidate.gap < -STEPPED_OVER_DEPTH * radii { return; }
            candidate = nudged(candidate, ground_velocity_at(ragdoll, candidate.point), NUDGE_SPEED * sqrt(scale));
        }
    }
    offer(body, seeker, candidate, PAIR_MARGIN * radii, false);
}

// Nothing stops an animated leg, so it would kick a corpse along with every stride. Its push is therefore kept slow.
fn nudged(kicked: Candidate, ground_velocity: vec3f, most: f32) -> Candidate {
    var candidate = kicked;
    let velocity = kicked.other_velocity - ground_velocity;
    candidate.other_velocity = ground_velocity + limited(velocity, most);
    candidate.gap = max(kicked.gap, 0.0);
    return candidate;
}

fn rouse(seeker: Seeker, candidate: Candidate, closing: f32, other: Status) {
    let velocity = velocity_at(seeker.motion, candidate.point - seeker.center);
    let wake_volumes = length(velocity) > WAKING_SPEED * sqrt(read_rig_info(pool.rig).scale);
    // A character that runs into a corpse is not the one who is hit.
    let rams = min(closing, -dot(velocity, candidate.normal)) > read_reactions(params.reactions).wake_speed;
    let calls = select(select(0u, CALL_ACTIVATE, rams), select(0u, CALL_WAKE, wake_volumes), is_simulated(other));
    if calls != 0u { atomic_or(slot_word(other.slot, SLOT_CALLS), calls); }
}
