// Contact between moving bodies, without an order between ragdolls and without atomics.
//
// In a sweep each side solves its own copy of a contact against the other's last posted velocity, and then posts its
// impulse and its new velocity. Before anything else happens, the impulse becomes the mean of the two copies, so the
// two sides agree and momentum is kept. A body that several others push at once would get every push in full, so it
// posts its response multiplied by the number of its contacts that act.
// That is the mass splitting of Tonge, Benevolenski and Voroshilov, "Mass Splitting for Jitter-Free Parallel Rigid Body
// Simulation" (2012).

//> routine post if has_news
//>     down  follow_parent
//>     each  post_contacts
//>     once  note_posting

//> routine agree if has_posted
//>     each  take_means
//>     up    hand_up_means

fn stage_post(ragdoll: u32, unused: i32) {
    walk_post(ragdoll);
}

// One that is to be projected again posts after that.
fn has_news() -> bool {
    let progress = get_progress(WORK);
    let is_due = has(progress.news, NEWS_PROJECTED | NEWS_SWEPT) & !has(progress.news, NEWS_OVER_CAP);
    return is_due & (progress.partners != 0u);
}

fn has_posted() -> bool {
    return has(get_progress(WORK).news, NEWS_POSTED);
}

fn received_velocity(ragdoll: u32, link: u32) -> PartnerVelocity {
    let row = mail_row(link + u32(PARTNER_VELOCITY_AT), is_own(ragdoll, link));
    return PartnerVelocity(bitcast<vec3f>(row.xyz), row.w);
}

fn post_contacts(ragdoll: u32, body: i32) {
    let summary = own_contacts(body);
    if is_held(body) { post_holds(body); }
    if !has(summary.marks, HAS_PARTNERS) { return; }
    var acting = 0.0;
    for (var slot = 0; slot < pool.contact_slots; slot++) {
        if u32(slot) >= summary.count { break; }
        let held = get_contact_impulse(contact(body, slot));
        acting += f32(has_partner(held.link) & (dot(held.impulse, held.impulse) > 0.0));
    }
    let split = max(acting * SPLITTING, 1.0);
    let news = get_progress(WORK).news;
    for (var slot = 0; slot < pool.contact_slots; slot++) {
        if u32(slot) >= summary.count { break; }
        let at = contact(body, slot);
        let held = get_contact_impulse(at);
        // These are read before the first branch, so that a GPU waits for them together.
        let lever = get_contact_place(at).lever;
        var response = get_contact_response(at);
        if !has_partner(held.link) { continue; }
        if has(news, NEWS_PROJECTED) {
            let normal = get_contact_face(at).normal;
            let k = inverse_inertia_at(get_inverse_inertia(limb(body)), lever).linear;
            response.along = max(dot(normal, full(k) * normal), 0.0);
            response.across = max(trace(k) - response.along, 0.0);
            set_contact_response(at, response);
        }
        let letter = body_state(ragdoll, body) + slot_row(slot);
        let velocity = bitcast<vec3u>(velocity_at(get_velocity(limb(body)).value, lever));
        let inverse_mass = pack_halves(split * response.along, split * response.across);
        set_mail_row(letter + u32(PARTNER_VELOCITY_AT), is_own(ragdoll, held.link), vec4u(velocity, inverse_mass));
        if has(news, NEWS_SWEPT) {
            set_mail_xyz(letter + u32(CACHED_CONTACT_AT), is_own(ragdoll, held.link), bitcast<vec3u>(held.impulse));
        }
    }
}

fn note_posting(ragdoll: u32) {
    var progress = get_progress(WORK);
    progress.news = select(0u, NEWS_POSTED, has(progress.news, NEWS_SWEPT));
    set_progress(WORK, progress);
}

fn take_means(ragdoll: u32, body: i32) {
    var change = Spatial();
    let summary = own_contacts(body);
    let count = select(0u, summary.count, has(summary.marks, HAS_PARTNERS));
    for (var slot = 0; slot < pool.contact_slots; slot++) {
        if u32(slot) >= count { break; }
        let held = get_contact_impulse(contact(body, slot));
        if has_partner(held.link) {
            let other = mail_row(held.link + u32(CACHED_CONTACT_AT), is_own(ragdoll, held.link));
            let mean = 0.5 * (held.impulse - bitcast<vec3f>(other.xyz));
            change = add(change, impulse_at(mean - held.impulse, get_contact_place(contact(body, slot)).lever));
            set_contact_impulse(contact(body, slot), ContactImpulse(mean, held.link));
        }
    }
    if is_held(body) { change = add(change, agree_on_holds(body)); }
    set_pending(limb(body), Pending(change));
}

fn hand_up_means(ragdoll: u32, body: i32) {
    var pending = get_pending(limb(body)).value;
    for (var child = first_child(body); child > 0; child = next_sibling(child)) {
        pending = add(pending, get_pending(limb(child)).value);
    }
    if body == 0 {
        let change = respond(get_inverse_inertia(limb(0)), pending);
        set_velocity(limb(0), Velocity(add(get_velocity(limb(0)).value, change)));
        var progress = get_progress(WORK);
        progress.news = 0u;
        set_progress(WORK, progress);
        return;
    }
    let link = get_link(limb(body));
    var joint = get_joint_impulse(limb(body));
    joint.turn += full(link.mobility) * pending.angular;
    set_joint_impulse(limb(body), joint);
    set_pending(limb(body), Pending(through_joint(link, pending)));
}
