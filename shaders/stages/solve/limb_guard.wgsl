// The guard that turns a limb out of the scenery. Shifting the whole ragdoll for a hand would give all its mass that
// height, so each body first turns about its own joint, and then for what is left in its children. Only what no joint
// can take is left to the shift of guards.wgsl.

// Both routines run this many times: a tally, and then a turn and a new tally for each of the two rounds.
const GUARD_ROUNDS: i32 = 3;

//> routine guard_limbs if has_sunk_limbs
//>     each  note_sunk_point
//>     once  begin_guard_round
//>     down  lift_limb

//> routine tally if lacks_tally
//>     each  tally_settled_body
//>     once  note_sinking

fn has_sunk_limbs() -> bool {
    return has(get_progress(WORK).news, NEWS_SUNK);
}

fn lacks_tally() -> bool {
    return !has(get_progress(WORK).news, NEWS_TALLIED);
}

fn note_sinking(ragdoll: u32) {
    var marks = 0u;
    var lowest = -NO_FLOOR;
    var momentum = get_settled_tally(limb(0)).extent.velocity;
    for (var body = 1; body < pool.body_count; body++) {
        marks |= get_settled_tally(limb(body)).bearing;
        lowest = min(lowest, get_settled_tally(limb(body)).extent.low.y);
        momentum += get_settled_tally(limb(body)).extent.velocity;
    }
    // In the middle of a violent impact, shifting the whole back only undoes some of the step's travel. A limb that was
    // folded away instead would take the next step's blow at its limit.
    let info = read_rig_info(pool.rig);
    let flies = length(momentum) > info.mass * GUARD_FLIGHT_SPEED * sqrt(info.scale);
    let has_sunk = has(marks, BEARING_TOO_DEEP) | (lowest + get_correction(WORK).shift.y < deepest_allowed(ragdoll));
    var progress = get_progress(WORK);
    let acts = has_sunk & !flies & !is_carried_now() & !has(progress.news, NEWS_GUARDED_TWICE);
    progress.news = with_flag(progress.news | NEWS_TALLIED, NEWS_SUNK, acts);
    set_progress(WORK, progress);
}

fn begin_guard_round(ragdoll: u32) {
    var progress = get_progress(WORK);
    let is_first = !has(progress.news, NEWS_GUARDED_ONCE);
    progress.news = (progress.news & ~NEWS_TALLIED) | select(NEWS_GUARDED_TWICE, NEWS_GUARDED_ONCE, is_first);
    set_progress(WORK, progress);
    if !is_first { return; }
    var guarded = Guarded();
    for (var body = 0; body < pool.body_count; body++) {
        guarded.depth = max(guarded.depth, get_sunk_point(limb(body)).depth);
    }
    store_guarded(ragdoll, guarded);
}

fn deeper(a: SunkPoint, b: SunkPoint) -> SunkPoint {
    if b.depth > a.depth { return b; }
    return a;
}

// The body's point that is furthest beyond what the guard allows. It is without the correction's shift, like anchors.
fn sunk_point(ragdoll: u32, body: i32) -> SunkPoint {
    let placement = get_placement(limb(body));
    var sunk = SunkPoint();
    if is_absent(body) { return sunk; }
    for (var index = 0; index < tree_of(body).capsule_count; index++) {
        let capsule = own_capsule(body, index, center_of(body, placement), placement.rotation);
        let low = select(capsule.a, capsule.b, capsule.b.y < capsule.a.y);
        let depth = deepest_allowed(ragdoll) - (low.y + get_correction(WORK).shift.y - capsule.radius);
        sunk = deeper(sunk, SunkPoint(low, depth, UP));
    }
    let count = get_contact_summary(contacts_of(body)).count;
    for (var slot = 0; slot < pool.contact_slots; slot++) {
        if u32(slot) >= count { break; }
        if !is_scenery(get_contact_impulse(contact(body, slot)).link) { continue; }
        let normal = get_contact_face(contact(body, slot)).normal;
        let depth = dot(out_of_scenery(vec3f(), body, slot), normal);
        sunk = deeper(sunk, SunkPoint(placement.anchor + carried(body, slot).lever, depth, normal));
    }
    return sunk;
}

// Puts the body somewhere else, as if the last substep had moved it there.
fn reposition(body: i32, placement: Placement) {
    let old = get_placement(limb(body));
    var moved = get_moved(limb(body));
    moved.turn = compose(compose(placement.rotation, conjugate(old.rotation)), moved.turn);
    moved.travel += placement.anchor - old.anchor;
    set_moved(limb(body), moved);
    set_placement(limb(body), placement);
}

// A joint's guards with no allowance: it may turn as far as its limits, or as it already is.
fn strict_guards(body: i32, joint: vec4f) -> vec2f {
    let limits = read_limits(rig_body(body));
    let at = coordinates_in(limits, joint);
    var swing = get_limit_rows(limb(body)).guards.y;
    if tree_of(body).joint == JOINT_KIND_CONE { swing = max(length(at.yz / limits.swing), 1.0); }
    return vec2f(max(abs(at.x), limits.twist), swing);
}

// The least turn about the body's joint that frees a point at `lever`, as far as the joint's axes allow.
fn freeing_turn(body: i32, lever: vec3f, normal: vec3f, depth: f32) -> vec3f {
    var axis = cross(lever, normal);
    if tree_of(body).joint == JOINT_KIND_HINGE {
        let hinge = get_limit_rows(limb(body)).twist_axis;
        axis = hinge * dot(hinge, axis);
    }
    let least_lever = LEAST_GUARD_LEVER * read_mass(rig_body(body)).radius;
    return limited(axis * (depth / max(dot(axis, axis), least_lever * least_lever)), MOST_GUARD_TURN);
}

fn note_sunk_point(ragdoll: u32, body: i32) {
    set_sunk_point(limb(body), sunk_point(ragdoll, body));
    if body > 0 { set_held_joint(limb(body), HeldJoint(joint_now(body))); }
}

// Has the body follow what the guard did to its parent, and then turns its own joint.
fn lift_limb(ragdoll: u32, body: i32) {
    if body == 0 { return; }
    var sunk = get_sunk_point(limb(body));
    if has(get_progress(WORK).news, NEWS_GUARDED_TWICE) {
        for (var child = first_child(body); child > 0; child = next_sibling(child)) {
            sunk = deeper(sunk, get_sunk_point(limb(child)));
        }
    }
    let old = get_placement(limb(body));
    let parent = get_placement(limb(tree_of(body).parent));
    let anchor = parent.anchor + rotate(parent.rotation, read_anchor(rig_body(body)).from_parent_anchor);
    var joint = get_held_joint(limb(body)).rotation;
    let rotation = compose(parent.rotation, joint);
    let lever = rotate(rotation, unrotate(old.rotation, sunk.point - old.anchor));
    let depth = sunk.depth - dot(anchor + lever - sunk.point, sunk.normal);
    if depth > 0.0 {
        let relief = GUARD_RELIEF * read_rig_info(pool.rig).scale;
        let turn = freeing_turn(body, lever, sunk.normal, depth + relief);
        let wanted = relative_to(parent.rotation, turned(rotation, turn));
        if tree_of(body).joint == JOINT_KIND_FREE {
            joint = wanted;
        } else {
            joint = guarded(body, wanted, strict_guards(body, joint)).rotation;
        }
    }
    reposition(body, Placement(normalize(compose(parent.rotation, joint)), anchor));
}
