// Balance for bipeds, with joint torques alone. It chooses between following the clip, standing on its own terms, and
// falling.
//
// The body is taken as a mass on a leg of constant height z. With w = sqrt(g / z), its capture point is x + v / w:
// where the centre of pressure would have to be to bring it to rest. See Pratt, Carff, Drakunov and Goswami, "Capture
// Point: A Step toward Humanoid Push Recovery" (2006).

// What balance works from in one step.
struct BalanceInputs {
    left: Foot,
    right: Foot,
    center: vec3f,
    // Over the ground.
    velocity: vec3f,
    // Level, like the capture point.
    forward: vec3f,
    capture_point: vec3f,
    ground_height: f32,
    frequency: f32,
    weight: f32,
    // Lengths and times, as multiples of a human's on Earth.
    size: f32,
    pace: f32,
    // The cosine of the trunk's tilt from the clip's.
    uprightness: f32,
    clip_travels: bool,
}

fn stage_balance(ragdoll: u32, unused: i32) {
    if !is_biped() { return; }
    if !has(get_orders(WORK).kernels, ORDER_BALANCE) { return; }
    let whole = load_whole(ragdoll);
    let clip = get_course(limb(0));
    let info = read_rig_info(pool.rig);
    let root = load_root(ragdoll);
    var stance = load_stance(ragdoll);
    var inputs = sense(ragdoll, whole, root, stance);
    let load = inputs.left.load + inputs.right.load;
    let is_grounded = load > GROUNDED_LOAD * inputs.weight;
    stance.airborne_seconds = select(stance.airborne_seconds + params.dt, 0.0, is_grounded);
    stance.capture_point = inputs.capture_point.xz;
    if is_grounded {
        let felt = footing_of(ragdoll, 0).normal * inputs.left.load + footing_of(ragdoll, 1).normal * inputs.right.load;
        stance.ground_normal =
            normalize(mix(stance.ground_normal, felt / load, min(NORMAL_SMOOTHING * params.dt, 1.0)));
    }
    let moves_feet = moves_foot(ragdoll, 0, inputs.left, root) | moves_foot(ragdoll, 1, inputs.right, root);
    let travels = moves_feet | is_root_travelling(own_velocity(ragdoll, root));
    let flags = load_status(ragdoll).flags;
    if !has(flags, STAGGERS) & (travels | (stance.hesitation == 0.0)) {
        stance.travel_seconds = select(max(stance.travel_seconds - params.dt, 0.0), TRAVEL_SECONDS, travels);
    }
    stance.hesitation = select(
        max(stance.hesitation - params.dt / (RESUME_SECONDS * inputs.pace), 0.0),
        1.0,
        has(flags, STAGGERS) & (stance.travel_seconds > 0.0),
    );
    inputs.clip_travels = stance.travel_seconds > 0.0;

    let leeway = info.rest_height * (1.0 + ASSIST_LEEWAY * clip.help) * min(load_carry(ragdoll).toughness, 1.0);
    let hurry = HURRY_SECONDS * inputs.pace * length(own_velocity(ragdoll, root));
    let clip_velocity = clip.velocity - ground_velocity_at(ragdoll, whole.center);
    let astray = length(inputs.capture_point - level(clip.center + clip_velocity / inputs.frequency));
    let beyond = min(
        length(inputs.capture_point - level(inputs.left.sole)),
        length(inputs.capture_point - level(inputs.right.sole)),
    );
    let clip_stands = (rotate(root.rotation, UP).y > UPRIGHT_ROOT)
        & (clip.center.y - root.position.y > STANDING_CLIP_HEIGHT * info.rest_height);
    let is_lost = (min(beyond, astray) > HOPELESS_DISTANCE * leeway + hurry) | (inputs.uprightness < HOPELESS_TILT);
    let is_near_ground = (load_muscle_state(ragdoll).support > 0.0)
        | (whole.lowest - get_setup(WORK).floor < NEAR_GROUND * inputs.size);
    let is_flung = (inputs.velocity.y > THROWN_SPEED * sqrt(info.scale))
        | (inputs.velocity.y < -PLUNGING_SPEED * sqrt(info.scale));
    let gives_up = (is_lost & is_near_ground) | has(flags, FALLEN) | (has(flags, RELEASED) & (is_lost | is_flung))
        | is_lame();
    // One that is partly carried only leans. It must be released before it steps or falls.
    let leans = has(flags, CARRIED);
    if (stance.phase != PHASE_FALLING) & gives_up & !leans {
        stance.phase = PHASE_FALLING;
        announce(ragdoll, PENDING_LOST_BALANCE);
    }

    // Lifted off the ground, it has nothing to step on.
    if (stance.phase != PHASE_FALLING) & (stance.airborne_seconds > LIFTED_SECONDS * inputs.pace) {
        stance.phase = PHASE_STANDING;
    }
    store_stance(ragdoll, stance);
    if stance.phase == PHASE_FALLING {
        brace(ragdoll, inputs);
        set_course(limb(0), Course());
    } else if clip_stands & !(leans & inputs.clip_travels)
        & ((stance.airborne_seconds < HOP_SECONDS * inputs.pace) | (stance.phase == PHASE_STEPPING))
    {
        let is_off_course = (astray > STAGGER_DISTANCE * leeway + hurry) | (inputs.uprightness < STAGGER_TILT);
        if inputs.clip_travels & !has(flags, STAGGERS) & !(is_off_course & is_grounded) {
            let behind = level(whole.center - clip.center);
            let slack = behind - limited(behind, LEASH * inputs.size);
            follow_ground(
                ragdoll,
                inputs,
                Root(root.rotation, root.position + slack, root.velocity, root.spin),
                stance.ground_normal,
            );
        } else if is_grounded | (load_muscle_state(ragdoll).support > 0.0) | has(flags, STAGGERS) {
            if inputs.clip_travels { change_flags(ragdoll, STAGGERS, 0u); }
            stand(ragdoll, inputs, stance, clip);
        }
    }
}

fn is_root_travelling(velocity: vec3f) -> bool {
    return dot(velocity, velocity) > STILL_ROOT_SPEED * STILL_ROOT_SPEED * read_rig_info(pool.rig).rest_height;
}

fn sense(ragdoll: u32, whole: Whole, root: Root, stance: Stance) -> BalanceInputs {
    let info = read_rig_info(pool.rig);
    var inputs: BalanceInputs;
    inputs.left = foot_of(ragdoll, 0);
    inputs.right = foot_of(ragdoll, 1);
    inputs.center = whole.center;
    inputs.velocity = whole.velocity - ground_velocity_at(ragdoll, whole.center);
    inputs.forward = direction_or(level(rotate(root.rotation, vec3f(0.0, 0.0, 1.0))), vec3f(0.0, 0.0, 1.0));
    let standing = select(inputs.left.sole.y, inputs.right.sole.y, stance.foot == 0u);
    inputs.ground_height = select(
        0.5 * (inputs.left.sole.y + inputs.right.sole.y),
        standing,
        stance.phase == PHASE_STEPPING,
    );
    inputs.frequency = sqrt(-params.gravity.y / max(whole.center.y - inputs.ground_height, 0.5 * info.rest_height));
    // A push that sets the trunk turning is only half spent: stopping that turn will speed up the body as a whole.
    let height = -params.gravity.y / (inputs.frequency * inputs.frequency);
    let from_turning = cross(excess_angular_momentum(whole), UP) * (TURNING_WEIGHT / (info.mass * height));
    inputs.capture_point = level(whole.center + (inputs.velocity + from_turning) / inputs.frequency);
    inputs.weight = -params.gravity.y * info.mass;
    inputs.size = info.rest_height;
    inputs.pace = sqrt(info.rest_height * EARTH_GRAVITY / -params.gravity.y);
    let chest = read_biped_bodies(pool.rig).chest;
    inputs.uprightness = dot(
        rotate(get_placement(limb(chest)).rotation, UP),
        rotate(get_goal(limb(chest)).rotation, UP),
    );
    return inputs;
}

// About the centre of mass, beyond what the clip has.
fn excess_angular_momentum(whole: Whole) -> vec3f {
    var total = vec3f();
    for (var body = 0; body < pool.body_count; body++) {
        let goal = get_goal(limb(body));
        let aimed = velocity_at(goal.velocity, center_of(body, Placement(goal.rotation, goal.anchor)) - goal.anchor);
        let excess = get_free_motion(limb(body)).value.linear - aimed;
        total += cross(get_published(limb(body)).center - whole.center, excess) * mass_of(body).mass;
    }
    return total;
}

fn moves_foot(ragdoll: u32, side: i32, foot: Foot, root: Root) -> bool {
    let size = read_rig_info(pool.rig).rest_height;
    let speed = foot_goal(side).velocity.linear - ground_velocity_at(ragdoll, foot_goal(side).anchor);
    return (dot(speed, speed) > STILL_FOOT_SPEED_SQUARED * size)
        | (foot.goal_sole.y - root.position.y > LIFTED_FOOT_HEIGHT * size);
}

fn height_on_plane(point: vec3f, normal: vec3f, at: vec3f) -> f32 {
    return point.y - dot(level(at - point), normal) / max(normal.y, 0.5);
}

// Plays a travelling clip over the ground that the feet have felt: the root rides on it, and the legs reach for it.
fn follow_ground(ragdoll: u32, inputs: BalanceInputs, start: Root, normal: vec3f) {
    let load = inputs.left.load + inputs.right.load;
    if load <= 0.0 { return; }
    let point = (footing_of(ragdoll, 0).point * inputs.left.load + footing_of(ragdoll, 1).point * inputs.right.load)
        / load + terrain_of(ragdoll).velocity * params.dt;
    let pelvis = get_goal(limb(0));
    var root = start;
    let rise = height_on_plane(point, normal, pelvis.anchor) - root.position.y;
    let roughness = abs(rise) + length(level(normal)) * HALF_STRIDE * inputs.size;
    root.position.y += rise * min(FELT_GROUND_RATE * params.dt / inputs.pace, 1.0);
    store_root(ragdoll, root);

    for (var side = 0; side < 2; side++) {
        let foot = foot_of(ragdoll, side);
        let goal = foot_goal(side);
        // The faster a foot goes, the more it keeps clear of the ground: it is lifted, and it is reached for from the
        // height and attitude that the pelvis truly has.
        let velocity = goal.velocity.linear - ground_velocity_at(ragdoll, goal.anchor);
        let swinging = saturate(length(level(velocity)) * inputs.pace / inputs.size - SWING_SPEED);
        let felt = height_on_plane(
            select(point, footing_of(ragdoll, side).point + terrain_of(ragdoll).velocity * params.dt, foot.load > 0.0),
            normal,
            foot.goal_sole,
        );
        let lift = (felt - start.position.y)
            + swinging * min(roughness + LEAST_SWING_CLEARANCE * inputs.size, MOST_SWING_CLEARANCE * inputs.size);
        let next_ankle = Placement(compose(arc_between(UP, normal), goal.rotation), goal.anchor + UP * lift);
        let clip_pelvis = moved_by(Placement(pelvis.rotation, pelvis.anchor), pelvis.velocity, -params.dt);
        let actual = get_placement(limb(0));
        let sag = min(actual.anchor.y - clip_pelvis.anchor.y, 0.0);
        let turn = level(turn_between(clip_pelvis.rotation, actual.rotation)) * swinging;
        let next_pelvis = Placement(
            turned(pelvis.rotation, turn),
            pelvis.anchor + UP * sag * swinging * SAG_COMPENSATION,
        );
        let ankle = moved_by(next_ankle, goal.velocity, -params.dt);
        order_leg(
            side,
            LegPath(moved_by(next_pelvis, pelvis.velocity, -params.dt), next_pelvis, ankle, next_ankle),
            no_leg_load(),
        );
    }
}
