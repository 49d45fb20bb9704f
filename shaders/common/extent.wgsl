// Writing a body's pose and motion to the state, and summing bodies into their ragdoll's bounds and centre of mass.

// Bodies this close count as touching, at human size.
const CONTACT_MARGIN: f32 = 0.02;

struct Extent {
    low: vec3f,
    high: vec3f,
    // Sums weighted by mass.
    center: vec3f,
    velocity: vec3f,
    // The range of the velocities of all points.
    slowest: vec3f,
    fastest: vec3f,
}

fn empty_extent() -> Extent {
    return Extent(vec3f(1e30), vec3f(-1e30), vec3f(), vec3f(), vec3f(1e30), vec3f(-1e30));
}

// `motion` is the angular velocity and the velocity of the centre of mass.
fn publish_body(ragdoll: u32, body: i32, center: vec3f, rotation: vec4f, motion: Spatial) {
    let reach = read_mass(rig_body(body)).radius + length(motion.linear) * params.dt;
    store_pose(body_state(ragdoll, body), Pose(center, reach, rotation));
    store_motion(body_state(ragdoll, body), Motion(motion.linear, u32(rig_body(body)), motion.angular));
}

fn extended(before: Extent, body: i32, center: vec3f, rotation: vec4f, motion: Spatial) -> Extent {
    var extent = before;
    let mass = read_mass(rig_body(body)).mass;
    extent.center += center * mass;
    extent.velocity += motion.linear * mass;
    for (var index = 0; index < read_tree(rig_body(body)).capsule_count; index++) {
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
    let info = read_rig_info(params.rig);
    let velocity = extent.velocity / info.mass;
    let spread = max(extent.fastest - velocity, velocity - extent.slowest);
    let whole = Whole(extent.center / info.mass, extent.low.y, velocity, max(spread.x, max(spread.y, spread.z)));
    store_whole(ragdoll, whole);

    // The grid finds no box wider than `reach`, so what a very fast ragdoll sweeps beyond that is left out.
    let half = 0.5 * (extent.high - extent.low) + 0.5 * CONTACT_MARGIN * info.scale;
    let room = max(params.reach - half, vec3f());
    let behind = clamp(extent.slowest * params.dt, -room, vec3f());
    let ahead = clamp(extent.fastest * params.dt, vec3f(), room);
    let center = 0.5 * (extent.low + extent.high + behind + ahead);
    store_bounds(ragdoll, Bounds(center, u32(params.body_count), half + 0.5 * (ahead - behind)));
    return whole;
}
