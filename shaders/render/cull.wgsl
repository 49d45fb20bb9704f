// Sorts the ragdolls in view into one list per level of detail. `cull` marks them and `gather` lists them in the order
// of their slots: an atomic append would vary between runs, and make ragdolls that tie in depth flicker.

const CULL_WORKGROUP: u32 = 128u;
// Casters may stray by this many texels, which a shadow's soft edge hides.
const SHADOW_ERROR: f32 = 2.0;
// A ragdoll smaller than this many texels casts no shadow.
const SMALLEST_CASTER: f32 = 2.0;
// Where two cascades blend, the coarser one's filter reaches this much of the finer one's half width further in.
const CASCADE_MARGIN: f32 = 0.05;
// Ragdolls become one quad at distances that differ by up to this share, so that no line runs across a crowd.
const WHOLE_BAND: f32 = 0.5;
// The multiples of the golden ratio's fraction, here of 2^32, are spread evenly.
const GOLDEN_FRACTION: u32 = 0x9e3779b9u;

struct Draw {
    index_count: u32,
    instance_count: u32,
    first_index: u32,
    base_vertex: i32,
    first_instance: u32,
}

// Slots, at level * capacity.
@group(1) @binding(5) var<storage, read_write> visible: array<u32>;
// At material * LEVELS + level, and then one for each proxy.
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

// Whether the shadow of a box is looked up in a finer cascade alone. All cascades look along the same rays.
fn is_in_finer_cascade(center: vec3f, half_size: vec3f) -> bool {
    for (var cascade = 0u; cascade < frame.cascade_count; cascade++) {
        let rows = transpose(frame.shadow_from_local[cascade]);
        let depth = 2.0 * rows[2] - rows[3];
        let across = max(reach(rows[0], center, half_size), reach(-rows[0], center, half_size));
        let upward = max(reach(rows[1], center, half_size), reach(-rows[1], center, half_size));
        let inward = max(reach(depth, center, half_size), reach(-depth, center, half_size));
        if max(across, max(upward, inward)) < CASCADE_EDGE - CASCADE_FADE - CASCADE_MARGIN {
            return true;
        }
    }
    return false;
}

// The coarsest level or proxy that strays by no more than this many metres.
fn choose_level(slot: u32, allowed: f32) -> u32 {
    let scatter = f32((slot * GOLDEN_FRACTION) >> 16u) / 65536.0;
    // One quad would stand for the limbs that it lacks too.
    let is_whole = (sinew_instances[slot].state & SINEW_CUT) == 0u;
    if is_whole && allowed / (1.0 + WHOLE_BAND * scatter) >= crowd.whole_pixel {
        return LEVELS + 1u;
    }
    if allowed >= crowd.limbs_pixel {
        return LEVELS;
    }
    var level = 0u;
    for (var error = crowd.first_error; level + 1u < LEVELS && error <= allowed; error *= crowd.error_ratio) {
        level++;
    }
    return level;
}

// One invocation per slot.
@compute @workgroup_size(CULL_WORKGROUP)
fn cull(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if slot >= crowd.slots_in_use || sinew_state(slot) == SINEW_EMPTY {
        return;
    }
    let instance = sinew_instances[slot];
    let center = local_position(slot, 0.5 * (instance.bounds_min + instance.bounds_max));
    let half_size = 0.5 * (instance.bounds_max - instance.bounds_min);

    // The clip volume is |x| <= w, |y| <= w, 0 <= z <= w, whatever the projection and the direction of depth.
    let rows = transpose(frame.clip_from_local);
    let across = min(reach(rows[3] + rows[0], center, half_size), reach(rows[3] - rows[0], center, half_size));
    let upward = min(reach(rows[3] + rows[1], center, half_size), reach(rows[3] - rows[1], center, half_size));
    let inward = min(reach(rows[2], center, half_size), reach(rows[3] - rows[2], center, half_size));
    if min(across, min(upward, inward)) < 0.0 {
        return;
    }

    // The width of a pixel at the box's nearest corner, measured on the model at its own size.
    let pixel = -reach(-rows[3], center, half_size) / (frame.pixel_scale * sinew_scale(slot, crowd.body_count));
    let is_shadow = frame.is_shadow_map != 0u;
    if is_shadow && (crowd.size < SMALLEST_CASTER * pixel || is_in_finer_cascade(center, half_size)) {
        return;
    }
    let level = choose_level(slot, pixel * select(1.0, SHADOW_ERROR, is_shadow));
    atomicOr(&marks[first_mark(level) + slot / 32u], 1u << (slot % 32u));
}

// One workgroup per list. Each invocation counts a run of words, then writes its slots after those of earlier runs.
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
    if lane != CULL_WORKGROUP - 1u {
        return;
    }
    if level >= LEVELS {
        draws[crowd.material_count * LEVELS + level - LEVELS].instance_count = listed;
    } else {
        for (var material = 0u; material < crowd.material_count; material++) {
            draws[material * LEVELS + level].instance_count = listed;
        }
    }
}
