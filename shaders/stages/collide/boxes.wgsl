// Contacts between a box and another moving body, in a world that has boxes. One invocation per body.
//
// A box has rounded edges, like a collider. Its rig lists four parallel edges as its capsules, which gives it the right
// bounds and its corners' contacts with the floor.

const BOX_EDGES: i32 = 12;

struct Cuboid {
    center: vec3f,
    rotation: vec4f,
    // Without the rounding.
    half: vec3f,
    radius: f32,
}

// `edge` is any of the four.
fn cuboid_of(edge: Shape, center: vec3f, rotation: vec4f) -> Cuboid {
    return Cuboid(center, rotation, abs(edge.a), edge.radius);
}

fn own_cuboid() -> Cuboid {
    return cuboid_of(read_shape(rig_body(0)), get_published(limb(0)).center, get_placement(limb(0)).rotation);
}

// What a box counts as where margins are shares of a capsule's radius.
fn thickness_of(cuboid: Cuboid) -> f32 {
    return min(min(cuboid.half.x, min(cuboid.half.y, cuboid.half.z)) + cuboid.radius, THICKEST_BOX);
}

// Beyond a box's first four edges come those between their first ends, and then between their second ends.
fn edge_or_capsule(body: i32, index: i32) -> Capsule {
    let first = outlined(body, index & 3);
    if index < 4 { return first; }
    let second = outlined(body, (index + 1) & 3);
    return Capsule(select(first.a, first.b, index >= 8), select(second.a, second.b, index >= 8), first.radius);
}

// The places where two shapes are near, from the point of view of the second.
struct Manifold {
    // Each is a point midway between the surfaces, and the gap there or NOT_NEAR.
    places: FourPoints,
    // Toward the second shape.
    normals: FourPoints,
}

fn stage_collide_boxes(ragdoll: u32, body: i32) {
    let seeker = seeker_of(body);
    let is_box = pool.prop == PROP_BOX;
    if is_box { collide_with_peaks(body, seeker); }
    if (get_surroundings(WORK).neighbour_count == 0u) | is_absent(body) { return; }
    for (var stack = get_nearby(limb(body)); stack.top.x != 0u; stack = without_top(stack)) {
        let other = top_of(stack);
        let meets_box = other.surface.capsule_count == 0u;
        var count = select(0u, u32(tree_of(body).capsule_count), meets_box);
        if is_box { count = max(other.surface.capsule_count, 1u); }
        for (var index = 0; u32(index) < count; index++) { collide_with_box(ragdoll, body, index, seeker, other); }
    }
}

// At least one of the two is a box. `index` is a capsule of the one that is not.
fn collide_with_box(ragdoll: u32, body: i32, index: i32, seeker: Seeker, other: OtherBody) {
    let meets_box = other.surface.capsule_count == 0u;
    let shape = neighbour_shape(other.motion, select(u32(index), 0u, meets_box));
    // Both sides work from the first shape's centre, so that they round alike.
    let between = other.offset + (other.pose.center - seeker.center);
    let is_first = (pool.prop == PROP_BOX) & (!meets_box | (ragdoll < other.ragdoll));
    let rotation = get_placement(limb(body)).rotation;
    var first = cuboid_of(shape, vec3f(), other.pose.rotation);
    var second = read_shape(rig_body(body) + select(index, 0, pool.prop == PROP_BOX) * SHAPE_SIZE);
    var placement = Placement(rotation, -between);
    if is_first {
        first = cuboid_of(second, vec3f(), rotation);
        second = shape;
        placement = Placement(other.pose.rotation, between);
    }

    let are_boxes = (pool.prop == PROP_BOX) & meets_box;
    var found: Manifold;
    var radii = thickness_of(first) + second.radius;
    if are_boxes {
        let cuboid = cuboid_of(second, placement.anchor, placement.rotation);
        found = between_boxes(first, cuboid, length(seeker.motion.linear - other.motion.linear) * params.dt);
        radii = thickness_of(first) + thickness_of(cuboid);
    } else {
        found = box_and_capsule(first, placed_capsule(second, placement.anchor, placement.rotation));
    }
    let motion = Spatial(other.motion.angular, other.motion.linear);
    for (var k = 0; k < 4; k++) {
        let place = point_of(found.places, k);
        if place.w >= NOT_NEAR { continue; }
        let lever = select(place.xyz + between, place.xyz, is_first);
        let normal = point_of(found.normals, k).xyz * select(1.0, -1.0, is_first);
        // A box's half of the key is the number of the place.
        let own_part = select(index, k, pool.prop == PROP_BOX);
        let key = u32(own_part * 4) | select(u32(index), u32(k), meets_box);
        let velocity = velocity_at(motion, lever - between);
        let candidate = Candidate(seeker.center + lever, normal, place.w, velocity, vec2f(), key);
        meet_body(ragdoll, body, seeker, candidate, radii, other);
    }
}

// The box is at the origin.
fn box_and_capsule(cuboid: Cuboid, capsule: Capsule) -> Manifold {
    let closest = near_box(cuboid.half, unrotate(cuboid.rotation, capsule.a), unrotate(cuboid.rotation, capsule.b));
    var manifold = Manifold();
    for (var k = 0; k < 4; k++) {
        let near = feature(closest, k);
        let normal = rotate(cuboid.rotation, near.normal);
        let gap = near.distance - cuboid.radius - capsule.radius;
        let point = mix(capsule.a, capsule.b, near.share) - normal * (capsule.radius + 0.5 * gap);
        // A sphere's second end is its first.
        let counts = (near.distance < NOT_NEAR) & ((k != 1) | any(capsule.a != capsule.b));
        manifold.places = with_point(manifold.places, u32(k), vec4f(point, select(NOT_NEAR, gap, counts)));
        manifold.normals = with_point(manifold.normals, u32(k), vec4f(normal, 0.0));
    }
    return manifold;
}
