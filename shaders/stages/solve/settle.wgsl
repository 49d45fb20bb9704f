// The end of a simulated ragdoll's step: a last guard against the scenery, its bounds, impacts, posture and sleep.

// What a body's contacts do.
const BEARING_SUPPORTED: u32 = 0x1u;
const BEARING_MOVED: u32 = 0x2u;
const BEARING_TANGLED: u32 = 0x4u;
const BEARING_TOO_DEEP: u32 = 0x8u;
const BEARING_KNOCKED_OUT: u32 = 0x10u;
// It rests on something that does not yield.
const BEARING_FIRM: u32 = 0x20u;
const BEARING_OVERLAPS: u32 = 0x40u;
// In `SettledTally.bearing`: the count of contacts from this bit up, and then the load in its units.
const BEARING_COUNT_SHIFT: u32 = 8u;
const BEARING_LOAD_SHIFT: u32 = 20u;
const LOAD_UNITS_PER_WEIGHT: f32 = 4.0;
const MOST_LOAD_UNITS: f32 = 63.0;

// What a ragdoll's contacts add up to.
struct Bearing {
    marks: u32,
    contacts: u32,
    // How hard other ragdolls press down on it, in its own weights.
    load: f32,
    blow: Blow,
}

//> routine settle
//>     once  settle_ragdoll

fn stage_settle(ragdoll: u32, unused: i32) {
    for (var round = 0; round < GUARD_ROUNDS; round++) {
        walk_guard_limbs(ragdoll);
        walk_tally(ragdoll);
    }
    walk_settle(ragdoll);
}

fn settle_ragdoll(ragdoll: u32) {
    let info = read_rig_info(pool.rig);
    var correction = get_correction(WORK);
    var bearing = Bearing();
    var extent = empty_extent();
    for (var body = 0; body < pool.body_count; body++) {
        let tally = get_settled_tally(limb(body));
        extent = joined(extent, tally.extent);
        bearing.marks |= tally.bearing;
        bearing.contacts += (tally.bearing & ((1u << BEARING_LOAD_SHIFT) - 1u)) >> BEARING_COUNT_SHIFT;
        bearing.load += f32(tally.bearing >> BEARING_LOAD_SHIFT) / LOAD_UNITS_PER_WEIGHT;
        if tally.blow_impulse > bearing.blow.impulse {
            bearing.blow = new_blow(tally.blow_point, tally.blow_impulse, tally.blow_speed, u32(body));
        }
    }
    if has(bearing.marks, BEARING_KNOCKED_OUT) {
        knock_out(ragdoll, read_reactions(params.reactions).knockout_seconds);
    }
    let is_carried = is_carried_now();
    var guard = vec3f();
    if has(bearing.marks, BEARING_TOO_DEEP) & !is_pinned() { guard = all_out_of_scenery(); }
    // A clip may go below the floor.
    if !is_pinned() & !is_carried { guard = above_floor(ragdoll, guard, extent.low.y + correction.shift.y); }
    let shift = correction.shift + guard;
    extent.low += shift;
    extent.high += shift;
    extent.center += shift * info.mass;

    if !is_modest(vec4f(extent.center / info.mass, 0.0)) | !is_modest(vec4f(extent.velocity / info.mass, 0.0)) {
        abandon(ragdoll);
        return;
    }
    record_guards(ragdoll, guard);
    // Partners double the passes over the tree in a sweep.
    let effort = get_progress(WORK).sweeps << u32(has(get_progress(WORK).partners, HAS_PARTNERS));
    set_atomic_word(slot_word(get_surroundings(WORK).slot, SLOT_EFFORT), effort);
    correction.shift = shift;
    set_correction(WORK, correction);
    let whole = publish_extent(ragdoll, extent);
    var counts = load_counts(ragdoll);
    counts.simulated_steps += 1u;
    counts.contacts = bearing.contacts;
    store_counts(ragdoll, counts);
    if bearing.blow.impulse > 0.0 {
        store_blow(ragdoll, attributed(ragdoll, bearing.blow));
        announce(ragdoll, PENDING_IMPACT);
    }
    store_tumble(
        ragdoll,
        Tumble(get_precession(limb(0)).turn, max(load_tumble(ragdoll).toppling_seconds - params.dt, 0.0)),
    );
    if is_carried { feel_obstacles(ragdoll); }
    if is_biped() {
        if has(get_setup(WORK).flags, BALANCES) & (get_setup(WORK).tone > 0.0) { feel_ground(ragdoll, shift); }
    }
    judge_posture(ragdoll, whole, bearing);
    consider_sleep(ragdoll, whole, bearing);
}

// Its numbers went out of range, so it is put back in its animation, with the last good step left as it was.
fn abandon(ragdoll: u32) {
    var status = load_status(ragdoll);
    status.mode = MODE_ANIMATED;
    store_status(ragdoll, status);
    announce(ragdoll, PENDING_FAULT);
    var setup = get_setup(WORK);
    setup.flags |= UNPOSED;
    set_setup(WORK, setup);
}

fn is_own(ragdoll: u32, link: u32) -> bool {
    return link - ragdoll < u32(RAGDOLL_ROWS + pool.body_count * BODY_ROWS);
}

fn tally_settled_body(ragdoll: u32, body: i32) {
    let placement = get_placement(limb(body));
    let center = center_of(body, placement);
    let summary = get_contact_summary(contacts_of(body));
    var tally = SettledTally();
    tally.extent = extended(empty_extent(), body, center, placement.rotation, corrected_motion(body, center));
    tally.bearing = bearing_of(ragdoll, body, summary);
    if summary.speed > read_reactions(params.reactions).impact_speed {
        tally.blow_point = placement.anchor + get_correction(WORK).shift + get_fastest_contact(contacts_of(body)).lever;
        tally.blow_impulse = summary.impulse;
        tally.blow_speed = summary.speed;
    }
    set_settled_tally(limb(body), tally);
}

fn bearing_of(ragdoll: u32, body: i32, summary: ContactSummary) -> u32 {
    let info = read_rig_info(pool.rig);
    var bearing = select(0u, BEARING_TANGLED, has(summary.marks, TANGLED));
    var load = 0.0;
    for (var slot = 0; slot < pool.contact_slots; slot++) {
        if u32(slot) >= summary.count { break; }
        let at = contact(body, slot);
        let held = get_contact_impulse(at);
        let normal = get_contact_face(at).normal;
        if is_scenery(held.link) {
            bearing |= select(0u, BEARING_TOO_DEEP, any(out_of_scenery(vec3f(), body, slot) != vec3f()));
        }
        let presses = (dot(whole_impulse(at), normal) > 0.0) & !is_own(ragdoll, held.link);
        bearing += u32(presses) << BEARING_COUNT_SHIFT;
        bearing |= select(0u, BEARING_SUPPORTED, presses & (dot(normal, params.gravity) < 0.0));
        let speed = length(get_contact_surface(at).velocity);
        // The ground under a carried ragdoll also moves with its clip, and creeps.
        let least = select(0.0, REST_SPEED * sqrt(info.scale), is_carried_now());
        bearing |= select(0u, BEARING_MOVED, presses & has(held.link, STATIC_KEY) & (speed > least));
        bearing |= select(0u, BEARING_FIRM, presses & has(held.link, STATIC_KEY) & (normal.y > FIRM_SLOPE));
        if presses & !is_scenery(held.link) {
            load += max(-held.impulse.y, 0.0);
            bearing |= select(0u, BEARING_OVERLAPS, get_contact_place(at).gap < -JAMMED_OVERLAP * info.scale);
        }
    }
    let weight = max(-params.gravity.y * info.mass * params.h, TINY);
    bearing += u32(min(load / weight * LOAD_UNITS_PER_WEIGHT + 0.5, MOST_LOAD_UNITS)) << BEARING_LOAD_SHIFT;
    if (u32(body) == info.head) & (summary.speed > 0.0) & (summary.impulse > 0.0) & !has(get_setup(WORK).flags, LIMP) {
        // A neighbour's hand may brush a carried head at any speed, so there the head must be moved as well.
        let moved = summary.impulse / (mass_of(body).mass * BRUSH_SHARE);
        let speed = select(summary.speed, min(summary.speed, moved), is_carried_now());
        let bearable = read_reactions(params.reactions).knockout_speed * load_carry(ragdoll).toughness;
        bearing |= select(0u, BEARING_KNOCKED_OUT, speed > bearable);
    }
    return bearing;
}

fn judge_posture(ragdoll: u32, whole: Whole, bearing: Bearing) {
    let info = read_rig_info(pool.rig);
    let root = load_root(ragdoll);
    var muscles = load_muscle_state(ragdoll);
    let is_carried = is_carried_now();
    let touches = (bearing.contacts > 0u) | is_carried;
    muscles.support = clamp(
        muscles.support + params.dt / select(-SUPPORT_FADE_SECONDS, SUPPORT_RISE_SECONDS, touches),
        0.0,
        2.0,
    );
    let terrain = terrain_of(ragdoll);
    let swirl = cross(terrain.spin, whole.center - root.position);
    var is_calm = length(whole.velocity - root.velocity - swirl) < CALM_SPEED * sqrt(info.scale);
    if is_carried { is_calm = has_healed(ragdoll); }
    let flags = load_status(ragdoll).flags;
    let unrest = whole.unrest - length(terrain.spin) * pool.reach;
    let thrashes = has(flags, FALLEN) & (unrest > 2.0 * CALM_SPEED * sqrt(info.scale));
    muscles.calm_seconds = select(
        0.0,
        muscles.calm_seconds + params.dt,
        is_calm & !thrashes & (muscles.support > 0.0) & !has(flags, STAGGERS),
    );
    muscles.jolt = 0.0;

    // A ragdoll that was spawned on its side has its root on its side too. It lies all the same, so such a root is
    // ignored.
    let aim = load_aim(body_state(ragdoll, 0));
    let aimed = compose(select(IDENTITY, root.rotation, rotate(root.rotation, UP).y > UPRIGHT_ROOT), aim.rotation);
    let lies = is_lying(
        whole.center.y - whole.lowest - terrain.rise,
        get_placement(limb(0)).rotation,
        aimed,
        info.rest_height + aim.offset.y - info.root_height,
    );
    var raised = select(0u, GHOST, has(bearing.marks, BEARING_TANGLED) | (get_slide(WORK).is_swamped != 0u));
    var cleared = FRESH | GHOST;
    if lies & has(bearing.marks, BEARING_SUPPORTED) & !has(flags, FALLEN) & !is_pinned() & !is_carried
        & !is_lifeless()
    {
        announce(ragdoll, PENDING_FELL);
        raised |= FALLEN;
        cleared |= STAGGERS;
        muscles.calm_seconds = 0.0;
    }
    if !lies & !has(flags, BALANCES) { cleared |= FALLEN; }
    if !has(flags | raised, FALLEN) & (muscles.calm_seconds > COMPOSURE_SECONDS) { cleared |= RELEASED; }
    if has(flags, GHOST) {
        store_root(
            ragdoll,
            Root(root.rotation, root.position + get_slide(WORK).velocity * params.dt, root.velocity, root.spin),
        );
    }
    store_muscle_state(ragdoll, muscles);
    change_flags(ragdoll, raised, cleared);
}

fn consider_sleep(ragdoll: u32, whole: Whole, bearing: Bearing) {
    if !enabled(OPTION_SLEEP) { return; }
    let status = load_status(ragdoll);
    let muscles = load_muscle_state(ragdoll);
    let pace = sqrt(read_rig_info(pool.rig).scale);
    let is_still = (length(whole.velocity) < REST_SPEED * pace) & (whole.unrest < REST_POINT_SPEED * pace);
    let is_supported = has(bearing.marks, BEARING_SUPPORTED) | is_carried_now() | (get_holding(WORK).count > 0u);
    let is_busy = has(status.flags, AIM_MOVES | GHOST | KNOCKED_OUT | STAGGERS)
        | (awaits_recovery(ragdoll, status.flags) & !has(load_terrain(ragdoll).flags, TERRAIN_CRAMPED));
    let is_changing = (status.mode != MODE_ACTIVE) | (muscles.tone * (1.0 - muscles.tone) > 0.0);
    var rest = load_rest(ragdoll);
    rest.seconds = select(
        0.0,
        rest.seconds + params.dt,
        is_still & is_supported & !(has(bearing.marks, BEARING_MOVED) | is_busy | is_changing),
    );
    store_rest(ragdoll, rest);
    let is_loaded = is_pinned_down(ragdoll, bearing);
    let is_tugged = has(pending_calls(status.slot), CALL_TUGGED);
    let jams = is_loaded & may_jam(whole, bearing) & !(is_busy | is_changing | is_tugged | has(status.flags, GRABBED));
    note_heap(ragdoll, is_loaded, jams);
    if jams | ((rest.seconds > SLEEP_SECONDS) & !is_tugged) {
        change_flags(ragdoll, ASLEEP, 0u);
        announce(ragdoll, PENDING_FELL_ASLEEP);
        store_whole(ragdoll, Whole(whole.center, whole.lowest, vec3f(), 0.0));
        var setup = get_setup(WORK);
        setup.flags |= ASLEEP;
        set_setup(WORK, setup);
    }
}

// Writes the step's results to the state. One invocation per body.
fn stage_store(ragdoll: u32, body: i32) {
    let flags = get_setup(WORK).flags;
    if has(flags, UNPOSED) { return; }
    let at = body_state(ragdoll, body);
    let placement = get_placement(limb(body));
    let center = center_of(body, placement);
    let shift = get_correction(WORK).shift;
    let warm_start = get_correction(WORK).warm_start;
    var motion = corrected_motion(body, center);
    if has(flags, ASLEEP) { motion = Spatial(); }
    publish_body(ragdoll, body, center + shift, placement.rotation, motion);
    if body > 0 {
        let joint = get_joint_impulse(limb(body));
        store_cached_impulses(
            at,
            CachedImpulses(
                joint.friction,
                joint.swing * warm_start,
                get_drive(limb(body)).impulse / params.h,
                joint.twist * warm_start,
            ),
        );
    }
    let count = own_contacts(body).count;
    for (var slot = 0; slot < pool.contact_slots; slot++) {
        if u32(slot) >= count { break; }
        let held = get_contact_impulse(contact(body, slot));
        let impulse = held.impulse * warm_start + get_contact_face(contact(body, slot)).normal * preload_of(held.link);
        // This leaves the key.
        set_state_xyz(at + u32(CACHED_CONTACT_AT) + slot_row(slot), bitcast<vec3u>(impulse));
        if enabled(OPTION_KEEP_CONTACT_POINTS) {
            store_cached_contact_point(
                at + slot_row(slot),
                CachedContactPoint(placement.anchor + shift + get_contact_place(contact(body, slot)).lever),
            );
        }
    }
}
