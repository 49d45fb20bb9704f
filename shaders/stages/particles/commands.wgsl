// What reaches a particle ragdoll from outside: the host's commands, blasts and moving colliders.

// A change to every particle's velocity: kept * velocity + shift + spin x (place - center), and to one `kick` more.
struct Nudge {
    kept: f32,
    shift: vec3f,
    spin: vec3f,
    center: vec3f,
    struck: u32,
    kick: vec3f,
    // The speed with which a blast at `center` throws a particle that is there, and how far it reaches.
    blast_speed: f32,
    blast_radius: f32,
}

fn no_nudge() -> Nudge {
    var nudge = Nudge();
    nudge.kept = 1.0;
    nudge.struck = NOTHING;
    nudge.blast_radius = 1.0;
    return nudge;
}

// It also measures the ragdoll anew.
fn nudge_particles(ragdoll: u32, nudge: Nudge) {
    var extent = empty_extent();
    for (var particle = 0; particle < pool.body_count; particle++) {
        let at = particle_state(ragdoll, particle);
        let place = load_particle_place(at).value;
        let offset = place - nudge.center;
        var velocity = load_particle_velocity(at).value * nudge.kept + nudge.shift + cross(nudge.spin, offset);
        velocity += nudge.kick * select(0.0, particle_info(particle).inverse_mass, u32(particle) == nudge.struck);
        velocity += direction_or(offset, UP) * nudge.blast_speed * saturate(1.0 - length(offset) / nudge.blast_radius);
        velocity = limited(velocity, FASTEST_PARTICLE);
        store_particle_velocity(at, ParticleVelocity(velocity));
        extent = with_particle(extent, particle, place, velocity);
    }
    publish_particles(ragdoll, extent);
}

fn stage_particle_commands(ragdoll: u32, unused: i32) {
    for (var index = 0u; index < command_count(); index++) {
        let at = command_at(index);
        let header = fetch_command_header(at);
        if header.kind == COMMAND_SPAWN {
            for (var row = 0; row < ROOT_AT + ROOT_SIZE; row++) { set_state_row(ragdoll + u32(row), vec4u()); }
            let slot = fetch_place_args(at + 1u).slot;
            start_records(ragdoll, Status(MODE_ACTIVE, LIMP | HAS_EVENTS, slot, header.generation), vec3f());
        }
        if !is_meant_for(load_status(ragdoll), header) { continue; }
        if header.kind != COMMAND_TINT { wake(ragdoll); }
        dispatch_particle_commands(ragdoll, header.kind, at);
    }
}

fn move_particle_origin(ragdoll: u32, whole: vec3f) {
    var origin = load_origin(ragdoll);
    var root = load_particle_root(root_rows(ragdoll));
    root.position += whole_difference(origin.point, whole);
    root.goal += whole_difference(origin.point, whole);
    origin.point = whole;
    store_origin(ragdoll, origin);
    store_particle_root(root_rows(ragdoll), root);
}

// Puts it in its rest pose.
fn place_particles(ragdoll: u32, kind: u32, args: PlaceArgs) {
    if kind == COMMAND_DESPAWN {
        let status = load_status(ragdoll);
        store_status(ragdoll, Status(MODE_EMPTY, 0u, status.slot, status.generation));
        return;
    }
    var root = load_particle_root(root_rows(ragdoll));
    if kind != COMMAND_RESET {
        store_origin(ragdoll, Origin(args.whole, load_origin(ragdoll).layers));
        root = ParticleRoot();
        root.rotation = args.rotation;
        root.position = args.part;
        store_particle_root(root_rows(ragdoll), root);
    }
    change_flags(ragdoll, FRESH | JUMPED, GRABBED | HOST_POSED);
    for (var particle = 0; particle < pool.body_count; particle++) {
        let place = root.position + rotate(root.rotation, particle_info(particle).rest);
        store_particle_place(particle_state(ragdoll, particle), ParticlePlace(place));
        store_particle_velocity(particle_state(ragdoll, particle), ParticleVelocity(args.velocity));
    }
    nudge_particles(ragdoll, no_nudge());
}

// Seeds come in a run, one for each particle. The first moves the origin, and the last has the ragdoll measured.
fn seed_particle(ragdoll: u32, kind: u32, args: SeedArgs) {
    let in_world = args.in_model_space == 0u;
    if in_world & (args.particle == 0u) { move_particle_origin(ragdoll, args.whole); }
    change_flags(ragdoll, FRESH | JUMPED, 0u);
    let root = load_particle_root(root_rows(ragdoll));
    let posed = root.position + rotate(root.rotation, args.whole + args.part);
    let place = select(posed, from_origin(load_origin(ragdoll).point, args.whole, args.part), in_world);
    let at = particle_state(ragdoll, 0) + args.particle * u32(PARTICLE_ROWS);
    store_particle_place(at, ParticlePlace(place));
    store_particle_velocity(at, ParticleVelocity(args.velocity));
    if args.particle + 1u == u32(pool.body_count) { nudge_particles(ragdoll, no_nudge()); }
}

fn grab_particle(ragdoll: u32, kind: u32, args: GrabArgs) {
    var root = load_particle_root(root_rows(ragdoll));
    root.grabbed = args.body | (args.one_step * GRAB_ONE_STEP);
    root.goal = from_origin(load_origin(ragdoll).point, args.whole, args.part);
    root.stiffness = args.stiffness;
    root.damping = args.damping;
    root.max_force = args.max_force;
    store_particle_root(root_rows(ragdoll), root);
    change_flags(ragdoll, GRABBED, 0u);
}

fn switch_on_particles(ragdoll: u32, kind: u32, args: BlendArgs) {
    change_flags(ragdoll, 0u, SWITCHED_OFF);
}

// The host's methods for these two flags return no error, so a fault tells that they mean nothing here.
fn set_particle_flags(ragdoll: u32, kind: u32, args: FlagArgs) {
    set_flags(ragdoll, kind, args);
    if has(args.raised, PINNED | AUTO_RECOVERS) { announce(ragdoll, PENDING_FAULT); }
}

fn throw_particles(ragdoll: u32, kind: u32, args: VelocityArgs) {
    var nudge = no_nudge();
    nudge.kept = 0.0;
    nudge.shift = args.velocity;
    nudge.spin = args.spin;
    nudge.center = load_whole(ragdoll).center;
    nudge_particles(ragdoll, nudge);
}

fn strike_particles(ragdoll: u32, kind: u32, args: BlowArgs) {
    let hit_share = select(read_reactions(params.reactions).hit_share, 0.0, args.body == EVERY_BODY);
    let share = select(1.0, hit_share, kind == COMMAND_HIT);
    var nudge = no_nudge();
    nudge.kick = args.impulse * share;
    nudge.shift = args.impulse * ((1.0 - share) / read_rig_info(pool.rig).mass);
    nudge.struck = args.body;
    if args.body == NEAREST_BODY {
        let point = from_origin(load_origin(ragdoll).point, args.whole, args.part);
        var least = 1e30;
        for (var particle = 0; particle < pool.body_count; particle++) {
            let gap = length(particle_place(ragdoll, particle) - point) - particle_info(particle).radius;
            nudge.struck = select(nudge.struck, u32(particle), gap < least);
            least = min(least, gap);
        }
    }
    nudge_particles(ragdoll, nudge);
}

// The start of a step, with one lane for every slot. This is all that a frozen body costs.
fn stage_particle_control(ragdoll: u32, unused: i32) {
    if !is_solid(load_status(ragdoll)) { return; }
    if params.blast_count + params.wake_volume_count > 0 {
        let origin = load_origin(ragdoll).point;
        let bounds = load_bounds(ragdoll);
        var is_woken = false;
        for (var index = 0; index < params.blast_count; index++) {
            is_woken |= blast_particles(ragdoll, origin, read_blast(params.blasts + index * BLAST_ROWS));
        }
        let half = bounds.half + CONTACT_MARGIN * read_rig_info(pool.rig).scale;
        var leaf = Leaf(NOTHING, params.wake_tree);
        while !is_woken {
            leaf = next_leaf(leaf.next, origin, Box(bounds.center, half));
            if leaf.item == NOTHING { break; }
            let volume = fetch_wake_volume(u32(params.wake_volumes) + leaf.item * u32(WAKE_VOLUME_ROWS));
            is_woken |= boxes_overlap(
                from_origin(origin, volume.whole, volume.center) - bounds.center,
                volume.half + half,
            );
        }
        if is_woken { wake(ragdoll); }
    }
    if !has(load_status(ragdoll).flags, ASLEEP) {
        atomic_add(ATOMIC_SOLVED, 1u);
        enlist(ragdoll, LIST_FULL, false);
    }
}

// Each particle is thrown away from the blast, and then all alike by what makes the total exact. Returns whether the
// blast reaches the ragdoll.
fn blast_particles(ragdoll: u32, origin: vec3f, blast: Blast) -> bool {
    let whole = load_whole(ragdoll);
    let speed = blast.impulse / read_rig_info(pool.rig).mass;
    let center = from_origin(origin, blast.whole, blast.part);
    let felt = speed * (1.0 - length(whole.center - center) / blast.radius);
    if felt <= 0.0 { return false; }
    var nudge = no_nudge();
    nudge.center = center;
    nudge.blast_speed = speed;
    nudge.blast_radius = blast.radius;
    for (var turn = 0; turn < 2; turn++) {
        nudge_particles(ragdoll, nudge);
        nudge.blast_speed = 0.0;
        nudge.shift = whole.velocity + direction_or(whole.center - center, UP) * felt - load_whole(ragdoll).velocity;
    }
    return true;
}
