// Keeps a ragdoll that is not fully carried with its animation: by pinning its root, by balance, and by the assist's
// bounded force and torque on the whole. One invocation per ragdoll.

fn stage_steady(ragdoll: u32, unused: i32) {
    let setup = get_setup(WORK);
    let muscles = load_muscle_state(ragdoll);
    let whole = load_whole(ragdoll);
    set_correction(WORK, Correction(vec3f(), 1.0, vec3f(), whole.center));
    set_outside(WORK, Outside());
    let tumble = load_tumble(ragdoll);
    set_precession(limb(0), Precession(tumble.precession));
    if enabled(OPTION_SLEEP) { meet_shock(ragdoll); }
    if tumble.toppling_seconds > 0.0 { give_way_slowly(tumble.toppling_seconds); }
    let carried = get_carrying(WORK).share;
    if carried > FULLY_CARRIED { return; }
    let flags = load_status(ragdoll).flags;
    let is_conscious = (setup.tone > 0.0) & !has(flags, DEAD);
    if is_conscious & !is_pinned() {
        if flails(ragdoll, flags, muscles, whole) {
            flail(ragdoll);
            return;
        }
    }
    let balances = has(flags, BALANCES) & is_conscious
        & (params.gravity.y < -DOWNWARD_GRAVITY * length(params.gravity));
    var help = muscles.assist * saturate(muscles.support) * muscles.tone * f32(!has(flags, FALLEN) & (carried == 0.0));
    if help > 0.0 { help *= select(min(load_carry(ragdoll).toughness, 1.0), 0.0, is_lame()); }
    if !(balances | (help > 0.0) | is_pinned()) { return; }

    let root = root_goal(ragdoll, load_root(ragdoll));
    if is_pinned() {
        let placement = get_placement(limb(0));
        let velocity = limited((root.anchor - placement.anchor) / params.dt, MAX_SPEED);
        set_outside(WORK, Outside(Spatial(turn_between(placement.rotation, root.rotation) / params.dt, velocity)));
        return;
    }
    let goal = set_goals(root);
    set_whole_goal(limb(0), WholeGoal(goal.center, goal.velocity));
    // Goals are for the end of the step.
    set_course(limb(0), Course(goal.center - goal.velocity * params.dt, goal.velocity, help));
    set_orders(WORK, Orders(get_orders(WORK).kernels | select(0u, ORDER_BALANCE, balances) | ORDER_ASSIST));
}

fn stage_assist(ragdoll: u32, unused: i32) {
    if !has(get_orders(WORK).kernels, ORDER_ASSIST) { return; }
    let course = get_course(limb(0));
    if course.help > 0.0 {
        let whole = load_whole(ragdoll);
        let goal = get_whole_goal(limb(0));
        let turn = assist_turn(whole, goal.center, goal.velocity, course.help * haste(ragdoll, course));
        set_outside(WORK, Outside(Spatial(turn, assist_pull(ragdoll, whole, course))));
    }
}

fn set_goals(root: Goal) -> Course {
    var course = Course();
    for (var body = 0; body < pool.body_count; body++) {
        var goal = root;
        if body > 0 {
            let drive_target = get_drive_target(limb(body));
            goal = child_goal(
                get_goal(limb(tree_of(body).parent)),
                body,
                drive_target.rotation,
                drive_target.spin,
            );
        }
        set_goal(limb(body), goal);
        let share = mass_of(body).mass / read_rig_info(pool.rig).mass;
        let center = center_of(body, Placement(goal.rotation, goal.anchor));
        course.center += center * share;
        course.velocity += velocity_at(goal.velocity, center - goal.anchor) * share;
    }
    return course;
}

fn assist_frequency(at_human_size: f32) -> f32 {
    return min(at_human_size * inverseSqrt(read_rig_info(pool.rig).scale), STABLE_ASSIST_FREQUENCY / params.dt);
}

// A run is harder to keep up than a walk, so the pull and the torque grow with its speed.
fn haste(ragdoll: u32, course: Course) -> f32 {
    let velocity = course.velocity - terrain_of(ragdoll).velocity;
    return clamp(
        length(level(velocity)) * HASTE_PER_SPEED * inverseSqrt(read_rig_info(pool.rig).scale),
        1.0,
        MOST_HASTE,
    );
}

// The acceleration that the assist gives every body alike.
fn assist_pull(ragdoll: u32, whole: Whole, course: Course) -> vec3f {
    let w = assist_frequency(ASSIST_FREQUENCY);
    let wanted = w * w * (course.center - whole.center) + 2.0 * w * (course.velocity - whole.velocity);
    let bound = length(params.gravity) * course.help;
    let up = direction_or(-params.gravity, UP);
    let lift = dot(wanted, up);
    return up * clamp(lift, -ASSIST_PULL * bound, ASSIST_LIFT * bound)
        + limited(wanted - up * lift, ASSIST_PULL * bound * haste(ragdoll, course));
}

// The angular acceleration about the centre of mass. Its error is the mean turn from the bodies to their goals,
// weighted by inertia, which suits a snake as well as a person.
fn assist_turn(whole: Whole, goal_center: vec3f, goal_velocity: vec3f, help: f32) -> vec3f {
    var inertia = Symmetric();
    var error = vec3f();
    var lacking = vec3f();
    for (var body = 0; body < pool.body_count; body++) {
        let mass = mass_of(body);
        let placement = get_placement(limb(body));
        let motion = get_free_motion(limb(body)).value;
        let goal = get_goal(limb(body));
        let lever = get_published(limb(body)).center - whole.center;
        let goal_place = center_of(body, Placement(goal.rotation, goal.anchor));
        let goal_motion = velocity_at(goal.velocity, goal_place - goal.anchor) - goal_velocity;
        let own = (mass.diagonal.x + mass.diagonal.y + mass.diagonal.z) / 3.0;
        inertia = sum(inertia, plus_identity(point_inertia(lever, mass.mass), own));
        error += cross(lever, goal_place - goal_center - goal_motion * params.dt) * mass.mass;
        error += (turn_between(placement.rotation, goal.rotation) - goal.velocity.angular * params.dt) * own;
        lacking += cross(lever, goal_motion - motion.linear + whole.velocity) * mass.mass
            + (goal.velocity.angular - motion.angular) * own;
    }
    if has(get_setup(WORK).flags, STAGGERS) {
        // The legs are elsewhere on purpose, so only the trunk counts.
        let chest = limb(max(read_biped_bodies(pool.rig).chest, 0));
        error = full(inertia) * turn_between(get_placement(chest).rotation, get_goal(chest).rotation) * 0.5;
    }
    let info = read_rig_info(pool.rig);
    let w = assist_frequency(ASSIST_TURN_FREQUENCY);
    let bound = ASSIST_TORQUE * info.mass * length(params.gravity) * info.rest_height * help;
    return full(inverse(inertia)) * limited(w * w * error + ASSIST_TURN_DAMPING * w * lacking, bound);
}
