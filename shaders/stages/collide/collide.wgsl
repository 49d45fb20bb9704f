// Finds a body's contacts, once per step, with one invocation per body.
//
// Contacts are speculative: one is kept if the two surfaces could meet before the step ends, and the solver then lets
// them approach no further than touching. That is what stops a fast limb at a thin wall.

// The body whose contacts are sought.
struct Seeker {
    center: vec3f,
    anchor: vec3f,
    // Its angular velocity, and the velocity of its centre of mass.
    motion: Spatial,
    // Friction and restitution.
    material: vec2f,
    // How far it may get beyond where its present velocity takes it.
    margin: f32,
}

struct Candidate {
    // On this body's surface.
    point: vec3f,
    normal: vec3f,
    gap: f32,
    other_velocity: vec3f,
    other_material: vec2f,
    key: u32,
}

fn material_of(surface: Surface) -> vec2f {
    let own = vec2f(surface.friction, surface.restitution);
    return select(own, vec2f(params.friction, params.restitution), own < vec2f());
}

fn seeker_of(body: i32) -> Seeker {
    let least = select(SCENERY_MARGIN, STANDING_HEIGHT, has(get_setup(WORK).flags, CARRIED));
    let margin = least * read_rig_info(pool.rig).scale + get_surroundings(WORK).unrest * params.dt;
    let material = material_of(read_surface(rig_body(body)));
    return Seeker(
        get_published(limb(body)).center,
        get_placement(limb(body)).anchor,
        get_free_motion(limb(body)).value,
        material,
        margin,
    );
}

fn outlined(body: i32, index: i32) -> Capsule {
    let outline = get_outline(limb(body) + index * OUTLINE_SIZE);
    return Capsule(outline.a, outline.b, read_shape(rig_body(body) + index * SHAPE_SIZE).radius);
}

fn closing_speed(seeker: Seeker, candidate: Candidate) -> f32 {
    return dot(
        candidate.normal,
        candidate.other_velocity - velocity_at(seeker.motion, candidate.point - seeker.center),
    );
}

// A kernel of its own, since with the rest it would take too many registers, and many worlds have no use for it.
fn stage_collide_scenery(ragdoll: u32, body: i32) {
    if all(get_surroundings(WORK).colliders == vec4u()) | is_absent(body) { return; }
    var previous = load_previous(body_state(ragdoll, body));
    var way_out = vec4f(previous.center, NOT_NEAR);
    for (var index = 0; index < select(tree_of(body).capsule_count, BOX_EDGES, pool.prop == PROP_BOX); index++) {
        way_out = collide_with_colliders(body, index, witness_of(previous), way_out);
    }
    previous.witness = pack_offset(way_out.xyz - previous.center);
    store_previous(body_state(ragdoll, body), previous);
}

fn stage_collide(ragdoll: u32, body: i32) {
    let seeker = seeker_of(body);
    let around = get_surroundings(WORK);
    let minds_itself = !has(get_setup(WORK).flags, FAR) & (around.crossings != NOTHING);
    for (var index = 0; index < tree_of(body).capsule_count; index++) {
        if is_absent(body) { break; }
        let capsule = outlined(body, index);
        collide_with_floor(body, index, seeker, capsule);
        if enabled(OPTION_SELF_CONTACT) & minds_itself { collide_with_self(ragdoll, body, index, seeker, capsule); }
        if (around.neighbour_count > 0u) & (pool.prop != PROP_BOX) {
            collide_with_crowd(ragdoll, body, index, seeker, capsule);
        }
    }
    inherit_impulses(ragdoll, body);
}

// Keeps the candidate if the surfaces may meet within `margin`, in place of the least urgent contact if need be.
fn offer(body: i32, seeker: Seeker, candidate: Candidate, margin: f32, is_own_limb: bool) {
    let closing = closing_speed(seeker, candidate);
    let expected_gap = candidate.gap - max(closing, 0.0) * params.dt;
    if expected_gap > margin { return; }
    // What touches now comes first, then what will touch soonest. By the expected gap, a fast body far off would
    // displace the contacts that bear weight.
    let sooner = margin / (margin + max(closing, 0.0) * params.dt);
    var urgency = min(candidate.gap, candidate.gap * sooner);
    // Scenery that it will hit, however far off, comes before any body that it does not yet touch.
    let crowding = select(0.0, max(urgency, 0.0), expected_gap < 0.0);
    urgency = select(
        urgency,
        urgency * SCENERY_PRECEDENCE / (SCENERY_PRECEDENCE + crowding) - SCENERY_PRECEDENCE,
        is_scenery(candidate.key),
    );

    var summary = get_contact_summary(contacts_of(body));
    var fastest = get_fastest_contact(contacts_of(body));
    // A carried ragdoll meets the ground as its clip does, which is no impact.
    let is_own_doing = is_own_limb | (has(get_setup(WORK).flags, CARRIED) & is_ground(candidate.key, candidate.normal));
    if (expected_gap < 0.0) & (closing > summary.speed) & !is_own_doing {
        summary.speed = closing;
        fastest.lever = candidate.point - seeker.anchor;
    }
    fastest.depth = max(fastest.depth, select(0.0, -candidate.gap, is_scenery(candidate.key)));
    set_fastest_contact(contacts_of(body), fastest);
    var slot = summary.count;
    summary.count = min(slot + 1u, u32(pool.contact_slots));
    set_contact_summary(contacts_of(body), summary);
    if slot == u32(pool.contact_slots) {
        atomic_add(ATOMIC_DROPPED_CONTACTS, 1u);
        var least_urgent = urgency;
        for (var index = 0; index < pool.contact_slots; index++) {
            let held = get_contact_surface(contact(body, index)).bias;
            slot = select(slot, u32(index), held > least_urgent);
            least_urgent = max(least_urgent, held);
        }
    }
    if slot < u32(pool.contact_slots) {
        let at = u32(contact(body, 0)) + slot * u32(CONTACT_ROWS);
        let friction = sqrt(seeker.material.x * candidate.other_material.x);
        let restitution = max(seeker.material.y, candidate.other_material.y);
        put_contact_place(at, ContactPlace(candidate.point - seeker.anchor, candidate.gap));
        put_contact_face(at, ContactFace(candidate.normal, pack_halves(friction, restitution)));
        put_contact_impulse(at, ContactImpulse(vec3f(), candidate.key));
        put_contact_surface(at, ContactSurface(candidate.other_velocity, urgency));
    }
}

// Contacts that the last step also had start from its impulses. The new keys then take the place of the old.
fn inherit_impulses(ragdoll: u32, body: i32) {
    let at = body_state(ragdoll, body);
    let count = get_contact_summary(contacts_of(body)).count;
    if count == 0u {
        store_cached_contact(at, CachedContact());
        return;
    }
    for (var old = 0; old < pool.contact_slots; old++) {
        let cached = load_cached_contact(at + slot_row(old));
        if cached.key == 0u { break; }
        for (var slot = 0; slot < pool.contact_slots; slot++) {
            if u32(slot) >= count { break; }
            let key = get_contact_impulse(contact(body, slot)).link;
            if is_same_contact(key, cached.key) {
                set_contact_impulse(contact(body, slot), ContactImpulse(cached.impulse, key));
            }
        }
    }
    for (var slot = 0; slot < pool.contact_slots; slot++) {
        if u32(slot) > count { break; }
        store_cached_contact(
            at + slot_row(slot),
            CachedContact(vec3f(), select(0u, get_contact_impulse(contact(body, slot)).link, u32(slot) < count)),
        );
    }
}

// A contact between two moving bodies counts only if both kept it. Each side then learns where the other's copy is.
fn stage_pair(ragdoll: u32, body: i32) {
    var summary = get_contact_summary(contacts_of(body));
    if summary.count == 0u { return; }
    for (var slot = 0; slot < pool.contact_slots; slot++) {
        if u32(slot) >= summary.count { break; }
        var held = get_contact_impulse(contact(body, slot));
        let key = held.link;
        if !has(key, STATIC_KEY) {
            let mirrored = (body_state(ragdoll, body) << 4u) | ((key & 3u) << 2u) | ((key >> 2u) & 3u);
            held.link = 0u;
            var other_slots = u32(CONTACT_SLOTS);
            if enabled(OPTION_PROPS) { other_slots = fetch_surface(load_motion(key >> 4u).rig_body).contact_slots; }
            for (var other_slot = 0; u32(other_slot) < other_slots; other_slot++) {
                let other_key = load_cached_contact((key >> 4u) + slot_row(other_slot)).key;
                held.link = select(0u, (key >> 4u) + slot_row(other_slot), other_key == mirrored);
                if (other_key == mirrored) | (other_key == 0u) { break; }
            }
            if held.link == 0u {
                held.impulse = vec3f();
                set_contact_place(contact(body, slot), ContactPlace(vec3f(), 1e6));
            } else {
                summary.marks |= HAS_PARTNERS | select(MEETS_OTHERS, 0u, is_own(ragdoll, held.link));
            }
        }
        // The surface may have turned since the last step, so the impulse is brought back into the friction cone.
        let face = get_contact_face(contact(body, slot));
        let pressing = max(dot(held.impulse, face.normal), 0.0);
        let across = held.impulse - face.normal * dot(held.impulse, face.normal);
        held.impulse = face.normal * pressing + limited(across, unpack_halves(face.material).x * pressing);
        set_contact_impulse(contact(body, slot), held);
    }
    set_contact_summary(contacts_of(body), summary);
}

fn is_scenery(key: u32) -> bool {
    return (key & UNYIELDING_KEY) == STATIC_KEY;
}

// It is the same contact when the other body has fallen asleep or woken. Starting it anew would jolt a heap.
fn is_same_contact(a: u32, b: u32) -> bool {
    return ((a | UNYIELDING_KEY) == (b | UNYIELDING_KEY)) & (is_scenery(a) == is_scenery(b));
}

fn has_partner(link: u32) -> bool {
    return (link != 0u) & !has(link, STATIC_KEY);
}
