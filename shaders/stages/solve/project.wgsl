// Solves every joint and drive of a ragdoll at once, exactly, in two passes over its tree: the articulated-body
// method, on momenta. See Featherstone, "Rigid Body Dynamics Algorithms" (2008).
//
// A subtree with inertia [[A, B], [B^T, C]] and momentum (g, f) about its joint turns against its parent at
//     x = S (g + joint impulse - A w - B u),  with S = (A + D)^-1 for a ball and a a^T / (a^T A a + D) for a hinge,
// where (w, u) is the parent's velocity at the joint and D the drive's damping. Putting x back in leaves the inertia
// and momentum that the parent feels.

//> routine project if is_due_for_projection
//>     up    gather_inertia
//>     down  respond_with_parent

fn stage_project(ragdoll: u32, unused: i32) {
    walk_project(ragdoll);
    walk_post(ragdoll);
}

fn is_due_for_projection() -> bool {
    return (pass_mode() != PASS_RETRY) | has(get_progress(WORK).news, NEWS_OVER_CAP);
}

fn gather_inertia(ragdoll: u32, body: i32) {
    var inertia = get_articulated_inertia(limb(body));
    var subtree = Handover(get_pending(limb(body)).value, 0.0, own_contacts(body).marks);
    for (var child = first_child(body); child > 0; child = next_sibling(child)) {
        let felt = get_articulated_inertia(limb(child));
        inertia = ArticulatedInertia(
            sum(inertia.angular, felt.angular),
            inertia.mixed + felt.mixed,
            sum(inertia.linear, felt.linear),
        );
        subtree = with_child(subtree, child);
    }
    if body == 0 { solve_root(inertia, subtree); } else { pass_to_parent(body, inertia, subtree); }
}

fn with_child(before: Handover, child: i32) -> Handover {
    let handed = get_handover(limb(child));
    return Handover(add(before.value, handed.value), before.energy + handed.energy, before.marks | handed.marks);
}

fn pass_to_parent(body: i32, inertia: ArticulatedInertia, subtree: Handover) {
    let tree = tree_of(body);
    let momentum = subtree.value;
    let drive = get_drive(limb(body));
    let rows = get_limit_rows(limb(body));
    var joint = get_joint_impulse(limb(body));
    let a = full(inertia.angular);

    var mobility: Symmetric;
    if tree.joint == JOINT_KIND_HINGE {
        mobility = outer(rows.twist_axis, 1.0 / (dot(rows.twist_axis, a * rows.twist_axis) + drive.damping));
    } else {
        mobility = inverse(plus_identity(inertia.angular, drive.damping));
    }
    let against = full(Symmetric(-mobility.diagonal, -mobility.products));
    let offset = get_placement(limb(body)).anchor - get_placement(limb(tree.parent)).anchor;
    let link = Link(offset, against * a, against * inertia.mixed, mobility);
    set_link(limb(body), link);
    let held = drive.impulse + joint.friction + rows.twist_axis * joint.twist - rows.swing_axis * joint.swing;
    joint.turn = full(mobility) * (momentum.angular + held);
    set_joint_impulse(limb(body), joint);

    let felt = Spatial(momentum.angular - a * joint.turn, momentum.linear - joint.turn * inertia.mixed);
    let mixed = inertia.mixed + a * link.by_velocity;
    let linear = sum(inertia.linear, upper(transpose(inertia.mixed) * link.by_velocity));
    // Moved to the parent's anchor: T^T H T for T = [[1, 0], [-[offset], 1]].
    let moved_mixed = mixed + cross_columns(offset, full(linear));
    let moved_angular = a + a * link.by_spin + cross_columns(offset, transpose(mixed))
        + cross_rows(moved_mixed, offset);

    set_articulated_inertia(limb(body), ArticulatedInertia(upper(moved_angular), moved_mixed, linear));
    set_handover(limb(body), Handover(at_parent(felt, offset), 0.0, subtree.marks));
}

fn at_parent(impulse: Spatial, offset: vec3f) -> Spatial {
    return Spatial(impulse.angular + cross(offset, impulse.linear), impulse.linear);
}

// Inverts the whole tree's inertia by its Schur complement.
fn solve_root(inertia: ArticulatedInertia, tree: Handover) {
    let lightness = inverse(inertia.linear);
    let coupling = inertia.mixed * full(lightness);
    let angular = inverse(upper(full(inertia.angular) - coupling * transpose(inertia.mixed)));
    let mixed = full(angular) * coupling * -1.0;
    var response = InverseInertia(angular, mixed, upper(full(lightness) - transpose(coupling) * mixed));
    var velocity = respond(response, tree.value);
    if is_pinned() {
        response = InverseInertia();
        velocity = get_outside(WORK).value;
    }
    set_inverse_inertia(limb(0), response);
    set_velocity(limb(0), Velocity(velocity));
    var progress = get_progress(WORK);
    progress.partners = tree.marks & (HAS_PARTNERS | MEETS_OTHERS);
    progress.change = UNSETTLED;
    progress.news = (progress.news & ~NEWS_OVER_CAP) | NEWS_PROJECTED;
    set_progress(WORK, progress);
}

// The body's velocity, given its parent's and all the impulses on its subtree so far.
fn carried_by_parent(body: i32) -> Spatial {
    let link = get_link(limb(body));
    let parent = get_velocity(limb(tree_of(body).parent)).value;
    let linear = velocity_at(parent, link.offset);
    let turn = get_joint_impulse(limb(body)).turn + link.by_spin * parent.angular + link.by_velocity * linear;
    return Spatial(parent.angular + turn, linear);
}

fn follow_parent(ragdoll: u32, body: i32) {
    if body > 0 { set_velocity(limb(body), Velocity(carried_by_parent(body))); }
}

// With E = [by_spin, by_velocity] and the parent's response R at the joint, the joint's own response is
// W = S + E R E^T, and the body's is R plus what x adds to its angular velocity.
fn respond_with_parent(ragdoll: u32, body: i32) {
    if body == 0 { return; }
    let link = get_link(limb(body));
    var parent = get_inverse_inertia(limb(tree_of(body).parent));
    let splitting = splitting_of(body);
    if splitting > 1.0 {
        parent = InverseInertia(
            scaled(parent.angular, splitting),
            parent.mixed * splitting,
            scaled(parent.linear, splitting),
        );
    }
    parent = inverse_inertia_at(parent, link.offset);
    let with_spin = link.by_spin * full(parent.angular) + link.by_velocity * transpose(parent.mixed);
    let with_velocity = link.by_spin * parent.mixed + link.by_velocity * full(parent.linear);
    let joint = sum(
        link.mobility,
        upper(with_spin * transpose(link.by_spin) + with_velocity * transpose(link.by_velocity)),
    );
    set_joint_inverse_inertia(limb(body), JointInverseInertia(joint));
    let angular = sum(sum(parent.angular, joint), upper(with_spin + transpose(with_spin)));
    set_inverse_inertia(limb(body), InverseInertia(angular, parent.mixed + with_velocity, parent.linear));
}
