// Skinned meshes, a rig's debug lines and the host's lines.

struct SkinVertex {
    @location(0) slot: u32,
    @location(1) position: vec3f,
    @location(2) normal: vec3f,
    @location(3) uv: vec2f,
    @location(4) joints: vec4u,
    @location(5) weights: vec4f,
    @location(6) color: vec4f,
    @location(7) emissive: vec4f,
    @location(8) metallic_roughness: vec2f,
}

// A blended surface fainter than this would not change a byte of the picture.
const FAINTEST_ALPHA: f32 = 1.0 / 512.0;

@vertex
fn skin_vertex(vertex: SkinVertex) -> Surface {
    let skin = sinew_skin(vertex.slot, crowd.joint_count, vertex.joints, vertex.weights);
    let local = local_position(vertex.slot, sinew_skin_position(skin, vertex.position));
    return Surface(
        clip_position(local),
        sinew_skin_normal(skin, vertex.normal),
        local,
        vertex.uv,
        vertex.color * vec4f(sinew_tint(vertex.slot).rgb, 1.0),
        vertex.emissive.rgb,
        vertex.metallic_roughness,
    );
}

@vertex
fn skin_depth_vertex(vertex: SkinVertex) -> @builtin(position) @invariant vec4f {
    let skin = sinew_skin(vertex.slot, crowd.joint_count, vertex.joints, vertex.weights);
    return clip_position(local_position(vertex.slot, sinew_skin_position(skin, vertex.position)));
}

@fragment
fn skin_fragment(surface: Surface) -> @location(0) vec4f {
    let painted = paint(surface);
    return shade(surface.local, painted.normal, painted.finish, true);
}

// A masked surface, or the solid core of a blended one.
@fragment
fn cutout_fragment(surface: Surface) -> @location(0) vec4f {
    let painted = paint(surface);
    if !is_solid(painted.alpha) {
        discard;
    }
    return shade(surface.local, painted.normal, painted.finish, true);
}

@fragment
fn cutout_depth_fragment(surface: Surface) {
    if !is_solid(base_color(surface).a) {
        discard;
    }
}

// The rest of a blended surface.
@fragment
fn blended_fragment(surface: Surface) -> @location(0) vec4f {
    let painted = paint(surface);
    if is_solid(painted.alpha) || painted.alpha < FAINTEST_ALPHA {
        discard;
    }
    return vec4f(shade(surface.local, painted.normal, painted.finish, true).rgb, painted.alpha);
}

struct Stroke {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat, either) color: vec3f,
}

// Sliding a point along its line of sight changes only its depth.
fn lifted(local: vec3f, lift: f32) -> vec4f {
    let toward = to_eye(local);
    let fraction = lift / max(length(toward), 1e-6);
    return clip_position(local + toward * select(fraction, min(fraction, 0.5), frame.eye.w != 0.0));
}

@vertex
fn rig_line_vertex(
    @location(0) slot: u32,
    @location(1) offset: vec3f,
    @location(2) body: u32,
    @location(3) color: vec3f,
) -> Stroke {
    let scale = sinew_scale(slot, crowd.body_count);
    let local = local_position(slot, sinew_body_point(sinew_body(slot, crowd.body_count, body), offset * scale));
    if sinew_is_severed(slot, crowd.body_count, body) {
        return Stroke(vec4f(0.0, 0.0, -1.0, 1.0), color);
    }
    let sleeping = vec3f(0.1) + 0.15 * color;
    return Stroke(lifted(local, crowd.line_lift * scale), select(color, sleeping, sinew_is_asleep(slot)));
}

// Enough for a line that lies on a surface to show.
const HOST_LINE_LIFT: f32 = 0.05;

@vertex
fn host_line_vertex(@location(0) local: vec3f, @location(1) color: vec3f) -> Stroke {
    return Stroke(lifted(local, HOST_LINE_LIFT), color);
}

@fragment
fn line_fragment(stroke: Stroke) -> @location(0) vec4f {
    return encode(stroke.color);
}
