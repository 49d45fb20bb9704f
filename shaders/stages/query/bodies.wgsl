// Where a query meets the bodies of one ragdoll. The lanes of a block may have ragdolls of different rigs.

// A sphere that moves along a line, in some frame. A ray has no radius, and an overlap no direction.
struct Shot {
    start: vec3f,
    direction: vec3f,
    radius: f32,
}

// The addresses of a ragdoll, of its rig, and of its `Cloud` or 0.
struct Queried {
    ragdoll: u32,
    rig: u32,
    cloud: u32,
}

struct BodyHit {
    normal: vec3f,
    // Along the line. For an overlap, from its centre to the surface.
    distance: f32,
    // From the body's centre, in its axes.
    local: vec3f,
    body: u32,
}

// How far along a ray from `start` a capsule is; 0 from inside, and NOT_NEAR for a miss.
fn ray_to_capsule(start: vec3f, direction: vec3f, capsule: Capsule) -> f32 {
    // Working from the ray's nearest point to the capsule keeps the squares small.
    let ahead = dot(capsule.a - start, direction);
    let origin = start + direction * ahead - capsule.a;
    let span = length(capsule.b - capsule.a);
    let axis = direction_or(capsule.b - capsule.a, UP);
    let square = capsule.radius * capsule.radius;

    let off_axis = origin - axis * dot(origin, axis);
    let sideways = direction - axis * dot(direction, axis);
    let slant = max(dot(sideways, sideways), 1e-9);
    let b = dot(off_axis, sideways);
    let room = b * b - slant * (dot(off_axis, off_axis) - square);
    let on_side = (-b - sqrt(max(room, 0.0))) / slant;
    let along = dot(origin + direction * on_side, axis);
    var nearest = select(NOT_NEAR, on_side + ahead, (room > 0.0) & (along > 0.0) & (along < span));
    for (var end = 0; end < 2; end++) {
        let from_end = origin - axis * select(0.0, span, end == 1);
        let toward = dot(from_end, direction);
        let chord = toward * toward - dot(from_end, from_end) + square;
        nearest = min(nearest, select(NOT_NEAR, ahead - toward - sqrt(max(chord, 0.0)), chord > 0.0));
    }
    let is_inside = length(start - nearest_on_segment(capsule.a, capsule.b, start)) < capsule.radius;
    return select(select(nearest, NOT_NEAR, nearest < 0.0), 0.0, is_inside);
}

fn ray_meets_box(start: vec3f, direction: vec3f, length: f32, half: vec3f) -> bool {
    let rate = 1.0 / select(direction, vec3f(1e-12), abs(direction) < vec3f(1e-12));
    let enters = -start * rate - half * abs(rate);
    let leaves = -start * rate + half * abs(rate);
    return max(max(enters.x, enters.y), max(enters.z, 0.0)) <= min(min(leaves.x, leaves.y), min(leaves.z, length));
}

// Whether a shot comes within its radius of a box, or nearly so, before it has gone `reach`.
fn shot_meets_box(shot: Shot, reach: f32, center: vec3f, half: vec3f) -> bool {
    let from_center = shot.start - center;
    let margin = RAY_BOX_MARGIN + RAY_ROUNDING * abs(from_center);
    return ray_meets_box(from_center, shot.direction, reach, half + shot.radius + margin);
}

// Its `local` is still the point on the surface in the shot's frame.
fn capsule_hit(shot: Shot, capsule: Capsule) -> BodyHit {
    var distance = length(shot.start - nearest_on_segment(capsule.a, capsule.b, shot.start)) - capsule.radius;
    if any(shot.direction != vec3f()) {
        let grown = Capsule(capsule.a, capsule.b, capsule.radius + shot.radius);
        distance = ray_to_capsule(shot.start, shot.direction, grown);
    }
    let center = shot.start + shot.direction * distance;
    let normal = direction_or(center - nearest_on_segment(capsule.a, capsule.b, center), UP);
    return BodyHit(normal, distance, center - normal * shot.radius, 0u);
}

fn box_hit(shot: Shot, cuboid: Cuboid) -> BodyHit {
    let start = unrotate(cuboid.rotation, shot.start - cuboid.center);
    let own = Shot(start, unrotate(cuboid.rotation, shot.direction), shot.radius);
    var hit = box_distance(cuboid.half, start);
    hit.value -= cuboid.radius;
    if any(shot.direction != vec3f()) { hit = shot_at_box(own, cuboid.half, cuboid.radius); }
    let local = start + own.direction * hit.value - hit.normal * shot.radius;
    return BodyHit(rotate(cuboid.rotation, hit.normal), hit.value, local, 0u);
}

// The nearest body along the line, or the deepest in an overlap.
fn nearest_hit(queried: Queried, shot: Shot) -> BodyHit {
    if queried.cloud != 0u { return nearest_particle_hit(queried, shot); }
    var nearest = BodyHit(UP, NOT_NEAR, vec3f(), 0u);
    let body_count = load_bounds(queried.ragdoll).body_count;
    let proportions = load_proportions(queried.ragdoll);
    let absent = absence_of(queried.ragdoll);
    for (var body = 0u; body < body_count; body++) {
        if has_bit(absent, body) { continue; }
        let pose = load_pose(chosen_body_state(queried.ragdoll, body));
        let at = queried.rig + u32(RIG_ROWS) + body * u32(RIG_BODY_ROWS);
        let capsule_count = fetch_surface(at).capsule_count;
        if capsule_count == 0u {
            let edge = scaled_shape(fetch_unscaled_shape(at), proportions);
            nearest = box_hit(shot, cuboid_of(edge, pose.center, pose.rotation));
        }
        for (var index = 0u; index < capsule_count; index++) {
            let shape = scaled_shape(fetch_unscaled_shape(at + index * u32(SHAPE_SIZE)), proportions);
            let hit = capsule_hit(shot, placed_capsule(shape, pose.center, pose.rotation));
            if hit.distance < nearest.distance {
                nearest = BodyHit(hit.normal, hit.distance, unrotate(pose.rotation, hit.local - pose.center), body);
            }
        }
    }
    return nearest;
}

fn particle_ball(queried: Queried, particle: u32) -> vec4f {
    let place = load_particle_place(particle_state(queried.ragdoll, 0) + particle * u32(PARTICLE_ROWS)).value;
    let info = fetch_particle_info(queried.cloud + u32(CLOUD_ROWS) + particle * u32(PARTICLE_INFO_ROWS));
    return vec4f(place, info.radius);
}

// Queries meet the particles, and then each stick as a capsule as thick as its thinner end.
fn nearest_particle_hit(queried: Queried, shot: Shot) -> BodyHit {
    let spans = fetch_chosen_cloud(queried.cloud);
    let particle_count = load_bounds(queried.ragdoll).body_count;
    var nearest = BodyHit(UP, NOT_NEAR, vec3f(), 0u);
    for (var index = 0u; index < particle_count + spans.distance_count; index++) {
        var span = ChosenSpan(index, index, 0.0, 0.0);
        if index >= particle_count {
            span = fetch_chosen_span(spans.distances + (index - particle_count) * u32(SPAN_ROWS));
        }
        if span.least != span.most { continue; }
        let a = particle_ball(queried, span.first);
        let b = particle_ball(queried, span.second);
        let hit = capsule_hit(shot, Capsule(a.xyz, b.xyz, min(a.w, b.w)));
        if hit.distance < nearest.distance {
            let is_second = nearest_share(a.xyz, b.xyz, hit.local) > 0.5;
            let local = hit.local - select(a.xyz, b.xyz, is_second);
            nearest = BodyHit(hit.normal, hit.distance, local, select(span.first, span.second, is_second));
        }
    }
    return nearest;
}
