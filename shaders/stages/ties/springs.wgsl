// The solver's part of holds. An end is a soft constraint on all six motions of a frame on its body. Two ends that are
// both solved treat each other as the two sides of a contact do; see stages/solve/exchange.wgsl.

fn holding_of(slot: u32) -> Holding {
    var holding = Holding();
    if enabled(OPTION_HOLDS) {
        let at = atomic_word(slot_word(slot, SLOT_TIES));
        if at != 0u { holding = Holding(end_at(fetch_tie_run(at).first_end), fetch_tie_run(at).count); }
    }
    return holding;
}

fn is_end_on(state: u32, body: i32) -> bool {
    return (state & (END_ON | 0xffu)) == (END_ON | u32(body));
}

// A body's ends are walked with `for (var at = first_end(body); at != 0u; at = next_end(body, at))`.
fn end_from(body: i32, start: u32) -> u32 {
    let holding = get_holding(WORK);
    let last = holding.first + holding.count * u32(END_ROWS);
    var at = start;
    while at < last {
        if is_end_on(load_end_head(at).state, body) { break; }
        at += u32(END_ROWS);
    }
    return select(0u, at, at < last);
}

fn first_end(body: i32) -> u32 {
    return end_from(body, get_holding(WORK).first);
}

fn next_end(body: i32, at: u32) -> u32 {
    return end_from(body, at + u32(END_ROWS));
}

fn hold_marks(body: i32) -> u32 {
    var marks = 0u;
    if enabled(OPTION_HOLDS) {
        for (var at = first_end(body); at != 0u; at = next_end(body, at)) {
            marks |= HELD | select(0u, MEETS_OTHERS, has(load_end_head(at).state, END_COUPLED));
        }
    }
    return marks;
}

fn is_held(body: i32) -> bool {
    if !enabled(OPTION_HOLDS) { return false; }
    return has(own_contacts(body).marks, HELD);
}

// Two bodies that a spring joins pass through each other, as joined limbs do.
fn is_tied_to(body: i32, other_body: u32) -> bool {
    var is_tied = false;
    for (var at = first_end(body); at != 0u; at = next_end(body, at)) {
        is_tied |= load_end_head(at).other_body == other_body;
    }
    return is_tied;
}

// From the body's anchor.
fn end_lever(body: i32, at: u32) -> vec3f {
    return rotate(get_placement(limb(body)).rotation, load_end_frame(at).point - read_anchor(rig_body(body)).own);
}

fn about_anchor(impulse: Spatial, lever: vec3f) -> Spatial {
    return Spatial(impulse.angular + cross(lever, impulse.linear), impulse.linear);
}

fn held_impulses(body: i32) -> Spatial {
    var total = Spatial();
    for (var at = first_end(body); at != 0u; at = next_end(body, at)) {
        total = add(total, about_anchor(load_end_impulse(at).value, end_lever(body, at)));
    }
    return total;
}

fn present_letter(body: i32, at: u32, velocity: Spatial) -> Letter {
    let placement = get_placement(limb(body));
    let lever = end_lever(body, at);
    return Letter(
        compose(placement.rotation, load_end_frame(at).rotation),
        placement.anchor + get_correction(WORK).shift + lever,
        add(Spatial(velocity.angular, velocity_at(velocity, lever)), load_end_slip(at).value),
        inverse_inertia_at(get_inverse_inertia(limb(body)), lever),
    );
}

// Returns the impulse that this adds.
fn pull_holds(body: i32, velocity: Spatial) -> Spatial {
    var total = Spatial();
    for (var at = first_end(body); at != 0u; at = next_end(body, at)) {
        let head = load_end_head(at);
        let own = present_letter(body, at, add(velocity, respond(get_inverse_inertia(limb(body)), total)));
        let other = load_letter(head.other + read_copy() * u32(LETTER_SIZE));
        // An end that is not solved posted as the step began.
        let age = select(f32(substep()) * params.h, 0.0, has(head.state, END_COUPLED));
        let goal = moved_by(Placement(other.rotation, other.point + load_end_frame(at).offset), other.velocity, age);
        let compliance = fetch_compliance(head.hold);
        var both = InverseInertia(
            sum(own.response.angular, other.response.angular),
            own.response.mixed + other.response.mixed,
            sum(own.response.linear, other.response.linear),
        );
        var error = Spatial(turn_between(goal.rotation, own.rotation), own.point - goal.anchor);
        if has(head.state, END_COUPLED) { error = softened(error, both, compliance); }
        let rates = compliance.share / params.h;
        var held = load_end_impulse(at);
        let before = held.value;
        let excess = Spatial(
            own.velocity.angular - other.velocity.angular + error.angular * rates.x
                + before.angular * compliance.softness.x,
            own.velocity.linear - other.velocity.linear + error.linear * rates.y
                + before.linear * compliance.softness.y,
        );
        both.angular = plus_identity(both.angular, compliance.softness.x);
        both.linear = regular(plus_identity(both.linear, compliance.softness.y));
        held.value = bounded_hold(before, excess, both, compliance.max_impulse);
        store_end_impulse(at, held);
        let change = Spatial(held.value.angular - before.angular, held.value.linear - before.linear);
        total = add(total, about_anchor(change, end_lever(body, at)));
    }
    return total;
}

// Something heavy may hold a light end still, and the sweeps then move the impulse only a little at a time. With that
// lag, a spring stiffer than n / (K h^2) for n sweeps and a response K would feed its own swing. So one of that
// stiffness is put in series with it.
fn softened(error: Spatial, response: InverseInertia, compliance: Compliance) -> Spatial {
    let ratios = compliance.share / (compliance.softness * f32(params.sweeps));
    return Spatial(
        full(inverse(plus_identity(scaled(response.angular, ratios.x), 1.0))) * error.angular,
        full(inverse(plus_identity(scaled(response.linear, ratios.y), 1.0))) * error.linear,
    );
}

// Solves for both impulses at once by the Schur complement, since on a long prop either undoes most of the other. Where
// the force is at its bound, it cannot make up for the torque, and the torque is solved alone.
fn bounded_hold(held: Spatial, excess: Spatial, response: InverseInertia, largest: vec2f) -> Spatial {
    var angular = vec3f();
    if largest.x > 0.0 {
        let is_free = length(held.linear) < 0.999 * largest.y;
        let coupling = response.mixed * full(inverse(response.linear)) * f32(is_free);
        let remainder = regular(upper(full(response.angular) - coupling * transpose(response.mixed)));
        angular = limited_solution(held.angular, excess.angular - coupling * excess.linear, remainder, largest.x);
    }
    let left = excess.linear + (angular - held.angular) * response.mixed;
    return Spatial(angular, limited_solution(held.linear, left, response.linear, largest.y));
}

fn post_holds(body: i32) {
    for (var at = first_end(body); at != 0u; at = next_end(body, at)) {
        if !has(load_end_head(at).state, END_COUPLED) { continue; }
        var letter = present_letter(body, at, get_velocity(limb(body)).value);
        let split = load_end_frame(at).splitting;
        let own = letter.response;
        letter.response = InverseInertia(scaled(own.angular, split), own.mixed * split, scaled(own.linear, split));
        store_letter(at + posted_copy() * u32(LETTER_SIZE), letter);
        store_posted_impulse(at + posted_copy() * u32(POSTED_IMPULSE_SIZE), PostedImpulse(load_end_impulse(at).value));
    }
}

// Both ends take the mean of their impulses. Returns what that adds.
fn agree_on_holds(body: i32) -> Spatial {
    var total = Spatial();
    for (var at = first_end(body); at != 0u; at = next_end(body, at)) {
        let head = load_end_head(at);
        if !has(head.state, END_COUPLED) { continue; }
        var held = load_end_impulse(at);
        let own = held.value;
        let other = load_posted_impulse(head.other + read_copy() * u32(POSTED_IMPULSE_SIZE)).value;
        held.value = Spatial(0.5 * (own.angular - other.angular), 0.5 * (own.linear - other.linear));
        store_end_impulse(at, held);
        let change = Spatial(held.value.angular - own.angular, held.value.linear - own.linear);
        total = add(total, about_anchor(change, end_lever(body, at)));
    }
    return total;
}

// The twin of `add_up_contacts`. A prop in the hand is no obstacle.
fn add_up_holds(body: i32, before: Pressed) -> Pressed {
    var pressed = before;
    pressed.marks |= PRESSED_BY_ANYTHING;
    for (var at = first_end(body); at != 0u; at = next_end(body, at)) {
        let head = load_end_head(at);
        var held = load_end_impulse(at);
        held.strain += length(held.value.linear);
        store_end_impulse(at, held);
        pressed.by_obstacles += select(length(held.value.linear), 0.0, has(head.state, END_ATTACHED));
        if enabled(OPTION_SUM_COLLIDER_IMPULSES) {
            let hold = fetch_hold(head.hold);
            let point = get_placement(limb(body)).anchor + end_lever(body, at);
            let felt = Spatial(-held.value.angular, -held.value.linear);
            if hold.kind == HOLD_COLLIDER { press_collider(hold.other, get_surroundings(WORK).origin, point, felt); }
        }
    }
    return pressed;
}
