// A ragdoll's flags, and what several stages derive from them.

fn is_simulated(status: Status) -> bool {
    return (status.mode == MODE_ACTIVE) | (status.mode == MODE_BLENDING_IN);
}

fn is_solid(status: Status) -> bool {
    return (status.mode != MODE_EMPTY) & !has(status.flags, SWITCHED_OFF);
}

fn is_pinned_by(flags: u32) -> bool {
    return has(flags, PINNED | ROOT_ANIMATED);
}

fn reported_state(status: Status) -> u32 {
    return select(status.mode, MODE_LIMP, (status.mode == MODE_ACTIVE) & has(status.flags, LIMP | KNOCKED_OUT));
}

fn change_flags(ragdoll: u32, raised: u32, cleared: u32) {
    var status = load_status(ragdoll);
    status.flags = (status.flags & ~cleared) | raised;
    store_status(ragdoll, status);
}

// With no `kinds`, it only has the report look for a change of state.
fn announce(ragdoll: u32, kinds: u32) {
    var pending = load_pending_events(ragdoll);
    pending.kinds |= kinds;
    store_pending_events(ragdoll, pending);
    change_flags(ragdoll, HAS_EVENTS, 0u);
}

fn wake(ragdoll: u32) {
    store_rest(ragdoll, Rest(0.0, load_rest(ragdoll).floor));
    if has(load_status(ragdoll).flags, ASLEEP) {
        change_flags(ragdoll, 0u, ASLEEP);
        announce(ragdoll, PENDING_WOKE);
    }
}

// Whether each is on a layer that the other collides with.
fn layers_meet(a: u32, b: u32) -> bool {
    return has(a, b >> 16u) & has(b, a >> 16u);
}

// A point in the world, from its whole metres and the rest, relative to an origin.
fn from_origin(origin: vec3f, whole: vec3f, part: vec3f) -> vec3f {
    return whole_difference(whole, origin) + part;
}

fn curved(curve: u32, progress: f32) -> f32 {
    let t = saturate(progress);
    let one_sided = select(t * t, t * (2.0 - t), curve == CURVE_EASE_OUT);
    return select(select(one_sided, eased(t), curve == CURVE_SMOOTH), t, curve == CURVE_LINEAR);
}

// How much of the bodies' pose the picture shows, the rest being the animation. While blending out it stays as it
// was, because the bodies themselves move to the animation.
fn shown_weight(mode: u32, blend: Blend) -> f32 {
    let rising = mix(blend.start_weight, 1.0, curved(blend.curve, blend.progress));
    let held = select(f32(mode == MODE_ACTIVE), blend.start_weight, mode == MODE_BLENDING_OUT);
    return select(held, rising, mode == MODE_BLENDING_IN);
}

// Names what a ray or a body hit: a HIT_ constant, the collider or the ragdoll's slot, and the ragdoll's body.
fn hit_word(kind: u32, index: u32, body: u32) -> u32 {
    return (kind << HIT_KIND_SHIFT) | (index << HIT_INDEX_SHIFT) | body;
}
