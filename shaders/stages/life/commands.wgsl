// Carries out the host's commands: one lane for each ragdoll that has any. `shaders/layout/commands.wgsl` lists them
// with their handlers. Each family has a kernel of its own, since a driver's compile time grows much faster than a
// kernel does.

// A new ragdoll is on the first layer and collides with all, and its tint is white.
const DEFAULT_LAYERS: u32 = 0xffff0001u;
const DEFAULT_TINT: u32 = 0xffffffffu;

fn stage_place(ragdoll: u32, unused: i32) {
    for (var index = 0u; index < command_count(); index++) {
        let at = command_at(index);
        let header = fetch_command_header(at);
        if header.kind == COMMAND_SPAWN { spawn(ragdoll, header.generation, fetch_place_args(at + 1u)); }
        if accepts(ragdoll, header) { dispatch_place(ragdoll, header.kind, at); }
    }
}

fn stage_adjust(ragdoll: u32, unused: i32) {
    for (var index = 0u; index < command_count(); index++) {
        let header = fetch_command_header(command_at(index));
        if accepts(ragdoll, header) { dispatch_adjust(ragdoll, header.kind, command_at(index)); }
    }
}

fn stage_change_mode(ragdoll: u32, unused: i32) {
    for (var index = 0u; index < command_count(); index++) {
        let header = fetch_command_header(command_at(index));
        if accepts(ragdoll, header) { dispatch_change_mode(ragdoll, header.kind, command_at(index)); }
    }
}

fn stage_act_on_bodies(ragdoll: u32, unused: i32) {
    for (var index = 0u; index < command_count(); index++) {
        let header = fetch_command_header(command_at(index));
        if accepts(ragdoll, header) { dispatch_act_on_bodies(ragdoll, header.kind, command_at(index)); }
    }
}

fn command_count() -> u32 {
    return fetch_command_run(pool.first + lane_index()).count;
}

fn command_at(index: u32) -> u32 {
    return fetch_command_run(pool.first + lane_index()).first + index * u32(COMMAND_ROWS);
}

// The commands of an encoder that was dropped come again later, when the slot may have a new owner.
fn is_meant_for(status: Status, header: CommandHeader) -> bool {
    return (status.generation == header.generation) & (status.mode != MODE_EMPTY);
}

// Wakes the ragdoll for the command, if that is meant for it.
fn accepts(ragdoll: u32, header: CommandHeader) -> bool {
    let status = load_status(ragdoll);
    if !is_meant_for(status, header) { return false; }
    if (header.kind != COMMAND_TINT) & (header.kind != COMMAND_FORGET_CLIP) {
        if has(status.flags, ASLEEP) { disturb(ragdoll); }
        wake(ragdoll);
    }
    return true;
}

// The records that rigid and particle ragdolls start with alike.
fn start_records(ragdoll: u32, status: Status, origin: vec3f) {
    store_status(ragdoll, status);
    store_origin(ragdoll, Origin(origin, DEFAULT_LAYERS));
    var counts = Counts();
    counts.activations = u32(is_simulated(status));
    counts.tint = DEFAULT_TINT;
    store_counts(ragdoll, counts);
    store_pending_events(ragdoll, PendingEvents(0u, NOTHING, 0u, 0u));
}

fn spawn(ragdoll: u32, generation: u32, args: PlaceArgs) {
    let wake_sphere = load_wake_sphere(ragdoll);
    let disturbs = load_status(ragdoll).flags & DISTURBS;
    for (var row = 0; row < RAGDOLL_ROWS; row++) { set_state_row(ragdoll + u32(row), vec4u()); }
    store_wake_sphere(ragdoll, wake_sphere);
    start_records(ragdoll, Status(MODE_ANIMATED, args.flags | disturbs | UNPOSED, args.slot, generation), args.whole);
    store_proportions(ragdoll, Proportions(1.0, 1.0, 1.0));
    store_muscle_state(ragdoll, rested(1.0, 1.0));
    var carry = Carry();
    carry.toughness = 1.0;
    store_carry(ragdoll, carry);
    store_cursor(ragdoll, new_cursor(0u, 0.0, 1.0));
    store_resume(ragdoll, Resume(0u, 1.0, 0.0, 0.0));
    var muscle = Muscle();
    muscle.strength = 1.0;
    muscle.weight = 1.0;
    for (var body = 0; body < pool.body_count; body++) {
        store_muscle(body_state(ragdoll, body), muscle);
        store_aim(body_state(ragdoll, body), Aim(IDENTITY, vec3f(), vec3f()));
    }
}

// Conscious, and with nothing having happened to it.
fn rested(assist: f32, strength: f32) -> MuscleState {
    var muscles = MuscleState();
    muscles.assist = assist;
    muscles.strength = strength;
    muscles.tone = 1.0;
    return muscles;
}

fn place(ragdoll: u32, kind: u32, args: PlaceArgs) {
    var origin = load_origin(ragdoll);
    var placed = load_placed(ragdoll);
    let jumps = (kind != COMMAND_MOVE_ROOT) & (kind != COMMAND_ROOT_VELOCITY);
    if jumps { disturb(ragdoll); }
    if kind == COMMAND_DESPAWN {
        let status = load_status(ragdoll);
        store_status(ragdoll, Status(MODE_EMPTY, status.flags & DISTURBS, status.slot, status.generation));
        return;
    }
    if kind == COMMAND_TELEPORT {
        origin.point = args.whole;
        store_origin(ragdoll, origin);
    }
    if (kind == COMMAND_SPAWN) | (kind == COMMAND_ROOT_VELOCITY) { placed.velocity = args.velocity; }
    if (kind != COMMAND_RESET) & (kind != COMMAND_ROOT_VELOCITY) {
        placed.position = from_origin(origin.point, args.whole, args.part);
        placed.rotation = args.rotation;
        placed.glide_steps = args.steps;
    }
    store_placed(ragdoll, placed);
    if kind == COMMAND_ROOT_VELOCITY {
        var steering = load_steering(ragdoll);
        steering.velocity = args.velocity;
        store_steering(ragdoll, steering);
    }
    if kind == COMMAND_RESET { make_whole(ragdoll); }
    if jumps {
        store_ties(ragdoll, Ties(0u, load_ties(ragdoll).ended));
        put_root(ragdoll, placed);
        forget_ground(ragdoll);
        start_afresh(ragdoll, is_simulated(load_status(ragdoll)) & (kind == COMMAND_TELEPORT));
    }
}

// Forgets all that was happening to a ragdoll, and has it put in its animation's pose.
fn start_afresh(ragdoll: u32, keeps_simulating: bool) {
    var status = load_status(ragdoll);
    status.mode = select(MODE_ANIMATED, MODE_ACTIVE, keeps_simulating);
    status.flags &= ~(FALLEN | STAGGERS | KNOCKED_OUT | GHOST | STEERED | UNMEASURED | GRABBED | CARRIED | RELEASED);
    status.flags |= UNPOSED | FRESH | AIM_MOVES | AIM_STALE | HAS_EVENTS;
    store_status(ragdoll, status);
    let before = load_muscle_state(ragdoll);
    var muscles = rested(before.assist, before.strength);
    muscles.tone = select(1.0, before.tone, keeps_simulating & has(status.flags, DEAD));
    muscles.rigidity = f32(keeps_simulating);
    store_muscle_state(ragdoll, muscles);
    if !keeps_simulating { revive(ragdoll); }
    forget_contacts(ragdoll);
    if has(status.flags, GETTING_UP) {
        change_flags(ragdoll, 0u, GETTING_UP);
        queue_wanted(ragdoll, 0.0);
    }
    if has(load_mixer(ragdoll).flags, MIXER_QUEUED) { start_queued(ragdoll); }
}

fn to_physics(ragdoll: u32, kind: u32, args: BlendArgs) {
    let was_solid = is_solid(load_status(ragdoll));
    let knocks_out = kind == COMMAND_KNOCK_OUT;
    change_flags(ragdoll, 0u, select(SWITCHED_OFF | WOKEN, 0u, knocks_out));
    activate(ragdoll, select(0.0, args.seconds, kind == COMMAND_ACTIVATE), args.curve, select(0u, WOKEN, knocks_out));
    if knocks_out & was_solid { knock_out(ragdoll, args.seconds); }
    change_terrain(ragdoll, 0u, TERRAIN_WAITS);
    if kind == COMMAND_KILL { kill(ragdoll, args.seconds); }
}

fn to_own_root(ragdoll: u32, kind: u32, args: BlendArgs) {
    let status = load_status(ragdoll);
    revive(ragdoll);
    if (is_simulated(status) | has(status.flags, STEERED)) & !is_lame() {
        if !recover(ragdoll, args.seconds) { recover_later(ragdoll, args.seconds); }
    }
    change_flags(ragdoll, 0u, PARKED);
}

fn to_host_root(ragdoll: u32, kind: u32, args: BlendArgs) {
    revive(ragdoll);
    let placed = load_placed(ragdoll);
    if (placed.glide_steps == 0.0) & shows_root(ragdoll) {
        store_placed(ragdoll, reached_in(placed, args.seconds));
    } else if placed.glide_steps == 0.0 {
        put_root(ragdoll, placed);
        forget_ground(ragdoll);
    }
    if has(load_status(ragdoll).flags, GETTING_UP) { resume_clip(ragdoll); }
    deactivate(ragdoll, args.seconds, args.curve);
    stand_on(ragdoll, FLOOR_COLLIDER);
}

fn set_aim(ragdoll: u32, kind: u32, args: AimArgs) {
    store_aim(chosen_body_state(ragdoll, args.body), Aim(args.rotation, args.offset, vec3f()));
}

fn steer(ragdoll: u32, kind: u32, args: SteerArgs) {
    let point = from_origin(load_origin(ragdoll).point, args.whole, args.part);
    var placed = Placed(args.rotation, point, 0.0, load_placed(ragdoll).velocity);
    if (args.mode == MODE_ANIMATED) & (load_status(ragdoll).mode == MODE_ANIMATED) {
        placed = reached_in(placed, args.seconds);
    } else {
        put_root(ragdoll, placed);
        store_root(ragdoll, Root(args.rotation, point, vec3f(), vec3f()));
        store_aim_velocity(ragdoll, AimVelocity());
        deactivate(ragdoll, args.seconds, CURVE_LINEAR);
        change_flags(ragdoll, select(STEERED, 0u, args.mode == MODE_ANIMATED) | args.flags, GETTING_UP);
        var muscles = load_muscle_state(ragdoll);
        muscles.tone = args.tone;
        muscles.knocked_out_seconds = args.knocked_out_seconds;
        store_muscle_state(ragdoll, muscles);
    }
    store_placed(ragdoll, placed);
}

fn throw_bodies(ragdoll: u32, kind: u32, args: VelocityArgs) {
    if !is_simulated(load_status(ragdoll)) { return; }
    let center = load_whole(ragdoll).center;
    // Whether that is a throw depends on how the animation moves, which the step finds out.
    add_shock(ragdoll, LOOSENING_SHOCK * sqrt(read_rig_info(pool.rig).scale));
    var extent = empty_extent();
    for (var body = 0; body < pool.body_count; body++) {
        let pose = load_pose(body_state(ragdoll, body));
        let motion = Spatial(args.spin, args.velocity + cross(args.spin, pose.center - center));
        publish_body(ragdoll, body, pose.center, pose.rotation, motion);
        extent = extended(extent, body, pose.center, pose.rotation, motion);
    }
    publish_extent(ragdoll, extent);
}
