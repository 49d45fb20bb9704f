// Moves kinematic bodies with the animation. One invocation per ragdoll, since each body hangs from the one above.
//
// A ragdoll that blends out is the animation plus a lag that shrinks to nothing, so it needs no solver and cannot fail
// to arrive.

// In round 1, which follows commands, only ragdolls that have no pose yet are posed.
fn stage_follow(ragdoll: u32, unused: i32) {
    var status = load_status(ragdoll);
    let jumps = has(status.flags, UNPOSED);
    if (status.mode == MODE_EMPTY) | ((params.round == 1) & !jumps) { return; }
    let root = root_goal(ragdoll, load_root(ragdoll));
    let blend = load_blend(ragdoll);
    let lag_share = select(0.0, 1.0 - curved(blend.curve, blend.progress), status.mode == MODE_BLENDING_OUT);
    // A steered ragdoll keeps the velocity with which it arrives.
    let differences = (lag_share > 0.0) | has(status.flags, STEERED);
    if has(status.flags, UNMEASURED) { measure_lag(ragdoll, root); }

    var extent = empty_extent();
    for (var body = 0; body < params.body_count; body++) {
        let at = body_state(ragdoll, body);
        var lag = Lag(IDENTITY, vec3f());
        if lag_share > 0.0 {
            let whole_lag = load_lag(at);
            lag = Lag(from_rotation_vector(rotation_vector(whole_lag.rotation) * lag_share), whole_lag.offset * lag_share);
        }
        var goal = Goal(normalize(compose(root.rotation, lag.rotation)), root.anchor + lag.offset, root.velocity);
        if body > 0 {
            let aim = load_aim(at);
            let rotation = compose(reachable(body, aim.rotation), lag.rotation);
            goal = child_goal(posed_parent(ragdoll, read_tree(rig_body(body)).parent), body, rotation, aim.spin);
        }
        let lever = -rotate(goal.rotation, read_anchor(rig_body(body)).own);
        let center = goal.anchor + lever;
        var motion = Spatial(goal.velocity.angular, velocity_at(goal.velocity, lever));
        let last = load_pose(at);
        store_previous(at, Previous(last.center, last.rotation));
        if differences {
            motion = Spatial(turn_between(last.rotation, goal.rotation) / params.dt, (center - last.center) / params.dt);
        }
        publish_body(ragdoll, body, center, goal.rotation, motion);
        extent = extended(extent, body, center, goal.rotation, motion);
    }
    publish_extent(ragdoll, extent);
    status.flags = (status.flags & ~(UNPOSED | UNMEASURED)) | select(0u, JUMPED, jumps);
    store_status(ragdoll, status);
}

// A hinge keeps only the part of a rotation that is about its axis, so that activation finds nothing to correct.
fn reachable(body: i32, rotation: vec4f) -> vec4f {
    if read_tree(rig_body(body)).joint != JOINT_HINGE { return rotation; }
    let axis = rotate(read_limits(rig_body(body)).parent_frame, vec3f(1.0, 0.0, 0.0));
    return normalize(vec4f(axis * dot(axis, rotation.xyz), rotation.w + 1e-9));
}

fn posed_parent(ragdoll: u32, parent: i32) -> Goal {
    let pose = load_pose(body_state(ragdoll, parent));
    let motion = load_motion(body_state(ragdoll, parent));
    let lever = rotate(pose.rotation, read_anchor(rig_body(parent)).own);
    return Goal(pose.rotation, pose.center + lever, Spatial(motion.angular, motion.linear + cross(motion.angular, lever)));
}

// The bodies are as the last step left them, so they are compared with the aims of one step ago.
fn measure_lag(ragdoll: u32, root: Goal) {
    for (var body = 0; body < params.body_count; body++) {
        let at = body_state(ragdoll, body);
        let pose = load_pose(at);
        var lag = Lag(relative_to(root.rotation, pose.rotation), pose.center - root.anchor + root.velocity.linear * params.dt);
        if body > 0 {
            let aim = load_aim(at);
            let parent = load_pose(body_state(ragdoll, read_tree(rig_body(body)).parent));
            let aimed = reachable(body, turned(aim.rotation, aim.spin * -params.dt));
            lag = Lag(relative_to(aimed, relative_to(parent.rotation, pose.rotation)), vec3f());
        }
        store_lag(at, lag);
    }
}
