// Compares a ragdoll with its animation, and decides whether it is carried in this step. One invocation per ragdoll.
//
// Only something from outside ends the carrying: a blow, an obstacle, or the lack of ground. However far a clip throws
// the body about, it is never taken for a loss of balance.

const LONG_AGO: f32 = 100.0;

// How a ragdoll differs from its animation, as means by mass over the bodies that are carried.
struct Deviation {
    offset: vec3f,
    velocity: vec3f,
    goal_velocity: vec3f,
    // The root mean square of the bodies' distances from their goals, and the largest.
    spread: f32,
    furthest: f32,
    // The most that any body lacks of the root's share of carrying.
    slack: f32,
}

// How much of the animation's own motion and of the weight may be given from outside. A dying body keeps it all for the
// first half of the fade, so that its clip is seen.
fn available_share(flags: u32, muscles: MuscleState) -> f32 {
    let is_free = !is_pinned_by(flags) & !has(flags, FALLEN) & !is_lame();
    let has_down = params.gravity.y <= -DOWNWARD_GRAVITY * length(params.gravity);
    return muscles.assist * muscles.strength * saturate(2.0 * muscles.tone) * f32(is_free & has_down);
}

fn looseness_of(carry: Carry) -> f32 {
    return saturate(
        carry.shock / (LOOSENING_SHOCK * sqrt(read_rig_info(pool.rig).scale) * min(carry.toughness, 1.0))
    );
}

// Whether a carried ragdoll keeps so close to its animation that, where its limbs meet, the animation has them meet.
fn keeps_to_animation(carry: Carry, share: f32) -> bool {
    let looseness = looseness_of(carry);
    let is_astray = (looseness > FIRM_LOOSENESS) & (carry.furthest > ASTRAY_DISTANCE * read_rig_info(pool.rig).scale);
    return (share * (1.0 - carry.slack) > FULLY_CARRIED) & (looseness < 1.0) & !is_astray;
}

// For a ragdoll that is in its animation's pose and has its velocities. It counts as carried until a step finds no
// ground. Returns its new flags.
fn start_carrying(ragdoll: u32, flags: u32) -> u32 {
    var carry = Carry();
    carry.toughness = load_carry(ragdoll).toughness;
    carry.seconds = LONG_AGO;
    carry.unsupported_seconds = LONG_AGO;
    store_carry(ragdoll, carry);
    let velocity = root_goal(ragdoll, load_root(ragdoll)).velocity;
    store_root_motion(ragdoll, RootMotion(velocity.angular, velocity.linear + UP * load_tread(ragdoll).offset_rate));
    return with_flag(flags & ~RELEASED, CARRIED, available_share(flags, load_muscle_state(ragdoll)) > 0.0);
}

// Adds what obstacles and a spring have done in this step.
fn feel_obstacles(ragdoll: u32) {
    let pushed = get_carrying(WORK).pushed;
    if pushed == 0.0 { return; }
    var carry = load_carry(ragdoll);
    carry.blocked_seconds = BLOCKED_SECONDS;
    store_carry(ragdoll, carry);
    add_shock(ragdoll, pushed / (read_rig_info(pool.rig).mass * max(carry.toughness, 1.0)));
}

// Whether a carried ragdoll is back in its animation, at the place that the host wants.
fn has_healed(ragdoll: u32) -> bool {
    let carry = load_carry(ragdoll);
    let scale = read_rig_info(pool.rig).scale;
    let gap = length(level(load_steering(ragdoll).position - load_root(ragdoll).position));
    let is_behind = has(load_status(ragdoll).flags, CHASES) & (gap > HEALED_DISTANCE * scale);
    return (looseness_of(carry) < 1.0) & (carry.furthest < HEALED_DISTANCE * scale) & (carry.blocked_seconds == 0.0)
        & !is_behind;
}

fn stage_track(ragdoll: u32, unused: i32) {
    let flags = get_setup(WORK).flags;
    var share = get_carrying(WORK).share;
    if (share == 0.0) & !has(flags, CARRIED | RELEASED) { return; }
    let was_carried = has(flags, CARRIED);
    let scale = read_rig_info(pool.rig).scale;
    var carry = load_carry(ragdoll);
    var root = load_root(ragdoll);
    var ground = get_ground(limb(0));
    let terrain = terrain_of(ragdoll);
    let is_lifted = abs(root.velocity.y - terrain.velocity.y) > LIFTING_SPEED * sqrt(scale);
    let is_supported = (has_ground(ground) | is_lifted) & (rotate(root.rotation, UP).y > UPRIGHT_ROOT);
    carry.seconds += params.dt;
    carry.blocked_seconds = max(carry.blocked_seconds - params.dt, 0.0);
    carry.unsupported_seconds = select(carry.unsupported_seconds + params.dt, 0.0, is_supported);
    let has_support = carry.unsupported_seconds < UNSUPPORTED_SECONDS * sqrt(scale);

    var is_carried = false;
    var looseness = 0.0;
    if share > 0.0 {
        let follows_ground = was_carried & has_ground(ground) & !is_lifted;
        var pelvis = vec2f();
        if has(terrain.flags, TERRAIN_TREADS) {
            // `probe` has found the climb.
            pelvis = vec2f(load_tread(ragdoll).offset, load_tread(ragdoll).offset_rate);
        } else {
            let rise = standing_height(ground) - root.position.y;
            carry.climb = select(0.0, next_climb(carry.climb, rise), follows_ground);
        }
        root.position.y += carry.climb * params.dt;
        let moving = Root(
            root.rotation,
            root.position + UP * pelvis.x,
            root.velocity + UP * (carry.climb + pelvis.y),
            root.spin,
        );
        var deviation = compare_with_goals(ragdoll, flags, secant_root_goal(ragdoll, moving, ground));
        let ground_velocity = ground_velocity_at(ragdoll, load_whole(ragdoll).center);
        deviation.velocity -= ground_velocity;
        deviation.goal_velocity -= ground_velocity;
        share *= leg_strength();
        looseness = max(looseness_of(carry), 1.0 - share);
        carry.furthest = deviation.furthest;
        let lacking = deviation.goal_velocity - deviation.velocity;
        set_whole_lag(limb(0), WholeLag(-level(deviation.offset), level(lacking)));
        carry.slack = deviation.slack;

        let disturbed = disturbance(deviation, carry) / max(share * min(carry.toughness, 1.0), TINY);
        if was_carried {
            is_carried = has_support & (share > 0.0) & ((disturbed < 1.0) | (looseness < FIRM_LOOSENESS));
        } else {
            is_carried = is_supported & (disturbed < RETURN_SHARE) & may_return(ragdoll, flags, carry);
        }
        let drag = root_drag(flags, carry, deviation);
        root.position += drag;
        // It counts as blocked until it is up to speed again.
        if was_carried & any(drag != vec3f()) {
            carry.blocked_seconds = max(carry.blocked_seconds, BLOCKED_STEPS * params.dt);
        }
        if !was_carried & has_ground(ground) & (load_muscle_state(ragdoll).support > 1.0) {
            // It has landed at another height. Balance minds the smaller differences of a biped.
            let drop = standing_height(ground) - root.position.y;
            root.position.y += select(drop, 0.0, has(flags, BALANCES) & (abs(drop) < GROUND_REACH * scale));
        }
        store_root(ragdoll, root);
        if follows_ground & !has(flags, CHASES) { shift_steering(ragdoll, UP * carry.climb * params.dt); }
        // Feet that are fitted to the ground do not climb with the root.
        ground.velocity = drag / params.dt - UP * select(carry.climb, 0.0, has(terrain.flags, TERRAIN_TREADS));
        set_ground(limb(0), ground);
    }
    if is_carried != was_carried {
        carry.seconds = 0.0;
        if is_carried {
            take_back(ragdoll);
        } else {
            // One that starts in the air or loses its strength was not overcome by anything.
            release(ragdoll, (share > 0.0) & (has_support | !has(flags, FRESH)), has_support);
        }
    }
    carry.shock *= 1.0 / (1.0 + params.dt / (SHOCK_SECONDS * sqrt(scale)));
    store_carry(ragdoll, carry);
    var carrying = Carrying();
    carrying.share = share * f32(is_carried);
    carrying.looseness = looseness;
    set_carrying(WORK, carrying);
}

fn next_climb(climb: f32, rise: f32) -> f32 {
    let pace = sqrt(read_rig_info(pool.rig).scale);
    let wanted = clamp(rise * min(CLIMB_RATE / pace, 0.5 / params.dt), -CLIMB_SPEED * pace, CLIMB_SPEED * pace);
    return mix(climb, wanted, min(GROUND_SMOOTHING * params.dt / pace, 1.0));
}

// The root body's goal as the step begins, with the velocity that takes it to its goal at the end. A rig without legs
// to adapt is tilted to the ground as a whole.
fn secant_root_goal(ragdoll: u32, root: Root, ground: Ground) -> Goal {
    let aim = load_aim(body_state(ragdoll, 0));
    let end = Placement(compose(root.rotation, aim.rotation), root.position + rotate(root.rotation, aim.offset));
    let base = moved_by(Placement(root.rotation, root.position), Spatial(root.spin, root.velocity), -params.dt);
    let in_model = Spatial(aim.spin, load_aim_velocity(ragdoll).linear);
    let earlier = moved_by(Placement(aim.rotation, aim.offset), in_model, -params.dt);
    let rotation = normalize(compose(base.rotation, earlier.rotation));
    let anchor = base.anchor + rotate(base.rotation, earlier.anchor);
    var goal = Goal(
        rotation,
        anchor,
        Spatial(turn_between(rotation, end.rotation) / params.dt, (end.anchor - anchor) / params.dt),
    );

    var plane = GroundPlane(UP, base.anchor.y);
    if !is_biped() & (params.collider_count > 0) {
        var stance = load_stance(ragdoll);
        stance.ground_normal = normalize(mix(stance.ground_normal, ground.normal, min(CLIMB_RATE * params.dt, 1.0)));
        store_stance(ragdoll, stance);
        let tilt = arc_between(UP, stance.ground_normal);
        let pivot = level(load_whole(ragdoll).center) + UP * base.anchor.y;
        goal.rotation = compose(tilt, goal.rotation);
        goal.anchor = pivot + rotate(tilt, goal.anchor - pivot);
        goal.velocity.angular = rotate(tilt, goal.velocity.angular);
        plane = GroundPlane(stance.ground_normal, dot(stance.ground_normal, pivot));
    }
    set_ground_plane(limb(0), plane);
    return goal;
}

// Leaves each body's goal as the step begins, and what its velocity must gain to keep up with the animation.
//
// Velocities are those of the animation's joint speeds in the pose that the body really has. So the gain is a motion
// that the joints allow, and it leaves whatever a blow has added as it is.
fn compare_with_goals(ragdoll: u32, flags: u32, root: Goal) -> Deviation {
    let last = load_root_motion(ragdoll);
    store_root_motion(ragdoll, RootMotion(root.velocity.angular, root.velocity.linear));
    var deviation = Deviation();
    var mass = 0.0;
    for (var body = 0; body < pool.body_count; body++) {
        let placement = get_placement(limb(body));
        var goal = root;
        var gain = Spatial(root.velocity.angular - last.angular, root.velocity.linear - last.linear);
        var drive = Drive();
        drive.carried = 1.0;
        if body > 0 {
            let parent = limb(tree_of(body).parent);
            let above = get_placement(parent);
            let offset = placement.anchor - above.anchor;
            let drive_target = get_drive_target(limb(body));
            let aim = turned(reachable(flags, body, drive_target.rotation), drive_target.spin * -params.dt);
            goal = child_goal(get_goal(parent), body, aim, vec3f());
            goal.velocity = jointed(get_goal(parent).velocity, offset, rotate(above.rotation, drive_target.spin));
            gain = jointed(get_pending(parent).value, offset, rotate(above.rotation, get_aim_change(limb(body)).spin));
            drive.carried = min(get_drive(limb(body)).carried, get_drive(parent).carried);
        }
        if !has(flags, CARRIED) { gain = Spatial(); }
        set_goal(limb(body), goal);
        set_pending(limb(body), Pending(gain));
        set_drive(limb(body), drive);

        if is_absent(body) { continue; }
        let weight = mass_of(body).mass * drive.carried;
        let center = get_published(limb(body)).center;
        let offset = center - center_of(body, Placement(goal.rotation, goal.anchor));
        deviation.slack = max(deviation.slack, 1.0 - drive.carried);
        deviation.offset += offset * weight;
        deviation.furthest = max(deviation.furthest, length(offset) * drive.carried);
        deviation.spread += dot(offset, offset) * weight;
        deviation.velocity += (get_free_motion(limb(body)).value.linear + velocity_at(gain, center - placement.anchor))
            * weight;
        deviation.goal_velocity += velocity_at(goal.velocity, center - placement.anchor) * weight;
        mass += weight;
    }
    deviation.offset /= mass;
    deviation.velocity /= mass;
    deviation.goal_velocity /= mass;
    deviation.spread = sqrt(deviation.spread / mass);
    return deviation;
}

// A biped is not held up on legs that have no strength.
fn leg_strength() -> f32 {
    if !is_biped() { return 1.0; }
    return max(get_drive(limb(rig_leg(0).shin)).carried, get_drive(limb(rig_leg(1).shin)).carried);
}

// As a share of what releases a ragdoll of toughness 1.
fn disturbance(deviation: Deviation, carry: Carry) -> f32 {
    let scale = read_rig_info(pool.rig).scale;
    // A body that is only slower than its animation is in no danger of falling.
    let excess = deviation.velocity - nearest_on_segment(vec3f(), deviation.goal_velocity, deviation.velocity);
    let seconds = CAPTURE_SECONDS * sqrt(scale);
    let distance = max(length(deviation.offset + excess * seconds), carry.shock * seconds);
    let allowed = RELEASE_DISTANCE * scale + RELEASE_SECONDS * sqrt(scale) * length(level(deviation.goal_velocity));
    return max(distance / allowed, deviation.spread / (RELEASE_SPREAD * scale));
}

// How far the root gives way to the body in this step. One who stands is not slid along by an obstacle: balance steps.
fn root_drag(flags: u32, carry: Carry, deviation: Deviation) -> vec3f {
    let scale = read_rig_info(pool.rig).scale;
    let travels = length(level(deviation.goal_velocity)) > TRAVELLING_SPEED * sqrt(scale);
    let is_blocked = has(flags, CARRIED) & (carry.blocked_seconds > 0.0) & (travels | !has(flags, BALANCES));
    let gives_way = is_blocked | (has(flags, RELEASED) & !has(flags, STAGGERS));
    return select(vec3f(), level(deviation.offset) - limited(level(deviation.offset), ROOT_LEASH * scale), gives_way);
}

fn may_return(ragdoll: u32, flags: u32, carry: Carry) -> bool {
    let muscles = load_muscle_state(ragdoll);
    let phase = load_stance(ragdoll).phase;
    // One that gave up its balance may have ended in the clip's pose all the same, as when the clip sits.
    let is_settled = (phase == PHASE_STANDING)
        | ((phase == PHASE_FALLING) & (muscles.calm_seconds > RETURN_PAUSE_SECONDS));
    let pause = select(RETURN_PAUSE_SECONDS * f32(has(flags, RELEASED)), LONGEST_STAGGER_SECONDS, has(flags, STAGGERS));
    return is_settled & (muscles.support > 1.0) & (carry.seconds > pause * sqrt(read_rig_info(pool.rig).scale));
}

fn take_back(ragdoll: u32) {
    let flags = load_status(ragdoll).flags;
    var stance = load_stance(ragdoll);
    stance.phase = PHASE_STANDING;
    // A root that has waited picks up its pace gradually, and the clip with it.
    if has(flags, RELEASED) & is_steered(ragdoll, flags) { stance.hesitation = 1.0; }
    store_stance(ragdoll, stance);
    if has(flags, STAGGERS) { announce(ragdoll, PENDING_RECOVERED); }
    change_flags(ragdoll, CARRIED, RELEASED | STAGGERS);
}

fn release(ragdoll: u32, is_overcome: bool, has_support: bool) {
    change_flags(ragdoll, select(0u, RELEASED, is_overcome), CARRIED);
    var muscles = load_muscle_state(ragdoll);
    muscles.calm_seconds = 0.0;
    muscles.support *= f32(has_support);
    store_muscle_state(ragdoll, muscles);
    // Balance has not watched the clip meanwhile.
    var stance = load_stance(ragdoll);
    let velocity = own_velocity(ragdoll, load_root(ragdoll));
    stance.travel_seconds = select(0.0, TRAVEL_SECONDS, is_root_travelling(velocity));
    stance.airborne_seconds = 0.0;
    stance.crouch = 0.0;
    store_stance(ragdoll, stance);
    let flags = get_setup(WORK).flags;
    if is_biped() & has_support & has(flags, KNOCKED_OUT | DEAD) { topple(ragdoll); }
}
