// The way back from physics to the animation, at the place where the body is.

// The work that not every step needs, with one lane for every slot: waking the sleepers that a ragdoll has disturbed,
// and recovering by itself. It is no part of `control`, since a driver's compile time grows much faster than a kernel
// does.
fn stage_upkeep(ragdoll: u32, unused: i32) {
    stage_neighbours(ragdoll, 0);
    if enabled(OPTION_RECOVER) { recover_when_ready(ragdoll); }
}

fn recover_when_ready(ragdoll: u32) {
    let status = load_status(ragdoll);
    if !is_simulated(status) | has(status.flags, ASLEEP) { return; }
    if !awaits_recovery(ragdoll, status.flags) { return; }
    if load_muscle_state(ragdoll).calm_seconds <= RECOVERY_PAUSE_SECONDS {
        // Only a search at rest counts, since one that has failed lets the body sleep.
        change_terrain(ragdoll, 0u, TERRAIN_CRAMPED);
    } else if !has(status.flags, KNOCKED_OUT | GRABBED) {
        let was_told = has(load_terrain(ragdoll).flags, TERRAIN_WAITS);
        recover(ragdoll, select(DETAIL_BLEND_SECONDS, load_tread(ragdoll).recovery_seconds, was_told));
    }
}

// The dead stay down, and so does one that has no strength.
fn awaits_recovery(ragdoll: u32, flags: u32) -> bool {
    if is_lame() { return false; }
    if has(load_terrain(ragdoll).flags, TERRAIN_WAITS) { return true; }
    if !has(flags, AUTO_RECOVERS) | !has(flags, FALLEN | WOKEN) | has(flags, DEAD) { return false; }
    return load_muscle_state(ragdoll).strength > 0.0;
}

// Whether it is much lower than the animation would have it, or tipped far from that. The heights are those of the
// centre of mass above the ground.
fn is_lying(height: f32, rotation: vec4f, aimed_rotation: vec4f, aimed_height: f32) -> bool {
    let is_tipped = dot(rotate(rotation, UP), rotate(aimed_rotation, UP)) < LYING_TILT;
    return is_tipped | (height < LYING_HEIGHT * aimed_height);
}

// One that becomes animated where it is has no height from the host, so it keeps to the ground until it is given one.
fn adopt_ground(ragdoll: u32) {
    if params.collider_count > 0 { change_terrain(ragdoll, TERRAIN_ADOPTED, 0u); }
}

// The ground under the centre of mass, or failing that under the root body.
fn ground_under_body(ragdoll: u32, scenery: Scenery) -> f32 {
    let whole = load_whole(ragdoll);
    let lowest = whole.lowest - GET_UP_DEPTH * read_rig_info(pool.rig).scale;
    var height = NO_FLOOR;
    for (var attempt = 0; attempt < 2; attempt++) {
        let place = select(whole.center, load_pose(body_state(ragdoll, 0)).center, attempt == 1);
        // What it lies on may be steep, such as the edge of a step.
        let hit = cast_ray(scenery, place, -UP, place.y - lowest);
        height = select(height, place.y - hit.distance, has_hit(hit) & (height == NO_FLOOR));
    }
    return max(height, select(NO_FLOOR, scenery.floor, scenery.floor > lowest));
}

// Returns whether it has begun. Where there is no ground or no room, nothing changes.
fn recover(ragdoll: u32, seconds: f32) -> bool {
    let flags = load_status(ragdoll).flags;
    // One that is carried is in its clip already, even if that lies on the ground.
    if has(flags, CARRIED) {
        deactivate(ragdoll, seconds, CURVE_SMOOTH);
        adopt_ground(ragdoll);
        return true;
    }
    let info = read_rig_info(pool.rig);
    let whole = load_whole(ragdoll);
    let scenery = scenery_within(ragdoll, whole.center, vec3f(2.0 * pool.reach + GET_UP_DEPTH * info.scale));
    let ground = ground_under_body(ragdoll, scenery);
    let needs_ground = !is_pinned_by(flags) & (params.gravity.y < -DOWNWARD_GRAVITY * length(params.gravity));
    let pelvis = load_pose(body_state(ragdoll, 0));
    let lies = is_lying(whole.center.y - max(whole.lowest, ground), pelvis.rotation, IDENTITY, info.rest_height);
    // One that fell and came to rest sitting up needs no clip, but has as far to go.
    let is_down = lies | has(flags, FALLEN);
    let forward = rotate(pelvis.rotation, vec3f(0.0, 0.0, 1.0));
    let clip = select(info.face_down_clip, info.face_up_clip, forward.y > 0.0);
    let plays_clip = lies & (clip != NOTHING) & !has(flags, HOST_POSED);

    var root = root_to_rise_at(ragdoll, lies, select(NOTHING, clip, plays_clip));
    if needs_ground {
        var place = level(root.position) + UP * ground;
        if is_down & (ground > NO_FLOOR) & (scenery.colliders.x != 0u) {
            place = place_to_stand(scenery, whole.center, ground, root.position);
        }
        if place.y <= NO_FLOOR {
            change_terrain(ragdoll, TERRAIN_CRAMPED, 0u);
            return false;
        }
        root.position = select(root.position, place, is_down);
    }
    let blend_seconds = max(seconds, select(0.0, GET_UP_BLEND_SECONDS * sqrt(info.scale), is_down));
    if plays_clip {
        play(ragdoll, clip, -0.5 * blend_seconds * get_up_speed(clip), get_up_speed(clip), 0.0);
        change_flags(ragdoll, GETTING_UP, 0u);
    }
    if lies {
        // It walks on the way that it now faces.
        var steering = load_steering(ragdoll);
        steering.velocity = rotate(root.rotation, unrotate(load_root(ragdoll).rotation, steering.velocity));
        store_steering(ragdoll, steering);
    }
    if lies | !shows_root(ragdoll) { store_root(ragdoll, root); }
    deactivate(ragdoll, blend_seconds, CURVE_SMOOTH);
    if needs_ground { adopt_ground(ragdoll); }
    let shuffles = is_down & needs_ground & (params.collider_count > 0);
    let rises = select(0u, TERRAIN_RISES, is_down & !plays_clip);
    change_terrain(ragdoll, rises | select(0u, TERRAIN_SHUFFLES, shuffles), 0u);
    if shuffles { start_on_slope(ragdoll, scenery, ground); }
    return true;
}

// For one that cannot recover yet. It comes to all the same, as it would have.
fn recover_later(ragdoll: u32, seconds: f32) {
    var tread = load_tread(ragdoll);
    tread.recovery_seconds = seconds;
    store_tread(ragdoll, tread);
    var muscles = load_muscle_state(ragdoll);
    muscles.knocked_out_seconds = 0.0;
    store_muscle_state(ragdoll, muscles);
    change_terrain(ragdoll, TERRAIN_WAITS, 0u);
}

// The root from which the animation, or the clip that gets it up, starts nearest to the body's pose.
fn root_to_rise_at(ragdoll: u32, lies: bool, clip: u32) -> Root {
    let whole = load_whole(ragdoll);
    let pelvis = load_pose(body_state(ragdoll, 0));
    var root = load_root(ragdoll);
    var start = level(load_aim(body_state(ragdoll, 0)).offset);
    if lies {
        let forward = rotate(pelvis.rotation, vec3f(0.0, 0.0, 1.0));
        // Sitting, the trunk points nowhere, but it will lie back or forward from the way that the pelvis faces.
        let trunk = level(rotate(pelvis.rotation, UP))
            + level(forward) * select(SITTING_LEAN, -SITTING_LEAN, forward.y > 0.0);
        var facing = direction_or(level(forward), vec3f(0.0, 0.0, 1.0));
        var clip_facing = vec3f(0.0, 0.0, 1.0);
        if clip != NOTHING {
            let get_up = clip_info(clip);
            facing = direction_or(trunk, facing);
            clip_facing = vec3f(get_up.heading.x, 0.0, get_up.heading.y);
            start = vec3f(get_up.start.x, 0.0, get_up.start.y);
        }
        root.rotation = arc_between(clip_facing, facing);
        root.position.y = max(whole.lowest, floor_of(ragdoll));
    }
    let from_center = level(pelvis.center - rotate(root.rotation, start) - whole.center);
    let allowed = select(1e6, GET_UP_REACH * read_rig_info(pool.rig).scale, lies);
    root.position = level(whole.center) + UP * root.position.y + limited(from_center, allowed);
    return root;
}

// Starts the fit to the ground from the slope that the body lies on.
fn start_on_slope(ragdoll: u32, scenery: Scenery, ground: f32) {
    stop_treading(ragdoll);
    var tread = load_tread(ragdoll);
    tread.presence = 1.0;
    tread.slope = fit_ground(scenery, load_whole(ragdoll).center, ground, load_root(ragdoll).rotation).slope;
    store_tread(ragdoll, tread);
}
