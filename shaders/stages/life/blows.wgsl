// Impulses from outside. They change the velocities of single bodies; the next projection passes them through the
// joints.

// A struck joint's neighbours lose this share of what it loses.
const NEIGHBOUR_WEAKNESS: f32 = 0.5;
// Hits that overlap add their recovery times, up to this many.
const STACKED_HITS: f32 = 3.0;

// `lever` is from the body's centre of mass.
fn push_body(ragdoll: u32, body: u32, impulse: vec3f, lever: vec3f) {
    let at = chosen_body_state(ragdoll, body);
    let mass = fetch_mass(chosen_rig_body(body));
    let inertia = world_inertia(mass, rotation_matrix(load_pose(at).rotation));
    var motion = load_motion(at);
    motion.linear += impulse / mass.mass;
    motion.angular += full(inverse(inertia)) * cross(lever, impulse);
    store_motion(at, motion);

    var vigour = load_vigour(ragdoll);
    vigour.jolt += length(impulse) / (mass.mass * mass.radius);
    store_vigour(ragdoll, vigour);
    note_push(ragdoll, impulse, length(impulse) / mass.mass);
}

fn shove(ragdoll: u32, impulse: vec3f) {
    for (var body = 0; body < params.body_count; body++) {
        var motion = load_motion(body_state(ragdoll, body));
        motion.linear += impulse / read_rig_info(params.rig).mass;
        store_motion(body_state(ragdoll, body), motion);
    }
    note_push(ragdoll, impulse, 0.0);
}

// Keeps the summary true and the search for contacts wide enough until the next step measures both.
fn note_push(ragdoll: u32, impulse: vec3f, unrest: f32) {
    var whole = load_whole(ragdoll);
    whole.velocity += impulse / read_rig_info(params.rig).mass;
    whole.unrest += unrest;
    store_whole(ragdoll, whole);
}

fn nearest_body(ragdoll: u32, point: vec3f) -> u32 {
    var nearest = 0u;
    var least = 1e30;
    for (var body = 0; body < params.body_count; body++) {
        let pose = load_pose(body_state(ragdoll, body));
        for (var index = 0; index < read_tree(rig_body(body)).capsule_count; index++) {
            let capsule = own_capsule(body, index, pose.center, pose.rotation);
            let gap = length(point - nearest_on_segment(capsule.a, capsule.b, point)) - capsule.radius;
            nearest = select(nearest, u32(body), gap < least);
            least = min(least, gap);
        }
    }
    return nearest;
}

fn weaken(ragdoll: u32, struck: u32) {
    let reactions = read_reactions(params.reactions);
    var struck_parent = NOTHING;
    for (var body = 1; body < params.body_count; body++) {
        struck_parent = select(struck_parent, u32(read_tree(rig_body(body)).parent), u32(body) == struck);
    }
    for (var body = 1; body < params.body_count; body++) {
        let is_neighbour = (u32(read_tree(rig_body(body)).parent) == struck) | (u32(body) == struck_parent);
        let share = select(f32(is_neighbour) * NEIGHBOUR_WEAKNESS, 1.0, u32(body) == struck);
        if share > 0.0 {
            var muscle = load_muscle(body_state(ragdoll, body));
            muscle.weakness = max(present_weakness(muscle), share * (1.0 - reactions.hit_strength));
            muscle.weak_seconds = min(muscle.weak_seconds + reactions.hit_seconds, STACKED_HITS * reactions.hit_seconds);
            store_muscle(body_state(ragdoll, body), muscle);
        }
    }
}

fn present_weakness(muscle: Muscle) -> f32 {
    return muscle.weakness * saturate(muscle.weak_seconds / max(read_reactions(params.reactions).hit_seconds, 1e-6));
}

// Returns whether the ragdoll is simulated now, so that a blow of this size moves it.
fn yields_to(ragdoll: u32, impulse: f32) -> bool {
    if (impulse >= read_reactions(params.reactions).wake_impulse) | has(load_status(ragdoll).flags, PARKED) {
        activate(ragdoll, 0.0, CURVE_LINEAR, WOKEN);
    }
    return is_simulated(load_status(ragdoll));
}

fn feel_blast(ragdoll: u32, blast: Blast) {
    let center = from_origin(load_origin(ragdoll).point, blast.whole, blast.part);
    let away = load_whole(ragdoll).center - center;
    let impulse = blast.impulse * (1.0 - length(away) / blast.radius);
    if impulse <= 0.0 { return; }
    if !yields_to(ragdoll, impulse) { return; }
    wake(ragdoll);

    // Each body is thrown away from the blast, the nearer ones harder, which sets the ragdoll tumbling. What is left
    // of the impulse at the centre of mass then goes to all alike, so that the total is exact.
    let speed = blast.impulse / read_rig_info(params.rig).mass;
    var given = vec3f();
    for (var body = 0; body < params.body_count; body++) {
        let at = body_state(ragdoll, body);
        let offset = load_pose(at).center - center;
        let kick = direction_or(offset, UP) * speed * saturate(1.0 - length(offset) / blast.radius);
        var motion = load_motion(at);
        motion.linear += kick;
        store_motion(at, motion);
        given += kick * read_mass(rig_body(body)).mass;
    }
    note_push(ragdoll, given, speed);
    shove(ragdoll, direction_or(away, UP) * impulse - given);
}
