// The start of a step, with one lane for every slot: outside causes, the state machine, and the clocks.

// A sum of steps may fall short of 1 by rounding.
const BLEND_DONE: f32 = 0.99999;

fn stage_control(ragdoll: u32, unused: i32) {
    if params.wake_volume_count > 0 {
        if is_solid(load_status(ragdoll)) { test_wake_volumes(ragdoll); }
    }
    if enabled(OPTION_CHOOSE_DETAIL) {
        if is_solid(load_status(ragdoll)) { choose_detail(ragdoll); }
    }
    make_transitions(ragdoll);
    begin_step(ragdoll);
}

// The changes of mode that come with time.
fn make_transitions(ragdoll: u32) {
    let status = load_status(ragdoll);
    if (status.mode == MODE_EMPTY) | has(status.flags, ASLEEP) { return; }
    follow_with_origin(ragdoll);
    advance_blend(ragdoll);
}

fn begin_step(ragdoll: u32) {
    var status = load_status(ragdoll);
    if status.mode == MODE_EMPTY { return; }
    if is_solid(status) & !has_usable_bounds(ragdoll) {
        status.mode = MODE_ANIMATED;
        status.flags = (status.flags & ~ASLEEP) | SWITCHED_OFF;
        store_status(ragdoll, status);
        announce(ragdoll, PENDING_FAULT);
    }
    if (pass_mode() == PASS_WADING) & is_solid(status) & !is_simulated(status) {
        let is_fast = length(load_whole(ragdoll).velocity) > WADING_SPEED * sqrt(read_rig_info(pool.rig).scale);
        if is_fast | (status.mode == MODE_BLENDING_OUT) { disturb(ragdoll); }
    }
    if !has(status.flags, ASLEEP) { run_clocks(ragdoll); }
    if enabled(OPTION_CROWD_CONTACT) & is_solid(status) { enter_grid(ragdoll, status); }
}

// Colliders that moved, came or went wake the sleepers near them, and fast ones activate the characters they touch.
fn test_wake_volumes(ragdoll: u32) {
    let status = load_status(ragdoll);
    if is_simulated(status) & !has(status.flags, ASLEEP) { return; }
    let origin = load_origin(ragdoll);
    var bounds = load_bounds(ragdoll);
    // What keeps it from getting up may be well above it.
    let is_cramped = has(load_terrain(ragdoll).flags, TERRAIN_CRAMPED);
    bounds.half += select(0.0, HEADROOM * read_rig_info(pool.rig).rest_height, is_cramped);
    var is_woken = false;
    var leaf = Leaf(NOTHING, params.wake_tree);
    while !is_woken {
        leaf = next_leaf(leaf.next, origin.point, Box(bounds.center, bounds.half));
        if leaf.item == NOTHING { break; }
        let volume = fetch_wake_volume(u32(params.wake_volumes) + leaf.item * u32(WAKE_VOLUME_ROWS));
        if boxes_overlap(
            from_origin(origin.point, volume.whole, volume.center) - bounds.center,
            volume.half + bounds.half,
        ) {
            is_woken |= is_simulated(status);
            if !is_simulated(status) & (volume.collider != 0u) {
                is_woken |= is_rammed(ragdoll, origin, volume.collider);
            }
        }
    }
    if is_woken {
        change_terrain(ragdoll, 0u, TERRAIN_CRAMPED);
        wake(ragdoll);
        activate(ragdoll, 0.0, CURVE_LINEAR, WOKEN);
    }
}

// Whether a collider will reach one of the bodies in this step, faster than the wake speed.
fn is_rammed(ragdoll: u32, origin: Origin, collider: u32) -> bool {
    let bounds = fetch_collider_bounds(collider);
    var shape = fetch_collider_shape(collider);
    shape.position = from_origin(origin.point, bounds.whole, shape.position);
    let wake_speed = read_reactions(params.reactions).wake_speed;
    var is_hit = false;
    for (var body = 0; body < pool.body_count; body++) {
        if is_absent(body) { continue; }
        let pose = load_pose(body_state(ragdoll, body));
        let own_velocity = load_motion(body_state(ragdoll, body)).linear;
        // One who rides on it is not run over by it.
        let velocity = surface_velocity(shape, pose.center) - ground_velocity_at(ragdoll, pose.center);
        if length(velocity) + length(shape.spin) * read_mass(rig_body(body)).radius <= wake_speed { continue; }
        let travel = unrotate(shape.rotation, own_velocity - surface_velocity(shape, pose.center)) * params.dt;
        for (var index = 0; index < tree_of(body).capsule_count; index++) {
            let own = own_capsule(body, index, pose.center, pose.rotation);
            let capsule = in_frame_of(shape, own);
            let sought = swept_box(capsule.a, capsule.b, travel, capsule.radius);
            let closest = near_shape(shape, whole_tree(shape.mesh), sought, capsule);
            let near = nearer(nearer(closest.a, closest.b), closest.between);
            let normal = rotate(shape.rotation, near.normal);
            let surface = surface_velocity(shape, mix(own.a, own.b, near.share));
            let approach = dot(normal, surface - ground_velocity_at(ragdoll, pose.center));
            let closing = dot(normal, surface - own_velocity);
            let reaches = near.distance - shape.radius - capsule.radius < closing * params.dt;
            is_hit |= reaches & (min(approach, closing) > wake_speed);
        }
    }
    return is_hit & layers_meet(origin.layers, bounds.layers);
}

fn choose_detail(ragdoll: u32) {
    let reactions = read_reactions(params.reactions);
    let origin = load_origin(ragdoll).point;
    let center = load_whole(ragdoll).center;
    var distance = select(1e30, 0.0, params.viewpoint_count == 0);
    for (var index = 0; index < params.viewpoint_count; index++) {
        let viewpoint = read_viewpoint(params.viewpoints + index * VIEWPOINT_ROWS);
        distance = min(distance, length(from_origin(origin, viewpoint.whole, viewpoint.part) - center));
    }
    var status = load_status(ragdoll);
    let is_far = distance > reactions.cheap_distance * select(DETAIL_HYSTERESIS, 1.0, has(status.flags, FAR));
    status.flags = with_flag(status.flags, FAR, is_far);
    store_status(ragdoll, status);

    let is_busy = has(status.flags, ASLEEP | FALLEN | STAGGERS | KNOCKED_OUT | LIMP | GRABBED | WOKEN | PINNED | DEAD)
        | is_lame();
    if (distance > reactions.animated_distance * DETAIL_HYSTERESIS) & (status.mode == MODE_ACTIVE) & !is_busy {
        if load_muscle_state(ragdoll).calm_seconds > RECOVERY_PAUSE_SECONDS {
            deactivate(ragdoll, DETAIL_BLEND_SECONDS, CURVE_SMOOTH);
            change_flags(ragdoll, PARKED, 0u);
            adopt_ground(ragdoll);
        }
    }
    if has(status.flags, PARKED) & (distance <= reactions.animated_distance) {
        activate(ragdoll, DETAIL_BLEND_SECONDS, CURVE_SMOOTH, 0u);
    }
}

fn follow_with_origin(ragdoll: u32) {
    let center = load_whole(ragdoll).center;
    if any(abs(center) >= vec3f(REBASE_DISTANCE)) { shift_origin(ragdoll, floor(center + 0.5)); }
}

// By whole metres.
fn shift_origin(ragdoll: u32, shift: vec3f) {
    if all(shift == vec3f()) { return; }
    var whole = load_whole(ragdoll);
    whole.center -= shift;
    whole.lowest -= shift.y;
    store_whole(ragdoll, whole);
    var origin = load_origin(ragdoll);
    origin.point += shift;
    store_origin(ragdoll, origin);
    var bounds = load_bounds(ragdoll);
    bounds.center -= shift;
    store_bounds(ragdoll, bounds);
    var root = load_root(ragdoll);
    root.position -= shift;
    store_root(ragdoll, root);
    var placed = load_placed(ragdoll);
    placed.position -= shift;
    store_placed(ragdoll, placed);
    shift_steering(ragdoll, -shift);
    var stance = load_stance(ragdoll);
    stance.swing -= shift;
    store_stance(ragdoll, stance);
    for (var side = 0; side < 2; side++) {
        var footing = load_footing(ragdoll + u32(side * FOOTING_SIZE));
        footing.point -= shift;
        store_footing(ragdoll + u32(side * FOOTING_SIZE), footing);
    }
    for (var body = 0; body < pool.body_count; body++) {
        var pose = load_pose(body_state(ragdoll, body));
        pose.center -= shift;
        store_pose(body_state(ragdoll, body), pose);
        var previous = load_previous(body_state(ragdoll, body));
        previous.center -= shift;
        store_previous(body_state(ragdoll, body), previous);
    }
}

fn run_clocks(ragdoll: u32) {
    var status = load_status(ragdoll);
    let muscles = advance_muscle_state(ragdoll, status);

    // A body that has no use for its clip holds still in it, so that a corpse's fingers do not go on idling.
    let is_slack = (status.mode == MODE_ACTIVE) & (muscles.tone * (muscles.strength + muscles.assist) == 0.0);
    let waits = (is_slack & !is_pinned_by(status.flags)) | has(status.flags, STAGGERS | STEERED);
    var pace = f32(!waits);
    if !waits & is_simulated(status) & has(status.flags, BALANCES | CARRIED) {
        pace -= load_stance(ragdoll).hesitation;
    }
    let clips = advance_clips(ragdoll, status.flags, pace);
    let terrain = load_terrain(ragdoll).flags;
    if terrain != 0u { note_placing(ragdoll); }
    let root_moves = advance_root(ragdoll, status, pace, clips.velocity);
    if has(terrain, TERRAIN_ROOT) { ignore_host_height(ragdoll); }

    // An aim that has just stopped is sampled once more, to clear its velocity.
    status = load_status(ragdoll);
    let moves = clips.pose_moves | (!waits & (root_moves | has(status.flags, HOST_POSED)));
    status.flags = with_flag(status.flags, AIM_STALE, moves | has(status.flags, AIM_MOVES));
    status.flags = with_flag(status.flags, AIM_MOVES, moves) & ~JUMPED;
    store_status(ragdoll, status);
}

fn advance_blend(ragdoll: u32) {
    var status = load_status(ragdoll);
    if (status.mode != MODE_BLENDING_IN) & (status.mode != MODE_BLENDING_OUT) { return; }
    var blend = load_blend(ragdoll);
    let was_done = blend.progress >= 1.0;
    blend.progress = min(blend.progress + blend.rate * params.dt, 1.0);
    store_blend(ragdoll, blend);
    if has(status.flags, STEERED) {
        // No newer pose came, so the simulation carries on from this one.
        if was_done { activate(ragdoll, 0.0, CURVE_LINEAR, 0u); }
    } else if (blend.progress >= BLEND_DONE) & !has(status.flags, GETTING_UP) {
        status.mode = select(MODE_ANIMATED, MODE_ACTIVE, status.mode == MODE_BLENDING_IN);
        status.flags = (status.flags | HAS_EVENTS) & ~UNMEASURED;
        store_status(ragdoll, status);
        if has(load_terrain(ragdoll).flags, TERRAIN_RISES) {
            change_terrain(ragdoll, 0u, TERRAIN_RISES);
            announce(ragdoll, PENDING_GOT_UP);
        }
    }
}

fn advance_muscle_state(ragdoll: u32, status: Status) -> MuscleState {
    var muscles = load_muscle_state(ragdoll);
    let is_rigid = is_simulated(status) | has(status.flags, STEERED);
    muscles.rigidity = saturate(muscles.rigidity + select(-params.dt, params.dt, is_rigid) / RIGIDITY_SECONDS);
    muscles.knocked_out_seconds = max(muscles.knocked_out_seconds - params.dt, 0.0);
    let stays_down = has(status.flags, FALLEN) & has(status.flags, BALANCES);
    let relaxes = stays_down | has(status.flags, KNOCKED_OUT);
    var change = select(params.dt, -params.dt, relaxes) / RELAX_SECONDS;
    if has(status.flags, DEAD) { change = min(change, -params.dt * load_dying(ragdoll).rate); }
    muscles.tone = saturate(muscles.tone + change);
    store_muscle_state(ragdoll, muscles);
    if has(status.flags, DEAD) & !has(status.flags, LIMP) { note_limpness(ragdoll); }
    if has(status.flags, KNOCKED_OUT) & (muscles.knocked_out_seconds == 0.0) {
        change_flags(ragdoll, 0u, KNOCKED_OUT);
        announce(ragdoll, PENDING_CAME_TO);
    }
    return muscles;
}
