// Holds and props: tuning constants.

// ---- stages/ties/seats.wgsl

// A sleeping prop wakes when its seat has moved by this much.
const SEAT_TOLERANCE: f32 = 0.002; // m

// ---- stages/ties/mirror.wgsl

// Impulses that the host has yet to apply may take a prop from its body this many times as far as they would in flight.
const LEEWAY_FACTOR: f32 = 1.5;
// The prop then returns to the host's body this fast.
const RETURN_SPEED: f32 = 0.5; // m/s
const RETURN_SPIN: f32 = 2.0; // rad/s
// A body that is further than this beyond that leeway has been put somewhere else.
const MIRROR_JUMP: f32 = 2.0; // radii
