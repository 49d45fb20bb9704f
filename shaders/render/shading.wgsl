// Sun, hemisphere light, shadows and haze, shared by every surface.

@group(0) @binding(1) var shadow_map: texture_depth_2d_array;
@group(0) @binding(2) var shadow_sampler: sampler_comparison;

// Surfaces that cast shadows look theirs up this many texels outward: the filter's reach plus simplification.
const SHADOW_OFFSET: f32 = 2.5;
// The outer part of a cascade over which it gives way to the next.
const CASCADE_FADE: f32 = 0.12;

// Nine bilinear comparisons with binomial weights.
fn filtered_shadow(cascade: u32, clip: vec3f) -> f32 {
    let uv = clip.xy * vec2f(0.5, -0.5) + 0.5;
    let spacing = 1.25 / f32(textureDimensions(shadow_map).x);
    var lit = 0.0;
    for (var tap = 0; tap < 9; tap++) {
        let offset = vec2f(f32(tap % 3 - 1), f32(tap / 3 - 1));
        let weight = 2.0 - abs(offset);
        let at = uv + offset * spacing;
        lit += weight.x * weight.y * textureSampleCompareLevel(shadow_map, shadow_sampler, at, cascade, clip.z);
    }
    return lit / 16.0;
}

fn sunlight(local: vec3f, outward: vec3f) -> f32 {
    var lit = 0.0;
    var remaining = 1.0;
    // The surface seen may be a level of detail that lies up to a pixel inside the one that cast the shadow.
    let pixel = clip_position(local).w / frame.pixel_scale;
    for (var cascade = 0u; cascade < frame.cascade_count && remaining > 0.0; cascade++) {
        let receiver = local + outward * (SHADOW_OFFSET * frame.shadow_texel[cascade] + pixel);
        let clip = (frame.shadow_from_local[cascade] * vec4f(receiver, 1.0)).xyz;
        let edge = max(max(abs(clip.x), abs(clip.y)), abs(2.0 * clip.z - 1.0));
        let share = remaining * saturate((0.99 - edge) / CASCADE_FADE);
        if share > 0.0 {
            lit += share * filtered_shadow(cascade, clip);
            remaining -= share;
        }
    }
    return lit + remaining;
}

// The normal on the side that the eye sees, or the triangle's own where none is given. It goes by derivatives and
// not by winding, which a mirrored bone or projection reverses.
fn facing_normal(local: vec3f, normal: vec3f) -> vec3f {
    var face = cross(dpdx(local), dpdy(local));
    face *= select(-1.0, 1.0, dot(face, to_eye(local)) >= 0.0);
    var facing = select(-normal, normal, dot(normal, face) >= 0.0);
    facing = select(facing, face, dot(normal, normal) < 1e-6);
    return facing * inverseSqrt(max(dot(facing, facing), 1e-36));
}

fn encode(color: vec3f) -> vec4f {
    if frame.encode_srgb == 0u {
        return vec4f(color, 1.0);
    }
    let curved = 1.055 * pow(max(color, vec3f(1e-6)), vec3f(1.0 / 2.4)) - 0.055;
    return vec4f(select(curved, color * 12.92, color <= vec3f(0.0031308)), 1.0);
}

// `gloss` scales the highlight and the sky's reflection at grazing angles.
fn shade(local: vec3f, normal: vec3f, albedo: vec3f, gloss: f32, casts_shadow: bool) -> vec4f {
    let distance = length(to_eye(local));
    let view = to_eye(local) / distance;
    let incidence = dot(normal, frame.to_sun);
    var sun = vec3f(0.0);
    if incidence > 0.0 {
        sun = frame.sun_color * (incidence * sunlight(local, normal * f32(casts_shadow)));
    }
    let ambient = mix(frame.ground_color, frame.sky_color, 0.5 + 0.5 * normal.y);
    let halfway = view + frame.to_sun;
    let highlight = pow(clamp(dot(normal, halfway) / max(length(halfway), 1e-6), 1e-3, 1.0), 48.0);
    let grazing = 1.0 - saturate(dot(normal, view));
    let rim = grazing * grazing * grazing * grazing;
    let color = albedo * (sun + ambient) + gloss * (0.22 * highlight * sun + 0.3 * rim * ambient);

    let depth = max(distance - frame.haze_start, 0.0) * frame.haze_density;
    return encode(mix(frame.haze_color.rgb, color, exp(-depth * (0.5 + depth))));
}
