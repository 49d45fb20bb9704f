// Contacts of particles. Once per step each finds the two most urgent planes on the colliders, which with the floor are
// all that the solver tests. A plane holds from any distance, so a fast particle stops at a thin wall.

struct Wall {
    normal: vec3f,
    offset: f32,
    velocity: vec3f,
    source: u32,
}

struct RankedWall {
    wall: Wall,
    // The gap expected at the end of the step.
    urgency: f32,
}

struct ParticleContact {
    touches: bool,
    normal: vec3f,
    velocity: vec3f,
    collider: u32,
}

// The plane as it is `time` into the step.
fn wall_of(particle: i32, index: i32, time: f32) -> Wall {
    let plane = get_wall_plane(particle * WALLS_ROWS + index);
    let second = get_second_wall_motion(particle * WALLS_ROWS);
    var motion = get_first_wall_motion(grain(particle));
    if index == 1 { motion = FirstWallMotion(second.velocity, second.source); }
    return Wall(plane.normal, plane.offset + dot(plane.normal, motion.velocity) * time, motion.velocity, motion.source);
}

// One invocation per particle.
fn stage_particle_collide(ragdoll: u32, particle: i32) {
    let work = get_particle_work(WORK);
    let place = get_grain_now(grain(particle)).place;
    if all(work.colliders == vec4u()) {
        store_particle_trail(particle_state(ragdoll, particle), ParticleTrail(place, 0u));
        return;
    }
    let origin = load_origin(ragdoll);
    let travel = load_particle_velocity(particle_state(ragdoll, particle)).value * params.dt;
    let radius = particle_info(particle).radius;
    let unstick = UNSTICK_SPEED * read_rig_info(pool.rig).scale * params.dt;
    let friction = material_of(read_surface(rig_body(particle))).x;
    var first = RankedWall(Wall(UP, -NOT_NEAR, vec3f(), 0u), work.margin);
    var second = first;
    let witness = place + unpack_offset(load_particle_trail(particle_state(ragdoll, particle)).witness);
    var way_out = vec4f(place, NOT_NEAR);
    let sought = holding(swept_box(place, place, travel, radius + work.margin), witness);
    var list = work.colliders;
    if is_long_list(list) { list = colliders_in(origin, sought); }
    for (; list.x != 0u; list = later_colliders(list)) {
        let id = first_collider(list);
        if !collider_meets(id, origin, sought) { continue; }
        let shape = shape_from(origin.point, id);
        let sphere = Capsule(place, place, radius);
        let sided = near_sphere(shape, sphere, travel, witness_in_frame(shape, witness, work.flags), work.margin);
        let closest = Pair(sided.closest.a, sided.closest.second_a);
        if sided.passage.distance < way_out.w {
            way_out = vec4f(shape.position + rotate(shape.rotation, sided.passage.way_out), sided.passage.distance);
        }
        let paired = sqrt(friction * select(shape.friction, params.friction, shape.friction < 0.0));
        for (var index = 0; index < 2; index++) {
            var near = closest.first;
            if index == 1 { near = closest.second; }
            let normal = rotate(shape.rotation, near.normal);
            let gap = near.distance - shape.radius - radius;
            let velocity = surface_velocity(shape, place - normal * (gap + radius));
            let offset = dot(normal, place) - max(gap, -unstick);
            let urgency = gap + min(dot(normal, travel - velocity * params.dt), 0.0);
            if urgency >= second.urgency { continue; }
            let in_world = ClosestPoint(normal, gap + radius, 0.0);
            if is_seam(Scenery(origin, work.colliders, work.floor), id, place, in_world, radius) { continue; }
            let found = RankedWall(Wall(normal, offset, velocity, pack_halves(paired, 0.0) | id), urgency);
            // Of two walls that face the same way, such as the tops of two tiles, one is enough.
            let repeats = dot(normal, first.wall.normal) > SAME_WALL;
            if urgency < first.urgency {
                if !repeats { second = first; }
                first = found;
            } else if !repeats {
                second = found;
            }
        }
    }
    store_particle_trail(particle_state(ragdoll, particle), ParticleTrail(place, pack_offset(way_out.xyz - place)));
    set_wall_plane(particle * WALLS_ROWS, WallPlane(first.wall.normal, first.wall.offset));
    set_wall_plane(particle * WALLS_ROWS + 1, WallPlane(second.wall.normal, second.wall.offset));
    set_first_wall_motion(grain(particle), FirstWallMotion(first.wall.velocity, first.wall.source));
    set_second_wall_motion(particle * WALLS_ROWS, SecondWallMotion(second.wall.velocity, second.wall.source));
}

// The witness and what is returned are in the collider's frame.
fn near_sphere(shape: ColliderShape, placed: Capsule, travel: vec3f, witness: vec3f, margin: f32) -> SidedPoints {
    let sphere = in_frame_of(shape, placed);
    let relative = unrotate(shape.rotation, travel - surface_velocity(shape, placed.a) * params.dt);
    let sought = holding(swept_box(sphere.a, sphere.a, relative, sphere.radius + margin), witness);
    let found = near_shape(shape, whole_tree(shape.mesh), sought, sphere);
    return on_own_side(shape, found, sphere, witness, sphere.radius + margin, true);
}

// Dry friction takes back the slide of this substep, by no more than its coefficient times the push.
fn pushed_out(place: vec3f, start: vec3f, normal: vec3f, depth: f32, friction: f32) -> vec3f {
    let moved = place - start;
    return place + normal * depth - limited(moved - normal * dot(normal, moved), friction * depth);
}

// `time` is how far into the step the substep ends.
fn keep_out(particle: i32, work: ParticleWork, time: f32, floor_friction: f32) {
    var now = get_grain_now(grain(particle));
    var before = get_grain_before(grain(particle));
    if any(work.colliders != vec4u()) {
        for (var index = 1; index >= 0; index--) {
            let wall = wall_of(particle, index, time);
            let depth = wall.offset - dot(wall.normal, now.place);
            if depth > 0.0 {
                let start = before.place + wall.velocity * min(params.h, time);
                now.place = pushed_out(now.place, start, wall.normal, depth, unpack_halves(wall.source).x);
                if index == 0 { now.pushed += depth; } else { before.pushed += depth; }
                set_grain_now(grain(particle), now);
                set_grain_before(grain(particle), before);
            }
        }
    }
    let depth = work.floor + particle_info(particle).radius - now.place.y;
    if depth > 0.0 {
        set_grain_now(
            grain(particle),
            GrainNow(pushed_out(now.place, before.place, UP, depth, floor_friction), now.pushed),
        );
    }
}

fn particle_contact(particle: i32, work: ParticleWork, place: vec3f, time: f32) -> ParticleContact {
    let gap = CONTACT_GAP * read_rig_info(pool.rig).scale;
    let is_on_floor = place.y - particle_info(particle).radius - work.floor < gap;
    var particle_hit = ParticleContact(is_on_floor, UP, vec3f(), FLOOR_COLLIDER);
    if any(work.colliders != vec4u()) {
        for (var index = 1; index >= 0; index--) {
            let wall = wall_of(particle, index, time);
            if dot(wall.normal, place) - wall.offset < gap {
                particle_hit = ParticleContact(true, wall.normal, wall.velocity, wall.source & 0xffffu);
            }
        }
    }
    return particle_hit;
}

// Of what the particles touch. The drag on those that touch nothing is relative to that, or it would pull a body off a
// vehicle.
fn mean_wall_velocity(work: ParticleWork) -> vec3f {
    if (params.wake_volume_count == 0) | (work.colliders.x == 0u) { return vec3f(); }
    var total = vec4f();
    for (var particle = 0; particle < pool.body_count; particle++) {
        let found = particle_contact(particle, work, grain_place(particle), f32(substep()) * params.h);
        total += vec4f(found.velocity, f32(found.touches));
    }
    return total.xyz / max(total.w, 1.0);
}

// Tells the colliders how hard the particle pressed on them.
fn press_walls(ragdoll: u32, particle: i32, place: vec3f) {
    for (var index = 0; index < 2; index++) {
        let pushed = select(
            get_grain_before(grain(particle)).pushed,
            get_grain_now(grain(particle)).pushed,
            index == 0,
        );
        if pushed > 0.0 {
            let wall = wall_of(particle, index, 0.0);
            let impulse = wall.normal * (-pushed * particle_info(particle).mass / params.h);
            press_collider(wall.source & 0xffffu, load_origin(ragdoll).point, place, Spatial(vec3f(), impulse));
        }
    }
}
