// Deep heaps of corpses. A few sweeps carry a load only through a few layers, so a deep heap would never be still, and
// bodies that rain on it would sink into each other. Two rules take the place of the sweeps there:
//
// - A corpse that is pinned down and nearly still jams: it falls asleep at once, and bears the rest as scenery would.
// - The shock of landing on a jammed heap runs up through those that still fall, as in the shock propagation of
//   Guendelman, Bridson and Fedkiw, "Nonconvex Rigid Bodies with Stacking" (2003). The lower of two counts as
//   immovable.

// Adds this step to its burden, and returns whether that has lasted. A single impact does not.
fn is_pinned_down(ragdoll: u32, bearing: Bearing) -> bool {
    let is_loaded = (bearing.load > JAMMING_LOAD) & has(bearing.marks, BEARING_FIRM) & has(get_setup(WORK).flags, LIMP);
    let least = JAMMING_SECONDS * sqrt(read_rig_info(pool.rig).scale);
    let seconds = clamp(load_burden(ragdoll).seconds + select(-params.dt, params.dt, is_loaded), 0.0, 2.0 * least);
    store_burden(ragdoll, Burden(seconds));
    return is_loaded & (seconds > least);
}

fn may_jam(whole: Whole, bearing: Bearing) -> bool {
    let is_slow = length(whole.velocity) < JAMMING_SPEED * sqrt(read_rig_info(pool.rig).scale);
    return is_slow & !has(bearing.marks, BEARING_OVERLAPS | BEARING_MOVED);
}

// A corpse wakes one that is jammed only by leaving from under it, or by being thrown at it from the side.
fn stays_jammed(ragdoll: u32, candidate: Candidate, closing: f32, other: u32, status: Status) -> bool {
    if !has(get_setup(WORK).flags, LIMP) | !has(status.flags, ASLEEP) { return false; }
    let pace = sqrt(read_rig_info(pool.rig).scale);
    let velocity = load_whole(ragdoll).velocity;
    let is_fast = (length(velocity) > UNJAMMING_SPEED * pace) | (velocity.y < -UNJAMMING_FALL * pace);
    let leaves = is_fast & (candidate.normal.y < -FIRM_SLOPE) & (closing < 0.0);
    let rams = min(length(level(velocity)), closing) > RAMMING_SPEED * pace;
    return has(load_terrain(other).flags, TERRAIN_JAMMED) & !leaves & !rams;
}

// A corpse that is over part of a deep heap is part of it too, and closes on it no faster than its contacts can bear.
fn meet_shock(ragdoll: u32) {
    let around = get_surroundings(WORK);
    let whole = load_whole(ragdoll);
    let scale = read_rig_info(pool.rig).scale;
    let least = SHOCK_FRONT_SPEED * sqrt(scale);
    if !has(get_setup(WORK).flags, LIMP) | (around.neighbour_count == 0u) { return; }
    var excess = 0.0;
    var is_over_heap = false;
    for (var index = 0u; index < around.neighbour_count; index++) {
        let other = neighbour(around.slot, index).x;
        if !has(load_terrain(other).flags, TERRAIN_IN_HEAP) { continue; }
        let below = load_whole(other);
        let between = from_origin(load_origin(other).point, around.origin, whole.center - below.center);
        let allowed = max((between.y - LAYER_HEIGHT * scale) / (SHOCK_FRONT_STEPS * params.dt), least);
        let is_over = (between.y > 0.0) & (length(level(between)) < SHOCK_FRONT_WIDTH * scale);
        is_over_heap |= is_over;
        excess = max(excess, select(0.0, min(below.velocity.y, 0.0) - whole.velocity.y - allowed, is_over));
    }
    if is_over_heap { change_terrain(ragdoll, TERRAIN_OVER_HEAP, 0u); }
    if excess == 0.0 { return; }
    for (var body = 0; body < pool.body_count; body++) {
        var motion = get_free_motion(limb(body)).value;
        motion.linear.y += excess;
        set_free_motion(limb(body), FreeMotion(motion));
    }
}

// Neighbours read these flags before the solver, so they change only after it.
fn note_heap(ragdoll: u32, is_loaded: bool, jams: bool) {
    let flags = load_terrain(ragdoll).flags;
    let is_in_heap = is_loaded | has(flags, TERRAIN_OVER_HEAP);
    let raised = select(0u, TERRAIN_JAMMED, jams) | select(0u, TERRAIN_IN_HEAP, is_in_heap);
    let cleared = TERRAIN_JAMMED | TERRAIN_IN_HEAP | TERRAIN_OVER_HEAP;
    if has(flags | raised, cleared) { change_terrain(ragdoll, raised, cleared); }
}
