// Explosions. A ragdoll's total impulse depends on the distance of its centre of mass alone. Its bodies share that by
// where they are and by the area that they expose, so that it tumbles and its limbs fly.

// One lane for every slot, in steps that have blasts.
fn stage_blasts(ragdoll: u32, unused: i32) {
    if !is_solid(load_status(ragdoll)) { return; }
    for (var index = 0; index < params.blast_count; index++) {
        feel_blast(ragdoll, read_blast(params.blasts + index * BLAST_ROWS));
    }
}

// The area of a body's capsules as seen along `way`.
fn exposed_area(body: i32, rotation: vec4f, way: vec3f) -> f32 {
    var area = 0.0;
    if is_absent(body) { return area; }
    for (var index = 0; index < tree_of(body).capsule_count; index++) {
        let capsule = own_capsule(body, index, vec3f(), rotation);
        area += capsule.radius * (2.0 * length(cross(capsule.b - capsule.a, way)) + PI * capsule.radius);
    }
    return area;
}

fn feel_blast(ragdoll: u32, blast: Blast) {
    let info = read_rig_info(pool.rig);
    let center = from_origin(load_origin(ragdoll).point, blast.whole, blast.part);
    let away = load_whole(ragdoll).center - center;
    let falloff = 1.0 - length(away) / blast.radius;
    if blast.impulse * falloff <= 0.0 { return; }
    if !yields_to(ragdoll, blast.impulse * falloff) { return; }
    wake(ragdoll);

    let way = direction_or(away, UP);
    var area = 0.0;
    for (var body = 0; body < pool.body_count; body++) {
        area += exposed_area(body, load_pose(body_state(ragdoll, body)).rotation, way);
    }
    let speed = blast.impulse * unabsorbed_share(ragdoll) / info.mass;
    let violence = speed * falloff / (THROWING_SPEED * sqrt(info.scale) * min(load_carry(ragdoll).toughness, 1.0));
    var given = vec3f();
    var fastest = 0.0;
    for (var body = 0; body < pool.body_count; body++) {
        let at = body_state(ragdoll, body);
        let pose = load_pose(at);
        let mass = mass_of(body).mass;
        let exposure = min(exposed_area(body, pose.rotation, way) / area * info.mass / mass, MOST_EXPOSURE);
        let offset = pose.center - center;
        let size = speed * saturate(1.0 - length(offset) / blast.radius) * mix(1.0, exposure, EXPOSURE_SHARE);
        var motion = load_motion(at);
        motion.linear += direction_or(offset, UP) * size;
        store_motion(at, motion);
        given += direction_or(offset, UP) * (size * mass);
        fastest = max(fastest, size);
        if body > 0 { loosen(ragdoll, body, violence, BLAST_HITS); }
    }
    // What is left of the impulse goes to all alike, so that the total is exact.
    note_push(ragdoll, given, fastest);
    shove(ragdoll, way * (speed * falloff * info.mass) - given);
    add_shock(ragdoll, speed * falloff);
    if (violence > 1.0) & !has(load_status(ragdoll).flags, CARRIED) { change_flags(ragdoll, RELEASED, 0u); }
}
