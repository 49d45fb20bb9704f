// A ragdoll's own size and mass, where the accessors of `shaders/layout/scaling.wgsl` do not suffice.

// A biped's clips up to this one are generated.
const LAST_GENERATED_CLIP: u32 = 2u;

// A kernel reads them as it starts, so they hold from the next one on. That is before the ragdoll gets its first pose.
fn set_proportions(ragdoll: u32, kind: u32, args: ScaleArgs) {
    store_proportions(ragdoll, Proportions(args.size, args.mass, 1.0));
}

// A capsule of a body of another ragdoll, which has a size of its own.
fn neighbour_shape(motion: Motion, index: u32) -> Shape {
    let shape = fetch_unscaled_shape(motion.rig_body + index * u32(SHAPE_SIZE));
    return scaled_shape(shape, Proportions(motion.size, 1.0, 1.0));
}

// A generated get-up takes as long as one that was generated for the ragdoll's own size.
fn get_up_speed(clip: u32) -> f32 {
    let size = own_proportions().size;
    return select(1.0, 1.0 / sqrt(size), is_biped() & (clip <= LAST_GENERATED_CLIP) & (size != 1.0));
}
