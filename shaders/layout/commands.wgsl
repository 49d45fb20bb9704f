// The host's commands to single ragdolls. `build/commands.rs` makes both sides from the table below: the host's
// `Command` enum, and for the shaders the `COMMAND_` constants and a `dispatch_` function for each kernel.
//
// A command is a `CommandHeader` and then its arguments. Its kernel calls the handler as handler(ragdoll, kind,
// arguments), so commands with the same arguments may share one. A particle ragdoll has a handler of its own, or
// refuses the command because it needs what the last column says. "-" stands for no handler.
//
//  Command       Kernel         Arguments     Handler         For particle ragdolls
//| Spawn         place          PlaceArgs     place           place_particles
//| Proportions   place          ScaleArgs     set_proportions needs joints, for a scale or a mass of its own
//| Despawn       place          PlaceArgs     place           place_particles
//| Teleport      place          PlaceArgs     place           place_particles
//| Reset         place          PlaceArgs     place           place_particles
//| MoveRoot      place          PlaceArgs     place           needs an animation to follow
//| RootVelocity  place          PlaceArgs     place           needs an animation to follow
//| Footing       adjust         WordArgs      set_footing     needs an animation to follow
//| Attach        adjust         AttachArgs    attach_root     needs an animation to follow
//| Play          adjust         PlayArgs      play_clip       needs an animation to follow
//| Overlay       adjust         OverlayArgs   play_overlay    needs an animation to follow
//| ForgetClip    adjust         WordArgs      forget_clip     needs an animation to follow
//| Flags         adjust         FlagArgs      set_flags       set_particle_flags
//| Layers        adjust         WordArgs      set_layers      set_layers
//| Tint          adjust         WordArgs      set_tint        set_tint
//| Floor         adjust         NumberArgs    set_floor       set_floor
//| Assist        adjust         NumberArgs    set_assist      needs muscles
//| Toughness     adjust         NumberArgs    set_toughness   needs muscles
//| Strength      adjust         MuscleArgs    set_muscles     needs muscles
//| Weight        adjust         MuscleArgs    set_muscles     needs an animation to follow
//| Activate      change_mode    BlendArgs     to_physics      switch_on_particles
//| KnockOut      change_mode    BlendArgs     to_physics      needs muscles
//| Kill          change_mode    BlendArgs     to_physics      needs muscles
//| Deactivate    change_mode    BlendArgs     to_host_root    needs an animation to return to
//| Recover       change_mode    BlendArgs     to_own_root     needs an animation to return to
//| Velocity      act_on_bodies  VelocityArgs  throw_bodies    throw_particles
//| Impulse       act_on_bodies  BlowArgs      strike          strike_particles
//| Hit           act_on_bodies  BlowArgs      strike          strike_particles
//| Hold          change_mode    TieArgs       take_hold       needs joints, for any spring but one to a fixed point
//| LetGo         adjust         TieArgs       let_go          needs joints
//| Receipt       act_on_bodies  ReceiptArgs   take_receipt    needs to be a prop
//| Mirror        act_on_bodies  MirrorArgs    mirror_body     needs to be a prop
//| Aim           act_on_bodies  AimArgs       set_aim         needs joints, for a network pose; send its particles
//| AimMotion     act_on_bodies  AimMotionArgs set_aim_motion  needs joints
//| Steer         act_on_bodies  SteerArgs     steer           needs joints, for a network pose; send its particles
//| Grab          -              GrabArgs      -               grab_particle
//| Seed          -              SeedArgs      -               seed_particle

// The commands of one ragdoll, which one lane carries out in order.
//: table
struct CommandRun {
    ragdoll: u32,
    first: u32,
    count: u32,
}

//: table
struct CommandHeader {
    kind: u32,
    generation: u32,
}

// A point in the world is given as `whole` metres and the `part` that is left, here and below.
//: table
struct PlaceArgs {
    rotation: vec4f,
    whole: vec3f,
    // Of `MoveRoot`: the steps to get there in.
    steps: f32,
    part: vec3f,
    // These two are of `Spawn`.
    slot: u32,
    flags: u32,
    velocity: vec3f,
}

//: table
struct ScaleArgs {
    size: f32,
    mass: f32,
}

//: table
struct PlayArgs {
    clip: u32,
    time: f32,
    speed: f32,
    fade_seconds: f32,
    // The other clips of a mix, or 0, and their weights.
    second: u32,
    third: u32,
    fourth: u32,
    mode: u32,
    weights: vec3f,
    smoothing_seconds: f32,
}

//: table
struct OverlayArgs {
    clip: u32,
    time: f32,
    speed: f32,
    fade_seconds: f32,
    mode: u32,
    // A bit for each body that it covers.
    low: u32,
    high: u32,
}

// Which parts of an order are given. A root is told a place or a velocity.
const ORDER_PLACE: u32 = 1u;
const ORDER_VELOCITY: u32 = 2u;
const ORDER_WEIGHTS: u32 = 4u;
const ORDER_SPEED: u32 = 8u;
const ORDER_OVERLAY: u32 = 16u;
// The limits of an order: in metres from the world's origin, in m/s, and as a multiple of a clip's own speed.
const WORLD_EDGE: f32 = 4e6;
const FASTEST_ROOT: f32 = 1e4;
const FASTEST_CLIP: f32 = 100.0;

// No command, but carried out after them. It is `SinewOrder` in shaders/steering.wgsl, so its layout is public.
//: table
struct OrderRecord {
    rotation: vec4f,
    origin: vec3f,
    given: u32,
    // The place from the origin, or the velocity.
    motion: vec3f,
    generation: u32,
    weights: vec4f,
    speed: f32,
    overlay_weight: f32,
}

//: table
struct FlagArgs {
    raised: u32,
    cleared: u32,
}

//: table
struct WordArgs {
    value: u32,
}

//: table
struct NumberArgs {
    value: f32,
}

//: table
struct AttachArgs {
    collider: u32,
    generation: u32,
}

// For the bodies from `first` to before `end`.
//: table
struct MuscleArgs {
    first: u32,
    end: u32,
    value: f32,
}

//: table
struct BlendArgs {
    seconds: f32,
    curve: u32,
}

//: table
struct VelocityArgs {
    velocity: vec3f,
    spin: vec3f,
}

// The `body` of a hit that is placed by its point, and of one that shoves the whole ragdoll.
const NEAREST_BODY: u32 = 0xfffffffeu;
const EVERY_BODY: u32 = 0xffffffffu;

//: table
struct BlowArgs {
    impulse: vec3f,
    body: u32,
    // Where it lands: in the body's frame, or for NEAREST_BODY in the world.
    lever: vec3f,
    whole: vec3f,
    part: vec3f,
}

//: table
struct TieArgs {
    // As in `Ties.flags`.
    bits: u32,
    // Of `Hold`: it only moves the target of the hold before it.
    continues: u32,
    // Of `LetGo`: the host has not asked for it, since the target has gone.
    is_reported: u32,
}

// The counts of a `Ledger`. With `starts` the ledger is emptied first.
//: table
struct ReceiptArgs {
    angular_x: u32,
    angular_y: u32,
    angular_z: u32,
    linear_x: u32,
    linear_y: u32,
    linear_z: u32,
    starts: u32,
}

//: table
struct MirrorArgs {
    rotation: vec4f,
    whole: vec3f,
    part: vec3f,
    velocity: vec3f,
    spin: vec3f,
}

//: table
struct GrabArgs {
    body: u32,
    whole: vec3f,
    one_step: u32,
    part: vec3f,
    stiffness: f32,
    damping: f32,
    max_force: f32,
}

//: table
struct AimArgs {
    rotation: vec4f,
    offset: vec3f,
    body: u32,
}

// How an aim moves: its spin in the parent's frame, and for the root its velocity in model space.
//: table
struct AimMotionArgs {
    spin: vec3f,
    body: u32,
    velocity: vec3f,
}

// The root and the state of a network pose. The bodies move toward the aims that came just before, or with
// MODE_ANIMATED toward the clip.
//: table
struct SteerArgs {
    rotation: vec4f,
    whole: vec3f,
    mode: u32,
    part: vec3f,
    flags: u32,
    seconds: f32,
    tone: f32,
    knocked_out_seconds: f32,
}

// Puts one particle somewhere with a velocity.
//: table
struct SeedArgs {
    whole: vec3f,
    particle: u32,
    part: vec3f,
    in_model_space: u32,
    velocity: vec3f,
}
