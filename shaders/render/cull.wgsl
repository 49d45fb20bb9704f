// Sorts the ragdolls in view into one list per level of detail. `cull` marks them and `gather` lists them in the order
// of their slots: an atomic append would vary between runs, and make ragdolls that tie in depth flicker.

const CULL_WORKGROUP: u32 = 128u;

struct Draw {
    index_count: u32,
    instance_count: u32,
    first_index: u32,
    base_vertex: i32,
    first_instance: u32,
}

// Slots, at level * capacity.
@group(1) @binding(5) var<storage, read_write> visible: array<u32>;
// At material * LEVELS + level.
@group(1) @binding(6) var<storage, read_write> draws: array<Draw>;
// One bit per slot, in the words that start at `first_mark(level)`. Cleared every frame.
@group(1) @binding(7) var<storage, read_write> marks: array<atomic<u32>>;

var<workgroup> workgroup_counts: array<u32, CULL_WORKGROUP>;

fn first_mark(level: u32) -> u32 {
    return level * ((crowd.capacity + 31u) / 32u);
}

// The largest value of a plane's equation over a box.
fn reach(plane: vec4f, center: vec3f, half_size: vec3f) -> f32 {
    return dot(plane, vec4f(center, 1.0)) + dot(abs(plane.xyz), half_size);
}

// One invocation per slot.
@compute @workgroup_size(CULL_WORKGROUP)
fn cull(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if slot >= crowd.slots_in_use || sinew_state(slot) == SINEW_EMPTY {
        return;
    }
    let instance = sinew_instances[slot];
    let center = (instance.origin - frame.origin) + 0.5 * (instance.bounds_min + instance.bounds_max);
    let half_size = 0.5 * (instance.bounds_max - instance.bounds_min);

    // The clip volume is |x| <= w, |y| <= w, 0 <= z <= w, whatever the projection and the direction of depth.
    let rows = transpose(frame.clip_from_local);
    let across = min(reach(rows[3] + rows[0], center, half_size), reach(rows[3] - rows[0], center, half_size));
    let upward = min(reach(rows[3] + rows[1], center, half_size), reach(rows[3] - rows[1], center, half_size));
    let inward = min(reach(rows[2], center, half_size), reach(rows[3] - rows[2], center, half_size));
    if min(across, min(upward, inward)) < 0.0 {
        return;
    }

    // The coarsest level whose error is within a pixel at the box's nearest corner.
    let pixel = -reach(-rows[3], center, half_size) / frame.pixel_scale;
    var level = 0u;
    for (var error = crowd.first_error; level + 1u < LEVELS && error <= pixel; error *= crowd.error_ratio) {
        level++;
    }
    atomicOr(&marks[first_mark(level) + slot / 32u], 1u << (slot % 32u));
}

// One workgroup per level. Each invocation counts a run of words, then writes its slots after those of earlier runs.
@compute @workgroup_size(CULL_WORKGROUP)
fn gather(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let level = group.x;
    let words = (crowd.slots_in_use + 31u) / 32u;
    let run = (words + CULL_WORKGROUP - 1u) / CULL_WORKGROUP;
    let end = min((lane + 1u) * run, words);
    var count = 0u;
    for (var word = lane * run; word < end; word++) {
        count += countOneBits(atomicLoad(&marks[first_mark(level) + word]));
    }
    workgroup_counts[lane] = count;
    workgroupBarrier();

    var listed = 0u;
    for (var earlier = 0u; earlier < lane; earlier++) {
        listed += workgroup_counts[earlier];
    }
    for (var word = lane * run; word < end; word++) {
        for (var bits = atomicLoad(&marks[first_mark(level) + word]); bits != 0u; bits &= bits - 1u) {
            visible[level * crowd.capacity + listed] = 32u * word + firstTrailingBit(bits);
            listed++;
        }
    }
    if lane == CULL_WORKGROUP - 1u {
        for (var material = 0u; material < crowd.material_count; material++) {
            draws[material * LEVELS + level].instance_count = listed;
        }
    }
}
