// The end of a step, with one lane for every slot: calls from other ragdolls are answered, and pending events are
// reported.

// Changes of state outrank impacts, and strong impacts outrank weak ones by a rank for each doubling.
fn event_rank(ragdoll: u32, kinds: u32) -> u32 {
    if has(kinds, ~(PENDING_IMPACT | PENDING_STEPPED)) { return 0u; }
    let exponent = bitcast<u32>(clamp(load_blow(ragdoll).impulse, 0.25, 4096.0)) >> 23u;
    return select(u32(EVENT_RANKS - 1), 140u - exponent, has(kinds, PENDING_IMPACT));
}

fn stage_review(ragdoll: u32, unused: i32) {
    var status = load_status(ragdoll);
    if status.mode == MODE_EMPTY { return; }
    let calls = atomic_word(slot_word(status.slot, SLOT_CALLS));
    if calls != 0u {
        set_atomic_word(slot_word(status.slot, SLOT_CALLS), 0u);
        if has(calls, CALL_WAKE) { wake(ragdoll); }
        if has(calls, CALL_ACTIVATE) { activate(ragdoll, 0.0, CURVE_LINEAR, WOKEN); }
        if has(calls, CALL_FAULT) { announce(ragdoll, PENDING_FAULT); }
        status = load_status(ragdoll);
    }
    if !has(status.flags, HAS_EVENTS) { return; }
    var pending = load_pending_events(ragdoll);
    let state = reported_state(status);
    if (pending.reported_state != state) & (pending.reported_state != NOTHING) {
        pending.kinds |= PENDING_STATE_CHANGED;
    }
    pending.reported_state = state;
    store_pending_events(ragdoll, pending);
    if has(pending.kinds, PENDING_FAULT) { atomic_add(ATOMIC_FAULTS, 1u); }
    if pending.kinds != 0u { atomic_add(ATOMIC_EVENT_RANKS + event_rank(ragdoll, pending.kinds), 1u); }
}

fn stage_report(ragdoll: u32, unused: i32) {
    if ragdoll == params.concluder { conclude(); }
    var status = load_status(ragdoll);
    if !has(status.flags, HAS_EVENTS) { return; }
    status.flags &= ~HAS_EVENTS;
    store_status(ragdoll, status);
    let pending = load_pending_events(ragdoll);
    if pending.kinds == 0u { return; }
    store_pending_events(ragdoll, PendingEvents(0u, pending.reported_state, 0u, 0u));
    var ties = Ties();
    if has(pending.kinds, PENDING_TIES_ENDED) {
        ties = load_ties(ragdoll);
        store_ties(ragdoll, Ties(ties.flags, 0u));
    }
    var absence = Absence();
    if has(pending.kinds, PENDING_SEVERED) { absence = load_absence(ragdoll); }

    // Each rank has its place after the higher ones, so whatever falls off the end is the least important.
    let rank = event_rank(ragdoll, pending.kinds);
    var place = atomic_add(ATOMIC_EVENT_PLACES + rank, 1u);
    for (var higher = 0u; higher < rank; higher++) { place += atomic_word(ATOMIC_EVENT_RANKS + higher); }
    if place >= params.result_capacity { return; }
    let blow = load_blow(ragdoll);
    let details = pending.reported_state | ((blow.body & 0xffu) << 8u) | ((load_stance(ragdoll).foot & 1u) << 16u)
        | (ties.ended << 24u);
    let origin = load_origin(ragdoll).point;
    let normal = vec3u(clamp(blow.normal, vec3f(-1.0), vec3f(1.0)) * NORMAL_UNITS + (NORMAL_UNITS + 0.5));
    report_event_record(
        params.results + STEP_HEADER_ROWS + place * u32(EVENT_RECORD_ROWS),
        EventRecord(
            status.slot,
            status.generation,
            pending.kinds,
            details,
            origin,
            blow.speed,
            blow.point,
            blow.impulse,
            normal.x | (normal.y << 16u),
            normal.z,
            blow.struck,
            blow.struck_generation,
            load_cursor(ragdoll).clip,
            pending.marks,
            load_overlay(overlay_at(ragdoll, 0)).source & CLIP_INDEX_MASK,
            pending.overlay_marks,
            absence.source,
            absence.source_generation,
        ),
    );
}

// Every count is final once all have been reviewed.
fn conclude() {
    var events = 0u;
    for (var rank = 0; rank < EVENT_RANKS; rank++) { events += atomic_word(ATOMIC_EVENT_RANKS + u32(rank)); }
    let kept = min(events, params.result_capacity);
    let solved = atomic_word(ATOMIC_SOLVED);
    let report = StepReport(
        solved,
        atomic_word(ATOMIC_DROPPED_CONTACTS),
        kept,
        events - kept,
        atomic_word(ATOMIC_FAULTS),
    );
    report_step_report(params.results, report);
    for (var guard = 0u; guard < 2u; guard++) {
        let at = select(ATOMIC_SCENERY_GUARD, ATOMIC_LIMIT_GUARD, guard == 1u);
        let words = GuardReport(atomic_word(at), atomic_word(at + 1u), atomic_word(at + 2u), atomic_word(at + 3u));
        report_guard_report(params.results + u32(STEP_REPORT_ROWS) + guard, words);
    }
}
