// Ragdolls of one rig may differ in size and mass. The table holds the rig and its clips once, and the stages still see
// each ragdoll's own: the accessors of a record `Name` pass what they read through `scaled_name`, with the
// `Proportions` of the ragdoll at hand. So a new field that is a length, a speed, a mass or a torque needs a line here.
//
// `Rig::scaled` on the host follows the same rules.

fn scaled_rig_info(baked: RigInfo, by: Proportions) -> RigInfo {
    var info = baked;
    info.mass *= by.mass * by.kept;
    info.scale *= by.size;
    info.rest_height *= by.size;
    info.root_height *= by.size;
    info.volume *= by.size * by.size * by.size;
    return info;
}

fn scaled_rig_leg(baked: RigLeg, by: Proportions) -> RigLeg {
    var leg = baked;
    leg.mean *= by.size * by.size;
    leg.spread *= by.size * by.size;
    leg.sole *= by.size;
    leg.half_sole *= by.size;
    leg.ankle *= by.size;
    return leg;
}

fn scaled_mass(baked: Mass, by: Proportions) -> Mass {
    let inertia = by.mass * by.size * by.size;
    return Mass(baked.diagonal * inertia, baked.mass * by.mass, baked.products * inertia, baked.radius * by.size);
}

fn scaled_hull(baked: Hull, by: Proportions) -> Hull {
    return Hull(baked.half_axis * by.size, baked.radius * by.size);
}

fn scaled_anchor(baked: Anchor, by: Proportions) -> Anchor {
    return Anchor(baked.own * by.size, baked.in_parent * by.size, baked.from_parent_anchor * by.size);
}

// Gravity's torques grow as mass times size, and times as the square root of size.
fn scaled_gains(baked: Gains, by: Proportions) -> Gains {
    let torque = by.mass * by.size;
    let kd = baked.kd * torque * sqrt(by.size);
    return Gains(baked.kp * torque, kd, baked.max_torque * torque, baked.friction * torque);
}

fn scaled_shape(baked: Shape, by: Proportions) -> Shape {
    return Shape(baked.a * by.size, baked.radius * by.size, baked.b * by.size);
}

fn scaled_clip_info(baked: ClipInfo, by: Proportions) -> ClipInfo {
    var clip = baked;
    clip.travel *= by.size;
    clip.start *= by.size;
    return clip;
}

fn scaled_body_key(baked: BodyKey, by: Proportions) -> BodyKey {
    return BodyKey(baked.rotation, baked.offset * by.size);
}

// Bind space stays as it is, so the bones carry the size into the palette.
fn scaled_joint_key(baked: JointKey, by: Proportions) -> JointKey {
    return JointKey(baked.rotation, baked.translation * by.size, baked.spare, baked.scale * by.size);
}

// The host poses the rig at the rig's own size.
fn scaled_bone_pose(given: BonePose, by: Proportions) -> BonePose {
    return BonePose(given.rotation, given.translation * by.size, given.spare, given.scale * by.size);
}
