// What a ragdoll must put right when pools have moved in the state, or a clip has gone from the table.

// One lane for every slot. Contacts keep their impulses, so a heap does not notice.
fn stage_relocate(ragdoll: u32, unused: i32) {
    var status = load_status(ragdoll);
    status.slot = pool.first_slot + lane_index();
    store_status(ragdoll, status);
    for (var body = 0; body < pool.body_count; body++) {
        for (var slot = 0; slot < pool.contact_slots; slot++) {
            let at = body_state(ragdoll, body) + slot_row(slot);
            let cached = load_cached_contact(at);
            if cached.key == 0u { break; }
            if is_scenery(cached.key) { continue; }
            store_cached_contact(at, CachedContact(cached.impulse, moved_key(cached.key)));
        }
    }
}

// Keys are only ever compared, so one whose body has gone can end the list.
fn moved_key(key: u32) -> u32 {
    let marks = select(0u, UNYIELDING_KEY, has(key, STATIC_KEY));
    let address = (key & ~marks) >> 4u;
    var moved = 0u;
    for (var index = 0; index < pool.move_count; index++) {
        let shift = read_pool_move(pool.moves + index * POOL_MOVE_ROWS);
        let row = address - shift.old_row;
        moved = select(moved, marks | ((shift.new_row + row) << 4u) | (key & 0xfu), row < shift.rows);
    }
    return moved;
}

// The rest pose takes the place of the clip, and an overlay of it ends.
fn forget_clip(ragdoll: u32, kind: u32, args: WordArgs) {
    var resume = load_resume(ragdoll);
    resume.clip = unless_forgotten(resume.clip, args.value);
    store_resume(ragdoll, resume);
    forget_in_mixer(ragdoll, args.value);
    for (var index = 0; index < 2; index++) {
        let at = ragdoll + u32(index * CURSOR_SIZE);
        var cursor = load_cursor(at);
        if cursor.clip != args.value { continue; }
        cursor.clip = 0u;
        store_cursor(at, sought(cursor, clip_info(0u)));
        if cursor.weight > 0.0 {
            change_flags(ragdoll, AIM_MOVES | AIM_STALE, 0u);
            wake(ragdoll);
        }
    }
}

fn unless_forgotten(source: u32, clip: u32) -> u32 {
    return select(source, source & ~CLIP_INDEX_MASK, (source & CLIP_INDEX_MASK) == clip);
}

fn forget_in_mixer(ragdoll: u32, clip: u32) {
    let mixed = load_mix_clips(ragdoll);
    let members = vec4u(mixed.first, mixed.second, mixed.third, mixed.fourth);
    let kept = select(members, vec4u(), members == vec4u(clip));
    store_mix_clips(ragdoll, MixClips(kept.x, kept.y, kept.z, kept.w));
    var mixer = load_mixer(ragdoll);
    var is_in_pose = has(mixer.flags, MIXER_MIXES) & any(kept != members);
    for (var index = 0; index < FADING_CLIPS; index++) {
        var fading = load_fading_clip(fading_clip(ragdoll, u32(index)));
        fading.source = unless_forgotten(fading.source, clip);
        store_fading_clip(fading_clip(ragdoll, u32(index)), fading);
    }
    var wanted = load_wanted(ragdoll);
    var weights = load_mix_weights(ragdoll);
    if (wanted.overlay_source & CLIP_INDEX_MASK) == clip {
        wanted.overlay_source = 0u;
        weights.overlay = 0.0;
        mixer.flags &= ~MIXER_OVERLAY_QUEUED;
    }
    for (var index = 0; index < 2; index++) {
        var overlay = load_overlay(overlay_at(ragdoll, index));
        if (overlay.source & CLIP_INDEX_MASK) != clip { continue; }
        is_in_pose |= overlay.weight > 0.0;
        store_overlay(overlay_at(ragdoll, index), Overlay());
    }
    wanted.second = unless_forgotten(wanted.second, clip);
    wanted.third = unless_forgotten(wanted.third, clip);
    wanted.fourth = unless_forgotten(wanted.fourth, clip);
    store_wanted(ragdoll, wanted);
    store_mix_weights(ragdoll, weights);
    store_mixer(ragdoll, mixer);
    if is_in_pose {
        change_flags(ragdoll, AIM_MOVES | AIM_STALE, 0u);
        wake(ragdoll);
    }
}
