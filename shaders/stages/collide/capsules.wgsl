// Contacts between capsules: within a ragdoll, and with its neighbours. Both sides work out the same point.

// As shares of the two radii together: how near counts as touching, and how deep as tangled.
const PAIR_MARGIN: f32 = 0.15;
const TANGLED_DEPTH: f32 = 0.3;
// A body that moves faster than this, at human size, wakes the sleepers that it touches.
const STIRRING_SPEED: f32 = 0.15;
// Sleepers and animated characters are roused this many steps before a collision, so that they yield to it.
const WARNING_STEPS: f32 = 2.5;

// `other_motion` is taken at `other_center`. The capsule with the lower address goes first on both sides.
fn capsule_pair(own: Capsule, other: Capsule, other_center: vec3f, other_motion: Spatial, goes_first: bool) -> Candidate {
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

fn is_within(capsule: Capsule, center: vec3f, radius: f32) -> bool {
    let between = center - nearest_on_segment(capsule.a, capsule.b, center);
    let reach = (capsule.radius + radius) * (1.0 + PAIR_MARGIN);
    return dot(between, between) < reach * reach;
}

fn touch_self(ragdoll: u32, body: i32, index: i32, seeker: Seeker, capsule: Capsule) {
    let touchable = read_touchable(rig_body(body));
    let travel = get_surroundings(WORK).unrest * params.dt;
    for (var other = 0; other < params.body_count; other++) {
        if !has(select(touchable.high, touchable.low, other < 32) >> u32(other & 31), 1u) { continue; }
        let published = get_published(limb(other));
        if !is_within(capsule, published.center, read_mass(rig_body(other)).radius + 2.0 * travel) { continue; }
        let rotation = get_placement(limb(other)).rotation;
        for (var other_index = 0; other_index < read_tree(rig_body(other)).capsule_count; other_index++) {
            let shape = own_capsule(other, other_index, published.center, rotation);
            var candidate = capsule_pair(capsule, shape, published.center, get_free_motion(limb(other)).value, body < other);
            candidate.other_material = seeker.material;
            candidate.key = (body_state(ragdoll, other) << 4u) | u32(index * 4 + other_index);
            offer(body, seeker, candidate, PAIR_MARGIN * (capsule.radius + shape.radius) + 0.25 * travel, true);
        }
    }
}

fn touch_crowd(ragdoll: u32, body: i32, index: i32, seeker: Seeker, capsule: Capsule) {
    let around = get_surroundings(WORK);
    let travel = (length(seeker.motion.linear) + length(seeker.motion.angular) * read_mass(rig_body(body)).radius) * params.dt;
    let swept = Capsule(capsule.a, capsule.b, capsule.radius + travel);
    let half = 0.5 * abs(capsule.b - capsule.a) + swept.radius * (1.0 + PAIR_MARGIN);

    var next = 0u;
    loop {
        // Every lane first finds a neighbour whose bounds it meets, so that the lanes do the costly part together.
        var other = vec2u();
        var offset = vec3f();
        var body_count = 0u;
        while (next < around.neighbour_count) & (body_count == 0u) {
            other = neighbour(around.slot, next);
            next += 1u;
            offset = load_origin(other.x).point - around.origin;
            let bounds = load_bounds(other.x);
            let meets = boxes_overlap(offset + bounds.center - 0.5 * (capsule.a + capsule.b), bounds.half + half);
            body_count = select(0u, bounds.body_count, meets);
        }
        if body_count == 0u { break; }
        for (var first = 0u; first < body_count; first += 32u) {
            var near = 0u;
            for (var k = 0u; k < min(body_count - first, 32u); k++) {
                let sphere = load_sphere(chosen_body_state(other.x, first + k));
                near |= u32(is_within(swept, offset + sphere.center, sphere.reach)) << k;
            }
            while near != 0u {
                let other_body = chosen_body_state(other.x, first + countTrailingZeros(near));
                near &= near - 1u;
                touch_body(ragdoll, body, index, seeker, capsule, other, other_body, offset);
            }
        }
    }
}

fn touch_body(ragdoll: u32, body: i32, index: i32, seeker: Seeker, capsule: Capsule, other: vec2u, other_body: u32, offset: vec3f) {
    let pose = load_pose(other_body);
    let motion = load_motion(other_body);
    let surface = fetch_surface(motion.rig_body);
    let center = offset + pose.center;
    for (var other_index = 0u; other_index < surface.capsule_count; other_index++) {
        let shape = placed_capsule(fetch_shape(motion.rig_body + other_index * u32(SHAPE_SIZE)), center, pose.rotation);
        var candidate = capsule_pair(capsule, shape, center, Spatial(motion.angular, motion.linear), ragdoll < other.x);
        let radii = capsule.radius + shape.radius;
        let closing = closing_speed(seeker, candidate);
        if candidate.gap > PAIR_MARGIN * radii + WARNING_STEPS * max(closing, 0.0) * params.dt { continue; }

        let own_flags = get_setup(WORK).flags;
        let status = load_status(other.x);
        let is_deep = candidate.gap < -TANGLED_DEPTH * radii;
        if (has(own_flags, FRESH) & is_deep) | (has(own_flags, GHOST) & (candidate.gap < 0.0)) {
            var touches = get_touches(contacts_of(body));
            touches.tangled = 1u;
            set_touches(contacts_of(body), touches);
        }
        if has(own_flags | status.flags, GHOST) | (has(own_flags | status.flags, FRESH) & is_deep) { continue; }

        candidate.other_material = material_of(surface);
        candidate.key = (other_body << 4u) | u32(index * 4) | other_index;
        if has(status.flags, ASLEEP) | !is_simulated(status) {
            candidate.key |= UNYIELDING_KEY;
            rouse(seeker, candidate, closing, status);
        }
        offer(body, seeker, candidate, PAIR_MARGIN * radii, false);
    }
}

fn rouse(seeker: Seeker, candidate: Candidate, closing: f32, other: Status) {
    let velocity = velocity_at(seeker.motion, candidate.point - seeker.center);
    let stirs = length(velocity) > STIRRING_SPEED * sqrt(read_rig_info(params.rig).scale);
    // A character that runs into a corpse is not the one who is hit.
    let rams = min(closing, -dot(velocity, candidate.normal)) > read_reactions(params.reactions).wake_speed;
    let calls = select(select(0u, CALL_ACTIVATE, rams), select(0u, CALL_WAKE, stirs), is_simulated(other));
    if calls != 0u { tally_or(slot_word(other.slot, SLOT_CALLS), calls); }
}
