// The vertex stage of a crowd, for the main pass, the prepasses and shadow maps. A mesh's tag is its ragdoll's slot.

import bevy_pbr::render::{mesh_functions, view_transformations::position_world_to_clip};
import bevy_sinew::outputs::{
    SINEW_EMPTY, sinew_joint_count, sinew_origin, sinew_previous_skin, sinew_skin, sinew_skin_normal,
    sinew_skin_position, sinew_state, sinew_tint,
};

@if(PREPASS_PIPELINE)
import bevy_pbr::prepass::io::{Vertex, VertexOutput};
@if(!PREPASS_PIPELINE)
import bevy_pbr::render::forward_io::{Vertex, VertexOutput};

struct Influences {
    @location(8) joints: vec4u,
    @location(9) weights: vec4f,
}

@vertex
fn vertex(in: Vertex, influences: Influences) -> VertexOutput {
    var out: VertexOutput;
    let slot = mesh_functions::get_tag(in.instance_index);
    if sinew_state(slot) == SINEW_EMPTY { return out; }

    let joint_count = sinew_joint_count();
    let skin = sinew_skin(slot, joint_count, influences.joints, influences.weights);
    out.world_position = vec4f(sinew_origin(slot) + sinew_skin_position(skin, in.position), 1.0);
    out.position = position_world_to_clip(out.world_position.xyz);
    out.uv = in.uv;
    out.color = in.color * sinew_tint(slot);

    @if(VERTEX_NORMALS)
    out.world_normal = sinew_skin_normal(skin, in.normal);
    @if(VERTEX_TANGENTS)
    out.world_tangent = vec4f(sinew_skin_normal(skin, in.tangent.xyz), in.tangent.w);

    @if(PREPASS_PIPELINE && MOTION_VECTOR_PREPASS) {
        let previous = sinew_previous_skin(slot, joint_count, influences.joints, influences.weights);
        out.previous_world_position = vec4f(sinew_origin(slot) + sinew_skin_position(previous, in.position), 1.0);
    }
    @if(UNCLIPPED_DEPTH_ORTHO_EMULATION) {
        out.unclipped_depth = out.position.z;
        out.position.z = min(out.position.z, 1.0);
    }
    @if(VERTEX_OUTPUT_INSTANCE_INDEX)
    out.instance_index = in.instance_index;
    @if(VISIBILITY_RANGE_DITHER) {
        let origin = vec4f(sinew_origin(slot), 1.0);
        out.visibility_range_dither = mesh_functions::get_visibility_range_dither_level(in.instance_index, origin);
    }
    return out;
}
