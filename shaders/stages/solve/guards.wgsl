// The guards: a last resort for what the sweeps left unsolved. They move positions and add no velocity, but lifting a
// body adds potential energy. So what they do is counted; docs/solver.md has the figures.

// Keeps a count of the largest correction within one word. In metres or radians.
const LARGEST_COUNTED: f32 = 2000.0;

struct GuardedJoint {
    rotation: vec4f,
    // By how much the guard turned it.
    turn: f32,
}

// A joint gets no further than a few degrees past its limit, or than it already was. `rotation` is the body's in its
// parent's frame.
fn guarded(body: i32, rotation: vec4f, guards: vec2f) -> GuardedJoint {
    let limits = read_limits(rig_body(body));
    let at = coordinates_in(limits, rotation);
    var allowed = vec3f(clamp(at.x, -guards.x, guards.x), 0.0, 0.0);
    var acts = allowed.x != at.x;
    if tree_of(body).joint == JOINT_KIND_CONE {
        let used = length(at.yz / limits.swing);
        acts |= used > guards.y;
        if !acts { return GuardedJoint(rotation, 0.0); }
        allowed = vec3f(allowed.x, at.yz * min(1.0, guards.y / max(used, TINY)));
    } else if guards.y > 0.0 {
        allowed = vec3f(allowed.x, at.yz * min(1.0, guards.y / max(length(at.yz), TINY)));
    }
    var joint = GuardedJoint(rotation_in_parent(limits, allowed), 0.0);
    if acts { joint.turn = length(turn_between(rotation, joint.rotation)); }
    return joint;
}

// Adds to `shift` what takes one of the body's contacts with the scenery no deeper than is allowed, or than it began.
fn out_of_scenery(shift: vec3f, body: i32, slot: i32) -> vec3f {
    let normal = get_contact_face(contact(body, slot)).normal;
    let allowed = max(GUARD_DEPTH * read_rig_info(pool.rig).scale, get_fastest_contact(contacts_of(body)).depth);
    return shift + normal * max(-(carried(body, slot).gap + dot(normal, shift)) - allowed, 0.0);
}

// One contact's shift may press another in, so this goes through them all in turn.
fn all_out_of_scenery() -> vec3f {
    var shift = vec3f();
    for (var body = 0; body < pool.body_count; body++) {
        let count = get_contact_summary(contacts_of(body)).count;
        for (var slot = 0; slot < pool.contact_slots; slot++) {
            if u32(slot) >= count { break; }
            if is_scenery(get_contact_impulse(contact(body, slot)).link) { shift = out_of_scenery(shift, body, slot); }
        }
    }
    return shift;
}

// The floor is known everywhere, so it also stops a limb that no contact foresaw. `lowest` is the ragdoll's lowest
// point before `shift`.
fn above_floor(ragdoll: u32, shift: vec3f, lowest: f32) -> vec3f {
    return vec3f(shift.x, max(shift.y, deepest_allowed(ragdoll) - lowest), shift.z);
}

fn deepest_allowed(ragdoll: u32) -> f32 {
    return min(get_setup(WORK).floor - GUARD_DEPTH * read_rig_info(pool.rig).scale, load_whole(ragdoll).lowest);
}

fn record_guards(ragdoll: u32, shift: vec3f) {
    let turn = get_limit_guard(WORK).turn;
    var depth = 0.0;
    if has(get_progress(WORK).news, NEWS_GUARDED_ONCE) { depth = load_guarded(ragdoll).depth; }
    store_guarded(ragdoll, Guarded(shift, turn, depth));
    count_guard(ATOMIC_SCENERY_GUARD, max(length(shift), depth));
    count_guard(ATOMIC_LIMIT_GUARD, turn);
}

fn count_guard(at: u32, correction: f32) {
    let units = min(correction, LARGEST_COUNTED) * GUARD_UNITS;
    if units < 1.0 { return; }
    atomic_add(at, 1u);
    atomic_max(at + 1u, u32(units));
    add_to_sum(at + 2u, units);
}
