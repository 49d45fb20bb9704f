// Sums over many invocations, as 64-bit integers in two atomic words, the low one first.

// No single term is larger, which leaves room for 2^17 of them.
const LARGEST_TERM: f32 = 7e13;

// Adds the nearest whole number to `value`, in two's complement. Whichever addition wraps the low word carries into the
// high one, so the order does not matter.
fn add_to_sum(at: u32, value: f32) {
    let size = floor(min(abs(value) + 0.5, LARGEST_TERM));
    // Split at 16 bits, since only numbers below 2^31 convert on every back end.
    let upper = floor(size / 65536.0);
    var low = (u32(upper) << 16u) | u32(size - upper * 65536.0);
    var high = u32(upper) >> 16u;
    if value < 0.0 {
        high = ~high + u32(low == 0u);
        low = 0u - low;
    }
    let before = atomic_add(at, low);
    high += u32(before + low < before);
    if high != 0u { atomic_add(at + 1u, high); }
}

// Adds an impulse at a point, given from `origin`, to the sums that the host can read for a collider.
fn press_collider(collider: u32, origin: vec3f, point: vec3f, impulse: Spatial) {
    let record = u32(params.colliders) + collider * u32(COLLIDER_ROWS);
    let center = from_origin(origin, fetch_collider_bounds(record).whole, fetch_collider_shape(record).position);
    let felt = about_anchor(Spatial(impulse.angular * IMPULSE_UNITS, impulse.linear * IMPULSE_UNITS), point - center);
    for (var axis = 0; axis < 3; axis++) {
        let word = params.collider_impulses + collider * COLLIDER_IMPULSE_WORDS + u32(2 * axis);
        add_to_sum(word, felt.linear[axis]);
        add_to_sum(word + 6u, felt.angular[axis]);
    }
}
