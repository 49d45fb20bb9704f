// Room to get up: the choice of a place to stand, and the shuffle that keeps the limbs out of walls on the way there.

// The place that the clip leads to, where the body lies, and eight around that.
const STANDING_PLACES: i32 = 10;
// The way there, the headroom, and the room on four sides.
const ROOM_RAYS: i32 = 6;

// Whether a body that lies at `start` could get to `place`, which is on the ground, and stand there.
fn has_room(scenery: Scenery, start: vec3f, place: vec3f) -> bool {
    let info = read_rig_info(pool.rig);
    let knee = place + UP * WALL_HEIGHT * info.scale;
    let chest = place + UP * max(info.rest_height, WALL_HEIGHT * info.scale);
    let width = STANDING_WIDTH * info.scale;
    var last = 0.0;
    for (var ray = 0; ray < ROOM_RAYS; ray++) {
        let sideways = select(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 0.0, 1.0), ray >= 4) * select(1.0, -1.0, (ray & 1) == 1);
        let begin = select(select(chest, place + UP * witness_clearance(), ray == 1), start, ray == 0);
        let span = select(select(sideways * width, UP * HEADROOM * info.rest_height, ray == 1), knee - start, ray == 0);
        let hit = cast_ray(scenery, begin, direction_or(span, UP), length(span));
        if (ray < 2) & has_hit(hit) { return false; }
        if (ray > 2) & ((ray & 1) == 1) & (last + hit.distance < width) { return false; }
        last = hit.distance;
    }
    return true;
}

// Where to stand, as near to `wanted` as there is ground and room. Its height is NO_FLOOR if there is nowhere.
fn place_to_stand(scenery: Scenery, center: vec3f, ground: f32, wanted: vec3f) -> vec3f {
    let scale = read_rig_info(pool.rig).scale;
    // Over the steps that it lies on, but not through what is above it.
    let overhead = cast_ray(scenery, center, UP, max(ground + WALL_HEIGHT * scale - center.y, 0.0));
    let start = center + UP * max(overhead.distance - witness_clearance(), 0.0);
    for (var index = 0; index < STANDING_PLACES; index++) {
        let way = rotate(from_rotation_vector(UP * (f32(index - 6) * 0.25 * PI)), vec3f(0.0, 0.0, 1.0));
        let place = select(center + way * select(SHUFFLE_REACH * scale, 0.0, index == 1), wanted, index == 0);
        let under = ground_under(scenery, place, ground + vec2f(-STRIDE_RISE, STRIDE_RISE) * scale);
        if under.height > NO_FLOOR {
            let spot = level(place) + UP * under.height;
            if has_room(scenery, start, spot) { return spot; }
        }
    }
    return UP * NO_FLOOR;
}

// A level move of the whole body, and a turn about the vertical through its root body.
struct Shuffle {
    shift: vec3f,
    turn: f32,
}

// Adds the least move that takes a point at `lever` out of a wall, as an impulse on a flat rigid body would.
fn pushed_clear(before: Shuffle, lever: vec3f, normal: vec3f, depth: f32) -> Shuffle {
    let gyration = SHUFFLE_GYRATION * read_rig_info(pool.rig).scale;
    let arm = cross(lever, normal).y;
    let turning = arm / (gyration * gyration);
    let push = max(depth - dot(before.shift, normal) - before.turn * arm, 0.0) / (1.0 + arm * turning);
    return Shuffle(before.shift + normal * push, before.turn + turning * push);
}

// Limbs are tested no lower than a wall's height above the ground, so that a step is not taken for a wall.
fn over_steps(point: vec3f, ground: vec3f, slope: vec2f) -> vec3f {
    let least = ground.y + dot(slope, (point - ground).xz) + WALL_HEIGHT * read_rig_info(pool.rig).scale;
    return vec3f(point.x, max(point.y, least), point.z);
}

fn clear_of_collider(before: Shuffle, shape: ColliderShape, capsule: Capsule, pelvis: vec3f) -> Shuffle {
    let local = in_frame_of(shape, capsule);
    let witness = unrotate(shape.rotation, pelvis - shape.position);
    let sought = holding(swept_box(local.a, local.b, vec3f(), local.radius), witness);
    let found = near_shape(shape, whole_tree(shape.mesh), sought, local);
    let closest = on_own_side(shape, found, local, witness, local.radius, false).closest;
    var shuffle = before;
    for (var k = 0; k < COLLIDER_FEATURES; k++) {
        let near = feature(closest, k);
        let normal = rotate(shape.rotation, near.normal);
        let depth = capsule.radius + shape.radius - near.distance;
        if (depth > 0.0) & (abs(normal.y) < GROUND_SLOPE) {
            let lever = mix(capsule.a, capsule.b, near.share) - pelvis;
            shuffle = pushed_clear(shuffle, lever, normalize(level(normal)), depth);
        }
    }
    return shuffle;
}

// Moves and turns the root away from the walls that the last step's pose was in, or nearly in.
fn shuffle(ragdoll: u32, scenery: Scenery) {
    let scale = read_rig_info(pool.rig).scale;
    var tread = load_tread(ragdoll);
    let rises = load_status(ragdoll).mode == MODE_BLENDING_OUT;
    tread.shuffle_seconds = select(tread.shuffle_seconds - params.dt, SHUFFLE_SECONDS, rises);
    store_tread(ragdoll, tread);
    if tread.shuffle_seconds <= 0.0 { change_terrain(ragdoll, 0u, TERRAIN_SHUFFLES); }

    let ground = standing_place(ragdoll);
    let slope = tread.slope;
    let pelvis = over_steps(load_pose(body_state(ragdoll, 0)).center, ground, slope);
    var moved = Shuffle();
    for (var body = 0; body < pool.body_count; body++) {
        if is_absent(body) { continue; }
        let pose = load_pose(body_state(ragdoll, body));
        for (var index = 0; index < tree_of(body).capsule_count; index++) {
            let own = own_capsule(body, index, pose.center, pose.rotation);
            let capsule = Capsule(
                over_steps(own.a, ground, slope),
                over_steps(own.b, ground, slope),
                own.radius + WALL_CLEARANCE * scale,
            );
            let sought = holding(swept_box(capsule.a, capsule.b, vec3f(), capsule.radius), pelvis);
            for (var list = colliders_for(scenery, sought); list.x != 0u; list = later_colliders(list)) {
                if !collider_meets(first_collider(list), scenery.origin, sought) { continue; }
                let shape = shape_from(scenery.origin.point, first_collider(list));
                moved = clear_of_collider(moved, shape, capsule, pelvis);
            }
        }
    }
    if all(vec4f(moved.shift, moved.turn) == vec4f()) { return; }
    let most = SHUFFLE_SPIN * params.dt * inverseSqrt(scale);
    let turn = from_rotation_vector(UP * clamp(moved.turn, -most, most));
    var root = load_root(ragdoll);
    let lever = level(root.position - pelvis);
    let shift = limited(moved.shift, SHUFFLE_SPEED * params.dt * sqrt(scale)) + rotate(turn, lever) - lever;
    root.position += shift;
    root.rotation = normalize(compose(turn, root.rotation));
    store_root(ragdoll, root);
    var steering = load_steering(ragdoll);
    steering.velocity = rotate(turn, steering.velocity);
    store_steering(ragdoll, steering);
}
