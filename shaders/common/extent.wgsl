// Writing a body's pose and motion to the state, and summing bodies into their ragdoll's bounds and centre of mass.

fn empty_extent() -> Extent {
    return Extent(vec3f(1e30), vec3f(-1e30), vec3f(), vec3f(), vec3f(1e30), vec3f(-1e30));
}

fn joined(a: Extent, b: Extent) -> Extent {
    return Extent(
        min(a.low, b.low),
        max(a.high, b.high),
        a.center + b.center,
        a.velocity + b.velocity,
        min(a.slowest, b.slowest),
        max(a.fastest, b.fastest),
    );
}

// A byte for each component of the half axis and one for the radius, in steps of 1/127 of the reach, so that one row
// tells a neighbour whether to look closer. The radius takes up the rounding.
fn pack_hull(half_axis: vec3f, radius: f32) -> u32 {
    let steps = vec4f(half_axis, radius) * (127.0 / pool.reach) + vec4f(128.5, 128.5, 128.5, 1.9);
    let bytes = vec4u(clamp(steps, vec4f(), vec4f(255.0))) << vec4u(0u, 8u, 16u, 24u);
    return bytes.x | bytes.y | bytes.z | bytes.w;
}

fn unpack_hull(center: vec3f, hull: u32, reach: f32) -> Capsule {
    let bytes = vec4f((vec4u(hull) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(0xffu));
    let size = (bytes - vec4f(128.0, 128.0, 128.0, 0.0)) * (reach / 127.0);
    return Capsule(center - size.xyz, center + size.xyz, size.w);
}

// The body's hull in world axes, grown by how far its ends get in a step.
fn swept_hull(body: i32, rotation: vec4f, motion: Spatial) -> Hull {
    let hull = read_hull(rig_body(body));
    let half_axis = rotate(rotation, hull.half_axis);
    return Hull(
        half_axis,
        hull.radius + (length(motion.linear) + length(cross(motion.angular, half_axis))) * params.dt,
    );
}

// `motion` is the angular velocity and the velocity of the centre of mass.
fn publish_body(ragdoll: u32, body: i32, center: vec3f, rotation: vec4f, motion: Spatial) {
    let hull = swept_hull(body, rotation, motion);
    store_pose(body_state(ragdoll, body), Pose(center, pack_hull(hull.half_axis, hull.radius), rotation));
    let size = select(own_proportions().size, 0.0, is_absent(body));
    store_motion(body_state(ragdoll, body), Motion(motion.linear, u32(rig_body(body)), motion.angular, size));
}

fn extended(before: Extent, body: i32, center: vec3f, rotation: vec4f, motion: Spatial) -> Extent {
    if is_absent(body) { return before; }
    var extent = before;
    let mass = read_mass(rig_body(body)).mass;
    extent.center += center * mass;
    extent.velocity += motion.linear * mass;
    for (var index = 0; index < tree_of(body).capsule_count; index++) {
        let capsule = own_capsule(body, index, center, rotation);
        extent.low = min(extent.low, min(capsule.a, capsule.b) - capsule.radius);
        extent.high = max(extent.high, max(capsule.a, capsule.b) + capsule.radius);
        let at_a = velocity_at(motion, capsule.a - center);
        let at_b = velocity_at(motion, capsule.b - center);
        let rolling = length(motion.angular) * capsule.radius;
        extent.slowest = min(extent.slowest, min(at_a, at_b) - rolling);
        extent.fastest = max(extent.fastest, max(at_a, at_b) + rolling);
    }
    return extent;
}

fn publish_extent(ragdoll: u32, extent: Extent) -> Whole {
    let info = read_rig_info(pool.rig);
    let velocity = extent.velocity / info.mass;
    let spread = max(extent.fastest - velocity, velocity - extent.slowest);
    let whole = Whole(extent.center / info.mass, extent.low.y, velocity, max(spread.x, max(spread.y, spread.z)));
    store_whole(ragdoll, whole);

    // The grid finds no box wider than `reach`, so what a very fast ragdoll sweeps beyond that is left out.
    let half = 0.5 * (extent.high - extent.low) + 0.5 * CONTACT_MARGIN * info.scale;
    let room = max(pool.reach - half, vec3f());
    let behind = clamp(extent.slowest * params.dt, -room, vec3f());
    let ahead = clamp(extent.fastest * params.dt, vec3f(), room);
    let center = 0.5 * (extent.low + extent.high + behind + ahead);
    store_bounds(ragdoll, Bounds(center, u32(pool.body_count), half + 0.5 * (ahead - behind)));
    return whole;
}

// Puts a prop somewhere, with a motion.
fn publish_prop(ragdoll: u32, center: vec3f, rotation: vec4f, motion: Spatial) {
    publish_body(ragdoll, 0, center, rotation, motion);
    publish_extent(ragdoll, extended(empty_extent(), 0, center, rotation, motion));
}
