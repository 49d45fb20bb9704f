// What balance knows of a leg, and how it commands one.

struct Foot {
    ankle: vec3f,
    // The middle of the sole.
    sole: vec3f,
    // Level, toward the toes.
    forward: vec3f,
    half_sole: vec2f,
    load: f32,
    goal_sole: vec3f,
}

// These two are read where they are used, since holding them for both feet would take forty registers.
fn footing_of(ragdoll: u32, side: i32) -> Footing {
    return load_footing(ragdoll + u32(side * FOOTING_SIZE));
}

fn foot_goal(side: i32) -> Goal {
    return get_goal(limb(rig_leg(side).foot));
}

fn foot_of(ragdoll: u32, side: i32) -> Foot {
    let leg = rig_leg(side);
    let placement = get_placement(limb(leg.foot));
    let goal = foot_goal(side);
    // Found from the foot's side, which stays level when it is up on its toes.
    let forward = direction_or(cross(rotate(placement.rotation, vec3f(1.0, 0.0, 0.0)), UP), vec3f(0.0, 0.0, 1.0));
    let sole = placement.anchor + forward * leg.sole.z + cross(UP, forward) * leg.sole.x + UP * leg.sole.y;
    return Foot(
        placement.anchor,
        sole,
        forward,
        leg.half_sole,
        footing_of(ragdoll, side).load,
        goal.anchor + rotate(goal.rotation, leg.sole),
    );
}

// The nearest to a level offset from the middle of the sole that stays on it.
fn on_sole(foot: Foot, offset: vec3f) -> vec3f {
    let left = cross(UP, foot.forward);
    let on = clamp(vec2f(dot(offset, left), dot(offset, foot.forward)), -foot.half_sole, foot.half_sole);
    return left * on.x + foot.forward * on.y;
}

// Records how the ground pushes on each foot, for the next step.
fn feel_ground(ragdoll: u32, shift: vec3f) {
    for (var side = 0; side < 2; side++) {
        let body = rig_leg(side).foot;
        let count = get_contact_summary(contacts_of(body)).count;
        var sums = Footing();
        for (var slot = 0; slot < pool.contact_slots; slot++) {
            if u32(slot) >= count { break; }
            let held = get_contact_impulse(contact(body, slot));
            let normal = get_contact_face(contact(body, slot)).normal;
            let load = select(
                0.0,
                max(whole_impulse(contact(body, slot)).y, 0.0),
                (normal.y > 0.5) & !is_own(ragdoll, held.link),
            );
            sums = Footing(
                sums.point + get_contact_place(contact(body, slot)).lever * load,
                sums.load + load,
                sums.normal + normal * load,
            );
        }
        let point = get_placement(limb(body)).anchor + shift + sums.point / max(sums.load, TINY);
        store_footing(
            ragdoll + u32(side * FOOTING_SIZE),
            Footing(point, sums.load / params.h, direction_or(sums.normal, UP)),
        );
    }
}

fn hip_offset(side: i32, pelvis_rotation: vec4f) -> vec3f {
    return rotate(pelvis_rotation, read_anchor(rig_body(rig_leg(side).thigh)).from_parent_anchor);
}

fn full_length(side: i32) -> f32 {
    return LEG_REACH * sqrt(rig_leg(side).mean + rig_leg(side).spread);
}

struct LegPose {
    hip: vec4f,
    knee: vec4f,
    ankle: vec4f,
}

// The joint rotations that put the ankle at `ankle`, with the knee pointing as nearly as it can the way that the clip
// has it.
fn reach_with_leg(side: i32, pelvis: Placement, ankle: Placement) -> LegPose {
    let toward = ankle.anchor - pelvis.anchor - hip_offset(side, pelvis.rotation);
    let clip_thigh = get_goal(limb(rig_leg(side).thigh)).rotation;
    return bent_leg(side, pelvis.rotation, clip_thigh, toward, ankle.rotation, full_length(side));
}

// `toward` leads from the hip to the ankle. The rotations are in the world.
fn bent_leg(side: i32, pelvis: vec4f, clip_thigh: vec4f, toward: vec3f, foot: vec4f, longest: f32) -> LegPose {
    let leg = rig_leg(side);
    let square = min(dot(toward, toward), longest * longest);
    let cosine = clamp((square - leg.mean) / leg.spread, DEEPEST_KNEE, 1.0);
    let knee = compose(vec4f(leg.knee_axis * sqrt(0.5 - 0.5 * cosine), sqrt(0.5 + 0.5 * cosine)), leg.straight);
    let span = read_anchor(rig_body(leg.shin)).from_parent_anchor
        + rotate(knee, read_anchor(rig_body(leg.foot)).from_parent_anchor);
    let thigh = compose(arc_between(normalize(rotate(clip_thigh, span)), direction_or(toward, -UP)), clip_thigh);
    return LegPose(relative_to(pelvis, thigh), knee, relative_to(compose(thigh, knee), foot));
}

fn no_leg_load() -> LegLoad {
    var load = LegLoad();
    load.ankle_stiffness = 1.0;
    return load;
}

fn order_leg(side: i32, path: LegPath, load: LegLoad) {
    set_leg_path(limb(rig_leg(side).thigh), path);
    set_leg_load(limb(rig_leg(side).thigh), load);
    set_orders(WORK, Orders(get_orders(WORK).kernels | ORDER_LEGS));
}

// Turns what balance ordered into the legs' aims and torques. One invocation per leg.
//
// PD holds the leg's shape, and the force goes through the transposed Jacobian: each joint gives the moment of
// everything below it. All of it is joint torque, equal and opposite on two bodies.
fn stage_legs(ragdoll: u32, side: i32) {
    if !has(get_orders(WORK).kernels, ORDER_LEGS) { return; }
    let leg = rig_leg(side);
    let path = get_leg_path(limb(leg.thigh));
    let order = get_leg_load(limb(leg.thigh));
    let now = reach_with_leg(side, path.pelvis, path.ankle);
    let next = reach_with_leg(side, path.next_pelvis, path.next_ankle);
    var mass = 0.0;
    var moment = vec3f();
    for (var joint = 2; joint >= 0; joint--) {
        let body = select(select(leg.thigh, leg.shin, joint == 1), leg.foot, joint == 2);
        let start = select(select(now.hip, now.knee, joint == 1), now.ankle, joint == 2);
        let end = select(select(next.hip, next.knee, joint == 1), next.ankle, joint == 2);
        let anchor = get_placement(limb(body)).anchor;
        mass += mass_of(body).mass;
        moment += get_published(limb(body)).center * mass_of(body).mass;
        let torque = cross(moment - anchor * mass, order.support) - cross(order.point - anchor, order.force);
        let share = select(1.0, order.ankle_share, joint == 2);
        let stiffness = select(1.0, order.ankle_stiffness, joint == 2);
        let spin = limited(turn_between(start, end) / params.dt, 0.5 * MAX_TURN / params.h);
        let clip = get_drive_target(limb(body));
        var drive_target = DriveTarget(end, spin, clip.strength, torque * share, stiffness);
        if has(get_orders(WORK).kernels, ORDER_LEAN) {
            let carried = get_carrying(WORK).share;
            let rotation = mix_rotations(end, clip.rotation, carried);
            drive_target = DriveTarget(
                rotation,
                mix(spin, clip.spin, carried),
                clip.strength,
                drive_target.torque * (1.0 - carried),
                mix(stiffness, 1.0, carried),
            );
        }
        set_drive_target(limb(body), drive_target);
    }
}
