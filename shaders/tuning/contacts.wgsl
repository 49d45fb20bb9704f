// The search for contacts: tuning constants.
//
// A unit with * holds for a rig of 1.8 m. Lengths scale with the size of a rig, and times and speeds with its square
// root. A constant without a unit is a plain share or factor.

// ---- common/extent.wgsl

// Bodies this close count as touching.
const CONTACT_MARGIN: f32 = 0.02; // m*

// ---- stages/collide/grid.wgsl

// In multiples of the reach. Crowds spread over the ground, so tall cells spare most searches a second layer.
const CELL_SHAPE: vec3f = vec3f(2.0, 8.0, 2.0); // reaches
// Newcomers swamp a cell if their volume is this share of its own, which they cannot be without overlapping.
const SWAMPING_SHARE: f32 = 0.6;
// A ghost counts this many times. It loses nothing by sliding on, and in a dense heap it would have to.
const GHOST_FILLING: f32 = 8.0;
// It takes at least this many to swamp a cell, however large they are.
const FEWEST_SWAMPING: f32 = 64.0;

// ---- stages/collide/collide.wgsl

// More than a body at rest falls in a step.
const SCENERY_MARGIN: f32 = 0.006; // m*
// Scenery outranks other ragdolls by this much when a body has more contacts than slots.
const SCENERY_PRECEDENCE: f32 = 0.05; // m

// ---- stages/collide/capsules.wgsl

// As shares of the two radii together: how near counts as touching for another ragdoll and for an own limb, and how
// deep counts as tangled.
const PAIR_MARGIN: f32 = 0.15; // radii
const SELF_MARGIN: f32 = 0.05; // radii
const TANGLED_DEPTH: f32 = 0.3; // radii
// From this depth to twice this depth, friction fades to nothing.
const WEDGED_DEPTH: f32 = 0.08; // radii
const WEDGE_LEAN: f32 = 0.9;
// A body that moves faster than this wakes the sleepers that it touches.
const WAKING_SPEED: f32 = 0.15; // m/s*
// Sleepers and animated characters are roused this many steps before a collision, so that they yield to it.
const WARNING_STEPS: f32 = 2.5; // steps
// Shares of a step's unforeseen travel: for keeping a contact between own limbs, and for the quick test before.
const SELF_TRAVEL_MARGIN: f32 = 0.25;
const SELF_TRAVEL_REACH: f32 = 4.0;
// The share of what two ragdolls travel together that is taken off their swept hulls.
const SHARED_TRAVEL: f32 = 0.9;
// That leaves at least this much of them.
const LEAST_HULL_REACH: f32 = 3.0; // hull radii
// An overlap with a ragdoll that has just appeared is ignored if it is deeper than this.
const NEWCOMER_OVERLAP: f32 = 0.02; // radii

// An animated character steps over a body that is down and lower than this. It nudges it no faster than this, and its
// limb passes through once it is this deep.
const STEPPED_OVER_HEIGHT: f32 = 0.6; // m*
const NUDGE_SPEED: f32 = 1.5; // m/s*
const STEPPED_OVER_DEPTH: f32 = 0.3; // radii

// ---- stages/collide/boxes.wgsl

// Where margins are shares of a radius, a box counts as no thicker than this.
const THICKEST_BOX: f32 = 0.1; // m

// ---- stages/collide/box_pair.wgsl

// Another axis must part two boxes by this much more than a face of the first does, to be chosen instead.
const FACE_PREFERENCE: f32 = 0.1; // rounding radii
// Two edges whose normal is this near to the face's are left to the face, which gives them more than one contact.
const FACE_LIKE: f32 = 0.95; // cosine
// The first direction in which a corner of the overlap is sought. No usual stack has an edge square to it.
const CORNER_WAY: vec2f = vec2f(0.85, 0.53);

// ---- stages/collide/scenery.wgsl

// A capsule lies flat on a box where its distance changes by less than this.
const FLAT_SLOPE: f32 = 0.02; // sine

// ---- stages/collide/broad_phase.wgsl

// A body searches the tree for itself if its ragdoll's list ends with a range of more colliders than this.
const LONG_COLLIDER_RANGE: u32 = 16u;

// ---- stages/collide/sides.wgsl

// A witness stays this far outside the surface that its body has passed.
const WITNESS_CLEARANCE: f32 = 0.02; // m*
// A ragdoll that appears this far under the top of a solid still comes out, and within this of a side it leaves there.
const BURIAL_REACH: f32 = 2.0; // m*
const NEAREST_WAY_OUT: f32 = 0.5; // m*
// With a limb this deep in the scenery, a ragdoll looks as far as `BURIAL_REACH` for the surface.
const BURIED_DEPTH: f32 = 0.1; // m*

// ---- stages/collide/seams.wgsl

// Two normals are the same within this.
const SAME_NORMAL: f32 = 0.9999; // cosine
// A box's face may be a seam only for an axis that is nearer to it than this, and so has sunk beside it.
const SEAM_FACE_SHARE: f32 = 0.5; // radii
// Only a contact that closes faster than this is checked for being a seam.
const SEAM_SPEED: f32 = 0.01; // m/s

// ---- stages/collide/mesh.wgsl

// A place on a mesh adds a contact only if it stands this far out from the plane of a nearer one.
const HIDDEN_TOLERANCE: f32 = 0.05; // radii
// Two contacts along a capsule are at least this far apart.
const DISTINCT_SHARE: f32 = 0.1; // axis lengths
// How far outside the wedge of its faces' normals an edge still counts.
const WEDGE_TOLERANCE: f32 = 0.02; // cosine
// A corner counts where the contact is this square to the edge, or where the edge bends this sharply.
const PEAK_TOLERANCE: f32 = 0.05; // cosine
const SHARP_BEND: f32 = 0.3; // tan(angle / 2)
// Outside this part of a capsule's axis, the contacts of its ends serve.
const AXIS_START: f32 = 0.02; // axis lengths
const AXIS_END: f32 = 0.98; // axis lengths

// ---- stages/collide/patches.wgsl

// A subtree is a patch once it is no larger than this many times the ragdoll. A capsule then seldom meets over four.
const PATCH_SIZE_SHARE: f32 = 1.5;
