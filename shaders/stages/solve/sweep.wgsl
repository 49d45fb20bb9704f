// One Gauss-Seidel pass over a ragdoll's contacts, limits and joint friction.
//
// On the way down a body takes its velocity from its parent's and solves its contacts. On the way up it solves its
// joint and hands its new impulses to its parent. So the cost is linear in bodies, and branches go side by side.
// The rows are clamped, warm-started impulses as in Catto, "Iterative Dynamics with Temporal Coherence" (2005).

// A change so large that the sweeps go on, for what has not been measured.
const UNSETTLED: f32 = 1e30;

//> routine sweep if is_unsettled
//>     down  enter_body
//>     up    leave_body

fn stage_sweep(ragdoll: u32, unused: i32) {
    walk_agree(ragdoll);
    walk_sweep(ragdoll);
}

fn is_unsettled() -> bool {
    let progress = get_progress(WORK);
    let info = read_rig_info(pool.rig);
    let speed = select(SETTLED_SPEED, CARRIED_SETTLED_SPEED, get_surroundings(WORK).crossings == NOTHING);
    let is_settled = progress.change < info.mass * info.scale * speed * speed;
    let is_spared = enabled(OPTION_SKIP_CHEAP) & has(get_setup(WORK).flags, FAR);
    // Another ragdoll needs its answer to a push.
    return !(is_settled | is_spared) | has(progress.partners, MEETS_OTHERS);
}

fn enter_body(ragdoll: u32, body: i32) {
    var velocity: Spatial;
    if body == 0 { velocity = get_velocity(limb(0)).value; } else { velocity = carried_by_parent(body); }
    var pending = Spatial();
    var energy = 0.0;
    let count = own_contacts(body).count;
    for (var slot = 0; slot < pool.contact_slots; slot++) {
        if u32(slot) >= count { break; }
        let at = contact(body, slot);
        var held = get_contact_impulse(at);
        let lever = get_contact_place(at).lever;
        let face = get_contact_face(at);
        let surface = get_contact_surface(at);
        var other = PartnerVelocity(surface.velocity, 0u);
        if has_partner(held.link) { other = received_velocity(ragdoll, held.link); }
        let excess = velocity_at(velocity, lever) - other.velocity - face.normal * surface.bias;
        let before = held.impulse + face.normal * preload_of(held.link);
        if min(dot(excess, face.normal), -dot(before, face.normal)) < 0.0 {
            let response = get_inverse_inertia(limb(body));
            let others = unpack_halves(other.inverse_mass);
            let both = sum(
                inverse_inertia_at(response, lever).linear,
                plus_identity(outer(face.normal, others.x - others.y), others.y),
            );
            let impulse = contact_impulse(before, excess, both, face.normal, unpack_halves(face.material).x);
            let change = impulse_at(impulse - before, lever);
            let effect = respond(response, change);
            energy += dot(effect.angular, change.angular) + dot(effect.linear, change.linear);
            velocity = add(velocity, effect);
            pending = add(pending, change);
            held.impulse = impulse - face.normal * preload_of(held.link);
            set_contact_impulse(at, held);
        }
    }
    if is_held(body) {
        let change = pull_holds(body, velocity);
        velocity = add(velocity, respond(get_inverse_inertia(limb(body)), change));
        pending = add(pending, change);
        energy = UNSETTLED;
    }
    set_velocity(limb(body), Velocity(velocity));
    set_handover(limb(body), Handover(pending, energy, 0u));
}

// Keeps a response invertible where a body cannot move in some direction, as beside a pinned root.
fn regular(response: Symmetric) -> Symmetric {
    return plus_identity(response, 1e-4 * trace(response) + 1e-9);
}

// The impulse that makes the point stick, if friction allows it. Otherwise the normal is solved alone, and friction
// takes a step of the same size in every direction, so that it ends up opposing the slip itself.
fn contact_impulse(held: vec3f, excess: vec3f, response: Symmetric, normal: vec3f, friction: f32) -> vec3f {
    let k = regular(response);
    let sticking = held - full(inverse(k)) * excess;
    let sticking_press = dot(sticking, normal);
    let sticks = (sticking_press > 0.0)
        & (dot(sticking, sticking) <= (1.0 + friction * friction) * sticking_press * sticking_press);

    let by_normal = full(k) * normal;
    let along = dot(by_normal, normal);
    let held_press = dot(held, normal);
    let press = max(held_press - dot(excess, normal) / along, 0.0);
    let pushed = held - (excess + by_normal * (press - held_press)) * (1.0 / (trace(k) - along));
    let sliding = normal * press + limited(pushed - normal * dot(pushed, normal), friction * press);
    return select(sliding, sticking, sticks);
}

// The impulse that cancels `excess`, if that is within `largest`; otherwise a step toward the largest that opposes it.
fn limited_solution(held: vec3f, excess: vec3f, response: Symmetric, largest: f32) -> vec3f {
    let exact = held - full(inverse(response)) * excess;
    return select(
        limited(held - excess * (1.0 / trace(response)), largest),
        exact,
        dot(exact, exact) <= largest * largest,
    );
}

// What the parent feels of an impulse on the body's subtree.
fn through_joint(link: Link, impulse: Spatial) -> Spatial {
    let felt = Spatial(
        impulse.angular + impulse.angular * link.by_spin,
        impulse.linear + impulse.angular * link.by_velocity,
    );
    return at_parent(felt, link.offset);
}

fn leave_body(ragdoll: u32, body: i32) {
    var subtree = get_handover(limb(body));
    var velocity = get_velocity(limb(body)).value;
    if first_child(body) > 0 {
        var below = Handover(Spatial(), subtree.energy, 0u);
        for (var child = first_child(body); child > 0; child = next_sibling(child)) {
            below = with_child(below, child);
        }
        velocity = add(velocity, respond(get_inverse_inertia(limb(body)), below.value));
        subtree = Handover(add(subtree.value, below.value), below.energy, below.marks);
    }
    if body == 0 {
        set_velocity(limb(0), Velocity(velocity));
        var progress = get_progress(WORK);
        progress.sweeps += 1u;
        progress.change = subtree.energy;
        progress.news |= subtree.marks | NEWS_SWEPT;
        set_progress(WORK, progress);
        return;
    }

    let parent = limb(tree_of(body).parent);
    let link = get_link(limb(body));
    let felt = through_joint(link, subtree.value);
    let parent_spin = get_velocity(parent).value.angular
        + respond(get_inverse_inertia(parent), felt).angular * splitting_of(body);
    let before = get_joint_impulse(limb(body));
    let solved = solve_joint(body, before, velocity.angular - parent_spin);
    var joint = solved.impulse;
    joint.turn = before.turn + full(link.mobility) * (subtree.value.angular + solved.change);
    set_joint_impulse(limb(body), joint);
    let reaction = at_parent(Spatial(solved.change * link.by_spin, solved.change * link.by_velocity), link.offset);
    let marks = subtree.marks | select(0u, NEWS_OVER_CAP, solved.exceeds_cap);
    set_handover(limb(body), Handover(add(felt, reaction), subtree.energy + solved.energy, marks));
}

struct SolvedJoint {
    impulse: JointImpulse,
    // The new angular impulse on the body, and against its parent.
    change: vec3f,
    // Twice the energy of that.
    energy: f32,
    exceeds_cap: bool,
}

// The impulse along one axis that keeps the speed about it between two bounds.
fn bounded_speed(held: f32, speed: f32, bounds: vec2f, response: f32) -> f32 {
    let impulses = held + (bounds - speed) * (1.0 / max(response, TINY));
    return max(impulses.x, 0.0) + min(impulses.y, 0.0);
}

fn solve_joint(body: i32, before: JointImpulse, start: vec3f) -> SolvedJoint {
    let kind = tree_of(body).joint;
    let response = get_joint_inverse_inertia(limb(body)).value;
    let w = full(response);
    let rows = get_limit_rows(limb(body));
    let grip = rows.friction;
    var joint = before;
    if kind == JOINT_KIND_HINGE {
        let wanted = dot(before.friction, rows.twist_axis) - dot(start, rows.twist_axis) / max(trace(response), TINY);
        joint.friction = rows.twist_axis * clamp(wanted, -grip, grip);
    } else {
        joint.friction = limited_solution(before.friction, start, response, grip);
    }
    var change = joint.friction - before.friction;
    var turn = start + w * change;

    if kind == JOINT_KIND_CONE {
        let by_swing = w * rows.swing_axis;
        let overrun = dot(turn, rows.swing_axis) - rows.swing_speed;
        joint.swing = max(before.swing + overrun / max(dot(by_swing, rows.swing_axis), TINY), 0.0);
        change -= rows.swing_axis * (joint.swing - before.swing);
        turn -= by_swing * (joint.swing - before.swing);
    }
    if kind != JOINT_KIND_FREE {
        let by_twist = w * rows.twist_axis;
        joint.twist = bounded_speed(
            before.twist,
            dot(turn, rows.twist_axis),
            rows.twist_speeds,
            dot(by_twist, rows.twist_axis),
        );
        change += rows.twist_axis * (joint.twist - before.twist);
        turn += by_twist * (joint.twist - before.twist);
    }
    var exceeds_cap = false;
    if enabled(OPTION_CHECK_CAPS) { exceeds_cap = relieve_drive(body, turn); }
    return SolvedJoint(joint, change, dot(change, turn - start), exceeds_cap);
}

// Returns whether the drive is beyond its cap.
fn relieve_drive(body: i32, turn: vec3f) -> bool {
    var drive = get_drive(limb(body));
    let delivered = drive.impulse - drive.damping * turn;
    let exceeds_cap = dot(delivered, delivered) > drive.cap * drive.cap;
    if exceeds_cap {
        let share = drive.cap * inverseSqrt(dot(delivered, delivered));
        drive.relief = share * mix(CAP_RELIEF, CAP_HEADROOM, share);
        set_drive(limb(body), drive);
    }
    return exceeds_cap;
}
