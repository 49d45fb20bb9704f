// Where two boxes are near: the separating axis test, and then the overlap of the two faces along that axis. See
// Gregorius, "Robust Contact Creation for Physics Simulations" (2015).

struct FourPoints {
    first: vec4f,
    second: vec4f,
    third: vec4f,
    fourth: vec4f,
}

fn four_times(point: vec4f) -> FourPoints {
    return FourPoints(point, point, point, point);
}

fn point_of(points: FourPoints, index: i32) -> vec4f {
    let early = select(points.first, points.second, index == 1);
    return select(early, select(points.third, points.fourth, index == 3), index > 1);
}

// An index above 3 changes nothing.
fn with_point(points: FourPoints, index: u32, point: vec4f) -> FourPoints {
    return FourPoints(
        select(points.first, point, index == 0u),
        select(points.second, point, index == 1u),
        select(points.third, point, index == 2u),
        select(points.fourth, point, index == 3u),
    );
}

fn unit_axis(index: i32) -> vec3f {
    return vec3f(f32(index == 0), f32(index == 1), f32(index == 2));
}

// The axis along which `v` is largest.
fn leading_axis(v: vec3f) -> vec3f {
    let is_y = v.y >= max(v.x, v.z);
    let is_x = !is_y & (v.x >= v.z);
    return vec3f(f32(is_x), f32(is_y), f32(!is_x & !is_y));
}

fn turned_toward(v: vec3f, way: vec3f) -> vec3f {
    return select(v, -v, dot(v, way) < 0.0);
}

// How far apart the shadows of two boxes on a line are, without their rounding.
fn separation(first: Cuboid, second: Cuboid, axis: vec3f) -> f32 {
    return dot(second.center - first.center, axis) - dot(abs(unrotate(first.rotation, axis)), first.half)
        - dot(abs(unrotate(second.rotation, axis)), second.half);
}

// The normal of the face of `own` that parts the two best, and by how much.
fn best_face(own: Cuboid, other: Cuboid) -> Distance {
    let between = unrotate(own.rotation, other.center - own.center);
    let axes = rotation_matrix(relative_to(own.rotation, other.rotation));
    let apart = abs(between) - own.half - mat3x3f(abs(axes[0]), abs(axes[1]), abs(axes[2])) * other.half;
    return Distance(rotate(own.rotation, turned_toward(leading_axis(apart), between)), dot(leading_axis(apart), apart));
}

// The middle of the edge along `axis`, in the box's own frame, that is furthest along `way`.
fn edge_middle(cuboid: Cuboid, axis: vec3f, way: vec3f) -> vec3f {
    let corner = select(cuboid.half, -cuboid.half, unrotate(cuboid.rotation, way) < vec3f());
    return cuboid.center + rotate(cuboid.rotation, corner * (1.0 - axis));
}

// `travel` is how far they move against each other in the step.
fn between_boxes(first: Cuboid, second: Cuboid, travel: f32) -> Manifold {
    let radii = first.radius + second.radius;
    let of_first = best_face(first, second);
    let of_second = best_face(second, first);
    // The preferences keep the choice, and so the contacts' keys, the same from step to step.
    let is_turned = of_second.value > of_first.value + FACE_PREFERENCE * radii;
    let face = select(of_first.normal, -of_second.normal, is_turned);
    let apart = select(of_first.value, of_second.value, is_turned);

    var edge = Distance(face, apart + FACE_PREFERENCE * radii);
    var first_axis = vec3f();
    var second_axis = vec3f();
    for (var i = 0; i < 3; i++) {
        for (var j = 0; j < 3; j++) {
            let across = cross(rotate(first.rotation, unit_axis(i)), rotate(second.rotation, unit_axis(j)));
            let axis = turned_toward(direction_or(across, face), second.center - first.center);
            let value = separation(first, second, axis);
            if (value > edge.value) & (dot(axis, face) < FACE_LIKE) {
                edge = Distance(axis, value);
                first_axis = unit_axis(i);
                second_axis = unit_axis(j);
            }
        }
    }
    if any(first_axis != vec3f()) {
        let a = edge_middle(first, first_axis, edge.normal);
        let b = edge_middle(second, second_axis, -edge.normal);
        let u = rotate(first.rotation, first_axis * first.half);
        let v = rotate(second.rotation, second_axis * second.half);
        let shares = 2.0 * nearest_shares(a - u, a + u, b - v, b + v) - 1.0;
        let place = vec4f(0.5 * (a + u * shares.x + b + v * shares.y), edge.value - radii);
        return Manifold(with_point(four_times(vec4f(NOT_NEAR)), 0u, place), four_times(vec4f(edge.normal, 0.0)));
    }

    var reference = first;
    var incident = second;
    if is_turned {
        reference = second;
        incident = first;
    }
    // Faces that are still apart may slide over each other before they meet.
    let widening = clamp(apart - radii, 0.0, travel);
    let places = overlap_of_faces(reference, incident, select(face, -face, is_turned), widening);
    return Manifold(places, four_times(vec4f(face, 0.0)));
}

// Of all the points offered, the furthest in each of four directions a quarter turn apart. So a rectangle keeps its
// four corners however it is turned. Low points count for more, since they touch first.
fn with_extreme(kept: FourPoints, point: vec3f, counts: bool) -> FourPoints {
    let along = vec2f(dot(point.xy, CORNER_WAY), dot(point.xy, vec2f(-CORNER_WAY.y, CORNER_WAY.x)));
    let scores = select(vec4f(-NOT_NEAR), vec4f(along, -along) - point.z, counts);
    return FourPoints(
        select(kept.first, vec4f(point, scores.x), scores.x > kept.first.w),
        select(kept.second, vec4f(point, scores.y), scores.y > kept.second.w),
        select(kept.third, vec4f(point, scores.z), scores.z > kept.third.w),
        select(kept.fourth, vec4f(point, scores.w), scores.w > kept.fourth.w),
    );
}

// The corners of the overlap are the ends of the incident face's edges, clipped to the reference face, and the corners
// of the reference face that are under the other. They are found in axes whose z is `normal`.
fn overlap_of_faces(reference: Cuboid, incident: Cuboid, normal: vec3f, widening: f32) -> FourPoints {
    let own = leading_axis(abs(unrotate(reference.rotation, normal)));
    let axes = mat3x3f(rotate(reference.rotation, own.zxy), rotate(reference.rotation, own.yzx), normal);
    let half = vec2f(dot(reference.half, own.zxy), dot(reference.half, own.yzx)) + widening;
    let height = dot(reference.half, own);
    let facing = leading_axis(abs(unrotate(incident.rotation, normal)));
    let to_face = turned_toward(rotate(incident.rotation, facing * incident.half), -normal);
    let middle = (incident.center + to_face - reference.center) * axes - vec3f(0.0, 0.0, height);
    let p = rotate(incident.rotation, facing.zxy * incident.half) * axes;
    let q = rotate(incident.rotation, facing.yzx * incident.half) * axes;

    var kept = four_times(vec4f(-NOT_NEAR));
    for (var side = 0; side < 4; side++) {
        let signs = vec2f(select(1.0, -1.0, side > 1), select(1.0, -1.0, (side == 1) | (side == 2)));
        let start = middle + p * signs.x + q * signs.y;
        let span = p * (signs.y - signs.x) - q * (signs.x + signs.y);
        let rate = 1.0 / select(span.xy, vec2f(1e-9), abs(span.xy) < vec2f(1e-9));
        let enters = -start.xy * rate - half * abs(rate);
        let leaves = -start.xy * rate + half * abs(rate);
        let shares = vec2f(max(max(enters.x, enters.y), 0.0), min(min(leaves.x, leaves.y), 1.0));
        kept = with_extreme(kept, start + span * saturate(shares.x), shares.x <= shares.y);
        kept = with_extreme(kept, start + span * saturate(shares.y), shares.x <= shares.y);

        let corner = half * signs - middle.xy;
        let on_face = vec2f(corner.x * q.y - corner.y * q.x, p.x * corner.y - p.y * corner.x) / (p.x * q.y - p.y * q.x);
        kept = with_extreme(kept, middle + p * on_face.x + q * on_face.y, all(abs(on_face) <= vec2f(1.0)));
    }

    var places = FourPoints();
    for (var k = 0; k < 4; k++) {
        let point = point_of(kept, k);
        // Directions that share a point are next to each other.
        let repeats = (k > 0) & (all(point.xyz == point_of(kept, k - 1).xyz) | all(point.xyz == kept.first.xyz));
        let gap = point.z - reference.radius - incident.radius;
        let place = reference.center + axes * vec3f(point.xy, height + reference.radius + 0.5 * gap);
        places = with_point(places, u32(k), vec4f(place, select(gap, NOT_NEAR, repeats | (point.w == -NOT_NEAR))));
    }
    return places;
}
