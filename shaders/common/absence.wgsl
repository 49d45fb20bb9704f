// The bodies that a ragdoll lacks after a cut. They stay in its tree, so that all the ragdolls of a pool are solved
// alike, but they weigh next to nothing, touch nothing, and their joints are locked.

// Of its own mass. With none at all, its inertia could not be inverted.
const ABSENT_MASS: f32 = 1e-6;

fn has_bit(bits: vec2u, body: u32) -> bool {
    return has(select(bits.y, bits.x, body < 32u) >> (body & 31u), 1u);
}

fn absence_of(ragdoll: u32) -> vec2u {
    let absence = load_absence(ragdoll);
    return vec2u(absence.low, absence.high);
}

// This and those below are about the lane's own ragdoll.
fn is_absent(body: i32) -> bool {
    if pool.is_cut == 0 { return false; }
    return has_bit(absent_bodies(), u32(body));
}

fn mass_of(body: i32) -> Mass {
    let mass = read_mass(rig_body(body));
    if pool.is_cut == 0 { return mass; }
    let share = select(1.0, ABSENT_MASS, is_absent(body));
    return Mass(mass.diagonal * share, mass.mass * share, mass.products * share, mass.radius);
}

// A prop, or a piece that has come off a ragdoll.
fn is_lifeless() -> bool {
    return (pool.prop != 0) | is_absent(0);
}

// A biped that lacks a foot, or more of a leg.
fn is_lame() -> bool {
    if pool.is_cut == 0 { return false; }
    if !is_biped() { return false; }
    return is_absent(rig_leg(0).foot) | is_absent(rig_leg(1).foot);
}

// A piece has no siblings under a parent that it lacks.
fn splitting_of(body: i32) -> f32 {
    if pool.is_cut == 0 { return fork_of(body).splitting; }
    return select(fork_of(body).splitting, 1.0, is_absent(tree_of(body).parent));
}
