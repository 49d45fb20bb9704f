// Contacts between a box's faces and the corners of colliders. Its own corners and edges are found as capsules are.

fn collide_with_peaks(body: i32, seeker: Seeker) {
    let cuboid = own_cuboid();
    let reach = read_mass(rig_body(body)).radius + seeker.margin;
    let sought = swept_box(cuboid.center, cuboid.center, seeker.motion.linear * params.dt, reach);
    for (var list = colliders_for(scenery_now(), sought); list.x != 0u; list = later_colliders(list)) {
        let id = first_collider(list);
        if !collider_meets(id, scenery_now().origin, sought) { continue; }
        let shape = collider_shape(id);
        let in_frame = Cuboid(
            unrotate(shape.rotation, cuboid.center - shape.position),
            relative_to(shape.rotation, cuboid.rotation),
            cuboid.half,
            cuboid.radius,
        );
        let travel = (seeker.motion.linear - surface_velocity(shape, cuboid.center)) * params.dt;
        let around = swept_box(in_frame.center, in_frame.center, unrotate(shape.rotation, travel), reach);
        let peaks = peaks_of(shape, in_frame, around);
        for (var k = 0; k < 4; k++) {
            let peak = point_of(peaks, k);
            if peak.w >= NOT_NEAR { continue; }
            let normal = -rotate(cuboid.rotation, box_distance(cuboid.half, peak.xyz).normal);
            let point = cuboid.center + rotate(cuboid.rotation, peak.xyz) + normal * (peak.w - cuboid.radius);
            let material = material_of(Surface(0u, shape.friction, shape.restitution, 0u));
            let gap = peak.w - cuboid.radius - shape.radius;
            let key = scenery_key(id, BOX_EDGES, k);
            let candidate = Candidate(point, normal, gap, surface_velocity(shape, point), material, key);
            offer(body, seeker, candidate, seeker.margin, false);
        }
    }
}

// `cuboid` and `sought` are in the collider's frame. Each result is a point in the box's frame, and its distance.
fn peaks_of(shape: ColliderShape, cuboid: Cuboid, sought: Box) -> FourPoints {
    var peaks = four_times(vec4f(NOT_NEAR));
    if shape.kind == COLLIDER_KIND_ROUNDED_BOX {
        for (var corner = 0; corner < 8; corner++) {
            let signs = vec3f(f32(corner & 1), f32(corner & 2) * 0.5, f32(corner & 4) * 0.25) * 2.0 - 1.0;
            peaks = with_peak(peaks, cuboid, shape.half_extents * signs);
        }
    }
    var next = shape.mesh;
    while next != 0u {
        let node = fetch_mesh_node(next);
        let meets = boxes_overlap(node.center - sought.center, node.half + sought.half);
        let inside = next + u32(MESH_NODE_ROWS);
        for (var index = 0u; index < select(0u, node.triangle_count, meets); index++) {
            let triangle = fetch_triangle(inside + index * u32(TRIANGLE_ROWS));
            // A pane has peaks on both sides. Each corner is at the start of one edge.
            let folds = vec3f(triangle.bend_ab, triangle.bend_bc, triangle.bend_ca);
            let bends = select(abs(folds), folds, shape.sides == SIDES_FRONT);
            for (var corner = 0; corner < 3; corner++) {
                let point = select(select(triangle.c, triangle.b, corner == 1), triangle.a, corner == 0);
                if bends[corner] > 0.0 { peaks = with_peak(peaks, cuboid, point); }
            }
        }
        next = select(after_subtree(shape.mesh, node), inside, meets & (node.triangle_count == 0u));
    }
    return peaks;
}

// Keeps the nearest point over each quarter of a face. One that is beside the faces is left to the box's edges.
fn with_peak(peaks: FourPoints, cuboid: Cuboid, point: vec3f) -> FourPoints {
    let local = unrotate(cuboid.rotation, point - cuboid.center);
    let is_over_face = dot(select(vec3f(), vec3f(1.0), abs(local) > cuboid.half), vec3f(1.0)) < 2.0;
    let distance = box_distance(cuboid.half, local).value;
    // On any one face, the four quarters get different numbers.
    let quarter = u32(local.x * local.y < 0.0) + 2u * u32(local.z * local.y < 0.0);
    let early = select(peaks.first.w, peaks.second.w, quarter == 1u);
    let held = select(early, select(peaks.third.w, peaks.fourth.w, quarter == 3u), quarter > 1u);
    return with_point(peaks, select(NOTHING, quarter, is_over_face & (distance < held)), vec4f(local, distance));
}
