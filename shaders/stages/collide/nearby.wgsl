// Notes for each body the neighbours' bodies whose hulls meet its own.

struct Neighbour {
    ragdoll: u32,
    body_count: u32,
    // From this ragdoll's origin to that one's.
    offset: vec3f,
    // The unit of its hulls.
    reach: f32,
    // Hulls are grown by their whole travel, but what two ragdolls travel together brings them no closer. It is
    // negative where a neighbour must be warned early.
    together: f32,
}

// One invocation per ragdoll, so that each of those bodies is read once and not once for every body.
fn stage_nearby(ragdoll: u32, unused: i32) {
    let neighbour_count = get_surroundings(WORK).neighbour_count;
    if neighbour_count == 0u { return; }
    for (var body = 0; body < pool.body_count; body++) { set_nearby(limb(body), Nearby()); }
    let bounds = load_bounds(ragdoll);
    for (var index = 0u; index < neighbour_count; index++) {
        let other = described_neighbour(ragdoll, index);
        for (var other_body = 0u; other_body < other.body_count; other_body++) {
            let hull = neighbour_hull(other, load_body_center(chosen_body_state(other.ragdoll, other_body)));
            if !reaches_into(hull, other.together, bounds) { continue; }
            note_hull(hull, other.together, nearby_entry(index, other_body));
        }
    }
}

fn described_neighbour(ragdoll: u32, index: u32) -> Neighbour {
    let around = get_surroundings(WORK);
    let other = neighbour(around.slot, index);
    let velocity = load_whole(ragdoll).velocity;
    let other_velocity = load_whole(other.x).velocity;
    let shared_speed = length(velocity) + length(other_velocity) - length(velocity - other_velocity);
    var warning = length(warning_travel(ragdoll));
    if warning > 0.0 { warning *= f32(needs_warning(other.x)); }
    return Neighbour(
        other.x,
        load_bounds(other.x).body_count,
        whole_difference(load_origin(other.x).point, around.origin),
        bitcast<f32>(atomic_word(slot_word(other.y, SLOT_REACH))),
        shared_speed * (SHARED_TRAVEL * params.dt) - warning,
    );
}

// Whether it is animated or asleep, and would yield once roused. A sleeper is known by having no speed, since its flag
// changes while neighbours are sought.
fn needs_warning(other: u32) -> bool {
    if !is_simulated(load_status(other)) { return true; }
    return all(load_whole(other).velocity == vec3f()) & !has(load_terrain(other).flags, TERRAIN_JAMMED);
}

// Those are roused between steps, so a fast ragdoll looks this much further for them.
fn warning_travel(ragdoll: u32) -> vec3f {
    let velocity = load_whole(ragdoll).velocity;
    let is_fast = length(velocity) > read_reactions(params.reactions).wake_speed;
    return limited(velocity * select(0.0, params.dt, is_fast), pool.reach);
}

fn neighbour_hull(other: Neighbour, published: BodyCenter) -> Capsule {
    return unpack_hull(other.offset + published.center, published.hull, other.reach);
}

fn reaches_into(hull: Capsule, together: f32, bounds: Bounds) -> bool {
    let half = bounds.half + 0.5 * abs(hull.b - hull.a) + hull.radius + max(-together, 0.0);
    return boxes_overlap(0.5 * (hull.a + hull.b) - bounds.center, half);
}

fn least_hull_reach(body: i32) -> f32 {
    return LEAST_HULL_REACH * read_hull(rig_body(body)).radius;
}

fn hulls_meet(own: Published, least_reach: f32, axis: Axis, radius: f32, together: f32) -> bool {
    let reach = max(own.radius + radius - together, min(own.radius + radius, least_reach));
    return segments_within(axis, own.center, own.half_axis, reach * (1.0 + PAIR_MARGIN));
}

// All the tests come before any branch on one, which on a CPU would have to wait for it.
fn note_hull(hull: Capsule, together: f32, entry: u32) {
    let axis = axis_of(hull);
    for (var first = 0; first < pool.body_count; first += 32) {
        let end = select(pool.body_count, first + 32, first + 32 < pool.body_count);
        var near = 0u;
        for (var body = first; body < end; body++) {
            let meets = hulls_meet(get_published(limb(body)), least_hull_reach(body), axis, hull.radius, together);
            near |= select(0u, 1u << u32(body - first), meets);
        }
        for (var body = first; body < end; body++) {
            if near == 0u { break; }
            if has(near, 1u) { set_nearby(limb(body), with_nearby(get_nearby(limb(body)), entry)); }
            near >>= 1u;
        }
    }
}

fn nearby_entry(index: u32, other_body: u32) -> u32 {
    return ((index + 1u) << 6u) | other_body;
}

fn pushed_down(row: vec4u, entry: u32) -> vec4u {
    return (row << vec4u(16u)) | vec4u(entry, row.xyz >> vec3u(16u));
}

fn pulled_up(row: vec4u, below: u32) -> vec4u {
    return (row >> vec4u(16u)) | (vec4u(row.yzw, below) << vec4u(16u));
}

// Neighbours come nearest first, so it is the further ones that find the stack full.
fn with_nearby(stack: Nearby, entry: u32) -> Nearby {
    if stack.bottom.w >> 16u != 0u {
        atomic_add(ATOMIC_DROPPED_CONTACTS, 1u);
        return stack;
    }
    return Nearby(
        pushed_down(stack.top, entry),
        pushed_down(stack.middle, stack.top.w >> 16u),
        pushed_down(stack.bottom, stack.middle.w >> 16u),
    );
}
