// Contacts with the floor and with colliders.

// Where a capsule's axis is near a collider, in the collider's frame.
struct ClosestPoint {
    normal: vec3f,
    // From the axis to the surface.
    distance: f32,
    // Along the axis, from 0 to 1.
    share: f32,
}

const NOT_NEAR: f32 = 1e6;
// A capsule has at most this many contacts with one collider.
const COLLIDER_FEATURES: i32 = 6;

// Two places for each end of the axis, and two between them.
struct ClosestPoints {
    a: ClosestPoint,
    second_a: ClosestPoint,
    b: ClosestPoint,
    second_b: ClosestPoint,
    between: ClosestPoint,
    second_between: ClosestPoint,
    // How far each end is behind the nearest triangle that it is straight behind.
    behind: vec2f,
}

fn no_closest_points() -> ClosestPoints {
    let none = ClosestPoint(UP, NOT_NEAR, -1.0);
    return ClosestPoints(none, none, none, none, none, none, vec2f(NOT_NEAR));
}

fn feature(closest: ClosestPoints, index: i32) -> ClosestPoint {
    if index == 0 { return closest.a; }
    if index == 1 { return closest.b; }
    if index == 2 { return closest.between; }
    if index == 3 { return closest.second_between; }
    if index == 4 { return closest.second_a; }
    return closest.second_b;
}

fn scenery_key(collider: u32, index: i32, feature: i32) -> u32 {
    return STATIC_KEY | (collider << 8u) | u32(index * 8 + feature);
}

fn collide_with_floor(body: i32, index: i32, seeker: Seeker, capsule: Capsule) {
    let height = get_setup(WORK).floor;
    for (var end = 0; end < 2; end++) {
        let point = select(capsule.a, capsule.b, end == 1) - UP * capsule.radius;
        let material = vec2f(params.friction, params.restitution);
        let candidate = Candidate(
            point,
            UP,
            point.y - height,
            vec3f(),
            material,
            scenery_key(FLOOR_COLLIDER, index, end),
        );
        offer(body, seeker, candidate, seeker.margin, false);
    }
}

// How far from its axis a capsule may meet something, beyond the travel of the body's centre.
fn reach_of(body: i32, seeker: Seeker, capsule: Capsule) -> f32 {
    return capsule.radius + seeker.margin
        + length(seeker.motion.angular) * read_mass(rig_body(body)).radius * params.dt;
}

// `way_out` is the body's next witness so far, with the distance of its passage. It is returned.
fn collide_with_colliders(body: i32, index: i32, witness: vec3f, way_out: vec4f) -> vec4f {
    var nearest = way_out;
    var list = colliders_for(scenery_now(), searched_box(body, index, witness));
    for (; list.x != 0u; list = later_colliders(list)) {
        if !collider_meets(first_collider(list), scenery_now().origin, searched_box(body, index, witness)) { continue; }
        let found = collide_with_collider(body, index, first_collider(list), witness);
        nearest = select(nearest, found, found.w < nearest.w);
    }
    return nearest;
}

fn searched_box(body: i32, index: i32, witness: vec3f) -> Box {
    let capsule = edge_or_capsule(body, index);
    let seeker = seeker_of(body);
    let swept = swept_box(capsule.a, capsule.b, seeker.motion.linear * params.dt, reach_of(body, seeker, capsule));
    return holding(swept, witness);
}

fn collider_shape(id: u32) -> ColliderShape {
    return shape_from(get_surroundings(WORK).origin, id);
}

fn in_frame_of(shape: ColliderShape, capsule: Capsule) -> Capsule {
    return Capsule(
        unrotate(shape.rotation, capsule.a - shape.position),
        unrotate(shape.rotation, capsule.b - shape.position),
        capsule.radius,
    );
}

// In the collider's frame. Of a mesh, only the triangles of `subtrees` that meet `sought` count.
fn near_shape(shape: ColliderShape, subtrees: vec4u, sought: Box, capsule: Capsule) -> ClosestPoints {
    if shape.kind == COLLIDER_KIND_ROUNDED_BOX { return near_box(shape.half_extents, capsule.a, capsule.b); }
    return near_mesh(shape.mesh, subtrees, sought, capsule.a, capsule.b, capsule.radius);
}

// A witness is from the last step, and has moved with the collider since. That of a newcomer is from this one.
fn witness_in_frame(shape: ColliderShape, witness: vec3f, flags: u32) -> vec3f {
    let carried = surface_velocity(shape, witness) * select(params.dt, 0.0, lacks_past(flags));
    return unrotate(shape.rotation, witness + carried - shape.position);
}

// Returns the way out and the distance of a passage, as in `Passage`.
fn collide_with_collider(body: i32, index: i32, id: u32, last_witness: vec3f) -> vec4f {
    let seeker = seeker_of(body);
    let reach = reach_of(body, seeker, edge_or_capsule(body, index));
    let shape = collider_shape(id);
    let capsule = in_frame_of(shape, edge_or_capsule(body, index));
    let witness = witness_in_frame(shape, last_witness, get_setup(WORK).flags);
    let travel = unrotate(shape.rotation, seeker.motion.linear - surface_velocity(shape, seeker.center)) * params.dt;
    let swing = length(shape.spin) * read_mass(rig_body(body)).radius * params.dt;
    let sought = holding(swept_box(capsule.a, capsule.b, travel, reach + swing), witness);
    var subtrees = vec4u();
    if shape.kind == COLLIDER_KIND_MESH { subtrees = patches_around(shape.mesh, sought); }
    let found = near_shape(shape, subtrees, sought, capsule);
    let is_suspect = length(unrotate(shape.rotation, seeker.center - shape.position) - witness) > capsule.radius;
    let sided = on_own_side(shape, found, capsule, witness, reach, is_suspect);
    for (var k = 0; k < COLLIDER_FEATURES; k++) {
        let near = feature(sided.closest, k);
        // A box's first four edges have all its corners.
        if (index >= 4) & (k != 2) & (k != 3) { continue; }
        if near.distance < NOT_NEAR { offer_near(body, index, id, k, near); }
    }
    return vec4f(shape.position + rotate(shape.rotation, sided.passage.way_out), sided.passage.distance);
}

// It reads the body and the collider anew, since holding them through the search would take some thirty registers.
fn offer_near(body: i32, index: i32, id: u32, k: i32, near: ClosestPoint) {
    let capsule = edge_or_capsule(body, index);
    let seeker = seeker_of(body);
    let shape = collider_shape(id);
    let normal = rotate(shape.rotation, near.normal);
    let point = mix(capsule.a, capsule.b, near.share) - normal * capsule.radius;
    let gap = near.distance - shape.radius - capsule.radius;
    let material = material_of(Surface(0u, shape.friction, shape.restitution, 0u));
    let candidate = Candidate(point, normal, gap, surface_velocity(shape, point), material, scenery_key(id, index, k));
    let closing = closing_speed(seeker, candidate);
    if gap - max(closing, 0.0) * params.dt > seeker.margin { return; }
    if (closing > SEAM_SPEED) | (gap < -SEAM_FACE_SHARE * capsule.radius) {
        let in_world = ClosestPoint(normal, gap + capsule.radius, 0.0);
        if is_seam(scenery_now(), id, point + normal * capsule.radius, in_world, capsule.radius) { return; }
    }
    offer(body, seeker_of(body), candidate, seeker.margin, false);
}

// The distance to a box is convex along the axis. It is flat where the capsule lies across a face, and one contact
// there would make a see-saw, so the search is for both ends of the flat: where the slope passes -e, and then +e.
fn near_box(half: vec3f, a: vec3f, b: vec3f) -> ClosestPoints {
    var closest = no_closest_points();
    let at_a = box_distance(half, a);
    let at_b = box_distance(half, b);
    closest.a = ClosestPoint(at_a.normal, at_a.value, 0.0);
    closest.b = ClosestPoint(at_b.normal, at_b.value, 1.0);
    for (var side = 0; side < 2; side++) {
        let slope = select(-FLAT_SLOPE, FLAT_SLOPE, side == 1) * length(b - a);
        if (dot(at_a.normal, b - a) < slope) & (dot(at_b.normal, b - a) > slope) {
            var near = ClosestPoint(UP, 0.0, 0.5);
            var stride = 0.25;
            for (var halving = 0; halving < 11; halving++) {
                let distance = box_distance(half, mix(a, b, near.share));
                near = ClosestPoint(
                    distance.normal,
                    distance.value,
                    near.share + select(-stride, stride, dot(distance.normal, b - a) < slope),
                );
                stride *= 0.5;
            }
            if side == 0 {
                closest.between = near;
            } else if abs(near.share - closest.between.share) > DISTINCT_SHARE {
                closest.second_between = near;
            }
        }
    }
    return closest;
}
