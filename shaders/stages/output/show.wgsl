// The picture, once per frame: body transforms between the last two steps, then the skinning palette, then bounds.
// `shaders/outputs.wgsl` describes the buffers. Each kernel has one lane for every slot.

const INSTANCE_ROWS: u32 = 3u;
const INSTANCE_ASLEEP: u32 = 0x100u;
// A sleeper that two frames have shown alike is not worked out again. Its high half then holds its step count.
const INSTANCE_UNCHANGED: u32 = 0x200u;
// It lacks some of its rig's bodies.
const INSTANCE_CUT: u32 = 0x400u;
// The first number of the matrix of a joint on a body that is absent. The rest of its 3x3 part is zero.
const SEVERED_JOINT: f32 = 1e-30;

fn shown_instance() -> vec4u {
    return instance_row(lane_index() * INSTANCE_ROWS);
}

fn was_shown(status: Status) -> bool {
    return (shown_instance().w != MODE_EMPTY)
        & (instance_row(lane_index() * INSTANCE_ROWS + 2u).w == status.generation);
}

// The state word of a sleeper that the last frame showed as it is now, or 0.
fn shown_asleep(ragdoll: u32, status: Status) -> u32 {
    if !has(status.flags, ASLEEP) { return 0u; }
    let shown = shown_instance().w;
    let is_same = has(shown, INSTANCE_ASLEEP) & (shown >> 16u == (load_counts(ragdoll).simulated_steps & 0xffffu));
    return select(0u, shown, is_same & was_shown(status));
}

fn needs_posing(ragdoll: u32, status: Status) -> bool {
    return (status.mode != MODE_EMPTY) & !has(shown_asleep(ragdoll, status), INSTANCE_UNCHANGED);
}

// How long before the last step's end the picture is.
fn shown_delay(status: Status) -> f32 {
    return select((1.0 - params.alpha) * params.dt, 0.0, has(status.flags, ASLEEP | JUMPED));
}

// Here `anchor` is the centre of mass.
fn shown_body(body: i32) -> Placement {
    return shown_body_of(lane_index(), u32(body));
}

fn shown_body_of(slot: u32, body: u32) -> Placement {
    let at = (slot * u32(pool.body_count) + body) * 2u;
    return Placement(bitcast<vec4f>(shown_body_row(at + 1u)), bitcast<vec3f>(shown_body_row(at).xyz));
}

fn body_earlier(ragdoll: u32, body: i32, delay: f32) -> Previous {
    let pose = load_pose(body_state(ragdoll, body));
    if delay == 0.0 { return Previous(pose.center, pose.rotation, 0u); }
    let previous = load_previous(body_state(ragdoll, body));
    return Previous(
        mix(pose.center, previous.center, delay / params.dt),
        mix_rotations(pose.rotation, previous.rotation, delay / params.dt),
        0u,
    );
}

// Mixes the animation with the bodies joint by joint, so that a limb keeps its length under any blend.
fn stage_show_bodies(ragdoll: u32, unused: i32) {
    let status = load_status(ragdoll);
    if !needs_posing(ragdoll, status) { return; }
    let delay = shown_delay(status);
    var blend = load_blend(ragdoll);
    blend.progress -= blend.rate * delay;
    let overall = shown_weight(status.mode, blend);
    let treads = f32(has(load_terrain(ragdoll).flags, TERRAIN_ADAPTS));
    let rigidity = load_muscle_state(ragdoll).rigidity;
    for (var body = 0; body < pool.body_count; body++) {
        let own_weight = load_muscle(body_state(ragdoll, body)).weight;
        var weight = overall * own_weight;
        // Only the bodies are fitted to the ground, not the aims.
        if (body == 0) | is_leg(body) { weight = max(weight, treads * select(1.0, own_weight, is_simulated(status))); }
        let simulated = body_earlier(ragdoll, body, delay);
        var shown: Previous;
        if body == 0 {
            let goal = root_goal(ragdoll, load_root(ragdoll));
            shown.center = mix(goal.anchor - goal.velocity.linear * delay, simulated.center, weight);
            shown.rotation = mix_rotations(
                turned(goal.rotation, goal.velocity.angular * -delay),
                simulated.rotation,
                weight,
            );
        } else {
            let parent = tree_of(body).parent;
            let aim = load_aim(body_state(ragdoll, body));
            let anchor = read_anchor(rig_body(body));
            let above = shown_body(parent);
            let joint = relative_to(body_earlier(ragdoll, parent, delay).rotation, simulated.rotation);
            shown.rotation = compose(
                above.rotation,
                mix_rotations(turned(aim.rotation, aim.spin * -delay), joint, weight),
            );
            let offset = mix(aim.offset, anchor.in_parent, rigidity * own_weight);
            shown.center = above.anchor + rotate(above.rotation, offset) - rotate(shown.rotation, anchor.own);
        }
        if pool.prop != 0 {
            let seat = load_shown_seat(prop_state(ragdoll));
            if has(load_ties(ragdoll).flags, TIE_ATTACHED) { shown = Previous(seat.center, seat.rotation, 0u); }
        }
        let at = (lane_index() * u32(pool.body_count) + u32(body)) * 2u;
        let size = select(own_proportions().size, -own_proportions().size, is_absent(body));
        set_shown_body_row(at, bitcast<vec4u>(vec4f(shown.center, size)));
        set_shown_body_row(at + 1u, bitcast<vec4u>(shown.rotation));
    }
}

fn mix_keys(a: JointKey, b: JointKey, share: f32) -> JointKey {
    return JointKey(
        mix_rotations(a.rotation, b.rotation, share),
        mix(a.translation, b.translation, share),
        0.0,
        mix(a.scale, b.scale, share),
    );
}

fn sample_joint(cursor: Cursor, joint: i32, delay: f32) -> JointKey {
    let at = cursor.frame + u32(pool.body_count * BODY_KEY_ROWS + joint * JOINT_KEY_ROWS);
    return mix_keys(
        fetch_joint_key(at),
        fetch_joint_key(at + frame_rows()),
        clamp(cursor.fraction - cursor.rate * delay, -2.0, 3.0),
    );
}

// The twin of `sample_mixer`.
fn mix_joint(ragdoll: u32, mixing: Mixing, joint: i32, delay: f32, leader: JointKey) -> JointKey {
    let body = read_rig_joint(rig_joint(joint)).body;
    var key = leader;
    var sum = RotationSum(key.rotation, 1.0);
    var total = leading_share(mixing).x;
    for (var index = 0; index < MIXER_INPUTS; index++) {
        if index == FIRST_OVERLAY_INPUT {
            total = uncovered_share(ragdoll, mixing, body).x;
            sum.length = 1.0;
        }
        let input = sampled_input(ragdoll, mixing, index, body);
        if input.share.x > 0.0 {
            let other = sample_joint(cursor_of(ragdoll, mixing, index, input), joint, delay);
            total += input.share.x;
            let share = input.share.x / total;
            sum = with_rotation(sum, other.rotation, share);
            let translation = mix(key.translation, other.translation, share);
            key = JointKey(sum.rotation, translation, 0.0, mix(key.scale, other.scale, share));
        }
    }
    return key;
}

// The bone in the frame of the body that carries it.
fn bone_on_body(ragdoll: u32, status: Status, joint: i32, delay: f32) -> JointKey {
    var key = sample_joint(load_cursor(ragdoll), joint, delay);
    let mixer = load_mixer(ragdoll);
    if has(mixer.flags, MIXER_BUSY) { key = mix_joint(ragdoll, mixing_of(ragdoll, mixer), joint, delay, key); }
    if has(status.flags, HOST_POSED) {
        let entry = read_rig_joint(rig_joint(joint));
        let bone = host_bone(status.slot, entry.bone);
        let carrier = host_bone(status.slot, read_body_bone(rig_body(entry.body)).bone);
        if is_usable(bone) & is_usable(carrier) {
            let frame = carried_by(carrier, entry.body);
            let translation = unrotate(frame.rotation, bone.translation - center_of(entry.body, frame));
            key = JointKey(relative_to(frame.rotation, normalize(bone.rotation)), translation, 0.0, bone.scale);
        }
    }
    return key;
}

fn palette_at(joint: i32) -> u32 {
    return (lane_index() * u32(pool.joint_count) + u32(joint)) * 3u;
}

// One invocation per entry of the palette.
fn stage_show_palette(ragdoll: u32, joint: i32) {
    let status = load_status(ragdoll);
    if !needs_posing(ragdoll, status) { return; }
    let entry = read_rig_joint(rig_joint(joint));
    let body = shown_body(entry.body);
    let key = bone_on_body(ragdoll, status, joint, shown_delay(status));
    let place = body.anchor + rotate(body.rotation, key.translation);
    write_palette(ragdoll, status, joint, rotation_matrix(compose(body.rotation, key.rotation)), key.scale, place);
    if is_absent(entry.body) { collapse_joint(joint, entry.body); }
}

// A shader that does not look for the mark then draws the absent skin at the cut, and no further away.
fn collapse_joint(joint: i32, body: i32) {
    let cut = cut_before(body);
    for (var row = 0; row < 3; row++) {
        let collapsed = bitcast<vec4u>(vec4f(select(0.0, SEVERED_JOINT, row == 0), 0.0, 0.0, cut[row]));
        set_palette_row(palette_at(joint) + u32(row), collapsed);
        set_previous_palette_row(palette_at(joint) + u32(row), collapsed);
    }
}

// The first joint from an absent body toward the root that has a body on one side. Failing that, a piece's top.
fn cut_before(body: i32) -> vec3f {
    var cut = vec3f();
    var is_found = false;
    var next = u32(body);
    for (var other = pool.body_count - 1; other > 0; other--) {
        let is_cut = is_absent(other) != is_absent(tree_of(other).parent);
        let is_above = u32(other) == next;
        let shown = shown_body(other);
        let anchor = shown.anchor + rotate(shown.rotation, read_anchor(rig_body(other)).own);
        cut = select(cut, anchor, is_cut & !is_found & (is_above | !is_absent(other)));
        is_found |= is_cut & is_above;
        next = select(next, u32(tree_of(other).parent), is_above);
    }
    return cut;
}

fn write_palette(ragdoll: u32, status: Status, joint: i32, bone_axes: mat3x3f, scale: vec3f, place: vec3f) {
    let entry = read_rig_joint(rig_joint(joint));
    let axes = transpose(bone_axes);
    let moved = whole_difference(bitcast<vec3f>(shown_instance().xyz), load_origin(ragdoll).point);
    let has_past = was_shown(status) & (bitcast<f32>(palette_row(palette_at(joint)).x) != SEVERED_JOINT);
    for (var row = 0; row < 3; row++) {
        let axis = select(select(axes[0], axes[1], row == 1), axes[2], row == 2) * scale;
        let present = entry.bind_x * axis.x + entry.bind_y * axis.y + entry.bind_z * axis.z
            + vec4f(0.0, 0.0, 0.0, place[row]);
        let at = palette_at(joint) + u32(row);
        let last = bitcast<vec4f>(palette_row(at)) + vec4f(0.0, 0.0, 0.0, moved[row]);
        set_previous_palette_row(at, bitcast<vec4u>(select(present, last, has_past)));
        set_palette_row(at, bitcast<vec4u>(present));
    }
}

// A skinned vertex is a mean of where its joints would put it, so it is inside any box that holds all their spheres.
fn stage_show_bounds(ragdoll: u32, unused: i32) {
    let status = load_status(ragdoll);
    let at = lane_index() * INSTANCE_ROWS;
    if status.mode == MODE_EMPTY {
        set_instance_row(at, vec4u());
        return;
    }
    let counts = load_counts(ragdoll);
    var low = bitcast<vec3f>(instance_row(at + 1u).xyz);
    var high = bitcast<vec3f>(instance_row(at + 2u).xyz);
    if needs_posing(ragdoll, status) {
        low = vec3f(1e30);
        high = vec3f(-1e30);
        for (var body = 0; body < pool.body_count; body++) {
            if is_absent(body) { continue; }
            low = min(low, shown_body(body).anchor - read_mass(rig_body(body)).radius);
            high = max(high, shown_body(body).anchor + read_mass(rig_body(body)).radius);
        }
        for (var joint = 0; joint < pool.joint_count; joint++) {
            let entry = read_rig_joint(rig_joint(joint));
            if entry.radius < 0.0 { continue; }
            let x = bitcast<vec4f>(palette_row(palette_at(joint)));
            let y = bitcast<vec4f>(palette_row(palette_at(joint) + 1u));
            let z = bitcast<vec4f>(palette_row(palette_at(joint) + 2u));
            let center = vec3f(
                dot(x.xyz, entry.center) + x.w,
                dot(y.xyz, entry.center) + y.w,
                dot(z.xyz, entry.center) + z.w,
            );
            let half = vec3f(length(x.xyz), length(y.xyz), length(z.xyz)) * entry.radius;
            low = min(low, center - half);
            high = max(high, center + half);
        }
    }
    var state = reported_state(status);
    if pool.is_cut != 0 { state |= select(0u, INSTANCE_CUT, any(absent_bodies() != vec2u())); }
    if has(status.flags, ASLEEP) {
        state |= INSTANCE_ASLEEP | select(0u, INSTANCE_UNCHANGED, shown_asleep(ragdoll, status) != 0u)
            | (counts.simulated_steps << 16u);
    }
    set_instance_row(at, vec4u(bitcast<vec3u>(load_origin(ragdoll).point), state));
    set_instance_row(at + 1u, vec4u(bitcast<vec3u>(low), counts.tint));
    set_instance_row(at + 2u, vec4u(bitcast<vec3u>(high), status.generation));
}
