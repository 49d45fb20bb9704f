// What lets props and severed pieces come to rest.
//
// A few sweeps leave a stack springy, like a beam, since the warm start adds up what they leave. Any correction of
// position then feeds its sway. So a prop's contact that bears weight has no such correction within a band, and the
// sway is damped.

fn is_seated(at: i32) -> bool {
    let bears = dot(get_contact_impulse(at).impulse, get_contact_face(at).normal) > 0.0;
    return bears & (abs(get_contact_place(at).gap) < SEATED_GAP * read_rig_info(pool.rig).scale);
}

// A body's angular velocity after a substep of that damping, or of rolling resistance.
fn resisted_spin(ragdoll: u32, body: i32, spin: vec3f) -> vec3f {
    let contacts = load_counts(ragdoll).contacts;
    if pool.prop == PROP_BOX {
        let is_stacked = (contacts >= 3u) & has(own_contacts(body).marks, HAS_PARTNERS);
        let sways = is_stacked & (length(level(spin)) < SWAY_SPIN);
        return spin - level(spin) * select(0.0, 1.0 - 1.0 / (1.0 + SWAY_DAMPING * params.h), sways);
    }
    let mass = read_mass(rig_body(body));
    let momentum = full(Symmetric(mass.diagonal, mass.products)) * unrotate(get_placement(limb(body)).rotation, spin);
    let torque = ROLLING_RESISTANCE * mass.mass * length(params.gravity) * read_shape(rig_body(body)).radius;
    return spin * (1.0 - min(select(0.0, torque * params.h, contacts > 0u) / max(length(momentum), TINY), 1.0));
}
