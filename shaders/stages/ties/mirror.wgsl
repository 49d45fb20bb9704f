// Props that stand for bodies of the host's own engine.
//
// The host's word on such a body is a few frames old: it lacks the impulses that are still on their way there. Taken
// as it is, the body would strike again in each of those frames. So the prop keeps what its own simulation has made of
// the impulses that the host has not yet applied.

fn counted(value: vec3f) -> vec3u {
    let size = vec3u(min(abs(value) * LEDGER_UNITS + 0.5, vec3f(1e9)));
    return select(size, vec3u() - size, value < vec3f());
}

fn uncounted(counts: vec3u) -> vec3f {
    let is_negative = counts >= vec3u(0x80000000u);
    let size = vec3f(select(counts, vec3u() - counts, is_negative) & vec3u(0x7fffffffu)) / LEDGER_UNITS;
    return select(size, -size, is_negative);
}

// Whether a contact's key names a prop that is mirrored too. The host's engine has those two meet by itself.
fn names_mirror(key: u32) -> bool {
    let other_body = (key & ~select(0u, UNYIELDING_KEY, has(key, STATIC_KEY))) >> 4u;
    if fetch_surface(load_motion(other_body).rig_body).contact_slots == u32(CONTACT_SLOTS) { return false; }
    return has(load_ties(other_body - u32(RAGDOLL_ROWS)).flags, TIE_MIRRORED);
}

// Adds a substep's impulses, but for those of the scenery.
fn keep_ledger(ragdoll: u32, body: i32) {
    if !has(load_ties(ragdoll).flags, TIE_MIRRORED) { return; }
    var total = Spatial();
    if is_held(body) { total = held_impulses(body); }
    let count = own_contacts(body).count;
    for (var slot = 0; slot < pool.contact_slots; slot++) {
        if u32(slot) >= count { break; }
        let held = get_contact_impulse(contact(body, slot));
        if is_scenery(held.link) | (held.link == 0u) { continue; }
        if names_mirror(load_cached_contact(body_state(ragdoll, body) + slot_row(slot)).key) { continue; }
        total = add(total, impulse_at(held.impulse, get_contact_place(contact(body, slot)).lever));
    }
    let mass = read_mass(rig_body(body));
    let old = load_ledger(prop_state(ragdoll));
    let turn = vec3u(old.angular_x, old.angular_y, old.angular_z) + counted(total.angular / (mass.mass * mass.radius));
    let push = vec3u(old.linear_x, old.linear_y, old.linear_z) + counted(total.linear / mass.mass);
    store_ledger(prop_state(ragdoll), Ledger(turn.x, turn.y, turn.z, push.x, push.y, push.z));
}

fn take_receipt(ragdoll: u32, kind: u32, args: ReceiptArgs) {
    let at = prop_state(ragdoll);
    if args.starts != 0u { store_ledger(at, Ledger()); }
    let leeway = select(load_receipt(at).leeway, vec2f(), args.starts != 0u);
    store_receipt(
        at,
        Receipt(args.angular_x, args.angular_y, args.angular_z, args.linear_x, args.linear_y, args.linear_z, leeway),
    );
}

// The motion that the impulses which the host has yet to apply would give the prop.
fn owed_motion(ragdoll: u32, rotation: vec4f) -> Spatial {
    let given = load_ledger(prop_state(ragdoll));
    let taken = load_receipt(prop_state(ragdoll));
    let mass = read_mass(rig_body(0));
    let turn = vec3u(given.angular_x, given.angular_y, given.angular_z)
        - vec3u(taken.angular_x, taken.angular_y, taken.angular_z);
    let push = vec3u(given.linear_x, given.linear_y, given.linear_z)
        - vec3u(taken.linear_x, taken.linear_y, taken.linear_z);
    let lightness = full(inverse(world_inertia(mass, rotation_matrix(rotation))));
    return Spatial(lightness * uncounted(turn) * (mass.mass * mass.radius), uncounted(push));
}

fn mirror_body(ragdoll: u32, kind: u32, args: MirrorArgs) {
    if !is_simulated(load_status(ragdoll)) { return; }
    var ties = load_ties(ragdoll);
    ties.flags |= TIE_MIRRORED;
    store_ties(ragdoll, ties);
    shift_origin(ragdoll, whole_difference(args.whole, load_origin(ragdoll).point));
    let pose = load_pose(body_state(ragdoll, 0));
    let own = load_motion(body_state(ragdoll, 0));
    // The scenery may have taken up what is owed, so it counts only as far as the prop really has it.
    let owed = owed_motion(ragdoll, pose.rotation);
    let spin = nearest_on_segment(vec3f(), owed.angular, own.angular - args.spin);
    let velocity = nearest_on_segment(vec3f(), owed.linear, own.linear - args.velocity);

    var receipt = load_receipt(prop_state(ragdoll));
    let seconds = params.glide_steps * params.dt;
    let gained = LEEWAY_FACTOR * vec2f(length(spin), length(velocity));
    let allowed = max(receipt.leeway + (gained - vec2f(RETURN_SPIN, RETURN_SPEED)) * seconds, vec2f());
    let astray = pose.center - args.part;
    let has_jumped = length(astray) > allowed.y + MIRROR_JUMP * read_mass(rig_body(0)).radius;
    let turn = limited(turn_between(args.rotation, pose.rotation), select(allowed.x, 0.0, has_jumped));
    let offset = limited(astray, select(allowed.y, 0.0, has_jumped));
    receipt.leeway = vec2f(length(turn), length(offset));
    store_receipt(prop_state(ragdoll), receipt);
    let rotation = normalize(turned(args.rotation, turn));
    publish_prop(ragdoll, args.part + offset, rotation, Spatial(args.spin + spin, args.velocity + velocity));
    change_flags(ragdoll, select(0u, FRESH | JUMPED, has_jumped), 0u);
}
