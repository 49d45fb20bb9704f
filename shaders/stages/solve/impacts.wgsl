// What a body's impact was with.

// Fills in the normal and the other side of a blow, from the contact that is where the fastest one was found.
fn attributed(ragdoll: u32, before: Blow) -> Blow {
    var blow = before;
    var link = 0u;
    var least = 1e30;
    for (var body = 0; body < pool.body_count; body++) {
        if u32(body) != blow.body { continue; }
        let lever = get_fastest_contact(contacts_of(body)).lever;
        let count = get_contact_summary(contacts_of(body)).count;
        for (var slot = 0; slot < pool.contact_slots; slot++) {
            if u32(slot) >= count { break; }
            let place = get_contact_place(contact(body, slot));
            let own_link = get_contact_impulse(contact(body, slot)).link;
            // The gap tells a surface from one that is behind it. A body's own limbs count only if nothing else does.
            let mismatch = length(place.lever - lever) + max(place.gap, 0.0)
                + select(0.0, NOT_NEAR, is_own(ragdoll, own_link));
            if (own_link != 0u) & (mismatch < least) {
                least = mismatch;
                link = own_link;
                blow.normal = get_contact_face(contact(body, slot)).normal;
            }
        }
    }
    if is_scenery(link) { return blow_on_scenery(blow, (link & ~STATIC_KEY) >> 8u); }

    // The other body belongs to the ragdoll whose state starts last before its own.
    let other_body = select(link, (link & ~UNYIELDING_KEY) >> 4u, has(link, STATIC_KEY));
    let around = get_surroundings(WORK);
    var owner = select(0u, ragdoll, ragdoll <= other_body);
    for (var index = 0u; index < around.neighbour_count; index++) {
        let other = neighbour(around.slot, index).x;
        owner = max(owner, select(0u, other, other <= other_body));
    }
    let status = load_status(owner);
    // A prop's further contacts lie beyond its one body.
    let body = u32((f32(other_body - owner - u32(RAGDOLL_ROWS)) + 0.5) / f32(BODY_ROWS));
    blow.struck = hit_word(HIT_RAGDOLL, status.slot, min(body, load_bounds(owner).body_count - 1u));
    blow.struck_generation = status.generation;
    return blow;
}

fn blow_on_scenery(before: Blow, collider: u32) -> Blow {
    var blow = before;
    blow.struck = hit_word(HIT_FLOOR, 0u, 0u);
    if collider != FLOOR_COLLIDER {
        blow.struck = hit_word(HIT_COLLIDER, collider, 0u);
        blow.struck_generation = fetch_collider_bounds(collider_rows(collider)).generation;
    }
    return blow;
}

fn new_blow(point: vec3f, impulse: f32, speed: f32, body: u32) -> Blow {
    return Blow(point, impulse, speed, body, UP, 0u, 0u);
}
