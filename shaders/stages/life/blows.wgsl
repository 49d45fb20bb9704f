// Impulses from outside. They change the velocities of single bodies; the next projection passes them through the
// joints.

// `lever` is from the body's centre of mass.
fn push_body(ragdoll: u32, body: u32, impulse: vec3f, lever: vec3f) {
    let at = chosen_body_state(ragdoll, body);
    let mass = fetch_mass(chosen_rig_body(body));
    let inertia = world_inertia(mass, rotation_matrix(load_pose(at).rotation));
    var motion = load_motion(at);
    motion.linear += impulse / mass.mass;
    motion.angular += full(inverse(inertia)) * cross(lever, impulse);
    store_motion(at, motion);

    var muscles = load_muscle_state(ragdoll);
    muscles.jolt += length(impulse) / (mass.mass * mass.radius);
    store_muscle_state(ragdoll, muscles);
    note_push(ragdoll, impulse, length(impulse) / mass.mass);
}

fn shove(ragdoll: u32, impulse: vec3f) {
    for (var body = 0; body < pool.body_count; body++) {
        var motion = load_motion(body_state(ragdoll, body));
        motion.linear += impulse / read_rig_info(pool.rig).mass;
        store_motion(body_state(ragdoll, body), motion);
    }
    note_push(ragdoll, impulse, 0.0);
}

// Keeps the summary true and the search for contacts wide enough until the next step measures both.
fn note_push(ragdoll: u32, impulse: vec3f, unrest: f32) {
    var whole = load_whole(ragdoll);
    whole.velocity += impulse / read_rig_info(pool.rig).mass;
    whole.unrest += unrest;
    store_whole(ragdoll, whole);
}

fn nearest_body(ragdoll: u32, point: vec3f) -> u32 {
    var nearest = 0u;
    var least = 1e30;
    for (var body = 0; body < pool.body_count; body++) {
        let pose = load_pose(body_state(ragdoll, body));
        for (var index = 0; index < tree_of(body).capsule_count; index++) {
            let capsule = own_capsule(body, index, pose.center, pose.rotation);
            let gap = length(point - nearest_on_segment(capsule.a, capsule.b, point)) - capsule.radius;
            if (gap < least) & !is_absent(body) {
                nearest = u32(body);
                least = gap;
            }
        }
    }
    return nearest;
}

fn weaken(ragdoll: u32, struck: u32) {
    let reactions = read_reactions(params.reactions);
    var struck_parent = NOTHING;
    for (var body = 1; body < pool.body_count; body++) {
        struck_parent = select(struck_parent, u32(tree_of(body).parent), u32(body) == struck);
    }
    for (var body = 1; body < pool.body_count; body++) {
        let is_neighbour = (u32(tree_of(body).parent) == struck) | (u32(body) == struck_parent);
        let share = select(f32(is_neighbour) * NEIGHBOUR_WEAKNESS, 1.0, u32(body) == struck);
        if share > 0.0 {
            var muscle = load_muscle(body_state(ragdoll, body));
            muscle.weakness = max(present_weakness(muscle), share * (1.0 - reactions.hit_strength));
            muscle.weak_seconds = min(
                muscle.weak_seconds + reactions.hit_seconds,
                STACKED_HITS * reactions.hit_seconds,
            );
            store_muscle(body_state(ragdoll, body), muscle);
        }
    }
}

// Has a joint lose at least `share` of what a struck one loses, for at least `hits` times as long.
fn loosen(ragdoll: u32, body: i32, share: f32, hits: f32) {
    let reactions = read_reactions(params.reactions);
    var muscle = load_muscle(body_state(ragdoll, body));
    muscle.weakness = max(present_weakness(muscle), saturate(share) * (1.0 - reactions.hit_strength));
    muscle.weak_seconds = max(muscle.weak_seconds, hits * reactions.hit_seconds);
    store_muscle(body_state(ragdoll, body), muscle);
}

// A carried body's muscles have nothing else to do, and would stop a blow before it is seen. So each joint from the
// struck limb to the root gives way, by the speed that the blow would give the limbs between. What hangs from those
// joints loosens with them, so that the head and the arms trail a blow to the chest.
fn loosen_around(ragdoll: u32, struck: u32, impulse: f32) {
    let flags = load_status(ragdoll).flags;
    if !has(flags, CARRIED) | is_pinned_by(flags) { return; }
    let speed = LOOSENING_SPEED * sqrt(read_rig_info(pool.rig).scale) * min(load_carry(ragdoll).toughness, 1.0);
    var next = struck;
    var mass = 0.0;
    for (var body = pool.body_count - 1; body > 0; body--) {
        if u32(body) != next { continue; }
        mass += mass_of(body).mass;
        loosen(ragdoll, body, load_muscle_state(ragdoll).assist * impulse / (mass * speed), 1.0);
        next = u32(tree_of(body).parent);
    }
    let most_weakness = max(1.0 - read_reactions(params.reactions).hit_strength, TINY);
    for (var body = 1; body < pool.body_count; body++) {
        let parent = tree_of(body).parent;
        let above = present_weakness(load_muscle(body_state(ragdoll, parent))) / most_weakness;
        if above > 0.0 { loosen(ragdoll, body, above * load_muscle_state(ragdoll).assist, 1.0); }
    }
}

// The share of a blow that moves the body. A tough character's footing takes the rest, while it is conscious and up.
fn unabsorbed_share(ragdoll: u32) -> f32 {
    let help = available_share(load_status(ragdoll).flags & ~(PINNED | ROOT_ANIMATED), load_muscle_state(ragdoll));
    return 1.0 / mix(1.0, max(load_carry(ragdoll).toughness, 1.0), help);
}

fn add_shock(ragdoll: u32, speed: f32) {
    var carry = load_carry(ragdoll);
    carry.shock = min(carry.shock + speed, MOST_SHOCK * sqrt(read_rig_info(pool.rig).scale));
    store_carry(ragdoll, carry);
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

fn strike(ragdoll: u32, kind: u32, args: BlowArgs) {
    let point = from_origin(load_origin(ragdoll).point, args.whole, args.part);
    let reactions = read_reactions(params.reactions);
    let is_hit = kind == COMMAND_HIT;
    if (pool.is_cut != 0) & (args.body < NEAREST_BODY) {
        if has_bit(absent_bodies(), args.body) { return; }
    }
    var yields = is_simulated(load_status(ragdoll));
    if is_hit { yields = yields_to(ragdoll, length(args.impulse)); }
    if !yields { return; }
    disturb(ragdoll);

    let impulse = args.impulse * unabsorbed_share(ragdoll);
    add_shock(ragdoll, length(impulse) / read_rig_info(pool.rig).mass);
    let share = select(select(1.0, reactions.hit_share, is_hit & (pool.prop == 0)), 0.0, args.body == EVERY_BODY);
    if args.body != EVERY_BODY {
        var body = args.body;
        if body == NEAREST_BODY { body = nearest_body(ragdoll, point); }
        let pose = load_pose(chosen_body_state(ragdoll, body));
        let mass = fetch_mass(chosen_rig_body(body));
        let toward_point = limited(point - pose.center, mass.radius);
        let lever = select(rotate(pose.rotation, args.lever), toward_point, args.body == NEAREST_BODY);
        push_body(ragdoll, body, impulse * share, lever);
        if is_hit {
            weaken(ragdoll, body);
            let speed = length(impulse) * share / (mass.mass * min(load_carry(ragdoll).toughness, 1.0));
            if (body == read_rig_info(pool.rig).head) & (speed > reactions.knockout_speed) {
                knock_out(ragdoll, reactions.knockout_seconds);
            }
        }
        loosen_around(ragdoll, body, length(impulse));
    }
    if share < 1.0 { shove(ragdoll, impulse * (1.0 - share)); }
}
